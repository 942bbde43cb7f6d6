"""What every architecture and variant promises. tests/hub/test_loading.py holds remote code to the same scores."""

import unicodedata
from contextlib import nullcontext

import pytest
import torch
from captum.attr import LayerIntegratedGradients
from support import TEXTS, VARIANTS, save, tiny_model
from torch.nn import functional as F
from torch.testing import assert_close
from transformers import AutoModel, AutoModelForSequenceClassification, AutoTokenizer

from hf_ksent.registration import ARCHITECTURES

MIXED_LENGTHS = ["좋", "", TEXTS[0], " ".join(TEXTS[:7]), "배우가 별로예요", "unknown 😀 words"]


@pytest.fixture(params=VARIANTS)
def variant(request):
    return request.param


@torch.no_grad()
def logits_of(model, tokenizer, texts, **padding):
    return model(**tokenizer(texts, return_tensors="pt", **(padding or {"padding": True}))).logits


def assert_same(actual, expected):
    assert_close(actual, expected, atol=1e-5, rtol=0)  # untrained logits are small, so tighter than the 1e-4 promised


@pytest.fixture
def poisoned_memory():
    """Uninitialised tensors hold NaN or the largest integer, rather than whatever happened to be there."""
    torch.use_deterministic_algorithms(True)
    yield
    torch.use_deterministic_algorithms(False)


def test_every_architecture_has_a_variant():
    assert {architecture for architecture, _, _ in VARIANTS.values()} == set(ARCHITECTURES)


def test_saving_and_loading_keeps_the_logits_and_the_frozen_parts(variant, tmp_path):
    model, tokenizer = tiny_model(variant)
    save(tmp_path, model, tokenizer)
    loaded, report = AutoModelForSequenceClassification.from_pretrained(tmp_path, output_loading_info=True)

    assert type(loaded) is type(model)
    assert not any(report.values())
    expected = logits_of(model, tokenizer, MIXED_LENGTHS)
    assert torch.equal(logits_of(loaded, AutoTokenizer.from_pretrained(tmp_path), MIXED_LENGTHS), expected)
    trainable = {name: parameter.requires_grad for name, parameter in model.named_parameters()}
    assert {name: parameter.requires_grad for name, parameter in loaded.named_parameters()} == trainable
    assert_close(AutoModel.from_pretrained(tmp_path).state_dict(), model.encoder.state_dict(), atol=0, rtol=0)


@pytest.mark.parametrize("kept", [slice(0), slice(0, None, 2), slice(1, None, 2)], ids=["none", "even", "odd"])
def test_what_a_checkpoint_lacks_is_initialised_and_what_it_has_is_kept(variant, kept, poisoned_memory):
    model, _ = tiny_model(variant)
    checkpoint = {name: torch.full_like(tensor, 7) for name, tensor in list(model.state_dict().items())[kept]}
    loaded = type(model).from_pretrained(None, config=model.config, state_dict=dict(checkpoint))

    for name, tensor in [*loaded.named_parameters(), *loaded.named_buffers()]:
        assert (tensor == 7).all() if name in checkpoint else (tensor.abs() < 2).all(), name


def test_every_parameter_gets_a_gradient_unless_frozen(variant):
    model, tokenizer = tiny_model(variant)
    batch = tokenizer(TEXTS[:32], padding=True, return_tensors="pt")
    model.train()(**batch, labels=torch.arange(32) % 2).loss.backward()

    frozen = {id(parameter) for module in model.encoder.frozen_modules() for parameter in module.parameters()}
    for name, parameter in model.named_parameters():
        if id(parameter) in frozen:
            assert parameter.grad is None, name
        else:
            assert parameter.grad.isfinite().all() and parameter.grad.any(), name


