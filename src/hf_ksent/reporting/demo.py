"""The demo: a Gradio page to explain a text, or to label a file and report on it. Only its layout and wiring."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from hf_ksent.core.bundled import ASPECT_MODEL, BUNDLED_MODELS, REVIEW_MODEL
from hf_ksent.core.errors import KsentError, require
from hf_ksent.reporting.demo_file import CONTROLS, FileTab, Progress, Task, inspect_file
from hf_ksent.reporting.demo_text import TextTab

gr: Any = require("gradio", "demo")

MODELS = sorted((name for name in BUNDLED_MODELS if name != ASPECT_MODEL), key=lambda name: name != REVIEW_MODEL)
LARGEST_FILE = "200mb"
_HOUR = 3600
_JOBS_AT_ONCE = 4
_AUTO = ("Found by itself", "")
_READING = ("sheet", "header_row", "delimiter", "encoding")  # the options that change a file's columns
_TASKS: dict[Task, str] = {"report": "Make a report", "analysed": "Find opinions", "labelled": "Label the file"}
_EXAMPLES = [
    "배송은 빠른데 품질은 별로예요",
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
.opinions { margin: .5rem 0 1.5rem !important; padding: 0 !important; list-style: none !important }
.opinions li { border-left: 4px solid #9aa3ae; padding-left: .75rem; font-size: 1.05rem }
.opinions .positive { border-color: #0072b2 } .opinions .negative { border-color: #d55e00 }
.answer, .notices, .problem { overflow-wrap: anywhere }
.notices { font-size: .85rem; opacity: .85 }
.problem { border-left: 4px solid #d55e00; padding: .25rem .75rem }
"""


def _text_tab(tab: TextTab, model: Any) -> Any:
    """Returns the control of the method."""
    text = gr.Textbox(label="Text", placeholder=_EXAMPLES[0], max_lines=8)
    method = gr.Dropdown(**tab.methods(model.value), label="Method")
    explain = gr.Button("Explain", variant="primary")
    answer = gr.HTML(elem_id="answer", padding=True)
    examples = gr.Examples(_EXAMPLES, text, cache_examples=False)
    chosen, reply = gr.State(), gr.JSON(visible=False)

    def ask(text: str | None, model: str, method: str | None) -> dict[str, Any]:
        return {"text": text, "html": tab.answer(text or "", model, method)}

    # The browser shows a reply only while its text is still the one in the box.
    show = {"js": "(reply, text) => reply?.text === text ? reply.html : ''", "inputs": [reply, text], "outputs": answer}
    asking = {"fn": ask, "inputs": [text, model, method], "outputs": reply, "trigger_mode": "always_last"}
    asking["concurrency_id"] = "text"  # its handlers share the networks, so one runs at a time
    text.change(None, **show)
    gr.on([explain.click, text.submit], **asking).then(None, **show)
    new_method = method.input(lambda name: name, method, chosen, show_progress="hidden")
    new_model = model.input(lambda *choice: gr.update(**tab.methods(*choice)), [model, chosen], method)
    for event in (examples.load_input_event, new_method, new_model):
        event.then(**asking).then(None, **show)
    return method


def _file_controls() -> dict[str, Any]:
    controls: dict[str, Any] = {}

    def add(name: str, kind: Any, *choices: Any, **settings: Any) -> None:
        controls[name] = kind(*choices, label=CONTROLS[name], interactive=True, **settings)

    with gr.Row():
        add("sheet", gr.Dropdown, [], value=None, visible=False)
        add("text_column", gr.Dropdown, [], value=[], multiselect=True)
        add("by", gr.Dropdown, [], value=[], multiselect=True)
    add("language", gr.Radio, [("한국어", "ko"), ("English", "en")], value="ko", info="Of the report and the opinions")
    with gr.Accordion("More options", open=False):
        with gr.Row():
            add("date_column", gr.Dropdown, [_AUTO], value="")
            add("rating_column", gr.Dropdown, [_AUTO], value="")
            add("date_order", gr.Dropdown, [_AUTO, "ymd", "dmy", "mdy"], value="")
        with gr.Row():
            add("from", gr.Textbox, value="", placeholder="2024-03")
            add("to", gr.Textbox, value="", placeholder="2024-06-30")
            add("period", gr.Dropdown, [_AUTO, "day", "week", "month", "year"], value="")
        with gr.Row():
            add("header_row", gr.Textbox, value="", placeholder="a number, or 0 for none")
            add("delimiter", gr.Textbox, value="", placeholder="a character, or tab")
            add("encoding", gr.Textbox, value="", placeholder="cp949")
        with gr.Row():
            add("today", gr.Textbox, value="", placeholder="what 3일 전 counts from")
            add("prefix", gr.Textbox, value="", placeholder="new_")
        add("aspects", gr.File, value=None, height=120, file_types=[".yaml", ".yml"])
    return controls


