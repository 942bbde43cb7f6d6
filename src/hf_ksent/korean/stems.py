"""Folding the forms of a Korean word into one key, by rule.

A key only has to be the same for 느려요, 느리고 and 느렸습니다. Readers see the forms that were written, never the key.
"""

import re
import unicodedata
from functools import lru_cache
from typing import Literal, NamedTuple

Role = Literal["noun", "predicate", "modifier"]  # 배송이, 빨라요, 빠른

# The rules work on jamo, where an ending may begin inside a syllable: 느립니다 is 느리 + ㅂ니다.
_VOWEL, _FINAL = "[\u1161-\u1175]", "[\u11a8-\u11c2]"
_N, _L, _M, _B, _SS = "\u11ab", "\u11af", "\u11b7", "\u11b8", "\u11bb"  # ㄴ ㄹ ㅁ ㅂ ㅆ, closing a syllable


def _jamo(text: str) -> str:
    return unicodedata.normalize("NFD", text)


def _suffix(pattern: str) -> re.Pattern[str]:
    """Matches the longest such end of a word that leaves a syllable standing."""
    in_jamo = re.sub("[가-힣]", lambda syllable: f"(?:{_jamo(syllable[0])})", pattern)
    return re.compile(f"(?<=..)(?:{in_jamo})$")


# Whether a particle follows a consonant or a vowel tells 배송이 from 차이, and 사이즈가 from 평가.
_PARTICLE = _suffix(
    f"(?<={_FINAL})(?:이|은|을|과|으로|이랑|이나)|(?<={_VOWEL})(?:가|는|를|랑|로)"
    "|도|만|에|에서|에게|보다|까지|부터|처럼|들"
)
_COPULA = _suffix(
    f"입니다|예요|에요|였(?:어요|습니다|다|네요|음|는데|고)"
    f"|(?<={_FINAL})이(?:에요|예요|네요|다|고|라|라서|야|지만|었.*)|임|인데"
)
_ENDING = _suffix(
    f"습니다|{_B}니다|는다|{_N}다|다|네요|네용|네|군요|구요|고요|고|지만|지요|죠|지|게"
    f"|는데요?|은데요?|{_N}데요?|더라고요|더라구요"
    f"|으?니까|으?면서|으면|으?세요|을게요|{_L}게요|(?<={_FINAL})(?:(?:아|어)(?:요|용|서|서요|도)?|음)|요|용|서"
)
_TENSE = _suffix(f"(?<={_FINAL})(?:았|었)|겠|(?<!이){_SS}")
# 좋은 and 맛있는 end as 맛은 and 사이즈는 do, so their stems are listed.
_MODIFIER = re.compile("(.*[좋작많싫같높낮짧얇넓좁밝늦찮않])은|(.*[있없하되맞않])는")
_FUSED_MODIFIERS = dict(zip("한된린른쁜픈싼큰운", "하되리르쁘프싸크우", strict=True))
_FUSED_NOUNS = dict(zip("함됨림름쁨픔쌈큼움", "하되리르쁘프싸크우", strict=True))  # 배송 느림
_CONTRACTIONS = dict(zip("해돼려뻐빠퍼파커워와져겨혀쳐줘써", "하되리쁘쁘프프크우오지기히치주쓰", strict=True))
# Common words that only look inflected.
_NOUN = re.compile(
    ".*(?:별로|최고|재고|광고|냉장고|사용|내용|비용|착용|필요|중요|바지"
    "|이미지|패키지|먼지|강아지|가게|무게|설명서|센서|불만|게임)"
)


class Stem(NamedTuple):
    key: str
    role: Role


@lru_cache(maxsize=50_000)
def stem(word: str) -> Stem:
    """The key that the forms of `word` share, and the part that this form plays."""
    if _NOUN.fullmatch(word):
        return Stem(word, "noun")
    if match := _MODIFIER.fullmatch(word):
        return Stem(_verb_key(match[1] or match[2]), "modifier")
    if rest := _without(_COPULA, word):
        return Stem(stem(rest).key, "predicate")
    particle, ending = _without(_PARTICLE, word), _without(_ENDING, word)
    if ending and not (particle and len(particle) < len(ending)):
        while earlier := _without(_TENSE, ending):
            ending = earlier
        return Stem(_verb_key(ending), "predicate")
    if particle:
        return Stem(stem(particle).key, "noun")
    if word[-1] in _FUSED_MODIFIERS:
        return Stem(_verb_key(word[:-1] + _FUSED_MODIFIERS[word[-1]]), "modifier")
    if word[-1] in _FUSED_NOUNS or word[-1] in "해돼":
        return Stem(_verb_key(word[:-1] + _FUSED_NOUNS.get(word[-1], word[-1])), "predicate")
    return Stem(word, "noun")


def _without(suffix: re.Pattern[str], word: str) -> str | None:
    jamo = _jamo(word)
    match = suffix.search(jamo)
    return unicodedata.normalize("NFC", jamo[: match.start()]) if match else None


def _verb_key(verb: str) -> str:
    """Undo what an ending did to the stem."""
    head, last = _jamo(verb[:-1]), _CONTRACTIONS.get(verb[-1], verb[-1])
    if last == "하" and head:  # 만족해요 counts with 만족
        last = ""
    elif last == "우" and re.search(f"{_VOWEL}$", head):  # 무거워요, 무겁다
        last = _B
    elif last in "라러" and head.endswith(_L):  # 빨라요, 빠르다
        head, last = head[:-1], "르"
    return unicodedata.normalize("NFC", head + last)
