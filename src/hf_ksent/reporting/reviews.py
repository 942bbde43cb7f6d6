"""The columns of a user's table that a report is about. The table is streamed, and its texts wait in a scratch file."""

import logging
import re
import unicodedata
from array import array
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from itertools import count
from pathlib import Path

import numpy as np

from hf_ksent.analysis.tallies import Groups
from hf_ksent.analysis.timeline import Unit
from hf_ksent.core.errors import KsentError
from hf_ksent.reporting.texts import Texts
from hf_ksent.tables.cells import cell_text, is_blank, shorten
from hf_ksent.tables.columns import (
    SAMPLE_ROWS,
    Columns,
    as_names,
    find_column,
    find_rating_column,
    find_text_columns,
    joined_text,
)
from hf_ksent.tables.dates import DateOrder, count_relative, find_date_column, parse_dates
from hf_ksent.tables.labels import is_rating, parse_stars, read_ratings
from hf_ksent.tables.layout import Table
from hf_ksent.tables.names import name_key
from hf_ksent.tables.reading import open_table

logger = logging.getLogger(__name__)

_PRODUCT = re.compile(
    r"(?:상품|제품|품목|메뉴|매장|가게|숙소|호텔|앱)(?:명|이름)?|(?:product|item|store|hotel|app)(?:name|title)?"
)


@dataclass(frozen=True)
class ReportOptions:
    """What to report on. A column that is None is found by itself. `from_` and `to` are a day, a month or a year."""

    text_column: str | Sequence[str] | None = None
    date_column: str | None = None
    date_order: DateOrder | None = None
    rating_column: str | None = None
    by: Sequence[str] = ()
    sheet: str | None = None
    delimiter: str | None = None
    encoding: str | None = None
    header_row: int | None = None
    today: date | None = None  # what 3일 전 counts from: by default the day on which the file was saved
    from_: str | None = None
    to: str | None = None
    period: Unit | None = None


@dataclass(frozen=True)
class Reviews:
    """The rows that have a text. Every array is (rows,)."""

    texts: Texts
    numbers: np.ndarray  # as a spreadsheet shows them
    dates: np.ndarray | None  # datetime64[D], NaT where missing
    stars: np.ndarray | None  # NaN where missing
    groups: dict[str, Groups]  # by column: those to compare by, and the product's
    options: ReportOptions  # with the columns that were found
    left_out: dict[str, int] = field(default_factory=dict)  # rows that are "blank", "unreadable" or "outside" the dates
    counted_from: date | None = None  # the day that relative dates count from, if there are any

    def take(self, kept: np.ndarray, **left_out: int) -> "Reviews":
        return replace(
            self,
            texts=self.texts.take(np.flatnonzero(kept)),
            numbers=self.numbers[kept],
            dates=None if self.dates is None else self.dates[kept],
            stars=None if self.stars is None else self.stars[kept],
            groups={name: Groups(names, codes[kept]) for name, (names, codes) in self.groups.items()},
            left_out=self.left_out | {why: self.left_out.get(why, 0) + int(rows) for why, rows in left_out.items()},
        )


def open_reviews(path: Path, options: ReportOptions) -> Table:
    named = [*as_names(options.text_column), options.date_column, options.rating_column, *options.by]
    return open_table(
        path,
        options.sheet,
        named,
        delimiter=options.delimiter,
        encoding=options.encoding,
        header_row=options.header_row,
    )


def read_reviews(path: Path, options: ReportOptions) -> Reviews:
    table = open_reviews(path, options)
    return select_reviews(table, replace(options, today=options.today or date.fromtimestamp(path.stat().st_mtime)))


def select_reviews(table: Table, options: ReportOptions) -> Reviews:
    window, head = _window(options), table.head(SAMPLE_ROWS)
    text_columns = find_text_columns(head, options.text_column)
    text_column = " + ".join(text_columns)
    date_column = find_column(head, options.date_column) if options.date_column else find_date_column(head)
    if date_column is None and (options.from_ or options.to or options.period):
        raise KsentError(
            "No column of dates was found, and `from`, `to` and `period` need one. Name it with `date_column`."
        )
    rating_column = _rating_column(head, options.rating_column)
    by = list(dict.fromkeys(find_column(head, name) for name in options.by))
    grouped = [*by, *[column for column in head if _PRODUCT.fullmatch(name_key(column))][:1]]

    texts, filled, cells = _stream(table, text_columns, [*filter(None, [date_column, rating_column]), *grouped])
    if not filled.any():
        raise KsentError(f"The column '{text_column}' has no text. Name the column of reviews with `text_column`.")
    logger.info(f"Texts are from the column '{text_column}'.")
    if date_column is None:
        logger.info("No column of dates was found, so the report has no trend. Name one with `date_column`.")
    dates = None if date_column is None else _dates(date_column, cells[date_column], filled, options)
    stars = _stars(rating_column, cells.get(rating_column or ""))
    found = replace(options, text_column=text_column, date_column=date_column, by=by)
    reviews = Reviews(
        texts=texts,
        numbers=np.arange(1, len(texts) + 1) if table.row_numbers is None else np.array(table.row_numbers),
        dates=dates,
        stars=stars,
        groups={column: _groups(cells[column]) for column in grouped},
        options=replace(found, rating_column=None if stars is None else rating_column),
        counted_from=options.today if date_column and count_relative(cells[date_column].names) else None,
    ).take(filled, blank=(~filled).sum())
    return (
        _within(reviews, reviews.dates, *window)
        if reviews.dates is not None and (options.from_ or options.to)
        else reviews
    )


