import json
import re
import shutil
import sys

import numpy as np
import pandas as pd
import pytest
import torch
from safetensors.torch import load_file
from support import REVIEWS, TEXTS
from tiny_recipes import write_recipe
from transformers import AutoModelForSequenceClassification, pipeline

import hf_ksent
from hf_ksent.training.trainer import ReportValidation, validation_metrics


@pytest.fixture
def train(ksent, tmp_path, reviews_file):
    def run(variant, *arguments, data=reviews_file, output="model", **sections):
        recipe = [write_recipe(tmp_path, variant, **sections)] if variant else []
        return ksent("train", *recipe, *arguments, "--data", data, "--output", tmp_path / output)

    return run


def record(folder):
    return json.loads((folder / "training.json").read_text(encoding="utf-8"))


def weights(folder):
    return load_file(folder / "model.safetensors")


def test_the_output_is_a_calibrated_model_for_the_stock_pipeline(train, tmp_path):
    result = train("textcnn", "training.storage=fp16", "augment.joined=0.2", "augment.spaces=0.2")
    assert result.code == 0, result.err
    assert "confidences are cautious" in result.err
    folder = tmp_path / "model"
    assert [
        answer["label"]
        for answer in pipeline("text-classification", model=str(folder))(["정말 최고예요", "너무 지루하다"])
    ] == ["positive", "negative"]
    assert {tensor.dtype for tensor in weights(folder).values()} == {torch.float16}
    assert AutoModelForSequenceClassification.from_pretrained(folder).dtype == torch.float32
    saved = record(folder)
    rows = {"train": 288, "joined": 58, "validation": 32}
    assert saved["data"] == {"name": "reviews.csv", "label_column": "label", "rows": rows}
    assert (saved["world_size"], saved["metrics"]["accuracy"]) == (1, 1.0)
    assert hf_ksent.load(folder).scores(TEXTS).max(axis=1).mean() == pytest.approx(33 / 34, abs=0.02)
    assert str(tmp_path) not in json.dumps(saved)
    assert not (tmp_path / "model.checkpoints").exists()


