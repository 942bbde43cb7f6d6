import pytest
import torch
from support import TEXTS, VARIANTS, tiny_model
from torch import nn

from hf_ksent.modeling.layers import max_over_time
from hf_ksent.modeling.relevance import RelevanceRules


@pytest.mark.parametrize("variant", VARIANTS)
def test_tokens_and_biases_share_the_whole_score(variant):
    model, tokenizer = tiny_model(variant)
    model.double().requires_grad_()
    batch = tokenizer([TEXTS[0], " ".join(TEXTS[1:3]), "왜"], padding=True, return_tensors="pt")
    input_ids, mask = batch["input_ids"], batch["attention_mask"]
    margin = torch.tensor([-1.0, 1.0]).double()

    logits, relevance = model.relevance(input_ids, mask, margin.expand_as)

    torch.testing.assert_close(logits, model(**batch).logits)
    assert relevance[mask == 0].eq(0).all()
    biases = [parameter for name, parameter in model.named_parameters() if "bias" in name]
    embeddings = model.embed(input_ids).detach().requires_grad_()
    with RelevanceRules(embeddings):
        scores = model.classify(embeddings, input_ids, mask) @ margin
    for score, shares in zip(scores, relevance, strict=True):
        slopes = torch.autograd.grad(score, biases, retain_graph=True, materialize_grads=True)
        kept = sum((slope * bias).sum() for slope, bias in zip(slopes, biases, strict=True))
        assert shares.abs().sum() > 1e-6
        torch.testing.assert_close(shares.sum() + kept, score, rtol=0, atol=1e-10)


def test_an_lstm_follows_the_rules_of_arras_written_out():
    torch.manual_seed(0)
    lstm = nn.LSTM(3, 4, batch_first=True).double()
    inputs = torch.randn(1, 5, 3).double().requires_grad_()
    with RelevanceRules(inputs):
        last = lstm(inputs)[0][0, -1]
    relevance = torch.autograd.grad(last.sum(), inputs)[0] * inputs

    weight, bias = torch.cat([lstm.weight_ih_l0, lstm.weight_hh_l0], 1), lstm.bias_ih_l0 + lstm.bias_hh_l0
    hidden, cell, steps = torch.zeros(4).double(), torch.zeros(4).double(), []
    for token in inputs[0]:
        read = torch.cat([token, hidden])
        admit, keep, signal, emit = (weight @ read + bias).chunk(4)
        old, new = keep.sigmoid() * cell, admit.sigmoid() * signal.tanh()
        cell, hidden = old + new, emit.sigmoid() * (old + new).tanh()
        steps.append((read, signal, old, new))
    at_hidden, at_cell, expected = hidden, 0, []
    for read, signal, old, new in reversed(steps):
        at_cell = at_cell + at_hidden
        at_read = read * ((at_cell * new / (old + new) / signal) @ weight[8:12])
        at_cell, at_hidden = at_cell * old / (old + new), at_read[3:]
        expected.insert(0, at_read[:3])
    torch.testing.assert_close(relevance[0], torch.stack(expected))


def test_the_rules_end_with_their_context_even_on_an_error():
    signal = torch.ones(2, requires_grad=True)
    with pytest.raises(RuntimeError), RelevanceRules(signal):
        signal @ torch.ones(3)
    assert torch.sigmoid(signal).requires_grad


@pytest.mark.parametrize("gate", [torch.sigmoid, torch.Tensor.sigmoid, nn.Sigmoid(), nn.Softmax(-1)])
def test_a_gate_takes_no_relevance_however_it_is_spelt(gate):
    signal = torch.tensor([[1.0, -2.0]], requires_grad=True)
    with RelevanceRules(signal):
        output = gate(signal) * signal
    torch.testing.assert_close(torch.autograd.grad(output.sum(), signal)[0] * signal, output)


@pytest.mark.parametrize(
    "operation",
    [
        nn.GELU(),
        nn.LayerNorm(2),
        nn.LSTM(2, 2),
        nn.GRU(2, 2, num_layers=2, batch_first=True),
        torch.exp,
        lambda x: x * (x + 1),
        lambda x: 1 / x,
        lambda x: torch.ones(2) / x,
        lambda x: torch.max(x, -x),
        lambda x: (x + 1).sigmoid_(),
        lambda x: torch.zeros(1, 1, 2).__setitem__(0, x[0]),
    ],
)
def test_an_operation_without_a_rule_is_an_error(operation):
    signal = torch.ones(1, 1, 2, requires_grad=True)
    with pytest.raises(ValueError, match="LRP has no rule"), RelevanceRules(signal) as rules:
        rules.check(operation(signal).sum())


def test_max_over_time_shares_the_maximum_by_activation():
    states = torch.tensor([[[3.0, 0], [1, 0], [9, 0]]], requires_grad=True)  # the last token is padding
    with RelevanceRules(states):
        pooled = max_over_time(states, torch.tensor([[True, True, False]]))
    assert pooled.tolist() == [[3, 0]]
    assert (torch.autograd.grad(pooled.sum(), states)[0] * states).sum(-1).tolist() == [[2.25, 0.75, 0]]
