"""Rows, their order and their padding. All three depend on the seed and the epoch alone, so a run resumes exactly."""

import random
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import torch
from torch.utils.data import Dataset, Sampler

from hf_ksent.tokenization.ksent_tokenizer import KsentTokenizer
from hf_ksent.tokenization.vocabularies import token_rows

Row = tuple[np.ndarray, Any]  # token ids, target
Perturbation = Callable[[str, random.Random], str]

BATCHES_SORTED_TOGETHER = 50


class Rows(Dataset[Row]):
    """Index `epoch * len(rows) + row` is that row as perturbed in that epoch."""

    def __init__(
        self,
        texts: list[str],
        targets: np.ndarray,
        tokenizer: KsentTokenizer,
        perturb: Perturbation | None = None,
        seed: int = 0,
    ) -> None:
        self.texts, self.targets, self.tokenizer, self.perturb, self.seed = texts, targets, tokenizer, perturb, seed
        self.ids = [np.array(ids, dtype=np.int32) for ids in token_rows(tokenizer, texts)]
        self.lengths = np.array([len(ids) for ids in self.ids])

    def __len__(self) -> int:
        return len(self.texts)

    def __getitem__(self, index: int) -> Row:
        row = index % len(self)
        text = self.perturb(self.texts[row], random.Random(index << 32 | self.seed)) if self.perturb else None
        if text is None or text == self.texts[row]:
            return self.ids[row], self.targets[row]
        return np.array(self.tokenizer.token_ids([text])[0]), self.targets[row]


class EpochOrder(Sampler[int]):
    """Shuffled whole batches, the last filled from the start, so any number of processes sees the same batches."""

    def __init__(self, lengths: np.ndarray, batch_size: int, group_by_length: bool, seed: int) -> None:
        self.lengths, self.batch_size, self.group_by_length, self.seed = lengths, batch_size, group_by_length, seed
        self.epoch = 0

    def set_epoch(self, epoch: int) -> None:
        self.epoch = epoch

    def __len__(self) -> int:
        return -(-len(self.lengths) // self.batch_size) * self.batch_size

    def __iter__(self) -> Iterator[int]:
        generator = np.random.default_rng([self.seed, self.epoch])
        rows = np.resize(generator.permutation(len(self.lengths)), len(self))
        if self.group_by_length:  # little padding: about three times as fast
            groups = np.arange(len(rows)) // (BATCHES_SORTED_TOGETHER * self.batch_size)
            rows = rows[np.lexsort((self.lengths[rows], groups))]
        batches = generator.permutation(rows.reshape(-1, self.batch_size))
        return iter((batches.ravel() + self.epoch * len(self.lengths)).tolist())


def collate(rows: list[Row]) -> dict[str, torch.Tensor]:
    """Pad with NumPy, which takes half the time of the stock collator."""
    lengths = np.array([len(ids) for ids, _ in rows])
    mask = np.arange(lengths.max()) < lengths[:, None]  # (batch, tokens)
    input_ids = np.zeros(mask.shape, dtype=np.int64)
    input_ids[mask] = np.concatenate([ids for ids, _ in rows])
    batch = {"input_ids": input_ids, "attention_mask": mask.astype(np.int64)}
    labels = np.array([target for _, target in rows])
    if labels.size:  # a language model has none
        batch["labels"] = labels
    return {name: torch.from_numpy(array) for name, array in batch.items()}
