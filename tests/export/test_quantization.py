import numpy as np
import pytest
from support import tiny_model

from hf_ksent.core.labels import MULTI_LABEL, SINGLE_LABEL
from hf_ksent.export.exporting import export_graph
from hf_ksent.export.quantization import is_harmless
from hf_ksent.torch_runtime.checkpoints import load_checkpoint


@pytest.mark.parametrize("problem_type", [SINGLE_LABEL, MULTI_LABEL])
@pytest.mark.parametrize(
    ("before", "after", "rows", "harmless"),
    [
        (0.001, -0.001, 5, True),  # a few coin tosses land the other way
        (0.05, -0.05, 5, False),  # answers with something behind them change
        (0.5, 0.9, 1, False),  # no answer changes, but a score moves far
    ],
)
def test_what_int8_may_change(problem_type, before, after, rows, harmless):
    exact = np.tile([0.0, 3.0], (100, 1))
    rounded = exact.copy()
    exact[:rows, 1], rounded[:rows, 1] = before, after
    assert is_harmless(exact, rounded, problem_type) == harmless


@pytest.mark.parametrize("name", ["ksent-textcnn", "ksent-charcnn"])
def test_the_bundled_convolutional_models_run_in_int8(name):
    assert export_graph(*load_checkpoint(name))[1] == "int8"


def test_a_network_that_rounding_would_harm_stays_in_fp32():
    model, tokenizer = tiny_model("charcnn-one-hot")
    assert export_graph(model, tokenizer)[1] == "int8"
    model.classifier.weight.data *= 50  # which magnifies the rounding too
    assert export_graph(model, tokenizer)[1] == "fp32"


def test_a_regression_stays_in_fp32():
    assert export_graph(*tiny_model("charcnn", num_labels=1))[1] == "fp32"
