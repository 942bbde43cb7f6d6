"""`ksent predict`"""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from hf_ksent.cli import options
from hf_ksent.cli.printing import note, print_json, printable
from hf_ksent.cli.texts import check_source, read_texts
from hf_ksent.core.bundled import DEFAULT_MODEL

if TYPE_CHECKING:
    from hf_ksent.runtime.classifier import Classifier


def predict(
    texts: options.Texts = None,
    model: options.Model = DEFAULT_MODEL,
    input: options.Input = None,
    output: options.Output = None,
    prefix: options.Prefix = None,
    text_column: options.TextColumn = None,
    sheet: options.Sheet = None,
    delimiter: options.Delimiter = None,
    encoding: options.Encoding = None,
    header_row: options.HeaderRow = None,
    threshold: Annotated[
        float | None, typer.Option(help="Label a text 'uncertain' when the confidence is below this, such as 0.9.")
    ] = None,
    explain: Annotated[bool, typer.Option("--explain", help="Add the words that decided.")] = False,
    backend: Annotated[
        str | None, typer.Option(help="onnx, torch or auto. By default onnx, unless --device or --explain needs torch.")
    ] = None,
    device: Annotated[str | None, typer.Option(help="Where torch runs, such as cuda. By default the CPU.")] = None,
    json: options.Json = False,
) -> None:
    """Label texts, or every row of a file."""
    reading = options.given(
        text_column=text_column,
        sheet=sheet,
        delimiter=delimiter,
        encoding=encoding,
        header_row=header_row,
        prefix=prefix,
    )
    check_source(texts, input, output, reading, "labelled")
    if input is None or output is None:
        lines = read_texts(texts or [])
        _print_answers(_load(model, backend, device, explain), lines, threshold, explain, json)
        return

    from hf_ksent.batch.copies import check_paths
    from hf_ksent.batch.labelling import label_file

    check_paths(input, output)
    classifier = _load(model, backend, device, explain)
    summary = label_file(classifier, input, output, threshold=threshold, explain=explain, **reading)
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
