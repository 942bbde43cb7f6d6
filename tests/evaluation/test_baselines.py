import sys
import unicodedata

import numpy as np
import pytest
from support import REVIEWS, TEXTS

from hf_ksent.core.errors import KsentError
from hf_ksent.core.labels import MULTI_LABEL, POLARITY, REGRESSION
from hf_ksent.corpora.examples import Examples
from hf_ksent.evaluation.baselines import score_baselines, score_svm, svm_scores

TARGETS = np.array([label for _, label in REVIEWS])
TRAIN, TEST = Examples(TEXTS, TARGETS, POLARITY).split(0.25, 0)
BAGS = ["bag-of-words", "bag-of-words-tfidf", "bag-of-ngrams", "bag-of-ngrams-tfidf"]


def test_all_six_learn():
    results = score_baselines(TRAIN, TEST)
    assert list(results) == ["char-ngram-svm", *BAGS, "bag-of-means"]
    assert results.pop("bag-of-means")["accuracy"] > 0.6  # its clusters may mix the verdicts
    assert {result["accuracy"] for result in results.values()} == {1}
    assert "calibration_error" not in results["char-ngram-svm"]


def test_without_gensim_the_other_five_run(monkeypatch):
    notes = []
    monkeypatch.setitem(sys.modules, "gensim.models", None)
    monkeypatch.setattr("hf_ksent.evaluation.baselines.logger.info", notes.append)
    assert list(score_baselines(TRAIN, TEST)) == ["char-ngram-svm", *BAGS]
    assert 'pip install ".[vectors]"' in notes[-1]


def test_decision_values_have_a_column_a_label_whatever_the_unicode_form():
    values = svm_scores(TRAIN, ["최악이다", "최고예요", unicodedata.normalize("NFD", "최고예요")])
    assert np.sign(values[:2]).tolist() == [[1, -1], [-1, 1]]
    assert values[1] == pytest.approx(values[2])


def test_a_rare_class_is_still_found():
    one_complaint = next(row for row, text in enumerate(TRAIN.texts) if "지루하다" in text)
    rare = TRAIN.take([*np.flatnonzero(TRAIN.targets == 1), one_complaint])
    assert svm_scores(rare, ["지루하다"]).argmax() == 0


def test_labels_in_another_order_and_one_that_training_lacks():
    test = Examples(TEST.texts, 2 - TEST.targets, ["neutral", "positive", "negative"])
    assert score_svm(TRAIN, test)["accuracy"] == 1


def test_multi_label_with_an_empty_column():
    targets = np.stack([TARGETS, ["음악" in text for text in TEXTS], np.zeros(len(TEXTS))], axis=1)
    result = score_svm(*Examples(TEXTS, targets, ["good", "music", "never"], MULTI_LABEL).split(0.25, 0))
    assert result["exact_match"] == 1


def test_regression():
    result = score_svm(*Examples(TEXTS, 1.0 + 4 * TARGETS[:, None], ["stars"], REGRESSION).split(0.25, 0))
    assert result["r2"] > 0.9


def test_only_blank_texts():
    with pytest.raises(KsentError, match="no text"):
        svm_scores(Examples(["", " "], np.array([0, 1]), POLARITY), ["좋다"])
