"""Training and scoring each run once. A table names its runs, so it can also be filled from their records alone."""

import hashlib
import json
import logging
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import numpy as np
from benchmarks.provenance import bundled_folder, content_digest, weights

import hf_ksent
from hf_ksent.core.bundled import BUNDLED_MODELS
from hf_ksent.corpora.examples import Examples
from hf_ksent.corpora.sources import load_examples
from hf_ksent.evaluation.measuring import evaluate_model
from hf_ksent.evaluation.records import read_record, save_evaluation
from hf_ksent.training.recipe import load_recipe
from hf_ksent.training.run import train
from reproduction.records import Records, Row

logger = logging.getLogger("hf_ksent.reproduce")

DOWNLOADED = ("nsmc", "imdb")
NOT_RUN = "not run"
COST_FILE = "cost.json"
FIGURES = ("rows", "accuracy", "macro_f1")


@dataclass(frozen=True)
class Data:
    """What a run learns from and is scored on, as paths in the data folder. A subclass takes a part of them."""

    train: str
    test: str

    def training_file(self, experiments: "Experiments") -> str:
        return experiments.path(self.train)

    def test_rows(self, experiments: "Experiments") -> Examples:
        return load_examples(experiments.path(self.test), "test")


NSMC = Data("nsmc", "nsmc")


@dataclass(frozen=True)
class Run:
    name: str
    recipe: str
    data: Data
    settings: Sequence[str] = ()  # changes to the recipe that define the run
    short: Sequence[str] = ()  # those that fit it to two cores, unless the experiments are `full`
    files: dict[str, str] = field(default_factory=dict)  # recipe keys that name a path in the data folder
    bilm: "Run | Path | None" = None
    seed: int = 0

    def seeded(self, seed: int) -> Self:
        return replace(self, name=f"{self.name}-seed{seed}", seed=seed)


