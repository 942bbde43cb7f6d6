"""What python-calamine does not tell of an .xlsx file: its number formats, and its extent before it is loaded."""

import io
import re
from bisect import bisect_left
from dataclasses import dataclass, field
from functools import cache
from pathlib import PurePosixPath
from xml.etree import ElementTree
from xml.parsers import expat
from zipfile import ZIP_DEFLATED, ZipFile

from hf_ksent.tables.layout import Formats

_ROW_NUMBER = re.compile(rb"""(<(?:\w+:)?(?:c|row)\s[^<>]*?\br=["'][A-Za-z]*)(\d+)""")


@dataclass
class Survey:
    """A sheet's filled cells. Formatted blanks, and the range that the file declares, do not count."""

    part: str
    rows: list[int] = field(default_factory=list)  # the numbers of those with a filled cell
    first_column: int = 1 << 30
    last_column: int = -1
    cells: int = 0
    formats: dict[int, Formats] = field(default_factory=dict)  # by row; columns count from A

    @property
    def width(self) -> int:
        return max(self.last_column - self.first_column + 1, 0)

    @property
    def height(self) -> int:
        return self.rows[-1] - self.rows[0] + 1 if self.rows else 0


def sheet_parts(archive: ZipFile) -> dict[str, str]:
    """Where in the archive each sheet is."""
    members = {name.lower().replace("\\", "/"): name for name in archive.namelist()}
    links = ElementTree.fromstring(archive.read(members["xl/_rels/workbook.xml.rels"]))
    targets = {link.get("Id"): str(PurePosixPath("/xl", link.get("Target", "")))[1:].lower() for link in links}
    parts = {}
    for sheet in ElementTree.fromstring(archive.read(members["xl/workbook.xml"])).iterfind("{*}sheets/{*}sheet"):
        link = next((value for key, value in sheet.items() if key.endswith("}id")), None)
        if part := members.get(targets.get(link, "")):
            parts[sheet.get("name", "")] = part
    return parts


def number_formats(archive: ZipFile) -> dict[str, str | int]:
    """The format of each style that has one other than General."""
    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    codes = {entry.get("numFmtId"): entry.get("formatCode", "") for entry in styles.iterfind("{*}numFmts/{*}numFmt")}
    ids = [style.get("numFmtId", "0") for style in styles.iterfind("{*}cellXfs/{*}xf")]
    found = {str(index): codes.get(id) or (int(id) if int(id) < 164 else 0) for index, id in enumerate(ids)}
    return {index: code for index, code in found.items() if code not in (0, "General")}


@cache
def _column(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(letters.upper()))) - 1


def survey(archive: ZipFile, part: str, styles: dict[str, str | int]) -> Survey:
    found, shared = Survey(part), dict[tuple, Formats]()
    row, column, cell, formats = 0, -1, dict[str, str](), list[tuple[int, str | int]]()

    def close_row() -> None:
        if formats:  # most rows have the same, which is kept once
            found.formats[found.rows[-1]] = shared.setdefault(tuple(formats), dict(formats))
            formats.clear()

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal row, column, cell
        tag = tag.rpartition(":")[2]
        if tag == "c":
            cell, column = attributes, column + 1
            if place := attributes.get("r"):
                letters = place.rstrip("0123456789")
                row, column = int(place[len(letters) :]), _column(letters[:4])
        elif tag in ("v", "is"):
            if not found.rows or found.rows[-1] != row:
                close_row()
                found.rows.append(row)
            found.cells += 1
            if not found.first_column <= column <= found.last_column:
                found.first_column, found.last_column = min(column, found.first_column), max(column, found.last_column)
            if cell.get("s") in styles and cell.get("t", "n") in ("n", "d"):
                formats.append((column, styles[cell["s"]]))
        elif tag == "row":
            row, column = int(attributes.get("r", row + 1)), -1

    parser = expat.ParserCreate()
    parser.StartElementHandler = start
    with archive.open(part) as sheet:
        while block := sheet.read(1 << 20):
            parser.Parse(block)
    close_row()
    found.rows = sorted(set(found.rows))
    return found


def _renumbered(sheet: bytes, rows: list[int]) -> bytes:
    return _ROW_NUMBER.sub(lambda at: b"%s%d" % (at[1], bisect_left(rows, int(at[2])) + 1), sheet)


def without_empty_rows(archive: ZipFile, sheets: list[Survey]) -> io.BytesIO:
    """A copy in which these sheets' filled rows follow one another, since a sheet is loaded as a full rectangle."""
    rows = {sheet.part: sheet.rows for sheet in sheets}
    with ZipFile(copy := io.BytesIO(), "w", ZIP_DEFLATED, compresslevel=1) as target:
        for part in dict.fromkeys(archive.namelist()):
            content = archive.read(part)
            if kept := rows.get(part):
                content = _renumbered(content, kept)
            target.writestr(part, content)
    copy.seek(0)
    return copy
