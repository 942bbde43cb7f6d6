"""The graph of a TextCNN whose convolutions are table lookups. `runtime.tabulating` makes the tables."""

from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper

from hf_ksent.export.building import IR_VERSION, OPSET, Builder
from hf_ksent.runtime.tabulating import TabulatedTextCNN

MAX_TABLE_BYTES = 256 * 2**20
POOLED_AT_ONCE = 16
TO_THE_END, FLOAT = 2**62, TensorProto.FLOAT


def can_tabulate(network: Any) -> bool:
    config = network.config
    if config.model_type != "ksent-textcnn":
        return False
    return 4 * config.vocab_size * sum(config.kernel_sizes) * config.filters <= MAX_TABLE_BYTES


def _neighbours(op: Builder, widest: int, no_token: str) -> dict[int, str]:
    """By its shift, the id (batch, tokens) of each position's neighbour. A window centred on padding has no token."""
    before, after = (widest - 1) // 2, widest // 2
    real = op("Cast", "attention_mask", to=TensorProto.BOOL)
    neighbours = {0: op("Where", real, "input_ids", no_token)}
    padded = op("Pad", neighbours[0], op.constant([0, before, 0, after]), no_token) if widest > 1 else ""
    for shift in [*range(-before, 0), *range(1, after + 1)]:
        shifted = op("Slice", padded, *map(op.constant, ([before + shift], [shift - after or TO_THE_END], [1])))
        neighbours[shift] = op("Where", real, shifted, no_token) if shift < 0 else shifted
    return neighbours


def _maxima(op: Builder, states: str, int8: bool) -> str:
    """(batch, tokens, filters) to (batch, filters).

    On int8, ONNX Runtime's MaxPool is ten times as fast as its ReduceMax, and it drops the two transposes. MaxPool's
    window is fixed, so ReduceMax still gets one row for each window.
    """
    if int8:
        window: dict[str, Any] = {
            "kernel_shape": [POOLED_AT_ONCE],
            "strides": [POOLED_AT_ONCE],
            "pads": [0, POOLED_AT_ONCE - 1],
        }
        states = op("Transpose", op("MaxPool", op("Transpose", states, perm=[0, 2, 1]), **window), perm=[0, 2, 1])
    return op("ReduceMax", op("Cast", states, to=FLOAT), axes=[1], keepdims=0)


def tabulated_graph(network: Any, int8: bool) -> onnx.ModelProto:
    config, op = network.config, Builder()
    weights = {name: tensor.float().numpy(force=True) for name, tensor in network.state_dict().items()}
    for name, table in TabulatedTextCNN(weights, int8).tensors().items():
        op.constant(table, name)
    neighbours = _neighbours(op, max(config.kernel_sizes), op.constant(np.int64(config.vocab_size)))

    # A product with ones adds up int8 without making floats of it first.
    ones = op("Cast", op("Unsqueeze", "attention_mask", op.constant([1])), to=TensorProto.UINT8 if int8 else FLOAT)
    maxima, sums = [], []
    for index, width in enumerate(config.kernel_sizes):
        states = ""
        for place in range(width):
            term = op("Gather", f"table.{index}.{place}", neighbours[place - (width - 1) // 2])
            states = op("Add", states, term) if states else term
        states = op("Relu", states)  # (batch, tokens, filters)
        maxima.append(_maxima(op, states, int8))
        if config.mean_pooling:
            sums.append(op("Cast", op("Flatten", op("MatMulInteger" if int8 else "MatMul", ones, states)), to=FLOAT))
    counts = op("ReduceSum", op("Cast", "attention_mask", to=FLOAT), op.constant([1]))  # (batch, 1)
    counts = op("Max", counts, op.constant(np.float32(1)))
    steps = [f"steps.{index}" for index in range(len(maxima))] * (2 if sums else 1)
    pooled = op("Concat", *maxima, *(op("Div", total, counts) for total in sums), axis=1)
    pooled = op("Mul", pooled, op("Concat", *steps, axis=0))

    def linear(inputs: str, layer: str, output: str | None = None) -> str:
        parameters = (op.constant(weights[name], name) for name in (f"{layer}.weight", f"{layer}.bias"))
        return op("Gemm", inputs, *parameters, output=output, transB=1)

    for index in range(len(config.hidden_sizes)):
        pooled = op("Relu", linear(pooled, f"encoder.hidden.{2 * index}"))
    linear(pooled, "classifier", output="logits")

    names = ("input_ids", "attention_mask")
    inputs = [helper.make_tensor_value_info(name, TensorProto.INT64, ["batch", "tokens"]) for name in names]
    output = helper.make_tensor_value_info("logits", FLOAT, ["batch", config.num_labels])
    graph = helper.make_graph(op.nodes, "textcnn", inputs, [output], op.constants)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", OPSET)], ir_version=IR_VERSION)
