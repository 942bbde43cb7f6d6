"""The words and two-word phrases of reviews, with their forms folded, and which of them a reader should see first."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Literal, NamedTuple

import numpy as np

from hf_ksent.korean.stems import Role, Stems, verb_key

Keys = tuple[str, ...]  # one for a word, two for a phrase

RECURRING = 3  # reviews
_WORDS_PER_REVIEW = 3
_SHARE_OF_STRONGEST = 0.4  # a word decided a review if it weighs this much of the review's strongest word
_MOST = 0.6  # of a word's reviews: a phrase that has so many stands in for the word
_WORD = re.compile(r"[^\W_\u3131-\u318e\u1100-\u11ff]+")  # without punctuation, emoji and ㅋㅋ
_MARKUP = re.compile(r"</?[a-zA-Z]{1,6} ?/?>|&#?\w{1,6};|_x000[aAdD]_")
_LONGEST_WORD = 20
_NEGATES_NEXT = {"안", "못"}
_NEGATES_LAST = re.compile("않|못[하해했한함합]|없|아[니닌님닙녜]")
_JOINED_NEGATION = re.compile("(.+지[도는]?)(않.*|못.+)")  # 좋지않아요
# They strengthen or link, and say nothing alone.
_FILLER = re.compile(
    "정말로?|진짜로?|너무(?:너무|나|나도)?|넘|아주|매우|완전히?|엄청|되게|무척|꽤|참|좀|조금|약간|살짝|많이|더|덜|제일|가장|너무도|잘|다|또"
    "|생각보다|그냥|역시|전혀|하나도|절대|계속|자꾸|바로|금방|벌써|이렇게|그리고|그런데|근데|그래도|그래서|하지만|다만|이|그|저|것|거|수|때|딱"
    "|왜|왜이렇게|왜이리|상당히|굉장히|다소|아예|특히|일단|좀더|쫌|듯|듯해요|듯합니다|편|편이에요|편입니다|것도|건|게"
    "|[이그저](?:런|게|건|거|것|렇게)|뭐|무슨|아니|나|[저나]는|[제내]가|항상|늘|자주|매번|다신|다시는?|확실히|도대체|대체|심지어|게다가|같은"
    "|차라리|갑자기|오히려|결국|아직|이미|무조건|솔직히|괜히|겨우|심하게"
    "|같아요|같습니다|같네요|같다|합니다|해요|하네요|입니다|있어요|있습니다|있네요|있었어요"
)
# These say what is wrong or right only with their subject: 방음이 별로예요, 냄새가 나요.
_NEEDS_SUBJECT = re.compile(
    "(?:안|못)?(?:좋|만족|만족스럽|추천|괜찮|하|되|나|들|오|가|주|받|같|있|없|싶|보이|쓰|먹|맞)|안[되된].*"
    "|별로|별루|최악|최고|실망.*|아쉽|비추.*|그닥|짜증.*|굿|감사|기분|모르|걸리|심하|뜨|떨어지|많|마|말|해주|참고|확인|요청|뭐"
    "|들리|나오|넘|느껴지|죄송"
)
_PAIRS = (("noun", "predicate"), ("modifier", "noun"), ("noun", "noun"))  # 배송이 느려요, 빠른 배송, 품질 최고


class _Word(NamedTuple):
    written: str
    key: str
    role: Role
    weight: float
    ends_clause: bool


@dataclass(frozen=True)
class Phrase:
    text: str  # its commonest written form
    keys: Keys
    rows: np.ndarray  # the reviews that have it


def _cleaned(text: str) -> str:
    return _MARKUP.sub(".", unicodedata.normalize("NFC", text))


class PhraseReader:
    """Reads texts like `sample`, from which it learns which words are inflected."""

    def __init__(self, sample: Iterable[str]) -> None:
        words = (word for text in sample for word in _WORD.findall(_cleaned(text).lower()))
        self._stem = Stems(word for word in words if len(word) <= _LONGEST_WORD).stem

    def phrases(self, clause: str) -> dict[Keys, str]:
        """Every word of a clause, alone and with the word that it is said of: {keys: as written}."""
        words = self._words((piece, 0) for piece in _cleaned(clause).split())
        found: dict[Keys, str] = {(word.key,): word.written for word in words}
        for first, second in pairwise(words):
            if not first.ends_clause and (first.role, second.role) in _PAIRS:
                found[first.key, second.key] = f"{first.written} {second.written}"
        return found

    def deciding_phrases(self, spans: list[dict[str, Any]]) -> dict[Keys, str]:
        """As `phrases`, but only for the strongest words of an explanation."""
        words, found = self._words((_cleaned(span["text"]), span["weight"]) for span in spans), dict[Keys, str]()
        strongest = sorted(range(len(words)), key=lambda index: -words[index].weight)[:_WORDS_PER_REVIEW]
        for index in strongest:
            word = words[index]
            if word.weight <= 0 or word.weight < _SHARE_OF_STRONGEST * words[strongest[0]].weight:
                break
            found[word.key,] = word.written
            if pair := _pair(words, index):
                found[pair[0].key, pair[1].key] = f"{pair[0].written} {pair[1].written}"
        return found

    def says(self, phrase: Phrase) -> Literal["verdict", "fragment"] | None:
        """Whether a phrase can stand as a sentence (눅눅해요), is a part of one (곰팡이, 늦게), or is neither."""
        is_alone, is_sentence = len(phrase.keys) == 1, _ends_sentence(phrase.text)
        if is_alone and (_NEEDS_SUBJECT.fullmatch(phrase.keys[0]) or len(phrase.text) == 1):
            return None
        role = self._stem(phrase.text.split()[-1].lower()).role
        if role == "predicate":
            return "verdict" if is_sentence else "fragment"
        return "fragment" if role == "noun" and phrase.text.lower().endswith(phrase.keys[-1]) else None

    def is_noun(self, word: str) -> bool:
        return self._stem(word.lower()).role == "noun"

    def best_form(self, forms: Counter[str]) -> str:
        """The commonest of the forms that read well alone: 느려요 rather than 느리고, 소음 rather than 소음이."""
        things: Counter[str] = Counter()
        for form, count in forms.items():
            *before, last = form.split()
            key, role = self._stem(last)
            if role == "noun":
                things[" ".join([*before, key]) if len(key) > 1 and last.startswith(key) else form] += count
        if 2 * things.total() > forms.total():
            return things.most_common(1)[0][0]
        return max(forms, key=lambda form: (_ends_sentence(form), form.endswith(("요", "다")), forms[form]))

    def _words(self, pieces: Iterable[tuple[str, float]]) -> list[_Word]:
        """A text's words without fillers, each negation joined to the word that it negates."""
        words: list[_Word] = []
        for text, weight in pieces:
            matches = list(_WORD.finditer(text))
            if words and (not matches or matches[0].start()):
                words[-1] = words[-1]._replace(ends_clause=True)
            for match in matches:
                if len(match[0]) <= _LONGEST_WORD:
                    self._append(words, match[0], weight / len(matches), ends_clause=match.end() < len(text))
        return words

    def _append(self, words: list[_Word], written: str, weight: float, ends_clause: bool) -> None:
        key, role = self._stem(written.lower())
        last = words[-1] if words and not words[-1].ends_clause else None
        # 안 좋아요, 안좋아요, 좋지 않아요 and 좋지않아요 all get the key 안좋; 맛이 없어요 gets that of 맛없어요.
        if last and last.written in _NEGATES_NEXT:
            key = last.written + key
        elif last and _NEGATES_LAST.match(written):
            key = _negated(last.written) if written[0] in "않못" else last.key + key
        else:
            if joined := _JOINED_NEGATION.fullmatch(written):
                key = _negated(joined[1])
            if not _FILLER.fullmatch(written):
                words.append(_Word(written, key, role, weight, ends_clause))
            elif last and (ends_clause or role == "predicate") and written != "다":
                words[-1] = last._replace(ends_clause=True)
            return
        both = f"{last.written} {written}"[-2 * _LONGEST_WORD :]
        words[-1] = _Word(
            both,
            key[-_LONGEST_WORD:],
            "modifier" if role == "modifier" else "predicate",
            last.weight + weight,
            ends_clause,
        )


