import json

import pytest
from support import REVIEWS, save, tiny_model
from tiny_recipes import write_recipe

from hf_ksent.core.labels import SENTIMENTS


@pytest.mark.parametrize(
    ("arguments", "rows", "labels"),
    [
        (["--labels", "classes"], 60, ["1", "3", "5"]),
        (["data.labels=classes"], 60, ["1", "3", "5"]),
        (["--star-threshold", "3"], 40, ["negative", "positive"]),
    ],
)
def test_how_to_read_the_labels(ksent, tmp_path, arguments, rows, labels):
    data, model = tmp_path / "shop.csv", tmp_path / "model"
    lines = (f"{text},{1 + 2 * (row % 3)}\n" for row, (text, _) in enumerate(REVIEWS[:60]))
    data.write_text("리뷰,별점\n" + "".join(lines), encoding="utf-8")
    recipe = write_recipe(tmp_path, "textcnn", training={"max_steps": 1})
    result = ksent("train", recipe, *arguments, "--data", data, "--output", model)
    assert result.code == 0, result.err
    counts = json.loads((model / "training.json").read_bytes())["data"]["rows"]
    assert counts["train"] + counts["validation"] == rows
    assert list(json.loads((model / "config.json").read_bytes())["id2label"].values()) == labels


@pytest.fixture
def shop(tmp_path):
    topics = ["rare", *["fee", "login"] * 30]
    lines = (f"{text},{1 + 2 * (row % 3)},{topics[row]}\n" for row, (text, _) in enumerate(REVIEWS[:60]))
    (tmp_path / "shop.csv").write_text("text,rating,category\n" + "".join(lines), encoding="utf-8")
    return tmp_path / "shop.csv"


def test_another_label_column_is_mentioned_and_remembered(ksent, tmp_path, shop):
    recipe = write_recipe(tmp_path, "textcnn", training={"max_steps": 1})
    notes = ksent("train", recipe, "--data", shop, "--output", tmp_path / "stars").err
    assert "Not used as labels: 'category'" in notes and "20 row(s) with 3 out of 5" in notes
    notes = ksent("train", recipe, "--data", shop, "--label-column", "category", "--output", tmp_path / "topics").err
    assert "too few to learn well: 'rare' (1)" in notes
    entry = json.loads(ksent("evaluate", tmp_path / "topics", "--data", shop, "--json").out)
    assert entry["labels"] == ["fee", "login", "rare"]


def test_three_stars_are_neutral_to_a_model_with_that_label(ksent, tmp_path, shop):
    start = save(tmp_path / "start", *tiny_model("textcnn", id2label=dict(enumerate(SENTIMENTS))))
    assert ksent("train", "training.max_steps=1", "--init", start, "--data", shop, "--output", tmp_path / "m").code == 0
    entry = json.loads(ksent("evaluate", tmp_path / "m", "--data", shop, "--json").out)
    assert (entry["labels"], list(map(sum, entry["confusion"]))) == (SENTIMENTS, [20, 20, 20])
