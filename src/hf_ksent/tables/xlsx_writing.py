"""Workbooks that are ready to use, and in which each cell looks as it did."""

import datetime
import math
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cache
from itertools import chain, islice, repeat
from pathlib import Path
from typing import Any

from xlsxwriter import Workbook

from hf_ksent.core.errors import KsentError
from hf_ksent.tables.cells import cell_text, is_blank
from hf_ksent.tables.layout import HEAD_ROWS, Formats, Row, Table

XLSX_ROWS, XLSX_COLUMNS, XLSX_CELL_CHARACTERS = 1_048_576, 16_384, 32_767
MIN_WIDTH, MAX_WIDTH = 8, 60
_REMEDY = "Write a .csv or .parquet file instead."
# Fill and font, dark enough to read in print.
COLOURS = {
    "positive": ("#D9F0DD", "#14532D"),
    "negative": ("#FBDDDA", "#8B1A10"),
    "mixed": ("#FDF0C8", "#6B4A00"),
    "neutral": ("#E8EAED", "#3C4043"),
}
_DATE_FORMATS = {
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",  # before date, its base class
    datetime.date: "yyyy-mm-dd",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}
_WRITTEN_DATE = re.compile(
    r"((?:19[1-9]|20\d)\d)([-./])(\d\d)\2(\d\d)(\.?)(?:([ T])(\d\d):(\d\d)(?::(\d\d))?)?", re.ASCII
)


@dataclass(frozen=True)
class Sheet:
    table: Table
    name: str | None = None
    labelled: Collection[int] = ()  # the columns whose labels are coloured
    polarities: Mapping[str, str] = field(default_factory=dict)  # each label's key in COLOURS


def _fits_excel_number(cell: Any) -> bool:
    """Excel keeps 15 digits, and would end a longer order number in zeros."""
    if isinstance(cell, float):
        return math.isfinite(cell)
    return isinstance(cell, int | Decimal) and len(Decimal(cell).as_tuple().digits) <= 15


def _date_kind(cell: Any) -> type | None:
    """The kind of date that Excel can hold this as. It has no time zones, and nothing before March 1900."""
    if getattr(cell, "tzinfo", None) or (isinstance(cell, datetime.date) and (cell.year, cell.month) < (1900, 3)):
        return None
    return next((kind for kind in _DATE_FORMATS if isinstance(cell, kind)), None)


def _as_date(cell: Any) -> tuple[datetime.datetime, str] | None:
    """A date that was text, and the format in which it looks the same."""
    if not (isinstance(cell, str) and (match := _WRITTEN_DATE.fullmatch(cell))):
        return None
    year, mark, month, day, dot, gap, hour, minute, second = match.groups()
    try:
        moment = datetime.datetime(*(int(part or 0) for part in (year, month, day, hour, minute, second)))  # type: ignore[arg-type]
    except ValueError:
        return None
    time = f"\\{gap}hh:mm{':ss' if second else ''}" if gap else ""
    return moment, f"yyyy\\{mark}mm\\{mark}dd" + ("\\." if dot else "") + time


def _date_columns(head: list[Row]) -> set[int]:
    filled = ([cell for cell in cells if not is_blank(cell)] for cells in zip(*head, strict=True))
    return {column for column, cells in enumerate(filled) if sum(map(bool, map(_as_date, cells))) > 0.9 * len(cells)}


def _shown_width(cell: Any) -> int:
    text = cell_text(round(cell, 4) if isinstance(cell, float) else cell)[:MAX_WIDTH]
    if isinstance(cell, int | float):  # room for separators and a unit, or the cell shows as ####
        return min(len(text), 20) * 4 // 3 + 2
    wide = sum(unicodedata.east_asian_width(character) in "WF" for character in text)
    return len(text) + wide + 4 * isinstance(cell, datetime.date)


def _write_sheet(workbook: Workbook, style: Callable[..., Any], sheet: Sheet) -> None:
    table = sheet.table
    if table.size >= XLSX_ROWS or len(table.header) > XLSX_COLUMNS:
        raise KsentError(
            f"The table has {table.size:,} rows and {len(table.header):,} columns, but an .xlsx sheet holds at most "
            f"{XLSX_ROWS - 1:,} and {XLSX_COLUMNS:,}. {_REMEDY}"
        )
    page, rows = workbook.add_worksheet(sheet.name), table.rows()
    head = list(islice(rows, HEAD_ROWS))
    dated = _date_columns(head) if table.formats is None else set()  # what a workbook held as text stays text
    colours = {label: COLOURS[polarity] for label, polarity in sheet.polarities.items() if polarity in COLOURS}
    fills = {label: style(bg_color=fill, font_color=font) for label, (fill, font) in colours.items()}

    def write_text(number: int, column: int, text: str, look: Any = None) -> None:
        if (
            len(text) > XLSX_CELL_CHARACTERS // 2
            and (units := len(text.encode("utf-16-le", "replace")) // 2) > XLSX_CELL_CHARACTERS
        ):
            raise KsentError(
                f"Row {number:,} has a cell of {units:,} characters (an emoji counts as two), but an .xlsx cell holds "
                f"at most {XLSX_CELL_CHARACTERS:,}. {_REMEDY}"
            )
        page.write_string(number, column, text, look)  # never a formula or a link

    def write(number: int, column: int, cell: Any, code: str | int | None) -> None:
        if isinstance(cell, str):
            if code and (digits := re.sub(r"[ -]", "", cell)).isdecimal():  # a number that was read with its zeros
                page.write_number(number, column, int(digits), style(num_format=code))
            elif column in dated and (written := _as_date(cell)):
                page.write_datetime(number, column, written[0], style(num_format=written[1]))
            elif cell:
                write_text(number, column, cell, fills.get(cell) if column in sheet.labelled else None)
        elif isinstance(cell, bool):
            page.write_boolean(number, column, cell)
        elif _fits_excel_number(cell) or (code and isinstance(cell, int)):
            code = code or ("0" if isinstance(cell, int) and abs(cell) >= 10**11 else None)  # not 2.02403E+11
            page.write_number(number, column, cell, style(num_format=code) if code else None)
        elif kind := _date_kind(cell):
            page.write_datetime(number, column, cell, style(num_format=code or _DATE_FORMATS[kind]))
        elif text := cell_text(cell):
            write_text(number, column, text)

    for column, name in enumerate(table.header):
        widest = max([_shown_width(name) + 3, *(_shown_width(row[column]) for row in head)])  # 3: the filter's button
        page.set_column(column, column, min(max(widest + 1, MIN_WIDTH), MAX_WIDTH))
        write_text(0, column, name, style(bold=True, bg_color="#F1F3F4", bottom=1))
    page.freeze_panes(1, 0)
    page.autofilter(0, 0, table.size, len(table.header) - 1)
    formats: Iterable[Formats] = table.formats() if table.formats else repeat({})
    for number, (row, codes) in enumerate(zip(chain(head, rows), formats, strict=False), start=1):
        for column, cell in enumerate(row):
            if cell is not None:
                write(number, column, cell, codes.get(column))


def write_workbook(sheets: Iterable[Sheet], path: Path) -> None:
    with Workbook(path, {"constant_memory": True, "tmpdir": path.parent, "use_zip64": True}) as workbook:
        style = cache(lambda **properties: workbook.add_format(properties))
        for sheet in sheets:
            _write_sheet(workbook, style, sheet)
