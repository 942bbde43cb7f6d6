import random
import unicodedata
from collections import Counter

import pytest

from hf_ksent.core.errors import KsentError
from hf_ksent.vectors.thesaurus import Thesaurus

SETS = {
    "1-n": ["영화", "활동사진", "映畵", "필름"],
    "2-n": ["필름", "영화"],
    "3-n": ["결말", "마무리"],
    "4-a": ["지루하다", "따분하다", "지겨운"],
    "5-n": ["못", "연못"],
    "6-n": ["movie", "motion_picture"],
}
FILE = "# Test\tkor\n\n1-n\tkor:def\t0\t움직이는 그림\n3-n\tkor:lemma\t\n" + "".join(
    f"{name}\tkor:lemma\t{word}\n" for name, words in SETS.items() for word in words
)


def load(folder, text=FILE, encoding="utf-8"):
    (folder / "wn.tab").write_bytes(text.encode(encoding))
    return Thesaurus.from_file(folder / "wn.tab")


@pytest.mark.parametrize(
    ("word", "synonyms"),
    [
        ("영화", ["필름", "활동사진"]),  # most shared sets first, and no Hanja
        ("영화가", ["필름이", "활동사진이"]),
        ("결말을", ["마무리를"]),
        ("마무리로", ["결말로"]),
        ("영화로", ["필름으로", "활동사진으로"]),
        ("지루하다", ["따분하다"]),
        ("지루했어요", ["따분했어요"]),
        ("영화관", []),
        ("못", []),
        ("Movie", ["Motion picture"]),
    ],
)
def test_synonyms(tmp_path, word, synonyms):
    assert load(tmp_path).synonyms(word) == synonyms


def test_both_draws_are_geometric(tmp_path):
    thesaurus, rng = load(tmp_path), random.Random(0)
    texts = [thesaurus.replace_words("영화, 못 본 영화!", rng) for _ in range(3000)]
    replaced = Counter(2 - text.count("영화") for text in texts)
    assert [replaced[r] / 3000 for r in range(3)] == pytest.approx([4 / 7, 2 / 7, 1 / 7], abs=0.03)
    assert "".join(texts).count("필름") / "".join(texts).count("활동사진") == pytest.approx(2, abs=0.3)
    assert "필름, 못 본 활동사진!" in texts


@pytest.mark.parametrize(
    ("text", "encoding"),
    [(FILE.replace("\n", "\r\n"), "cp949"), (FILE, "utf-16"), (unicodedata.normalize("NFD", FILE), "utf-8-sig")],
    ids=["windows", "excel", "macos"],
)
def test_files_as_they_are_saved(tmp_path, text, encoding):
    assert load(tmp_path, text, encoding).synonyms("결말") == ["마무리"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# Test\n1-n\tkor:lemma\t영화\n1-n\tkor:lemma\n", "Line 3 of"),
        ("영화,필름\n", "Line 1 of"),
        ("1-n\tkor:lemma\t영화\n", "No two words"),
        ("".join(f"1-n\tlemma\tw{n}\n" for n in range(1001)), "Line 1001 .* past 1,000"),
    ],
    ids=["cut", "commas", "no-synonyms", "huge-set"],
)
def test_damage_is_named(tmp_path, text, message):
    with pytest.raises(KsentError, match=message):
        load(tmp_path, text)
