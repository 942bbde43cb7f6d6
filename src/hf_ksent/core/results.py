"""What a model said of some texts. Python, the command line, files, reports and the server all read it from here."""

import math
from dataclasses import dataclass
from itertools import compress
from typing import Any, Self

import numpy as np

from hf_ksent.core.labels import MULTI_LABEL, REGRESSION

# What stands in place of a label.
UNCERTAIN, UNREADABLE = "uncertain", "unreadable"
FLAGS = ("blank", "unreadable", "truncated")


def to_scores(logits: np.ndarray, problem_type: str) -> np.ndarray:
    """Softmax, a sigmoid for each label of a multi-label model, or a regression's values as they are."""
    if problem_type == REGRESSION:
        return logits
    if problem_type == MULTI_LABEL:
        return np.exp(-np.logaddexp(0, -logits))
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


@dataclass(frozen=True)
class Results:
    """Every array has a row for each text. A blank or unreadable text has scores too, but they are only a guess."""

    labels: list[str]
    problem_type: str
    logits: np.ndarray  # (texts, labels)
    blank: np.ndarray
    unreadable: np.ndarray  # mostly in a script that the model did not learn
    truncated: np.ndarray

    @classmethod
    def join(cls, parts: list[Self]) -> Self:
        if len(parts) == 1:
            return parts[0]
        arrays = (np.concatenate([getattr(part, name) for part in parts]) for name in ("logits", *FLAGS))
        return cls(parts[0].labels, parts[0].problem_type, *arrays)

    def __getitem__(self, rows: slice) -> Self:
        flags = self.blank[rows], self.unreadable[rows], self.truncated[rows]
        return type(self)(self.labels, self.problem_type, self.logits[rows], *flags)

    def __len__(self) -> int:
        return len(self.logits)

    @property
    def scores(self) -> np.ndarray:
        """(texts, labels)"""
        return to_scores(self.logits, self.problem_type)

    @property
    def best(self) -> np.ndarray:
        """The index of each text's likeliest label."""
        return self.logits.argmax(axis=1)

    @property
    def confidence(self) -> np.ndarray:
        """The score of that label."""
        return self.scores.max(axis=1)

    @property
    def judged(self) -> np.ndarray:
        """The texts that get a label."""
        return ~(self.blank | self.unreadable)

    @property
    def has_label(self) -> np.ndarray:
        """(texts, labels): the best label, or all above one half for a multi-label model. None for an unjudged text."""
        chosen = (
            self.logits > 0 if self.problem_type == MULTI_LABEL else np.eye(len(self.labels), dtype=bool)[self.best]
        )
        return chosen & self.judged[:, None]

    def unsure(self, threshold: float | None) -> np.ndarray:
        """The judged texts whose confidence is below `threshold`."""
        return self.judged & (self.confidence.astype(float) < (-np.inf if threshold is None else threshold))

    def predictions(self) -> list[dict[str, Any]]:
        """As `Classifier.predict` gives them: a flag appears only where it is true."""
        labels = self.labels
        pairs = zip(self.best.tolist(), self.confidence.tolist(), strict=True)
        predictions: list[dict[str, Any]] = [{"label": labels[index], "score": score} for index, score in pairs]
        if self.problem_type == MULTI_LABEL:
            for prediction, row in zip(predictions, (self.logits > 0).tolist(), strict=True):
                prediction["labels"] = list(compress(labels, row))
        for flag in FLAGS:
            for row in getattr(self, flag).nonzero()[0].tolist():
                predictions[row][flag] = True
        return predictions


def one_prediction(labels: list[str], logits: list[float], blank: bool, truncated: bool) -> dict[str, Any]:
    """`Results.predictions` of one readable text under a single-label model, in plain Python."""
    best = max(logits)
    prediction = {"label": labels[logits.index(best)], "score": 1 / sum([math.exp(logit - best) for logit in logits])}
    if blank or truncated:
        prediction["blank" if blank else "truncated"] = True
    return prediction
