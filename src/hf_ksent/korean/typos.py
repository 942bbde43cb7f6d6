"""Writing a text as it is written in a hurry: without spaces, or with a typo."""

import random
import re
import unicodedata
from functools import cache
from itertools import product

# A syllable is FIRST_SYLLABLE + (initial * 21 + vowel) * 28 + final, with the jamo in these orders.
FIRST_SYLLABLE = ord("가")
INITIALS = "ㄱㄲㄴㄷㄸㄹㅁㅂㅃㅅㅆㅇㅈㅉㅊㅋㅌㅍㅎ"
VOWELS = "ㅏㅐㅑㅒㅓㅔㅕㅖㅗㅘㅙㅚㅛㅜㅝㅞㅟㅠㅡㅢㅣ"
NO_FINAL = " "
FINALS = NO_FINAL + "ㄱㄲㄳㄴㄵㄶㄷㄹㄺㄻㄼㄽㄾㄿㅀㅁㅂㅄㅅㅆㅇㅈㅊㅋㅌㅍㅎ"
SYLLABLE = re.compile("[가-힣]")

KEYBOARD = ("ㅂㅈㄷㄱㅅㅛㅕㅑㅐㅔ", "ㅁㄴㅇㄹㅎㅗㅓㅏㅣ", "ㅋㅌㅊㅍㅠㅜㅡ")  # the 2-set layout
KEYS = {jamo: (row, column) for row, keys in enumerate(KEYBOARD) for column, jamo in enumerate(keys)}
TOUCHING = {(0, -1), (0, 1), (-1, 0), (-1, 1), (1, -1), (1, 0)}  # each row lies a little right of the one above
# Each jamo, then what comes out instead.
SOUND_ALIKE = {"ㅐ": "ㅔ", "ㅔ": "ㅐ", "ㅒ": "ㅖ", "ㅖ": "ㅔ", "ㅙ": "ㅚㅞ", "ㅚ": "ㅙㅞ", "ㅞ": "ㅙㅚ", "ㅢ": "ㅣ"}
MISSED_SHIFT = dict(zip("ㄲㄸㅃㅆㅉㅒㅖ", "ㄱㄷㅂㅅㅈㅐㅔ", strict=True))
MISSED_SECOND_KEY = dict(
    zip("ㄳㄵㄶㄺㄻㄼㄽㄾㄿㅀㅄㅘㅙㅚㅝㅞㅟㅢ", "ㄱㄴㄴㄹㄹㄹㄹㄹㄹㄹㅂㅗㅗㅗㅜㅜㅜㅡ", strict=True)
)


def _neighbours(jamo: str) -> str:
    if jamo not in KEYS:
        return ""
    row, column = KEYS[jamo]
    return "".join(key for key, place in KEYS.items() if (place[0] - row, place[1] - column) in TOUCHING)


@cache
def _typos(syllable: str) -> list[list[str]]:
    """The misspellings of a syllable, grouped by cause, so that the many neighbouring keys do not swamp the rest."""
    code = ord(syllable) - FIRST_SYLLABLE
    initial, vowel, final = jamo = INITIALS[code // (21 * 28)], VOWELS[code // 28 % 21], FINALS[code % 28]

    def misspell(initials: str, vowels: str, finals: str) -> list[str]:
        spellings = [
            *product(initials, vowel, final),
            *product(initial, vowels, final),
            *product(initial, vowel, finals),
        ]
        return [
            chr(FIRST_SYLLABLE + (INITIALS.index(i) * 21 + VOWELS.index(v)) * 28 + FINALS.index(f))
            for i, v, f in spellings
            if i in INITIALS and v in VOWELS and f in FINALS
        ]

    causes = [
        misspell(*map(_neighbours, jamo)),
        misspell("", SOUND_ALIKE.get(vowel, ""), ""),
        misspell(*(MISSED_SHIFT.get(part, "") + MISSED_SECOND_KEY.get(part, "") for part in jamo)),
        misspell("", "", "" if final == NO_FINAL else NO_FINAL),
    ]
    return [typos for typos in causes if typos]


def add_typo(text: str, rng: random.Random) -> str:
    """Get one jamo of one syllable wrong: 재밌다 becomes 제밌다, 재밋다 or 재미다. Other scripts are left alone."""
    composed = unicodedata.normalize("NFC", text)
    places = [match.start() for match in SYLLABLE.finditer(composed)]
    if not places:
        return text
    place = rng.choice(places)
    return composed[:place] + rng.choice(rng.choice(_typos(composed[place]))) + composed[place + 1 :]


def remove_spaces(text: str, rng: random.Random) -> str:
    """Remove all white space. It takes `rng` only to have the signature of every perturbation."""
    return "".join(text.split())
