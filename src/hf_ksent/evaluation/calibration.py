"""Temperature scaling (Guo et al. 2017), so that a score of 0.9 is right nine times in ten."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_expit, log_softmax

TEMPERATURE_BOUNDS = (0.2, 20.0)


def fit_temperature(logits: np.ndarray, targets: np.ndarray, with_bias: bool = False) -> tuple[float, np.ndarray]:
    """The temperature and the bias per label that make `logits / temperature + bias` fit `targets` best.

    `targets` are class ids (rows,), or multi-hot (rows, labels). The bias is zero unless asked for: it undoes a
    training set whose classes are balanced otherwise than the validation set's.
    """
    rows, labels = logits.shape
    single_label = targets.ndim == 1
    # Platt's smoothing: a small validation set with no mistake in it must not teach certainty.
    smoothing = 2 / (rows + 2)
    hot = np.eye(labels)[targets] if single_label else targets
    wanted = (1 - smoothing) * hot + smoothing / (labels if single_label else 2)

    def loss(parameters: np.ndarray) -> float:
        scaled = logits.astype(np.float64) / parameters[0] + (parameters[1:] if with_bias else 0)
        if single_label:
            return -(wanted * log_softmax(scaled, axis=1)).sum() / rows
        return -(wanted * log_expit(scaled) + (1 - wanted) * log_expit(-scaled)).sum() / rows

    biases = labels if with_bias else 0
    fitted = minimize(loss, [1.0] + [0.0] * biases, bounds=[TEMPERATURE_BOUNDS] + [(None, None)] * biases).x
    return float(fitted[0]), fitted[1:] if with_bias else np.zeros(labels)
