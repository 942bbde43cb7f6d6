"""Giving a trained network its linear path, and scoring the two together on rows that neither has seen."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import torch

from hf_ksent.core.labels import REGRESSION
from hf_ksent.corpora.examples import Examples
from hf_ksent.evaluation.baselines import svm_scores
from hf_ksent.training.averaging import average_with_start, start_shares, validation_logits
from hf_ksent.training.blending import Blend, fit_blend
from hf_ksent.training.comparison import outputs_before
from hf_ksent.training.folds import Fold
from hf_ksent.training.linear_fitting import COSTS, LinearModel, count_ngrams, fit_linear
from hf_ksent.training.preparation import Prepared
from hf_ksent.training.recipe import Recipe
from hf_ksent.training.trainer import validation_metrics

SPARE_ROWS = 1000  # with this many validation rows, the path gains nothing from learning them too


class Trial(NamedTuple):
    cost: float
    share: float  # of the starting model in the network
    path: LinearModel  # of the training rows alone
    blend: Blend
    logits: np.ndarray  # (held-out rows, labels)


@torch.no_grad()
def _attach(prepared: Prepared, linear: LinearModel, blend: Blend) -> None:
    """The blend is folded into the weights, so that every way of running the model gives its scores."""
    head = prepared.model.classifier
    head.weight.mul_(blend.network)
    head.bias.mul_(blend.network).add_(torch.from_numpy(blend.linear * linear.bias + blend.bias).float())
    if blend.linear:
        path = prepared.model.add_linear_path(linear.size)
        path.syllables.spell(prepared.tokenizer.tokens_by_id())
        path.fill(*map(torch.from_numpy, (linear.hashes.astype(np.int64), linear.idf, blend.linear * linear.weight)))


def _cross_validation(
    every: Examples, parts: list[tuple[np.ndarray, np.ndarray]], held: Examples, outputs: dict[str, np.ndarray]
) -> dict[str, Any]:
    if held.problem_type != REGRESSION:
        outputs["svm"] = np.concatenate([svm_scores(every.take(fit), every.take(out).texts) for fit, out in parts])
    scores = {name: validation_metrics(values, held.targets, held.problem_type) for name, values in outputs.items()}
    return {"rows": len(held), **scores}


def add_linear_path(prepared: Prepared, recipe: Recipe, folds: list[Fold]) -> tuple[np.ndarray, dict[str, Any]]:
    """Returns the validation rows' logits from before the path learnt those rows, and what the run records."""
    train, validation = prepared.train, prepared.validation
    targets = np.concatenate([train.targets, validation.targets])
    every = replace(train, texts=train.texts + validation.texts, targets=targets, ids=None)
    counts = count_ngrams(every.texts, prepared.tokenizer)
    # The rows that are fitted and the rows that are held out: first of the run itself, then of each fold.
    parts = [(np.arange(len(train)), np.arange(len(train), len(every)))]
    parts += [(np.flatnonzero(~fold.held_out), np.flatnonzero(fold.held_out)) for fold in folds]
    shares = start_shares(recipe, validation.labels)
    networks = np.concatenate([validation_logits(prepared, shares), *(fold.logits for fold in folds)], axis=1)
    held = every.take(np.concatenate([out for _, out in parts]))

    def trials(cost: float) -> Iterator[Trial]:
        fitted = [fit_linear(counts[fit], every.take(fit), cost) for fit, _ in parts]
        linear = np.concatenate([model.logits(counts[out]) for model, (_, out) in zip(fitted, parts, strict=True)])
        for share, network in zip(shares, networks, strict=True):
            blend = fit_blend(network, linear, held, train, recipe.training.balance)
            yield Trial(cost, share, fitted[0], blend, blend.logits(network, linear))

    tried = (trial for cost in COSTS for trial in trials(cost))
    cost, share, path, blend, logits = min(tried, key=lambda trial: trial.blend.misfit)
    average_with_start(prepared, share)

    own_split = not (recipe.data.validation_data or recipe.sources)
    refit = recipe.training.refit and own_split and len(validation) < SPARE_ROWS and blend.linear > 0
    _attach(prepared, fit_linear(counts, every, cost) if refit else path, blend)
    weights = {"network": float(blend.network), "linear": float(blend.linear)}
    record = {
        "temperature": 1 / weights["network"],
        "linear_path": {"weights": weights, "cost": cost, "share_of_init": share, "learnt_validation": bool(refit)},
    }
    if folds:
        before = outputs_before(recipe.init, held) if recipe.init else {}
        record["cross_validation"] = _cross_validation(every, parts, held, before | {"after": logits})
    return logits[: len(validation)], record
