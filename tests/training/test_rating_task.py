import numpy as np
import pytest
import torch
from torch import nn

from hf_ksent.training.rating_task import CUTS, RatingLoss, with_rating_outputs, without_rating_outputs
from hf_ksent.training.sources import RATING_TARGETS, rating_targets


def targets(*chances):
    return torch.tensor([[1 - chance, chance] for chance in chances], dtype=torch.float32)


def gradients(corpus, batch):
    logits = torch.zeros(len(batch), batch.size(1) + len(CUTS), requires_grad=True)
    RatingLoss(corpus.numpy())(logits, batch).backward()
    return logits.grad


def test_each_rating_between_the_classes_has_its_own_degree():
    assert np.searchsorted(CUTS, list(RATING_TARGETS.values())).tolist() == [0, 0, 0, 0, 1, 2, 3, 4, 5, 5]


def test_a_middling_row_trains_the_degrees_and_not_the_classes():
    middling, praise = gradients(targets(0, 1), targets(0.4, 1))
    assert middling.sign().tolist() == [0, 0, -1, -1, 1, 1, 1]
    assert praise.sign().tolist() == [1, -1, -1, -1, -1, -1, -1]


def test_a_rating_leans_as_far_with_a_neutral_class_as_without():
    two, three = (
        torch.tensor(rating_targets(list(RATING_TARGETS), labels), dtype=torch.float32)
        for labels in (["negative", "positive"], ["negative", "neutral", "positive"])
    )
    assert torch.equal(gradients(two, two)[:, 2:], gradients(three, three)[:, 3:])
    assert three.argmax(dim=1).tolist() == [0, 0, 0, 0, 0, 1, 1, 2, 2, 2]


def test_a_surplus_of_one_class_does_not_move_the_boundary():
    corpus = targets(*[0] * 1000, *[1] * 4000)
    assert gradients(corpus, corpus)[:, :2].sum(dim=0).tolist() == pytest.approx([0, 0], abs=1e-3)


def test_the_extra_outputs_start_as_the_margin_and_leave_no_trace():
    head, pooled = nn.Linear(4, 2), torch.randn(3, 4)
    before = head(pooled)
    head = with_rating_outputs(head)
    torch.testing.assert_close(head(pooled), torch.cat([before, before.diff().expand(-1, len(CUTS))], dim=1))
    head = without_rating_outputs(head)
    assert torch.equal(head(pooled), before)
