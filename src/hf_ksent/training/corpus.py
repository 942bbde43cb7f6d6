"""The texts and targets that a recipe trains on, mixed from its sources."""

import hashlib
import logging
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from hf_ksent.core.bundled import BUNDLED_MODELS
from hf_ksent.core.errors import KsentError
from hf_ksent.core.labels import POLARITY, REGRESSION, SENTIMENTS, SINGLE_LABEL, ProblemType
from hf_ksent.corpora.examples import Examples, wording
from hf_ksent.corpora.nsmc import is_nsmc
from hf_ksent.corpora.sources import load_texts
from hf_ksent.evaluation.records import read_record
from hf_ksent.korean.clauses import find_clauses
from hf_ksent.runtime.locating import model_folder
from hf_ksent.tables.cells import shorten
from hf_ksent.training.recipe import Recipe, Source
from hf_ksent.training.recipe_files import recipe_names
from hf_ksent.training.sources import (
    MAIN,
    Loaded,
    blaming,
    load_source,
    rating_targets,
    sample_per_rating,
    texts_for_testing,
    unlabelled,
)

logger = logging.getLogger(__name__)

FEWEST_TO_LEARN, LISTED_LABELS = 10, 10


@dataclass
class Corpus:
    texts: list[str]
    targets: np.ndarray  # (rows, labels): probabilities, or values for regression; no columns for a language model
    train: Examples  # the labelled rows, each once and with its likeliest label: for baselines
    validation: Examples  # its `ids` name each row's source
    all_texts: list[str]  # for the vocabulary and the vectors: each text once, with those that were not sampled
    counts: dict[str, int]  # rows by origin, repeats included, in the order of `texts`
    sources: dict[str, Source] = field(default_factory=dict)  # of each origin that has one
    distinct: dict[str, int] = field(default_factory=dict)  # rows by origin, without repeats

    def add(self, origin: str, texts: list[str], targets: np.ndarray) -> None:
        self.texts = self.texts + texts
        self.targets = np.concatenate([self.targets, targets.astype(np.float32)])
        self.counts[origin] = len(texts)

    def add_weighted(self, origin: str, source: Source, texts: list[str], targets: np.ndarray) -> None:
        """Each row `source.weight` times. A seeded sample makes up a fraction."""
        repeats, extra = divmod(round(source.weight * len(texts)), max(len(texts), 1))
        rows = [*range(len(texts))] * repeats + np.random.default_rng(0).permutation(len(texts))[:extra].tolist()
        self.add(origin, [texts[row] for row in rows], targets[rows])
        self.sources[origin], self.distinct[origin] = source, len(set(rows))

    def digest(self) -> str:
        """Changes with any text or label, so that a resumed run can tell that its data is the same."""
        texts = "\0".join([*self.texts, *self.validation.texts, *self.validation.labels])
        numbers = self.targets.tobytes() + self.validation.targets.tobytes()
        return hashlib.sha256(texts.encode(errors="surrogatepass") + numbers).hexdigest()


def _sources(recipe: Recipe, data: str | None) -> dict[str, Source]:
    """Every source by name. `data`, `distill.text` and `data.other_domains` are short ways to write one."""
    named: dict[str, Any] = {}
    if data:
        named[MAIN] = Source(data=data, **recipe.data.model_dump(exclude={"other_domains"}))
    elif (recipe.data.raw and recipe.data.weight) or not any(recipe.sources.values()):
        raise KsentError(f"The recipe {recipe.name} needs `data`: nsmc, a table file, a folder or a Hub id.")
    if recipe.distill and recipe.distill.text:
        named["unlabelled"] = Source(data=recipe.distill.text, unlabelled=True)
    if repeats := 0 if recipe.is_language_model else recipe.data.other_domains:
        named["other_domains"] = Source(data="written-polar", weight=repeats, validation=0, teacher_weight=0)
    used = {name: source for name, source in (named | recipe.sources).items() if source and source.weight}
    if not used:
        raise KsentError("Every source has a weight of 0, so there is nothing to train on. Raise one.")
    return used


