"""BPE on thousands of texts at once, in NumPy: the ids of tokenizer.json, several times faster than its library.

No piece can span two characters that are never neighbours inside a token, so a text falls into short segments that
merge independently. Each round makes the best merge of every segment, as BPE would, until none has one left.
"""

import sys
from itertools import pairwise
from typing import Any

import numpy as np

from hf_ksent.runtime.plain import BLANKS, PLAIN_RANGES, PlainText, between

# A round costs as much as the library takes for a few texts, so it gets the last few and the longest segments.
FEWEST_PIECES, MOST_ROUNDS = 48, 32
SLOT_BITS = 18
GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)  # Fibonacci hashing
# In place of a pair's rank: the two cannot merge yet; the two can never be in one token.
NO_MERGE, BREAK = 2**30, 2**30 + 1


class _Pairs:
    """A hash table from two ids to a rank. The few keys that share a slot are found by bisection."""

    def __init__(self, ranks: dict[tuple[int, int], int]) -> None:
        keys = np.array([(left << 32) + right for left, right in ranks] + [sys.maxsize], np.int64)
        order = keys.argsort()
        self.keys, self.ranks = keys[order], np.array([*ranks.values(), NO_MERGE], np.int64)[order]
        slots = self._slots(self.keys)
        self.rows = np.zeros(2**SLOT_BITS, np.int32)
        self.rows[slots] = np.where(np.bincount(slots)[slots] > 1, -1, np.arange(len(slots)))

    @staticmethod
    def _slots(keys: np.ndarray) -> np.ndarray:
        return (keys.view(np.uint64) * GOLDEN_RATIO >> np.uint64(64 - SLOT_BITS)).view(np.int64)

    def rank(self, left: np.ndarray, right: np.ndarray, missing: int) -> np.ndarray:
        keys = (left << 32) + right
        rows = self.rows.take(self._slots(keys)).astype(np.int64)
        shared = (rows < 0).nonzero()[0]
        rows[shared] = self.keys.searchsorted(keys[shared])
        return (self.keys.take(rows) == keys) * (self.ranks.take(rows) - missing) + missing


class ArrayBPE:
    def __init__(self, model: dict[str, Any], end: int, plain: PlainText) -> None:
        vocab = model["vocab"]
        self.end, self.nothing = end, max(vocab.values()) + 1
        self.unusual = self.nothing + 1
        self.merged = np.array([vocab[left + right] for left, right in model["merges"]], np.int64)
        neighbours = {pair for left, right in model["merges"] for pair in pairwise(left + right)}
        self.pairs = _Pairs(
            {(vocab[left], vocab[right]): NO_MERGE for left, right in neighbours if left in vocab and right in vocab}
            | {(vocab[left], vocab[right]): rank for rank, (left, right) in enumerate(model["merges"])}
        )
        self.by_code = np.full(ord(PLAIN_RANGES[-1][1]) + 2, self.unusual, np.int64)  # the last is for all beyond
        unknown = vocab[model["unk_token"]]
        for first, last in map(tuple, PLAIN_RANGES):
            read = between(first, last).lower() if plain.lowercase else between(first, last)
            self.by_code[ord(first) : ord(last) + 1] = [vocab.get(character, unknown) for character in read]
        self.by_code[list(map(ord, BLANKS))] = self.nothing
        self.by_code[[min(ord(trigger), len(self.by_code) - 1) for trigger in plain.triggers]] = self.unusual

    def encode(self, texts: list[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """All the ids, how many each text has, and the rows whose ids are wrong: those are for the library."""
        codes = np.frombuffer((" ".join(texts) + " ").encode("utf-32-le", "surrogatepass"), "<u4")
        ends = (np.fromiter(map(len, texts), np.int64, len(texts)) + 1).cumsum() - 1
        ids = self.by_code.take(codes, mode="clip")
        unread = np.concatenate([(ids == self.unusual).nonzero()[0], self._merge(ids)])
        ids[ends] = self.end
        kept = (ids != self.nothing).nonzero()[0]
        return ids.take(kept), np.diff(kept.searchsorted(ends), prepend=-1), np.unique(ends.searchsorted(unread))

    def _merge(self, ids: np.ndarray) -> np.ndarray:
        """In place: a merge leaves its id on the left and nothing on the right. Returns places left unfinished."""
        ranks = self.pairs.rank(ids[:-1], ids[1:], missing=BREAK)  # of each piece with the next
        joined = ranks != BREAK
        joined[1:] |= joined[:-1].copy()
        places = joined.nonzero()[0]  # of the pieces in segments that may still merge
        ranks = ranks.take(places)
        for _ in range(MOST_ROUNDS):
            if len(places) < FEWEST_PIECES:
                break
            closes = ranks == BREAK
            bounds = np.concatenate([[0], closes.nonzero()[0] + 1])
            best = np.minimum.reduceat((ranks << 32) + np.arange(len(ranks)), bounds[:-1])  # the leftmost of equals
            merging = best < NO_MERGE << 32
            best = best.compress(merging)
            at = best & (2**32 - 1)
            ids[places.take(at)], ids[places.take(at + 1)] = self.merged.take(best >> 32), self.nothing
            ranks[at] = ranks.take(at + 1)

            stays = merging.take(closes.astype(np.int64).cumsum() - closes)  # `repeat` would hold up other threads
            stays[at + 1] = False
            staying = stays.nonzero()[0]
            left, right = np.concatenate([at - 1, at]), np.concatenate([at, at + 2])
            inside = (ranks.take(left) != BREAK).nonzero()[0]
            left, right = left.take(inside), right.take(inside)
            ranks[left] = self.pairs.rank(ids.take(places.take(left)), ids.take(places.take(right)), missing=NO_MERGE)
            places, ranks = places.take(staying), ranks.take(staying)
        return places
