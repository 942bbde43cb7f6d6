import io
import json
import os
import subprocess
import sys

import pytest

from hf_ksent.tables.reading import read_table

GOOD, BAD = "영화가 정말 재밌어요", "배송이 너무 별로예요"


@pytest.fixture
def predict(ksent, trained_folder):
    return lambda *args: ksent("predict", "--model", trained_folder, *args)


def test_texts_get_a_line_each(predict):
    result = predict(GOOD, " ", f"{BAD}\x1b\n", "--explain")
    good, blank, bad = (line.split("\t") for line in result.out.splitlines())
    assert (good[0], good[2], good[3].split(", ")[0]) == ("positive", GOOD, "재밌어요")
    assert float(good[1]) > 0.9
    assert blank == ["", "", " ", ""]
    assert (bad[0], bad[2]) == ("negative", f"{BAD}\\x1b\\n")
    assert "1 blank text(s)" in result.err


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp949"])
def test_standard_input_as_json(predict, monkeypatch, encoding):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(f"{GOOD}\r\n\r\n{BAD}\r\n".encode(encoding))))
    answers = [json.loads(line) for line in predict("-", "--json").out.splitlines()]
    assert [(answer["text"], answer["label"]) for answer in answers] == [
        (GOOD, "positive"),
        ("", ""),
        (BAD, "negative"),
    ]


def test_a_cut_text_is_reported(predict):
    result = predict(f"{GOOD} " * 3000, "--json")
    assert json.loads(result.out)["truncated"]
    assert "1 text(s) are longer than the model reads" in result.err


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ([], "nothing to label"),
        (["좋다", "--output", "a.csv"], "Name it with --input"),
        (["좋다", "--input", "a.csv"], "one or the other"),
        (["--input", "a.csv"], "--output a-labelled.xlsx"),
        (["--input", "gone.csv", "--output", "b.csv"], "no file gone.csv"),
        (["좋다", "--threshold", "90"], "--threshold 0.9"),
        (["좋다", "--backend", "onx"], "Did you mean 'onnx'"),
    ],
)
def test_bad_arguments_give_one_line(predict, args, message):
    code, out, err = predict(*args)
    assert (code, out, err.count("\n")) == (1, "", 1)
    assert message in err


def test_a_file_is_labelled_without_torch_even_in_an_ascii_locale(predict, trained_folder, tmp_path):
    source = tmp_path / "in.csv"
    source.write_text(f"번호,리뷰\n1,{GOOD}\n2,\n3,{BAD}\n", encoding="cp949")
    first = predict("--input", source, "--output", tmp_path / "first.csv", "--json")  # exports the model
    assert json.loads(first.out) == {"rows": 3, "labels": {"positive": 1, "negative": 1}, "blank": 1, "truncated": 0}
    assert "Text column: '리뷰'" in first.err

    script = """if True:
        import contextlib, sys
        from hf_ksent.cli import main
        model, source, output, text = sys.argv[1:]
        for args in (["--input", source, "--output", output], [text, "--backend", "onnx", "--json"]):
            with contextlib.suppress(SystemExit):
                main(["predict", "--model", model, *args])
        assert "torch" not in sys.modules
    """
    environment = {**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [sys.executable, "-c", script, trained_folder, source, tmp_path / "second.csv", GOOD.encode()]
    answer = json.loads(subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True).stdout)
    assert (answer["text"], answer["label"]) == (GOOD, "positive")
    assert read_table(tmp_path / "second.csv")["sentiment"].tolist() == ["positive", "", "negative"]


def test_an_unreadable_text_gets_the_reason_for_a_label(predict, tmp_path):
    result = predict("最悪でした")
    assert result.out == "unreadable\t\t最悪でした\n" and "did not learn" in result.err
    (tmp_path / "in.csv").write_text(f"리뷰\n{GOOD}\n最悪でした\n", encoding="utf-8")
    summary = json.loads(predict("--input", tmp_path / "in.csv", "--output", tmp_path / "out.csv", "--json").out)
    assert (summary["labels"], summary["unreadable"], summary["blank"]) == ({"positive": 1}, 1, 0)
    assert read_table(tmp_path / "out.csv").iloc[1].tolist() == ["最悪でした", "unreadable", ""]


def test_the_flags_of_a_file(predict, tmp_path):
    (source := tmp_path / "in.txt").write_bytes(f"내보냄^\n제목^내용\n{GOOD}^\n^{BAD}\n".encode("utf-16-be"))
    reading = ["--delimiter", "^", "--encoding", "utf-16-be", "--header-row", 2, "--prefix", "v2_"]
    predict("--input", source, "--output", tmp_path / "a.csv", *reading, "--text-column", 1, "--text-column", "내용")
    assert read_table(tmp_path / "a.csv")["v2_sentiment"].tolist() == ["positive", "negative"]


def test_a_header_without_rows_says_so(predict, tmp_path):
    (source := tmp_path / "in.csv").write_text("번호,리뷰\n", encoding="utf-8")
    assert "has a header but no rows" in predict("--input", source, "--output", tmp_path / "a.xlsx").err


def test_json_with_standard_output_closed(predict, monkeypatch):
    monkeypatch.setattr(sys, "stdout", None)
    code, _, err = predict(GOOD, "--json")
    assert code == 1 and "Standard output is closed" in err


def test_windows_does_not_expand_a_review(monkeypatch):
    from hf_ksent import cli

    monkeypatch.setattr(cli, "app", lambda *_, **options: calls.append(options))
    calls = []
    cli.main(["predict", "*****"])
    assert calls[0]["windows_expand_args"] is False
