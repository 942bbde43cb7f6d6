"""ELMo's bidirectional language model (Peters et al. 2018). It keeps no state between calls."""

from dataclasses import dataclass
from functools import partial
from typing import Any, cast

import torch
from huggingface_hub.dataclasses import strict
from torch import Tensor, nn
from torch.nn import functional as F
from torch.utils.checkpoint import checkpoint
from transformers.modeling_outputs import BaseModelOutput
from transformers.utils import ModelOutput

from .base import KsentConfig, KsentPreTrainedModel, real_tokens
from .layers import Convolution, Embedding, Highway, Spellings, reverse_tokens, zero_padding

# The paper's 261 symbols: padding, the 256 bytes from 1, two marks around a token, and two that we leave unused.
SYMBOLS, BEGIN_TOKEN, END_TOKEN = 261, 257, 258
PREDICTIONS_PER_PART = 16_384


@strict
class BiLMConfig(KsentConfig):
    """`lstm_size` above `hidden_size` is projected down after each layer (the paper: 4096 and 512).

    `token_table` adds a vector per token to the character CNN's and shares it with the softmax. The paper has none,
    but a small corpus trains much faster with it.
    """

    model_type = "ksent-bilm"

    max_token_bytes: int = 18
    byte_embedding_size: int = 16
    kernel_sizes: list[int] | tuple[int, ...] = (1, 3, 6)
    filters: list[int] | tuple[int, ...] = (32, 96, 128)
    highway_layers: int = 2
    hidden_size: int = 256
    lstm_size: int = 256
    lstm_layers: int = 2
    token_table: bool = True
    dropout: float | int = 0.1

    def describe(self) -> str:
        return "a bidirectional language model, as in ELMo (Peters et al. 2018)"

    def validate_filters(self) -> None:
        if not self.kernel_sizes or len(self.kernel_sizes) != len(self.filters):
            raise ValueError(
                f"kernel_sizes is {self.kernel_sizes} and filters is {self.filters}: give a filter count per width."
            )
        if max(self.kernel_sizes) > self.max_token_bytes:
            raise ValueError(
                f"max_token_bytes is {self.max_token_bytes}: use at least the widest kernel, {max(self.kernel_sizes)}."
            )


class CharacterCNN(nn.Module):
    """A token's features from its UTF-8 bytes."""

    def __init__(self, config: BiLMConfig) -> None:
        super().__init__()
        self.spellings = Spellings(config.vocab_size, config.max_token_bytes, torch.int16)
        self.embeddings = Embedding(SYMBOLS, config.byte_embedding_size, init_range=1.0)
        self.convolutions = nn.ModuleList(
            Convolution(config.byte_embedding_size, filters, width, padded=False)
            for width, filters in zip(config.kernel_sizes, config.filters, strict=True)
        )

    def spell(self, tokens: list[str]) -> None:
        self.spellings.fill([[BEGIN_TOKEN, *(byte + 1 for byte in token.encode()), END_TOKEN] for token in tokens])

    def forward(self, input_ids: Tensor) -> Tensor:
        """(batch, tokens) -> (batch, tokens, filters), computed once for each distinct token."""
        distinct, positions = torch.unique(input_ids, return_inverse=True)
        symbols = self.embeddings(self.spellings(distinct))  # (distinct, bytes, embedding)
        features = torch.cat([convolution(symbols).max(dim=1).values for convolution in self.convolutions], dim=-1)
        return F.embedding(positions.view_as(input_ids), F.relu(features))


class OneWayLSTM(nn.Module):
    """One direction's layers, with a residual connection around all but the first."""

    def __init__(self, config: BiLMConfig) -> None:
        super().__init__()
        hidden, wide, layers = config.hidden_size, config.lstm_size, range(config.lstm_layers)
        self.lstms = nn.ModuleList(nn.LSTM(hidden, wide, batch_first=True) for _ in layers)
        self.projections = nn.ModuleList(nn.Identity() if wide == hidden else nn.Linear(wide, hidden) for _ in layers)
        self.dropout = nn.Dropout(config.dropout)

    def forward(self, states: Tensor) -> list[Tensor]:
        layers: list[Tensor] = []
        for lstm, projection in zip(self.lstms, self.projections, strict=True):
            output = projection(lstm(self.dropout(states))[0])
            states = states + output if layers else output
            layers.append(states)
        return layers


class BiLM(nn.Module):
    def __init__(self, config: BiLMConfig) -> None:
        super().__init__()
        self.character_size = sum(config.filters)
        self.embedding_size = self.character_size + (config.hidden_size if config.token_table else 0)
        self.characters = CharacterCNN(config)
        self.token_table = Embedding(config.vocab_size, config.hidden_size) if config.token_table else None
        self.highways = nn.Sequential(*(Highway(self.character_size) for _ in range(config.highway_layers)))
        self.projection = nn.Linear(self.character_size, config.hidden_size)
        self.rightward = OneWayLSTM(config)
        self.leftward = OneWayLSTM(config)

    def per_token_tensors(self) -> list[Tensor]:
        return [self.characters.spellings.table] + ([] if self.token_table is None else [self.token_table.weight])

    def embed(self, input_ids: Tensor) -> Tensor:
        """(batch, tokens) -> (batch, tokens, embedding_size)"""
        features = self.characters(input_ids)
        return features if self.token_table is None else torch.cat([features, self.token_table(input_ids)], dim=-1)

    def token_layer(self, embeddings: Tensor) -> Tensor:
        """(batch, tokens, embedding_size) -> (batch, tokens, hidden): what the LSTMs read, still without context."""
        tokens = self.projection(self.highways(embeddings[..., : self.character_size]))
        return tokens if self.token_table is None else tokens + embeddings[..., self.character_size :]

    def forward(self, embeddings: Tensor, mask: Tensor) -> list[Tensor]:
        """The token layer and each LSTM layer, as (batch, tokens, 2 * hidden): rightward, then leftward."""
        tokens = self.token_layer(embeddings)
        rightward = self.rightward(tokens)
        leftward = [reverse_tokens(layer, mask) for layer in self.leftward(reverse_tokens(tokens, mask))]
        return [torch.cat(pair, dim=-1) for pair in [(tokens, tokens), *zip(rightward, leftward, strict=True)]]


