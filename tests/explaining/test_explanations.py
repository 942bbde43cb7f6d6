import json
import logging
import pickle
from copy import deepcopy

import pytest
import torch
from support import TEXTS, tiny_model
from transformers import AutoModelForSequenceClassification, pipeline

from hf_ksent.explaining.attributions import METHODS
from hf_ksent.explaining.explanations import explain_texts

TEXT = "배우가 정말 최악이다"


@pytest.fixture(scope="module")
def explainer(trained_folder):
    return pipeline("text-explanation", model=str(trained_folder), device="cpu")


def test_the_pipeline_points_at_the_verdict(explainer, trained_folder):
    explanation = explainer(TEXT)
    (predicted,) = pipeline("text-classification", model=str(trained_folder), device="cpu")(TEXT)
    assert list(explanation) == ["label", "score", "method", "spans"]
    assert (explanation["label"], explanation["score"]) == ("negative", pytest.approx(predicted["score"]))
    assert explanation["method"] == explainer.model.default_explanation
    strongest = max(explanation["spans"], key=lambda span: span["weight"])
    assert (strongest["text"], strongest["start"], strongest["end"]) == ("최악이다", 7, 11)
    assert "최악이다</span>" in explanation._repr_html_()
    assert json.loads(json.dumps(explanation)) == explanation
    assert pickle.loads(pickle.dumps(explanation)).text == TEXT


def test_the_other_label_mirrors_the_weights(explainer):
    negative, positive = explainer(TEXT), explainer(TEXT, label="positive")
    assert (positive["label"], positive["score"]) == ("positive", pytest.approx(1 - negative["score"], abs=1e-6))
    assert [span["weight"] for span in positive["spans"]] == pytest.approx([-s["weight"] for s in negative["spans"]])


def test_lists_keep_their_order_and_generators_stream(explainer):
    assert [explanation.text for explanation in explainer(TEXTS, batch_size=8)] == TEXTS
    assert explainer([]) == []
    remaining = iter(TEXTS)
    assert next(explainer(remaining)).text == TEXTS[0]
    assert list(remaining)


def test_a_call_overrides_the_pipelines_options(trained_folder):
    explainer = pipeline("text-explanation", model=str(trained_folder), method="occlusion")
    assert [explainer(TEXT)["method"], explainer(TEXT, method="sensitivity")["method"]] == ["occlusion", "sensitivity"]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (TEXT, {"method": "attention"}, "no method 'attention'.*sensitivity, integrated-gradients, lrp, occlusion"),
        (TEXT, {"label": "happy"}, "no label 'happy'.*negative, positive"),
        (TEXT, {"level": "letter"}, "no level 'letter'.*word, token"),
        (TEXT, {"metod": "lrp"}, "no option 'metod'.*method"),
        ([TEXT, None], {}, "Text 1 is a NoneType"),
        (3, {}, "Text 0 is a int"),
    ],
)
def test_bad_input_names_what_there_is(explainer, text, options, message):
    with pytest.raises(ValueError, match=message):
        explainer(text, **options)


def test_another_kind_of_model_is_refused():
    model, tokenizer = tiny_model("textcnn")
    with pytest.raises(ValueError, match="TextCNNModel cannot be explained"):
        explain_texts(model.encoder, tokenizer, [TEXT])


@pytest.mark.parametrize("method", METHODS)
def test_blank_texts_have_no_spans(method):
    assert [e["spans"] for e in explain_texts(*tiny_model("bilstm"), ["", " \n "], method)] == [[], []]


def test_a_cut_text_says_so_and_scores_as_the_model_does():
    model, tokenizer = tiny_model("textcnn-static")
    tokenizer.model_max_length = 4
    whole, cut = explain_texts(model, tokenizer, [TEXT, f"{TEXT} 영화가 " * 10_000])
    assert "truncated" not in whole
    assert cut == {**whole, "truncated": True}
    assert cut["score"] == pytest.approx(
        model(**tokenizer(cut.text, return_tensors="pt")).logits.softmax(-1).max().item()
    )


def test_a_text_beyond_a_fixed_length_is_cut_too():
    short, long = explain_texts(*tiny_model("charcnn-one-hot"), [TEXT, f"{TEXT} {TEXT} {TEXT}"])
    assert (short.get("truncated"), long["truncated"]) == (None, True)
    assert long["spans"][0]["weight"] == 0  # this model reads from the end


@pytest.mark.parametrize(
    ("config", "to_score"),
    [
        ({"num_labels": 3}, lambda logits: logits.softmax(-1)),
        ({"num_labels": 3, "problem_type": "multi_label_classification"}, torch.sigmoid),
        ({"num_labels": 1, "problem_type": "regression"}, lambda logits: logits),
    ],
)
def test_the_score_follows_the_problem_type(config, to_score):
    model, tokenizer = tiny_model("textcnn", **config)
    (explanation,) = explain_texts(model, tokenizer, [TEXT], label="LABEL_0")
    assert explanation["score"] == pytest.approx(
        to_score(model(**tokenizer(TEXT, return_tensors="pt")).logits)[0, 0].item()
    )


@pytest.mark.parametrize("method", METHODS)
def test_the_model_is_left_as_it_was(method):
    model, tokenizer = tiny_model("elmo-frozen-bigrams", max_norm=0.01)
    expected = explain_texts(model, tokenizer, [TEXT], method)
    model.train().encoder.elmo.bilm.eval()
    model.classifier.bias.grad = torch.ones(2)

    def state():
        modules = [(m.training, len(m._forward_hooks), len(m._backward_hooks), set(vars(m))) for m in model.modules()]
        return modules, [(p.requires_grad, p.grad is None or p.grad.tolist()) for p in model.parameters()]

    before, weights = state(), deepcopy(model.state_dict())
    assert explain_texts(model, tokenizer, [TEXT], method) == expected  # so dropout was off
    assert state() == before
    torch.testing.assert_close(model.state_dict(), weights, rtol=0, atol=0)


@pytest.mark.parametrize("mode", [torch.no_grad, torch.inference_mode])
def test_it_works_where_gradients_are_off(mode, tmp_path):
    model, tokenizer = tiny_model("elmo-frozen-bigrams")
    model.save_pretrained(tmp_path)
    expected = [explain_texts(model, tokenizer, [TEXT], method) for method in METHODS]
    with mode():
        for network in (model, AutoModelForSequenceClassification.from_pretrained(tmp_path)):
            for method, (wanted,) in zip(METHODS, expected, strict=True):
                (found,) = explain_texts(network, tokenizer, [TEXT], method)
                assert [s["weight"] for s in found["spans"]] == pytest.approx(
                    [s["weight"] for s in wanted["spans"]], abs=1e-6
                )
        assert not torch.is_grad_enabled()


def test_a_slow_occlusion_is_announced(monkeypatch):
    notes = []
    monkeypatch.setattr(logging.getLogger("hf_ksent.explaining.attributions"), "info", notes.append)
    explain_texts(*tiny_model("textcnn-static"), [TEXT, "정말 " * 320], method="occlusion")
    assert ["320 spans" in note for note in notes] == [True]
