"""All that comes after the last step: averaging, calibrating, scoring and saving the model."""

import json
import logging
import shutil
from importlib.metadata import version
from itertools import chain, count
from pathlib import Path, PurePath
from typing import Any

import numpy as np
import torch

from hf_ksent.core.bundled import BUNDLED_MODELS, pretrained_path
from hf_ksent.core.errors import KsentError
from hf_ksent.core.files import staged
from hf_ksent.core.labels import REGRESSION
from hf_ksent.corpora.bab2min import is_bab2min
from hf_ksent.corpora.nsmc import is_nsmc
from hf_ksent.evaluation.calibration import fit_temperature
from hf_ksent.evaluation.records import read_record
from hf_ksent.export.graph_files import complete_folder
from hf_ksent.runtime.classifier import Classifier
from hf_ksent.training.averaging import average_with_start, start_shares
from hf_ksent.training.corpus import Corpus
from hf_ksent.training.folds import Fold
from hf_ksent.training.linear_finishing import add_linear_path
from hf_ksent.training.preparation import Prepared
from hf_ksent.training.recipe import Recipe, listed
from hf_ksent.training.recipe_files import change_paths
from hf_ksent.training.trainer import validation_metrics

logger = logging.getLogger(__name__)

FEW_ROWS = 100
RECORD_FILE = "training.json"
LIBRARIES = ("hf_ksent", "torch", "transformers", "tokenizers", "accelerate")


def _calibrate(prepared: Prepared, recipe: Recipe) -> tuple[np.ndarray, dict[str, Any]]:
    """The temperature is folded into the head, so that every way of running the model gives calibrated scores."""
    model, validation, method = prepared.model, prepared.validation, recipe.training.calibration
    classifier = Classifier.from_model(model, prepared.tokenizer)
    temperature = 1.0
    if method != "none" and validation.problem_type != REGRESSION:
        if len(validation) < FEW_ROWS:
            logger.info(f"With only {len(validation)} validation rows, scores are rough and confidences are cautious.")
        named = recipe.training.calibrate_on
        rows = validation.take(np.flatnonzero(np.isin(validation.ids or [], named))) if named else validation
        temperature, bias = fit_temperature(
            classifier.logits(rows.texts), rows.targets, with_bias=method == "temperature-and-bias"
        )
        with torch.no_grad():
            model.classifier.weight.div_(temperature)
            model.classifier.bias.div_(temperature).add_(torch.from_numpy(bias).float())
    return classifier.logits(validation.texts), {"temperature": temperature}


def calibrate_and_score(prepared: Prepared, recipe: Recipe, folds: list[Fold]) -> dict[str, Any]:
    if recipe.training.linear_path:
        logits, record = add_linear_path(prepared, recipe, folds)
    else:
        average_with_start(prepared, *start_shares(recipe, prepared.validation.labels))
        logits, record = _calibrate(prepared, recipe)
    validation = prepared.validation
    origins = np.array(validation.ids)
    metrics = validation_metrics(logits, validation.targets, validation.problem_type)
    by_source = {
        name: {"rows": int(rows.sum())}
        | validation_metrics(logits[rows], validation.targets[rows], validation.problem_type)
        for name, rows in ((name, origins == name) for name in sorted(set(validation.ids or ())))
    }
    return record | {"metrics": metrics} | ({"by_source": by_source} if recipe.sources else {})


def _short_name(source: str) -> str:
    """A record gets published, so it holds no path of the machine that made it."""
    if is_bab2min(source):
        return source.partition(":")[0]
    if is_nsmc(source):
        return "nsmc"
    return Path(source).resolve().name if Path(source).exists() or PurePath(source).is_absolute() else source


def _lineage(source: str) -> dict[str, Any]:
    """What a model that this one builds on has itself seen, where its folder says."""
    path = Path(pretrained_path(source) if source in BUNDLED_MODELS else source) / RECORD_FILE
    try:
        record = read_record(path)
    except (KsentError, OSError):  # another model's damaged record must not cost a finished run
        record = {}
    return {"name": _short_name(source)} | {
        key: record[key] for key in ("data", "metrics", "built_on") if key in record
    }


def _describe_data(recipe: Recipe, data: str | None, corpus: Corpus, counts: dict[str, int]) -> dict[str, Any]:
    """`rows` counts repeats, and `sources` does not."""
    described: dict[str, Any] = {"name": _short_name(data) if data else "several sources", "rows": counts}
    if corpus.train.label_column:
        described["label_column"] = corpus.train.label_column
    if recipe.sources:
        described["sources"] = {
            origin: {"data": _short_name(source.data), "rows": corpus.distinct[origin], "weight": source.weight}
            for origin, source in corpus.sources.items()
        }
    return described


def _roles(recipe: Recipe, corpus: Corpus, bilm: str | None) -> dict[str, str]:
    """The models that a run builds on. Each teacher is named once, and one of some sources only with those."""
    roles = {role: name for role, name in {"init": recipe.init, "bilm": bilm}.items() if name}
    main = listed(recipe.distill.teacher) if recipe.distill else []
    scored = {origin: own for origin, own in corpus.sources.items() if own.unlabelled or own.teacher_weight != 0}
    taught = {origin: listed(source.teacher) for origin, source in scored.items()}
    for name in dict.fromkeys([*main, *chain(*taught.values())]):
        subject = "" if name in main else f" of {', '.join(origin for origin in taught if name in taught[origin])}"
        numbered = (f"teacher{f' {number}' * (number > 1)}{subject}" for number in count(1))
        roles[next(role for role in numbered if role not in roles)] = name
    return roles


def describe_run(
    recipe: Recipe, data: str | None, corpus: Corpus, counts: dict[str, int], bilm: str | None
) -> dict[str, Any]:
    return {
        "recipe": change_paths(recipe.model_dump(), _short_name),
        "data": _describe_data(recipe, data, corpus, counts),
        "built_on": {role: _lineage(source) for role, source in _roles(recipe, corpus, bilm).items()},
        "seed": recipe.seed,
        "versions": {library: version(library) for library in LIBRARIES},
    }


def save(prepared: Prepared, record: dict[str, Any], half: bool, folder: Path) -> None:
    """With `half` the tensors are stored in fp16, while config.json says float32: fp16 is slow on a CPU."""
    model = prepared.model
    weights = {name: t.half() if half and t.is_floating_point() else t for name, t in model.state_dict().items()}
    with staged(folder) as draft:
        model.save_pretrained(draft, state_dict=weights)
        prepared.tokenizer.save_pretrained(draft)
        shutil.copymode(draft / "config.json", draft / "model.safetensors")  # safetensors ignores the umask
        complete_folder(draft, prepared.validation.texts)
        (draft / RECORD_FILE).write_text(json.dumps(record, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")
