"""The one reader of users' files. A file's content decides its format, since names often lie."""

import logging
import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from hf_ksent.core.errors import KsentError
from hf_ksent.tables import workbooks
from hf_ksent.tables.decoding import UndecodableError, check_lines, open_text
from hf_ksent.tables.delimited import open_delimited
from hf_ksent.tables.grids import Grid, named_sheet, table_of
from hf_ksent.tables.layout import Reading, Table
from hf_ksent.tables.markup import is_web_archive, markup_grids
from hf_ksent.tables.names import name_key
from hf_ksent.tables.parquet import open_parquet
from hf_ksent.tables.records import SCRIPT, flattened, open_json, read_document

if TYPE_CHECKING:
    import pandas as pd

logger = logging.getLogger(__name__)

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".parquet", *JSON_SUFFIXES, *WORKBOOK_SUFFIXES)
MAX_HEADER_ROW = 1 << 20  # the rows above it are held in memory

_MARKUP_SUFFIXES = (".xls", ".xlsx", ".html", ".htm", ".xml")
_WORKBOOK = re.compile(rb"PK\x03\x04|\xd0\xcf\x11\xe0")
_NOT_TABLES = {
    "a picture": re.compile(
        rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|BM....\0\0|II\*\0|MM\0\*|....ftyp(hei|avif)", re.DOTALL
    ),
    "a PDF": re.compile(rb"%PDF-"),
    "compressed": re.compile(rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd"),
    "a document": re.compile(rb"\{\\rtf|HWP Document"),
    "a database": re.compile(rb"SQLite format"),
    "locked by a company's DRM": re.compile(rb"\x9b DRMONE|SCDSA|<## NASCA DRM"),
}
_MARKUP = re.compile(
    r"\s*<(!doctype|!--|\?xml|(html|head|body|meta|style|table|title|(\w+:)?workbook)[\s>])", re.IGNORECASE
)
_FRAGMENT = re.compile(r"\s*<(\w+>\s*\n\s*<\w|(?s:.*)<table\b(?s:.*)<tr\b)", re.IGNORECASE | re.ASCII)  # no head
# Objects, a list of strings or a list of rows. Python's quotes count, so that its lists are refused and not labelled.
_JSON = re.compile(
    r"""[\s\[]*\{\s*["'][^"'\n]*["']\s*:|\s*\[[\s\[]*(["'])(?:(?!\1)[^\\\n]|\\.)*\1\s*(,\s*["'\d]|\]\s*\Z)"""
    r"""|\s*\[\s*\[\s*[\d.]+\s*,"""
)


def _format_of(path: Path, reading: Reading) -> str:
    if not path.is_file():
        cause = f"{path} is not a file" if path.exists() else f"There is no file {path}"
        raise KsentError(f"{cause}. Give the path of a CSV, TSV, text, JSONL, Parquet or Excel file.")
    suffix = path.suffix.lower()
    with path.open("rb") as file:
        signature = file.read(4096)
    if kind := next((kind for kind, pattern in _NOT_TABLES.items() if pattern.match(signature)), None):
        raise KsentError(f"{path} is not a table: it is {kind}. Choose a CSV, text, JSON, Parquet or Excel file.")
    if _WORKBOOK.match(signature):
        if suffix in (".hwp", ".doc", ".ppt"):  # which share the container of an .xls file
            raise KsentError(f"{path} is not a table: it is a document. Copy its table into a spreadsheet.")
        return "workbook"
    if suffix == ".parquet" or signature.startswith(b"PAR1\x15"):
        return "parquet"
    if (
        signature.count(0) > len(signature) / 20
        and signature[:2] not in (b"\xff\xfe", b"\xfe\xff")
        and not reading.encoding
        and len(signature) > 3
    ):
        raise KsentError(
            f"{path} is not a table of text, or is damaged. Save it as .xlsx or CSV UTF-8. "
            "If it is UTF-16 without a BOM, pass `encoding='utf-16-le'`."
        )
    if suffix in (".csv", ".tsv", ".jsonl", ".ndjson") and not re.match(rb"[^\w]{0,8}[<\[]", signature):
        check_lines(path)  # before anything is decoded
    try:
        with open_text(path, reading.encoding) as file:
            start = file.read(4096)
    except UndecodableError:
        if suffix in WORKBOOK_SUFFIXES and not reading.encoding:
            return "workbook"  # which says that it is damaged
        raise
    if reading.delimiter is not None and suffix not in JSON_SUFFIXES:
        return "delimited"
    if (
        _MARKUP.match(start)
        or _FRAGMENT.match(start)
        or is_web_archive(start)
        or (suffix in _MARKUP_SUFFIXES and re.search(r"^\s*<|<table", start))
    ):
        return "markup"
    return "json" if suffix in JSON_SUFFIXES or _JSON.match(start) or SCRIPT.match(start) else "delimited"


def _markup(path: Path, reading: Reading) -> list[Grid]:
    grids = markup_grids(read_document(path, reading.encoding), path)
    if reading.sheet is None:
        return grids
    name = named_sheet([grid.name for grid in grids], reading.sheet)
    return [grid for grid in grids if grid.name == name]


def _open(path: Path, reading: Reading) -> Table:
    kind = _format_of(path, reading)
    if kind in ("json", "parquet") and reading.header_row is not None:
        raise KsentError(f"{path} names its own columns. Leave out `header_row`.")
    if kind == "workbook":
        return table_of(workbooks.workbook_grids(path, reading.sheet), path, reading)
    if kind == "markup":
        return table_of(_markup(path, reading), path, reading)
    if kind == "json":
        return open_json(path, reading)
    if reading.sheet is not None:
        raise KsentError(f"{path} is not a workbook, so it has no sheet '{reading.sheet}'. Leave out `sheet`.")
    return flattened(open_parquet(path), path, reading) if kind == "parquet" else open_delimited(path, reading)


def open_table(
    path: str | Path,
    sheet: str | None = None,
    names: Iterable[str | None] = (),
    *,
    delimiter: str | None = None,
    encoding: str | None = None,
    header_row: int | None = None,
) -> Table:
    """A file's table, to stream. `names` are columns that the user has named, which help to find the header."""
    if header_row is not None and not 0 <= header_row <= MAX_HEADER_ROW:
        raise KsentError(
            f"There is no row {header_row}. Pass `header_row` 1 to {MAX_HEADER_ROW:,}, or 0 for no header."
        )
    named = frozenset(key for name in names if (key := name_key(name)) and not key.isdecimal())
    table = _open(Path(path), Reading(sheet, named, delimiter, encoding, header_row))
    if not table.size:
        logger.info(f"{path} has a header but no rows. If that line is a review, pass `header_row=0`.")
    return table


def read_table(
    path: str | Path,
    sheet: str | None = None,
    names: Iterable[str | None] = (),
    *,
    delimiter: str | None = None,
    encoding: str | None = None,
    header_row: int | None = None,
) -> "pd.DataFrame":
    """A file's table, with its cells as they are in the file: nothing in a CSV file becomes a number or NaN."""
    return open_table(path, sheet, names, delimiter=delimiter, encoding=encoding, header_row=header_row).frame()


def sheet_names(path: str | Path, encoding: str | None = None) -> list[str]:
    """What `sheet` may name in a workbook or a page of tables. Other files have none."""
    path, reading = Path(path), Reading(encoding=encoding)
    kind = _format_of(path, reading)
    if kind == "markup":
        return [grid.name for grid in _markup(path, reading)]
    return workbooks.sheet_names(path) if kind == "workbook" else []
