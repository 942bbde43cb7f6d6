"""ksent export"""

from pathlib import Path
from typing import Annotated

import typer

from hf_ksent.cli.options import ModelArgument
from hf_ksent.cli.printing import note


def export(
    model: ModelArgument,
    onnx: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write.")],
    int8: Annotated[bool, typer.Option(help="Use int8 where it is faster and keeps the model's answers.")] = True,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace an earlier export.")] = False,
) -> None:
    """Write a model that runs with onnxruntime and tokenizers alone."""
    from hf_ksent.export.exporting import export_folder

    precision = export_folder(model, onnx, int8, overwrite)
    note(f"Wrote the model in {precision} to {onnx}. Its predict.py shows how to run it.")
