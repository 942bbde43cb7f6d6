"""Whatever `--data` names, as labelled examples or as plain texts."""

import logging
import re
from collections import defaultdict
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hf_ksent.core.errors import KsentError
from hf_ksent.core.labels import MULTI_LABEL, SINGLE_LABEL
from hf_ksent.corpora.bab2min import is_bab2min, read_bab2min
from hf_ksent.corpora.examples import Examples
from hf_ksent.corpora.nsmc import is_nsmc, load_nsmc
from hf_ksent.corpora.remote import choose_split, read_hub, read_imdb
from hf_ksent.corpora.written_reviews import WRITTEN_SETS
from hf_ksent.tables.cells import fold, is_blank, shorten
from hf_ksent.tables.columns import (
    LISTED_COLUMNS,
    SAMPLE_ROWS,
    as_names,
    find_label_column,
    find_text_columns,
    is_rating_name,
    is_unnamed,
    texts_of,
)
from hf_ksent.tables.labels import LabelOptions, Labels, polarity_names, read_labels
from hf_ksent.tables.reading import SUFFIXES, read_table

logger = logging.getLogger(__name__)

MOST_HINTED_CLASSES = 100


def _split_files(folder: Path, split: str) -> list[Path]:
    """`train.csv` or the like, or the shards `train-00000-of-00002.parquet`..."""
    files = defaultdict(list)
    for path in sorted(folder.iterdir()):
        if path.suffix.lower() in SUFFIXES:
            files[re.sub(r"-\d+-of-\d+.*", "", path.stem.lower())].append(path)
    paths = files[choose_split(str(folder), split, list(files))]
    if len({path.suffix for path in paths}) > 1:
        raise KsentError(f"{folder} has {' and '.join(path.name for path in paths)}. Pass one of them with `data`.")
    return paths


def _is_hub_id(source: str) -> bool:
    path = Path(source)
    looks_local = path.suffix.lower() in SUFFIXES or path.parent.is_dir()
    return re.fullmatch(r"\w[\w.-]*/[\w.-]+(:[\w.-]+)?", source, re.ASCII) is not None and not looks_local


def _read(source: str, split: str, options: LabelOptions) -> tuple[pd.DataFrame, dict[str, list[str]]]:
    """The table, and the names of the classes of each column that declares them."""
    path = Path(source)
    if path.exists():
        paths = _split_files(path, split) if path.is_dir() else [path]
        read = partial(
            read_table, delimiter=options.delimiter, encoding=options.encoding, header_row=options.header_row
        )
        frames = [read(path, options.sheet, [*as_names(options.text_column), options.label_column]) for path in paths]
        return pd.concat(frames, ignore_index=True), {}
    if source.lower() == "imdb":
        return read_imdb(split), {}
    if is_bab2min(source):
        return read_bab2min(source, split), {}
    if _is_hub_id(source):
        return read_hub(source, split)
    raise KsentError(
        f"There is no file or folder {source}. "
        "Pass nsmc, imdb, naver-shopping, steam, a table file or a Hub id (org/name)."
    )


def _declared_labels(cells: list[Any], names: list[str]) -> Labels:
    """Labels from the indices of a Hub data set's ClassLabel, in which -1 stands for none."""
    if any(isinstance(cell, list) for cell in cells):
        rows = [row for row, cell in enumerate(cells) if cell is not None]
        targets = np.array([np.isin(np.arange(len(names)), cells[row]) for row in rows], dtype=np.float32)
        return Labels(rows, targets, names, MULTI_LABEL, f"{len(names)} labels, any number to a text")
    renamed = polarity_names({fold(name) for name in names})
    spelt = [renamed[fold(name)] for name in names] if renamed else names
    ordered = sorted(set(spelt)) if renamed else names
    rows = [row for row, cell in enumerate(cells) if cell is not None and cell >= 0]
    targets = np.array([ordered.index(name) for name in spelt])[[cells[row] for row in rows]]
    return Labels(rows, targets, ordered, SINGLE_LABEL, f"{len(ordered)} classes")


def _conflicts(examples: Examples) -> list[str]:
    """A note on the texts that occur with different labels, if there are any."""
    first: dict[str, Any] = {}
    conflicting = set()
    for text, target in zip(examples.texts, examples.targets.tolist(), strict=True):
        if (key := " ".join(text.split())) and first.setdefault(key, target) != target:
            conflicting.add(key)
    return [f"{len(conflicting):,} text(s) occur with conflicting labels, and are kept."] if conflicting else []


def _load_official_nsmc(source: str, split: str) -> Examples:
    examples = load_nsmc(source, split)
    blank = sum(not text.strip() for text in examples.texts)
    fate = "not trained on" if split == "train" else "scored like the rest, as in published figures"
    return replace(
        examples, notes=[f"{blank:,} text(s) are blank, and are {fate}."] * bool(blank) + _conflicts(examples)
    )


