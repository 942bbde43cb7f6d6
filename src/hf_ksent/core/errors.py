"""The error that bad input raises."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType

FULL_PACKAGE_ONLY = {
    *("torch", "transformers", "accelerate", "safetensors", "onnx", "pydantic"),
    *("datasets", "evaluate", "pandas", "pyarrow", "sklearn", "scipy", "matplotlib"),
}
LITE_EXTRAS = {"parquet", "kiwi", "serve", "spark", "ray"}
INSTALL_FULL = "In the hf_ksent checkout, run: pip uninstall -y hf_ksent-lite && pip install ."

_ARGUMENT = re.compile(r"`(?P<name>[a-z_]+)(?:='?(?P<value>[^`']+)'?)?`")


class KsentError(ValueError):
    """Something the user can mend. The message is one line that names the cause and the remedy.

    It names arguments as Python does, in backticks: `text_column`, `overwrite=True`, `labels='stars'`.
    """


def reword_arguments(message: str, reword: Callable[[str, str | None], str | None]) -> str:
    """`message` in another interface's terms. `reword` gets a name and its value, if any, and may answer None."""
    return _ARGUMENT.sub(lambda match: reword(match["name"], match["value"]) or match[0], message)


def require(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return import_module(module)
    except ImportError as error:
        project = "./lite" if extra in LITE_EXTRAS and not has_full_package() else "."
        raise KsentError(
            f"This needs {module}, which is not installed. "
            f'In the hf_ksent checkout, run: pip install "{project}[{extra}]"'
        ) from error


def has_full_package() -> bool:
    """Whether this is hf_ksent, as against hf_ksent-lite."""
    return all(map(find_spec, ("torch", "transformers", "onnx")))


@contextmanager
def needs_full_package(otherwise: str = "") -> Iterator[None]:
    """Turn the import of a library that hf_ksent-lite leaves out into a line that says what to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        library = (error.name or "").partition(".")[0]
        if library not in FULL_PACKAGE_ONLY:
            raise
        message = f"This needs the full package, since {library} is not installed. {otherwise} {INSTALL_FULL}"
        raise KsentError(" ".join(message.split())) from error


def suggest(wrong: str, choices: Iterable[str]) -> str:
    """A sentence that names the nearest choice, or else all of them."""
    choices = list(choices)
    nearest = get_close_matches(wrong, choices, n=1)
    return f"Did you mean '{nearest[0]}'?" if nearest else f"Choose from: {', '.join(choices)}."
