"""A user's table on its way to a copy with more columns."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from tqdm.auto import tqdm

from hf_ksent.core.errors import KsentError
from hf_ksent.tables.cells import cell_text, fold, shorten
from hf_ksent.tables.columns import SAMPLE_ROWS, as_names, find_text_columns, joined_text
from hf_ksent.tables.layout import Row, Table
from hf_ksent.tables.parquet import arrow_schema
from hf_ksent.tables.reading import open_table
from hf_ksent.tables.writing import check_format

logger = logging.getLogger(__name__)


def check_paths(source: Path, output: Path) -> None:
    """Refuse what can be refused before a model is loaded."""
    if not source.exists():
        raise KsentError(f"There is no file {source}. Check the path.")
    if output.exists() and output.samefile(source):
        raise KsentError(f"The output {output} is the input, which is never changed. Choose another name for it.")
    check_format(output)


@dataclass(frozen=True)
class Source:
    path: Path
    table: Table
    positions: list[int]  # of the columns of texts

    def check_free(self, added: Sequence[str]) -> None:
        keys = set(map(fold, added))
        if taken := [name for name in self.table.header if fold(name) in keys]:
            raise KsentError(
                f"{self.path} already has a column {shorten(taken[0])}, which labelling adds. "
                "Give the added columns other names, as with `prefix='new_'`."
            )

    def texts(self, rows: list[Row]) -> list[str]:
        if len(self.positions) > 1:
            return [joined_text(row[position] for position in self.positions) for row in rows]
        position = self.positions[0]
        return [cell_text(row[position]) for row in rows]

    def chunks(self, size: int) -> Iterator[list[Row]]:
        """The rows, behind a progress bar."""
        with tqdm(total=self.table.size, unit=" rows", disable=None, leave=False) as progress:
            for chunk in self.table.chunks(size):
                yield chunk
                progress.update(len(chunk))

    def extended(self, added: dict[str, type], rows: Callable[[], Iterator[Row]], output: Path) -> Table:
        """The table of `rows`, which end in the `added` columns of str or float."""
        # Worked out from the input, or the rows would have to be made twice.
        schema = arrow_schema(self.table, added) if output.suffix.lower() == ".parquet" else None
        return replace(self.table, header=[*self.table.header, *added], rows=rows, schema=schema)


def open_source(path: Path, text_column: str | Sequence[str] | None, sheet: str | None, **reading: Any) -> Source:
    table = open_table(path, sheet, as_names(text_column), **reading)
    columns = find_text_columns(table.head(SAMPLE_ROWS), text_column)
    logger.info(f"Text column: {' and '.join(f'{column!r}' for column in columns)}.")
    return Source(path, table, list(map(table.columns.index, columns)))
