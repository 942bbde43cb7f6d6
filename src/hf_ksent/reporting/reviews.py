"""The columns of a user's table that a report is about."""

import logging
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd

from hf_ksent.core.errors import KsentError
from hf_ksent.tables.cells import cell_text, is_blank, shorten
from hf_ksent.tables.columns import as_names, find_column, find_rating_column, find_text_columns, texts_of
from hf_ksent.tables.dates import DateOrder, count_relative, find_date_column, parse_dates
from hf_ksent.tables.labels import is_rating, parse_stars, read_ratings
from hf_ksent.tables.reading import read_table

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class ReportOptions:
    """What to report on. A column that is None is found by itself."""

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


@dataclass(frozen=True)
class Reviews:
    """The rows that have a text. Every array is (rows,)."""

    texts: list[str]
    positions: np.ndarray  # in the table, from 0, counting the blank rows too
    blank: int = 0
    dates: np.ndarray | None = None  # datetime64[D], NaT where missing
    stars: np.ndarray | None = None  # NaN where missing
    groups: dict[str, np.ndarray] = field(default_factory=dict)  # by column: each row's group, "" where missing
    columns: dict[str, str] = field(default_factory=dict)  # which column gave "text", "date" and "stars"


def read_reviews(path: Path, options: ReportOptions) -> Reviews:
    named = [*as_names(options.text_column), options.date_column, options.rating_column, *options.by]
    frame = read_table(
        path,
        options.sheet,
        named,
        delimiter=options.delimiter,
        encoding=options.encoding,
        header_row=options.header_row,
    )
    return select_reviews(frame, replace(options, today=options.today or date.fromtimestamp(path.stat().st_mtime)))


def select_reviews(frame: pd.DataFrame, options: ReportOptions) -> Reviews:
    text_columns = find_text_columns(frame, options.text_column)
    text_column, texts = " + ".join(text_columns), texts_of(frame, text_columns)
    positions = np.flatnonzero([not is_blank(text) for text in texts])
    if not len(positions):
        raise KsentError(f"The column '{text_column}' has no text. Name the column of reviews with `text_column`.")
    logger.info(f"Texts are from the column '{text_column}'.")
    rows = frame.iloc[positions]
    date_column, dates = _dates(rows, options)
    rating_column, stars = _stars(frame, options.rating_column)
    by = [find_column(frame, name) for name in options.by]
    columns = {"text": text_column, "date": date_column, "stars": rating_column}
    return Reviews(
        texts=[texts[position] for position in positions],
        positions=positions,
        blank=len(frame) - len(positions),
        dates=dates,
        stars=None if stars is None else stars[positions],
        groups={name: np.array([_group_name(cell) for cell in rows[name]], dtype=object) for name in by},
        columns={role: name for role, name in columns.items() if name is not None},
    )


def _group_name(cell: object) -> str:
    return unicodedata.normalize("NFC", " ".join(cell_text(cell).split()))


def _dates(rows: pd.DataFrame, options: ReportOptions) -> tuple[str | None, np.ndarray | None]:
    name = find_column(rows, options.date_column) if options.date_column else find_date_column(rows)
    if name is None:
        logger.info("No column of dates was found, so the report has no trend. Name one with `date_column`.")
        return None, None
    dates = parse_dates(rows[name], options.date_order, options.today)
    if options.today and (relative := count_relative(rows[name])):
        logger.info(f"{relative:,} relative date(s) count from {options.today}. Give another day with `today`.")
    unread = [text for cell in rows[name][np.isnat(dates)] if (text := cell_text(cell).strip())]
    example = f", such as {shorten(unread[0])}" if unread else ""
    if np.isnat(dates).all():
        raise KsentError(
            f"The column '{name}' has no date that can be read{example}. "
            "Write dates as 2024-03-01, or check `date_column` and `date_order`."
        )
    logger.info(f"Dates are from the column '{name}'.")
    if unread:
        logger.info(f"The trend leaves out {len(unread):,} of the rows for a date that cannot be read{example}.")
    return name, dates


def _stars(frame: pd.DataFrame, named: str | None) -> tuple[str | None, np.ndarray | None]:
    try:
        name = find_rating_column(frame, named)
        stars = None if name is None else read_ratings(frame[name])
        if named and sum(map(is_rating, frame[name])) <= len(frame) / 2:
            parse_stars(frame[name])  # names the first cell that is no rating
    except KsentError as error:
        if named:
            raise
        logger.info(f"The report leaves out the stars. {error}")  # nobody asked for them, and the rest is sound
        return None, None
    if stars is None or np.isnan(stars).all():
        logger.info("No stars were found to compare with the texts. Name their column with `rating_column`.")
        return None, None
    logger.info(f"Stars are from the column '{name}'.")
    return name, stars
