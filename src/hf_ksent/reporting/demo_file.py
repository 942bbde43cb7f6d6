"""The demo's File tab, without Gradio. Its options come as a dictionary, by the names of `CONTROLS`."""

import tempfile
from collections.abc import Iterator
from concurrent.futures import wait
from dataclasses import fields
from functools import cache
from html import escape
from pathlib import Path
from typing import Any, Literal, NamedTuple

from hf_ksent.analysis.opinions import Analyzer
from hf_ksent.batch.analysing import analyze_file
from hf_ksent.batch.labelling import label_file
from hf_ksent.core.errors import KsentError, reword_arguments
from hf_ksent.reporting.demo_text import problem
from hf_ksent.reporting.findings import analyse, reads_opinions
from hf_ksent.reporting.jobs import Job, noticing
from hf_ksent.reporting.report import write_report
from hf_ksent.reporting.reviews import ReportOptions, open_reviews, read_reviews
from hf_ksent.runtime.classifier import load_for_labelling
from hf_ksent.tables.cells import shorten
from hf_ksent.tables.columns import SAMPLE_ROWS, find_text_columns
from hf_ksent.tables.dates import parse_dates
from hf_ksent.tables.reading import sheet_names

Task = Literal["labelled", "analysed", "report"]
Options = dict[str, Any]

# The library's arguments, and the controls that stand for them.
CONTROLS = {
    "model": "Model",
    "sheet": "Sheet",
    "text_column": "Text column",
    "by": "Compare groups by",
    "language": "Language",
    "date_column": "Date column",
    "rating_column": "Star column",
    "date_order": "Date order",
    "from": "From",
    "to": "To",
    "period": "Period",
    "today": "Day of the export",
    "header_row": "Header row",
    "delimiter": "Delimiter",
    "encoding": "Encoding",
    "prefix": "Prefix of added columns",
    "aspects": "Your own aspects",
}
_KEPT_SUFFIXES = (".csv", ".tsv", ".jsonl", ".parquet")  # any other file comes back as a workbook
_POLL_SECONDS = 0.3


class Contents(NamedTuple):
    """What the controls offer for a file, and what to say of it."""

    sheets: list[str]
    sheet: str | None
    columns: list[str]
    text_columns: list[str]
    rows: int
    html: str


class Progress(NamedTuple):
    html: str
    is_running: bool = False
    output: Path | None = None


def _as_control(name: str, value: str | None) -> str | None:
    return f"“{CONTROLS[name]}”{f' set to {value}' if value else ''}" if name in CONTROLS else None


def _worded(message: object, *paths: str | Path | None) -> str:
    """A message of the library for a visitor, who knows the page's controls and not the server's folders."""
    text = str(message)
    for path in filter(None, paths):
        text = text.replace(str(path), Path(path).name)
    return reword_arguments(text, _as_control)


def _notes(notices: list[str], *paths: str | Path | None) -> str:
    items = "".join(f"<li>{escape(_worded(notice, *paths))}</li>" for notice in dict.fromkeys(notices))
    return f'<ul class="notices">{items}</ul>' if items else ""


def _report_options(options: Options) -> ReportOptions:
    given = {
        "from_" if name == "from" else name: value for name, value in options.items() if value not in (None, "", [])
    }
    if "header_row" in given:
        if not (written := given["header_row"].strip()).isdecimal():
            raise KsentError(f"`header_row` is {shorten(written)}. Write a row's number, or 0 for no header.")
        given["header_row"] = int(written)
    if "today" in given:
        written, given["today"] = given["today"], parse_dates([given["today"]], "ymd")[0].item()
        if given["today"] is None:
            raise KsentError(f"`today` is {shorten(written)}, which is not a date. Write it as 2024-03-01.")
    return ReportOptions(**{field.name: given[field.name] for field in fields(ReportOptions) if field.name in given})


def _sheet_notices(sheets: list[str], sheet: str | None) -> list[str]:
    others = ", ".join(shorten(name) for name in sheets if name != sheet)
    return (
        [f"Sheet: {shorten(sheet)}." + f" Not read: {others}. Choose another with `sheet`." * bool(others)]
        if sheet
        else []
    )


