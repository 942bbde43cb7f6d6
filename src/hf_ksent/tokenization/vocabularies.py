"""Training a tokenizer of each kind."""

import string
from collections.abc import Iterable, Iterator
from typing import Any, Literal

from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers, processors, trainers

from .ksent_tokenizer import END, PAD, SPECIAL_TOKENS, UNKNOWN, KsentTokenizer, split_morphemes

Kind = Literal["word", "prefix", "syllable", "jamo", "bpe", "morpheme", "english-alphabet", "korean-alphabet"]
CHARACTER_KINDS = ("syllable", "jamo", "english-alphabet", "korean-alphabet")

# What counts as one token or, for BPE, as the stretch that merges stay within.
PATTERNS = {
    "word": r"[\p{L}\p{M}\p{N}]+(?:'\p{L}+)?|\S",
    "prefix": r"(?<!\S)\S{1,2}",
    "syllable": r"\S",
    "jamo": r"\S",
    "english-alphabet": r"[\s\S]",  # a blank keeps its place, as an unknown character
    "korean-alphabet": r"[\s\S]",
}
MAX_PIECE_LENGTH = 8
ENCODING_CHUNK = 1000  # the tokenizer keeps over a hundred bytes for each token of a call


def _code_range(first: str, last: str) -> str:
    return "".join(map(chr, range(ord(first), ord(last) + 1)))


def alphabet(kind: str, lowercase: bool) -> str:
    """CharCNN's 26 letters, 10 digits and 34 other characters; with capitals and jamo where asked for."""
    english = string.ascii_lowercase + string.digits + string.punctuation + "\n’"
    capitals = "" if lowercase else string.ascii_uppercase
    initials, vowels, finals = _code_range("ᄀ", "ᄒ"), _code_range("ᅡ", "ᅵ"), _code_range("ᆨ", "ᇂ")
    jamo = initials + vowels + finals + _code_range("ㄱ", "ㅣ")  # the last stand alone, as in ㅋㅋ
    return english + capitals + (jamo if kind == "korean-alphabet" else "")


def train_tokenizer(
    texts: Iterable[str],
    kind: Kind = "bpe",
    vocab_size: int = 8000,
    min_frequency: int = 1,
    max_length: int = 1024,
    lowercase: bool = True,
) -> KsentTokenizer:
    """Learn a vocabulary of at most `vocab_size` tokens. The alphabets are fixed and ignore `texts`."""
    backend = Tokenizer(models.BPE(unk_token=UNKNOWN) if kind == "bpe" else models.WordLevel(unk_token=UNKNOWN))
    # Never NFKC, which rewrites one review in seven and turns ㅋㅠ into a syllable.
    form = normalizers.NFD() if kind in ("jamo", "korean-alphabet") else normalizers.NFC()
    backend.normalizer = normalizers.Sequence([form, normalizers.Lowercase()]) if lowercase else form
    if kind in PATTERNS:
        backend.pre_tokenizer = pre_tokenizers.Split(Regex(PATTERNS[kind]), "removed", invert=True)
    else:
        # Pieces carry no word-start mark, so a text without its spaces is mostly the same pieces.
        backend.pre_tokenizer = pre_tokenizers.WhitespaceSplit()

    if kind.endswith("alphabet"):
        tokens = [*SPECIAL_TOKENS, *alphabet(kind, lowercase)]
        backend.model = models.WordLevel({token: index for index, token in enumerate(tokens)}, unk_token=UNKNOWN)
    else:
        if kind == "morpheme":
            texts = [" ".join(form for form, _ in row) for row in split_morphemes(list(texts))]
        backend.train_from_iterator(texts, _trainer(kind, vocab_size, min_frequency))
    backend.post_processor = processors.TemplateProcessing(
        single=f"$A {END}", pair=f"$A {END} $B {END}", special_tokens=[(END, SPECIAL_TOKENS.index(END))]
    )
    return KsentTokenizer(
        tokenizer_object=backend,
        kind=kind,
        pad_token=PAD,
        unk_token=UNKNOWN,
        eos_token=END,
        model_max_length=max_length,
        split_special_tokens=True,  # a literal [PAD] is text
    )


def _trainer(kind: str, vocab_size: int, min_frequency: int) -> trainers.Trainer:
    common: dict[str, Any] = {"vocab_size": vocab_size, "min_frequency": min_frequency, "show_progress": False}
    if kind == "bpe":
        return trainers.BpeTrainer(special_tokens=list(SPECIAL_TOKENS), max_token_length=MAX_PIECE_LENGTH, **common)
    return trainers.WordLevelTrainer(special_tokens=list(SPECIAL_TOKENS), **common)


def token_rows(tokenizer: KsentTokenizer, texts: list[str]) -> Iterator[list[int]]:
    for start in range(0, len(texts), ENCODING_CHUNK):
        yield from tokenizer.token_ids(texts[start : start + ENCODING_CHUNK])
