"""Training a tokenizer of each kind."""

import json
import string
from collections import Counter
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
# What exports leave in a review. Only HTML's own tags, since Koreans put titles in angle brackets: <기생충>, <Up>.
MARKUP = "(?i)" + "|".join(
    [
        r"</?(?:br|hr|p|div|span|font|a|b|i|u|em|strong|img|ul|ol|li)(?:\s[^<>=]{1,40}=[^<>]{0,500})?\s?/?>",
        r"&lt;/?(?:br|p)\s?/?&gt;",
        r"&(?:amp;)?(?:nbsp|amp|lt|gt|quot|apos|hellip|middot|[lr][sd]quo|[mn]dash|#\d{1,7}|#x\h{1,6});",
        r"_x000[ad]_",  # a line break, as Excel escapes it
        r"\(\d{4}[-./]\d\d?[-./]\d\d?[ .:\d]{0,12}에 ?(?:등록|작성)된[^()]{0,30}\)",  # Naver Pay's footer
    ]
)
EMOJI_MODIFIERS = "[\u200d\ufe0e\ufe0f\U0001f3fb-\U0001f3ff]"  # the joiner, the presentation marks, the skin tones
MAX_PIECE_LENGTH = 8
FIRST_STAND_IN = 0x20000  # from here on there is a free run of code points, one for each token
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


def _normalizer(decomposed: bool, lowercase: bool, strip_markup: bool) -> normalizers.Normalizer:
    """Never NFKC, which rewrites one review in seven and turns ㅋㅠ into a syllable."""
    steps: list[normalizers.Normalizer] = [normalizers.NFC()] if strip_markup or not decomposed else []
    if strip_markup:
        steps += [normalizers.Replace(Regex(MARKUP), " "), normalizers.Replace(Regex(EMOJI_MODIFIERS), "")]
    steps += [normalizers.NFD()] * decomposed + [normalizers.Lowercase()] * lowercase
    return normalizers.Sequence(steps) if len(steps) > 1 else steps[0]


def train_tokenizer(
    texts: Iterable[str],
    kind: Kind = "bpe",
    vocab_size: int = 8000,
    min_frequency: int = 1,
    max_length: int = 1024,
    lowercase: bool = True,
    strip_markup: bool = False,
) -> KsentTokenizer:
    """Learn a vocabulary of at most `vocab_size` tokens. The alphabets are fixed and ignore `texts`."""
    backend = Tokenizer(models.BPE(unk_token=UNKNOWN) if kind == "bpe" else models.WordLevel(unk_token=UNKNOWN))
    backend.normalizer = _normalizer(kind in ("jamo", "korean-alphabet"), lowercase, strip_markup)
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
    return _wrapped(backend, kind, max_length)


def _wrapped(backend: Tokenizer, kind: str, max_length: int) -> KsentTokenizer:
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


def extend_tokenizer(
    tokenizer: KsentTokenizer, texts: list[str], new_tokens: int, strip_markup: bool
) -> KsentTokenizer:
    """A BPE tokenizer with at most `new_tokens` more: the unknown characters of `texts`, then further merges.

    The old tokens keep their ids and the old merges come first, so a trained model still knows most of each text.
    """
    spec = json.loads(tokenizer.backend_tokenizer.to_str())
    vocab, merges, limit = spec["model"]["vocab"], spec["model"]["merges"], len(tokenizer) + new_tokens
    normalizer = _normalizer(False, tokenizer.backend_tokenizer.normalizer.normalize_str("A") == "a", strip_markup)
    words = Counter(word for text in texts for word in normalizer.normalize_str(text).split())
    characters = Counter(character for word in words.elements() for character in word if character not in vocab)
    for character, count in characters.most_common(new_tokens):
        if count > 1 and character.isprintable():  # a few stay unknown, so that the model keeps learning that token
            vocab[character] = len(vocab)

    # Go on with BPE where it stopped: each token becomes one character, which the stock trainer then merges.
    spelling = sorted(vocab, key=vocab.get)
    so_far = models.BPE(vocab, [tuple(pair) for pair in merges], unk_token=UNKNOWN)
    stand_ins = [
        "".join(" " if token.value == UNKNOWN else chr(FIRST_STAND_IN + token.id) for token in so_far.tokenize(word))
        for word in words.elements()
    ]
    further = Tokenizer(models.BPE())
    further.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    further.train_from_iterator(stand_ins, _trainer("bpe", limit + new_tokens, min_frequency=2))
    for pair in json.loads(further.to_str())["model"]["merges"]:
        left, right = ("".join(spelling[ord(code) - FIRST_STAND_IN] for code in side) for side in pair)
        if len(vocab) < limit and left in vocab and right in vocab and len(left + right) <= MAX_PIECE_LENGTH:
            vocab.setdefault(left + right, len(vocab))
            merges.append([left, right])
    backend = Tokenizer.from_str(json.dumps(spec))
    backend.normalizer = normalizer
    return _wrapped(backend, tokenizer.kind, tokenizer.model_max_length)


def token_rows(tokenizer: KsentTokenizer, texts: list[str]) -> Iterator[list[int]]:
    for start in range(0, len(texts), ENCODING_CHUNK):
        yield from tokenizer.token_ids(texts[start : start + ENCODING_CHUNK])
