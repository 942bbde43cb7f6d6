import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hf_ksent.analysis.phrases import PhraseReader, count_phrases, leading_phrases
from hf_ksent.korean.stems import Stems

FAMILIES = [
    "배송 배송이 배송은 배송도 배송을 배송까지",
    "사이즈 사이즈가 사이즈는",
    "느려요 느리고 느립니다 느렸어요 느린 느림 느리네요 느려서 느린데",
    "좋아요 좋네요 좋습니다 좋았어요 좋은 좋고 좋음 좋다 좋은데 좋아서",
    "빨라요 빠르고 빠른 빠릅니다 빨랐어요 빠름",
    "친절 친절해요 친절하고 친절한 친절합니다 친절했어요 친절하셨어요 친절하십니다",
    "무거워요 무겁고 무거운 무겁습니다 무거웠어요",
    "맛있어요 맛있는 맛있습니다 맛있었어요",
    "맛없어요 맛없는 맛없다",
    "맛 맛이 맛은",
    "별로 별로예요 별로네요 별로였어요",
    "최고 최고예요 최고입니다 최고다",
    "최악 최악이다 최악이에요 최악입니다",
]


def test_the_forms_of_a_word_share_a_key_and_words_do_not():
    stem = Stems(" ".join(FAMILIES).split()).stem
    keys = [{stem(word).key for word in family.split()} for family in FAMILIES]
    assert [family for family in keys if len(family) > 1] == []
    assert len(set.union(*keys)) == len(FAMILIES)


WHOLE = "속도 온도 크림 휴지 습도 포도 사과 효과 길이 곰팡이 손잡이"
WHOLE += " 만두 소시지 라운지 디자인 사이다 담요 소음 얼음 책임 냉장고 설명서 비용"


@pytest.mark.parametrize(
    "others", ["", "속이 속은 온 온다 크고 커요 길은 길어요 사요 사네요 소 효 이미 책 책을 비 설명 냉장 담아요"]
)
def test_a_word_that_is_not_inflected_is_not_cut(others):
    stem = Stems(f"{WHOLE} {others} 얼었어요 얼음이".split()).stem
    assert [stem(word).key for word in WHOLE.split()] == WHOLE.split()


def test_a_word_that_takes_particles_is_whole():
    words = ["만족", "만족도", "만족도가", "배송", "배송도"]
    assert [Stems(words).stem(word).key for word in words] == ["만족", "만족도", "만족도", "배송", "배송"]


@pytest.mark.parametrize(
    "words", ["참고 참고하세요 참았어요", "참고 참고로 참아요", "제주도 제주도에서 제주", "만족도 만족도는 만족"]
)
def test_a_noun_is_whole_beside_a_word_that_starts_like_it(words):
    noun = words.split()[0]
    assert Stems(words.split()).stem(noun) == (noun, "noun")


@given(st.lists(st.text("가는다요지고습니좋았어이은하셨우ab1", min_size=1), min_size=1))
def test_any_word_keeps_a_key(words):
    assert all(Stems(words).stem(word).key for word in words)


def test_markup_is_no_word():
    assert list(PhraseReader([]).phrases("작아요<br>&nbsp;짧아요").values()) == ["작아요", "짧아요"]


def counted(*reviews):
    """A word that starts with * is the one that decided."""
    spans = [[{"text": w.lstrip("*"), "weight": 1.0 if "*" in w else 0.1} for w in text.split()] for text in reviews]
    return count_phrases({row: {"spans": review} for row, review in enumerate(spans)})


def leading(*reviews):
    return [(phrase.text, len(phrase.rows)) for phrase in leading_phrases(counted(*reviews), 5)]


def test_a_phrase_counts_in_all_its_forms():
    decomposed = unicodedata.normalize("NFD", "배송도 *느렸어요")
    reviews = ["배송이 *느려요", "배송이 *너무 *느려요ㅠㅠ", "배송은 *느리고 비싸요", "*배송 느림!!", decomposed]
    assert leading(*reviews) == [("배송이 느려요", 5)]


@pytest.mark.parametrize("negated", ["안 *좋아요", "*안좋네요", "*좋지 않아요", "좋지는 *않습니다", "*좋지않아요"])
def test_negation_stays_with_its_word(negated):
    assert leading("품질이 안 *좋아요", "품질이 안 *좋아요", f"품질은 {negated}", "품질이 *좋아요") == [
        ("품질이 안 좋아요", 3)
    ]


def test_a_rare_phrase_does_not_outrank_a_common_word():
    assert leading(*["*눅눅해요"] * 5, *["튀김이 *눅눅했어요", "양이 *적어요"] * 2)[:2] == [
        ("눅눅해요", 7),
        ("양이 적어요", 2),
    ]


def test_a_lack_is_one_word():
    assert leading("*맛이 없어요", "*맛이 없어요", "*맛없네요") == [("맛이 없어요", 3)]


def test_a_modifier_goes_with_the_noun_after_it():
    assert leading("*빠른 배송 감사합니다", "역시 *빠른 배송") == [("빠른 배송", 2)]


def test_a_phrase_does_not_cross_punctuation():
    assert leading("어제 도착. *좋아요", "오늘 도착, *좋아요") == [("좋아요", 2)]


def test_words_against_the_label_do_not_count():
    assert count_phrases({0: {"spans": [{"text": "좋아요", "weight": -1.0}]}, 1: {"spans": []}}) == []
