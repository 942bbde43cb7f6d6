"""The source papers' tables. A run's `short` list is all that it changes in the recipe to fit two cores."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from hf_ksent.corpora.examples import Examples
from hf_ksent.corpora.sources import load_examples
from hf_ksent.evaluation.baselines import score_baselines
from reproduction.deletion import deletion_curves
from reproduction.experiments import NSMC, Data, Experiments, Run, mean, outcome, percent
from reproduction.records import Row

FOLDS = 10
VALIDATION = 0.04  # of NSMC's training split: the rows that the biLM and the vectors do not read either
FEW_VALIDATION_ROWS = f"data.validation={VALIDATION}"
# A short run needs a higher rate that falls to zero, where the papers kept a low one for many epochs.
FALLING_RATE = ["training.schedule=linear", "training.learning_rate=4e-3"]
SHORT_RUN = [*FALLING_RATE, "training.optimizer=muon", "training.warmup=0.03", "training.batch_size=250"]
SHORT_RUN += ["training.epochs=2", FEW_VALIDATION_ROWS]
SHORT_VECTORS = ["vectors.epochs=3", "vectors.workers=2"]
RAW_TEXT = ["data.raw=true", "data.raw_per_rating=0"]  # for the vocabulary and the vectors: none of its ratings is used
BILM = Run("bilm", "ksent-bilm", NSMC)


def textcnn(experiments: Experiments) -> Iterator[Row]:
    for name, kind in {"Whole words": "word", "Two-character prefixes": "prefix"}.items():
        runs = experiments.scores(Run(f"textcnn-{kind}", "paper/textcnn", NSMC, [f"tokenizer.kind={kind}"], SHORT_RUN))
        yield {"Tokens": name, "Vocabulary": f"{mean(runs, 'vocabulary'):,.0f}", **outcome(runs)}


@dataclass(frozen=True)
class Fold(Data):
    """MR has no test split, so each tenth of it is held out in turn."""

    number: int

    def _file(self, experiments: Experiments, held_out: bool) -> str:
        sentences = pd.read_parquet(experiments.path(self.train)).sample(frac=1, random_state=0)
        file = experiments.folder / "folds" / f"{self.number}-{'test' if held_out else 'train'}.parquet"
        file.parent.mkdir(parents=True, exist_ok=True)
        sentences[(np.arange(len(sentences)) % FOLDS == self.number) == held_out].to_parquet(file, index=False)
        return str(file)

    def training_file(self, experiments: Experiments) -> str:
        return self._file(experiments, held_out=False)

    def test_rows(self, experiments: Experiments) -> Examples:
        return load_examples(self._file(experiments, held_out=True), "test")


def kim_sentences(experiments: Experiments) -> Iterator[Row]:
    short = ["tokenizer.min_frequency=2", "training.patience=3"]
    trec = Data("sentences/trec-train.parquet", "sentences/trec-test.parquet")
    runs = experiments.scores(Run("kim-trec", "paper/kim-rand", trec, short=short))
    yield {"Data": "TREC", "Harvard NLP": "88.2", **outcome(runs, paper=91.2)}
    # Kim's Adadelta is still far from its best after five epochs, and there are ten folds to train.
    short = [*short, *FALLING_RATE, "training.optimizer=adamw", "training.learning_rate=3e-3", "training.epochs=3"]
    folds = [Fold("sentences/mr.parquet", "sentences/mr.parquet", number) for number in range(FOLDS)]
    scores = [experiments.scores(Run(f"kim-mr-{fold.number}", "paper/kim-rand", fold, short=short)) for fold in folds]
    keys = ("accuracy", "epochs", "cpu_seconds")
    runs = [{key: mean(of_one_seed, key) for key in keys} for of_one_seed in zip(*scores, strict=True)]
    yield {"Data": "MR, the mean of 10 folds", "Harvard NLP": "75.9", **outcome(runs, paper=76.1)}


KIM_ON_MR = {"rand": 76.1, "static": 81.0, "non-static": 81.5, "multichannel": 81.1}


def kim_run(variant: str) -> Run:
    # Korean words are too sparse for Kim's vocabulary.
    settings = ["tokenizer.kind=bpe", "tokenizer.vocab_size=12000", *RAW_TEXT]
    short = SHORT_RUN if variant == "rand" else SHORT_RUN + SHORT_VECTORS
    return Run(f"kim-{variant}", f"paper/kim-{variant}", NSMC, settings, short)


def kim_variants(experiments: Experiments) -> Iterator[Row]:
    for variant, published in KIM_ON_MR.items():
        runs = experiments.scores(kim_run(variant))
        yield {"Variant": f"`{variant}`", "Paper, on MR": f"{published:.1f}", **outcome(runs)}


def bilstm_run(data: str, attention: bool) -> Run:
    small = ["training.batch_size=64", "training.epochs=1", "model.embedding_size=100", "tokenizer.min_frequency=5"]
    short = [*SHORT_RUN, *SHORT_VECTORS, *([*small, "vectors.epochs=2"] if data == "imdb" else [])]
    name = f"bilstm-{data}{'-attention' * attention}"
    return Run(name, f"paper/bilstm-{data}", Data(data, data), [f"model.attention={attention}"], short)


def _bilstm_runs() -> Iterator[tuple[Row, Run]]:
    for data in ("nsmc", "imdb"):
        for attention in (False, True):
            yield {"Data": data.upper(), "Attention": "With" if attention else "Without"}, bilstm_run(data, attention)


def bilstm(experiments: Experiments) -> Iterator[Row]:
    for row, run in _bilstm_runs():
        yield row | outcome(experiments.scores(run))


def _curves(experiments: Experiments, run: Run) -> Row:
    rows = 1000 if run.data.test == "imdb" and not experiments.full else None  # its reviews are 12 times as long

    def measure(model: Path) -> Row:
        test = run.data.test_rows(experiments)
        sample = test.take(np.random.default_rng(0).permutation(len(test))[:rows])
        return deletion_curves(model, sample, experiments.folder / f"deletion-{run.name}.png")

    return experiments.measure(f"deletion-{run.name}", run, measure, test_rows=rows)


def deletion(experiments: Experiments) -> Iterator[Row]:
    for row, run in _bilstm_runs():
        results = [_curves(experiments, seeded) for seeded in experiments.each_seed(run, "deletion-")]
        for method in results[0]["accuracy"] if results else ():
            curve = np.mean([result["accuracy"][method] for result in results], axis=0)
            yield row | {"Deleted by": f"`{method}`"} | {str(count): percent(curve[count]) for count in (0, 1, 3, 5)}


PRETRAINED = "vectors.bigrams=true"
ELMO_ROWS = [
    ("Model 1", 84.59, 1, []),
    ("+ bigram RNN, random vectors", 87.27, 1, ["model.bigrams=rnn"]),
    ("+ bigram RNN, pretrained vectors", 87.36, 1, ["model.bigrams=rnn", PRETRAINED]),
    ("+ bigram CNN, pretrained vectors", 88.11, 1, ["model.bigrams=cnn", PRETRAINED]),
    ("+ bigram CNN, pretrained vectors, + trigrams", 87.21, 1, ["model.bigrams=cnn", PRETRAINED, "model.trigrams=cnn"]),
    ("Model 2", 89.02, 2, []),
    ("+ bigram RNN, pretrained vectors", 89.24, 2, ["model.bigrams=rnn", PRETRAINED]),
    ("+ bigram CNN, pretrained vectors", 89.07, 2, ["model.bigrams=cnn", PRETRAINED]),
]


def elmo_run(experiments: Experiments, number: int) -> Run:
    _, _, variant, settings = ELMO_ROWS[number - 1]
    settings = [*settings, *RAW_TEXT, FEW_VALIDATION_ROWS]
    # A short run of Model 1 takes the biLM's tokenizer, so that the two models read the same pieces.
    bilm = None if experiments.full and variant == 1 else experiments.bilm_folder or BILM
    return Run(f"elmo-{number}", f"paper/elmo-model{variant}", NSMC, settings, SHORT_RUN + SHORT_VECTORS, bilm=bilm)


def elmo(experiments: Experiments) -> Iterator[Row]:
    for number, (name, published, *_) in enumerate(ELMO_ROWS, start=1):
        yield {"Model": name, **outcome(experiments.scores(elmo_run(experiments, number)), published)}


BASELINES = {
    "bag-of-words": "Bag of words",
    "bag-of-words-tfidf": "Bag of words, TF-IDF",
    "bag-of-ngrams": "Bag of n-grams",
    "bag-of-ngrams-tfidf": "Bag of n-grams, TF-IDF",
    "bag-of-means": "Bag of means",
    "char-ngram-svm": "Character n-gram SVM (not in the paper)",
}


def charcnn_run(thesaurus: bool) -> Run:
    short = [*SHORT_RUN, "training.learning_rate=1.5e-3", "training.checks_per_epoch=2"]
    short += ["model.input_length=123", "tokenizer.max_length=123", "model.init_std=0.03"]
    files = {"augment.thesaurus": "thesaurus/wn-wikt-kor.tab"} if thesaurus else {}
    return Run("charcnn" + "-thesaurus" * thesaurus, "paper/charcnn-small", NSMC, short=short, files=files)


def _baselines(experiments: Experiments, validation: float) -> Row:
    train, _ = load_examples(experiments.path("nsmc"), "train").split(validation, seed=0)  # the networks' rows
    return {name: scores["accuracy"] for name, scores in score_baselines(train, NSMC.test_rows(experiments)).items()}


def charcnn(experiments: Experiments) -> Iterator[Row]:
    for thesaurus in (False, True):
        name = "CharCNN, small" + ", with the thesaurus" * thesaurus
        yield {"Model": name, **outcome(experiments.scores(charcnn_run(thesaurus)))}
    validation = 0.1 if experiments.full else VALIDATION
    measure = partial(_baselines, experiments, validation)
    accuracies = experiments.remember("baselines", {"validation": validation}, ["nsmc"], measure)
    for key, name in BASELINES.items():
        yield {"Model": name, "Ours": percent(accuracies[key])}
