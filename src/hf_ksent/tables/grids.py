"""From the sheets of any kind of workbook to one table."""

import datetime
import logging
import re
from array import array
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import Any

from hf_ksent.core.errors import KsentError, suggest
from hf_ksent.tables.cells import MAX_CELL_CHARACTERS, check_width, fold, is_blank, oversized_cell, shorten
from hf_ksent.tables.evidence import Column
from hf_ksent.tables.headers import MAX_FOOTER_ROWS, count_footer, count_names, find_start, header_of, report_start
from hf_ksent.tables.layout import HEAD_ROWS, Formats, Reading, Row, Table
from hf_ksent.tables.names import REPLY, REVIEW_NAMES, TEXT_NAMES, name_key

logger = logging.getLogger(__name__)

MAX_SHEET_CELLS = 50_000_000
_NOTES = re.compile("안내|설명|가이드|도움말|요약|통계|readme|guide|help|instruction|summary|notes")
_PADDING = re.compile(r'0(?:[0 -]|\\[ -]|"[ -]")*0')  # 00000, or 000-0000-0000


@dataclass(frozen=True)
class Grid:
    """A sheet's cells. Rows have the numbers that a spreadsheet shows, and columns count from 0."""

    name: str
    rows: Callable[[], Iterator[tuple[int, Row]]]  # new lists of one length at each call, with "" for an empty cell
    merges: Mapping[int, Sequence[tuple[int, int]]] = field(default_factory=dict)  # by first row: column, last row
    formats: Mapping[int, Formats] | None = None  # by row


def named_sheet(sheets: Sequence[str], named: str) -> str:
    matches = [name for name in sheets if fold(name) == fold(named)]
    if not matches and named.isdecimal():
        matches = list(sheets[int(named) - 1 : int(named)])
    if not matches:
        raise KsentError(f"There is no sheet '{named}'. {suggest(named, sheets)}")
    return matches[0]


def _is_filled(row: Row) -> bool:
    return not all(map(is_blank, row))


def _unmerged(grid: Grid) -> Iterator[tuple[int, Row]]:
    """A merged cell holds for all its rows."""
    held: dict[int, tuple[Any, int]] = {}
    for number, row in grid.rows():
        if held and _is_filled(row):
            held = {column: merge for column, merge in held.items() if merge[1] >= number}
            for column, (cell, _) in held.items():
                row[column] = cell if row[column] == "" else row[column]
        for column, last in grid.merges.get(number, ()):
            if 0 <= column < len(row):
                held[column] = row[column], last
        yield number, row


def _head(grid: Grid, reading: Reading) -> dict[int, Row]:
    filled = ((number, row) for number, row in _unmerged(grid) if _is_filled(row))
    return dict(islice(filled, HEAD_ROWS + (reading.header_row or 0)))


def _reviews_in(name: str, head: dict[int, Row], reading: Reading) -> tuple[int, Any]:
    """How surely a sheet is the one to read, from 0, and a sample of it."""
    rows = list(head.values())
    if reading.header_row and reading.header_row not in head:
        return 0, ""
    start = find_start(head, reading)
    header = header_of(head, start, len(rows[0]))
    columns = list(map(Column, header, zip(*rows[start.body :], strict=True)))
    texts = max((column.texts for column in columns if column.holds_opinions), key=len, default=[])
    named = [column for column in columns if column.is_named and column.may_hold_opinions]
    sample = next(filter(None, texts or (named[0].texts if named else rows[-1])), "")
    if reading.named and reading.named <= set(map(name_key, header)):
        return 4 if texts else 3, sample
    is_headed = start.header_rows and any(column.key in REVIEW_NAMES and column.has_words for column in columns)
    is_notes = _NOTES.search(name_key(name)) or (len(header) == 1 and len(texts) < 3 and not is_headed)
    is_replies = REPLY.search(name_key(name)) and all(column.is_courteous for column in columns if column.has_sentences)
    if (texts or is_headed) and not (is_notes or is_replies):
        return 2, sample
    return int(bool(texts or (start.header_rows and count_names(header, TEXT_NAMES)))), sample


