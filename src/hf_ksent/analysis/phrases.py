"""The words and phrases that decided reviews, read off their explanations."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from hf_ksent.korean.stems import Role, stem

_WORDS_PER_REVIEW = 3
_SHARE_OF_STRONGEST = 0.4  # a word decided a review if it weighs this much of the review's strongest word
_WORD = re.compile(r"[^\W_\u3131-\u318e\u1100-\u11ff]+")  # without punctuation, emoji and ㅋㅋ
_LONGEST_WORD = 20
_NEGATES_NEXT = {"안", "못"}
_NEGATES_LAST = re.compile("않|못[하해했한함합]|없|아[니닌님닙녜]")
_JOINED_NEGATION = re.compile("(.+지[도는]?)(않.*|못.+)")  # 좋지않아요
# They strengthen or link, and say nothing alone.
_FILLER = re.compile(
    "정말로?|진짜로?|너무(?:너무|나|나도)?|넘|아주|매우|완전히?|엄청|되게|무척|꽤|참|좀|조금|약간|살짝|많이|더|덜|제일|가장|너무도|잘|다|또"
    "|생각보다|그냥|역시|전혀|하나도|절대|계속|자꾸|바로|금방|벌써|이렇게|그리고|그런데|근데|그래도|그래서|하지만|다만|이|그|저|것|거|수|때|딱"
    "|같아요|같습니다|같네요|같다|합니다|해요|입니다|있어요|있습니다"
)


class _Word(NamedTuple):
    written: str
    key: str
    role: Role
    weight: float
    ends_clause: bool


@dataclass(frozen=True)
class Phrase:
    text: str  # its commonest written form
    keys: tuple[str, ...]  # one for a word, two for a phrase
    rows: list[int]  # the reviews that it decided


def count_phrases(explanations: Mapping[int, Mapping[str, Any]]) -> list[Phrase]:
    """The deciding words and two-word phrases of the explanations (by row), commonest first."""
    rows: dict[tuple[str, ...], list[int]] = defaultdict(list)
    forms: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
    for row, explanation in explanations.items():
        for keys, written in _deciding_phrases(_words(explanation["spans"])).items():
            rows[keys].append(row)
            forms[keys][written] += 1
    phrases = [Phrase(_best_form(forms[keys]), keys, rows[keys]) for keys in rows]
    return sorted(phrases, key=lambda phrase: -len(phrase.rows))


def leading_phrases(phrases: list[Phrase], limit: int) -> list[Phrase]:
    """What a reader should see first: the phrases that recur, then words which none of them holds."""
    recurring = [phrase for phrase in phrases if len(phrase.rows) > 1] or phrases
    chosen = [phrase for phrase in recurring if len(phrase.keys) > 1][:limit]
    covered = {key for phrase in chosen for key in phrase.keys}
    return (chosen + [word for word in recurring if len(word.keys) == 1 and word.keys[0] not in covered])[:limit]


def _best_form(forms: Counter[str]) -> str:
    """The commonest of the forms that read well alone: 느려요 rather than 느리고, 소음 rather than 소음이."""
    return max(forms, key=lambda form: (form.endswith(("요", "다")), stem(form).key == form, forms[form]))


def _words(spans: list[dict[str, Any]]) -> list[_Word]:
    """A review's words without fillers, each negation joined to the word that it negates."""
    words: list[_Word] = []
    for span in spans:
        text = unicodedata.normalize("NFC", span["text"])
        matches = list(_WORD.finditer(text))
        if not matches and words:
            words[-1] = words[-1]._replace(ends_clause=True)
        for match in matches:
            if len(match[0]) <= _LONGEST_WORD:
                _append(words, match[0], span["weight"] / len(matches), ends_clause=match.end() < len(text))
    return words


def _append(words: list[_Word], written: str, weight: float, ends_clause: bool) -> None:
    word = _Word(written, *stem(written.lower()), weight, ends_clause)
    last = words[-1] if words and not words[-1].ends_clause else None
    # 안 좋아요, 안좋아요, 좋지 않아요 and 좋지않아요 all get the key 안좋; 맛이 없어요 gets that of 맛없어요.
    if last and last.written in _NEGATES_NEXT:
        key = stem(last.written + written).key
    elif last and _NEGATES_LAST.match(written):
        key = _negated(last.written) if written[0] in "않못" else last.key + word.key
    else:
        if joined := _JOINED_NEGATION.fullmatch(written):
            word = word._replace(key=_negated(joined[1]))
        if not _FILLER.fullmatch(written):
            words.append(word)
        elif last and (ends_clause or word.role == "predicate"):
            words[-1] = last._replace(ends_clause=True)
        return
    role: Role = "modifier" if word.role == "modifier" else "predicate"
    words[-1] = _Word(f"{last.written} {written}"[-2 * _LONGEST_WORD :], key, role, last.weight + weight, ends_clause)


def _negated(verb: str) -> str:
    return "안" + stem(re.sub("(?<=.)(?:지[도는가]|진)$", "지", verb)).key


def _deciding_phrases(words: list[_Word]) -> dict[tuple[str, ...], str]:
    """The strongest words, alone and with the word that they are said of: {keys: as written}."""
    found: dict[tuple[str, ...], str] = {}
    strongest = sorted(range(len(words)), key=lambda index: -words[index].weight)[:_WORDS_PER_REVIEW]
    for index in strongest:
        word = words[index]
        if word.weight <= 0 or word.weight < _SHARE_OF_STRONGEST * words[strongest[0]].weight:
            break
        found[word.key,] = word.written
        if pair := _pair(words, index):
            found[pair[0].key, pair[1].key] = f"{pair[0].written} {pair[1].written}"
    return found


def _pair(words: list[_Word], index: int) -> tuple[_Word, _Word] | None:
    before = (words[index - 1], words[index]) if index else None
    after = (words[index], words[index + 1]) if index + 1 < len(words) else None
    # 배송이 느려요, 빠른 배송, 품질 최고: the likeliest pair first.
    for roles in (("noun", "predicate"), ("modifier", "noun"), ("noun", "noun")):
        for pair in (before, after):
            if pair and not pair[0].ends_clause and (pair[0].role, pair[1].role) == roles:
                return pair
    return None
