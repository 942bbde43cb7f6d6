"""The tools of transformers and evaluate, used on our models as their own manuals show."""

import evaluate
import pytest
import torch
from datasets import Dataset, Features, Value
from support import REVIEWS, TEXTS, VARIANTS, save, tiny_model
from torch.testing import assert_close
from transformers import (
    AutoModelForSequenceClassification,
    AutoTokenizer,
    DataCollatorWithPadding,
    Trainer,
    TrainingArguments,
    pipeline,
)

ONE_OF_EACH = ["textcnn", "charcnn", "bilstm", "elmo-bigru"]


def reviews(count):
    return Dataset.from_list([{"text": text, "label": label} for text, label in REVIEWS[:count]])


def own_trainer(model, tokenizer, folder, **arguments):
    rows = reviews(64).map(lambda batch: tokenizer(batch["text"]), batched=True, new_fingerprint="tokenized")
    return Trainer(
        model,
        TrainingArguments(folder, save_strategy="no", disable_tqdm=True, use_cpu=True, **arguments),
        data_collator=DataCollatorWithPadding(tokenizer),
        train_dataset=rows,
        eval_dataset=rows,
        compute_metrics=lambda output: {"accuracy": (output.predictions.argmax(-1) == output.label_ids).mean()},
    )


@pytest.mark.parametrize("variant", ONE_OF_EACH)
def test_a_users_own_trainer_teaches_the_model(variant, tmp_path):
    model, tokenizer = tiny_model(variant, dropout=0)
    arguments = {"max_steps": 40, "learning_rate": 0.03, "per_device_train_batch_size": 32}
    trainer = own_trainer(model, tokenizer, tmp_path, **arguments)
    trainer.train()
    assert trainer.evaluate()["eval_accuracy"] > 0.9


def test_gradient_accumulation_equals_a_larger_batch(tmp_path):
    weights = []
    for steps in (1, 2):
        model, tokenizer = tiny_model("textcnn", dropout=0)
        batches = {"per_device_train_batch_size": 64 // steps, "gradient_accumulation_steps": steps}
        sgd = {"optim": "sgd", "learning_rate": 1, "max_grad_norm": 0, "max_steps": 1}
        own_trainer(model, tokenizer, tmp_path, **batches, **sgd).train()
        weights.append(model.state_dict())
    assert_close(*weights)


def test_the_pipeline_gives_every_label_and_cuts_a_long_text(trained_folder):
    classify = pipeline("text-classification", model=trained_folder)
    good, bad, _ = classify(["영화가 정말 좋았다", "결말이 너무 지루하다", "좋았다 " * 2000], top_k=None, batch_size=3)

    assert [entry["label"] for entry in good] == ["positive", "negative"]
    assert [entry["label"] for entry in bad] == ["negative", "positive"]
    assert sum(entry["score"] for entry in good) == pytest.approx(1)


@pytest.mark.parametrize("variant", ONE_OF_EACH)
def test_feature_extraction_gives_the_encoders_states(variant, tmp_path):
    model, tokenizer = tiny_model(variant)
    features = pipeline("feature-extraction", model=save(tmp_path, model, tokenizer), device="cpu")(TEXTS[0])
    assert_close(torch.tensor(features), model.encoder(**tokenizer(TEXTS[0], return_tensors="pt")).last_hidden_state)


class Accuracy(evaluate.Metric):
    def _info(self):
        features = Features({"predictions": Value("int32"), "references": Value("int32")})
        return evaluate.MetricInfo(description="", citation="", features=features)

    def _compute(self, predictions, references):
        return {"accuracy": sum(a == b for a, b in zip(predictions, references, strict=True)) / len(references)}


def test_the_evaluator_scores_a_model(trained_folder, tmp_path):
    model = AutoModelForSequenceClassification.from_pretrained(trained_folder)
    one_wrong = reviews(9).add_item({"text": "영화가 정말 좋았다", "label": 0})
    result = evaluate.evaluator("text-classification").compute(
        model,
        one_wrong,
        metric=Accuracy(cache_dir=str(tmp_path), keep_in_memory=True),
        tokenizer=AutoTokenizer.from_pretrained(trained_folder),
        label_mapping=model.config.label2id,
    )
    assert result["accuracy"] == 0.9


@pytest.mark.parametrize("variant", [variant for variant in VARIANTS if variant != "charcnn-one-hot"])
def test_resizing_the_embeddings_keeps_old_scores_and_reads_a_new_token(variant, tmp_path):
    model, tokenizer = tiny_model(variant)
    batch = tokenizer(TEXTS[:3], padding=True, return_tensors="pt")
    before, frozen = model(**batch).logits, [not parameter.requires_grad for parameter in model.parameters()]

    tokenizer.add_tokens(["꿀잼"])
    model.resize_token_embeddings(len(tokenizer))
    model.set_vocabulary(tokenizer.tokens_by_id())
    assert [not parameter.requires_grad for parameter in model.parameters()] == frozen
    loaded = AutoModelForSequenceClassification.from_pretrained(save(tmp_path, model, tokenizer))
    new = AutoTokenizer.from_pretrained(tmp_path)("꿀잼", return_tensors="pt")

    assert_close(loaded(**batch).logits, before)
    assert new["input_ids"].tolist() == [[len(tokenizer) - 1, tokenizer.eos_token_id]]
    assert_close(loaded(**new).logits, model(**new).logits)


def test_one_hot_characters_have_no_embeddings_to_resize():
    with pytest.raises(ValueError, match="no token embeddings to resize"):
        tiny_model("charcnn-one-hot")[0].resize_token_embeddings(300)


@pytest.mark.parametrize("variant", ONE_OF_EACH)
def test_a_new_head_keeps_the_encoder(variant, tmp_path):
    model, tokenizer = tiny_model(variant)
    save(tmp_path, model, tokenizer)
    loaded = AutoModelForSequenceClassification.from_pretrained(tmp_path, num_labels=5, ignore_mismatched_sizes=True)

    assert_close(loaded.encoder.state_dict(), model.encoder.state_dict(), atol=0, rtol=0)
    assert loaded(**tokenizer(TEXTS[0], return_tensors="pt")).logits.shape == (1, 5)
    assert 0 < loaded.classifier.weight.abs().max() < 1
