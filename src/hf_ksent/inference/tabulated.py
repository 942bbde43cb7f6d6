"""A TextCNN whose convolutions are table lookups.

A convolution over embeddings is a sum, over the places in its window, of (embedding of the token there) @ (that
place's weights). Each such product depends on the token id alone, so it can be worked out once for the vocabulary.
That is exact, and leaves one addition where there were `embedding_size` multiplications.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

MAX_TABLE_BYTES = 256 * 2**20
SILENCED = -1e30  # what the ReLU turns into zero, whatever is added to it


def can_tabulate(network: Any) -> bool:
    config = network.config
    if config.model_type != "ksent-textcnn":
        return False
    return 4 * config.vocab_size * sum(config.kernel_sizes) * config.filters <= MAX_TABLE_BYTES


class TabulatedTextCNN(nn.Module):
    """Made for export. The tables are products of constants: ONNX Runtime computes them on loading, so the file stays
    as small as the weights."""

    embeddings: Tensor

    def __init__(self, network: Any) -> None:
        super().__init__()
        self.convolutions, self.classifier = network.encoder.convolutions, network.classifier
        self.mean_pooling, self.no_token = network.config.mean_pooling, network.config.vocab_size
        # One more row, of zeros, stands for no token. Two more columns say whether there is a token or none: the first
        # brings in the bias, and the second silences a window that is centred on padding.
        vectors = network.embed(torch.arange(self.no_token)).detach()
        embeddings = F.pad(vectors, (0, 2, 0, 1))
        embeddings[:-1, -2] = embeddings[-1, -1] = 1
        self.register_buffer("embeddings", embeddings)
        self.places: Any = nn.ModuleList(nn.ParameterList(self._places(layer)) for layer in self.convolutions)

    @staticmethod
    def _places(convolution: Any) -> list[Tensor]:
        """For each place in the window, its weights (embedding + 2, filters)."""
        places = [F.pad(part.T, (0, 0, 0, 2)) for part in convolution.weight.detach().chunk(convolution.width, dim=1)]
        centre = places[(convolution.width - 1) // 2]
        centre[-2], centre[-1] = convolution.bias.detach(), SILENCED
        return places

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        widest = max(convolution.width for convolution in self.convolutions)
        before, after = (widest - 1) // 2, widest // 2
        ids = input_ids.masked_fill(attention_mask == 0, self.no_token)
        padded = F.pad(ids, (before, after), value=self.no_token)
        neighbours = {shift: padded[:, before + shift : shift - after or None] for shift in range(-before, after + 1)}
        maxima, sums = [], []
        for convolution, places in zip(self.convolutions, self.places, strict=True):
            first = -((convolution.width - 1) // 2)
            terms = [
                F.embedding(neighbours[shift], self.embeddings @ place) for shift, place in enumerate(places, first)
            ]
            states = F.relu(sum(terms[1:], terms[0]))  # (batch, tokens, filters)
            maxima.append(states.amax(dim=1))
            sums.append(states.sum(dim=1))
        pooled = torch.cat(maxima, dim=-1)
        if self.mean_pooling:
            means = torch.cat(sums, dim=-1) / attention_mask.sum(1, keepdim=True).clamp(min=1).float()
            pooled = torch.cat([pooled, means], dim=-1)
        return self.classifier(pooled)
