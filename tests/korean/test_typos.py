import random
import unicodedata

from hypothesis import given
from hypothesis import strategies as st

from hf_ksent.korean.typos import add_typo, remove_spaces


def typos(text):
    return {add_typo(text, random.Random(seed)) for seed in range(400)}


def test_a_typo_is_a_touching_key_a_like_sound_or_a_missed_key():
    assert typos("가") == set("다사라아" + "갸개거기그")
    assert {"게", "갸", "기"} <= typos("개")
    assert {"잇", "이"} <= typos("있")
    assert {"안", "아"} <= typos("않")
    assert "되" in typos("돼")


def test_every_syllable_gets_exactly_one_jamo_wrong():
    rng = random.Random(0)
    for code in range(0xAC00, 0xD7A4, 7):
        right, wrong = (unicodedata.normalize("NFD", s).ljust(3) for s in (chr(code), add_typo(chr(code), rng)))
        assert sum(a != b for a, b in zip(right, wrong, strict=True)) == 1


@given(st.text("영화가 좋뷁ㅋa!😀"), st.integers(0, 99))
def test_one_syllable_changes_the_same_way_for_a_seed_and_either_form(text, seed):
    changed = add_typo(text, random.Random(seed))
    assert sum(a != b for a, b in zip(text, changed, strict=True)) == any(c in "영화가좋뷁" for c in text)
    assert add_typo(unicodedata.normalize("NFD", text), random.Random(seed)) == changed


def test_all_white_space_goes():
    assert remove_spaces(" 정말\t좋은\u3000영화\n", random.Random(0)) == "정말좋은영화"
