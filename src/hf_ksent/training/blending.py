"""How much the network and the linear path each count, from their logits on rows that neither has seen."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize, nnls
from scipy.special import expit, log_expit, log_softmax, logit, softmax

from hf_ksent.core.labels import REGRESSION, SINGLE_LABEL
from hf_ksent.corpora.examples import Examples

# A Gaussian prior, which decides where there are few rows: the two weights, then that of the labels' log-odds.
USUAL, SPREAD = np.array([0.35, 1.0, 0.5]), np.array([0.3, 3.0, 1.0])
BIAS_SPREAD = 0.5
LEAST_NETWORK = 0.01  # so that its head can still be fine-tuned
WORTHWHILE_GAIN = 0.005  # of macro-F1


class Blend(NamedTuple):
    network: float
    linear: float
    bias: np.ndarray  # (labels,)
    misfit: float  # the loss that it leaves on the held-out rows

    def logits(self, network: np.ndarray, linear: np.ndarray) -> np.ndarray:
        return self.network * network + self.linear * linear + self.bias


def _least_squares(network: np.ndarray, linear: np.ndarray, targets: np.ndarray) -> Blend:
    """One imagined row for each weight says that it is a half."""
    *parts, wanted = ((values - values.mean(axis=0)).ravel() for values in (network, linear, targets))
    prior = (wanted.std() or 1.0) * np.eye(2)
    weights, misfit = nnls(np.vstack([np.stack(parts, axis=1), prior]), np.append(wanted, prior.sum(axis=1) / 2))
    blend = Blend(max(weights[0], LEAST_NETWORK), weights[1], np.zeros(targets.shape[1]), misfit)
    return blend._replace(bias=(targets - blend.logits(network, linear)).mean(axis=0))


def expected_macro_f1(logits: np.ndarray, shift: np.ndarray, single: bool) -> float:
    """Of the answers of `logits + shift`, if `logits` are calibrated. A rare label's few true rows would be noisier."""
    chances, shifted = softmax(logits, axis=1) if single else expit(logits), logits + shift
    answers = np.eye(len(shift))[shifted.argmax(axis=1)] if single else shifted > 0  # (rows, labels)
    return float(np.mean(2 * (answers * chances).sum(axis=0) / (answers + chances).sum(axis=0)))


def _favouring_rare(blend: Blend, logits: np.ndarray, single: bool, odds: np.ndarray, balance: float) -> Blend:
    """True probabilities seldom pick a rare label. Take as little of `balance` as macro-F1 needs."""
    shifts = [-share * odds for share in np.linspace(0, balance, 4)]
    scores = [expected_macro_f1(logits, shift, single) for shift in shifts]
    chosen = next(shift for shift, score in zip(shifts, scores, strict=True) if score > max(scores) - WORTHWHILE_GAIN)
    return blend._replace(bias=blend.bias + chosen)


def fit_blend(network: np.ndarray, linear: np.ndarray, held: Examples, train: Examples, balance: float) -> Blend:
    """The likeliest blend of two (rows, labels) logits of the rows `held`, which is thereby calibrated too."""
    network = network.astype(float)
    if held.problem_type == REGRESSION:
        return _least_squares(network, linear, held.targets)
    single, labels = held.problem_type == SINGLE_LABEL, len(held.labels)
    wanted, known = (np.eye(labels)[rows.targets] if single else rows.targets for rows in (held, train))
    shares = (known.sum(axis=0) + 1) / (len(known) + 2)
    odds = np.log(shares) - np.log(shares).mean() if single else logit(shares)

    def blend_of(values: np.ndarray, misfit: float = np.nan) -> Blend:
        return Blend(float(values[0]), float(values[1]), values[2] * odds + values[3:], misfit)

    def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        logits = blend_of(values).logits(network, linear)
        log_scores = log_softmax(logits, axis=1) if single else log_expit(logits)
        misfit = -(wanted * log_scores).sum() - (0 if single else ((1 - wanted) * log_expit(-logits)).sum())
        errors, offsets = np.exp(log_scores) - wanted, (values - usual) / spread
        slopes = [*((errors * part).sum() for part in (network, linear, odds)), *errors.sum(axis=0)]
        return misfit + offsets @ offsets / 2, slopes + offsets / spread

    usual, spread = np.append(USUAL, np.zeros(labels)), np.append(SPREAD, np.full(labels, BIAS_SPREAD))
    bounds = [(LEAST_NETWORK, None), (0, None)] + [(None, None)] * (1 + labels)
    best = minimize(loss, usual, jac=True, bounds=bounds)
    blend = blend_of(best.x, best.fun)
    return _favouring_rare(blend, blend.logits(network, linear), single, odds, balance)
