import numpy as np
import pytest
import torch
from torch import nn

from hf_ksent.training.corpus import RATING_TARGETS
from hf_ksent.training.degrees import CUTS, DegreeLoss, add_degree_outputs, drop_degree_outputs


def targets(*chances):
    return torch.tensor([[1 - chance, chance] for chance in chances], dtype=torch.float32)


def gradients(corpus, batch):
    logits = torch.zeros(len(batch), 2 + len(CUTS), requires_grad=True)
    DegreeLoss(corpus.numpy())(logits, batch).backward()
    return logits.grad


def test_each_rating_between_the_classes_has_its_own_degree():
    assert np.searchsorted(CUTS, list(RATING_TARGETS.values())).tolist() == [0, 0, 0, 0, 1, 2, 3, 4, 5, 5]


def test_a_middling_row_trains_the_degrees_and_not_the_classes():
    middling, praise = gradients(targets(0, 1), targets(0.4, 1))
    assert middling.sign().tolist() == [0, 0, -1, -1, 1, 1, 1]
    assert praise.sign().tolist() == [1, -1, -1, -1, -1, -1, -1]


def test_a_surplus_of_one_class_does_not_move_the_boundary():
    corpus = targets(*[0] * 1000, *[1] * 4000)
    assert gradients(corpus, corpus)[:, :2].sum(dim=0).tolist() == pytest.approx([0, 0], abs=1e-3)


def test_the_extra_outputs_start_as_the_margin_and_leave_no_trace():
    head, pooled = nn.Linear(4, 2), torch.randn(3, 4)
    before = head(pooled)
    add_degree_outputs(head)
    torch.testing.assert_close(head(pooled), torch.cat([before, before.diff().expand(-1, len(CUTS))], dim=1))
    drop_degree_outputs(head)
    assert torch.equal(head(pooled), before)
