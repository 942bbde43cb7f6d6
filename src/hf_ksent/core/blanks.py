"""When a text says nothing."""

import re

# Anything but white space, zero-width characters and the Hangul fillers that people type to get past a required field.
_VISIBLE = re.compile(r"[^\s\u00ad\u115f\u1160\u200b-\u200f\u2060\u2800\u3164\ufeff\uffa0]")


def is_blank_text(text: str) -> bool:
    return _VISIBLE.search(text) is None
