"""What a classifier needs from the code that runs its network."""

from collections.abc import Iterable
from typing import Any, NamedTuple, Protocol

import numpy as np

from hf_ksent.core.errors import KsentError
from hf_ksent.runtime.tokens import Batch, TextEncoder


class NotExportable(KsentError):
    """The model is sound, but runs only in torch."""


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
