"""The one reader of users' files."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from hf_ksent.core.errors import KsentError
from hf_ksent.tables.columns import name_key
from hf_ksent.tables.delimited import open_delimited
from hf_ksent.tables.layout import USUAL_NAMES, Table
from hf_ksent.tables.records import open_json, open_parquet
from hf_ksent.tables.workbooks import open_workbook

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".parquet", *JSON_SUFFIXES, *WORKBOOK_SUFFIXES)


def open_table(path: str | Path, sheet: str | None = None, names: Iterable[str | None] = ()) -> Table:
    """A file's table, to stream. `names` are columns that the user has named, which help to find the header."""
    path = Path(path)
    if not path.is_file():
        cause = f"{path} is not a file" if path.exists() else f"There is no file {path}"
        raise KsentError(f"{cause}. Give the path of a CSV, TSV, text, JSONL, Parquet or Excel file.")
    expected = USUAL_NAMES | {key for name in names if (key := name_key(name)) and not key.isdecimal()}
    suffix = path.suffix.lower()
    with path.open("rb") as file:
        signature = file.read(4)
    if suffix in WORKBOOK_SUFFIXES or signature in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
        return open_workbook(path, sheet, expected)
    if sheet is not None:
        raise KsentError(f"{path} is not a workbook, so it has no sheet '{sheet}'. Leave out `sheet`.")
    if suffix == ".parquet":
        return open_parquet(path)
    return open_json(path) if suffix in JSON_SUFFIXES else open_delimited(path, expected)


def read_table(path: str | Path, sheet: str | None = None, names: Iterable[str | None] = ()) -> pd.DataFrame:
    """A file's table, with its cells as they are in the file: nothing in a CSV file becomes a number or NaN."""
    return open_table(path, sheet, names).frame()
