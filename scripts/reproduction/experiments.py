"""Training and scoring each run once, and keeping the result."""

import json
import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import hf_ksent
from hf_ksent.core.files import staged
from hf_ksent.corpora.examples import Examples
from hf_ksent.corpora.sources import load_examples
from hf_ksent.evaluation.measuring import evaluate_model
from hf_ksent.evaluation.records import read_record
from hf_ksent.tables.labels import LabelOptions
from hf_ksent.training.recipe import load_recipe
from hf_ksent.training.run import train

logger = logging.getLogger("hf_ksent.reproduce")

Row = dict[str, Any]
QUICK_TEST_ROWS = 5000
QUICK_BILM = ["data.raw=false", "data.validation=0.005", "model.hidden_size=128", "model.lstm_size=128"]


@dataclass
class Experiments:
    data_folder: Path
    folder: Path
    full: bool
    bilm_folder: str | None

    def data(self, name: str) -> str:
        """A path in the data folder. NSMC and IMDB are downloaded when they are not there."""
        path = self.data_folder / name
        if not path.exists() and name not in ("nsmc", "imdb"):
            raise hf_ksent.KsentError(f"{path} is missing. docs/papers.md says where to get it.")
        return str(path) if path.exists() else name

    def remember(self, name: str, measure: Callable[[], Row]) -> Row:
        path = self.folder / f"{name}.json"
        if not path.exists():
            with staged(path) as draft:
                draft.write_text(json.dumps(measure(), ensure_ascii=False), encoding="utf-8")
        return read_record(path)

    def train(self, name: str, recipe: str, data: str, settings: Sequence[str] = (), quick: Sequence[str] = ()) -> Path:
        """`settings` define the run, and `quick` cuts it down unless the experiments are `full`."""
        output = self.folder / name
        if not output.exists():
            overrides = [*settings, *([] if self.full else quick)]
            logger.info(f"{name}: {recipe} {' '.join(overrides)}")
            train(load_recipe(recipe, overrides), data, output, resume=True)
        return output

    def bilm(self) -> str:
        return self.bilm_folder or str(self.train("bilm", "ksent-bilm", self.data("nsmc"), quick=QUICK_BILM))

    def test_rows(self, data: str, options: LabelOptions | None = None) -> Examples:
        """The test split, or in a quick run a seeded sample of a large one."""
        test = load_examples(data, "test", options)
        return test if self.full or len(test) <= QUICK_TEST_ROWS else test.split(QUICK_TEST_ROWS / len(test), 0)[1]

    def score(self, model: Path, data: str, options: LabelOptions | None = None) -> Row:
        return self.remember(model.name, lambda: evaluate_model(hf_ksent.load(model), self.test_rows(data, options)))

    def outcome(self, model: Path, data: str) -> Row:
        """The columns that end most tables."""
        return {"Accuracy": percent(self.score(model, data)["accuracy"]), "Budget": budget(model)}


def percent(share: float) -> str:
    return f"{100 * share:.1f}"


def budget(*models: Path) -> str:
    """What a run used, or the mean of several."""
    records = [read_record(model / "training.json") for model in models]
    rows = sum(record["data"]["rows"]["train"] for record in records) / len(records)
    seen = sum(record["steps"] * record["recipe"]["training"]["batch_size"] for record in records) / len(records)
    seconds = sum(record["seconds"] for record in records) / len(records)
    return f"{rows:,.0f} rows × {seen / rows:.1f} epochs, {seconds:.0f} s"


def markdown(rows: list[Row]) -> str:
    columns = list(dict.fromkeys(column for row in rows for column in row))
    lines = [columns, ["---"] * len(columns), *([str(row.get(column, "")) for column in columns] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
