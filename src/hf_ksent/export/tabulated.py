"""A TextCNN whose convolutions are table lookups.

A convolution over embeddings is a sum, over the places in its window, of (embedding of the token there) @ (that
place's weights). Each such product depends on the token id alone, so it can be worked out once for the vocabulary.
That is exact, and leaves one addition where there were `embedding_size` multiplications. What time remains goes
into fetching the rows, which int8 makes a quarter as long.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

MAX_TABLE_BYTES = 256 * 2**20
INT8_MAX = 127
TINY = 1e-20  # the step of a filter of zeros


def can_tabulate(network: Any) -> bool:
    config = network.config
    if config.model_type != "ksent-textcnn":
        return False
    return 4 * config.vocab_size * sum(config.kernel_sizes) * config.filters <= MAX_TABLE_BYTES


def _places(convolution: Any) -> Tensor:
    """The weights (width, embedding + 1, filters) of each place in the window. The centre's last row is the bias."""
    places = F.pad(convolution.weight.T.unflatten(0, (convolution.width, -1)), (0, 0, 0, 1))
    places[(convolution.width - 1) // 2, -1] = convolution.bias
    return places


def _int8_steps(tables: Tensor) -> Tensor:
    """(width, vocabulary, filters) -> (filters,): the finest step at which no window's rounded sum can leave int8."""
    reach = torch.maximum(tables.amax(dim=1).sum(dim=0), -tables.amin(dim=1).sum(dim=0))
    return reach.clamp(min=TINY) / max(INT8_MAX - len(tables) / 2, 1)


class TabulatedTextCNN(nn.Module):
    """Made for export. The tables are products of constants: ONNX Runtime computes them on loading, so the file stays
    as small as the weights."""

    embeddings: Tensor
    steps: Tensor

    @torch.no_grad()
    def __init__(self, network: Any, int8: bool = False) -> None:
        super().__init__()
        self.head, self.int8 = nn.Sequential(*network.encoder.hidden, network.classifier), int8
        self.mean_pooling, self.no_token = network.config.mean_pooling, network.config.vocab_size
        # A column of ones brings in the bias, and a last row of zeros stands for no token.
        vectors = F.pad(network.embed(torch.arange(self.no_token)), (0, 1), value=1)
        self.register_buffer("embeddings", F.pad(vectors, (0, 0, 0, 1)))
        weights = [_places(convolution) for convolution in network.encoder.convolutions]
        steps = [_int8_steps(self.embeddings @ places) if int8 else torch.ones(places.size(-1)) for places in weights]
        self.register_buffer("steps", torch.cat(steps))
        self.windows: Any = nn.ModuleList(
            nn.ParameterList((places / step).unbind()) for places, step in zip(weights, steps, strict=True)
        )

    def _table(self, place: Tensor) -> Tensor:
        table = self.embeddings @ place  # (vocabulary + 1, filters)
        return table.round().to(torch.int8) if self.int8 else table

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        widest, padding = max(map(len, self.windows)), attention_mask == 0
        before, after = (widest - 1) // 2, widest // 2
        padded = F.pad(input_ids.masked_fill(padding, self.no_token), (before, after), value=self.no_token)
        neighbours = {  # a window that is centred on padding holds no token at all, so it sums to zero
            shift: padded[:, before + shift : shift - after or None].masked_fill(padding, self.no_token)
            for shift in range(-before, after + 1)
        }
        maxima, sums = [], []
        for places in self.windows:
            first = -((len(places) - 1) // 2)
            terms = [F.embedding(neighbours[shift], self._table(place)) for shift, place in enumerate(places, first)]
            states = F.relu(sum(terms[1:], terms[0])).float()  # (batch, tokens, filters)
            maxima.append(states.amax(dim=1))
            sums.append(states.sum(dim=1))
        pooled = torch.cat(maxima, dim=-1) * self.steps
        if self.mean_pooling:
            means = torch.cat(sums, dim=-1) * self.steps / attention_mask.sum(1, keepdim=True).clamp(min=1).float()
            pooled = torch.cat([pooled, means], dim=-1)
        return self.head(pooled)
