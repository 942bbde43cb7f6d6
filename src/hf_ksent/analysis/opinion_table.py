"""The opinions of many reviews as a few arrays, and the complaints and praise that recur in them."""

from array import array
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property
from hashlib import blake2b
from typing import Any, NamedTuple

import numpy as np

from hf_ksent.analysis.phrases import RECURRING, Keys, Phrase, PhraseReader, leading_phrases
from hf_ksent.korean.stems import as_subject

POLARITIES = ("positive", "negative", "neutral")
POSITIVE, NEGATIVE, NEUTRAL = range(3)

_SAMPLE_TEXTS, _SAMPLE_CHARACTERS = 20_000, 500  # what the folding of words learns from
_CANDIDATES, _FORMS = 100, 25
_TELLING = 3  # a phrase is this many times commoner in opinions of its polarity than in those of the other
# The score that a phrase needs by itself, and its share of the opinions. Few fragments complain as 머리카락 does.
_SURE = {"verdict": 0.6, "fragment": 0.88}
_COMMON = {"verdict": 0.01, "fragment": 0.03}
# A fault's absence is praise (먼지가 없어요), and a noun of praise needs no help from its predicate (감동이 그래요).
_STILL_PRAISE = {NEGATIVE: "없어요", POSITIVE: "그래요"}


class Cited(NamedTuple):
    """The reviews behind a figure, and where it is about opinions, those opinions."""

    rows: np.ndarray
    opinions: np.ndarray | None = None


class Expression(NamedTuple):
    text: str
    cited: Cited


def _phrase_id(keys: Keys) -> int:
    """A number in place of the words, so that a million reviews need no dictionary of them."""
    return int.from_bytes(blake2b(" ".join(keys).encode(errors="replace"), digest_size=8).digest(), signed=True)


def _spread(count: int, most: int) -> list[int]:
    return np.linspace(0, count - 1, min(count, most)).astype(int).tolist()


def phrase_reader(texts: Sequence[str]) -> PhraseReader:
    return PhraseReader(texts[row][:_SAMPLE_CHARACTERS] for row in _spread(len(texts), _SAMPLE_TEXTS))


class OpinionCollector:
    """Takes reviews' opinions in order, and keeps some 25 bytes of each and 8 of each of its phrases."""

    def __init__(self, aspects: Sequence[str], reader: PhraseReader) -> None:
        self.aspects, self.reader = list(aspects), reader
        self._places = {name: place for place, name in enumerate(aspects)}
        self.fields, self.scores = array("i"), array("f")
        self.phrases = {POSITIVE: array("q"), NEGATIVE: array("q")}

    def add(self, row: int, opinions: list[dict[str, Any]]) -> None:
        for opinion in opinions:
            polarity = POLARITIES.index(opinion["label"])
            phrases = {} if polarity == NEUTRAL else self.reader.phrases(opinion["text"])
            aspect = self._places[opinion["aspect"]]
            self.fields.extend((row, aspect, polarity, opinion["start"], opinion["end"], len(phrases)))
            self.scores.append(opinion["score"])
            if phrases:
                self.phrases[polarity].extend(map(_phrase_id, phrases))


