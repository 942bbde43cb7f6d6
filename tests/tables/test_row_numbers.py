import pytest
import xlsxwriter

from hf_ksent.tables.reading import open_table

GRID = [[], ["3월 리뷰"], [], ["상품", "리뷰"], ["램프", "밝아요\n좋아요"], [], ["상품", "리뷰"], ["컵", "깨졌어요"]]


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
def test_rows_are_numbered_as_a_spreadsheet_shows_them(tmp_path, name):
    if name.endswith("csv"):
        (tmp_path / name).write_text("".join(",".join(f'"{cell}"' for cell in row) + "\n" for row in GRID), "utf-8")
    else:
        with xlsxwriter.Workbook(tmp_path / name) as workbook:
            sheet = workbook.add_worksheet()
            for number, row in enumerate(GRID):
                sheet.write_row(number, 1, row)
    assert list(open_table(tmp_path / name).row_numbers) == [5, 8]


def test_a_blank_line_of_a_single_column_is_a_row(tmp_path):
    (tmp_path / "a.csv").write_text("리뷰\n좋아요\n\n별로예요\n\n", "utf-8")
    assert list(open_table(tmp_path / "a.csv").row_numbers) == [2, 3, 4]
