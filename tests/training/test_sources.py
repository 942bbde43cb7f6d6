import json

import numpy as np
import pandas as pd
import pytest
import torch
from support import REVIEWS
from tiny_recipes import write_recipe

import hf_ksent
from hf_ksent import KsentError
from hf_ksent.corpora.examples import wording
from hf_ksent.evaluation.behaviours import load_cases, load_opinion_cases
from hf_ksent.training.augmentation import join_rows
from hf_ksent.training.corpus import load_corpus
from hf_ksent.training.recipe import Recipe, load_recipe
from hf_ksent.training.trainer import RecipeTrainer, ReportValidation

STARS = {1: "negative", 3: "neutral", 4: {"positive": 3, "neutral": 1}, 5: "positive"}
PHRASES = {1: "너무 지루하다", 3: "그냥 보통", 4: "제법 최고예요", 5: "정말 최고예요"}


def write(path, rows, columns=("text", "label")):
    pd.DataFrame(rows, columns=columns).to_csv(path, index=False)
    return str(path)


@pytest.fixture
def shop(tmp_path):
    rows = [(f"{number}번 상품 {phrase}", stars) for number in range(50) for stars, phrase in PHRASES.items()]
    return write(tmp_path / "shop.csv", rows, ("text", "rating"))


def corpus_of(data=None, **keys):
    return load_corpus(Recipe(init="any", **keys), data and str(data))


def test_sources_are_mapped_weighted_and_validated_apart(reviews_file, shop):
    corpus = corpus_of(reviews_file, sources={"shop": {"data": shop, "mapping": STARS, "weight": 2.5}})
    assert corpus.validation.labels == ["negative", "neutral", "positive"]
    held_out = corpus.validation.ids.count("shop")
    assert (corpus.validation.ids.count("train"), 5 < held_out < 40) == (32, True)
    assert corpus.counts == {"train": 288, "shop": round(2.5 * (200 - held_out))}
    targets = dict(zip(corpus.texts, corpus.targets.tolist(), strict=True))
    assert {tuple(target) for text, target in targets.items() if "제법" in text} == {(0, 0.25, 0.75)}
    assert {tuple(targets[text]) for text, label in REVIEWS if label and text in targets} == {(0, 0, 1)}


def test_null_leaves_a_label_out_and_any_number_of_classes_works(shop):
    names = {1: "angry", 3: None, 4: "content", 5: "delighted"}
    corpus = corpus_of(sources={"shop": {"data": shop, "mapping": names}})
    assert corpus.validation.labels == ["angry", "content", "delighted"]
    assert len(corpus.texts) + len(corpus.validation) == 150


def test_no_source_trains_on_a_text_that_another_validates_or_tests_on(tmp_path, shop):
    folder = tmp_path / "set"
    folder.mkdir()
    write(folder / "train.csv", [("좋다 좋아", 1), ("별로 별로", 0), ("검증용 문장", 1)])
    write(folder / "test.csv", [("시험용 문장", 1), ("시험용 둘", 0)])
    own = write(tmp_path / "own.csv", [("검증용  문장", 1), ("나쁜 검증", 0)])
    leaky = write(tmp_path / "leaky.csv", [(" 시험용 문장", 1), ("나쁜 검증", 0), ("깨끗한 문장", 1)])
    sources = {"a": {"data": str(folder), "validation_data": own}, "b": {"data": leaky, "validation": 0}}
    corpus = corpus_of(sources=sources)
    assert sorted(corpus.texts) == ["깨끗한 문장", "별로 별로", "좋다 좋아"]
    assert corpus.validation.texts == ["검증용  문장", "나쁜 검증"]


def test_copies_of_a_validation_text_leave_a_single_file_too(tmp_path):
    corpus = corpus_of(write(tmp_path / "twice.csv", REVIEWS * 2))
    assert not set(corpus.texts) & set(corpus.validation.texts)


