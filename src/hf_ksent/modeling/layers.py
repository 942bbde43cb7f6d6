"""Layers that the architectures share.

Shapes are written as (batch, tokens, hidden). A `mask` is a boolean (batch, tokens), true on real tokens, with the
padding on the right. No layer lets padding reach a real position.
"""

import warnings
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F


def zero_padding(states: Tensor, mask: Tensor) -> Tensor:
    return states * mask.unsqueeze(-1)


def gather_tokens(states: Tensor, positions: Tensor) -> Tensor:
    """Pick `positions` (batch, picked) from each row of `states` (batch, tokens, hidden)."""
    # Copying whole vectors is four times as fast as `gather`, which looks up each number.
    row_starts = torch.arange(states.size(0), device=states.device).unsqueeze(1) * states.size(1)
    return F.embedding(row_starts + positions, states.flatten(0, 1))


def reverse_tokens(states: Tensor, mask: Tensor) -> Tensor:
    """Reverse the real tokens of each row and leave its padding at the end."""
    positions = torch.arange(mask.size(1), device=mask.device).unsqueeze(0)
    return gather_tokens(states, torch.where(mask, mask.sum(1, keepdim=True) - 1 - positions, positions))


def max_over_time(states: Tensor, mask: Tensor) -> Tensor:
    """(batch, tokens, hidden) -> (batch, hidden), for states that a ReLU has made non-negative."""
    states = zero_padding(states, mask)
    # `max` also finds each winner's place, which is slow, and only a backward pass needs it.
    return states.max(dim=1).values if states.requires_grad else states.amax(dim=1)


def mean_over_time(states: Tensor, mask: Tensor) -> Tensor:
    return zero_padding(states, mask).sum(1) / mask.sum(1, keepdim=True).clamp(min=1)


def last_states(states: Tensor, mask: Tensor) -> Tensor:
    """Each direction's state once it has read the whole text: (batch, tokens, 2 * hidden) -> (batch, 2 * hidden)."""
    hidden = states.size(-1) // 2
    last = (mask.sum(1, keepdim=True) - 1).clamp(min=0)
    return torch.cat([gather_tokens(states[..., :hidden], last)[:, 0], states[:, 0, hidden:]], dim=-1)


def masked_softmax(scores: Tensor, mask: Tensor) -> Tensor:
    return scores.masked_fill(~mask, torch.finfo(scores.dtype).min).softmax(-1)


class Embedding(nn.Embedding):
    """An embedding table that starts uniform in ±`init_range`."""

    def __init__(self, size: int, width: int, init_range: float = 0.1) -> None:
        self.init_range = init_range
        super().__init__(size, width)

    def reset_parameters(self) -> None:
        nn.init.uniform_(self.weight, -self.init_range, self.init_range)


class InputLayer(nn.Module):
    """All that a model reads of its tokens, as one layer for tools such as Captum to hook. It owns no weights."""

    def __init__(self, embed: Callable[[Tensor], Tensor], table: Callable[[], nn.Embedding | None]) -> None:
        super().__init__()
        self.embed, self.table = embed, table

    def __getattr__(self, name: str) -> Any:
        if name in ("weight", "num_embeddings", "embedding_dim", "padding_idx"):  # those of the word vectors
            return getattr(self.table(), name)
        return super().__getattr__(name)

    def forward(self, input_ids: Tensor, embed: Callable[[Tensor], Tensor] | None = None) -> Tensor:
        """A model passes its own `embed`, since a replica under `nn.DataParallel` holds that of the original."""
        return (embed or self.embed)(input_ids)


