"""Markdown tables and the plot of accuracy against speed."""

from pathlib import Path
from typing import Any

from benchmarks.measuring import Row
from benchmarks.throughput import ELECTRA
from hf_ksent.core.files import staged

KOELECTRA_SMALL_ACCURACY = 89.36  # published at github.com/monologg/KoELECTRA
OURS, OTHERS = "#0072b2", "#d55e00"


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.2g}" if 0 < abs(value) < 0.01 else f"{value:.2f}"
    return "–" if value is None else f"{value:,}" if isinstance(value, int) else str(value)


def markdown_table(rows: list[Row]) -> str:
    rules = ["---" if isinstance(value, str) else "--:" for value in rows[0].values()]
    lines = [list(rows[0]), rules, *(map(_cell, row.values()) for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def plot_accuracy_against_speed(rows: list[Row], threads: int, path: Path) -> None:
    """Each model at its faster runtime, and the ELECTRA shape at both, with the accuracy published for that shape."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 4.2), dpi=110, layout="constrained")
    axes = figure.subplots()
    ours = {row["Model"] for row in rows if row["Runtime"].startswith("ONNX")} - {ELECTRA}
    for row in rows:
        name, accuracy, offset = row["Model"], row["Accuracy (%)"], 9
        same_model = [other for other in rows if other["Model"] == name]
        if name == ELECTRA:
            name, accuracy = f"KoELECTRA-small*\n{row['Runtime']}", KOELECTRA_SMALL_ACCURACY
            offset = -28 if row is same_model[0] else 9
        elif row is not max(same_model, key=lambda other: other["Texts/s"]):
            continue
        else:
            accuracy = max(same_model, key=lambda other: other["Texts"])["Accuracy (%)"]
        colour, marker = (OURS, "o") if name in ours else (OTHERS, "s")
        point = (row["Texts/s"], accuracy)
        axes.scatter(*point, s=60, color=colour, marker=marker, zorder=2)
        axes.annotate(name, point, (0, offset), textcoords="offset points", ha="center", color=colour, fontsize=9)
    axes.set(xscale="log", xlabel=f"Texts a second, raw text to label (threads: {threads})", ylabel="NSMC accuracy (%)")
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.margins(0.12, 0.2)
    axes.grid(alpha=0.3)
    axes.spines[["top", "right"]].set_visible(False)
    figure.supxlabel("* Its published accuracy; the speed of its shape with random weights.", fontsize=8, color="0.35")
    with staged(path) as draft:
        figure.savefig(draft)