def test_logits_do_not_depend_on_batch_mates_padded_width_or_earlier_calls(variant):
    model, tokenizer = tiny_model(variant)
    alone = torch.cat([logits_of(model, tokenizer, [text]) for text in MIXED_LENGTHS])

    assert (alone[2] - alone[4]).abs().max() > 1e-4  # or the rest would prove nothing
    assert_same(logits_of(model, tokenizer, MIXED_LENGTHS), alone)
    assert_same(logits_of(model, tokenizer, MIXED_LENGTHS[::-1]).flip(0), alone)
    for width in (301, 302):
        assert_same(logits_of(model, tokenizer, MIXED_LENGTHS, padding="max_length", max_length=width), alone)
    assert torch.equal(logits_of(model, tokenizer, MIXED_LENGTHS[:1]), alone[:1])


def test_the_mask_or_else_the_padding_id_says_what_is_padding(variant):
    model, tokenizer = tiny_model(variant)
    batch = tokenizer(MIXED_LENGTHS, padding=True, return_tensors="pt")
    expected = model(**batch).logits

    assert_same(model(batch["input_ids"]).logits, expected)
    assert_same(
        model(batch["input_ids"].masked_fill(batch["attention_mask"] == 0, 9), batch["attention_mask"]).logits, expected
    )


@pytest.mark.parametrize(
    "text", ["", " \t\n", "짱", "😀👍🏽", "정말 좋았다 " * 14_286], ids=lambda text: ascii(text[:3])
)
def test_odd_texts_give_finite_scores(variant, text):
    logits = logits_of(*tiny_model(variant), [text])
    assert logits.shape == (1, 2) and logits.isfinite().all()


def test_decomposed_text_scores_as_composed_text(variant):
    model, tokenizer = tiny_model(variant)
    decomposed = [unicodedata.normalize("NFD", text) for text in MIXED_LENGTHS]
    assert torch.equal(logits_of(model, tokenizer, decomposed), logits_of(model, tokenizer, MIXED_LENGTHS))


def test_a_literal_pad_is_text(variant):
    model, tokenizer = tiny_model(variant)
    batch = tokenizer(["영화가 [PAD] 좋았다", "영화가 [pad] 좋았다"], return_tensors="pt")  # the tokenizer lower-cases

    assert tokenizer.pad_token_id not in batch["input_ids"]
    assert_same(*model(**batch).logits)


@pytest.mark.parametrize("declared", [True, False], ids=["declared", "inferred"])
@pytest.mark.parametrize(
    ("problem_type", "num_labels", "labels", "loss"),
    [
        ("single_label_classification", 3, [2, 0], F.cross_entropy),
        ("multi_label_classification", 3, [[1.0, 0.0, 1.0], [0.0, 0.0, 1.0]], F.binary_cross_entropy_with_logits),
        ("regression", 1, [4.5, 1.0], lambda logits, labels: (logits[:, 0] - labels).square().mean()),
    ],
    ids=["single-label", "multi-label", "regression"],
)
def test_the_loss_follows_the_problem_type(variant, problem_type, num_labels, labels, loss, declared):
    model, tokenizer = tiny_model(variant, num_labels=num_labels, problem_type=problem_type if declared else None)
    output = model(**tokenizer(TEXTS[:2], padding=True, return_tensors="pt"), labels=torch.tensor(labels))

    assert output.logits.shape == (2, num_labels)
    assert_close(output.loss, loss(output.logits, torch.tensor(labels)))
    assert model.config.problem_type == problem_type


def test_classifying_the_embeddings_equals_the_forward_pass(variant):
    model, tokenizer = tiny_model(variant)
    batch = tokenizer(MIXED_LENGTHS, padding=True, return_tensors="pt")
    assert torch.equal(model.classify(model.embed(batch["input_ids"]), **batch), model(**batch).logits)


def test_attention_comes_on_request_sums_to_one_and_is_zero_on_padding(variant):
    model, tokenizer = tiny_model(variant)
    batch = tokenizer(MIXED_LENGTHS, padding=True, return_tensors="pt")
    with nullcontext() if model.encoder.has_attention else pytest.warns(UserWarning, match="has no attention"):
        attentions = model(**batch, output_attentions=True).attentions

    assert model(**batch).attentions is None
    assert (attentions is not None) == model.encoder.has_attention
    for weights in attentions or ():
        assert_close(weights.sum(1), torch.ones(len(MIXED_LENGTHS)))
        assert torch.equal(weights > 0, batch["attention_mask"].bool())


