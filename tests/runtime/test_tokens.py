import unicodedata
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import TEXTS

from hf_ksent import pretrained_path
from hf_ksent.runtime import bpe, tokens
from hf_ksent.runtime.plain import BLANKS, PLAIN_RANGES, between, first_characters
from hf_ksent.runtime.tokens import TextEncoder
from hf_ksent.tokenization.vocabularies import train_tokenizer

CORPUS = [*TEXTS, *["Good GOOD ΟΔΟΣ οδος İi ㅋㅋㅋㅋ 👍👍 [PAD] café a\0a"] * 40]
PIECES = [*CORPUS[-1].split(), *TEXTS[0].split(), " ", "\t", "\r\n", "\x1c", "\x85", "\u3000", "\0", "[END]", "\u0301"]
PIECES += [
    "<br>",
    "<BR/>",
    "&nbsp;",
    "_x000D_",
    "(2024-03-01 에 등록된 구매평)",
    "(",
    "👍🏽",
    "❤\ufe0f",
    "\xa0",
    "ㅋ" * 70,
]
PIECES.append(unicodedata.normalize("NFD", "정말"))
texts = st.lists(st.one_of(st.text(), st.lists(st.sampled_from(PIECES)).map("".join)), min_size=1, max_size=40)


def encoder_of(tokenizer):
    return TextEncoder(tokenizer.backend_tokenizer.to_str())


def ids_of(encoder, texts, max_length=10**6, budget=50):
    found = {}
    for rows, input_ids, mask in encoder.encode(texts).batches(max_length, budget):
        assert input_ids.size <= budget or len(rows) == 1
        assert not input_ids[mask == 0].any()
        found |= {row: ids[real == 1].tolist() for row, ids, real in zip(rows, input_ids, mask, strict=True)}
    return [found[row] for row in range(len(texts))]


@pytest.fixture(scope="module", autouse=True)
def arrays_for_any_number_of_texts():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tokens, "FEWEST_FOR_ARRAYS", 1)
        patch.setattr(bpe, "FEWEST_PIECES", 1)
        patch.setattr(bpe, "SLOT_BITS", 6)  # so that keys share slots
        yield


KINDS = [{}, {"lowercase": False}, {"strip_markup": True}, {"kind": "word"}, {"kind": "korean-alphabet"}]


@pytest.fixture(scope="module", params=KINDS, ids=str)
def pair(request):
    tokenizer = train_tokenizer(CORPUS, vocab_size=150, max_length=40, **request.param)
    encoder = encoder_of(tokenizer)
    assert (encoder.arrays is None) == ("kind" in request.param)
    return tokenizer, encoder


@given(texts=texts)
def test_ids_equal_the_tokenizers(pair, texts):
    tokenizer, encoder = pair
    assert ids_of(encoder, texts, max_length=40) == tokenizer(texts)["input_ids"]
    assert list(map(encoder.ids, texts)) == tokenizer(texts, truncation=False)["input_ids"]


@given(*[st.lists(st.text("ab다 ", max_size=30), min_size=1, max_size=20)] * 2)
def test_any_merges_over_a_few_letters(corpus, texts):
    """Long segments, in which the order of merges matters most."""
    tokenizer = train_tokenizer(corpus, vocab_size=40)
    assert ids_of(encoder_of(tokenizer), texts) == tokenizer(texts)["input_ids"]


def test_the_default_model_reads_ordinary_reviews_in_arrays():
    encoder = TextEncoder((Path(pretrained_path()) / "tokenizer.json").read_text("utf-8"))
    ids, _, unread = encoder.arrays.encode(TEXTS)
    assert not len(unread) and ids.tolist() == [token for row in encoder.library_ids(TEXTS) for token in row]


def test_every_plain_character_reads_as_in_the_tokenizer():
    characters = "".join(between(*ends) for ends in PLAIN_RANGES) + "a".join(BLANKS)
    assert all(unicodedata.combining(character) == 0 for character in characters)
    texts = [characters[start : start + 500] for start in range(0, len(characters), 500)]
    tokenizer = train_tokenizer(texts, "bpe", vocab_size=len(characters), max_length=1000)
    encoder = encoder_of(tokenizer)
    assert ids_of(encoder, texts) == list(map(encoder.ids, texts)) == tokenizer(texts)["input_ids"]


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        (r"(?i)<(?:a|b)>|\(\d|[0-2_]x[|]", "<(012_"),
        *((pattern, None) for pattern in ("", "<?a", "<|", "<|.", r"\s", "[^<]", "(<|>)", "(?i)br", "<{0,2}a")),
    ],
)
def test_first_characters_are_certain_or_unknown(pattern, expected):
    assert first_characters(pattern) == expected


def test_a_token_that_the_user_added_is_read():
    tokenizer = train_tokenizer(TEXTS, "bpe", vocab_size=90)
    tokenizer.add_tokens(["꿀잼"])
    assert ids_of(encoder_of(tokenizer), ["꿀잼"]) == [[90, tokenizer.eos_token_id]]


def test_a_fixed_input_length_counts_against_the_budget():
    tokens = encoder_of(train_tokenizer(TEXTS, "syllable")).encode(["가"] * 10)
    batches = list(tokens.batches(max_length=100, budget=100, min_width=25))
    assert [len(batch.rows) for batch in batches] == [4, 4, 2]
    assert np.concatenate([batch.rows for batch in batches]).tolist() == list(range(10))
