"""Texts given on the command line."""

import io
import os
import sys
from collections.abc import Collection
from pathlib import Path

from hf_ksent.cli.printing import note
from hf_ksent.core.errors import KsentError


def check_source(
    texts: list[str] | None, input: Path | None, output: Path | None, file_options: Collection[str], done: str
) -> None:
    """Either texts, or a file and a place for its copy."""
    if input is None:
        if flags := [f"--{name.replace('_', '-')}" for name in ["output"] * (output is not None) + list(file_options)]:
            raise KsentError(f"{flags[0]} is for labelling a file. Name it with --input.")
        if not texts:
            raise KsentError('There is nothing to label. Give a text ("정말 재밌어요"), - or --input FILE.')
    elif texts:
        raise KsentError("There are both texts and --input. Give one or the other.")
    elif output is None:
        raise KsentError(f"--input needs a place for the {done} copy. Add: --output {input.stem}-{done}.xlsx")


def read_texts(arguments: list[str], command: str = "predict") -> list[str]:
    """The arguments as texts, with the lines of standard input in place of `-`."""
    from hf_ksent.tables.decoding import decode

    texts = []
    for argument in arguments:
        if argument == "-":
            if sys.stdin is None:
                raise KsentError("Standard input is closed, so - has no lines. Give the texts as arguments.")
            lines = io.StringIO(decode(sys.stdin.buffer.read(), "Standard input"), newline=None)
            texts += [line.removesuffix("\n") for line in lines]
        elif any("\udc80" <= character <= "\udcff" for character in argument):  # bytes that the locale cannot read
            texts.append(decode(os.fsencode(argument), "The text"))
        else:
            texts.append(argument)
            if os.path.isfile(argument):  # noqa: PTH113 (Path raises on a long text)
                note(f"'{argument}' is read as a text. To label that file, use ksent {command} --input.")
    return texts
