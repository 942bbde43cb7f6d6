"""The Naver Sentiment Movie Corpus (github.com/e9t/nsmc, CC0)."""

import csv
import json
import lzma
import tarfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hf_ksent.core.errors import KsentError
from hf_ksent.core.files import cache_folder
from hf_ksent.core.labels import POLARITY
from hf_ksent.corpora.downloads import download
from hf_ksent.corpora.examples import Examples

COMMIT = "cc0670e872d4ac27bfe36c87456783004b39ef6c"
FILES_URL = f"https://raw.githubusercontent.com/e9t/nsmc/{COMMIT}"
ARCHIVE_URL = f"https://github.com/e9t/nsmc/archive/{COMMIT}.tar.gz"
SHA256 = {
    "train": "e03b7d14e9e41be8d464a28057cd25d7396c53e67aa7fd5f7e552c59b0ee2940",
    "test": "8ac9f64052f11dbf6ae0acb5e038f03d90a76f0eda7820cfb3a92d02edfcebda",
}


class RatedReview(NamedTuple):
    id: str
    text: str
    rating: int  # from 1 to 10


def is_nsmc(source: str) -> bool:
    """Whether `source` is the name `nsmc` or a folder of its files."""
    return any((Path(source) / f"ratings_{split}.txt").is_file() for split in SHA256) or source.lower() == "nsmc"


def _unquote(text: str) -> str:
    """The files were CSV-quoted twice, so one parse leaves a review that holds a quote still quoted."""
    quoted = len(text) > 2 and text[0] == text[-1] == '"' and '""' in text[1:-1]
    return text[1:-1].replace('""', '"') if quoted else text


def load_nsmc(source: str, split: str) -> Examples:
    """Every row of `train` or `test`, the few empty ones too, as published figures count them."""
    name = f"ratings_{split}.txt"
    path = Path(source) / name
    if not Path(source).is_dir():
        path = download(f"{FILES_URL}/{name}", cache_folder("nsmc") / name, SHA256[split])
    remedy = "Pass `data='nsmc'` to download the official files."
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            rows = [
                (row["id"], _unquote(row["document"]), ("0", "1").index(row["label"]))
                for row in csv.DictReader(file, delimiter="\t")
            ]
        ids, texts, targets = zip(*rows, strict=True)
    except FileNotFoundError as error:
        raise KsentError(f"{source} has no {name}. {remedy}") from error
    except (KeyError, TypeError, ValueError, csv.Error) as error:
        raise KsentError(f"{path} is not an NSMC file: UTF-8 with id, document and label 0 or 1. {remedy}") from error
    return Examples(list(texts), np.array(targets), POLARITY, ids=list(ids))


def _raw_documents(source: str) -> Iterator[bytes]:
    folder = Path(source)
    if (folder / "raw").is_dir():
        yield from (path.read_bytes() for path in sorted((folder / "raw").glob("*.json")))
        return
    archive = next(folder.glob("raw.tar*"), None)
    if archive is None and folder.is_dir():
        raise KsentError(
            f"{source} has no raw/ folder or raw.tar archive. Add NSMC's raw/ to it, or pass `data='nsmc'`."
        )
    archive = archive or download(ARCHIVE_URL, cache_folder("nsmc") / "archive.tar.gz")
    try:
        with tarfile.open(archive) as tar:
            for member in tar:
                if Path(member.name).match("raw/*.json") and (file := tar.extractfile(member)):
                    yield file.read()
    except (tarfile.TarError, EOFError, OSError, lzma.LZMAError, zlib.error) as error:
        raise KsentError(f"{archive} is damaged ({error}). Delete it and fetch it again.") from error


def _collapse(text: str) -> str:
    return " ".join(text.split())


def load_raw_reviews(source: str, train: Examples, validation: Examples) -> list[RatedReview]:
    """The reviews of `raw/` that are in no split.

    `raw/` contains the test reviews, so this is the only way to read it. It drops every review whose id is in a
    split, and every review whose text equals that of a test or validation review.
    """
    try:
        reviews = {
            row["review_id"]: RatedReview(row["review_id"], row["review"], int(row["rating"]))
            for document in _raw_documents(source)
            for row in json.loads(document)
        }
    except (json.JSONDecodeError, UnicodeDecodeError, KeyError) as error:
        raise KsentError(f"A file of raw/ in {source} is damaged ({error}). Fetch it again.") from error
    test = load_nsmc(source, "test")
    held_out = {*(test.ids or []), *(validation.ids or [])}
    # Both spellings of a held-out review: the split files and raw/ differ in quoting.
    spellings = [*test.texts, *validation.texts, *(reviews[key].text for key in held_out & reviews.keys())]
    banned_texts = {"", *map(_collapse, spellings)}
    banned_ids = held_out.union(train.ids or [])
    return sorted(
        review
        for review in reviews.values()
        if review.id not in banned_ids and _collapse(review.text) not in banned_texts
    )
