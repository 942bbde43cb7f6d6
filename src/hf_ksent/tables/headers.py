"""Where a table starts in a grid of cells, and what its columns are called."""

import logging
import re
from collections.abc import Collection, Iterable, Mapping, Reversible
from itertools import takewhile, zip_longest
from statistics import median_high
from typing import Any, NamedTuple

from hf_ksent.core.errors import KsentError
from hf_ksent.tables.cells import cell_text, fold, is_blank, shorten
from hf_ksent.tables.evidence import is_sentence, is_value, is_verdict
from hf_ksent.tables.layout import Reading, Row
from hf_ksent.tables.names import TEXT_HINT, TEXT_NAMES, name_key, numbered_name

logger = logging.getLogger(__name__)

MAX_TITLE_ROWS = 30
MAX_FOOTER_ROWS = 5
# As no column's name is: talk, a long phrase, or a masked user id.
_WORDY = re.compile(r"[!~♡♥]|\.\.|[가-힣] ?\.\s*$|(?:[가-힣]\S* +){3}[가-힣]|[가-힣]{16}|\w\*\*")
_TOTAL = re.compile(r"(?:총|전체)? ?(?:합 ?계|총 ?계|소 ?계|총합|평균|(?:grand )?total|average)\W*|총 ?[\d,]+ ?[건개]")
_COUNT = re.compile(r"(?:총 ?)?[\d,.]+ ?[건개명%]")
_QUESTION = re.compile(
    r"^.{0,80}[까요는은지]\?\s*(?:\(.*\)|\*)?\s*$|^[^가-힣]*\?$"
    r"|(?:적어|써|남겨|말씀해|작성해|입력해|선택해|평가해|알려) ?주(?:세요|십시오|시기)|^q?\d+[.)] ",
    re.IGNORECASE,
)


class Start(NamedTuple):
    row: int  # among the filled rows
    header_rows: int  # 0, 1 or 2

    @property
    def body(self) -> int:
        return self.row + self.header_rows


def count_names(row: Row, names: Collection[str]) -> int:
    """How many cells of a row are among the column names that we expect."""
    return sum(isinstance(cell, str) and len(cell) < 200 and name_key(cell) in names for cell in row)


def _filled(row: Iterable[Any]) -> list[Any]:
    return [cell for cell in row if not is_blank(cell)]


def has_review(row: Row) -> bool:
    """A survey's questions are sentences too, and head their columns."""
    texts = (cell[:300] for cell in row if isinstance(cell, str))
    return any(is_verdict(text) or (is_sentence(text) and not _QUESTION.search(text)) for text in texts)


def _names_over_values(row: Row, below: list[Row]) -> int:
    """In how many columns a word stands over numbers or dates, which is what a header looks like."""
    columns = zip(row, map(_filled, zip_longest(*below[:20])), strict=False)
    return sum(
        not is_blank(cell) and not is_value(cell) and bool(cells) and all(map(is_value, cells))
        for cell, cells in columns
    )


def _recurs(row: Row, below: list[Row]) -> bool:
    others = (later for later in below if later != row)
    return any(
        cell == other and not is_blank(cell) for later in others for cell, other in zip(row, later, strict=False)
    )


