"""Measurements of the bundled models. They go into each model's evaluation.json, which the cards are written from."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sklearn.metrics import balanced_accuracy_score

import hf_ksent
from hf_ksent.core.bundled import NSMC_MODELS
from hf_ksent.corpora.examples import Examples
from hf_ksent.corpora.sources import load_examples
from hf_ksent.evaluation.baselines import svm_scores
from hf_ksent.evaluation.faithfulness import measure_faithfulness
from hf_ksent.evaluation.measuring import evaluate_model
from hf_ksent.evaluation.other_domains import joined_reviews, kote_polarity
from hf_ksent.evaluation.records import save_evaluation
from reproduction.experiments import Experiments, Row, budget, percent

FAITHFULNESS_ROWS = 1000
JOINED_ROWS, REVIEWS_PER_TEXT = 2000, 7


def _folder(name: str) -> Path:
    return Path(hf_ksent.pretrained_path(name))


def _nsmc_entry(experiments: Experiments, name: str) -> Row:
    test = load_examples(experiments.data("nsmc"), "test")
    return experiments.remember(f"{name}-nsmc", lambda: evaluate_model(hf_ksent.load(name), test, robustness=True))


def accuracy(experiments: Experiments) -> Iterator[Row]:
    for name in NSMC_MODELS:
        entry = _nsmc_entry(experiments, name)
        save_evaluation(_folder(name), "nsmc", entry)
        low, high = entry["accuracy_interval"]
        yield {
            "Model": f"`{name}`",
            "Accuracy": f"{100 * entry['accuracy']:.2f}",
            "95% interval": f"{percent(low)}–{percent(high)}",
            "No spaces": percent(entry["robustness"]["no-spaces"]),
            "One typo": percent(entry["robustness"]["typo"]),
            "Calibration error": f"{entry['calibration_error']:.3f}",
            "MB": f"{sum(file.stat().st_size for file in _folder(name).iterdir()) / 1e6:.1f}",
            "Training": budget(_folder(name)).split(", ")[-1],
        }


def coverage(experiments: Experiments) -> Iterator[Row]:
    """At each threshold: the share of reviews that get an answer, and the accuracy on those."""
    for name in NSMC_MODELS:
        points = _nsmc_entry(experiments, name)["coverage"]
        cells = {f"≥ {p['threshold']:g}": f"{percent(p['coverage'])} / {percent(p['accuracy'])}" for p in points}
        yield {"Model": f"`{name}`", **cells}


def _faithfulness(experiments: Experiments, name: str) -> Row:
    test = load_examples(experiments.data("nsmc"), "test")
    classifier = hf_ksent.load(name)
    methods = ["lrp", "occlusion", "sensitivity"] + ["attention"] * classifier.model.encoder.has_attention
    methods += ["integrated-gradients"] * experiments.full  # fifty times the work of the others
    plot = experiments.folder / f"deletion-{name}.png"
    return experiments.remember(
        plot.stem, lambda: measure_faithfulness(classifier, test, methods, FAITHFULNESS_ROWS, plot)
    )


def faithfulness(experiments: Experiments) -> Iterator[Row]:
    for name in NSMC_MODELS:
        result = _faithfulness(experiments, name)
        save_evaluation(_folder(name), "nsmc", _nsmc_entry(experiments, name) | {"faithfulness": result})
        flips = {m: f"{percent(v['flip_rate'])} ({v['flip_ratio']:.1f}×)" for m, v in result["methods"].items()}
        default = result["default_method"]
        yield {"Model": f"`{name}`", "Default": default, "random": percent(result["random"]["flip_rate"]), **flips}


def other_domains(experiments: Experiments) -> Iterator[Row]:
    nsmc = experiments.data("nsmc")
    sets = {
        "kote-polarity": kote_polarity(experiments.data("kote/test.tsv")),
        "nsmc-joined": joined_reviews(load_examples(nsmc, "test"), REVIEWS_PER_TEXT, JOINED_ROWS, seed=0),
    }
    for name in NSMC_MODELS:
        classifier = hf_ksent.load(name)
        entries = {key: evaluate_model(classifier, examples) for key, examples in sets.items()}
        for key, entry in entries.items():
            save_evaluation(_folder(name), key, entry)
        yield {"Model": f"`{name}`", **{key: percent(entry["balanced_accuracy"]) for key, entry in entries.items()}}
    svm = experiments.remember(
        "svm-other-domains", lambda: _svm_balanced_accuracies(load_examples(nsmc, "train"), sets)
    )
    yield {"Model": "character n-gram SVM", **{key: percent(accuracy) for key, accuracy in svm.items()}}


def _svm_balanced_accuracies(train: Examples, sets: dict[str, Examples]) -> Row:
    answers = svm_scores(train, [text for examples in sets.values() for text in examples.texts]).argmax(axis=1)
    parts = np.split(answers, np.cumsum([len(examples) for examples in sets.values()])[:-1])
    return {key: balanced_accuracy_score(sets[key].targets, part) for key, part in zip(sets, parts, strict=True)}
