import pytest

from hf_ksent.core.labels import Poles, find_poles


@pytest.mark.parametrize(
    ("labels", "poles"),
    [
        (["negative", "positive"], Poles(0, 1, None)),
        (["긍정", "중립", "부정"], Poles(2, 0, 1)),
        (["NEG", "other", "Positive"], Poles(0, 2, None)),
        (["positive", "pos", "neg"], None),
        (["sports", "politics"], None),
    ],
)
def test_poles_are_found_by_name(labels, poles):
    assert find_poles(labels) == poles
