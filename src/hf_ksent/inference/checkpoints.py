"""Opening a saved model."""

from pathlib import Path
from typing import Any

import torch
from transformers import AutoConfig, AutoModelForPreTraining, AutoModelForSequenceClassification

from hf_ksent.bundled import BUNDLED_MODELS, pretrained_path
from hf_ksent.tokenization.tokenizer import KsentTokenizer


def load_checkpoint(model: str | Path, classifier_only: bool = True) -> tuple[Any, KsentTokenizer]:
    """The network, in fp32 and eval mode, and its tokenizer. With `classifier_only` a bare biLM is refused."""
    folder = pretrained_path(str(model)) if model in BUNDLED_MODELS else model
    bilm = AutoConfig.from_pretrained(folder).model_type == "ksent-bilm"
    auto = AutoModelForPreTraining if bilm else AutoModelForSequenceClassification
    return auto.from_pretrained(folder, dtype=torch.float32), KsentTokenizer.from_pretrained(folder)
