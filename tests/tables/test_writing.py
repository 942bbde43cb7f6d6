import csv
import datetime
import unicodedata
import zipfile
from pathlib import Path

import openpyxl
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from xlsxwriter import Workbook

from hf_ksent import KsentError
from hf_ksent.tables import parquet
from hf_ksent.tables.cells import cell_text
from hf_ksent.tables.layout import Table
from hf_ksent.tables.reading import open_table, read_table
from hf_ksent.tables.writing import SUFFIXES, write_table
from hf_ksent.tables.xlsx_writing import Sheet

AWKWARD = [
    *("007", "12345678901234567890", "NA", "null", "1e5", "2024-01-02", "-5", "-", " 앞뒤 ", "한 줄\n두 줄\r\n세 줄"),
    *("=1+1", "'=1+1", "+82-10", "@가게", "\t=1", '"', '"좋다"', "a,b;c\td|e", "<b>&amp;</b>", "<r>x</r>", "_x000D_"),
    *(" =1", "\n@가게", "' =1", '="007"', "<r><t>x</t></r>"),
    *("똠뷁", unicodedata.normalize("NFD", "한글"), "👨‍👩‍👧", "좋\u200b다", "\x1b[31m", "\u2028"),
]
TEXTS = st.one_of(
    st.sampled_from(AWKWARD),
    st.text("가힣ㅋa0 ,;\t\n\r\"'=-\\"),
    st.text(st.characters(exclude_categories=["Cs", "Cn"])),
)


def table(header, rows):
    return Table(header, lambda: map(list, rows), len(rows))


@pytest.mark.parametrize("suffix", SUFFIXES)
@given(cells=st.lists(st.tuples(TEXTS, TEXTS), min_size=1, max_size=6))
@example(cells=[("007", "\r\t\t")])
@example(cells=[("a\tb\r\n001\tc", "d")])
@example(cells=list(zip(AWKWARD, reversed(AWKWARD), strict=True)))
def test_every_text_comes_back(tmp_path_factory, suffix, cells):
    path = tmp_path_factory.getbasetemp() / f"round-trip{suffix}"
    rows = [[f"{number:03}", *pair] for number, pair in enumerate(cells)]
    write_table(table(["id", "리뷰", "메모"], rows), path)
    frame = read_table(path)
    assert list(frame.columns) == ["id", "리뷰", "메모"]
    assert [list(map(cell_text, row)) for row in frame.to_numpy()] == rows


@pytest.mark.parametrize("suffix", [".xlsx", ".parquet"])
@given(
    rows=st.lists(
        st.tuples(
            st.just("좋다"),
            st.none() | st.integers(-(10**14), 10**14),
            st.booleans(),
            st.integers(-9999, 9999).map(lambda number: number / 100),
            st.dates(datetime.date(1950, 1, 1), datetime.date(2100, 1, 1)),
            st.integers(0, 10**9).map(lambda seconds: datetime.datetime(2000, 1, 1) + datetime.timedelta(0, seconds)),
        ).map(list),
        min_size=1,
        max_size=4,
    )
)
def test_every_typed_cell_comes_back(tmp_path_factory, suffix, rows):
    path = tmp_path_factory.getbasetemp() / f"typed{suffix}"
    write_table(table(["text", "n", "ok", "price", "day", "time"], rows), path)
    back = read_table(path).to_numpy().tolist()
    for row in back:  # a workbook cannot tell midnight from a bare date
        row[5] = datetime.datetime.fromisoformat(str(row[5]))
    assert back == rows


def test_a_csv_opens_in_korean_excel_with_no_formula(tmp_path):
    write_table(table(["=text"], [["=1+1"], ["+좋아요"], ["-_- 별로"], ["@가게"], ["-5"], ["-"]]), tmp_path / "a.csv")
    content = (tmp_path / "a.csv").read_bytes()
    assert content.startswith(b"\xef\xbb\xbf")
    cells = [row[0] for row in csv.reader(content.decode("utf-8-sig").splitlines())]
    assert cells == ["'=text", "'=1+1", "'+좋아요", "'-_- 별로", "'@가게", "-5", "-"]


def test_a_workbook_has_no_formula_and_rounds_no_number(tmp_path):
    zoned = datetime.datetime(2024, 1, 2, tzinfo=datetime.UTC)
    write_table(table(["text", "n", "at"], [["=1+1", 12345678901234567890, zoned]]), tmp_path / "a.xlsx")
    assert b"<f>" not in zipfile.ZipFile(tmp_path / "a.xlsx").read("xl/worksheets/sheet1.xml")
    expected = ["=1+1", "12345678901234567890", "2024-01-02 00:00:00+00:00"]
    assert read_table(tmp_path / "a.xlsx").iloc[0].tolist() == expected


