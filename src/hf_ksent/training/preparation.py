"""All that comes before the first step: the rows, the tokenizer and the starting model."""

import logging
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from transformers import set_seed

from hf_ksent.core.errors import KsentError
from hf_ksent.core.files import staged
from hf_ksent.core.labels import SINGLE_LABEL
from hf_ksent.corpora.examples import Examples
from hf_ksent.modeling.base import KsentPreTrainedModel
from hf_ksent.runtime.scripts import FURTHER_SCRIPTS, written_scripts
from hf_ksent.tokenization.ksent_tokenizer import KsentTokenizer
from hf_ksent.torch_runtime.checkpoints import load_checkpoint
from hf_ksent.training.augmentation import Perturber, join_rows
from hf_ksent.training.batches import Rows
from hf_ksent.training.building import Start, build, require_splitter
from hf_ksent.training.corpus import Corpus
from hf_ksent.training.distillation import distill
from hf_ksent.training.pretrained_embeddings import start_from_vectors
from hf_ksent.training.recipe import Recipe

logger = logging.getLogger(__name__)


class Prepared(NamedTuple):
    model: KsentPreTrainedModel
    tokenizer: KsentTokenizer
    rows: Rows
    validation_rows: Rows
    train: Examples
    validation: Examples
    counts: dict[str, int]
    start_folder: Path
    bilm: str | None = None


def _add_taught_and_joined_rows(recipe: Recipe, corpus: Corpus) -> None:
    if recipe.distill:
        distill(corpus, recipe.distill)
    if recipe.augment.joined:
        if corpus.validation.problem_type != SINGLE_LABEL:
            raise KsentError("augment.joined needs one class for each row. Pass augment.joined=0.")
        count, labels = round(recipe.augment.joined * len(corpus.texts)), corpus.validation.labels
        neutral = labels.index("neutral") if "neutral" in labels else None
        corpus.add("joined", *join_rows(corpus.texts, corpus.targets, count, recipe.seed, neutral))


def _start(recipe: Recipe, corpus: Corpus, bilm: str | None, folder: Path) -> Start:
    """The starting model is kept in `folder`, so that a resumed run has the very same tokenizer."""
    if folder.is_dir():
        return load_checkpoint(folder, classifier_only=False)
    model, tokenizer = build(recipe, corpus, bilm)
    if not recipe.init:
        start_from_vectors(model, tokenizer, corpus, recipe)
    elif recipe.vectors:
        logger.info("The model that the run starts from has its own embeddings, so the recipe's vectors are not used.")
    if recipe.init:
        known = tokenizer.init_kwargs.get(FURTHER_SCRIPTS, ())
        tokenizer.init_kwargs[FURTHER_SCRIPTS] = sorted(written_scripts(corpus.all_texts).union(known))
    with staged(folder) as draft:
        model.save_pretrained(draft)
        tokenizer.save_pretrained(draft)
    return model, tokenizer


def prepare(recipe: Recipe, corpus: Corpus, bilm: str | None, work: Path) -> Prepared:
    perturber = Perturber(recipe.augment)
    if not recipe.is_language_model:
        _add_taught_and_joined_rows(recipe, corpus)
    set_seed(recipe.seed)
    start_folder = work / "start"
    model, tokenizer = _start(recipe, corpus, bilm, start_folder)
    require_splitter(tokenizer.kind)
    rows = Rows(corpus.texts, corpus.targets.astype(np.float32), tokenizer, perturber, recipe.seed)
    if recipe.is_language_model and not (recipe.init and model.prior.log_frequency.std() > 0):
        model.prior.fill(torch.from_numpy(np.bincount(np.concatenate(rows.ids), minlength=len(tokenizer))))

    validation = corpus.validation.take(np.argsort([len(text) for text in corpus.validation.texts], kind="stable"))
    targets = np.zeros((len(validation), 0)) if recipe.is_language_model else validation.targets
    counts = corpus.counts | {"validation": len(validation)}
    logger.info(
        f"Rows: {', '.join(f'{count:,} {origin}' for origin, count in counts.items())}. Tokens: {len(tokenizer):,}."
    )
    validation_rows = Rows(validation.texts, targets, tokenizer)
    return Prepared(model, tokenizer, rows, validation_rows, corpus.train, validation, counts, start_folder, bilm)
