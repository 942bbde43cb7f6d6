import json
import re
import shutil

import pytest
from support import BILM, REVIEWS, save, tiny_model

from hf_ksent.core.labels import POLARITY
from hf_ksent.corpora.sources import load_examples
from hf_ksent.evaluation.records import save_evaluation
from hf_ksent.modeling.bilm import BiLMConfig, BiLMForPreTraining

NAMED = [(text, POLARITY[label]) for text, label in REVIEWS]
GOOD = [text for text, label in REVIEWS if label]
BAD = [text for text, label in REVIEWS if not label]


def table(path, rows, column="label"):
    path.write_text("".join(f"{text}\t{label}\n" for text, label in [("text", column), *rows]), encoding="utf-8")
    return path


@pytest.fixture
def data(tmp_path):
    """Ten rows, of which the model gets the one mislabelled row wrong."""
    rows = [(text, "positive") for text in [*GOOD[:5], BAD[9]]] + [(text, "negative") for text in BAD[:4]]
    return table(tmp_path / "reviews.tsv", rows)


@pytest.fixture
def folder(trained_folder, tmp_path):
    return shutil.copytree(trained_folder, tmp_path / "model")


def test_json_and_tables(ksent, trained_folder, data):
    entry = json.loads(ksent("evaluate", trained_folder, "--data", data, "--json").out)
    assert (entry["rows"], entry["accuracy"], entry["confusion"]) == (10, 0.9, [[4, 0], [1, 5]])
    out = ksent("evaluate", trained_folder, "--data", data, "--robustness").out
    for line in ["Accuracy +90.00%", "59.58% to 98.21%", "positive +1 +5", r"no-spaces +\d", r"negation-안 +\d+%"]:
        assert re.search(line, out)


def test_one_class_and_other_classes(ksent, trained_folder, tmp_path):
    praise = table(tmp_path / "praise.tsv", [(text, "positive") for text in GOOD[:5]])
    assert json.loads(ksent("evaluate", trained_folder, "--data", praise, "--json").out)["accuracy"] == 1
    result = ksent("evaluate", trained_folder, "--data", table(tmp_path / "t.tsv", [("배", "fruit"), ("차", "car")]))
    assert result.code == 1
    assert "['car', 'fruit'], but the model has ['negative', 'positive']" in result.err


def test_baselines_never_train_on_the_scored_rows(ksent, trained_folder, data):
    command = ["evaluate", trained_folder, "--data", data, "--baselines"]
    assert "Pass --train-data," in ksent(*command).err
    assert "very rows" in ksent(*command, "--train-data", shutil.copy(data, data.with_name("copy.tsv"))).err
    out = ksent(*command, "--train-data", table(data.with_name("train.tsv"), NAMED[100:])).out
    assert re.search("char-ngram-svm +90.00%", out)


def test_the_validation_split_is_rebuilt(ksent, folder, tmp_path):
    command = ["evaluate", folder, "--split", "validation", "--data"]
    path = table(tmp_path / "all.tsv", [(text, POLARITY[row % 2]) for row, (text, _) in enumerate(REVIEWS)], "my")
    assert "no training.json" in ksent(*command, path).err

    recipe = {"data": {"validation": 0.25, "split_seed": 7, "label_column": "my"}}
    record = {"recipe": recipe, "data": {"name": "all.tsv", "rows": {"validation": 80}}}
    (folder / "training.json").write_text(json.dumps(record))
    _, held_out = load_examples(str(table(tmp_path / "same.tsv", rows_of(path))), "train").split(0.25, 7)
    right = [dict(REVIEWS)[text] == label for text, label in zip(held_out.texts, held_out.targets, strict=True)]
    assert ksent(*command, path, "--save").code == 0
    assert json.loads((folder / "evaluation.json").read_bytes())["all.tsv-validation"]["accuracy"] == sum(right) / 80
    assert "validated on 80 rows" in ksent(*command, table(tmp_path / "few.tsv", NAMED[:40], "my")).err


