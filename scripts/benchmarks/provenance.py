"""What a figure was measured on."""

import hashlib
import platform
from pathlib import Path

from hf_ksent import pretrained_path
from hf_ksent.runtime.locating import GRAPH_FILE


def processor() -> str:
    info = Path("/proc/cpuinfo")
    names = [line for line in info.read_text().splitlines() if line.startswith("model name")] if info.exists() else []
    return names[0].partition(":")[2].strip() if names else platform.processor() or platform.machine()


def content_digest(path: Path) -> str:
    """Changes with any byte of a file, or of a file anywhere in a folder."""
    digest = hashlib.sha256()
    for file in sorted(filter(Path.is_file, path.rglob("*"))) if path.is_dir() else [path]:
        with file.open("rb") as stream:
            digest.update(hashlib.file_digest(stream, "sha256").digest())
    return digest.hexdigest()[:16]


def bundled_folder(name: str) -> Path:
    return Path(pretrained_path(name))


def weights(*models: str) -> dict[str, str]:
    """For the record of whatever is measured of bundled models, or starts from one."""
    return {name: content_digest(bundled_folder(name) / "model.safetensors") for name in models}


def weights_and_graphs(*models: str) -> dict[str, str]:
    """A speed also depends on whether the ONNX graph is in int8."""
    graphs = {f"{name}/{GRAPH_FILE}": content_digest(bundled_folder(name) / GRAPH_FILE) for name in models}
    return weights(*models) | graphs
