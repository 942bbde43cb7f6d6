"""CSV, TSV and plain text."""

import csv
import logging
from array import array
from collections import Counter, deque
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from hf_ksent.core.errors import KsentError
from hf_ksent.tables.cells import MAX_CELL_CHARACTERS, check_width, is_blank, oversized_cell, shorten, unguard
from hf_ksent.tables.decoding import check_lines
from hf_ksent.tables.dialects import (
    DELIMITER_NAMES,
    NO_DELIMITER,
    QUOTED,
    Dialect,
    find_dialect,
    open_lines,
    starts_with_sep_line,
)
from hf_ksent.tables.evidence import is_sentence, is_value, text_candidates
from hf_ksent.tables.headers import (
    MAX_FOOTER_ROWS,
    Start,
    count_footer,
    count_names,
    find_start,
    header_of,
    report_start,
)
from hf_ksent.tables.layout import HEAD_ROWS, Reading, Table
from hf_ksent.tables.names import name_key

logger = logging.getLogger(__name__)


class QuotingError(KsentError):
    pass


def _split_lines(lines: Iterator[str], delimiter: str, path: Path) -> Iterator[list[str]]:
    for number, line in enumerate(lines, start=1):
        row = line.split(delimiter) if (line := line.rstrip("\r\n")) else []
        if len(line) > MAX_CELL_CHARACTERS and max(map(len, row)) > MAX_CELL_CHARACTERS:
            raise oversized_cell(f"Line {number:,} of {path}")
        if '"' in line and delimiter != NO_DELIMITER:
            row = [cell[1:-1].replace('""', '"') if QUOTED.fullmatch(cell) else cell for cell in row]
        yield row


def _reader(lines: Iterator[str], dialect: Dialect, path: Path) -> Any:
    if not dialect.quoted:
        return _split_lines(lines, dialect.delimiter, path)
    return csv.reader(lines, delimiter=dialect.delimiter, skipinitialspace=dialect.spaced, strict=True)


def _numbered_rows(path: Path, dialect: Dialect) -> Iterator[tuple[int, list[str]]]:
    """Each row, with the number of the line that it starts on."""
    with open_lines(path, dialect.encoding) as lines:
        reader, number = _reader(lines, dialect, path), 1
        try:
            for row in reader:
                yield number, row
                number = (reader.line_num if dialect.quoted else number) + 1
        except csv.Error as error:
            with open_lines(path, dialect.encoding) as again:
                first_line = next(islice(again, number - 1, None), "")
            if len(first_line) > MAX_CELL_CHARACTERS:
                raise oversized_cell(f"Line {number:,} of {path}") from error
            raise QuotingError(
                f'Line {number:,} of {path} opens a quote (") that does not close at the end of a cell'
                f"{f' of up to {MAX_CELL_CHARACTERS:,} characters' if 'limit' in str(error) else ''}. "
                'Put the whole cell in quotes, and write each quote inside it as "".'
            ) from error


def _repeats(header: list[str]) -> list[list[str]]:
    """How a header turns up again where exports were joined, each with its byte-order mark."""
    return [[first, *header[1:]] for first in (header[0], f"\ufeff{header[0]}", f'\ufeff"{header[0]}"')]


def _mender(header: list[str], body: list[list[str]], delimiter: str, reading: Reading) -> Callable | None:
    """What joins the pieces of a text that holds the delimiter. It answers None if the other cells then look wrong."""
    whole = [row for row in body if len(row) == len(header)] or [
        row[: len(header)] for row in body if len(row) > len(header)
    ]
    columns = list(zip(*whole, strict=True))
    names = Table(header, lambda: iter(()), 0).columns
    found = [
        at
        for at, name in enumerate(names)
        if name_key(name) in reading.named and columns and any(map(is_sentence, columns[at]))
    ]
    found = found or [names.index(column.name) for column in text_candidates(dict(zip(names, columns, strict=False)))]
    if len(found) != 1:
        return None
    text, values = found[0], [at for at, cells in enumerate(columns) if all(map(is_value, cells))]

    def mend(row: list[str]) -> list[str] | None:
        end = text + 1 + len(row) - len(header)
        row = [*row[:text], delimiter.join(row[text:end]), *row[end:]]
        return row if all(is_value(row[at]) for at in values) else None

    return mend


