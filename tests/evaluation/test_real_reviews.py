import numpy as np
import pytest

from hf_ksent.evaluation.behaviours import load_opinion_cases
from hf_ksent.evaluation.real_reviews import (
    RESTAURANT_ASPECTS,
    aspect_f1,
    both_opinions_rate,
    star_accuracy,
    star_agreement,
)


def said(*opinions):
    return {"opinions": [{"aspect": aspect, "label": label, "score": score} for aspect, label, score in opinions]}


def test_star_accuracy_is_balanced_and_ignores_neutral_and_three_stars():
    scores = np.array([[0.1, 0.7, 0.2]] * 4 + [[0.3, 0.6, 0.1]])
    assert star_accuracy(scores, ["negative", "neutral", "positive"], np.array([5, 4, 3, 1, 2])) == 0.75


def test_aspect_f1_counts_a_wrong_side_twice_and_leaves_out_mixed_cells():
    analyses = [
        said(("taste", "positive", 0.9), ("size", "negative", 0.7), ("price", "negative", 0.9)),
        said(("service", "positive", 0.9), ("location", "positive", 0.9), ("price", "neutral", 0.9)),
    ]
    rows = [
        {"food": "positive", "price": "positive", "service": "none", "ambience": "negative"},
        {"food": "none", "price": "none", "service": "mixed", "ambience": "none"},
    ]
    assert aspect_f1(analyses, rows, RESTAURANT_ASPECTS) == pytest.approx(2 * 1 / (3 + 3))


def test_agreement_needs_an_opinion_and_stars_on_one_side():
    analyses = [said(("taste", "positive", 0.9))] * 4 + [said()]
    assert star_agreement(analyses, np.array([5, 1, 3, np.nan, 5]), "taste") == (0.5, 2)


def test_a_case_of_the_suite_needs_both_opinions():
    first, *others = load_opinion_cases()
    analyses = [said((first.praised, "positive", 1), (first.criticised, "negative", 1))]
    analyses += [said((case.praised, "positive", 1), (case.criticised, "positive", 1)) for case in others]
    assert both_opinions_rate(analyses) == 1 / len(analyses)