def test_the_written_sets_hold_back_the_behaviour_suites_and_keep_a_review_with_its_clauses():
    names = ["written-reviews", "written-pairs", "written-signs", "written-polar", "written-clauses"]
    corpus = corpus_of(sources={name: {"data": name} for name in names})
    suites = {wording(case.text) for case in (*load_cases(), *load_opinion_cases())}
    assert not suites & set(map(wording, corpus.texts))
    rows = list(zip(corpus.validation.ids, corpus.validation.texts, strict=True))
    reviews = "\n".join(text for name, text in rows if name in names[:2])
    assert all(text in reviews for name, text in rows if name == "written-clauses")


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ({"data": "gone.csv"}, "In the source 'extra': There is no file"),
        ({"data": "empty.csv"}, "In the source 'extra': .*no rows"),
        ({"mapping": {1: "negative", 5: "positive"}}, "'extra': it has the label '3', which its mapping lacks"),
        ({"mapping": STARS | {3: "meh"}}, "'extra': the label 'meh' is not one of the model's"),
        ({"mapping": dict.fromkeys(STARS)}, "'extra' has no row left"),
        ({"labels": "regression"}, "'extra': it is for regression"),
    ],
)
def test_a_bad_source_is_refused_by_name(tmp_path, monkeypatch, reviews_file, shop, source, message):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "empty.csv", [])
    with pytest.raises(KsentError, match=message):
        corpus_of(reviews_file, sources={"extra": {"data": shop} | source})


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ({"mapping": dict.fromkeys(STARS)}, "'shop' has no row left to train on"),
        ({"mapping": STARS, "weight": 0}, "Every source has a weight of 0"),
        ({"mapping": STARS, "weight": 0.0001}, "The weights leave no row of shop"),
    ],
)
def test_an_only_source_that_gives_no_row_is_refused(shop, source, message):
    with pytest.raises(KsentError, match=message):
        corpus_of(sources={"shop": {"data": shop} | source})


def test_neutral_parts_do_not_dilute_a_joined_text():
    texts, targets = join_rows(["나쁨", "보통", "좋음"], np.eye(3), 200, seed=0, neutral=1)
    verdicts = {frozenset(text.split()): target.argmax() for text, target in zip(texts, targets, strict=True)}
    assert [verdicts[frozenset(words)] for words in (["보통", "나쁨"], ["보통"], ["보통", "좋음"])] == [0, 1, 2]


def test_an_override_changes_one_label_of_a_mapping(tmp_path, shop):
    recipe = write_recipe(tmp_path, "textcnn", sources={"shop": {"data": shop, "mapping": STARS}})
    assert load_recipe(str(recipe), ["sources.shop.mapping.3=null"]).sources["shop"].mapping["3"] is None


def test_a_model_gains_neutral_and_new_words_and_is_scored_on_each_source(
    ksent, tmp_path, trained_folder, reviews_file, shop
):
    emoji = write(tmp_path / "emoji.csv", [("👍", 1), ("😡", 0)])
    sources = {
        "shop": {"data": shop, "mapping": STARS, "weight": 2},
        "emoji": {"data": emoji, "validation": 0, "weight": 30},
    }
    keys = {
        "tokenizer": {"new_tokens": 40, "strip_markup": True},
        "training": {"rating_task": True, "select_by": "loss"},
    }
    recipe = write_recipe(tmp_path, "textcnn", init=str(trained_folder), sources=sources, **keys)
    result = ksent("train", recipe, "--data", reviews_file, "--output", tmp_path / "model")
    assert result.code == 0, result.err
    answers = hf_ksent.load(tmp_path / "model").predict(["😡", "7번 상품 그냥 보통", "<br>👍🏽"])
    assert [answer["label"] for answer in answers] == ["negative", "neutral", "positive"]
    text = (tmp_path / "model" / "training.json").read_text(encoding="utf-8")
    record = json.loads(text)
    assert {name: scores["accuracy"] for name, scores in record["by_source"].items()} == {"shop": 1, "train": 1}
    assert record["data"]["sources"]["emoji"] == {"data": "emoji.csv", "rows": 2, "weight": 30}
    assert "shop" in result.out
    assert str(tmp_path) not in text


@pytest.mark.parametrize("first_release", [True, False])
def test_resuming_notices_that_the_data_has_changed(ksent, tmp_path, monkeypatch, first_release):
    data = write(tmp_path / "data.csv", REVIEWS)
    command = ["train", write_recipe(tmp_path, "textcnn"), "--data", data, "--output", tmp_path / "model"]

    def interrupt(self, args, state, *_, **__):
        if state.global_step > 18:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(ReportValidation, "on_evaluate", interrupt)
        ksent(*command)
    write(data, [(REVIEWS[0][0] + "!", REVIEWS[0][1]), *REVIEWS[1:]])
    assert "The data has changed" in ksent(*command, "--resume").err
    write(data, REVIEWS)
    run_file = tmp_path / "model.checkpoints" / "run.json"
    run = json.loads(run_file.read_text())  # as an earlier release wrote it
    del run["recipe"]["sources"], run["recipe"]["training"]["language_task"]
    if first_release:
        del run["digest"]
    run["recipe"]["training"]["degrees"] = run["recipe"]["training"].pop("rating_task")
    run_file.write_text(json.dumps(run))
    assert "Resuming from" in ksent(*command, "--resume").err
    assert (tmp_path / "model" / "config.json").exists()


