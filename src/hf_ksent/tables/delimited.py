"""CSV, TSV and plain text."""

import csv
import logging
import re
from array import array
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from hf_ksent.core.errors import KsentError
from hf_ksent.tables.cells import MAX_CELL_CHARACTERS, is_blank, oversized_cell, unguard
from hf_ksent.tables.decoding import open_text
from hf_ksent.tables.labels import is_rating
from hf_ksent.tables.layout import HEAD_ROWS, MAX_TITLE_ROWS, Table, count_names, find_start, header_of

logger = logging.getLogger(__name__)

DELIMITERS = "\t,;|"
NO_DELIMITER = "\ud800"  # for a single column: no decoded text holds a lone surrogate
_SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)
_QUOTED = re.compile(r'"(?:[^"]|"")*+"')


class Dialect(NamedTuple):
    delimiter: str
    quoted: bool = True  # False: a line is a row, whatever quotes it holds
    spaced: bool = False  # a space follows each delimiter


class QuotingError(KsentError):
    pass


@contextmanager
def _lines(path: Path) -> Iterator[Iterator[str]]:
    with open_text(path) as file:
        first = file.readline()
        yield chain(["\n" if _SEP_LINE.fullmatch(first) else first], file)  # blank, so that line numbers hold


def _parse_leniently(lines: list[str], delimiter: str) -> list[list[str]]:
    if delimiter == "\t" and len({line.count("\t") for line in lines}) == 1:  # a stray quote must not join lines
        return [line.split("\t") for line in lines]
    try:
        return [row for row in csv.reader(lines, delimiter=delimiter, skipinitialspace=True) if any(row)]
    except csv.Error:  # reading the file proper will name the line
        return []


def _find_delimiter(lines: list[str], is_csv: bool, names: Collection[str]) -> str:
    grids = {delimiter: _parse_leniently(lines, delimiter) for delimiter in DELIMITERS}
    # A header with usual names counts for most, and then how many lines agree on a width.
    headers = {
        delimiter: max((count_names(row, names), len(row)) for row in wide)
        for delimiter, grid in grids.items()
        if (wide := [row for row in grid[:MAX_TITLE_ROWS] if len(row) > 1 and count_names(row, names)])
    }
    is_one_name = count_names(lines[:1], names) and not any(delimiter in lines[0] for delimiter in DELIMITERS)
    if is_one_name and max(headers.values(), default=(0, 0))[0] < 2:
        return NO_DELIMITER
    shares = {}
    for delimiter, grid in grids.items():
        widths = [len(row) for row in grid] or [1]
        width, count = Counter(widths).most_common(1)[0]
        if delimiter in headers and (is_csv or width > 1 or headers[delimiter][0] > 1 or len(grid[0]) > 1):
            shares[delimiter] = (headers[delimiter][0], count / len(widths))
        elif width > 1 and count > len(widths) / 2:
            # Sentences have commas too, so outside a .csv it takes a column of numbers to believe them.
            columns = zip(*(row for row in grid[1:] if len(row) == width), strict=True)
            if is_csv or delimiter == "\t" or any(all(map(is_rating, cells)) and any(cells) for cells in columns):
                shares[delimiter] = (0, count / len(widths))
    return max(shares, key=shares.__getitem__, default=NO_DELIMITER)


def _is_row_per_line(path: Path) -> bool:
    """Whether each line has as many tabs as the others, so that no quote in it can be holding a line break."""
    with _lines(path) as lines:
        counts = (line.count("\t") for line in lines if line.strip("\r\n"))
        first = next(counts, 0)
        return first > 0 and all(count == first for count in counts)


def _find_dialect(path: Path, names: Collection[str]) -> Dialect:
    with open_text(path) as file:
        lines = list(islice((line for line in file if not is_blank(line)), HEAD_ROWS))
    declared = _SEP_LINE.fullmatch(lines[0]) if lines else None
    if len(lines) <= bool(declared):
        raise KsentError(f"{path} is empty. Choose a file with texts in it.")
    if "\0" in lines[0][:4] or re.match(r"\s*<(!doctype|html|\?xml|table|meta)", lines[0], re.IGNORECASE):
        raise KsentError(f"{path} is not a table of text. Open it in a spreadsheet and save it as .xlsx or CSV UTF-8.")
    suffix = path.suffix.lower()
    delimiter = declared[1] if declared else _find_delimiter(lines, suffix == ".csv", names)
    if delimiter == NO_DELIMITER:
        return Dialect(delimiter, quoted=suffix in (".csv", ".tsv") or bool(count_names(lines[:1], names)))
    if delimiter == "\t":
        return Dialect(delimiter, quoted=not _is_row_per_line(path))
    first = next((line for line in lines[bool(declared) :] if delimiter in line.strip(f"{delimiter}\r\n")), "")
    return Dialect(delimiter, spaced=0 < first.count(delimiter) == first.count(f"{delimiter} "))


