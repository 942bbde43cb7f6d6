"""JSON Lines and JSON, whose records may be nested in an API's answer or hold their text in an inner object."""

import json
import logging
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from hf_ksent.core.errors import KsentError
from hf_ksent.tables.cells import MAX_CELL_CHARACTERS, check_width, oversized_cell, shorten
from hf_ksent.tables.decoding import check_lines, open_text, read_text
from hf_ksent.tables.evidence import Column
from hf_ksent.tables.grids import named_sheet
from hf_ksent.tables.layout import HEAD_ROWS, Reading, Table
from hf_ksent.tables.names import REPLY, REVIEW_NAMES, TEXT_HINT, name_key

logger = logging.getLogger(__name__)

MAX_DOCUMENT_BYTES = 1 << 30
MAX_DEPTH = 8  # objects further in stay as they are, in one cell
SCRIPT = re.compile(r'\s*(?:[\w.$]+\(|(?:(?:var|let|const) )?[\w.$]+ ?= ?)(?=[\s\[]*\{\s*")', re.ASCII)  # as in JSONP
_ROWS = re.compile("(리뷰|후기|목록|reviews?|data|items|list|results?|contents?|rows|records)$")  # a list's key
_ASIDE = re.compile("댓글|답글|답변|사진|comment|repl[yi]|answer|photo|image|attach")

Record = dict[str, Any]
Records = Callable[[], Iterable[Record]]  # starts over at each call


def read_document(path: Path, encoding: str | None) -> str:
    """A file that has to be held in memory whole."""
    if path.stat().st_size > MAX_DOCUMENT_BYTES:
        raise KsentError(
            f"{path} is past the limit of {MAX_DOCUMENT_BYTES >> 20:,} MB for one JSON, HTML or XML document. "
            "Save it as JSON Lines or CSV, which have no such limit."
        )
    return read_text(path, encoding)


def _parse(text: str, path: Path, line: int) -> Any:
    try:
        value = json.loads(text, strict=False)
        if "\\ud" in text or "\\uD" in text:  # half of an emoji, left by a cut in JavaScript, fits no encoding
            value = json.loads(re.sub(r"[\ud800-\udfff]", "\ufffd", json.dumps(value, ensure_ascii=False)))
    except (ValueError, RecursionError) as error:
        line += getattr(error, "lineno", 1) - 1
        raise KsentError(
            f"Line {line:,} of {path} is not valid JSON ({getattr(error, 'msg', error)}). "
            'Write one object to a line, such as {"text": "좋아요"}.'
        ) from error
    return value


def _record(value: Any, place: str, path: Path) -> Record:
    if not isinstance(value, dict | str):
        raise KsentError(f'{place} of {path} is not an object. Write each row like {{"text": "좋아요"}}.')
    if isinstance(value, str):
        return {"text": value}
    check_width(len(value), path)
    return value


def _is_one_document(path: Path, encoding: str | None) -> bool:
    """Whether the file is an array, or an object that goes on past its first line."""
    with open_text(path, encoding) as file:
        start = file.read(1 << 16).lstrip()
    first, _, rest = start.partition("\n")
    is_open = first.rstrip().endswith(tuple("{[,:")) or (
        start.startswith("{") and rest.lstrip().startswith(tuple(",]}"))
    )
    return start.startswith("[") or bool(SCRIPT.match(start)) or (is_open and bool(rest.strip()))


def _records(path: Path, encoding: str | None) -> Records:
    if _is_one_document(path, encoding):
        text = read_document(path, encoding)
        if script := SCRIPT.match(text):
            text = text[script.end() :].rstrip(");\n\t ")
        document = _parse(text, path, 1)
        array = document if isinstance(document, list) else [document]
        if all(isinstance(page, list) and all(isinstance(item, dict) for item in page) for page in array):
            array = [item for page in array for item in page]
        records = [_record(value, f"Item {position:,}", path) for position, value in enumerate(array, start=1)]
        return lambda: records
    if path.suffix.lower() != ".json" or path.stat().st_size > MAX_DOCUMENT_BYTES:  # which may be all on one line
        check_lines(path)

    def lines() -> Iterator[Record]:
        with open_text(path, encoding) as file:
            for number, line in enumerate(file, start=1):
                if text := line.strip():
                    yield _record(_parse(text.lstrip("\ufeff"), path, number), f"Line {number:,}", path)

    return lines


