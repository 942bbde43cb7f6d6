"""`ksent train`, which scripts/train.py runs too."""

from pathlib import Path
from typing import Annotated, Any

import typer

from hf_ksent.cli import options
from hf_ksent.cli.printing import printable
from hf_ksent.core.errors import KsentError

FINE_TUNING_RECIPE = "fine-tune"
SCORE_NAMES = {"before": "Before fine-tuning", "after": "This model", "svm": "Character n-gram SVM"}


def _print_models(title: str, scores: dict[str, Any]) -> None:
    print(title)
    for key, name in SCORE_NAMES.items():
        if key in scores:
            print(f"  {name:<22}" + "  ".join(f"{metric} {value:.4f}" for metric, value in scores[key].items()))


def _print_scores(record: dict[str, Any]) -> None:
    scores = {**record.get("compared", {}), "after": record["metrics"]}
    _print_models(f"On the {record['data']['rows']['validation']:,} validation rows:", scores)
    for name, metrics in record.get("by_source", {}).items():
        figures = "  ".join(f"{metric} {value:.4f}" for metric, value in metrics.items() if metric != "rows")
        print(f"    {printable(name):<20}{figures}  ({metrics['rows']:,} rows)")
    if folds := record.get("cross_validation"):
        _print_models(f"More reliably, cross-validated on {folds['rows']:,} rows:", folds)
    surest = folds or scores
    if "macro_f1" in surest.get("before", ()) and surest["after"]["macro_f1"] <= surest["before"]["macro_f1"]:
        print("On these rows it is no better than the model that it started from. Use that one, or add rows.")


def train(
    output: Annotated[Path, typer.Option(help="The folder for the model.")],
    arguments: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[RECIPE] [KEY=VALUE]...",
            help="A built-in recipe or a YAML file, then changes to it, such as training.epochs=2.",
        ),
    ] = None,
    data: Annotated[
        str | None, typer.Option(help="nsmc, imdb, a table file, a folder or a Hub id. A recipe may list more sources.")
    ] = None,
    init: Annotated[
        str | None, typer.Option(help="A model to fine-tune: a bundled name, a folder or a Hub id.")
    ] = None,
    text_column: options.TextColumn = None,
    label_column: options.LabelColumn = None,
    sheet: options.Sheet = None,
    delimiter: options.Delimiter = None,
    encoding: options.Encoding = None,
    header_row: options.HeaderRow = None,
    labels: options.Labels = "auto",
    star_threshold: options.StarThreshold = None,
    resume: Annotated[bool, typer.Option("--resume", help="Go on from the last checkpoint, if there is one.")] = False,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace a model or an unfinished run.")] = False,
) -> None:
    """Train a model from a recipe, or fine-tune one with --init."""
    from hf_ksent.training.recipe import load_recipe
    from hf_ksent.training.recipe_files import recipe_names

    overrides = list(arguments or [])
    if overrides and ("=" not in overrides[0] or Path(overrides[0]).is_file()):
        source = overrides.pop(0)
    elif init:
        source = FINE_TUNING_RECIPE
    else:
        raise KsentError(f"Name a recipe, or a model to fine-tune with --init. Recipes: {', '.join(recipe_names())}.")
    reading = {
        "text_column": text_column,
        "label_column": label_column,
        "sheet": sheet,
        "delimiter": delimiter,
        "encoding": encoding,
        "header_row": header_row,
        "labels": None if labels == "auto" else labels,  # the default must not undo the recipe's choice
        "star_threshold": star_threshold,
    }
    flags = {"data": options.given(**reading), **({"init": init} if init else {})}
    recipe = load_recipe(source, [*overrides, flags])

    from hf_ksent.training import run
    from hf_ksent.training.processes import is_main_process

    record = run.train(recipe, data, output, resume, overwrite)
    if is_main_process():
        _print_scores(record)
        print(f"Saved to {printable(str(output))}")
