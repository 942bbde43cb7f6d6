"""Turning a checkpoint into an ONNX graph that is checked against it."""

import io
import json
import logging
import threading
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from hf_ksent.core.errors import KsentError
from hf_ksent.core.files import staged
from hf_ksent.core.labels import REGRESSION
from hf_ksent.export.building import OPSET
from hf_ksent.export.quantization import is_harmless, quantize
from hf_ksent.export.tabulated import can_tabulate, tabulated_graph
from hf_ksent.runtime.backend import Description, NotExportable
from hf_ksent.runtime.graphs import UnusableGraph, read_graph
from hf_ksent.runtime.locating import GRAPH_FILE, model_folder
from hf_ksent.runtime.saved import SavedModel
from hf_ksent.runtime.sessions import Session
from hf_ksent.runtime.tokens import Batch, TokenRows
from hf_ksent.torch_runtime.backend import TorchBackend, describe
from hf_ksent.torch_runtime.checkpoints import open_saved

logger = logging.getLogger(__name__)

TOLERANCE = 1e-3
CHECKED_TEXTS, JUDGED_TEXTS = 24, 512  # for the fp32 graph against torch, and for int8 against fp32
MOST_REAL_TEXTS, MOST_REAL_TOKENS, FEWEST_REAL_TEXTS = 4000, 100_000, 200
LONGEST_PROBE, PROBE_TOKEN_BUDGET = 64, 512
EXAMPLE = Path(__file__).with_name("standalone.py")
EXPORTED_FILES = {"model.onnx", "tokenizer.json", "predict.py"}
_TRACING = threading.Lock()  # the exporter keeps global state


class LogitsOnly(nn.Module):
    def __init__(self, network: Any) -> None:
        super().__init__()
        self.network = network

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        return self.network(input_ids=input_ids, attention_mask=attention_mask).logits


class LinearPathOnly(LogitsOnly):
    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        return self.network.linear_path(input_ids, attention_mask.bool())


def trace(module: nn.Module, fold_constants: bool = True) -> bytes:
    """The graph of a module that maps `input_ids` and `attention_mask`, of any size, to logits."""
    mask = torch.tensor([[1, 1, 1, 1, 1], [1, 1, 1, 0, 0]])
    axes = {0: "batch", 1: "tokens"}
    file = io.BytesIO()
    with _TRACING, warnings.catch_warnings(), torch.inference_mode(False), torch.no_grad():
        warnings.simplefilter("ignore")  # they are guesses, and the graph is checked afterwards
        torch.onnx.export(
            module.eval(),
            (mask.clone(), mask),
            file,  # type: ignore[arg-type]
            input_names=["input_ids", "attention_mask"],
            output_names=["logits"],
            dynamic_axes={"input_ids": axes, "attention_mask": axes, "logits": {0: "batch"}},
            opset_version=OPSET,
            do_constant_folding=fold_constants,
            dynamo=False,  # the newer exporter fails on its second GRU in a process
        )
    return file.getvalue()


def _probes(count: int, tokenizer: Any, description: Description) -> list[Batch]:
    """Seeded texts of random tokens. They lie nearer the decision boundary than real ones, so they flip more easily."""
    generator = np.random.default_rng(0)
    lengths = np.geomspace(1, LONGEST_PROBE, count).astype(np.int64)
    ids = generator.integers(1, len(tokenizer), lengths.sum())
    if tokenizer.eos_token_id is not None:  # a stock tokenizer may have none
        ids[lengths.cumsum() - 1] = tokenizer.eos_token_id
    rows = TokenRows(ids, lengths.cumsum() - lengths, lengths)
    return list(rows.batches(description.max_length, PROBE_TOKEN_BUDGET, description.input_length or 1))


def _traced_graph(network: Any, part: type[LogitsOnly] = LogitsOnly) -> onnx.ModelProto:
    """Each weight is as the checkpoint has it, under its name there. ONNX Runtime rearranges them on loading."""
    model = onnx.load_from_string(trace(part(network), fold_constants=False))
    names = {tensor.name: tensor.name.removeprefix("network.") for tensor in model.graph.initializer}
    for tensor in model.graph.initializer:
        tensor.name = names[tensor.name]
    for node in model.graph.node:
        node.input[:] = [names.get(name, name) for name in node.input]
    return model


def _tabulated(network: Any, int8: bool) -> onnx.ModelProto:
    """The tables' graph, plus the linear path's if there is one."""
    model = tabulated_graph(network, int8)
    if network.linear_path is not None:
        path, terms = _traced_graph(network, LinearPathOnly).graph, ["network_logits", "linear_logits"]
        for graph, term in zip((model.graph, path), terms, strict=True):
            next(node for node in graph.node if "logits" in node.output).output[0] = term
        model.graph.initializer.extend(path.initializer)
        model.graph.node.extend([*path.node, onnx.helper.make_node("Add", terms, ["logits"])])
    return model


