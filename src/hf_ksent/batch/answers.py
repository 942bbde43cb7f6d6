"""What users are told of each text: a prediction, except that a blank text gets none and a doubtful one says so."""

from typing import Any

from hf_ksent.core.errors import KsentError
from hf_ksent.core.labels import MULTI_LABEL, REGRESSION
from hf_ksent.runtime.classifier import Classifier
from hf_ksent.tables.cells import is_blank

Answer = dict[str, Any]
UNCERTAIN = "uncertain"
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
    """As `Classifier.predict`. A blank text has the label "" and the score None."""
    blank = list(map(is_blank, texts))
    filled = [text for text, skip in zip(texts, blank, strict=True) if not skip]
    answers = classifier.predict(filled)
    if explain:
        for answer, explanation in zip(answers, classifier.explain(filled), strict=True):
            answer["evidence"] = _evidence(explanation["spans"])
    if threshold is not None:
        doubt = {"label": UNCERTAIN, **({"labels": [UNCERTAIN]} if classifier.problem_type == MULTI_LABEL else {})}
        answers = [{**answer, **doubt} if answer["score"] < threshold else answer for answer in answers]
    nothing: Answer = {"label": "", "score": None, **({"evidence": []} if explain else {})}
    given = iter(answers)
    return [dict(nothing) if skip else next(given) for skip in blank]
