import re
import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import TEXTS

from hf_ksent.runtime.tokens import PLAIN, TextEncoder
from hf_ksent.tokenization.vocabularies import train_tokenizer

CORPUS = [*TEXTS, *["Good GOOD ΟΔΟΣ οδος İi ㅋㅋㅋㅋ 👍👍 [PAD] café a\0a"] * 40]
PIECES = [*CORPUS[-1].split(), *TEXTS[0].split(), " ", "\t", "\r\n", "\x1c", "\x85", "\u3000", "\0", "[END]", "\u0301"]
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


@pytest.fixture(scope="module", params=[("bpe", True), ("bpe", False), ("word", True), ("korean-alphabet", True)])
def pair(request):
    kind, lowercase = request.param
    tokenizer = train_tokenizer(CORPUS, kind, vocab_size=150, max_length=12, lowercase=lowercase)
    encoder = encoder_of(tokenizer)
    assert (encoder.plain is not None) == (kind == "bpe")
    return tokenizer, encoder


@given(texts=texts)
def test_ids_equal_the_tokenizers(pair, texts):
    tokenizer, encoder = pair
    assert ids_of(encoder, texts, max_length=12) == tokenizer(texts)["input_ids"]


def test_every_plain_character_reads_as_in_the_tokenizer():
    characters = re.findall(f"[{PLAIN}]", "".join(map(chr, range(0x20000))))
    assert all(unicodedata.combining(character) == 0 for character in characters)
    texts = ["".join(characters[start : start + 500]) for start in range(0, len(characters), 500)]
    tokenizer = train_tokenizer(texts, "bpe", vocab_size=len(characters), max_length=1000)
    assert ids_of(encoder_of(tokenizer), texts) == tokenizer(texts)["input_ids"]


def test_a_token_that_the_user_added_is_read():
    tokenizer = train_tokenizer(TEXTS, "bpe", vocab_size=90)
    tokenizer.add_tokens(["꿀잼"])
    assert ids_of(encoder_of(tokenizer), ["꿀잼"]) == [[90, tokenizer.eos_token_id]]


def test_a_fixed_input_length_counts_against_the_budget():
    tokens = encoder_of(train_tokenizer(TEXTS, "syllable")).encode(["가"] * 10)
    batches = list(tokens.batches(max_length=100, budget=100, min_width=25))
    assert [len(batch.rows) for batch in batches] == [4, 4, 2]
    assert np.concatenate([batch.rows for batch in batches]).tolist() == list(range(10))
