"""The demo: a Gradio page to explain a text, or to label a file and report on it."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from html import escape
from pathlib import Path
from typing import Any

from hf_ksent.batch.labelling import label_file
from hf_ksent.core.bundled import BUNDLED_MODELS
from hf_ksent.core.errors import KsentError, require
from hf_ksent.explaining.explanations import available_methods
from hf_ksent.explaining.heatmap import UNSIGNED_METHODS, heatmap_html
from hf_ksent.reporting.findings import analyse
from hf_ksent.reporting.report import write_report
from hf_ksent.reporting.reviews import ReportOptions, read_reviews
from hf_ksent.runtime.classifier import load
from hf_ksent.tables.cells import is_blank

gr: Any = require("gradio", "demo")

LONGEST_TEXT = 5000  # characters
LARGEST_FILE = "200mb"
_HOUR = 3600
_KEPT_SUFFIXES = (".csv", ".tsv", ".jsonl", ".parquet")  # any other file comes back as a workbook
_EXAMPLES = [
    "배우는 좋은데 이야기가 너무 지루하다",
    "배송도 빠르고 품질도 좋아요. 또 살게요!",
    "기대 안 했는데 생각보다 나쁘지 않네요",
    "한 번 빨았더니 목이 다 늘어났어요. 돈 아까워요",
]
# Gradio's own themes name web fonts.
_FONTS = ["Apple SD Gothic Neo", "Malgun Gothic", "Noto Sans CJK KR", "system-ui", "sans-serif"]
_CSS = """
.gradio-container { max-width: 56rem !important; width: 100% !important; margin: 0 auto }
.answer { font-size: 1.25rem } .answer small { font-size: .85rem; opacity: .75 }
.problem { border-left: 4px solid #d55e00; padding: .25rem .75rem }
"""


class _Actions:
    """What the page's controls do. Each answers in HTML, with the user's text escaped."""

    def __init__(self) -> None:
        self._load = cache(load)

    def methods(self, model: str) -> dict[str, Any]:
        network = self._load(model).model
        return {"choices": available_methods(network), "value": network.default_explanation}

    def explain(self, text: str, model: str, method: str) -> str:
        if is_blank(text or ""):
            return "<p>Type a text, or choose an example.</p>"
        if len(text) > LONGEST_TEXT:
            return _problem(f"The text has {len(text):,} characters. Shorten it to {LONGEST_TEXT:,}.")
        try:
            (explanation,) = self._load(model).explain([text], method=method)
        except KsentError as error:
            return _problem(error)
        legend = "Blue words support this label, and underlined orange ones oppose it."
        if explanation["method"] in UNSIGNED_METHODS:
            legend = "This method shows how much a word matters, not in which direction."
        return (
            f'<div class="answer"><p><b>{escape(explanation["label"])}</b> {explanation["score"]:.2f}</p>'
            f'<p lang="ko">{heatmap_html(explanation)}</p><small>{legend}</small></div>'
        )

    def label(self, file: str | None, model: str, text_column: str, sheet: str) -> Iterator[tuple[Any, str]]:
        def write(source: Path, folder: Path) -> tuple[Path, list[str]]:
            suffix = source.suffix.lower()
            output = folder / f"{source.stem}-labelled{suffix if suffix in _KEPT_SUFFIXES else '.xlsx'}"
            summary = label_file(self._load(model), source, output, text_column or None, sheet or None)
            counts = [*summary.labels.most_common(10), ("blank", summary.blank)]
            return output, [f"Rows: {', '.join(f'{count:,} {label}' for label, count in counts)}."]

        yield from _download(file, write)

    def report(
        self,
        file: str | None,
        model: str,
        text_column: str,
        sheet: str,
        method: str,
        by: str,
        order: Any,
        language: Any,
    ) -> Iterator[tuple[Any, str]]:
        def write(source: Path, folder: Path) -> tuple[Path, list[str]]:
            options = ReportOptions(
                text_column or None, date_order=order or None, by=[by] if by else [], sheet=sheet or None
            )
            findings = analyse(self._load(model), read_reviews(source, options), method)
            output = folder / f"{source.stem}-report.html"
            return output, write_report(findings, output, source.name, model, language)

        yield from _download(file, write)


def _problem(message: object) -> str:
    return f'<p class="problem" role="alert">{escape(str(message))}</p>'


def _download(file: str | None, write: Callable[[Path, Path], tuple[Path, list[str]]]) -> Iterator[tuple[Any, str]]:
    """The file to offer and what to say of it. Yielding lets Gradio take its copy before the folder goes."""
    with tempfile.TemporaryDirectory() as folder:
        try:
            if not file:
                raise KsentError("Drop a file first.")
            output, sentences = write(Path(file), Path(folder))
        except KsentError as error:
            message = str(error).replace(file, Path(file).name) if file else error
            yield gr.update(value=None, visible=False), _problem(message)
        else:
            yield gr.update(value=str(output), visible=True), "".join(f"<p>{escape(line)}</p>" for line in sentences)


def _build_page(models: Sequence[str]) -> Any:
    actions = _Actions()
    methods = {model: actions.methods(model) for model in models}  # a model that cannot load fails here, at the start
    with gr.Blocks(title="ksent: Korean sentiment", analytics_enabled=False, delete_cache=(_HOUR, _HOUR)) as page:
        gr.Markdown("# Korean sentiment, explained\nType a review to see which words decide it, or label a whole file.")
        with gr.Row():
            model = gr.Dropdown(list(models), value=models[0], label="Model")
            method = gr.Dropdown(**methods[models[0]], label="Method")
        with gr.Tab("Text"):
            text = gr.Textbox(label="Text", placeholder=_EXAMPLES[0], max_lines=8)
            explain = gr.Button("Explain", variant="primary")
            answer = gr.HTML(elem_id="answer", padding=True)
            examples = gr.Examples(_EXAMPLES, text, cache_examples=False)
        with gr.Tab("File"):
            file = gr.File(label="CSV, TSV, Excel, JSONL, Parquet or text", height=160)
            with gr.Accordion("Options", open=False):
                with gr.Row():
                    text_column = gr.Textbox(label="Text column", placeholder="found by itself")
                    sheet = gr.Textbox(label="Sheet")
                    by = gr.Textbox(label="Compare groups by", placeholder="a column")
                with gr.Row():
                    order = gr.Radio([("auto", ""), "ymd", "dmy", "mdy"], value="", label="Date order")
                    language = gr.Radio(
                        [("한국어", "ko"), ("English", "en")], value="ko", label="Language of the report"
                    )
            with gr.Row():
                label = gr.Button("Label the file", variant="primary")
                report = gr.Button("Make a report")
            outcome = gr.HTML(elem_id="outcome")
            result = gr.File(label="Download", elem_id="download", visible=False, interactive=False)

        in_turn = {"concurrency_id": "model"}  # the handlers share the networks, so one runs at a time
        explaining = {"fn": actions.explain, "inputs": [text, model, method], "outputs": answer, **in_turn}
        gr.on([explain.click, text.submit], **explaining)
        examples.load_input_event.then(**explaining)
        method.input(**explaining)
        model.input(lambda name: gr.update(**methods[name]), model, method).then(**explaining)
        label.click(actions.label, [file, model, text_column, sheet], [result, outcome], **in_turn)
        report.click(
            actions.report, [file, model, text_column, sheet, method, by, order, language], [result, outcome], **in_turn
        )
    return page


def serve(models: Sequence[str] = BUNDLED_MODELS, host: str = "127.0.0.1", port: int | None = None) -> Any:
    """Start the page in the background, and return its `gradio.Blocks`. Visitors can choose only from `models`."""
    page = _build_page(models)
    try:
        page.launch(
            server_name=host,
            server_port=port,
            share=False,
            quiet=True,
            prevent_thread_lock=True,
            max_file_size=LARGEST_FILE,
            ssr_mode=False,
            run_history=False,
            footer_links=[],
            theme=gr.themes.Default(primary_hue="blue", font=_FONTS, font_mono=["monospace"]),
            css=_CSS,
        )
    except OSError as error:
        raise KsentError(f"Cannot listen on port {port or 7860}. Choose another with `port`.") from error
    return page
