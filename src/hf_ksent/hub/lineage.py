"""The models that a model builds on, from the tree under `built_on` in its training.json."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

RELATIONS = {"init": "Started from", "bilm": "Reads the language model"}
TEACHER = re.compile(r"teacher(?: \d+)?(?: of (?P<source>.+))?")


class Ancestor(NamedTuple):
    depth: int
    relation: str
    record: dict[str, Any]
    is_repeat: bool


def _relation(role: str) -> str:
    if teacher := TEACHER.fullmatch(role):
        return f"Distilled on {teacher['source']} from" if teacher["source"] else "Distilled from"
    return RELATIONS.get(role, role)


def ancestors(record: dict[str, Any]) -> list[Ancestor]:
    """Depth first. Teachers share their ancestors, so a model that comes again is not followed again."""
    seen: list[dict[str, Any]] = []

    def below(parent: dict[str, Any], depth: int) -> Iterator[Ancestor]:
        for role, own in parent.get("built_on", {}).items():
            is_repeat = own in seen
            yield Ancestor(depth, _relation(role), own, is_repeat)
            if not is_repeat:
                seen.append(own)
                yield from below(own, depth + 1)

    return list(below(record, 0))
