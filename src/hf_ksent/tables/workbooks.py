"""The sheets of an Excel or OpenDocument workbook."""

import io
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError
from xml.parsers.expat import ExpatError

import xlrd
from python_calamine import CalamineError, CalamineWorkbook, MergedCellsNotSupported, SheetTypeEnum, SheetVisibleEnum
from xlsxwriter.utility import xl_rowcol_to_cell

from hf_ksent.core.errors import KsentError
from hf_ksent.tables.grids import MAX_SHEET_CELLS, Grid, named_sheet
from hf_ksent.tables.layout import Formats
from hf_ksent.tables.xlsx_survey import Survey, number_formats, sheet_parts, survey, without_empty_rows

MAX_UNPACKED_BYTES = 1 << 30
MAX_SPARSE_CELLS = 2_000_000  # in a rectangle that is nearly all empty


@contextmanager
def _one_line_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except KsentError:
        raise
    except BaseException as error:
        damage = (CalamineError, zipfile.BadZipFile, zlib.error, ParseError, ExpatError, EOFError, RuntimeError)
        if not isinstance(error, (*damage, KeyError, ValueError)) and type(error).__name__ != "PanicException":
            raise  # that is Rust's, which cannot be imported
        raise KsentError(
            f"Cannot open {path}: it is damaged, password-protected or not a workbook. "
            "Open it in Excel and save it as .xlsx without a password."
        ) from error


def _is_sparse(sheet: Survey, height: int) -> bool:
    return height * sheet.width > max(MAX_SPARSE_CELLS, 100 * sheet.cells)


def _check_archive(archive: zipfile.ZipFile, path: Path) -> None:
    if not any(name.lower().startswith("xl") or name == "content.xml" for name in archive.namelist()):
        raise KsentError(f"{path} is not a table: it is a ZIP archive or a document. Choose a CSV or Excel file.")
    if (size := sum(member.file_size for member in archive.infolist())) > MAX_UNPACKED_BYTES:
        raise KsentError(
            f"{path} unpacks to {size >> 20:,} MB, past the limit of {MAX_UNPACKED_BYTES >> 20:,} MB. "
            "Save the sheet as CSV UTF-8, which has no such limit."
        )


def _survey(path: Path, names: list[str]) -> tuple[dict[str, Survey], io.BytesIO | None]:
    """Each sheet of an .xlsx file, and a copy to load in its place if a stray cell lies far below the rest."""
    if not zipfile.is_zipfile(path):
        return {}, None
    with zipfile.ZipFile(path) as archive:
        if "xl/workbook.xml" not in map(str.lower, archive.namelist()):
            return {}, None
        parts, styles = sheet_parts(archive), number_formats(archive)
        surveys = {name: survey(archive, parts[name], styles) for name in names if name in parts}
        total = 0
        for name, sheet in surveys.items():
            height = len(sheet.rows) if _is_sparse(sheet, sheet.height) else sheet.height
            total += height * sheet.width
            if _is_sparse(sheet, height) or total > MAX_SHEET_CELLS:
                corner = xl_rowcol_to_cell(sheet.rows[-1] - 1, sheet.last_column)
                raise KsentError(
                    f"The sheet '{name}' of {path} reaches to cell {corner}, past the limit of "
                    f"{MAX_SHEET_CELLS:,} cells ({MAX_SPARSE_CELLS:,} if nearly all are empty). "
                    "Delete stray cells, or save it as CSV UTF-8."
                )
        sparse = [sheet for sheet in surveys.values() if _is_sparse(sheet, sheet.height)]
        return surveys, without_empty_rows(archive, sparse) if sparse else None


def _xls_formats(path: Path, name: str) -> dict[int, Formats]:
    try:
        with xlrd.open_workbook(path, io.StringIO(), formatting_info=True, on_demand=True, ragged_rows=True) as book:
            codes = [book.format_map[style.format_key].format_str for style in book.xf_list]
            return {
                number: {
                    column: codes[cell.xf_index]
                    for column, cell in enumerate(row)
                    if cell.ctype in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE)
                    and codes[cell.xf_index] not in (None, "General")
                }
                for number, row in enumerate(book.sheet_by_name(name).get_rows(), start=1)
            }
    except Exception:  # xlrd is stricter than the reader of the values, and raises a dozen types; or this is an .ods
        return {}


def _grid(workbook: CalamineWorkbook, name: str, found: Survey | None, path: Path) -> Grid:
    try:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=True)
        merged = sheet.merged_cell_ranges
    except MergedCellsNotSupported:  # an .ods
        sheet, merged = workbook.get_sheet_by_name(name, load_merged_cells=False), []
    left = sheet.start[1] if sheet.start else 0
    merges = defaultdict(list)
    for (top, column), (bottom, _) in merged:
        merges[top + 1].append((column - left, bottom + 1))
    formats = found.formats if found else _xls_formats(path, sheet.name)
    if left or not found or found.width != sheet.width:
        formats = {
            number: {column - left: code for column, code in row.items() if 0 <= column - left < sheet.width}
            for number, row in formats.items()
        }

    def rows() -> Iterator[tuple[int, list[Any]]]:
        numbers: Iterable[int] = found.rows if found and _is_sparse(found, found.height) else count(1)
        return zip(numbers, sheet.iter_rows() if sheet.start else (), strict=False)

    return Grid(sheet.name, rows, merges, formats)


def sheet_names(path: Path) -> list[str]:
    """The visible sheets."""
    return [name for name, is_visible in _sheets(path).items() if is_visible]


def _sheets(path: Path) -> dict[str, bool]:
    with _one_line_errors(path):
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                _check_archive(archive, path)
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
            sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
            return {sheet.name: sheet.visible == SheetVisibleEnum.Visible for sheet in sheets}


def workbook_grids(path: Path, sheet: str | None) -> list[Grid]:
    """The sheet that the user named, or else every visible one."""
    names = sheet_names(path) if sheet is None else [named_sheet(list(_sheets(path)), sheet)]
    with _one_line_errors(path):
        surveys, copy = _survey(path, names)
        with copy or path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
            return [_grid(workbook, name, surveys.get(name), path) for name in names]
