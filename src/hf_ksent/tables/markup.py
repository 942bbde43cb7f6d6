"""Tables in HTML and in Excel 2003's XML, which shops often save under a name that ends in .xls."""

import datetime
import email
import re
from collections import defaultdict
from contextlib import suppress
from html.parser import HTMLParser
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from hf_ksent.core.errors import KsentError
from hf_ksent.tables.cells import check_width
from hf_ksent.tables.decoding import decode
from hf_ksent.tables.grids import MAX_SHEET_CELLS, Grid
from hf_ksent.tables.layout import Formats, Row

_OFFICE = "{urn:schemas-microsoft-com:office:spreadsheet}"
_NAMED_FORMATS = {"Fixed": "0.00", "Standard": "#,##0.00", "Percent": "0.00%", "Scientific": "0.00E+00"}


class _Sheet:
    """Cells as they are met, to be squared into a grid."""

    def __init__(self, name: str, path: Path) -> None:
        self.name, self.path = name, path
        self.cells: dict[int, dict[int, Any]] = defaultdict(dict)
        self.merges: dict[int, list[tuple[int, int]]] = defaultdict(list)
        self.row = self.column = self.width = 0
        self.spans: dict[int, tuple[int, int]] = {}  # by column: the last row that a cell above covers, and its width

    def add(self, value: Any, across: int = 1, down: int = 1) -> None:
        if down > 1:
            self.merges[self.row].append((self.column, self.row + down - 1))
            self.spans[self.column] = self.row + down - 1, across
        if value != "":
            self.cells[self.row][self.column] = value
            self.width = max(self.width, self.column + 1)
            check_width(self.width, self.path)
        self.column += across

    def grid(self, formats: dict[int, Formats] | None = None) -> Grid:
        if len(self.cells) * self.width > MAX_SHEET_CELLS:
            raise KsentError(f"{self.path} is past the limit of {MAX_SHEET_CELLS:,} cells. Save it as CSV UTF-8.")

        def square(row: dict[int, Any]) -> Row:
            return [row.get(column, "") for column in range(self.width)]

        return Grid(
            self.name, lambda: ((number, square(row)) for number, row in self.cells.items()), self.merges, formats
        )


