"""Small Korean sentiment models for Hugging Face. Importing this package registers them with the Auto classes."""

import os
import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

from hf_ksent.core.bundled import pretrained_path
from hf_ksent.core.errors import KsentError, needs_full_package
from hf_ksent.core.import_hooks import after_import
from hf_ksent.moved import MovedModules

__all__ = ["KsentError", "analyze", "load", "pretrained_path"]
__version__ = "0.1.0"  # not from the metadata, which is slow to import and has either of two names

if TYPE_CHECKING:
    from hf_ksent.analysis.opinions import analyze
    from hf_ksent.modeling.bilm import BiLMConfig as BiLMConfig
    from hf_ksent.modeling.bilm import BiLMForPreTraining as BiLMForPreTraining
    from hf_ksent.modeling.bilm import BiLMModel as BiLMModel
    from hf_ksent.modeling.bilstm import BiLSTMConfig as BiLSTMConfig
    from hf_ksent.modeling.bilstm import BiLSTMForSequenceClassification as BiLSTMForSequenceClassification
    from hf_ksent.modeling.bilstm import BiLSTMModel as BiLSTMModel
    from hf_ksent.modeling.charcnn import CharCNNConfig as CharCNNConfig
    from hf_ksent.modeling.charcnn import CharCNNForSequenceClassification as CharCNNForSequenceClassification
    from hf_ksent.modeling.charcnn import CharCNNModel as CharCNNModel
    from hf_ksent.modeling.elmo_bigru import ElmoBiGRUConfig as ElmoBiGRUConfig
    from hf_ksent.modeling.elmo_bigru import ElmoBiGRUForSequenceClassification as ElmoBiGRUForSequenceClassification
    from hf_ksent.modeling.elmo_bigru import ElmoBiGRUModel as ElmoBiGRUModel
    from hf_ksent.modeling.textcnn import TextCNNConfig as TextCNNConfig
    from hf_ksent.modeling.textcnn import TextCNNForSequenceClassification as TextCNNForSequenceClassification
    from hf_ksent.modeling.textcnn import TextCNNModel as TextCNNModel
    from hf_ksent.runtime.classifier import load
    from hf_ksent.tokenization.ksent_tokenizer import KsentTokenizer as KsentTokenizer
    from hf_ksent.tokenization.vocabularies import train_tokenizer as train_tokenizer
else:
    # Not in `__all__`, so that `import *` needs no torch.
    _NETWORKS = {
        "TextCNN": "textcnn",
        "CharCNN": "charcnn",
        "BiLSTM": "bilstm",
        "ElmoBiGRU": "elmo_bigru",
        "BiLM": "bilm",
    }
    _FULL_NAMES = {"KsentTokenizer": "tokenization.ksent_tokenizer", "train_tokenizer": "tokenization.vocabularies"} | {
        network + part: f"modeling.{module}"
        for network, module in _NETWORKS.items()
        for part in ("Config", "Model", "ForPreTraining" if module == "bilm" else "ForSequenceClassification")
    }

    def __getattr__(name: str) -> Any:
        """These need NumPy or torch, which `ksent --help` should not wait for."""
        if name == "load":
            return import_module("hf_ksent.runtime.classifier").load
        if name == "analyze":
            return import_module("hf_ksent.analysis.opinions").analyze
        if name in _FULL_NAMES:
            with needs_full_package():
                import_module("transformers")  # first, so that registering does not meet a half-imported module
                return getattr(import_module(f"hf_ksent.{_FULL_NAMES[name]}"), name)
        raise AttributeError(f"module 'hf_ksent' has no attribute '{name}'")


# ONNX Runtime's official builds report to Microsoft unless this is set before they are imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

sys.meta_path.insert(0, MovedModules())

# Registering needs torch, which takes seconds to import. So it waits until something imports transformers (and runs
# now if something has): `ksent --help` and a cached ONNX model never pay for it.
after_import("transformers", lambda _: import_module("hf_ksent.registration"))
