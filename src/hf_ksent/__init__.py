"""Small Korean sentiment models for Hugging Face. Importing this package registers them with the Auto classes."""

import os
import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

from wrapt import register_post_import_hook

from hf_ksent.core.bundled import pretrained_path
from hf_ksent.core.errors import KsentError
from hf_ksent.moved import MovedModules

__all__ = ["KsentError", "analyze", "load", "pretrained_path"]
__version__ = "0.1.0"  # not from the metadata, which is slow to import and has either of two names

if TYPE_CHECKING:
    from hf_ksent.analysis.opinions import analyze
    from hf_ksent.runtime.classifier import load
else:

    def __getattr__(name: str) -> Any:
        """These need NumPy, which `ksent --help` should not wait for."""
        if name == "load":
            return import_module("hf_ksent.runtime.classifier").load
        if name == "analyze":
            return import_module("hf_ksent.analysis.opinions").analyze
        raise AttributeError(f"module 'hf_ksent' has no attribute '{name}'")


# ONNX Runtime's official builds report to Microsoft unless this is set before they are imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

sys.meta_path.insert(0, MovedModules())

# Registering needs torch, which takes seconds to import. So it waits until something imports transformers (and runs
# now if something has): `ksent --help` and a cached ONNX model never pay for it.
register_post_import_hook(lambda _: import_module("hf_ksent.registration"), "transformers")
