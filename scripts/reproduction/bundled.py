"""Measurements of the bundled models. They go into each model's evaluation.json, which the cards are written from."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from benchmarks.provenance import bundled_folder
from sklearn.metrics import balanced_accuracy_score

import hf_ksent
from hf_ksent.core.bundled import NSMC_MODELS
from hf_ksent.corpora.examples import Examples
from hf_ksent.corpora.sources import load_examples
from hf_ksent.evaluation.baselines import svm_scores
from hf_ksent.evaluation.faithfulness import measure_faithfulness
from hf_ksent.evaluation.measuring import evaluate_model
from hf_ksent.evaluation.other_domains import joined_reviews, kote_polarity
from reproduction.experiments import NSMC, Experiments, percent
from reproduction.records import Row

FAITHFULNESS_ROWS = 1000
JOINED_ROWS, REVIEWS_PER_TEXT = 2000, 7
KOTE = "kote/test.tsv"
OTHER_SETS = {"kote-polarity": "KOTE comments", "nsmc-joined": "Seven joined reviews"}


def nsmc_entry(experiments: Experiments, name: str) -> Row:
    def measure() -> Row:
        return evaluate_model(hf_ksent.load(name), NSMC.test_rows(experiments), robustness=True)

    return experiments.evaluation(name, "nsmc", ["nsmc"], measure)


def megabytes(name: str) -> str:
    return f"{sum(file.stat().st_size for file in bundled_folder(name).iterdir()) / 1e6:.1f}"


def accuracy(experiments: Experiments) -> Iterator[Row]:
    for name in NSMC_MODELS:
        entry = nsmc_entry(experiments, name)
        low, high = entry["accuracy_interval"]
        yield {
            "Model": f"`{name}`",
            "Accuracy": percent(entry["accuracy"], 2),
            "95% interval": f"{percent(low)}–{percent(high)}",
            "No spaces": percent(entry["robustness"]["no-spaces"]),
            "One typo": percent(entry["robustness"]["typo"]),
            "Calibration error": f"{entry['calibration_error']:.3f}",
            "MB": megabytes(name),
        }


def coverage(experiments: Experiments) -> Iterator[Row]:
    """At each threshold: the share of reviews that get an answer, and the accuracy on those."""
    for name in NSMC_MODELS:
        points = nsmc_entry(experiments, name)["coverage"][1:]  # the first answers every review
        cells = {f"{p['threshold']:g}": f"{percent(p['coverage'])} / {percent(p['accuracy'])}" for p in points}
        yield {"Model": f"`{name}`", **cells}


def _with_faithfulness(experiments: Experiments, name: str) -> Row:
    classifier = hf_ksent.load(name)
    methods = ["lrp", "occlusion", "sensitivity"] + ["attention"] * classifier.model.encoder.has_attention
    methods += ["integrated-gradients"] * experiments.full  # fifty times the work of the others
    plot = experiments.folder / f"deletion-{name}.png"
    result = measure_faithfulness(classifier, NSMC.test_rows(experiments), methods, FAITHFULNESS_ROWS, plot)
    entry = nsmc_entry(experiments, name)  # the same answers show save_evaluation that the two belong together
    return {"rows": entry["rows"], "confusion": entry["confusion"], "faithfulness": result}


def faithfulness(experiments: Experiments) -> Iterator[Row]:
    for name in NSMC_MODELS:
        measure = partial(_with_faithfulness, experiments, name)
        result = experiments.evaluation(name, "nsmc", ["nsmc"], measure, faithfulness=FAITHFULNESS_ROWS)["faithfulness"]
        flips = {f"`{m}`": f"{percent(v['flip_rate'])} ({v['flip_ratio']:.1f}×)" for m, v in result["methods"].items()}
        yield {"Model": f"`{name}`", "Random": percent(result["random"]["flip_rate"]), **flips}


def _other_set(experiments: Experiments, key: str) -> Examples:
    if key == "kote-polarity":
        return kote_polarity(experiments.path(KOTE))
    return joined_reviews(NSMC.test_rows(experiments), REVIEWS_PER_TEXT, JOINED_ROWS, seed=0)


def _on_other_set(experiments: Experiments, name: str, key: str) -> Row:
    return evaluate_model(hf_ksent.load(name), _other_set(experiments, key))


def _svm_on_other_sets(experiments: Experiments) -> Row:
    train, sets = load_examples(experiments.path("nsmc"), "train"), [_other_set(experiments, key) for key in OTHER_SETS]
    answers = svm_scores(train, [text for examples in sets for text in examples.texts]).argmax(axis=1)
    parts = np.split(answers, np.cumsum([len(examples) for examples in sets])[:-1])
    scores = [balanced_accuracy_score(examples.targets, part) for examples, part in zip(sets, parts, strict=True)]
    return dict(zip(OTHER_SETS, scores, strict=True))


def other_domains(experiments: Experiments) -> Iterator[Row]:
    data = ["nsmc", KOTE]
    for name in NSMC_MODELS:
        row = {"Model": f"`{name}`"}
        for key, heading in OTHER_SETS.items():
            entry = experiments.evaluation(name, key, data, partial(_on_other_set, experiments, name, key))
            row[heading] = percent(entry["balanced_accuracy"])
        yield row
    svm = experiments.remember("svm-other-domains", {}, data, partial(_svm_on_other_sets, experiments))
    yield {"Model": "Character n-gram SVM", **{heading: percent(svm[key]) for key, heading in OTHER_SETS.items()}}
