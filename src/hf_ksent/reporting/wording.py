"""The report's sentences, in Korean or English. They are plain text: the template escapes them."""

from importlib.resources import files
from typing import Any, Literal

import yaml

from hf_ksent.analysis.tallies import Tally, Trend, differ_clearly
from hf_ksent.reporting.findings import Findings, Grouping

Language = Literal["ko", "en"]
_LONGEST_NAME = 60


def shorten(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…"


class Wording:
    def __init__(self, language: Language) -> None:
        source = files("hf_ksent.reporting").joinpath("templates/wording.yaml").read_text(encoding="utf-8")
        self._sentences = {key: versions[language] for key, versions in yaml.safe_load(source).items()}

    def say(self, key: str, **values: Any) -> str:
        return self._sentences[key].format(**values)

    def label(self, name: str) -> str:
        return self.say(name.lower()) if name.lower() in ("positive", "negative", "neutral") else shorten(name)

    def group(self, name: str) -> str:
        return shorten(name) or self.say("group_blank")

    def summary(self, findings: Findings) -> list[str]:
        """A few sentences for those who read nothing else. They name no difference that chance could explain."""
        total, shown = findings.total, findings.shown
        lead = self.label(findings.labels[shown[0]])
        if findings.polar:
            positive, negative = total.shares[shown[:2]]
            sentences = [self.say("summary_polar", rows=total.rows, positive=positive, negative=negative)]
            sentences += self._phrases(findings, shown[0], "summary_praise")
            sentences += self._phrases(findings, shown[1], "summary_complaints")
        else:
            sentences = [self.say("summary_commonest", rows=total.rows, label=lead, share=total.shares[shown[0]])]
        if findings.trend and len(findings.trend.periods) > 1:
            sentences.append(self._change(findings.trend, shown[0], lead.lower() if findings.polar else lead))
        for grouping in findings.groupings if findings.polar else []:
            sentences += self._worst_group(grouping, total, shown[1])
        if (found := findings.disagreements) and found.examples:
            sentences.append(self.say("summary_disagreements", rows=found.high_stars + found.low_stars))
        return sentences

    def _phrases(self, findings: Findings, label: int, key: str) -> list[str]:
        phrases = [phrase for drivers in findings.drivers if drivers.label == label for phrase, _ in drivers.phrases]
        quoted = [self.say("quoted", text=phrase.text) for phrase in phrases if len(phrase.rows) > 1][:3]
        return [self.say(key, phrases=", ".join(quoted))] if quoted else []

    def _change(self, trend: Trend, label: int, name: str) -> str:
        early, late = trend.halves()
        before, after = early.shares[label], late.shares[label]
        change = "steady" if not differ_clearly(early, late, label) else "rose" if after > before else "fell"
        return self.say(f"summary_{change}", label=name, before=before, after=after, since=late.name)

    def _worst_group(self, grouping: Grouping, total: Tally, negative: int) -> list[str]:
        for group in grouping.tallies:  # the most negative first
            others = Tally("", total.rows - group.rows, total.counts - group.counts)
            share, elsewhere = group.shares[negative], others.shares[negative]
            if group.rows >= 10 and share > elsewhere and differ_clearly(group, others, negative):
                names = {"column": shorten(grouping.column), "group": self.say("quoted", text=self.group(group.name))}
                return [self.say("summary_group", **names, share=share, others=elsewhere)]
        return []
