"""Deletion tests: an explanation is faithful if the answer hangs on the words that it ranks first."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from hf_ksent.core.errors import KsentError
from hf_ksent.core.files import staged
from hf_ksent.core.labels import SINGLE_LABEL
from hf_ksent.corpora.examples import Examples
from hf_ksent.evaluation.alignment import align
from hf_ksent.runtime.classifier import Classifier

LONG_TEXT_WORDS = 8
FLIP_DELETIONS = 3
RANDOM_DRAWS = 5  # the flip ratio divides by the random rate, so that has to be steady
SEED = 0
# Okabe and Ito's colours, which colour-blind readers tell apart, each with a marker of its own.
LINES = [("#0072b2", "o"), ("#e69f00", "s"), ("#009e73", "^"), ("#d55e00", "D"), ("#cc79a7", "v")]

Span = dict[str, Any]


def delete_spans(text: str, spans: Sequence[Span]) -> str:
    """`text` without the spans, and with single spaces between the words that are left."""
    for span in sorted(spans, key=lambda span: span["start"], reverse=True):
        text = text[: span["start"]] + text[span["end"] :]
    return " ".join(text.split())


class _Trial:
    """A seeded sample of the examples, long texts first, and the model's answers before anything is deleted."""

    def __init__(self, classifier: Classifier, examples: Examples, rows: int, deletions: int) -> None:
        long = np.array([len(text.split()) >= LONG_TEXT_WORDS for text in examples.texts])
        order = np.random.default_rng(SEED).permutation(len(examples))
        chosen = order[np.argsort(~long[order], kind="stable")[:rows]]
        self.classifier, self.deletions = classifier, deletions
        self.examples, self.long = examples.take(chosen), long[chosen]
        self.answers = classifier.logits(self.examples.texts).argmax(axis=1)

    def answers_without(self, rankings: list[list[Span]]) -> np.ndarray:
        """(deletions + 1, rows): the answers once each text's first 0, 1, 2... spans are gone."""
        answers = [self.answers]
        for count in range(1, self.deletions + 1):
            pairs = zip(self.examples.texts, rankings, strict=True)
            answers.append(
                self.classifier.logits([delete_spans(text, spans[:count]) for text, spans in pairs]).argmax(1)
            )
        return np.stack(answers)

    def accuracies(self, answers: np.ndarray) -> np.ndarray:
        return (answers == self.examples.targets).mean(axis=-1)

    def flip_rate(self, answers: np.ndarray) -> float | None:
        flipped = (answers[..., FLIP_DELETIONS, :] != self.answers)[..., self.long]
        return float(flipped.mean()) if flipped.size else None


def measure_faithfulness(
    classifier: Classifier,
    examples: Examples,
    methods: Sequence[str] | None = None,
    rows: int = 1000,
    plot: Path | None = None,
    level: str = "word",
    deletions: int = 5,
) -> dict[str, Any]:
    """Accuracy against the number of deleted spans, for each method (by default all the model has) and at random.

    `flip_rate` is the share of the long texts whose answer changes without their top three spans, and `flip_ratio`
    divides it by that of three random spans. Either is None where there is nothing to divide by.
    """
    from hf_ksent.explaining.explanations import available_methods

    if classifier.problem_type != SINGLE_LABEL:
        raise KsentError("Deletion curves count changed answers, so they need a single-label model. Leave them out.")
    if min(rows, len(examples)) < 1 or deletions < FLIP_DELETIONS:
        raise KsentError(
            f"Cannot delete {deletions} spans from {min(rows, len(examples))} rows: "
            f"give at least one row and {FLIP_DELETIONS} deletions."
        )
    trial = _Trial(classifier, align(examples, classifier.labels, SINGLE_LABEL), rows, deletions)
    texts = trial.examples.texts
    # This pass gives the spans to draw from, and warms the model up for the timed ones.
    default = classifier.explain(texts, level=level)
    rng = np.random.default_rng(SEED)
    at_random = np.stack(
        [
            trial.answers_without([list(rng.permutation(explanation["spans"])) for explanation in default])
            for _ in range(RANDOM_DRAWS)
        ]
    )  # (draws, deletions + 1, rows)
    random_flips = trial.flip_rate(at_random)

    measured = {}
    for method in methods or available_methods(classifier.model):
        started = time.perf_counter()
        explanations = classifier.explain(texts, method=method, level=level)
        seconds = time.perf_counter() - started
        rankings = [sorted(explanation["spans"], key=lambda span: -span["weight"]) for explanation in explanations]
        most, least = trial.answers_without(rankings), trial.answers_without([spans[::-1] for spans in rankings])
        flips = trial.flip_rate(most)
        measured[method] = {
            "most_relevant_first": trial.accuracies(most).tolist(),
            "least_relevant_first": trial.accuracies(least).tolist(),
            "flip_rate": flips,
            "flip_ratio": flips / random_flips if flips is not None and random_flips else None,
            "texts_per_second": len(texts) / seconds,
        }
    result = {
        "rows": len(texts),
        "long_rows": int(trial.long.sum()),
        "level": level,
        "default_method": default[0]["method"],
        "deleted": list(range(deletions + 1)),
        "random": {"accuracy": trial.accuracies(at_random).mean(axis=0).tolist(), "flip_rate": random_flips},
        "methods": measured,
    }
    if plot is not None:
        plot_deletion_curves(result, Path(plot))
    return result


def plot_deletion_curves(result: dict[str, Any], path: Path) -> None:
    """Draw what `measure_faithfulness` returned, in the format that the path's suffix names."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(10, 4), dpi=120, layout="constrained")
    if path.suffix[1:].lower() not in figure.canvas.get_supported_filetypes():
        raise KsentError(f"Cannot draw a plot as '{path.name}'. End its name in .png, .svg or .pdf.")
    titles = {
        "most_relevant_first": "Most relevant first (lower is better)",
        "least_relevant_first": "Least relevant first (higher is better)",
    }
    titles = {order: title for order, title in titles.items() if order in next(iter(result["methods"].values()))}
    deleted, panels = result["deleted"], figure.subplots(1, len(titles), sharey=True, squeeze=False)[0]
    for axes, (order, title) in zip(panels, titles.items(), strict=True):
        for (method, curves), (colour, marker) in zip(result["methods"].items(), LINES, strict=False):
            axes.plot(deleted, curves[order], color=colour, marker=marker, label=method)
        axes.plot(deleted, result["random"]["accuracy"], color="0.4", linestyle="--", label="random")
        axes.set(title=title, xlabel=f"Deleted {result['level']}s", xticks=deleted)
        axes.grid(alpha=0.3)
    panels[0].set_ylabel(f"Accuracy on {result['rows']:,} texts")
    figure.legend(handles=panels[0].get_lines(), loc="outside right center", frameon=False)
    with staged(path) as draft:
        figure.savefig(draft)
