"""Our networks behind a tokenizer of transformers' own, and the names that build them from Python."""

import re
from pathlib import Path

import pytest
import torch
from support import REVIEWS, TEXTS, VARIANTS, save
from transformers import BertTokenizer, pipeline

import hf_ksent
from hf_ksent.explaining.explanations import _without_cudnn
from hf_ksent.export.exporting import export_folder
from hf_ksent.registration import ARCHITECTURES


@pytest.mark.parametrize("variant", ["textcnn", "charcnn", "bilstm", "elmo-bigru"])
def test_wordpiece_is_explained_and_exported(variant, tmp_path):
    characters = sorted(set("".join(TEXTS)) - {" "})
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *characters, *(f"##{each}" for each in characters)]
    tokenizer = BertTokenizer({token: index for index, token in enumerate(tokens)}, do_lower_case=False)
    architecture, _, settings = VARIANTS[variant]
    classes = ARCHITECTURES[architecture]
    model = classes.classifier(classes.config(vocab_size=len(tokens), **settings)).set_vocabulary(tokens).eval()
    folder, texts = save(tmp_path / "model", model, tokenizer), ["", *TEXTS[:3]]

    explanation = pipeline("text-explanation", model=model, tokenizer=tokenizer)(TEXTS[0])
    assert [span["text"] for span in explanation["spans"]] == TEXTS[0].split()
    assert all(span["weight"] for span in explanation["spans"])
    expected = model(**tokenizer(texts, padding=True, return_tensors="pt")).logits.detach().numpy()
    assert hf_ksent.load(folder, "onnx").logits(texts) == pytest.approx(expected, abs=0.02)
    assert hf_ksent.load(folder).explain(TEXTS[0]) == [explanation]
    export_folder(folder, tmp_path / "export")
    assert (tmp_path / "export" / "model.onnx").exists()


def test_every_class_has_a_top_level_name():
    for classes in ARCHITECTURES.values():
        assert [getattr(hf_ksent, each.__name__) for each in classes] == list(classes)
    assert hf_ksent.BiLMForPreTraining.config_class is hf_ksent.BiLMConfig


def test_the_documented_training_from_python(tmp_path, monkeypatch):
    page = (Path(__file__).parents[2] / "docs" / "models.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    Path("reviews.csv").write_text("text,label\n" + "".join(f"{t},{label}\n" for t, label in REVIEWS), encoding="utf-8")
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], names := {})

    assert isinstance(names["tokenizer"], hf_ksent.KsentTokenizer)
    assert names["trainer"].evaluate()["eval_accuracy"] > 0.9
    assert hf_ksent.load("my-model").predict("배우가 정말 최고예요")[0]["label"] == "positive"


def test_cudnn_is_switched_off_whatever_precision_the_caller_set():
    convolutions = torch.backends.cudnn.conv
    before, convolutions.fp32_precision = convolutions.fp32_precision, "ieee"
    try:
        with _without_cudnn():
            assert not torch.backends.cudnn.enabled
    finally:
        convolutions.fp32_precision = before
    assert torch.backends.cudnn.enabled
