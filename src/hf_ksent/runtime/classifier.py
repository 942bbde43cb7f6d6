"""`hf_ksent.load` and the classifier it returns. Each backend's libraries are imported only when it is chosen."""

import logging
import reprlib
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from hf_ksent.core.blanks import is_blank_text
from hf_ksent.core.bundled import DEFAULT_MODEL
from hf_ksent.core.errors import KsentError, suggest
from hf_ksent.core.results import Results, to_scores
from hf_ksent.runtime.backend import Backend, NotExportable
from hf_ksent.runtime.locating import model_folder

if TYPE_CHECKING:
    from hf_ksent.explaining.explanations import Explanation

logger = logging.getLogger(__name__)

Texts = str | Iterable[str]

BACKENDS = ("auto", "torch", "onnx")
# How much is tokenized and sorted at once, which bounds memory.
CHUNK_TEXTS, CHUNK_CHARACTERS = 8192, 1_000_000


def _chunks(texts: Texts) -> Iterator[list[str]]:
    if isinstance(texts, str):
        texts = [texts]
    # A table or a dictionary would give its keys, and bytes their numbers.
    if not isinstance(texts, Iterable) or isinstance(texts, bytes | Mapping) or getattr(texts, "ndim", 1) != 1:
        raise KsentError(f"The texts are a {type(texts).__name__}. Give a string, a list of strings or one column.")
    remaining, done = iter(texts), 0
    while chunk := list(islice(remaining, CHUNK_TEXTS)):
        if not all(issubclass(kind, str) for kind in set(map(type, chunk))):
            index, value = next(pair for pair in enumerate(chunk, done) if not isinstance(pair[1], str))
            raise KsentError(
                f"texts[{index}] is {reprlib.repr(value)}, not a string. "
                "Drop missing values, and convert others with str()."
            )
        done += len(chunk)
        parts = np.fromiter(map(len, chunk), np.int64).cumsum() // CHUNK_CHARACTERS
        start = 0
        for end in [*(np.flatnonzero(parts[1:] != parts[:-1]) + 1).tolist(), len(chunk)]:
            yield chunk[start:end]
            start = end


class Classifier:
    """A model ready to label texts. Each method takes a string or any iterable of them, and answers in their order."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self.labels = backend.description.labels
        self.problem_type = backend.description.problem_type
        self.max_length = backend.description.max_length

    @classmethod
    def from_model(cls, model: Any, tokenizer: Any) -> Self:
        """Wrap a live network. It stays on its device and in its mode, and dropout is off while it answers."""
        from hf_ksent.torch_runtime.backend import TorchBackend

        return cls(TorchBackend(model, tokenizer))

    @property
    def model(self) -> Any:
        """The torch network. The ONNX backend loads it on first use."""
        return self._backend.checkpoint()[0]

    @property
    def tokenizer(self) -> Any:
        return self._backend.checkpoint()[1]

    def _logits(self, chunk: list[str]) -> tuple[np.ndarray, np.ndarray]:
        """The logits, and how many tokens each text has."""
        backend = self._backend
        tokens = backend.encoder.encode(chunk)
        batches = list(tokens.batches(self.max_length, backend.token_budget, backend.description.input_length or 1))
        logits = np.empty((len(chunk), len(self.labels)), np.float32)
        for batch, output in zip(batches, backend.run(batches), strict=True):
            logits[batch.rows] = output
        return logits, tokens.lengths

    def _judge(self, chunk: list[str]) -> tuple[np.ndarray, ...]:
        logits, lengths = self._logits(chunk)
        literacy = self._backend.encoder.literacy
        blank, unreadable = lengths <= 1, np.zeros(len(chunk), bool)  # markup alone leaves only the end token
        for row, ordinary in enumerate(map(literacy.is_ordinary, chunk)):
            if not ordinary and not blank[row]:
                blank[row], unreadable[row] = is_blank_text(chunk[row]), literacy.is_unreadable(chunk[row])
        longest = min(self.max_length, self._backend.description.input_length or self.max_length)
        return logits, blank, unreadable, lengths > longest

    def logits(self, texts: Texts) -> np.ndarray:
        """(texts, labels)"""
        none = np.empty((0, len(self.labels)), np.float32)
        return np.concatenate([none, *(self._logits(chunk)[0] for chunk in _chunks(texts))])

    def scores(self, texts: Texts) -> np.ndarray:
        """(texts, labels): probabilities, or a regression's values."""
        return to_scores(self.logits(texts), self.problem_type)

    def results(self, texts: Texts) -> Results:
        """All that `predict` says, as arrays. For this package's own use."""
        parts = [self._judge(chunk) for chunk in _chunks(texts)] or [self._judge([])]
        return Results(self.labels, self.problem_type, *map(np.concatenate, zip(*parts, strict=True)))

    def predict(self, texts: Texts) -> list[dict[str, Any]]:
        """The best `label` of each text and its `score`. A multi-label model adds `labels`, all those above one half.

        `blank`, `unreadable` and `truncated` appear where they are true. With the first two, the label is only a guess.
        """
        return self.results(texts).predictions()

    def explain(
        self, texts: Texts, method: str | None = None, label: str | None = None, level: str = "word"
    ) -> list["Explanation"]:
        """The words of each text with their weights for `label`, by default the predicted one. Runs in torch."""
        from hf_ksent.explaining.explanations import explain_texts

        checked = [text for chunk in _chunks(texts) for text in chunk]
        model, tokenizer = self._backend.checkpoint()
        try:
            return explain_texts(model, tokenizer, checked, method=method, label=label, level=level)
        except ValueError as error:  # published code cannot import KsentError
            raise KsentError(str(error)) from error


def load(
    model: str | Path = DEFAULT_MODEL, backend: str = "torch", device: Any = None, revision: str | None = None
) -> Classifier:
    """Open a bundled model, a folder or a Hub id (at `revision`). No code from a repository is fetched or run.

    The `torch` backend runs on `device`, by default the CPU. `onnx` is faster on a CPU; it exports a model that has no
    graph on first use, and caches the result. `auto` is `onnx` on a CPU where a graph is at hand, and else `torch`.
    """
    if backend not in BACKENDS:
        raise KsentError(f"There is no backend '{backend}'. {suggest(str(backend), BACKENDS)}")
    on_cpu = device is None or str(device) == "cpu"
    if backend == "onnx" and not on_cpu:
        raise KsentError(f"The onnx backend runs on the CPU, not on '{device}'. Use `backend='torch'`.")
    folder = model_folder(model, revision)
    if backend != "torch" and on_cpu:
        from hf_ksent.runtime.onnx_backend import OnnxBackend, has_graph

        if backend == "onnx" or has_graph(folder):
            return Classifier(OnnxBackend(folder, str(model)))

    from hf_ksent.torch_runtime.backend import move
    from hf_ksent.torch_runtime.checkpoints import open_folder

    network, tokenizer = open_folder(folder, str(model))
    return Classifier.from_model(network if device is None else move(network, device), tokenizer)


def load_for_labelling(model: str | Path = DEFAULT_MODEL, device: Any = None) -> Classifier:
    """As `auto`, but a model without a graph is exported, so that the next run starts fast too."""
    if device is not None and str(device) != "cpu":
        return load(model, "torch", device)
    try:
        return load(model, "onnx")
    except NotExportable:
        logger.info(f"{model} does not run on ONNX Runtime, so it runs in torch.")
        return load(model, "torch")
