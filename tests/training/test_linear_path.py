"""Fine-tuning with the defaults: the linear path, its blend with the network, and the folds that weigh them."""

import json

import numpy as np
import pytest
import torch
from scipy.special import expit, softmax
from sklearn.metrics import f1_score
from support import ADVERBS, REVIEWS, SUBJECTS, TEXTS, tiny_model
from transformers import pipeline

import hf_ksent
from hf_ksent.corpora.examples import Examples
from hf_ksent.training import run
from hf_ksent.training.blending import expected_macro_f1, fit_blend
from hf_ksent.training.folds import choose_folds
from hf_ksent.training.linear_fitting import count_ngrams, fit_linear

TOPICS = [text.split()[0] for text in TEXTS]


@pytest.fixture
def tune(ksent, trained_folder, tmp_path):
    """Two steps teach the network nothing, so what the model knows is in its linear path."""

    def tuned(labels, *settings, init=trained_folder, output="model"):
        rows = "".join(f"{text},{label}\n" for text, label in zip(TEXTS, labels, strict=False))
        (tmp_path / "data.csv").write_text("text,label\n" + rows, encoding="utf-8")
        places = ["--init", init, "--data", tmp_path / "data.csv", "--output", tmp_path / output]
        return ksent("train", "training.max_steps=2", *settings, *places)

    return tuned


def test_the_model_computes_what_scikit_learn_fitted():
    model, tokenizer = tiny_model("textcnn", num_labels=8)
    train = Examples(TEXTS[:60], np.array([SUBJECTS.index(topic) for topic in TOPICS[:60]]), SUBJECTS)
    fitted = fit_linear(count_ngrams(train.texts, tokenizer), train)
    path = model.add_linear_path(fitted.size)
    path.syllables.spell(tokenizer.tokens_by_id())
    path.fill(*map(torch.tensor, (fitted.hashes, fitted.idf, fitted.weight)))

    texts = ["", "영화가 영화가 영화가 정말", "unknown 😀", " ".join(TEXTS[:30]), *TEXTS[60:70]]
    ids, mask = tokenizer(texts, padding=True, return_tensors="pt").values()
    expected = fitted.logits(count_ngrams(texts, tokenizer)) - fitted.bias
    for logits in (path(ids, mask.bool()), path.by_token(ids, mask.bool()).sum(1)):
        assert logits.detach().numpy() == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("flipped", [False, True])
def test_a_kept_head_goes_back_to_its_start_only_where_that_helps(tune, tmp_path, flipped):
    labels = [["negative", "positive"][label ^ flipped] for _, label in REVIEWS[:100]]
    result = tune(labels, "training.max_steps=40", f"training.learning_rate={0.02 if flipped else 5}")
    saved = json.loads((tmp_path / "model" / "training.json").read_bytes())
    assert (saved["linear_path"]["share_of_init"] == 1) != flipped
    assert (saved["cross_validation"]["before"]["accuracy"] < 0.1) == flipped
    assert ("no better than the model that it started from" in result.out) != flipped
    answers = hf_ksent.load(tmp_path / "model").logits(TEXTS[100:]).argmax(axis=1)
    assert np.mean(answers == [label ^ flipped for _, label in REVIEWS[100:]]) > 0.95


def test_a_new_task_is_learnt_and_the_result_is_an_ordinary_model(tune, ksent, tmp_path):
    result, folder = tune(TOPICS[:100]), tmp_path / "model"
    assert "cross-validated on 100 rows" in result.out, result.err
    saved = json.loads((folder / "training.json").read_bytes())
    assert saved["cross_validation"]["after"]["accuracy"] > 0.95
    assert saved["linear_path"]["share_of_init"] == 0 and "before" not in saved["cross_validation"]
    assert saved["linear_path"]["cost"] == 1.0  # labels without noise need the least regularisation
    assert json.loads((folder / "config.json").read_bytes())["format_version"] == 2

    classifier, fast, unseen = hf_ksent.load(folder), hf_ksent.load(folder, "onnx"), TEXTS[100:]
    assert [answer["label"] for answer in classifier.predict(unseen)] == TOPICS[100:]
    assert fast.scores(unseen) == pytest.approx(classifier.scores(unseen), abs=0.01)
    assert fast.scores(unseen[0]) == pytest.approx(classifier.scores(unseen[0]), abs=0.01)
    assert pipeline("text-classification", str(folder))(unseen[0])[0]["label"] == TOPICS[100]
    for method in ("lrp", "integrated-gradients", "occlusion"):
        spans = classifier.explain("정말 음악이 좋았다", method)[0]["spans"]
        assert max(spans, key=lambda span: span["weight"])["text"] == "음악이"

    validate = ["evaluate", folder, "--data", tmp_path / "data.csv", "--split", "validation"]
    assert "too high" in ksent(*validate).err and ksent(*validate, "--save").code == 1
    assert "not carried over" in tune(TOPICS[:30], init=folder, output="again").err


