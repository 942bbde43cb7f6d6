"""Dates as people and spreadsheets write them."""

import logging
import re
import unicodedata
from collections.abc import Iterable
from datetime import date, timedelta
from itertools import islice
from typing import Any, Literal, NamedTuple, get_args

import numpy as np

from hf_ksent.core.errors import KsentError
from hf_ksent.tables.cells import cell_text
from hf_ksent.tables.columns import SAMPLE_ROWS, Columns, which_column
from hf_ksent.tables.names import name_key
from hf_ksent.tables.relative_dates import count_back, is_relative

logger = logging.getLogger(__name__)

DateOrder = Literal["ymd", "dmy", "mdy"]
_ORDERS: tuple[DateOrder, ...] = get_args(DateOrder)
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = re.compile(rf"({'|'.join(_MONTHS)})[a-z]*")
_TIME = re.compile(r"(?:(?<=[\s.일)])|(?<=\d)t)(?:오전|오후|[ap]m|\d{1,2}(?::\d\d|시)|\d{6}).*", re.DOTALL)
_WEEKDAY = re.compile(
    r"\(\w+\)|[월화수목금토일]요일|(?:(?<=\.)|(?<=[./-]\d)|(?<=[./-]\d\d))\s*[월화수목금토일]\s*$|\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*"
)
_CAPTION = re.compile(r"(?:리뷰 ?)?(?:작성|등록|방문|수정)(?:일[자시]?|됨)? ?:?")  # as crawlers bring it along
# Naver Place spells the date out after its short form: 3.1.금 2024년 3월 1일.
_KOREAN = re.compile(r"(?:[\d.]+\.[월화수목금토일]\s*)?(\d{2,4})\s*년\s*(\d\d?)\s*월(?:\s*(\d\d?)\s*일?)?")
_THREE_NUMBERS = re.compile(r"(\d{1,4})\s*[-./ ]\s*(\d\d?)\s*[-./ ]\s*(\d{1,4})(\.?)")
_YEAR_AND_MONTH = re.compile(r"(\d{4})[-./]\s*(\d\d)\.?")
_NUMBER = re.compile(r"(\d{5,14})(?:\.\d+)?")
_BARE = re.compile(rf"{_NUMBER.pattern}|\d\d?[-./]\d\d?\.?")
_DATE_NAME = re.compile(r"date|time|day|created|_at$|날짜|일자|일시|시각|시간|일$", re.IGNORECASE)
# These are searched for in a name's key.
_WRITTEN = re.compile("작성|리뷰|후기|상품평|구매평|review|writ")
_ENTERED = re.compile(
    "등록|응답|제출|접수|게시|타임스탬프|creat|post|submit|publish|timestamp|^(날짜|일자|일시|date|at)$"
)
_OTHER_EVENT = re.compile(
    "주문|구매(?!평|후기|자)|결제|배송|방문|투숙|수정|선정|지급|답변|답글|order|purchas|ship|deliver|visit|updat|modif|repl|respon"
)
_NO_EVENT = re.compile(
    "생년|생일|가입|출시|제조|유통|수집|크롤|(상품|제품)(?!평|후기|리뷰|구매|주문)|(매장|가게|숙소|회원|앱)등록"
    "|birth|join|signup|releas|(product|goods|^prd|^item)(?!review)|^usercreat|crawl|scrap"
    "|버전|version"  # 24.3.1 is also an app's version
)


class _Readings(NamedTuple):
    """The day that a cell means under each order, or None. A cell that is clear by itself has the same under all."""

    ymd: date | None = None
    dmy: date | None = None
    mdy: date | None = None


def parse_dates(cells: Iterable[Any], order: DateOrder | None = None, today: date | None = None) -> np.ndarray:
    """Each cell's day (datetime64[D]), NaT where it has none. One order holds for the whole column.

    Dates such as 3일 전 count back from `today`, and are NaT without it.
    """
    written: dict[str, int] = {}
    codes = np.array([written.setdefault(_without_time(cell), len(written)) for cell in cells], dtype=int)
    readings = [_clear(count_back(text, today)) if today and is_relative(text) else _read(text) for text in written]
    order = order or _settle_order(dict(zip(written, readings, strict=True)))
    return np.array([getattr(reading, order) for reading in readings], dtype="datetime64[D]")[codes]


def find_date_column(frame: Columns) -> str | None:
    """The column that holds dates. Of several, the one that is named for when the review was written."""
    days = {name: list(map(_without_time, islice(frame[name], SAMPLE_ROWS))) for name in frame}
    found = [name for name in days if not _NO_EVENT.search(name_key(name)) and _holds_dates(name, days[name])]
    ranks = {name: (_rank(name_key(name)), len(set(days[name])) == 1) for name in found}
    best = [name for name in found if ranks[name] == min(ranks.values())]
    if any(days[name] != days[best[0]] for name in best):
        raise which_column(frame, best, "reviews' dates", "date_column")
    return next(iter(best), None)


def count_relative(cells: Iterable[Any]) -> int:
    """How many cells mean a day only with a `today` to count from."""
    return sum(is_relative(_without_time(cell)) for cell in cells)


def _rank(key: str) -> int:
    if _OTHER_EVENT.search(key):
        return 3
    return 0 if _WRITTEN.search(key) else 1 if _ENTERED.search(key) else 2


def _holds_dates(name: str, days: list[str]) -> bool:
    texts = list(filter(None, days))
    numbers_count = bool(
        _DATE_NAME.search(str(name))
    )  # elsewhere 45352 is a price, 20240301 an order, and 4/5 a rating
    readable = sum(
        (is_relative(text) or any(_read(text))) and (numbers_count or not _BARE.fullmatch(text)) for text in texts
    )
    return readable > len(texts) / 2


def _without_time(cell: Any) -> str:
    text = _CAPTION.sub("", unicodedata.normalize("NFKC", cell_text(cell)[:80]).lower()).replace("()", "")
    if is_relative(text := text.strip()):  # whose weekday tells the year
        return text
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


def _is_korean_order(texts: list[str], days: dict[DateOrder, list[date]]) -> bool:
    """Year first, as in 24.03.01, unless that makes the reviews old, or older than another order with slashes does."""
    if min(days["ymd"]).year < 2010:
        return False
    latest = max(max(dates).year for dates in days.values())
    spans = {order: max(dates).year - min(dates).year for order, dates in days.items()}
    return max(days["ymd"]).year == latest or (spans["ymd"] == min(spans.values()) and "/" not in texts[0])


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
    if "ymd" in fitting and _is_korean_order(list(unclear), {order: days[order] for order in fitting}):
        fitting = ["ymd"]
    for text, reading in unclear.items():
        if len({getattr(reading, order) for order in fitting}) > 1:
            meanings = " or ".join(f"{getattr(reading, order)} (`date_order='{order}'`)" for order in fitting)
            raise KsentError(f"The date '{text}' can mean {meanings}. Pass the option that is right.")
    text, reading = next(iter(unclear.items()))
    logger.info(f"Dates are read in {fitting[0]} order: '{text}' is {getattr(reading, fitting[0])}.")
    return fitting[0]
