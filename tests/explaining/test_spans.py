import unicodedata
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import TEXTS

from hf_ksent.explaining.spans import NO_SPAN, read_texts
from hf_ksent.tokenization.vocabularies import train_tokenizer

KINDS = ["bpe", "word", "prefix", "syllable", "jamo", "korean-alphabet"]
PIECES = [
    "정말",
    unicodedata.normalize("NFD", "좋았다"),
    " ",
    "  ",
    "\n",
    "\u3000",
    "👍🏽",
    "İ",
    "ㅋㅠ",
    "[PAD]",
    "\ud83d",
    "!",
]


@cache
def tokenizer_of(kind):
    return train_tokenizer(TEXTS, kind, vocab_size=90)


def read(tokenizer, text, level):
    (reading,) = read_texts(tokenizer, [text], level)
    return [text[start:end] for start, end in reading.spans], reading.owners


@given(st.sampled_from(KINDS), st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_spans_are_the_texts_own_words_and_never_overlap(kind, text):
    words, owners = read(tokenizer_of(kind), text, "word")
    assert words == text.split()
    assert set(owners) == set(range(NO_SPAN, len(words)))
    tokens, owners = read(tokenizer_of(kind), text, "token")
    assert set(owners) == set(range(NO_SPAN, len(tokens)))
    if kind != "prefix":
        assert "".join(tokens) == "".join(words)


def test_jamo_join_their_syllable_and_blanks_belong_to_nothing():
    assert read(tokenizer_of("korean-alphabet"), "정말 왜", "token") == (
        ["정", "말", "왜"],
        [0, 0, 0, 1, 1, 1, NO_SPAN, 2, 2, NO_SPAN],
    )


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_a_prefix_speaks_for_its_whole_word(form):
    text = unicodedata.normalize(form, "영화가  훌륭하네요")
    assert read(tokenizer_of("prefix"), text, "word") == (text.split(), [0, 1, NO_SPAN])
    assert read(tokenizer_of("prefix"), text, "token")[0] == [unicodedata.normalize(form, p) for p in ("영화", "훌륭")]


def test_morphemes_that_overlap_or_are_not_written_share_a_span():
    class Morphemes:  # as Kiwi splits it: 보 었 다, 최고 (이) 다
        model_max_length = 99

        def __call__(self, texts, **_):
            return {
                "input_ids": [[5] * 7],
                "offset_mapping": [[(0, 1), (0, 1), (1, 2), (3, 5), (5, 5), (5, 6), (0, 0)]],
            }

    assert read(Morphemes(), "봤다 최고다", "token") == (["봤", "다", "최고", "다"], [0, 0, 1, 2, 3, 3, NO_SPAN])
    assert read(Morphemes(), "봤다 최고다", "word") == (["봤다", "최고다"], [0, 0, 0, 1, 1, 1, NO_SPAN])
