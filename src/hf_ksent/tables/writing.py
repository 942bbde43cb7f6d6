"""Writing a table, row by row, so that each cell stays what it was."""

import csv
import datetime
import json
import math
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from xlsxwriter import Workbook
from xlsxwriter.exceptions import XlsxFileError

from hf_ksent.core.errors import KsentError
from hf_ksent.core.files import staged
from hf_ksent.tables.cells import cell_text, guard
from hf_ksent.tables.layout import Table

SUFFIXES = (".xlsx", ".csv", ".tsv", ".txt", ".jsonl", ".parquet")
CHUNK_ROWS = 10_000
CSV_CHUNK_ROWS = 256  # guarded a column at a time, which is quickest while they stay in the processor's cache
XLSX_ROWS, XLSX_COLUMNS, XLSX_CELL_CHARACTERS = 1_048_576, 16_384, 32_767
_DATE_FORMATS = {
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",  # before date, its base class
    datetime.date: "yyyy-mm-dd",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}


def check_format(path: Path) -> None:
    if path.is_dir():
        raise KsentError(f"{path} is a folder. Name a file, such as {path / 'labelled.xlsx'}.")
    if path.suffix.lower() not in SUFFIXES:
        raise KsentError(f"Cannot write {path}. End its name in one of: {', '.join(SUFFIXES)}.")


def _write_delimited(table: Table, path: Path, delimiter: str) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write("\ufeff")  # or Korean Excel reads UTF-8 as CP949. The utf-8-sig codec is slower
        writer = csv.writer(file, delimiter=delimiter)
        writer.writerow(guard(table.header))
        for chunk in table.chunks(CSV_CHUNK_ROWS):
            writer.writerows(zip(*map(guard, zip(*chunk, strict=True)), strict=True))


def _write_jsonl(table: Table, path: Path) -> None:
    encode, keys = json.JSONEncoder(ensure_ascii=False, default=cell_text).encode, table.columns
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for row in table.rows():
            cells = (None if type(cell) is float and math.isnan(cell) else cell for cell in row)
            file.write(encode(dict(zip(keys, cells, strict=True))) + "\n")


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


def _write_xlsx(table: Table, path: Path) -> None:
    remedy = "Write a .csv or .parquet file instead."
    if table.size >= XLSX_ROWS or len(table.header) > XLSX_COLUMNS:
        raise KsentError(
            f"The table has {table.size:,} rows and {len(table.header):,} columns, but an .xlsx sheet holds at most "
            f"{XLSX_ROWS - 1:,} and {XLSX_COLUMNS:,}. {remedy}"
        )
    with Workbook(path, {"constant_memory": True, "tmpdir": path.parent, "use_zip64": True}) as workbook:
        sheet = workbook.add_worksheet()
        date_formats = {kind: workbook.add_format({"num_format": code}) for kind, code in _DATE_FORMATS.items()}
        bold = workbook.add_format({"bold": True})
        sheet.freeze_panes(1, 0)
        sheet.set_column(0, len(table.header) - 1, 20)  # or dates show as ####
        for column, name in enumerate(table.header):
            sheet.write_string(0, column, name, bold)
        for number, row in enumerate(table.rows(), start=1):
            for column, cell in enumerate(row):
                if isinstance(cell, bool):
                    sheet.write_boolean(number, column, cell)
                elif _fits_excel_number(cell):
                    sheet.write_number(number, column, cell)
                elif not isinstance(cell, str) and (kind := _date_kind(cell)):
                    sheet.write_datetime(number, column, cell, date_formats[kind])
                elif len(text := cell_text(cell)) > XLSX_CELL_CHARACTERS:
                    raise KsentError(
                        f"Row {number:,} has a cell of {len(text):,} characters, but an .xlsx cell holds at most "
                        f"{XLSX_CELL_CHARACTERS:,}. {remedy}"
                    )
                elif text:
                    sheet.write_string(number, column, text)  # never a formula or a link


def _column_type(cells: tuple[Any, ...], so_far: pa.DataType) -> pa.DataType:
    """The Arrow type that holds these cells and the earlier ones without loss; text if there is no other."""
    kinds = set(map(type, cells)) - {type(None)}
    if len(kinds) > 1 and kinds != {int, float}:
        return pa.string()
    try:
        schemas = [pa.schema([("cells", kind)]) for kind in (so_far, pa.array(cells).type)]
        unified = pa.unify_schemas(schemas, promote_options="permissive").field(0).type
    except (pa.ArrowException, OverflowError):
        return pa.string()
    return pa.string() if "struct<>" in str(unified) else unified  # which Parquet cannot store


def arrow_schema(table: Table) -> pa.Schema:
    """The file's own schema, or else one worked out from every cell."""
    if table.schema is not None:
        return table.schema
    types = [pa.null()] * len(table.header)
    for chunk in table.chunks(CHUNK_ROWS):
        types = list(map(_column_type, zip(*chunk, strict=True), types))
    return pa.schema(zip(table.columns, types, strict=True))


def _arrays(chunk: list[list[Any]], schema: pa.Schema) -> Iterator[pa.Array]:
    for cells, field in zip(zip(*chunk, strict=True), schema, strict=True):
        if field.type == pa.string():
            cells = tuple(None if cell is None else cell_text(cell) for cell in cells)
        try:
            yield pa.array(cells, field.type)
        except (pa.ArrowException, OverflowError) as error:
            raise KsentError(
                f"Parquet has no type for '{field.name}' ({error}). Write a .jsonl file instead."
            ) from error


def _write_parquet(table: Table, path: Path) -> None:
    schema = arrow_schema(table)
    with pq.ParquetWriter(path, schema) as writer:
        for chunk in table.chunks(CHUNK_ROWS):
            writer.write_table(pa.Table.from_arrays(list(_arrays(chunk, schema)), schema=schema))


def write_table(table: Table, path: Path) -> None:
    """Write in the format that the name ends in. The file appears only when it is complete."""
    check_format(path)
    suffix = path.suffix.lower()
    try:
        with staged(path) as draft:
            if suffix in (".csv", ".tsv", ".txt"):
                _write_delimited(table, draft, "," if suffix == ".csv" else "\t")
            else:
                {".xlsx": _write_xlsx, ".jsonl": _write_jsonl, ".parquet": _write_parquet}[suffix](table, draft)
    except (OSError, XlsxFileError) as error:
        raise KsentError(f"Cannot write {path} ({error}). Close it if it is open, or choose another place.") from error
