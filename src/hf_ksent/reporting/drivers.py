"""For a model that gives labels and no opinions: the words that decided each label, read off explanations."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from hf_ksent.analysis.phrases import RECURRING, Phrase, count_phrases, leading_phrases
from hf_ksent.core.errors import has_full_package
from hf_ksent.runtime.classifier import Classifier

logger = logging.getLogger(__name__)

MOST_EXPLAINED = 3000
_PHRASES, _WORDS = 6, 12
_EXAMPLE_LENGTH = 50  # characters: enough to give the context, little enough to be read


@dataclass(frozen=True)
class Drivers:
    """What decided the reviews of one label."""

    label: int
    explained: list[int]  # rows
    phrases: list[tuple[Phrase, Any]]  # each with the explanation of an example
    words: list[Phrase]
    recurring: list[Phrase]

    def commonest_in(self, rows: np.ndarray) -> Phrase | None:
        inside = [
            Phrase(each.text, each.keys, each.rows[np.isin(each.rows, rows, kind="table")]) for each in self.recurring
        ]
        return next(iter(leading_phrases([each for each in inside if len(each.rows) >= RECURRING], 1)), None)


def find_drivers(
    classifier: Classifier, texts: Sequence[str], has_label: np.ndarray, labels: list[int], method: str | None
) -> list[Drivers]:
    """From a seeded sample of each label's reviews."""
    if not has_full_package():
        logger.info("The report leaves out the words that decided, since explanations need the full hf_ksent package.")
        return []
    shuffled = (np.random.default_rng(0).permutation(np.flatnonzero(has_label[:, label])) for label in labels)
    samples = (sorted(rows[: MOST_EXPLAINED // len(labels)].tolist()) for rows in shuffled)
    return [
        _drivers(classifier, texts, rows, label, method) for label, rows in zip(labels, samples, strict=True) if rows
    ]


def _drivers(classifier: Classifier, texts: Sequence[str], rows: list[int], label: int, method: str | None) -> Drivers:
    explained = classifier.explain([texts[row] for row in rows], method=method, label=classifier.labels[label])
    explanations = dict(zip(rows, explained, strict=True))
    phrases = [phrase for phrase in count_phrases(explanations) if len(phrase.rows) >= RECURRING]
    # A word that would not get the label by itself only kept company with those that do.
    alone = classifier.results([phrase.text for phrase in phrases]).has_label[:, label]
    phrases = [phrase for phrase, is_meant in zip(phrases, alone, strict=True) if is_meant]
    quoted: set[str] = set()

    def example(phrase: Phrase) -> Any:
        """A review not quoted yet, of which the model is sure, and of a handy length."""
        chosen = min(
            (explanations[row] for row in phrase.rows.tolist()),
            key=lambda each: (each.text in quoted, each["score"] < 0.9, abs(len(each.text) - _EXAMPLE_LENGTH)),
        )
        quoted.add(chosen.text)
        return chosen

    leading = [(phrase, example(phrase)) for phrase in leading_phrases(phrases, _PHRASES)]
    return Drivers(label, rows, leading, [phrase for phrase in phrases if len(phrase.keys) == 1][:_WORDS], phrases)
