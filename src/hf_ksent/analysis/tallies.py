"""Counting labels by period and by group."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

Unit = Literal["day", "week", "month", "year"]
MOST_GROUPS = 20
_CLEAR_Z = 2.0  # a difference of two standard errors is rarely chance


@dataclass(frozen=True)
class Tally:
    name: str
    rows: int
    counts: np.ndarray  # (labels,)

    @property
    def shares(self) -> np.ndarray:
        return self.counts / max(self.rows, 1)


@dataclass(frozen=True)
class Trend:
    unit: Unit
    periods: list[Tally]  # every one from first to last, named by its first day, month or year
    first: str
    last: str
    undated: int

    def halves(self) -> tuple[Tally, Tally]:
        """The periods before the middle review, and those from it on, each named by its first period."""
        rows = np.cumsum([period.rows for period in self.periods])
        middle = int(np.abs(rows[:-1] - rows[-1] / 2).argmin()) + 1
        return merge(self.periods[:middle]), merge(self.periods[middle:])


def merge(tallies: list[Tally]) -> Tally:
    counts = np.sum([tally.counts for tally in tallies], axis=0)
    return Tally(tallies[0].name, sum(tally.rows for tally in tallies), counts)


def differ_clearly(one: Tally, other: Tally, label: int) -> bool:
    """Whether the label's two shares are further apart than chance would put them (a two-proportion z-test)."""
    if not (one.rows and other.rows):
        return False
    pooled = merge([one, other]).shares[label]
    error = math.sqrt(pooled * (1 - pooled) * (1 / one.rows + 1 / other.rows))
    return bool(abs(one.shares[label] - other.shares[label]) > _CLEAR_Z * error)


def tally_trend(dates: np.ndarray, has_label: np.ndarray) -> Trend:
    """`dates` is (rows,) days with at least one that is not NaT; `has_label` is (rows, labels)."""
    dated = ~np.isnat(dates)
    days = dates[dated]
    unit = _unit(days)
    if unit == "week":
        starts, step = days - (days.astype(int) + 3) % 7, 7  # back to Monday; day 0 was a Thursday
    else:
        starts, step = days.astype(f"datetime64[{unit[0].upper()}]"), 1
    codes = (starts - starts.min()).astype(int) // step
    names = [str(starts.min() + step * index) for index in range(codes.max() + 1)]
    return Trend(unit, _tally(codes, names, has_label[dated]), str(days.min()), str(days.max()), int((~dated).sum()))


def tally_groups(groups: np.ndarray, has_label: np.ndarray) -> tuple[list[Tally], Tally | None]:
    """The largest groups, and the rest as one, named by their number."""
    codes, names = pd.factorize(groups)
    largest = np.argsort(-np.bincount(codes), kind="stable")[:MOST_GROUPS]
    places = np.full(len(names), len(largest))
    places[largest] = np.arange(len(largest))
    *tallies, rest = _tally(places[codes], [*names[largest], f"{len(names) - len(largest):,}"], has_label)
    return tallies, rest if rest.rows else None


def _unit(days: np.ndarray) -> Unit:
    span = int((days.max() - days.min()).astype(int))
    if span > 5 * 366:
        return "year"
    if span > 17 * 7 or (span and (days.astype("datetime64[M]") == days).all()):  # or only months were written
        return "month"
    return "week" if span > 31 else "day"


def _tally(codes: np.ndarray, names: list[str], has_label: np.ndarray) -> list[Tally]:
    rows = np.bincount(codes, minlength=len(names))
    counts = np.stack([np.bincount(codes[column], minlength=len(names)) for column in has_label.T], axis=1)
    return [Tally(name, int(rows[index]), counts[index]) for index, name in enumerate(names)]
