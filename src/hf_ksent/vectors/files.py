"""Files of word vectors: word2vec's text and binary formats, fastText's .vec and GloVe, plain or gzipped.

gensim writes them. Its reader would hold a whole file in memory, fail on GloVe's words with spaces and on UTF-16, and
name no damaged line, so reading is done here.
"""

import gzip
import io
import re
import unicodedata
import zlib
from collections.abc import Callable, Iterator
from difflib import get_close_matches
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np

from hf_ksent.core.errors import KsentError, require
from hf_ksent.core.files import staged
from hf_ksent.tables.decoding import open_text
from hf_ksent.vectors.fasttext_models import MAGIC, is_fasttext_model, read_fasttext_model

SAMPLE_BYTES = 4096
MAX_LINE = 2**20  # characters: over 50,000 numbers
MAX_WORD_BYTES = 10_000
HEADER = re.compile(r"\s*(\d{1,12})[ \t]+(\d{1,5})\s*", re.ASCII)
FIELD = re.compile(r"[^ \t\r\n]+")  # not str.split, since a word may be a no-break space
NUMBERS = re.compile(r"[0-9eE+\-. ]+")
UNDECODED = re.compile("[\udc80-\udcff]")
TEXT_ROW = re.compile(rb"\s*\S+([ \t]+[\w+\-.,]+)+\s*?(\n|$)")
CONTROL_BYTE = re.compile(rb"[\x00-\x08\x0e-\x1f]")
ZIP_ARCHIVE = b"PK\x03\x04"
REMEDY = "If it is a file of vectors, mend it or fetch it again."

Wanted = Callable[[str], bool]
Row = tuple[str, np.ndarray | None]  # no vector for a word that is not wanted


class WordVectors(NamedTuple):
    words: list[str]
    matrix: np.ndarray  # (words, width)

    def spelling(self, word: str) -> str | None:
        """The form in which `word` is here, if it is."""
        word = unicodedata.normalize("NFC", word)
        forms = word, word.lower(), unicodedata.normalize("NFKC", word)  # a keyboard's ㅂ is not the jamo in a syllable
        return next((form for form in forms if form in self.words), None)

    def advice(self, unknown: str) -> str:
        similar = get_close_matches(unicodedata.normalize("NFC", unknown), self.words[:50_000], n=1)
        example = next(filter(str.isalpha, self.words), self.words[0])
        return f"Did you mean '{similar[0]}'?" if similar else f"Try another, such as '{example}'."

    def known(self, word: str) -> str:
        """As `spelling`, but an unknown word is an error."""
        if (form := self.spelling(word)) is None:
            raise KsentError(
                f"There is no vector for '{word}'. {self.advice(word)} "
                "Unknown words need fastText's n-grams, which `method='fasttext'` saves in a .ngrams file beside them."
            )
        return form

    def keyed(self) -> Any:
        """As gensim's KeyedVectors."""
        keyed = require("gensim.models", "vectors").KeyedVectors(self.matrix.shape[1])
        keyed.add_vectors(self.words, self.matrix)
        return keyed

    def nearest(self, word: str, count: int = 10) -> list[tuple[str, float]]:
        """The other words that are most like `word`, with their cosine similarity."""
        row = self.words.index(self.known(word))
        norms = np.sqrt(np.einsum("ij,ij->i", self.matrix, self.matrix)).clip(min=1e-12)
        cosines = self.matrix @ self.matrix[row] / (norms * norms[row])
        order = [other for other in np.argsort(-cosines, kind="stable")[: count + 1] if other != row]
        return [(self.words[other], float(cosines[other])) for other in order[:count]]


