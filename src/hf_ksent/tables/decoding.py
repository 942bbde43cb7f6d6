"""Bytes to text, in the encodings that Korean files come in."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from charset_normalizer import from_bytes

from hf_ksent.core.errors import KsentError

SAMPLE_BYTES = 1 << 20


def _undecodable(name: object) -> KsentError:
    return KsentError(f"{name} is not all UTF-8, CP949 or UTF-16 (with a BOM). Save it as UTF-8 (in Excel: CSV UTF-8).")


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
            while block and block[-1] > ord(" ") and (pair := file.read(2)):  # end between two characters
                block += pair
    except OSError as error:
        raise KsentError(f"Cannot read {path} ({error.strerror}). Check the path.") from error
    return bytes(block)


def decode(data: bytes, name: str) -> str:
    """`data` as text. `name` says in an error where it came from."""
    return data.decode(_encoding(data, name))


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    """A text file to stream from, with its line ends left as they are."""
    try:
        with path.open(encoding=_encoding(_sample(path), path), newline="") as file:
            yield file
    except UnicodeDecodeError as error:
        raise _undecodable(path) from error


def read_text(path: str | Path) -> str:
    """A whole text file, with every line end as a line feed."""
    with open_text(Path(path)) as file:
        return file.read().replace("\r\n", "\n").replace("\r", "\n")
