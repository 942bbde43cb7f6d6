"""The demo's Text tab, without Gradio. It answers in HTML, with the user's text escaped."""

from collections.abc import Sequence
from html import escape
from typing import Any

from hf_ksent.analysis.opinions import Analyzer
from hf_ksent.core.blanks import is_blank_text
from hf_ksent.core.errors import KsentError, has_full_package
from hf_ksent.reporting.findings import reads_opinions
from hf_ksent.runtime.classifier import load_for_labelling

LONGEST_TEXT = 5000  # characters


def problem(message: str) -> str:
    return f'<p class="problem" role="alert">{escape(message)}</p>'


class TextTab:
    def __init__(self, models: Sequence[str]) -> None:
        """A model that cannot load fails here, at the start."""
        self._classifiers = {model: load_for_labelling(model) for model in models}
        self._analyzers = {model: Analyzer(each) for model, each in self._classifiers.items() if reads_opinions(each)}

    def methods(self, model: str, chosen: str | None = None) -> dict[str, Any]:
        """The model's methods. The one that the user has chosen stays, if it is among them."""
        if not has_full_package():
            return {"choices": [], "value": None, "visible": False}
        from hf_ksent.explaining.explanations import available_methods

        network = self._classifiers[model].model
        choices = available_methods(network)
        return {"choices": choices, "value": chosen if chosen in choices else network.default_explanation}

    def answer(self, text: str, model: str, method: str | None) -> str:
        if len(text) > LONGEST_TEXT:
            return problem(f"The text has {len(text):,} characters. Shorten it to {LONGEST_TEXT:,}.")
        (prediction,) = self._classifiers[model].predict(text)
        if is_blank_text(text) or "blank" in prediction:
            return "<p>Type a text, or choose an example.</p>"
        if "unreadable" in prediction:
            return problem("This text is mostly in a language that the model did not learn, so it gets no label.")
        try:
            parts = [_opinions(self._analyzers[model].analyze(text)[0])] if model in self._analyzers else []
            parts += [self._heatmap(text, model, method, bool(parts))] if method else []
        except KsentError as error:
            return problem(str(error))
        parts = parts or [_verdict(prediction)]
        if "truncated" in prediction:
            parts.append("<p><small>The text is longer than the model reads, and was judged by its start.</small></p>")
        return f'<div class="answer">{"".join(parts)}</div>'

    def _heatmap(self, text: str, model: str, method: str, follows_opinions: bool) -> str:
        from hf_ksent.explaining.heatmap import UNSIGNED_METHODS, heatmap_html

        (explanation,) = self._classifiers[model].explain([text], method=method)
        legend = "Blue words support this label, and underlined orange ones oppose it."
        if method in UNSIGNED_METHODS:
            legend = "Grey shows how much a word matters, not in which direction."
        verdict = _verdict(explanation, "<small>Read as a whole:</small> " * follows_opinions)
        return f'{verdict}<p lang="ko" class="heatmap">{heatmap_html(explanation)}</p><small>{legend}</small>'


def _verdict(answer: dict[str, Any], lead: str = "") -> str:
    return f"<p>{lead}<b>{escape(answer['label'])}</b> {answer['score']:.2f}</p>"


def _opinions(analysis: dict[str, Any]) -> str:
    items = "".join(
        f'<li class="{each["label"]}"><span lang="ko">{escape(each["text"])}</span> '
        f"<small>{escape(each['aspect'])} · {each['label']} {each['score']:.2f}</small></li>"
        for each in analysis["opinions"]
    )
    return f'{_verdict(analysis)}<ul class="opinions">{items or "<li><small>No opinion was found.</small></li>"}</ul>'
