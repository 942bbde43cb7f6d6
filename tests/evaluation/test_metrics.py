import json

import numpy as np
import pytest
from sklearn.metrics import f1_score

from hf_ksent.core.errors import KsentError
from hf_ksent.core.labels import MULTI_LABEL, POLARITY, REGRESSION
from hf_ksent.corpora.examples import Examples
from hf_ksent.evaluation.alignment import align
from hf_ksent.evaluation.metrics import SingleLabelMetric, score, wilson_interval


def examples(targets, labels=POLARITY, *task):
    return Examples([""] * len(targets), np.array(targets), labels, *task)


def test_single_label_values_worked_by_hand():
    positive = np.array([0.9, 0.9, 0.9, 0.35, 0.35])
    result = score(np.stack([1 - positive, positive], axis=1), examples([1, 1, 0, 0, 0]))
    assert result["confusion"] == [[2, 1], [0, 2]]
    assert (result["rows"], result["accuracy"]) == (5, 0.8)
    assert result["macro_f1"] == pytest.approx(0.8)
    assert result["balanced_accuracy"] == pytest.approx(5 / 6)
    assert result["calibration_error"] == pytest.approx(0.6 * (0.9 - 2 / 3) + 0.4 * 0.35)
    assert [(row["threshold"], row["coverage"]) for row in result["coverage"]] == [
        *[(0.5, 1), (0.6, 1), (0.7, 0.6), (0.8, 0.6), (0.9, 0.6)]
    ]
    assert result["coverage"][-1]["accuracy"] == pytest.approx(2 / 3)


def test_the_interval_is_wilsons():
    assert wilson_interval(0.8, 10) == pytest.approx([0.4902, 0.9433], abs=1e-4)


def test_a_label_that_never_occurs_does_not_lower_macro_f1():
    gold, predicted = [0, 0, 1, 1], [0, 2, 1, 1]
    result = score(np.eye(4)[predicted], examples(gold, list("abcd")))
    assert result["macro_f1"] == pytest.approx(f1_score(gold, predicted, average="macro"))
    assert result["balanced_accuracy"] == 0.75


def test_multi_label():
    scores = np.array([[0.9, 0.2], [0.8, 0.7], [0.6, 0.1]])
    result = score(scores, examples([[1.0, 0], [1, 1], [0, 1]], ["a", "b"], MULTI_LABEL))
    assert result["confusion"] == [[[0, 1], [0, 2]], [[1, 0], [1, 1]]]
    expected = {"accuracy": 4 / 6, "exact_match": 2 / 3, "macro_f1": (0.8 + 2 / 3) / 2, "micro_f1": 0.75}
    assert {key: result[key] for key in expected} == pytest.approx(expected)


def test_regression_and_what_is_undefined():
    result = score(np.array([[1.0], [2], [5]]), examples([[1.0], [2], [3]], ["stars"], REGRESSION))
    assert [result[key] for key in ("mse", "mae", "r2", "spearman")] == pytest.approx([4 / 3, 2 / 3, -1, 1])
    constant = score(np.array([[1.0]]), examples([[2.0]], ["stars"], REGRESSION))
    assert json.loads(json.dumps(constant, allow_nan=False))["pearson"] is None


def test_metrics_in_use_together_share_nothing_and_need_no_cache(tmp_path, monkeypatch):
    monkeypatch.setattr("evaluate.config.HF_METRICS_CACHE", str(tmp_path / "cache"))
    first, second = SingleLabelMetric(), SingleLabelMetric()
    first.add_batch(predictions=[[0.0, 1.0]], references=[1])
    second.add_batch(predictions=[[0.0, 1.0]], references=[0])
    assert [metric.compute(labels=POLARITY)["accuracy"] for metric in (first, second)] == [1, 0]
    assert not list(tmp_path.iterdir())


def test_no_rows_and_scores_that_are_not_numbers():
    with pytest.raises(KsentError, match="no labelled rows"):
        score(np.zeros((0, 2)), examples([]))
    with pytest.raises(KsentError, match="not numbers"):
        score(np.full((1, 2), np.nan), examples([0]))


def test_labels_are_matched_by_name():
    single = examples([0, 1, 1], ["c", "a"])
    assert align(single, ["a", "b", "c"], single.problem_type).targets.tolist() == [2, 0, 0]
    multi = align(examples([[1.0, 0]], ["c", "a"], MULTI_LABEL), ["a", "b", "c"], MULTI_LABEL)
    assert (multi.labels, multi.targets.tolist()) == (["a", "c"], [[0, 1]])
    with pytest.raises(KsentError, match=r"\['c', 'a'\].*\['negative', 'positive'\]"):
        align(single, POLARITY, single.problem_type)
    with pytest.raises(KsentError, match="another task"):
        align(single, ["a", "c"], MULTI_LABEL)
