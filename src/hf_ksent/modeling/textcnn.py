"""TextCNN (Kim 2014): embeddings, parallel convolutions, max over time."""

from itertools import pairwise
from typing import Literal

import torch
from huggingface_hub.dataclasses import strict
from torch import Tensor, nn
from torch.nn import functional as F

from .base import Encoded, KsentConfig, KsentForSequenceClassification, KsentModel
from .layers import Convolution, Embedding, max_over_time, mean_over_time, zero_padding


@strict
class TextCNNConfig(KsentConfig):
    """`rand` and `non-static` train the embeddings, `static` freezes them, and `multichannel` has a copy of each.

    `mean_pooling` adds each filter's mean to its maximum, which lets a long text be weighed as a whole.
    `hidden_sizes` puts layers between the pooling and the head, so that one phrase can change what another counts for.
    """

    model_type = "ksent-textcnn"

    variant: Literal["rand", "static", "non-static", "multichannel"] = "rand"
    embedding_size: int = 128
    embedding_range: float | int = 0.25
    embedding_dropout: float | int = 0.0
    kernel_sizes: list[int] | tuple[int, ...] = (3, 4, 5)
    filters: int = 128
    mean_pooling: bool = False
    hidden_sizes: list[int] | tuple[int, ...] = ()

    def describe(self) -> str:
        return "a TextCNN (Kim 2014)"

    def validate_kernels(self) -> None:
        if not self.kernel_sizes:
            raise ValueError("kernel_sizes is empty: give at least one width, such as [3, 4, 5].")


class TextCNNModel(KsentModel):
    config: TextCNNConfig

    def __init__(self, config: TextCNNConfig) -> None:
        super().__init__(config)
        table = (config.vocab_size, config.embedding_size, config.embedding_range)
        self.embeddings = Embedding(*table)
        self.static_embeddings = Embedding(*table) if config.variant == "multichannel" else None
        self.embedding_dropout = nn.Dropout(config.embedding_dropout)
        self.convolutions = nn.ModuleList(
            Convolution(config.embedding_size, config.filters, width) for width in config.kernel_sizes
        )
        sizes = [config.filters * len(config.kernel_sizes) * (2 if config.mean_pooling else 1), *config.hidden_sizes]
        self.hidden = nn.Sequential(*(layer for pair in pairwise(sizes) for layer in (nn.Linear(*pair), nn.ReLU())))
        self.output_size = sizes[-1]
        self.post_init()

    def frozen_modules(self) -> list[nn.Module]:
        if self.static_embeddings is not None:
            return [self.static_embeddings]
        return [self.embeddings] if self.config.variant == "static" else []

    def per_token_tensors(self) -> list[Tensor]:
        return [] if self.static_embeddings is None else [self.static_embeddings.weight]

    def embed(self, input_ids: Tensor) -> Tensor:
        if self.static_embeddings is None:
            return self.embeddings(input_ids)
        # Kim applies each filter to both channels and adds the results, which equals filtering their sum.
        return self.embeddings(input_ids) + self.static_embeddings(input_ids)

    def encode(self, embeddings: Tensor, input_ids: Tensor, mask: Tensor) -> Encoded:
        embeddings = zero_padding(self.embedding_dropout(embeddings), mask)
        features = [convolution(embeddings) for convolution in self.convolutions]
        states = F.relu(torch.cat(features, dim=-1))  # (batch, tokens, widths * filters)
        pooled = max_over_time(states, mask)
        if self.config.mean_pooling:
            pooled = torch.cat([pooled, mean_over_time(states, mask)], dim=-1)
        return Encoded(states, self.hidden(pooled))


class TextCNNForSequenceClassification(KsentForSequenceClassification):
    config: TextCNNConfig
    encoder_class = TextCNNModel
