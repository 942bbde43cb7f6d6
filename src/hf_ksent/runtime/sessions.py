"""Running an ONNX graph on the CPU."""

import os

import numpy as np
import onnxruntime

from hf_ksent.runtime.tokens import Batch

if os.environ.get("ORT_DISABLE_TELEMETRY") == "1":  # the variable comes too late if the user imported it before us
    onnxruntime.disable_telemetry_events()


class Session:
    """It runs on the caller's thread: these operators are too small to share out, so threads take whole batches."""

    def __init__(self, graph: bytes, tensors: dict[str, np.ndarray] | None = None) -> None:
        """`tensors` are those that the graph names and does not hold."""
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # it plans anew for each shape, and few batches share one
        options.log_severity_level = 4  # errors are raised too
        self._values = [onnxruntime.OrtValue.ortvalue_from_numpy(array) for array in (tensors or {}).values()]
        if tensors:
            options.add_external_initializers(list(tensors), self._values)
        self.session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])

    def run(self, batches: list[Batch]) -> list[np.ndarray]:
        run = self.session.run
        return [run(["logits"], {"input_ids": ids, "attention_mask": mask})[0] for _, ids, mask in batches]
