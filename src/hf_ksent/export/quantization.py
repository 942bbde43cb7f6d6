"""int8 matrix products for an ONNX graph.

ONNX Runtime's own dynamic quantisation takes one range from the whole batch, which makes a text's scores depend on
its batch mates. Here each position of each text has its own scale.
"""

import copy

import numpy as np
import onnx
from onnx import TensorProto

from hf_ksent.core.labels import MULTI_LABEL
from hf_ksent.core.results import to_scores
from hf_ksent.export.building import Builder

# With the full 127, processors without VNNI overflow as they add two products in 16 bits.
WEIGHT_LEVELS, ACTIVATION_LEVELS, ZERO_POINT = 63, 127, 128
TINY = 1e-20  # the scale of a row of zeros
MAX_ACCURACY_COST = 0.0005  # half of the 0.1 point allowed, since it is only an estimate
MAX_SCORE_SHIFT = 0.08


def quantize(exact: onnx.ModelProto) -> onnx.ModelProto | None:
    """The graph with its convolutions in int8, or None if int8 has nothing to offer it.

    A recurrent network is left alone: its time goes into cells that ONNX Runtime quantises only across the batch.
    """
    if any(node.op_type in ("LSTM", "GRU") for node in exact.graph.node):
        return None
    op, fixed = Builder("int8/"), {tensor.name for tensor in exact.graph.initializer}
    for node in exact.graph.node:
        if node.op_type in ("Transpose", "Identity") and node.input[0] in fixed:
            fixed.add(node.output[0])
        if node.op_type == "MatMul" and node.input[1] in fixed:
            _int8_product(op, node.input[0], node.input[1], node.output[0])
        else:
            op.nodes.append(node)
    if not op.constants:
        return None
    model = copy.deepcopy(exact)
    del model.graph.node[:]
    model.graph.node.extend(op.nodes)
    model.graph.initializer.extend(op.constants)
    return model


def _int8_product(op: Builder, states: str, weight: str, output: str) -> None:
    """`states @ weight`, with a scale per row of one and column of the other. The weight is rounded on loading."""
    tiny, zero = op.constant(np.float32(TINY)), op.constant(np.uint8(ZERO_POINT))
    reach = op("Max", op("ReduceMax", op("Abs", weight), axes=[0], keepdims=0), tiny)  # (outputs,)
    steps = op("Div", reach, op.constant(np.float32(WEIGHT_LEVELS)))
    rounded = op("Cast", op("Round", op("Div", weight, steps)), to=TensorProto.INT8)

    peaks = op("Max", op("ReduceMax", op("Abs", states), axes=[-1]), tiny)
    level = op.constant(np.float32(1 / ACTIVATION_LEVELS))
    levels = op("QuantizeLinear", op("Mul", states, op("Reciprocal", peaks)), level, zero)
    product = op("Cast", op("MatMulInteger", levels, rounded, zero), to=TensorProto.FLOAT)
    op("Mul", op("Mul", product, op("Mul", steps, level)), peaks, output=output)


def is_harmless(exact: np.ndarray, rounded: np.ndarray, problem_type: str) -> bool:
    """Whether a classifier may give the logits `rounded` (texts, labels) in place of `exact`.

    There are no labels here, so the model's own probabilities stand in for them: giving up an answer that is right
    with probability p for one that is right with probability q costs p - q of accuracy.
    """
    scores = to_scores(exact, problem_type)
    if problem_type == MULTI_LABEL:
        costs = np.abs(2 * scores - 1) * ((exact > 0) != (rounded > 0))
    else:
        costs = scores.max(axis=1) - scores[np.arange(len(scores)), rounded.argmax(axis=1)]
    shift = np.abs(to_scores(rounded, problem_type) - scores).max()
    return bool(costs.mean() < MAX_ACCURACY_COST and shift < MAX_SCORE_SHIFT)
