"""A training run, from a recipe and data to a model folder."""

import json
import logging
import shutil
import time
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import set_seed

from hf_ksent.files import staged
from hf_ksent.training.batches import Rows
from hf_ksent.training.building import build, check_recipe
from hf_ksent.training.corpus import load_corpus
from hf_ksent.training.recipe import Recipe
from hf_ksent.training.trainer import RecipeTrainer, last_checkpoint

logger = logging.getLogger(__name__)


def train(recipe: Recipe, data: str, output: Path, resume: bool = False, overwrite: bool = False) -> dict[str, Any]:
    check_recipe(recipe)
    work = output.with_name(output.name + ".checkpoints")
    set_seed(recipe.seed)
    corpus = load_corpus(recipe, data)
    model, tokenizer = build(recipe, corpus)
    from hf_ksent.training.vectors import fill_embeddings, vectors_for_tokens

    t = tokenizer.tokens_by_id()
    table = model.encoder.bilm.token_table
    fill_embeddings(
        table,
        t,
        vectors_for_tokens(tokenizer.token_ids(corpus.all_texts), t, table.embedding_dim, recipe.vectors, recipe.seed),
    )
    rows = Rows(corpus.texts, corpus.targets, tokenizer)
    texts = sorted(corpus.validation.texts, key=len)
    validation = Rows(texts, np.zeros((len(texts), 0)), tokenizer)
    model.prior.fill(torch.from_numpy(np.bincount(np.concatenate(rows.ids), minlength=len(tokenizer))))
    logger.info(f"{len(rows)} rows {rows.lengths.sum()} tokens")
    trainer = RecipeTrainer(model, recipe, rows, validation, work)
    started = time.monotonic()
    trainer.train(resume_from_checkpoint=last_checkpoint(work) if resume else None)
    seconds = time.monotonic() - started
    record = {
        "recipe": recipe.model_dump(),
        "data": {"name": "nsmc", "rows": corpus.counts | {"validation": len(texts)}},
        "seconds": round(seconds),
        "steps": trainer.state.global_step,
        "metrics": {"perplexity": trainer.evaluate()["eval_perplexity"]},
    }
    print(record)
    with staged(output) as draft:
        model.save_pretrained(draft)
        tokenizer.save_pretrained(draft)
        (draft / "training.json").write_text(json.dumps(record, indent=2))
    return record
