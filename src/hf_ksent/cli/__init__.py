"""The `ksent` command. Each module parses arguments and prints; it imports the heavy code inside its command."""

import io
import logging
import os
import sys

import typer

from hf_ksent.cli import demo, evaluate, explain, export, predict, publish, report, train, vectors
from hf_ksent.cli.printing import note, printable
from hf_ksent.errors import KsentError

app = typer.Typer(
    help="Korean sentiment from small, fast models that explain their answers.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(predict.predict)
app.command()(explain.explain)
app.command()(report.report)
app.command()(train.train)
app.command()(evaluate.evaluate)
app.command()(publish.publish)
app.command()(export.export)
app.command()(demo.demo)
app.add_typer(vectors.app, name="vectors")


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(record.getMessage())


def main(args: list[str] | None = None) -> None:
    """Run a command. Bad input ends in one line on standard error and exit status 1."""
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):  # a console that lacks Hangul or emoji gets escapes, not a crash
        sys.stdout.reconfigure(errors="backslashreplace")
    logger = logging.getLogger("hf_ksent")
    logger.setLevel(logging.INFO)
    logger.handlers, logger.propagate = [_Notes()], False
    try:
        app(args, prog_name="ksent")
    except (KsentError, OSError) as error:
        print(f"Error: {printable(' '.join(str(error).splitlines()))}", file=sys.stderr)
        raise SystemExit(1) from None
