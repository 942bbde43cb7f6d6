import json
import re
import zipfile

import openpyxl
import pytest
from xlsxwriter import Workbook

from hf_ksent.batch import analysing
from hf_ksent.batch.analysing import analyze_file
from hf_ksent.tables.reading import read_table
from hf_ksent.tables.writing import SUFFIXES

SUBJECTS = {"배송": "delivery", "가격": "price", "=끈": "=strap"}
VERDICTS = {"좋아요": "positive", "별로예요": "negative", "보통이에요": "neutral"}
ROWS = [[7, 9900, "배송 좋아요 가격 별로예요"], [8, 500, None], [9, 100, "배송 별로예요 배송 좋아요 =끈 보통이에요"]]


class Rules:
    """An analyzer whose answers can be read off the texts."""

    aspect_names = ("=strap", "price", "delivery", "taste")

    def analyze(self, texts):
        return [self.read(text) for text in texts]

    def read(self, text):
        clauses = re.finditer(r"(\S+) (\S+)", text)
        opinions = [{"aspect": SUBJECTS[c[1]], "label": VERDICTS[c[2]], "score": 0.9, "text": c[0]} for c in clauses]
        return {"label": "mixed", "score": 0.9, "opinions": opinions, **({} if text else {"blank": True})}


@pytest.fixture
def source(tmp_path):
    with Workbook(tmp_path / "in.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["번호", "가격", "리뷰"])
        for number, row in enumerate(ROWS, start=1):
            sheet.write(number, 0, row[0], book.add_format({"num_format": "000"}))
            sheet.write_row(number, 1, row[1:])
    return tmp_path / "in.xlsx"


def sheets_of(path):
    return {sheet.title: [list(row) for row in sheet.values] for sheet in openpyxl.load_workbook(path)}


def test_a_korean_workbook_gets_aspects_opinions_and_a_summary(source, monkeypatch):
    monkeypatch.setattr(analysing, "CHUNK_ROWS", 2)
    summary = analyze_file(Rules(), source, output := source.with_name("out.xlsx"))
    assert sheets_of(output) == {
        "리뷰": [
            ["번호", "가격", "리뷰", "감성", "=strap", "가격 (감성)", "배송"],
            [*ROWS[0], "혼합", None, "부정", "긍정"],
            [*ROWS[1], None, None, None, None],
            [*ROWS[2], "혼합", "중립", None, "혼합"],
        ],
        "의견": [
            ["행", "항목", "감성", "확신도", "의견", "번호", "가격"],
            [2, "배송", "긍정", 0.9, "배송 좋아요", 7, 9900],
            [2, "가격", "부정", 0.9, "가격 별로예요", 7, 9900],
            [4, "배송", "부정", 0.9, "배송 별로예요", 9, 100],
            [4, "배송", "긍정", 0.9, "배송 좋아요", 9, 100],
            [4, "=strap", "중립", 0.9, "=끈 보통이에요", 9, 100],
        ],
        "요약": [
            ["항목", "리뷰 수", "긍정", "중립", "혼합", "부정", "불만 비율"],
            ["전체 리뷰", 2, 0, 0, 2, 0, 1],
            ["가격", 1, 0, 0, 0, 1, 1],
            ["배송", 2, 1, 0, 1, 0, 0.5],
            ["=strap", 1, 0, 1, 0, 0, 0],
        ],
    }
    assert [cell.number_format for cell in openpyxl.load_workbook(output)["의견"]["F"][1:]] == ["000"] * 5
    with zipfile.ZipFile(output) as archive:
        assert not any(b"<f>" in archive.read(name) for name in archive.namelist())
    assert json.loads(json.dumps(vars(summary)))["aspects"]["delivery"] == {"positive": 1, "mixed": 1}
    assert (summary.rows, summary.blank, summary.opinions) == (3, 1, 5)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_every_format_gets_the_columns(source, suffix):
    language = "en" if suffix == ".xlsx" else None
    analyze_file(Rules(), source, output := source.with_name(f"out{suffix}"), language=language, prefix="v2_")
    frame = read_table(output, "Reviews" if suffix == ".xlsx" else None)
    assert list(frame.columns[3:]) == ["v2_sentiment", "v2_=strap", "v2_price", "v2_delivery"]
    assert [cell or None for cell in frame["v2_delivery"]] == ["positive", None, "mixed"]


def test_opinions_go_on_in_another_sheet_when_one_is_full(source, monkeypatch):
    monkeypatch.setattr(analysing, "XLSX_ROWS", 4)
    analyze_file(Rules(), source, output := source.with_name("out.xlsx"))
    sheets = sheets_of(output)
    assert [[row[0] for row in sheets[name][1:]] for name in ("의견", "의견 2")] == [[2, 2, 4], [4, 4]]


def test_a_file_without_opinions(tmp_path):
    (tmp_path / "in.csv").write_text("번호,review\n1,\n", encoding="utf-8")
    analyze_file(Rules(), tmp_path / "in.csv", tmp_path / "out.xlsx", language="en")
    assert [len(rows) for rows in sheets_of(tmp_path / "out.xlsx").values()] == [2, 1, 2]
