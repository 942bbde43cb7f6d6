"""Explaining texts: which of the user's own words made a model answer as it did."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from copy import deepcopy
from typing import Any

import numpy as np
import torch
from torch import Tensor

from .attributions import METHODS, Batch, fixed_length, margin_weights, rows_per_pass
from .heatmap import notebook_html
from .spans import NO_SPAN, Reading, read_texts

LEVELS = ("word", "token")
TEXTS_AT_ONCE = 4096  # tokenized and sorted by length together


class Explanation(dict[str, Any]):
    """`label`, `score`, `method`, `spans` and, on a cut text, `truncated`. A notebook shows it as a heatmap."""

    text: str

    def _repr_html_(self) -> str:
        return notebook_html(self)


def available_methods(model: Any) -> list[str]:
    if not hasattr(model, "relevance"):
        raise ValueError(f"A {type(model).__name__} cannot be explained: use an hf_ksent classifier.")
    return [method for method in METHODS if method != "attention" or model.encoder.has_attention]


def explain_texts(
    model: Any,
    tokenizer: Any,
    texts: Iterable[str],
    method: str | None = None,
    label: str | None = None,
    level: str = "word",
) -> list[Explanation]:
    """One explanation per text, in order: by the architecture's default method and for the top label, unless named."""
    methods = available_methods(model)
    method = model.default_explanation if method is None else method
    labels = [model.config.id2label[index] for index in range(model.config.num_labels)]
    _check("method", method, methods)
    _check("level", level, LEVELS)
    if label is not None:
        _check("label", label, labels)
    texts = [texts] if isinstance(texts, str) else list(texts)
    for index, text in enumerate(texts):
        if not isinstance(text, str):
            raise ValueError(f"Text {index} is a {type(text).__name__}, not a string: drop it or convert it.")

    wanted = None if label is None else labels.index(label)
    longest = fixed_length(model) or tokenizer.model_max_length
    explanations = [Explanation() for _ in texts]
    with _differentiable(model) as network:
        for first in range(0, len(texts), TEXTS_AT_ONCE):
            readings = read_texts(tokenizer, texts[first : first + TEXTS_AT_ONCE], level)
            for rows in _similar_lengths(network, readings):
                results = _attribute(network, [readings[row] for row in rows], method, wanted)
                for row, (chosen, score, weights) in zip(rows, results, strict=True):
                    explanation, text = explanations[first + row], texts[first + row]
                    spans = [
                        {"text": text[start:end], "start": start, "end": end, "weight": weight}
                        for (start, end), weight in zip(readings[row].spans, weights, strict=False)  # less the padding
                    ]
                    explanation.text = text
                    explanation.update(label=labels[chosen], score=score, method=method, spans=spans)
                    if readings[row].truncated or len(readings[row].input_ids) > longest:
                        explanation["truncated"] = True
    return explanations


def _check(kind: str, value: Any, choices: Iterable[str]) -> None:
    if value not in choices:
        raise ValueError(f"This model has no {kind} {value!r}. Choose from: {', '.join(choices)}.")


@contextmanager
def _without_cudnn() -> Iterator[None]:
    """cuDNN refuses an RNN's backward pass in eval mode. Its `flags` raises once a caller has set `fp32_precision`."""
    enabled, torch.backends.cudnn.enabled = torch.backends.cudnn.enabled, False
    try:
        yield
    finally:
        torch.backends.cudnn.enabled = enabled


@contextmanager
def _differentiable(model: Any) -> Iterator[Any]:
    """The model in eval mode with gradients on, whatever the caller's modes. It is left as it was."""
    kernels = _without_cudnn() if model.device.type == "cuda" else nullcontext()
    with torch.inference_mode(False), torch.enable_grad(), kernels:
        if any(parameter.is_inference() for parameter in model.parameters()):
            model = deepcopy(model)  # autograd cannot use weights that were loaded under inference_mode
        training = [module for module in model.modules() if module.training]
        for module in training:
            module.training = False
        try:
            yield model
        finally:
            for module in training:
                module.training = True


def _similar_lengths(model: Any, readings: list[Reading]) -> Iterator[list[int]]:
    """Batches of row numbers that fit the token budget, with little padding."""
    lengths = [len(reading.input_ids) for reading in readings]
    order, first = sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True), 0
    while first < len(order):
        widest = lengths[order[first]]
        rows = order[first : first + rows_per_pass(model, max(widest, 1))]
        rows = [row for row in rows if 4 * lengths[row] >= 3 * widest]
        yield rows
        first += len(rows)


def _pad(rows: list[list[int]], filler: int, device: torch.device) -> Tensor:
    width = max(1, *map(len, rows))  # a stock tokenizer may give an empty text no token
    return torch.from_numpy(np.array([row + [filler] * (width - len(row)) for row in rows], dtype=np.int64)).to(device)


def _attribute(
    model: Any, readings: list[Reading], method: str, wanted: int | None
) -> Iterator[tuple[int, float, list[float]]]:
    """For each text: the explained label, its score and the spans' weights."""
    config = model.config
    exclusive = config.num_labels > 1 and config.problem_type in (None, "single_label_classification")
    batch = Batch(
        _pad([reading.input_ids for reading in readings], config.pad_token_id, model.device),
        _pad([[1] * len(reading.input_ids) for reading in readings], 0, model.device).bool(),
        _pad([reading.owners for reading in readings], NO_SPAN, model.device),
        max(len(reading.spans) for reading in readings),
    )

    def choose(logits: Tensor) -> Tensor:
        return logits.argmax(-1) if wanted is None else torch.full((len(logits),), wanted, device=logits.device)

    logits, weights = METHODS[method](model, batch, lambda logits: margin_weights(logits, choose(logits), exclusive))
    chosen, scores = choose(logits), logits.float()
    if exclusive:
        scores = scores.softmax(-1)
    elif config.problem_type == "multi_label_classification":
        scores = scores.sigmoid()
    return zip(chosen.tolist(), scores.gather(1, chosen.unsqueeze(1))[:, 0].tolist(), weights.tolist(), strict=True)
