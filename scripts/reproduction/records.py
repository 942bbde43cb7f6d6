"""What each run leaves behind: a small JSON file of all that it depended on, and of its figures."""

import json
import logging
import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from importlib.metadata import version
from pathlib import Path
from typing import Any

from benchmarks.provenance import processor

from hf_ksent.core.errors import KsentError
from hf_ksent.core.files import staged
from hf_ksent.evaluation.records import read_record

logger = logging.getLogger("hf_ksent.reproduce")

Row = dict[str, Any]


def as_stored(values: Row) -> Row:
    """JSON has no tuples, and only words as keys."""
    return json.loads(json.dumps(values))


@dataclass(frozen=True)
class Records:
    folder: Path

    def __contains__(self, name: str) -> bool:
        return (self.folder / f"{name}.json").exists()

    def published(self, name: str, inputs: Row) -> Row:
        """The figures of a record that is there already. The data need not be at hand."""
        record = read_record(self.folder / f"{name}.json")
        if record.get("inputs") != as_stored(inputs):
            fault = "is of another recipe or model" if record else "is missing"
            raise KsentError(f"{self.folder / name}.json {fault}. Run scripts/reproduce.py with --publish.")
        return record["figures"]

    def remember(self, name: str, inputs: Row, data: dict[str, str], measure: Callable[[], Row]) -> Row:
        """The figures that `measure` gives. It runs unless a record has the same inputs and digests of the data."""
        path, run = self.folder / f"{name}.json", as_stored({"inputs": inputs, "data": data})
        if any(read_record(path).get(key) != value for key, value in run.items()):
            if read_record(path).get("data", run["data"]) != run["data"]:
                logger.warning(f"{path} is of other data than yours, and will be replaced.")
            started = time.monotonic()
            run["figures"] = measure()
            run |= {"date": date.today().isoformat(), "seconds": round(time.monotonic() - started)}
            run["machine"] = {"processor": processor(), "cores": os.cpu_count(), "torch": version("torch")}
            with staged(path) as draft:
                lines = (f"  {json.dumps(key)}: {json.dumps(run[key], ensure_ascii=False)}" for key in run)
                draft.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
        return read_record(path)["figures"]
