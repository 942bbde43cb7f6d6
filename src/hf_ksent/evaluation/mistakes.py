"""The rows that a model gets wrong. Where it is surest, it is often the label that is at fault."""

from collections.abc import Callable
from typing import Any

import numpy as np

from hf_ksent.core.labels import MULTI_LABEL, REGRESSION
from hf_ksent.corpora.examples import Examples
from hf_ksent.evaluation.alignment import align
from hf_ksent.runtime.classifier import Classifier
from hf_ksent.tables.layout import Table


def find_mistakes(classifier: Classifier, examples: Examples) -> Table:
    """The surest first. A regression misses every row by something, so it lists them all, by the size of the error."""
    examples = align(examples, classifier.labels, classifier.problem_type)
    scores = classifier.scores(examples.texts)[:, [classifier.labels.index(label) for label in examples.labels]]
    gold, labels, measure = examples.targets, np.array(examples.labels), "confidence"
    written: Callable[[Any], Any]
    if examples.problem_type == REGRESSION:
        predicted, sizes, measure = scores, np.abs(scores - gold).max(axis=1), "error"
        written = lambda values: round(float(values[0]), 4) if len(values) == 1 else str(values.round(4))  # noqa: E731
    elif examples.problem_type == MULTI_LABEL:
        gold, predicted = gold > 0.5, scores > 0.5
        sizes = (np.maximum(scores, 1 - scores) * (predicted != gold)).max(axis=1)  # of the surest wrong answer
        written = lambda chosen: "|".join(labels[chosen])  # noqa: E731
    else:
        predicted, written = scores.argmax(axis=1), examples.labels.__getitem__
        sizes = scores.max(axis=1) * (predicted != gold)
    rows = [
        [examples.texts[row], written(gold[row]), written(predicted[row]), round(float(sizes[row]), 4)]
        for row in np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    ]
    return Table(["text", "label", "predicted", measure], lambda: iter(rows), len(rows))
