"""Writing the graph that lies beside a model's weights. `runtime.graphs` describes and reads the file."""

import json
import logging
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, numpy_helper

from hf_ksent.core.files import staged
from hf_ksent.export.exporting import export_graph
from hf_ksent.export.tabulated import can_tabulate
from hf_ksent.runtime.backend import NotExportable
from hf_ksent.runtime.graphs import CHECKSUM_LENGTH, FORMAT, MARKER, Manifest, UnusableGraph, checksum, read_graph
from hf_ksent.runtime.locating import GRAPH_FILE
from hf_ksent.runtime.saved import SavedModel
from hf_ksent.runtime.tabulating import TabulatedTextCNN
from hf_ksent.torch_runtime.backend import describe
from hf_ksent.torch_runtime.checkpoints import is_language_model, open_saved

logger = logging.getLogger(__name__)


def _remove_tensors(model: onnx.ModelProto, available: dict[str, np.ndarray]) -> list[str]:
    """Leave only the name, type and shape of each tensor that can be had on loading. Returns those names."""
    removed, used = [], {name for node in model.graph.node for name in node.input}
    for tensor in model.graph.initializer:
        if tensor.name in used and tensor.name in available:
            held, stored = numpy_helper.to_array(tensor), available[tensor.name]
            if held.ndim and held.dtype == stored.dtype and np.array_equal(held, stored):
                tensor.ClearField("raw_data")
                tensor.data_location = TensorProto.EXTERNAL
                tensor.external_data.add(key="location", value="supplied by hf_ksent")
                removed.append(tensor.name)
    return removed


def graph_file(saved: SavedModel, texts: Sequence[str] = ()) -> bytes:
    """`texts` decide between int8 and fp32."""
    network, tokenizer = open_saved(saved)
    model, precision = export_graph(network, tokenizer, texts=texts)
    weights = saved.arrays()
    tabulated = can_tabulate(network) and weights.keys() >= network.state_dict().keys()  # NumPy has no bf16
    tables = TabulatedTextCNN(weights, precision == "int8").tensors() if tabulated else {}
    names = _remove_tensors(model, weights | tables)
    description = describe(network, tokenizer)._asdict()
    del description["labels"]  # they are read from config.json, where a user may rename them
    manifest = Manifest(FORMAT, saved.fingerprint, precision, description, tabulated, names)
    # Serialised messages merge when they are joined, which puts the doc string last.
    closing = onnx.ModelProto(doc_string=MARKER + json.dumps(manifest._asdict()) + "0" * CHECKSUM_LENGTH)
    content = model.SerializeToString() + closing.SerializeToString()
    return content[:-CHECKSUM_LENGTH] + checksum(content)


def complete_folder(folder: Path, texts: Sequence[str] = ()) -> None:
    """Put the digests into a saved model's weights, and its graph beside them.

    `texts`, from the model's validation data, decide between int8 and fp32. Without any, a sound graph is kept.
    """
    saved, path = SavedModel(folder, str(folder)), folder / GRAPH_FILE
    saved.seal()
    with suppress(UnusableGraph):
        if not len(texts) and read_graph(path, saved):
            return
    path.unlink(missing_ok=True)
    if is_language_model(saved):
        return
    try:
        content = graph_file(saved, texts)
    except NotExportable:
        logger.info("This model does not export to ONNX, so it has no graph and will run in torch.")
        return
    with staged(path) as draft:
        draft.write_bytes(content)