def test_without_the_refit_the_validation_rows_score_as_recorded(tune, ksent, tmp_path):
    tune([*TOPICS[:50], *TOPICS[:20]], "training.refit=false")
    result = ksent("evaluate", tmp_path / "model", "--data", tmp_path / "data.csv", "--split", "validation", "--json")
    recorded = json.loads((tmp_path / "model" / "training.json").read_bytes())["metrics"]["macro_f1"]
    assert json.loads(result.out)["macro_f1"] == pytest.approx(recorded) and "too high" not in result.err


def test_several_labels_and_none(tune, tmp_path):
    tags = [[word for word in ("영화가", "배우가", "정말") if word in text] for text in TEXTS]
    tune(["|".join(row) for row in tags[:120]])
    answers = hf_ksent.load(tmp_path / "model").predict(TEXTS[120:])
    assert [set(answer["labels"]) for answer in answers] == list(map(set, tags[120:]))


def test_a_regression_far_from_zero(tune, tmp_path):
    values = np.array([1000.5 + 10 * ADVERBS.index(text.split()[1]) for text in TEXTS])
    tune(values[:120])
    assert np.abs(hf_ksent.load(tmp_path / "model").scores(TEXTS[120:])[:, 0] - values[120:]).mean() < 4


@pytest.mark.parametrize(
    ("labels", "message"),
    [("aaaa", "Every row"), ("ab", "too few"), ("aab", None), ("aabb", None), ("aaaaab", None)],
)
def test_very_few_rows(tune, labels, message):
    result = tune(labels)
    assert result.code == (1 if message else 0) and (message or "too few to learn well") in result.err


def test_a_resumed_run_keeps_its_folds_and_gives_the_same_model(tune, tmp_path, monkeypatch):
    tune(TOPICS[:40], output="unbroken")
    with monkeypatch.context() as patch:
        patch.setattr(run, "_finish", lambda *_: (_ for _ in ()).throw(KeyboardInterrupt))
        assert tune(TOPICS[:40]).code
    assert "Cross-validating" not in tune(TOPICS[:40], "--resume").err
    weights = [(tmp_path / name / "model.safetensors").read_bytes() for name in ("model", "unbroken")]
    assert weights[0] == weights[1]


@pytest.mark.parametrize(("rows", "expected"), [(2, 0), (90, 3), (450, 2), (900, 1), (2700, 0)])
def test_folds_are_added_until_enough_rows_are_held_out(rows, expected):
    train = Examples([f"text {row // 2}" for row in range(rows)], np.arange(rows) // 2 % 2, ["a", "b"])
    folds = choose_folds(train, rows // 9, seed=0)
    assert len(folds) == expected and np.all(sum(folds) <= 1)
    assert all((fold[::2] == fold[1::2]).all() and abs(train.targets[fold].mean() - 0.5) < 0.1 for fold in folds)


def test_the_blend_finds_the_weights_that_made_the_labels():
    generator = np.random.default_rng(0)
    network, linear = generator.normal(size=(2, 5000, 3))
    chances = softmax(0.2 * network + 2 * linear, axis=1)
    held = Examples([""] * 5000, generator.multinomial(1, chances).argmax(axis=1), ["a", "b", "c"])
    blend = fit_blend(network, linear, held, held, balance=0)
    assert (blend.network, blend.linear) == pytest.approx((0.2, 2), abs=0.1)


@pytest.mark.parametrize("single", [True, False])
def test_expected_macro_f1_is_what_labels_drawn_from_the_scores_give(single):
    generator, shift = np.random.default_rng(0), np.array([0, 0.5, 1.5])
    logits = 2 * generator.normal(size=(50_000, 3)) - 2 * shift
    if single:
        truth = generator.multinomial(1, softmax(logits, axis=1)).argmax(axis=1)
        answers = (logits + shift).argmax(axis=1)
    else:
        truth, answers = generator.random(logits.shape) < expit(logits), logits + shift > 0
    assert expected_macro_f1(logits, shift, single) == pytest.approx(
        f1_score(truth, answers, average="macro"), abs=0.01
    )
