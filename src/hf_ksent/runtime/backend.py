"""What a classifier needs from the code that runs its network."""

from collections.abc import Iterable
from typing import Any, NamedTuple, Protocol

import numpy as np

from hf_ksent.core.labels import MULTI_LABEL, REGRESSION
from hf_ksent.runtime.tokens import Batch, TextEncoder


class Description(NamedTuple):
    """All that is needed of a model, beside its network and its tokenizer.json."""

    labels: list[str]
    problem_type: str
    max_length: int
    input_length: int | None  # a CharCNN may read exactly this many tokens of every text
    morphemes: bool


class Backend(Protocol):
    description: Description
    encoder: TextEncoder
    token_budget: int  # positions in a batch

    def run(self, batches: list[Batch]) -> Iterable[np.ndarray]:
        """The logits (batch, labels) of each batch."""

    def checkpoint(self) -> tuple[Any, Any]:
        """The torch network and its tokenizer."""


def to_scores(logits: np.ndarray, problem_type: str) -> np.ndarray:
    """Softmax, a sigmoid for each label of a multi-label model, or a regression's values as they are."""
    if problem_type == REGRESSION:
        return logits
    if problem_type == MULTI_LABEL:
        return np.exp(-np.logaddexp(0, -logits))
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)
