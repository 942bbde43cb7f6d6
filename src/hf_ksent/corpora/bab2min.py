"""Naver Shopping and Steam reviews, from github.com/bab2min/corpus (public domain)."""

import hashlib
from pathlib import Path

import pandas as pd

from hf_ksent.core.errors import KsentError
from hf_ksent.core.files import cache_folder
from hf_ksent.corpora.downloads import download
from hf_ksent.corpora.examples import hashed_share

COMMIT = "62f3097b6c6974cecda5571f2cd2b64aa3b7f01e"
FILES_URL = f"https://raw.githubusercontent.com/bab2min/corpus/{COMMIT}/sentiment"
# The file, its git blob id, and the name of its first column.
SETS = {
    "naver-shopping": ("naver_shopping.txt", "25afff322fd86ee54d7813acedafe4990d83b18c", "rating"),
    "steam": ("steam.txt", "358da9142ab212ed3018e5bf53d099a166a31395", "label"),
}
TEST_SHARE = 0.04


def is_bab2min(source: str) -> bool:
    """Whether `source` is the name of a set, alone or with the folder of its file: `steam:downloads`."""
    return source.partition(":")[0] in SETS


def _blob_id(path: Path) -> str:
    content = path.read_bytes()
    return hashlib.sha1(b"blob %d\0%b" % (len(content), content), usedforsecurity=False).hexdigest()


def read_bab2min(source: str, split: str) -> pd.DataFrame:
    """There is no official split, so a hash of each text decides: a part of a file then splits as the whole does."""
    name, _, folder = source.partition(":")
    file, blob_id, column = SETS[name]
    path = Path(folder).expanduser() / file
    if not folder:
        remedy = f"Try again, or name the folder that holds {file}, as {name}:FOLDER."
        path = download(f"{FILES_URL}/{file}", cache_folder("bab2min") / file, blob_id, _blob_id, remedy)
    try:
        lines = path.read_text(encoding="utf-8-sig").split("\n")
        rows = [(int(label), text) for label, text in (line.split("\t", 1) for line in lines if line.strip())]
    except FileNotFoundError as error:
        raise KsentError(f"{folder} has no {file}. Pass {name} alone to download it.") from error
    except ValueError as error:
        raise KsentError(f"{path} is not UTF-8 lines of a number, a tab and a text. Fetch it again.") from error
    rows = [row for row in rows if (hashed_share(row[1], "test") < TEST_SHARE) == (split == "test")]
    return pd.DataFrame(rows, columns=[column, "text"], dtype=object)
