"""Texts given on the command line."""

import io
import os
import sys

from hf_ksent.cli.printing import note


def read_texts(arguments: list[str]) -> list[str]:
    """The arguments as texts, with the lines of standard input in place of `-`."""
    from hf_ksent.tables.decoding import decode

    texts = []
    for argument in arguments:
        if argument == "-":
            lines = io.StringIO(decode(sys.stdin.buffer.read(), "Standard input"), newline=None)
            texts += [line.removesuffix("\n") for line in lines]
        elif any("\udc80" <= character <= "\udcff" for character in argument):  # bytes that the locale cannot read
            texts.append(decode(os.fsencode(argument), "The text"))
        else:
            texts.append(argument)
            if os.path.isfile(argument):  # noqa: PTH113 (Path raises on a long text)
                note(f"'{argument}' is read as a text. To label that file, use ksent predict --input.")
    return texts
