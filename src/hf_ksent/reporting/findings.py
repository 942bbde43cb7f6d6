"""What a model finds in a table of reviews: everything that a report says, in no language yet."""

from collections import Counter
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np
from tqdm import tqdm

from hf_ksent.analysis.phrases import Phrase, count_phrases, leading_phrases
from hf_ksent.analysis.tallies import Tally, Trend, tally_groups, tally_trend
from hf_ksent.core.errors import KsentError
from hf_ksent.core.labels import MULTI_LABEL, REGRESSION, find_poles
from hf_ksent.reporting.reviews import Reviews
from hf_ksent.tables.labels import star_threshold

if TYPE_CHECKING:
    from hf_ksent.explaining.explanations import Explanation
    from hf_ksent.runtime.classifier import Classifier

MOST_LABELS = 6  # with colours, lines and phrases of their own: more cannot be told apart
MOST_EXPLAINED = 3000
MOST_DISAGREEMENTS = 15
_PHRASES, _WORDS = 6, 12
_CHUNK = 8192
_EXAMPLE_LENGTH = 50  # characters: enough to give the context, little enough to be read


@dataclass(frozen=True)
class Drivers:
    """What decided the reviews of one label."""

    label: int
    explained: list[int]  # rows
    phrases: list[tuple[Phrase, "Explanation"]]  # each with an example
    words: list[Phrase]
    everything: list[Phrase]


@dataclass(frozen=True)
class Grouping:
    column: str
    tallies: list[Tally]
    rest: Tally | None
    complaints: dict[str, str]  # the phrase that decided most of a group's negative reviews, where one recurs


@dataclass(frozen=True)
class Disagreements:
    high: float  # stars from here up are high
    low: float
    compared: int  # rows with high or low stars, and a positive or negative text
    high_stars: int  # and a negative text
    low_stars: int
    examples: list[tuple[int, "Explanation"]]  # by row, the surest first


@dataclass(frozen=True)
class Findings:
    reviews: Reviews
    labels: list[str]
    multi_label: bool
    total: Tally
    shown: list[int]  # the labels to draw: positive first and negative second, else the commonest first
    polar: bool  # whether the labels hold those two
    trend: Trend | None
    groupings: list[Grouping]
    drivers: list[Drivers]
    disagreements: Disagreements | None


