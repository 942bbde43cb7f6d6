import unicodedata

import pytest
from support import TEXTS

from hf_ksent.tokenization.ksent_tokenizer import UNKNOWN
from hf_ksent.tokenization.vocabularies import alphabet, train_tokenizer


@pytest.mark.parametrize(
    ("kind", "text", "tokens"),
    [
        ("word", "Don't  보세요!!", ["don't", "보세요", "!", "!"]),
        ("prefix", "영화가 참  재밌어요", ["영화", "참", "재밌"]),
        ("syllable", "좋다 ㅋㅠㅠ", ["좋", "다", "ㅋ", "ㅠ", "ㅠ"]),  # NFKC would make 큐 of ㅋㅠ
        ("jamo", "좋다 ㅋ", [*unicodedata.normalize("NFD", "좋다"), "ㅋ"]),
        ("bpe", "정말 좋았다", ["정말", "좋았다"]),
        ("english-alphabet", "A 1가", ["a", UNKNOWN, "1", UNKNOWN]),
        ("korean-alphabet", "A 가ㅋ", ["a", UNKNOWN, *unicodedata.normalize("NFD", "가"), "ㅋ"]),
    ],
)
def test_each_kind_splits_as_documented(kind, text, tokens):
    assert train_tokenizer([text], kind)(text, add_special_tokens=False).tokens() == tokens


def test_bpe_gives_a_text_without_its_spaces_the_same_pieces():
    tokenizer = train_tokenizer(TEXTS, "bpe", vocab_size=200)
    assert tokenizer("영화가정말좋았다").tokens() == ["영화가", "정말", "좋았다", "[END]"]


@pytest.mark.parametrize("limit", [{"vocab_size": 5}, {"min_frequency": 2}])
def test_a_limit_keeps_the_most_frequent_tokens(limit):
    assert train_tokenizer(["가 가 가 나 나 다"], "word", **limit).tokens_by_id()[3:] == ["가", "나"]


def test_the_alphabets_have_the_papers_size_and_can_keep_case():
    assert len(set(alphabet("english-alphabet", lowercase=True))) == 70
    assert train_tokenizer([], "english-alphabet", lowercase=False).tokenize("Aa") == ["A", "a"]


def test_the_korean_alphabet_spells_every_syllable():
    syllables = "".join(map(chr, range(ord("가"), ord("힣") + 1)))
    assert set(unicodedata.normalize("NFD", syllables)) <= set(alphabet("korean-alphabet", lowercase=True))
