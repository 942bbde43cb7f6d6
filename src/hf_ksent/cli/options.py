"""Options that several commands share."""

from typing import Annotated, Literal

import typer

Model = Annotated[str, typer.Option(help="A bundled model's name, a folder or a Hub id.")]
ModelArgument = Annotated[str, typer.Argument(help="A bundled model's name, a folder or a Hub id.")]
Data = Annotated[str, typer.Option(help="nsmc, imdb, a folder of either, a table file or a Hub data set.")]
TextColumn = Annotated[str | None, typer.Option(help="The column of texts. Found by itself when that is clear.")]
LabelColumn = Annotated[str | None, typer.Option(help="The column of labels or stars. Found by itself when clear.")]
Labels = Annotated[
    Literal["auto", "classes", "stars", "multi-label", "regression"],
    typer.Option(help="How to read the label column."),
]
StarThreshold = Annotated[
    float | None, typer.Option(help="Stars above it are positive, below it negative, and on it left out.")
]
Sheet = Annotated[str | None, typer.Option(help="The sheet of a workbook.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
