"""Running a network in PyTorch."""

import hashlib
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np
import torch

from hf_ksent.core.errors import KsentError
from hf_ksent.core.labels import REGRESSION, SINGLE_LABEL
from hf_ksent.explaining.spans import UNLIMITED_LENGTH
from hf_ksent.runtime.backend import Description, Origin
from hf_ksent.runtime.saved import SavedModel
from hf_ksent.runtime.scripts import FURTHER_SCRIPTS
from hf_ksent.runtime.tokens import Batch, TextEncoder
from hf_ksent.tokenization.ksent_tokenizer import KsentTokenizer, split_morphemes
from hf_ksent.torch_runtime.checkpoints import open_saved

CPU_TOKEN_BUDGET = 2048  # the activations stay in the processor's cache
ACCELERATOR_TOKEN_BUDGET = 32_768

if hasattr(os, "register_at_fork"):  # a fork lacks its parent's OpenMP threads, and would wait for them for ever
    os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))


def describe(network: Any, tokenizer: KsentTokenizer) -> Description:
    config = network.config
    return Description(
        labels=[str(config.id2label[index]) for index in range(config.num_labels)],
        problem_type=config.problem_type or (REGRESSION if config.num_labels == 1 else SINGLE_LABEL),
        max_length=int(min(tokenizer.model_max_length, UNLIMITED_LENGTH)),
        input_length=getattr(config, "input_length", None),
        morphemes=getattr(tokenizer, "kind", None) == "morpheme",
    )


def move(network: Any, device: Any) -> Any:
    try:
        return network.to(torch.device(device))
    except (RuntimeError, AssertionError, TypeError, ImportError) as error:  # each kind of device fails in its own way
        reason = str(error).splitlines()[0][:100]
        raise KsentError(f"Cannot use the device '{device}' ({reason}). Try device='cpu'.") from error


def _morphemes(texts: list[str]) -> list[list[str]]:
    try:
        return [[form for form, _ in row] for row in split_morphemes(texts)]
    except ValueError as error:  # Kiwi is not installed
        raise KsentError(str(error)) from error


def _digest(network: Any, tokenizer: KsentTokenizer) -> str:
    """Of what a user may have changed since loading."""
    digest = hashlib.sha256(f"{len(tokenizer)} {network.config.to_json_string()}".encode())
    for tensor in network.state_dict().values():
        digest.update(tensor.cpu().contiguous().flatten().view(torch.uint8).numpy())
    return digest.hexdigest()


class TorchBackend:
    def __init__(self, network: Any, tokenizer: KsentTokenizer, origin: Origin | None = None) -> None:
        self.network, self.tokenizer, self.origin = network, tokenizer, origin
        self._as_loaded = origin and _digest(network, tokenizer)
        self.description = describe(network, tokenizer)
        split = _morphemes if self.description.morphemes else None
        self.encoder = TextEncoder(
            tokenizer.backend_tokenizer.to_str(), split, tokenizer.init_kwargs.get(FURTHER_SCRIPTS, ())
        )
        self.token_budget = CPU_TOKEN_BUDGET if network.device.type == "cpu" else ACCELERATOR_TOKEN_BUDGET
        self._switching = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        if self.origin and self._as_loaded == _digest(self.network, self.tokenizer):
            with suppress(KsentError):  # the folder is gone, or holds another model now
                self.origin.open()
                return _reopen, (self.origin, self.network.device)
        return TorchBackend, (self.network, self.tokenizer)

    def threads(self) -> int:
        return 1  # torch shares out each operator itself

    @contextmanager
    def _without_dropout(self) -> Iterator[None]:
        """Threads take turns only at a network that is in training."""
        with self._switching:
            training = [module for module in self.network.modules() if module.training]
            if training:
                for module in training:
                    module.training = False
                try:
                    yield
                finally:
                    for module in training:
                        module.training = True
        if not training:
            yield

    def run(self, batches: list[Batch]) -> list[np.ndarray]:
        with self._without_dropout(), torch.no_grad():
            logits = [self._logits(batch) for batch in batches]  # an accelerator runs ahead of the copies back
        return [tensor.float().cpu().numpy() for tensor in logits]

    def run_one(self, ids: list[int]) -> np.ndarray:
        return self.run([Batch.of_one(ids)])[0][0]

    def _logits(self, batch: Batch) -> torch.Tensor:
        inputs = (torch.from_numpy(array).to(self.network.device) for array in (batch.input_ids, batch.attention_mask))
        return self.network(*inputs).logits

    def checkpoint(self) -> tuple[Any, KsentTokenizer]:
        return self.network, self.tokenizer


def open_backend(saved: SavedModel, origin: Origin, device: Any = None) -> TorchBackend:
    network, tokenizer = open_saved(saved)
    return TorchBackend(network if device is None else move(network, device), tokenizer, origin)


def _reopen(origin: Origin, device: torch.device) -> TorchBackend:
    return open_backend(origin.open(), origin, device)
