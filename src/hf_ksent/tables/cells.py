"""Single cells: their text, when they are blank, and how text stays text in a CSV file."""

import datetime
import json
import re
import unicodedata
from collections.abc import Sequence
from typing import Any

from hf_ksent.core.blanks import is_blank_text
from hf_ksent.core.errors import KsentError

MAX_CELL_CHARACTERS = 1_000_000
MAX_COLUMNS = 16_384  # as in Excel

# What a spreadsheet would run, behind any number of guards. A signed number or a lone sign is harmless.
_FORMULA = re.compile(r"'*+[\s\u200b\ufeff]*+(?![+-]?\d[\d,]*(?:\.\d+)?(?:[eE][+-]?\d+)?%?\Z)[=+\-@].", re.DOTALL)
_FORMULA_START = re.compile(r"\0[=+\-@'\s\u200b\ufeff]")  # in cells that are joined by NULs
_QUOTED_FORMULA = re.compile(r'="([^"]*)"')  # how shops keep Excel from dropping leading zeros


def cell_text(cell: Any) -> str:
    """A cell of any type as a CSV file would hold it."""
    if isinstance(cell, str):
        return cell
    if cell is None or cell != cell:  # NaN
        return ""
    if isinstance(cell, list | dict):
        return json.dumps(cell, ensure_ascii=False, default=cell_text)
    if isinstance(cell, datetime.datetime):
        return cell.isoformat(sep=" ")
    return cell.hex() if isinstance(cell, bytes) else str(cell)


def is_blank(cell: Any) -> bool:
    return is_blank_text(cell if type(cell) is str else cell_text(cell))


def fold(cell: Any) -> str:
    """A name or a label without the differences that people do not mean: case, spacing, width, NFD."""
    text = unicodedata.normalize("NFKC", cell_text(cell)).replace("\u200b", "").replace("\ufeff", "")
    return " ".join(text.lower().split())


def shorten(cell: Any) -> str:
    """A cell as a message quotes it."""
    text = " ".join(cell_text(cell)[:1000].split())
    return f"'{text}'" if len(text) <= 40 else f"'{text[:40]}...'"


def guard(cells: Sequence[Any]) -> Sequence[Any]:
    """The cells for a CSV writer, with an apostrophe before each that a spreadsheet would take for a formula."""
    if set(map(type, cells)) <= {int, float, type(None)}:
        return [cell if cell == cell else None for cell in cells]  # NaN is blank
    texts = [cell if type(cell) is str else cell_text(cell) for cell in cells]
    if not _FORMULA_START.search("\0" + "\0".join(texts)):  # one search clears most columns
        return texts
    return [f"'{text}" if _FORMULA.match(text) else text for text in texts]


def unguard(row: list[str]) -> list[str]:
    """The inverse of `guard`. A cell such as ="00010" becomes the text that a spreadsheet shows."""
    return [cell if cell[:1] not in "'=" else _unguarded(cell) for cell in row]


def _unguarded(cell: str) -> str:
    if match := _QUOTED_FORMULA.fullmatch(cell):
        return match[1]
    return cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell


def oversized_cell(where: str) -> KsentError:
    return KsentError(f"{where} has a cell of more than {MAX_CELL_CHARACTERS:,} characters. Shorten or remove it.")


def check_width(columns: int, path: object) -> None:
    if columns > MAX_COLUMNS:
        raise KsentError(
            f"{path} has more than the limit of {MAX_COLUMNS:,} columns. Give each review a row of its own."
        )
