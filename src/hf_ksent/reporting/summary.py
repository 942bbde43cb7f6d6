"""A report's summary: which findings it names, and the reviews behind each sentence."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hf_ksent.analysis.opinion_table import Cited, Expression
from hf_ksent.analysis.phrases import RECURRING
from hf_ksent.analysis.tallies import Ranking, Tally
from hf_ksent.analysis.timeline import FEW, Trend
from hf_ksent.reporting.aspects import Aspects, Hotspot
from hf_ksent.reporting.findings import Findings
from hf_ksent.reporting.wording import Wording, percent, shorten

_NAMED = 3  # aspects, days or groups in the summary


class Sentence(NamedTuple):
    text: str
    cited: Cited | None = None


class Summary:
    """A few sentences for those who read nothing else. They name no difference that chance could explain."""

    def __init__(self, findings: Findings, wording: Wording) -> None:
        self._findings, self._wording, self._say = findings, wording, wording.say

    def sentences(self) -> Iterator[Sentence]:
        findings = self._findings
        if findings.aspects:
            yield from self._aspects(findings.aspects)
        yield self._shares()
        if findings.polar:
            yield from self._drivers()
        if findings.trend:
            yield from self._change(findings.trend)
            yield from self._spikes()
        for column, grouping in findings.groupings.items() if findings.polar else ():
            yield from self._groups(column, *grouping)
        if (found := findings.disagreements) and len(rows := np.union1d(found.high_stars, found.low_stars)):
            yield Sentence(self._say("summary_disagreements", rows=len(rows)), Cited(rows))
        if unreadable := findings.reviews.left_out.get("unreadable"):
            yield Sentence(self._say("summary_unreadable", rows=unreadable))

    def _shares(self) -> Sentence:
        findings = self._findings
        total, shares = findings.total, [percent(share) for share in findings.total.shares[findings.shown]]
        if findings.polar:
            return Sentence(
                self._say("summary_opinions" if findings.aspects else "summary_polar", rows=total.rows, shares=shares)
            )
        lead = self._wording.label(findings.labels[findings.shown[0]])
        return Sentence(self._say("summary_commonest", rows=total.rows, label=lead, share=shares[0]))

    def _quoted(self, expressions: list[Expression]) -> str:
        quoted = [self._say("expression", text=text, rows=len(cited.rows)) for text, cited in expressions[:_NAMED]]
        return " " + self._say("summary_expressions", expressions=", ".join(quoted)) if quoted else ""

    def _aspects(self, aspects: Aspects) -> Iterator[Sentence]:
        worst = [aspect for aspect in aspects.specific if len(aspect.negative.rows) >= RECURRING][:_NAMED]
        for aspect in worst:
            sentence = self._say(
                "summary_first" if aspect is worst[0] else "summary_next",
                aspect=self._wording.aspect(aspect.name),
                rows=len(aspect.negative.rows),
                mentions=len(aspect.mentions.rows),
                share=percent(aspect.share),
            )
            yield Sentence(sentence + self._quoted(aspect.complaints), aspect.negative)
        if not worst:
            yield Sentence(self._say("summary_no_aspect", rows=RECURRING))
        best = max(aspects.specific, key=lambda aspect: len(aspect.positive.rows), default=None)
        if best and len(best.positive.rows) >= RECURRING:
            sentence = self._say("summary_liked", aspect=self._wording.aspect(best.name), rows=len(best.positive.rows))
            yield Sentence(sentence + self._quoted(best.praise), best.positive)

    def _drivers(self) -> Iterator[Sentence]:
        for drivers in self._findings.drivers:
            place = self._findings.shown.index(drivers.label)
            quoted = [self._say("quoted", text=phrase.text) for phrase, _ in drivers.phrases[:_NAMED]]
            if quoted and place < 2:
                yield Sentence(self._say(("summary_praise", "summary_complaints")[place], phrases=", ".join(quoted)))
            elif place == 1:
                yield Sentence(self._say("summary_no_complaint", rows=RECURRING))

    def _change(self, trend: Trend) -> Iterator[Sentence]:
        findings, days = self._findings, self._wording.days
        label = findings.change[0] if findings.change else findings.shown[0]
        name, flagged = self._wording.label(findings.labels[label]), findings.has_label[:, label]
        name = name.lower() if findings.polar else name
        if findings.change:
            earlier, later = findings.change[1]
            before, after = flagged[earlier.rows].mean(), flagged[later.rows].mean()
            shares = {
                "before": percent(before),
                "after": percent(after),
                "earlier": days(earlier),
                "later": days(later),
            }
            sentence = self._say(
                "summary_rose" if after > before else "summary_fell", label=name, **shares, rows=len(later.rows)
            )
            is_worse = findings.polar and (after > before) == (label == findings.shown[1])
            yield Sentence(sentence, self._unhappy(later.rows) if is_worse else Cited(later.rows))
        elif len(trend.order) < 2 * FEW:
            yield Sentence(self._say("summary_too_few", rows=len(trend.order)))
        elif len(trend.days) > 1:
            latest = trend.periods[-1]
            sentence = self._say("summary_steady", label=name, days=days(trend.whole))
            if len(trend.periods) > 1:
                key = "summary_latest" if latest.rows >= FEW else "summary_latest_few"
                sentence += " " + self._say(
                    key, period=latest.name, rows=latest.rows, share=percent(latest.shares[label])
                )
            yield Sentence(sentence)
        shifts = (
            [(aspect.name, aspect.shift) for aspect in findings.aspects.specific if aspect.shift]
            if findings.aspects
            else []
        )
        rises = sorted(
            (each for each in shifts if each[1].after > each[1].before), key=lambda each: each[1].before - each[1].after
        )
        for aspect, (change, before, after, cited) in rises[:2]:
            shares = {
                "before": percent(before),
                "after": percent(after),
                "earlier": days(change.before),
                "later": days(change.after),
            }
            yield Sentence(self._say("summary_shift", aspect=self._wording.aspect(aspect), **shares), cited)

    def _spikes(self) -> Iterator[Sentence]:
        findings = self._findings
        for day, usual in findings.spikes[:_NAMED]:
            sentence = self._say("summary_spike", day=day.name, rows=day.rows, usual=round(usual))
            if findings.polar:
                sentence += " " + self._say("summary_spike_negative", rows=day.counts[findings.shown[1]])
            mostly_negative = findings.polar and day.shares[findings.shown[1]] >= 0.5
            yield Sentence(
                sentence + self._complaint(day), self._unhappy(day.members) if mostly_negative else Cited(day.members)
            )

    def _groups(self, column: str, ranking: Ranking, hotspots: list[Hotspot]) -> Iterator[Sentence]:
        total, shown = self._findings.total, self._findings.shown
        for group in ranking.standouts[:_NAMED]:
            others = (total.counts - group.counts) / (total.rows - group.rows)
            is_mixed = self._findings.aspects and group.counts[shown[2]]
            sentence = self._say(
                "summary_group_mixed" if is_mixed else "summary_group",
                column=shorten(column),
                group=self._say("quoted", text=self._wording.group(group.name)),
                rows=group.rows,
                shares=[percent(share) for share in group.shares[shown]],
                others=[percent(share) for share in others[shown]],
            )
            yield Sentence(sentence + self._complaint(group), self._unhappy(group.members))
        for aspect, code, rows, cited, elsewhere in hotspots:
            name = self._wording.group(self._findings.reviews.groups[column].names[code])
            names = {
                "column": shorten(column),
                "group": self._say("quoted", text=name),
                "aspect": self._wording.aspect(aspect),
            }
            shares = {"share": percent(len(cited.rows) / rows), "others": percent(elsewhere)}
            yield Sentence(self._say("summary_hotspot", rows=rows, **names, **shares), cited)
        if not ranking.standouts and not hotspots and len(ranking.listed) > 1:
            yield Sentence(self._say("summary_no_group", column=shorten(column)))

    def _unhappy(self, rows: np.ndarray) -> Cited:
        """The negative reviews among `rows`, and the mixed ones."""
        findings = self._findings
        return Cited(rows[findings.has_label[rows][:, findings.shown[1 : 3 if findings.aspects else 2]].any(axis=1)])

    def _complaint(self, tally: Tally) -> str:
        aspects = self._findings.aspects
        if not aspects or not (complaint := aspects.main_complaint(tally.members)):
            return ""
        main = self._say(
            "summary_main_complaint", aspect=self._wording.aspect(complaint.aspect), rows=len(complaint.cited.rows)
        )
        return f" {main}{self._quoted(complaint.expressions)}"
