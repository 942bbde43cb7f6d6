"""Options that several commands share."""

from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

Model = Annotated[str, typer.Option(help="A bundled model's name, a folder or a Hub id.")]
ModelArgument = Annotated[str, typer.Argument(help="A bundled model's name, a folder or a Hub id.")]
Data = Annotated[str, typer.Option(help="nsmc, imdb, a folder of either, a table file or a Hub data set.")]
TextColumn = Annotated[
    list[str] | None,
    typer.Option(help="The column of texts. Found by itself when that is clear. Repeat it to read a title and a body."),
]
LabelColumn = Annotated[str | None, typer.Option(help="The column of labels or stars. Found by itself when clear.")]
Labels = Annotated[
    Literal["auto", "classes", "stars", "multi-label", "regression"],
    typer.Option(help="How to read the label column."),
]
StarThreshold = Annotated[
    float | None, typer.Option(help="Stars above it are positive, below it negative, and on it left out.")
]
Sheet = Annotated[str | None, typer.Option(help="The sheet of a workbook.")]
Delimiter = Annotated[
    str | None, typer.Option(help="What parts the cells of a text file: a character, or tab, pipe or none.")
]
Encoding = Annotated[str | None, typer.Option(help="The encoding of a text file, such as cp949. Found by itself.")]
HeaderRow = Annotated[int | None, typer.Option(min=0, help="The header's row number, or 0 for none. Found by itself.")]
Today = Annotated[
    datetime | None,
    typer.Option(formats=["%Y-%m-%d"], help="The day that 3일 전 counts from. By default the day the file was saved."),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]

# Of the commands that take either texts or a file.
Texts = Annotated[
    list[str] | None, typer.Argument(metavar="[TEXT]...", help="Texts, or - for the lines of standard input.")
]
Input = Annotated[Path | None, typer.Option(help="A CSV, TSV, text, JSON, Parquet or Excel file of texts.")]
Output = Annotated[Path | None, typer.Option(help="Its copy to write: .xlsx, .csv, .tsv, .txt, .jsonl or .parquet.")]
Prefix = Annotated[str | None, typer.Option(help="What the added columns' names start with, such as new_.")]


def given(**values: Any) -> dict[str, Any]:
    """The options that the user passed. One that may be repeated and was not is its only value."""
    single = {
        name: value[0] if isinstance(value, list) and len(value) == 1 else value for name, value in values.items()
    }
    return {name: value for name, value in single.items() if value is not None}
