"""Test sets for text that is not a short film review. They are for measuring, never for training."""

import csv
import io
from pathlib import Path

import numpy as np

from hf_ksent.core.errors import KsentError
from hf_ksent.core.labels import POLARITY, SINGLE_LABEL
from hf_ksent.corpora.examples import Examples
from hf_ksent.tables.decoding import read_text

# KOTE's emotions, sorted by their meaning alone. The other eleven, such as surprise, pity and hope, go either way.
POSITIVE_EMOTIONS = {
    *("환영/호의", "감동/감탄", "고마움", "존경", "뿌듯함", "편안/쾌적", "아껴주는", "즐거움/신남"),
    *("흐뭇함(귀여움/예쁨)", "행복", "기쁨", "안심/신뢰"),
}
NEGATIVE_EMOTIONS = {
    *("불평/불만", "지긋지긋", "슬픔", "화남/분노", "안타까움/실망", "의심/불신", "공포/무서움", "절망", "한심함"),
    *("역겨움/징그러움", "짜증", "어이없음", "패배/자기혐오", "귀찮음", "힘듦/지침", "죄책감", "증오/혐오"),
    *("부담/안_내킴", "서러움", "재미없음", "불안/걱정"),
}
MIN_EMOTIONS = 2


def _emotion_names(path: Path) -> list[str]:
    names = read_text(path).split() if path.is_file() else []
    if not set(names) >= POSITIVE_EMOTIONS | NEGATIVE_EMOTIONS:
        raise KsentError(f"{path} does not list KOTE's emotions. Put their names there, one a line, in KOTE's order.")
    return names


def kote_polarity(path: str | Path) -> Examples:
    """The comments of a KOTE file (github.com/searle-j/KOTE) with two or more emotions of one side and none of the
    other. `labels.txt`, beside the file, names the emotions."""
    path = Path(path)
    reader = csv.reader(io.StringIO(read_text(path), newline=""), delimiter="\t")
    names = {str(number): name for number, name in enumerate(_emotion_names(path.with_name("labels.txt")))}
    ids, texts, targets, total = [], [], [], 0
    try:
        for key, text, numbers in filter(None, reader):
            total += 1
            emotions = {names[number] for number in numbers.replace(",", " ").split()}
            counts = [len(emotions & NEGATIVE_EMOTIONS), len(emotions & POSITIVE_EMOTIONS)]
            if min(counts) == 0 and max(counts) >= MIN_EMOTIONS:
                ids.append(key)
                texts.append(text)
                targets.append(int(counts[1] > 0))
    except (ValueError, KeyError, csv.Error) as error:
        raise KsentError(
            f"Line {reader.line_num} of {path} is not 'id<TAB>text<TAB>emotion numbers'. Fetch the KOTE file again."
        ) from error
    note = f"{len(texts):,} of {total:,} comments are clearly positive or clearly negative."
    return Examples(texts, np.array(targets, dtype=int), POLARITY, ids=ids, notes=[note])


def joined_reviews(examples: Examples, per_text: int, rows: int, seed: int) -> Examples:
    """`rows` long texts of `per_text` reviews each, with the labels in turn.

    A long review is rarely of one mind, so from one to a third of the parts, at random places, have another label.
    """
    if examples.problem_type != SINGLE_LABEL or per_text < 1:
        raise KsentError(f"Cannot join {examples.problem_type} data {per_text} to a text. Use one label a row, and 1+.")
    usable = np.array([bool(text.strip()) for text in examples.texts], dtype=bool)
    classes = np.unique(examples.targets[usable])
    own = {label: np.flatnonzero(usable & (examples.targets == label)) for label in classes}
    others = {label: np.flatnonzero(usable & (examples.targets != label)) for label in classes}
    if len(classes) < 2 or min(map(len, own.values())) < per_text:
        raise KsentError(f"Joining {per_text} reviews needs two labels with that many reviews each. Join fewer.")

    generator = np.random.default_rng(seed)
    targets, texts, most_opposed = np.resize(classes, rows), [], per_text // 3
    for label in targets:
        opposed = generator.integers(min(1, most_opposed), most_opposed, endpoint=True)
        parts = [
            *generator.choice(own[label], per_text - opposed, replace=False),
            *generator.choice(others[label], opposed, replace=False),
        ]
        texts.append(" ".join(examples.texts[row].strip() for row in generator.permutation(parts)))
    return Examples(texts, targets, examples.labels)
