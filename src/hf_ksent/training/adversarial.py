"""Adversarial training (Miyato, Dai and Goodfellow 2017): learn each text again, pushed the worst way."""

import torch
from torch import Tensor
from torch.nn import functional as F


@torch.no_grad()
def adversarial_step(embeddings: Tensor, slopes: Tensor, mask: Tensor, size: float) -> Tensor:
    """The step (batch, tokens, embedding) that raises each text's loss most, given the loss's `slopes`.

    Its length over the whole text is `size` times a typical token's. Each feature counts in units of its own spread,
    so a model cannot escape by growing its embeddings.
    """
    spread = embeddings[mask].float().std(dim=0, correction=0)  # (embedding,)
    direction = F.normalize((slopes * spread * mask.unsqueeze(-1)).flatten(1), eps=1e-20).view_as(slopes)
    return size * len(spread) ** 0.5 * spread * direction
