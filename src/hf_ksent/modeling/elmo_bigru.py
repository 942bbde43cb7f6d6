"""The two BiGRU models of Park, Kim, Hwang and Lee (2018): Model 1 without ELMo, Model 2 with it."""

from dataclasses import field
from typing import Any, Literal

import torch
from huggingface_hub.dataclasses import strict
from torch import Tensor, nn
from torch.nn import functional as F

from .base import Encoded, KsentConfig, KsentForSequenceClassification, KsentModel
from .bilm import BiLM, BiLMConfig
from .layers import BiRNN, Embedding, ScalarMix, SelfAttention, gather_tokens, last_states, mean_over_time
from .syllable_ngrams import NgramStream, Syllables


@strict
class ElmoBiGRUConfig(KsentConfig):
    """`bilm` holds the keys of a `BiLMConfig`. `bigrams` and `trigrams` name the encoder of each optional stream."""

    model_type = "ksent-elmo-bigru"

    variant: Literal["model1", "model2"] = "model2"
    bilm: dict[str, Any] | None = field(default_factory=dict)
    freeze_bilm: bool = False
    embedding_size: int = 100
    embedding_dropout: float | int = 0.5
    hidden_size: int = 100
    dropout: float | int = 0.2
    bigrams: Literal["rnn", "cnn"] | None = None
    trigrams: Literal["rnn", "cnn"] | None = None
    ngram_buckets: int = 50_021
    ngram_embedding_size: int = 300

    def describe(self) -> str:
        return "a BiGRU (Park, Kim, Hwang and Lee 2018)" + (" over ELMo vectors" if self.variant == "model2" else "")

    def bilm_config(self) -> BiLMConfig:
        return BiLMConfig(**{**(self.bilm or {}), "vocab_size": self.vocab_size})

    def validate_bilm(self) -> None:
        if self.variant == "model2" and self.bilm is None:
            raise ValueError("variant is 'model2', which reads ELMo, but bilm is None: give a biLM, or use 'model1'.")
        self.bilm_config()


class ElmoLayers(nn.Module):
    """Model 2 up to its last BiGRU. docs/models.md gives our reading of the paper's formulas."""

    def __init__(self, config: ElmoBiGRUConfig) -> None:
        super().__init__()
        bilm = config.bilm_config()
        elmo_size, hidden, both = 2 * bilm.hidden_size, config.hidden_size, 2 * config.hidden_size
        self.bilm = BiLM(bilm)
        self.mix = ScalarMix(bilm.lstm_layers + 1)
        self.first_gru = BiRNN(nn.GRU, config.embedding_size + elmo_size, hidden)
        self.join_elmo = nn.Linear(both + elmo_size, both)
        self.second_gru = BiRNN(nn.GRU, both, hidden)
        self.attention = SelfAttention(both)
        self.join_context = nn.Linear(2 * both, both)
        self.embedding_dropout = nn.Dropout(config.embedding_dropout)
        self.dropout = nn.Dropout(config.dropout)

    def forward(self, words: Tensor, bilm_embeddings: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """Features (batch, tokens, 2 * hidden), and the mean attention that each token gets (batch, tokens)."""
        elmo = self.embedding_dropout(self.mix(self.bilm(bilm_embeddings, mask)))
        states = self.first_gru(torch.cat([words, elmo], dim=-1), mask)
        features = F.relu(self.join_elmo(torch.cat([self.dropout(states), elmo], dim=-1)))
        states = self.second_gru(self.dropout(features), mask)
        context, weights = self.attention(states, mask)
        attended = F.relu(self.join_context(torch.cat([states, context], dim=-1)))
        return self.dropout(features + attended), mean_over_time(weights, mask)


def _needs_slopes(bilm: BiLM, embeddings: Tensor) -> bool:
    """Whether the biLM learns, or a caller keeps the embeddings' gradient, as adversarial training does."""
    return embeddings.is_leaf or embeddings.retains_grad or any(weight.requires_grad for weight in bilm.parameters())


class ElmoBiGRUModel(KsentModel):
    config: ElmoBiGRUConfig

    def __init__(self, config: ElmoBiGRUConfig) -> None:
        super().__init__(config)
        self.has_attention = config.variant == "model2"
        self.embeddings = Embedding(config.vocab_size, config.embedding_size)
        self.embedding_dropout = nn.Dropout(config.embedding_dropout)
        self.elmo = ElmoLayers(config) if config.variant == "model2" else None
        in_size = config.embedding_size if self.elmo is None else 2 * config.hidden_size
        self.gru = BiRNN(nn.GRU, in_size, config.hidden_size)
        sizes = (config.ngram_buckets, config.ngram_embedding_size, config.hidden_size, config.embedding_dropout)
        encoders = {2: config.bigrams, 3: config.trigrams}
        streams = [NgramStream(order, encoder, *sizes) for order, encoder in encoders.items() if encoder]
        self.streams = nn.ModuleList(streams)
        self.syllables = Syllables(config.vocab_size) if self.streams else None
        self.reads_input_ids = bool(self.streams)
        self.output_size = 2 * config.hidden_size + sum(stream.output_size for stream in streams)
        self.post_init()

    def frozen_modules(self) -> list[nn.Module]:
        return [self.elmo.bilm] if self.elmo is not None and self.config.freeze_bilm else []

    def per_token_tensors(self) -> list[Tensor]:
        tensors = [] if self.elmo is None else self.elmo.bilm.per_token_tensors()
        return tensors + ([] if self.syllables is None else [self.syllables.spellings.table])

    def embed(self, input_ids: Tensor) -> Tensor:
        """[word vector; the biLM's features; 1]. The 1 scales the token's n-grams, so explanations cover them too."""
        parts = [self.embeddings(input_ids)]
        if self.elmo is not None:
            parts.append(self.elmo.bilm.embed(input_ids))
        if self.syllables is not None:
            parts.append(torch.ones_like(parts[0][..., :1]))
        return torch.cat(parts, dim=-1)

    def encode(self, embeddings: Tensor, input_ids: Tensor, mask: Tensor) -> Encoded:
        width = self.config.embedding_size
        states, attention = self.embedding_dropout(embeddings[..., :width]), None
        if self.elmo is not None:
            features = embeddings[..., width : width + self.elmo.bilm.embedding_size]
            if self.training and input_ids is not None and not _needs_slopes(self.elmo.bilm, embeddings):
                features = features.detach()  # or the word vectors beside them cost a backward pass of the LSTMs
            states, attention = self.elmo(states, features, mask)
        states = self.gru(states, mask)  # (batch, tokens, 2 * hidden)
        pooled = [last_states(states, mask)]
        if self.syllables is not None:
            codes, owners = self.syllables(input_ids, mask)
            presence = gather_tokens(embeddings[..., -1:], owners)
            pooled += [stream(codes, presence) for stream in self.streams]
        return Encoded(states, torch.cat(pooled, dim=-1), attention)


class ElmoBiGRUForSequenceClassification(KsentForSequenceClassification):
    config: ElmoBiGRUConfig
    encoder_class = ElmoBiGRUModel
