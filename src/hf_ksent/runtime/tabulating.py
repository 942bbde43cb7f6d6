"""A TextCNN's convolutions as tables.

A convolution over embeddings is a sum, over the places in its window, of (embedding of the token there) @ (that
place's weights). Each such product depends on the token id alone, so it can be worked out once for the vocabulary.
That is exact, and leaves one addition where there were `embedding_size` multiplications. What time remains goes
into fetching the rows, which int8 makes a quarter as long.
"""

from itertools import count, takewhile
from typing import NamedTuple, Self

import numpy as np

INT8_MAX = 127
TINY = 1e-20  # the step of a filter of zeros
FILTERS_AT_ONCE = 32  # which bounds the memory that the fp32 products take
LONGEST_LOOKUP = 128
ZERO = np.zeros((), np.float32)


def _layers(weights: dict[str, np.ndarray], prefix: str, step: int = 1) -> list[tuple[np.ndarray, np.ndarray]]:
    """The weight and bias of each numbered layer."""
    names = takewhile(lambda name: f"{name}.bias" in weights, (f"{prefix}.{index}" for index in count(0, step)))
    return [(weights[f"{name}.weight"], weights[f"{name}.bias"]) for name in names]


class TabulatedTextCNN:
    """A table is (width, vocabulary + 1, filters), and its steps (filters,) say what 1 is worth in it.

    The centre place includes the bias. Each place's last row is zeros, and stands for no token.
    """

    def __init__(self, weights: dict[str, np.ndarray], int8: bool) -> None:
        vectors = weights["encoder.embeddings.weight"]
        if (static := weights.get("encoder.static_embeddings.weight")) is not None:
            vectors = vectors + static
        size = vectors.shape[1]
        self.tables, self.steps = zip(
            *(
                _tables(vectors, weight.reshape(len(bias), -1, size), bias, int8)
                for weight, bias in _layers(weights, "encoder.convolutions")
            ),
            strict=True,
        )
        hidden = _layers(weights, "encoder.hidden", step=2)  # each is followed by a ReLU
        (weight, bias), *self._later = [*hidden, (weights["classifier.weight"], weights["classifier.bias"])]
        steps = np.concatenate(self.steps)
        self._mean_pooling = weight.shape[1] > len(steps)
        self._first = weight * np.resize(steps, weight.shape[1]), bias
        self._lookups = [_Lookup.of(table) for table in self.tables]

    def tensors(self) -> dict[str, np.ndarray]:
        """By the names that the graph knows them by."""
        named = {f"steps.{index}": steps for index, steps in enumerate(self.steps)}
        for index, table in enumerate(self.tables):
            named |= {f"table.{index}.{place}": rows for place, rows in enumerate(table)}
        return named

    def logits(self, ids: list[int]) -> np.ndarray:
        """(labels,) for one text of at most `LONGEST_LOOKUP` tokens, sooner than ONNX Runtime gets through a graph."""
        maxima, means = [], []
        for rows, windows, offsets, before, after in self._lookups:
            picked = np.array(before + ids + after).take(windows[:, : len(ids)])  # (width, tokens)
            picked += offsets
            states = np.add.reduce(rows.take(picked, 0), 0, rows.dtype).astype(np.float32)  # (tokens, filters)
            np.maximum(states, ZERO, out=states)
            maxima.append(np.maximum.reduce(states))
            if self._mean_pooling:
                means.append(np.add.reduce(states) / len(ids))
        outputs = self._first[0].dot(np.concatenate(maxima + means)) + self._first[1]
        for weight, bias in self._later:
            outputs = weight.dot(np.maximum(outputs, ZERO)) + bias
        return outputs


class _Lookup(NamedTuple):
    rows: np.ndarray  # (width * (vocabulary + 1), filters)
    windows: np.ndarray  # (width, tokens): the position of each place of each window in the padded text
    offsets: np.ndarray  # (width, 1): the first row of each place
    before: list[int]  # the padding
    after: list[int]

    @classmethod
    def of(cls, table: np.ndarray) -> Self:
        width, size, filters = table.shape
        places, no_token = np.arange(width)[:, None], [size - 1]
        padding = no_token * ((width - 1) // 2), no_token * (width // 2)
        return cls(table.reshape(-1, filters), places + np.arange(LONGEST_LOOKUP), places * size, *padding)


def _tables(vectors: np.ndarray, weight: np.ndarray, bias: np.ndarray, int8: bool) -> tuple[np.ndarray, np.ndarray]:
    """`vectors` is (vocabulary, embedding), and `weight` (filters, width, embedding)."""
    filters, width, size = weight.shape
    tables = np.zeros((width, len(vectors) + 1, filters), np.int8 if int8 else np.float32)
    steps = np.ones(filters, np.float32)
    for first in range(0, filters, FILTERS_AT_ONCE):
        some = slice(first, first + FILTERS_AT_ONCE)
        products = vectors @ weight[some].transpose(2, 1, 0).reshape(size, -1)
        products = products.reshape(len(vectors), width, -1)  # (vocabulary, width, filters)
        products[:, (width - 1) // 2] += bias[some]
        if int8:  # the finest step at which no window's rounded sum can leave int8
            highest, lowest = products.max(axis=0, initial=0), products.min(axis=0, initial=0)
            reach = np.maximum(highest.sum(axis=0), -lowest.sum(axis=0))
            steps[some] = np.maximum(reach, TINY) / max(INT8_MAX - width / 2, 1)
            np.rint(np.divide(products, steps[some], out=products), out=products)
        row = f"V{tables[0, 0, some].nbytes}"  # whole rows are copied three times as fast as their numbers
        tables[:, :-1, some].view(row)[:] = products.astype(tables.dtype).view(row).transpose(1, 0, 2)
    return tables, steps