@pytest.mark.parametrize(
    ("labels", "problem_type"),
    [([4.5, 1.0], "regression"), ([[1.0, 0, 1], [0, 0, 1]], "multi_label_classification")],
    ids=["regression", "multi-label"],
)
def test_a_head_of_another_size_learns_the_task_of_its_labels(variant, labels, problem_type, tmp_path):
    model, tokenizer = tiny_model(variant, problem_type="single_label_classification")
    labels, batch = torch.tensor(labels), tokenizer(TEXTS[:2], padding=True, return_tensors="pt")
    loaded = AutoModelForSequenceClassification.from_pretrained(
        save(tmp_path, model, tokenizer), num_labels=labels[0].numel(), ignore_mismatched_sizes=True
    )

    assert loaded(**batch, labels=labels).loss > 0.1
    assert loaded.config.problem_type == problem_type
    with pytest.raises(ValueError, match="problem_type='multi_label_classification'"):
        model(**batch, labels=torch.ones(2, 2))


def test_input_embeddings_stand_in_for_the_ids(variant):
    model, tokenizer = tiny_model(variant)
    ids, mask = tokenizer(MIXED_LENGTHS, padding=True, return_tensors="pt").values()
    embeddings = model.get_input_embeddings()(ids)
    output = model(ids, mask, output_hidden_states=True)

    assert model(ids, mask).hidden_states is None
    assert torch.equal(output.hidden_states[0], model.encoder.get_input_embeddings()(ids))
    assert torch.equal(output.hidden_states[-1], model.encoder(ids, mask).last_hidden_state)
    assert torch.equal(model(ids, mask, inputs_embeds=embeddings).logits, output.logits)
    if model.encoder.reads_input_ids:
        with pytest.raises(ValueError, match="pass input_ids along with"):
            model(inputs_embeds=embeddings, attention_mask=mask)
    else:
        assert torch.equal(model(inputs_embeds=embeddings, attention_mask=mask).logits, output.logits)
        assert_same(model(inputs_embeds=embeddings[3:4]).logits, output.logits[3:4])  # the longest


@pytest.mark.parametrize("variant", [name for name, (*_, config) in VARIANTS.items() if "bigrams" not in config])
def test_captum_on_the_input_embeddings_accounts_for_the_whole_score(variant):
    model, tokenizer = tiny_model(variant)
    ids, mask = tokenizer(TEXTS[:1], return_tensors="pt").values()
    method = LayerIntegratedGradients(lambda ids, mask: model(ids, mask).logits, model.get_input_embeddings())
    weights = method.attribute(ids, torch.zeros_like(ids), target=1, additional_forward_args=mask, n_steps=200)
    change = (model(ids, mask).logits - model(torch.zeros_like(ids), mask).logits)[0, 1]
    assert_close(weights.sum().float(), change, rtol=0.03, atol=2e-5)


@pytest.mark.parametrize("variant", ["elmo-bigru", "model1-ngrams"])
def test_training_without_spellings_is_not_silent(variant):
    model, _ = tiny_model(variant)
    with pytest.warns(UserWarning, match="set_vocabulary"):
        type(model)(model.config).train()(torch.tensor([[5, 6, 2]]))


@pytest.mark.cuda
def test_a_model_on_cuda_saves_and_gives_the_cpu_logits(variant, tmp_path):
    """cuDNN keeps an RNN's weights in one storage, which safetensors has refused to save."""
    model, tokenizer = tiny_model(variant)
    expected = logits_of(model, tokenizer, MIXED_LENGTHS)
    batch = tokenizer(MIXED_LENGTHS, padding=True, return_tensors="pt").to("cuda")
    assert_close(model.cuda()(**batch).logits.cpu(), expected, atol=1e-3, rtol=0)

    loaded = AutoModelForSequenceClassification.from_pretrained(save(tmp_path, model, tokenizer))
    assert torch.equal(logits_of(loaded, tokenizer, MIXED_LENGTHS), expected)
