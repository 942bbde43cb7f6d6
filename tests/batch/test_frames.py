import pickle
import shutil
import subprocess
import sys
from functools import partial

import datasets
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from support import tiny_model

import hf_ksent
from hf_ksent import KsentError
from hf_ksent.analysis.opinions import Analyzer
from hf_ksent.batch import columns
from hf_ksent.batch.parcels import Parcel
from hf_ksent.frames import label
from hf_ksent.runtime.classifier import Classifier

GOOD, BAD = "영화가 정말 재밌어요", "배송이 너무 별로예요"
CELLS = {"review": [None, " ", GOOD, BAD, "最悪でした", f"{GOOD} " * 20_000], "stars": [6, 5, 4, 3, 2, 1]}
LABELS = [None, None, "positive", "negative", "unreadable", "positive"]
KINDS = {
    "pandas": (pd.DataFrame, lambda frame: frame.astype(object).where(frame.notna(), None).to_dict("list")),
    "polars": (pl.DataFrame, lambda frame: frame.to_dict(as_series=False)),
    "lazy": (pl.LazyFrame, lambda frame: frame.collect().to_dict(as_series=False)),
    "arrow": (pa.table, pa.Table.to_pydict),
    "datasets": (datasets.Dataset.from_dict, datasets.Dataset.to_dict),
}


@pytest.fixture(scope="module")
def classifier(trained_folder):
    return hf_ksent.load(trained_folder, "onnx")


@pytest.fixture(params=KINDS)
def kind(request):
    return KINDS[request.param]


def test_the_same_kind_comes_back_with_two_more_columns(kind, classifier):
    make, read = kind
    frame = make(CELLS)
    labelled = label(frame, "review", classifier)
    scores = [pytest.approx(each["score"], abs=1e-5) for each in classifier.predict(CELLS["review"][2:])]
    assert type(labelled) is type(frame) and read(frame) == CELLS
    assert read(labelled) == {**CELLS, "sentiment": LABELS, "confidence": [None, None, *scores[:2], None, scores[3]]}


@pytest.mark.parametrize("cells", [[], [None]])
def test_nothing_to_label(kind, classifier, cells):
    make, read = kind
    expected = dict.fromkeys(["review", "sentiment", "confidence"], cells)
    assert read(label(make({"review": cells}), "review", classifier)) == expected


def test_opinions(kind, classifier, monkeypatch):
    aspects = tiny_model("textcnn", id2label={0: "delivery", 1: "price"}, problem_type="multi_label_classification")
    analyzer = partial(Analyzer, aspect_model=Classifier.from_model(*aspects))
    monkeypatch.setattr(columns, "Analyzer", analyzer)
    make, read = kind
    both = f"{GOOD}. {BAD}"
    labelled = read(label(make({"review": [None, both]}), "review", classifier, opinions=True))
    assert labelled["sentiment"] == [None, "mixed"]
    assert labelled["opinions"] == [None, analyzer(classifier).analyze(both)[0]["opinions"]]


def test_wrong_columns(kind, classifier):
    frame = kind[0]({"review": [GOOD], "sentiment": ["mine"]})
    with pytest.raises(KsentError, match="Did you mean 'review'"):
        label(frame, "reveiw", classifier)
    with pytest.raises(KsentError, match="already a column 'sentiment'"):
        label(frame, "review", classifier)
    assert kind[1](label(frame, "review", classifier, prefix="new_"))["new_sentiment"] == ["positive"]


def test_pandas_keeps_its_index_and_has_many_nulls(classifier):
    frame = pd.DataFrame({"review": [BAD, pd.NA, np.nan, pd.NaT, GOOD.encode(), 5]}, index=[7, 7, 3, 2, 1, 0])
    labelled = label(frame, "review", classifier)
    assert labelled.index.equals(frame.index)
    assert labelled["sentiment"].fillna("null").tolist()[:5] == ["negative", "null", "null", "null", "positive"]
    with pytest.raises(KsentError, match="is a Series"):
        label(frame["review"], "review", classifier)


def test_other_kinds_of_model():
    def fixed(logits, **config):
        model, tokenizer = tiny_model("textcnn", num_labels=len(logits), **config)
        model.classifier.weight.data.zero_()
        model.classifier.bias.data.numpy()[:] = logits
        frame = label(pl.DataFrame({"review": [GOOD, ""]}), "review", Classifier.from_model(model, tokenizer))
        return frame["sentiment"].to_list()

    assert fixed([1, -1, 2], problem_type="multi_label_classification") == ["LABEL_0|LABEL_2", None]
    assert fixed([3.5]) == [3.5, None]


def test_a_data_set_keeps_its_format_and_its_splits(classifier):
    splits = datasets.DatasetDict(train=datasets.Dataset.from_dict(CELLS).with_format("numpy", ["stars"]))
    row = label(splits, "review", classifier, num_proc=2)["train"][3]
    assert (type(row["stars"]), row["sentiment"], "review" in row) == (np.int64, "negative", False)


def test_a_data_sets_cache_is_found_by_another_process_and_only_for_the_same_model(
    classifier, trained_folder, tmp_path
):
    datasets.Dataset.from_dict(CELLS).save_to_disk(tmp_path)
    dataset = datasets.load_from_disk(tmp_path)
    files = [label(dataset, "review", model).cache_files for model in (None, trained_folder)]
    code = """if True:
        import sys, datasets
        from hf_ksent.batch import columns
        from hf_ksent.frames import label
        columns.labels_and_scores = None  # so nothing can be computed again
        dataset = datasets.load_from_disk(sys.argv[1])
        print([label(dataset, "review", model).cache_files for model in (None, sys.argv[2])])
    """
    assert subprocess.check_output([sys.executable, "-c", code, tmp_path, trained_folder], text=True) == f"{files}\n"
    assert files[0] != files[1]


@pytest.mark.parametrize("backend", ["torch", "onnx"])
def test_a_parcel_needs_no_folder_and_no_cache_and_opens_once(trained_folder, tmp_path, monkeypatch, backend):
    folder = shutil.copytree(trained_folder, tmp_path / "model")
    classifier = hf_ksent.load(folder, backend)
    sent = pickle.dumps(Parcel(classifier))
    shutil.rmtree(folder)
    monkeypatch.setenv("KSENT_CACHE", str(tmp_path / "empty"))
    arrived = pickle.loads(sent).classifier
    assert arrived.predict([GOOD, BAD]) == classifier.predict([GOOD, BAD])
    assert pickle.loads(sent).classifier is arrived and not (tmp_path / "empty").exists()
