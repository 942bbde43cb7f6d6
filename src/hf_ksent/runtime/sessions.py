"""Running an ONNX graph on the CPU."""

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnxruntime

from hf_ksent.runtime.tokens import Batch

MAX_DEFAULT_THREADS = 8

if os.environ.get("ORT_DISABLE_TELEMETRY") == "1":  # the variable comes too late if the user imported it before us
    onnxruntime.disable_telemetry_events()


def thread_count() -> int:
    """OMP_NUM_THREADS, which torch obeys too, or else the processors that this process may use."""
    asked = os.environ.get("OMP_NUM_THREADS", "")
    if asked.isdecimal() and int(asked):
        return int(asked)
    available = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(available, MAX_DEFAULT_THREADS)


class Session:
    """Each thread runs whole batches: these operators are too small to share out."""

    def __init__(self, graph: bytes) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # it plans anew for each shape, and few batches share one
        options.log_severity_level = 3
        self.session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])

    def _logits(self, batch: Batch) -> np.ndarray:
        return self.session.run(["logits"], {"input_ids": batch.input_ids, "attention_mask": batch.attention_mask})[0]

    def run(self, batches: list[Batch]) -> list[np.ndarray]:
        if len(batches) < 2 or (threads := thread_count()) == 1:
            return list(map(self._logits, batches))
        pool = ThreadPoolExecutor(threads)
        try:
            return list(pool.map(self._logits, batches))
        finally:
            pool.shutdown(cancel_futures=True)  # Ctrl-C does not wait for the rest
