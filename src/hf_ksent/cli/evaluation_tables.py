"""An entry of evaluation.json, as tables in a terminal."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from rich.cells import cell_len

from hf_ksent.cli.printing import printable

Table = list[Sequence[Any]]  # the first row is the heading

TITLES = {
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
    "macro_f1": "Macro-F1",
    "micro_f1": "Micro-F1",
    "exact_match": "Exact match",
    "calibration_error": "Calibration error",
    "mse": "Mean squared error",
    "mae": "Mean absolute error",
    "r2": "R squared",
    "pearson": "Pearson",
    "spearman": "Spearman",
}
PERCENTAGES = {"accuracy", "balanced_accuracy", "macro_f1", "micro_f1", "exact_match"}
MAX_CONFUSION_LABELS = 12  # more do not fit a terminal; --json has them all


def _number(metric: str, value: float | None) -> str:
    return "undefined" if value is None else f"{value:.2%}" if metric in PERCENTAGES else f"{value:.4f}"


def _percentages(values: Iterable[float]) -> list[str]:
    return [f"{value:.2%}" for value in values]


def _summary(entry: dict[str, Any]) -> Table:
    rows = [[title, _number(metric, entry[metric])] for metric, title in TITLES.items() if metric in entry]
    if "accuracy_interval" in entry:
        rows.insert(1, ["  95% interval", " to ".join(_percentages(entry["accuracy_interval"]))])
    return [*rows]


def _classification(entry: dict[str, Any]) -> Iterator[Table]:
    labels = entry["labels"]
    if "exact_match" not in entry and len(labels) <= MAX_CONFUSION_LABELS:
        rows = [[label, *counts] for label, counts in zip(labels, entry["confusion"], strict=True)]
        yield [["True \\ predicted", *labels], *rows]
    yield [
        ["Label", "Rows", "Precision", "Recall", "F1"],
        *(
            [label, row["rows"], *_percentages([row["precision"], row["recall"], row["f1"]])]
            for label, row in entry["per_label"].items()
        ),
    ]
    yield [
        ["Confidence from", "Coverage", "Accuracy"],
        *([f"{row['threshold']:.2f}", *_percentages([row["coverage"], row["accuracy"]])] for row in entry["coverage"]),
    ]


def _faithfulness(result: dict[str, Any]) -> Table:
    curves = {name: (row["most_relevant_first"], row["flip_rate"]) for name, row in result["methods"].items()}
    curves["random"] = (result["random"]["accuracy"], result["random"]["flip_rate"])
    return [
        [f"Accuracy without top {result['level']}s", *result["deleted"], "Flipped"],
        *(
            [name, *(f"{value:.1%}" for value in curve), "undefined" if flips is None else f"{flips:.1%}"]
            for name, (curve, flips) in curves.items()
        ),
    ]


def _tables(model: str, entry: dict[str, Any]) -> Iterator[Table]:
    metrics = ["accuracy", "balanced_accuracy", "macro_f1"] if "accuracy" in entry else ["mse", "mae", "r2"]
    yield _summary(entry)
    if "accuracy" in entry:
        yield from _classification(entry)
    if "robustness" in entry:
        main = metrics[0]
        variants = {"as written": entry[main], **entry["robustness"]}
        yield [["Text", TITLES[main]], *([name, _number(main, value)] for name, value in variants.items())]
    if "behaviours" in entry:
        yield [["Behaviour", "Passed"], *([name, f"{rate:.0%}"] for name, rate in entry["behaviours"].items())]
    if "faithfulness" in entry:
        yield _faithfulness(entry["faithfulness"])
    if "baselines" in entry:
        rivals = [(model, entry), *entry["baselines"].items()]
        yield [
            ["Model", *(TITLES[metric] for metric in metrics)],
            *([name, *(_number(metric, scores[metric]) for metric in metrics)] for name, scores in rivals),
        ]


def _lines(table: Table) -> Iterator[str]:
    """Names to the left and numbers to the right, counting Hangul as two columns."""
    rows = [[printable(str(cell)) for cell in row] for row in table]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    for name, *cells in rows:
        numbers = (" " * (width - cell_len(cell)) + cell for cell, width in zip(cells, widths[1:], strict=True))
        yield "  ".join([name + " " * (widths[0] - cell_len(name)), *numbers])


def print_evaluation(model: str, data: str, entry: dict[str, Any]) -> None:
    print(printable(f"{model} on {data}: {entry['rows']:,} rows"))
    for table in _tables(model, entry):
        print("", *_lines(table), sep="\n")