class OpinionTable:
    """Every array is (opinions,), in the order of the rows. `analyze` is asked whether a phrase alone is a verdict.

    It takes the phrases out of the collector, and keeps only the telling ones.
    """

    def __init__(
        self, collected: OpinionCollector, texts: Sequence[str], analyze: Callable[[list[str]], list[dict[str, Any]]]
    ) -> None:
        self.aspects, self._reader, self._texts, self._analyze = collected.aspects, collected.reader, texts, analyze
        fields = np.frombuffer(collected.fields, np.intc).reshape(-1, 6).T
        self.row, self.aspect, self.polarity, self.start, self.end, phrase_counts = fields
        self.score = np.frombuffer(collected.scores, np.float32)
        counted = {side: _counted(np.frombuffer(phrases, np.int64)) for side, phrases in collected.phrases.items()}
        totals = np.bincount(self.polarity, minlength=len(POLARITIES))
        self._telling = {}  # by polarity: each use of a telling phrase, as (its opinion, the phrase)
        for side, other in ((POSITIVE, NEGATIVE), (NEGATIVE, POSITIVE)):
            phrases = np.frombuffer(collected.phrases.pop(side), np.int64)
            kept = _is_in(phrases, _telling(*counted[side], *counted[other], totals[side], totals[other]))
            owners = np.flatnonzero(self.polarity == side).astype(np.int32)
            self._telling[side] = owners.repeat(phrase_counts[owners])[kept], phrases[kept]

    @cached_property
    def _by_aspect(self) -> list[np.ndarray]:
        return [np.flatnonzero(self.aspect == aspect).astype(np.int32) for aspect in range(len(self.aspects))]

    def about(self, aspect: int, polarity: int | None = None, rows: np.ndarray | None = None) -> Cited:
        """The opinions on an aspect: all, or those of one polarity, or in some reviews."""
        opinions = self._by_aspect[aspect]
        if polarity is not None:
            opinions = opinions[self.polarity[opinions] == polarity]
        if rows is not None:
            opinions = opinions[np.isin(self.row[opinions], rows, kind="table")]
        return self._cited(opinions)

    def of_review(self, row: int) -> np.ndarray:
        return np.arange(*self.row.searchsorted([row, row + 1]))

    def expressions(self, cited: Cited, limit: int) -> list[Expression]:
        """The commonest wordings of some opinions, which are all positive or all negative."""
        if cited.opinions is None or len(cited.rows) < RECURRING:
            return []
        polarity = int(self.polarity[cited.opinions[0]])
        owners, phrases = self._telling[polarity]
        wanted = np.isin(owners, cited.opinions, kind="table")
        owners, phrases = owners[wanted], phrases[wanted]
        distinct, counts = np.unique(phrases, return_counts=True)
        found: dict[Keys, tuple[Phrase, Cited]] = {}
        for phrase_id in distinct[np.argsort(-counts, kind="stable")[:_CANDIDATES]].tolist():
            uses = self._cited(owners[phrases == phrase_id])
            if len(uses.rows) >= max(RECURRING, len(cited.rows) * _COMMON["verdict"]):
                phrase = self._spelt(phrase_id, owners[phrases == phrase_id], uses.rows)
                found[phrase.keys] = phrase, uses
        # Words that only keep company with complaints, such as 치킨 or 먹었네요, are no complaint by themselves.
        candidates = [(phrase, role) for phrase, _ in found.values() if (role := self._reader.says(phrase))]
        verdicts = self._analyze([phrase.text for phrase, _ in candidates])
        meant = [
            phrase
            for (phrase, role), verdict in zip(candidates, verdicts, strict=True)
            if verdict["label"] == POLARITIES[polarity]
            and verdict["score"] >= _SURE[role]
            and len(phrase.rows) >= len(cited.rows) * _COMMON[role]
            and not self._is_topic(phrase, polarity)
        ]
        return [Expression(phrase.text, found[phrase.keys][1]) for phrase in leading_phrases(meant, limit)]

    def _is_topic(self, phrase: Phrase, polarity: int) -> bool:
        """Whether it is a noun that only names what is judged, as 고객센터 and 색감 do."""
        if len(phrase.keys) > 1 or not self._reader.is_noun(phrase.text):
            return False
        [verdict] = self._analyze([f"{as_subject(phrase.text)} {_STILL_PRAISE[polarity]}"])
        return verdict["label"] != POLARITIES[POSITIVE] or verdict["score"] < _SURE["verdict"]

    def _cited(self, opinions: np.ndarray) -> Cited:
        rows = self.row[opinions]
        return Cited(rows[np.diff(rows, prepend=-1) > 0], opinions)

    def _spelt(self, phrase_id: int, opinions: np.ndarray, rows: np.ndarray) -> Phrase:
        """A phrase's words, read again from some of its clauses."""
        forms: Counter[str] = Counter()
        for opinion in opinions[_spread(len(opinions), _FORMS)].tolist():
            phrases = self._reader.phrases(self._texts[self.row[opinion]][self.start[opinion] : self.end[opinion]])
            keys = next(keys for keys in phrases if _phrase_id(keys) == phrase_id)
            forms[phrases[keys]] += 1
        return Phrase(self._reader.best_form(forms), keys, rows)


def _counted(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """As `np.unique` with counts, on one copy of the values where it makes several."""
    ordered = np.sort(values)
    starts = np.flatnonzero(np.append(len(ordered) > 0, ordered[1:] != ordered[:-1]))
    return ordered[starts], np.diff(starts, append=len(ordered))


def _is_in(values: np.ndarray, ordered: np.ndarray) -> np.ndarray:
    """As `np.isin`, which would take several times the memory of `values` to sort them."""
    parts = np.array_split(values, len(values) // 1_000_000 + 1)
    return np.concatenate([ordered.searchsorted(part, "right") > ordered.searchsorted(part) for part in parts])


def _telling(
    phrases: np.ndarray, counts: np.ndarray, others: np.ndarray, other_counts: np.ndarray, total: int, other_total: int
) -> np.ndarray:
    """The phrases that recur on one side, and are rare on the other."""
    phrases, counts = phrases[counts >= RECURRING], counts[counts >= RECURRING]
    elsewhere, shared = np.zeros(len(phrases)), _is_in(phrases, others)
    elsewhere[shared] = other_counts[others.searchsorted(phrases[shared])]
    return phrases[counts * other_total >= _TELLING * elsewhere * total]
