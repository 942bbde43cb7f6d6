"""Tables in the shapes that shops and crawlers save."""

import csv
import datetime
import html
import io
import json
from email.message import EmailMessage

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from xlsxwriter import Workbook

from hf_ksent import KsentError
from hf_ksent.tables.cells import cell_text
from hf_ksent.tables.columns import find_column, find_text_column
from hf_ksent.tables.reading import open_table, read_table

A, B, C = "국물이 진해서 또 시켰어요", "뚜껑이 깨져서 왔네요", "생각보다 작지만 쓸만함"


def as_delimited(rows, delimiter=","):
    csv.writer(text := io.StringIO(), delimiter=delimiter).writerows(rows)
    return text.getvalue()


def as_xlsx(rows, merges=(), corner=(0, 0)):
    with Workbook(content := io.BytesIO(), {"strings_to_formulas": False}) as book:
        sheet = book.add_worksheet()
        for top, left, bottom, right in merges:
            sheet.merge_range(top + corner[0], left + corner[1], bottom + corner[0], right + corner[1], "")
        for number, row in enumerate(rows):
            sheet.write_row(number + corner[0], corner[1], row)
    return content.getvalue()


def as_html(rows):
    cells = ("".join(f"<td>{html.escape(cell).replace(chr(10), '<br>')}" for cell in row) for row in rows)
    return (
        f"<meta charset=utf-8><style>td {{color: red}}</style><table>{''.join(f'<tr>{row}' for row in cells)}</table>"
    )


def as_xml(rows):
    def cells(row):
        data = '<Cell ss:Index="{}"><Data ss:Type="String">{}</Data></Cell>'
        return "".join(data.format(at, html.escape(cell)) for at, cell in enumerate(row, start=1) if cell)

    office = "urn:schemas-microsoft-com:office:spreadsheet"
    table = "".join(f"<Row>{cells(row)}</Row>" for row in rows)
    start = f'<?xml version="1.0"?><Workbook xmlns="{office}" xmlns:ss="{office}">'
    return f'{start}<Worksheet ss:Name="a"><Table>{table}</Table></Worksheet></Workbook>'


