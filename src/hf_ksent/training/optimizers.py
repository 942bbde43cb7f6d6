"""The optimiser and the learning-rate schedule of a recipe."""

from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.optim import Optimizer
from torch.optim.lr_scheduler import LambdaLR

from hf_ksent.training.precision import has_fast_bf16
from hf_ksent.training.recipe import Training

EPOCHS_PER_HALVING = 3  # CharCNN's schedule
SMALLEST_MUON_SIDE = 32
NEWTON_SCHULZ = (3.4445, -4.775, 2.0315)


def orthogonalize(matrix: Tensor) -> Tensor:
    """Move the singular values towards 1 by Newton-Schulz steps, in the fastest precision that the device has."""
    if len(matrix) > matrix.shape[1]:
        return orthogonalize(matrix.T).T
    linear, cubic, quintic = NEWTON_SCHULZ
    matrix = matrix.to(torch.bfloat16 if has_fast_bf16(matrix.is_cpu) else torch.float32)
    matrix = matrix / matrix.norm().clamp(min=1e-7)
    for _ in range(3):  # not the usual five, which on a CPU are a fifth of a training step
        gram = matrix @ matrix.T  # (shorter side, shorter side)
        matrix = torch.addmm(matrix, torch.addmm(gram, gram, gram, beta=cubic, alpha=quintic), matrix, beta=linear)
    return matrix


class Muon(Optimizer):
    """Muon (Jordan et al. 2024): Nesterov momentum, orthogonalised, in steps of the size that AdamW takes.

    torch's own always works in bf16, and on a CPU without it that takes longer than the rest of a training step.
    """

    def __init__(self, groups: list[dict[str, Any]], weight_decay: float) -> None:
        super().__init__(groups, {"weight_decay": weight_decay, "momentum": 0.95})

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for matrix in (matrix for matrix in group["params"] if matrix.grad is not None):
                average = self.state[matrix].setdefault("momentum_buffer", torch.zeros_like(matrix))
                average.lerp_(matrix.grad, 1 - group["momentum"])
                direction = orthogonalize(matrix.grad.lerp(average, group["momentum"]))
                matrix.mul_(1 - group["lr"] * group["weight_decay"])
                matrix.sub_(direction, alpha=group["lr"] * 0.2 * max(matrix.shape) ** 0.5)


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
    """A pretrained biLM may learn more slowly than the layers above it, and word vectors, seldom met, faster."""
    scales = {"rest": 1, "bilm": options.pretrained_rate_scale, "words": options.embedding_rate_scale}
    groups: dict[str, list[nn.Parameter]] = {part: [] for part in scales}
    for name, parameter in named.items():
        words = name == "encoder.embeddings.weight" and scales["words"] != 1  # or the groups of older checkpoints
        groups["words" if words else "bilm" if ".bilm." in name else "rest"].append(parameter)
    return [{"params": group, "lr": options.learning_rate * scales[part]} for part, group in groups.items() if group]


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
    return Combined(Muon(_rate_groups(matrices, options), decay), adamw)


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
