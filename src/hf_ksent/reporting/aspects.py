"""What the opinions say of each aspect, in the whole table and in any part of it."""

from typing import NamedTuple

import numpy as np

from hf_ksent.analysis.opinion_table import NEGATIVE, POSITIVE, Cited, Expression, OpinionTable
from hf_ksent.analysis.phrases import RECURRING
from hf_ksent.analysis.tallies import Groups, evidence_by_group, wilson_interval
from hf_ksent.analysis.timeline import FEW, Change, Trend
from hf_ksent.core.labels import OVERALL

_COMPLAINTS, _PRAISE, _HOTSPOTS = 5, 3, 2


class Shift(NamedTuple):
    """How the share of all reviews that complain of an aspect last changed."""

    change: Change
    before: float
    after: float
    cited: Cited  # the complaints since


class Aspect(NamedTuple):
    """Every count is of reviews: one that says a thing twice counts once."""

    place: int
    name: str
    mentions: Cited
    negative: Cited
    positive: Cited
    complaints: list[Expression]
    praise: list[Expression]
    shift: Shift | None

    @property
    def share(self) -> float:
        return len(self.negative.rows) / len(self.mentions.rows)

    @property
    def interval(self) -> tuple[float, float]:
        return wilson_interval(len(self.negative.rows), len(self.mentions.rows))


class Complaint(NamedTuple):
    """What some reviews complain of most."""

    aspect: str
    cited: Cited
    expressions: list[Expression]


class Hotspot(NamedTuple):
    """A group whose reviews complain of one aspect more than the others' do."""

    aspect: str
    group: int
    rows: int
    cited: Cited
    elsewhere: float  # the share of the other reviews that complain of it


class Aspects:
    def __init__(self, opinions: OpinionTable, rows: int, trend: Trend | None) -> None:
        self.opinions = opinions
        mentioned = np.unique(opinions.aspect).tolist()
        aspects = [self._aspect(place, rows, trend, len(mentioned)) for place in mentioned]
        # What to fix first. "Overall" names nothing to fix, so it comes last.
        self.listed = sorted(
            aspects, key=lambda aspect: (aspect.name == OVERALL, -len(aspect.negative.rows), -len(aspect.mentions.rows))
        )
        self.specific = [aspect for aspect in self.listed if aspect.name != OVERALL]

    def _aspect(self, place: int, rows: int, trend: Trend | None, searches: int) -> Aspect:
        table = self.opinions
        negative, positive, shift = table.about(place, NEGATIVE), table.about(place, POSITIVE), None
        complains = _flags(negative, rows)
        if trend and (change := trend.latest_change(complains, searches)):
            before, after = (float(complains[stretch.rows].mean()) for stretch in change)
            shift = Shift(change, before, after, table.about(place, NEGATIVE, change.after.rows))
        complaints, praise = table.expressions(negative, _COMPLAINTS), table.expressions(positive, _PRAISE)
        return Aspect(place, table.aspects[place], table.about(place), negative, positive, complaints, praise, shift)

    def hotspots(self, groups: Groups, known: np.ndarray) -> list[Hotspot]:
        """The clearest, outside the `known` (groups,) bad ones. They show even where every review also praises."""
        rows, found = len(groups.codes), []
        for aspect in self.specific:
            complains = _flags(aspect.negative, rows)
            evidence = evidence_by_group(groups, complains, len(self.specific))
            evidence[known | ~_is_harsher(aspect, groups)] = -np.inf
            if evidence[group := int(evidence.argmax())] > 0:
                inside = groups.codes == group
                cited = self.opinions.about(aspect.place, NEGATIVE, np.flatnonzero(inside))
                hotspot = Hotspot(aspect.name, group, int(inside.sum()), cited, float(complains[~inside].mean()))
                found.append((evidence[group], hotspot))
        return [hotspot for _, hotspot in sorted(found, key=lambda each: -each[0])[:_HOTSPOTS]]

    def main_complaint(self, rows: np.ndarray) -> Complaint | None:
        """Of the reviews in `rows`, if one recurs. It is `overall` only where no other does."""
        cited = {aspect.name: self.opinions.about(aspect.place, NEGATIVE, rows) for aspect in self.listed}
        recurring = [name for name in cited if len(cited[name].rows) >= RECURRING]
        name = max(recurring, key=lambda name: (name != OVERALL, len(cited[name].rows)), default=None)
        return None if name is None else Complaint(name, cited[name], self.opinions.expressions(cited[name], 2))


def _flags(cited: Cited, rows: int) -> np.ndarray:
    return np.bincount(cited.rows, minlength=rows) > 0


def _is_harsher(aspect: Aspect, groups: Groups) -> np.ndarray:
    """(groups,): whether more of its mentions are complaints than elsewhere, or than half where few others have any.

    The only food in a shop gets all the complaints about taste, and is none the worse for that.
    """
    mentions, complaints = (
        np.bincount(groups.codes[cited.rows], minlength=len(groups.names))
        for cited in (aspect.mentions, aspect.negative)
    )
    others = mentions.sum() - mentions
    return complaints >= mentions * np.where(others >= FEW, (complaints.sum() - complaints) / others.clip(min=1), 0.5)
