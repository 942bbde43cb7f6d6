"""Running a network on ONNX Runtime, from a cached export. With the export in the cache, torch is never imported."""

import hashlib
import json
import logging
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

from hf_ksent.core.errors import KsentError
from hf_ksent.core.files import cache_folder, staged
from hf_ksent.runtime.backend import Description
from hf_ksent.runtime.locating import MODEL_FILES
from hf_ksent.runtime.sessions import Session
from hf_ksent.runtime.tokens import Batch, TextEncoder, kiwi_morphemes

logger = logging.getLogger(__name__)

TOKEN_BUDGET = 1024  # the activations stay in the processor's cache
PACKAGE = Path(__file__).parents[1]


def _content_key(folder: Path) -> str:
    """A digest of all that an export depends on: the model's files, our code and the runtime."""
    code = sorted(
        path for part in ("modeling", "tokenization", "runtime", "export") for path in (PACKAGE / part).glob("*.py")
    )
    digest = hashlib.sha256(onnxruntime.__version__.encode())
    for path in [*(folder / name for name in MODEL_FILES), *code]:
        try:
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        except OSError as error:
            raise KsentError(f"Cannot read {path} ({error.strerror}). Check its permissions.") from error
    return digest.hexdigest()[:32]


def _seal(path: Path, graph: bytes) -> bytes:
    """What a cached file starts with. It covers the file's name, so another model's export does not pass."""
    return hashlib.sha256(path.name.encode() + graph).digest()


def _read_cached(path: Path) -> bytes | None:
    with suppress(OSError), path.open("rb") as file:
        seal, graph = file.read(hashlib.sha256().digest_size), file.read()
        if seal == _seal(path, graph):
            return graph
    return None


def _write_cached(path: Path, graph: bytes) -> None:
    """One rename puts the file in place, so processes that export at once need no lock."""
    try:
        with staged(path) as draft:
            draft.write_bytes(_seal(path, graph) + graph)
    except (KsentError, OSError):
        logger.info(f"Cannot write to {path.parent}, so the export is not kept. Set KSENT_CACHE to another folder.")


def has_graph(folder: Path) -> bool:
    return _read_cached(cache_folder("onnx") / f"{_content_key(folder)}.bin") is not None


class OnnxBackend:
    token_budget = TOKEN_BUDGET

    def __init__(self, folder: Path, name: str) -> None:
        self.folder, self.name = folder.resolve(), name
        self._checkpoint: tuple[Any, Any] | None = None
        self.session = Session(self._graph())
        metadata = self.session.session.get_modelmeta().custom_metadata_map
        self.precision = metadata["precision"]
        self.description = Description(**json.loads(metadata["description"]))
        self.encoder = TextEncoder(metadata["tokenizer"], kiwi_morphemes if self.description.morphemes else None)

    def _graph(self) -> bytes:
        key = _content_key(self.folder)
        path = cache_folder("onnx") / f"{key}.bin"
        if graph := _read_cached(path):
            return graph
        checkpoint = self.checkpoint()
        logger.info(f"Exporting {self.name} to ONNX. Later runs start from the cached export.")
        from hf_ksent.export.exporting import export_graph

        graph, _ = export_graph(*checkpoint)
        if _content_key(self.folder) == key:  # training may have replaced the model meanwhile
            _write_cached(path, graph)
        return graph

    def run(self, batches: list[Batch]) -> list[np.ndarray]:
        return self.session.run(batches)

    def checkpoint(self) -> tuple[Any, Any]:
        if self._checkpoint is None:
            from hf_ksent.torch_runtime.checkpoints import open_folder

            self._checkpoint = open_folder(self.folder, self.name)
        return self._checkpoint
