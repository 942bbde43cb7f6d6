"""Texts to token ids and padded batches, with tokenizers and NumPy alone."""

import json
import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from tokenizers import Tokenizer

from hf_ksent.core.errors import require
from hf_ksent.runtime.scripts import Literacy, learnt_scripts

Splitter = Callable[[list[str]], list[list[str]]]

SURROGATE = re.compile(r"[\ud800-\udfff]")
# Characters that NFC leaves alone in any context, and that Python and Rust lower-case alike: Latin-1, punctuation,
# symbols, kana, Hangul, Hanja, full-width forms and emoji. None is white space but the first four.
PLAIN = (
    r"\t\n\r -~\xa1-\xff\u200b-\u2027\u2030-\u205e\u2190-\u2328\u2460-\u27bf\u3001-\u3029\u3041-\u3096\u30a1-\u30ff"
    r"\u3131-\u318e\u4e00-\u9fff\uac00-\ud7a3\ufe0f\uff01-\uff5e\U0001f300-\U0001faff"
)
ALL_PLAIN = re.compile(f"[{PLAIN}]*")
BLANKS, END_MARK = " \t\n\r", "\0"
TEXTS_JOINED = 32


class Batch(NamedTuple):
    rows: np.ndarray  # (batch,): which texts these are
    input_ids: np.ndarray  # (batch, tokens)
    attention_mask: np.ndarray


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
    analyses = _kiwi().tokenize([unicodedata.normalize("NFC", text) for text in texts])
    return [[morpheme.form for morpheme in analysis] for analysis in analyses]


class PlainBPE:
    """Our BPE tokenizer on plain texts, without the normalizer and the splitter, where Rust spends most of its time.

    A blank becomes a token that no merge uses, so pieces stop at it just as they do at a split, and it is dropped
    afterwards. The end token has a character too, so that many texts go through as one string.
    """

    def __init__(self, spec: dict[str, Any], end: int) -> None:
        self.end, self.blank = end, max(spec["model"]["vocab"].values()) + 1
        self.lowercase = spec["normalizer"]["type"] != "NFC"
        vocab = {**spec["model"]["vocab"], **dict.fromkeys(BLANKS, self.blank), END_MARK: end}
        merges = [pair for pair in spec["model"]["merges"] if END_MARK not in "".join(pair)]
        self.tokenizer = Tokenizer.from_str(json.dumps({"model": {**spec["model"], "vocab": vocab, "merges": merges}}))

    @staticmethod
    def suits(spec: dict[str, Any]) -> bool:
        nfc, model = {"type": "NFC"}, spec["model"]
        options = ("dropout", "continuing_subword_prefix", "end_of_word_suffix", "fuse_unk", "ignore_merges")
        return (
            spec["normalizer"] in (nfc, {"type": "Sequence", "normalizers": [nfc, {"type": "Lowercase"}]})
            and spec["pre_tokenizer"] == {"type": "WhitespaceSplit"}
            and model["type"] == "BPE"
            and not any(model.get(option) for option in options)
            and all(token["special"] for token in spec["added_tokens"])
        )

    def encode(self, texts: list[str]) -> tuple[np.ndarray, np.ndarray]:
        """All the ids, and how many each text has."""
        groups = [END_MARK.join(texts[at : at + TEXTS_JOINED]) + END_MARK for at in range(0, len(texts), TEXTS_JOINED)]
        encodings = self.tokenizer.encode_batch_fast([group.lower() for group in groups] if self.lowercase else groups)
        ids = np.fromiter(chain.from_iterable(encoding.ids for encoding in encodings), np.int64)
        ids = ids[ids != self.blank]
        return ids, np.diff(np.flatnonzero(ids == self.end), prepend=-1)


class TextEncoder:
    """Gives the ids of the tokenizer whose tokenizer.json is `spec`. `split` finds morphemes, where it reads those."""

    def __init__(self, spec: str, split: Splitter | None = None) -> None:
        self.split = split
        self.tokenizer = Tokenizer.from_str(spec)
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        self.tokenizer.encode_special_tokens = True  # a literal [PAD] is text
        parsed, closing = json.loads(spec), self.tokenizer.encode("").ids
        suited = split is None and len(closing) == 1 and PlainBPE.suits(parsed)
        self.literacy = Literacy(learnt_scripts(parsed["model"]))
        self.plain = PlainBPE(parsed, end=closing[0]) if suited else None

    def encode(self, texts: list[str]) -> TokenRows:
        if self.plain is None:
            ids, lengths = self._encode_any(texts)
            return TokenRows(ids, lengths.cumsum() - lengths, lengths)
        is_plain = np.fromiter(map(bool, map(ALL_PLAIN.fullmatch, texts)), bool, len(texts))
        plain, others = np.flatnonzero(is_plain), np.flatnonzero(~is_plain)
        parts = (
            self.plain.encode([texts[row] for row in plain.tolist()]),
            self._encode_any([texts[row] for row in others.tolist()]),
        )
        ids, lengths = map(np.concatenate, zip(*parts, strict=True))
        places = np.concatenate([plain, others]).argsort(kind="stable")
        return TokenRows(ids, (lengths.cumsum() - lengths)[places], lengths[places])

    def _encode_any(self, texts: list[str]) -> tuple[np.ndarray, np.ndarray]:
        texts = [SURROGATE.sub("\ufffd", text) for text in texts]  # Rust takes only valid Unicode
        inputs = texts if self.split is None else self.split(texts)
        rows = [row.ids for row in self.tokenizer.encode_batch_fast(inputs, is_pretokenized=self.split is not None)]
        return np.fromiter(chain.from_iterable(rows), np.int64), np.fromiter(map(len, rows), np.int64)