def _task(recipe: Recipe, labelled: list[Loaded]) -> tuple[list[str], ProblemType]:
    """The model's labels are `classes`, or else those of the first source, with neutral if another source has it."""
    if not labelled:
        raise KsentError("Every source is unlabelled, so nothing can check the run. Add one with labels.")
    found = {}
    for source in labelled:
        with blaming(source.name):
            found[source.name] = list(dict.fromkeys(to for shares in source.meanings().values() for to in shares))
    first, everything = labelled[0], {label for labels in found.values() for label in labels}
    polar = next((labels for labels in (POLARITY, SENTIMENTS) if set(labels) == everything), None)
    labels = recipe.classes or (polar if len(labelled) > 1 or first.options.mapping else None) or found[first.name]
    if not labels:
        raise KsentError(f"The source '{first.name}' has no row left to train on. Map one of its labels to a class.")
    for source in labelled:
        remedy = "Pass data.other_domains=0." if source.name == "other_domains" else "Give it a mapping."
        with blaming(source.name):
            if source.train.problem_type != first.train.problem_type:
                raise KsentError(f"it is for {source.train.problem_type}, unlike '{first.name}'. {remedy}")
            if strange := [label for label in found[source.name] if label not in labels]:
                raise KsentError(f"the label '{strange[0]}' is not one of the model's, {labels}. {remedy}")
    return labels, first.train.problem_type


def _without(source: Loaded, held_out: set[str]) -> Loaded:
    texts = source.train.texts
    rows = [row for row, text in enumerate(texts) if text.strip() and wording(text) not in held_out]
    raw = [review for review in source.raw if not held_out or wording(review.text) not in held_out]
    train = source.train.take(rows)
    if source.options.clauses:  # only now, so that no part of a held-out text gets in
        clauses = dict.fromkeys(text[start:end] for text in train.texts for start, end, _ in find_clauses(text))
        train = unlabelled([clause for clause in clauses if wording(clause) not in held_out])
    return replace(source, train=train, raw=raw)


def _drop_held_out(sources: list[Loaded]) -> list[Loaded]:
    """No source trains on a text that any of them validates or tests on."""
    held_out = {wording(text) for source in sources for text in source.validation.texts}
    if len(sources) > 1 or sources[0].name != MAIN:
        held_out.update(wording(text) for source in sources for text in texts_for_testing(source.options))
    elif is_nsmc(sources[0].options.data):
        held_out = set()  # alone, its official split stays as everyone publishes on it
    kept = []
    for source in sources:
        cleaned = _without(source, held_out)
        if source.name == MAIN and len(np.unique(cleaned.train.targets)) < len(np.unique(source.train.targets)):
            logger.info("Some label has no text that is not in validation too, so the validation scores are too high.")
            cleaned = _without(source, set())
        elif dropped := sum(bool(text.strip()) and wording(text) in held_out for text in source.train.texts):
            logger.info(f"{source.name}: left out {dropped:,} row(s) whose text is in a validation or test split.")
        kept.append(replace(cleaned, train=cleaned.train.take(range(len(cleaned.train))[: source.options.max_rows])))
    return kept


def _mapped(source: Loaded, examples: Examples, labels: list[str]) -> tuple[list[str], np.ndarray]:
    """The texts that the mapping keeps, and their targets (rows, labels)."""
    if source.options.unlabelled:
        return examples.texts, np.zeros((len(examples), len(labels)))
    targets = source.targets(examples, labels)
    rows = np.flatnonzero(targets.any(axis=1) | (examples.problem_type != SINGLE_LABEL))
    return [examples.texts[row] for row in rows], targets[rows]


def _joined(parts: dict[str, tuple[list[str], np.ndarray]], labels: list[str], problem_type: ProblemType) -> Examples:
    targets = np.concatenate([targets for _, targets in parts.values()])
    return Examples(
        [text for texts, _ in parts.values() for text in texts],
        targets.argmax(axis=1) if problem_type == SINGLE_LABEL else targets.astype(np.float32),
        labels,
        problem_type,
        ids=[name for name, (texts, _) in parts.items() for _ in texts],
    )


def _check_rows(train: Examples, validation: Examples, origin: str) -> None:
    present = np.unique(np.concatenate([train.targets, validation.targets]))
    if train.problem_type == SINGLE_LABEL and len(present) == 1:
        raise KsentError(
            f"Every row of {origin} has the label '{train.labels[present[0]]}'. "
            "Add rows of another class, or name another column with `label_column`."
        )
    if not len(validation):
        raise KsentError(f"{origin} has {len(train)} usable rows, too few to keep any for validation. Add more rows.")


