"""A training run, from a recipe and data to a model folder."""

import json
import logging
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
import torch

from hf_ksent.core.bundled import BUNDLED_MODELS
from hf_ksent.core.errors import KsentError
from hf_ksent.corpora.nsmc import is_nsmc
from hf_ksent.evaluation.records import read_record
from hf_ksent.training.building import check_recipe
from hf_ksent.training.comparison import compare
from hf_ksent.training.corpus import load_corpus
from hf_ksent.training.degrees import drop_degree_outputs
from hf_ksent.training.finishing import average_with_start, calibrate_and_score, describe_run, save
from hf_ksent.training.preparation import Prepared, prepare
from hf_ksent.training.processes import is_main_process, on_main_process
from hf_ksent.training.recipe import Recipe, load_recipe, recipe_names
from hf_ksent.training.trainer import RecipeTrainer, last_checkpoint

logger = logging.getLogger(__name__)


def _open_work_folder(work: Path, output: Path, run: dict[str, Any], resume: bool, overwrite: bool) -> None:
    if output.exists() and not output.is_dir():
        raise KsentError(f"{output} is a file. Give `output` a folder.")
    if (output / "config.json").exists() and not overwrite:
        if resume and _has_progress(work):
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
    run_file = work / "run.json"
    if _has_progress(work) and not (resume or overwrite):
        raise KsentError(
            f"{work} holds an unfinished run. Pass `resume=True` to go on with it, or `overwrite=True` to start again."
        )
    if resume and _has_progress(work):
        if read_record(run_file) != run:
            raise KsentError(
                f"{work} has another recipe or other data. Repeat its command, or pass only `overwrite=True`."
            )
        return
    if run_file.exists():
        shutil.rmtree(work)
    try:
        work.mkdir(parents=True)
        run_file.write_text(json.dumps(run), encoding="utf-8")
    except OSError as error:
        raise KsentError(
            f"Cannot make {work} for the checkpoints ({error.strerror}). Choose another `output`."
        ) from error


def _has_progress(work: Path) -> bool:
    earlier_stages = [*work.glob("bilm*"), *work.glob("init/*")]
    return (work / "run.json").exists() and bool(last_checkpoint(work) or earlier_stages)


def _first_stage(recipe: Recipe, name: str) -> Recipe:
    """The recipe `name`, with the split, the model, the tokenizer and the biLM that `recipe` asks for."""
    # Each stage has its own mix of added rows, unless the written reviews are turned off.
    own_mix = {"raw_per_rating", "other_domains"} if recipe.data.other_domains else {"raw_per_rating"}
    shared = recipe.model_dump(include={"model", "tokenizer", "bilm"}, exclude_unset=True)
    stage = load_recipe(name, [shared, {"data": recipe.data.model_dump(exclude=own_mix)}])
    if stage.is_language_model and not recipe.is_language_model:
        raise KsentError(f"{name} makes a language model, not a classifier. Pass bilm={name} to an ELMo recipe.")
    return stage


def _with_trained_init(recipe: Recipe, data: str, work: Path) -> Recipe:
    """An `init` that names a built-in recipe, and no model, is trained first."""
    name = recipe.init
    if not name or name in BUNDLED_MODELS or Path(name).is_dir() or name not in recipe_names():
        return recipe
    stage, folder = _first_stage(recipe, name), work / "init" / name.replace("/", "-")
    if not on_main_process(folder.is_dir):
        logger.info(f"Training {name} first.")
        train(stage, data, folder, resume=True)
    return recipe.model_copy(update={"init": str(folder)})


def _write_training_texts(recipe: Recipe, data: str, path: Path) -> str:
    pd.DataFrame({"text": load_corpus(recipe, data).train.texts}).to_parquet(path, index=False)
    return str(path)


