"""A table whose rows can be streamed, and where a table starts in a grid of cells."""

import logging
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from statistics import median_high
from typing import Any, NamedTuple

import pandas as pd

from hf_ksent.tables.cells import cell_text, fold, is_blank, shorten
from hf_ksent.tables.columns import LABEL_NAMES, RATING_NAMES, TEXT_NAMES, name_key, numbered_name
from hf_ksent.tables.labels import is_rating

logger = logging.getLogger(__name__)

Row = list[Any]
HEAD_ROWS = 200  # how many rows the guesses look at
MAX_TITLE_ROWS = 30
USUAL_NAMES = frozenset(TEXT_NAMES + LABEL_NAMES + RATING_NAMES)


@dataclass(frozen=True)
class Table:
    header: list[str]  # as in the file, where a name may be blank or repeated
    rows: Callable[[], Iterator[Row]]  # starts over at each call; every row is as long as the header
    size: int
    schema: Any = None  # the Arrow schema, where the file has one
    # The number that a spreadsheet shows beside each row. None where the file is just records, counted from 1.
    row_numbers: Sequence[int] | None = None

    @property
    def columns(self) -> list[str]:
        """A distinct name for each column."""
        names: dict[str, None] = {}
        for position, name in enumerate(self.header, start=1):
            name = name.strip() or numbered_name(position)
            while name in names:
                name = f"{name}_{position}"
            names[name] = None
        return list(names)

    def chunks(self, size: int) -> Iterator[list[Row]]:
        rows = self.rows()
        while chunk := list(islice(rows, size)):
            yield chunk

    def frame(self, rows: int | None = None) -> pd.DataFrame:
        return pd.DataFrame(list(islice(self.rows(), rows)), columns=self.columns, dtype=object)


class Start(NamedTuple):
    row: int
    is_header: bool


def count_names(row: Row, names: Collection[str]) -> int:
    """How many cells of a row are among the column names that we expect."""
    return sum(isinstance(cell, str) and len(cell) < 200 and name_key(cell) in names for cell in row)


def _filled(row: Row) -> list[Any]:
    return [cell for cell in row if not is_blank(cell)]


def _is_value(cell: Any) -> bool:
    """Whether a filled cell is a number, a date or a rating, which a column's name is not."""
    return re.fullmatch(r"[\d.,|:/ +-]*", fold(cell)) is not None or is_rating(cell)


def _is_header(row: Row, below: list[Row]) -> bool:
    """Whether a row without any usual name is a header all the same."""
    cells = _filled(row)
    if len(row) == 1:  # labelling a header by mistake does less harm than losing a review
        word = fold(cells[0])
        return len(word) <= 20 and (name_key(word).endswith(TEXT_NAMES) or (word.isascii() and word.isidentifier()))
    recurs = any(
        cell == other and not is_blank(cell) for later in below for cell, other in zip(row, later, strict=False)
    )
    return not recurs and sum(map(_is_value, cells)) < max(1, len(cells) // 3)


def find_start(head: list[Row], names: Collection[str]) -> Start:
    """Where the table starts, below any title. `head` is the top of the grid, and has a filled cell."""
    widths = {index: len(cells) for index, row in enumerate(head) if (cells := _filled(row))}
    top = list(widths)[:MAX_TITLE_ROWS]
    usual_width = median_high(widths.values())

    def is_under_titles(index: int) -> bool:
        above = [widths[other] for other in top if other < index]
        return all(width < widths[index] for width in above) or (len(above) == 1 and usual_width == 1)

    named = {index: count for index in top if (count := count_names(head[index], names)) and is_under_titles(index)}
    if named:
        return Start(max(named, key=named.__getitem__), True)
    first = next(
        (index for index in top if widths[index] > usual_width / 2 or _is_value(_filled(head[index])[0])), top[0]
    )
    return Start(first, _is_header(head[first], [row for row in head[first + 1 :] if row != head[first]]))


def header_of(head: list[Row], start: Start, width: int) -> list[str]:
    """The names of the columns. The user is told of rows that were skipped, and of names that were made up."""
    if titles := [cells[0] for row in head[: start.row] if (cells := _filled(row))]:
        logger.info(f"Skipped {len(titles)} line(s) above the table, from {shorten(titles[0])}.")
    if start.is_header:
        return [*map(cell_text, head[start.row]), *[""] * width][:width]
    header = ["text"] if width == 1 else [numbered_name(position + 1) for position in range(width)]
    logger.info(f"Found no header, so the first row is data and the columns are called: {', '.join(header)}.")
    return header