def _nsmc_split_of(path: Path) -> str | None:
    """The split, if `path` is one of NSMC's own two files, which need its unquoting and keep their blank rows."""
    if not (match := re.fullmatch(r"ratings_(train|test)\.txt", path.name)) or not path.is_file():
        return None
    with path.open("rb") as file:
        return match[1] if file.readline().rstrip() == b"id\tdocument\tlabel" else None


def _unused_labels(frame: pd.DataFrame, used: list[str]) -> list[str]:
    """A note on the other columns whose few, repeated values could be labels too, if there are any."""
    others = []
    for column in (column for column in frame if column not in used):
        cells = [fold(cell) for cell in frame[column][:SAMPLE_ROWS] if not is_blank(cell)]
        if 1 < len(set(cells)) <= min(len(cells) / 2, MOST_HINTED_CLASSES):
            others.append(shorten(column))
    listed = ", ".join(others[:LISTED_COLUMNS])
    return [f"Not used as labels: {listed}. To use one instead, name it with `label_column`."] if others else []


def load_examples(
    source: str,
    split: str,
    options: LabelOptions | None = None,
    *,
    trained_column: str | None = None,
    neutral: bool = False,
) -> Examples:
    """The `train` or `test` split of a data set. A single file is the same for both.

    A model's `trained_column` holds the labels if the table has one of that name. With `neutral`, the middle rating is.
    """
    options = options or LabelOptions()
    if is_nsmc(source):
        return _load_official_nsmc(source, split)
    if source in WRITTEN_SETS:
        return WRITTEN_SETS[source]()
    if options == LabelOptions() and (own_split := _nsmc_split_of(Path(source))):
        return _load_official_nsmc(str(Path(source).parent), own_split)
    frame, classes = _read(source, split, options)
    if frame.empty:
        raise KsentError(f"{source} has a header but no rows. Add rows with a text and a label.")
    text_column, *more = find_text_columns(frame, options.text_column)
    named = options.label_column
    if named is None and trained_column and not is_unnamed(trained_column):
        same = (name for name in frame if fold(name) == fold(trained_column) and name not in (text_column, *more))
        named = next(same, None)
    column = find_label_column(frame.drop(columns=more), text_column, named)
    texts = texts_of(frame, [text_column, *more])
    blank = [is_blank(text) for text in texts]
    if all(blank):
        raise KsentError(f"The column '{text_column}' of {source} holds no texts. Name another with `text_column`.")
    cells = [None if skip else cell for skip, cell in zip(blank, frame[column], strict=True)]
    if column in classes and options.labels in ("auto", "classes", "multi-label") and options.star_threshold is None:
        labels = _declared_labels(cells, classes[column])
    else:
        if column in classes:  # such as "1 star" to "5 stars", whose indices start from 0
            cells = [classes[column][cell] if isinstance(cell, int) and cell >= 0 else None for cell in cells]
        skipped = {row for row, skip in enumerate(blank) if skip}
        labels = read_labels(cells, column, options, is_rating_name(column), is_unnamed(column), skipped, neutral)
    if not labels.rows or not labels.names:
        raise KsentError(f"No row of {source} has a usable label in '{column}'. Name another with `label_column`.")

    examples = Examples([texts[row] for row in labels.rows], labels.targets, labels.names, labels.problem_type)
    left_out = {
        "a blank text": sum(blank),
        "a blank label": len(texts) - sum(blank) - len(labels.rows) - labels.on_threshold,
        "a rating on the threshold": labels.on_threshold,
    }
    notes = [f"Text column: '{text_column}'. Label column: '{column}', read as {labels.reading}."]
    notes += [f"Left out {count:,} row(s) with {cause}." for cause, count in left_out.items() if count]
    notes += [labels.remark] if labels.remark else []
    notes += [] if named else _unused_labels(frame, [text_column, *more, column])
    return replace(examples, notes=notes + _conflicts(examples), label_column=column)


def load_texts(source: str, options: LabelOptions | None = None, split: str = "train") -> list[str]:
    """The non-blank texts of a file, or of a data set's split, labelled or not."""
    options = options or LabelOptions()
    if is_nsmc(source):
        return [text for text in load_nsmc(source, split).texts if text.strip()]
    if source in WRITTEN_SETS:
        return WRITTEN_SETS[source]().texts
    frame, _ = _read(source, split, options)
    column, *more = find_text_columns(frame, options.text_column)
    if split == "train":
        logger.info(f"Text column: '{column}'.")
    if not (texts := [text for text in texts_of(frame, [column, *more]) if not is_blank(text)]):
        raise KsentError(f"The column '{column}' of {source} holds no texts. Name another with `text_column`.")
    return texts
