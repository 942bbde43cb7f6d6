"""Which texts a BPE tokenizer's normalizer leaves alone, but for their case. Those can skip it, and it is slow."""

import re
from typing import Any, NamedTuple, Self

# Characters that NFC leaves alone in any context, and that Python and Rust lower-case alike: Latin-1, punctuation,
# symbols, kana, Hangul, Hanja, full-width forms and emoji. None is white space.
PLAIN_RANGES = (
    *("!~", "\xa1\xff", "\u200b\u2027", "\u2030\u205e", "\u2190\u2328", "\u2460\u27bf", "\u2b00\u2b55", "\u3001\u3029"),
    *("\u3041\u3096", "\u30a1\u30ff", "\u3131\u318e", "\u4e00\u9fff", "\uac00\ud7a3", "\ufe0f\ufe0f", "\uff01\uff5e"),
    "\U0001f300\U0001faff",
)
BLANKS = " \t\n\r\xa0\u3000"

_ATOM = re.compile(r"\\.|\[(?:\\.|[^\]\\])*\]|.", re.DOTALL)
_MEMBER = r"[^\[\]\\^&-]"
# An escaped sign, a plain character, or a class of plain characters and ranges.
_LITERALS = re.compile(rf"\\(\W)|([^\\.^$|?*+()\[{{])|\[((?:{_MEMBER}(?:-{_MEMBER})?)+)\]")


def between(first: str, last: str) -> str:
    return "".join(map(chr, range(ord(first), ord(last) + 1)))


def first_characters(pattern: str) -> str | None:
    """The characters that a match of a regular expression must start with, or None where that is not obvious."""
    atoms, depth, found = ["|", *_ATOM.findall(pattern.removeprefix("(?i)")), "", ""], 0, ""
    for index, atom in enumerate(atoms):
        depth += (atom == "(") - (atom == ")")
        if atom == "|" and depth == 0:
            literals = _LITERALS.fullmatch(atoms[index + 1])
            if literals is None or atoms[index + 2] in ("?", "*", "{"):
                return None
            escaped, plain, listed = literals.groups("")
            found += escaped + plain + re.sub("(.)-(.)", lambda span: between(span[1], span[2]), listed)
    return found if found.lower() == found.upper() else None


class PlainText(NamedTuple):
    """A text is plain if it has only blanks and characters of `PLAIN_RANGES`, and none of `triggers`."""

    lowercase: bool
    triggers: str  # where the normalizer may replace something, such as markup

    @classmethod
    def of(cls, spec: dict[str, Any]) -> Self | None:
        """None unless the tokenizer.json `spec` is one of our BPE tokenizers."""
        model, normalizer = spec["model"], spec["normalizer"] or {}
        options = ("dropout", "continuing_subword_prefix", "end_of_word_suffix", "fuse_unk", "ignore_merges")
        if (
            model["type"] != "BPE"
            or any(map(model.get, (*options, "byte_fallback")))
            or not model["unk_token"]
            or spec["pre_tokenizer"] != {"type": "WhitespaceSplit"}
            or not all(token["special"] for token in spec["added_tokens"])
        ):
            return None
        steps, triggers = normalizer.get("normalizers", [normalizer]), ""
        for step in steps:
            if step.get("type") == "Replace" and (found := first_characters(step["pattern"].get("Regex", ""))):
                triggers += found
            elif step.get("type") not in ("NFC", "Lowercase"):
                return None
        return cls({"type": "Lowercase"} in steps, triggers)

    def pattern(self) -> re.Pattern[str]:
        """What matches a whole plain text."""
        ranges = "".join(map("-".join, PLAIN_RANGES))
        no_trigger = f"(?=[^{re.escape(self.triggers)}]*+\\Z)" if self.triggers else ""
        return re.compile(f"{no_trigger}[{BLANKS}{ranges}]*+")