@pytest.fixture(scope="module")
def save(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shapes")

    def save(name, content):
        content = json.dumps(content, ensure_ascii=False) if isinstance(content, list | dict) else content
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return folder / name

    return save


def cells_of(path, **options):
    frame = read_table(path, **options)
    return [list(frame.columns), *([cell_text(cell) for cell in row] for row in frame.to_numpy())]


def texts_in(path, **options):
    frame = read_table(path, **options)
    return frame[find_text_column(frame)].tolist()


GRIDS = {
    "a.csv": as_delimited,
    "semicolons.csv": lambda rows: as_delimited(rows, ";").encode("utf-8-sig"),
    "tabs.xls": lambda rows: as_delimited(rows, "\t").encode("cp949"),
    "a.xlsx": as_xlsx,
    "offset.xlsx": lambda rows: as_xlsx(rows, corner=(2, 3)),
    "page.xls": as_html,
    "xml.xls": as_xml,
}
HEADERS = {
    "none": [],
    "usual": [["주문번호", "상품명", "별점", "리뷰내용", "답변"]],
    "unusual": [["접수", "품목", "몇 점", "남긴 말", "댓글"]],
    "titled": [["5월 후기", "", "", "", ""], [""] * 5, ["주문번호", "상품명", "별점", "후기", "답글"]],
    "figures": [["리뷰 수", "8", "평점", "3.5", ""], ["주문번호", "상품명", "별점", "후기", "답글"]],
    "full figures": [["가게", "기간", "3월", "평점", "3.5"], ["주문번호", "상품명", "별점", "후기", "답글"]],
    "two rows": [["주문번호", "상품명", "리뷰", "", "답변"], ["", "", "별점", "내용", ""]],
    "two unusual rows": [["접수", "품목", "손님", "", "가게"], ["", "", "몇 점", "남긴 말", ""]],
    "groups": [["주문", "", "리뷰", "", "답변"], ["번호", "상품", "별점", "내용", "내용"]],
    "repeated groups": [["주문", "주문", "리뷰", "리뷰", "답변"], ["번호", "상품", "별점", "내용", "내용"]],
    "two languages": [
        ["주문번호", "상품명", "별점", "리뷰", "답변"],
        ["order", "product", "rating", "review", "reply"],
    ],
}
FOOTERS = [
    [],
    [["합계", "", "21", "총 8건", ""], ["", "평균", "3.5", "", ""]],
    [["※ 5월 말 기준입니다", "", "", "", ""]],
]
SENTENCES = st.tuples(
    st.sampled_from(["배송이", "맛이", "색깔은", "=가격이", '"크기"가']),
    st.sampled_from([" ", ", ", "; ", " | ", "\n", " <b>&amp; "]),
    st.sampled_from(["좋아요", "별로였다", "괜찮네요!", "너무 아쉬움"]),
).map("".join)
ROWS = st.lists(
    st.tuples(
        st.integers(0, 10**18).map("{:06}".format),
        st.sampled_from(["전기 담요", "제주 망고 2kg", "청바지"]),
        st.sampled_from("12345"),
        SENTENCES,
        st.sampled_from(["이용해 주셔서 감사합니다", "고객님, 불편을 드려 죄송합니다"]),
    ).map(list),
    min_size=2,
    max_size=8,
    unique_by=lambda row: row[3],
)


@pytest.mark.parametrize("name", GRIDS)
@settings(max_examples=20)
@given(header=st.sampled_from(list(HEADERS)), rows=ROWS, footer=st.sampled_from(FOOTERS))
def test_any_table_in_any_shape_comes_back(save, name, header, rows, footer):
    path = save(name, GRIDS[name]([*HEADERS[header], *rows, *footer]))
    assert cells_of(path)[1:] == rows
    assert texts_in(path) == [row[3] for row in rows]
    first = len(HEADERS[header]) + (3 if name == "offset.xlsx" else 1)
    assert list(open_table(path).row_numbers) == list(range(first, first + len(rows)))


def as_lines(records):
    return "\n".join(map(json.dumps, records))


WRAPPERS = {
    "array.txt": lambda records: json.dumps(records, indent=2),
    "lines.csv": as_lines,
    "answer.json": lambda records: {"code": 200, "message": "정상 처리되었습니다", "data": records},
    "deep.json": lambda records: json.dumps({"result": {"tags": [{"id": 1}], "page": {"list": records}}}, indent=1),
    "loose.json": lambda records: f'{{"message": "ok", "contents":\n{json.dumps(records)}}}',
    "pages.jsonl": lambda records: as_lines({"message": "ok", "items": [record]} for record in records),
    "products.json": lambda records: [
        {"name": "담요", "reviews": records[:1]},
        {"name": "망고", "reviews": records[1:]},
    ],
    "inner.jsonl": lambda records: as_lines({"id": 1, "review": record} for record in records),
    "callback.txt": lambda records: f"_callback({json.dumps({'list': records}, indent=1)});\n",
    "script.txt": lambda records: f"var reviews = {json.dumps(records)};",
    "status.json": lambda records: {"text": "OK", "data": records},
    "messages.json": lambda records: [
        {"message": "첫 쪽입니다", "data": records[:1]},
        {"message": "마지막 쪽입니다", "data": records[1:]},
    ],
    "edges.json": lambda records: {"data": {"edges": [{"node": record} for record in records]}},
    "some-null.jsonl": lambda records: as_lines({"review": record, "reply": None} for record in records),
}


@pytest.mark.parametrize("name", WRAPPERS)
@settings(max_examples=8)
@given(texts=st.lists(SENTENCES, min_size=2, max_size=5, unique=True), key=st.sampled_from(["text", "내용", "말"]))
def test_records_are_found_however_they_are_nested(save, name, texts, key):
    records = [{"rating": 5, key: text, "photos": [{"url": "a.jpg"}]} for text in texts]
    assert texts_in(save(name, WRAPPERS[name](records))) == texts


def test_objects_stay_whole_when_the_text_is_outside_them(save):
    records = [{"content": text, "reply": {"text": "또 오세요"}, "comments": [{"text": C}]} for text in (A, B)]
    assert read_table(save("a.jsonl", as_lines(records))).to_dict("records") == records


def test_a_review_inside_beats_a_message_outside(save):
    records = [{"message": reply, "review": {"text": text}} for text, reply in [(A, "또 오세요"), (B, "바꿔 드려요")]]
    assert texts_in(save("a.jsonl", as_lines(records))) == [A, B]


@pytest.mark.parametrize("extra", [{"tags": []}, {"tags": ["a"]}, {"data": None}, {"replies": [{"text": B}]}])
def test_one_review_with_a_list_is_a_row(save, extra):
    assert texts_in(save("a.json", {"글": A, **extra})) == [A]


def test_titles_in_angle_brackets_are_text(save):
    lines = ["<기생충>", "<괴물> 좋아요"]
    assert texts_in(save("a.txt", "\n".join(lines))) == lines


def test_instructions_under_the_header_are_no_review(save):
    header = [["별점", "리뷰", "작성일"], ["숫자로 적습니다", "고객이 쓴 글입니다", "YYYY-MM-DD"]]
    rows = [["5", text, "2024-05-01"] for text in (A, B, C)]
    assert cells_of(save("a.xlsx", as_xlsx(header + rows))) == [header[0], *rows]


def test_a_piece_of_a_page_is_a_table(save):
    page = f"<div>\n<table>\n<tr><td>리뷰</td></tr>\n<tr><td>{A}</td></tr>\n</table></div>"
    assert texts_in(save("a.csv", page)) == [A]


def test_nested_records_keep_their_product_and_can_be_named(save, tmp_path):
    products = [{"name": "담요", "reviews": [{"text": A}]}, {"name": "망고", "reviews": [{"text": B}]}]
    assert cells_of(save("a.json", products)) == [["name", "text"], ["담요", A], ["망고", B]]
    path = save("a.json", {"best": [{"text": A}], "all": [{"text": A}, {"text": B}]})
    with pytest.raises(KsentError, match=r"which list .*'best' .*'all' .*`sheet`"):
        read_table(path)
    assert texts_in(path, sheet="all") == [A, B]
    pq.write_table(pa.Table.from_pylist([{"review": {"text": A}}, {"review": {"text": B}}]), tmp_path / "a.parquet")
    assert find_column(read_table(tmp_path / "a.parquet", names=["text"]), "text") == "review.text"


def test_a_header_of_two_merged_rows_and_merged_products(save):
    rows = [["상품명", "리뷰", ""], ["", "별점", "내용"], ["담요", "5", A], ["", "1", B], ["", "2", C]]
    expected = [["상품명", "리뷰 별점", "리뷰 내용"], ["담요", "5", A], ["담요", "1", B], ["", "2", C]]
    assert cells_of(save("a.xlsx", as_xlsx(rows, [(0, 0, 1, 0), (0, 1, 0, 2), (2, 0, 3, 0)], (1, 1)))) == expected
    page = "<table><tr><th rowspan=2>상품명<th colspan=2>리뷰<tr><th>별점<th>내용"
    assert (
        cells_of(save("a.xls", f"{page}<tr><td rowspan=2>담요<td>5<td>{A}<tr><td>1<td>{B}<tr><td><td>2<td>{C}"))
        == expected
    )
    xml = as_xml(rows[1:]).replace('"1"><Data ss:Type="String">담요', '"1" ss:MergeDown="1"><Data>담요')
    assert cells_of(save("a.xls", xml))[1:] == expected[1:]


@pytest.mark.parametrize(
    "rows",
    [
        [["담요", A], ["망고", B], ["바지", C]],
        [["김하나", "서울", "담요", "회색", "일반", "5", A], ["이두리", "부산", "망고", "특대", "포토", "1", B]],
        [["리뷰", "5", A], ["문의", "1", B]],
        [["담요", "굿"], ["망고", B], ["바지", C]],
        [["담요", "배송 빠름"], ["망고", B], ["바지", C]],
        [["kim***", "핏 예술"], ["lee***", B], ["han***", C]],
        [["good"], [B]],
        [[A, "긍정"], ["평균", "중립"]],
        [["담요", "2024년 5월 1일", "굿"], ["망고", "2024년 5월 2일", B]],
        [[A], [B]],
    ],
)
@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
def test_the_first_review_is_no_header(save, name, rows):
    assert cells_of(save(name, GRIDS[name](rows)))[1:] == rows


@pytest.mark.parametrize(
    "header", [["품목", "남긴 말"], ["무엇을 사셨나요?", "느낀 점을 적어 주세요"], ["Item", "What do you think of it?"]]
)
def test_a_header_over_words_alone(save, header):
    assert cells_of(save("a.csv", as_delimited([header, ["담요", A], ["망고", B]])))[0] == header


@pytest.mark.parametrize(
    "lines",
    [
        ["국물이 진하고, 양도 많아요", "뚜껑이 깨져서, 다 샜어요"],
        ["국물이 진하고,양도 많아요", "뚜껑이 깨져서,다 샜어요", "작은데,쓸만함"],
        ["맛, 양, 다 좋아요", "색, 크기, 전부 별로", A],
        ["굿, 최고", "뚜껑이 깨져서, 다 샜어요"],
        ["9,900원인데 좋아요", "5,000원도 아깝네요"],
        ["양은 많은데, 맛은 별로", "맛있어요", "싸고, 좋고, 빠르고", "작고, 비싸요", "좋아요, 추천"],
        ["만족,또 살게요", "색상 굿,크기는 작아요", "가성비 최고,잘 쓸게요"],
        ["12,000원인데 좋아요", "배송비 3,000원은 아깝네요"],
    ],
)
def test_commas_in_sentences_are_no_delimiter(save, lines):
    assert texts_in(save("a.csv", "\n".join(lines))) == lines


def test_the_user_overrules_each_guess(save):
    path = save("a.txt", f"별점|리뷰|날짜\n5|맛 | 양 다 좋아요|2024-05-01\n1|{B}|2024-05-02\n")
    with pytest.raises(KsentError, match=r"Line 2 .*`delimiter='pipe'`"):
        read_table(path)
    assert (
        cells_of(path, delimiter="|")[1]
        == cells_of(path, delimiter="pipe")[1]
        == ["5", "맛 | 양 다 좋아요", "2024-05-01"]
    )
    with pytest.raises(KsentError, match=r"Line 3 .* 4 cells"):  # the surplus is not in the text
        read_table(save("a.txt", f"리뷰|별점|상품\n{A}|5|망고\n{B}|1|담요|회색\n"), delimiter="|")
    assert texts_in(save("a.csv", f"5,{A}\n1,{B}"), delimiter="none") == [f"5,{A}", f"1,{B}"]
    assert texts_in(save("a.txt", f"5^{A}\n1^{B}"), delimiter="^") == [A, B]
    assert texts_in(save("a.txt", "짱".encode("cp949")), encoding="euc-kr") == ["짱"]
    assert texts_in(save("a.txt", A.encode("utf-16-le")), encoding="utf-16-le") == [A]
    for name in ("a.csv", "a.xlsx"):
        path = save(name, GRIDS[name]([["리뷰", "별점"], ["", ""], ["가", "나"], [A, "5"]]))
        assert cells_of(path, header_row=3) == [["가", "나"], [A, "5"]]
        assert cells_of(path, header_row=0)[:2] == [["column1", "column2"], ["리뷰", "별점"]]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"delimiter": "::"}, "is no delimiter"),
        ({"encoding": "korean-ish"}, "no encoding 'korean-ish'"),
        ({"encoding": "base64"}, "no encoding 'base64'"),
        ({"encoding": "ascii"}, "is not all ascii"),
        ({"header_row": 10**20}, "There is no row"),
        ({"header_row": 9}, "Row 9 is blank or past the end"),
    ],
)
def test_a_wrong_option_is_named(save, options, message):
    with pytest.raises(KsentError, match=message):
        read_table(save("a.csv", f"리뷰\n{A}"), **options)


