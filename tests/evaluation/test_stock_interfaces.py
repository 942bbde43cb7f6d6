"""Our metrics where transformers and evaluate call them."""

import evaluate
import numpy as np
import pytest
from datasets import Dataset
from scipy.special import expit, softmax
from support import REVIEWS
from transformers import AutoModelForSequenceClassification, AutoTokenizer, EvalPrediction

from hf_ksent.evaluation.metrics import MultiLabelMetric, RegressionMetric, SingleLabelMetric

LOGITS = np.array([[3.0, -2.0], [-1.0, 0.5], [4.0, 1.0]])


@pytest.mark.parametrize(
    ("metric", "logits", "scores", "gold"),
    [
        (SingleLabelMetric, LOGITS, softmax(LOGITS, axis=1), [0, 1, 1]),
        (MultiLabelMetric, LOGITS, expit(LOGITS), [[1, 0], [1, 1], [1, 1]]),
        (RegressionMetric, LOGITS[:, :1], LOGITS[:, 0], [2.5, -1.0, 5.0]),
    ],
)
def test_logits_score_as_their_probabilities(metric, logits, scores, gold):
    expected = metric().compute(predictions=scores, references=gold)
    logged = metric()(EvalPrediction(logits, np.array(gold)))
    assert len(logged) >= 4 and logged == pytest.approx({name: expected[name] for name in logged})
    direct = metric().compute(predictions=logits, references=gold)
    assert logged == pytest.approx({name: direct[name] for name in logged})


@pytest.mark.parametrize("mapping", [{"negative": 0, "positive": 1}, None])
def test_the_evaluator(trained_folder, mapping):
    texts, labels = map(list, zip(*REVIEWS[:10], strict=True))
    labels[0] = 1 - labels[0]
    data = Dataset.from_dict(
        {"text": texts, "label": labels if mapping else [["negative", "positive"][i] for i in labels]}
    )
    result = evaluate.evaluator("text-classification").compute(
        AutoModelForSequenceClassification.from_pretrained(trained_folder),
        data,
        metric=SingleLabelMetric(),
        tokenizer=AutoTokenizer.from_pretrained(trained_folder),
        label_mapping=mapping,
    )
    assert result["accuracy"] == 0.9
