"""Parquet, in and out."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hf_ksent.core.errors import KsentError, require
from hf_ksent.tables.cells import MAX_CELL_CHARACTERS, cell_text, check_width, oversized_cell
from hf_ksent.tables.layout import Row, Table

BATCH_ROWS = 10_000


def arrow() -> tuple[Any, Any]:
    """pyarrow and its Parquet module, which only these files need."""
    return require("pyarrow", "parquet"), require("pyarrow.parquet", "parquet")


def open_parquet(path: Path) -> Table:
    pa, pq = arrow()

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
            check_width(file.metadata.num_columns, path)
            return Table(file.schema_arrow.names, rows, file.metadata.num_rows, file.schema_arrow)
    except (pa.ArrowException, OSError) as error:
        raise damaged(error) from error


def _column_type(cells: tuple[Any, ...], so_far: Any) -> Any:
    """The Arrow type that holds these cells and the earlier ones without loss; text if there is no other."""
    pa, _ = arrow()
    kinds = set(map(type, cells)) - {type(None)}
    if len(kinds) > 1 and kinds != {int, float}:
        return pa.string()
    try:
        schemas = [pa.schema([("cells", kind)]) for kind in (so_far, pa.array(cells).type)]
        unified = pa.unify_schemas(schemas, promote_options="permissive").field(0).type
    except (pa.ArrowException, OverflowError):
        return pa.string()
    return pa.string() if "struct<>" in str(unified) else unified  # which Parquet cannot store


def arrow_schema(table: Table, added: dict[str, type] | None = None) -> Any:
    """The file's own schema, or else one worked out from every cell. `added` are further columns of str or float."""
    pa, _ = arrow()
    schema = table.schema
    if schema is None:
        types = [pa.null()] * len(table.header)
        for chunk in table.chunks(BATCH_ROWS):
            types = list(map(_column_type, zip(*chunk, strict=True), types))
        schema = pa.schema(zip(table.columns, types, strict=True))
    more = [(name, pa.float64() if kind is float else pa.string()) for name, kind in (added or {}).items()]
    return pa.schema([*schema, *more], schema.metadata)


def _arrays(chunk: list[Row], schema: Any) -> Iterator[Any]:
    pa, _ = arrow()
    for cells, field in zip(zip(*chunk, strict=True), schema, strict=True):
        if field.type == pa.string():
            cells = tuple(None if cell is None else cell_text(cell) for cell in cells)
        try:
            yield pa.array(cells, field.type)
        except (pa.ArrowException, OverflowError) as error:
            raise KsentError(
                f"Parquet has no type for '{field.name}' ({error}). Write a .jsonl file instead."
            ) from error


def write_parquet(table: Table, path: Path) -> None:
    pa, pq = arrow()
    schema = arrow_schema(table)
    with pq.ParquetWriter(path, schema) as writer:
        for chunk in table.chunks(BATCH_ROWS):
            writer.write_table(pa.Table.from_arrays(list(_arrays(chunk, schema)), schema=schema))
