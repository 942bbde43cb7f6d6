"""What each route answers, apart from HTTP."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import asdict
from functools import cache
from typing import Any

from hf_ksent import __version__
from hf_ksent.analysis.opinions import Analyzer
from hf_ksent.core.errors import KsentError, has_full_package
from hf_ksent.core.labels import MULTI_LABEL, REGRESSION, SINGLE_LABEL
from hf_ksent.core.results import FLAGS, Results, to_scores
from hf_ksent.runtime.classifier import Classifier
from hf_ksent.runtime.threads import thread_count
from hf_ksent.serving.batching import MOST_TEXTS, Batcher
from hf_ksent.serving.limits import Limits
from hf_ksent.serving.metrics import Metrics
from hf_ksent.serving.protocol import ClassifyRequest, ExplainRequest, Parameters, PredictRequest, Refusal, TextsRequest

FUNCTIONS = {"softmax": SINGLE_LABEL, "sigmoid": MULTI_LABEL, "none": REGRESSION}


def _ranked(results: Results, function: str | None, top_k: int | None = None) -> list[list[dict[str, Any]]]:
    """Each text's labels, the best first. That one carries the text's flags."""
    scores, labels = to_scores(results.logits, FUNCTIONS.get(function or "", results.problem_type)), results.labels
    order = (-results.logits).argsort(axis=1, kind="stable")[:, :top_k]
    ranked: list[list[dict[str, Any]]] = [
        [{"label": labels[index], "score": row[index]} for index in indices]
        for row, indices in zip(scores.tolist(), order.tolist(), strict=True)
    ]
    for flag in FLAGS:
        for row in getattr(results, flag).nonzero()[0].tolist():
            ranked[row][0][flag] = True
    return ranked


def _counted(texts: list[str], limit: int) -> list[str]:
    if not texts:
        raise Refusal(400, "`inputs` cannot be empty", "Empty")
    if len(texts) > limit:
        raise Refusal(413, f"batch size {len(texts)} > maximum allowed batch size {limit}")
    return texts


class Service:
    """Predictions, opinions and explanations each have a thread, so that a slow kind does not hold up a quick one."""

    def __init__(self, name: str, classifier: Classifier, analyzer: Callable[[], Analyzer], limits: Limits) -> None:
        self.name, self.classifier, self.limits, self.metrics = name, classifier, limits, Metrics()
        opened = cache(analyzer)  # its two models take memory only in a server that is asked for opinions
        self._predictions = Batcher(classifier.results, self.metrics.batches.observe)
        self._opinions = Batcher(lambda texts: opened().analyze(texts), self.metrics.batches.observe)
        self._explaining = asyncio.Lock()

    async def classify(self, request: ClassifyRequest) -> Any:
        results = await self._predictions.submit(_counted(request.texts(), self.limits.max_client_batch_size))
        parameters = request.parameters or Parameters()
        return _ranked(results, parameters.function_to_apply, parameters.top_k)

    async def predict(self, request: PredictRequest) -> Any:
        results = await self._predictions.submit(_counted(request.texts(), self.limits.max_client_batch_size))
        if results.truncated.any():
            if not request.truncate:
                longest = self.classifier.max_length
                raise Refusal(413, f"`inputs` must have less than {longest} tokens, unless `truncate` is true")
            if request.truncation_direction.lower() == "left":
                raise Refusal(422, "`truncation_direction` must be right: a long text is judged by its start")
        ranked = _ranked(results, "none" if request.raw_scores else None)
        return ranked if request.is_batch else ranked[0]

    async def analyze(self, request: TextsRequest) -> Any:
        return await self._opinions.submit(_counted(request.texts(), self.limits.max_client_batch_size))

    async def explain(self, request: ExplainRequest, is_abandoned: Callable[[], Awaitable[bool]]) -> Any:
        if not has_full_package():
            raise Refusal(424, "Explanations need torch, and this server runs on hf_ksent-lite", "Backend")
        texts = _counted(request.texts(), self.limits.max_explained_texts)
        async with self._explaining:
            if await is_abandoned():
                raise Refusal(408, "The client has gone")
            return await asyncio.to_thread(self._explain, texts, request)

    def _explain(self, texts: list[str], request: ExplainRequest) -> list[dict[str, Any]]:
        self.classifier.explain([])  # a failure to load is the server's fault, and any later one the request's
        try:
            explanations = self.classifier.explain(texts, request.method, request.label, request.level)
        except KsentError as error:
            raise Refusal(422, str(error)) from error
        return [
            {**explanation, **{flag: True for flag in FLAGS if flag in prediction}}
            for explanation, prediction in zip(explanations, self.classifier.predict(texts), strict=True)
        ]

    def info(self) -> dict[str, Any]:
        labels, longest = self.classifier.labels, self.classifier.max_length
        names = {"id2label": dict(enumerate(labels)), "label2id": {label: index for index, label in enumerate(labels)}}
        return {
            "model_id": self.name,
            "model_dtype": "int8" if getattr(self.classifier._backend, "precision", None) == "int8" else "float32",
            "model_type": {"classifier": names},
            "max_input_length": longest,
            "max_batch_tokens": (MOST_TEXTS + self.limits.max_client_batch_size) * longest,
            "auto_truncate": False,
            "tokenization_workers": thread_count(),
            "version": __version__,
            **asdict(self.limits),
        }