def _flat(record: Record, prefix: str = "", depth: int = 0) -> Record:
    """{"review": {"text": ...}} as {"review.text": ...}."""
    flat: Record = {}
    for key, cell in record.items():
        is_nested = isinstance(cell, dict) and cell and depth < MAX_DEPTH
        flat |= _flat(cell, f"{prefix}{key}.", depth + 1) if is_nested else {f"{prefix}{key}": cell}
    return flat


def _is_list_of_records(cell: Any) -> bool:
    return isinstance(cell, list) and bool(cell) and all(isinstance(item, dict) for item in cell)


def _lists(records: Iterable[Record], route: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], list[Record]]]:
    """Each list of objects inside these records: the keys that lead to it, and its first items."""
    found: dict[str, list[Record]] = defaultdict(list)
    for record in records:
        for key, cell in _flat(record).items():
            if _is_list_of_records(cell) and len(found[key]) < HEAD_ROWS:
                found[key] += cell[:HEAD_ROWS]
    for key, items in found.items():
        yield (*route, key), items
        if len(route) < MAX_DEPTH:
            yield from _lists(items, (*route, key))


def _unwrapped(records: Iterable[Record], route: tuple[str, ...], keep_outer: bool) -> Iterator[Record]:
    """The items at the end of `route`. With `keep_outer`, each has its parents' plain values, such as a product."""
    if not route:
        yield from records
        return
    for record in map(_flat, records):
        items = record.get(route[0])
        outer = {key: cell for key, cell in record.items() if keep_outer and not isinstance(cell, list | dict)}
        outer = {key: cell for key, cell in outer.items() if not TEXT_HINT.search(name_key(key))}
        for item in _unwrapped(items if _is_list_of_records(items) else (), route[1:], True):  # type: ignore[arg-type]
            yield {(f"parent.{key}" if key in item else key): cell for key, cell in outer.items()} | item


def _columns(records: list[Record]) -> list[Column]:
    cells = defaultdict(list)
    for record in records:
        for key, cell in record.items():
            cells[key].append(cell)
    return [Column(key, values) for key, values in islice(cells.items(), 1000)]


def _opinions(records: list[Record]) -> list[Column]:
    return [column for column in _columns(records) if column.holds_opinions]


def _has_own_texts(records: list[Record], reading: Reading) -> bool:
    """Whether records are rows as they stand. An API's "message" is the same on every page."""
    columns = _columns(records)
    if reading.named:
        return reading.named <= {column.key for column in columns}
    named = [column for column in columns if TEXT_HINT.search(column.key) and column.may_hold_opinions]
    return any(column.key in REVIEW_NAMES or (column.has_sentences and column.distinct > 1) for column in named)


def _has_named_reviews(records: list[Record]) -> bool:
    return any(column.key in REVIEW_NAMES for column in _opinions(records))


def _is_envelope(records: list[Record]) -> bool:
    return all(column.key in ("message", "msg") for column in _opinions(records))


def _are_rows(name: str, items: list[Record], outer: list[Record], reading: Reading) -> bool:
    """A page's message or a product's content gives way to its list of rows, but a review not to its comments."""
    key = name_key(name)
    if reading.named or _has_named_reviews(outer) or not _ROWS.search(key) or _ASIDE.search(key):
        return False
    return bool(_opinions(items)) and (_is_envelope(outer) or _has_own_texts(items, reading))


