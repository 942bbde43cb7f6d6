import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import torch
from support import REVIEWS, TEXTS, tiny_model
from transformers import pipeline

import hf_ksent
from hf_ksent import KsentError
from hf_ksent.runtime import chunks as module
from hf_ksent.runtime.classifier import Classifier

MIXED = [TEXTS[0], "", "  ", "👍", "[PAD]", " ".join(TEXTS[:9]), TEXTS[1]]


@pytest.fixture(scope="module", params=["torch", "onnx"])
def classifier(request, trained_folder):
    return hf_ksent.load(trained_folder, request.param)


def test_labels_are_right_and_in_order(classifier, monkeypatch):
    monkeypatch.setattr(module, "CHUNK_TEXTS", 100)
    monkeypatch.setattr(module, "CHUNK_CHARACTERS", 500)
    labels = [answer["label"] for answer in classifier.predict(iter(TEXTS))]
    assert labels == [["negative", "positive"][label] for _, label in REVIEWS]


def test_answers_are_the_stock_pipelines(classifier, trained_folder):
    stock = pipeline("text-classification", model=str(trained_folder))(MIXED)
    error = 0.02 if getattr(classifier._backend, "precision", None) == "int8" else 1e-5
    for text, row in zip(MIXED, stock, strict=True):
        row |= {"score": pytest.approx(row["score"], abs=error), **({} if text.strip() else {"blank": True})}
    assert classifier.predict(MIXED) == stock


def test_blank_and_unreadable_texts_are_flagged_and_not_judged(classifier):
    texts = ["", "\u3164\u200b", "最悪でした", TEXTS[0]]
    flags = [set(answer) - {"label", "score"} for answer in classifier.predict(texts)]
    assert flags == [{"blank"}, {"blank"}, {"unreadable"}, set()]
    results = classifier.results(texts)
    assert results.has_label.sum(axis=1).tolist() == results.unsure(1.01).tolist() == [0, 0, 0, 1]


def test_a_string_is_one_text(classifier):
    assert classifier.predict(TEXTS[0]) == classifier.predict([TEXTS[0]])
    assert classifier.predict(pd.Series(TEXTS[:3], index=[7, 3, 5])) == classifier.predict(np.array(TEXTS[:3]))


def test_one_text_gets_what_it_gets_among_others(classifier):
    texts = [*MIXED, "最悪でした", "좋았다 " * 200, "좋았다 " * 2000]
    for text, prediction in zip(texts, classifier.predict(texts), strict=True):
        assert classifier.predict(text) == [prediction | {"score": pytest.approx(prediction["score"], abs=1e-5)}]


def test_no_texts(classifier):
    assert classifier.predict([]) == []
    assert classifier.scores([]).shape == (0, 2)


def test_only_a_cut_text_says_so(classifier):
    full = "뷁" * (classifier.max_length - 1)  # and the end token
    answers = classifier.predict([full, full + "뷁", "뷁" * 100_000])
    assert [answer.get("truncated") for answer in answers] == [None, True, True]
    assert answers[2]["score"] == pytest.approx(answers[0]["score"])


def test_a_fixed_length_network_cuts_sooner():
    answers = Classifier.from_model(*tiny_model("charcnn-one-hot")).predict(["a" * 39, "a" * 40])
    assert ["truncated" in answer for answer in answers] == [False, True]


def test_a_lone_surrogate_is_an_unknown_character(classifier):
    assert classifier.predict(["좋았다\ud83d"]) == classifier.predict(["좋았다\ufffd"])
    assert classifier.explain(["좋았다\ud83d"])[0]["spans"][0]["text"] == "좋았다\ud83d"


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (["좋다", None], r"texts\[1\] is None"),
        ([float("nan")], r"texts\[0\] is nan"),
        (["좋다"] * 9000 + [b"x"], r"texts\[9000\] is b'x'"),
        (7, "are a int"),
        (b"text", "are a bytes"),
        (pd.DataFrame({"review": ["좋다"]}), "are a DataFrame"),
    ],
)
def test_what_is_not_text_is_refused(classifier, texts, message):
    with pytest.raises(KsentError, match=message):
        classifier.predict(texts)


def test_long_texts_make_small_chunks():
    assert max(map(len, module.chunks(["가" * 100_000] * 35))) == 10


def test_explain(classifier):
    (explanation,) = classifier.explain("배우가 정말 지루하다")
    assert (explanation["label"], len(explanation["spans"])) == ("negative", 3)
    with pytest.raises(KsentError, match="negative, positive"):
        classifier.explain(TEXTS[:1], label="neutral")


def fixed_head(logits, **config):
    model, tokenizer = tiny_model("textcnn", num_labels=len(logits), **config)
    model.classifier.weight.data.zero_()
    model.classifier.bias.data = torch.tensor(logits)
    return Classifier.from_model(model, tokenizer)


def test_multi_label():
    classifier = fixed_head([1.0, -200.0, 2.0], problem_type="multi_label_classification")
    expected = {"label": "LABEL_2", "score": pytest.approx(0.880797), "labels": ["LABEL_0", "LABEL_2"]}
    assert classifier.predict("좋다") == [expected]


def test_regression():
    assert fixed_head([-3.5]).predict("좋다") == [{"label": "LABEL_0", "score": -3.5}]


def test_a_model_in_training_answers_without_dropout_and_keeps_its_mode():
    model, tokenizer = tiny_model("bilstm")
    expected = Classifier.from_model(model, tokenizer).logits(MIXED)
    assert np.array_equal(Classifier.from_model(model.train(), tokenizer).logits(MIXED), expected)
    assert all(part.training for part in model.modules())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"backend": "onxx"}, "Did you mean 'onnx'"),
        ({"backend": "onnx", "device": "cuda"}, "runs on the CPU"),
        ({"device": "gpu"}, "Cannot use the device 'gpu'"),
        ({"device": "cuda:99"}, "Cannot use the device 'cuda:99'"),
        ({"revision": "v1"}, "not the Hub"),
    ],
)
def test_bad_options(trained_folder, options, message):
    with pytest.raises(KsentError, match=message):
        hf_ksent.load(trained_folder, **options)


@pytest.mark.cuda
def test_cuda_gives_the_cpus_scores(classifier, trained_folder):
    on_gpu = hf_ksent.load(trained_folder, device="cuda")
    assert on_gpu.model.device.type == "cuda"
    assert on_gpu.scores(MIXED) == pytest.approx(classifier.scores(MIXED), abs=1e-3)


def test_importing_the_package_is_light():
    code = "import sys, hf_ksent; print(sorted({'numpy', 'torch', 'transformers'} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


@pytest.mark.parametrize(("chosen", "expected"), [({}, "1"), ({"ORT_DISABLE_TELEMETRY": "0"}, "0")])
def test_telemetry_is_off_unless_the_user_chose(chosen, expected):
    code = "import os, sys, hf_ksent; print('onnxruntime' in sys.modules, os.environ['ORT_DISABLE_TELEMETRY'])"
    environment = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"} | chosen
    assert subprocess.check_output([sys.executable, "-c", code], text=True, env=environment) == f"False {expected}\n"
