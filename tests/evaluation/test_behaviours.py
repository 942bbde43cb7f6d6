from collections import Counter
from types import SimpleNamespace

import numpy as np

from hf_ksent.evaluation.behaviours import load_cases, pass_rates


def test_the_suite_is_balanced_and_repeats_nothing():
    cases = load_cases()
    assert len({case.text for case in cases}) == len(cases) == 128
    assert set(Counter((case.behaviour, case.label) for case in cases).values()) == {8}


def test_pass_rates_follow_the_label_names():
    right = {case.text: case.label == "negative" for case in load_cases() if case.behaviour == "slang"}
    classifier = SimpleNamespace(
        labels=["positive", "negative"], scores=lambda texts: np.eye(2)[[int(right.get(text, 0)) for text in texts]]
    )
    rates = pass_rates(classifier)
    assert rates.pop("slang") == 1
    assert list(rates.values()) == [0.5] * 7
