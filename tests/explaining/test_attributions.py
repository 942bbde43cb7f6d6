import random
from copy import deepcopy

import pytest
import torch
from captum.attr import IntegratedGradients, Saliency
from support import ADVERBS, SUBJECTS, TEXTS, VARIANTS, fit, tiny_model

from hf_ksent.explaining import attributions
from hf_ksent.explaining.explanations import available_methods, explain_texts

ARCHITECTURES = ["textcnn", "charcnn", "bilstm", "elmo-bigru"]
TEXT = "배우가 정말 좋았다 결말이 최악이다"


def weights(model, tokenizer, texts, method, **options):
    explanations = explain_texts(model, tokenizer, texts, method, **options)
    return torch.tensor([span["weight"] for explanation in explanations for span in explanation["spans"]])


def margin(model, tokenizer, text):
    logits = model(**tokenizer(text, return_tensors="pt")).logits[0].detach()
    return logits[1] - logits[0]


def from_embeddings(model, tokenizer):
    """The positive label's margin as a function of TEXT's embeddings; those; and them with all but [END] at zero."""
    input_ids = tokenizer(TEXT, return_tensors="pt")["input_ids"]

    def score(embeddings):
        copies = input_ids.expand(len(embeddings), -1)
        return model.classify(embeddings, copies, torch.ones_like(copies)).diff()[:, 0]

    embeddings = model.embed(input_ids).detach()
    return score, embeddings, embeddings * (input_ids == tokenizer.eos_token_id).unsqueeze(-1)


@pytest.mark.parametrize("variant", ARCHITECTURES)
def test_gradient_methods_agree_with_captum(variant):
    model, tokenizer = tiny_model(variant)
    score, embeddings, baseline = from_embeddings(model, tokenizer)
    expected = {
        "integrated-gradients": IntegratedGradients(score).attribute(embeddings, baseline, n_steps=50),
        "sensitivity": Saliency(score).attribute(embeddings.requires_grad_()).square(),
    }
    for method, theirs in expected.items():
        ours = weights(model, tokenizer, [TEXT], method, label="positive", level="token")
        theirs = theirs[0, :-1].sum(-1).float()
        torch.testing.assert_close(ours, theirs, rtol=0, atol=1e-3 * theirs.abs().max().item())


@pytest.mark.parametrize("variant", ["textcnn", "bilstm", "model1-ngrams"])
def test_integrated_gradients_sum_to_the_score_difference(variant):
    model, tokenizer = tiny_model(variant)
    score, embeddings, baseline = from_embeddings(model, tokenizer)
    ours = weights(model, tokenizer, [TEXT], "integrated-gradients", label="positive")
    assert ours.sum().item() == pytest.approx(
        (score(embeddings) - score(baseline)).item(), abs=0.02 * ours.abs().sum().item()
    )


@pytest.mark.parametrize("variant", [*ARCHITECTURES, "model1-ngrams"])
def test_occlusion_is_what_deleting_the_word_does(variant):
    model, tokenizer = tiny_model(variant)
    words = TEXT.split()
    without = torch.stack([margin(model, tokenizer, " ".join(words[:i] + words[i + 1 :])) for i in range(len(words))])
    ours = weights(model, tokenizer, [TEXT], "occlusion", label="positive")
    torch.testing.assert_close(ours, margin(model, tokenizer, TEXT) - without, rtol=0, atol=1e-6)


def test_attention_is_the_models_own():
    model, tokenizer = tiny_model("bilstm")
    own = model(**tokenizer(TEXT, return_tensors="pt"), output_attentions=True).attentions[0][0, :-1]
    torch.testing.assert_close(weights(model, tokenizer, [TEXT], "attention", level="token"), own.detach())


@pytest.mark.parametrize("variant", ARCHITECTURES)
def test_a_planted_word_is_found_until_the_weights_are_random(variant):
    rng = random.Random(0)

    def review(planted):
        words = rng.sample(SUBJECTS + ADVERBS, 4)
        words[rng.randrange(4)] = "훌륭하네요" if planted else rng.choice(SUBJECTS)
        return " ".join(words)

    model, tokenizer = tiny_model(variant, dropout=0.0)
    untrained = deepcopy(model)
    fit(model, tokenizer, [(review(label), label) for label in [0, 1] * 32])
    texts = [review(planted=True) for _ in range(10)]
    for method in ("lrp", "integrated-gradients", "occlusion"):
        explanations = explain_texts(model, tokenizer, texts, method)
        assert {explanation["label"] for explanation in explanations} == {"positive"}
        first = [max(explanation["spans"], key=lambda span: span["weight"])["text"] for explanation in explanations]
        assert first.count("훌륭하네요") >= 9, method
        both = [weights(network, tokenizer, texts, method, label="positive") for network in (model, untrained)]
        assert torch.stack(both).corrcoef()[0, 1] < 0.9, method


@pytest.mark.parametrize("variant", VARIANTS)
def test_batch_mates_and_the_token_budget_change_nothing(variant, monkeypatch):
    model, tokenizer = tiny_model(variant)
    texts = [*TEXTS[:3], "", f"{TEXTS[0]} 왜"]
    for method in available_methods(model):
        alone = torch.cat([weights(model, tokenizer, [text], method) for text in texts])
        with monkeypatch.context() as patch:
            patch.setattr(attributions, "TOKEN_BUDGET", 400)
            together = weights(model, tokenizer, texts, method)
        torch.testing.assert_close(together, alone, rtol=0, atol=1e-3 * alone.abs().max().item())


@pytest.mark.parametrize("method", attributions.METHODS)
def test_no_pass_exceeds_the_token_budget(method, monkeypatch):
    model, tokenizer = tiny_model("bilstm")
    monkeypatch.setattr(attributions, "TOKEN_BUDGET", 200)
    sizes = []
    model.encoder.lstm.register_forward_pre_hook(lambda _, inputs: sizes.append(inputs[1].numel()))
    explain_texts(model, tokenizer, [" ".join(TEXTS[:6]), *TEXTS[:40]], method)
    assert 100 < max(sizes) <= 200


def test_the_logit_weights_are_the_slope_of_the_log_odds():
    logits = torch.tensor([[0.5, 2.0, -1.0]], requires_grad=True)
    (slope,) = torch.autograd.grad(logits.softmax(-1)[0, 2].logit(), logits)
    torch.testing.assert_close(attributions.margin_weights(logits.detach(), torch.tensor([2]), exclusive=True), slope)
    assert attributions.margin_weights(logits, torch.tensor([2]), exclusive=False).tolist() == [[0, 0, 1]]


@pytest.mark.cuda
@pytest.mark.parametrize("variant", VARIANTS)
def test_cuda_agrees_with_the_cpu_in_eval_mode(variant):
    model, tokenizer = tiny_model(variant)
    on_gpu = deepcopy(model).cuda()
    for method in available_methods(model):
        expected = weights(model, tokenizer, TEXTS[:4], method)
        actual = weights(on_gpu, tokenizer, TEXTS[:4], method)
        torch.testing.assert_close(actual, expected, rtol=0, atol=1e-2 * expected.abs().max().item())
    assert torch.backends.cudnn.enabled
