"""Streams of syllable n-grams, derived from `input_ids` inside the model."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from .layers import BiRNN, Convolution, Embedding, Spellings, last_states, max_over_time, zero_padding

MAX_TOKEN_SYLLABLES = 12
HASH_MULTIPLIER = 1_000_003


class Syllables(nn.Module):
    """Spells a text out again from its tokens, without spaces. An unknown token reads as one unknown syllable."""

    def __init__(self, vocab_size: int) -> None:
        super().__init__()
        self.spellings = Spellings(vocab_size, MAX_TOKEN_SYLLABLES, torch.int32)

    def spell(self, tokens: list[str]) -> None:
        marks = {"[PAD]": [], "[UNK]": [1], "[END]": [2]}
        self.spellings.fill([marks.get(token, list(map(ord, token))) for token in tokens])

    def forward(self, input_ids: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """Code points, zero on padding, and the position of the token that each came from: (batch, syllables)."""
        codes = zero_padding(self.spellings(input_ids), mask).flatten(1)  # (batch, tokens * MAX_TOKEN_SYLLABLES)
        real = codes > 0
        # Close the gaps: real syllables move left, to slots from 1, and the gaps all go to slot 0.
        slots = real.long().cumsum(1) * real
        places = torch.arange(codes.size(1), device=codes.device).expand_as(codes)
        empty = F.pad(torch.zeros_like(codes), (0, 1))
        end = slots.max().clamp(min=1) + 1
        owners = empty.scatter(1, slots, places // MAX_TOKEN_SYLLABLES)[:, 1:end]
        return empty.scatter(1, slots, codes)[:, 1:end], owners


class NgramStream(nn.Module):
    """Hashed n-grams, one starting at each syllable, summed up by a BiGRU or a CNN."""

    def __init__(self, order: int, encoder: str, buckets: int, width: int, hidden_size: int, dropout: float) -> None:
        super().__init__()
        self.order = order
        self.embeddings = Embedding(buckets, width)
        self.dropout = nn.Dropout(dropout)
        self.gru = BiRNN(nn.GRU, width, hidden_size) if encoder == "rnn" else None
        kernel_sizes = (3, 4, 5) if encoder == "cnn" else ()
        self.convolutions = nn.ModuleList(Convolution(width, hidden_size, kernel) for kernel in kernel_sizes)
        self.output_size = hidden_size * (len(kernel_sizes) or 2)

    def ngram_ids(self, codes: Tensor) -> Tensor:
        """(batch, syllables) code points -> (batch, syllables) buckets"""
        ids = codes
        for shift in range(1, self.order):
            ids = ids * HASH_MULTIPLIER + F.pad(codes, (0, shift))[:, shift:]
        return ids % self.embeddings.num_embeddings

    def forward(self, codes: Tensor, presence: Tensor) -> Tensor:
        """`presence` (batch, syllables, 1) scales each n-gram. Returns (batch, output_size)."""
        mask = codes > 0
        states = zero_padding(self.dropout(self.embeddings(self.ngram_ids(codes))) * presence, mask)
        if self.gru is not None:
            return last_states(self.gru(states, mask), mask)
        features = [convolution(states) for convolution in self.convolutions]
        return max_over_time(F.relu(torch.cat(features, dim=-1)), mask)
