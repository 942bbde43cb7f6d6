import json
import re
import shutil
from html import escape
from pathlib import Path

import pytest
from huggingface_hub import ModelCard
from markdown_it import MarkdownIt
from support import save, tiny_model

import hf_ksent
from hf_ksent.core.bundled import BUNDLED_MODELS, pretrained_path
from hf_ksent.hub import cards
from hf_ksent.hub.cards import bundled_card, card_text

CARDS = Path(__file__).parents[2] / "model_cards"
TRAINING = {
    "recipe": {"name": "ksent-textcnn"},
    "data": {"name": "nsmc", "rows": {"train": 1200, "validation": 30, "raw": 0, "other_domains": 50}},
    "metrics": {"accuracy": 0.9},
    "built_on": {"teacher": {"name": "big-model", "data": {"name": "nsmc", "rows": {"raw": 4000}}}},
}
EVALUATION = {
    "nsmc": {
        "rows": 2000,
        "accuracy": 0.875,
        "accuracy_interval": [0.86, 0.89],
        "coverage": [{"threshold": 0.9, "coverage": 0.6, "accuracy": 0.97}],
        "robustness": {"no-spaces": 0.85},
        "behaviours": {"negation": 0.75},
    },
    "kote-polarity": {"rows": 100, "balanced_accuracy": 0.7},
}


def with_records(folder, **records):
    for name, record in records.items():
        (folder / f"{name}.json").write_text(json.dumps(record))
    return folder


def run_example(card):
    printed = []
    exec(re.search("```python\n(.*?)```", card, re.DOTALL)[1], {"print": printed.append})
    (classified, *_), explained = printed  # a multi-label card prints every label, the likeliest first
    assert classified["label"] == explained["label"] and explained["spans"]


@pytest.mark.parametrize("name", BUNDLED_MODELS)
def test_the_bundled_card_is_up_to_date_and_its_example_runs(name):
    card = (CARDS / f"{name}.md").read_text(encoding="utf-8")
    assert card == bundled_card(name), "Run: python scripts/write_cards.py"
    data = ModelCard(card).data
    assert (data.license, data.language) == ("apache-2.0", "ko") and data.eval_results
    assert data.datasets == (None if name == "ksent-aspects" else ["e9t/nsmc"])
    run_example(card)


@pytest.mark.parametrize("name", BUNDLED_MODELS)
def test_a_bundled_folder_holds_no_code(name):
    folder = Path(pretrained_path(name))
    assert {path.suffix for path in folder.iterdir()} == {".json", ".safetensors", ".onnx"}
    for file in ("config.json", "tokenizer_config.json"):
        assert not {"auto_map", "custom_pipelines"} & json.loads((folder / file).read_bytes()).keys()


def test_a_card_reports_the_records(trained_folder, tmp_path, monkeypatch):
    folder = with_records(shutil.copytree(trained_folder, tmp_path / "m"), training=TRAINING, evaluation=EVALUATION)
    assert ModelCard(card_text(folder, "mine", "me/mine")).data.license is None  # NSMC does not make it ours
    for module in (cards, hf_ksent):
        monkeypatch.setattr(module, "pretrained_path", lambda _: str(folder))
    card = card_text(folder, "ksent-textcnn")
    data = ModelCard(card).data

    assert (data.license, data.language, data.datasets) == ("apache-2.0", "ko", ["e9t/nsmc"])
    assert data.pipeline_tag == "text-classification" and data.widget[0] == {"text": "정말 재밌어요"}
    results = [(result.dataset_type, result.metric_type, result.metric_value) for result in data.eval_results]
    assert results == [("e9t/nsmc", "accuracy", 0.875), ("kote-polarity", "balanced_accuracy", 0.7)]
    for fact in [
        "| 2,000 | 87.5% (95% interval 86.0% to 89.0%) |",
        "| 0.9 | 60.0% | 97.0% |",
        "| With spaces removed | 85.0% |",
        "model-labelled.\n\n| Behaviour | Passed |\n| --- | --- |\n| negation | 75.0% |",
        "| Training rows | 1,200 |",
        "Distilled from big-model, which was trained on NSMC",
        "raw rows 4,000",
        "outside films its balanced accuracy was 70.0%",
        "at most 1,024 tokens",
    ]:
        assert fact in card
    assert "`raw/`" not in card
    run_example(card)


