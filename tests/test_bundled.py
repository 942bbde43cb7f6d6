import json
import subprocess
import sys
from pathlib import Path

import pytest
from transformers import pipeline

import hf_ksent
from hf_ksent.core.bundled import BUNDLED_MODELS, NSMC_MODELS
from hf_ksent.evaluation.behaviours import pass_rates
from hf_ksent.runtime.graphs import read_graph
from hf_ksent.runtime.locating import GRAPH_FILE
from hf_ksent.runtime.saved import SavedModel

MEGABYTES = {"ksent-textcnn": 5, "ksent-charcnn": 8, "ksent-bilstm-attention": 8, "ksent-elmo-bigru": 20}
MEGABYTES |= {"ksent-reviews": 12, "ksent-aspects": 5}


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


@pytest.mark.parametrize("name", [*NSMC_MODELS, "ksent-reviews"])
def test_plain_sentences_and_long_ones(name):
    classifier = hf_ksent.load(name)
    answers = classifier.predict(["정말 재밌어요", "지루하고 재미없다", "정말 좋아요 " * 100, "최악 " * 5000])
    assert [answer["label"] for answer in answers] == ["positive", "negative"] * 2
    assert [answer.get("truncated", False) for answer in answers] == [False, False, False, True]
    assert classifier.max_length >= 1024


@pytest.mark.parametrize("name", [*NSMC_MODELS, "ksent-reviews"])
def test_everyday_reviews_emoji_and_markup(name):
    classifier = hf_ksent.load(name, backend="auto")
    praise = [
        "소음이 없어요",
        "냄새가 안 나요",
        "고장이 안 나요",
        "불편한 점이 없어요",
        "가격이 싸요",
        "👍",
        "👍🏿",
        "good",
    ]
    complaints = ["국물이 짜요", "😡", "★☆☆☆☆", "효과가 없어요", "bad"]
    labels = [answer["label"] for answer in classifier.predict(praise + complaints)]
    assert labels == ["positive"] * len(praise) + ["negative"] * len(complaints)
    exported = "별로예요<br>&nbsp;(2024-03-01 10:00:00 에 등록된 네이버 페이 구매평)"
    assert classifier.predict(exported) == classifier.predict("별로예요")
    assert classifier.predict("最悪でした")[0]["unreadable"]


def test_ksent_reviews_knows_neutral_and_nine_in_ten_of_each_kind_of_review():
    classifier = hf_ksent.load("ksent-reviews", backend="auto")
    answers = classifier.predict(["그냥 보통이에요", "아직 안 써봤어요", "사이즈 M 주문했습니다"])
    assert {answer["label"] for answer in answers} == {"neutral"}
    kinds = ["absent-fault", "subject-dependent", "change-of-mind", "middling", "not-tried", "fact"]
    rates = pass_rates(classifier)
    assert min(rates[kind] for kind in [*kinds, "emoji", "stars", "english-words", "markup"]) >= 0.9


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
