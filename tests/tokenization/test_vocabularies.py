import unicodedata

import pytest
from support import TEXTS

from hf_ksent.tokenization.ksent_tokenizer import UNKNOWN
from hf_ksent.tokenization.vocabularies import alphabet, extend_tokenizer, train_tokenizer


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


@pytest.mark.parametrize("kind", ["bpe", "word", "jamo"])
@pytest.mark.parametrize(
    ("exported", "typed"),
    [
        ("좋아요<br>또 살게요<BR />", "좋아요 또 살게요"),
        ('<p class="a">좋아요</p>&nbsp;또&amp;nbsp;살게요&#13;', "좋아요 또 살게요"),
        ("좋아요&lt;br&gt;또_x000D_살게요", "좋아요 또 살게요"),
        ("좋아요 (2025-11-30 23:01:07 에 등록된 네이버 페이 구매평)", "좋아요"),
        ("👍🏽 ❤️ 🤦‍♀️", "👍 ❤ 🤦♀"),
    ],
)
def test_markup_and_emoji_modifiers_are_not_words(kind, exported, typed):
    tokenizer = train_tokenizer([exported, typed], kind, strip_markup=True)
    assert tokenizer(exported)["input_ids"] == tokenizer(typed)["input_ids"]


@pytest.mark.parametrize("text", ["<기생충>", "<up>", "<a bug's life>", "r&b;", "(2024-01-01에 샀어요)", ">_<"])
def test_what_only_looks_like_markup_stays(text):
    tokenizer = train_tokenizer([text], strip_markup=True)
    assert "".join(tokenizer.tokenize(text)) == text.replace(" ", "")


def test_an_extended_tokenizer_keeps_the_old_ids_and_learns_new_characters_and_words():
    old = train_tokenizer(["영화가 정말 좋아요", "배우 송강호"] * 3, max_length=50)
    new = extend_tokenizer(old, ["배송 👍🏻<br>좋아요", "배송 👍", "뷁"], new_tokens=10, strip_markup=True)
    assert new.tokens_by_id() == [*old.tokens_by_id(), "👍", "배송"]
    assert new.tokenize("배송<br>👍🏿 영화가 뷁") == ["배송", "👍", "영화가", "[UNK]"]
    assert new.model_max_length == 50
    assert len(extend_tokenizer(old, ["배송 👍"] * 2, new_tokens=1, strip_markup=False)) == len(old) + 1
