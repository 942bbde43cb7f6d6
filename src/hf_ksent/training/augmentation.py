"""More kinds of text than the data has: without spaces, with typos, with synonyms, and long."""

import random
from pathlib import Path

import numpy as np
from scipy.special import softmax

from hf_ksent.korean.typos import add_typo, remove_spaces
from hf_ksent.training.recipe import Augment
from hf_ksent.vectors.thesaurus import Thesaurus

DROP_CHANCE, SWAP_CHANCE = 0.12, 0.08  # of each word of an altered text
JOINED_PARTS = (2, 7)
SAME_CLASS_CHANCE = 0.5  # a long review mostly keeps to one verdict
SUREST_PART = 0.98  # so that no one part outvotes all the others


class Perturber:
    """Changes a training text anew in each epoch."""

    def __init__(self, options: Augment) -> None:
        synonyms = (
            [(options.synonyms, Thesaurus.from_file(Path(options.thesaurus)).replace_words)]
            if options.thesaurus
            else []
        )
        changes = [*synonyms, (options.typos, add_typo), (options.spaces, remove_spaces)]
        self.changes = [(chance, change) for chance, change in changes if chance]

    def __bool__(self) -> bool:
        return bool(self.changes)

    def __call__(self, text: str, generator: random.Random) -> str:
        for chance, change in self.changes:
            if generator.random() < chance:
                text = change(text, generator)
        return text


def _rows_by_class(targets: np.ndarray) -> dict[int, list[int]]:
    classes = targets.argmax(axis=1)
    return {value: np.flatnonzero(classes == value).tolist() for value in np.unique(classes)}


def splice_texts(texts: list[str], targets: np.ndarray, count: int, seed: int) -> list[str]:
    """`count` new texts for a teacher to score: the first words of one row, then the last words of another.

    Each class gives as many halves as any other, however many rows it has.
    """
    generator = random.Random(seed)
    members = list(_rows_by_class(targets).values())

    def words() -> list[str]:
        return texts[generator.choice(generator.choice(members))].split() or [""]

    def splice(first: list[str], last: list[str]) -> str:
        return " ".join(first[: generator.randint(1, len(first))] + last[generator.randrange(len(last)) :])

    return [splice(words(), words()) for _ in range(count)]


def alter_texts(texts: list[str], count: int, seed: int) -> list[str]:
    """`count` new texts for a teacher to score: rows that lose some words, and have others swapped for any row's.

    A splice has new neighbours only at its seam. These have them throughout, and still read much like real rows.
    """
    generator = random.Random(seed)

    def any_word() -> str:
        return generator.choice(generator.choice(texts).split() or [""])

    def alter(text: str) -> str:
        kept = [word for word in text.split() if generator.random() >= DROP_CHANCE] or text.split()
        return " ".join(any_word() if generator.random() < SWAP_CHANCE else word for word in kept)

    return [alter(generator.choice(texts)) for _ in range(count)]


def join_rows(
    texts: list[str], targets: np.ndarray, count: int, seed: int, neutral: int | None = None
) -> tuple[list[str], np.ndarray]:
    """`count` long texts made of several rows each, with targets that weigh the evidence of all their parts.

    A network that has only seen one-line reviews answers a long one by its single strongest phrase. Parts of the
    class `neutral` count only where there are no others.
    """
    generator = random.Random(seed)
    classes, members = targets.argmax(axis=1), _rows_by_class(targets)
    evidence = np.log(targets.clip(1 - SUREST_PART, SUREST_PART))  # (rows, labels)
    joined, logits = [], np.zeros((count, targets.shape[1]))
    for index in range(count):
        alike = members[classes[generator.randrange(len(texts))]]
        parts = [
            generator.choice(alike if generator.random() < SAME_CLASS_CHANCE else range(len(texts)))
            for _ in range(generator.randint(*JOINED_PARTS))
        ]
        joined.append(" ".join(texts[part] for part in parts))
        counted = [part for part in parts if classes[part] != neutral] or parts
        logits[index] = evidence[counted].sum(axis=0) / np.sqrt(len(counted))
    return joined, softmax(logits, axis=1)
