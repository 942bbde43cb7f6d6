"""The opinions in each row of a file."""

import json
import logging
import re
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice, repeat
from pathlib import Path
from typing import Any

from hf_ksent.analysis.aspects import aspect_title
from hf_ksent.analysis.opinions import MIXED, NEUTRAL, Analyzer
from hf_ksent.batch.answers import caveats
from hf_ksent.batch.copies import Source, check_paths, open_source
from hf_ksent.core.results import UNREADABLE
from hf_ksent.tables.cells import fold
from hf_ksent.tables.layout import Row, Table
from hf_ksent.tables.writing import write_table
from hf_ksent.tables.xlsx_writing import COLOURS, XLSX_ROWS, Sheet

logger = logging.getLogger(__name__)

CHUNK_ROWS = 2048
LABELS = ("positive", NEUTRAL, MIXED, "negative")
KOREAN = {
    **{"positive": "긍정", "neutral": "중립", "mixed": "혼합", "negative": "부정", UNREADABLE: "판독 불가"},
    **{"sentiment": "감성", "aspect": "항목", "opinion": "의견", "confidence": "확신도", "row": "행"},
    **{"Reviews": "리뷰", "Opinions": "의견", "Summary": "요약"},
    **{"reviews": "리뷰 수", "with a complaint": "불만 비율", "all reviews": "전체 리뷰"},
}

# A row's label ("" if it is blank), and its opinions: aspect, label, score and clause.
Verdict = tuple[str, list[tuple[str, str, float, str]]]


@dataclass
class Summary:
    rows: int = 0
    labels: Counter[str] = field(default_factory=Counter)
    blank: int = 0
    truncated: int = 0
    unreadable: int = 0
    opinions: int = 0
    aspects: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))  # reviews, by their verdict

    def count(self, verdict: Verdict) -> None:
        label, opinions = verdict
        self.rows += 1
        self.blank += label == ""
        self.unreadable += label == UNREADABLE
        self.opinions += len(opinions)
        if label in LABELS:
            self.labels[label] += 1
        for aspect, own in _by_aspect(verdict).items():
            self.aspects[aspect][own] += 1


def _verdict(analysis: dict[str, Any]) -> Verdict:
    label = "" if "blank" in analysis else UNREADABLE if "unreadable" in analysis else analysis["label"]
    return label, [
        (each["aspect"], each["label"], round(each["score"], 4), each["text"]) for each in analysis["opinions"]
    ]


def _by_aspect(verdict: Verdict) -> dict[str, str]:
    """What one review says of each aspect. Praise and a complaint are mixed, and either outweighs neutral."""
    labels: dict[str, str] = {}
    for aspect, label, _, _ in verdict[1]:
        earlier = labels.get(aspect, NEUTRAL)
        labels[aspect] = label if earlier in (NEUTRAL, label) else earlier if label == NEUTRAL else MIXED
    return labels


def _distinct(names: list[str], taken: Sequence[str], mark: str) -> list[str]:
    """The names, with `mark` after each that is in use: a file's own 가격 is a price, and not an opinion of it."""
    used, distinct = set(map(fold, taken)), []
    for name in names:
        while fold(name) in used:
            name = f"{name} ({mark})"
        used.add(fold(name))
        distinct.append(name)
    return distinct


