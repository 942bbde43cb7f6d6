import unicodedata

import pandas as pd
import pytest

from hf_ksent import KsentError
from hf_ksent.tables.columns import find_column, find_label_column, find_rating_column, find_text_column

PROSE, WORDS, STARS, IDS = ["정말 좋아요", "너무 별로예요"], ["가방", "신발"], ["5", "1"], ["1001", "1002"]


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"상품명": PROSE, "리뷰 내용": PROSE}, "리뷰 내용"),
        ({"상품명": PROSE, unicodedata.normalize("NFD", "리뷰"): PROSE}, unicodedata.normalize("NFD", "리뷰")),
        ({"title": PROSE, "REVIEW": ["굿", None]}, "REVIEW"),
        ({"review": STARS, "text": PROSE}, "text"),
        ({"리뷰번호": IDS, "제목": PROSE, "고객 후기 원문": PROSE}, "고객 후기 원문"),
        ({"상품명": PROSE, "하고 싶은 말": PROSE}, "하고 싶은 말"),
        ({"a": WORDS, "b": PROSE, "c": ["2024년 1월 2일", "2024년 1월 3일"]}, "b"),
        ({"column1": STARS, "column2": WORDS}, "column2"),
    ],
)
def test_the_text_column_is_found(columns, expected):
    assert find_text_column(pd.DataFrame(columns)) == expected


def test_ambiguous_columns_are_listed():
    frame = pd.DataFrame({"id": IDS, "장점": PROSE, "단점": PROSE, "상품": WORDS})
    with pytest.raises(
        KsentError, match=r"texts: '장점' \('정말 좋아요'\), '단점' \('정말 좋아요'\)\. Name one with `text_column`"
    ):
        find_text_column(frame)
    with pytest.raises(KsentError, match=r"labels: '단점' .*, '상품' \('가방'\)\. Name one with `label_column`"):
        find_label_column(frame, "장점")


def test_a_column_is_named_in_any_case_or_by_position():
    frame = pd.DataFrame({"Review Text": PROSE, "3": IDS, "별점": STARS})
    assert [find_column(frame, name) for name in ("review_text", "1", "3")] == ["Review Text", "Review Text", "3"]
    with pytest.raises(KsentError, match="Did you mean 'Review Text'"):
        find_column(frame, "Reveiw Text")


def test_ratings_and_labels():
    frame = pd.DataFrame({"수량": STARS, "리뷰": PROSE, "구매자평점(5점 만점)": ["5점", ""]})
    assert find_rating_column(frame) == find_label_column(frame, "리뷰") == "구매자평점(5점 만점)"
    assert find_label_column(frame.assign(Label=WORDS), "리뷰") == "Label"
    assert find_rating_column(frame[["수량", "리뷰"]]) is None
    assert find_rating_column(pd.DataFrame({"column1": STARS, "column2": PROSE})) == "column1"
    assert find_rating_column(pd.DataFrame({"column1": ["0", "1"], "column2": PROSE})) is None


@pytest.mark.parametrize("review", ["배송이 빨라요", "국물이 짜요", "발이 아파요", "또 가요"])
def test_a_few_short_reviews_over_and_over_are_not_a_status(review):
    assert find_text_column(pd.DataFrame({"상품": ["귤"] * 6, "리뷰": [review] * 6})) == "리뷰"
