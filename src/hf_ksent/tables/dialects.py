"""How the cells of a text file are separated and quoted."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from hf_ksent.core.errors import KsentError
from hf_ksent.core.labels import POLARITY_WORDS
from hf_ksent.tables.cells import MAX_COLUMNS, check_width, is_blank
from hf_ksent.tables.decoding import open_text
from hf_ksent.tables.evidence import is_sentence, is_value, is_verdict
from hf_ksent.tables.headers import MAX_TITLE_ROWS, count_names, has_review
from hf_ksent.tables.labels import is_rating
from hf_ksent.tables.layout import HEAD_ROWS, Reading

DELIMITERS = "\t,;|"
NO_DELIMITER = "\ud800"  # for a single column: no decoded text holds a lone surrogate
DELIMITER_NAMES = {"tab": "\t", "comma": ",", "semicolon": ";", "pipe": "|", "space": " ", "none": NO_DELIMITER}
QUOTED = re.compile(r'"(?:[^"]|"")*+"')
_AFTER_A_COMMA = re.compile(r" |\d00(?!\d)")  # in a sentence, or in 12,000원
_PRICE = re.compile(r"[^,]*\d,\d{3} ?원[^,]*$")  # a line whose only comma is in a price
_LINKING_ENDINGS = tuple("고데서만며면")
_SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)


class Dialect(NamedTuple):
    delimiter: str
    quoted: bool = True  # False: a line is a row, whatever quotes it holds
    spaced: bool = False  # a space follows each delimiter
    encoding: str | None = None


@contextmanager
def open_lines(path: Path, encoding: str | None) -> Iterator[Iterator[str]]:
    with open_text(path, encoding) as file:
        first = file.readline()
        yield chain(["\n" if _SEP_LINE.fullmatch(first) else first], file)  # blank, so that line numbers hold


def starts_with_sep_line(path: Path, encoding: str | None) -> bool:
    with open_text(path, encoding) as file:
        return _SEP_LINE.fullmatch(file.readline(100)) is not None


def _named_delimiter(name: str) -> str:
    delimiter = DELIMITER_NAMES.get(name.lower(), name.replace("\\t", "\t"))
    if len(delimiter) != 1 or delimiter in '"\r\n':
        raise KsentError(f"{name!r} is no delimiter. Pass `delimiter` one character, or: {', '.join(DELIMITER_NAMES)}.")
    return delimiter


def _parse_leniently(lines: list[str], delimiter: str) -> list[list[str]]:
    if delimiter == "\t" and len({line.count("\t") for line in lines}) == 1:  # a stray quote must not join lines
        return [line.split("\t") for line in lines]
    try:
        return [row for row in csv.reader(lines, delimiter=delimiter, skipinitialspace=True) if any(row)]
    except csv.Error:  # reading the file proper will name the line
        return []


def _is_punctuation(rows: list[list[str]], has_lone_reviews: bool) -> bool:
    """Whether the commas in rows of one width only part the clauses of sentences."""
    columns = list(zip(*rows, strict=True))
    later = [cell for row in rows for cell in row[1:]]
    if any(all(map(is_value, cells[1:])) or len(set(cells)) <= len(cells) * 0.7 for cells in columns if len(cells) > 1):
        return False
    if all(cell.strip().lower() in POLARITY_WORDS for cell in columns[-1]):
        return False
    if has_lone_reviews:
        return True
    if not has_review([*rows[0], " ".join(rows[0])]) and any(map(has_review, rows[1:])):
        return False  # the first row is a header
    spaced = sum(bool(_AFTER_A_COMMA.match(cell)) for cell in later)
    clauses = sum(is_sentence(cell) or is_verdict(cell) or cell.endswith(_LINKING_ENDINGS) for cell in columns[0])
    return spaced > len(later) / 2 or (clauses > len(rows) / 3 and has_review(list(columns[-1])))


def _find_delimiter(lines: list[str], is_csv: bool, names: Collection[str]) -> str:
    grids = {delimiter: _parse_leniently(lines, delimiter) for delimiter in DELIMITERS}
    # A header with usual names counts for most, and then how many lines agree on a width.
    headers = {
        delimiter: max((count_names(row, names), len(row)) for row in wide)
        for delimiter, grid in grids.items()
        if (wide := [row for row in grid[:MAX_TITLE_ROWS] if 1 < len(row) <= MAX_COLUMNS and count_names(row, names)])
    }
    is_one_name = count_names(lines[:1], names) and not any(delimiter in lines[0] for delimiter in DELIMITERS)
    if is_one_name and max(headers.values(), default=(0, 0))[0] < 2:
        return NO_DELIMITER
    shares = {}
    for delimiter, grid in grids.items():
        widths = [len(row) for row in grid] or [1]
        width, count = Counter(widths).most_common(1)[0]
        if width > MAX_COLUMNS and (is_csv or delimiter == "\t" or (len(lines) > 1 and " " not in lines[0])):
            return delimiter
        if delimiter in headers and (is_csv or width > 1 or headers[delimiter][0] > 1 or len(grid[0]) > 1):
            shares[delimiter] = (headers[delimiter][0], count / len(widths))
        elif width > 1 and count > len(widths) / 2:
            if delimiter == "," and all(_PRICE.match(line) for line in lines if "," in line):
                continue
            # Sentences have commas too, so outside a .csv it takes a column of numbers to believe them.
            columns = zip(*(row for row in grid[1:] if len(row) == width), strict=True)
            is_believed = delimiter == "\t" or any(all(map(is_rating, cells)) and any(cells) for cells in columns)
            if is_csv and not is_believed:
                plain = [row for line in lines if len(row := line.rstrip("\r\n").split(delimiter)) == width]
                lone = any(len(row) == 1 and has_review(row) for row in grid[1:-1])  # the ends may be notes
                is_believed = delimiter != "," or len(plain) < count or not _is_punctuation(plain, lone)
            if is_believed:
                shares[delimiter] = (0, count / len(widths))
    return max(shares, key=shares.__getitem__, default=NO_DELIMITER)


def is_row_per_line(path: Path, encoding: str | None) -> bool:
    """Whether each line has as many tabs as the others, so that no quote in it need be holding a line break."""
    with open_lines(path, encoding) as lines:
        counts = (line.count("\t") for line in lines if line.strip("\r\n"))
        first = next(counts, 0)
        return first > 0 and all(count == first for count in counts)


def find_dialect(path: Path, reading: Reading) -> Dialect:
    with open_text(path, reading.encoding) as file:
        lines = list(islice((line for line in file if not is_blank(line)), HEAD_ROWS))
    declared = _SEP_LINE.fullmatch(lines[0]) if lines else None
    if len(lines) <= bool(declared):
        raise KsentError(f"{path} is empty. Choose a file with texts in it.")
    suffix = path.suffix.lower()
    if reading.delimiter is not None:
        delimiter = _named_delimiter(reading.delimiter)
    else:
        delimiter = declared[1] if declared else _find_delimiter(lines, suffix in (".csv", ".xls"), reading.names)
    if delimiter == NO_DELIMITER:
        quoted = suffix in (".csv", ".tsv", ".xls") or bool(count_names(lines[:1], reading.names))
        return Dialect(delimiter, quoted, encoding=reading.encoding)
    if '"' not in lines[0]:
        check_width(lines[0].count(delimiter) + 1, path)
    if delimiter == "\t":  # a header in quotes shows that the writer knew of quoting
        quoted = all(map(QUOTED.fullmatch, lines[0].rstrip("\r\n").split("\t")))
        return Dialect(delimiter, quoted or not is_row_per_line(path, reading.encoding), encoding=reading.encoding)
    first = next((line for line in lines[bool(declared) :] if delimiter in line.strip(f"{delimiter}\r\n")), "")
    spaced = 0 < first.count(delimiter) == first.count(f"{delimiter} ")
    return Dialect(delimiter, spaced=spaced, encoding=reading.encoding)
