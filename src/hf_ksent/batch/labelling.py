"""Labelling each row of a file."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from hf_ksent.batch.answers import Answer, answer_texts, caveats, check_threshold
from hf_ksent.batch.copies import check_paths, open_source
from hf_ksent.core.labels import REGRESSION, polarity_of
from hf_ksent.runtime.classifier import Classifier
from hf_ksent.tables.layout import Row
from hf_ksent.tables.writing import write_table
from hf_ksent.tables.xlsx_writing import Sheet

logger = logging.getLogger(__name__)

CHUNK_ROWS, EXPLAINED_CHUNK_ROWS = 8192, 512


@dataclass
class Summary:
    rows: int = 0
    labels: Counter[str] = field(default_factory=Counter)
    blank: int = 0
    truncated: int = 0
    unreadable: int = 0

    def count(self, answers: list[Answer]) -> None:
        given = [answer for answer in answers if answer["score"] is not None]
        self.rows += len(answers)
        unreadable = len([answer for answer in answers if "unreadable" in answer])
        self.unreadable += unreadable
        self.blank += len(answers) - len(given) - unreadable
        self.truncated += len([answer for answer in given if "truncated" in answer])
        if given and "labels" in given[0]:
            self.labels.update(label for answer in given for label in answer["labels"])
        else:
            self.labels.update([answer["label"] for answer in given])


def _cells(answer: Answer, is_regression: bool) -> Row:
    if answer["score"] is None:
        return [None if is_regression else answer["label"] or None, None]
    score = (answer["score"] * 1e4 + 0.5) // 1 / 1e4  # four decimals; round() is several times slower
    if is_regression:
        return [score, None]
    return ["|".join(answer["labels"]) if "labels" in answer else answer["label"], score]


def _report(summary: Summary, output: Path, classifier: Classifier) -> None:
    shares = ", ".join(f"{count:,} {label}" for label, count in summary.labels.most_common(10))
    listed = f": {shares}" if shares and classifier.problem_type != REGRESSION else ""
    logger.info(f"Wrote {summary.rows:,} row(s) to {output}{listed}.")
    for caveat in caveats(summary.blank, summary.unreadable, summary.truncated):
        logger.info(caveat)


def label_file(
    classifier: Classifier,
    input: str | Path,
    output: str | Path,
    text_column: str | Sequence[str] | None = None,
    sheet: str | None = None,
    threshold: float | None = None,
    explain: bool = False,
    *,
    prefix: str = "",
    delimiter: str | None = None,
    encoding: str | None = None,
    header_row: int | None = None,
) -> Summary:
    """Copy a table, adding `sentiment` and `confidence`, and with `explain` the `evidence`: the words that decided."""
    input, output = Path(input), Path(output)
    check_paths(input, output)
    check_threshold(threshold, classifier)
    source = open_source(input, text_column, sheet, delimiter=delimiter, encoding=encoding, header_row=header_row)
    is_regression, summary = classifier.problem_type == REGRESSION, Summary()
    added: dict[str, type] = {f"{prefix}sentiment": float if is_regression else str, f"{prefix}confidence": float}
    if explain:
        added[f"{prefix}evidence"] = str
    source.check_free(list(added))

    def rows() -> Iterator[Row]:
        for chunk in source.chunks(EXPLAINED_CHUNK_ROWS if explain else CHUNK_ROWS):
            answers = answer_texts(classifier, source.texts(chunk), threshold, explain)
            summary.count(answers)
            for row, answer in zip(chunk, answers, strict=True):
                row += _cells(answer, is_regression)
                if explain:
                    row.append(", ".join(answer["evidence"]) or None)
            yield from chunk

    table = source.extended(added, rows, output)
    polarities = {label: polarity for label in classifier.labels if (polarity := polarity_of(label))}
    write_table(table, output, [Sheet(table, labelled=[len(source.table.header)], polarities=polarities)])
    _report(summary, output, classifier)
    return summary
