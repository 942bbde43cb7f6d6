"""`pipeline("text-explanation")`"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from transformers import Pipeline

from .explanations import Explanation, explain_texts

STREAMED_TEXTS = 256  # taken from a generator or a data set at a time


class TextExplanationPipeline(Pipeline):
    """Gives each word of a text a weight. Takes `method`, `label` and `level`, when it is built or when it is called.

    A string gives one explanation, a list gives a list, and any other iterable gives an iterator.
    """

    _load_processor = False
    _load_image_processor = False
    _load_feature_extractor = False
    _load_tokenizer = True

    def _sanitize_parameters(
        self, method: str | None = None, label: str | None = None, level: str | None = None, **unknown: Any
    ) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        if unknown:
            raise ValueError(f"There is no option {next(iter(unknown))!r}. Choose from: method, label, level.")
        options = {"method": method, "label": label, "level": level}
        return {}, {name: value for name, value in options.items() if value is not None}, {}

    def __call__(self, inputs: Any, batch_size: Any = None, num_workers: Any = None, **kwargs: Any) -> Any:
        # The inherited loop turns gradients off and rebuilds each result as a plain dict. Batches are cut by length
        # under a token budget, so `batch_size` and `num_workers` are accepted and not needed.
        options = {**self._forward_params, **self._sanitize_parameters(**kwargs)[1]}
        if isinstance(inputs, str | bytes | dict) or not (isinstance(inputs, Iterable) or hasattr(inputs, "__len__")):
            return self._forward([inputs], **options)[0]
        return self._forward(inputs, **options) if isinstance(inputs, list | tuple) else self._stream(inputs, options)

    def _stream(self, inputs: Iterable[str], options: dict[str, Any]) -> Iterator[Explanation]:
        remaining = iter(inputs)
        while texts := list(islice(remaining, STREAMED_TEXTS)):
            yield from self._forward(texts, **options)

    def preprocess(self, texts: Sequence[str]) -> Sequence[str]:
        return texts

    def _forward(self, texts: Sequence[Any], **options: Any) -> list[Explanation]:
        return explain_texts(self.model, self.tokenizer, texts, **options)

    def postprocess(self, explanations: list[Explanation]) -> list[Explanation]:
        return explanations
