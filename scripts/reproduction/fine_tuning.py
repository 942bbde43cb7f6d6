"""Fine-tuning with the defaults against the character n-gram SVM, on small samples of five tasks."""

import json
import time
from collections.abc import Iterator
from functools import cache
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


def _sample(experiments: Experiments, task: str, size: int, seed: int) -> Examples:
    every = _split(experiments, TASKS[task], "train")
    return every.take(np.random.default_rng(seed).permutation(len(every))[:size])


def svm(experiments: Experiments, task: str, size: int, seed: int) -> Row:
    train, test = _sample(experiments, task, size, seed), _split(experiments, TASKS[task], "test")
    return experiments.remember(f"svm-{task}-{size}-{seed}", lambda: score_svm(train, test))


def fine_tuned(experiments: Experiments, init: str, task: str, size: int, seed: int) -> Row:
    name, train = f"{init}-{task}-{size}-{seed}", _sample(experiments, task, size, seed)

    def measure() -> Row:
        labels, several = np.array(train.labels), train.problem_type == MULTI_LABEL
        cells = ["|".join(labels[target > 0]) if several else labels[target] for target in train.targets]
        file = experiments.folder / f"{name}.jsonl"
        with staged(file) as draft:
            lines = (json.dumps({"text": text, "label": cell}) for text, cell in zip(train.texts, cells, strict=True))
            draft.write_text("\n".join(lines), encoding="utf-8")
        started = time.process_time()
        model = experiments.train(name, "fine-tune", str(file), [f"init={init}", f"seed={seed}"])
        spent = {"seconds": time.process_time() - started}
        return spent | evaluate_model(hf_ksent.load(model), _split(experiments, TASKS[task], "test"))

    return experiments.remember(name, measure)


def _mean(runs: list[Row], key: str) -> float:
    return float(np.mean([run[key] for run in runs]))


def _row(experiments: Experiments, init: str, task: str, size: int, seeds: tuple[int, ...]) -> Row:
    """For each seed, both models learn the same sample of the training split."""
    ours = [fine_tuned(experiments, init, task, size, seed) for seed in seeds]
    theirs = [svm(experiments, task, size, seed) for seed in seeds]
    return {
        "Task": task,
        "Rows": f"{size:,}",
        "Macro-F1": percent(_mean(ours, "macro_f1")),
        "SVM": percent(_mean(theirs, "macro_f1")),
        "Gain": f"{100 * (_mean(ours, 'macro_f1') - _mean(theirs, 'macro_f1')):+.1f}",
        "Accuracy": percent(_mean(ours, "accuracy")),
        "SVM's accuracy": percent(_mean(theirs, "accuracy")),
        "CPU seconds": f"{_mean(ours, 'seconds'):.0f}",
    }


def from_textcnn(experiments: Experiments) -> Iterator[Row]:
    for task in TASKS:
        for size in SIZES:
            yield _row(experiments, "ksent-textcnn", task, size, SEEDS)


def from_elmo(experiments: Experiments) -> Iterator[Row]:
    """One run, since it takes as long as six of the TextCNN's."""
    yield _row(experiments, "ksent-elmo-bigru", "hate-speech", SIZES[-1], SEEDS[:1])
