import json
import subprocess
import sys
from pathlib import Path

import pytest
from transformers import pipeline

import hf_ksent
from hf_ksent.core.bundled import BUNDLED_MODELS
from hf_ksent.runtime.graphs import read_graph
from hf_ksent.runtime.locating import GRAPH_FILE
from hf_ksent.runtime.saved import SavedModel

MEGABYTES = {"ksent-textcnn": 5, "ksent-charcnn": 8, "ksent-bilstm-attention": 8, "ksent-elmo-bigru": 20}


def recorded(name):
    lines = (Path(__file__).parent / "recorded" / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


@pytest.mark.parametrize("name", BUNDLED_MODELS)
def test_the_stock_pipeline_gives_the_recorded_ids_and_scores(name):
    classify = pipeline("text-classification", model=hf_ksent.pretrained_path(name), top_k=None)
    for row in recorded(name):
        assert classify.tokenizer(row["text"])["input_ids"] == row["input_ids"]
        scores = {answer["label"]: answer["score"] for answer in classify([row["text"]])[0]}
        assert scores == pytest.approx(row["scores"], abs=1e-4)


@pytest.mark.parametrize("name", BUNDLED_MODELS)
def test_onnx_gives_them_too(name):
    rows = recorded(name)
    folder = Path(hf_ksent.pretrained_path(name))
    assert len(read_graph(folder / GRAPH_FILE, SavedModel(folder, name)).content) < 400_000  # no second copy of weights
    classifier = hf_ksent.load(name, backend="onnx")
    for row, scores in zip(rows, classifier.scores([row["text"] for row in rows]), strict=True):
        assert dict(zip(classifier.labels, scores, strict=True)) == pytest.approx(row["scores"], abs=0.02)


@pytest.mark.parametrize("name", BUNDLED_MODELS)
def test_plain_sentences_and_long_ones(name):
    classifier = hf_ksent.load(name)
    answers = classifier.predict(["정말 재밌어요", "지루하고 재미없다", "정말 좋아요 " * 100, "최악 " * 5000])
    assert [answer["label"] for answer in answers] == ["positive", "negative"] * 2
    assert [answer.get("truncated", False) for answer in answers] == [False, False, False, True]
    assert classifier.max_length >= 1024


def test_they_are_small_and_hold_no_code():
    files = {name: list(Path(hf_ksent.pretrained_path(name)).iterdir()) for name in BUNDLED_MODELS}
    sizes = {name: sum(file.stat().st_size for file in group) / 1e6 for name, group in files.items()}
    assert all(sizes[name] <= limit for name, limit in MEGABYTES.items()), sizes
    assert sum(sizes.values()) < 40
    assert {file.suffix for group in files.values() for file in group} == {".json", ".safetensors", ".onnx"}


def test_help_imports_no_torch_and_registration_still_follows_transformers():
    code = """
import contextlib, sys
import hf_ksent.cli
with contextlib.suppress(SystemExit):
    hf_ksent.cli.main(["--help"])
assert not {"torch", "transformers", "pandas"} & sys.modules.keys()
from transformers import AutoConfig
print(type(AutoConfig.from_pretrained(hf_ksent.pretrained_path("ksent-textcnn"))).__name__)
"""
    output = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "predict" in output
    assert output.endswith("TextCNNConfig\n")