def test_order_numbers_written_as_formulas_are_text(save):
    assert cells_of(save("a.csv", f'번호,리뷰\n="007",{A}\n"=""0080""",{B}\n'))[1:] == [["007", A], ["0080", B]]


def test_typed_cells_of_excel_2003(save):
    xml = as_xml([["리뷰", "별점", "날짜"], [A, "5", "2024-05-01T00:00:00.000"]])
    xml = xml.replace('"String">5', '"Number">5').replace('"String">2024', '"DateTime">2024')
    assert read_table(save("a.xls", xml)).iloc[0].tolist() == [A, 5, datetime.date(2024, 5, 1)]


def test_a_single_file_web_page(save):
    message = EmailMessage()
    message["MIME-Version"] = "1.0"
    message.add_related(as_html([["리뷰"], [A], [B]]), subtype="html", charset="euc-kr", cte="quoted-printable")
    assert texts_in(save("a.xls", message.as_bytes())) == [A, B]


def test_far_cells_cost_nothing(tmp_path):
    with Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("B3", ["리뷰", A, B])
        sheet.write_blank("XFD900000", None, book.add_format({"bold": True}))
        sheet.write("Z1048576", 7, book.add_format({"num_format": "000"}))
    table = open_table(tmp_path / "a.xlsx")
    assert list(table.row_numbers) == [4, 5, 1048576]
    assert [(row[0], row[-1]) for row in table.rows()] == [(A, None), (B, None), (None, "007")]


