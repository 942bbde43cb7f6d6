"""The precision that a device trains in."""

import logging

import torch

from hf_ksent.core.errors import KsentError
from hf_ksent.training.recipe import Training

logger = logging.getLogger(__name__)


def has_fast_bf16(on_cpu: bool) -> bool:
    """Whether the hardware has bf16: emulated, it is far slower than fp32."""
    if on_cpu:
        return bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return torch.cuda.is_bf16_supported(including_emulation=False)


def choose_precision(options: Training, on_cpu: bool, recurrent: bool) -> str:
    """A `recurrent` model takes bf16 only on a CPU that has it.

    On another CPU, oneDNN has no bf16 LSTM and fails. On a GPU, autocast may run cuDNN's RNNs in fp16 whatever type it
    was asked for, and under bf16 nothing scales the loss to keep their gradients from vanishing.
    """
    if options.precision == "fp16" and on_cpu:
        raise KsentError("training.precision is fp16, which needs a GPU. Use bf16, fp32 or auto.")
    unsafe = recurrent and not (on_cpu and has_fast_bf16(on_cpu))
    if options.precision == "auto":
        return "bf16" if not unsafe and has_fast_bf16(on_cpu) else "fp32"
    if options.precision == "bf16" and unsafe:
        logger.warning("This device cannot train a recurrent network in bf16, so the run uses fp32.")
        return "fp32"
    return options.precision
