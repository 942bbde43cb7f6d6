"""`ksent predict`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hf_ksent.cli.options import Json, Model, Sheet, TextColumn
from hf_ksent.cli.printing import note, print_json, printable
from hf_ksent.cli.texts import read_texts
from hf_ksent.core.bundled import DEFAULT_MODEL
from hf_ksent.core.errors import KsentError

if TYPE_CHECKING:
    from hf_ksent.runtime.classifier import Classifier


def predict(
    texts: Annotated[
        list[str] | None, typer.Argument(metavar="[TEXT]...", help="Texts, or - for the lines of standard input.")
    ] = None,
    model: Model = DEFAULT_MODEL,
    input: Annotated[Path | None, typer.Option(help="A CSV, TSV, text, JSONL, Parquet or Excel file to label.")] = None,
    output: Annotated[
        Path | None, typer.Option(help="Its labelled copy: .xlsx, .csv, .tsv, .txt, .jsonl or .parquet.")
    ] = None,
    text_column: TextColumn = None,
    sheet: Sheet = None,
    threshold: Annotated[
        float | None, typer.Option(help="Label a text 'uncertain' when the confidence is below this, such as 0.9.")
    ] = None,
    explain: Annotated[bool, typer.Option("--explain", help="Add the words that decided.")] = False,
    backend: Annotated[
        str | None, typer.Option(help="onnx, torch or auto. By default onnx, unless --device or --explain needs torch.")
    ] = None,
    device: Annotated[str | None, typer.Option(help="Where torch runs, such as cuda. By default the CPU.")] = None,
    json: Json = False,
) -> None:
    """Label texts, or every row of a file."""
    if input is None:
        if any(option is not None for option in (output, text_column, sheet)):
            raise KsentError("--output, --text-column and --sheet are for labelling a file. Name it with --input.")
        if not texts:
            raise KsentError('There is nothing to label. Give a text ("정말 재밌어요"), - or --input FILE.')
        lines = read_texts(texts)
        _print_answers(_load(model, backend, device, explain), lines, threshold, explain, json)
        return
    if texts:
        raise KsentError("There are both texts and --input. Give one or the other.")
    if output is None:
        raise KsentError(f"--input needs a place for the labelled copy. Add: --output {input.stem}-labelled.xlsx")

    from hf_ksent.batch.labelling import check_paths, label_file

    check_paths(input, output)
    classifier = _load(model, backend, device, explain)
    summary = label_file(classifier, input, output, text_column, sheet, threshold, explain)
    if json:
        print_json({name: value for name, value in vars(summary).items() if value or name != "unreadable"})


def _load(model: str, backend: str | None, device: str | None, explain: bool) -> "Classifier":
    from hf_ksent.runtime.classifier import load, load_for_labelling

    if backend is None and not explain:  # explanations run in torch
        return load_for_labelling(model, device)
    return load(model, backend or "torch", device)


def _line(text: str, answer: dict[str, Any]) -> str:
    label = "|".join(answer.get("labels", [answer["label"]]))
    fields = [label, "" if answer["score"] is None else f"{answer['score']:.4f}", text]
    if "evidence" in answer:
        fields.append(", ".join(answer["evidence"]))
    return "\t".join(map(printable, fields))


def _print_answers(
    classifier: "Classifier", texts: list[str], threshold: float | None, explain: bool, json: bool
) -> None:
    from hf_ksent.batch.answers import answer_texts, caveats, check_threshold
    from hf_ksent.core.results import FLAGS

    check_threshold(threshold, classifier)
    answers = answer_texts(classifier, texts, threshold, explain)
    for text, answer in zip(texts, answers, strict=True):
        if json:
            print_json({"text": text, **answer})
        else:
            print(_line(text, answer))
    for caveat in caveats(*(sum(flag in answer for answer in answers) for flag in FLAGS)):
        note(caveat)
