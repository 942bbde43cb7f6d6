"""Reading a sheet of a workbook."""

import datetime
import logging
import re
import zipfile
import zlib
from collections.abc import Collection
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from hf_ksent.core.errors import KsentError, suggest
from hf_ksent.tables.cells import MAX_CELL_CHARACTERS, fold, is_blank, oversized_cell
from hf_ksent.tables.layout import HEAD_ROWS, MAX_TITLE_ROWS, Row, Table, count_names, find_start, header_of

logger = logging.getLogger(__name__)

MAX_UNPACKED_BYTES = 1 << 30
MAX_SHEET_CELLS = 50_000_000  # a sheet is held as a full rectangle, so one stray cell far away can use up all memory


def _check_size(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        if (size := sum(member.file_size for member in archive.infolist())) > MAX_UNPACKED_BYTES:
            raise KsentError(
                f"{path} unpacks to {size >> 20:,} MB, past the limit of {MAX_UNPACKED_BYTES >> 20:,} MB. "
                "Save the sheet as CSV UTF-8, which has no such limit."
            )
        for name in archive.namelist():
            if name.startswith("xl/worksheets/"):
                with archive.open(name) as sheet:
                    corner = re.search(rb'dimension ref="\w+:([A-Z]+)(\d+)"', sheet.read(4096))
                columns = (
                    sum((letter - 64) * 26**place for place, letter in enumerate(corner[1][::-1])) if corner else 0
                )
                if corner and columns * int(corner[2]) > MAX_SHEET_CELLS:
                    raise KsentError(
                        f"A sheet of {path} reaches to cell {(corner[1] + corner[2]).decode()}, past the limit of "
                        f"{MAX_SHEET_CELLS:,} cells. Delete the unused rows and columns, or save it as CSV UTF-8."
                    )


def _choose_sheet(workbook: CalamineWorkbook, named: str | None, names: Collection[str]) -> CalamineSheet:
    if named is not None:
        matches = [name for name in workbook.sheet_names if fold(name) == fold(named)]
        if not matches and named.isdecimal():
            matches = workbook.sheet_names[int(named) - 1 : int(named)]
        if not matches:
            raise KsentError(f"There is no sheet '{named}'. {suggest(named, workbook.sheet_names)}")
        return workbook.get_sheet_by_name(matches[0])
    shown = [
        workbook.get_sheet_by_name(sheet.name)
        for sheet in workbook.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
    ]
    filled = [sheet for sheet in shown if sheet.height] or shown[:1]
    headed = [
        sheet for sheet in filled if any(count_names(row, names) for row in sheet.to_python(nrows=MAX_TITLE_ROWS))
    ]
    if len(candidates := headed or filled) != 1:
        listed = ", ".join(f"'{sheet.name}'" for sheet in candidates)
        raise KsentError(f"Cannot tell which sheet holds the texts: {listed}. Name one with `sheet`.")
    if len(filled) > 1:
        logger.info(f"Sheet: '{candidates[0].name}'. The others are left out; choose one with `sheet`.")
    return candidates[0]


def _read_grid(path: Path, sheet: str | None, names: Collection[str]) -> tuple[list[Row], int]:
    """The cells, and the number of their first row."""
    try:
        if zipfile.is_zipfile(path):
            _check_size(path)
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
            chosen = _choose_sheet(workbook, sheet, names)
            return chosen.to_python(), (chosen.start or (0, 0))[0] + 1
    except BaseException as error:
        damage = (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError)
        if not isinstance(error, damage) and type(error).__name__ != "PanicException":  # Rust's, not importable
            raise
        raise KsentError(
            f"Cannot open {path}: it is damaged, password-protected or not a workbook. "
            "Open it in Excel and save it as .xlsx without a password."
        ) from error


def _restore(cell: Any, has_times: bool) -> Any:
    """Undo what the format loses: it keeps whole numbers as floats, and a time of midnight as a bare date."""
    if type(cell) is float and cell.is_integer() and abs(cell) <= 2**53:
        return int(cell)
    if has_times and type(cell) is datetime.date:
        return datetime.datetime.combine(cell, datetime.time())
    return None if cell == "" else cell


def open_workbook(path: Path, sheet: str | None, names: Collection[str]) -> Table:
    grid, first = _read_grid(path, sheet, names)
    timed = [datetime.datetime in set(map(type, cells)) for cells in zip(*grid, strict=True)]
    for number, row in enumerate(grid, start=1):
        row[:] = map(_restore, row, timed)
        if any(type(cell) is str and len(cell) > MAX_CELL_CHARACTERS for cell in row):
            raise oversized_cell(f"Row {number:,} of {path}")
    if all(is_blank(cell) for row in grid for cell in row):
        raise KsentError(f"The sheet of {path} is empty. Choose another file, or another sheet with `sheet`.")
    filled = [index for index, row in enumerate(grid) if not all(map(is_blank, row))]
    kept = filled if len(timed) > 1 else list(range(filled[0], len(grid)))  # in one column, an empty row is a text
    head = [grid[index] for index in kept[:HEAD_ROWS]]
    start = find_start(head, names)
    body = kept[start.row + start.is_header :]
    if start.is_header and len(timed) > 1:
        body = [index for index in body if grid[index] != head[start.row]]
    header, numbers = header_of(head, start, len(timed)), [first + index for index in body]
    return Table(header, lambda: (list(grid[index]) for index in body), len(body), row_numbers=numbers)
