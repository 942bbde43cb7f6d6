"""Reviews over time: their periods, what changed lately, and the days that stand out."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from hf_ksent.analysis.tallies import FALSE_ALARMS, Tally, evidence_of_gap

Unit = Literal["day", "week", "month", "year"]

MOST_PERIODS = 400
FEW = 10  # reviews: a share of fewer is not compared with another
MOST_SPIKES = 5
_SPIKE_REVIEWS, _SPIKE_FACTOR, _NEARBY_DAYS = 8, 3, 14
_STRAY_SHARE, _STRAY_GAP = 0.005, 90  # days


class Stretch(NamedTuple):
    """The reviews from one day to another."""

    first: str
    last: str
    rows: np.ndarray


class Change(NamedTuple):
    before: Stretch
    after: Stretch  # reaches to the last day


class Spike(NamedTuple):
    day: Tally
    usual_rows: float  # on the nearby days that have reviews


@dataclass(frozen=True)
class Trend:
    unit: Unit
    periods: list[Tally]  # empty ones too, named by their first day, month or year
    earlier: int  # how many periods before those are not shown
    undated: int
    strays: list[str]  # the dates that lie far from all others, probably mistyped, and are left out
    order: np.ndarray  # the other dated rows, by date
    days: np.ndarray  # the days that have reviews
    edges: np.ndarray  # (days + 1,): where each day's rows begin in `order`

    def stretch(self, first: int, end: int) -> Stretch:
        """Of `days[first:end]`."""
        return Stretch(str(self.days[first]), str(self.days[end - 1]), self.order[self.edges[first] : self.edges[end]])

    @property
    def whole(self) -> Stretch:
        return self.stretch(0, len(self.days))

    def latest_change(self, flagged: np.ndarray, searches: int = 1) -> Change | None:
        """The last time that the share of `flagged` (rows,) reviews moved beyond chance, by binary segmentation.

        `searches` is how many such shares are looked at.
        """
        counts = np.append(0, flagged[self.order].cumsum())[self.edges]
        starts = _period_starts(self.days, "month" if self.unit == "year" else self.unit)
        opens_period = np.append(True, starts[1:] != starts[:-1])
        # There are fewer periods than days to search, so a change at the start of one needs less evidence.
        searched = searches * np.where(opens_period, opens_period.sum(), len(self.days))

        def last_split(end: int) -> int:
            first = 0
            while end - first > 1:
                rows, all_rows = self.edges[first + 1 : end] - self.edges[first], self.edges[end] - self.edges[first]
                count, all_count = counts[first + 1 : end] - counts[first], counts[end] - counts[first]
                evidence = evidence_of_gap(count, rows, all_count, all_rows, searched[first + 1 : end])
                evidence[(rows < FEW) | (all_rows - rows < FEW)] = -np.inf
                if evidence.max() <= 0:
                    break
                first += 1 + int(evidence.argmax())
            return first

        split = last_split(len(self.days))
        return Change(self.stretch(last_split(split), split), self.stretch(split, len(self.days))) if split else None

    def spikes(self, has_label: np.ndarray, negative: int | None) -> list[Spike]:
        """The days with far more reviews, or negative ones, than the days around them. The strongest first."""
        if len(self.days) < _NEARBY_DAYS // 2 or _only_months(self.days):
            return []
        sizes = np.diff(self.edges)
        evidence = _evidence_of_surge(sizes)
        if negative is not None:
            negatives = np.add.reduceat(has_label[self.order, negative].astype(int), self.edges[:-1])
            evidence = np.maximum(evidence, _evidence_of_surge(negatives))
        strongest = [day for day in np.argsort(-evidence, kind="stable")[:MOST_SPIKES].tolist() if evidence[day] > 0]
        usual = np.nanmedian(_nearby(sizes), axis=1)
        return [Spike(Tally.of(*self.stretch(day, day + 1)[1:], has_label), float(usual[day])) for day in strongest]


def tally_trend(dates: np.ndarray, has_label: np.ndarray, unit: Unit | None = None) -> Trend:
    """`dates` is (rows,) days with at least one that is not NaT; `has_label` is (rows, labels)."""
    dated = np.flatnonzero(~np.isnat(dates))
    dated = dated[np.argsort(dates[dated], kind="stable")]
    first, end = _without_strays(dates[dated])
    order, strays = dated[first:end], dates[np.r_[dated[:first], dated[end:]]]
    days, edges = np.unique(dates[order], return_index=True)
    unit = unit or _unit(days)
    starts = _period_starts(dates[order], unit)
    names = np.arange(starts[0], starts[-1] + 1, 7 if unit == "week" else 1)
    members = np.split(order, starts.searchsorted(names[-MOST_PERIODS:]))[1:]
    periods = [Tally.of(str(name), rows, has_label) for name, rows in zip(names[-MOST_PERIODS:], members, strict=True)]
    undated, edges = len(dates) - len(dated), np.append(edges, len(order))
    return Trend(unit, periods, len(names) - len(periods), undated, list(map(str, strays)), order, days, edges)


def _without_strays(days: np.ndarray) -> tuple[int, int]:
    """The part of the sorted days that is left when a very few, beyond a long gap at either end, are cut off."""
    few = min(max(2, int(_STRAY_SHARE * len(days))), len(days) // 10)
    span = (days[-1 - few] - days[few]).astype(int)
    gaps = np.flatnonzero(np.diff(days).astype(int) > max(_STRAY_GAP, span // 2)) + 1
    return int(gaps[gaps <= few].max(initial=0)), int(gaps[gaps >= len(days) - few].min(initial=len(days)))


def _only_months(days: np.ndarray) -> bool:
    return len(days) > 1 and bool((days.astype("datetime64[M]") == days).all())


def _unit(days: np.ndarray) -> Unit:
    span = int((days[-1] - days[0]).astype(int))
    if span > 5 * 366:
        return "year"
    if span > 17 * 7 or _only_months(days):
        return "month"
    return "week" if span > 31 else "day"


def _period_starts(days: np.ndarray, unit: Unit) -> np.ndarray:
    if unit == "week":
        return days - (days.astype(int) + 3) % 7  # back to Monday; day 0 was a Thursday
    return days.astype(f"datetime64[{unit[0].upper()}]")


def _nearby(counts: np.ndarray) -> np.ndarray:
    """(days, neighbours): the counts of the days on both sides of each, and NaN past the ends."""
    padded = np.pad(counts.astype(float), _NEARBY_DAYS, constant_values=np.nan)
    return np.delete(sliding_window_view(padded, 2 * _NEARBY_DAYS + 1), _NEARBY_DAYS, axis=1)


def _evidence_of_surge(counts: np.ndarray) -> np.ndarray:
    """Poisson's log likelihood ratio against a busy day nearby, so that weekends and new levels do not count."""
    busy = np.maximum(np.nanquantile(_nearby(counts), 0.8, axis=1), 1)
    ratio = counts * np.log(np.maximum(counts, 1) / busy) - (counts - busy)
    is_large = (counts >= _SPIKE_REVIEWS) & (counts >= _SPIKE_FACTOR * busy)
    return np.where(is_large, ratio - np.log(len(counts) / FALSE_ALARMS), -np.inf)
