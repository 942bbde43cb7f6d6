"""Finding a recipe's YAML, and merging it with its parents and its overrides. `recipe` checks the result."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from hf_ksent.core.bundled import BUNDLED_MODELS
from hf_ksent.core.errors import KsentError, suggest
from hf_ksent.core.yaml_files import parse_yaml, read_bytes

RECIPES_FOLDER = Path(__file__).parent / "recipes"
PATH_KEYS = ("init", "bilm", "teacher", "text", "file", "thesaurus", "data", "validation_data")


def recipe_names() -> list[str]:
    return sorted(
        path.relative_to(RECIPES_FOLDER).with_suffix("").as_posix() for path in RECIPES_FOLDER.rglob("*.yaml")
    )


def merge(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    # Keys as strings, so that the 4 of a mapping in a file is the 4 of an override.
    merged = {str(key): value for key, value in base.items()}
    for key, value in zip(map(str, changes), changes.values(), strict=True):
        nested = isinstance(value, dict) and isinstance(merged.get(key), dict)
        merged[key] = merge(merged[key], value) if nested else value
    return merged


def change_paths(values: dict[str, Any], change: Callable[[str], str]) -> dict[str, Any]:
    """A recipe's values, with `change` applied to each one that may name a file or a folder."""

    def changed(key: str, value: Any) -> Any:
        if isinstance(value, dict) and key != "mapping":
            return change_paths(value, change)
        if isinstance(value, list):
            return [changed(key, each) for each in value]
        return change(value) if key in PATH_KEYS and isinstance(value, str) and value else value

    return {key: changed(key, value) for key, value in values.items()}


def _beside(recipe_file: Path, name: str) -> str:
    """A path in a recipe is looked for beside that recipe first. Built-in names and Hub ids stay as they are."""
    path = recipe_file.parent / name
    built_in = name in BUNDLED_MODELS or name in recipe_names()
    return str(path.resolve()) if not built_in and path.exists() else name


def _read(source: str, children: tuple[str, ...] = ()) -> tuple[dict[str, Any], list[str]]:
    """A recipe's values, and the names of the sources among them that a built-in recipe brought."""
    path = RECIPES_FOLDER / f"{source}.yaml" if source in recipe_names() else Path(source)
    if not path.is_file():
        raise KsentError(f"'{source}' is neither a built-in recipe nor a file. {suggest(source, recipe_names())}")
    if source in children:
        raise KsentError(f"The recipe {source} extends itself. Remove one of the 'extends' keys.")
    values = parse_yaml(read_bytes(path), source)
    if not isinstance(values, dict):
        raise KsentError(f"{source} is not a recipe: write 'key: value' lines, as in docs/recipes.md.")
    values = change_paths(values, lambda name: _beside(path, name))
    built_in = list(values.get("sources", ())) if source in recipe_names() else []
    parent = values.pop("extends", None)
    if parent is None:
        return values, built_in
    parent = str(parent) if parent in recipe_names() else str((path.parent / str(parent)).resolve())
    base, inherited = _read(parent, (*children, source))
    return merge(base, values), inherited + built_in


def _drop_teachers(values: dict[str, Any], built_in: list[str]) -> None:
    """`distill: null` also dismisses the teachers that a built-in recipe gave its sources."""
    sources = values.get("sources")
    if "distill" in values and values["distill"] is None and isinstance(sources, dict):
        for name in built_in:
            if isinstance(sources.get(name), dict):
                sources[name].pop("teacher", None)


def _parse_override(override: str) -> dict[str, Any]:
    key, equals, text = override.partition("=")
    if not equals:
        raise KsentError(f"'{override}' is not KEY=VALUE. Write it as in training.epochs=2.")
    if text.startswith("[") and "]" not in text:
        raise KsentError(f"The list in '{override}' does not end. If the shell split it at a space, quote all of it.")
    value = parse_yaml(text, f"The value of {key}")
    for part in reversed(key.strip().split(".")):
        value = {part: value}
    return value


def read_values(source: str, overrides: Sequence[str | dict[str, Any]]) -> tuple[dict[str, Any], list[str]]:
    """As `_read`, with the overrides applied."""
    values, built_in = _read(source)
    values["name"] = source if source in recipe_names() else Path(source).name
    for override in overrides:
        values = merge(values, _parse_override(override) if isinstance(override, str) else override)
    _drop_teachers(values, built_in)
    return values, built_in
