"""Labelled texts, as every loader returns them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from hf_ksent.core.labels import SINGLE_LABEL, ProblemType


@dataclass(frozen=True)
class Examples:
    texts: list[str]
    targets: np.ndarray  # single-label: (rows,) indices into `labels`; otherwise (rows, labels) floats
    labels: list[str]
    problem_type: ProblemType = SINGLE_LABEL
    ids: list[str] | None = None
    notes: list[str] = field(default_factory=list)  # for the user: the columns taken, the rows left out and why

    def __len__(self) -> int:
        return len(self.texts)

    def take(self, rows: Sequence[int] | np.ndarray) -> Self:
        return replace(
            self,
            texts=[self.texts[row] for row in rows],
            targets=self.targets[np.asarray(rows, dtype=int)],
            ids=self.ids and [self.ids[row] for row in rows],
        )

    def split(self, share: float, seed: int) -> tuple[Self, Self]:
        """Training and validation rows, shuffled. Each class gives its share, and keeps a row to train on."""
        order = np.random.default_rng(seed).permutation(len(self))
        classes = self.targets[order] if self.problem_type == SINGLE_LABEL else np.zeros(len(self))
        held_out = np.zeros(len(self), dtype=bool)
        for value in np.unique(classes):
            members = np.flatnonzero(classes == value)
            held_out[members[: min(max(round(share * len(members)), 1), len(members) - 1)]] = True
        return self.take(order[~held_out]), self.take(order[held_out])
