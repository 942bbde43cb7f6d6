"""A model's files, read once and checked against each other.

The safetensors header holds a digest of the weights and one of the vocabulary. A model that plain transformers saved
has neither, and is taken as it is.
"""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from hf_ksent.core.errors import KsentError
from hf_ksent.core.files import staged
from hf_ksent.runtime.locating import damaged

WEIGHTS_KEY, VOCABULARY_KEY = "ksent_weights_sha256", "ksent_vocabulary_sha256"
LENGTH_BYTES = 8  # a safetensors file opens with the length of its JSON header
NUMPY_TYPES = {"F64": "<f8", "F32": "<f4", "F16": "<f2", "I64": "<i8", "I32": "<i4", "I16": "<i2", "U8": "u1"}
# What saving, publishing or renaming the labels changes in config.json, with no effect on the network.
INCIDENTAL = {"id2label", "label2id", "auto_map", "custom_pipelines", "architectures", "dtype", "transformers_version"}


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


@contextmanager
def reading(name: str, part: str) -> Iterator[None]:
    """Any failure inside means that this part of the model `name` is damaged."""
    try:
        yield
    except (KsentError, ImportError):
        raise
    except PermissionError as error:
        raise KsentError(f"Cannot read {error.filename} ({error.strerror}). Check its permissions.") from error
    except Exception as error:  # tokenizers raises the bare class, and the others a dozen kinds
        raise KsentError(damaged(name, part, error)) from error


def _labels(config: dict[str, Any]) -> list[str]:
    names = config.get("id2label") or {str(index): f"LABEL_{index}" for index in range(config.get("num_labels", 2))}
    if set(names) != set(map(str, range(len(names)))):
        raise ValueError(f"the keys of id2label must count from 0, and are {', '.join(list(names)[:5])}")
    return [str(names[str(index)]) for index in range(len(names))]


class SavedModel:
    """Errors call the model `name`."""

    def __init__(self, folder: Path, name: str) -> None:
        self.folder, self.name = folder, name
        with reading(name, "config.json"):
            self.config = json.loads((folder / "config.json").read_bytes())
            self.labels = _labels(self.config)
        with reading(name, "its tokenizer"):
            self.tokenizer_config = dict(json.loads((folder / "tokenizer_config.json").read_bytes()))
            self.tokenizer_json = (folder / "tokenizer.json").read_text(encoding="utf-8")
            tokenizer = json.loads(self.tokenizer_json)
            self._added_tokens = [token["id"] for token in tokenizer["added_tokens"]]
            self.digests = {VOCABULARY_KEY: _digest(tokenizer["model"]["vocab"])}
        with reading(name, "model.safetensors"):
            content = (folder / "model.safetensors").read_bytes()
            start = LENGTH_BYTES + int.from_bytes(content[:LENGTH_BYTES], "little")
            self._tensors, self._data = json.loads(content[LENGTH_BYTES:start]), memoryview(content)[start:]
            self._metadata = self._tensors.pop("__metadata__", None) or {}
            self.digests[WEIGHTS_KEY] = _digest([self._tensors, hashlib.sha256(self._data).hexdigest()])
            differing = [key for key, digest in self.digests.items() if self._metadata.get(key, digest) != digest]
        if WEIGHTS_KEY in differing:
            raise KsentError(damaged(name, "model.safetensors", "the weights are not those that were saved"))
        if differing:
            raise KsentError(damaged(name, "tokenizer.json", "it is not the one that the weights were trained with"))

    @cached_property
    def fingerprint(self) -> str:
        """A digest of all that a graph of this model depends on."""
        config = {key: value for key, value in self.config.items() if key not in INCIDENTAL}
        tokenizer = [self.tokenizer_config.get("model_max_length"), self.tokenizer_config.get("kind")]
        return _digest([self.digests, config, len(self.labels), tokenizer, self._added_tokens])

    def arrays(self) -> dict[str, np.ndarray]:
        """The tensors that NumPy has a type for, with floats in fp32."""
        arrays = {}
        for key, tensor in self._tensors.items():
            if kind := NUMPY_TYPES.get(tensor["dtype"]):
                stored = np.frombuffer(self._data[slice(*tensor["data_offsets"])], kind).reshape(tensor["shape"])
                arrays[key] = stored.astype(np.float32 if stored.dtype.kind == "f" else kind)
        return arrays

    def seal(self) -> None:
        """Write the digests into the header. The tensors keep their bytes."""
        header = json.dumps({"__metadata__": self._metadata | self.digests, **self._tensors}, separators=(",", ":"))
        header += " " * (-len(header) % LENGTH_BYTES)
        with staged(self.folder / "model.safetensors") as draft:
            draft.write_bytes(len(header).to_bytes(LENGTH_BYTES, "little") + header.encode() + self._data)
