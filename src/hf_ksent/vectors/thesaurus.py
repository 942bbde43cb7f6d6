"""Replacing words by synonyms, as Zhang, Zhao and LeCun (2015) do, from an Open Multilingual Wordnet file."""

import random
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Self

from hf_ksent.core.errors import KsentError
from hf_ksent.tables.decoding import read_text

P = Q = 0.5  # r words are replaced with P(r) ∝ P^r, each by its s-th synonym with P(s) ∝ Q^s
MAX_SET_SIZE = 1_000  # real sets have a few dozen words at most, and ranking is quadratic in this

WORD = re.compile(r"[^\W\d_]+(?:['’-][^\W\d_]+)*")
HANGUL = re.compile("[가-힣 ]+")
LINE = re.compile(r"[^\t]+\t(?:[\w-]+:)?(?P<kind>lemma|def|exe)(?P<subkind>:\w+)?\t.*")

# What may follow a noun: its form after a final consonant, and after a vowel.
_ALTERNATING = (
    "이/가 은/는 을/를 과/와 으로/로 으로는/로는 으로도/로도 으로서/로서 이랑/랑 이나/나 이라/라 이라고/라고 "
)
_ALTERNATING += (
    "이라는/라는 이라서/라서 이란/란 이다/다 이네/네 이네요/네요 이지만/지만 이야/야 이에요/예요 이었다/였다"
)
_FIXED = "의 에 에서 에는 에도 에게 에서는 에서도 한테 도 만 까지 부터 보다 처럼 마다 조차 밖에 인데 입니다 "
_FIXED += "들 들이 들은 들을 들의 들도"
_FORMS = [pair.split("/") for pair in _ALTERNATING.split()] + [[particle] * 2 for particle in _FIXED.split()]
PARTICLES = {form: forms for forms in _FORMS for form in forms}
HADA_SYLLABLES = "하해했한할함합"  # how 하다 begins when conjugated
LONGEST_ENDING = 6


def _attach(noun: str, particle: str) -> str:
    """The noun with the form of the particle that it takes: 영화가, but 필름이."""
    after_consonant, after_vowel = PARTICLES[particle]
    final = (ord(noun[-1]) - ord("가")) % 28
    like_a_vowel = final == 0 or (final == 8 and after_vowel.startswith("로"))  # 8 is ㄹ, which takes 로
    return noun + (after_vowel if like_a_vowel else after_consonant)


def _rank(sets: Iterable[list[str]]) -> dict[str, list[str]]:
    """Each word's synonyms: those that share the most sets with it first, then in the order of the file."""
    shared: dict[str, Counter[str]] = defaultdict(Counter)
    for words in sets:
        for word in words:
            shared[word.lower()].update(other for other in words if other.lower() != word.lower())
    return {word: [other for other, _ in others.most_common()] for word, others in shared.items() if others}


def _draw(count: int, ratio: float, rng: random.Random) -> int:
    """A number n below `count`, with P(n) ∝ ratio^n."""
    return rng.choices(range(count), [ratio**n for n in range(count)])[0]


def _read_sets(path: Path) -> dict[str, list[str]]:
    sets: dict[str, list[str]] = defaultdict(list)
    for number, line in enumerate(unicodedata.normalize("NFC", read_text(path)).split("\n"), start=1):
        cells = [cell.strip() for cell in line.lstrip().split("\t")]
        if not cells[0] or cells[0].startswith("#"):
            continue
        match = LINE.fullmatch("\t".join(cells))
        if not match:
            raise KsentError(
                f"Line {number} of the thesaurus {path} is {line[:60]!r}, not 'synset<TAB>kor:lemma<TAB>word'. "
                "Mend it, or fetch the Open Multilingual Wordnet file again."
            )
        words, word = sets[cells[0]], cells[2].replace("_", " ")
        # The published files have a few empty lemmas. A subkind (lemma:root) is no synonym.
        if word and match["kind"] == "lemma" and not match["subkind"] and word not in words:
            words.append(word)
        if len(words) > MAX_SET_SIZE:
            raise KsentError(
                f"Line {number} of the thesaurus {path} takes a set past {MAX_SET_SIZE:,} words. Split the set."
            )
    return sets


class Thesaurus:
    def __init__(self, sets: dict[str, list[str]]) -> None:
        """`sets` maps a synset's id, which ends in -n for nouns, to its words."""
        whole, nouns, roots = [], [], []
        for name, words in sets.items():
            korean = [word for word in words if HANGUL.fullmatch(word)]  # so Hangul is never replaced by Hanja
            whole.append([word for word in words if not HANGUL.fullmatch(word)])
            if name.endswith("-n"):
                whole.append(korean)
                nouns.append(korean)
            else:  # 예쁘다 may stand for 아름답다, but not for 아름다운
                whole += [[word for word in korean if word.endswith("다") == plain] for plain in (True, False)]
                roots.append([word.removesuffix("하다") for word in korean if word.endswith("하다") and len(word) > 2])
        self._whole, self._nouns, self._roots = _rank(whole), _rank(nouns), _rank(roots)

    @classmethod
    def from_file(cls, path: str | Path) -> Self:
        if not Path(path).is_file():
            raise KsentError(f"There is no thesaurus file {path}. Name an Open Multilingual Wordnet .tab file.")
        thesaurus = cls(_read_sets(Path(path)))
        if not thesaurus._whole:
            raise KsentError(f"No two words of {path} are synonyms. Name an Open Multilingual Wordnet .tab file.")
        return thesaurus

    def synonyms(self, word: str) -> list[str]:
        """What may stand in the place of `word`, nearest first, with its particle or its ending of 하다."""
        # The shortest words are mostly grammar that is spelt like a noun: 못 is also a pond, and "in" an inch.
        if len(word) < (2 if HANGUL.match(word) else 3):
            return []
        if found := self._whole.get(word.lower()):
            return [other[0].upper() + other[1:] for other in found] if word[0].isupper() else found
        for cut in range(len(word) - 1, max(1, len(word) - LONGEST_ENDING - 1), -1):
            stem, ending = word[:cut], word[cut:]
            if ending in PARTICLES and stem in self._nouns:
                return [_attach(noun, ending) for noun in self._nouns[stem]]
            if ending[0] in HADA_SYLLABLES and stem in self._roots:
                return [root + ending for root in self._roots[stem]]
        return []

    def replace_words(self, text: str, rng: random.Random) -> str:
        """`text` with a random number of its words replaced, which is none about half of the time."""
        composed = unicodedata.normalize("NFC", text)
        candidates = [(word.span(), found) for word in WORD.finditer(composed) if (found := self.synonyms(word[0]))]
        chosen = rng.sample(candidates, _draw(len(candidates) + 1, P, rng))
        for (start, end), synonyms in sorted(chosen, reverse=True):
            composed = composed[:start] + synonyms[_draw(len(synonyms), Q, rng)] + composed[end:]
        return composed if chosen else text
