"""Bytes to text, in the encodings that Korean files come in."""

import codecs
import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from charset_normalizer import from_bytes

from hf_ksent.core.errors import KsentError
from hf_ksent.tables.cells import MAX_CELL_CHARACTERS, MAX_COLUMNS, oversized_cell

SAMPLE_BYTES = 1 << 20
MAX_WORD_BYTES = 1 << 22  # more than the largest cell
MAX_LINE_BYTES = 16 << 20
# Up to a space or a punctuation mark, whose byte is in no other character of UTF-8 or CP949. Pairs suit UTF-16 too.
_IN_PAIRS, _IN_BYTES = re.compile(rb"(?:.[^\0-/])*+..", re.DOTALL), re.compile(rb"[^\0-/]*+[\0-/]")


class UndecodableError(KsentError):
    pass


def _undecodable(name: object) -> KsentError:
    return UndecodableError(
        f"{name} is not all UTF-8, CP949 or UTF-16 (with a BOM). Save it as UTF-8 (in Excel: CSV UTF-8)."
    )


def _codec(encoding: str) -> str:
    """The codec for the user's name. Files called EUC-KR hold CP949, and those called UTF-8 may have a BOM."""
    try:
        "".encode(encoding)
    except (LookupError, ValueError) as error:
        raise KsentError(f"There is no encoding '{encoding}'. Pass one such as `encoding='cp949'`.") from error
    return {"euc_kr": "cp949", "utf-8": "utf_8_sig"}.get(codecs.lookup(encoding).name, encoding)


def _encoding(data: bytes, name: object) -> str:
    # Every encoding that fits, however odd the text: the library's ranking takes the UTF-8 of "최고!" for CP949.
    matches = from_bytes(data, cp_isolation=["utf_8", "cp949", "utf_16"], threshold=math.inf)
    fitting = [encoding for match in matches for encoding in match.could_be_from_charset]
    if not fitting:
        raise _undecodable(name)
    return "utf_8_sig" if "utf_8" in fitting else fitting[0]


def _sample(path: Path) -> bytes:
    """The first block that is not plain ASCII, so that a large file need not fit in memory."""
    try:
        with path.open("rb") as file:
            while (block := bytearray(file.read(SAMPLE_BYTES))).isascii() and len(block) == SAMPLE_BYTES:
                pass
            if block and block[-1] > ord(" "):  # end between two characters
                rest = file.read(MAX_WORD_BYTES)
                if not (word := _IN_PAIRS.match(rest) or _IN_BYTES.match(rest)) and len(rest) == MAX_WORD_BYTES:
                    raise oversized_cell(str(path))
                block += rest[: word.end()] if word else rest
    except OSError as error:
        raise KsentError(f"Cannot read {path} ({error.strerror}). Check the path.") from error
    return bytes(block)


def decode(data: bytes, name: str) -> str:
    """`data` as text. `name` says in an error where it came from."""
    return data.decode(_encoding(data, name))


@contextmanager
def open_text(path: Path, encoding: str | None = None) -> Iterator[TextIO]:
    """A text file to stream from, with its line ends left as they are."""
    try:
        with path.open(encoding=_codec(encoding) if encoding else _encoding(_sample(path), path), newline="") as file:
            yield file
    except UnicodeError as error:
        if encoding:
            raise KsentError(f"{path} is not all {encoding}. Pass another `encoding`, or leave it out.") from error
        raise _undecodable(path) from error


def read_text(path: str | Path, encoding: str | None = None) -> str:
    """A whole text file, with every line end as a line feed."""
    with open_text(Path(path), encoding) as file:
        return file.read().replace("\r\n", "\n").replace("\r", "\n")


def check_lines(path: Path) -> None:
    """Refuse a line past the limit without holding it in memory."""
    with path.open("rb") as file:
        length = 0
        while block := file.read(SAMPLE_BYTES):
            end = max(block.rfind(b"\n"), block.rfind(b"\r"))
            length = length + len(block) if end < 0 else len(block) - end - 1
            if length > MAX_LINE_BYTES:
                raise KsentError(
                    f"{path} has a line of more than {MAX_LINE_BYTES >> 20} MB. A cell may hold "
                    f"{MAX_CELL_CHARACTERS:,} characters, and a row {MAX_COLUMNS:,} columns: shorten or remove it."
                )
