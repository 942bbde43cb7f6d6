"""Counting labels in parts of a table, and telling a difference from chance."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

MOST_GROUPS, WORST_GROUPS = 20, 10
FALSE_ALARMS = 0.02  # about this often at most, a search of a table with nothing to find names something
SMALLEST_GAP = 0.05  # between two shares: in a million rows, any gap at all is beyond chance
Z_95 = 1.96


@dataclass(frozen=True)
class Tally:
    name: str
    members: np.ndarray  # its rows
    counts: np.ndarray  # (labels,)

    @classmethod
    def of(cls, name: str, members: np.ndarray, has_label: np.ndarray) -> "Tally":
        """`has_label` is (rows, labels), for the whole table."""
        return cls(name, members, has_label[members].sum(axis=0))

    @property
    def rows(self) -> int:
        return len(self.members)

    @property
    def shares(self) -> np.ndarray:
        return self.counts / max(self.rows, 1)


class Groups(NamedTuple):
    names: list[str]  # "" where the cell is blank
    codes: np.ndarray  # (rows,): indices into `names`


class Ranking(NamedTuple):
    listed: list[Tally]  # the worst first
    standouts: list[Tally]  # those of them that are worse than the others beyond chance
    rest: Tally | None  # all the groups that are not listed, named by their number


def wilson_interval(count: Any, rows: Any, z: float = Z_95) -> tuple[Any, Any]:
    """The interval of a share, or of arrays of them. Written out, since the light install has no SciPy."""
    centre = (count + z**2 / 2) / (rows + z**2)
    radius = z * np.sqrt(count * (rows - count) / rows + z**2 / 4) / (rows + z**2)
    return np.clip(centre - radius, 0, 1), np.clip(centre + radius, 0, 1)


def _log_likelihood(count: np.ndarray, rows: np.ndarray) -> np.ndarray:
    parts = np.stack([count, rows - count])
    return (parts * np.log(np.maximum(parts, 1) / np.maximum(rows, 1))).sum(axis=0)


def evidence_of_gap(count: np.ndarray, rows: np.ndarray, all_count: int, all_rows: int, searched: Any) -> np.ndarray:
    """Above zero where `count` in `rows` differs from the rest by more than chance gives in so many `searched` places.

    It is the log likelihood ratio of two shares against one, less Bonferroni's allowance for the search.
    """
    other_count, other_rows = all_count - count, all_rows - rows
    together = _log_likelihood(np.array(all_count), np.array(all_rows))
    ratio = _log_likelihood(count, rows) + _log_likelihood(other_count, other_rows) - together
    gap = np.abs(count / np.maximum(rows, 1) - other_count / np.maximum(other_rows, 1))
    return np.where(gap >= SMALLEST_GAP, ratio - np.log(searched / FALSE_ALARMS), -np.inf)


def evidence_by_group(groups: Groups, flagged: np.ndarray, searches: int = 1) -> np.ndarray:
    """(groups,): above zero where more of a group's reviews are `flagged` (rows,) than chance allows."""
    sizes, counts = (np.bincount(codes, minlength=len(groups.names)) for codes in (groups.codes, groups.codes[flagged]))
    evidence = evidence_of_gap(counts, sizes, counts.sum(), sizes.sum(), searches * np.count_nonzero(sizes))
    return np.where(counts > sizes * flagged.mean(), evidence, -np.inf)


def stand_out(groups: Groups, bad: Sequence[np.ndarray]) -> np.ndarray:
    """(groups,): which are worse than the rest by any of the `bad` (rows,) flags."""
    return np.any([evidence_by_group(groups, flagged, len(bad)) > 0 for flagged in bad], axis=0)


def rank_groups(
    groups: Groups, has_label: np.ndarray, bad: Sequence[np.ndarray], wanted: Sequence[int] = ()
) -> Ranking:
    """The worst of all groups, the `wanted` ones and the largest. With no `bad` flags, the largest come first.

    A group ranks by the least that its bad shares can be, given its size and how many groups there are.
    """
    sizes = np.bincount(groups.codes, minlength=len(groups.names))
    present = np.count_nonzero(sizes)
    listed, stands_out = np.argsort(-sizes, kind="stable")[: min(MOST_GROUPS, present)], np.zeros(len(sizes), bool)
    if bad:
        counts = np.array(
            [np.bincount(groups.codes[flagged], minlength=len(sizes)) for flagged in bad]
        )  # (flags, groups)
        least, _ = wilson_interval(counts, sizes.clip(min=1), z=math.sqrt(2 * math.log(present / FALSE_ALARMS)))
        stands_out = stand_out(groups, bad)
        order = np.lexsort((-sizes, -least.sum(axis=0).round(9), ~stands_out))
        is_worse = (counts.sum(axis=0) > sizes * counts.sum() / sizes.sum()) & (sizes > 2)
        worst = order[(stands_out | is_worse)[order]][: max(WORST_GROUPS, stands_out.sum())].tolist()
        chosen = dict.fromkeys([*worst[:WORST_GROUPS], *wanted, *worst, *listed.tolist()])
        listed = order[np.isin(order, list(chosen)[:MOST_GROUPS])]
    tallies = [Tally.of(groups.names[code], np.flatnonzero(groups.codes == code), has_label) for code in listed]
    others = np.flatnonzero(~np.isin(groups.codes, listed))
    rest = Tally.of(f"{present - len(listed):,}", others, has_label) if len(others) else None
    return Ranking(tallies, tallies[: stands_out[listed].sum()], rest)
