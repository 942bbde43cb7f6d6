"""Layer-wise relevance propagation (Arras et al. 2017), as a backward pass under changed rules.

With ε → 0, sharing a unit's relevance in proportion to x·w / z is what gradient × input does already, for linear
layers, convolutions, ReLU, sums and pooling. So only the functions in `RULES` need a rule of their own. Each computes
its usual value, but as a constant times its signal. Every network is then linear in its embeddings and biases, and
their shares add up to the score. A bias keeps its share: spread over the tokens, it would blur their ranking.
"""

from collections.abc import Callable, Sequence
from types import SimpleNamespace
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F
from torch.overrides import TorchFunctionMode


def _gate(scores: Tensor) -> Tensor:
    """In a gated product the signal takes all the relevance, and the gate none."""
    return scores.detach().sigmoid()


def _weighting(scores: Tensor, *args: Any, **kwargs: Any) -> Tensor:
    """Attention weights and the scalar mix are gates too."""
    return scores.detach().softmax(*args, **kwargs)


def _max_over_time(states: Tensor, dim: int | None = None) -> Any:
    """All positions share in proportion to their (non-negative) activations, since a runner-up takes over when the
    winner is deleted. This ranks words more faithfully than giving all to the winner."""
    if dim is None:
        return states.amax()
    value = states.detach()
    scale = (value.amax(dim) / value.sum(dim)).nan_to_num(0.0)
    return SimpleNamespace(values=states.sum(dim) * scale)


def _tanh(signal: Tensor) -> Tensor:
    """An activation passes relevance on unchanged."""
    value = signal.detach()
    return signal * (value.tanh() / value).nan_to_num(1.0)  # 1 is the limit at 0


# The fused RNN kernels hide their gates, so these two spell out one batch-first layer in one direction: the only kind
# that the architectures use.
def _lstm(inputs: Tensor, initial: Sequence[Tensor], weights: Sequence[Tensor], *_: Any) -> tuple[Tensor, ...]:
    input_weight, hidden_weight, input_bias, hidden_bias = weights
    hidden, cell, states = initial[0][0], initial[1][0], []
    for step in F.linear(inputs, input_weight, input_bias + hidden_bias).unbind(1):
        admit, keep, signal, emit = step.addmm(hidden, hidden_weight.T).chunk(4, dim=-1)
        cell = _gate(keep) * cell + _gate(admit) * _tanh(signal)
        hidden = _gate(emit) * _tanh(cell)
        states.append(hidden)
    return torch.stack(states, dim=1), hidden[None], cell[None]


def _gru(inputs: Tensor, initial: Tensor, weights: Sequence[Tensor], *_: Any) -> tuple[Tensor, ...]:
    input_weight, hidden_weight, input_bias, hidden_bias = weights
    hidden, states = initial[0], []
    for step in F.linear(inputs, input_weight, input_bias).unbind(1):
        reset, keep, signal = step.chunk(3, dim=-1)
        past_reset, past_keep, past_signal = F.linear(hidden, hidden_weight, hidden_bias).chunk(3, dim=-1)
        candidate = _tanh(signal + _gate(reset + past_reset) * past_signal)
        hidden = candidate.lerp(hidden, _gate(keep + past_keep))
        states.append(hidden)
    return torch.stack(states, dim=1), hidden[None]


RULES: dict[Callable[..., Any], Callable[..., Any]] = {
    torch.sigmoid: _gate,
    Tensor.softmax: _weighting,
    Tensor.max: _max_over_time,
    torch.lstm: _lstm,
    torch.gru: _gru,
}


class RelevanceRules(TorchFunctionMode):
    """Inside this context, on this thread alone, a forward pass follows `RULES`. It changes nothing in the model."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        return RULES.get(func, func)(*args, **(kwargs or {}))