def test_a_model_without_records_claims_nothing(trained_folder):
    card = card_text(trained_folder, "mine", "me/mine")
    assert ModelCard(card).data.to_dict().keys() == {"language", "library_name", "pipeline_tag", "tags", "widget"}
    assert not re.search("nsmc|apache|movie|%", card, re.IGNORECASE)


@pytest.mark.parametrize(
    "odd", ["<b>a</b> &amp; `c`", "![a](b) *c* _d_ ~~e~~", "a | b \\| c", "a\n---\nlicense: mit\n# b", "{{ 1 + 1 }}"]
)
def test_labels_and_file_names_stay_text(tmp_path, odd):
    save(tmp_path, *tiny_model("textcnn", id2label={0: odd, 1: "other"}))
    with_records(tmp_path, training={"data": {"name": odd}}, evaluation={odd: {"rows": 1, "accuracy": 1}})
    card = ModelCard(card_text(tmp_path, "mine", "me/mine"))
    page, shown = MarkdownIt("js-default", {"html": True}).render(card.text), escape(" ".join(odd.split()))

    assert f"labels: {shown}, other." in page and f"Trained on {shown}." in page and f"<td>{shown}</td>" in page
    assert card.data.license is None and card.data.datasets is None
    assert card.data.eval_results[0].dataset_name == " ".join(odd.split())


def test_a_card_names_sources_teacher_domains_and_each_of_three_labels(tmp_path):
    labels = ["negative", "neutral", "positive"]
    save(tmp_path, *tiny_model("textcnn", id2label=dict(enumerate(labels))))
    data = {"name": "nsmc", "sources": {"nsmc": {"rows": 1000}, "steam": {"rows": 2500}}, "rows": {"steam": 5000}}
    training = {"data": data, "built_on": {"teacher": {"name": "org/big", "license": "mit"}}}
    training["by_source"] = {"steam": {"accuracy": 0.75}}
    per_label = {label: {"rows": 5, "precision": 0.5, "recall": 0.25, "f1": 1 / 3} for label in labels}
    domains = {"apps": {"rows": 2000, "balanced_accuracy": 0.912, "svm": 0.88, "seen": False}}
    evaluation = {"mine": {"rows": 15, "accuracy": 0.5, "per_label": per_label}, "domains": domains}
    card = card_text(with_records(tmp_path, training=training, evaluation=evaluation), "mine", "me/mine")
    for fact in [
        "| apps | 2,000 | 91.2% | 88.0% | no |",
        "validation figures",
        "| neutral | 5 | 50.0% | 25.0% | 33.3% |",
        "| steam | steam | 2,500 | 5,000 | 75.0% |",
        "github.com/bab2min/corpus",
        "Distilled from org/big; its licence is mit.",
    ]:
        assert fact in card
    assert not re.search(r"no neutral label|mostly from movie|\| domains", card)


def test_a_card_describes_an_ancestor_of_several_teachers_once(tmp_path):
    save(tmp_path, *tiny_model("textcnn"))
    shared = {"name": "start", "data": "films.csv", "built_on": {"bilm": {"name": "words"}}}
    built_on = {
        "teacher": {"name": "first", "built_on": {"init": shared}},
        "teacher 2": {"name": "second", "built_on": {"init": shared}},
        "teacher 2 of shops": {"name": "start", "data": "shops.csv"},  # another model of that name
    }
    card = card_text(
        with_records(tmp_path, training={"data": {"name": "nsmc"}, "built_on": built_on}), "mine", "me/mine"
    )
    lines = [
        "- Distilled from first.",
        "  - Started from start, which was trained on films.csv.",
        "    - Reads the language model words.",
        "- Distilled from second.",
        "  - Started from start, as above.",
        "- Distilled on shops from start, which was trained on shops.csv.",
    ]
    assert "\n".join(["", "", *lines, ""]) in card


def test_a_multi_label_card_asks_for_every_score(tmp_path):
    save(tmp_path, *tiny_model("textcnn", id2label={0: "price", 1: "taste"}, problem_type="multi_label_classification"))
    card = card_text(tmp_path, "mine", "me/mine")
    assert "any of these labels: price, taste." in card and "top_k=None" in card and "several labels or none" in card
