"""Bae and Lee's experiment, with LRP added: accuracy once each text's most relevant tokens are deleted."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from hf_ksent.corpora.examples import Examples
from hf_ksent.evaluation.alignment import align
from hf_ksent.evaluation.faithfulness import plot_deletion_curves
from hf_ksent.explaining.attributions import METHODS, Batch, margin_weights
from hf_ksent.modeling.base import KsentPreTrainedModel
from hf_ksent.tokenization.vocabularies import token_rows
from hf_ksent.torch_runtime.checkpoints import load_checkpoint
from reproduction.records import Row

DELETIONS = 5
TOKENS_PER_BATCH = 8192


def _batches(rows: list[list[int]]) -> Iterator[Tensor]:
    """Row numbers. The rows of a batch are equally long, so none is padded."""
    lengths = torch.tensor([len(row) for row in rows])
    for length in lengths.unique().tolist():
        yield from torch.nonzero(lengths == length)[:, 0].split(max(TOKENS_PER_BATCH // length, 1))


def _relevance(model: KsentPreTrainedModel, input_ids: Tensor, method: str) -> Tensor:
    """(batch, tokens): each token's support for the model's answer."""
    if method == "random":
        return torch.rand(input_ids.shape)
    tokens = input_ids.size(1)
    batch = Batch(input_ids, torch.ones_like(input_ids).bool(), torch.arange(tokens).expand_as(input_ids), tokens)
    return METHODS[method](model, batch, lambda logits: margin_weights(logits, logits.argmax(-1), exclusive=True))[1]


def without_most_relevant(input_ids: Tensor, relevance: Tensor, count: int) -> Tensor:
    """(batch, tokens) less `count` of each row's tokens, or less all of them. The end mark always stays."""
    kept = relevance[:, :-1].argsort(dim=1, descending=True, stable=True)[:, count:].sort(dim=1).values
    return torch.cat([input_ids.gather(1, kept), input_ids[:, -1:]], dim=1)


def deletion_curves(folder: Path, test: Examples, plot: Path) -> Row:
    model, tokenizer = load_checkpoint(folder)
    test = align(test, list(model.config.id2label.values()), test.problem_type)
    rows, targets = list(token_rows(tokenizer, test.texts)), torch.from_numpy(test.targets)
    methods = ["random", "sensitivity", *["attention"] * model.encoder.has_attention, "lrp"]
    right = {method: np.zeros(1 + DELETIONS) for method in methods}
    torch.manual_seed(0)
    for numbers in _batches(rows):
        input_ids = torch.tensor([rows[number] for number in numbers])
        for method in methods:
            relevance = _relevance(model, input_ids, method)
            with torch.no_grad():
                for count in range(1 + DELETIONS):
                    answers = model(without_most_relevant(input_ids, relevance, count)).logits.argmax(-1)
                    right[method][count] += (answers == targets[numbers]).sum().item()
    accuracy = {method: (counts / len(test)).tolist() for method, counts in right.items()}
    curves = {method: {"most_relevant_first": accuracy[method]} for method in methods[1:]}
    axes = {"rows": len(test), "level": "token", "deleted": list(range(1 + DELETIONS))}
    plot_deletion_curves(axes | {"methods": curves, "random": {"accuracy": accuracy["random"]}}, plot)
    return {"rows": len(test), "accuracy": accuracy}