def _pretrained_bilm(recipe: Recipe, data: str, work: Path) -> str | None:
    """The biLM that the recipe names, pretrained first if it names a recipe."""
    name = None if recipe.init else recipe.bilm
    if not name or name in BUNDLED_MODELS or not (name in recipe_names() or Path(name).is_file()):
        return name
    folder = work / "bilm"
    if not on_main_process(folder.is_dir):
        logger.info(f"Pretraining the biLM with {name} first.")
        # The biLM must not read the classifier's validation texts.
        if is_nsmc(data):  # the same split, but all of raw/
            texts, shared = data, recipe.data.model_dump(exclude={"raw_per_rating", "other_domains"})
        else:  # a language model reads no labels, so it would split the file another way
            texts = on_main_process(lambda: _write_training_texts(recipe, data, work / "training-texts.parquet"))
            shared = {"raw": False, "text_column": "text"}
        train(load_recipe(name, [{"data": shared}]), texts, folder, resume=True)
    return str(folder)


def _fit(recipe: Recipe, prepared: Prepared, work: Path) -> dict[str, Any]:
    trainer = RecipeTrainer(prepared.model, recipe, prepared.rows, prepared.validation_rows, work)
    checkpoint = on_main_process(lambda: last_checkpoint(work))
    if checkpoint:
        logger.info(f"Resuming from {checkpoint}.")
    started = time.monotonic()
    trainer.train(resume_from_checkpoint=checkpoint)
    facts = {
        "world_size": trainer.args.world_size,
        "steps": trainer.state.global_step,
        "seconds": round(time.monotonic() - started),
        "precision": trainer.accelerator.mixed_precision.replace("no", "fp32"),
    }
    trainer.accelerator.unwrap_model(prepared.model, keep_fp32_wrapper=False).cpu().eval()
    if trainer.degree_loss:
        drop_degree_outputs(prepared.model.classifier)
    return facts | ({"metrics": {"perplexity": trainer.state.best_metric}} if recipe.is_language_model else {})


def _finish(recipe: Recipe, prepared: Prepared, record: dict[str, Any], work: Path, output: Path) -> dict[str, Any]:
    if not all(parameter.isfinite().all() for parameter in prepared.model.parameters()):
        shutil.rmtree(work)
        raise KsentError("Training diverged: the weights are not finite. Lower training.learning_rate.")
    if recipe.training.keep_start:
        average_with_start(prepared, recipe.training.keep_start)
    if not recipe.is_language_model:
        record |= calibrate_and_score(prepared, recipe)
        if recipe.init:
            record["compared"] = compare(recipe.init, prepared.train, prepared.validation)
    finished = work / "finished"
    save(prepared, record, recipe.training.storage == "fp16", finished)
    if output.is_dir():  # keep whatever else the user has there, but not the old model's scores
        (output / "evaluation.json").unlink(missing_ok=True)
        for file in finished.iterdir():
            shutil.move(file, output / file.name)
    else:
        finished.rename(output)
    shutil.rmtree(work)
    return record


@contextmanager
def _without_denormals() -> Iterator[None]:
    """Gradients fade over a long text, and a CPU is many times slower on numbers that small.

    torch's threads take the setting when they start, so it must come before the first tensor operation.
    """
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)


def train(recipe: Recipe, data: str, output: Path, resume: bool = False, overwrite: bool = False) -> dict[str, Any]:
    """Train, write the model to `output`, and return its training.json. Every process of a launch calls this.

    Until then the run lives in `<output>.checkpoints`, so `output` is never half-written.
    """
    check_recipe(recipe)
    output = output.resolve()
    work = output.with_name(f"{output.name}.checkpoints")
    run = {"recipe": recipe.model_dump(mode="json"), "data": data}
    on_main_process(lambda: _open_work_folder(work, output, run, resume, overwrite))
    try:
        recipe = _with_trained_init(recipe, data, work)
        bilm = _pretrained_bilm(recipe, data, work)
        with _without_denormals():
            prepared = on_main_process(lambda: prepare(recipe, data, bilm, work))
            facts = _fit(recipe, prepared, work)
    except BaseException:
        if is_main_process() and not _has_progress(work):
            shutil.rmtree(work, ignore_errors=True)
        raise
    return on_main_process(
        lambda: _finish(recipe, prepared, describe_run(recipe, data, prepared.counts, bilm) | facts, work, output)
    )
