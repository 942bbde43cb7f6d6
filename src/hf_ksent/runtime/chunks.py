"""Checking the texts that a caller gives, and cutting them into portions that bound memory."""

import reprlib
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice, pairwise

import numpy as np

from hf_ksent.core.errors import KsentError

Texts = str | Iterable[str]

CHUNK_TEXTS, CHUNK_CHARACTERS = 8192, 1_000_000
FEWEST_SHARED_CHARACTERS = 16_000  # less is done before a thread has paid for itself


def _refuse(chunk: list, first: int) -> KsentError:
    index, value = next(pair for pair in enumerate(chunk, first) if not isinstance(pair[1], str))
    return KsentError(
        f"texts[{index}] is {reprlib.repr(value)}, not a string. Drop missing values, and convert others with str()."
    )


def chunks(texts: Texts, shares: int = 1) -> Iterator[list[str]]:
    """The texts in order. Where there are enough, the chunks come in `shares` of like size, for threads to take."""
    if isinstance(texts, str):
        texts = [texts]
    # A table or a dictionary would give its keys, and bytes their numbers.
    if not isinstance(texts, Iterable) or isinstance(texts, bytes | Mapping) or getattr(texts, "ndim", 1) != 1:
        raise KsentError(f"The texts are a {type(texts).__name__}. Give a string, a list of strings or one column.")
    remaining, done = iter(texts), 0
    while chunk := list(islice(remaining, CHUNK_TEXTS * shares)):
        if not all(issubclass(kind, str) for kind in set(map(type, chunk))):
            raise _refuse(chunk, done)
        done += len(chunk)
        lengths = np.fromiter(map(len, chunk), np.int64, len(chunk)).cumsum()
        size = min(max(lengths[-1] // shares + 1, FEWEST_SHARED_CHARACTERS), CHUNK_CHARACTERS)
        cuts = np.flatnonzero(np.diff(lengths // size)) + 1
        yield from (chunk[start:end] for start, end in pairwise([0, *cuts.tolist(), len(chunk)]))