@dataclass
class Experiments:
    """Without a data folder nothing runs, and every figure comes from `records`."""

    records: Records
    data_folder: Path | None = None
    folder: Path = Path()
    full: bool = False
    seeds: Sequence[int] | None = None  # by default each table has its own
    bilm_folder: Path | None = None
    publishing: bool = False

    def path(self, name: str) -> str:
        """`name` is a path in the data folder, which a set's name and a colon may come before."""
        kind, colon, relative = name.rpartition(":")
        path = self.data_folder / relative
        if not path.exists() and name not in DOWNLOADED:
            raise hf_ksent.KsentError(f"{path} is missing. docs/papers.md says where to get it.")
        return f"{kind}{colon}{path}" if path.exists() else name

    def _digests(self, data: Sequence[str]) -> dict[str, str]:
        paths = {name: Path(self.path(name.rpartition(":")[2])) for name in data}
        return {name: content_digest(path) if path.exists() else "downloaded" for name, path in paths.items()}

    def remember(self, name: str, inputs: Row, data: Sequence[str], measure: Callable[[], Row]) -> Row:
        if self.data_folder is None:
            return self.records.published(name, inputs)
        return self.records.remember(name, inputs, self._digests(data), measure)

    def evaluation(
        self, model: str, key: str, data: Sequence[str], measure: Callable[[], Row], **inputs: object
    ) -> Row:
        """An entry of a bundled model's evaluation.json, which is its record and which its card is written from."""
        if self.data_folder is None:
            if key not in (entries := read_record(bundled_folder(model) / "evaluation.json")):
                raise hf_ksent.KsentError(f"{model} has no figures for {key}. Run scripts/reproduce.py with --publish.")
            return entries[key]
        kept, name = Records(self.folder / "evaluations"), "-".join([model, key, *inputs])
        entry = kept.remember(name, inputs | weights(model), self._digests(data), measure)
        if self.publishing:
            save_evaluation(bundled_folder(model), key, entry)
        return entry

    def _overrides(self, run: Run) -> list[str]:
        return [*run.settings, *([] if self.full else run.short), f"seed={run.seed}"]

    def inputs(self, run: Run | Path) -> Row:
        """All that a run's model depends on but the bytes of its data. A folder stands for a model that is given."""
        if isinstance(run, Path):
            return {"folder": content_digest(run)}
        recipe = load_recipe(run.recipe, self._overrides(run))
        inputs = {"recipe": recipe.model_dump(exclude_defaults=True), "seed": run.seed, "rows": repr(run.data)}
        if run.bilm:
            inputs["bilm"] = self.inputs(run.bilm)
        return inputs | run.files | (weights(recipe.init) if recipe.init in BUNDLED_MODELS else {})

    def _data(self, run: Run) -> list[str]:
        return [run.data.train, run.data.test, *run.files.values()]

    def model_folder(self, name: str, inputs: Row, data: Sequence[str]) -> Path:
        """Other inputs or other data give another folder."""
        identity = json.dumps([inputs, self._digests(data)], sort_keys=True)
        return self.folder / f"{name}-{hashlib.sha256(identity.encode()).hexdigest()[:8]}"

    def model(self, run: Run | Path) -> Path:
        """The folder of a run's model, which is trained unless one was from the same recipe and data."""
        if isinstance(run, Path):
            return run
        output = self.model_folder(run.name, self.inputs(run), self._data(run))
        if not output.exists():
            paths = {key: self.path(name) for key, name in run.files.items()}
            paths |= {"bilm": str(self.model(run.bilm))} if run.bilm else {}
            overrides = [*self._overrides(run), *(f"{key}={json.dumps(path)}" for key, path in paths.items())]
            logger.info(f"{run.name}: {run.recipe} {' '.join(overrides)}")
            data, started = run.data.training_file(self), time.process_time()
            train(load_recipe(run.recipe, overrides), data, output, resume=True)
            (output / COST_FILE).write_text(json.dumps({"cpu_seconds": round(time.process_time() - started)}))
        return output

    def measure(self, name: str, run: Run, measure: Callable[[Path], Row], **inputs: object) -> Row:
        """What `measure` says of a run's model."""
        return self.remember(name, self.inputs(run) | inputs, self._data(run), lambda: measure(self.model(run)))

    def score(self, run: Run) -> Row:
        def measure(model: Path) -> Row:
            scores = evaluate_model(hf_ksent.load(model), run.data.test_rows(self))
            return {key: scores[key] for key in FIGURES} | training_facts(model)

        return self.measure(run.name, run, measure)

    def each_seed(self, run: Run, prefix: str = "") -> list[Run]:
        """When records are replayed, only the seeds that have one. `prefix` starts the name of a measure's record."""
        runs = [run.seeded(seed) for seed in self.seeds or [0]]
        return [run for run in runs if self.data_folder or prefix + run.name in self.records]

    def scores(self, run: Run) -> list[Row]:
        return [self.score(seeded) for seeded in self.each_seed(run)]


def training_facts(model: Path) -> Row:
    record = read_record(model / "training.json")
    rows = sum(count for origin, count in record["data"]["rows"].items() if origin != "validation")
    return {
        "validation": record["metrics"],
        "vocabulary": read_record(model / "config.json")["vocab_size"],
        "training_rows": rows,
        "epochs": record["steps"] * record["recipe"]["training"]["batch_size"] / rows,
        **read_record(model / COST_FILE),  # of the whole run on all threads, or of its end if it was resumed
    }


def mean(runs: Sequence[Row], key: str) -> float:
    return float(np.mean([run[key] for run in runs]))


def percent(share: float, digits: int = 1) -> str:
    return f"{100 * share:.{digits}f}"


def spread(shares: Sequence[float]) -> str:
    """What follows a mean: the standard deviation, if there are several runs."""
    return f" ± {percent(np.std(shares, ddof=1))}" if len(shares) > 1 else ""


def outcome(runs: Sequence[Row], paper: float | None = None) -> Row:
    """The columns that end most tables: means over the runs."""
    published = {"Paper": f"{paper:.1f}"} if paper else {}
    if not runs:
        return published | {"Ours": NOT_RUN}
    return published | {
        "Ours": percent(mean(runs, "accuracy")) + spread([run["accuracy"] for run in runs]),
        "Epochs": f"{mean(runs, 'epochs'):.1f}",
        "CPU minutes": f"{mean(runs, 'cpu_seconds') / 60:.1f}",
    }