def _too_wide(number: int, cells: int, limit: int, path: Path, dialect: Dialect, reading: Reading) -> KsentError:
    name = next((name for name, sign in DELIMITER_NAMES.items() if sign == dialect.delimiter), dialect.delimiter)
    other = "" if reading.delimiter else f", or pass `delimiter='{name}'` to have the pieces of such texts joined"
    return KsentError(
        f"Line {number:,} of {path} has {cells} cells where the table has {limit}. "
        f'Put each text that holds {dialect.delimiter!r} in quotes ("){other}. '
        "If each line is one text, pass `delimiter='none'`."
    )


def _table(path: Path, dialect: Dialect, reading: Reading) -> Table:
    first = 0 if starts_with_sep_line(path, dialect.encoding) else 1  # a spreadsheet does not show that line
    rows_by_number = enumerate((row for _, row in _numbered_rows(path, dialect)), start=first)
    filled = ((number, row) for number, row in rows_by_number if not is_blank("".join(row)))
    head = dict(islice(filled, HEAD_ROWS + (reading.header_row or 0)))
    if not head:
        raise KsentError(f"{path} has only empty cells. Choose a file with texts in it.")
    top = list(head.values())
    check_width(max(map(len, top)), path)
    is_list = dialect.delimiter == NO_DELIMITER and not dialect.quoted
    start = find_start(head, reading)
    if is_list and reading.header_row is None:  # every line of a plain text file is a text
        start = Start(0, int(count_names(top[0], reading.names) > 0))
    if start.header_rows:
        skipped = list(head)[start.body - 1] + 1 - first
        limit = width = max(map(len, top[start.row : start.body]))
        while not any(row[width - 1 : width] not in ([], [""]) for row in top[start.row :]):
            width -= 1  # a delimiter at the end of each line
    else:
        skipped = 0 if start.row == 0 and dialect.delimiter == NO_DELIMITER else list(head)[start.row] - first
        widths = Counter(map(len, top[start.row :]))
        limit = width = widths.most_common(1)[0][0]
    repeats = [again for row in top[start.row : start.body] for again in _repeats(row)] if limit > 1 else []
    header = unguard(header_of(head, start, limit))
    mend = _mender(header, top[start.body :], dialect.delimiter, reading) if reading.delimiter else None

    size = short = 0
    numbers, mended, last_rows = array("i"), [], deque[list[str]](maxlen=MAX_FOOTER_ROWS)
    for count, (number, row) in enumerate(islice(_numbered_rows(path, dialect), skipped, None), start=1):
        if limit == 1:  # in a single column a blank line is a blank text, unless it ends the file
            size = count if row else size
        elif "".join(row).strip() and row not in repeats:
            size += 1
            numbers.append(skipped + first + count - 1)
            last_rows.append(row)
            short += len(row) < width
        else:
            continue
        if len(row) > width and "".join(row[width:]).strip():
            if "".join(row[limit:]).strip():
                if not (mend and mend(row)):
                    raise _too_wide(number, len(row), limit, path, dialect, reading)
                mended.append(number)
            width = limit
    report_start(head, start, header[:width], reading)
    end = skipped + size if limit == 1 else None
    for _ in range(count_footer(last_rows)):
        size, end = size - 1, numbers.pop() - first
        short -= len(last_rows.pop()) < width
    if short:
        logger.info(f"{short:,} row(s) have fewer than {width} cells. The missing ones are read as blank.")
    if mended:
        logger.info(
            f"{len(mended):,} text(s) hold {shorten(dialect.delimiter)} and were joined again, from line {mended[0]:,}."
        )

    def rows() -> Iterator[list[str]]:
        with open_lines(path, dialect.encoding) as lines:
            for row in islice(_reader(lines, dialect, path), skipped, end):
                if ((text := "".join(row).strip()) and row not in repeats) or limit == 1:
                    if len(row) != width:
                        row = mend(row) if mend and "".join(row[limit:]).strip() else (row + [""] * width)[:width]
                    yield unguard(row) if ("'" in text or '="' in text) and not is_list else row

    row_numbers = range(skipped + first, skipped + first + size) if limit == 1 else numbers
    return Table(header[:width], rows, size, row_numbers=row_numbers)


def open_delimited(path: Path, reading: Reading) -> Table:
    """Check the whole file, so that a bad line is found before any work is done on the good ones."""
    check_lines(path)
    csv.field_size_limit(MAX_CELL_CHARACTERS)
    dialect = find_dialect(path, reading)
    try:
        return _table(path, dialect, reading)
    except QuotingError:
        if dialect.delimiter not in ("\t", NO_DELIMITER) and not (reading.delimiter and dialect.delimiter != ","):
            raise
        return _table(path, dialect._replace(quoted=False), reading)  # such files are often written without quoting
