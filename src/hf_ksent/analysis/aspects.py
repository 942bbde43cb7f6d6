"""What an opinion can be about: the built-in aspects' names, and a user's own aspects."""

import re
import unicodedata
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import yaml

from hf_ksent.core.errors import KsentError
from hf_ksent.core.labels import ASPECTS, OVERALL
from hf_ksent.core.yaml_files import line_of, parse_yaml, read_bytes
from hf_ksent.runtime.classifier import Classifier

_KOREAN = "가격 배송 품질 디자인 크기·양 사용성 맛·향 서비스 청결 위치 시설·분위기 안정성 광고·알림 전반"
KOREAN_TITLES = dict(zip(ASPECTS, _KOREAN.split(), strict=True))
MAX_ASPECTS, MAX_ENTRIES = 100, 2000
KINDS = ("words", "examples")

# A clause is like an example if the aspect model reads them alike, and they share the subject or much of the wording.
ALIKE, SHARED_WORDING = 0.3, 0.45
_SUBJECT = re.compile(r"([가-힣a-z0-9]{2,})(?:이|가|은|는|을|를|도)(?= )")
_PARTICLES = "(?:[이가은는을를도만에의과와로]|으로|이랑|랑|까지)?"


def aspect_title(name: str, language: str) -> str:
    """A built-in aspect's name for a page or a workbook in `language` (ko or en). A user's own stays as it is."""
    return KOREAN_TITLES.get(name, name) if language == "ko" else name


def namesakes(own: list[str], labels: list[str]) -> list[str]:
    """`labels`, each under the user's name if that is its name or its Korean title: one 배송, and not two."""
    spelt = {_folded(name): name for name in own}
    return [spelt.get(_folded(label)) or spelt.get(aspect_title(label, "ko"), label) for label in labels]


class Entry(NamedTuple):
    aspect: str
    text: str
    is_example: bool


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).lower().split())


def _entries(values: Any, fault: Any) -> list[Entry]:
    """`fault(keys, problem)` makes the error for the value under those keys."""
    if not isinstance(values, Mapping) or not 0 < len(values) <= MAX_ASPECTS:
        raise fault([], f"it needs 1 to {MAX_ASPECTS} lines of a name and its words, such as '배터리: [배터리, 충전]'")
    entries = []
    for name, value in values.items():
        if not isinstance(name, str) or not name.strip():
            raise fault([name], f"{name!r} is not a name, so put some text in quotes")
        if name != OVERALL and _folded(name) in (OVERALL, KOREAN_TITLES[OVERALL]):
            raise fault([name], f"'{name}' is kept for opinions about nothing in particular, so write '{OVERALL}'")
        for kind, items in value.items() if isinstance(value, Mapping) else [(None, value)]:
            keys = [name, kind] if kind else [name]
            if isinstance(value, Mapping) and kind not in KINDS:
                raise fault(keys, f"'{name}' has the key '{kind}', and takes only words and examples")
            listed = (
                re.findall(r"[^,，、\s][^,，、]*", items) if isinstance(items, str) and kind != "examples" else items
            )
            for index, item in enumerate(listed if isinstance(listed, list | tuple) else [listed]):
                if isinstance(item, bool) or not isinstance(item, str | int | float) or not str(item).strip():
                    raise fault([*keys, index], f"'{name}' has an entry that is not a word or a phrase")
                text = _folded(str(item))
                is_sentence = " " in text and re.search(r"[요다음함임죠네][.!?~]*$", text) is not None
                entries.append(
                    Entry(unicodedata.normalize("NFC", name.strip()), text, kind == "examples" if kind else is_sentence)
                )
        if not entries or entries[-1].aspect != unicodedata.normalize("NFC", name.strip()):
            raise fault([name], f"'{name}' has no words or examples")
    if len(entries) > MAX_ENTRIES:
        raise fault([], f"it has more than {MAX_ENTRIES:,} words and examples")
    return entries


def read_entries(source: str | Path | Mapping[str, Any]) -> list[Entry]:
    """The words and examples of a YAML file, or of a dictionary of the same shape."""
    if isinstance(source, Mapping):
        return _entries(source, lambda _, problem: KsentError(f"In `aspects`, {problem}."))
    text = read_bytes(source)
    parse_yaml(text, source)  # for its limits and its errors
    return _entries(
        yaml.load(text, yaml.BaseLoader),  # every value as it is written: YAML would read 010 as 8, and 1:1 as 61
        lambda keys, problem: KsentError(f"In {source}, line {line_of(text, keys)}: {problem}."),
    )


def _word_pattern(word: str) -> str:
    """A word however it is spaced. One syllable, or a Latin word, must stand alone: 향 is not in 방향."""
    stem = word.removesuffix("하다") if len(word) > 3 else word
    if len(word) == 1:
        return rf"(?<![가-힣a-z]){re.escape(word)}{_PARTICLES}(?![가-힣a-z])"
    spelt = " ?".join(map(re.escape, stem.replace(" ", "")))
    return rf"(?<![a-z]){spelt}(?![a-z])" if word.isascii() else spelt


def _bigrams(text: str) -> set[str]:
    letters = re.sub(r"[\W_]|[아어해네]요\b|습니다\b", "", text)  # every polite sentence shares its ending
    return {letters[at : at + 2] for at in range(len(letters) - 1)}


def _directions(scores: np.ndarray) -> np.ndarray:
    return scores / np.linalg.norm(scores, axis=1, keepdims=True).clip(min=1e-9)


class OwnAspects:
    """Finds a user's aspects in clauses, with no training."""

    def __init__(self, entries: list[Entry], model: Classifier) -> None:
        self.names = list(dict.fromkeys(entry.aspect for entry in entries))
        words = {name: [e.text for e in entries if e.aspect == name and not e.is_example] for name in self.names}
        self.patterns = {name: re.compile("|".join(map(_word_pattern, own))) for name, own in words.items() if own}
        self.examples = [entry for entry in entries if entry.is_example]
        self.readings = _directions(model.scores([example.text for example in self.examples]))  # (examples, aspects)
        self.wordings = [(_SUBJECT.findall(example.text), _bigrams(example.text)) for example in self.examples]

    def _resembles(self, example: int, clause: str, bigrams: set[str]) -> bool:
        subjects, own = self.wordings[example]
        shared = len(own & bigrams) / max(len(own) * len(bigrams), 1) ** 0.5
        return shared >= SHARED_WORDING or any(subject in clause for subject in subjects)

    def find(self, clauses: list[str], scores: np.ndarray) -> list[list[str]]:
        """The aspects of each clause. `scores` (clauses, aspects) are the aspect model's."""
        found = []
        for clause, direction in zip(map(_folded, clauses), _directions(scores), strict=True):
            names = [name for name, pattern in self.patterns.items() if pattern.search(clause)]
            alike = np.flatnonzero(self.readings @ direction >= ALIKE).tolist()
            bigrams = _bigrams(clause) if alike else set()
            names += [self.examples[example].aspect for example in alike if self._resembles(example, clause, bigrams)]
            found.append(list(dict.fromkeys(names)))
        return found
