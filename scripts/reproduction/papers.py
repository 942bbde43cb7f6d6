"""The source papers' tables. Each `quick` list is all that a quick run changes in the recipe."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

import hf_ksent
from hf_ksent.corpora.sources import load_examples
from hf_ksent.evaluation.baselines import score_baselines
from hf_ksent.evaluation.faithfulness import measure_faithfulness
from hf_ksent.evaluation.records import read_record
from reproduction.experiments import Experiments, Row, budget, percent

FOLDS = 10
# A short run needs a higher rate that falls to zero, where the papers kept a low one for many epochs.
SHORT_RUN = ["training.schedule=linear", "training.learning_rate=4e-3"]
# Kim's Adadelta is still far from its best after five epochs.
SHORT_KIM_RUN = [*SHORT_RUN, "training.optimizer=adamw", "training.learning_rate=3e-3"]
FEW_VALIDATION_ROWS = "data.validation=0.01"
QUICK_VECTORS = ["vectors.epochs=5", "vectors.workers=2"]


def textcnn(experiments: Experiments) -> Iterator[Row]:
    nsmc = experiments.data("nsmc")
    quick = [*SHORT_RUN, FEW_VALIDATION_ROWS, "training.epochs=1", "training.batch_size=128"]
    for kind in ("word", "prefix"):
        model = experiments.train(f"textcnn-{kind}", "paper/textcnn", nsmc, [f"tokenizer.kind={kind}"], quick)
        vocabulary = read_record(model / "config.json")["vocab_size"]
        yield {"Tokens": kind, "Vocabulary": f"{vocabulary:,}", **experiments.outcome(model, nsmc)}


def _folds(experiments: Experiments) -> Iterator[Path]:
    """MR has no test split: a folder of train and test files for each of ten folds."""
    sentences = pd.read_parquet(experiments.data("sentences/mr.parquet")).sample(frac=1, random_state=0)
    for fold in range(FOLDS):
        folder, held_out = experiments.folder / "mr-folds" / str(fold), np.arange(len(sentences)) % FOLDS == fold
        folder.mkdir(parents=True, exist_ok=True)
        sentences[~held_out].to_parquet(folder / "train.parquet", index=False)
        sentences[held_out].to_parquet(folder / "test.parquet", index=False)
        yield folder


def kim_sentences(experiments: Experiments) -> Iterator[Row]:
    quick = ["tokenizer.min_frequency=2", "training.patience=3"]
    trec = experiments.train(
        "kim-trec", "paper/kim-rand", experiments.data("sentences/trec-train.parquet"), quick=quick
    )
    yield {"Data": "TREC", "Kim": 91.2, "Harvard NLP": 88.2} | experiments.outcome(
        trec, experiments.data("sentences/trec-test.parquet")
    )
    quick = [*quick, *SHORT_KIM_RUN, "training.epochs=3"]  # there are ten folds to train
    runs = {
        experiments.train(f"kim-mr-{fold.name}", "paper/kim-rand", str(fold), quick=quick): fold
        for fold in _folds(experiments)
    }
    accuracy = np.mean([experiments.score(model, str(fold))["accuracy"] for model, fold in runs.items()])
    yield {
        "Data": "MR, 10 folds",
        "Kim": 76.1,
        "Harvard NLP": 75.9,
        "Accuracy": percent(accuracy),
        "Budget": budget(*runs),
    }


def kim_variants(experiments: Experiments) -> Iterator[Row]:
    nsmc = experiments.data("nsmc")
    settings = ["tokenizer.kind=bpe", "tokenizer.vocab_size=8000"]  # Korean words are too sparse for Kim's vocabulary
    quick = [*SHORT_KIM_RUN, FEW_VALIDATION_ROWS, "data.max_rows=20000", "training.epochs=1"]
    for variant in ("rand", "static", "non-static", "multichannel"):
        vectors = [] if variant == "rand" else QUICK_VECTORS
        model = experiments.train(f"kim-{variant}", f"paper/kim-{variant}", nsmc, settings, quick + vectors)
        yield {"Variant": variant, **experiments.outcome(model, nsmc)}


def _bilstm(experiments: Experiments, data: str, attention: bool) -> Path:
    quick = [*SHORT_RUN, *QUICK_VECTORS, "training.epochs=1"] + {
        "nsmc": [FEW_VALIDATION_ROWS, "data.max_rows=25000", "training.epochs=2", "training.batch_size=64"],
        "imdb": ["data.validation=0.04", "model.embedding_size=100", "vectors.epochs=2", "tokenizer.min_frequency=5"],
    }[data]
    name = f"bilstm-{data}{'-attention' * attention}"
    return experiments.train(
        name, f"paper/bilstm-{data}", experiments.data(data), [f"model.attention={attention}"], quick
    )


def bilstm(experiments: Experiments) -> Iterator[Row]:
    for data in ("nsmc", "imdb"):
        for attention in (False, True):
            outcome = experiments.outcome(_bilstm(experiments, data, attention), experiments.data(data))
            yield {"Data": data.upper(), "Attention": "yes" if attention else "no", **outcome}


def _deletion_curves(experiments: Experiments, data: str, attention: bool) -> Row:
    model = _bilstm(experiments, data, attention)
    methods = ["attention"] * attention + ["sensitivity", "lrp"]
    rows = {"nsmc": 1000, "imdb": 300}[data] * (10 if experiments.full else 1)
    plot = experiments.folder / f"deletion-{model.name}.png"
    return experiments.remember(
        plot.stem,
        lambda: measure_faithfulness(
            hf_ksent.load(model), experiments.test_rows(experiments.data(data)), methods, rows, plot
        ),
    )


def deletion(experiments: Experiments) -> Iterator[Row]:
    """Bae and Lee's experiment, with LRP added: accuracy once the most relevant words are deleted."""
    for data in ("nsmc", "imdb"):
        for attention in (False, True):
            result = _deletion_curves(experiments, data, attention)
            curves = {method: values["most_relevant_first"] for method, values in result["methods"].items()}
            for method, curve in {**curves, "random": result["random"]["accuracy"]}.items():
                run = {"Data": data.upper(), "Attention": "yes" if attention else "no", "Deleted by": method}
                yield run | {f"{count} words": percent(curve[count]) for count in (0, 1, 3, 5)}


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


