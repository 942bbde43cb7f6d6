"""Running as one of several processes."""

import logging
import os
from collections.abc import Callable
from datetime import timedelta
from typing import Any, TypeVar

import torch
from accelerate import PartialState
from torch import distributed
from transformers import TrainingArguments

from hf_ksent.core.errors import KsentError

logger = logging.getLogger(__name__)

DAY_IN_SECONDS = 86_400  # how long the other processes may wait while the main one prepares

Result = TypeVar("Result")


def world_size() -> int:
    return int(os.environ.get("WORLD_SIZE", 1))


def is_main_process() -> bool:
    return int(os.environ.get("RANK", 0)) == 0


def process_arguments() -> dict[str, Any]:
    """For `TrainingArguments`. Without them, a launch on CPUs runs unconnected copies of the job."""
    on_cpu = not torch.cuda.is_available() or os.environ.get("ACCELERATE_USE_CPU", "").lower() == "true"
    backend = "gloo" if on_cpu and world_size() > 1 else None
    return {"use_cpu": on_cpu, "ddp_backend": backend, "ddp_timeout": DAY_IN_SECONDS}


class OneDeviceArguments(TrainingArguments):
    """Without a launcher, Trainer would use every GPU through `nn.DataParallel`, and multiply the batch by them."""

    @property
    def n_gpu(self) -> int:
        return min(super().n_gpu, 1)


def mention_idle_gpus() -> None:
    if world_size() == 1 and not process_arguments()["use_cpu"] and (count := torch.cuda.device_count()) > 1:
        logger.info(f"Training on one of {count} GPUs. To use them all, start with accelerate launch.")


def _join() -> None:
    arguments = process_arguments()
    if arguments["use_cpu"]:  # then TrainingArguments drops `ddp_timeout`, which leaves gloo's half an hour
        PartialState(cpu=True, backend="gloo", timeout=timedelta(seconds=DAY_IN_SECONDS))
    if TrainingArguments(**arguments).world_size != world_size():
        raise KsentError(f"WORLD_SIZE is {world_size()}, but no other process joined. Start with accelerate launch.")


def on_main_process(job: Callable[[], Result]) -> Result:
    """Run `job` once, and give every process its result or its error."""
    if world_size() == 1:
        return job()
    if not distributed.is_initialized():  # only once, since joining also resets a Trainer that is already set up
        _join()
    outcome: list[Any] = [None]
    if is_main_process():
        try:
            outcome = [job()]
        except (KsentError, OSError) as error:
            outcome = [KsentError(str(error))]
    distributed.broadcast_object_list(outcome)
    if isinstance(outcome[0], KsentError):
        raise outcome[0]
    return outcome[0]
