"""Matching the labels of data to those of a model, by name."""

from dataclasses import replace

import numpy as np

from hf_ksent.core.errors import KsentError
from hf_ksent.core.labels import MULTI_LABEL, REGRESSION, SINGLE_LABEL
from hf_ksent.corpora.examples import Examples

TASK_NAMES = {SINGLE_LABEL: "single-label", MULTI_LABEL: "multi-label", REGRESSION: "regression"}
LABELS_SHOWN = 50


def with_labels(examples: Examples, labels: list[str]) -> Examples:
    """The same rows with their targets in the order of `labels`, which must hold every single-label class."""
    if examples.problem_type == SINGLE_LABEL:
        indices = np.array([labels.index(label) for label in examples.labels])
        return replace(examples, targets=indices[examples.targets], labels=labels)
    if examples.problem_type == REGRESSION and len(examples.labels) == len(labels) == 1:  # only a column's title
        return replace(examples, labels=labels)
    columns = dict(zip(examples.labels, examples.targets.T, strict=True))
    absent = np.zeros(len(examples), dtype=examples.targets.dtype)
    return replace(examples, targets=np.stack([columns.get(label, absent) for label in labels], axis=1), labels=labels)


def _listed(labels: list[str]) -> str:
    more = f" and {len(labels) - LABELS_SHOWN} more" if len(labels) > LABELS_SHOWN else ""
    return f"{[label[:40] for label in labels[:LABELS_SHOWN]]}{more}"


def align(examples: Examples, labels: list[str], problem_type: str) -> Examples:
    """`examples` in a model's terms. Single-label data gets all of the model's labels; other data keeps its own."""
    if examples.problem_type != problem_type:
        raise KsentError(
            f"The data is {TASK_NAMES[examples.problem_type]} with {_listed(examples.labels)}, but the model is for "
            f"another task, with {_listed(labels)}. Pass `labels` or `label_column`, or use another model."
        )
    if problem_type == REGRESSION and len(examples.labels) == len(labels) == 1:
        return with_labels(examples, labels)
    if not set(examples.labels) <= set(labels):
        raise KsentError(
            f"The data has the labels {_listed(examples.labels)}, but the model has {_listed(labels)}. "
            "Rename them in the data, name another column with `label_column`, or fine-tune with ksent train --init."
        )
    kept = [label for label in labels if problem_type == SINGLE_LABEL or label in examples.labels]
    return with_labels(examples, kept)
