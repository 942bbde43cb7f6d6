import numpy as np

from hf_ksent.corpora.examples import Examples


def test_a_split_is_seeded_stratified_and_complete():
    targets = np.array([0] * 80 + [1] * 20 + [2])
    examples = Examples([str(row) for row in range(101)], targets, ["a", "b", "c"])
    train, validation = examples.split(0.1, seed=0)
    assert np.bincount(validation.targets, minlength=3).tolist() == [8, 2, 0]
    assert sorted(train.texts + validation.texts) == sorted(examples.texts)
    assert train.targets.tolist() == [targets[int(text)] for text in train.texts]
    assert examples.split(0.1, seed=0)[1].texts == validation.texts != examples.split(0.1, seed=1)[1].texts