def rows_of(path):
    return [line.split("\t") for line in path.read_text(encoding="utf-8").splitlines()[1:]]


def test_saving_keeps_other_data_and_parts_that_still_hold(ksent, folder, data):
    save_evaluation(folder, "nsmc", {"rows": 1})
    ksent("evaluate", folder, "--data", data, "--robustness", "--save", "--name", "shop")
    ksent("evaluate", folder, "--data", data, "--save", "--name", "shop")
    saved = json.loads((folder / "evaluation.json").read_bytes())
    assert saved["nsmc"] == {"rows": 1}
    assert list(saved["shop"]["robustness"]) == ["no-spaces", "typo"]
    save_evaluation(folder, "shop", {"rows": 10, "confusion": [[4, 0], [0, 6]]})
    assert "robustness" not in json.loads((folder / "evaluation.json").read_bytes())["shop"]
    (folder / "evaluation.json").write_text("{")
    assert "evaluation.json is damaged" in ksent("evaluate", folder, "--data", data, "--save").err


def constant_model(folder, problem_type, biases):
    head = {"num_labels": len(biases), "id2label": dict(enumerate(biases)), "problem_type": problem_type}
    model, tokenizer = tiny_model("textcnn", **head)
    model.classifier.weight.data.zero_()
    model.classifier.bias.data.copy_(model.classifier.bias.new_tensor(list(biases.values())))
    return save(folder, model, tokenizer)


@pytest.mark.parametrize(
    ("problem_type", "biases", "cells", "line"),
    [
        ("multi_label_classification", {"price": -3, "size": 3, "taste": 3}, ["taste", "price,taste"], "match +50.00%"),
        ("regression", {"score": 3}, [1, 5], "squared error +4.0000"),
        ("single_label_classification", {"1": 0, "2": 0, "3": 0, "4": 0, "5": 3}, [1, 5], "Accuracy +50.00%"),
    ],
)
def test_the_model_decides_how_labels_are_read(ksent, tmp_path, problem_type, biases, cells, line):
    model = constant_model(tmp_path / "model", problem_type, biases)
    result = ksent(
        "evaluate", model, "--data", table(tmp_path / "t.tsv", zip(GOOD, cells, strict=False)), "--robustness"
    )
    assert re.search(line, result.out), result.err
    assert "Leaving out the behaviour suite" in result.err


def test_faithfulness_is_printed_and_drawn(ksent, trained_folder, data):
    plot = data.with_name("curves.png")
    assert "Pass both" in ksent("evaluate", trained_folder, "--data", data, "--plot", plot).err
    assert "random" in ksent("evaluate", trained_folder, "--data", data, "--faithfulness", "--plot", plot).out
    assert plot.read_bytes().startswith(b"\x89PNG")


def test_a_language_model_is_refused(ksent, tmp_path, data):
    _, tokenizer = tiny_model("textcnn")
    folder = save(tmp_path / "bilm", BiLMForPreTraining(BiLMConfig(vocab_size=len(tokenizer), **BILM)), tokenizer)
    assert "not a classifier" in ksent("evaluate", folder, "--data", data).err


def test_the_wrong_rows_are_written_surest_first(ksent, trained_folder, tmp_path):
    wrong = [*BAD[:4], "=정말 별로예요"]
    data = table(tmp_path / "data.tsv", [(text, "positive") for text in [*GOOD[:3], *wrong]])
    assert ksent("evaluate", trained_folder, "--data", data, "--mistakes", tmp_path / "wrong.jsonl").code == 0
    rows = list(map(json.loads, (tmp_path / "wrong.jsonl").read_text(encoding="utf-8").splitlines()))
    assert {(row["text"], row["label"], row["predicted"]) for row in rows} == {
        (t, "positive", "negative") for t in wrong
    }
    assert [row["confidence"] for row in rows] == sorted((row["confidence"] for row in rows), reverse=True)
    assert "already exists" in ksent("evaluate", trained_folder, "--data", data, "--mistakes", data).err
