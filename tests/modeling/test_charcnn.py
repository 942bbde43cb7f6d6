import pytest
import torch
from support import tiny_model

from hf_ksent.modeling.charcnn import CharCNNConfig, CharCNNForSequenceClassification, CharCNNModel
from hf_ksent.tokenization.vocabularies import train_tokenizer


def test_the_papers_small_network_leaves_34_frames():
    with torch.device("meta"):
        model = CharCNNModel(CharCNNConfig())
        states = model(torch.ones(1, 20, dtype=torch.long)).last_hidden_state
    assert states.shape == (1, 34, 256)
    assert [layer.in_features for layer in (model.convolutions[0], *model.hidden)] == [7 * 70, 34 * 256, 1024]


def test_the_papers_large_network_takes_a_training_step():
    torch.manual_seed(0)
    model = CharCNNForSequenceClassification(CharCNNConfig(filters=1024, hidden_sizes=[2048, 2048], init_std=0.02))
    batch = train_tokenizer([], "english-alphabet")(["a fine film"], return_tensors="pt")
    first_layer = model.encoder.convolutions[0].weight
    assert abs(first_layer.std().item() - 0.02) < 1e-3

    before = model.eval()(**batch, labels=torch.tensor([1])).loss  # without dropout, so that two losses compare
    before.backward()
    torch.optim.SGD(model.parameters(), lr=1e-3).step()
    with torch.no_grad():
        assert first_layer.grad.any() and model(**batch, labels=torch.tensor([1])).loss < before


def test_characters_are_one_hot_and_blanks_and_unknowns_are_zero():
    model, tokenizer = tiny_model("charcnn-one-hot")
    vectors = model.embed(tokenizer("a 漢c", return_tensors="pt")["input_ids"])[0]
    assert vectors.nonzero().tolist() == [[0, 0], [3, 2]] and vectors.sum() == 2


def test_a_fixed_length_reads_the_text_from_its_end():
    model, tokenizer = tiny_model("charcnn-one-hot")
    seen = []
    model.encoder.convolutions[0].register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0][0]))
    model(**tokenizer("z" * 50 + "abc", return_tensors="pt"))
    assert seen[0][1:].argmax(-1).tolist() == [2, 1, 0] + [25] * 36  # after the end mark


def test_the_shortest_length_that_the_config_allows_leaves_one_frame():
    model = CharCNNModel(CharCNNConfig(input_length=123, filters=2, hidden_sizes=[2]))
    assert model(torch.tensor([[5, 2]])).last_hidden_state.shape == (1, 1, 2)


@pytest.mark.parametrize("mixed", [False, True])
def test_training_on_one_hots_gives_the_dense_convolutions_logits_and_gradients(mixed):
    torch.manual_seed(0)
    model = CharCNNForSequenceClassification(CharCNNConfig(input_length=123, filters=8, hidden_sizes=[8], dropout=0))
    batch = train_tokenizer([], "english-alphabet")(["a fine 漢 film", "dull"], padding=True, return_tensors="pt")
    vectors = -2 * model.embed(batch["input_ids"])
    vectors = vectors + vectors.flip(0) if mixed else vectors  # no longer one-hot
    results = []
    for training in (True, False):
        logits = model.train(training)(**batch, inputs_embeds=vectors).logits
        results.append([logits, *torch.autograd.grad(logits.sum(), model.encoder.convolutions[0].parameters())])
    assert results[0][1].any()
    torch.testing.assert_close(*results)
