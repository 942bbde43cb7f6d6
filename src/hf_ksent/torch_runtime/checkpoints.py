"""Opening a saved model in torch."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from transformers.utils import logging

from hf_ksent.core.errors import KsentError
from hf_ksent.modeling.base import NewerFormatError
from hf_ksent.modeling.bilm import BiLMConfig, BiLMForPreTraining
from hf_ksent.registration import ARCHITECTURES
from hf_ksent.runtime.locating import check_kind, model_folder
from hf_ksent.runtime.saved import SavedModel, reading
from hf_ksent.tokenization.ksent_tokenizer import KsentTokenizer


@contextmanager
def _reading(name: str, part: str) -> Iterator[None]:
    with reading(name, part):
        try:
            yield
        except NewerFormatError as error:
            raise KsentError(f"Cannot open {name}. {error}") from error


def is_language_model(saved: SavedModel) -> bool:
    return saved.config["model_type"] == BiLMConfig.model_type


def load_checkpoint(model: str | Path, classifier_only: bool = True) -> tuple[Any, KsentTokenizer]:
    """The network, in fp32 and eval mode, and its tokenizer. With `classifier_only` a bare biLM is refused."""
    return open_folder(model_folder(model), str(model), classifier_only)


def open_folder(folder: Path, name: str, classifier_only: bool = True) -> tuple[Any, KsentTokenizer]:
    """`load_checkpoint` of what `model_folder` found. Errors call the model `name`."""
    return open_saved(SavedModel(folder, name), classifier_only)


def open_saved(saved: SavedModel, classifier_only: bool = True) -> tuple[Any, KsentTokenizer]:
    folder, name = saved.folder, saved.name
    # Our own classes, not the Auto ones, so that a config's auto_map is never followed.
    classes: dict[str, Any] = {row.config.model_type: (row.config, row.classifier) for row in ARCHITECTURES.values()}
    classes[BiLMConfig.model_type] = (BiLMConfig, BiLMForPreTraining)
    kind = check_kind(folder, name)
    if kind not in classes:
        raise KsentError(f"{name} is a '{kind}', which this release does not know: upgrade hf_ksent.")
    if classifier_only and is_language_model(saved):
        raise KsentError(f"{name} is a language model ({kind}), not a classifier. Name it as a recipe's bilm instead.")
    config_class, network_class = classes[kind]

    with _reading(name, "config.json"):
        config = config_class.from_pretrained(folder)
    with _reading(name, "model.safetensors"):
        network = _load_weights(network_class, folder, config)
    with _reading(name, "its tokenizer"):
        tokenizer = KsentTokenizer.from_pretrained(folder)
        if len(tokenizer) > config.vocab_size:
            raise ValueError(f"it has {len(tokenizer)} tokens, and the network {config.vocab_size}")
    return network, tokenizer


def _load_weights(network_class: Any, folder: Path, config: Any) -> Any:
    """transformers fills a missing weight with random numbers and carries on. Refuse instead."""
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()  # its load report is a table, and our error one line
    logging.disable_progress_bar()
    try:
        network, report = network_class.from_pretrained(
            folder,
            config=config,
            dtype=torch.float32,
            use_safetensors=True,
            attn_implementation="eager",  # a config may otherwise name a kernel to download
            ignore_mismatched_sizes=True,
            output_loading_info=True,
        )
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()
    faults = {
        "is missing": report["missing_keys"],
        "is not in the config's network": report["unexpected_keys"],
        "has another shape than the config gives": [key for key, *_ in report["mismatched_keys"]],
        "is not finite": [key for key, weight in network.named_parameters() if not weight.isfinite().all()],
    }
    for fault, keys in faults.items():
        if keys:
            raise ValueError(f"the weight {min(keys)} {fault}")
    return network