def _gzipped(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def _open(path: Path) -> Any:
    return gzip.open(path) if _gzipped(path) else path.open("rb")


def _named_binary(path: Path) -> bool:
    return path.name.lower().removesuffix(".gz").endswith(".bin")


def _is_binary(path: Path, sample: bytes) -> bool:
    """By content first, since gensim writes text under any name."""
    header, _, rest = sample.partition(b"\n")
    if not HEADER.fullmatch(header.decode("latin-1")) or TEXT_ROW.match(rest):
        return False
    return _named_binary(path) or bool(CONTROL_BYTE.search(rest))


def _is_number(field: str) -> bool:
    return bool(re.fullmatch(r"[+-]?\d++(\.\d*+)?([eE][+-]?\d+)?", field))


def _parse_row(line: str, width: int) -> tuple[str, np.ndarray]:
    """Raises ValueError with what is wrong. A few of GloVe's words have spaces in them."""
    if UNDECODED.search(line):
        raise ValueError("it has bytes that are not text in the file's encoding")
    fields = FIELD.findall(line)
    if len(fields) <= width or any(map(_is_number, fields[1:-width])):
        raise ValueError(f"it has {len(fields) - 1} values after its word, not {width}")
    with np.errstate(over="ignore"):
        vector = np.array(fields[-width:], dtype=np.float32)
    if not np.isfinite(vector).all():
        raise ValueError("a value is not a finite number")
    return " ".join(fields[:-width]), vector


def _text_rows(path: Path, file: IO[str], wanted: Wanted) -> Iterator[Row]:
    promised, width, rows, number = None, 0, 0, 0
    try:
        for number, line in enumerate(iter(partial(file.readline, MAX_LINE), ""), start=1):  # noqa: B007 (errors use it)
            if len(line) == MAX_LINE:
                raise ValueError(f"it is over {MAX_LINE:,} characters long")
            if not (line := line.strip(" \t\r\n")):
                continue
            if not width:
                header = HEADER.fullmatch(line)
                promised, width = (int(header[1]), int(header[2])) if header else (None, len(FIELD.findall(line)) - 1)
                if not width:
                    raise ValueError("it is not a word followed by numbers, with spaces between them")
                if header:
                    continue
            rows += 1
            word, _, numbers = line.partition(" ")
            if not wanted(word) and numbers.count(" ") == width - 1 and NUMBERS.fullmatch(numbers):
                yield word, None  # most of the time would go on converting these
            else:
                yield _parse_row(line, width)
    except ValueError as error:
        raise KsentError(f"Line {number} of {path} is damaged: {str(error)[:100]}. {REMEDY}") from error
    if promised not in (None, rows):
        raise KsentError(f"{path} ends at line {number} with {rows} vectors, but its header says {promised}. {REMEDY}")


def _binary_word(file: IO[bytes]) -> str:
    word = bytearray()
    while (byte := file.read(1)) not in (b" ", b"") and len(word) < MAX_WORD_BYTES:
        word += byte
    # The C tool cuts long words, even inside a character.
    return word.lstrip(b"\n").decode(errors="replace") if byte == b" " else ""


def _binary_rows(path: Path, file: IO[bytes]) -> Iterator[Row]:
    count, width = map(int, file.readline().split())
    for number in range(1, count + 1):
        word, values = _binary_word(file), file.read(4 * width)
        whole = word and width and len(values) == 4 * width
        if not whole or not np.isfinite(vector := np.frombuffer(values, dtype="<f4")).all():
            raise KsentError(f"Vector {number} of {count} in {path} is cut short or damaged. Fetch the file again.")
        yield word, vector
    if file.read(16).strip():
        raise KsentError(f"{path} goes on after the {count} vectors that its header counts. Fetch the file again.")


def _rows(path: Path, wanted: Wanted) -> Iterator[Row]:
    if is_fasttext_model(path):
        model = read_fasttext_model(path)
        yield from zip(model.index_to_key, model.vectors, strict=True)
        return
    with _open(path) as file:
        sample = file.read(SAMPLE_BYTES)
        file.seek(0)
        if sample.startswith(MAGIC):
            raise KsentError(f"{path} is a gzipped fastText model. Unpack it, or use the .vec file that comes with it.")
        if sample.startswith(ZIP_ARCHIVE):
            raise KsentError(f"{path} is a zip archive. Unpack it, and name one of its files.")
        if _is_binary(path, sample):
            yield from _binary_rows(path, file)
            return
        text: Any = io.TextIOWrapper(file, "utf-8-sig") if _gzipped(path) else open_text(path)
        with text as lines:
            lines.reconfigure(errors="surrogateescape")  # so that a bad byte is reported with its line
            yield from _text_rows(path, lines, wanted)


def read_vectors(path: str | Path, keep: set[str] | None = None) -> WordVectors:
    """The vectors of a file, or only those of the words in `keep`. A word that is there twice keeps its first."""
    path = Path(path)
    if not path.is_file():
        raise KsentError(f"There is no vector file {path}. Name a word2vec, GloVe or .vec file.")
    vectors: dict[str, np.ndarray] = {}
    width = 0

    def wanted(word: str) -> bool:
        return not width or keep is None or unicodedata.normalize("NFC", word) in keep  # the first gives the width

    try:
        for word, vector in _rows(path, wanted):
            if vector is not None:
                width = len(vector)
                if wanted(word):
                    vectors.setdefault(unicodedata.normalize("NFC", word), vector)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise KsentError(f"{path} is a damaged gzip file ({error}). Fetch it again.") from error
    if not width:
        raise KsentError(f"{path} has no vectors. Name a word2vec, GloVe or .vec file.")
    return WordVectors(list(vectors), np.array(list(vectors.values()), dtype=np.float32).reshape(-1, width))


def write_vectors(path: str | Path, vectors: WordVectors) -> None:
    """Write word2vec's text format, or its binary one for a .bin name, gzipped for a .gz name."""
    path = Path(path)
    for word in vectors.words:
        if not FIELD.fullmatch(word):
            raise KsentError(f"A vector file cannot hold the word {word!r}, as spaces part its fields. Leave it out.")
    keyed = vectors.keyed()
    for rank, word in enumerate(vectors.words):
        keyed.set_vecattr(word, "count", -rank)  # gensim writes the most frequent first
    with staged(path) as draft:
        keyed.save_word2vec_format(str(draft), binary=_named_binary(path))