def _choose(grids: list[Grid], path: Path, reading: Reading) -> tuple[Grid, dict[int, Row]]:
    filled = [(grid, head) for grid in grids if (head := _head(grid, reading))]
    if not filled:
        raise KsentError(f"The sheet of {path} is empty. Choose another file, or another sheet with `sheet`.")
    for _, head in filled:
        check_width(len(next(iter(head.values()))), path)
    if len(filled) == 1:
        return filled[0]
    marks = [_reviews_in(grid.name, head, reading) for grid, head in filled]
    best = [index for index, (mark, _) in enumerate(marks) if mark == max(mark for mark, _ in marks)]
    if len(best) > 1:
        listed = ", ".join(f"'{filled[index][0].name}' ({shorten(marks[index][1])})" for index in best)
        raise KsentError(f"Cannot tell which sheet holds the texts: {listed}. Name one with `sheet`.")
    logger.info(f"Sheet: '{filled[best[0]][0].name}'. The others are left out; choose one with `sheet`.")
    return filled[best[0]]


def _restore(cell: Any, has_times: bool) -> Any:
    """Undo what the format loses: it keeps whole numbers as floats, and a time of midnight as a bare date."""
    if type(cell) is float and cell.is_integer() and abs(cell) < 1e30:
        return int(cell) if abs(cell) <= 2**53 else int(Decimal(repr(cell)))  # the digits that were saved
    if has_times and type(cell) is datetime.date:
        return datetime.datetime.combine(cell, datetime.time())
    return None if cell == "" else cell


def _padded(number: int, code: str) -> str:
    """A postcode or an order number as its format shows it."""
    pattern = re.sub(r'[\\"]', "", code)
    digits = str(number).zfill(pattern.count("0"))
    surplus = len(digits) - pattern.count("0")
    return digits[:surplus] + pattern.replace("0", "{}").format(*digits[surplus:])


def table_of(grids: list[Grid], path: Path, reading: Reading) -> Table:
    """The table on the sheet that holds the reviews."""
    grid, head = _choose(grids, path, reading)
    start = find_start(head, reading)
    first_row = next(iter(head.values()))
    header = header_of(head, start, len(first_row))
    report_start(head, start, header, reading)
    above = list(head)[start.body - 1] if start.header_rows else list(head)[start.row] - 1
    repeats = list(head.values())[start.row : start.body]

    numbers, timed = array("i"), [False] * len(header)
    last_rows = deque[Row](maxlen=MAX_FOOTER_ROWS)
    for number, row in _unmerged(grid):
        # In a single column an empty row is a blank text.
        if number > above and (len(header) == 1 or (_is_filled(row) and row not in repeats)):
            numbers.append(number)
            last_rows.append(row)
            for column, cell in enumerate(row):
                if type(cell) is datetime.datetime:
                    timed[column] = True
                elif type(cell) is str and len(cell) > MAX_CELL_CHARACTERS:
                    raise oversized_cell(f"Row {number:,} of {path}")
    if len(header) > 1:
        del numbers[len(numbers) - count_footer(last_rows) :]
    formats = grid.formats or {}

    def rows() -> Iterator[Row]:
        wanted = iter(numbers)
        due = next(wanted, None)
        for number, row in _unmerged(grid):
            if number == due:
                due, row = next(wanted, None), list(map(_restore, row, timed))
                for column, code in formats.get(number, {}).items():
                    if type(row[column]) is int and row[column] >= 0 and _PADDING.fullmatch(str(code)) and code != 0:
                        row[column] = _padded(row[column], str(code))
                yield row

    row_formats = None if grid.formats is None else lambda: (formats.get(number, {}) for number in numbers)
    return Table(header, rows, len(numbers), row_numbers=numbers, sheet=grid.name, formats=row_formats)
