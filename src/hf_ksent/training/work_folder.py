"""`<output>.checkpoints`, where a run lives until it is finished."""

import json
import os
import shutil
from pathlib import Path
from typing import Any

from hf_ksent.core.errors import KsentError
from hf_ksent.evaluation.records import read_record
from hf_ksent.training.recipe import Recipe

RUN_FILE = "run.json"


def last_checkpoint(folder: Path) -> str | None:
    """The newest checkpoint that was written to its end: Trainer writes its state file last."""
    for checkpoint in sorted(folder.glob("checkpoint-*"), key=lambda path: -int(path.name.split("-")[-1])):
        try:
            json.loads((checkpoint / "trainer_state.json").read_bytes())
        except (OSError, ValueError):
            continue
        return str(checkpoint)
    return None


def has_progress(work: Path) -> bool:
    earlier_stages = [*work.glob("bilm*"), *work.glob("init/*")]
    return (work / RUN_FILE).exists() and bool(last_checkpoint(work) or earlier_stages)


def check_output(work: Path, output: Path, resume: bool, overwrite: bool) -> None:
    if output.exists() and not output.is_dir():
        raise KsentError(f"{output} is a file. Give `output` a folder.")
    if (output / "config.json").exists() and not overwrite:
        if resume and has_progress(work):
            raise KsentError(
                f"The unfinished run would replace the model in {output}. Pass `resume=True` and `overwrite=True`."
            )
        if resume:
            raise KsentError(f"{output} holds a finished model, so there is nothing to resume. Use it as it is.")
        raise KsentError(f"{output} already holds a model. Choose another folder, or pass `overwrite=True`.")
    if any(output.glob("*.py")) and not (output / "config.json").exists():
        raise KsentError(f"{output} holds Python files, which the model's own could replace. Choose another folder.")
    if output.is_dir() and not os.access(output, os.W_OK):
        raise KsentError(f"Cannot write to {output}. Choose another `output`.")
    if has_progress(work) and not (resume or overwrite):
        raise KsentError(
            f"{work} holds an unfinished run. Pass `resume=True` to go on with it, or `overwrite=True` to start again."
        )


def _agrees(saved: Any, asked: Any) -> bool:
    """A run that an earlier release began says nothing of the keys that were added since."""
    if isinstance(saved, dict) and isinstance(asked, dict):
        return all(key in asked and _agrees(value, asked[key]) for key, value in saved.items())
    return saved == asked


def _check_same_run(work: Path, run: dict[str, Any]) -> None:
    saved = read_record(work / RUN_FILE)
    whole = "digest" in saved  # then a key that it lacks was added since, and had its default
    recipe = Recipe.model_validate(saved["recipe"]).model_dump(mode="json", exclude_unset=not whole)  # renames keys
    same_recipe = recipe == run["recipe"] if whole else _agrees(recipe, run["recipe"])
    if not same_recipe or saved["data"] != run["data"]:
        raise KsentError(f"{work} has another recipe or other data. Repeat its command, or pass only `overwrite=True`.")
    if saved.get("digest", run["digest"]) != run["digest"]:
        raise KsentError(
            f"The data has changed since the run in {work} began. Put it back, or pass only `overwrite=True`."
        )


def open_work_folder(work: Path, recipe: Recipe, data: str | None, digest: str, resume: bool) -> None:
    run = {"recipe": recipe.model_dump(mode="json"), "data": data, "digest": digest}
    if resume and has_progress(work):
        return _check_same_run(work, run)
    if (work / RUN_FILE).exists():
        shutil.rmtree(work)
    try:
        work.mkdir(parents=True)
        (work / RUN_FILE).write_text(json.dumps(run), encoding="utf-8")
    except OSError as error:
        raise KsentError(
            f"Cannot make {work} for the checkpoints ({error.strerror}). Choose another `output`."
        ) from error
