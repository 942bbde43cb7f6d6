"""What Trainer costs: the bundled TextCNN's recipe through it and through a bare PyTorch loop."""

import statistics
import tempfile
import time
from argparse import Namespace
from copy import deepcopy
from itertools import islice
from pathlib import Path
from typing import Any

from benchmarks.measuring import Row, Tables, in_fresh_process, progress
from hf_ksent.corpora.nsmc import load_nsmc

RECIPE = "ksent-textcnn"
WARM_UP_STEPS = 3
ROUNDS = 2  # the two take turns, so that a slow spell of the machine falls on both


def _through_trainer(trainer: Any) -> list[float]:
    """The clock at the end of each step. Validation and saving come after the last, and so are not timed."""
    from transformers import TrainerCallback

    clock: list[float] = []

    class Stopwatch(TrainerCallback):
        def on_step_end(self, *_: Any, **__: Any) -> None:
            clock.append(time.perf_counter())

    trainer.add_callback(Stopwatch())
    trainer.train()
    return clock


def _bare_loop(trainer: Any) -> list[float]:
    """The same batches, optimiser, schedule, clipping and precision, taken from a Trainer that never runs."""
    import torch

    model, args, size = trainer.model.train(), trainer.args, trainer.args.per_device_train_batch_size
    order, clock = iter(trainer.order), []
    for _ in range(args.max_steps):
        batch = trainer.data_collator([trainer.train_dataset[index] for index in islice(order, size)])
        with torch.autocast(args.device.type, torch.bfloat16, enabled=args.bf16):
            loss = model(**{name: tensor.to(args.device) for name, tensor in batch.items()}).loss
        loss.backward()
        if args.max_grad_norm:
            torch.nn.utils.clip_grad_norm_(model.parameters(), args.max_grad_norm)
        trainer.optimizer.step()
        trainer.lr_scheduler.step()
        trainer.optimizer.zero_grad()
        clock.append(time.perf_counter())
    return clock


def _compare(data: str, timed_steps: int) -> Row:
    from hf_ksent.registration import ARCHITECTURES
    from hf_ksent.tokenization.vocabularies import train_tokenizer
    from hf_ksent.training.batches import Rows
    from hf_ksent.training.recipe import load_recipe
    from hf_ksent.training.trainer import RecipeTrainer

    steps = WARM_UP_STEPS + timed_steps
    recipe = load_recipe(RECIPE, [{"training": {"max_steps": steps, "min_steps": steps, "checks_per_epoch": 1}}])
    size, train = recipe.training.batch_size, load_nsmc(data, "train")
    train = train.take([row % len(train) for row in range(steps * size)])
    tokenizer = train_tokenizer(train.texts, **recipe.tokenizer.model_dump(exclude={"new_tokens"}))
    rows, validation = (Rows(train.texts[:end], train.targets[:end], tokenizer) for end in (None, size))
    classes = ARCHITECTURES[str(recipe.architecture)]
    head = {"vocab_size": recipe.tokenizer.vocab_size, "problem_type": train.problem_type}
    model = classes.classifier(classes.config(**recipe.model, **head))

    speeds: dict[Any, list[float]] = {_through_trainer: [], _bare_loop: []}
    for loop in [*speeds] * ROUNDS:
        with tempfile.TemporaryDirectory() as folder:
            clock = loop(RecipeTrainer(deepcopy(model), recipe, rows, validation, Path(folder)))
        speeds[loop].append(timed_steps * size / (clock[-1] - clock[WARM_UP_STEPS - 1]))
    ours, bare = map(statistics.mean, speeds.values())
    figures = {"Trainer (examples/s)": ours, "Bare loop (examples/s)": bare, "Share (%)": 100 * ours / bare}
    return {"Recipe": RECIPE, "Batch": size, "Steps": timed_steps, **figures}


def run(options: Namespace) -> Tables:
    progress("Training through Trainer and through a bare loop")
    return {"Trainer against a bare loop": [in_fresh_process(_compare, options.data, options.steps)]}
