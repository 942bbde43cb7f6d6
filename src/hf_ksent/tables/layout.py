"""A table whose rows can be streamed, and what the user has said about reading one."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, Any

from hf_ksent.tables.names import USUAL_NAMES, numbered_name

if TYPE_CHECKING:
    import pandas as pd

Row = list[Any]
Formats = Mapping[int, str | int]  # by column: a number format's code, or its index among Excel's own
HEAD_ROWS = 200  # how many rows the guesses look at


@dataclass(frozen=True)
class Reading:
    """What is None is worked out from the file."""

    sheet: str | None = None
    named: frozenset[str] = frozenset()  # the keys of the columns that the user has named
    delimiter: str | None = None
    encoding: str | None = None
    header_row: int | None = None  # from 1, as a spreadsheet counts; 0 for no header

    @property
    def names(self) -> Collection[str]:
        """The keys that mark a row as a header."""
        return USUAL_NAMES | self.named


@dataclass(frozen=True)
class Table:
    header: list[str]  # as in the file, where a name may be blank or repeated
    rows: Callable[[], Iterator[Row]]  # starts over at each call; every row is as long as the header
    size: int
    schema: Any = None  # the Arrow schema, where the file has one
    # The number that a spreadsheet shows beside each row. None where the file is just records, counted from 1.
    row_numbers: Sequence[int] | None = None
    sheet: str | None = None  # the sheet that was read
    formats: Callable[[], Iterator[Formats]] | None = None  # for each row of a workbook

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

    def head(self, rows: int) -> dict[str, list[Any]]:
        """The first cells of each column."""
        first = list(islice(self.rows(), rows))
        return {name: [row[position] for row in first] for position, name in enumerate(self.columns)}

    def frame(self, rows: int | None = None) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(list(islice(self.rows(), rows)), columns=self.columns, dtype=object)