def test_an_override_that_does_not_reach_an_earlier_stage_says_so(ksent, tmp_path, reviews_file):
    overrides = ["training.max_steps=1", "data.validation=0.2"]
    recipe = write_recipe(tmp_path, "elmo-bigru")
    result = ksent("train", recipe, *overrides, "--data", reviews_file, "--output", tmp_path / "model")
    assert "\ntraining.max_steps: not for " in result.err


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("model.hidden_sizes=128", "at model.hidden_sizes: give a list of numbers, such as [128], not 128."),
        ("model.filters=many", "at model.filters: give a whole number, not 'many'."),
        ("model.variant=3", "give 'rand' or 'static' or"),
    ],
)
def test_a_value_of_the_wrong_type_gets_a_plain_message(ksent, tmp_path, reviews_file, override, message):
    result = ksent("train", "paper/kim-rand", override, "--data", reviews_file, "--output", tmp_path / "model")
    assert message in result.err


def test_a_full_disk_is_one_line(ksent, tmp_path, reviews_file, monkeypatch):
    def fail(*_, **__):
        monkeypatch.setattr("shutil.disk_usage", lambda _: type("Usage", (), {"free": 0}))
        torch.save(torch.zeros(10_000), "/dev/full")

    monkeypatch.setattr(RecipeTrainer, "_save_checkpoint", fail)
    result = ksent("train", write_recipe(tmp_path, "textcnn"), "--data", reviews_file, "--output", tmp_path / "model")
    assert (result.code, "is full. Make room" in result.err.splitlines()[-1]) == (1, True)


def test_a_teacher_that_names_a_recipe_is_trained_first_on_the_same_source(ksent, tmp_path, monkeypatch, shop):
    source = {"data": "elsewhere.csv", "mapping": STARS}
    write_recipe(tmp_path, "textcnn", sources={"shop": source})
    write_recipe(tmp_path, "bilstm", sources={"shop": source}, distill={"teacher": "textcnn"})
    monkeypatch.setattr("hf_ksent.training.recipe_files.RECIPES_FOLDER", tmp_path)
    result = ksent("train", "bilstm", f"sources.shop.data={shop}", "training.max_steps=1", "--output", tmp_path / "out")
    assert "training.max_steps: not for textcnn" in result.err
    record = json.loads((tmp_path / "out" / "training.json").read_bytes())
    assert record["built_on"]["teacher"]["data"]["sources"] == record["data"]["sources"]


def test_unlabelled_clauses_come_from_no_held_out_text_and_without_a_teacher_only_feed_the_vectors(tmp_path, shop):
    own = write(tmp_path / "own.csv", [("검증은 좋은데 여기는 별로", 1), ("혼자 있는 절", 5)], ("text", "rating"))
    texts = write(
        tmp_path / "texts.csv", ["검증은 좋은데 여기는 별로", "맛은 좋지만 비싸요. ", "싸고 혼자 있는 절"], ["text"]
    )
    sources = {
        "shop": {"data": shop, "validation_data": own},
        "more": {"data": texts, "unlabelled": True, "clauses": True},
    }
    assert corpus_of(sources=sources, distill={"teacher": "any"}).texts[200:] == ["맛은 좋지만", "비싸요.", "싸고"]
    corpus = corpus_of(sources=sources, vectors={})
    assert (len(corpus.texts), len(corpus.all_texts)) == (200, 203)


def test_a_noisy_source_can_be_kept_from_making_every_score_cautious(ksent, tmp_path, trained_folder, reviews_file):
    noisy = write(tmp_path / "noisy.csv", [(f"{text} 글쎄", row % 3 % 2) for row, (text, _) in enumerate(REVIEWS)])
    keys = {"init": str(trained_folder), "sources": {"noisy": {"data": noisy, "validation": 0.5}}}
    command = ["train", write_recipe(tmp_path, "textcnn", **keys), "training.max_steps=1", "--data", reviews_file]
    sureness = []
    for names in ("[]", "[train]"):
        ksent(*command, f"training.calibrate_on={names}", "--output", tmp_path / names)
        sureness.append(hf_ksent.load(tmp_path / names).predict("정말 최고예요")[0]["score"])
    assert sureness[0] < 0.8 < 0.9 < sureness[1]
    refused = ksent(*command, "training.calibrate_on=[nosy]", "--output", tmp_path / "refused")
    assert "'nosy', which has no validation rows" in refused.err
