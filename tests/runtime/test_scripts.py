import json
import unicodedata
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hf_ksent import pretrained_path
from hf_ksent.core.blanks import is_blank_text
from hf_ksent.core.bundled import BUNDLED_MODELS
from hf_ksent.runtime.scripts import HANGUL, LATIN, Literacy, learnt_scripts
from hf_ksent.tokenization.vocabularies import train_tokenizer

KOREAN = Literacy(frozenset([HANGUL]))
ENGLISH = "The room was dirty and the staff were rude, so we left after one night and will never come back again."


@pytest.mark.parametrize("name", BUNDLED_MODELS)
def test_bundled_models_learnt_korean_alone(name):
    spec = json.loads((Path(pretrained_path(name)) / "tokenizer.json").read_bytes())
    assert learnt_scripts(spec["model"]) == {HANGUL}


@pytest.mark.parametrize("kind", ["bpe", "word", "syllable", "english-alphabet"])
def test_a_model_of_english_reads_english_and_not_korean(kind):
    spec = json.loads(train_tokenizer([ENGLISH] * 9 + ["김치"], kind, 60).backend_tokenizer.to_str())
    literacy = Literacy(learnt_scripts(spec["model"]))
    assert literacy.scripts == {LATIN}
    assert not literacy.is_unreadable(ENGLISH) and literacy.is_unreadable("정말 재밌어요")


@pytest.mark.parametrize(
    "text",
    [
        *("最悪でした", "最悪でした ㅠㅠ", "很好", "差", "ดี", "อาหารอร่อยมาก", "Очень плохо", "बहुत अच्छा", "ｻｲｱｸ"),
        *(ENGLISH, ENGLISH.upper(), f"{ENGLISH} 김치", "Phòng rất bẩn và ồn ào"),
    ],
)
def test_unreadable(text):
    assert KOREAN.is_unreadable(text)


@pytest.mark.parametrize(
    "text",
    [
        *(
            "good",
            "best!!",
            "not bad",
            "good good good good",
            "👍",
            "★☆☆☆☆",
            "❤️",
            "ㅋㅋ",
            "10/10",
            "",
            "(・ω・)",
            "T_T",
        ),
        "Samsung Galaxy Buds2 Pro SM-R510 Graphite True Wireless Bluetooth Earbuds With Noise Cancelling 굿",
        "apple macbook air m2 midnight with magsafe charger 좋아요",
        "資生堂 アネッサ パーフェクトUV スキンケアミルク 좋아요",
        "별로 https://shop.example.com/products/some-very-long-name-of-a-thing?from=search&keyword=wireless+earbuds",
        '<div class="review body text"><span style="font-family: sans-serif; color: black">굿</span></div>&nbsp;<br>',
        unicodedata.normalize("NFD", "정말 재밌어요"),
        "이 영화 最高",
    ],
)
def test_readable(text):
    assert not KOREAN.is_unreadable(text)


@given(st.text(st.sampled_from("가힣 ㅋ!a最\u3164\u200b★<>")))
def test_the_quick_check_passes_no_flagged_text(text):
    assert not (KOREAN.is_ordinary(text) and (is_blank_text(text) or KOREAN.is_unreadable(text)))
