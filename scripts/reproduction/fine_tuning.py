"""Fine-tuning with the defaults against the character n-gram SVM, on small samples of five tasks."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np

from hf_ksent.core.files import staged
from hf_ksent.core.labels import MULTI_LABEL
from hf_ksent.corpora.examples import Examples
from hf_ksent.corpora.sources import load_examples
from hf_ksent.evaluation.baselines import score_svm
from hf_ksent.tables.labels import LabelOptions
from reproduction.experiments import FIGURES, Data, Experiments, Run, mean, percent, spread
from reproduction.records import Row

SIZES, SEEDS = (300, 3000), (0, 1, 2)
TASKS = {  # a heading, the training split, the test split, the label column and how to read it
    "hate-speech": ("Hate speech, 3 classes", "hate-speech/train.tsv", "hate-speech/dev.tsv", "hate", "auto"),
    "kote": ("KOTE, 44 emotions, multi-label", "kote/val.tsv", "kote/test.tsv", None, "auto"),
    "trec": (
        "TREC, 6 classes, English",
        "sentences/trec-train.parquet",
        "sentences/trec-test.parquet",
        None,
        "classes",
    ),
    "shop-stars": ("Shop stars, 4 classes", "naver-shopping:bab2min", "naver-shopping:bab2min", None, "classes"),
    "games": ("Game reviews, 2 classes", "steam:bab2min", "steam:bab2min", None, "auto"),
}
SEEN_TASKS = ("shop-stars", "games")  # ksent-textcnn learnt from their training splits
_load = cache(load_examples)


@dataclass(frozen=True)
class Sample(Data):
    """Some rows of a task's training split."""

    label_column: str | None
    labels: str
    size: int
    seed: int
    suffix = ""  # of its records' names

    @property
    def options(self) -> LabelOptions:
        return LabelOptions(label_column=self.label_column, labels=self.labels)

    def _shuffled(self, experiments: Experiments, rows: slice) -> Examples:
        every = _load(experiments.path(self.train), "train", self.options)
        return every.take(np.random.default_rng(self.seed).permutation(len(every))[rows])

    def training_rows(self, experiments: Experiments) -> Examples:
        return self._shuffled(experiments, slice(self.size))

    def training_file(self, experiments: Experiments) -> str:
        rows, file = self.training_rows(experiments), experiments.folder / "sample.jsonl"
        labels, several = np.array(rows.labels), rows.problem_type == MULTI_LABEL
        cells = ["|".join(labels[target > 0]) if several else labels[target] for target in rows.targets]
        with staged(file) as draft:
            lines = (json.dumps({"text": text, "label": cell}) for text, cell in zip(rows.texts, cells, strict=True))
            draft.write_text("\n".join(lines), encoding="utf-8")
        return str(file)

    def test_rows(self, experiments: Experiments) -> Examples:
        return _load(experiments.path(self.test), "test", self.options)


class OtherRows(Sample):
    """Scored on the rest of the training split, which is many times larger than a small test split."""

    suffix = "-other-rows"

    def test_rows(self, experiments: Experiments) -> Examples:
        return self._shuffled(experiments, slice(self.size, None))


def _svm(experiments: Experiments, name: str, sample: Sample) -> Row:
    def measure() -> Row:
        scores = score_svm(sample.training_rows(experiments), sample.test_rows(experiments))
        return {key: scores[key] for key in FIGURES}

    return experiments.remember(name, {"rows": repr(sample)}, [sample.train, sample.test], measure)


def _row(
    experiments: Experiments, init: str, task: str, size: int, seeds: Sequence[int], kind: type = Sample
) -> tuple[Row, float]:
    """For each seed, both models learn the same sample of the training split. Returns the mean gain too."""
    heading, *splits = TASKS[task]
    ours, theirs = [], []
    name = f"{task}-{size}{kind.suffix}"
    for seed in experiments.seeds or seeds:
        sample = kind(*splits, size, seed)
        run = Run(f"fine-tuning/{init}-{name}", "fine-tune", sample, [f"init={init}"])
        ours.append(experiments.score(run.seeded(seed)))
        theirs.append(_svm(experiments, f"fine-tuning/svm-{name}-seed{seed}", sample))
    gains = [own["macro_f1"] - svm["macro_f1"] for own, svm in zip(ours, theirs, strict=True)]
    row = {
        "Task": heading,
        "Scored rows": f"{ours[0]['rows']:,}",
        "Training rows": f"{size:,}",
        "Macro-F1": percent(mean(ours, "macro_f1")),
        "SVM": percent(mean(theirs, "macro_f1")),
        "Gain": f"{100 * np.mean(gains):+.1f}{spread(gains)}",
        "Accuracy": percent(mean(ours, "accuracy")),
        "SVM's accuracy": percent(mean(theirs, "accuracy")),
        "CPU seconds": f"{mean(ours, 'cpu_seconds'):.0f}",
    }
    return row, float(np.mean(gains))


def from_textcnn(experiments: Experiments) -> Iterator[Row]:
    gains = {}
    for task, size in product(TASKS, SIZES):
        row, gains[task, size] = _row(experiments, "ksent-textcnn", task, size, SEEDS)
        yield row
    unseen = [gain for (task, _), gain in gains.items() if task not in SEEN_TASKS]
    for heading, own in {"Mean": list(gains.values()), "Mean without shops and games": unseen}.items():
        yield {"Task": heading, "Gain": f"{100 * np.mean(own):+.1f}"}


def on_other_rows(experiments: Experiments) -> Iterator[Row]:
    for task in ("hate-speech", "trec"):
        yield _row(experiments, "ksent-textcnn", task, SIZES[-1], SEEDS, OtherRows)[0]


def from_elmo(experiments: Experiments) -> Iterator[Row]:
    """One run, since it takes as long as six of the TextCNN's."""
    yield _row(experiments, "ksent-elmo-bigru", "hate-speech", SIZES[-1], SEEDS[:1])[0]
