"""Which teachers add to each other, judged on NSMC's validation reviews alone."""

from collections.abc import Iterator
from dataclasses import asdict
from functools import partial
from pathlib import Path

import numpy as np
from benchmarks.provenance import weights
from scipy.special import softmax
from sklearn.metrics import log_loss

from hf_ksent.core.bundled import BUNDLED_MODELS
from hf_ksent.corpora.examples import Examples, wording
from hf_ksent.corpora.sources import load_examples
from hf_ksent.evaluation.calibration import fit_temperature
from hf_ksent.training.distillation import Teacher
from reproduction.encoder import Encoder, fine_tune
from reproduction.experiments import Experiments, percent
from reproduction.papers import VALIDATION
from reproduction.records import Row

ENCODER, XLM_R = Encoder(), "XLM-R"
ELMO = "ksent-elmo-bigru"
ENSEMBLES = [
    [ELMO],
    [ELMO, "ksent-bilstm-attention"],
    [ELMO, "ksent-bilstm-attention", "ksent-charcnn"],
    [XLM_R],
    [ELMO, XLM_R],
]


def _split(experiments: Experiments) -> tuple[Examples, Examples]:
    """The bundled models' split. No training review is worded like one of the validation reviews."""
    train, validation = load_examples(experiments.path("nsmc"), "train").split(VALIDATION, seed=0)
    held_out = {"", *map(wording, validation.texts)}
    return train.take([row for row, text in enumerate(train.texts) if wording(text) not in held_out]), validation


def _encoder_folder(experiments: Experiments, train: Examples) -> Path:
    folder = experiments.model_folder("xlm-r", asdict(ENCODER), ["nsmc"])
    if not folder.exists():
        fine_tune(ENCODER, train, folder)
    return folder


def calibrated_scores(logits: np.ndarray, targets: np.ndarray) -> Row:
    temperature, _ = fit_temperature(logits, targets)
    loss = log_loss(targets, softmax(logits / temperature, axis=1))
    return {"accuracy": float(np.mean(logits.argmax(axis=1) == targets)), "log_loss": float(loss)}


def _measure(experiments: Experiments) -> Row:
    train, validation = _split(experiments)
    names = {name: name for members in ENSEMBLES for name in members}
    names[XLM_R] = str(_encoder_folder(experiments, train))
    logits = {name: Teacher(source, train.labels).logits(validation.texts) for name, source in names.items()}
    means = {" + ".join(members): np.mean([logits[name] for name in members], axis=0) for members in ENSEMBLES}
    return {name: calibrated_scores(mean, validation.targets) for name, mean in means.items()}


def teachers(experiments: Experiments) -> Iterator[Row]:
    bundled = sorted({name for members in ENSEMBLES for name in members if name in BUNDLED_MODELS})
    inputs = {"encoder": asdict(ENCODER), "ensembles": ENSEMBLES, **weights(*bundled)}
    for name, scores in experiments.remember("teachers", inputs, ["nsmc"], partial(_measure, experiments)).items():
        shown = " + ".join(f"`{member}`" if member in BUNDLED_MODELS else member for member in name.split(" + "))
        yield {"Teacher": shown, "Accuracy": percent(scores["accuracy"], 2), "Log loss": f"{scores['log_loss']:.4f}"}