class BiLMModel(KsentPreTrainedModel):
    """Contextual vectors: `hidden_states` has the token layer and each LSTM layer."""

    config: BiLMConfig

    def __init__(self, config: BiLMConfig) -> None:
        super().__init__(config)
        self.bilm = BiLM(config)
        self.post_init()

    def forward(self, input_ids: Tensor, attention_mask: Tensor | None = None, **_: Any) -> BaseModelOutput:
        mask = real_tokens(input_ids, attention_mask, self.config.pad_token_id)
        layers = tuple(zero_padding(layer, mask) for layer in self.bilm(self.bilm.embed(input_ids), mask))
        return BaseModelOutput(last_hidden_state=layers[-1], hidden_states=layers)


@dataclass
class BiLMOutput(ModelOutput):
    loss: Tensor | None = None
    surprisal: Tensor | None = None  # (batch, 2): each text's summed negative log-likelihood, and its predictions


class TokenPrior(nn.Module):
    """The log frequency of each token: the softmax's fixed bias, and the sampling correction."""

    log_frequency: Tensor

    def __init__(self, vocab_size: int) -> None:
        super().__init__()
        self.register_buffer("log_frequency", torch.zeros(vocab_size))

    def reset_parameters(self) -> None:
        nn.init.constant_(self.log_frequency, -torch.tensor(len(self.log_frequency), device="cpu").log().item())

    def fill(self, counts: Tensor) -> None:
        self.log_frequency.copy_(((counts + 1) / (counts + 1).sum()).log())


def _surprisal(queries: Tensor, targets: Tensor, table: Tensor, bias: Tensor) -> Tensor:
    return F.cross_entropy(F.linear(queries, table, bias).float(), targets, reduction="none")


def neighbour_losses(
    states: Tensor, input_ids: Tensor, mask: Tensor, heads: nn.ModuleList, tokens: Embedding | None, prior: TokenPrior
) -> Tensor:
    """From the top layer (batch, tokens, 2 * hidden), the loss of each prediction: all rightward, then all leftward."""
    rightward, leftward = states.chunk(2, dim=-1)
    pairs = mask[:, 1:]  # (batch, tokens - 1): token t and token t + 1 are both real
    queries = torch.cat([heads[0](rightward[:, :-1][pairs]), heads[1](leftward[:, 1:][pairs])])
    targets = torch.cat([input_ids[:, 1:][pairs], input_ids[:, :-1][pairs]])  # (predictions,)

    table: Tensor = cast(Embedding, tokens).weight  # a biLM has its token table or an output table
    bias = prior.log_frequency
    if heads.training:
        # A sampled softmax over the batch's own tokens, less the log chance of each to be in a batch.
        candidates, targets = torch.unique(targets, return_inverse=True)
        table, bias = F.embedding(candidates, table), bias[candidates]
        bias = bias - torch.log(-torch.expm1(-mask.sum() * bias.exp()))
    # Long texts would need gigabytes of logits at once, so they go in parts that the backward pass computes again.
    parts = list(zip(queries.split(PREDICTIONS_PER_PART), targets.split(PREDICTIONS_PER_PART), strict=True))
    run = partial(checkpoint, _surprisal, use_reentrant=False) if len(parts) > 1 else _surprisal
    return torch.cat([run(*part, table, bias) for part in parts])


class BiLMForPreTraining(KsentPreTrainedModel):
    """Each direction predicts the token after the last one it has read."""

    config: BiLMConfig

    def __init__(self, config: BiLMConfig) -> None:
        super().__init__(config)
        self.encoder = BiLMModel(config)
        self.heads = nn.ModuleList(nn.Linear(config.hidden_size, config.hidden_size) for _ in range(2))
        self.output_table = None if config.token_table else Embedding(config.vocab_size, config.hidden_size)
        self.prior = TokenPrior(config.vocab_size)
        self.post_init()

    def forward(
        self, input_ids: Tensor, attention_mask: Tensor | None = None, return_loss: bool = True, **_: Any
    ) -> BiLMOutput:
        """`return_loss` only tells Trainer that there is a loss without labels."""
        mask = real_tokens(input_ids, attention_mask, self.config.pad_token_id)
        bilm = self.encoder.bilm
        states = bilm(bilm.embed(input_ids), mask)[-1]
        losses = neighbour_losses(
            states, input_ids, mask, self.heads, self.output_table or bilm.token_table, self.prior
        )

        pairs = mask[:, 1:]
        rows = pairs.nonzero()[:, 0].repeat(2)
        totals = losses.new_zeros(len(mask)).index_add(0, rows, losses.detach())
        return BiLMOutput(losses.sum() / max(len(losses), 1), torch.stack([totals, 2.0 * pairs.sum(1)], dim=1))
