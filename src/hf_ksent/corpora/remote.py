"""IMDB and other data sets of the Hugging Face Hub."""

import logging
from typing import Any

import pandas as pd
from huggingface_hub import constants

from hf_ksent.core.errors import KsentError
from hf_ksent.core.files import cache_folder
from hf_ksent.corpora.downloads import download
from hf_ksent.tables.reading import read_table

logger = logging.getLogger(__name__)

SPLIT_NAMES = {"train": ("train",), "test": ("test", "validation", "valid", "val", "dev")}


def read_imdb(split: str) -> pd.DataFrame:
    """Maas et al.'s 25,000 reviews of a split."""
    url = f"{constants.ENDPOINT}/datasets/stanfordnlp/imdb/resolve/main/plain_text/{split}-00000-of-00001.parquet"
    path = download(url, cache_folder("imdb") / f"{split}.parquet")
    try:
        return read_table(path)
    except KsentError as error:
        path.unlink()
        raise KsentError(
            f"The download of {url} is corrupt. Try again, or pass a folder that holds the files with `data`."
        ) from error


def choose_split(source: str, split: str, present: list[str]) -> str:
    """`split`, or the usual stand-in for it."""
    chosen = next((name for name in SPLIT_NAMES.get(split, (split,)) if name in present), None)
    if chosen is None:
        found = f"only {', '.join(present)}" if present else "no table file"
        raise KsentError(f"{source} has no {split} split ({found}). Pass a single file with `data`.")
    if chosen != split:
        logger.info(f"{source} has no {split} split, so this uses '{chosen}'.")
    return chosen


def _class_names(feature: Any) -> list[str] | None:
    """The names of a ClassLabel, or of a list of them."""
    return getattr(getattr(feature, "feature", feature), "names", None)


def read_hub(source: str, split: str) -> tuple[pd.DataFrame, dict[str, list[str]]]:
    """A split of `org/name` or `org/name:config`, and the names of the classes of each column that declares them."""
    import datasets  # slow, and only needed here

    repository, _, config = source.partition(":")
    try:
        splits = datasets.load_dataset(repository, config or None)
    except Exception as error:  # the library raises a dozen unrelated types
        cause = " ".join(str(error).split())[:300]
        raise KsentError(
            f"There is no file or folder {source}, and it did not load from the Hub ({cause}). "
            "Check the name (org/name or org/name:config) and the connection, or pass a file with `data`."
        ) from error
    data = splits[choose_split(source, split, list(splits))]
    classes = {column: names for column, feature in data.features.items() if (names := _class_names(feature))}
    return pd.DataFrame(data.to_dict(), dtype=object), classes
