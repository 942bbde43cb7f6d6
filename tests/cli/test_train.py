import json

import pytest
from support import REVIEWS
from tiny_recipes import write_recipe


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
