"""A pretrained multilingual encoder, cut down to Korean and fine-tuned into a folder that `distill.teacher` takes."""

import json
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from transformers import (
    AutoModelForSequenceClassification,
    AutoTokenizer,
    PreTrainedModel,
    PreTrainedTokenizerBase,
    Trainer,
    TrainingArguments,
    XLMRobertaTokenizer,
    set_seed,
)

from hf_ksent.core.files import staged
from hf_ksent.corpora.examples import Examples
from hf_ksent.training.batches import EpochOrder
from hf_ksent.training.precision import has_fast_bf16
from hf_ksent.training.work_folder import last_checkpoint

HANGUL = re.compile("[가-힣ㄱ-ㅣ\u1100-\u11ff]")
CHECKPOINTS = 10


@dataclass(frozen=True)
class Encoder:
    name: str = "FacebookAI/xlm-roberta-base"  # MIT licence; any model with its tokenizer will do
    epochs: float = 1
    batch_size: int = 96
    learning_rate: float = 5e-5
    max_length: int = 128
    seed: int = 0


def cut_vocabulary(
    model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, texts: list[str]
) -> PreTrainedTokenizerBase:
    """Keep only the pieces with Hangul and those of `texts`, which therefore split and score as before.

    Two thirds of XLM-R's weights are a table for a hundred languages, and AdamW would rewrite it at every step.
    """
    pieces = json.loads(tokenizer.backend_tokenizer.to_str())["model"]["vocab"]  # [piece, log probability]
    used = {
        *tokenizer.all_special_ids,
        *(piece for ids in tokenizer(texts, verbose=False)["input_ids"] for piece in ids),
    }
    kept = [index for index, (piece, _) in enumerate(pieces) if index in used or HANGUL.search(piece)]
    table = model.get_input_embeddings().weight.detach()[kept]  # (kept, hidden)
    model.resize_token_embeddings(len(kept)).weight.data.copy_(table)
    cut = XLMRobertaTokenizer([tuple(pieces[index]) for index in kept], model_max_length=tokenizer.model_max_length)
    cut.backend_tokenizer.normalizer = tokenizer.backend_tokenizer.normalizer
    return cut


class Repeated(list):
    """`EpochOrder` counts on from one epoch to the next."""

    def __getitem__(self, index: int) -> dict:
        return super().__getitem__(index % len(self))


class GroupingTrainer(Trainer):
    """Trainer's own grouping by length leaves the batches in order of length. Ours shuffles them."""

    def _get_train_sampler(self, train_dataset: object = None) -> EpochOrder:
        lengths = np.array([len(row["input_ids"]) for row in self.train_dataset])
        return EpochOrder(lengths, self.args.train_batch_size, group_by_length=True, seed=self.args.seed)


def fine_tune(encoder: Encoder, train: Examples, output: Path) -> None:
    """An interrupted run resumes."""
    set_seed(encoder.seed)
    work, on_cpu = output.with_name(f"{output.name}.checkpoints"), not torch.cuda.is_available()
    model = AutoModelForSequenceClassification.from_pretrained(
        encoder.name,
        id2label=dict(enumerate(train.labels)),
        hidden_dropout_prob=0.0,  # one pass cannot overfit, and the masks are slow on a CPU
        attention_probs_dropout_prob=0.0,
        attn_implementation="eager" if on_cpu else None,  # the fused kernel's backward pass is slow on short texts
    )
    tokenizer = AutoTokenizer.from_pretrained(encoder.name, model_max_length=encoder.max_length)
    tokenizer = cut_vocabulary(model, tokenizer, train.texts)
    ids = tokenizer(train.texts, truncation=True)["input_ids"]
    rows = [{"input_ids": row, "label": int(label)} for row, label in zip(ids, train.targets, strict=True)]
    arguments = TrainingArguments(
        str(work),
        num_train_epochs=encoder.epochs,
        per_device_train_batch_size=encoder.batch_size,
        learning_rate=encoder.learning_rate,
        warmup_steps=0.06,
        weight_decay=0.01,
        seed=encoder.seed,
        use_cpu=on_cpu,
        bf16=has_fast_bf16(on_cpu),
        dataloader_pin_memory=False,
        save_steps=1 / CHECKPOINTS,
        logging_steps=1 / CHECKPOINTS,
        save_total_limit=1,
        report_to="none",
    )
    trainer = GroupingTrainer(model, arguments, train_dataset=Repeated(rows), processing_class=tokenizer)
    trainer.train(last_checkpoint(work))
    with staged(output) as draft:
        trainer.save_model(str(draft))
    shutil.rmtree(work)
