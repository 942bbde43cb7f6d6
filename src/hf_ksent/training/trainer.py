"""transformers' Trainer, set up from a recipe."""

import logging
import math
import sys
from pathlib import Path
from typing import Any

import numpy as np
import torch
from sklearn.metrics import f1_score
from torch import Tensor, nn
from torch.nn import functional as F
from transformers import (
    EarlyStoppingCallback,
    EvalPrediction,
    PrinterCallback,
    ProgressCallback,
    Trainer,
    TrainerCallback,
)

from hf_ksent.core.errors import KsentError
from hf_ksent.core.labels import MULTI_LABEL, REGRESSION, SENTIMENTS, SINGLE_LABEL
from hf_ksent.evaluation.calibration import fit_temperature
from hf_ksent.modeling.base import KsentPreTrainedModel, classification_loss
from hf_ksent.training.adversarial import adversarial_step
from hf_ksent.training.batches import EpochOrder, Rows, collate
from hf_ksent.training.optimizers import build_optimizer, build_schedule
from hf_ksent.training.precision import choose_precision
from hf_ksent.training.processes import OneDeviceArguments, process_arguments, world_size
from hf_ksent.training.rating_task import CUTS, RatingLoss, with_rating_outputs
from hf_ksent.training.recipe import Recipe

logger = logging.getLogger(__name__)

MIN_STEPS_BETWEEN_CHECKS, MIN_STEPS_BETWEEN_REPORTS = 10, 100  # the latter where a check decides nothing
MAX_SURPRISAL = 700.0  # a diverging run's is more than `exp` can take
REPORTED = ("perplexity", "accuracy", "macro_f1", "log_loss", "mse")


def label_weights(targets: np.ndarray, problem_type: str, balance: float) -> Tensor | None:
    """Rare labels weigh more: not at all at `balance` 0, and in inverse proportion at 1."""
    if not balance or problem_type == REGRESSION or not targets.size:
        return None
    shares = targets.mean(axis=0).clip(min=1 / len(targets))
    if problem_type == MULTI_LABEL:
        return torch.tensor(((1 - shares).clip(min=1 / len(targets)) / shares) ** balance)
    weights = shares**-balance
    return torch.tensor(weights / (weights @ shares))


def validation_metrics(outputs: np.ndarray, targets: np.ndarray | None, problem_type: str) -> dict[str, float]:
    if targets is None or not len(targets):  # a language model's (texts, 2): surprisal and the number of predictions
        return {"perplexity": math.exp(min(outputs[:, 0].sum() / max(outputs[:, 1].sum(), 1), MAX_SURPRISAL))}
    if problem_type == REGRESSION:
        return {"mse": float(np.mean((outputs - targets) ** 2))}
    predicted = outputs > 0 if problem_type == MULTI_LABEL else outputs.argmax(axis=1)
    macro_f1 = f1_score(targets, predicted, average="macro", zero_division=0)
    return {"accuracy": float(np.mean(predicted == targets)), "macro_f1": float(macro_f1)}


def _has_ordered_classes(config: Any) -> bool:
    labels = list(config.id2label.values())
    return config.problem_type == SINGLE_LABEL and (len(labels) == 2 or labels == SENTIMENTS)


class QuietProgress(ProgressCallback):
    """The progress bar, without a dictionary printed at each log."""

    def on_prediction_step(self, *args: Any, **kwargs: Any) -> None:
        pass

    def on_log(self, *args: Any, **kwargs: Any) -> None:
        pass


class ReportValidation(TrainerCallback):
    def on_evaluate(self, args: Any, state: Any, control: Any, metrics: dict[str, float], **_: Any) -> None:
        names = [name for name in REPORTED if f"eval_{name}" in metrics]
        scores = ", ".join(f"{name} {metrics[f'eval_{name}']:.4f}" for name in names)
        if state.is_world_process_zero:
            logger.info(f"Step {state.global_step} of {state.max_steps}, on validation: {scores}")


