"""The texts and targets that a recipe trains on."""

import logging
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.special import expit

from hf_ksent.core.errors import KsentError
from hf_ksent.core.labels import POLARITY, SINGLE_LABEL
from hf_ksent.corpora.examples import Examples
from hf_ksent.corpora.nsmc import RatedReview, is_nsmc, load_raw_reviews
from hf_ksent.corpora.sources import load_examples, load_texts
from hf_ksent.training.recipe import Distill, Recipe

logger = logging.getLogger(__name__)

# The chance of "positive" for each rating. NSMC calls 1-4 negative and 9-10 positive; between them is a ramp.
RATING_TARGETS = dict(zip(range(1, 11), [0, 0, 0, 0, 0.2, 0.4, 0.65, 0.85, 1, 1], strict=True))
OTHER_DOMAINS = Path(__file__).parents[1] / "corpora" / "written" / "polar"
WRITTEN_LOG_ODDS = 4.0  # 98%: about what a teacher gives a plain review


@dataclass
class Corpus:
    texts: list[str]
    targets: np.ndarray  # (rows, labels): probabilities, or values for regression; no columns for a language model
    train: Examples  # the labelled rows that `texts` starts with
    validation: Examples
    all_texts: list[str]  # for the vocabulary and the vectors: `texts`, and the reviews of raw/ that were not sampled
    counts: dict[str, int]  # rows by origin, for training.json

    def add(self, origin: str, texts: list[str], targets: np.ndarray) -> None:
        self.texts = self.texts + texts
        self.targets = np.concatenate([self.targets, targets.astype(np.float32)])
        self.counts[origin] = len(texts)


def _polarity(chances: list[float] | np.ndarray) -> np.ndarray:
    return np.stack([1 - np.asarray(chances), np.asarray(chances)], axis=1)


def _labelled(recipe: Recipe, source: str) -> Examples:
    if recipe.is_language_model and not is_nsmc(source):
        texts = load_texts(source, recipe.data.label_options())
        return Examples(texts, np.zeros(len(texts), dtype=int), ["text"])
    # NSMC keeps its labels even for a language model, so that the split is the classifiers' split.
    examples = load_examples(source, "train", recipe.data.label_options())
    for note in examples.notes:
        logger.info(note)
    if examples.problem_type == SINGLE_LABEL and len(present := np.unique(examples.targets)) == 1:
        raise KsentError(
            f"Every row of {source} has the label '{examples.labels[present[0]]}'. "
            "Add rows of another class, or name another column with `label_column`."
        )
    return examples


def _sample_per_rating(reviews: list[RatedReview], limit: int | None) -> list[RatedReview]:
    """At most `limit` of each rating, since raw/ is mostly praise."""
    shuffled = [reviews[row] for row in np.random.default_rng(0).permutation(len(reviews))]
    return [review for rating in RATING_TARGETS for review in [r for r in shuffled if r.rating == rating][:limit]]


def load_other_domains() -> Examples:
    """Our own model-written, model-labelled reviews of things other than films."""
    rows = [
        line.split("\t")
        for path in sorted(OTHER_DOMAINS.glob("*.tsv"))
        for line in path.read_text(encoding="utf-8").splitlines()
    ]
    return Examples([text for _, text in rows], np.array([int(label) for label, _ in rows]), POLARITY)


def load_corpus(recipe: Recipe, source: str) -> Corpus:
    options = recipe.data
    train, validation = _labelled(recipe, source).split(options.validation, options.split_seed)
    if not len(validation):
        raise KsentError(f"{source} has {len(train)} usable rows, too few to keep any for validation. Add more rows.")
    if options.raw and not is_nsmc(source):
        raise KsentError(f"data.raw adds NSMC's raw reviews, but {source} is not NSMC. Pass data.raw=false.")
    raw = load_raw_reviews(source, train, validation) if options.raw else []

    train = train.take([row for row, text in enumerate(train.texts) if text.strip()][: options.max_rows])
    targets = np.eye(len(train.labels))[train.targets] if train.problem_type == SINGLE_LABEL else train.targets
    all_texts = train.texts + [review.text for review in raw]
    corpus = Corpus(train.texts, targets.astype(np.float32), train, validation, all_texts, {"train": len(train)})
    if raw:
        sample = _sample_per_rating(raw, options.raw_per_rating)
        corpus.add("raw", [r.text for r in sample], _polarity([RATING_TARGETS[r.rating] for r in sample]))
    if recipe.is_language_model:
        corpus.targets = corpus.targets[:, :0]
    return corpus


def add_other_domains(corpus: Corpus, repeats: int, distill: Distill | None) -> None:
    if corpus.validation.labels != POLARITY:
        raise KsentError(
            f"data.other_domains adds reviews labelled {POLARITY}, but the data has {corpus.validation.labels}. "
            "Pass data.other_domains=0."
        )
    written = load_other_domains()
    chances = written.targets
    if distill:  # beside a teacher's scores, certain labels would make the student far too sure of such text
        chances = expit(np.where(written.targets, WRITTEN_LOG_ODDS, -WRITTEN_LOG_ODDS) / distill.temperature)
    corpus.add("other_domains", written.texts * repeats, _polarity(np.tile(chances, repeats)))
