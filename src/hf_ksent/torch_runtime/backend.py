"""Running a network in PyTorch."""

from typing import Any

import numpy as np
import torch

from hf_ksent.core.errors import KsentError
from hf_ksent.core.labels import REGRESSION, SINGLE_LABEL
from hf_ksent.runtime.backend import Description
from hf_ksent.runtime.tokens import Batch, TextEncoder
from hf_ksent.tokenization.ksent_tokenizer import KsentTokenizer, split_morphemes

CPU_TOKEN_BUDGET = 2048  # the activations stay in the processor's cache
ACCELERATOR_TOKEN_BUDGET = 32_768
UNLIMITED_LENGTH = 2**31  # transformers writes 1e30 for a tokenizer without a limit


def describe(network: Any, tokenizer: KsentTokenizer) -> Description:
    config = network.config
    return Description(
        labels=[str(config.id2label[index]) for index in range(config.num_labels)],
        problem_type=config.problem_type or (REGRESSION if config.num_labels == 1 else SINGLE_LABEL),
        max_length=int(min(tokenizer.model_max_length, UNLIMITED_LENGTH)),
        input_length=getattr(config, "input_length", None),
        morphemes=tokenizer.kind == "morpheme",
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


class TorchBackend:
    def __init__(self, network: Any, tokenizer: KsentTokenizer) -> None:
        self.network, self.tokenizer = network, tokenizer
        self.description = describe(network, tokenizer)
        split = _morphemes if self.description.morphemes else None
        self.encoder = TextEncoder(tokenizer.backend_tokenizer.to_str(), split)
        self.token_budget = CPU_TOKEN_BUDGET if network.device.type == "cpu" else ACCELERATOR_TOKEN_BUDGET

    def run(self, batches: list[Batch]) -> list[np.ndarray]:
        training = [module for module in self.network.modules() if module.training]
        for module in training:
            module.training = False
        try:
            with torch.no_grad():
                logits = [self._logits(batch) for batch in batches]  # an accelerator runs ahead of the copies back
            return [tensor.float().cpu().numpy() for tensor in logits]
        finally:
            for module in training:
                module.training = True

    def _logits(self, batch: Batch) -> torch.Tensor:
        inputs = (torch.from_numpy(array).to(self.network.device) for array in (batch.input_ids, batch.attention_mask))
        return self.network(*inputs).logits

    def checkpoint(self) -> tuple[Any, KsentTokenizer]:
        return self.network, self.tokenizer
