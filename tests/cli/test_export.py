import json
import runpy
import subprocess
import sys

import numpy as np
import pytest
from support import TEXTS, save, tiny_model

import hf_ksent

ALONE = """
import runpy, sys
sys.modules.update(dict.fromkeys(["hf_ksent", "torch", "transformers", "onnx"]))  # importing one now fails
del sys.argv[0]
runpy.run_path(sys.argv[0], run_name="__main__")
"""


def test_the_export_runs_alone(ksent, trained_folder, tmp_path):
    assert ksent("export", trained_folder, "--onnx", tmp_path / "out").code == 0
    texts = [TEXTS[0], "", "[PAD] 별로예요", " ".join(TEXTS * 2)]
    lines = subprocess.check_output([sys.executable, "-c", ALONE, tmp_path / "out" / "predict.py", *texts]).splitlines()
    scores = [[row["negative"], row["positive"]] for row in map(json.loads, lines)]
    assert np.array(scores) == pytest.approx(hf_ksent.load(trained_folder, "onnx").scores(texts), abs=1e-5)


def test_int8_can_be_declined(ksent, tmp_path):
    tiny = tiny_model("charcnn", num_labels=3, problem_type="multi_label_classification")
    model, out = save(tmp_path / "model", *tiny), tmp_path / "out"
    assert "in int8" in ksent("export", model, "--onnx", out).err
    assert "--overwrite" in ksent("export", model, "--onnx", out).err
    assert "in fp32" in ksent("export", model, "--onnx", out, "--no-int8", "--overwrite").err
    (scores,) = runpy.run_path(str(out / "predict.py"))["Model"]().scores(TEXTS[:1])
    assert list(scores.values()) == pytest.approx(hf_ksent.load(model).scores(TEXTS[0])[0], abs=1e-6)


@pytest.mark.parametrize(
    ("target", "message"), [(".", "in use for something else"), ("notes", "is a file"), ("notes/out", "Cannot write")]
)
def test_other_files_are_never_replaced(ksent, trained_folder, tmp_path, target, message):
    (tmp_path / "notes").write_text("mine")
    result = ksent("export", trained_folder, "--onnx", tmp_path / target, "--overwrite")
    assert (result.code, message in result.err) == (1, True)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_an_unknown_model_writes_nothing(ksent, tmp_path):
    result = ksent("export", "ksent-charcn", "--onnx", tmp_path / "out")
    assert (result.code, "Did you mean 'ksent-charcnn'?" in result.err) == (1, True)
    assert not list(tmp_path.iterdir())
