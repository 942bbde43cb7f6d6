"""The reviews behind a page's figures: which to quote, and which of their clauses to mark."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hf_ksent.analysis.opinion_table import Cited
from hf_ksent.reporting.findings import Findings

MOST_QUOTES = 10  # behind one figure
PAGE_QUOTES = 1500  # behind all of them, which keeps the page small
LONGEST_QUOTE = 200  # characters
_CANDIDATES = 5 * MOST_QUOTES
_LINE_BREAK = re.compile(r"<br ?/?>|_x000[ad]_", re.IGNORECASE)  # as exports write one


class Quote(NamedTuple):
    pieces: list[tuple[str, int | None]]  # of the text, each with its polarity if it is marked
    number: int
    date: str
    stars: float | None
    groups: list[str]


class Panel(NamedTuple):
    title: str
    total: int
    quotes: list[Quote]


class Quotes:
    """Collects the figures that a page links, and at its end gives the reviews of each."""

    def __init__(self, findings: Findings) -> None:
        self._findings = findings
        self._opinions = findings.aspects.opinions if findings.aspects else None
        self._linked: dict[tuple[str, int], tuple[int, bool, list[tuple[int, np.ndarray | None]]]] = {}

    def link(self, title: str, cited: Cited, is_main: bool = True) -> int:
        """The number of the figure's panel. Cells of tables are not main, and give way when the page is full."""
        key = title, hash(cited.rows.tobytes())
        if key not in self._linked:
            self._linked[key] = len(cited.rows), is_main, self._candidates(cited)
        return list(self._linked).index(key)

    def panels(self) -> Iterator[Panel]:
        shares = [3 if is_main else 1 for _, is_main, _ in self._linked.values()]
        for share, ((title, _), (total, _, candidates)) in zip(shares, self._linked.items(), strict=True):
            limit = min(max(PAGE_QUOTES * share // sum(shares), 1), MOST_QUOTES)
            yield Panel(title, total, [self._quote(*each) for each in candidates[:limit]])

    def first(self, cited: Cited, limit: int) -> list[Quote]:
        return [self._quote(*each) for each in self._candidates(cited)[:limit]]

    def _candidates(self, cited: Cited) -> list[tuple[int, np.ndarray | None]]:
        """Rows with the opinions to mark: those that the model is surest of, the newest first, and repeats last."""
        reviews, table = self._findings.reviews, self._opinions
        if cited.opinions is None or table is None:
            rows, scores = cited.rows, self._findings.confidence[cited.rows]
        else:
            rows, scores = table.row[cited.opinions], table.score[cited.opinions]
        newest = rows if reviews.dates is None else reviews.dates[rows].astype(np.int64).clip(min=0)
        rank = np.floor(scores.clip(max=0.99) * 10) * 2**32 + newest
        best = np.argpartition(-rank, min(_CANDIDATES, len(rank)) - 1)[:_CANDIDATES] if len(rank) else rows
        chosen = list(dict.fromkeys(rows[best[np.lexsort((best, -rank[best]))]].tolist()))
        firsts = {reviews.texts[row]: row for row in reversed(chosen)}.values()
        chosen = sorted(chosen, key=lambda row: row not in firsts)[:MOST_QUOTES]
        if table is None:
            return [(row, None) for row in chosen]
        if cited.opinions is None:
            return [(row, table.of_review(row)) for row in chosen]
        return [(row, cited.opinions[slice(*rows.searchsorted([row, row + 1]))].copy()) for row in chosen]

    def _quote(self, row: int, opinions: np.ndarray | None) -> Quote:
        reviews, table = self._findings.reviews, self._opinions
        marks = []
        if table is not None and opinions is not None:
            marks = sorted({(int(table.start[at]), int(table.end[at]), int(table.polarity[at])) for at in opinions})
        has_date = reviews.dates is not None and not np.isnat(reviews.dates[row])
        return Quote(
            excerpt(reviews.texts[row], marks),
            int(reviews.numbers[row]),
            str(reviews.dates[row]) if reviews.dates is not None and has_date else "",
            None if reviews.stars is None or np.isnan(reviews.stars[row]) else float(reviews.stars[row]),
            [name for names, codes in reviews.groups.values() if (name := names[codes[row]])],
        )


def excerpt(text: str, marks: list[tuple[int, int, int]]) -> list[tuple[str, int | None]]:
    """`text` in pieces, by sorted (start, end, polarity). Of a long one, the part around its first mark."""
    first = max(min(marks[0][0] - LONGEST_QUOTE // 4, len(text) - LONGEST_QUOTE), 0) if marks else 0
    last, position = first + LONGEST_QUOTE, first
    pieces: list[tuple[str, int | None]] = [("…" if first else "", None)]
    for start, end, polarity in marks:
        if position <= start < last:
            pieces += [(text[position:start], None), (text[start : min(end, last)], polarity)]
            position = end
    pieces.append((text[position:last] + ("…" if last < len(text) else ""), None))
    return [(_LINE_BREAK.sub(" ", piece), polarity) for piece, polarity in pieces if piece]
