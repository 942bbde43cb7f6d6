"""Folding the forms of a Korean word into one key, without a dictionary.

A key only has to be the same for 느려요, 느리고 and 느렸습니다. Readers see the forms that were written, never the key.
Many words merely look inflected (속도, 크림, 휴지). So an ending that could be part of a word is cut only where the
texts themselves show its stem in another form.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal, NamedTuple

Role = Literal["noun", "predicate", "modifier"]  # 배송이, 빨라요, 빠른

# The rules work on jamo, where an ending may begin inside a syllable: 느립니다 is 느리 + ㅂ니다.
_VOWEL, _FINAL = "[\u1161-\u1175]", "[\u11a8-\u11c2]"
_FUSED_VOWEL = "[\u1161\u1162\u1165\u1167\u116a\u116b\u116c\u116f]"  # ㅏ ㅐ ㅓ ㅕ ㅘ ㅙ ㅚ ㅝ, which hold -아/어
_N, _L, _M, _B, _SS = "\u11ab", "\u11af", "\u11b7", "\u11b8", "\u11bb"  # ㄴ ㄹ ㅁ ㅂ ㅆ, closing a syllable


def _jamo(text: str) -> str:
    return unicodedata.normalize("NFD", text)


def _suffix(pattern: str) -> re.Pattern[str]:
    """Matches the longest such end of a word that leaves a syllable standing."""
    in_jamo = re.sub("[가-힣]", lambda syllable: f"(?:{_jamo(syllable[0])})", pattern)
    return re.compile(f"(?<=..)(?:{in_jamo})$")


# Whether a particle follows a consonant or a vowel tells 배송이 from 차이, and 사이즈가 from 평가.
_PARTICLE = _suffix(
    f"(?<={_FINAL})(?:이|은|을|과|으로는?|이랑|이나)|(?<={_VOWEL})(?:가|는|를|랑|로)"
    "|도|만|임|(?:에|에서|에게|보다|까지|부터|처럼)(?:는|도)?|들(?:이|은|을|도)?"
)
_COPULA = _suffix(
    f"입니다|예요|에요|였(?:어요|습니다|다|네요|음|는데|고)|(?<={_FINAL})이(?:에요|예요|네요|다|고|라서|지만|었.*)|인데"
)
# No noun ends in one of these.
_CLEAR_ENDING = _suffix(
    f"습니다|{_B}니다|는다|네요|네용|군요|구요|고요|지만|는데요?|은데요?|더라고요|더라구요|으?니까|으?면서|으면|으?세요"
    f"|을게요|{_L}게요|(?<={_FINAL})(?:아|어)(?:요|용|서요?)|(?<={_FUSED_VOWEL})요|(?<={_SS})(?:다|고|음|네|어|는|던|지)"
)
_UNCLEAR_ENDING = _suffix(
    f"{_N}다|다|네|고|지요|죠|지|게|{_N}데요?|(?<={_FINAL})(?:(?:아|어)도?|음)|(?<={_VOWEL})(?:요|용|서)|{_M}|"
)
_MODIFIER_ENDING = _suffix(f"(?<={_FINAL})은|는|{_N}")
_TENSE = _suffix(f"(?<={_FINAL})(?:았|었)|겠|(?<!이){_SS}")
_CONTRACTIONS = dict(zip("해돼려뻐빠퍼파커워와져겨혀쳐줘써", "하되리쁘쁘프프크우오지기히치주쓰", strict=True))
# Any syllable is the start of some word, so a noun of one is taken only from this list.
_SHORT_NOUNS = set("맛방양값옷핏색물앱폰밥면뷰질향천끈돈짐문창간국닭살빵술컵잠손발목팔폭줄티때끝털힘빛꽃책김떡땀숨벽")
_AFTER_A_NOUN = ("을", "를", "이", "가", "에", "의", "에서", "에는", "에도", "까지", "부터")
# By a word's last syllable: what follows it in a noun, and never where it is an ending or a particle.
_AFTER_SYLLABLE = {
    "지": ("를", "에"),
    "고": (*_AFTER_A_NOUN, "로", "하세요", "하시길", "하시고", "해주세요", "바랍니다"),
    "도": (*_AFTER_A_NOUN, "로", "는", "도", "랑", "와"),
}


class Stem(NamedTuple):
    key: str
    role: Role


class Stems:
    """Folds words by the evidence of `words`: those of the same texts, or of a sample of them."""

    def __init__(self, words: Iterable[str]) -> None:
        self._words = set(words)
        self._verbs = {"하", "되", "있", "없", "않"}
        self._noun_forms: dict[str, set[str]] = defaultdict(set)
        for word in self._words:
            self._noun_forms[word].add(word)
            if noun := _without(_COPULA, word) or _without(_PARTICLE, word):
                self._noun_forms[noun].add(word)
            elif verb := _without(_CLEAR_ENDING, word):
                self._verbs.add(_plain(verb))
        self.stem = lru_cache(maxsize=200_000)(self._stem)

    def _stem(self, word: str) -> Stem:
        """The key that the forms of `word` share, and the part that this form plays."""
        if noun := _without(_COPULA, word):
            return Stem(self.stem(noun).key, "predicate")
        if word[-1] in "다요" and word[:-1] + "예요" in self._words:  # 최고다 has lost the 이 of its copula
            return Stem(word[:-1], "predicate")
        if verb := _without(_CLEAR_ENDING, word):
            return Stem(verb_key(verb), "predicate")
        if self._takes_particles(word):
            return Stem(word, "noun")
        if (noun := _without(_PARTICLE, word)) and self._is_noun(noun, word):
            return Stem(self.stem(noun).key, "noun")
        if self._is_verb(verb := _without(_MODIFIER_ENDING, word)):
            return Stem(verb_key(verb), "modifier")
        verb = _without(_UNCLEAR_ENDING, word)
        if self._is_verb(verb) and (verb != word or word[-1] in _CONTRACTIONS):
            return Stem(verb_key(verb), "predicate")
        return Stem(word, "noun")

    def _takes_particles(self, word: str) -> bool:
        """속도가, 크림을 and 참고하세요 show that those nouns are whole. 좋지가 and 불편함이 show nothing."""
        particles = _AFTER_SYLLABLE.get(word[-1], _AFTER_A_NOUN)
        return not word.endswith(("함", "들")) and any(word + particle in self._words for particle in particles)

    def _is_noun(self, noun: str, word: str) -> bool:
        if len(noun) == 1:
            return noun in _SHORT_NOUNS and not word.endswith("임")
        return _plain(noun) not in self._verbs and bool(self._noun_forms.get(noun, set()) - {word})

    def _is_verb(self, verb: str) -> bool:
        plain = _plain(verb) if verb else ""
        is_compound = len(plain) > 2 and plain[-1] in "하있없" and plain[:-1] in self._noun_forms  # 친절 and 친절한
        return is_compound or plain in self._verbs or re.sub("^[안못]", "", plain) in self._verbs


def as_subject(noun: str) -> str:
    return noun + ("이" if re.search(f"{_FINAL}$", _jamo(noun)) else "가")


def verb_key(verb: str) -> str:
    """The key of a verb or an adjective that has lost its ending. 만족해요 counts with 만족."""
    plain = _plain(verb)
    return plain.removesuffix("하") if len(plain) > 2 else plain


def _without(suffix: re.Pattern[str], word: str) -> str:
    """What is left of a word with that suffix, and else nothing."""
    jamo = _jamo(word)
    match = suffix.search(jamo)
    return unicodedata.normalize("NFC", jamo[: match.start()]) if match else ""


def _plain(verb: str) -> str:
    """Undo what a tense and an ending did to the stem."""
    while earlier := _without(_TENSE, verb):
        verb = earlier
    verb = re.sub("(?<=.)(?:(?<=[하주])|으)[시셔]$", "", verb)  # the honorific of 친절하셨어요
    head, last = _jamo(verb[:-1]), _CONTRACTIONS.get(verb[-1], verb[-1])
    if last == "우" and re.search(f"{_VOWEL}$", head):  # 무거워요, 무겁다
        last = _B
    elif last in "라러" and head.endswith(_L):  # 빨라요, 빠르다
        head, last = head[:-1], "르"
    return unicodedata.normalize("NFC", head + last)
