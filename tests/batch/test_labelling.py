import datetime
import unicodedata
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import tiny_model

from hf_ksent import KsentError
from hf_ksent.batch import labelling
from hf_ksent.batch.labelling import label_file
from hf_ksent.runtime.classifier import Classifier, load
from hf_ksent.tables.cells import cell_text
from hf_ksent.tables.reading import read_table
from hf_ksent.tables.writing import SUFFIXES

GOOD, BAD = "영화가 정말 재밌어요", "배송이 너무 별로예요"
TEXTS = [GOOD, "", BAD, " \u200b", unicodedata.normalize("NFD", GOOD), "null", "12345", "=👨‍👩‍👧 똠\n뷁"]


@pytest.fixture(scope="module")
def classifier(trained_folder):
    return load(trained_folder)


@pytest.fixture
def source(tmp_path):
    rows = "".join(f'{row:020},"{text}",NA\n' for row, text in enumerate(TEXTS))
    (tmp_path / "in.csv").write_text(f"주문번호,리뷰내용,비고\n{rows}", encoding="utf-8")
    return tmp_path / "in.csv"


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_rows_are_labelled_and_otherwise_unchanged(classifier, source, monkeypatch, suffix):
    monkeypatch.setattr(labelling, "CHUNK_ROWS", 3)
    summary = label_file(classifier, source, output := source.with_name(f"out{suffix}"))
    frame = read_table(output).map(cell_text)
    assert list(frame.columns) == ["주문번호", "리뷰내용", "비고", "sentiment", "confidence"]
    assert frame.to_numpy()[:, :3].tolist() == [[f"{row:020}", text, "NA"] for row, text in enumerate(TEXTS)]
    assert frame["sentiment"].tolist()[:5] == ["positive", "", "negative", "", "positive"]
    assert all(frame["sentiment"][5:])
    assert float(frame["confidence"][2]) == pytest.approx(classifier.predict(BAD)[0]["score"], abs=1e-4)
    assert (summary.rows, summary.blank, summary.labels.total(), frame["confidence"][1]) == (8, 2, 6, "")


def test_parquet_keeps_its_types(classifier, tmp_path):
    table = pa.table(
        {
            "text": pa.array([GOOD, None], pa.large_string()),
            "n": pa.array([None, 2**63 + 1], pa.uint64()),
            "price": [Decimal("1.10"), None],
            "at": pa.array([1_700_000_000_123_456_789, None], pa.timestamp("ns", "Asia/Seoul")),
            "day": [datetime.date(2024, 1, 2), None],
            "tags": [["a"], []],
        }
    )
    pq.write_table(table, tmp_path / "in.parquet")
    label_file(classifier, tmp_path / "in.parquet", tmp_path / "out.parquet")
    assert pq.read_table(tmp_path / "out.parquet", columns=table.column_names) == pq.read_table(tmp_path / "in.parquet")


def test_threshold_and_evidence(classifier, source):
    sure, unsure = (answer["score"] for answer in classifier.predict([GOOD, "12345"]))
    label_file(classifier, source, output := source.with_name("out.jsonl"), threshold=(sure + unsure) / 2, explain=True)
    frame = read_table(output)
    assert frame["sentiment"][[0, 1, 6]].tolist() == ["positive", None, "uncertain"]
    assert [frame["evidence"][row].split(", ")[0] for row in (0, 2)] == ["재밌어요", "별로예요"]


def test_multi_label_and_regression_models(source):
    output = source.with_name("out.jsonl")
    many = Classifier.from_model(*tiny_model("textcnn", num_labels=9, problem_type="multi_label_classification"))
    label_file(many, source, output)
    assert read_table(output)["sentiment"][0].split("|") == many.predict(GOOD)[0]["labels"]
    number = Classifier.from_model(*tiny_model("textcnn", num_labels=1, problem_type="regression"))
    label_file(number, source, output)
    assert read_table(output)["sentiment"][0] == pytest.approx(number.scores(GOOD).item(), abs=1e-4)
    with pytest.raises(KsentError, match="has no confidence"):
        label_file(number, source, output, threshold=0.5)


def test_the_input_is_never_the_output(classifier, source):
    before = source.read_bytes()
    (link := source.with_name("link.csv")).symlink_to(source)
    for output in (source, link):
        with pytest.raises(KsentError, match="is the input"):
            label_file(classifier, source, output)
    assert source.read_bytes() == before


def test_an_existing_sentiment_column_is_not_overwritten(classifier, source):
    source.write_text("text,Sentiment\ngood,1\n")
    with pytest.raises(KsentError, match=r"already has a column 'Sentiment'.*`prefix="):
        label_file(classifier, source, source.with_name("out.csv"))
    label_file(classifier, source, output := source.with_name("out.csv"), prefix="new_")
    assert list(read_table(output).columns) == ["text", "Sentiment", "new_sentiment", "new_confidence"]


def test_an_interrupted_run_leaves_the_old_output(classifier, source, monkeypatch):
    def stop_at_bad(texts):
        if BAD in texts:
            raise KeyboardInterrupt
        return Classifier.results(classifier, texts)

    monkeypatch.setattr(labelling, "CHUNK_ROWS", 1)
    monkeypatch.setattr(classifier, "results", stop_at_bad)
    (output := source.with_name("out.csv")).write_text("old")
    with pytest.raises(KeyboardInterrupt):
        label_file(classifier, source, output)
    assert output.read_text() == "old"
    assert sorted(path.name for path in source.parent.iterdir()) == ["in.csv", "out.csv"]
