"""The precision that a device trains in."""

import torch

from hf_ksent.core.errors import KsentError
from hf_ksent.training.recipe import Training


def has_fast_bf16(on_cpu: bool) -> bool:
    """Whether the hardware has bf16: emulated, it is far slower than fp32."""
    return torch.cpu._is_avx512_bf16_supported() if on_cpu else torch.cuda.is_bf16_supported(including_emulation=False)


def choose_precision(options: Training, on_cpu: bool) -> str:
    if options.precision == "fp16" and on_cpu:
        raise KsentError("training.precision is fp16, which needs a GPU. Use bf16, fp32 or auto.")
    if options.precision != "auto":
        return options.precision
    return "bf16" if has_fast_bf16(on_cpu) else "fp32"
