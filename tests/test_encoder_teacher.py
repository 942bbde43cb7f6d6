"""A pretrained encoder as a teacher, on a tiny one with random weights."""

import numpy as np
import pytest
import torch
from reproduction.encoder import Encoder, cut_vocabulary, fine_tune
from reproduction.teachers import calibrated_scores
from support import REVIEWS, TEXTS
from tokenizers import normalizers
from transformers import XLMRobertaConfig, XLMRobertaModel, XLMRobertaTokenizer

from hf_ksent.corpora.examples import Examples
from hf_ksent.training.distillation import Teacher

LABELS = ["negative", "positive"]


@pytest.fixture
def encoder():
    """Foreign pieces come first, so that every kept one moves."""
    words = sorted({f"▁{word}" for text in TEXTS for word in text.split()})
    pieces = ["▁привет", "▁hola", "▁good", "▁", "▁김치", *words]
    vocabulary = [(piece, -1.0) for piece in ["<s>", "<pad>", "</s>", "<unk>", *pieces, "<mask>"]]
    sizes = {"hidden_size": 16, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    torch.manual_seed(0)
    return XLMRobertaModel(XLMRobertaConfig(vocab_size=len(vocabulary), **sizes)).eval(), XLMRobertaTokenizer(
        vocabulary
    )


def test_cutting_the_vocabulary_changes_nothing_for_korean_or_for_the_texts(encoder):
    model, whole = encoder
    whole.backend_tokenizer.normalizer = normalizers.NFKC()
    texts = [*TEXTS[:5], "ｇｏｏｄ", "김치 good"]
    before = model(**whole(texts, padding=True, return_tensors="pt")).last_hidden_state
    cut = cut_vocabulary(model, whole, ["good"])
    assert whole.get_vocab().keys() - cut.get_vocab().keys() >= {"▁привет", "▁hola"}
    assert model.config.vocab_size == len(cut) < len(whole)
    assert torch.equal(model(**cut(texts, padding=True, return_tensors="pt")).last_hidden_state, before)


def test_a_fine_tuned_encoder_teaches(encoder, tmp_path):
    for part in encoder:
        part.save_pretrained(tmp_path / "pretrained")
    examples = Examples(TEXTS, np.array([label for _, label in REVIEWS]), LABELS)
    settings = Encoder(str(tmp_path / "pretrained"), epochs=6, batch_size=16, learning_rate=1e-2)
    fine_tune(settings, examples.take(range(200)), tmp_path / "teacher")
    logits = Teacher(str(tmp_path / "teacher"), LABELS).logits(TEXTS[200:])
    assert calibrated_scores(logits, examples.targets[200:])["accuracy"] > 0.9
    assert sorted(path.name for path in tmp_path.iterdir()) == ["pretrained", "teacher"]


def test_a_teacher_is_not_marked_down_for_being_too_sure():
    generator = np.random.default_rng(0)
    targets = generator.integers(2, size=500)
    logits = np.eye(2)[targets] + generator.normal(size=(500, 2))
    assert calibrated_scores(8 * logits, targets) == pytest.approx(calibrated_scores(logits, targets), abs=1e-3)
