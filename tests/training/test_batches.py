import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import TEXTS, tiny_model

from hf_ksent.training.augmentation import Perturber, join_rows
from hf_ksent.training.batches import EpochOrder, Rows, collate
from hf_ksent.training.recipe import Augment
from hf_ksent.training.trainer import label_weights


@given(st.lists(st.integers(1, 50), min_size=1, max_size=200), st.integers(1, 16), st.booleans(), st.integers(0, 3))
def test_an_epoch_is_whole_batches_that_hold_every_row(lengths, batch_size, grouped, epoch):
    order = EpochOrder(np.array(lengths), batch_size, grouped, seed=0)
    order.set_epoch(epoch)
    indices = list(order)
    assert len(indices) == len(order) < len(lengths) + batch_size
    assert len(indices) % batch_size == 0
    assert {index - epoch * len(lengths) for index in indices} == set(range(len(lengths)))
    assert indices == list(order)


def test_collate_equals_the_tokenizers_padding():
    _, tokenizer = tiny_model("textcnn")
    texts = ["", "좋았다", TEXTS[0]]
    rows = Rows(texts, np.arange(3), tokenizer)
    batch = {name: tensor.tolist() for name, tensor in collate([rows[index] for index in range(3)]).items()}
    assert batch == {**tokenizer(texts, padding=True), "labels": [0, 1, 2]}


def test_perturbations_change_with_the_epoch_and_repeat_with_the_seed():
    _, tokenizer = tiny_model("bilstm-last-state")
    rows = Rows(TEXTS[:1], np.zeros(1), tokenizer, Perturber(Augment(typos=1)))
    epochs = [tuple(rows[epoch][0]) for epoch in range(8)]
    assert len(set(epochs)) > 2
    assert epochs == [tuple(rows[epoch][0]) for epoch in range(8)]


def test_a_joined_text_leans_as_most_of_its_parts_do():
    texts, targets = join_rows(["bad", "good"], np.eye(2), count=50, seed=0)
    for text, (_, positive) in zip(texts, targets, strict=True):
        assert np.sign(round(positive - 0.5, 6)) == np.sign(text.count("good") - text.count("bad"))


def test_full_balance_gives_each_class_the_same_total_weight():
    weights = label_weights(np.eye(2)[[0] * 9 + [1]], "single_label_classification", balance=1)
    assert weights.tolist() == pytest.approx([5 / 9, 5])


def test_rows_sent_to_another_process_still_read_a_literal_special_token_as_text():
    _, tokenizer = tiny_model("textcnn")
    sent = pickle.loads(pickle.dumps(Rows(TEXTS[:1], np.zeros((1, 2)), tokenizer)))
    assert sent.tokenizer.token_ids(["정말 [PAD]"]) == [tokenizer("정말 [PAD]")["input_ids"]]
