"""`hf_ksent.load` and the classifier it returns. Each backend's libraries are imported only when it is chosen."""

import logging
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

import numpy as np

from hf_ksent.core.blanks import is_blank_text
from hf_ksent.core.bundled import DEFAULT_MODEL
from hf_ksent.core.errors import KsentError, has_full_package, needs_full_package, suggest
from hf_ksent.core.labels import SINGLE_LABEL
from hf_ksent.core.results import Results, one_prediction, to_scores
from hf_ksent.runtime.backend import Backend, NotExportable, Origin
from hf_ksent.runtime.chunks import Texts, chunks
from hf_ksent.runtime.locating import model_folder
from hf_ksent.runtime.saved import SavedModel
from hf_ksent.runtime.threads import map_in_threads

if TYPE_CHECKING:
    from hf_ksent.explaining.explanations import Explanation

logger = logging.getLogger(__name__)

Outcome = TypeVar("Outcome")

BACKENDS = ("auto", "torch", "onnx")


class Classifier:
    """A model ready to label texts. Each method takes a string or any iterable of them, and answers in their order.

    Threads can share one. It pickles as the name of its model, or with its weights if no folder holds those.
    """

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

    def _map(self, work: Callable[[list[str]], Outcome], texts: Texts) -> Iterable[Outcome]:
        threads = self._backend.threads()
        return map_in_threads(work, chunks(texts, threads), threads)

    def _run_one(self, text: str) -> tuple[np.ndarray, int]:
        ids = self._backend.encoder.ids(text)
        kept = ids if len(ids) <= self.max_length else [*ids[: self.max_length - 1], ids[-1]]  # with its end token
        return self._backend.run_one(kept), len(ids)

    def _run(self, chunk: list[str]) -> tuple[np.ndarray, np.ndarray]:
        """The logits, and how many tokens each text has."""
        backend = self._backend
        if len(chunk) == 1:
            logits, length = self._run_one(chunk[0])
            return logits[None], np.array([length])
        tokens = backend.encoder.encode(chunk)
        batches = list(tokens.batches(self.max_length, backend.token_budget, backend.description.input_length or 1))
        logits = np.empty((len(chunk), len(self.labels)), np.float32)
        for batch, output in zip(batches, backend.run(batches), strict=True):
            logits[batch.rows] = output
        return logits, tokens.lengths

    def _judge(self, chunk: list[str]) -> Results:
        logits, lengths = self._run(chunk)
        literacy = self._backend.encoder.literacy
        blank, unreadable = lengths <= 1, np.zeros(len(chunk), bool)  # markup alone leaves only the end token
        for row, ordinary in enumerate(map(literacy.is_ordinary, chunk)):
            if not ordinary and not blank[row]:
                blank[row], unreadable[row] = is_blank_text(chunk[row]), literacy.is_unreadable(chunk[row])
        return Results(self.labels, self.problem_type, logits, blank, unreadable, lengths > self._longest())

    def _longest(self) -> int:
        return min(self.max_length, self._backend.description.input_length or self.max_length)

    def logits(self, texts: Texts) -> np.ndarray:
        """(texts, labels)"""
        none = np.empty((0, len(self.labels)), np.float32)
        return np.concatenate([none, *(logits for logits, _ in self._map(self._run, texts))])

    def scores(self, texts: Texts) -> np.ndarray:
        """(texts, labels): probabilities, or a regression's values."""
        return to_scores(self.logits(texts), self.problem_type)

    def results(self, texts: Texts) -> Results:
        """All that `predict` says, as arrays. For this package's own use."""
        return Results.join(list(self._map(self._judge, texts)) or [self._judge([])])

    def predict(self, texts: Texts) -> list[dict[str, Any]]:
        """The best `label` of each text and its `score`. A multi-label model adds `labels`, all those above one half.

        `blank`, `unreadable` and `truncated` appear where they are true. With the first two, the label is only a guess.
        """
        only = texts[0] if type(texts) is list and len(texts) == 1 else texts
        if type(only) is str and self.problem_type == SINGLE_LABEL and self._backend.encoder.literacy.is_ordinary(only):
            logits, length = self._run_one(only)  # for one text, arrays would take longer than the network
            return [one_prediction(self.labels, logits.tolist(), length <= 1, length > self._longest())]
        predictions = []
        for results in self._map(self._judge, texts):
            predictions += results.predictions()
        return predictions

    def explain(
        self, texts: Texts, method: str | None = None, label: str | None = None, level: str = "word"
    ) -> list["Explanation"]:
        """The words of each text with their weights for `label`, by default the predicted one. Runs in torch."""
        checked = [text for chunk in chunks(texts) for text in chunk]
        model, tokenizer = self._backend.checkpoint()
        from hf_ksent.explaining.explanations import explain_texts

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
    saved = SavedModel(model_folder(model, revision), str(model))
    origin = Origin.of(model, saved)
    if backend != "torch" and on_cpu:
        from hf_ksent.runtime.onnx_backend import OnnxBackend, find_graph

        try:
            if graph := find_graph(saved, export=backend == "onnx"):
                return Classifier(OnnxBackend(saved, graph, origin))
        except NotExportable:
            if backend == "onnx" or not has_full_package():
                raise

    with needs_full_package("Only to label, pass `backend='auto'`."):
        from hf_ksent.torch_runtime.backend import open_backend

    return Classifier(open_backend(saved, origin, device))


def load_for_labelling(model: str | Path = DEFAULT_MODEL, device: Any = None) -> Classifier:
    """As `auto`, but a model without a graph is exported, so that the next run starts fast too."""
    if device is not None and str(device) != "cpu":
        return load(model, "torch", device)
    try:
        return load(model, "onnx")
    except NotExportable:
        if not has_full_package():
            raise
        logger.info(f"{model} does not run on ONNX Runtime, so it runs in torch.")
        return load(model, "torch")