def analyse(classifier: "Classifier", reviews: Reviews, method: str | None = None) -> Findings:
    """Label every review, and explain a seeded sample."""
    if classifier.problem_type == REGRESSION:
        raise KsentError("This model gives a number, and a report counts labels. Use ksent predict, or another model.")
    classifier.explain(reviews.texts[:1], method=method)  # a wrong method fails now, not after a million rows
    multi_label = classifier.problem_type == MULTI_LABEL
    has_label, confidence = _label(classifier, reviews.texts, multi_label)
    total = Tally("", len(has_label), has_label.sum(axis=0))
    poles = _poles(classifier.labels)
    commonest = np.argsort(-total.counts, kind="stable").tolist()
    shown = [*poles, *(label for label in commonest if label not in poles)][:MOST_LABELS]

    drivers = {
        label: _drivers(classifier, reviews.texts, rows, label, method)
        for label in shown
        if len(rows := _sample(np.flatnonzero(has_label[:, label]), MOST_EXPLAINED // len(shown)))
    }
    complaints = drivers[poles[1]].everything if poles and poles[1] in drivers else []
    groupings = []
    for column, groups in reviews.groups.items():
        tallies, rest = tally_groups(groups, has_label)
        if poles:
            tallies.sort(key=lambda tally: -tally.shares[poles[1]])
        groupings.append(Grouping(column, tallies, rest, _top_phrase_by_group(complaints, groups)))
    return Findings(
        reviews=reviews,
        labels=classifier.labels,
        multi_label=multi_label,
        total=total,
        shown=shown,
        polar=bool(poles),
        trend=None if reviews.dates is None else tally_trend(reviews.dates, has_label),
        groupings=groupings,
        drivers=list(drivers.values()),
        disagreements=_disagreements(classifier, reviews, has_label, confidence, poles, method),
    )


def _label(classifier: "Classifier", texts: list[str], multi_label: bool) -> tuple[np.ndarray, np.ndarray]:
    """Which labels each text has (rows, labels), and its highest score (rows,)."""
    has_label = np.zeros((len(texts), len(classifier.labels)), dtype=bool)
    confidence = np.zeros(len(texts))
    with tqdm(total=len(texts), desc="Labelling", unit=" rows", delay=2, leave=False, disable=None) as progress:
        for start in range(0, len(texts), _CHUNK):
            scores = classifier.scores(texts[start : start + _CHUNK])
            likeliest = scores.argmax(axis=1, keepdims=True) == np.arange(scores.shape[1])
            has_label[start : start + _CHUNK] = scores > 0.5 if multi_label else likeliest
            confidence[start : start + _CHUNK] = scores.max(axis=1)
            progress.update(len(scores))
    return has_label, confidence


def _poles(labels: list[str]) -> list[int]:
    """The indices of the positive and the negative label, or none."""
    poles = find_poles(labels)
    return [poles.positive, poles.negative] if poles else []


def _sample(rows: np.ndarray, size: int) -> list[int]:
    return sorted(np.random.default_rng(0).permutation(rows)[:size].tolist())


def _drivers(classifier: "Classifier", texts: list[str], rows: list[int], label: int, method: str | None) -> Drivers:
    explained = classifier.explain([texts[row] for row in rows], method=method, label=classifier.labels[label])
    explanations = dict(zip(rows, explained, strict=True))
    phrases = count_phrases(explanations)
    quoted: set[str] = set()

    def example(phrase: Phrase) -> "Explanation":
        """A review not quoted yet, of which the model is sure, and of a handy length."""
        row = min(
            phrase.rows,
            key=lambda row: (
                texts[row] in quoted,
                explanations[row]["score"] < 0.9,
                abs(len(texts[row]) - _EXAMPLE_LENGTH),
            ),
        )
        quoted.add(texts[row])
        return explanations[row]

    leading = [(phrase, example(phrase)) for phrase in leading_phrases(phrases, _PHRASES)]
    words = [phrase for phrase in phrases if len(phrase.keys) == 1 and len(phrase.rows) > 1][:_WORDS]
    return Drivers(label, rows, leading, words, phrases)


def _top_phrase_by_group(phrases: list[Phrase], groups: np.ndarray) -> dict[str, str]:
    best: dict[str, tuple[tuple[int, int], str]] = {}
    for phrase in phrases:
        for group, count in Counter(groups[phrase.rows]).items():
            rank = (len(phrase.keys), count)
            if count > 1 and (group not in best or rank > best[group][0]):
                best[group] = rank, phrase.text
    return {group: text for group, (_, text) in best.items()}


def _disagreements(
    classifier: "Classifier",
    reviews: Reviews,
    has_label: np.ndarray,
    confidence: np.ndarray,
    poles: list[int],
    method: str | None,
) -> Disagreements | None:
    if reviews.stars is None or not poles:
        return None
    fifth = 2 * star_threshold(reviews.stars) / 5  # three stars of five agree with any text
    high, low = reviews.stars >= 4 * fifth, reviews.stars <= 2 * fifth
    positive, negative = has_label[:, poles].T
    one_sided = positive != negative
    high_stars, low_stars = high & negative & one_sided, low & positive & one_sided
    rows = np.flatnonzero(high_stars | low_stars)
    surest: dict[str, int] = {}  # by text: in a large table the same few words would fill the list
    for row in rows[np.argsort(-confidence[rows], kind="stable")].tolist():
        surest.setdefault(reviews.texts[row], row)
    examples = []
    for row in islice(surest.values(), MOST_DISAGREEMENTS):
        label = classifier.labels[poles[0] if positive[row] else poles[1]]
        examples.append((row, classifier.explain([reviews.texts[row]], method=method, label=label)[0]))
    compared = int(((high | low) & one_sided).sum())
    return Disagreements(4 * fifth, 2 * fifth, compared, int(high_stars.sum()), int(low_stars.sum()), examples)
