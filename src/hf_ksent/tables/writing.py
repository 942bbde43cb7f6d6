"""Writing a table, row by row, so that each cell stays what it was."""

import csv
import json
import math
import shutil
from collections.abc import Iterable
from pathlib import Path

from xlsxwriter.exceptions import XlsxFileError

from hf_ksent.core.errors import KsentError
from hf_ksent.core.files import staged
from hf_ksent.tables.cells import cell_text, guard
from hf_ksent.tables.dialects import is_row_per_line
from hf_ksent.tables.layout import Table
from hf_ksent.tables.parquet import arrow, write_parquet
from hf_ksent.tables.xlsx_writing import Sheet, write_workbook

SUFFIXES = (".xlsx", ".csv", ".tsv", ".txt", ".jsonl", ".parquet")
CSV_CHUNK_ROWS = 256  # guarded a column at a time, which is quickest while they stay in the processor's cache


def check_format(path: Path) -> None:
    if path.is_dir():
        raise KsentError(f"{path} is a folder. Name a file, such as {path / 'labelled.xlsx'}.")
    if path.suffix.lower() not in SUFFIXES:
        raise KsentError(f"Cannot write {path}. End its name in one of: {', '.join(SUFFIXES)}.")
    if path.suffix.lower() == ".parquet":
        arrow()


def _write_delimited(table: Table, path: Path, delimiter: str) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write("\ufeff")  # or Korean Excel reads UTF-8 as CP949. The utf-8-sig codec is slower
        writer = csv.writer(file, delimiter=delimiter)
        writer.writerow(guard(table.header))
        for chunk in table.chunks(CSV_CHUNK_ROWS):
            writer.writerows(zip(*map(guard, zip(*chunk, strict=True)), strict=True))
    if delimiter == "\t" and is_row_per_line(path, "utf-8"):
        _mark_as_quoted(table, path)


def _mark_as_quoted(table: Table, path: Path) -> None:
    """Quote the header if cells' own tabs and line breaks make each line look like a row of a file without quoting."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        if sum(1 for _ in file) <= table.size + 1:
            return
        file.seek(0)
        header = next(csv.reader(file, delimiter="\t"))
        with (copy := path.with_name(f"{path.name}.quoted")).open("w", encoding="utf-8-sig", newline="") as target:
            csv.writer(target, delimiter="\t", quoting=csv.QUOTE_ALL).writerow(header)
            shutil.copyfileobj(file, target)
    copy.replace(path)


def _write_jsonl(table: Table, path: Path) -> None:
    encode, keys = json.JSONEncoder(ensure_ascii=False, default=cell_text).encode, table.columns
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for row in table.rows():
            cells = (None if type(cell) is float and math.isnan(cell) else cell for cell in row)
            file.write(encode(dict(zip(keys, cells, strict=True))) + "\n")


def write_table(table: Table, path: Path, sheets: Iterable[Sheet] | None = None) -> None:
    """Write in the format that the name ends in. The file appears only when it is complete.

    `sheets` are what a workbook gets in place of the bare table.
    """
    check_format(path)
    suffix = path.suffix.lower()
    try:
        with staged(path) as draft:
            if suffix == ".xlsx":
                write_workbook(sheets or [Sheet(table)], draft)
            elif suffix in (".csv", ".tsv", ".txt"):
                _write_delimited(table, draft, "," if suffix == ".csv" else "\t")
            else:
                {".jsonl": _write_jsonl, ".parquet": write_parquet}[suffix](table, draft)
    except (OSError, XlsxFileError) as error:
        raise KsentError(f"Cannot write {path} ({error}). Close it if it is open, or choose another place.") from error
