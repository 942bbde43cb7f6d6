"""Sentences that each try one feature of Korean. They are model-written and model-labelled: never train on them."""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from hf_ksent.runtime.classifier import Classifier

SUITE = Path(__file__).with_name("behaviours.tsv")


class Case(NamedTuple):
    behaviour: str
    label: str
    text: str


def load_cases() -> list[Case]:
    return [Case(*line.split("\t")) for line in SUITE.read_text(encoding="utf-8").splitlines()[1:]]


def pass_rates(classifier: Classifier) -> dict[str, float]:
    """The share of each behaviour's sentences that a polarity model gets right. Guessing gets half."""
    cases = load_cases()
    passes = defaultdict(list)
    for case, index in zip(cases, classifier.scores([case.text for case in cases]).argmax(axis=1), strict=True):
        passes[case.behaviour].append(classifier.labels[index] == case.label)
    return {behaviour: sum(results) / len(results) for behaviour, results in passes.items()}
