"""From tokens back to the user's own text: which stretch of it each token speaks for."""

import re
from bisect import bisect_right
from typing import Any, NamedTuple

NO_SPAN = -1  # the owner of [END], of a blank and of padding
UNLIMITED_LENGTH = 2**31  # transformers writes 1e30 for a tokenizer without a limit
_WORD = re.compile(r"\S+")
_SURROGATE = re.compile(r"[\ud800-\udfff]")

Span = tuple[int, int]


class Reading(NamedTuple):
    input_ids: list[int]
    spans: list[Span]  # in order, never empty or overlapping
    owners: list[int]  # for each token, an index into `spans`, or NO_SPAN
    truncated: bool


def read_texts(tokenizer: Any, texts: list[str], level: str) -> list[Reading]:
    limit = min(tokenizer.model_max_length, UNLIMITED_LENGTH)
    encoded = tokenizer(
        [_SURROGATE.sub("\ufffd", text) for text in texts],  # the tokenizer refuses half a pair
        truncation=True,
        max_length=limit + 1,  # one token too many gives a cut text away
        return_offsets_mapping=True,
        return_attention_mask=False,
    )
    readings = []
    for text, input_ids, offsets in zip(texts, encoded["input_ids"], encoded["offset_mapping"], strict=True):
        truncated = len(input_ids) > limit
        if truncated:
            last = -2 if offsets[-1][1] == 0 else -1  # a closing token stays
            del input_ids[last], offsets[last]
        spans = _words(text, offsets, truncated) if level == "word" else _tokens(text, offsets)
        starts = [start for start, _ in spans]
        # A morpheme that is not written (the 이 of 최고다) has an empty span, and joins the span it touches.
        owners = [
            NO_SPAN if end == 0 or text[start:end].isspace() else bisect_right(starts, start) - 1
            for start, end in offsets
        ]
        readings.append(Reading(input_ids, spans, owners, truncated))
    return readings


def _words(text: str, offsets: list[Span], truncated: bool) -> list[Span]:
    read = max(end for _, end in offsets) if truncated else len(text)
    return [word.span() for word in _WORD.finditer(text, 0, read)]


def _tokens(text: str, offsets: list[Span]) -> list[Span]:
    """Tokens that share a character, such as the jamo of a syllable or 보 + 었 in 봤, make one span."""
    spans: list[Span] = []
    for start, end in sorted(offsets):
        if not text[start:end].strip():
            continue
        if spans and start < spans[-1][1]:
            spans[-1] = (spans[-1][0], max(end, spans[-1][1]))
        else:
            spans.append((start, end))
    return spans
