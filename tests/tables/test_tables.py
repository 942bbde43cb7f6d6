import datetime
import json
import zipfile
from pathlib import Path

import pytest
from xlsxwriter import Workbook

from hf_ksent import KsentError
from hf_ksent.tables import workbooks
from hf_ksent.tables.cells import MAX_CELL_CHARACTERS
from hf_ksent.tables.reading import read_table

HEADER = ["번호", "리뷰", "별점"]
ROWS = [["007", "똠양꿍, 뷁; 맛있다", "5"], ["008", "null", "NA"], ["009", "12345", "1"]]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
CLEAN = '번호,리뷰,별점\n007,"똠양꿍, 뷁; 맛있다",5\n008,null,NA\n009,12345,1\n'
TABS = "".join("\t".join(row) + "\n" for row in [HEADER, *ROWS])
SEMICOLONS = '번호;리뷰;별점\n007;"똠양꿍, 뷁; 맛있다";5\n008;null;NA\n009;12345;1\n'


@pytest.fixture
def read(tmp_path):
    def read(content, name="a.csv", **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        frame = read_table(tmp_path / name, **options)
        return [list(frame.columns), *frame.to_numpy().tolist()]

    return read


@pytest.fixture
def workbook(tmp_path):
    def write(sheets):
        with Workbook(tmp_path / "a.XLSX", {"default_date_format": "yyyy-mm-dd hh:mm"}) as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for number, row in enumerate(rows):
                    sheet.write_row(number, 0, row)
        return tmp_path / "a.XLSX"

    return write


VARIANTS = {
    "clean.csv": CLEAN,
    "bom.CSV": CLEAN.encode("utf-8-sig"),
    "cp949.csv": CLEAN.encode("cp949"),
    "unicode-text.txt": TABS.replace("\n", "\r\n").encode("utf-16"),
    "old-mac.csv": CLEAN.replace("\n", "\r"),
    "semicolons.csv": SEMICOLONS,
    "tabs.csv": TABS,
    "commas.txt": CLEAN,
    "sep.csv": "sep=;\r\n" + SEMICOLONS,
    "empty-rows.csv": "\n" + CLEAN.replace("\n008", "\n\n,,\n008") + ",,\n\n",
    "title.csv": "리뷰 내보내기\n기간,2024년 1월\n\n" + CLEAN,
    "padded-title.csv": "리뷰,,\n,,\n" + CLEAN,
    "title.tsv": "쇼핑몰, 1월 리뷰\n" + TABS,
    "trailing-commas.csv": CLEAN.replace("\n", ",\n"),
    "spaces.csv": '번호, 리뷰, 별점\n007, "똠양꿍, 뷁; 맛있다", 5\n008, null, NA\n009, 12345, 1',
    "joined-exports.csv": CLEAN.replace("009", "번호,리뷰,별점\n009"),
    "joined-with-boms.csv": "\ufeff" + CLEAN.replace("009", '\ufeff번호,리뷰,별점\n\ufeff"번호","리뷰","별점"\n009'),
    "pipes.txt": TABS.replace("\t", "|"),
    "other-name.tab": TABS,
    "array.json": json.dumps(RECORDS, indent=2),
    "lines.ndjson": "\n".join(map(json.dumps, RECORDS)),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_a_variant_reads_as_the_clean_file(read, name):
    assert read(VARIANTS[name], name) == [HEADER, *ROWS]


def test_a_headerless_file_keeps_its_first_row(read):
    assert read("5\t좋아요\n1\t별로\n", "a.txt") == [["column1", "column2"], ["5", "좋아요"], ["1", "별로"]]
    assert read("NaN\t좋아요\n1\t별로\n", "a.txt")[1] == ["NaN", "좋아요"]
    assert read("좋아요,긍정\n별로,부정\n최고,긍정\n")[1] == ["좋아요", "긍정"]


def test_an_unusual_header_is_a_header(read):
    assert read("설문 결과\n제출 시각,하고 싶은 말\n2024-01-02,좋아요\n2024-01-03,별로\n")[0] == [
        "제출 시각",
        "하고 싶은 말",
    ]
    assert read("메모\n좋아요\n", names=["메모"]) == [["메모"], ["좋아요"]]


def test_plain_text_is_one_text_to_a_line(read):
    lines = ["싸고, 좋다", "", '"최고", 진짜', "리뷰", "작고, 약하다"]
    assert read("\n".join(lines) + "\n\n", "a.txt") == [["text"], *([line] for line in lines)]


def test_a_single_column_keeps_its_commas(read):
    assert read('review\n싸고, 좋다\n"작고, 약하다"\n') == [["review"], ["싸고, 좋다"], ["작고, 약하다"]]


def test_stray_quotes_in_a_tsv_do_not_join_rows(read):
    rows = [["5", '"대박'], ["1", "별로"], ["4", '최고"'], ["5", '"진짜" 좋다']]
    assert read("".join("\t".join(row) + "\n" for row in rows), "a.tsv")[1:] == rows


def test_repeated_and_blank_names_are_told_apart(read):
    assert read(",text,text\n0,a,b\n")[0] == ["column1", "text", "text_3"]


def test_json_lines_keep_types_and_late_keys(read):
    lines = '{"text": "좋다 \\ud83d", "n": 12345678901234567890}\n\n{"tags": ["a"], "text": null}\n'
    expected = [["text", "n", "tags"], ["좋다 \ufffd", 12345678901234567890, None], [None, None, ["a"]]]
    assert read(lines, "a.jsonl") == expected


def test_a_lone_record_may_have_nested_cells(read):
    record = {"text": "좋다", "photos": [{"id": 1}]}
    assert read(json.dumps(record, indent=2), "a.json") == [list(record), list(record.values())]


BAD = {
    "empty.csv": ("\n", "is empty"),
    "wide.csv": ("text,label\n좋다,1\n싸고, 좋다,1\n", "Line 3 .* 3 cells where the table has 2"),
    "quote.csv": ('text,label\n좋다,1\n"싸다,1\n별로,0\n', "Line 3 .* opens a quote"),
    "huge.csv": ("text,label\n" + "a" * (MAX_CELL_CHARACTERS + 1) + ",1\n", "Line 2 .* more than 1,000,000"),
    "huge.txt": ("a" * (MAX_CELL_CHARACTERS + 1), "Line 1 .* more than 1,000,000"),
    "cut.jsonl": ('{"text": "a"}\n{"text": "b\n', "Line 2 .* not valid JSON"),
    "numbers.jsonl": ('{"text": "a"}\n3\n', "Line 2 .* not an object"),
    "api.json": (json.dumps({"message": "success", "data": []}, indent=2), "has no rows"),
    "pandas.json": ('{"text": {"0": "a", "1": "b"}, "label": {"0": 1, "1": 0}}', 'orient="records"'),
    "late.csv": ('text,label\n"a\nb",1\n' + "c,0\n" * 300 + "d,e,1\n", "Line 304 .* 3 cells"),
    "wide.tsv": ('text\tlabel\n"a" b\t1\n' + "c\t0\n" * 3 + "d\te\t1\n", "Line 6 .* 3 cells"),
    "cut.parquet": ("PAR1 and no more", "damaged or not a Parquet"),
    "cut.xlsx": (b"PK\x03\x04" + bytes(40), "damaged, password-protected"),
    "locked.xlsx": (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(2000), "damaged, password-protected"),
    "page.xls": ("<html><table></table></html>", "a web page without one"),
    "picture.csv": (b"\x89PNG\r\n\x1a\n\xff\xff\x00", "not a table: it is a picture"),
}


@pytest.mark.parametrize("name", BAD)
def test_a_bad_file_is_refused_with_its_cause(read, name):
    content, message = BAD[name]
    with pytest.raises(KsentError, match=message):
        read(content, name)


def test_a_workbook_gives_typed_cells_below_its_title(workbook):
    times = [datetime.datetime(2024, 1, 2), datetime.datetime(2024, 1, 3, 9, 30)]
    rows = [["007", "좋다", 5, times[0]], ["008", None, 4.5, times[1]]]
    frame = read_table(workbook({"표": [["1월 리뷰"], [], [*HEADER, "날짜"], rows[0], [], rows[1]]}))
    assert list(frame.columns) == [*HEADER, "날짜"]
    assert repr(frame.to_numpy().tolist()) == repr(rows)


@pytest.mark.parametrize("name", ["reviews.xls", "reviews.ods"])  # written with xlwt and odfpy, under a title
def test_other_workbook_formats(read, name):
    content = (Path(__file__).parent / "files" / name).read_bytes()
    assert read(content, name) == [
        [*HEADER, "날짜"],
        ["007", "똠양꿍,\n뷁", 5, datetime.date(2024, 1, 2)],
        ["12345678901234567890", "NA", 4.5, datetime.date(2024, 1, 3)],
    ]
    with pytest.raises(KsentError, match="damaged"):
        read(content[: len(content) // 2], name)


def test_a_workbook_with_macros(tmp_path):
    (tmp_path / "macros.bin").write_bytes(bytes(8))
    with Workbook(tmp_path / "a.xlsm") as book:
        book.add_vba_project(str(tmp_path / "macros.bin"))
        book.add_worksheet().write_column(0, 0, ["리뷰", "좋다"])
    assert read_table(tmp_path / "a.xlsm").to_dict("list") == {"리뷰": ["좋다"]}


def test_sheets(workbook):
    path = workbook({"안내": [["읽어 주세요"]], "Jan": [HEADER, ROWS[0]], "빈 시트": []})
    assert read_table(path)["번호"].tolist() == ["007"]
    path = workbook({"Jan": [HEADER, ROWS[0]], "Feb": [HEADER, ROWS[1]]})
    assert read_table(path, "FEB")["번호"].tolist() == read_table(path, "2")["번호"].tolist() == ["008"]
    with pytest.raises(KsentError, match=r"'Jan' \('똠양꿍.*, 'Feb' .*\. Name one with `sheet`"):
        read_table(path)
    with pytest.raises(KsentError, match="Did you mean 'Feb'"):
        read_table(path, "Febr")


def test_a_workbook_that_unpacks_past_the_limit_is_refused(workbook, monkeypatch):
    path = workbook({"표": [HEADER, *ROWS]})
    monkeypatch.setattr(workbooks, "MAX_UNPACKED_BYTES", 1 << 20)
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", bytes(2 << 20))
    with pytest.raises(KsentError, match="unpacks to 2 MB"):
        read_table(path)


def test_a_stray_cell_far_away_is_refused_before_it_fills_the_memory(tmp_path):
    with Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["리뷰", *["좋다"] * 200])
        sheet.write("XFD400", "x")
    with pytest.raises(KsentError, match="reaches to cell XFD400"):
        read_table(tmp_path / "a.xlsx")
