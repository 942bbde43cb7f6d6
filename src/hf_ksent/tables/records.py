"""JSON Lines, JSON and Parquet, whose columns have names and types of their own."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from hf_ksent.core.errors import KsentError
from hf_ksent.tables.cells import MAX_CELL_CHARACTERS, oversized_cell
from hf_ksent.tables.columns import TEXT_NAMES, name_key
from hf_ksent.tables.decoding import open_text, read_text
from hf_ksent.tables.layout import Row, Table

BATCH_ROWS = 10_000


def _parse(text: str, path: Path, line: int) -> Any:
    try:
        value = json.loads(text, strict=False)
        if "\\ud" in text or "\\uD" in text:  # half of an emoji, left by a cut in JavaScript, fits no encoding
            value = json.loads(re.sub(r"[\ud800-\udfff]", "\ufffd", json.dumps(value, ensure_ascii=False)))
    except (ValueError, RecursionError) as error:
        line += getattr(error, "lineno", 1) - 1
        raise KsentError(
            f"Line {line:,} of {path} is not valid JSON ({getattr(error, 'msg', error)}). "
            'Write one object to a line, such as {"text": "좋아요"}.'
        ) from error
    return value


def _values(path: Path) -> Iterator[tuple[str, Any]]:
    """Each record, with what a message calls its place."""
    with open_text(path) as file:
        lines = ((number, text) for number, line in enumerate(file, start=1) if (text := line.strip()))
        for index, (number, line) in enumerate(lines):
            if index == 0 and (line.startswith("[") or line == "{"):  # one document, which cannot be streamed
                document = _parse(read_text(path), path, 1)
                array = document if isinstance(document, list) else [document]
                yield from ((f"Item {position:,}", value) for position, value in enumerate(array, start=1))
                return
            yield f"Line {number:,}", _parse(line.lstrip("\ufeff"), path, number)


def _objects(path: Path) -> Iterator[dict[str, Any]]:
    for place, value in _values(path):
        record = {"text": value} if isinstance(value, str) else value
        if not isinstance(record, dict):
            raise KsentError(f'{place} of {path} is not an object. Write each row like {{"text": "좋아요"}}.')
        if any(type(cell) is str and len(cell) > MAX_CELL_CHARACTERS for cell in record.values()):
            raise oversized_cell(f"{place} of {path}")
        yield record


def _wraps_rows(record: dict[str, Any]) -> bool:
    """Whether a file's only record is a whole table: an API's {"reviews": [{...}]}, or pandas' columns."""
    if any(isinstance(cell, str) and name_key(key) in TEXT_NAMES for key, cell in record.items()):
        return False
    cells = record.values()
    lists_objects = any(isinstance(cell, list) and cell and isinstance(cell[0], dict) for cell in cells)
    return lists_objects or all(isinstance(cell, list | dict) for cell in cells)


def open_json(path: Path) -> Table:
    keys: dict[str, Any] = {}
    size = 0
    for record in _objects(path):
        keys.update(record)
        size += 1
    if not keys:
        raise KsentError(f"{path} is empty. Choose a file with texts in it.")
    if size == 1 and _wraps_rows(keys):
        raise KsentError(
            f"{path} is one object with the rows nested inside it. Save the rows as an array of objects, or one "
            'object to a line (in pandas: orient="records").'
        )
    return Table(list(keys), lambda: ([record.get(key) for key in keys] for record in _objects(path)), size)


def open_parquet(path: Path) -> Table:
    def damaged(error: Exception) -> KsentError:
        return KsentError(f"{path} is damaged or not a Parquet file ({error}). Export it again.")

    def rows() -> Iterator[Row]:
        try:
            with pq.ParquetFile(path) as file:
                for batch in file.iter_batches(BATCH_ROWS):
                    columns = [column.to_pylist() for column in batch.columns]
                    if any(
                        type(cell) is str and len(cell) > MAX_CELL_CHARACTERS for cells in columns for cell in cells
                    ):
                        raise oversized_cell(str(path))
                    yield from map(list, zip(*columns, strict=True))
        except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
            raise damaged(error) from error

    try:
        with pq.ParquetFile(path) as file:
            return Table(file.schema_arrow.names, rows, file.metadata.num_rows, file.schema_arrow)
    except (pa.ArrowException, OSError) as error:
        raise damaged(error) from error