REFUSED = {
    "scan.csv": (b"%PDF-1.7\n1 0 obj", "not a table: it is a PDF"),
    "photo.xlsx": (b"\xff\xd8\xff\xe0\0\x10JFIF", "not a table: it is a picture"),
    "packed.csv": (b"\x1f\x8b\x08\0", "not a table: it is compressed"),
    "noise.xlsx": (bytes(range(128, 256)) * 3, "damaged"),
    "feed.xls": ('<?xml version="1.0"?><rss></rss>', "XML, but not a workbook"),
    "cut.xls": (as_xml([["리뷰"], [A]])[:-20], "damaged XML"),
    "feed.xml": (f"<reviews>\n<text>{A}</text>\n</reviews>", "XML, but not a workbook"),
    "feed.txt": (f"<reviews>\n<text>{A}</text>\n</reviews>", "not a table"),
    "rows.txt": (json.dumps([["별점", "리뷰"], [5, A]], indent=1), "Item 1 .* is not an object"),
    "strings.txt": (repr([A, B]), "not valid JSON"),
    "lists.csv": (as_delimited([["id", "reviews"], [1, repr([A, B])]]), "No column looks"),
    "nothing.json": ({"message": "정상 처리되었습니다", "data": None}, "has no rows"),
    "printed.txt": (repr([{"text": A}]), "not valid JSON"),
    "cells.csv": (
        as_delimited([["id", "review"], [1, json.dumps({"text": A}, ensure_ascii=False)]]),
        "No column looks",
    ),
    "header.csv": ("접수,남긴 말\n", "a header but no rows"),
    "line.csv": ("리뷰\n" + "a" * (18 << 20), "a line of more than 16 MB"),
    "line.jsonl": ('{"text": "' + "a " * (9 << 20) + '"}', "a line of more than 16 MB"),
    "wide.csv": ("리뷰" + ",a" * 20_000 + "\n" + A + ",1" * 20_000, "limit of 16,384 columns"),
    "wide.jsonl": (dict.fromkeys(map(str, range(20_000)), 1), "limit of 16,384 columns"),
    "wide.xls": (f"<table><tr><td colspan=99999><td>{A}", "limit of 16,384 columns"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_what_cannot_be_read_is_refused_with_its_cause(save, name):
    with pytest.raises(KsentError, match=REFUSED[name][1]):
        texts_in(save(name, REFUSED[name][0]))
