"""`ksent demo`."""

from typing import Annotated

import typer

from hf_ksent.cli.printing import note
from hf_ksent.core.errors import require


def demo(
    model: Annotated[
        list[str] | None,
        typer.Option(
            help="A model to offer: a bundled name, a folder or a Hub id. May be repeated. Default: the bundled."
        ),
    ] = None,
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="Default: the first free one from 7860.")] = None,
) -> None:
    """Serve a page on this computer to try the models: type a text or drop a file."""
    require("gradio", "demo")  # before the seconds that importing torch takes
    from hf_ksent.reporting.demo import MODELS, serve

    page = serve(model or MODELS, port=port)
    note(f"The demo is at {page.local_url} (Ctrl+C stops it)")
    page.block_thread()