def _ends_sentence(form: str) -> bool:
    return re.search("(?:(?<!데)요|(?<![보려])다|[음함됨림])$", form) is not None


def _negated(verb: str) -> str:
    return "안" + verb_key(re.sub("(?<=.)(?:지[도는가]?|진)$", "", verb))


def _pair(words: list[_Word], index: int) -> tuple[_Word, _Word] | None:
    before = (words[index - 1], words[index]) if index else None
    after = (words[index], words[index + 1]) if index + 1 < len(words) else None
    for roles in _PAIRS:  # the likeliest first
        for pair in (before, after):
            if pair and not pair[0].ends_clause and (pair[0].role, pair[1].role) == roles:
                return pair
    return None


def count_phrases(explanations: Mapping[int, Mapping[str, Any]]) -> list[Phrase]:
    """The deciding words and two-word phrases of the explanations (by row), commonest first."""
    reader = PhraseReader(span["text"] for explanation in explanations.values() for span in explanation["spans"])
    rows: dict[Keys, list[int]] = defaultdict(list)
    forms: dict[Keys, Counter[str]] = defaultdict(Counter)
    for row, explanation in explanations.items():
        for keys, written in reader.deciding_phrases(explanation["spans"]).items():
            rows[keys].append(row)
            forms[keys][written] += 1
    phrases = (Phrase(reader.best_form(forms[keys]), keys, np.array(rows[keys])) for keys in rows)
    return sorted(phrases, key=lambda phrase: -len(phrase.rows))


def leading_phrases(phrases: list[Phrase], limit: int) -> list[Phrase]:
    """The commonest, each said once. A word gives way to a phrase only if most of its reviews have that phrase."""

    def mostly_in(part: Phrase, whole: Phrase) -> bool:
        return bool(set(part.keys) & set(whole.keys)) and np.isin(part.rows, whole.rows).mean() >= _MOST

    phrases = [phrase for phrase in phrases if len(phrase.rows) > 1]
    pairs = [phrase for phrase in phrases if len(phrase.keys) > 1]
    chosen: list[Phrase] = []
    for phrase in sorted(phrases, key=lambda phrase: (-len(phrase.rows), -len(phrase.keys))):
        gives_way = len(phrase.keys) == 1 and any(mostly_in(phrase, pair) for pair in pairs)
        if not gives_way and not any(mostly_in(phrase, earlier) for earlier in chosen):
            chosen.append(phrase)
        if len(chosen) == limit:
            break
    return chosen
