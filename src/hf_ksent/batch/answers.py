"""What users are told of each text: a prediction, except that a blank, unreadable or doubtful text says so."""

from itertools import compress
from typing import Any

import numpy as np

from hf_ksent.core.errors import KsentError
from hf_ksent.core.labels import REGRESSION
from hf_ksent.core.results import UNCERTAIN, UNREADABLE
from hf_ksent.runtime.classifier import Classifier

Answer = dict[str, Any]
EVIDENCE_WORDS = 3


def check_threshold(threshold: float | None, classifier: Classifier) -> None:
    if threshold is not None and not 0 <= threshold <= 1:
        raise KsentError(f"The threshold {threshold:g} is not between 0 and 1. For 90%, pass `threshold=0.9`.")
    if threshold is not None and classifier.problem_type == REGRESSION:
        raise KsentError("This model predicts a number and has no confidence. Leave out `threshold`.")


def _evidence(spans: list[dict[str, Any]]) -> list[str]:
    """The words that speak most for the label, strongest first."""
    ranked = sorted((span for span in spans if span["weight"] > 0), key=lambda span: -span["weight"])
    return list(dict.fromkeys(span["text"] for span in ranked))[:EVIDENCE_WORDS]


def answer_texts(classifier: Classifier, texts: list[str], threshold: float | None, explain: bool) -> list[Answer]:
    """As `Classifier.predict`, but a text that is not judged has the score None and the label "" or "unreadable"."""
    results = classifier.results(texts)
    answers, judged = results.predictions(), results.judged
    for row in np.flatnonzero(results.unsure(threshold)).tolist():
        answers[row] |= {"label": UNCERTAIN, **({"labels": [UNCERTAIN]} if "labels" in answers[row] else {})}
    for row in np.flatnonzero(~judged).tolist():
        label, flag = ("", "blank") if results.blank[row] else (UNREADABLE, "unreadable")
        answers[row] = {"label": label, "score": None, flag: True}
    if explain:
        explanations = iter(classifier.explain(compress(texts, judged)))
        for answer, is_judged in zip(answers, judged, strict=True):
            answer["evidence"] = _evidence(next(explanations)["spans"]) if is_judged else []
    return answers


def caveats(blank: int, unreadable: int, truncated: int) -> list[str]:
    """What to tell the user of so many flagged texts."""
    sentences = [
        (blank, "blank text(s) got a blank label."),
        (unreadable, f"text(s) are mostly in a language that the model did not learn, and are marked '{UNREADABLE}'."),
        (truncated, "text(s) are longer than the model reads, and were judged by their start."),
    ]
    return [f"{count:,} {sentence}" for count, sentence in sentences if count]
