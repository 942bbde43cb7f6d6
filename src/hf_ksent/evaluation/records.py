"""The JSON files that a model folder keeps about itself."""

import json
from pathlib import Path
from typing import Any

from hf_ksent.core.errors import KsentError
from hf_ksent.core.files import staged


def read_record(path: Path) -> dict[str, Any]:
    """The file's object, or an empty one if there is no file."""
    try:
        record = json.loads(path.read_bytes())
    except FileNotFoundError:
        return {}
    except ValueError as error:
        raise KsentError(f"{path} is damaged ({error}). Mend or delete it.") from error
    if not isinstance(record, dict):
        raise KsentError(f"{path} is damaged: it holds no JSON object. Mend or delete it.")
    return record


def save_evaluation(folder: str | Path, name: str, entry: dict[str, Any]) -> Path:
    """Put `entry` under `name` in the folder's evaluation.json, and return that file.

    Parts measured earlier, such as the baselines, are kept if the model's answers have not changed since.
    """
    path = Path(folder) / "evaluation.json"
    record = read_record(path)
    earlier = record.get(name)
    unchanged = isinstance(earlier, dict) and all(earlier.get(k) == entry.get(k) for k in ("rows", "confusion", "mse"))
    record[name] = record[name] | entry if unchanged else entry
    with staged(path) as draft:
        draft.write_text(json.dumps(record, ensure_ascii=False, indent=2) + "\n", encoding="utf-8")
    return path