def test_a_model_is_replaced_only_on_request_and_other_files_stay(train, tmp_path):
    train("textcnn", "training.max_steps=1")
    (tmp_path / "model" / "notes.txt").write_text("mine")
    refused = train("textcnn", "training.max_steps=2")
    assert (refused.code, record(tmp_path / "model")["steps"]) == (1, 1)
    assert "--overwrite" in refused.err
    train("textcnn", "training.max_steps=2", "--overwrite")
    assert record(tmp_path / "model")["steps"] == 2
    assert (tmp_path / "model" / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize("variant", ["textcnn", "bilm"])
def test_an_interrupted_run_resumes_to_the_same_weights(train, tmp_path, monkeypatch, variant):
    settings = {
        "training": {
            "batch_size": 8,
            "epochs": 2,
            "checks_per_epoch": 3,
            "optimizer": "muon",
            "select_by": "loss",
            "patience": 9,
        }
    }
    settings |= {"augment": {"typos": 0.3}, "model": {"filters": 32} if variant == "textcnn" else {}}
    settings["training"] |= {"degrees": True, "adversarial": 0.1} if variant == "textcnn" else {}
    assert train(variant, output="whole", **settings).code == 0

    def interrupt(self, args, state, *_, **__):
        if state.global_step == 60:  # the last checkpoint is then in the middle of the second epoch
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(ReportValidation, "on_evaluate", interrupt)
        assert train(variant, **settings).code != 0
    assert not (tmp_path / "model").exists()
    assert "--resume" in train(variant, **settings).err
    assert "another recipe" in train(variant, "seed=1", "--resume", **settings).err
    (tmp_path / "model.checkpoints" / "checkpoint-60").mkdir()  # as a kill in mid-write leaves it
    assert "checkpoint-48" in train(variant, "--resume", **settings).err
    torch.testing.assert_close(weights(tmp_path / "model"), weights(tmp_path / "whole"), rtol=0, atol=0)


def test_the_rating_task_leaves_a_model_of_two_classes(train, tmp_path):
    assert train("textcnn", "training.degrees=true", "augment.joined=0.5").code == 0
    assert weights(tmp_path / "model")["classifier.bias"].shape == (2,)
    assert hf_ksent.load(tmp_path / "model").logits(["정말 최고예요", "너무 지루하다"]).argmax(axis=1).tolist() == [
        1,
        0,
    ]


def test_the_rating_task_says_that_it_leaves_unordered_classes_alone(train, tmp_path):
    three = tmp_path / "three.csv"
    pd.DataFrame({"text": TEXTS[:60], "label": list("abc") * 20}).to_csv(three, index=False)
    for output in ("true", "false"):
        result = train("textcnn", f"training.degrees={output}", "training.max_steps=2", data=three, output=output)
        assert ("training.rating_task is not used" in result.err) == (output == "true")
    torch.testing.assert_close(weights(tmp_path / "true"), weights(tmp_path / "false"), rtol=0, atol=0)


@pytest.mark.parametrize("variant", ["textcnn-static", "charcnn-one-hot", "elmo-bigru"])
def test_adversarial_training_changes_what_is_learnt_even_from_fixed_embeddings(train, tmp_path, variant):
    sizes = ("1e-9", "0.5")  # not 0: the second pass alone would change the weights
    for size in sizes:
        assert train(variant, f"training.adversarial={size}", "training.max_steps=3", output=size).code == 0
    plain, pushed = (weights(tmp_path / size)["classifier.weight"] for size in sizes)
    assert not torch.allclose(plain, pushed, atol=1e-4)


def test_one_key_of_a_fine_tuned_models_bilm_changes_and_the_others_stay(train, tmp_path):
    train("elmo-bigru", "training.max_steps=1", output="old")
    train(None, "--init", tmp_path / "old", "model.bilm.dropout=0.3", "training.max_steps=1")
    old, new = (hf_ksent.load(tmp_path / name).model.config.bilm for name in ("old", "model"))
    assert new == old | {"dropout": 0.3}


@pytest.mark.parametrize("variant", ["textcnn", "elmo-bigru"])
def test_keep_start_saves_a_point_between_the_start_and_the_trained_weights(train, tmp_path, variant):
    train(variant, "training.max_steps=1", output="start")
    settings = ["--init", tmp_path / "start", "training.max_steps=3", "training.calibration=none"]
    settings.append("training.linear_path=false")
    train(None, *settings, "training.keep_start=0", output="trained")
    train(None, *settings, "training.keep_start=0.25", output="kept")
    start, trained, kept = (weights(tmp_path / name) for name in ("start", "trained", "kept"))
    assert not torch.allclose(start["classifier.weight"], trained["classifier.weight"], atol=1e-5)
    torch.testing.assert_close(
        kept, {name: 0.25 * start[name] + 0.75 * trained[name] for name in start}, atol=1e-6, rtol=0, check_dtype=False
    )


def test_the_weights_are_as_readable_as_the_other_files(train, tmp_path):
    train("textcnn", "training.max_steps=1")
    modes = {(tmp_path / "model" / name).stat().st_mode for name in ("config.json", "model.safetensors", "graph.onnx")}
    assert len(modes) == 1


def test_keep_start_needs_a_model_to_start_from(train):
    result = train("textcnn", "training.keep_start=0.5")
    assert result.code == 1
    assert "Pass --init" in result.err


def test_keep_start_refuses_to_average_with_a_new_head(train, tmp_path, trained_folder):
    data = tmp_path / "topics.csv"
    pd.DataFrame({"text": ["늦게 왔다", "너무 비싸다"] * 20, "label": ["배송", "가격"] * 20}).to_csv(data, index=False)
    result = train(None, "--init", trained_folder, "training.keep_start=0.5", data=data)
    assert result.code == 1
    assert "Set training.average_with_init=0" in result.err


def test_an_init_that_names_a_recipe_is_trained_first_on_the_same_split(train, tmp_path):
    first = write_recipe(tmp_path, "textcnn", data={"validation": 0.5})
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("hf_ksent.training.recipe_files.RECIPES_FOLDER", first.parent)
        (tmp_path / "second.yaml").write_text("{init: textcnn, training: {max_steps: 1}}")
        assert train(None, "second", "tokenizer.max_length=50").code == 0
    assert hf_ksent.load(tmp_path / "model").max_length == 50
    saved = record(tmp_path / "model")
    assert saved["built_on"]["init"]["name"] == saved["recipe"]["init"] == "textcnn"
    assert saved["built_on"]["init"]["data"] == saved["data"]
    assert (saved["steps"], saved["metrics"]["accuracy"]) == (1, 1.0)


def test_training_stops_early(train, tmp_path):
    train("textcnn", "training.epochs=50", "training.patience=1", "training.schedule=constant")
    assert record(tmp_path / "model")["steps"] <= 4 * 18


def test_a_bilm_learns_continues_and_stays_frozen_under_a_classifier(train, tmp_path):
    train("bilm", output="bilm", vectors={"epochs": 1})
    assert record(tmp_path / "bilm")["metrics"]["perplexity"] < 12
    corpus = tmp_path / "corpus.txt"
    corpus.write_text("\n".join(TEXTS), encoding="utf-8")
    train(
        "bilm",
        "--init",
        tmp_path / "bilm",
        "training.max_steps=1",
        "training.learning_rate=1e-4",
        data=corpus,
        output="more",
    )
    assert record(tmp_path / "more")["metrics"]["perplexity"] < 12

    model = {"freeze_bilm": True, "bigrams": "cnn", "ngram_buckets": 101, "ngram_embedding_size": 4}
    result = train(
        "elmo-bigru", "training.max_steps=3", bilm=str(tmp_path / "bilm"), model=model, vectors={"bigrams": True}
    )
    assert result.code == 0, result.err
    pretrained, under = weights(tmp_path / "bilm"), weights(tmp_path / "model")
    names = [name for name in pretrained if ".bilm." in name]
    assert names
    assert all(torch.equal(pretrained[name], under[name.replace(".bilm.", ".elmo.bilm.")]) for name in names)


def test_a_vector_file_fills_the_embeddings(train, tmp_path):
    vectors = tmp_path / "glove.txt"
    vectors.write_text("좋았다 " + " ".join(["0.5"] * 12) + "\n", encoding="utf-8")
    result = train("textcnn-static", "training.max_steps=2", vectors={"file": str(vectors)})
    assert "cover 4.2% of the 24 tokens" in result.err
    classifier = hf_ksent.load(tmp_path / "model")
    assert classifier.model.embed(torch.tensor(classifier.tokenizer.vocab["좋았다"])).tolist() == [0.5] * 12
    narrow = train("textcnn-static", "model.embedding_size=8", vectors={"file": str(vectors)}, output="narrow")
    assert "model.embedding_size=12" in narrow.err


@pytest.mark.parametrize(
    ("labels", "kind", "metric", "bound"),
    [
        (lambda text, label: 1 + 4 * label, "stars", "macro_f1", 0.99),
        (lambda text, label: "배송" if "배송" in text else ["불만", "칭찬"][label], "auto", "macro_f1", 0.9),
        (lambda text, label: ["불만", "칭찬"][label] + "|배송" * ("배송" in text), "multi-label", "macro_f1", 0.9),
        (lambda text, label: 0.3 + label, "regression", "mse", 0.05),
    ],
    ids=["stars", "new classes", "multi-label", "regression"],
)
def test_fine_tuning(train, tmp_path, trained_folder, labels, kind, metric, bound):
    data = tmp_path / "shop.csv"
    pd.DataFrame([(text, labels(text, label)) for text, label in REVIEWS], columns=["리뷰내용", "label"]).to_csv(
        data, index=False
    )
    result = train(
        None,
        "--init",
        trained_folder,
        f"data.labels={kind}",
        "training.learning_rate=0.02",
        "model.dropout=0",
        data=data,
    )
    assert result.code == 0, result.err
    score = record(tmp_path / "model")["metrics"][metric]
    assert score < bound if metric == "mse" else score > bound
    assert ("Before fine-tuning" in result.out) == (labels("", 1) == 5)
    assert ("SVM" in result.out) == (kind != "regression")


@pytest.mark.parametrize(
    ("rows", "arguments", "message"),
    [
        ("text,label\n좋다,1\n최고,1\n굿,1\n", [], "Every row"),
        ("text,label\n좋다,1\n별로,0\n", [], "too few"),
        ("text,label\n좋다,1\n별로,0\n", ["--label-column", "stars"], "stars"),
        (None, ["data.raw=true"], "not NSMC"),
        (None, ["training.degrees=true", "training.balance=1"], "Turn one of them off"),
        (None, ["architecture=bilm", "training.adversarial=0.1"], "not a language model"),
        (None, ["vectors.method=teacher"], "needs distill.teacher"),
        (None, ["distill.spliced=1"], "distill.teacher: this key needs a value"),
        (None, ["distill.teacher=./missing"], "There is no folder ./missing"),
        (None, ["augment.joined=inf"], "finite number"),
        (None, ["training.adversarial=true"], "not a switch"),
        (None, ["init=ksent-bilm"], "makes a language model"),
        (None, ["training.precision=fp16"], "needs a GPU"),
        (None, ["training.optimizer=sgd", "training.clip_norm=0", "training.learning_rate=1e30"], "diverged"),
    ],
)
def test_bad_input_is_one_line_and_leaves_nothing(train, tmp_path, reviews_file, monkeypatch, rows, arguments, message):
    monkeypatch.setenv("ACCELERATE_USE_CPU", "true")
    (tmp_path / "bad.csv").write_text(rows or reviews_file.read_text(encoding="utf-8"), encoding="utf-8")
    result = train("textcnn", *arguments, data=tmp_path / "bad.csv")
    assert result.code == 1
    assert message in result.err.splitlines()[-1]
    assert not list(tmp_path.glob("model*"))


def test_an_unwritable_folder(train, tmp_path):
    (tmp_path / "file").touch()
    assert "Choose another --output" in train("textcnn", output="file/model").err


def test_a_student_follows_its_teacher_rather_than_the_labels(train, tmp_path, trained_folder):
    flipped, unlabelled = tmp_path / "flipped.csv", tmp_path / "unlabelled.txt"
    pd.DataFrame([(text, 1 - label) for text, label in REVIEWS], columns=["text", "label"]).to_csv(flipped, index=False)
    unlabelled.write_text("정말 좋았다\n조금 별로예요\n", encoding="utf-8")
    distill = {"teacher": str(trained_folder), "weight": 1, "text": str(unlabelled), "spliced": 0.1}
    result = train(
        "bilstm",
        "training.calibration=none",
        "training.epochs=1",
        "training.batch_size=4",
        data=flipped,
        distill=distill,
    )
    assert result.code == 0, result.err
    assert record(tmp_path / "model")["data"]["rows"] == {
        "train": 288,
        "unlabelled": 2,
        "spliced": 29,
        "validation": 32,
    }
    assert np.array_equal(
        hf_ksent.load(tmp_path / "model").logits(TEXTS).argmax(axis=1), [label for _, label in REVIEWS]
    )


def test_the_record_names_each_teacher_of_an_ensemble_without_its_path(train, tmp_path, trained_folder):
    shutil.copytree(trained_folder, tmp_path / "second")
    result = train("bilstm", "training.max_steps=1", distill={"teacher": [str(trained_folder), "second"]})
    assert result.code == 0, result.err
    saved, names = record(tmp_path / "model"), [trained_folder.name, "second"]
    assert saved["recipe"]["distill"]["teacher"] == names
    assert [saved["built_on"][role]["name"] for role in ("teacher", "teacher 2")] == names


def test_the_record_says_all_that_a_teacher_of_some_sources_taught(train, tmp_path, trained_folder, reviews_file):
    shutil.copytree(trained_folder, tmp_path / "second")
    taught = {"data": str(reviews_file), "validation": 0, "teacher": [str(trained_folder), "second"]}
    sources = {"shops": taught, "games": taught | {"teacher": "second"}, "signs": taught | {"teacher_weight": 0}}
    result = train("bilstm", "training.max_steps=1", distill={"teacher": str(trained_folder)}, sources=sources)
    assert result.code == 0, result.err
    roles = {role: own["name"] for role, own in record(tmp_path / "model")["built_on"].items()}
    assert roles == {"teacher": trained_folder.name, "teacher of games, shops": "second"}


def test_a_checkpoint_is_chosen_by_the_loss_that_the_saved_model_has(train, tmp_path, trained_folder):
    softened = [f"distill.teacher={trained_folder}", "distill.weight=1", "distill.temperature=3"]
    result = train("textcnn", *softened, "training.select_by=loss")
    best = min(map(float, re.findall(r"log_loss ([\d.]+)", result.err)))
    assert record(tmp_path / "model")["metrics"]["accuracy"] == 1
    assert best == pytest.approx(-np.log(33 / 34), abs=0.015)  # as sure as 32 rows without a mistake allow


def test_a_student_starts_with_the_distances_between_its_teachers_tokens(train, tmp_path, trained_folder):
    frozen = ["model.freeze_embeddings=true", "vectors.method=teacher", f"distill.teacher={trained_folder}"]
    assert train("bilstm", *frozen, "training.max_steps=1").code == 0
    teacher, student = hf_ksent.load(trained_folder), hf_ksent.load(tmp_path / "model")
    shared = sorted(teacher.tokenizer.get_vocab().keys() & student.tokenizer.get_vocab().keys())
    theirs, ours = (
        torch.pdist(each.model.embed(torch.tensor(each.tokenizer.convert_tokens_to_ids(shared))).detach())
        for each in (teacher, student)
    )
    torch.testing.assert_close(ours / ours.mean(), theirs / theirs.mean(), atol=1e-4, rtol=0)
    assert "embedding_size=12 or less" in train("bilstm", *frozen, "model.embedding_size=13", output="wide").err


@pytest.mark.parametrize("precision", ["bf16", pytest.param("fp16", marks=pytest.mark.cuda)])
def test_mixed_precision(train, tmp_path, precision):
    train("textcnn", f"training.precision={precision}")
    saved = record(tmp_path / "model")
    assert (saved["precision"], saved["metrics"]["accuracy"]) == (precision, 1.0)


@pytest.mark.cuda
@pytest.mark.parametrize("variant", ["textcnn", "charcnn", "bilstm", "elmo-bigru"])
def test_training_on_cuda(train, tmp_path, variant):
    torch.cuda.reset_peak_memory_stats()
    train(variant, "training.precision=auto")
    assert torch.cuda.max_memory_allocated() > 0
    assert record(tmp_path / "model")["metrics"]["accuracy"] > 0.9


@pytest.mark.parametrize(
    ("module", "argument", "extra"),
    [("kiwipiepy", "tokenizer.kind=morpheme", "kiwi"), ("gensim.models", "vectors.window=2", "vectors")],
)
def test_a_missing_extra_gives_the_install_line(train, tmp_path, monkeypatch, module, argument, extra):
    monkeypatch.setitem(sys.modules, module, None)
    assert f'pip install ".[{extra}]"' in train("textcnn", argument).err
    assert not list(tmp_path.glob("model*"))


def test_a_refused_run_leaves_the_model_that_it_would_replace(train, tmp_path, trained_folder):
    folder = shutil.copytree(trained_folder, tmp_path / "model")
    assert "nothing to resume" in train("textcnn", "--resume").err
    result = train("bilstm", "--init", trained_folder, "--overwrite")
    assert f"trains a bilstm, but {trained_folder} is a textcnn" in result.err
    assert (folder / "model.safetensors").read_bytes() == (trained_folder / "model.safetensors").read_bytes()


def test_a_damaged_record_of_the_starting_model_does_not_cost_the_run(train, tmp_path, trained_folder):
    (shutil.copytree(trained_folder, tmp_path / "old") / "training.json").write_text("{")
    train(None, "--init", tmp_path / "old", "training.max_steps=1")
    assert record(tmp_path / "model")["built_on"] == {"init": {"name": "old"}}


def test_a_bilm_that_is_pretrained_first_reads_only_the_classifiers_training_rows(train, tmp_path):
    train("elmo-bigru", "training.max_steps=1")
    saved = record(tmp_path / "model")
    assert sum(saved["built_on"]["bilm"]["data"]["rows"].values()) == saved["data"]["rows"]["train"] == 288


def test_the_perplexity_of_a_diverging_run_is_still_a_number():
    assert 1e300 < validation_metrics(np.array([[1e6, 2.0]]), None, "")["perplexity"] < np.inf


def test_a_folder_of_the_users_code_is_refused(train, tmp_path):
    (tmp_path / "model").mkdir()
    (tmp_path / "model" / "textcnn.py").write_text("mine")
    assert "holds Python files" in train("textcnn").err
    assert (tmp_path / "model" / "textcnn.py").read_text() == "mine"


def test_denormals_are_flushed_while_training_and_only_then(train, monkeypatch):
    def underflows():
        return (torch.tensor(1e-30) * 1e-10).item() == 0

    seen = []
    monkeypatch.setattr(ReportValidation, "on_evaluate", lambda *_, **__: seen.append(underflows()))
    assert train("textcnn", "training.max_steps=2").code == 0
    assert seen == [True]
    assert not underflows()


@pytest.mark.parametrize("backend", ["torch", "onnx"])
def test_a_korean_model_that_is_fine_tuned_on_english_reads_english(train, tmp_path, trained_folder, backend):
    rows = [(f"room {number} was really very {word}", word) for number in range(10) for word in ("clean", "dirty")]
    pd.DataFrame(rows, columns=["text", "label"]).to_csv(tmp_path / "english.csv", index=False)
    assert train(None, "--init", trained_folder, "training.max_steps=1", data=tmp_path / "english.csv").code == 0
    texts = ["the staff were rude and slow", "정말 좋았다", "最悪でした"]
    for folder, flagged in [(trained_folder, [True, False, True]), (tmp_path / "model", [False, False, True])]:
        assert ["unreadable" in answer for answer in hf_ksent.load(folder, backend).predict(texts)] == flagged