def _is_header(row: Row, below: list[Row]) -> bool:
    """Whether a row without any usual name is a header all the same."""
    cells = _filled(row)
    if len(row) == 1:  # labelling a header by mistake does less harm than losing a review
        word = fold(cells[0])
        is_name = name_key(word).endswith((*TEXT_NAMES, "소리", "한마디")) or (word.isascii() and word.isidentifier())
        return len(word) <= 20 and is_name and not (is_sentence(word) or is_verdict(word))
    if _recurs(row, below) or sum(map(is_value, cells)) >= max(1, len(cells) // 3):
        return False
    is_wordy = any(
        _WORDY.search(text) and not _QUESTION.search(text) for text in (cell_text(cell)[:300] for cell in cells)
    )
    return not (has_review(row) or is_wordy) or _names_over_values(row, below) > 0


def _is_second_header_row(upper: Row, lower: Row, below: list[Row], names: Collection[str]) -> bool:
    """A row of names under a row of names. It leaves gaps, as merged cells do, or says the same in other words."""
    cells = _filled(lower)
    if len(lower) < 2 or len(_filled(upper)) < 2 or upper == lower or any(map(is_value, cells)):
        return False
    named, heading = count_names(lower, names), _names_over_values(lower, below)
    if has_review(lower):  # a template's instructions, if they stand over numbers and dates
        return heading >= 2 and len(below) > 2 and count_names(upper, names) > 0
    pairs = list(zip_longest(upper, lower))
    has_gap = any(
        (is_blank(above) or (position and above == pairs[position - 1][0])) and not is_blank(cell)
        for position, (above, cell) in enumerate(pairs)
    )
    return named + heading >= (1 if has_gap else 2)


def _is_complete(upper: Row, lower: Row) -> bool:
    """Whether the lower row names every column, and no two alike, so that the upper one is only a title."""
    needs_upper = any(
        not is_blank(above) and (is_blank(cell) or cell == above) for above, cell in zip_longest(upper, lower)
    )
    return not needs_upper and len(set(map(cell_text, _filled(lower)))) == len(_filled(lower))


def _guess_start(head: list[Row], names: Collection[str]) -> Start:
    widths = [len(_filled(row)) for row in head]
    top = range(min(len(head), MAX_TITLE_ROWS))
    usual_width = median_high(widths)

    def has_value(index: int) -> bool:
        return any(map(is_value, _filled(head[index])))

    def is_under_titles(index: int) -> bool:
        """A title is narrower than the header, or it has figures, as in: 리뷰 수, 120, 평점, 4.5."""
        is_sure = count_names(head[index], names) > 1 and not has_value(index)
        return (index == 1 and usual_width == 1) or all(
            widths[above] < widths[index] or (is_sure and has_value(above) and not has_review(head[above]))
            for above in range(index)
        )

    def is_data(index: int) -> bool:
        """Such as a row whose kind is 리뷰, or a figure above the table: 리뷰, 120."""
        return has_value(index) and (has_review(head[index]) or widths[index] <= usual_width / 2)

    named = {
        index: count
        for index in top
        if (count := count_names(head[index], names)) and is_under_titles(index) and not is_data(index)
    }
    if named:
        row = max(named, key=named.__getitem__)
    else:
        row = next((index for index in top if widths[index] > usual_width / 2 or is_value(_filled(head[index])[0])), 0)
    for upper in (row, row - 1):
        if 0 <= upper < len(head) - 2 and _is_second_header_row(head[upper], head[upper + 1], head[upper + 2 :], names):
            if upper < row and has_value(upper):  # a title such as: 기간, 2024-01
                break
            is_title = widths[upper] < widths[upper + 1] and _is_complete(head[upper], head[upper + 1])
            return Start(upper + 1, 1) if is_title else Start(upper, 2)
    return Start(row, int(bool(named) or _is_header(head[row], head[row + 1 :])))


def find_start(head: Mapping[int, Row], reading: Reading) -> Start:
    """Where the table starts, below any title. `head` has the first filled rows, by their numbers."""
    if reading.header_row is None:
        return _guess_start(list(head.values()), reading.names)
    if reading.header_row == 0:
        return Start(0, 0)
    if reading.header_row not in head:
        raise KsentError(
            f"Row {reading.header_row:,} is blank or past the end, so it is no header. "
            "Pass `header_row` the number that a spreadsheet shows, or 0 for no header."
        )
    return Start(list(head).index(reading.header_row), 1)


def _is_footer(row: Row) -> bool:
    label, *others = [fold(cell_text(cell)[:100]) for cell in _filled(row)] or [""]
    if _TOTAL.fullmatch(label):
        return all(is_value(text) or _COUNT.fullmatch(text) or _TOTAL.fullmatch(text) for text in others)
    return label.startswith("※") and not others


def count_footer(last_rows: Reversible[Row]) -> int:
    """How many rows at the end of a table of several columns are totals or notes. The user is told of them."""
    footer = list(takewhile(_is_footer, reversed(last_rows)))
    if footer:
        logger.info(f"Skipped {len(footer)} line(s) below the table, from {shorten(_filled(footer[-1])[0])}.")
    return len(footer)


def _joined(upper: Row, lower: Row) -> list[str]:
    """Each column's lower name after that of its group, which holds up to the next."""
    if len(set(map(cell_text, _filled(upper)))) == len(_filled(upper)) >= len(_filled(lower)) == len(lower):
        return list(map(cell_text, upper))  # the lower row only translates or describes
    names, group = [], ""
    for above, cell in zip_longest(upper, lower):
        group = cell_text(above).strip() or group
        name = cell_text(cell).strip()
        names.append(" ".join(dict.fromkeys(filter(None, (group, name)))) if name or not is_blank(above) else "")
        if name in ("", group):
            group = ""
    return names


def header_of(head: Mapping[int, Row], start: Start, width: int) -> list[str]:
    """The names of the columns."""
    rows = list(head.values())[start.row : start.body]
    if not rows:
        return ["text"] if width == 1 else [numbered_name(position + 1) for position in range(width)]
    return [*(_joined(*rows) if len(rows) == 2 else map(cell_text, rows[0])), *[""] * width][:width]


def report_start(head: Mapping[int, Row], start: Start, header: list[str], reading: Reading) -> None:
    """Tell the user of rows that were skipped, and of each guess."""
    if titles := [_filled(row)[0] for row in list(head.values())[: start.row]]:
        logger.info(f"Skipped {len(titles)} line(s) above the table, from {shorten(titles[0])}.")
    listed = ", ".join(header[:10]) + ", ..." * (len(header) > 10)
    number = list(head)[start.row]
    is_known = count_names(header, reading.names) or any(
        TEXT_HINT.search(name_key(name)) for name in header if len(name) < 20
    )
    if not start.header_rows:
        logger.info(f"Found no header, so the first row is data and the columns are called: {listed}.")
    elif start.header_rows == 2:
        logger.info(f"The header has two rows, from row {number}: {listed}. To choose one, pass `header_row`.")
    elif reading.header_row is None and not is_known:
        logger.info(f"Row {number} is taken for the header. If it is a review, pass `header_row=0`.")
