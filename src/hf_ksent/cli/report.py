"""`ksent report`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from hf_ksent.cli.options import Delimiter, Encoding, HeaderRow, Model, Sheet, TextColumn, Today
from hf_ksent.cli.printing import note, printable
from hf_ksent.core.bundled import DEFAULT_MODEL


def report(
    file: Annotated[Path, typer.Argument(help="A table of reviews: CSV, TSV, xlsx, xls, JSONL, Parquet or text.")],
    output: Annotated[Path, typer.Option(help="The page to write.")] = Path("report.html"),
    model: Model = DEFAULT_MODEL,
    language: Annotated[Literal["ko", "en"], typer.Option(help="The language of the page.")] = "ko",
    by: Annotated[list[str] | None, typer.Option(help="Compare the groups in this column. May be repeated.")] = None,
    text_column: TextColumn = None,
    date_column: Annotated[str | None, typer.Option(help="The column of dates. Found by itself.")] = None,
    date_order: Annotated[
        Literal["ymd", "dmy", "mdy"] | None, typer.Option(help="How to read a date such as 03/01/24.")
    ] = None,
    rating_column: Annotated[str | None, typer.Option(help="The column of stars. Found by itself.")] = None,
    sheet: Sheet = None,
    delimiter: Delimiter = None,
    encoding: Encoding = None,
    header_row: HeaderRow = None,
    today: Today = None,
    method: Annotated[str | None, typer.Option(help="The explanation method. By default the model's own.")] = None,
) -> None:
    """Write one HTML page on a file of reviews: shares, trend, groups, praise and complaints."""
    from hf_ksent.reporting.findings import analyse
    from hf_ksent.reporting.report import check_output, write_report
    from hf_ksent.reporting.reviews import ReportOptions, read_reviews
    from hf_ksent.runtime.classifier import load

    check_output(file, output)
    options = ReportOptions(
        text_column,
        date_column,
        date_order,
        rating_column,
        by or (),
        sheet,
        delimiter,
        encoding,
        header_row,
        today and today.date(),
    )
    reviews = read_reviews(file, options)
    findings = analyse(load(model), reviews, method)
    for sentence in write_report(findings, output, file.name, model, language):
        print(printable(sentence))
    note(f"Wrote {output}. Reviews: {len(reviews.texts):,}. Blank rows left out: {reviews.blank:,}.")
