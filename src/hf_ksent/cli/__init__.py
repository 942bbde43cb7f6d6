"""The `ksent` command. Each module parses arguments and prints; it imports the heavy code inside its command."""

import atexit
import gc
import io
import logging
import os
import sys
from typing import Any

import typer

from hf_ksent.cli import analyze, demo, evaluate, explain, export, predict, publish, report, serve, train, vectors
from hf_ksent.cli.printing import note, printable
from hf_ksent.core.errors import KsentError, needs_full_package, reword_arguments

OBJECTS_BETWEEN_COLLECTIONS = 100_000

app = typer.Typer(
    help="Korean sentiment from small, fast models that explain their answers.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(predict.predict)
app.command()(analyze.analyze)
app.command()(explain.explain)
app.command()(report.report)
app.command()(train.train)
app.command()(evaluate.evaluate)
app.command()(publish.publish)
app.command()(export.export)
app.command()(serve.serve)
app.command()(demo.demo)
app.add_typer(vectors.app, name="vectors")


def _flags(command: Any) -> set[str]:
    own = {flag for parameter in command.params for flag in parameter.opts}
    return own.union(*map(_flags, getattr(command, "commands", {}).values()))


def _as_flag(name: str, value: str | None) -> str | None:
    """The library names Python arguments. Here they are flags."""
    flag = f"--{name.replace('_', '-')}"
    if flag not in _flags(typer.main.get_command(app)):
        return None
    return flag if value in (None, "True") else f"{flag} {value}"


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(reword_arguments(record.getMessage(), _as_flag))


def main(args: list[str] | None = None) -> None:
    """Run a command. Bad input ends in one line on standard error and exit status 1."""
    # Imports and answers make many objects and few cycles, so looking for cycles often, or on leaving, only costs time.
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):  # a console that lacks Hangul or emoji gets escapes, not a crash
        sys.stdout.reconfigure(errors="backslashreplace")
    logger = logging.getLogger("hf_ksent")
    logger.setLevel(logging.INFO)
    logger.handlers, logger.propagate = [_Notes()], False
    try:
        with needs_full_package():
            app(args, prog_name="ksent", windows_expand_args=False)  # or the review ***** becomes file names
    except (KsentError, OSError) as error:
        message = reword_arguments(" ".join(str(error).splitlines()), _as_flag)
        print(f"Error: {printable(message)}", file=sys.stderr)
        raise SystemExit(1) from None
