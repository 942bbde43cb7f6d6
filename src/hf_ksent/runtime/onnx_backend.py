"""Running a network on ONNX Runtime. With a graph beside the weights or in the cache, torch is never imported."""

import copy
import logging
from typing import Any, Self

import numpy as np

from hf_ksent.core.errors import INSTALL_FULL, KsentError, has_full_package, needs_full_package
from hf_ksent.runtime.backend import Description, NotExportable, Origin
from hf_ksent.runtime.graphs import Graph, UnusableGraph, parse_graph, read_cached, read_graph, write_cached
from hf_ksent.runtime.locating import GRAPH_FILE
from hf_ksent.runtime.saved import SavedModel, reading
from hf_ksent.runtime.scripts import FURTHER_SCRIPTS
from hf_ksent.runtime.sessions import Session
from hf_ksent.runtime.tabulating import LONGEST_LOOKUP, TabulatedTextCNN
from hf_ksent.runtime.threads import thread_count
from hf_ksent.runtime.tokens import Batch, TextEncoder, kiwi_morphemes

logger = logging.getLogger(__name__)

TOKEN_BUDGET = 1024  # the activations stay in the processor's cache
TABULATED_TOKEN_BUDGET = 8192  # lookups are so quick that smaller batches leave threads waiting for the interpreter


def find_graph(saved: SavedModel, export: bool) -> Graph | None:
    """The graph beside the weights, or a cached one. With `export`, or without torch to fall back on, never None."""
    path = saved.folder / GRAPH_FILE
    try:
        return read_graph(path, saved)
    except UnusableGraph as error:
        fault = str(error)
    if graph := read_cached(saved):
        return graph
    if not has_full_package():
        raise KsentError(f"The graph {path} {fault}, and making one needs the full package. {INSTALL_FULL}")
    if not export and fault != "is damaged":
        return None
    from hf_ksent.export.graph_files import graph_file

    content = graph_file(saved)
    logger.info(f"The graph of {saved.name} {fault}, so it was exported. Later runs start from the cached export.")
    write_cached(saved, content)
    return parse_graph(content, saved)


class OnnxBackend:
    def __init__(self, saved: SavedModel, graph: Graph, origin: Origin) -> None:
        self.origin, self.graph, self.precision = origin, graph.content, graph.manifest.precision
        self.token_budget = TABULATED_TOKEN_BUDGET if graph.manifest.tabulated else TOKEN_BUDGET
        self.description = Description(labels=saved.labels, **graph.manifest.description)
        tensors = saved.arrays()
        self.textcnn = TabulatedTextCNN(tensors, self.precision == "int8") if graph.manifest.tabulated else None
        tensors |= self.textcnn.tensors() if self.textcnn else {}
        if saved.config.get("linear_features"):  # which only the graph computes
            self.textcnn = None
        try:
            self.session = Session(graph.content, {name: tensors[name] for name in graph.manifest.tensors})
        except Exception as error:  # ONNX Runtime's errors share no base class
            raise NotExportable(
                f"ONNX Runtime cannot run the graph of {saved.name}. Upgrade onnxruntime, or use `backend='torch'`."
            ) from error
        with reading(saved.name, "its tokenizer"):
            split = kiwi_morphemes if self.description.morphemes else None
            self.encoder = TextEncoder(saved.tokenizer_json, split, saved.tokenizer_config.get(FURTHER_SCRIPTS, ()))
        self._checkpoint: tuple[Any, Any] | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return _reopen, (self.origin,)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """The session never changes, so a copy shares it, and does not need the folder to be there still."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), _checkpoint=copy.deepcopy(self._checkpoint, memo))
        return twin

    def threads(self) -> int:
        return thread_count()

    def run(self, batches: list[Batch]) -> list[np.ndarray]:
        return self.session.run(batches)

    def run_one(self, ids: list[int]) -> np.ndarray:
        if self.textcnn and len(ids) <= LONGEST_LOOKUP:
            return self.textcnn.logits(ids)
        return self.session.run([Batch.of_one(ids)])[0][0]

    def checkpoint(self) -> tuple[Any, Any]:
        if self._checkpoint is None:
            with needs_full_package():
                from hf_ksent.torch_runtime.checkpoints import open_saved

            self._checkpoint = open_saved(self.origin.open())
        return self._checkpoint


def _reopen(origin: Origin) -> OnnxBackend:
    saved = origin.open()
    return OnnxBackend(saved, find_graph(saved, export=True), origin)  # type: ignore[arg-type]
