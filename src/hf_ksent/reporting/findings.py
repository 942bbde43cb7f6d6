"""What a model finds in a table of reviews: everything that a report says, in no language yet."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from tqdm import tqdm

from hf_ksent.analysis.opinion_table import (
    NEGATIVE,
    POLARITIES,
    POSITIVE,
    OpinionCollector,
    OpinionTable,
    phrase_reader,
)
from hf_ksent.analysis.opinions import MIXED, Analyzer
from hf_ksent.analysis.tallies import Groups, Ranking, Tally, rank_groups, stand_out
from hf_ksent.analysis.timeline import Change, Spike, Trend, tally_trend
from hf_ksent.core.bundled import DEFAULT_MODEL, REVIEW_MODEL
from hf_ksent.core.errors import KsentError
from hf_ksent.core.labels import MULTI_LABEL, REGRESSION, find_poles
from hf_ksent.reporting.aspects import Aspects, Hotspot
from hf_ksent.reporting.drivers import Drivers, find_drivers
from hf_ksent.reporting.reviews import Reviews
from hf_ksent.runtime.classifier import Classifier, load_for_labelling
from hf_ksent.tables.labels import star_threshold

logger = logging.getLogger(__name__)

MOST_LABELS = 6  # with colours, lines and phrases of their own: more cannot be told apart
SURE = 0.9  # the score from which a text can contradict its stars
_CHUNK = 2048
_OPINION_LABELS = [*POLARITIES, MIXED]


class Disagreements(NamedTuple):
    high: float  # stars from here up are high
    low: float
    compared: int  # rows with high or low stars, and a surely positive or negative text
    high_stars: np.ndarray  # the rows with high stars and a negative text
    low_stars: np.ndarray


class Grouping(NamedTuple):
    ranking: Ranking
    hotspots: list[Hotspot]


class _Labelled(NamedTuple):
    reviews: Reviews  # those that got a label
    has_label: np.ndarray  # (rows, labels)
    confidence: np.ndarray


@dataclass(frozen=True)
class Findings:
    reviews: Reviews
    labels: list[str]
    has_label: np.ndarray  # (rows, labels)
    confidence: np.ndarray  # (rows,)
    multi_label: bool
    total: Tally
    shown: list[int]  # the labels to draw: positive first and negative second, else the commonest first
    polar: bool  # whether the labels hold those two
    trend: Trend | None
    change: tuple[int, Change] | None  # with the label whose share moved
    spikes: list[Spike]
    groupings: dict[str, Grouping]  # by column
    disagreements: Disagreements | None
    aspects: Aspects | None  # in a report on opinions
    drivers: list[Drivers]  # in a report on labels


def choose_model(model: str | None, method: str | None) -> str:
    return model or (DEFAULT_MODEL if method else REVIEW_MODEL)


def open_reader(model: str, method: str | None = None, aspects: Path | None = None) -> Analyzer | Classifier:
    """An analyzer of opinions for a model of negative, neutral and positive. Any other just labels and explains."""
    if method and aspects:
        raise KsentError("`method` is for a report on labels, and `aspects` for one on opinions. Leave out one.")
    classifier = load_for_labelling(model)
    return Analyzer(classifier, aspects) if aspects or (reads_opinions(classifier) and not method) else classifier


def reads_opinions(classifier: Classifier) -> bool:
    poles = find_poles(classifier.labels)
    is_single = classifier.problem_type not in (MULTI_LABEL, REGRESSION)
    return is_single and len(classifier.labels) == 3 and poles is not None and poles.neutral is not None


def analyse(reader: Any, reviews: Reviews, method: str | None = None) -> Findings:
    """`reader` is what `open_reader` gave."""
    if hasattr(reader, "analyze"):
        labels, multi_label, (labelled, opinions) = _OPINION_LABELS, False, _read_opinions(reader, reviews)
    else:
        labels, multi_label, opinions = reader.labels, reader.problem_type == MULTI_LABEL, None
        labelled = _read_labels(reader, reviews, method)
    reviews, has_label, confidence = labelled
    total = Tally.of("", np.arange(len(has_label)), has_label)
    found = find_poles(labels)
    poles, negative = ([found.positive, found.negative], found.negative) if found else ([], None)
    commonest = np.argsort(-total.counts, kind="stable").tolist()
    shown = [*poles, *(label for label in commonest if label not in poles)][:MOST_LABELS]
    if opinions:
        shown = [POSITIVE, NEGATIVE, labels.index(MIXED), labels.index("neutral")]
    trend = None
    if reviews.dates is not None and not np.isnat(reviews.dates).all():
        trend = tally_trend(reviews.dates, has_label, reviews.options.period)
    if trend and trend.strays:
        logger.info(
            f"The trend leaves out {len(trend.strays):,} date(s) far from all others, such as {trend.strays[0]}."
        )
    aspects = Aspects(opinions, total.rows, trend) if opinions else None
    return Findings(
        reviews=reviews,
        labels=labels,
        has_label=has_label,
        confidence=confidence,
        multi_label=multi_label,
        total=total,
        shown=shown,
        polar=bool(poles),
        trend=trend,
        change=_latest_change(trend, has_label, poles or shown[:1]) if trend else None,
        spikes=trend.spikes(has_label, negative) if trend else [],
        groupings={
            column: _grouping(reviews.groups[column], has_label, negative, aspects) for column in reviews.options.by
        },
        disagreements=_disagreements(labelled, poles),
        aspects=aspects,
        drivers=[] if opinions else find_drivers(reader, reviews.texts, has_label, shown, method),
    )


def _chunks(texts: Sequence[str]) -> Iterator[Sequence[str]]:
    with tqdm(total=len(texts), desc="Reading", unit=" rows", delay=2, leave=False, disable=None) as progress:
        for start in range(0, len(texts), _CHUNK):
            yield (chunk := texts[start : start + _CHUNK])
            progress.update(len(chunk))


def _judged(reviews: Reviews, blank: np.ndarray, unreadable: np.ndarray) -> Reviews:
    """Without the texts that are only markup, or in a language that the model did not learn."""
    unreadable = unreadable & ~blank
    if (blank | unreadable).all():
        raise KsentError(
            f"The model can read no text of the column '{reviews.options.text_column}': they are in a language that "
            "it did not learn. Check `text_column`, or choose another `model`."
        )
    if unreadable.any():
        logger.info(
            f"{unreadable.sum():,} text(s) are in a language that the model did not learn, and are counted apart."
        )
    return reviews.take(~(blank | unreadable), blank=blank.sum(), unreadable=unreadable.sum())


def _read_labels(classifier: Classifier, reviews: Reviews, method: str | None) -> _Labelled:
    if classifier.problem_type == REGRESSION:
        raise KsentError("This model gives a number, and a report counts labels. Use ksent predict, or another model.")
    if method:
        classifier.explain(reviews.texts[:1], method=method)  # a wrong method fails now, not after a million rows
    parts = [
        (results.blank, results.unreadable, results.has_label[results.judged], results.confidence[results.judged])
        for results in map(classifier.results, _chunks(reviews.texts))
    ]
    blank, unreadable, has_label, confidence = map(np.concatenate, zip(*parts, strict=True))
    return _Labelled(_judged(reviews, blank, unreadable), has_label, confidence)


def _read_opinions(analyzer: Analyzer, reviews: Reviews) -> tuple[_Labelled, OpinionTable]:
    collector = OpinionCollector(analyzer.aspect_names, phrase_reader(reviews.texts))
    blank, unreadable = np.zeros((2, len(reviews.texts)), dtype=bool)
    labels, confidence, judged = np.zeros(len(blank), np.int8), np.zeros(len(blank), np.float32), 0
    for row, result in enumerate(result for chunk in _chunks(reviews.texts) for result in analyzer.analyze(chunk)):
        if "blank" in result or "unreadable" in result:
            blank[row], unreadable[row] = "blank" in result, "unreadable" in result
            continue
        collector.add(judged, result["opinions"])
        labels[judged], confidence[judged] = _OPINION_LABELS.index(result["label"]), result["score"]
        judged += 1
    reviews, has_label = _judged(reviews, blank, unreadable), np.eye(len(_OPINION_LABELS), dtype=bool)[labels[:judged]]
    return _Labelled(reviews, has_label, confidence[:judged]), OpinionTable(collector, reviews.texts, analyzer.analyze)


def _grouping(groups: Groups, has_label: np.ndarray, negative: int | None, aspects: Aspects | None) -> Grouping:
    bad = [] if negative is None else [has_label[:, negative]]
    if aspects is None:
        return Grouping(rank_groups(groups, has_label, bad), [])
    bad.append(bad[0] | has_label[:, _OPINION_LABELS.index(MIXED)])  # an angry review often finds one thing to praise
    hotspots = aspects.hotspots(groups, stand_out(groups, bad))
    return Grouping(rank_groups(groups, has_label, bad, [hotspot.group for hotspot in hotspots]), hotspots)


def _latest_change(trend: Trend, has_label: np.ndarray, labels: list[int]) -> tuple[int, Change] | None:
    changes = [(label, change) for label in labels if (change := trend.latest_change(has_label[:, label]))]
    if not changes:
        return None
    # The first label speaks for both, unless the other moved at a time of its own, later.
    (label, change), (other, later) = changes[0], changes[-1]
    return (other, later) if len(later.after.rows) < len(change.after.rows) / 2 else (label, change)


def _disagreements(labelled: _Labelled, poles: list[int]) -> Disagreements | None:
    stars = labelled.reviews.stars
    if stars is None or not poles:
        return None
    fifth = 2 * star_threshold(stars) / 5  # three stars of five agree with any text
    positive, negative = labelled.has_label[:, poles].T
    is_sure = (positive != negative) & (labelled.confidence >= SURE)
    high, low = is_sure & (stars >= 4 * fifth), is_sure & (stars <= 2 * fifth)
    compared = int((high | low).sum())
    return Disagreements(
        4 * fifth, 2 * fifth, compared, np.flatnonzero(high & negative), np.flatnonzero(low & positive)
    )
