"""What a classifier needs from the code that runs its network."""

from pathlib import Path
from typing import Any, NamedTuple, Protocol, Self

import numpy as np

from hf_ksent.core.bundled import BUNDLED_MODELS
from hf_ksent.core.errors import KsentError
from hf_ksent.runtime.locating import is_hub_id, model_folder
from hf_ksent.runtime.saved import SavedModel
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


class Origin(NamedTuple):
    """What names a saved model, in any process."""

    model: str | Path
    revision: str | None
    fingerprint: str

    @classmethod
    def of(cls, model: str | Path, saved: SavedModel) -> Self:
        if is_hub_id(model):
            return cls(model, saved.folder.name, saved.fingerprint)  # the Hub's cache names a folder by its commit
        return cls(model if model in BUNDLED_MODELS else saved.folder.resolve(), None, saved.fingerprint)

    def open(self) -> SavedModel:
        saved = SavedModel(model_folder(self.model, self.revision), str(self.model))
        if saved.fingerprint != self.fingerprint:
            raise KsentError(f"The model {self.model} has changed since this classifier was loaded. Load it again.")
        return saved


class Backend(Protocol):
    description: Description
    encoder: TextEncoder
    token_budget: int  # positions in a batch

    def threads(self) -> int:
        """How many threads should call `run` at once."""

    def run(self, batches: list[Batch]) -> list[np.ndarray]:
        """The logits (batch, labels) of each batch."""

    def run_one(self, ids: list[int]) -> np.ndarray:
        """The logits (labels,) of one text."""

    def checkpoint(self) -> tuple[Any, Any]:
        """The torch network and its tokenizer."""