def _find_rows(records: Records, path: Path, reading: Reading) -> tuple[Records, str | None]:
    """The records that are rows, and the name of their list if they are nested."""
    head = list(islice(records(), HEAD_ROWS))
    outer = list(map(_flat, head))
    lists = {".".join(route): (route, list(map(_flat, items))) for route, items in _lists(head)}
    if reading.sheet is None and _has_own_texts(outer, reading):
        lists = {name: entry for name, entry in lists.items() if _are_rows(name, entry[1], outer, reading)}
        if not lists:
            return records, None
    elif reading.sheet is None and not reading.named and not _is_envelope(outer):
        lists = {name: entry for name, entry in lists.items() if not REPLY.search(name_key(name))}
    if reading.sheet is not None and not lists:
        raise KsentError(f"{path} is not a workbook, so it has no sheet '{reading.sheet}'. Leave out `sheet`.")
    found = [name for name, (_, items) in lists.items() if _has_own_texts(items, reading)]
    found = [name for name in found if not any(name.startswith(f"{other}.") for other in found)]
    found = found or [name for name, (_, items) in lists.items() if _opinions(items)]
    if reading.sheet is not None:
        found = [named_sheet(list(lists), reading.sheet)]
    if len(found) > 1:
        samples = {name: [text for column in _opinions(lists[name][1]) for text in column.texts] for name in found}
        listed = ", ".join(f"'{name}' ({shorten(next(iter(texts), ''))})" for name, texts in samples.items())
        raise KsentError(f"Cannot tell which list in {path} holds the texts: {listed}. Name one with `sheet`.")
    if found:
        logger.info(f"The rows are the items of '{found[0]}'.")
        return lambda: _unwrapped(records(), lists[found[0]][0], len(head) > 1), found[0]
    only = outer[0] if len(outer) == 1 and _is_envelope(outer) else {}
    if inner := [cell for key, cell in only.items() if isinstance(cell, list) or (key, cell) == ("data", None)]:
        if not any(inner):
            raise KsentError(f"{path} has no rows: its list of records is empty. Choose a file with texts in it.")
        raise _nested_rows(path)
    return records, None


def _nested_rows(path: Path) -> KsentError:
    return KsentError(
        f"{path} is one object, with no list of reviews in it. Save the rows as an array of objects, or one object "
        'to a line (in pandas: orient="records").'
    )


def _needs_flattening(head: list[Record], reading: Reading) -> bool:
    """Objects stay whole in their cells unless the text is inside one."""
    if not any(isinstance(cell, dict) for record in head for cell in record.values()):
        return False
    if _has_own_texts(head, reading):  # such as a message beside review.body
        return not (reading.named or _has_named_reviews(head)) and _has_named_reviews(list(map(_flat, head)))
    inner = [column for column in _columns(list(map(_flat, head))) if not any(column.name in record for record in head)]
    return bool(reading.named) or any(
        column.may_hold_opinions and (column.has_sentences or TEXT_HINT.search(column.key)) for column in inner
    )


def _table(records: Records, path: Path, sheet: str | None = None) -> Table:
    keys: Record = {}
    size = 0
    for size, record in enumerate(records(), start=1):
        keys.update(record)
        check_width(len(keys), path)
        if any(type(cell) is str and len(cell) > MAX_CELL_CHARACTERS for cell in record.values()):
            raise oversized_cell(f"Record {size:,} of {path}")
    if not keys:
        raise KsentError(f"{path} is empty. Choose a file with texts in it.")
    return Table(list(keys), lambda: ([record.get(key) for key in keys] for record in records()), size, sheet=sheet)


def flattened(table: Table, path: Path, reading: Reading) -> Table:
    """`table`, with a column for each key of its objects if the text is inside one."""
    head = [dict(zip(table.header, row, strict=True)) for row in islice(table.rows(), HEAD_ROWS)]
    if not _needs_flattening(head, reading):
        return table
    if (
        table.size == 1
        and all(isinstance(cell, dict) for cell in head[0].values())
        and len(_opinions([_flat(head[0])])) != 1
    ):
        raise _nested_rows(path)  # pandas' columns, or records by their ids
    return _table(lambda: (_flat(dict(zip(table.header, row, strict=True))) for row in table.rows()), path, table.sheet)


def open_json(path: Path, reading: Reading) -> Table:
    records, sheet = _find_rows(_records(path, reading.encoding), path, reading)
    return flattened(_table(records, path, sheet), path, reading)
