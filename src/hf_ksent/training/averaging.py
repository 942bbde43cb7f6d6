"""Weights part of the way back to those that fine-tuning started from (Wortsman et al. 2022).

The two ends of a run lie in one valley of the loss, so a point between them often beats both.
"""

from copy import deepcopy

import numpy as np
import torch

from hf_ksent.evaluation.records import read_record
from hf_ksent.runtime.classifier import Classifier
from hf_ksent.runtime.locating import model_folder
from hf_ksent.torch_runtime.checkpoints import load_checkpoint
from hf_ksent.training.preparation import Prepared
from hf_ksent.training.recipe import Recipe

TRIED_SHARES, USUAL_SHARE = (0.0, 0.5, 0.75, 1.0), 0.5


def start_shares(recipe: Recipe, labels: list[str]) -> tuple[float, ...]:
    """The shares of the start to choose among. Only a run with a linear path holds out enough rows to choose."""
    if (share := recipe.training.average_with_init) != "auto":
        return (share,)
    known = read_record(model_folder(recipe.init) / "config.json").get("label2id") if recipe.init else None
    if recipe.is_language_model or set(known or ()) != set(labels):  # the start's head is not trained
        return (0.0,)
    return TRIED_SHARES if recipe.training.linear_path else (USUAL_SHARE,)


@torch.no_grad()
def average_with_start(prepared: Prepared, share: float) -> None:
    if share:
        start, _ = load_checkpoint(prepared.start_folder)
        for name, parameter in prepared.model.named_parameters():
            parameter.lerp_(start.get_parameter(name), share)


def validation_logits(prepared: Prepared, shares: tuple[float, ...]) -> np.ndarray:
    """(shares, validation rows, labels). The model stays as it is."""

    def logits(share: float) -> np.ndarray:
        averaged = prepared._replace(model=deepcopy(prepared.model))
        average_with_start(averaged, share)
        return Classifier.from_model(averaged.model, averaged.tokenizer).logits(averaged.validation.texts)

    return np.stack([logits(share) for share in shares])