def _split_lines(lines: Iterator[str], delimiter: str, path: Path) -> Iterator[list[str]]:
    for number, line in enumerate(lines, start=1):
        row = line.split(delimiter) if (line := line.rstrip("\r\n")) else []
        if len(line) > MAX_CELL_CHARACTERS and max(map(len, row)) > MAX_CELL_CHARACTERS:
            raise oversized_cell(f"Line {number:,} of {path}")
        if '"' in line and delimiter != NO_DELIMITER:
            row = [cell[1:-1].replace('""', '"') if _QUOTED.fullmatch(cell) else cell for cell in row]
        yield row


def _reader(lines: Iterator[str], dialect: Dialect, path: Path) -> Any:
    if not dialect.quoted:
        return _split_lines(lines, dialect.delimiter, path)
    return csv.reader(lines, delimiter=dialect.delimiter, skipinitialspace=dialect.spaced, strict=True)


def _numbered_rows(path: Path, dialect: Dialect) -> Iterator[tuple[int, list[str]]]:
    """Each row, with the number of the line that it starts on."""
    with _lines(path) as lines:
        reader, number = _reader(lines, dialect, path), 1
        try:
            for row in reader:
                yield number, row
                number = (reader.line_num if dialect.quoted else number) + 1
        except csv.Error as error:
            with _lines(path) as again:
                first_line = next(islice(again, number - 1, None), "")
            if len(first_line) > MAX_CELL_CHARACTERS:
                raise oversized_cell(f"Line {number:,} of {path}") from error
            raise QuotingError(
                f'Line {number:,} of {path} opens a quote (") that does not close at the end of a cell. '
                'Put the whole cell in quotes, and write each quote inside it as "".'
            ) from error


def _repeats(header: list[str]) -> list[list[str]]:
    """How a header turns up again where exports were joined, each with its byte-order mark."""
    return [[first, *header[1:]] for first in (header[0], f"\ufeff{header[0]}", f'\ufeff"{header[0]}"')]


def _table(path: Path, dialect: Dialect, names: Collection[str]) -> Table:
    filled = (
        (index, row) for index, (_, row) in enumerate(_numbered_rows(path, dialect)) if not is_blank("".join(row))
    )
    top = dict(islice(filled, HEAD_ROWS))
    if not top:
        raise KsentError(f"{path} has only empty cells. Choose a file with texts in it.")
    head = list(top.values())
    is_list = dialect == Dialect(NO_DELIMITER, quoted=False)
    start = find_start(head, names)
    if is_list:  # every line of a plain text file is a text
        start = start._replace(row=0, is_header=bool(count_names(head[0], names)))
    skipped = list(top)[start.row] + start.is_header
    if not start.is_header and start.row == 0 and dialect.delimiter == NO_DELIMITER:
        skipped = 0
    limit = len(head[start.row]) if start.is_header else Counter(map(len, head[start.row :])).most_common(1)[0][0]
    width = limit
    while start.is_header and not any(row[width - 1 : width] not in ([], [""]) for row in head[start.row :]):
        width -= 1  # a delimiter at the end of each line
    repeats = _repeats(head[start.row]) if start.is_header and limit > 1 else []

    size = short = 0
    numbers = array("i")
    for count, (number, row) in enumerate(islice(_numbered_rows(path, dialect), skipped, None), start=1):
        if limit == 1:  # in a single column a blank line is a blank text, unless it ends the file
            size = count if row else size
        elif "".join(row).strip() and row not in repeats:
            size += 1
            numbers.append(skipped + count)
            short += len(row) < width
        else:
            continue
        if len(row) > width and "".join(row[width:]).strip():
            if "".join(row[limit:]).strip():
                raise KsentError(
                    f"Line {number:,} of {path} has {len(row)} cells where the table has {limit}. "
                    f'Put each text that holds {dialect.delimiter!r} in quotes (").'
                )
            width = limit
    if short:
        logger.info(f"{short:,} row(s) have fewer than {width} cells. The missing ones are read as blank.")

    def rows() -> Iterator[list[str]]:
        with _lines(path) as lines:
            for row in islice(_reader(lines, dialect, path), skipped, skipped + size if limit == 1 else None):
                if ((text := "".join(row).strip()) and row not in repeats) or limit == 1:
                    if len(row) != width:
                        row = (row + [""] * width)[:width]
                    yield unguard(row) if "'" in text and not is_list else row

    row_numbers = range(skipped + 1, skipped + size + 1) if limit == 1 else numbers
    return Table(unguard(header_of(head, start, width)), rows, size, row_numbers=row_numbers)


def open_delimited(path: Path, names: Collection[str]) -> Table:
    """Check the whole file, so that a bad line is found before any work is done on the good ones."""
    csv.field_size_limit(MAX_CELL_CHARACTERS)
    dialect = _find_dialect(path, names)
    try:
        return _table(path, dialect, names)
    except QuotingError:
        if dialect.delimiter not in ("\t", NO_DELIMITER):
            raise
        return _table(path, dialect._replace(quoted=False), names)  # such files are often written without any quoting