def _rounded(exact: onnx.ModelProto, network: Any) -> onnx.ModelProto | None:
    return _tabulated(network, int8=True) if can_tabulate(network) else quantize(exact)


def _logits(model: onnx.ModelProto, batches: list[Batch]) -> np.ndarray:
    return np.concatenate(Session(model.SerializeToString()).run(batches))


def _real_batches(backend: TorchBackend, texts: Sequence[str]) -> list[Batch]:
    """A seeded sample of the texts, of bounded size."""
    description, rows = backend.description, np.random.default_rng(0).permutation(len(texts))[:MOST_REAL_TEXTS]
    tokens = backend.encoder.encode([texts[row] for row in rows])
    widths = np.clip(tokens.lengths, description.input_length or 1, description.max_length)
    count = max(widths.cumsum().searchsorted(MOST_REAL_TOKENS), FEWEST_REAL_TEXTS)
    sample = TokenRows(tokens.ids, tokens.starts[:count], tokens.lengths[:count])
    return list(sample.batches(description.max_length, PROBE_TOKEN_BUDGET, description.input_length or 1))


def export_graph(
    network: Any, tokenizer: Any, int8: bool = True, texts: Sequence[str] = ()
) -> tuple[onnx.ModelProto, str]:
    """The graph, weights and all, and its precision: int8 if that keeps the answers on `texts`, or else fp32."""
    backend = TorchBackend(network, tokenizer)
    description, probes = backend.description, _probes(CHECKED_TEXTS, tokenizer, backend.description)
    expected = np.concatenate(backend.run(probes))
    try:
        exact = _tabulated(network, int8=False) if can_tabulate(network) else _traced_graph(network)
        np.testing.assert_allclose(_logits(exact, probes), expected, rtol=TOLERANCE, atol=TOLERANCE)
    except Exception as error:  # the exporter and the runtime each fail in their own ways
        raise NotExportable("This model's ONNX export does not give its scores. Use the torch backend.") from error

    if not int8 or description.problem_type == REGRESSION:
        return exact, "fp32"
    if (rounded := _rounded(exact, network)) is None:
        return exact, "fp32"
    batches = _real_batches(backend, texts)
    if len(texts) < FEWEST_REAL_TEXTS:  # too few to show a cost this small
        batches += _probes(JUDGED_TEXTS, tokenizer, description)
    harmless = is_harmless(_logits(exact, batches), _logits(rounded, batches), description.problem_type)
    return (rounded, "int8") if harmless else (exact, "fp32")


def _standalone_graph(saved: SavedModel, network: Any, tokenizer: Any, int8: bool) -> tuple[onnx.ModelProto, str]:
    """In the precision of the graph beside the weights, if there is one: that was chosen on validation texts."""
    try:
        precision = read_graph(saved.folder / GRAPH_FILE, saved).manifest.precision
    except UnusableGraph:
        return export_graph(network, tokenizer, int8)
    exact, _ = export_graph(network, tokenizer, int8=False)
    rounded = _rounded(exact, network) if int8 and precision == "int8" else None
    return (rounded, "int8") if rounded else (exact, "fp32")


def export_folder(model: str | Path, folder: Path, int8: bool = True, overwrite: bool = False) -> str:
    """Write a model that runs with onnxruntime and tokenizers alone. Returns its precision."""
    if folder.exists() and not folder.is_dir():
        raise KsentError(f"{folder} is a file. Give a folder for the export.")
    present = {path.name for path in folder.iterdir()} - {"__pycache__"} if folder.is_dir() else set()
    if present - EXPORTED_FILES or folder.resolve() == Path.cwd():
        raise KsentError(f"{folder} is in use for something else. Give a new folder for the export.")
    if present and not overwrite:
        raise KsentError(f"{folder} already holds an export. Pass `overwrite=True` to replace it.")
    saved = SavedModel(model_folder(model), str(model))
    network, tokenizer = open_saved(saved)
    with staged(folder.resolve()) as draft:
        graph, precision = _standalone_graph(saved, network, tokenizer, int8)
        description = json.dumps(describe(network, tokenizer)._asdict())
        metadata = {"description": description, "tokenizer": tokenizer.backend_tokenizer.to_str()}
        onnx.helper.set_model_props(graph, {**metadata, "precision": precision})
        draft.mkdir()
        (draft / "model.onnx").write_bytes(graph.SerializeToString())
        (draft / "predict.py").write_bytes(EXAMPLE.read_bytes())
        backend = tokenizer.backend_tokenizer
        backend.enable_truncation(describe(network, tokenizer).max_length)
        backend.enable_padding(pad_id=tokenizer.pad_token_id, pad_token=tokenizer.pad_token)
        backend.save(str(draft / "tokenizer.json"))
    if tokenizer.kind == "morpheme":
        logger.info("This model reads morphemes, so running the export needs kiwipiepy too.")
    return precision
