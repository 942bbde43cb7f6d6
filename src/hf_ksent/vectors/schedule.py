"""How long to train vectors on a corpus of a given size, and how to tell that it was not long enough."""

import math

import numpy as np

MIN_COUNTS = {50_000: 5, 10_000: 3, 2_000: 2, 0: 1}  # from this many tokens up
FEWEST_EPOCHS, MOST_EPOCHS = 5, 300
EPOCHS_SCALE = 10_000
COMMON_WORDS = 300


def default_min_count(tokens: int) -> int:
    """A rare word's vector is noise that crowds out real neighbours, but a small corpus has few other words."""
    return next(count for least, count in MIN_COUNTS.items() if tokens >= least)


def default_epochs(tokens: int, method: str) -> int:
    """Vectors first move together and only then apart, which takes a small corpus many passes."""
    # CBOW makes one update for a window, where the others make one for each word in it.
    scale = EPOCHS_SCALE * (2 if method == "cbow" else 1)
    return min(max(round(scale / math.sqrt(max(tokens, 1))), FEWEST_EPOCHS), MOST_EPOCHS)


def has_collapsed(matrix: np.ndarray) -> bool:
    """Whether the first rows, the commonest words, point one way and can hardly be told from their neighbours.

    Rare words would mislead: they bunch in good vectors, and keep their random start in bad ones.
    """
    common = matrix[:COMMON_WORDS]
    if len(common) < 2:
        return False
    units = common / np.linalg.norm(common, axis=1, keepdims=True).clip(min=1e-12)
    cosines = (units @ units.T)[~np.eye(len(units), dtype=bool)].reshape(len(units), -1)  # (words, other words)
    # Close neighbours alone are no sign, since short vectors always have them.
    return bool(cosines.mean() > 0.5 and np.median(cosines.max(axis=1)) > 0.95)
