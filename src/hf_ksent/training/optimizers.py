"""The optimiser and the learning-rate schedule of a recipe."""

from functools import partial
from typing import Any

import torch
from torch import nn
from torch.optim import Optimizer
from torch.optim.lr_scheduler import LambdaLR

from hf_ksent.training.recipe import Training

EPOCHS_PER_HALVING = 3  # CharCNN's schedule
SMALLEST_MUON_SIDE = 32


class Combined(Optimizer):
    """Several optimisers, each with its own parameters, as the one that Trainer expects."""

    def __init__(self, *parts: Optimizer) -> None:
        self.parts = parts
        super().__init__(self._groups(), {})

    def _groups(self) -> list[dict[str, Any]]:
        return [group for part in self.parts for group in part.param_groups]  # shared, so a schedule reaches them

    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for part in self.parts:
            part.step()

    def state_dict(self) -> dict[str, Any]:
        return {"parts": [part.state_dict() for part in self.parts]}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        for part, state in zip(self.parts, state_dict["parts"], strict=True):
            part.load_state_dict(state)
        self.param_groups = self._groups()


def _rate_groups(named: dict[str, nn.Parameter], options: Training) -> list[dict[str, Any]]:
    """A pretrained biLM may learn more slowly than the new layers above it."""
    groups = [
        {"params": [p for name, p in named.items() if (".bilm." in name) == pretrained], "lr": rate}
        for pretrained, rate in [
            (False, options.learning_rate),
            (True, options.learning_rate * options.pretrained_rate_scale),
        ]
    ]
    return [group for group in groups if group["params"]]


def build_optimizer(model: nn.Module, options: Training) -> Optimizer:
    named = {name: parameter for name, parameter in model.named_parameters() if parameter.requires_grad}
    decay = options.weight_decay
    if options.optimizer == "sgd":
        return torch.optim.SGD(_rate_groups(named, options), momentum=0.9, weight_decay=decay)
    if options.optimizer == "adadelta":
        return torch.optim.Adadelta(_rate_groups(named, options), rho=0.95, weight_decay=decay)

    # Muon takes the hidden matrices, and AdamW the tables, biases and the head.
    tables = {id(module.weight) for module in model.modules() if isinstance(module, nn.Embedding)}
    matrices = {
        name: p
        for name, p in named.items()
        if options.optimizer == "muon" and p.ndim == 2 and min(p.shape) >= SMALLEST_MUON_SIDE and id(p) not in tables
    }
    rest = {name: parameter for name, parameter in named.items() if name not in matrices}
    adamw = torch.optim.AdamW(_rate_groups(rest, options), weight_decay=decay, fused=True)
    if not matrices:
        return adamw
    # Three Newton-Schulz steps, not five: on a CPU five are a fifth of a training step.
    groups = _rate_groups(matrices, options)
    return Combined(torch.optim.Muon(groups, weight_decay=decay, ns_steps=3, adjust_lr_fn="match_rms_adamw"), adamw)


def _rate_factor(options: Training, steps: int, steps_per_epoch: int, step: int) -> float:
    warmup = int(options.warmup * steps)
    if step < warmup:
        return (step + 1) / warmup
    if options.schedule == "linear":
        return (steps - step) / (steps - warmup)
    return 0.5 ** (step // (EPOCHS_PER_HALVING * steps_per_epoch)) if options.schedule == "halving" else 1.0


def build_schedule(optimizer: Optimizer, options: Training, steps: int, steps_per_epoch: int) -> LambdaLR:
    factor = partial(_rate_factor, options, steps, steps_per_epoch)
    return LambdaLR(optimizer, lambda step: factor(step))  # a lambda stays out of checkpoints; a partial would not
