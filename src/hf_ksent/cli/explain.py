"""`ksent explain`"""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hf_ksent.cli.options import Json, Model
from hf_ksent.cli.printing import note, print_json, printable
from hf_ksent.cli.texts import read_texts
from hf_ksent.core.bundled import DEFAULT_MODEL
from hf_ksent.core.errors import KsentError
from hf_ksent.core.files import staged

if TYPE_CHECKING:
    from hf_ksent.explaining.explanations import Explanation

SPANS_LISTED = 5


def explain(
    texts: Annotated[list[str], typer.Argument(metavar="TEXT...", help="Texts, or - for the lines of standard input.")],
    model: Model = DEFAULT_MODEL,
    method: Annotated[
        list[str] | None,
        typer.Option(help="lrp, integrated-gradients, occlusion, sensitivity, attention or all. Repeat it to compare."),
    ] = None,
    label: Annotated[str | None, typer.Option(help="The label to explain. By default, the predicted one.")] = None,
    tokens: Annotated[bool, typer.Option("--tokens", help="Weigh the model's tokens instead of words.")] = False,
    gold: Annotated[
        list[str] | None, typer.Option(help="The right label, to show: once for all the texts, or once for each.")
    ] = None,
    html: Annotated[Path | None, typer.Option(help="Also write the heatmaps to this page.", dir_okay=False)] = None,
    json: Json = False,
) -> None:
    """Show which words made the model answer as it did."""
    texts = read_texts(texts)
    if gold and len(gold) not in (1, len(texts)):
        raise KsentError(f"There are {len(gold)} --gold labels for {len(texts)} texts. Give one, or one for each text.")

    from hf_ksent.core.results import FLAGS
    from hf_ksent.explaining.explanations import available_methods
    from hf_ksent.explaining.heatmap import heatmap_page
    from hf_ksent.runtime.classifier import load

    classifier = load(model)
    if unknown := [name for name in gold or [] if name not in classifier.labels]:
        raise KsentError(f"This model has no label '{unknown[0]}'. Choose from: {', '.join(classifier.labels)}.")
    named: list[str | None] = [] if method else [None]  # None is the model's default
    for name in method or []:
        classifier.explain([], None if name == "all" else name, label)  # refuse a wrong name before any work
        named += available_methods(classifier.model) if name == "all" else [name]
    level = "token" if tokens else "word"
    rows = list(zip(*(classifier.explain(texts, name, label, level) for name in dict.fromkeys(named)), strict=True))
    predictions = classifier.predict(texts)
    flags = [{flag: True for flag in FLAGS if flag in prediction} for prediction in predictions]
    golds: list[str | None] = [gold[index % len(gold)] if gold else None for index in range(len(texts))]

    if html is not None:
        with staged(html) as draft:
            shown = [row for row, prediction in enumerate(predictions) if _refusal(prediction) is None]
            columns: Any = ([column[row] for row in shown] for column in (predictions, golds, rows))
            page = heatmap_page(f"Explanations from {Path(model).name or model}", *columns)
            draft.write_text(page, encoding="utf-8")
        note(f"Wrote {html}")
    for prediction, flagged, right, explanations in zip(predictions, flags, golds, rows, strict=True):
        if json:
            for explanation in explanations:
                print_json({"text": explanation.text, **explanation, **flagged, **({"gold": right} if right else {})})
        elif refusal := _refusal(prediction):
            print(refusal)
        else:
            _print_heatmaps(prediction, right, explanations)


def _refusal(prediction: dict[str, Any]) -> str | None:
    if "blank" in prediction:
        return "blank: there is nothing to explain"
    return "unreadable: the model did not learn this language" if "unreadable" in prediction else None


def _print_heatmaps(prediction: dict[str, Any], gold: str | None, explanations: tuple["Explanation", ...]) -> None:
    from hf_ksent.explaining.heatmap import heatmap_terminal

    facts = [f"{prediction['label']} {prediction['score']:.2f}"]
    if gold is not None:
        facts.append(f"gold: {gold}")
    if explanations[0]["label"] != prediction["label"]:
        facts.append(f"explained: {explanations[0]['label']} {explanations[0]['score']:.2f}")
    print(printable("   ".join(facts)))
    width = max(len(explanation["method"]) for explanation in explanations)
    colour = False if os.environ.get("NO_COLOR") else None  # None: only in a terminal
    for explanation in explanations:
        typer.echo(f"  {explanation['method']:{width}}  {heatmap_terminal(explanation)}", color=colour)
        if strongest := sorted(explanation["spans"], key=lambda span: -abs(span["weight"]))[:SPANS_LISTED]:
            print(" " * (width + 4) + printable("  ".join(f"{s['text']} {s['weight']:+.2f}" for s in strongest)))
