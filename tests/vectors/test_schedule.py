import numpy as np
import pytest

from hf_ksent.vectors.schedule import default_epochs, default_min_count, has_collapsed


@pytest.mark.parametrize(
    ("tokens", "min_count", "epochs", "cbow_epochs"),
    [(0, 1, 300, 300), (2_500, 2, 200, 300), (10_000, 3, 100, 200), (10**6, 5, 10, 20), (10**8, 5, 5, 5)],
)
def test_a_smaller_corpus_keeps_rarer_words_and_trains_longer(tokens, min_count, epochs, cbow_epochs):
    assert default_min_count(tokens) == min_count
    assert [default_epochs(tokens, method) for method in ("skip-gram", "fasttext")] == [epochs, epochs]
    assert default_epochs(tokens, "cbow") == cbow_epochs


def test_collapse_is_judged_on_the_common_words():
    spread = np.random.default_rng(0).normal(size=(1000, 50))
    bunched = spread + 10
    assert has_collapsed(np.vstack([bunched[:300], spread]))
    assert not has_collapsed(np.vstack([spread[:300], bunched]))


def test_short_or_lone_or_merely_offset_vectors_have_not_collapsed():
    spread = np.random.default_rng(0).normal(size=(300, 50))
    assert not any(map(has_collapsed, [spread[:, :2], spread[:1], spread + 1.5]))