def _file_tab(page: Any, model: Any, method: Any) -> None:
    tab, rows = FileTab(), gr.State(0)
    file = gr.File(label="CSV, TSV, Excel, JSON, Parquet or text", height=160, elem_id="upload")
    about, controls = gr.HTML(elem_id="about"), _file_controls()
    with gr.Row():
        buttons = {
            task: gr.Button(name, variant="primary" if task == "report" else "secondary")
            for task, name in _TASKS.items()
        }
    cancel = gr.Button("Cancel", variant="stop", visible=False)
    download = gr.DownloadButton(variant="primary", visible=False, elem_id="download")
    outcome = gr.HTML(elem_id="outcome")
    results = [outcome, download, cancel, *buttons.values()]
    # Neither of these belongs to one file.
    defaults = {name: control.value for name, control in controls.items() if name not in ("language", "aspects")}

    def shown(progress: Progress) -> dict[Any, Any]:
        html, is_running, output = progress
        offer = gr.update(
            value=output and str(output), label=f"Download {output.name if output else ''}", visible=bool(output)
        )
        states = {button: gr.update(interactive=not is_running) for button in buttons.values()}
        return {outcome: html, download: offer, cancel: gr.update(visible=is_running), **states}

    def read(path: str | None, kept: dict[str, Any], visitor: str) -> dict[Any, Any]:
        """Every option but those `kept` goes back to its default, and the old answer goes."""
        tab.cancel(visitor)
        contents = inspect_file(path, kept)
        updates = {name: {} if name in kept else {"value": default} for name, default in defaults.items()}
        updates["sheet"] = {"choices": contents.sheets, "value": contents.sheet, "visible": bool(contents.sheets)}
        updates["text_column"] = {"choices": contents.columns, "value": contents.text_columns}
        updates["by"]["choices"] = contents.columns
        for name in ("date_column", "rating_column"):
            updates[name]["choices"] = [_AUTO, *contents.columns]
        options = {controls[name]: gr.update(**update) for name, update in updates.items()}
        return {about: contents.html, rows: contents.rows, **options, **shown(Progress(""))}

    def read_new(path: str | None, request: gr.Request) -> dict[Any, Any]:
        return read(path, {}, request.session_hash)

    def read_again(values: dict[Any, Any], request: gr.Request) -> dict[Any, Any]:
        return read(values[file], {name: values[controls[name]] for name in _READING}, request.session_hash)

    def runner(task: Task) -> Callable[..., Any]:
        def run(values: dict[Any, Any], request: gr.Request) -> Iterator[dict[Any, Any]]:
            options = {name: values[each] for name, each in {**controls, "model": model, "method": method}.items()}
            yield from map(shown, tab.run(task, request.session_hash, values[file], values[rows], options))

        return run

    def stop(request: gr.Request) -> None:
        tab.cancel(request.session_hash, "<p>Cancelled.</p>")

    reading: dict[str, Any] = {
        "outputs": [about, rows, *map(controls.get, defaults), *results],
        "trigger_mode": "always_last",
    }
    reading |= {"show_progress_on": about, "concurrency_id": "reading", "concurrency_limit": _JOBS_AT_ONCE}
    file.change(read_new, file, **reading)
    gr.on([controls[name].input for name in _READING], read_again, {file, *map(controls.get, _READING)}, **reading)
    for task, button in buttons.items():
        inputs = {file, rows, model, method, *controls.values()}
        button.click(
            runner(task),
            inputs,
            results,
            show_progress="hidden",
            concurrency_id="jobs",
            concurrency_limit=_JOBS_AT_ONCE,
        )
    cancel.click(stop, queue=False)
    page.unload(stop)


def _build_page(models: Sequence[str]) -> Any:
    text_tab = TextTab(models)
    with gr.Blocks(title="ksent: Korean sentiment", analytics_enabled=False, delete_cache=(_HOUR, _HOUR)) as page:
        gr.Markdown("# Korean sentiment, explained\nType a review to see its opinions, or drop a whole file of them.")
        model = gr.Dropdown(list(models), value=models[0], label=CONTROLS["model"])
        with gr.Tab("Text"):
            method = _text_tab(text_tab, model)
        with gr.Tab("File"):
            _file_tab(page, model, method)
    return page


def serve(models: Sequence[str] = MODELS, host: str = "127.0.0.1", port: int | None = None) -> Any:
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
