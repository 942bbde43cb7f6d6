from collections import Counter
from types import SimpleNamespace

import numpy as np

from hf_ksent.core.labels import ASPECTS
from hf_ksent.evaluation.behaviours import load_cases, load_opinion_cases, pass_rates


def test_the_suites_repeat_nothing_and_no_behaviour_passes_by_always_giving_one_side():
    cases, opinions = load_cases(), load_opinion_cases()
    assert len({case.text for case in cases}) == len(cases) == 528
    sides = Counter((case.behaviour, case.label) for case in cases if case.label != "neutral")
    assert all(sides[behaviour, side] >= 8 for behaviour, _ in sides for side in ("negative", "positive"))
    assert len({case.text for case in opinions}) == len(opinions) == 160
    assert all(len({case.praised, case.criticised} & set(ASPECTS)) == 2 for case in opinions)


def test_pass_rates_follow_the_label_names():
    right = {case.text: case.label == "negative" for case in load_cases() if case.behaviour == "slang"}
    classifier = SimpleNamespace(
        labels=["positive", "negative"], scores=lambda texts: np.eye(2)[[int(right.get(text, 0)) for text in texts]]
    )
    rates = pass_rates(classifier)
    assert rates.pop("slang") == 1
    assert rates.pop("absent-fault") == 0.7
    assert list(rates.values()) == [0.5] * 13  # and none of the neutral kinds, since it has no such label
