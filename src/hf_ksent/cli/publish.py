"""`ksent publish`"""

from pathlib import Path
from typing import Annotated

import typer

from hf_ksent.cli.options import ModelArgument
from hf_ksent.cli.printing import printable


def publish(
    model: ModelArgument,
    repository: Annotated[str, typer.Argument(help="The Hub repository, as org/name. It is created if need be.")],
    private: Annotated[bool, typer.Option("--private", help="Create the repository as a private one.")] = False,
    license: Annotated[str | None, typer.Option(help="The licence for the card, such as mit or apache-2.0.")] = None,
    stage: Annotated[Path | None, typer.Option(help="Write the repository to this folder and upload nothing.")] = None,
) -> None:
    """Publish a model, its code and a model card to the Hugging Face Hub, in one commit."""
    from hf_ksent.hub import publishing, staging

    if stage is None:
        print(f"Published {printable(publishing.publish(model, repository, private, license))}")
    else:
        staging.stage(model, repository, stage, license)
        print(f"Wrote {printable(str(stage))}. Nothing was uploaded.")