class _Tables(HTMLParser):
    """Every table of a page. End tags of rows and cells may be missing, as browsers allow."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.path = path
        self.sheets: list[_Sheet] = []
        self.open: list[_Sheet] = []
        self.cell: tuple[list[str], int, int] | None = None  # its text so far, its columns and its rows
        self.is_code = False

    def close_cell(self) -> None:
        if self.cell:
            parts, across, down = self.cell
            self.open[-1].add(
                "\n".join(line.strip(" \xa0") for line in "".join(parts).split("\n")).strip(), across, down
            )
        self.cell = None

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.is_code = tag in ("script", "style")
        if tag in ("table", "tr", "td", "th"):
            self.close_cell()
        if tag == "table":
            self.sheets.append(_Sheet(f"Table {len(self.sheets) + 1}", self.path))
            self.open.append(self.sheets[-1])
        elif self.open and tag == "tr":
            self.open[-1].row, self.open[-1].column = self.open[-1].row + 1, 0
        elif self.open and tag in ("td", "th"):
            sheet = self.open[-1]
            sheet.row = sheet.row or 1
            while (span := sheet.spans.get(sheet.column)) and span[0] >= sheet.row:
                sheet.column += span[1]
            spans = {
                name: max(int(value), 1) for name, value in attrs if value and value.isdecimal() and len(value) < 8
            }
            self.cell = [], spans.get("colspan", 1), spans.get("rowspan", 1)
        elif self.cell and tag in ("br", "p", "div", "li"):
            self.cell[0].append("\n")

    def handle_endtag(self, tag: str) -> None:
        self.is_code = False
        if tag in ("table", "tr", "td", "th"):
            self.close_cell()
        if tag == "table" and self.open:
            self.open.pop()

    def handle_data(self, data: str) -> None:
        if self.cell and not self.is_code:
            self.cell[0].append(re.sub(r"[ \t\n]{2,}|[\t\n]", " ", data))


def _html_grids(text: str, path: Path) -> list[Grid]:
    parser = _Tables(path)
    parser.feed(text)
    parser.close()
    parser.close_cell()
    if not any(sheet.cells for sheet in parser.sheets):
        raise KsentError(f"{path} is not a table: it is a web page without one. Choose a CSV or Excel file.")
    return [sheet.grid() for sheet in parser.sheets]


def _xml_value(data: ElementTree.Element | None) -> Any:
    text, kind = ("", "") if data is None else ("".join(data.itertext()), data.get(f"{_OFFICE}Type"))
    with suppress(ValueError):
        if kind == "Number":
            return float(text)
        if kind == "DateTime":
            moment = datetime.datetime.fromisoformat(text)
            return moment.date() if moment.time() == datetime.time() else moment
    return text == "1" if kind == "Boolean" else text


def _xml_grid(worksheet: ElementTree.Element, styles: dict[str | None, str], path: Path) -> Grid:
    def number(element: ElementTree.Element, name: str, default: int) -> int:
        return int(element.get(f"{_OFFICE}{name}", default))

    sheet, formats = _Sheet(worksheet.get(f"{_OFFICE}Name", ""), path), defaultdict[int, dict](dict)
    for row in worksheet.iterfind("{*}Table/{*}Row"):
        sheet.row, sheet.column = number(row, "Index", sheet.row + 1), 0
        for cell in row.iterfind("{*}Cell"):
            sheet.column = number(cell, "Index", sheet.column + 1) - 1
            value, code = _xml_value(cell.find("{*}Data")), styles.get(cell.get(f"{_OFFICE}StyleID"))
            if code and not isinstance(value, str):
                formats[sheet.row][sheet.column] = code
            sheet.add(value, number(cell, "MergeAcross", 0) + 1, number(cell, "MergeDown", 0) + 1)
    return sheet.grid(dict(formats))


def _xml_grids(text: str, path: Path) -> list[Grid]:
    try:
        workbook = ElementTree.fromstring(text.lstrip())
        styles = {}
        for style in workbook.iterfind("{*}Styles/{*}Style[{*}NumberFormat]"):
            code = style.findall("{*}NumberFormat")[0].get(f"{_OFFICE}Format", "General")
            if code in _NAMED_FORMATS or not re.fullmatch(r"[A-Z][a-z]+(?:[ /][A-Z][a-z]+)*", code):  # Short Date
                styles[style.get(f"{_OFFICE}ID")] = _NAMED_FORMATS.get(code, code)
        return [_xml_grid(worksheet, styles, path) for worksheet in workbook.iterfind("{*}Worksheet")]
    except KsentError:
        raise
    except (ElementTree.ParseError, ValueError) as error:
        raise KsentError(f"{path} is damaged XML ({error}). Open it in Excel and save it as .xlsx.") from error


def is_web_archive(text: str) -> bool:
    """Excel's "single file web page", whose pages are parts of an e-mail."""
    return text.lstrip().lower().startswith("mime-version:")


def markup_grids(text: str, path: Path) -> list[Grid]:
    if is_web_archive(text):
        parts = email.message_from_bytes(text.lstrip().encode()).walk()
        pages = [part.get_payload(decode=True) for part in parts if part.get_content_type() == "text/html"]
        return _html_grids("".join(decode(page, str(path)) for page in pages if isinstance(page, bytes)), path)
    if re.search(r"<(?:\w+:)?Workbook\b", text[:2000]) and not re.search(r"<html", text[:2000], re.IGNORECASE):
        return _xml_grids(text, path)
    if (text.lstrip().startswith("<?xml") or path.suffix.lower() == ".xml") and not re.search(
        r"<html|<table", text, re.IGNORECASE
    ):
        raise KsentError(f"{path} is XML, but not a workbook. Open it in Excel and save it as .xlsx.")
    return _html_grids(text, path)
