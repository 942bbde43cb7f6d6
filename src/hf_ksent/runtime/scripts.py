"""Whether a model can read a text at all, judged by the writing systems that its vocabulary is made of."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

LATIN, HANGUL, HAN = "LATIN", "HANGUL", "CJK"
LEARNT_SHARE = 0.1  # of the training text, as estimated from the vocabulary
READABLE_SHARE = 0.1  # of a text: "좋아요" after a long product name is still a Korean review
LOANWORDS = 3  # "good" and "not so bad" turn up in reviews of any language
LATIN_LETTERS_PER_SYLLABLE = 3
JUDGED_TOKENS, JUDGED_TEXTS, JUDGED_CHARACTERS = 1000, 1000, 2000
FURTHER_SCRIPTS = "further_scripts"  # in tokenizer_config.json: those of fine-tuning, which keeps the vocabulary

_NOT_PROSE = re.compile(r"<[/!A-Za-z][ -;=?-~]*>|&#?\w+;|(?:https?://|www\.)[!-~]+|(?<![\w.])[\w.]+@[a-z.]+", re.ASCII)
_LATIN_WORD = re.compile(r"[A-Za-z\xc0-\u024f\u1e00-\u1eff']{2,}")
_SIGNS = r" -@\[-`{-~\n\r\t\u2010-\u2027\u2190-\u27bf\u3131-\u3163"
_COMMON_LETTERS = {HANGUL: "가-힣", LATIN: "A-Za-z"}


@lru_cache(maxsize=2**14)
def script_of(character: str) -> str | None:
    """The first word of a letter's Unicode name. Lone jamo, as in ㅋㅋ and ㅠㅠ, are signs like any emoticon."""
    if not character.isalpha() or "\u3131" <= character <= "\u318e":
        return None
    words = unicodedata.name(character, HAN).replace("-", " ").split()
    return words[words[0] in ("FULLWIDTH", "HALFWIDTH")]


def learnt_scripts(model: dict[str, Any]) -> frozenset[str]:
    """From the `model` of a tokenizer.json. Its entries are in order of frequency, which falls as 1 / rank.

    A BPE vocabulary starts with every character that was seen even once, so only its merges count.
    """
    entries = [pair[0] for pair in model.get("merges", [])[:JUDGED_TOKENS]] or sorted(
        model["vocab"], key=model["vocab"].get
    )
    scripts = [script for entry in entries[:JUDGED_TOKENS] if (script := script_of(entry[0]))]
    weights: Counter[str] = Counter()
    for rank, script in enumerate(scripts, start=1):
        weights[script] += 1 / rank  # type: ignore[assignment]
    return frozenset(script for script, weight in weights.items() if weight >= LEARNT_SHARE * weights.total())


def written_scripts(texts: Sequence[str]) -> frozenset[str]:
    """The scripts that a fair share of `texts` is written in."""
    sample = texts[:: len(texts) // JUDGED_TEXTS + 1]
    letters = Counter(script for text in sample for c in text[:JUDGED_CHARACTERS] if (script := script_of(c)))
    letters[LATIN] //= LATIN_LETTERS_PER_SYLLABLE
    return frozenset(script for script, count in letters.items() if count > LEARNT_SHARE * letters.total())


class Literacy:
    """What a model that learnt `scripts` can read."""

    def __init__(self, scripts: frozenset[str]) -> None:
        self.scripts = scripts
        letters = "".join(ranges for script, ranges in _COMMON_LETTERS.items() if script in scripts)
        # Most texts are settled by one match: with at most eight other characters to each known letter, not counting
        # signs, a text is neither blank nor unreadable.
        others = f"[{_SIGNS}]*+[^{letters}]{{0,4}}+[{_SIGNS}]*+"
        pattern = f"(?:{others}[{letters}][{letters}{_SIGNS}]*+{others})++"
        self.is_ordinary = re.compile(pattern if letters else "(?!)").fullmatch

    def is_unreadable(self, text: str) -> bool:
        if not self.scripts:  # a vocabulary of signs alone says nothing about languages
            return False
        prose = _NOT_PROSE.sub(" ", unicodedata.normalize("NFC", text[:JUDGED_CHARACTERS]))
        letters = Counter(map(script_of, prose))
        known = sum(letters[script] for script in self.scripts)
        foreign = sum(count for script, count in letters.items() if script not in (None, LATIN, *self.scripts))
        words = [] if LATIN in self.scripts else _LATIN_WORD.findall(prose)
        if not known:
            return len({word.lower() for word in words}) > LOANWORDS or bool(foreign and self._has_foreign_word(prose))
        # Beside the model's own language, a word with a capital is most likely part of a name.
        latin = sum(len(word) for word in words if word.islower()) / LATIN_LETTERS_PER_SYLLABLE
        return known < READABLE_SHARE * (known + foreign + latin)

    def _has_foreign_word(self, prose: str) -> bool:
        """A letter by itself, as in (・ω・), is part of a face, unless it is a whole syllable."""
        for character, following in zip(prose, prose[1:] + " ", strict=True):
            script = script_of(character)
            if script not in (None, LATIN) and (
                script in (HAN, HANGUL) or script_of(following) == script or unicodedata.category(following)[0] == "M"
            ):
                return True
        return False
