"""A training run, from a recipe and data to a model folder."""

import logging
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors import SafetensorError

from hf_ksent.core.errors import KsentError
from hf_ksent.core.files import staged
from hf_ksent.corpora.nsmc import is_nsmc
from hf_ksent.training.averaging import start_shares, validation_logits
from hf_ksent.training.building import check_recipe
from hf_ksent.training.comparison import compare
from hf_ksent.training.corpus import Corpus, load_corpus, text_corpus
from hf_ksent.training.finishing import calibrate_and_score, describe_run, save
from hf_ksent.training.folds import Fold, choose_folds, without_fold
from hf_ksent.training.language_task import LanguageTask
from hf_ksent.training.preparation import Prepared, prepare
from hf_ksent.training.processes import is_main_process, mention_idle_gpus, on_main_process
from hf_ksent.training.rating_task import without_rating_outputs
from hf_ksent.training.recipe import Recipe, listed
from hf_ksent.training.stages import bilm_stage, init_stage, teacher_stages
from hf_ksent.training.trainer import RecipeTrainer
from hf_ksent.training.work_folder import check_output, has_progress, last_checkpoint, open_work_folder

logger = logging.getLogger(__name__)

FULL_DISK_BYTES = 1_000_000


def _with_trained_stages(recipe: Recipe, data: str | None, corpus: Corpus, work: Path) -> Recipe:
    """Train what `init` and the teachers name as recipes, and put their folders in place of the names."""
    folders = {}
    for stage in filter(None, [init_stage(recipe), *teacher_stages(recipe)]):
        folder = work / "init" / stage.name.replace("/", "-")
        if not on_main_process(folder.is_dir):
            logger.info(f"Training {stage.name} first.")
            train(stage, data, folder, resume=True)
        folders[stage.name] = str(folder)
    recipe = recipe.model_copy(update={"init": folders.get(recipe.init or "", recipe.init)}, deep=True)
    corpus.sources = {origin: source.model_copy() for origin, source in corpus.sources.items()}
    for section in (recipe.distill, *corpus.sources.values()):
        if section and section.teacher:
            names = [folders.get(name, name) for name in listed(section.teacher)]
            section.teacher = names if len(names) > 1 else names[0]
    return recipe


def _pretrained_bilm(recipe: Recipe, data: str | None, corpus: Corpus, work: Path) -> str | None:
    """The biLM that the recipe names, pretrained first if it names a recipe."""
    on_nsmc = data is not None and is_nsmc(data)
    if not (stage := bilm_stage(recipe, on_nsmc)):
        return None if recipe.init else recipe.bilm
    folder = work / "bilm"
    if not on_main_process(folder.is_dir):
        logger.info(f"Pretraining the biLM with {recipe.bilm} first.")
        # It must not read the classifier's validation texts, and without labels it would split a file another way.
        texts = None if on_nsmc else text_corpus(stage, corpus.all_texts)
        _train(stage, data, texts, folder, resume=True, overwrite=False)
    return str(folder)


def _fit(recipe: Recipe, prepared: Prepared, work: Path) -> dict[str, Any]:
    weight = recipe.training.language_task
    language_task = LanguageTask(prepared.model, prepared.bilm, weight) if weight and prepared.bilm else None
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
    if language_task:
        language_task.remove(prepared.model)
    if trainer.rating_loss:
        prepared.model.classifier = without_rating_outputs(prepared.model.classifier)
    return facts | ({"metrics": {"perplexity": trainer.state.best_metric}} if recipe.is_language_model else {})


def _score_fold(recipe: Recipe, run: Prepared, folder: Path, path: Path) -> None:
    with staged(path) as draft, draft.open("wb") as file:
        np.save(file, validation_logits(run, start_shares(recipe, run.validation.labels)))
    shutil.rmtree(folder)


def _cross_validate(recipe: Recipe, prepared: Prepared, work: Path) -> list[Fold]:
    """Train a copy of the starting model for each fold. A resumed run finds the logits of those that are done."""
    folds, chosen = [], choose_folds(prepared.train, len(prepared.validation), recipe.seed)
    for number, held_out in enumerate(chosen, start=1):
        folder, path = work / f"fold-{number}", work / f"fold-{number}.npy"
        if not on_main_process(path.exists):
            on_main_process(partial(logger.info, f"Cross-validating: fold {number} of {len(chosen)}."))
            run = without_fold(prepared, held_out)._replace(model=deepcopy(prepared.model))
            _fit(recipe, run, folder)
            on_main_process(partial(_score_fold, recipe, run, folder, path))
        logits = on_main_process(partial(np.load, path))
        folds.append(Fold(held_out, np.array(logits, ndmin=3)))  # an earlier release's file has no axis for the shares
    if folds and is_main_process():
        logger.info("Training the model itself.")
    return folds


def _finish(
    recipe: Recipe, prepared: Prepared, folds: list[Fold], record: dict[str, Any], work: Path, output: Path
) -> dict[str, Any]:
    finite = all(parameter.isfinite().all() for parameter in prepared.model.parameters())
    if not (finite and all(np.isfinite(fold.logits).all() for fold in folds)):
        shutil.rmtree(work)
        raise KsentError("Training diverged: the weights are not finite. Lower training.learning_rate.")
    if not recipe.is_language_model:
        record |= calibrate_and_score(prepared, recipe, folds)
        if recipe.init and not recipe.sources:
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


@contextmanager
def _guarding(work: Path) -> Iterator[None]:
    """A run that fails keeps its checkpoints, or leaves nothing if it has none."""
    try:
        yield
    except BaseException as error:
        # Each library that writes a checkpoint has its own error for a full disk, so ask the disk.
        writing = isinstance(error, OSError | RuntimeError | SafetensorError) and work.is_dir()
        full = writing and shutil.disk_usage(work).free < FULL_DISK_BYTES
        if is_main_process() and not has_progress(work):
            shutil.rmtree(work, ignore_errors=True)
        if full:
            raise KsentError(f"The disk of {work} is full. Make room, then pass `resume=True`.") from error
        raise


def _train(
    recipe: Recipe, data: str | None, given: Corpus | None, output: Path, resume: bool, overwrite: bool
) -> dict[str, Any]:
    check_recipe(recipe)
    output = output.resolve()
    work = output.with_name(f"{output.name}.checkpoints")
    on_main_process(lambda: check_output(work, output, resume, overwrite))
    corpus = given or on_main_process(lambda: load_corpus(recipe, data))  # before any stage, so bad data costs no time
    on_main_process(lambda: open_work_folder(work, recipe, data, corpus.digest(), resume))
    with _guarding(work):
        recipe = _with_trained_stages(recipe, data, corpus, work)
        bilm = _pretrained_bilm(recipe, data, corpus, work)
        with _without_denormals():
            prepared = on_main_process(lambda: prepare(recipe, corpus, bilm, work))
            folds = _cross_validate(recipe, prepared, work) if recipe.training.linear_path else []
            facts = _fit(recipe, prepared, work)
        record = describe_run(recipe, data, corpus, prepared.counts, bilm) | facts
        return on_main_process(lambda: _finish(recipe, prepared, folds, record, work, output))


def train(
    recipe: Recipe, data: str | None, output: Path, resume: bool = False, overwrite: bool = False
) -> dict[str, Any]:
    """Train, write the model to `output`, and return its training.json. Every process of a launch calls this.

    Until then the run lives in `<output>.checkpoints`, so `output` is never half-written. `data` may be None where
    the recipe lists its own sources.
    """
    mention_idle_gpus()
    return _train(recipe, data, None, output, resume, overwrite)
