"""Fine-tuning with the defaults against the character n-gram SVM, on small samples of five tasks."""

import json
import time
from collections.abc import Iterator
from functools import cache, partial
from typing import NamedTuple

import numpy as np

import hf_ksent
from hf_ksent.core.files import staged
from hf_ksent.core.labels import MULTI_LABEL
from hf_ksent.corpora.examples import Examples
from hf_ksent.corpora.sources import load_examples
from hf_ksent.evaluation.baselines import score_svm
from hf_ksent.evaluation.measuring import evaluate_model
from hf_ksent.tables.labels import LabelOptions
from reproduction.experiments import Experiments, Row, percent

SIZES, SEEDS = (300, 3000), (0, 1, 2)


class Task(NamedTuple):
    train: str  # a path in the data folder, which a set's name and a colon may come before
    test: str
    options: LabelOptions = LabelOptions(labels="classes")


TASKS = {
    "hate-speech": Task("hate-speech/train.tsv", "hate-speech/dev.tsv", LabelOptions(label_column="hate")),
    "kote": Task("kote/val.tsv", "kote/test.tsv", LabelOptions()),
    "trec": Task("sentences/trec-train.parquet", "sentences/trec-test.parquet"),
    "shop-stars": Task("naver-shopping:bab2min", "naver-shopping:bab2min"),
    "games": Task("steam:bab2min", "steam:bab2min", LabelOptions()),
}
_load = cache(load_examples)


def _split(experiments: Experiments, task: Task, split: str) -> Examples:
    name, colon, path = getattr(task, split).rpartition(":")
    return _load(name + colon + experiments.data(path), split, task.options)


def run(experiments: Experiments, init: str, task: str, size: int, seed: int) -> Row:
    """Both models learn the same seeded sample of the training split."""
    name, every = f"{init}-{task}-{size}-{seed}", _split(experiments, TASKS[task], "train")
    train, labels = every.take(np.random.default_rng(seed).permutation(len(every))[:size]), np.array(every.labels)
    several = train.problem_type == MULTI_LABEL
    cells = ["|".join(labels[target > 0]) if several else labels[target] for target in train.targets]
    file = experiments.folder / f"{name}.jsonl"
    with staged(file) as draft:
        lines = (json.dumps({"text": text, "label": cell}) for text, cell in zip(train.texts, cells, strict=True))
        draft.write_text("\n".join(lines), encoding="utf-8")
    started = time.process_time()
    model = experiments.train(name, "fine-tune", str(file), [f"init={init}", f"seed={seed}"])
    seconds, test = time.process_time() - started, _split(experiments, TASKS[task], "test")
    results = {"model": evaluate_model(hf_ksent.load(model), test), "svm": score_svm(train, test)}
    return {"seconds": seconds} | {
        f"{who} {metric}": result[metric] for who, result in results.items() for metric in ("macro_f1", "accuracy")
    }


def _row(experiments: Experiments, init: str, task: str, size: int, seeds: tuple[int, ...]) -> Row:
    runs = [
        experiments.remember(f"{init}-{task}-{size}-{seed}", partial(run, experiments, init, task, size, seed))
        for seed in seeds
    ]
    mean = {key: np.mean([each[key] for each in runs]) for key in runs[0]}
    return {
        "Task": task,
        "Rows": f"{size:,}",
        "Macro-F1": percent(mean["model macro_f1"]),
        "SVM": percent(mean["svm macro_f1"]),
        "Gain": f"{100 * (mean['model macro_f1'] - mean['svm macro_f1']):+.1f}",
        "Accuracy": percent(mean["model accuracy"]),
        "SVM's accuracy": percent(mean["svm accuracy"]),
        "CPU seconds": f"{mean['seconds']:.0f}",
    }


def from_textcnn(experiments: Experiments) -> Iterator[Row]:
    for task in TASKS:
        for size in SIZES:
            yield _row(experiments, "ksent-textcnn", task, size, SEEDS)


def from_elmo(experiments: Experiments) -> Iterator[Row]:
    """One run, since it takes as long as ten of the TextCNN's."""
    yield _row(experiments, "ksent-elmo-bigru", "hate-speech", SIZES[-1], SEEDS[:1])
