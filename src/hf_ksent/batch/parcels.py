"""Sending a model to workers that may share no disk with the sender."""

import hashlib
import os
import pickle
import tempfile
from functools import lru_cache
from pathlib import Path
from typing import Any

from hf_ksent.core.bundled import BUNDLED_MODELS
from hf_ksent.runtime.classifier import Classifier, load_for_labelling
from hf_ksent.runtime.locating import GRAPH_FILE, MODEL_FILES
from hf_ksent.runtime.onnx_backend import OnnxBackend
from hf_ksent.runtime.threads import thread_count

Model = str | Path | Classifier

MOST_KEPT = 4  # models in a worker's memory
_arrived: dict[str, Classifier] = {}


@lru_cache(maxsize=MOST_KEPT)
def _bundled(name: str) -> Classifier:
    return load_for_labelling(name)


class Parcel:
    """A classifier that pickles with its files, unless it is a bundled one. A process opens each model only once."""

    def __init__(self, model: Model, contents: bytes | None = None) -> None:
        self._contents = contents
        if isinstance(model, Classifier):
            self.classifier = model
        else:
            self.classifier = _bundled(model) if model in BUNDLED_MODELS else load_for_labelling(model)

    def pack(self) -> bytes:
        """The same bytes for the same model, since a data set's cache is found by them."""
        if self._contents is None:
            self._contents = pickle.dumps(_what_to_send(self.classifier))
        return self._contents

    def __reduce__(self) -> tuple[Any, ...]:
        return _arrive, (self.pack(),)


def _what_to_send(classifier: Classifier) -> Classifier | dict[str, bytes]:
    backend = classifier._backend
    if not isinstance(backend, OnnxBackend):
        return Classifier.from_model(*backend.checkpoint())  # which has no folder, so it pickles its weights
    if backend.origin.model in BUNDLED_MODELS:
        return classifier
    folder = backend.origin.open().folder
    return {name: (folder / name).read_bytes() for name in MODEL_FILES} | {GRAPH_FILE: backend.graph}


def _open(contents: bytes) -> Classifier:
    os.environ.setdefault("RAYON_NUM_THREADS", str(thread_count()))  # or the tokenizer takes every core of the machine
    sent = pickle.loads(contents)
    if isinstance(sent, Classifier):
        return sent
    with tempfile.TemporaryDirectory() as folder:
        for name, content in sent.items():
            (Path(folder) / name).write_bytes(content)
        return load_for_labelling(Path(folder))


def _arrive(contents: bytes) -> Parcel:
    key = hashlib.sha256(contents).hexdigest()
    if key not in _arrived:
        if len(_arrived) == MOST_KEPT:
            del _arrived[next(iter(_arrived))]
        _arrived[key] = _open(contents)
    return Parcel(_arrived[key], contents)
