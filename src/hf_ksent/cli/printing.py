"""Writing to a terminal, where users' text must stay text."""

import json
import re
import sys
from typing import Any

from tqdm import tqdm

from hf_ksent.core.errors import KsentError

# Control characters, and the marks that reorder a line.
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """`text` with each character that a terminal would obey written as its escape, such as \\x1b."""
    return _UNSAFE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def note(message: str) -> None:
    """A line for the user on standard error, clear of any progress bar."""
    tqdm.write(printable(message), file=sys.stderr)


def print_json(value: Any) -> None:
    """One line of JSON that is valid UTF-8 in any locale. Hangul is left readable where the output is UTF-8."""
    if sys.stdout is None:
        raise KsentError("Standard output is closed, so there is nowhere to print JSON. Leave out --json.")
    line = json.dumps(value, ensure_ascii=not (sys.stdout.encoding or "utf-8").lower().startswith("utf"))
    print(_UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", line))
