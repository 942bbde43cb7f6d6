"""The rows that a model is scored on, and the rows that its baselines train on."""

import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, NamedTuple

from hf_ksent.core.errors import KsentError
from hf_ksent.core.labels import MULTI_LABEL, REGRESSION
from hf_ksent.corpora.examples import Examples
from hf_ksent.corpora.nsmc import is_nsmc
from hf_ksent.corpora.sources import load_examples
from hf_ksent.evaluation.records import read_record
from hf_ksent.runtime.classifier import Classifier
from hf_ksent.tables.labels import LabelOptions

logger = logging.getLogger(__name__)

LEARNT_VALIDATION = (
    "This model learnt its validation rows after training had scored them. "
    "Quote the scores in its training.json, score another file, or train with training.refit=false."
)
Loader = Callable[[str, str, LabelOptions], Examples]


class Splits(NamedTuple):
    scored: Examples
    train: Examples | None  # for the baselines


def data_name(source: str, split: str = "test") -> str:
    """The key of evaluation.json. It holds no path, and a validation score never replaces a test score."""
    name = "nsmc" if is_nsmc(source) else Path(source).resolve().name if Path(source).exists() else source
    return name if split == "test" else f"{name}-{split}"


def _for_model(options: LabelOptions, classifier: Classifier) -> LabelOptions:
    """A column of 1 to 5 is stars to a polarity model, classes to a five-class model and values to a regression."""
    if options.labels != "auto":
        return options
    if classifier.problem_type == MULTI_LABEL:
        return replace(options, labels="multi-label")
    if classifier.problem_type == REGRESSION:
        return replace(options, labels="regression")
    numbered = all(label.removeprefix("-").isdigit() for label in classifier.labels)
    return replace(options, labels="classes") if numbered else options


def _loader(classifier: Classifier, folder: Path) -> Loader:
    """Reads data as the model's training did: from the same column, and with the middle rating neutral if it can be."""
    column = None
    with suppress(KsentError, KeyError, TypeError):  # a model needs no record to be scored
        column = str(read_record(folder / "training.json")["data"]["label_column"])

    def load(source: str, split: str, options: LabelOptions) -> Examples:
        examples = load_examples(source, split, options, trained_column=column, neutral="neutral" in classifier.labels)
        for note in examples.notes:
            logger.info(note)
        return examples

    return load


def has_learnt_validation(folder: Path) -> bool:
    """Whether the model's linear path was fitted again on every row, once the run had scored it."""
    path = read_record(folder / "training.json").get("linear_path")
    return isinstance(path, dict) and bool(path.get("learnt_validation"))


def _rebuild_validation(folder: Path, source: str, given: LabelOptions, load: Loader) -> Splits:
    record = read_record(folder / "training.json")
    try:
        recipe: dict[str, Any] = record["recipe"]["data"]
        share, seed = float(recipe["validation"]), int(recipe["split_seed"])
        name, rows = record["data"]["name"], record["data"]["rows"]["validation"]
    except (KeyError, TypeError, ValueError) as error:
        raise KsentError(
            f"{folder} has no training.json that says how its data was split. Use `split='test'`."
        ) from error
    unset = [field.name for field in fields(given) if getattr(given, field.name) == field.default]
    options = replace(given, **{key: recipe[key] for key in unset if key in recipe})
    train, validation = load(source, "train", options).split(share, seed)
    if len(validation) != rows:
        raise KsentError(
            f"The model was validated on {rows} rows of {name}, but {source} gives {len(validation)}. "
            "Pass the data that it was trained on, or use `split='test'`."
        )
    if has_learnt_validation(folder):
        logger.warning(f"These scores are too high. {LEARNT_VALIDATION}")
    return Splits(validation, train)


def load_splits(
    classifier: Classifier,
    folder: Path,
    source: str,
    split: str,
    options: LabelOptions,
    baselines: bool = False,
    train_source: str | None = None,
) -> Splits:
    """`split` is "test", or "validation": the rows that training held out, by the training.json in `folder`."""
    train_source, load = train_source or source, _loader(classifier, folder)
    same_source = Path(train_source).resolve() == Path(source).resolve()
    if split == "validation":
        scored, train = _rebuild_validation(folder, source, options, load)
        if baselines and not same_source:
            train = load(train_source, "train", _for_model(options, classifier))
        return Splits(scored, train if baselines else None)
    if baselines and same_source and Path(source).is_file():
        raise KsentError(
            f"The baselines need other rows to train on than those of {source}, which they are scored on. "
            "Pass `train_data`, or `split='validation'` if the model was trained on this file."
        )
    options = _for_model(options, classifier)
    return Splits(load(source, "test", options), load(train_source, "train", options) if baselines else None)
