"""`ksent serve`"""

from typing import Annotated

import typer

from hf_ksent.cli.options import Model
from hf_ksent.core.bundled import DEFAULT_MODEL
from hf_ksent.core.errors import require


def serve(
    model: Model = DEFAULT_MODEL,
    host: Annotated[str, typer.Option(help="The address to listen on. 0.0.0.0 lets other machines in.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")] = 8080,
    workers: Annotated[int, typer.Option(min=1, help="Processes, each with its own copy of the model.")] = 1,
    api_key: Annotated[
        str | None, typer.Option(envvar="KSENT_API_KEY", help="Require the header 'Authorization: Bearer KEY'.")
    ] = None,
    aspects: Annotated[str | None, typer.Option(help="A YAML file of your own aspects, for /analyze.")] = None,
) -> None:
    """Answer over HTTP, as Hugging Face's clients and Text Embeddings Inference expect."""
    for module in ("fastapi", "uvicorn", "prometheus_client"):
        require(module, "serve")
    from hf_ksent.serving import running

    running.serve(running.Settings(model, aspects, api_key), host, port, workers)
