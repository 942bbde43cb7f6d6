"""`ksent report`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from hf_ksent.cli.options import Delimiter, Encoding, HeaderRow, Sheet, TextColumn, Today
from hf_ksent.cli.printing import note, printable


def report(
    file: Annotated[Path, typer.Argument(help="A table of reviews: CSV, TSV, xlsx, xls, JSONL, Parquet or text.")],
    output: Annotated[Path, typer.Option(help="The page to write.")] = Path("report.html"),
    model: Annotated[
        str | None, typer.Option(help="A bundled name, a folder or a Hub id. By default ksent-reviews, for opinions.")
    ] = None,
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
    method: Annotated[
        str | None, typer.Option(help="Report the words that decided, by this explanation method, and no opinions.")
    ] = None,
    from_: Annotated[str | None, typer.Option("--from", help="The first day, month or year, such as 2024-03.")] = None,
    to: Annotated[str | None, typer.Option(help="The last day, month or year.")] = None,
    period: Annotated[
        Literal["day", "week", "month", "year"] | None,
        typer.Option(help="The trend's step. By default it suits the dates."),
    ] = None,
    aspects: Annotated[Path | None, typer.Option(help="A YAML file of your own aspects.")] = None,
) -> None:
    """Write one HTML page on a file of reviews: what to fix first, what changed, and which group is worst."""
    from hf_ksent.reporting.findings import analyse, choose_model, open_reader
    from hf_ksent.reporting.report import check_output, write_report
    from hf_ksent.reporting.reviews import ReportOptions, read_reviews

    check_output(file, output)
    options = ReportOptions(
        text_column, date_column, date_order, rating_column, by or (), sheet, delimiter, encoding, header_row,
        today=today.date() if today else None, from_=from_, to=to, period=period,
    )  # fmt: skip
    reviews, model = read_reviews(file, options), choose_model(model, method)
    findings = analyse(open_reader(model, method, aspects), reviews, method)
    for sentence in write_report(findings, output, file.name, model, language):
        print(printable(sentence))
    blank = findings.reviews.left_out["blank"]
    note(f"Wrote {output}. Reviews: {findings.total.rows:,}. Blank rows left out: {blank:,}.")
