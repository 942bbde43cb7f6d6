"""Dates that a site shows relative to the day on which it was read: 어제, 3일 전, or 3.1.금 without a year."""

import re
from calendar import monthrange
from datetime import date, timedelta

_WORDS = {
    **dict.fromkeys(("방금", "방금전", "조금전", "오늘", "이번주", "이번달", "today", "justnow"), "0일전"),
    **dict.fromkeys(("어제", "하루전", "yesterday"), "1일전"),
    **dict.fromkeys(("그제", "그저께", "이틀전"), "2일전"),
    **{"사흘전": "3일전", "나흘전": "4일전", "보름전": "15일전", "지난주": "1주전", "지난달": "1달전", "작년": "1년전"},
}
_COUNTS = {"한": 1, "일": 1, "a": 1, "an": 1, "두": 2, "세": 3, "네": 4}
_UNITS = {
    **dict.fromkeys(("초", "second"), "seconds"),
    **dict.fromkeys(("분", "minute"), "minutes"),
    **dict.fromkeys(("시간", "hour"), "hours"),
    **dict.fromkeys(("일", "day"), "days"),
    **dict.fromkeys(("주", "주일", "week"), "weeks"),
    **dict.fromkeys(("달", "개월", "month"), "months"),
    **dict.fromkeys(("년", "year"), "years"),
}
_AGO = re.compile(rf"약?(\d{{1,3}}|{'|'.join(_COUNTS)})({'|'.join(_UNITS)})(?:이?전|s?ago)")
_WEEKDAYS = "월화수목금토일"
_NO_YEAR = re.compile(rf"(\d\d?)(?:\.(\d\d?)\.?\(?([{_WEEKDAYS}])\)?|월(\d\d?)일(?:\(?([{_WEEKDAYS}])(?:요일)?\)?)?)")
_MONTH_AND_DAY = re.compile(
    r"(0?[1-9]|1[0-2])(?:/|(?<=\d\d)[-.](?=\d\d)|\.(?=\d+\.))(0?[1-9]|[12]\d|3[01])\.?"
)  # 03-01, 3/1


def _spelt(text: str) -> str:
    text = text.replace(" ", "")
    if match := _MONTH_AND_DAY.fullmatch(text):
        return f"{match[1]}월{match[2]}일"
    return _WORDS.get(text, text)


def is_relative(text: str) -> bool:
    return bool(_AGO.fullmatch(text := _spelt(text)) or _NO_YEAR.fullmatch(text))


def count_back(text: str, today: date) -> date | None:
    """The day that a relative date in lower case means."""
    if match := _AGO.fullmatch(text := _spelt(text)):
        count, unit = _COUNTS.get(match[1]) or int(match[1]), _UNITS[match[2]]
        if unit not in ("months", "years"):
            return today - timedelta(**{unit: count})  # whole days only, so 3시간 전 is today
        year, month = divmod(today.year * 12 + today.month - 1 - count * (12 if unit == "years" else 1), 12)
        return date(year, month + 1, min(today.day, monthrange(year, month + 1)[1])) if year > 0 else None
    if match := _NO_YEAR.fullmatch(text):
        weekday = match[3] or match[5]
        for year in range(today.year, today.year - 12, -1):
            try:
                day = date(year, int(match[1]), int(match[2] or match[4]))
            except ValueError:
                continue
            if day <= today and weekday in (None, _WEEKDAYS[day.weekday()]):
                return day
    return None
