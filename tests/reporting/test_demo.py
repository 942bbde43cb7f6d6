import runpy
import socket
import sys
import threading
from pathlib import Path
from unittest.mock import Mock

import pandas as pd
import pytest
from support import save, tiny_model
from word_analyzer import WordAnalyzer

pytest.importorskip("gradio")

from hf_ksent.reporting import demo, demo_file, demo_text

MARKUP = "<img src=x onerror=document.title=1>"


@pytest.fixture(scope="module")
def served(trained_folder, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GRADIO_TEMP_DIR", str(tmp_path_factory.mktemp("uploads")))
        other = save(tmp_path_factory.mktemp("bilstm"), *tiny_model("bilstm"))
        labels = dict(enumerate(["negative", "neutral", "positive"]))
        third = save(tmp_path_factory.mktemp("opinions"), *tiny_model("textcnn", id2label=labels))
        for module in (demo_text, demo_file):
            patch.setattr(module, "Analyzer", WordAnalyzer)
        blocks = demo.serve([str(trained_folder), str(other), str(third)])
        yield blocks
        blocks.close()


def test_the_page_stays_on_this_computer(served):
    assert served.local_url.startswith("http://127.0.0.1:")
    assert (served.analytics_enabled, served.share, served.share_url) == (False, False, None)


def choose(page, control, option):
    page.get_by_label(control, exact=True).click()
    page.get_by_role("option", name=option).click()


def explain(page, text):
    page.get_by_role("tab", name="Text").click()
    page.get_by_role("textbox", name="Text", exact=True).fill(text)
    page.get_by_role("button", name="Explain").click()


def upload(page, path, rows):
    page.get_by_role("tab", name="File").click()
    if page.locator("#upload").get_by_label("Clear").count():
        page.locator("#upload").get_by_label("Clear").click()
    page.locator("#upload input[type=file]").set_input_files(path)
    page.locator("#about").get_by_text(rows).wait_for()


def download(page, button, name):
    page.get_by_role("button", name=button).click()
    with page.expect_download() as saved:
        page.get_by_role("button", name=f"Download {name}").click()
    return saved.value.path()


def test_the_text_tab(served, page, outside_requests):
    page.goto(served.local_url)
    explain(page, f"배송이 너무 별로예요 {MARKUP}")
    assert page.locator("#answer .heatmap").inner_text() == f"배송이 너무 별로예요 {MARKUP}"
    assert page.locator("#answer img").count() == 0

    choose(page, "Model", "bilstm")
    choose(page, "Method", "sensitivity")
    page.get_by_text("not in which direction").wait_for()
    choose(page, "Model", "opinions")
    page.locator("#answer .opinions .negative", has_text="delivery").wait_for()
    assert page.get_by_label("Method").input_value() == "sensitivity"
    page.get_by_role("textbox", name="Text", exact=True).fill("화면이")
    page.locator("#answer .answer").wait_for(state="detached")
    assert outside_requests == []


def test_a_late_answer_does_not_appear_under_a_new_text(served, page, monkeypatch):
    asked, gates = [], {"하나": threading.Event(), "둘": threading.Event()}

    def answer(_, text, *__):
        asked.append(text)
        gates[text].wait(60)
        return f"<p>answer to {text}</p>"

    monkeypatch.setattr(demo_text.TextTab, "answer", answer)
    page.goto(served.local_url)
    page.evaluate("""() => new MutationObserver(() => window.stale ||= document.body.innerText.includes('to 하나'))
        .observe(document.body, {childList: true, subtree: true})""")
    explain(page, "하나")
    while not asked:
        page.wait_for_timeout(50)
    explain(page, "둘")
    gates["하나"].set()
    while len(asked) < 2:
        page.wait_for_timeout(50)
    gates["둘"].set()
    page.get_by_text("answer to 둘").wait_for()
    assert not page.evaluate("window.stale")


def test_the_file_tab_on_a_phone(served, page, outside_requests, tmp_path):
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(served.local_url)
    page.get_by_role("tab", name="File").click()
    page.get_by_role("button", name="Label the file").click()
    page.get_by_text("Drop a file first.").wait_for()
    with pd.ExcelWriter(tmp_path / "분기.xlsx", engine="xlsxwriter") as workbook:
        for sheet, rows in [("1월", 2), ("2월", 10)]:
            frame = pd.DataFrame({"상품": "컵", "리뷰": [f"배송이 너무 별로예요 {row}" for row in range(rows)]})
            frame.to_excel(workbook, sheet_name=sheet, index=False)
    upload(page, tmp_path / "분기.xlsx", "Name one with “Sheet”")
    choose(page, "Sheet", "2월")
    page.locator("#about").get_by_text("Rows: 10.").wait_for()
    choose(page, "Compare groups by", "상품")
    choose(page, "Model", "opinions")
    assert "상품별 항목 불만" in download(page, "Make a report", "분기-report.html").read_text(encoding="utf-8")
    for said in [
        "먼저 고칠 것은 배송",
        "Sheet: '2월'. Not read: '1월'",
        "column '리뷰'",
        "Name one with “Date column”",
    ]:
        assert said in page.locator("#outcome").inner_text()
    analysed = pd.read_excel(download(page, "Find opinions", "분기-analysed.xlsx"), engine="calamine")
    assert len(analysed) == 10 and any("배송" in column for column in analysed)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390

    # The sheet and the group of the last file would be errors in this one.
    (tmp_path / "리뷰.csv").write_text("번호,리뷰\n007,화면이 정말 좋았다\n008,\n009,배송이 너무 별로예요\n", "cp949")
    upload(page, tmp_path / "리뷰.csv", "Rows: 3.")
    assert (page.locator("#outcome").inner_text().strip(), page.locator("#download:visible").count()) == ("", 0)
    choose(page, "Model", "trained")
    labelled = pd.read_csv(download(page, "Label the file", "리뷰-labelled.csv"), dtype=str, keep_default_na=False)
    assert labelled[["번호", "sentiment"]].values.tolist() == [["007", "positive"], ["008", ""], ["009", "negative"]]
    assert "1 blank" in page.locator("#outcome").inner_text()
    assert "리뷰 2건 중 긍정은 50%" in download(page, "Make a report", "리뷰-report.html").read_text(encoding="utf-8")
    assert outside_requests == []


def test_a_long_job_shows_progress_lets_texts_through_and_can_be_cancelled(served, page, tmp_path, monkeypatch):
    stopped = threading.Event()

    def endless(classifier, *_, **__):
        try:
            classifier.results(["좋았다"])
            while not stopped.wait(0.05):
                classifier.results([])
        finally:
            stopped.set()

    monkeypatch.setattr(demo_file, "label_file", endless)
    (tmp_path / "a.csv").write_text("리뷰\n좋았다\n별로예요\n", encoding="utf-8")
    page.goto(served.local_url)
    upload(page, tmp_path / "a.csv", "Rows: 2.")
    page.get_by_role("button", name="Label the file").click()
    page.get_by_text("1 of 2 rows").wait_for()
    explain(page, "화면이 정말 좋았다")
    page.locator("#answer .heatmap").wait_for()
    page.get_by_role("tab", name="File").click()
    assert not stopped.is_set()
    page.get_by_role("button", name="Cancel").click()
    page.get_by_text("Cancelled.").wait_for()
    assert stopped.wait(60)


def test_a_bad_text_is_answered_in_plain_words(trained_folder):
    tab = demo_text.TextTab([model := str(trained_folder)])
    assert "5,001 characters" in tab.answer("가" * 5001, model, "lrp")
    assert "Type a text" in tab.answer(" \u200b", model, "lrp")
    assert "did not learn" in tab.answer("最悪でした", model, "lrp")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"text_column": [MARKUP]}, "no column &#x27;&lt;img"),
        ({"sheet": "1월"}, '">a.csv is not a workbook'),
        ({"header_row": "둘"}, "“Header row” is"),
        ({"today": "봄"}, "“Day of the export” is"),
        ({"from": "2024"}, "Name it with “Date column”"),
    ],
)
def test_a_bad_option_is_named_by_its_control(trained_folder, tmp_path, options, message):
    (tmp_path / "a.csv").write_text("리뷰\n좋았다\n", encoding="utf-8")
    steps = demo_file.FileTab().run(
        "report", "me", str(tmp_path / "a.csv"), 1, {"model": str(trained_folder), **options}
    )
    *_, last = steps
    assert last.output is None and message in last.html


def test_a_port_in_use(ksent, trained_folder):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = ksent("demo", "--model", trained_folder, "--port", taken.getsockname()[1])
    assert result.code == 1
    assert "Choose another with --port" in result.err


def test_without_gradio_the_command_gives_the_install_line(ksent, monkeypatch):
    monkeypatch.setitem(sys.modules, "gradio", None)
    result = ksent("demo")
    assert result.code == 1
    assert 'pip install ".[demo]"' in result.err


@pytest.mark.parametrize(("space", "host"), [("", "127.0.0.1"), ("someone/demo", "0.0.0.0")])
def test_the_space_opens_its_port_only_in_a_space(monkeypatch, space, host):
    monkeypatch.setenv("SPACE_ID", space)
    monkeypatch.setattr(demo, "serve", Mock())
    runpy.run_path(str(Path(__file__).parents[2] / "space" / "app.py"))
    demo.serve.assert_called_once_with(host=host)