def test_parquet_types_hold_for_every_chunk(tmp_path, monkeypatch):
    monkeypatch.setattr(parquet, "BATCH_ROWS", 1)
    write_table(table(["a", "b", "c"], [[None, 1, 1], [["x"], 2.5, "two"]]), tmp_path / "a.parquet")
    assert read_table(tmp_path / "a.parquet").to_numpy().tolist() == [[None, 1, "1"], [["x"], 2.5, "two"]]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.xlsx", Table(["text"], lambda: iter([]), 1_048_576), "holds at most 1,048,575"),
        ("a.xlsx", table(["text"], [["좋다"], ["가" * 32_768]]), "Row 2 has a cell of 32,768"),
        ("a.xlsx", table(["text"], [["😀" * 20_000]]), "Row 1 has a cell of 40,000"),
        ("a.xls", table(["text"], []), r"End its name in one of: \.xlsx"),
    ],
)
def test_what_does_not_fit_leaves_no_file(tmp_path, name, content, message):
    with pytest.raises(KsentError, match=message):
        write_table(content, tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_a_formula_behind_white_space_is_guarded(tmp_path):
    cells = [" =1+1", "\n@가게", "\u3000-_- 별로", "\u00a0+A1"]
    write_table(table(["text", "n"], [[cell, " -5"] for cell in cells]), tmp_path / "a.csv")
    with (tmp_path / "a.csv").open(encoding="utf-8", newline="") as file:
        assert list(csv.reader(file))[1:] == [[f"'{cell}", " -5"] for cell in cells]


def cells_in(path):
    return [[(cell.value, cell.number_format) for cell in row] for row in openpyxl.load_workbook(path).active][1:]


def test_cells_look_as_they_did(tmp_path):
    cells = [(4111, "00000000"), (1012345678, "000-0000-0000"), (2.02403011234567e16, "0"), (0.125, "0.0%")]
    cells += [(12900, '#,##0"원"'), (4, "0.00"), (datetime.datetime(2024, 3, 1), 'yyyy"년" m"월" d"일"')]
    cells += [("2024-03-01", "General"), ("007", "General")]
    with Workbook(tmp_path / "in.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row("B3", ["리뷰", *(f"칸{at}" for at in range(len(cells)))])
        sheet.write("B5", "좋다")
        for column, (value, code) in enumerate(cells, start=2):
            sheet.write(4, column, value, book.add_format({"num_format": code}))
    for name in ("out.xlsx", "out.csv"):
        write_table(open_table(tmp_path / "in.xlsx"), tmp_path / name)
    assert cells_in(tmp_path / "out.xlsx")[0][1:] == cells
    assert read_table(tmp_path / "out.csv").iloc[0].tolist()[1:4] == ["00004111", "010-1234-5678", "20240301123456700"]


def test_an_old_workbook_keeps_its_formats(tmp_path):
    source = open_table(Path(__file__).parent / "files" / "reviews.xls")
    assert [list(codes) for codes in source.formats()] == [[3], [3]]
    write_table(source, tmp_path / "a.xlsx")
    assert cells_in(tmp_path / "a.xlsx")[0][3] == (datetime.datetime(2024, 1, 2), next(source.formats())[3])


def test_a_workbook_is_ready_to_use(tmp_path):
    rows = [["2024.03.01", 20240301123456, "좋다 " * 50, "긍정"], ["2024.03.02 09:30", 1, "긍정", "부정"]]
    labelled = table(["날짜", "번호", "리뷰", "감성"], rows)
    write_table(labelled, tmp_path / "a.xlsx", [Sheet(labelled, None, [3], {"긍정": "positive", "부정": "negative"})])
    sheet = openpyxl.load_workbook(tmp_path / "a.xlsx").active
    assert (sheet.freeze_panes, sheet.auto_filter.ref, sheet["A1"].font.b) == ("A2", "A1:D3", True)
    assert [row[0] for row in cells_in(tmp_path / "a.xlsx")] == [
        (datetime.datetime(2024, 3, 1), r"yyyy\.mm\.dd"),
        (datetime.datetime(2024, 3, 2, 9, 30), r"yyyy\.mm\.dd\ hh:mm"),
    ]
    assert sheet["B2"].number_format == "0"
    assert 16 <= sheet.column_dimensions["A"].width < 25 < sheet.column_dimensions["C"].width < 62
    assert [sheet[place].fill.fgColor.rgb for place in ("D2", "D3", "C3")] == ["FFD9F0DD", "FFFBDDDA", "00000000"]
