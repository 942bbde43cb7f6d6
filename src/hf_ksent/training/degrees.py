"""A second task for two-class training: how strongly a text leans, as ratings tell it.

A review rated 6 is neither class, and a soft label for it drags the boundary between the two. Here it trains only a few
extra outputs, one for each cut between ratings, which share the encoder and are dropped after training.
"""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

CUTS = (0.1, 0.3, 0.5, 0.75, 0.9)  # between the targets that corpus.py gives to ratings
CLASSES = 2


def add_degree_outputs(head: nn.Linear) -> None:
    """Each starts as the head's own margin, so that the first steps do not shake a trained encoder."""
    for parameter in (head.weight, head.bias):
        parameter.data = torch.cat([parameter.data, *[parameter.data.diff(dim=0)] * len(CUTS)])


def drop_degree_outputs(head: nn.Linear) -> None:
    for parameter in (head.weight, head.bias):
        parameter.data, parameter.grad = parameter.data[:CLASSES].clone(), None


def _decided(targets: Tensor) -> Tensor:
    """`targets` (rows, 2), with zeros for the rows that lie between the classes."""
    return targets * ((targets[:, 1:] < CUTS[0]) | (targets[:, 1:] > CUTS[-1]))


class DegreeLoss:
    def __init__(self, targets: np.ndarray) -> None:
        # Added to the logits in training alone, so that the model does not learn that most of raw/ is praise.
        self.log_counts = _decided(torch.from_numpy(targets)).sum(dim=0).log1p()

    def __call__(self, logits: Tensor, targets: Tensor) -> Tensor:
        """`logits` (batch, 2 + cuts), `targets` (batch, 2)"""
        classes, degrees = logits.float().split([CLASSES, len(CUTS)], dim=1)
        above = (targets[:, 1:] > targets.new_tensor(CUTS)).to(degrees)
        class_loss = F.cross_entropy(classes + self.log_counts.to(classes), _decided(targets))
        return class_loss + F.binary_cross_entropy_with_logits(degrees, above)
