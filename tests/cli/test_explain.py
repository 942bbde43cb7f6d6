import io
import json

import pytest

TEXT = "배우가 정말 최악이다"


@pytest.fixture
def explain(ksent, trained_folder):
    return lambda *args: ksent("explain", *args, "--model", trained_folder)


def test_it_prints_the_answer_the_text_and_the_strongest_words(explain):
    answer, heatmap, strongest = explain(f"{TEXT} \x1b[2J", "--method", "lrp", "--gold", "positive").out.splitlines()
    assert answer.startswith("negative ") and answer.endswith("gold: positive")
    assert heatmap == f"  lrp  {TEXT} \\x1b[2J"
    assert strongest.lstrip().startswith("최악이다 +") and "\x1b" not in strongest


def test_the_default_method_needs_no_option(explain):
    assert explain(TEXT).out.splitlines()[2].lstrip().startswith("최악이다 +")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp949"])
def test_json_has_a_line_per_text_and_method(explain, monkeypatch, encoding):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(f"{TEXT}\r\n\n".encode(encoding))))
    result = explain("-", "--json", "--tokens", "--label", "positive", "--method", "occlusion", "--method", "lrp")
    lines = [json.loads(line) for line in result.out.splitlines()]
    assert [(line["text"], line["method"]) for line in lines] == [
        (text, method) for text in (TEXT, "") for method in ("occlusion", "lrp")
    ]
    assert {line["label"] for line in lines} == {"positive"}
    assert len(lines[0]["spans"]) > 3 and lines[2]["spans"] == []


def test_the_page_has_every_method_and_each_texts_gold(explain, tmp_path):
    page = tmp_path / "new" / "page.html"
    result = explain(TEXT, "정말 좋았다", "--method", "all", "--gold", "negative", "--gold", "negative", "--html", page)
    first, second = page.read_text(encoding="utf-8").split("<section>")[1:]
    assert result.code == 0
    assert "✓ right" in first and "✗ wrong" in second
    assert first.count("최악이다") == 4


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["--method", "attention"], "Choose from: sensitivity, integrated-gradients, lrp, occlusion."),
        (["--label", "happy"], "Choose from: negative, positive."),
        (["--gold", "happy"], "Choose from: negative, positive."),
        (["--gold", "positive", "--gold", "positive"], "2 --gold labels for 1 texts"),
    ],
)
def test_bad_input_is_one_line_and_writes_nothing(explain, tmp_path, args, message):
    result = explain(TEXT, *args, "--html", tmp_path / "page.html")
    assert (result.code, result.out, result.err.count("\n")) == (1, "", 1)
    assert message in result.err
    assert not list(tmp_path.iterdir())


def test_a_text_that_is_not_judged_is_not_explained(explain):
    assert [line.split(":")[0] for line in explain("", "最悪でした").out.splitlines()] == ["blank", "unreadable"]
    assert json.loads(explain("", "--json").out)["blank"]