class RecipeTrainer(Trainer):
    """`training.batch_size` is the global batch, so a recipe means the same on any number of processes."""

    def __init__(self, model: KsentPreTrainedModel, recipe: Recipe, rows: Rows, validation: Rows, folder: Path) -> None:
        options, problem_type = recipe.training, model.config.problem_type
        processes = world_size()
        if options.batch_size % processes:
            raise KsentError(
                f"training.batch_size is {options.batch_size}, which {processes} processes cannot share equally. "
                f"Use a multiple of {processes}."
            )
        self.order = EpochOrder(rows.lengths, options.batch_size, options.group_by_length, recipe.seed)
        self.label_weights = label_weights(rows.targets, problem_type, options.balance)
        self.calibration = "none" if recipe.is_language_model or problem_type == REGRESSION else options.calibration
        self.push_size, self.rating_loss = options.adversarial, None
        if options.rating_task and _has_ordered_classes(model.config):
            self.rating_loss = RatingLoss(rows.targets)
            model.classifier = with_rating_outputs(model.classifier)
        elif options.rating_task:
            logger.warning("training.rating_task is not used: it needs two classes, or negative, neutral and positive.")
        steps_per_epoch = len(self.order) // options.batch_size
        steps = min(
            max(math.ceil(options.epochs * steps_per_epoch), options.min_steps), options.max_steps or sys.maxsize
        )
        selects = options.select_by != "last"
        fewest = MIN_STEPS_BETWEEN_CHECKS if selects else MIN_STEPS_BETWEEN_REPORTS
        check_every = min(max(steps_per_epoch // options.checks_per_epoch, fewest), steps)

        arguments = process_arguments()
        recurrent = any(isinstance(module, nn.RNNBase) for module in model.modules())
        precision = choose_precision(options, arguments["use_cpu"], recurrent)
        select_by: str = "log_loss" if options.select_by in ("loss", "last") else options.select_by
        select_by = "perplexity" if recipe.is_language_model else "mse" if problem_type == REGRESSION else select_by
        args = OneDeviceArguments(
            output_dir=str(folder),
            seed=recipe.seed,
            max_steps=steps,
            per_device_train_batch_size=options.batch_size // processes,
            per_device_eval_batch_size=options.batch_size,
            max_grad_norm=options.clip_norm,
            bf16=precision == "bf16",
            fp16=precision == "fp16",
            eval_strategy="steps",
            eval_steps=check_every,
            save_steps=check_every,
            logging_steps=check_every,
            save_total_limit=2,
            load_best_model_at_end=selects,
            metric_for_best_model=select_by,
            greater_is_better=select_by in ("accuracy", "macro_f1"),
            remove_unused_columns=False,
            dataloader_pin_memory=not arguments["use_cpu"],
            ddp_find_unused_parameters=False,
            ddp_broadcast_buffers=False,  # they never change, and gloo cannot send int16
            disable_tqdm=True,
            report_to="none",
            **arguments,
        )
        model.to(args.device)  # before the optimiser sees its parameters
        optimizer = build_optimizer(model, options)
        super().__init__(
            model,
            args,
            data_collator=collate,
            train_dataset=rows,
            eval_dataset=validation,
            optimizers=(optimizer, build_schedule(optimizer, options, steps, steps_per_epoch)),
            compute_metrics=self._metrics,
            callbacks=[
                *[EarlyStoppingCallback(options.patience)] * selects,
                ReportValidation(),
                *[QuietProgress()] * sys.stderr.isatty(),
            ],
        )
        self.remove_callback(PrinterCallback)
        self.args.restore_callback_states_from_checkpoint = True  # early stopping's count

    def _metrics(self, prediction: EvalPrediction) -> dict[str, float]:
        outputs, targets, problem_type = prediction.predictions, prediction.label_ids, self.model.config.problem_type
        if self.calibration != "none":  # judge a checkpoint as it would be saved
            temperature, bias = fit_temperature(outputs, targets, self.calibration == "temperature-and-bias")
            outputs = (outputs / temperature + bias).astype(np.float32)
        metrics = validation_metrics(outputs, targets, problem_type)
        if "accuracy" in metrics:  # Trainer's own loss is a mean of batches, and counts the rows that pad the last one
            metrics["log_loss"] = classification_loss(torch.tensor(outputs), torch.tensor(targets), problem_type).item()
        return metrics

    def _get_train_sampler(self, train_dataset: Rows | None = None) -> EpochOrder:
        return self.order

    def training_step(self, model: nn.Module, inputs: dict[str, Tensor], *args: Any, **kwargs: Any) -> Tensor:
        if not self.push_size:
            return super().training_step(model, inputs, *args, **kwargs)
        embeddings = self.model.embed(inputs["input_ids"]).requires_grad_()  # a frozen table gives it none
        embeddings.retain_grad()
        loss = super().training_step(model, inputs | {"inputs_embeds": embeddings}, *args, **kwargs)
        push = adversarial_step(embeddings, embeddings.grad, inputs["attention_mask"].bool(), self.push_size)
        pushed = self.model.embed(inputs["input_ids"]) + push
        super().training_step(model, inputs | {"inputs_embeds": pushed}, *args, **kwargs)  # the two gradients add up
        return loss

    def compute_loss(self, model: nn.Module, inputs: dict[str, Tensor], return_outputs: bool = False, **_: Any) -> Any:
        loss, outputs = self._main_loss(model, inputs)
        if model.training and (language_task := getattr(self.model, "language_task", None)):
            with self.accelerator.autocast():
                loss = loss + language_task(inputs["input_ids"], inputs["attention_mask"])
        return (loss, outputs) if return_outputs else loss

    def _main_loss(self, model: nn.Module, inputs: dict[str, Tensor]) -> tuple[Tensor, Any]:
        if self.rating_loss:
            logits, labels = model(**inputs | {"labels": None}).logits, inputs["labels"]
            classes = logits[:, : -len(CUTS)]
            loss = self.rating_loss(logits, labels) if model.training else F.cross_entropy(classes, labels)
            return loss, {"logits": classes}
        outputs = model(**inputs)
        loss = outputs.loss
        if self.label_weights is not None and model.training:
            weights = self.label_weights.to(loss)
            loss = classification_loss(outputs.logits, inputs["labels"], self.model.config.problem_type, weights)
        return loss, outputs