def inspect_file(file: str | None, options: Options) -> Contents:
    """As far as the file can be read. The lists are offered even then, since a choice from them may be the remedy."""
    contents, notices, fault = Contents([], options.get("sheet"), [], [], 0, ""), list[str](), ""
    try:
        if file:
            reading = _report_options(options)
            contents = contents._replace(sheets=sheet_names(file, reading.encoding))
            with noticing(notices):
                table = open_reviews(Path(file), reading)
                sheet = table.sheet if table.sheet in contents.sheets else None
                contents = contents._replace(sheet=sheet, columns=table.columns, rows=table.size)
                notices[:] = [f"Rows: {table.size:,}.", *notices]
                notices += _sheet_notices(contents.sheets, sheet)
                contents = contents._replace(text_columns=find_text_columns(table.head(SAMPLE_ROWS)))
    except (KsentError, OSError) as error:
        fault = problem(_worded(error, file))
    return contents._replace(html=fault + _notes(notices, file))


class FileTab:
    def __init__(self) -> None:
        self._load = cache(load_for_labelling)  # its own copies, so that a job never holds up the Text tab
        self._jobs: dict[str, Job] = {}  # by visitor

    def cancel(self, visitor: str, farewell: str = "") -> None:
        if job := self._jobs.get(visitor):
            job.farewell = farewell

    def run(self, task: Task, visitor: str, file: str | None, rows: int, options: Options) -> Iterator[Progress]:
        """The last one has the outcome. It is yielded while the output exists, so that Gradio can take its copy."""
        if not file:
            yield Progress(problem("Drop a file first."))
            return
        self.cancel(visitor)
        job = self._jobs[visitor] = Job()
        suffix = (
            ".html" if task == "report" else kept if (kept := Path(file).suffix.lower()) in _KEPT_SUFFIXES else ".xlsx"
        )
        try:
            with tempfile.TemporaryDirectory() as folder:
                output = Path(folder) / f"{Path(file).stem}-{task}{suffix}"
                paths = file, output, options.get("aspects")
                with job.running(lambda: self._write(task, job, Path(file), output, options)) as future:
                    while job.farewell is None and not future.done():
                        yield Progress(_progress(min(job.texts_read, rows), rows), is_running=True)
                        wait([future], _POLL_SECONDS)
                    if job.farewell is not None:
                        yield Progress(job.farewell)
                    elif isinstance(error := future.exception(), KsentError | OSError):
                        yield Progress(problem(_worded(error, *paths)) + _notes(job.notices, *paths))
                    elif error:
                        yield Progress(
                            problem("The job failed, for a fault in hf_ksent. The terminal has the details.")
                        )
                        raise error
                    else:
                        summary = "".join(f"<p>{escape(sentence)}</p>" for sentence in future.result())
                        yield Progress(summary + _notes(job.notices, *paths), output=output)
        finally:
            if self._jobs.get(visitor) is job:
                del self._jobs[visitor]

    def _write(self, task: Task, job: Job, source: Path, output: Path, options: Options) -> list[str]:
        """Returns the report's summary. The others tell theirs in notices."""
        chosen, model, aspects = _report_options(options), options["model"], options.get("aspects")
        job.notices += _sheet_notices(sheet_names(source, chosen.encoding) if chosen.sheet else [], chosen.sheet)
        classifier, language = self._load(model), options.get("language", "ko")
        if task == "report":
            reviews = read_reviews(source, chosen)
            reader = Analyzer(classifier, aspects) if aspects or reads_opinions(classifier) else classifier
            findings = analyse(job.watch(reader), reviews, options.get("method"))
            return write_report(findings, output, source.name, model, language)
        names = ("text_column", "sheet", "delimiter", "encoding", "header_row")
        reading = {name: getattr(chosen, name) for name in names}
        reading["prefix"] = options.get("prefix") or ""
        if task == "analysed":
            analyze_file(job.watch(Analyzer(classifier, aspects)), source, output, language=language, **reading)
        else:
            label_file(job.watch(classifier), source, output, **reading)
        return []


def _progress(done: int, rows: int) -> str:
    stage = "Writing the result…" if done == rows > 0 else f"{done:,} of {rows:,} rows" if done else "Reading the file…"
    return f'<p role="status"><progress max="{rows or 1}" value="{done}"></progress> {stage}</p>'
