import numpy as np
import pytest

from hf_ksent.core.errors import KsentError
from hf_ksent.core.labels import POLARITY
from hf_ksent.corpora.examples import Examples
from hf_ksent.evaluation.other_domains import NEGATIVE_EMOTIONS, POSITIVE_EMOTIONS, joined_reviews, kote_polarity

NAMES = ["놀람", *sorted(POSITIVE_EMOTIONS), *sorted(NEGATIVE_EMOTIONS)]


def kote(folder, rows):
    (folder / "labels.txt").write_text("\n".join(NAMES), encoding="utf-8")
    lines = [f"{n}\t{text}\t{','.join(str(NAMES.index(e)) for e in felt)}\n" for n, (text, felt) in enumerate(rows)]
    (folder / "val.tsv").write_text("".join(lines), encoding="utf-8")
    return folder / "val.tsv"


def test_only_clear_comments_are_kept(tmp_path):
    rows = [
        ('"""최고""래요"', ["기쁨", "행복", "놀람"]),
        ("시원섭섭하다", ["기쁨", "행복", "슬픔"]),
        ("음", ["짜증", "놀람"]),
        ("또 고장이다", ["짜증", "불평/불만"]),
    ]
    examples = kote_polarity(kote(tmp_path, rows))
    assert (examples.texts, examples.targets.tolist()) == (['"최고"래요', "또 고장이다"], [1, 0])


def test_damage_is_named(tmp_path):
    path = kote(tmp_path, [])
    path.write_text("1\t좋다\t1,2\n2\t싫다\t99\n", encoding="utf-8")
    with pytest.raises(KsentError, match="Line 2 of"):
        kote_polarity(path)
    (tmp_path / "labels.txt").unlink()
    with pytest.raises(KsentError, match=r"labels\.txt"):
        kote_polarity(path)


@pytest.mark.parametrize(("per_text", "opposed"), [(1, {0}), (2, {0}), (3, {1}), (9, {1, 2, 3})])
def test_the_majority_gives_the_label(per_text, opposed):
    short = Examples([f"{row % 2}:{row}" for row in range(30)], np.arange(30) % 2, POLARITY)
    long = joined_reviews(short, per_text, 60, seed=0)
    rows = [(set(text.split()), label) for text, label in zip(long.texts, long.targets, strict=True)]
    assert {len(parts) for parts, _ in rows} == {per_text}
    assert {sum(int(part[0]) != label for part in parts) for parts, label in rows} == opposed
    assert long.targets.sum() == 30
    assert long.texts == joined_reviews(short, per_text, 60, 0).texts != joined_reviews(short, per_text, 60, 1).texts


def test_too_few_reviews_to_join():
    with pytest.raises(KsentError, match="Join fewer"):
        joined_reviews(Examples(["좋다", "싫다"], np.array([1, 0]), POLARITY), 3, 10, 0)
