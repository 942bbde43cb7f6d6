"""The attribution methods. Each returns a batch's logits (batch, labels) and its spans' weights (batch, spans).

They know a model only by `embed`, `classify`, `relevance` and `output_attentions`. All but attention explain one
number per text, the score: Σ logit_weights(logits) · logits, whose weights are taken on the unchanged text.
"""

import logging
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from .spans import NO_SPAN

TOKEN_BUDGET = 4096  # per pass through the model, which is what bounds memory
INTEGRATION_STEPS = 50
SLOW_OCCLUSION = 100_000  # tokens read for one text

LogitWeights = Callable[[Tensor], Tensor]  # logits -> what each counts for in the score, both (batch, labels)


class Batch(NamedTuple):
    input_ids: Tensor  # (batch, tokens)
    mask: Tensor  # (batch, tokens)
    owners: Tensor  # (batch, tokens): each token's span, or NO_SPAN
    spans: int  # the most that a row has

    def by_span(self, weights: Tensor) -> Tensor:
        """Add the tokens' weights up: (batch, tokens) -> (batch, spans)."""
        totals = torch.zeros(len(weights), 1 + self.spans, device=weights.device)
        return totals.scatter_add(1, self.owners - NO_SPAN, weights.float())[:, 1:]


def fixed_length(model: Any) -> int | None:
    """The length that the model pads or cuts every text to, if it has one."""
    return getattr(model.config, "input_length", None)


def rows_per_pass(model: Any, tokens: int) -> int:
    return max(TOKEN_BUDGET // max(tokens, fixed_length(model) or 0), 1)


@torch.no_grad()
def attention(model: Any, batch: Batch, logit_weights: LogitWeights) -> tuple[Tensor, Tensor]:
    output = model(batch.input_ids, batch.mask, output_attentions=True)
    return output.logits, batch.by_span(output.attentions[0])


def sensitivity(model: Any, batch: Batch, logit_weights: LogitWeights) -> tuple[Tensor, Tensor]:
    """The squared norm of the score's gradient at each embedding (Bae and Lee)."""
    embeddings = model.embed(batch.input_ids).detach().requires_grad_()
    logits = model.classify(embeddings, batch.input_ids, batch.mask)
    (gradients,) = torch.autograd.grad(logits, embeddings, logit_weights(logits.detach()))
    return logits.detach(), batch.by_span(gradients.float().square().sum(-1))


def integrated_gradients(model: Any, batch: Batch, logit_weights: LogitWeights) -> tuple[Tensor, Tensor]:
    """Sundararajan et al. 2017, by Gauss-Legendre quadrature. The path starts with the spans' embeddings at zero."""
    with torch.no_grad():
        embeddings = model.embed(batch.input_ids)
        logits = model.classify(embeddings, batch.input_ids, batch.mask)
    direction = logit_weights(logits)
    path = embeddings * (batch.owners != NO_SPAN).unsqueeze(-1)  # (batch, tokens, embedding)
    rows, tokens = batch.input_ids.shape
    nodes, widths = (torch.tensor(part).to(path) for part in np.polynomial.legendre.leggauss(INTEGRATION_STEPS))
    weights = torch.zeros(rows, tokens, device=path.device)
    for steps in torch.arange(INTEGRATION_STEPS).split(max(rows_per_pass(model, tokens) // rows, 1)):
        remaining = (1 - nodes[steps].view(-1, 1, 1, 1)) / 2  # the nodes lie in (-1, 1)
        points = (embeddings - remaining * path).requires_grad_()  # (steps, batch, tokens, embedding)
        copies = (len(steps), 1)
        moved = model.classify(points.flatten(0, 1), batch.input_ids.repeat(copies), batch.mask.repeat(copies))
        (gradients,) = torch.autograd.grad(moved, points, direction.repeat(copies))
        weights += ((gradients * path).sum(-1) * widths[steps].view(-1, 1, 1) / 2).sum(0)
    return logits, batch.by_span(weights)


def lrp(model: Any, batch: Batch, logit_weights: LogitWeights) -> tuple[Tensor, Tensor]:
    logits, relevance = model.relevance(batch.input_ids, batch.mask, logit_weights)
    return logits, batch.by_span(relevance)


@torch.no_grad()
def occlusion(model: Any, batch: Batch, logit_weights: LogitWeights) -> tuple[Tensor, Tensor]:
    """How far the score falls when a span's tokens are taken out and the rest close up."""
    if batch.spans * batch.mask.size(1) > SLOW_OCCLUSION:
        logging.getLogger(__name__).info(
            f"Occlusion reads a text again for each of its {batch.spans} spans, which can take minutes. lrp is faster."
        )
    logits = model(batch.input_ids, batch.mask).logits
    direction = logit_weights(logits)
    weights = torch.zeros(len(logits), batch.spans, device=logits.device)
    occupied = batch.by_span(batch.mask).nonzero()  # (deletions, 2): a row and one of its spans
    for deletions in occupied.split(rows_per_pass(model, batch.mask.size(1))) if len(occupied) else ():
        rows, spans = deletions.unbind(1)
        kept = batch.mask[rows] & (batch.owners[rows] != spans.unsqueeze(1))
        mask, order = kept.sort(dim=1, descending=True, stable=True)
        without = model(batch.input_ids[rows].gather(1, order), mask).logits
        weights[rows, spans] = ((logits[rows] - without) * direction[rows]).sum(-1).float()
    return logits, weights


def margin_weights(logits: Tensor, labels: Tensor, exclusive: bool) -> Tensor:
    """Where labels exclude each other, only a lead over the rest means anything: the slope of the log-odds."""
    chosen = F.one_hot(labels, logits.size(-1)).bool()
    rivals = logits.masked_fill(chosen, -torch.inf).softmax(-1) if exclusive else 0
    return chosen.to(logits.dtype) - rivals


METHODS: dict[str, Callable[[Any, Batch, LogitWeights], tuple[Tensor, Tensor]]] = {
    "attention": attention,
    "sensitivity": sensitivity,
    "integrated-gradients": integrated_gradients,
    "lrp": lrp,
    "occlusion": occlusion,
}