@dataclass(frozen=True)
class _Results:
    """The tables of one analysed file."""

    source: Source
    verdicts: Callable[[], Iterator[Verdict]]  # starts over at each call
    summary: Summary
    aspects: list[str]  # those that occur
    language: str
    prefix: str

    def say(self, word: str) -> str:
        return KOREAN.get(word, word) if self.language == "ko" else word

    def _sheet(self, table: Table, name: str, labelled: Sequence[int] = ()) -> Sheet:
        return Sheet(table, name, labelled, {self.say(label): label for label in COLOURS})

    def reviews(self, output: Path) -> Table:
        titles = [self.say("sentiment"), *(aspect_title(aspect, self.language) for aspect in self.aspects)]
        names = _distinct([self.prefix + title for title in titles], self.source.table.columns, self.say("sentiment"))

        def rows() -> Iterator[Row]:
            for row, verdict in zip(self.source.table.rows(), self.verdicts(), strict=True):
                labels = _by_aspect(verdict)
                yield [
                    *row,
                    *(
                        self.say(label) or None
                        for label in (verdict[0], *(labels.get(aspect, "") for aspect in self.aspects))
                    ),
                ]

        return self.source.extended(dict.fromkeys(names, str), rows, output)

    def _opinion_sheets(self) -> Iterator[Sheet]:
        """A row for each opinion, with the review's other cells to pivot by. `row` is its row in the first sheet."""
        table = self.source.table
        kept = [position for position in range(len(table.header)) if position not in self.source.positions]
        own = list(map(self.say, ("row", "aspect", "sentiment", "confidence", "opinion")))
        header = [*own, *_distinct([table.columns[position] for position in kept], own, self.say("Reviews").lower())]
        counts = [len(opinions) for _, opinions in self.verdicts()]

        def rows() -> Iterator[Row]:
            for number, (row, (_, opinions)) in enumerate(zip(table.rows(), self.verdicts(), strict=True), start=2):
                others = [row[position] for position in kept]
                for aspect, label, score, clause in opinions:
                    yield [number, aspect_title(aspect, self.language), self.say(label), score, clause, *others]

        def formats() -> Iterator[dict[int, str | int]]:
            for codes, count in zip(table.formats() if table.formats else (), counts, strict=True):
                yield from [{column: codes[at] for column, at in enumerate(kept, len(own)) if at in codes}] * count

        all_rows, all_formats, most = rows(), formats(), XLSX_ROWS - 1
        for part, start in enumerate(range(0, self.summary.opinions or 1, most), start=1):
            size = min(most, self.summary.opinions - start)
            piece = Table(
                header,
                partial(islice, all_rows, size),
                size,
                formats=table.formats and partial(islice, all_formats, size),
            )
            yield self._sheet(piece, self.say("Opinions") + f" {part}" * (part > 1), [own.index(self.say("sentiment"))])

    def _summary_sheet(self) -> Sheet:
        """The reviews that speak of each aspect, with the most complaints first. A mixed one complains too."""

        def line(title: str, counts: Counter[str]) -> Row:
            share = (counts["negative"] + counts[MIXED]) / counts.total() if counts else None
            return [title, counts.total(), *(counts[label] for label in LABELS), share]

        tallies = self.summary.aspects
        ranked = sorted(self.aspects, key=lambda aspect: -tallies[aspect]["negative"] - tallies[aspect][MIXED])
        lines = [line(self.say("all reviews"), self.summary.labels)]
        lines += [line(aspect_title(aspect, self.language), tallies[aspect]) for aspect in ranked]
        header = list(map(self.say, ("aspect", "reviews", *LABELS, "with a complaint")))
        codes = {**dict.fromkeys(range(1, len(header)), "#,##0"), len(header) - 1: "0.0%"}
        table = Table(header, lambda: iter(lines), len(lines), formats=lambda: repeat(codes))
        return self._sheet(table, self.say("Summary"))

    def sheets(self, reviews: Table) -> Iterator[Sheet]:
        yield self._sheet(reviews, self.say("Reviews"), range(len(self.source.table.header), len(reviews.header)))
        yield from self._opinion_sheets()
        yield self._summary_sheet()


def _report(summary: Summary, output: Path) -> None:
    shares = ", ".join(f"{count:,} {label}" for label, count in summary.labels.most_common())
    logger.info(
        f"Wrote {summary.rows:,} row(s) with {summary.opinions:,} opinion(s) to {output}{': ' * bool(shares)}{shares}."
    )
    for caveat in caveats(summary.blank, summary.unreadable, summary.truncated):
        logger.info(caveat)


def analyze_file(
    analyzer: Analyzer,
    input: str | Path,
    output: str | Path,
    text_column: str | Sequence[str] | None = None,
    sheet: str | None = None,
    *,
    language: str | None = None,
    prefix: str = "",
    delimiter: str | None = None,
    encoding: str | None = None,
    header_row: int | None = None,
) -> Summary:
    """Copy a table, adding each review's label and a column for each aspect that occurs.

    A workbook also gets a sheet of opinions and a summary. `language` is ko or en: by default ko in a workbook whose
    header is Korean.
    """
    input, output = Path(input), Path(output)
    check_paths(input, output)
    source = open_source(input, text_column, sheet, delimiter=delimiter, encoding=encoding, header_row=header_row)
    if language is None:
        is_korean = re.search("[가-힣]", fold("".join(source.table.header))) is not None
        language = "ko" if is_korean and output.suffix.lower() == ".xlsx" else "en"
    summary = Summary()
    # The columns are known only after the last row, so the verdicts wait in a file that has no name.
    with tempfile.TemporaryFile("w+", encoding="utf-8", newline="\n") as spool:
        for chunk in source.chunks(CHUNK_ROWS):
            analyses = analyzer.analyze(source.texts(chunk))
            verdicts = list(map(_verdict, analyses))
            summary.truncated += sum("truncated" in analysis for analysis in analyses)
            for verdict in verdicts:
                summary.count(verdict)
            spool.write(json.dumps(verdicts, ensure_ascii=False) + "\n")

        def stored() -> Iterator[Verdict]:
            spool.seek(0)
            for line in spool:
                yield from json.loads(line)

        aspects = [aspect for aspect in analyzer.aspect_names if aspect in summary.aspects]
        results = _Results(source, stored, summary, aspects, language, prefix)
        reviews = results.reviews(output)
        write_table(reviews, output, results.sheets(reviews))
    _report(summary, output)
    return summary
