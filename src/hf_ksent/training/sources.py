"""One source of a recipe: its training and validation rows, in the model's labels."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from hf_ksent.core.errors import KsentError
from hf_ksent.core.labels import POLARITY, SENTIMENTS, SINGLE_LABEL, polarity_of
from hf_ksent.corpora.examples import Examples
from hf_ksent.corpora.nsmc import RatedReview, is_nsmc, load_raw_reviews
from hf_ksent.corpora.sources import load_examples, load_texts
from hf_ksent.corpora.written_reviews import WRITTEN_SETS
from hf_ksent.evaluation.behaviours import load_cases, load_opinion_cases
from hf_ksent.tables.cells import fold
from hf_ksent.training.recipe import Source

logger = logging.getLogger(__name__)

MAIN = "train"  # the name of the source that `data` gives
# The chance of "positive" for each rating. NSMC calls 1-4 negative and 9-10 positive; between them is a ramp.
RATING_TARGETS = dict(zip(range(1, 11), [0, 0, 0, 0, 0.2, 0.4, 0.65, 0.85, 1, 1], strict=True))
NEUTRAL_AT_EVEN_ODDS = 0.9


def _spelling(label: str) -> str:
    return polarity_of(label) or fold(label)


@dataclass
class Loaded:
    """A source as it was read. Its labels are still its own, and an unlabelled one has none."""

    name: str
    options: Source
    train: Examples
    validation: Examples
    raw: list[RatedReview] = field(default_factory=list)

    def meanings(self) -> dict[str, dict[str, float]]:
        """For each of its own labels, the shares of the model's labels. One that is left out has no share."""
        mapping = self.options.mapping or {label: label for label in self.train.labels}
        shares = {_spelling(own): {to: 1.0} if isinstance(to, str) else to or {} for own, to in mapping.items()}
        if missing := [label for label in self.train.labels if _spelling(label) not in shares]:
            raise KsentError(
                f"it has the label '{missing[0]}', which its mapping lacks. Add that, with null to leave its rows out."
            )
        return {label: shares[_spelling(label)] for label in self.train.labels}

    def targets(self, examples: Examples, labels: list[str]) -> np.ndarray:
        """(rows, labels). A row that the mapping leaves out is all zeros."""
        table = np.array([[shares.get(label, 0) for label in labels] for shares in self.meanings().values()], float)
        table = table.reshape(-1, len(labels))
        if examples.problem_type != SINGLE_LABEL:
            return examples.targets @ table
        return (table / table.sum(axis=1, keepdims=True).clip(min=1e-9))[examples.targets]


@contextmanager
def blaming(name: str) -> Iterator[None]:
    """Put a source's name before the errors that it causes."""
    try:
        yield
    except KsentError as error:
        if name == MAIN:
            raise
        raise KsentError(f"In the source '{name}': {error}") from error


def unlabelled(texts: list[str]) -> Examples:
    return Examples(texts, np.zeros(len(texts), dtype=int), [])


def _labelled(data: str, split: str, options: Source, neutral: bool) -> Examples:
    """A mapping names the labels as they are written, so then nothing is guessed about them."""
    reading = replace(options.label_options(), labels="classes") if options.mapping else options.label_options()
    return load_examples(data, split, reading, neutral=neutral)


def _split(name: str, examples: Examples, options: Source, neutral: bool) -> tuple[Examples, Examples]:
    if options.validation_data:
        validation = _labelled(options.validation_data, "test", options, neutral)
        return examples.beside(validation), validation.beside(examples)
    if not options.validation:
        return examples, examples.take([])
    if name == MAIN or is_nsmc(options.data):  # NSMC's split is the one that the bundled teachers were trained on
        return examples.split(options.validation, options.split_seed)
    return examples.split_by_hash(options.validation, options.split_seed)


def load_source(name: str, options: Source, neutral: bool = False) -> Loaded:
    """With `neutral`, the middle rating gets that label."""
    if options.raw and not is_nsmc(options.data):
        raise KsentError(f"data.raw adds NSMC's raw reviews, but {options.data} is not NSMC. Pass data.raw=false.")
    if options.unlabelled:
        return Loaded(name, options, unlabelled(load_texts(options.data, options.label_options())), unlabelled([]))
    examples = _labelled(options.data, "train", options, neutral)
    for note in examples.notes:
        logger.info(note if name == MAIN else f"{name}: {note}")
    train, validation = _split(name, examples, options, neutral)
    raw = load_raw_reviews(options.data, train, validation) if options.raw else []
    return Loaded(name, options, train, validation, raw)


def texts_for_testing(options: Source) -> list[str]:
    """The texts of a source's test split. A single file has none, and our written sets have the behaviour suites."""
    if options.data in WRITTEN_SETS:
        return [case.text for case in load_cases()] + [case.text for case in load_opinion_cases()]
    if not Path(options.data).is_file():
        with suppress(KsentError):
            return load_texts(options.data, options.label_options(), split="test")
    return []


def sample_per_rating(reviews: list[RatedReview], limit: int | None) -> list[RatedReview]:
    """At most `limit` of each rating, since raw/ is mostly praise."""
    shuffled = [reviews[row] for row in np.random.default_rng(0).permutation(len(reviews))]
    return [review for rating in RATING_TARGETS for review in [r for r in shuffled if r.rating == rating][:limit]]


def rating_targets(ratings: list[int], labels: list[str]) -> np.ndarray:
    """(rows, labels). Neutral takes equally from both sides, so a rating leans as far with it as without."""
    if labels not in (POLARITY, SENTIMENTS):
        raise KsentError(f"data.raw adds reviews labelled {POLARITY}, but the model has {labels}. Pass data.raw=false.")
    positive = np.array([RATING_TARGETS[rating] for rating in ratings])
    if labels == POLARITY:
        return np.stack([1 - positive, positive], axis=1)
    taken = NEUTRAL_AT_EVEN_ODDS * np.minimum(positive, 1 - positive)
    return np.stack([1 - positive - taken, 2 * taken, positive - taken], axis=1)
