import numpy as np
import pytest
import torch
from support import TEXTS, save, tiny_model
from transformers import BertConfig, BertForSequenceClassification

from hf_ksent import KsentError
from hf_ksent.training.distillation import Teacher, unlabelled_texts

LABELS = ["negative", "positive"]


def test_any_transformers_classifier_teaches_in_the_students_label_order(tmp_path):
    _, tokenizer = tiny_model("textcnn")
    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 8}
    bert = BertForSequenceClassification(BertConfig(vocab_size=90, id2label={0: "POSITIVE", 1: "NEGATIVE"}, **sizes))
    bert.classifier.bias.data = torch.tensor([3.0, -3.0])
    logits = Teacher(str(save(tmp_path, bert, tokenizer)), LABELS).logits([*TEXTS[:3], "좋다 " * 2000])
    assert logits == pytest.approx(np.array([[-3, 3]] * 4), abs=0.1)


def test_other_labels_are_refused_naming_both_sets(trained_folder):
    with pytest.raises(KsentError, match=r"\['negative', 'positive'\].*\['hate', 'none'\]"):
        Teacher(str(trained_folder), ["hate", "none"])


def test_scores_are_cached_and_rebuilt_when_stale_or_damaged(tmp_path, monkeypatch, trained_folder):
    monkeypatch.setenv("KSENT_CACHE", str(tmp_path / "cache"))
    calls, score = [], Teacher._score
    monkeypatch.setattr(Teacher, "_score", lambda self, texts: calls.append(1) or score(self, texts))
    teacher = Teacher(str(trained_folder), LABELS)
    expected = teacher.logits(TEXTS)
    assert np.array_equal(Teacher(str(trained_folder), LABELS).logits(TEXTS), expected)
    assert len(calls) == 1

    [file] = (tmp_path / "cache" / "teachers").iterdir()
    whole = file.read_bytes()
    for count, damaged in enumerate([b"", whole[:500], whole[:500] + b"\xff" * 8 + whole[508:]], start=2):
        file.write_bytes(damaged)
        assert np.array_equal(teacher.logits(TEXTS), expected)
        assert len(calls) == count

    other = Teacher(str(save(tmp_path / "other", *tiny_model("textcnn"))), LABELS)
    assert not np.allclose(other.logits(TEXTS), expected)


def test_unlabelled_text_loses_the_validation_and_test_reviews(tmp_path):
    (tmp_path / "ratings_test.txt").write_text('id\tdocument\tlabel\n1\t이건 "명작" 이다\t1\n', encoding="utf-8")
    source = tmp_path / "texts.csv"
    source.write_text("text\n이건 명작  이다\n검증에 쓰는 글\n어디에도 없는 글\n", encoding="utf-8")
    assert unlabelled_texts(str(source), [" 검증에  쓰는 글"], str(tmp_path)) == ["어디에도 없는 글"]
