"""`ksent evaluate`: score a model on labelled data."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from hf_ksent.cli.options import (
    Data,
    Delimiter,
    Encoding,
    HeaderRow,
    Json,
    LabelColumn,
    Labels,
    ModelArgument,
    Sheet,
    StarThreshold,
    TextColumn,
)
from hf_ksent.cli.printing import note, print_json
from hf_ksent.core.bundled import BUNDLED_MODELS
from hf_ksent.core.errors import KsentError


def evaluate(
    model: ModelArgument,
    data: Data,
    split: Annotated[
        Literal["test", "validation"], typer.Option(help="validation: the rows that this model's training held out.")
    ] = "test",
    baselines: Annotated[bool, typer.Option("--baselines", help="Also train and score linear models.")] = False,
    train_data: Annotated[
        str | None, typer.Option(help="What the baselines train on, if --data has no training split.")
    ] = None,
    robustness: Annotated[
        bool, typer.Option("--robustness", help="Also score without spaces, with typos and on the behaviour suite.")
    ] = False,
    faithfulness: Annotated[
        bool, typer.Option("--faithfulness", help="Also measure how far the explanations can be trusted.")
    ] = False,
    plot: Annotated[Path | None, typer.Option(help="An image file for the curves of --faithfulness.")] = None,
    mistakes: Annotated[
        Path | None, typer.Option(help="A new table file for the rows that the model gets wrong, the surest first.")
    ] = None,
    backend: Annotated[Literal["torch", "onnx"], typer.Option(help="What runs the model.")] = "torch",
    text_column: TextColumn = None,
    label_column: LabelColumn = None,
    sheet: Sheet = None,
    delimiter: Delimiter = None,
    encoding: Encoding = None,
    header_row: HeaderRow = None,
    labels: Labels = "auto",
    star_threshold: StarThreshold = None,
    save: Annotated[bool, typer.Option("--save", help="Add the result to the model's evaluation.json.")] = False,
    name: Annotated[str | None, typer.Option(help="What to call the data, in place of its file name.")] = None,
    as_json: Json = False,
) -> None:
    """Score a model on labelled data: accuracy, macro-F1, confusion matrix and calibration."""
    if plot and not faithfulness:
        raise KsentError("--plot draws the curves of --faithfulness. Pass both.")
    if train_data and not baselines:
        raise KsentError("--train-data is what --baselines train on. Pass both.")

    from hf_ksent.evaluation.records import read_record, save_evaluation
    from hf_ksent.evaluation.splits import LEARNT_VALIDATION, data_name, has_learnt_validation, load_splits
    from hf_ksent.runtime.classifier import load
    from hf_ksent.runtime.locating import model_folder
    from hf_ksent.tables.labels import LabelOptions
    from hf_ksent.tables.writing import check_format, write_table

    if mistakes:
        check_format(mistakes)
        if mistakes.exists():  # it may be the data, or hold labels that the user has mended
            raise KsentError(f"{mistakes} already exists. Give --mistakes a new name, or delete that file.")
    folder = model_folder(model)
    if save:  # refuse before the slow work
        if model not in BUNDLED_MODELS and not Path(model).expanduser().is_dir():
            raise KsentError(f"--save writes to a model's folder, but {model} is on the Hub. Use --json instead.")
        read_record(folder / "evaluation.json")
        if split == "validation" and has_learnt_validation(folder):
            raise KsentError(f"--save would put scores that are too high on the model's card. {LEARNT_VALIDATION}")
    classifier = load(model, backend=backend)
    options = LabelOptions(text_column, label_column, sheet, labels, star_threshold, delimiter, encoding, header_row)
    scored, train = load_splits(classifier, folder, data, split, options, baselines, train_data)

    from hf_ksent.cli.evaluation_tables import print_evaluation
    from hf_ksent.evaluation.measuring import evaluate_model
    from hf_ksent.evaluation.mistakes import find_mistakes

    entry = evaluate_model(
        classifier, scored, baseline_data=train, robustness=robustness, faithfulness=faithfulness, plot=plot
    )
    name = name or data_name(data, split)
    if as_json:
        print_json(entry)
    else:
        print_evaluation(model, name, entry)
    if mistakes:
        table = find_mistakes(classifier, scored)
        write_table(table, mistakes)
        note(f"Wrote {table.size:,} wrong row(s) to {mistakes}.")
    if save:
        note(f"Saved as '{name}' in {save_evaluation(folder, name, entry)}.")
