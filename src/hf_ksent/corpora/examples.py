"""Labelled texts, as every loader returns them."""

import hashlib
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from hf_ksent.core.labels import SINGLE_LABEL, ProblemType


def wording(text: str) -> str:
    """The same for two copies of a text that were spaced, quoted or composed differently."""
    return " ".join(unicodedata.normalize("NFC", text).replace('"', "").split())


def hashed_share(text: str, salt: str) -> float:
    """A number from 0 to 1 that depends on the text's wording alone, whatever else its file holds."""
    digest = hashlib.sha256(f"{salt}\0{wording(text)}".encode(errors="surrogatepass")).digest()
    return int.from_bytes(digest[:8]) / 2**64


@dataclass(frozen=True)
class Examples:
    texts: list[str]
    targets: np.ndarray  # single-label: (rows,) indices into `labels`; otherwise (rows, labels) floats
    labels: list[str]
    problem_type: ProblemType = SINGLE_LABEL
    ids: list[str] | None = None
    notes: list[str] = field(default_factory=list)  # for the user: the columns taken, the rows left out and why
    label_column: str | None = None

    def __len__(self) -> int:
        return len(self.texts)

    def take(self, rows: Sequence[int] | np.ndarray) -> Self:
        return replace(
            self,
            texts=[self.texts[row] for row in rows],
            targets=self.targets[np.asarray(rows, dtype=int)],
            ids=self.ids and [self.ids[row] for row in rows],
        )

    def beside(self, other: Self) -> Self:
        """These rows, with the sorted labels of both sets where the two differ."""
        if self.labels == other.labels:
            return self
        labels = sorted({*self.labels, *other.labels})
        places = np.array([labels.index(label) for label in self.labels])
        targets = (
            places[self.targets] if self.problem_type == SINGLE_LABEL else self.targets @ np.eye(len(labels))[places]
        )
        return replace(self, targets=targets, labels=labels)

    def split_by_hash(self, share: float, seed: int) -> tuple[Self, Self]:
        """Training and validation rows. A row stays on its side when others are added, and so do all its copies."""
        held_out = np.array([hashed_share(key, f"validation {seed}") < share for key in self.ids or self.texts], bool)
        return self.take(np.flatnonzero(~held_out)), self.take(np.flatnonzero(held_out))

    def split(self, share: float, seed: int) -> tuple[Self, Self]:
        """Training and validation rows, shuffled. Each class gives its share, and keeps a row to train on."""
        order = np.random.default_rng(seed).permutation(len(self))
        classes = self.targets[order] if self.problem_type == SINGLE_LABEL else np.zeros(len(self))
        held_out = np.zeros(len(self), dtype=bool)
        for value in np.unique(classes):
            members = np.flatnonzero(classes == value)
            held_out[members[: min(max(round(share * len(members)), 1), len(members) - 1)]] = True
        return self.take(order[~held_out]), self.take(order[held_out])
