"""The kinds of task, by transformers' names, and the labels of sentiment."""

import unicodedata
from collections.abc import Sequence
from typing import Literal, NamedTuple

ProblemType = Literal["single_label_classification", "multi_label_classification", "regression"]
SINGLE_LABEL: ProblemType = "single_label_classification"
MULTI_LABEL: ProblemType = "multi_label_classification"
REGRESSION: ProblemType = "regression"
POLARITY = ["negative", "positive"]
SENTIMENTS = ["negative", "neutral", "positive"]
OVERALL = "overall"
ASPECTS = [
    *("price", "delivery", "quality", "design", "size", "usability", "taste", "service", "cleanliness", "location"),
    *("facilities", "stability", "ads", OVERALL),
]

_SPELLINGS = {
    "negative": ("negative", "neg", "부정", "부정적"),
    "neutral": ("neutral", "neu", "중립", "중립적"),
    "positive": ("positive", "pos", "긍정", "긍정적"),
}
POLARITY_WORDS = {word: name for name, words in _SPELLINGS.items() for word in words}


class Poles(NamedTuple):
    """Where a sentiment model's labels are."""

    negative: int
    positive: int
    neutral: int | None


def polarity_of(label: str) -> str | None:
    """negative, neutral or positive, if `label` is some spelling of one."""
    return POLARITY_WORDS.get(unicodedata.normalize("NFC", label).strip().lower())


def find_poles(labels: Sequence[str]) -> Poles | None:
    """None unless exactly one label is negative and one positive."""
    names = [polarity_of(label) for label in labels]
    if names.count("negative") != 1 or names.count("positive") != 1:
        return None
    neutral = names.index("neutral") if "neutral" in names else None
    return Poles(names.index("negative"), names.index("positive"), neutral)