class Convolution(nn.Linear):
    """A convolution over tokens, as one matrix product over each window.

    It equals `nn.Conv1d`, and is several times faster in int8 on ONNX Runtime. With `padded`, zeros on both sides
    keep the length; the caller zeroes the padding first.
    """

    def __init__(self, in_size: int, out_size: int, width: int, padded: bool = True) -> None:
        super().__init__(in_size * width, out_size)
        self.width = width
        self.padded = padded

    def windows(self, states: Tensor) -> Tensor:
        """(batch, tokens, hidden) -> (batch, windows, width * hidden)"""
        if self.width == 1:
            return states
        if self.padded:
            states = F.pad(states, (0, 0, (self.width - 1) // 2, self.width // 2))
        return torch.cat([states[:, start : start - self.width + 1 or None] for start in range(self.width)], dim=-1)

    def forward(self, states: Tensor) -> Tensor:
        return super().forward(self.windows(states))


class BiRNN(nn.Module):
    """Two one-way RNNs: the same as a packed bidirectional one, but faster on a CPU, and it exports to ONNX."""

    def __init__(self, cell: type[nn.LSTM | nn.GRU], in_size: int, hidden_size: int) -> None:
        super().__init__()
        self.rightward = cell(in_size, hidden_size, batch_first=True)
        self.leftward = cell(in_size, hidden_size, batch_first=True)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        """(batch, tokens, in) -> (batch, tokens, 2 * hidden)"""
        rightward, _ = self.rightward(states)
        leftward, _ = self.leftward(reverse_tokens(states, mask))
        return zero_padding(torch.cat([rightward, reverse_tokens(leftward, mask)], dim=-1), mask)


class AttentionPooling(nn.Module):
    """s_t = v·h_t, a = softmax(s), c = Σ a_t h_t."""

    def __init__(self, hidden_size: int) -> None:
        super().__init__()
        self.score = nn.Linear(hidden_size, 1, bias=False)

    def forward(self, states: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        weights = masked_softmax(self.score(states).squeeze(-1), mask)  # (batch, tokens)
        return (weights.unsqueeze(-1) * states).sum(1), weights


class SelfAttention(nn.Module):
    """Bilinear attention of each token over all the tokens of its text."""

    def __init__(self, hidden_size: int) -> None:
        super().__init__()
        self.bilinear = nn.Linear(hidden_size, hidden_size, bias=False)

    def forward(self, states: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        scores = self.bilinear(states) @ states.transpose(1, 2)  # (batch, tokens, tokens)
        weights = masked_softmax(scores, mask.unsqueeze(1))
        return weights @ states, weights


class Highway(nn.Module):
    def __init__(self, hidden_size: int) -> None:
        super().__init__()
        self.transform = nn.Linear(hidden_size, hidden_size)
        self.gate = nn.Linear(hidden_size, hidden_size)

    def forward(self, states: Tensor) -> Tensor:
        carry = torch.sigmoid(self.gate(states) + 1)  # the 1 starts the layer close to passing its input on
        return carry * states + (1 - carry) * F.relu(self.transform(states))


class ScalarMix(nn.Module):
    """γ · Σ softmax(s)_j · layer_j"""

    def __init__(self, layers: int) -> None:
        super().__init__()
        self.scores = nn.Parameter(torch.empty(layers))
        self.gamma = nn.Parameter(torch.empty(1))
        self.reset_parameters()

    def reset_parameters(self) -> None:
        nn.init.zeros_(self.scores)
        nn.init.ones_(self.gamma)

    def forward(self, layers: list[Tensor]) -> Tensor:
        weights = self.gamma * self.scores.softmax(0)
        mixed = weights[0] * layers[0]
        for index in range(1, len(layers)):
            mixed = mixed + weights[index] * layers[index]
        return mixed


class Spellings(nn.Module):
    """The symbols of each token, zero-padded, so that a model can read characters from `input_ids` alone."""

    table: Tensor  # (vocabulary, symbols)

    def __init__(self, vocab_size: int, max_symbols: int, dtype: torch.dtype) -> None:
        super().__init__()
        self.register_buffer("table", torch.zeros(vocab_size, max_symbols, dtype=dtype))

    def reset_parameters(self) -> None:
        nn.init.zeros_(self.table)

    def fill(self, spellings: list[list[int]]) -> None:
        width = self.table.size(1)
        self.table.copy_(torch.tensor([(symbols + [0] * width)[:width] for symbols in spellings]))

    def forward(self, input_ids: Tensor) -> Tensor:
        if self.training and not self.table.any():
            warnings.warn(
                "This model reads its tokens' spellings but has none, so every token looks the same to that part. "
                "Before training, call model.set_vocabulary(tokenizer.tokens_by_id()).",
                stacklevel=1,
            )
        return self.table[input_ids].long()
