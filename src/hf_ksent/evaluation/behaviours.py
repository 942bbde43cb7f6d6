"""Sentences that each try one feature of Korean. They are model-written and model-labelled: never train on them."""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from hf_ksent.runtime.classifier import Classifier


class Case(NamedTuple):
    behaviour: str
    label: str
    text: str


class OpinionCase(NamedTuple):
    """A review that praises one aspect and criticises another."""

    praised: str
    criticised: str
    text: str


def _rows(name: str) -> list[list[str]]:
    return [line.split("\t") for line in Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()[1:]]


def load_opinion_cases() -> list[OpinionCase]:
    return [OpinionCase(*row) for row in _rows("opinions.tsv")]


def load_cases() -> list[Case]:
    return [Case(*row) for row in _rows("behaviours.tsv")]


def pass_rates(classifier: Classifier) -> dict[str, float]:
    """The share of each behaviour's sentences that a model gets right, of those with a label that it has."""
    cases = [case for case in load_cases() if case.label in classifier.labels]
    passes = defaultdict(list)
    for case, index in zip(cases, classifier.scores([case.text for case in cases]).argmax(axis=1), strict=True):
        passes[case.behaviour].append(classifier.labels[index] == case.label)
    return {behaviour: sum(results) / len(results) for behaviour, results in passes.items()}
