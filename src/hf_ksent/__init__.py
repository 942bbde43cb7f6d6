"""Small Korean sentiment models for Hugging Face. Importing this package registers them with the Auto classes."""

from importlib import import_module
from importlib.metadata import version

from wrapt import register_post_import_hook

from hf_ksent.bundled import pretrained_path
from hf_ksent.errors import KsentError

__all__ = ["KsentError", "pretrained_path"]
__version__ = version("hf_ksent")

# Registering needs torch, which takes seconds to import. So it waits until something imports transformers (and runs
# now if something has): `ksent --help` and a cached ONNX model never pay for it.
register_post_import_hook(lambda _: import_module("hf_ksent.registration"), "transformers")
