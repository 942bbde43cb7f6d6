"""Our own reviews, which a language model wrote and labelled. docs/data.md has their format."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hf_ksent.core.labels import ASPECTS, MULTI_LABEL, POLARITY, SENTIMENTS
from hf_ksent.corpora.examples import Examples

FOLDER = Path(__file__).with_name("written")
SIGNS = "-0+"  # in the order of SENTIMENTS


class Clause(NamedTuple):
    text: str
    sentiment: int
    aspects: list[str]  # none where the clause holds no opinion


class Review(NamedTuple):
    sentiment: int
    clauses: list[Clause]

    @property
    def text(self) -> str:
        return " ".join(clause.text for clause in self.clauses)


def _lines(pattern: str) -> list[str]:
    return [line for path in sorted(FOLDER.glob(pattern)) for line in path.read_text(encoding="utf-8").splitlines()]


def parse_review(line: str) -> Review:
    """`- | delivery+ 배송은 빠른데 | quality- 금방 늘어나요`"""
    verdict, *fields = line.split(" | ")
    tagged = [field.split(" ", 1) for field in fields]
    clauses = [Clause(text, SIGNS.index(tag[-1]), tag[:-1].replace(",", " ").split()) for tag, text in tagged]
    return Review(SIGNS.index(verdict), clauses)


def tagged_reviews(folder: str = "*") -> list[Review]:
    """Those of `reviews/`, of `pairs/` (short texts that differ in one thing), or of both."""
    return [parse_review(line) for line in _lines(f"{folder}/*.txt")]


def _whole(folder: str) -> Examples:
    reviews = tagged_reviews(folder)
    return Examples([review.text for review in reviews], np.array([review.sentiment for review in reviews]), SENTIMENTS)


def _clauses() -> tuple[list[Clause], list[str]]:
    """Each clause, and its review as an id, so that a review and its clauses fall on the same side of a split."""
    pairs = [(clause, review.text) for review in tagged_reviews() for clause in review.clauses]
    return [clause for clause, _ in pairs], [review for _, review in pairs]


def _clause_sentiments() -> Examples:
    clauses, ids = _clauses()
    return Examples([c.text for c in clauses], np.array([c.sentiment for c in clauses]), SENTIMENTS, ids=ids)


def _clause_aspects() -> Examples:
    clauses, ids = _clauses()
    targets = np.array([[aspect in clause.aspects for aspect in ASPECTS] for clause in clauses], dtype=np.float32)
    return Examples([clause.text for clause in clauses], targets, ASPECTS, MULTI_LABEL, ids=ids)


def _signs() -> Examples:
    """Emoji, emoticons and everyday English words: alone, and repeated as people type them."""
    rows = [
        (text, SIGNS.index(line[0]))
        for line in _lines("signs.list")
        for sign in line.split()[1:]
        for text in (sign, f"{sign} {sign}", sign * 3, f"{sign}!")
    ]
    return Examples([sign for sign, _ in rows], np.array([sentiment for _, sentiment in rows]), SENTIMENTS)


def polar_reviews() -> Examples:
    rows = [line.split("\t") for line in _lines("polar/*.tsv")]
    return Examples([text for _, text in rows], np.array([int(label) for label, _ in rows]), POLARITY)


WRITTEN_SETS: dict[str, Callable[[], Examples]] = {
    "written-reviews": lambda: _whole("reviews"),
    "written-pairs": lambda: _whole("pairs"),
    "written-clauses": _clause_sentiments,
    "written-aspects": _clause_aspects,
    "written-signs": _signs,
    "written-polar": polar_reviews,
}
