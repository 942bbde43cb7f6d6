"""Labelling each row of a file."""

import logging
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import pyarrow as pa
from tqdm.auto import tqdm

from hf_ksent.batch.answers import Answer, answer_texts, caveats, check_threshold
from hf_ksent.core.errors import KsentError
from hf_ksent.core.labels import REGRESSION
from hf_ksent.runtime.classifier import Classifier
from hf_ksent.tables.cells import cell_text, fold
from hf_ksent.tables.columns import SAMPLE_ROWS, find_text_column
from hf_ksent.tables.layout import Row, Table
from hf_ksent.tables.reading import open_table
from hf_ksent.tables.writing import arrow_schema, check_format, write_table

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


def check_paths(source: Path, output: Path) -> None:
    """Refuse what can be refused before a model is loaded."""
    if not source.exists():
        raise KsentError(f"There is no file {source}. Check the path.")
    if output.exists() and output.samefile(source):
        raise KsentError(f"The output {output} is the input, which is never changed. Choose another name for it.")
    check_format(output)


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
    text_column: str | None = None,
    sheet: str | None = None,
    threshold: float | None = None,
    explain: bool = False,
) -> Summary:
    """Copy a table, adding `sentiment` and `confidence`, and with `explain` the `evidence`: the words that decided."""
    input, output = Path(input), Path(output)
    check_paths(input, output)
    check_threshold(threshold, classifier)
    table = open_table(input, sheet, [text_column])
    is_regression = classifier.problem_type == REGRESSION
    added = {"sentiment": pa.float64() if is_regression else pa.string(), "confidence": pa.float64()}
    if explain:
        added["evidence"] = pa.string()
    if taken := [name for name in table.header if fold(name) in added]:
        raise KsentError(f"{input} already has a column '{taken[0]}', which labelling adds. Rename or delete it.")
    column = find_text_column(table.frame(SAMPLE_ROWS), text_column)
    logger.info(f"Text column: '{column}'.")
    position, summary = table.columns.index(column), Summary()

    def rows() -> Iterator[Row]:
        with tqdm(total=table.size, unit=" rows", disable=None, leave=False) as progress:
            for chunk in table.chunks(EXPLAINED_CHUNK_ROWS if explain else CHUNK_ROWS):
                answers = answer_texts(classifier, [cell_text(row[position]) for row in chunk], threshold, explain)
                summary.count(answers)
                for row, answer in zip(chunk, answers, strict=True):
                    row += _cells(answer, is_regression)
                    if explain:
                        row.append(", ".join(answer["evidence"]) or None)
                yield from chunk
                progress.update(len(chunk))

    schema = None
    if output.suffix.lower() == ".parquet":  # worked out from the input, or the model would have to run twice
        kept = arrow_schema(table)
        schema = pa.schema([*kept, *added.items()], kept.metadata)
    write_table(Table([*table.header, *added], rows, table.size, schema), output)
    _report(summary, output, classifier)
    return summary
