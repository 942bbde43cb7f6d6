"""Texts to token ids and padded batches, with tokenizers and NumPy alone."""

import json
import re
import threading
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import chain
from typing import Any, NamedTuple, Self

import numpy as np
from tokenizers import Tokenizer

from hf_ksent.core.errors import require
from hf_ksent.runtime.bpe import ArrayBPE
from hf_ksent.runtime.plain import PlainText
from hf_ksent.runtime.scripts import Literacy, learnt_scripts

Splitter = Callable[[list[str]], list[list[str]]]

SURROGATE = re.compile(r"[\ud800-\udfff]")
FEWEST_FOR_ARRAYS = 64  # texts: below it, NumPy's cost for each call outweighs its speed
_KIWI_TURN = threading.Lock()


class Batch(NamedTuple):
    rows: np.ndarray  # (batch,): which texts these are
    input_ids: np.ndarray  # (batch, tokens)
    attention_mask: np.ndarray

    @classmethod
    def of_one(cls, ids: list[int]) -> Self:
        return cls(np.zeros(1, np.int64), np.array([ids], np.int64), np.ones((1, len(ids)), np.int64))


@dataclass(frozen=True)
class TokenRows:
    """Text i is `ids[starts[i] : starts[i] + lengths[i]]`: all of it, with its end token."""

    ids: np.ndarray
    starts: np.ndarray
    lengths: np.ndarray

    def batches(self, max_length: int, budget: int, min_width: int = 1) -> Iterator[Batch]:
        """Texts of like length, cut at `max_length`, in batches of at most `budget` positions, or of one text.

        A network of fixed input length pads each text itself, so each counts for at least `min_width`.
        """
        lengths = np.minimum(self.lengths, max_length)
        order = np.argsort(-lengths, kind="stable")
        first = 0
        while first < len(order):
            width = int(lengths[order[first]])
            rows = order[first : first + max(budget // max(width, min_width), 1)]
            # Past this much padding, another batch is cheaper.
            padding = (max(width, min_width) - np.maximum(lengths[rows], min_width)).cumsum()
            rows = rows[: padding.searchsorted(budget // 8, "right")]
            first += len(rows)
            starts, positions = self.starts[rows], np.arange(width)
            mask = (positions < lengths[rows, None]).astype(np.int64)
            input_ids = self.ids.take(starts[:, None] + positions, mode="clip") * mask
            if width == max_length:  # a cut text still closes with its end token
                input_ids[np.arange(len(rows)), lengths[rows] - 1] = self.ids[starts + self.lengths[rows] - 1]
            yield Batch(rows, input_ids, mask)


@cache
def _kiwi() -> Any:
    return require("kiwipiepy", "kiwi").Kiwi()


def kiwi_morphemes(texts: list[str]) -> list[list[str]]:
    """As the tokenizer class splits them, without importing transformers."""
    with _KIWI_TURN:
        analyses = list(_kiwi().tokenize([unicodedata.normalize("NFC", text) for text in texts]))
    return [[morpheme.form for morpheme in analysis] for analysis in analyses]


def _flatten(rows: list[list[int]]) -> tuple[np.ndarray, np.ndarray]:
    return np.fromiter(chain.from_iterable(rows), np.int64), np.fromiter(map(len, rows), np.int64)


class TextEncoder:
    """Gives the ids of the tokenizer whose tokenizer.json is `spec`. `split` finds morphemes, where it reads those."""

    def __init__(self, spec: str, split: Splitter | None = None, further_scripts: Iterable[str] = ()) -> None:
        self.spec, self.split = spec, split
        self.tokenizer = Tokenizer.from_str(spec)
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        self.tokenizer.encode_special_tokens = True  # a literal [PAD] is text
        parsed, self.closing = json.loads(spec), self.tokenizer.encode("").ids
        self.literacy = Literacy(learnt_scripts(parsed["model"]).union(further_scripts))
        self.plain = PlainText.of(parsed) if split is None and len(self.closing) == 1 else None
        self._is_plain = self.plain and self.plain.pattern().fullmatch
        self._pieces = self.tokenizer.model.tokenize

    @cached_property
    def arrays(self) -> ArrayBPE | None:
        """Built on first use, which a few texts never come to."""
        return self.plain and ArrayBPE(json.loads(self.spec)["model"], self.closing[0], self.plain)

    def library_ids(self, texts: list[str]) -> list[list[int]]:
        texts = [SURROGATE.sub("\ufffd", text) for text in texts]  # Rust takes only valid Unicode
        inputs = texts if self.split is None else self.split(texts)
        return [row.ids for row in self.tokenizer.encode_batch_fast(inputs, is_pretokenized=self.split is not None)]

    def ids(self, text: str) -> list[int]:
        if self.plain and self._is_plain and self._is_plain(text):
            words = (text.lower() if self.plain.lowercase else text).split()
            return [piece.id for word in words for piece in self._pieces(word)] + self.closing
        return self.library_ids([text])[0]

    def encode(self, texts: list[str]) -> TokenRows:
        if len(texts) < FEWEST_FOR_ARRAYS or self.arrays is None:
            ids, lengths = _flatten(list(map(self.ids, texts)) if self.plain else self.library_ids(texts))
            return TokenRows(ids, lengths.cumsum() - lengths, lengths)
        ids, lengths, unread = self.arrays.encode(texts)
        starts = lengths.cumsum() - lengths
        further_ids, further = _flatten([self.ids(texts[row]) for row in unread.tolist()])
        starts[unread], lengths[unread] = len(ids) + further.cumsum() - further, further
        return TokenRows(np.concatenate([ids, further_ids]), starts, lengths)
