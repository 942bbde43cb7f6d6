"""Users' YAML files, read within limits. Every error gives the line."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from hf_ksent.core.errors import KsentError

MAX_BYTES = 1 << 20
MAX_VALUES = 50_000  # with every alias written out
MAX_DEPTH = 20


class _Loader(yaml.SafeLoader):
    """Counts while it parses, so that nothing large is ever built."""

    def __init__(self, text: str | bytes) -> None:
        super().__init__(text)
        self.values = self.depth = 0
        self.extents: dict[yaml.Node | None, tuple[int, int]] = {}  # the values and levels of each finished node

    def fetch_flow_collection_start(self, TokenClass: type) -> None:
        if self.flow_level >= MAX_DEPTH:  # the scanner reads ahead of the count below
            raise _fault(f"it is nested more than {MAX_DEPTH} deep", self.get_mark())
        super().fetch_flow_collection_start(TokenClass)

    def compose_node(self, parent: Any, index: Any) -> Any:
        event, before = self.peek_event(), self.values
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise _fault(f"it is nested more than {MAX_DEPTH} deep", event.start_mark)
        node = super().compose_node(parent, index)
        if not isinstance(event, yaml.AliasEvent):
            self.values += 1
            self.extents[node] = self.values - before, 1 + max((self.extents[c][1] for c in _children(node)), default=0)
        elif node in self.extents and self.depth + self.extents[node][1] <= MAX_DEPTH + 1:
            self.values += self.extents[node][0]
        else:  # an alias inside its own anchor is endless
            raise _fault(f"it is nested more than {MAX_DEPTH} deep", event.start_mark)
        if self.values > MAX_VALUES:
            raise _fault(f"it holds more than {MAX_VALUES:,} values, aliases included", event.start_mark)
        self.depth -= 1
        return node

    def compose_mapping_node(self, anchor: Any) -> Any:
        node, seen = super().compose_mapping_node(anchor), set()
        for key in (key for key, _ in node.value if isinstance(key, yaml.ScalarNode)):
            if key.value in seen:  # PyYAML would silently keep the last
                raise _fault(f"the key '{key.value}' is given twice", key.start_mark)
            seen.add(key.value)
        return node

    def construct_object(self, node: Any, deep: bool = False) -> Any:
        try:
            return super().construct_object(node, deep)
        except (ValueError, KeyError, AttributeError) as error:  # 2024-13-45, !!bool x
            raise _fault("this value does not fit its type, so put it in quotes", node.start_mark) from error


def _children(node: Any) -> list[Any]:
    if isinstance(node, yaml.MappingNode):
        return [part for pair in node.value for part in pair]
    return node.value if isinstance(node, yaml.SequenceNode) else []


def _fault(problem: str, mark: Any) -> yaml.YAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=mark)


def parse_yaml(text: str | bytes, origin: object) -> Any:
    """The value that `text` holds. `origin` says in an error where it came from."""
    if len(text) > MAX_BYTES:
        raise KsentError(f"{origin} is larger than the limit of {MAX_BYTES >> 20} MB for YAML. Check the path.")
    try:
        return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        context = f"{error.context}, " if error.context else ""
        if error.context_mark and error.problem_mark and error.context_mark.line != error.problem_mark.line:
            context = f"{error.context} from line {error.context_mark.line + 1}, "
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise KsentError(f"{origin} is not valid YAML at line {line}: {context}{error.problem}. Mend it.") from error
    except yaml.reader.ReaderError as error:
        line = (text.decode(errors="replace") if isinstance(text, bytes) else text)[: error.position].count("\n") + 1
        if isinstance(text, bytes) and error.encoding != "unicode":  # the position counts bytes
            line = text[: error.position].count(b"\n") + 1
        raise KsentError(f"{origin} is not valid YAML at line {line}: {error.reason}. Save it as UTF-8.") from error


def read_bytes(path: str | Path) -> bytes:
    """A YAML file's bytes, up to just past the limit."""
    try:
        with Path(path).open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise KsentError(f"Cannot read {path} ({error.strerror}). Check the path.") from error


def read_yaml(path: str | Path) -> Any:
    """The value in a file of UTF-8 or UTF-16."""
    return parse_yaml(read_bytes(path), path)


def line_of(text: str | bytes, keys: Sequence[str | int]) -> int:
    """The line on which the value under these keys and list positions starts, in text that `parse_yaml` accepts."""
    node, line = yaml.compose(text, _Loader), 0
    for key in keys:
        if isinstance(node, yaml.MappingNode):
            start, node = next((pair for pair in node.value if pair[0].value == str(key)), (None, None))
        elif isinstance(node, yaml.SequenceNode) and isinstance(key, int) and key < len(node.value):
            start = node = node.value[key]
        else:
            break
        line = start.start_mark.line if start else line
    return line + 1
