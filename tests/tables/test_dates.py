from datetime import date, datetime

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hf_ksent import KsentError
from hf_ksent.tables.dates import find_date_column, parse_dates


def days(*cells, order=None):
    return parse_dates(cells, order).astype(str).tolist()


@pytest.mark.parametrize(
    "cell",
    [
        "2024.03.01", "2024. 3. 1.", "24.3.1.", "24.03.01. 14:05", "2024/3/1", " 2024-03-01\u00a0",
        "２０２４．０３．０１", "2024년 3월 1일", "24년3월1일", "2024년 3월 1일 금요일 오후 3시",
        "2024.03.01(금) 15:20", "2024-03-01 오후 3:20:11", "2024-03-01T23:59:59+09:00", "2024-03-01 3:20 PM",
        "20240301", 20240301, 20240301.0, "240301", "20240301152011", "20240301T152011Z", 45352, "45352.75",
        1709294400, 1709294400000, "Mar 1, 2024", "Friday, 1 March 2024", "01-Mar-24", "March 1st, 2024",
        "2024-03", "2024년 3월", date(2024, 3, 1), datetime(2024, 3, 1, 15), pd.Timestamp("2024-03-01"),
    ],
)  # fmt: skip
def test_reads_a_date_as_people_write_it(cell):
    assert days(cell) == ["2024-03-01"]


@pytest.mark.parametrize("cell", [None, float("nan"), pd.NaT, "", "-", "3일 전", "2024-02-30", "9999-12-31", 7, [1, 2]])
def test_what_is_no_date_is_missing(cell):
    assert days("2024-03-01", cell) == ["2024-03-01", "NaT"]


@given(
    st.lists(st.dates(date(1971, 1, 1), date(2069, 12, 31)), min_size=1),
    st.sampled_from([("%y.%m.%d", "ymd"), ("%d/%m/%Y", "dmy"), ("%m/%d/%y %H:%M", "mdy"), ("%Y%m%d", "dmy")]),
)
def test_any_date_comes_back(dates, form):
    assert days(*(day.strftime(form[0]) for day in dates), order=form[1]) == [str(day) for day in dates]


def test_an_ambiguous_order_is_never_guessed():
    with pytest.raises(KsentError, match=r"'03/01/2024' can mean 2024-01-03 \(`date_order='dmy'`\) or 2024-03-01 \(`"):
        days("05/05/2024", "03/01/2024")
    with pytest.raises(KsentError, match="`date_order='ymd'`"):
        days("12/01/24", "12/05/24")


def test_other_rows_settle_the_order():
    assert days("03/01/2024", "25/01/2024") == ["2024-01-03", "2024-01-25"]
    assert days("03/01/2024", "01/25/2024") == ["2024-03-01", "2024-01-25"]
    assert days("24.03.01", "24.03.28") == ["2024-03-01", "2024-03-28"]
    assert days("01.03.24", "28.03.24") == ["2024-03-01", "2024-03-28"]


def test_mixed_orders_name_the_odd_one():
    with pytest.raises(KsentError, match=r"'01/27/2024'.*`date_order='dmy'`"):
        days("25/01/2024", "26/01/2024", "01/27/2024")


def test_finds_the_day_the_review_was_written():
    frame = pd.DataFrame(
        {
            "주문번호": ["20240301"],
            "가격": [45000],
            "생년월일": ["1990-01-01"],
            "주문일": [45350],
            "작성일": ["24.3.1."],
        }
    )
    assert find_date_column(frame) == "작성일"
    assert find_date_column(frame.iloc[:, :4]) == "주문일"
    assert find_date_column(frame.iloc[:, :3]) is None


@pytest.mark.parametrize(
    "form", ["24.03.{:02}", "24-03-{:02}", "24/03/{:02}", "'24.3.{}", "24.3.{}.금", "24. 3. {}. 토", "24.3.{} 일"]
)
def test_two_digit_years_come_first(form):
    assert days(form.format(1), form.format(5)) == ["2024-03-01", "2024-03-05"]


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("방금 전", "03-10"), ("5분 전", "03-10"), ("3시간 전", "03-10"), ("오늘", "03-10"), ("어제", "03-09"),
        ("어제 오후 3:20", "03-09"), ("그저께", "03-08"), ("3일전", "03-07"), ("일주일 전", "03-03"),
        ("한 달 전", "02-10"), ("2개월 전", "01-10"), ("3 days ago", "03-07"), ("3.1.금", "03-01"),
        ("2주 전", "02-25"), ("3월 2일", "03-02"), ("지난 달", "02-10"), ("이번 주", "03-10"),
    ],
)  # fmt: skip
def test_relative_dates_count_from_the_given_day(cell, expected):
    assert parse_dates([cell], today=date(2024, 3, 10)).astype(str).tolist() == [f"2024-{expected}"]
    assert find_date_column(pd.DataFrame({"언제": [cell]})) == "언제"


def test_a_weekday_tells_the_year():
    assert parse_dates(["3.1.금", "12.25.목"], today=date(2026, 1, 5)).tolist() == [
        date(2024, 3, 1),
        date(2025, 12, 25),
    ]


@pytest.mark.parametrize(
    "cell",
    [
        "2024.03.01 작성", "리뷰 작성일: 2024년 3월 1일", "2024.03.01(수정됨)", "방문일3.1.금2024년 3월 1일 금요일",
        "03-01", "03.01", "3.1.", "3/1", "수정일: 1개월 전",
    ],
)  # fmt: skip
def test_dates_as_crawlers_bring_them(cell):
    assert parse_dates([cell], today=date(2024, 4, 1)).tolist() == [date(2024, 3, 1)]
