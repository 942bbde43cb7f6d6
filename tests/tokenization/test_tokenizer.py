import unicodedata
from functools import cache
from itertools import pairwise

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from support import TEXTS
from transformers import AutoTokenizer

from hf_ksent.modeling.textcnn import TextCNNConfig
from hf_ksent.tokenization.ksent_tokenizer import END, SPECIAL_TOKENS, UNKNOWN, KsentTokenizer
from hf_ksent.tokenization.vocabularies import train_tokenizer

KINDS = ["word", "prefix", "syllable", "jamo", "bpe", "english-alphabet", "korean-alphabet"]
PIECES = ["영화가", "좋았다", "정말", "뷁", "ㅋㅠ", "😀", "👍🏽", "É", "ok", "!", " ", "   ", "\n", "[PAD]"]
ODD_TEXTS = ["", "  영화가   GOOD 😀", unicodedata.normalize("NFD", "정말 좋았다"), "[PAD] [END] [UNK]", "좋았다 " * 99]
texts = st.lists(st.sampled_from(PIECES), max_size=8).map("".join)


def nfc(text):
    return unicodedata.normalize("NFC", text)


def nfd(text):
    return unicodedata.normalize("NFD", text)


@cache
def trained(kind):
    return train_tokenizer([*TEXTS, "[PAD] [END]"], kind, vocab_size=90, max_length=64)


def covered(tokenizer, text):
    """The stretch of the text that each token came from."""
    *spans, end_mark = tokenizer(text, return_offsets_mapping=True, truncation=False)["offset_mapping"]
    assert end_mark == (0, 0)
    return [text[start:end] for start, end in spans]


@pytest.mark.parametrize("kind", KINDS)
def test_a_saved_tokenizer_loads_as_it_was(kind, tmp_path):
    tokenizer = trained(kind)
    tokenizer.save_pretrained(tmp_path)
    TextCNNConfig().save_pretrained(tmp_path)
    loaded = AutoTokenizer.from_pretrained(tmp_path)

    assert (type(loaded), loaded.kind, loaded.model_max_length) == (KsentTokenizer, kind, 64)
    assert loaded.token_ids(ODD_TEXTS) == tokenizer(ODD_TEXTS)["input_ids"]
    options = {"padding": True, "return_offsets_mapping": True}
    assert dict(loaded(ODD_TEXTS, **options)) == dict(tokenizer(ODD_TEXTS, **options))
    assert loaded.tokens_by_id()[:3] == list(SPECIAL_TOKENS)


@pytest.mark.parametrize("kind", KINDS)
@given(text=texts)
@example(text=" 좋았다😀  뷁É ")
def test_offsets_point_at_each_token_in_composed_and_decomposed_text(kind, text):
    tokenizer = trained(kind)
    assert tokenizer(nfd(text))["input_ids"] == tokenizer(text)["input_ids"]
    for form in (text, nfd(text)):
        encoded = tokenizer(form, return_offsets_mapping=True, truncation=False)
        spans = encoded["offset_mapping"][:-1]
        assert all(left[0] <= right[0] and left[1] <= right[1] for left, right in pairwise(spans))
        for token, stretch in zip(encoded.tokens(), covered(tokenizer, form), strict=False):
            if token != UNKNOWN and kind in ("jamo", "korean-alphabet"):
                assert token in nfd(stretch).lower()
            elif token != UNKNOWN:
                assert token == nfc(stretch).lower()
        if kind != "prefix":
            reached = {index for start, end in spans for index in range(start, end)}
            assert all(index in reached or character.isspace() for index, character in enumerate(form))


@pytest.mark.parametrize("return_tensors", [None, "np", "pt"])
def test_offsets_come_in_the_shape_of_the_ids(return_tensors):
    tokenizer = trained("word")
    options = {"return_offsets_mapping": True, "padding": True, "return_tensors": return_tensors}
    batch = tokenizer([nfd("정말 좋았다"), ""], **options)["offset_mapping"]
    single = tokenizer(nfd("정말 좋았다"), **options)["offset_mapping"]

    spans = [[0, 6], [7, 15], [0, 0]]
    assert [[list(map(int, span)) for span in row] for row in batch] == [spans, [[0, 0]] * 3]
    assert [list(map(int, span)) for span in (single[0] if return_tensors else single)] == spans


def test_the_second_text_of_a_pair_has_its_own_offsets():
    encoded = trained("word")(nfd("정말"), nfd("영화가 좋았다"), return_offsets_mapping=True)
    assert encoded["offset_mapping"] == [(0, 6), (0, 0), (0, 7), (8, 16), (0, 0)]


@pytest.mark.parametrize("kind", KINDS)
def test_a_long_text_is_cut_unless_told_otherwise_and_keeps_its_end_mark(kind):
    tokenizer, text = trained(kind), "정말 좋았다 " * 100
    whole = tokenizer(text, truncation=False)["input_ids"]

    assert len(whole) > 200
    assert tokenizer(text)["input_ids"] == tokenizer.token_ids([text])[0] == [*whole[:63], tokenizer.eos_token_id]
    assert len(tokenizer(text, max_length=5)["input_ids"]) == 5


@pytest.mark.parametrize("kind", KINDS)
def test_an_empty_text_has_one_token_and_literal_special_tokens_are_text(kind):
    tokenizer = trained(kind)
    assert tokenizer("").tokens() == [END]
    for ids in (tokenizer("[PAD] [END]")["input_ids"], tokenizer.token_ids(["[PAD] [END]"])[0]):
        assert len(ids) > 2 and not {tokenizer.pad_token_id, tokenizer.eos_token_id} & set(ids[:-1])


def test_morphemes_survive_saving_and_point_into_the_text(tmp_path):
    pytest.importorskip("kiwipiepy")
    text = "영화를  봤다 😀 정말"
    train_tokenizer([text], "morpheme", max_length=12).save_pretrained(tmp_path)
    tokenizer = KsentTokenizer.from_pretrained(tmp_path)

    assert tokenizer(text).tokens() == ["영화", "를", "보", "었", "다", "😀", "정말", END]
    for form in (text, nfd(text)):
        assert list(map(nfc, covered(tokenizer, form))) == ["영화", "를", "봤", "봤", "다", "😀", "정말"]
    assert tokenizer("").tokens() == [END]
    assert tokenizer.encode(text) == tokenizer(text)["input_ids"]
    assert tokenizer(text, text, truncation=False)["input_ids"] == tokenizer(text)["input_ids"] * 2
    empty, literal, long = tokenizer.token_ids(["", "[PAD]", text * 9])
    assert empty == [tokenizer.eos_token_id] and tokenizer.pad_token_id not in literal and len(long) == 12
