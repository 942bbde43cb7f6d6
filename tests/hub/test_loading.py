"""Publish, then load by id: with hf_ksent and no remote code, and with remote code and no hf_ksent."""

import json
import os
import re
import subprocess
import sys
import unicodedata
from pathlib import Path

import pytest
import torch
from huggingface_hub import constants
from safetensors.torch import load
from support import BILM, TEXTS, VARIANTS, save, tiny_model
from transformers import Trainer, TrainingArguments, pipeline

import hf_ksent
from hf_ksent.hub.publishing import publish
from hf_ksent.modeling.bilm import BiLMConfig, BiLMForPreTraining

SAMPLES = [TEXTS[0], unicodedata.normalize("NFD", "배우가  별로예요 😀"), "[PAD]", ""]


def use(model, **options):
    classify = pipeline("text-classification", model=model, device="cpu", **options)
    explain = pipeline("text-explanation", model=model, device="cpu", **options)
    assert type(classify.model).__module__.startswith("hf_ksent.")
    assert type(explain).__module__.startswith("hf_ksent.")
    return {"scores": classify(SAMPLES), "explanations": explain(SAMPLES), "dtype": str(classify.model.dtype)}


def close_to(value):
    if isinstance(value, dict):
        return {key: close_to(item) for key, item in value.items()}
    if isinstance(value, list):
        return [close_to(item) for item in value]
    return pytest.approx(value, abs=1e-5) if isinstance(value, float) else value


def test_a_stranger_gets_the_same_scores_and_explanations(hub, tmp_path):
    models = {f"org/{variant}": tiny_model(variant) for variant in VARIANTS}
    old_model, old_tokenizer = tiny_model("textcnn", id2label={0: "bad", 1: "good"})
    publish(save(tmp_path / "old", old_model, old_tokenizer), "org/textcnn")
    revision, _ = hub.snapshot("org/textcnn")
    for repository, (model, tokenizer) in models.items():
        publish(save(tmp_path / repository, model, tokenizer), repository)

    model, tokenizer = models["org/pushed"] = models["org/by-trainer"] = models["org/bilstm"]
    model.push_to_hub("org/pushed")
    tokenizer.push_to_hub("org/pushed")
    arguments = TrainingArguments(tmp_path / "trainer", hub_model_id="org/by-trainer", use_cpu=True)
    Trainer(model, arguments, processing_class=tokenizer).push_to_hub()

    half, tokenizer = tiny_model("textcnn")
    publish(save(tmp_path / "half", half.half(), tokenizer), "org/half")
    models["org/half"] = half.float(), tokenizer
    assert {tensor.dtype for tensor in load(hub.files("org/half")["model.safetensors"]).values()} == {torch.float16}
    bilm = BiLMForPreTraining(BiLMConfig(vocab_size=len(tokenizer), **BILM))
    publish(save(tmp_path / "bilm", bilm, tokenizer), "org/bilm")

    expected = {name: close_to(use(model, tokenizer=tokenizer)) for name, (model, tokenizer) in models.items()}
    for repository in ("org/elmo-bigru", "org/pushed", "org/by-trainer", "org/half"):
        assert use(repository) == expected[repository]
    assert not [request for request in hub.requests if request.endswith(".py")]

    cards = [hub.files(repository)["README.md"].decode() for repository in ("org/textcnn", "org/bilm")]
    job = {
        "texts": SAMPLES,
        "repositories": list(models),
        "revision": revision,
        "folder": str(tmp_path / "saved-again"),
        "encoders": ["org/charcnn", "org/bilm"],
        "examples": [re.search("```python\n(.*?)```", card, re.DOTALL)[1] for card in cards],
    }
    environment = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    environment |= {"HF_ENDPOINT": hub.url, "HF_HOME": str(tmp_path / "stranger"), "HF_HUB_DISABLE_XET": "1"}
    environment |= {"HF_HUB_DISABLE_TELEMETRY": "1", "DISABLE_SAFETENSORS_CONVERSION": "1"}
    command = [sys.executable, "-P", Path(__file__).with_name("stranger.py")]
    done = subprocess.run(command, input=json.dumps(job), env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr[-3000:]
    results = json.loads(done.stdout)

    assert {repository: results[repository] for repository in models} == expected
    assert results["saved again"] == results["offline"] == expected["org/textcnn"]
    assert results["revision"] == close_to(use(old_model, tokenizer=old_tokenizer))
    assert results["encoders"] == ["CharCNNModel", "BiLMModel"]
    scores, explanation, vectors = results["printed"]
    assert scores[0]["label"] == explanation["label"] and len(vectors[0][0]) == 2 * BILM["hidden_size"]
    assert use(job["folder"]) == expected["org/textcnn"]


def test_revisions_the_offline_cache_and_saving_again_with_the_package(hub, trained_folder, tmp_path, monkeypatch):
    publish(trained_folder, "org/model")
    revision, _ = hub.snapshot("org/model")
    publish(save(tmp_path / "new", *tiny_model("textcnn")), "org/model")
    old, new = close_to(use(trained_folder)), close_to(use(tmp_path / "new"))

    assert use("org/model", revision=revision) == old
    *texts, empty = old["scores"]
    assert hf_ksent.load("org/model", revision=revision).predict(SAMPLES) == [*texts, empty | {"blank": True}]
    assert use("org/model") == new
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    pipeline("text-explanation", model="org/model").save_pretrained(tmp_path / "again")
    assert use("org/model") == use(tmp_path / "again") == new


def test_commands_take_a_hub_id_and_never_fetch_its_code(hub, trained_folder, ksent, tmp_path):
    publish(trained_folder, "org/model")
    hub.add("org/model", {**hub.files("org/model"), "textcnn.py": b"raise SystemExit('changed')"})
    data = tmp_path / "reviews.csv"
    data.write_text("text,label\n영화가 정말 좋았다,positive\n결말이 너무 지루하다,negative\n", encoding="utf-8")

    assert "positive" in ksent("predict", "--model", "org/model", "영화가 정말 좋았다").out
    assert "positive" in ksent("explain", "--model", "org/model", "영화가 정말 좋았다").out
    assert json.loads(ksent("evaluate", "org/model", "--data", data, "--json").out)["accuracy"] == 1
    assert ksent("publish", "org/model", "org/copy").code == 0
    assert hub.files("org/copy")["textcnn.py"] == hub.commits["org/model"][1]["textcnn.py"]
    assert not [request for request in hub.requests if request.endswith(".py")]