def elmo(experiments: Experiments) -> Iterator[Row]:
    nsmc = experiments.data("nsmc")
    quick = [*SHORT_RUN, *QUICK_VECTORS, "data.validation=0.005", "data.max_rows=15000", "training.epochs=1"]
    quick += ["training.batch_size=100", "model.ngram_embedding_size=100", "model.ngram_buckets=20011"]
    for index, (name, published, variant, settings) in enumerate(ELMO_ROWS, start=1):
        bilm = [f"bilm={experiments.bilm()}"] if variant == 2 else []
        model = experiments.train(f"elmo-{index}", f"paper/elmo-model{variant}", nsmc, settings + bilm, quick)
        yield {"Model": name, "Paper": published, **experiments.outcome(model, nsmc)}


def charcnn(experiments: Experiments) -> Iterator[Row]:
    nsmc, rows = experiments.data("nsmc"), 25_000
    # With AdamW, this deep stack was still at chance after 625 steps.
    quick = [*SHORT_RUN, "training.learning_rate=1e-3", "training.optimizer=muon", "training.warmup=0.05"]
    quick += ["data.validation=0.01", f"data.max_rows={rows}", "training.epochs=1"]
    quick += ["model.input_length=123", "tokenizer.max_length=123", "model.init_std=0.03"]
    for name, settings in [
        ("", []),
        (", thesaurus", [f"augment.thesaurus={experiments.data('thesaurus/wn-wikt-kor.tab')}"]),
    ]:
        model = experiments.train(f"charcnn{name.replace(', ', '-')}", "paper/charcnn-small", nsmc, settings, quick)
        yield {"Model": f"CharCNN, small{name}", **experiments.outcome(model, nsmc)}

    train, _ = load_examples(nsmc, "train").split(0.1 if experiments.full else 0.01, seed=0)  # the networks' rows
    train = train if experiments.full else train.take(range(len(train))[:rows])
    for name, scores in experiments.remember(
        "baselines", lambda: score_baselines(train, experiments.test_rows(nsmc))
    ).items():
        yield {"Model": name, "Accuracy": percent(scores["accuracy"]), "Budget": f"{len(train):,} rows"}
