"""A linear model over the TF-IDF of character n-grams, beside the network and derived from the same `input_ids`.

A network that learnt sentiment has forgotten most of what tells other labels apart, and a few hundred rows cannot
teach it again. They are enough for a linear model. `hf_ksent.training.linear_fitting` fits this one.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from .syllable_ngrams import HASH_MULTIPLIER, Syllables

LONGEST_NGRAM = 5  # saved models depend on this and on the constants below
TEXT_START = 3  # a code that no character has
HASHES = 2**31 - 1
SLOTS_PER_FEATURE, FEWEST_SLOTS, MOST_SLOTS = 16, 100_000, 2_000_000


def slot_count(features: int) -> int:
    """Enough that few n-grams meet in one slot."""
    return min(max(SLOTS_PER_FEATURE * features, FEWEST_SLOTS), MOST_SLOTS) + 1


def ngram_hashes(codes: Tensor) -> Tensor:
    """(batch, characters) code points -> (batch, orders, 1 + characters): the n-gram from each place on, or else 0."""
    codes = torch.cat([torch.full_like(codes[:, :1], TEXT_START), codes], dim=1)
    orders = [codes]
    for shift in range(1, LONGEST_NGRAM):
        last = F.pad(codes, (0, shift))[:, shift:]
        orders.append((orders[-1] * HASH_MULTIPLIER + last) % HASHES * (last > 0))
    return torch.stack(orders, dim=1)


def occurrences(ids: Tensor) -> Tensor:
    """How often each of `ids` (batch, places) occurs in its row."""
    ordered, places = ids.sort(dim=1)
    runs = F.pad((ordered[:, 1:] != ordered[:, :-1]).long(), (1, 0)).cumsum(1)
    ones = torch.ones_like(ids, dtype=torch.float32)
    return ones.scatter(1, places, torch.zeros_like(ones).scatter_add(1, runs, ones).gather(1, runs))


class LinearPath(nn.Module):
    """Row 0 of each table stands for every n-gram that is not a feature, and counts for nothing."""

    slots: Tensor  # the row of the feature whose hash falls in each slot
    hashes: Tensor  # (1 + features,)
    idf: Tensor  # (1 + features,)

    def __init__(self, vocab_size: int, features: int, labels: int) -> None:
        super().__init__()
        self.syllables, self.slot_count = Syllables(vocab_size), slot_count(features)
        self.register_buffer("slots", torch.zeros(self.slot_count, dtype=torch.int32))
        self.register_buffer("hashes", torch.zeros(1 + features, dtype=torch.int32))
        self.register_buffer("idf", torch.zeros(1 + features))
        self.weight = nn.Parameter(torch.zeros(1 + features, labels))

    def reset_parameters(self) -> None:
        for tensor in (self.slots, self.hashes, self.idf, self.weight):
            nn.init.zeros_(tensor)

    @torch.no_grad()
    def fill(self, hashes: Tensor, idf: Tensor, weight: Tensor) -> None:
        """No two `hashes` may share a slot."""
        rows = slice(1, 1 + len(hashes))
        self.hashes[rows], self.idf[rows], self.weight[rows] = hashes, idf, weight
        self.slots[hashes % self.slot_count] = torch.arange(rows.start, rows.stop, dtype=torch.int32)

    def _votes(self, codes: Tensor) -> Tensor:
        """What each n-gram adds to the logits: (batch, orders * (1 + characters), labels)."""
        hashes = ngram_hashes(codes).flatten(1)
        rows = self.slots[hashes % self.slot_count].long()
        rows = rows * (self.hashes[rows] == hashes)
        counts = occurrences(rows)
        values = (1 + counts.log()) * self.idf[rows]
        shares = values / counts  # the occurrences of an n-gram share its value
        norms = (values * shares).sum(1, keepdim=True).sqrt().clamp(min=1e-6)
        return (shares / norms).unsqueeze(-1).to(self.weight) * F.embedding(rows, self.weight)

    def forward(self, input_ids: Tensor, mask: Tensor) -> Tensor:
        """(batch, labels)"""
        return self._votes(self.syllables(input_ids, mask)[0]).sum(1)

    def by_token(self, input_ids: Tensor, mask: Tensor) -> Tensor:
        """The same sum as (batch, tokens, labels). The characters of an n-gram have equal parts in it."""
        codes, owners = self.syllables(input_ids, mask)
        votes = self._votes(codes).view(codes.size(0), LONGEST_NGRAM, codes.size(1) + 1, -1)
        by_character = reaching = torch.zeros_like(votes[:, 0])
        for shift in reversed(range(LONGEST_NGRAM)):
            reaching = reaching + votes[:, shift] / (shift + 1)  # the n-grams that reach this far from their start
            by_character = by_character + F.pad(reaching, (0, 0, shift, 0))[:, : -shift or None]
        owners = F.pad(owners, (1, 0)).unsqueeze(-1).expand_as(by_character)  # the first token owns the text's start
        return (mask.unsqueeze(-1) * torch.zeros_like(self.weight[0])).scatter_add(1, owners, by_character)
