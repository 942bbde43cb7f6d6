"""The file of a model's ONNX graph, beside its weights or in the cache.

The graph holds no weights: it names tensors of model.safetensors, or tables that are made from them on loading. Its
doc string comes last in the file, so that it can be read without the onnx package: a marker, a manifest, a checksum.
"""

import hashlib
import json
import logging
import os
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from hf_ksent.core.errors import KsentError
from hf_ksent.core.files import cache_folder, staged
from hf_ksent.runtime.saved import SavedModel

logger = logging.getLogger(__name__)

FORMAT = 1  # raise it when the manifest, the graph's inputs or the tables change
MARKER, CHECKSUM_LENGTH = "hf_ksent graph ", 64
MAX_CACHED_GRAPHS, MAX_CACHED_BYTES = 64, 256 * 2**20


class Manifest(NamedTuple):
    format: int
    fingerprint: str  # of the model that the graph was made from
    precision: str
    description: dict[str, Any]
    tabulated: bool
    tensors: list[str]  # those that the graph names and does not hold


class Graph(NamedTuple):
    content: bytes
    manifest: Manifest


class UnusableGraph(Exception):
    """Its message completes "The graph ...", as in "is damaged"."""


def checksum(content: bytes) -> bytes:
    """What the file's last bytes must be."""
    return hashlib.sha256(content[:-CHECKSUM_LENGTH]).hexdigest().encode()


def parse_graph(content: bytes, saved: SavedModel) -> Graph:
    try:
        if content[-CHECKSUM_LENGTH:] != checksum(content):
            raise UnusableGraph("is damaged")
        fields = json.loads(content[:-CHECKSUM_LENGTH].rpartition(MARKER.encode())[2])
        if fields["format"] != FORMAT:
            raise UnusableGraph("is from another release of hf_ksent")
        manifest = Manifest(**fields)
    except (ValueError, TypeError, KeyError) as error:
        raise UnusableGraph("is damaged") from error
    if manifest.fingerprint != saved.fingerprint:
        raise UnusableGraph("was made for other weights or settings")
    return Graph(content, manifest)


def read_graph(path: Path, saved: SavedModel) -> Graph:
    try:
        return parse_graph(path.read_bytes(), saved)
    except OSError as error:
        raise UnusableGraph("is missing" if isinstance(error, FileNotFoundError) else "cannot be read") from error


def _cached_path(saved: SavedModel) -> Path:
    return cache_folder("onnx") / f"{saved.fingerprint[:32]}-{FORMAT}.onnx"


def read_cached(saved: SavedModel) -> Graph | None:
    path = _cached_path(saved)
    with suppress(OSError):
        os.utime(path)  # the least recently used go first
    with suppress(UnusableGraph):
        return read_graph(path, saved)
    return None


def write_cached(saved: SavedModel, content: bytes) -> None:
    """One rename puts the file in place, so processes that export at once need no lock."""
    path = _cached_path(saved)
    try:
        with staged(path) as draft:
            draft.write_bytes(content)
    except (KsentError, OSError):
        logger.info(f"Cannot write to {path.parent}, so the export is not kept. Set KSENT_CACHE to another folder.")
        return
    with suppress(OSError):  # another process may be trimming too
        others = [file for suffix in ("onnx", "bin") for file in path.parent.glob(f"*.{suffix}") if file != path]
        total = len(content)
        for number, file in enumerate(sorted(others, key=lambda file: -file.stat().st_mtime_ns), start=2):
            total += file.stat().st_size
            if number > MAX_CACHED_GRAPHS or total > MAX_CACHED_BYTES:
                file.unlink()
