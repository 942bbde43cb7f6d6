"""A second task for a sentiment model: how far a text leans, as ratings tell it.

A review rated 6 is of no one class, and a soft label for it drags the boundary between them. Here it trains only a few
extra outputs, one for each cut between ratings, which share the encoder and are dropped after training.
"""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

CUTS = (0.1, 0.3, 0.5, 0.75, 0.9)  # between the leanings that sources.py gives to ratings
DECIDED = 0.9


def _head(weight: Tensor, bias: Tensor) -> nn.Linear:
    head = nn.Linear(weight.size(1), len(bias), device="meta")
    head.load_state_dict({"weight": weight.detach().clone(), "bias": bias.detach().clone()}, assign=True)
    return head


def with_rating_outputs(head: nn.Linear) -> nn.Linear:
    """Each starts as the last class's margin over the first, so that the first steps do not shake a trained encoder."""
    return _head(*(torch.cat([part, *[part[-1:] - part[:1]] * len(CUTS)]) for part in (head.weight, head.bias)))


def without_rating_outputs(head: nn.Linear) -> nn.Linear:
    return _head(head.weight[: -len(CUTS)], head.bias[: -len(CUTS)])


def _decided(targets: Tensor) -> Tensor:
    """`targets` (rows, classes), with zeros for the rows that lie between the classes."""
    return targets * (targets.amax(dim=1, keepdim=True) > DECIDED)


class RatingLoss:
    """For classes in order, from the most negative to the most positive."""

    def __init__(self, targets: np.ndarray) -> None:
        # Added to the logits in training alone, so that the model does not learn that most of raw/ is praise.
        self.log_counts = _decided(torch.from_numpy(targets)).sum(dim=0).log1p()

    def __call__(self, logits: Tensor, targets: Tensor) -> Tensor:
        """`logits` (batch, classes + cuts), `targets` (batch, classes)"""
        classes, cuts = logits.float().split([targets.size(1), len(CUTS)], dim=1)
        leaning = (targets * torch.linspace(0, 1, targets.size(1)).to(targets)).sum(dim=1, keepdim=True)
        class_loss = F.cross_entropy(classes + self.log_counts.to(classes), _decided(targets))
        return class_loss + F.binary_cross_entropy_with_logits(cuts, (leaning > targets.new_tensor(CUTS)).to(cuts))
