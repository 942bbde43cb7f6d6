"""Metrics for the `evaluate` library. They are classes here because `evaluate.load` would download code."""

import tempfile
from typing import Any, ClassVar

import datasets
import evaluate
import numpy as np
from scipy.special import expit, softmax
from scipy.stats import binomtest, pearsonr, rankdata
from sklearn.metrics import confusion_matrix, precision_recall_fscore_support, r2_score

from hf_ksent.core.errors import KsentError
from hf_ksent.core.labels import MULTI_LABEL, REGRESSION, SINGLE_LABEL
from hf_ksent.corpora.examples import Examples

CALIBRATION_BINS = 15
THRESHOLDS = (0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
NUMBER, WORD = datasets.Value("float64"), datasets.Value("string")
NUMBERS = datasets.List(NUMBER)


def wilson_interval(share: float, rows: int) -> list[float]:
    """The 95% interval of a share, which stays sensible near 0 and 1 and for few rows."""
    return list(map(float, binomtest(round(share * rows), rows).proportion_ci(method="wilson")))


def calibration_error(confidence: np.ndarray, correct: np.ndarray) -> float:
    """The gap between confidence and accuracy within bins of equal width, averaged over the answers."""
    bins = np.clip((confidence * CALIBRATION_BINS).astype(int), 0, CALIBRATION_BINS - 1)
    return float(np.abs(np.bincount(bins, weights=confidence - correct)).sum() / len(correct))


def coverage_curve(confidence: np.ndarray, correct: np.ndarray) -> list[dict[str, float]]:
    """For each threshold that some answer reaches: the share of answers that do, and their accuracy."""
    return [
        {"threshold": threshold, "coverage": float(kept.mean()), "accuracy": float(correct[kept].mean())}
        for threshold in THRESHOLDS
        if (kept := confidence >= threshold).any()
    ]


def _answer_metrics(confidence: np.ndarray, correct: np.ndarray) -> dict[str, Any]:
    """Both are (rows,) or (rows, labels). The interval counts rows, since one row's answers are not independent."""
    accuracy = float(correct.mean())
    return {
        "accuracy": accuracy,
        "accuracy_interval": wilson_interval(accuracy, len(correct)),
        "calibration_error": calibration_error(confidence.ravel(), correct.ravel()),
        "coverage": coverage_curve(confidence.ravel(), correct.ravel()),
    }


def _per_label(gold: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
    precision, recall, f1, _ = precision_recall_fscore_support(gold, predicted, labels=[True], zero_division=0)
    return {"rows": int(gold.sum()), "precision": float(precision[0]), "recall": float(recall[0]), "f1": float(f1[0])}


def _balanced_accuracy(confusion: np.ndarray) -> float:
    rows = confusion.sum(axis=1)
    return float(np.mean(confusion.diagonal()[rows > 0] / rows[rows > 0]))


def _plain_numbers(metrics: dict[str, Any]) -> dict[str, float]:
    return {name: value for name, value in metrics.items() if isinstance(value, float)}


class LocalMetric(evaluate.Metric):
    """Takes (rows, labels) scores or logits as `predictions`. It shares no file, so any number can run at once."""

    inputs: ClassVar[list[tuple[Any, Any]]] = [(NUMBERS, NUMBERS)]  # each form of a prediction and its reference

    def __init__(self) -> None:
        with tempfile.TemporaryDirectory() as unused:  # evaluate makes its cache folder even when it keeps no cache
            super().__init__(keep_in_memory=True, cache_dir=unused)

    def _info(self) -> evaluate.MetricInfo:
        forms = [datasets.Features(predictions=first, references=second) for first, second in self.inputs]
        return evaluate.MetricInfo(description=self.__doc__, citation="", features=forms)

    def __call__(self, prediction: Any) -> dict[str, float]:
        """As Trainer's `compute_metrics`, which gives logits and logs only plain numbers."""
        logits = prediction.predictions[0] if isinstance(prediction.predictions, tuple) else prediction.predictions
        scores = self.from_logits(np.asarray(logits, dtype=float))
        return _plain_numbers(self._compute(predictions=scores, references=prediction.label_ids))

    def _compute(self, *, predictions: Any, references: Any, labels: list[str] | None = None) -> dict[str, Any]:
        scores = np.array(predictions).reshape(len(references), -1)
        scores = scores if self.are_scores(scores) else self.from_logits(scores)
        labels = labels or [str(index) for index in range(scores.shape[1])]
        return {"rows": len(references), **self.measure(scores, np.array(references), labels)}

    def are_scores(self, predictions: np.ndarray) -> bool:
        return bool(((predictions >= 0) & (predictions <= 1)).all())

    def from_logits(self, logits: np.ndarray) -> np.ndarray:
        return logits

    def measure(self, scores: np.ndarray, gold: np.ndarray, labels: list[str]) -> dict[str, Any]:
        raise NotImplementedError


class SingleLabelMetric(LocalMetric):
    """Probabilities against label indices. The confusion matrix has a row for each true label."""

    inputs: ClassVar = [(NUMBERS, datasets.Value("int64")), (NUMBER, NUMBER), (WORD, WORD)]

    def _compute(self, *, predictions: Any, references: Any, labels: list[str] | None = None) -> dict[str, Any]:
        if np.ndim(predictions[0]):
            return super()._compute(predictions=predictions, references=references, labels=labels)
        # `evaluate.evaluator` passes each row's label alone, with no confidence, and bootstraps every result.
        names, indices = np.unique([predictions, references], return_inverse=True)
        if names.dtype.kind == "f" and (names % 1).any():
            raise ValueError("predictions has fractions where labels belong. Give each row a score for every label.")
        predicted, gold = indices.reshape(2, -1)
        metrics = self.measure(np.eye(len(names))[predicted], gold, names.tolist())
        return {name: metrics[name] for name in ("accuracy", "balanced_accuracy", "macro_f1")}

    def are_scores(self, predictions: np.ndarray) -> bool:
        return super().are_scores(predictions) and bool((predictions.sum(axis=1) < 1.01).all())

    def from_logits(self, logits: np.ndarray) -> np.ndarray:
        return softmax(logits, axis=1)

    def measure(self, scores: np.ndarray, gold: np.ndarray, labels: list[str]) -> dict[str, Any]:
        predicted = scores.argmax(axis=1)
        confusion = np.zeros((len(labels), len(labels)), dtype=int)
        np.add.at(confusion, (gold, predicted), 1)
        per_label = {labels[i]: _per_label(gold == i, predicted == i) for i in np.union1d(gold, predicted)}
        return {
            **_answer_metrics(scores.max(axis=1), predicted == gold),
            "balanced_accuracy": _balanced_accuracy(confusion),
            "macro_f1": float(np.mean([label["f1"] for label in per_label.values()])),
            "labels": labels,
            "confusion": confusion.tolist(),
            "per_label": per_label,
        }


class MultiLabelMetric(LocalMetric):
    """Each label of each row is one yes-or-no answer. Each label has its own 2 x 2 confusion matrix."""

    def from_logits(self, logits: np.ndarray) -> np.ndarray:
        return expit(logits)

    def measure(self, scores: np.ndarray, gold: np.ndarray, labels: list[str]) -> dict[str, Any]:
        gold, predicted = gold > 0.5, scores > 0.5
        columns = list(zip(gold.T, predicted.T, strict=True))
        confusions = [confusion_matrix(*column, labels=[False, True]) for column in columns]
        per_label = {label: _per_label(*column) for label, column in zip(labels, columns, strict=True)}
        return {
            **_answer_metrics(np.maximum(scores, 1 - scores), predicted == gold),
            "balanced_accuracy": float(np.mean([_balanced_accuracy(confusion) for confusion in confusions])),
            "macro_f1": float(np.mean([label["f1"] for label in per_label.values()])),
            "micro_f1": _per_label(gold.ravel(), predicted.ravel())["f1"],
            "exact_match": float((predicted == gold).all(axis=1).mean()),
            "labels": labels,
            "confusion": [confusion.tolist() for confusion in confusions],
            "per_label": per_label,
        }


def _correlation(first: np.ndarray, second: np.ndarray) -> float | None:
    """Pearson's, averaged over the columns. A constant column has none."""
    if not (np.ptp(first, axis=0).all() and np.ptp(second, axis=0).all()):
        return None
    return float(pearsonr(first, second).statistic.mean())


class RegressionMetric(LocalMetric):
    """Predicted against true values, averaged over the outputs. What is undefined is None."""

    inputs: ClassVar = [(NUMBERS, NUMBERS), (NUMBERS, NUMBER), (NUMBER, NUMBER)]

    def measure(self, scores: np.ndarray, gold: np.ndarray, labels: list[str]) -> dict[str, Any]:
        gold = gold.reshape(scores.shape)
        return {
            "mse": float(np.mean((scores - gold) ** 2)),
            "mae": float(np.mean(np.abs(scores - gold))),
            "r2": float(r2_score(gold, scores)) if np.ptp(gold, axis=0).all() else None,
            "pearson": _correlation(scores, gold),
            "spearman": _correlation(rankdata(scores, axis=0), rankdata(gold, axis=0)),
        }


METRICS = {SINGLE_LABEL: SingleLabelMetric, MULTI_LABEL: MultiLabelMetric, REGRESSION: RegressionMetric}


def score(scores: np.ndarray, examples: Examples) -> dict[str, Any]:
    """Every metric of (rows, labels) probabilities, or predicted values, whose columns follow `examples.labels`."""
    if not len(examples):
        raise KsentError("There are no labelled rows to score. Check the data and its label column.")
    if not np.isfinite(scores).all():
        raise KsentError("The model gives scores that are not numbers, so its weights are damaged. Train it again.")
    return METRICS[examples.problem_type]().compute(
        predictions=np.asarray(scores).tolist(), references=examples.targets.tolist(), labels=list(examples.labels)
    )