def _warn_of_rare_labels(train: Examples, validation: Examples) -> None:
    targets = np.concatenate([train.targets, validation.targets])
    single = train.problem_type == SINGLE_LABEL
    counts = np.bincount(targets, minlength=len(train.labels)) if single else (targets > 0.5).sum(axis=0)
    rare = [
        f"{shorten(label)} ({n})" for n, label in sorted(zip(counts, train.labels, strict=True)) if n < FEWEST_TO_LEARN
    ]
    if rare and train.problem_type != REGRESSION:
        logger.warning(
            f"{len(rare)} label(s) have under {FEWEST_TO_LEARN} rows, too few to learn well: "
            f"{', '.join(rare[:LISTED_LABELS])}. Add rows, mend a misspelling, or merge them with another label."
        )


def _has_neutral(recipe: Recipe) -> bool:
    """Whether the model that the run makes, or else the one that it starts from, has a neutral label."""
    if recipe.classes or not recipe.init or (recipe.init in recipe_names() and recipe.init not in BUNDLED_MODELS):
        return "neutral" in (recipe.classes or ())
    with suppress(KsentError):  # opening the model says what is wrong with it
        return "neutral" in (read_record(model_folder(recipe.init) / "config.json").get("label2id") or ())
    return False


def text_corpus(recipe: Recipe, texts: list[str]) -> Corpus:
    """For a language model, which reads no labels."""
    train, validation = unlabelled(texts).split(recipe.data.validation, recipe.data.split_seed)
    if not len(validation):
        raise KsentError(f"There are {len(train)} usable texts, too few to keep any for validation. Add more rows.")
    texts = train.texts[: recipe.data.max_rows]
    return Corpus(texts, np.zeros((len(texts), 0), np.float32), train, validation, texts, {MAIN: len(texts)})


def load_corpus(recipe: Recipe, data: str | None) -> Corpus:
    named = _sources(recipe, data)
    # NSMC keeps its labels even for a language model, so that its split is the classifiers' split.
    if recipe.is_language_model and data and not (is_nsmc(data) or recipe.sources or recipe.data.raw):
        return text_corpus(recipe, load_texts(data, recipe.data.label_options()))
    sources, neutral = [], _has_neutral(recipe)
    for name, options in named.items():
        with blaming(name):
            sources.append(load_source(name, options, neutral))
    labels, problem_type = _task(recipe, [source for source in sources if not source.options.unlabelled])
    sources = _drop_held_out(sources)
    rows = {source.name: _mapped(source, source.train, labels) for source in sources}
    train = _joined({name: rows[name] for name in rows if not named[name].unlabelled}, labels, problem_type)
    validation = _joined({each.name: _mapped(each, each.validation, labels) for each in sources}, labels, problem_type)
    _check_rows(train, validation, data or f"the recipe {recipe.name}")
    if not (recipe.is_language_model or recipe.distill):
        _warn_of_rare_labels(train, validation)
    train = replace(train, label_column=sources[0].train.label_column if data else None)

    if unchecked := set(recipe.training.calibrate_on) - set(validation.ids or ()):
        raise KsentError(f"training.calibrate_on names '{min(unchecked)}', which has no validation rows. Remove it.")

    corpus = Corpus([], np.zeros((0, len(labels)), np.float32), train, validation, [], {})
    for source in sources:
        name, options = source.name, source.options
        if not rows[name][0]:
            raise KsentError(f"The source '{name}' has no row left to train on. Check its data and its mapping.")
        if not options.unlabelled or recipe.distill or recipe.is_language_model:  # or else it is only for the vectors
            corpus.add_weighted(name, options, *rows[name])
        corpus.all_texts += rows[name][0] + [review.text for review in source.raw]
        if sample := sample_per_rating(source.raw, options.raw_per_rating):
            targets = rating_targets([review.rating for review in sample], labels)
            corpus.add_weighted("raw" if name == MAIN else f"{name}/raw", options, [r.text for r in sample], targets)
    if not corpus.texts:
        raise KsentError(f"The weights leave no row of {', '.join(named)} to train on. Raise them.")
    if recipe.is_language_model:
        corpus.targets = corpus.targets[:, :0]
    return corpus
