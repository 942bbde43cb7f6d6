"""Layer-wise relevance propagation (Arras et al. 2017), as a backward pass under changed rules.

With ε → 0, sharing a unit's relevance in proportion to x·w / z is what gradient × input does already, for linear
layers, convolutions, ReLU, sums and pooling. So only the functions in `RULES` need a rule of their own. Each computes
its usual value, but as a constant times its signal. Every network is then linear in its embeddings and biases, and
their shares add up to the score. A bias keeps its share: spread over the tokens, it would blur their ranking.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F
from torch.overrides import TorchFunctionMode
from torch.utils.weak import WeakTensorKeyDictionary


class _Maxima(NamedTuple):
    values: Tensor


def _no_rule(operation: str) -> ValueError:
    return ValueError(f"LRP has no rule for {operation}. Use another method, or add one to modeling/relevance.py.")


def _gate(scores: Tensor) -> Tensor:
    """In a gated product the signal takes all the relevance, and the gate none."""
    return scores.detach().sigmoid()


def _weighting(scores: Tensor, dim: int, dtype: torch.dtype | None = None, **_: Any) -> Tensor:
    """Attention weights and the scalar mix are gates too."""
    return scores.detach().softmax(dim, dtype)


def _max_over_time(states: Tensor, dim: int | None = None) -> Any:
    """All positions share in proportion to their (non-negative) activations, since a runner-up takes over when the
    winner is deleted. This ranks words more faithfully than giving all to the winner."""
    if dim is None:
        return states.amax()
    if not isinstance(dim, int):
        raise _no_rule("the maximum of two tensors")
    value = states.detach()
    scale = (value.amax(dim) / value.sum(dim)).nan_to_num(0.0)
    return _Maxima(states.sum(dim) * scale)


def _tanh(signal: Tensor) -> Tensor:
    """An activation passes relevance on unchanged."""
    value = signal.detach()
    return signal * (value.tanh() / value).nan_to_num(1.0)  # 1 is the limit at 0


def _check_rnn(has_biases: bool, layers: int, _dropout: float, _train: bool, two_way: bool, batch_first: bool) -> None:
    if not has_biases or layers > 1 or two_way or not batch_first:
        raise _no_rule("an RNN other than one batch-first layer in one direction, with biases")


# The fused RNN kernels hide their gates, so these two spell them out.
def _lstm(inputs: Tensor, initial: Sequence[Tensor], weights: Sequence[Tensor], *options: Any) -> tuple[Tensor, ...]:
    _check_rnn(*options)
    input_weight, hidden_weight, input_bias, hidden_bias = weights
    hidden, cell, states = initial[0][0], initial[1][0], []
    for step in F.linear(inputs, input_weight, input_bias + hidden_bias).unbind(1):
        admit, keep, signal, emit = step.addmm(hidden, hidden_weight.T).chunk(4, dim=-1)
        cell = _gate(keep) * cell + _gate(admit) * _tanh(signal)
        hidden = _gate(emit) * _tanh(cell)
        states.append(hidden)
    return torch.stack(states, dim=1), hidden[None], cell[None]


def _gru(inputs: Tensor, initial: Tensor, weights: Sequence[Tensor], *options: Any) -> tuple[Tensor, ...]:
    _check_rnn(*options)
    input_weight, hidden_weight, input_bias, hidden_bias = weights
    hidden, states = initial[0], []
    for step in F.linear(inputs, input_weight, input_bias).unbind(1):
        reset, keep, signal = step.chunk(3, dim=-1)
        past_reset, past_keep, past_signal = F.linear(hidden, hidden_weight, hidden_bias).chunk(3, dim=-1)
        candidate = _tanh(signal + _gate(reset + past_reset) * past_signal)
        hidden = candidate.lerp(hidden, _gate(keep + past_keep))
        states.append(hidden)
    return torch.stack(states, dim=1), hidden[None]


RULES: dict[str, Callable[..., Any]] = {
    "sigmoid": _gate,
    "softmax": _weighting,
    "tanh": _tanh,
    "max": _max_over_time,
    "lstm": _lstm,
    "gru": _gru,
}
# Gradient × input is already right for these.
LINEAR = {
    *("add", "radd", "sub", "rsub", "neg", "sum", "mean", "cumsum", "avg_pool1d", "dropout", "masked_fill", "where"),
    *("relu", "leaky_relu", "amax", "max_pool1d"),
    *("cat", "stack", "chunk", "split", "unbind", "gather", "getitem", "get", "pad", "flip", "unfold", "repeat"),
    *("view", "view_as", "reshape", "flatten", "squeeze", "unsqueeze", "expand", "expand_as", "transpose", "permute"),
    *("embedding", "contiguous", "clone", "to", "float", "double"),
}
# And for these, while only one factor comes from the text.
PRODUCTS = {"mul", "rmul", "div", "truediv", "matmul", "bmm", "einsum", "linear", "conv1d"}


def _tensors(values: Iterable[Any]) -> Iterator[Tensor]:
    for value in values:
        if isinstance(value, Tensor):
            yield value
        elif isinstance(value, list | tuple):
            yield from _tensors(value)


class RelevanceRules(TorchFunctionMode):
    """Inside this context, on this thread alone, what is computed from `embeddings` follows `RULES`.

    Nothing in the model changes. What only feeds a gate, such as attention's scores, needs no rule.
    """

    def __init__(self, embeddings: Tensor) -> None:
        super().__init__()
        # Each tensor that comes from the text, with the first operation on its way that has no rule.
        self.signals = WeakTensorKeyDictionary({embeddings: None})

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        signals = [tensor for tensor in _tensors([*args, *kwargs.values()]) if tensor in self.signals]
        if not signals:
            return func(*args, **kwargs)
        name = func.__name__.strip("_")  # one name for torch.tanh(x), x.tanh() and F.tanh(x), and for x + y and add
        result = RULES.get(name, func)(*args, **kwargs)
        outputs = [tensor for tensor in _tensors([result]) if tensor.requires_grad]
        by_constant = name in PRODUCTS and len(signals) == 1 and ("div" not in name or signals[0] is args[0])
        if name == "setitem" or (name in RULES and func.__name__ != name):  # in place, which a rule cannot follow
            raise _no_rule(func.__name__)
        gap = next(filter(None, map(self.signals.get, signals)), None)
        if not (name in RULES or name in LINEAR or by_constant):
            gap = gap or f"this use of {name}"
        self.signals.update(dict.fromkeys(outputs, gap))
        return result

    def check(self, output: Tensor) -> None:
        """Refuse an output that an operation with no rule led to, since its gradient would pass for relevance."""
        if gap := self.signals.get(output):
            raise _no_rule(gap)
