"""CharCNN (Zhang, Zhao and LeCun 2015): a deep stack of convolutions over characters."""

from itertools import pairwise
from typing import cast

import torch
from huggingface_hub.dataclasses import strict
from torch import Tensor, nn
from torch.nn import functional as F

from .base import Encoded, KsentConfig, KsentForSequenceClassification, KsentModel
from .layers import Convolution, Embedding, max_over_time, mean_over_time, reverse_tokens, zero_padding

SPECIAL_TOKENS = 3  # padding, unknown and end: the first ids of every tokenizer


@strict
class CharCNNConfig(KsentConfig):
    """The defaults are the paper's small network: one-hot characters, reversed, at a fixed length.

    An `embedding_size` learns a vector for each character instead. With `input_length=None` the network reads any
    length, pooling over time where the paper flattens, so a short text costs little. `init_std=None` is PyTorch's
    initialisation.
    """

    model_type = "ksent-charcnn"

    vocab_size: int = 70 + SPECIAL_TOKENS
    embedding_size: int | None = None
    embedding_dropout: float | int = 0.0
    input_length: int | None = 1014
    filters: int = 256
    kernel_sizes: list[int] | tuple[int, ...] = (7, 7, 3, 3, 3, 3)
    pool_sizes: list[int] | tuple[int, ...] = (3, 3, 1, 1, 1, 3)
    hidden_sizes: list[int] | tuple[int, ...] = (1024, 1024)
    init_std: float | None = 0.05

    def describe(self) -> str:
        return "a character CNN (Zhang, Zhao and LeCun 2015)"

    def frames(self, length: int) -> int:
        """How many positions are left of a fixed length after the last pooling."""
        for width, pool in zip(self.kernel_sizes, self.pool_sizes, strict=True):
            length = (length - width + 1) // pool
        return length

    def validate_stack(self) -> None:
        if not self.kernel_sizes or len(self.kernel_sizes) != len(self.pool_sizes):
            raise ValueError(
                f"kernel_sizes is {self.kernel_sizes} and pool_sizes is {self.pool_sizes}: "
                "give one of each for every convolution, with 1 for no pooling."
            )
        shortest = 1
        for width, pool in zip(reversed(self.kernel_sizes), reversed(self.pool_sizes), strict=True):
            shortest = shortest * pool + width - 1
        if self.input_length is not None and self.input_length < shortest:
            raise ValueError(
                f"input_length is {self.input_length}, too short for these convolutions and their pooling: "
                f"use at least {shortest}."
            )


def max_pool(states: Tensor, size: int) -> Tensor:
    """Non-overlapping maxima along the tokens. An incomplete last window is dropped."""
    return states if size == 1 else F.max_pool1d(states.transpose(1, 2), size).transpose(1, 2)


def convolve_one_hots(convolution: Convolution, states: Tensor) -> Tensor:
    """What an unpadded `convolution` gives for vectors with at most one number each: a sum of columns of its weight."""
    places = torch.arange(convolution.width, device=states.device) * states.size(-1)
    columns = states.abs().argmax(-1).unfold(1, convolution.width, 1) + places  # (batch, windows, width)
    values = states.sum(-1).unfold(1, convolution.width, 1).flatten(0, 1)
    table = convolution.weight.T.contiguous()
    sums = F.embedding_bag(columns.flatten(0, 1), table, mode="sum", per_sample_weights=values.to(table))
    return sums.unflatten(0, columns.shape[:2]) + convolution.bias


class CharCNNModel(KsentModel):
    config: CharCNNConfig

    def __init__(self, config: CharCNNConfig) -> None:
        super().__init__(config)
        width = config.embedding_size
        self.embeddings = Embedding(config.vocab_size, width, init_range=0.5) if width else None
        self.embedding_dropout = nn.Dropout(config.embedding_dropout)
        self.input_size = width or config.vocab_size - SPECIAL_TOKENS
        in_sizes = [self.input_size] + [config.filters] * (len(config.kernel_sizes) - 1)
        self.convolutions = nn.ModuleList(
            Convolution(in_size, config.filters, kernel, padded=config.input_length is None)
            for in_size, kernel in zip(in_sizes, config.kernel_sizes, strict=True)
        )
        frames = 2 if config.input_length is None else config.frames(config.input_length)  # 2: the max and the mean
        sizes = [frames * config.filters, *config.hidden_sizes]
        self.hidden = nn.ModuleList(nn.Linear(*pair) for pair in pairwise(sizes))
        self.dropout = nn.Dropout(config.dropout)
        self.output_size = sizes[-1]
        self.post_init()

    def _init_weights(self, module: nn.Module) -> None:
        if self.config.init_std is not None and isinstance(module, nn.Linear):
            nn.init.normal_(module.weight, std=self.config.init_std)
            nn.init.zeros_(module.bias)
        else:
            super()._init_weights(module)

    def embed(self, input_ids: Tensor) -> Tensor:
        if self.embeddings is not None:
            return self.embeddings(input_ids)
        # Padding, blanks and unknown characters match no column, and so are zero vectors.
        columns = torch.arange(self.input_size, device=input_ids.device)
        return (input_ids.unsqueeze(-1) == columns + SPECIAL_TOKENS).to(self.dtype)

    def encode(self, embeddings: Tensor, input_ids: Tensor, mask: Tensor) -> Encoded:
        embeddings = zero_padding(self.embedding_dropout(embeddings), mask)
        length = self.config.input_length
        states, pooled = self._any_length(embeddings, mask) if length is None else self._fixed(embeddings, mask, length)
        for index, layer in enumerate(self.hidden):
            pooled = F.relu(layer(self.dropout(pooled) if index else pooled))  # the head has the last dropout
        return Encoded(states, pooled)

    def _fixed(self, states: Tensor, mask: Tensor, length: int) -> tuple[Tensor, Tensor]:
        states = F.pad(reverse_tokens(states, mask), (0, 0, 0, length))[:, :length]
        # Multiplying by the zeros of one-hot jamo is half of a CPU's training step.
        sparse = self.training and states.is_cpu and not states.requires_grad and states.count_nonzero(-1).max() <= 1
        for index, (convolution, pool) in enumerate(zip(self.convolutions, self.config.pool_sizes, strict=True)):
            states = (
                convolve_one_hots(cast(Convolution, convolution), states)
                if sparse and not index
                else convolution(states)
            )
            states = max_pool(F.relu(states), pool)
        return states, states.flatten(1)  # (batch, frames * filters)

    def _any_length(self, states: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        for convolution, pool in zip(self.convolutions, self.config.pool_sizes, strict=True):
            states = zero_padding(F.relu(convolution(states)), mask)
            if pool > 1:  # zeros complete the last window, as a wider batch's padding would
                states, mask = max_pool(F.pad(states, (0, 0, 0, pool - 1)), pool), mask[:, ::pool]
        return states, torch.cat([max_over_time(states, mask), mean_over_time(states, mask)], dim=-1)


class CharCNNForSequenceClassification(KsentForSequenceClassification):
    config: CharCNNConfig
    encoder_class = CharCNNModel
