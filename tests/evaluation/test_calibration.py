import numpy as np
import pytest
from scipy.special import expit

from hf_ksent.evaluation.calibration import fit_temperature

GENERATOR = np.random.default_rng(0)
TRUE_LOGITS = GENERATOR.normal(0, 2, (20_000, 2))
HITS = GENERATOR.random(TRUE_LOGITS.shape) < expit(TRUE_LOGITS)


def test_it_recovers_a_temperature_and_a_bias():
    logits = np.stack([np.zeros(len(HITS)), 3 * (TRUE_LOGITS[:, 0] + 1)], axis=1)
    temperature, bias = fit_temperature(logits, HITS[:, 0].astype(int), with_bias=True)
    assert (temperature, bias[1] - bias[0]) == pytest.approx((3, -1), rel=0.06)


def test_multi_label():
    temperature, bias = fit_temperature(TRUE_LOGITS / 2, HITS.astype(float))
    assert temperature == pytest.approx(0.5, rel=0.05)
    assert not bias.any()


def test_a_few_rows_without_a_mistake_do_not_teach_certainty():
    temperature, _ = fit_temperature(np.array([[2.0, 0], [0, 2]] * 4), np.array([0, 1] * 4))
    assert expit(2 / temperature) == pytest.approx(0.9, abs=0.01)
