import datasets
import pandas as pd
import pytest

from hf_ksent import KsentError
from hf_ksent.core.labels import MULTI_LABEL, POLARITY
from hf_ksent.corpora.sources import load_examples, load_texts
from hf_ksent.tables.labels import LabelOptions


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return str(tmp_path / name)

    return write


def test_what_is_left_out_is_counted(write):
    path = write("a.csv", "리뷰,별점\n좋다,5\n\u200b,5\n보통,2.5\n모름,\n좋다 ,1\nnull,4\n")
    examples = load_examples(path, "train")
    assert (examples.texts, examples.targets.tolist()) == (["좋다", "좋다 ", "null"], [1, 0, 1])
    assert examples.notes == [
        "Text column: '리뷰'. Label column: '별점', read as stars (above 2.5 positive, below it negative).",
        "Left out 1 row(s) with a blank text.",
        "Left out 1 row(s) with a blank label.",
        "Left out 1 row(s) with a rating on the threshold.",
        "1 text(s) occur with conflicting labels, and are kept.",
    ]
    assert load_texts(path) == ["좋다", "보통", "모름", "좋다 ", "null"]


@pytest.mark.parametrize("options", [None, LabelOptions("column2", "3")])
def test_a_headerless_multi_label_file(write, options):
    examples = load_examples(write("a.tsv", "51\t정말 좋다\t0,6\n7\t너무 싫다\t6\n"), "test", options)
    assert (examples.problem_type, examples.texts) == (MULTI_LABEL, ["정말 좋다", "너무 싫다"])
    assert examples.targets.tolist() == [[1, 1], [0, 1]]


def test_a_folder_of_splits(tmp_path, write):
    for shard, text in enumerate(["good", "bad"]):
        pd.DataFrame({"text": [text], "label": [1 - shard]}).to_parquet(tmp_path / f"train-{shard}-of-2.parquet")
    train = load_examples(str(tmp_path), "train")
    assert (train.texts, train.targets.tolist(), train.labels) == (["good", "bad"], [1, 0], POLARITY)
    with pytest.raises(KsentError, match=r"no test split \(only train\)"):
        load_examples(str(tmp_path), "test")
    write("dev.tsv", "text\tlabel\nfine\t1\n")
    assert load_examples(str(tmp_path), "test").texts == ["fine"]
    write("Test.csv", "text,label\nawful,0\n")
    assert load_examples(str(tmp_path), "test").texts == ["awful"]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("text\n좋다\n", None, "but no labels"),
        ("text,label\n", None, "no rows"),
        ("text,label\n,1\n", None, "holds no texts"),
        ("text,label\n좋다,1\n", LabelOptions(label_column="lable"), "Did you mean 'label'"),
        ("text,rating\n좋다,2.5\n", None, "No row .* has a usable label"),
    ],
)
def test_bad_data(write, content, options, message):
    with pytest.raises(KsentError, match=message):
        load_examples(write("a.csv", content), "train", options)


@pytest.mark.parametrize("source", ["nsmcc", "data/reviews.csv"])
def test_a_missing_file_is_not_looked_for_on_the_hub(source):
    with pytest.raises(KsentError, match=f"no file or folder {source}. Pass nsmc"):
        load_examples(source, "train")


@pytest.mark.parametrize(
    ("feature", "cells", "labels", "targets"),
    [
        (datasets.ClassLabel(names=["Sport", "Art", "Unused"]), [1, -1, 0], ["Sport", "Art", "Unused"], [1, 0]),
        (datasets.ClassLabel(names=["pos", "neg"]), [1, -1, 0], POLARITY, [0, 1]),
        (datasets.List(datasets.ClassLabel(names=["B", "A"])), [[0, 1], None, []], ["B", "A"], [[1, 1], [0, 0]]),
    ],
)
def test_a_hub_data_set_keeps_its_class_names(monkeypatch, feature, cells, labels, targets):
    features = datasets.Features(text=datasets.Value("string"), label=feature)
    data = datasets.Dataset.from_dict({"text": ["a", "b", "c"], "label": cells}, features)
    monkeypatch.setattr(datasets, "load_dataset", lambda *name: {("org/name", "ko"): {"validation": data}}[name])
    examples = load_examples("org/name:ko", "test")
    assert (examples.texts, examples.labels, examples.targets.tolist()) == (["a", "c"], labels, targets)
    with pytest.raises(KsentError, match="did not load from the Hub"):
        load_examples("org/other", "test")