def _stream(table: Table, text_columns: list[str], others: list[str]) -> tuple[Texts, np.ndarray, dict[str, Groups]]:
    """Every row's text, whether it has one, and the other columns with each distinct cell held once."""
    texts, filled, places = Texts(), array("b"), list(map(table.columns.index, text_columns))
    columns: dict[str, tuple[int, dict[str, int], array[int]]] = {
        name: (table.columns.index(name), defaultdict(count().__next__), array("i")) for name in others
    }
    for row in table.rows():
        text = cell_text(row[places[0]]) if len(places) == 1 else joined_text(row[place] for place in places)
        texts.append(text)
        filled.append(not is_blank(text))
        for place, known, codes in columns.values():
            codes.append(known[cell_text(row[place])])
    cells = {name: Groups(list(known), np.array(codes)) for name, (_, known, codes) in columns.items()}
    return texts, np.array(filled, dtype=bool), cells


def _groups(cells: Groups) -> Groups:
    """Cells that differ only in spacing or in NFD are one group."""
    spellings = [unicodedata.normalize("NFC", " ".join(cell.split())) for cell in cells.names]
    codes = {name: code for code, name in enumerate(dict.fromkeys(spellings))}
    return Groups(list(codes), np.array([codes[name] for name in spellings])[cells.codes])


def _dates(column: str, cells: Groups, filled: np.ndarray, options: ReportOptions) -> np.ndarray:
    used, days = np.unique(cells.codes[filled]), np.full(len(cells.names), "NaT", "datetime64[D]")
    days[used] = parse_dates((cells.names[code] for code in used.tolist()), options.date_order, options.today)
    relative = [code for code in used.tolist() if count_relative([cells.names[code]])] if options.today else []
    if relative:
        rows = np.isin(cells.codes[filled], relative).sum()
        logger.info(f"{rows:,} relative date(s) count from {options.today}. Give another day with `today`.")
    unread = [code for code in used[np.isnat(days[used])].tolist() if cells.names[code].strip()]
    example = f", such as {shorten(cells.names[unread[0]])}" if unread else ""
    if np.isnat(days).all():
        raise KsentError(
            f"The column '{column}' has no date that can be read{example}. "
            "Write dates as 2024-03-01, or check `date_column` and `date_order`."
        )
    logger.info(f"Dates are from the column '{column}'.")
    if unread:
        rows = np.isin(cells.codes[filled], unread).sum()
        logger.info(f"The trend leaves out {rows:,} of the rows for a date that cannot be read{example}.")
    return days[cells.codes]


def _rating_column(head: Columns, named: str | None) -> str | None:
    try:
        column = find_rating_column(head, named)
        if named and column and sum(map(is_rating, head[column])) <= len(head[column]) / 2:
            parse_stars(head[column])  # names the first cell that is no rating
        return column
    except KsentError as error:
        if named:
            raise
        logger.info(f"The report leaves out the stars. {error}")  # nobody asked for them, and the rest is sound
        return None


def _stars(column: str | None, cells: Groups | None) -> np.ndarray | None:
    stars = None if cells is None else read_ratings(cells.names[code] for code in cells.codes.tolist())
    if stars is None or np.isnan(stars).all():
        logger.info("No stars were found to compare with the texts. Name their column with `rating_column`.")
        return None
    logger.info(f"Stars are from the column '{column}'.")
    return stars


def _day(written: str, argument: str, is_end: bool) -> np.datetime64:
    """The first day of a day, a month or a year, or its last."""
    numbers = re.findall(r"\d+", written)
    unit = (
        "Y"
        if re.fullmatch(r"\d{4}년?", written.strip())
        else "M"
        if len(numbers) == 2 and len(numbers[0]) == 4
        else "D"
    )
    (day,) = parse_dates(["-".join([*numbers, "1", "1"][:3]) if unit != "D" else written], "ymd")
    if np.isnat(day):
        raise KsentError(f"`{argument}` is {shorten(written)}, which is not a date. Write 2024-03-01, 2024-03 or 2024.")
    return (day.astype(f"datetime64[{unit}]") + 1).astype("datetime64[D]") - 1 if is_end else day


def _window(options: ReportOptions) -> tuple[np.datetime64, np.datetime64]:
    first = _day(options.from_, "from", is_end=False) if options.from_ else np.datetime64("0001-01-01")
    last = _day(options.to, "to", is_end=True) if options.to else np.datetime64("9999-12-31")
    if first > last:
        raise KsentError(f"`from` is {first}, after `to`, {last}. Swap them.")
    return first, last


def _within(reviews: Reviews, dates: np.ndarray, first: np.datetime64, last: np.datetime64) -> Reviews:
    kept, known = (first <= dates) & (dates <= last), dates[~np.isnat(dates)]
    if not kept.any():
        raise KsentError(
            f"No review is in those dates. They run from {known.min()} to {known.max()}: change `from` or `to`."
        )
    if not kept.all():
        logger.info(f"{(~kept).sum():,} review(s) are outside those dates or have none, and are left out.")
    return reviews.take(kept, outside=(~kept).sum())
