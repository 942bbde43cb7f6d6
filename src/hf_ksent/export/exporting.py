"""Turning a checkpoint into an ONNX graph that is checked against it."""

import io
import json
import logging
import threading
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from hf_ksent.core.errors import KsentError
from hf_ksent.core.files import staged
from hf_ksent.core.labels import REGRESSION
from hf_ksent.export.quantization import is_harmless, quantize
from hf_ksent.export.tabulated import TabulatedTextCNN, can_tabulate
from hf_ksent.runtime.backend import Description, NotExportable
from hf_ksent.runtime.sessions import Session
from hf_ksent.runtime.tokens import Batch, TokenRows
from hf_ksent.torch_runtime.backend import TorchBackend, describe
from hf_ksent.torch_runtime.checkpoints import load_checkpoint

logger = logging.getLogger(__name__)

OPSET = 17
TOLERANCE = 1e-3
CHECKED_TEXTS, JUDGED_TEXTS = 24, 512  # for the fp32 graph against torch, and for int8 against fp32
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


def trace(module: nn.Module) -> bytes:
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
            dynamo=False,  # the newer exporter fails on its second GRU in a process
        )
    return file.getvalue()


def _probes(count: int, tokenizer: Any, description: Description) -> list[Batch]:
    """Seeded texts of random tokens. They lie nearer the decision boundary than real ones, so they flip more easily."""
    generator = np.random.default_rng(0)
    lengths = np.geomspace(1, LONGEST_PROBE, count).astype(np.int64)
    ids = generator.integers(1, len(tokenizer), lengths.sum())
    ids[lengths.cumsum() - 1] = tokenizer.eos_token_id
    rows = TokenRows(ids, lengths.cumsum() - lengths, lengths)
    return list(rows.batches(description.max_length, PROBE_TOKEN_BUDGET, description.input_length or 1))


def _int8_if_harmless(graph: bytes, network: Any, tokenizer: Any, description: Description) -> bytes | None:
    if description.problem_type == REGRESSION:
        return None
    rounded = trace(TabulatedTextCNN(network, int8=True)) if can_tabulate(network) else quantize(graph)
    if rounded is None:
        return None
    probes = _probes(JUDGED_TEXTS, tokenizer, description)
    logits = [np.concatenate(Session(candidate).run(probes)) for candidate in (graph, rounded)]
    return rounded if is_harmless(logits[0], logits[1], description.problem_type) else None


def export_graph(network: Any, tokenizer: Any, int8: bool = True) -> tuple[bytes, str]:
    """The graph, with its description and tokenizer as metadata, and its precision: fp32 or int8."""
    description = describe(network, tokenizer)
    graph = trace(TabulatedTextCNN(network) if can_tabulate(network) else LogitsOnly(network))

    probes = _probes(CHECKED_TEXTS, tokenizer, description)
    expected = np.concatenate(TorchBackend(network, tokenizer).run(probes))
    if not np.allclose(np.concatenate(Session(graph).run(probes)), expected, rtol=TOLERANCE, atol=TOLERANCE):
        raise NotExportable("The ONNX export of this model does not give the model's scores. Use the torch backend.")

    rounded = _int8_if_harmless(graph, network, tokenizer, description) if int8 else None
    model, precision = onnx.load_from_string(rounded or graph), "int8" if rounded else "fp32"
    metadata = {"description": json.dumps(description._asdict()), "tokenizer": tokenizer.backend_tokenizer.to_str()}
    onnx.helper.set_model_props(model, {**metadata, "precision": precision})
    return model.SerializeToString(), precision


def export_folder(model: str | Path, folder: Path, int8: bool = True, overwrite: bool = False) -> str:
    """Write a model that runs with onnxruntime and tokenizers alone. Returns its precision."""
    if folder.exists() and not folder.is_dir():
        raise KsentError(f"{folder} is a file. Give a folder for the export.")
    present = {path.name for path in folder.iterdir()} - {"__pycache__"} if folder.is_dir() else set()
    if present - EXPORTED_FILES or folder.resolve() == Path.cwd():
        raise KsentError(f"{folder} is in use for something else. Give a new folder for the export.")
    if present and not overwrite:
        raise KsentError(f"{folder} already holds an export. Pass `overwrite=True` to replace it.")
    network, tokenizer = load_checkpoint(model)
    with staged(folder.resolve()) as draft:
        graph, precision = export_graph(network, tokenizer, int8)
        draft.mkdir()
        (draft / "model.onnx").write_bytes(graph)
        (draft / "predict.py").write_bytes(EXAMPLE.read_bytes())
        backend = tokenizer.backend_tokenizer
        backend.enable_truncation(describe(network, tokenizer).max_length)
        backend.enable_padding(pad_id=tokenizer.pad_token_id, pad_token=tokenizer.pad_token)
        backend.save(str(draft / "tokenizer.json"))
    if tokenizer.kind == "morpheme":
        logger.info("This model reads morphemes, so running the export needs kiwipiepy too.")
    return precision
