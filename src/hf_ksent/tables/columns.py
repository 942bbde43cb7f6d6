"""Which column holds the texts, the labels and the ratings."""

import re
from typing import Any

import pandas as pd

from hf_ksent.core.errors import KsentError, suggest
from hf_ksent.tables.cells import cell_text, fold, is_blank
from hf_ksent.tables.labels import is_rating

SAMPLE_ROWS = 1000

# As `name_key` spells them. Of several rating columns, the earliest name here wins.
TEXT_NAMES = (
    *(
        "리뷰",
        "리뷰내용",
        "리뷰상세내용",
        "리뷰본문",
        "후기",
        "후기내용",
        "구매후기",
        "구매평",
        "상품평",
        "한줄평",
        "감상평",
    ),
    *("댓글", "댓글내용", "내용", "본문", "문장", "텍스트", "의견", "코멘트"),
    *("text", "review", "reviews", "reviewtext", "reviewbody", "document", "sentence", "comment", "comments"),
    *("content", "contents", "body", "feedback", "message"),
)
LABEL_NAMES = (
    *("라벨", "레이블", "감성", "감정", "긍부정", "정답"),
    *("label", "labels", "sentiment", "polarity", "emotion", "emotions", "class", "target"),
)
RATING_NAMES = ("별점", "평점", "rating", "ratings", "stars", "star", "만족도", "점수", "score")
# Endings of columns that hold words, but not opinions.
OTHER_NAMES = (
    "상품",
    "상품명",
    "제품명",
    "옵션",
    "주소",
    "작성자",
    "이름",
    "product",
    "name",
    "address",
    "author",
    "url",
)


def name_key(name: Any) -> str:
    """A column's name without case, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", fold(name))


def numbered_name(position: int) -> str:
    """The name of a column that has none in the file. Positions count from 1."""
    return f"column{position}"


def is_unnamed(column: str) -> bool:
    return re.fullmatch(r"column\d+", column) is not None


def is_rating_name(column: str) -> bool:
    """Also for longer names, such as 구매자평점, star_rating or 별점(5점 만점)."""
    return name_key(re.sub(r"\(.*\)", "", fold(column))).endswith(RATING_NAMES)


def _listed(columns: Any) -> str:
    return ", ".join(f"'{column}'" for column in columns)


def _sample(frame: pd.DataFrame, column: str) -> list[str]:
    return [cell_text(cell) for cell in frame[column].iloc[:SAMPLE_ROWS] if not is_blank(cell)]


def _has_words(text: str) -> bool:
    return len(re.findall(r"[^\W\d_]", text[:200])) > len(re.findall(r"\d", text[:200]))


def _is_prose(texts: list[str]) -> bool:
    return sum(_has_words(text) and " " in text.strip() for text in texts) > 0.25 * len(texts)


def find_column(frame: pd.DataFrame, named: str) -> str:
    """The column that the user named, in any letter case, or by its position from 1."""
    columns = list(frame.columns)
    for key in (str, fold, name_key):
        if key(named) and (matches := [column for column in columns if key(column) == key(named)]):
            return matches[0]
    if named.isdecimal() and 1 <= int(named) <= len(columns):
        return columns[int(named) - 1]
    raise KsentError(f"There is no column '{named}'. {suggest(named, map(str, columns))}")


def find_text_column(frame: pd.DataFrame, named: str | None = None) -> str:
    """The column of texts: by its name where that is a usual one, else the only one that holds sentences."""
    if named is not None:
        return find_column(frame, named)
    samples = {column: _sample(frame, column) for column in frame.columns}
    worded = [column for column, texts in samples.items() if sum(map(_has_words, texts)) > 0.25 * len(texts)]
    worded = [column for column in worded if name_key(column) not in LABEL_NAMES + RATING_NAMES]
    worded = [column for column in worded if not name_key(column).endswith(OTHER_NAMES)]
    prose = [column for column in worded if _is_prose(samples[column])]
    usual = [column for column in samples if name_key(column) in TEXT_NAMES]
    hinted = [column for column in prose if any(name in name_key(column) for name in TEXT_NAMES)]
    candidates = [column for column in usual if column in worded] or hinted or usual or prose or worded or list(samples)
    if len(candidates) != 1:
        raise KsentError(
            f"Cannot tell which column holds the texts: {_listed(candidates)}. Name one with `text_column`."
        )
    return candidates[0]


def _is_identifier(texts: list[str]) -> bool:
    return len(set(texts)) == len(texts) and all(text.strip().isdecimal() for text in texts)


def find_rating_column(frame: pd.DataFrame, named: str | None = None) -> str | None:
    """The column of star ratings, if there is one."""
    if named is not None:
        return find_column(frame, named)
    samples = {
        column: _sample(frame, column) for column in frame.columns if is_rating_name(column) or is_unnamed(column)
    }
    rated = [column for column, texts in samples.items() if sum(map(is_rating, texts)) > len(texts) / 2]
    for name in RATING_NAMES:
        if matches := [column for column in rated if name in name_key(column)]:
            return min(matches, key=len)
    # Without a header, only `rating<TAB>text` is clear enough; and 0 and 1 are labels.
    clear = len(rated) == 1 and len(frame.columns) == 2 and not set(samples[rated[0]]) <= {"0", "1"}
    return rated[0] if clear else None


def find_label_column(frame: pd.DataFrame, text_column: str, named: str | None = None) -> str:
    """The column of labels: one with a usual name, else the ratings, else the only one that is left."""
    if named is not None:
        if (column := find_column(frame, named)) == text_column:
            raise KsentError(f"'{column}' cannot hold both the texts and the labels. Name another with `label_column`.")
        return column
    others = [column for column in frame.columns if column != text_column and not all(map(is_blank, frame[column]))]
    if not others:
        raise KsentError(f"There are texts ('{text_column}') but no labels. Add a column of labels or stars.")
    candidates = [column for column in others if name_key(column) in LABEL_NAMES]
    if not candidates and (rating := find_rating_column(frame)) in others:
        return str(rating)
    candidates = candidates or [column for column in others if not _is_identifier(_sample(frame, column))] or others
    if len(candidates) != 1:
        raise KsentError(
            f"Cannot tell which column holds the labels: {_listed(candidates)}. Name one with `label_column`."
        )
    return candidates[0]
