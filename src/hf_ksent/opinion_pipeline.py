"""`pipeline("opinion-analysis")`: `hf_ksent.analyze` around an aspect model that transformers loaded."""

from typing import Any

from transformers import Pipeline


class OpinionPipeline(Pipeline):
    """Takes `aspects` and `sentiment_model`, when it is built or when it is called.

    A string gives one analysis, and any iterable of strings a list.
    """

    _load_processor = False
    _load_image_processor = False
    _load_feature_extractor = False
    _load_tokenizer = True

    def _sanitize_parameters(
        self, aspects: Any = None, sentiment_model: Any = None, **unknown: Any
    ) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        if unknown:
            raise ValueError(f"There is no option {next(iter(unknown))!r}. Choose from: aspects, sentiment_model.")
        options = {"aspects": aspects, "model": sentiment_model}
        return {}, {name: value for name, value in options.items() if value is not None}, {}

    def __call__(self, inputs: Any, batch_size: Any = None, num_workers: Any = None, **kwargs: Any) -> Any:
        # Clauses are batched by length, so `batch_size` and `num_workers` are accepted and not needed.
        analyses = self._forward(inputs, **self._forward_params | self._sanitize_parameters(**kwargs)[1])
        return analyses[0] if isinstance(inputs, str) else analyses

    def preprocess(self, texts: Any) -> Any:
        return texts

    def _forward(self, texts: Any, **options: Any) -> list[dict[str, Any]]:
        # Late, since this file is imported while transformers is.
        from hf_ksent.analysis.opinions import Classifier, analyze

        return analyze(texts, aspect_model=Classifier.from_model(self.model, self.tokenizer), **options)

    def postprocess(self, analyses: list[dict[str, Any]]) -> list[dict[str, Any]]:
        return analyses
