"""Dates that a site shows relative to the day on which it was read: 어제, 3일 전, or 3.1.금 without a year."""

import re
from datetime import date

import pandas as pd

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
_AGO = re.compile(rf"(?:수정일:|약)?(\d{{1,3}}|{'|'.join(_COUNTS)})({'|'.join(_UNITS)})(?:전|s?ago)")
_WEEKDAYS = "월화수목금토일"
_NO_YEAR = re.compile(rf"(\d\d?)(?:\.(\d\d?)\.?\(?([{_WEEKDAYS}])\)?|월(\d\d?)일(?:\(?([{_WEEKDAYS}])(?:요일)?\)?)?)")


def _spelt(text: str) -> str:
    text = text.replace(" ", "")
    return _WORDS.get(text, text)


def is_relative(text: str) -> bool:
    return bool(_AGO.fullmatch(text := _spelt(text)) or _NO_YEAR.fullmatch(text))


def count_back(text: str, today: date) -> date | None:
    """The day that a relative date in lower case means."""
    if match := _AGO.fullmatch(text := _spelt(text)):
        count = _COUNTS.get(match[1]) or int(match[1])
        last_second = pd.Timestamp(today.year, today.month, today.day, 23, 59, 59)  # so that 3시간 전 is today
        return (last_second - pd.DateOffset(**{_UNITS[match[2]]: count})).date()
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
