"""Cross-validation, where the validation rows are too few to weigh the network against the linear path."""

from typing import NamedTuple

import numpy as np

from hf_ksent.core.labels import SINGLE_LABEL
from hf_ksent.corpora.examples import Examples, wording
from hf_ksent.training.batches import Rows
from hf_ksent.training.preparation import Prepared

FOLDS = 3
ENOUGH_HELD_OUT = 250


class Fold(NamedTuple):
    held_out: np.ndarray  # (training rows,) booleans
    logits: np.ndarray  # (shares of the start, held-out rows, labels), of a network that learnt from the others


def choose_folds(train: Examples, validation_rows: int, seed: int) -> list[np.ndarray]:
    """As many folds as it takes to hold out enough rows. Each has its share of each class, and all copies of a text."""
    order = np.random.default_rng(seed).permutation(len(train))
    if train.problem_type == SINGLE_LABEL:
        order = order[np.argsort(train.targets[order], kind="stable")]
    texts = list(map(wording, train.texts))
    fold_of = {text: index % FOLDS for index, text in enumerate(dict.fromkeys(texts[row] for row in order))}
    if len(fold_of) < FOLDS:
        return []
    folds = np.array([fold_of[text] for text in texts])
    needed = (fold for fold in range(FOLDS) if validation_rows + np.count_nonzero(folds < fold) < ENOUGH_HELD_OUT)
    return [folds == fold for fold in needed]


def without_fold(prepared: Prepared, held_out: np.ndarray) -> Prepared:
    """A run that validates on the fold, and trains on no row with one of its texts."""
    rows, held = prepared.rows, prepared.train.take(np.flatnonzero(held_out))
    texts = set(held.texts)
    kept = [row for row, text in enumerate(rows.texts) if text not in texts] or list(range(len(rows)))
    return prepared._replace(
        rows=Rows([rows.texts[row] for row in kept], rows.targets[kept], rows.tokenizer, rows.perturb, rows.seed),
        validation_rows=Rows(held.texts, held.targets, rows.tokenizer),
        validation=held,
    )
