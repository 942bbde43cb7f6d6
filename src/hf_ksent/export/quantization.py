"""int8 matrix products for an ONNX graph.

ONNX Runtime's own dynamic quantisation takes one range from the whole batch, which makes a text's scores depend on
its batch mates. Here each position of each text has its own scale.
"""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from hf_ksent.core.labels import MULTI_LABEL
from hf_ksent.core.results import to_scores

# With the full 127, processors without VNNI overflow as they add two products in 16 bits.
WEIGHT_LEVELS, ACTIVATION_LEVELS, ZERO_POINT = 63, 127, 128
TINY = 1e-20  # the scale of a row of zeros
MAX_ACCURACY_COST = 0.0005  # half of the 0.1 point allowed, since it is only an estimate
MAX_SCORE_SHIFT = 0.08


def quantize(graph: bytes) -> bytes | None:
    """The graph with its convolutions in int8, or None if int8 has nothing to offer it.

    A recurrent network is left alone: its time goes into cells that ONNX Runtime quantises only across the batch.
    """
    model = onnx.load_from_string(graph)
    weights = {tensor.name: tensor for tensor in model.graph.initializer}
    if any(node.op_type in ("LSTM", "GRU") for node in model.graph.node):
        return None
    nodes: list[onnx.NodeProto] = []
    constants: dict[str, np.ndarray] = {}
    for node in model.graph.node:
        if node.op_type == "MatMul" and node.input[1] in weights:
            replacement, added = _int8_product(node, numpy_helper.to_array(weights[node.input[1]]))
            nodes += replacement
            constants |= added
        else:
            nodes.append(node)
    if not constants:
        return None
    weights |= {name: numpy_helper.from_array(np.asarray(value), name) for name, value in constants.items()}
    used = {name for node in nodes for name in node.input}
    kept = [tensor for name, tensor in weights.items() if name in used]
    model.graph.CopyFrom(helper.make_graph(nodes, model.graph.name, model.graph.input, model.graph.output, kept))
    return model.SerializeToString()


def _int8_product(node: onnx.NodeProto, weight: np.ndarray) -> tuple[list[onnx.NodeProto], dict[str, np.ndarray]]:
    """The nodes and constants that stand for `states @ weight`, with a scale per row of one and column of the other."""
    states, output = node.input[0], node.output[0]
    nodes: list[onnx.NodeProto] = []
    constants: dict[str, np.ndarray] = {}

    def constant(value: np.ndarray | np.generic) -> str:
        name = f"{output}/constant{len(constants)}"
        constants[name] = np.asarray(value)
        return name

    def apply(operator: str, *inputs: str, **attributes: object) -> str:
        name = f"{output}/{operator}{len(nodes)}"
        nodes.append(helper.make_node(operator, inputs, [name], **attributes))  # type: ignore[arg-type]
        return name

    steps = np.maximum(np.abs(weight).max(axis=0), TINY) / WEIGHT_LEVELS  # (outputs,)
    zero = constant(np.uint8(ZERO_POINT))
    peaks = apply("Max", apply("ReduceMax", apply("Abs", states), axes=[-1]), constant(np.float32(TINY)))
    scaled = apply("Mul", states, apply("Reciprocal", peaks))  # within ±1
    levels = apply("QuantizeLinear", scaled, constant(np.float32(1 / ACTIVATION_LEVELS)), zero)
    product = apply("MatMulInteger", levels, constant(np.rint(weight / steps).astype(np.int8)), zero)
    rescaled = apply("Mul", apply("Cast", product, to=TensorProto.FLOAT), constant(steps / ACTIVATION_LEVELS))
    return [*nodes, helper.make_node("Mul", [rescaled, peaks], [output])], constants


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
