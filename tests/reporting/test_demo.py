import runpy
import socket
import sys
from pathlib import Path
from unittest.mock import Mock

import pandas as pd
import pytest
from support import save, tiny_model

pytest.importorskip("gradio")

from hf_ksent.reporting import demo

MARKUP = "<img src=x onerror=document.title=1>"


@pytest.fixture(scope="module")
def served(trained_folder, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GRADIO_TEMP_DIR", str(tmp_path_factory.mktemp("uploads")))
        other = save(tmp_path_factory.mktemp("bilstm"), *tiny_model("bilstm"))
        blocks = demo.serve([str(trained_folder), str(other)])
        yield blocks
        blocks.close()


def test_the_page_stays_on_this_computer(served):
    assert served.local_url.startswith("http://127.0.0.1:")
    assert (served.analytics_enabled, served.share, served.share_url) == (False, False, None)


def test_a_visit(served, page, outside_requests, tmp_path):
    page.goto(served.local_url)
    page.get_by_role("textbox", name="Text", exact=True).fill(f"배송이 너무 별로예요 {MARKUP}")
    page.get_by_role("button", name="Explain").click()
    page.locator("#answer b").wait_for()
    assert page.locator("#answer p").last.inner_text() == f"배송이 너무 별로예요 {MARKUP}"
    assert page.locator("#answer img").count() == 0

    page.get_by_role("tab", name="File").click()
    page.get_by_role("button", name="Label the file").click()
    page.get_by_text("Drop a file first.").wait_for()
    (tmp_path / "리뷰.csv").write_text(
        "번호,리뷰\n007,화면이 정말 좋았다\n008,\n009,배송이 너무 별로예요\n", encoding="cp949"
    )
    page.locator("input[type=file]").first.set_input_files(tmp_path / "리뷰.csv")
    page.locator("a[download='리뷰.csv']").wait_for()
    page.get_by_role("button", name="Label the file").click()
    with page.expect_download() as download:
        page.locator("#download a[download='리뷰-labelled.csv']").click()
    assert page.locator("#outcome p").inner_text() == "Rows: 1 positive, 1 negative, 1 blank."
    labelled = pd.read_csv(download.value.path(), dtype=str, keep_default_na=False)
    assert labelled[["번호", "sentiment"]].values.tolist() == [["007", "positive"], ["008", ""], ["009", "negative"]]

    page.get_by_role("button", name="Make a report").click()
    with page.expect_download() as download:
        page.locator("#download a[download='리뷰-report.html']").click()
    assert "리뷰 2건 중 긍정은 50%" in download.value.path().read_text(encoding="utf-8")

    page.get_by_role("tab", name="Text").click()
    page.get_by_label("Model").click()
    before = page.locator("#answer").inner_html()
    page.get_by_role("option", name="bilstm").click()
    page.wait_for_function(
        "before => !before.includes(document.querySelector('#answer .answer').innerHTML)", arg=before
    )
    page.get_by_label("Method").click()
    page.get_by_role("option", name="attention").click()
    page.get_by_text("not in which direction").wait_for()
    assert outside_requests == []


def test_bad_input_is_answered_in_plain_text(trained_folder, tmp_path):
    actions, model = demo._Actions(), str(trained_folder)
    assert "5,001 characters" in actions.explain("가" * 5001, model, "lrp")
    assert "Type a text" in actions.explain(" \u200b", model, "lrp")
    (tmp_path / "a.csv").write_text("리뷰\n좋았다\n", encoding="utf-8")
    [(download, message)] = actions.label(str(tmp_path / "a.csv"), model, MARKUP, "")
    assert not download["visible"]
    assert "no column &#x27;&lt;img" in message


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
