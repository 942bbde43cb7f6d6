import csv
import datetime
import unicodedata
import zipfile

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from hf_ksent import KsentError
from hf_ksent.tables import parquet
from hf_ksent.tables.cells import cell_text
from hf_ksent.tables.layout import Table
from hf_ksent.tables.reading import read_table
from hf_ksent.tables.writing import SUFFIXES, write_table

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
        ("a.xls", table(["text"], []), r"End its name in one of: \.xlsx"),
    ],
)
def test_what_does_not_fit_leaves_no_file(tmp_path, name, content, message):
    with pytest.raises(KsentError, match=message):
        write_table(content, tmp_path / name)
    assert not list(tmp_path.iterdir())
