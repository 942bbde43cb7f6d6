"""Dates as people and spreadsheets write them."""

import logging
import re
import unicodedata
from collections.abc import Iterable
from datetime import date, timedelta
from typing import Any, Literal, NamedTuple, get_args

import numpy as np
import pandas as pd

from hf_ksent.core.errors import KsentError

logger = logging.getLogger(__name__)

DateOrder = Literal["ymd", "dmy", "mdy"]
_ORDERS: tuple[DateOrder, ...] = get_args(DateOrder)
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = re.compile(rf"({'|'.join(_MONTHS)})[a-z]*")
_TIME = re.compile(r"(?:(?<=[\s.일)])|(?<=\d)t)(?:오전|오후|[ap]m|\d{1,2}(?::\d\d|시)|\d{6}).*", re.DOTALL)
_WEEKDAY = re.compile(r"\(\w+\)|[월화수목금토일]요일|\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*")
_KOREAN = re.compile(r"(\d{2,4})\s*년\s*(\d\d?)\s*월(?:\s*(\d\d?)\s*일?)?")
_THREE_NUMBERS = re.compile(r"(\d{1,4})\s*[-./ ]\s*(\d\d?)\s*[-./ ]\s*(\d{1,4})(\.?)")
_YEAR_AND_MONTH = re.compile(r"(\d{4})[-./]\s*(\d\d)\.?")
_NUMBER = re.compile(r"(\d{5,14})(?:\.\d+)?")
_DATE_NAME = re.compile(r"date|time|day|created|_at$|날짜|일자|일시|시각|시간|일$", re.IGNORECASE)
_WRITTEN_NAME = re.compile(r"작성|등록|리뷰|후기|응답|review|creat|post|writ|submit", re.IGNORECASE)
_BIRTH_NAME = re.compile(r"생년|생일|birth", re.IGNORECASE)


class _Readings(NamedTuple):
    """The day that a cell means under each order, or None. A cell that is clear by itself has the same under all."""

    ymd: date | None = None
    dmy: date | None = None
    mdy: date | None = None


def parse_dates(cells: Iterable[Any], order: DateOrder | None = None) -> np.ndarray:
    """Each cell's day (datetime64[D]), NaT where it has none. One order holds for the whole column."""
    codes, written = pd.factorize(np.array([_without_time(cell) for cell in cells], dtype=object))
    readings = [_read(text) for text in written]
    order = order or _settle_order(dict(zip(written, readings, strict=True)))
    return np.array([getattr(reading, order) for reading in readings], dtype="datetime64[D]")[codes]


def find_date_column(frame: pd.DataFrame) -> str | None:
    """The column that holds dates. Of several, the one named for when the review was written, else the first."""
    found = [name for name in frame.columns if not _BIRTH_NAME.search(str(name)) and _holds_dates(frame[name])]
    return min(found, key=lambda name: not _WRITTEN_NAME.search(str(name)), default=None)


def _holds_dates(column: pd.Series) -> bool:
    texts = [text for cell in column.dropna().iloc[:: max(len(column) // 500, 1)] if (text := _without_time(cell))]
    numbers_count = bool(_DATE_NAME.search(str(column.name)))  # elsewhere 45352 is a price, and 20240301 an order
    readable = sum(any(_read(text)) and (numbers_count or not _NUMBER.fullmatch(text)) for text in texts)
    return readable > len(texts) / 2


def _without_time(cell: Any) -> str:
    if pd.isna(cell) is True:
        return ""
    text = unicodedata.normalize("NFKC", str(cell)[:80]).lower()
    return _WEEKDAY.sub("", _TIME.sub("", text)).strip(" ,'\t\r\n\u200b\ufeff")


def _read(text: str) -> _Readings:
    if match := _THREE_NUMBERS.fullmatch(text):
        first, second, third, last_dot = match.groups()
        year_first = _day(first, second, third)
        if len(first) == 4 or (last_dot and len(third) < 4):  # the closing dot of 24.3.1. is the Korean form
            return _clear(year_first)
        return _Readings(year_first, _day(third, second, first), _day(third, first, second))
    if match := _KOREAN.fullmatch(text):
        return _clear(_day(match[1], match[2], match[3] or "1"))
    if match := _YEAR_AND_MONTH.fullmatch(text):
        return _clear(_day(match[1], match[2], "1"))
    if match := _NUMBER.fullmatch(text):
        return _clear(_from_digits(match[1]))
    if (match := _MONTH.search(text)) and len(numbers := re.findall(r"\d+", text)) == 2 and text.isascii():
        day, year = sorted(numbers, key=len)
        return _clear(_day(year, str(_MONTHS.index(match[1]) + 1), day))
    return _Readings()


def _clear(day: date | None) -> _Readings:
    return _Readings(day, day, day)


def _from_digits(digits: str) -> date | None:
    match len(digits):
        case 5 if 30_000 < int(digits) < 70_000:  # Excel's count of days
            return date(1899, 12, 30) + timedelta(days=int(digits))
        case 6:
            return _day(digits[:2], digits[2:4], digits[4:])
        case 8 | 12 | 14:
            return _day(digits[:4], digits[4:6], digits[6:8])
        case 10 | 13 if digits[0] == "1":  # Unix time, in seconds or milliseconds
            return date(1970, 1, 1) + timedelta(seconds=int(digits[:10]))
    return None


def _day(year: str, month: str, day: str) -> date | None:
    if len(year) not in (2, 4) or len(day) > 2:
        return None
    number = int(year) if len(year) == 4 else int(year) + (2000 if int(year) < 70 else 1900)
    try:  # 1900-01-01, 1970-01-01 and 9999-12-31 are how exports say "no date"
        return date(number, int(month), int(day)) if 1970 < number < 2100 else None
    except ValueError:
        return None


def _settle_order(readings: dict[str, _Readings]) -> DateOrder:
    """The one order that fits every cell which leaves it open, such as 03/01/2024."""
    unclear = {text: reading for text, reading in readings.items() if len(set(reading)) > 1}
    if not unclear:
        return "ymd"
    days = {order: [getattr(reading, order) for reading in unclear.values()] for order in _ORDERS}
    fitting = [order for order in _ORDERS if all(days[order])]
    if not fitting:
        likeliest = max(_ORDERS, key=lambda order: sum(map(bool, days[order])))
        odd = list(unclear)[days[likeliest].index(None)]
        raise KsentError(
            f"The date '{odd}' does not follow the {likeliest} order of the others. "
            f"Mend it, or pass `date_order='{likeliest}'` to leave such rows out of the trend."
        )
    # Taking the day for the year scatters a season's reviews over decades.
    years = {order: max(days[order]).year - min(days[order]).year for order in fitting}
    if min(years.values()) <= 3:
        fitting = [order for order in fitting if years[order] <= 10]
    for text, reading in unclear.items():
        if len({getattr(reading, order) for order in fitting}) > 1:
            meanings = " or ".join(f"{getattr(reading, order)} (`date_order='{order}'`)" for order in fitting)
            raise KsentError(f"The date '{text}' can mean {meanings}. Pass the option that is right.")
    text, reading = next(iter(unclear.items()))
    logger.info(f"Dates are read in {fitting[0]} order: '{text}' is {getattr(reading, fitting[0])}.")
    return fitting[0]
