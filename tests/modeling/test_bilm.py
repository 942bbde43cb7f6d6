import math

import pytest
import torch
from support import BILM, TEXTS, save, tiny_model
from torch.nn import functional as F
from torch.testing import assert_close
from transformers import AutoModel, AutoModelForPreTraining

from hf_ksent.modeling.bilm import BEGIN_TOKEN, END_TOKEN, BiLMConfig, BiLMForPreTraining
from hf_ksent.tokenization.vocabularies import train_tokenizer

INPUT_IDS = torch.tensor([[5, 6, 7, 8, 9, 2], [7, 7, 2, 0, 0, 0]])


@pytest.fixture(scope="module")
def tokenizer():
    return train_tokenizer(TEXTS, "word")


@pytest.fixture(params=[{}, {"token_table": False, "lstm_size": 12}], ids=["token-table", "paper"])
def model(request, tokenizer):
    torch.manual_seed(0)
    config = BiLMConfig(vocab_size=len(tokenizer), **{**BILM, **request.param})
    return BiLMForPreTraining(config).set_vocabulary(tokenizer.tokens_by_id()).eval()


def queries(model, input_ids):
    """What each direction makes its predictions from."""
    seen = []
    hooks = [head.register_forward_hook(lambda _, __, output: seen.append(output)) for head in model.heads]
    model(input_ids)
    for hook in hooks:
        hook.remove()
    return seen


def test_neither_direction_sees_the_token_it_predicts(model):
    changed = INPUT_IDS[:1].clone()
    changed[0, 3] = 11
    rightward, leftward = (
        (before != after).any(-1).tolist()
        for before, after in zip(queries(model, INPUT_IDS[:1]), queries(model, changed), strict=True)
    )
    assert rightward == [False, False, False, True, True]  # the predictions of tokens 1 to 5
    assert leftward == [True, True, True, False, False]  # of tokens 0 to 4


def test_the_loss_is_the_surprisal_of_each_next_and_previous_token(model):
    table = (model.output_table or model.encoder.bilm.token_table).weight
    logits = torch.cat(queries(model, INPUT_IDS[:1])) @ table.T + model.prior.log_frequency
    expected = F.cross_entropy(logits, torch.tensor([6, 7, 8, 9, 2, 5, 6, 7, 8, 9]), reduction="sum")
    output = model(INPUT_IDS)

    assert_close(output.surprisal[0, 0], expected)
    assert_close(output.surprisal[1], model(INPUT_IDS[1:, :3]).surprisal[0])
    assert output.surprisal[:, 1].tolist() == [10, 4]
    assert_close(output.loss, output.surprisal[:, 0].sum() / 14)


def test_the_sampled_softmax_trains_every_parameter_and_lowers_the_full_loss(model, tokenizer):
    batch = tokenizer(TEXTS[:64], padding=True, return_tensors="pt")
    optimizer = torch.optim.Adam(model.parameters(), lr=0.03)
    for _ in range(30):
        optimizer.zero_grad()
        model.train()(**batch).loss.backward()
        optimizer.step()
    assert all(parameter.grad is not None for parameter in model.parameters())
    assert model.eval()(**batch).loss < 0.8 * math.log(len(tokenizer))


def test_a_batch_with_nothing_to_predict_has_no_loss(model):
    loss = model.train()(torch.tensor([[2], [2]])).loss
    loss.backward()
    assert loss == 0


def test_the_character_cnn_runs_once_per_distinct_token(model):
    rows = []
    model.encoder.bilm.characters.convolutions[0].register_forward_pre_hook(lambda _, x: rows.append(len(x[0])))
    model(INPUT_IDS.repeat(5, 1))
    assert rows == [7]


def test_a_token_is_spelt_in_utf8_bytes(model, tokenizer):
    spelling = model.encoder.bilm.characters.spellings.table[tokenizer.convert_tokens_to_ids("정말")]
    assert spelling.tolist() == [BEGIN_TOKEN, *(byte + 1 for byte in "정말".encode()), END_TOKEN] + [0] * 10


def test_a_saved_bilm_gives_vectors_that_depend_on_context_and_not_on_earlier_calls(model, tokenizer, tmp_path):
    save(tmp_path, model, tokenizer)
    assert torch.equal(AutoModelForPreTraining.from_pretrained(tmp_path)(INPUT_IDS).loss, model(INPUT_IDS).loss)

    encoder = AutoModel.from_pretrained(tmp_path)
    tokens, _, top = encoder(INPUT_IDS).hidden_states
    assert_close(tokens[0, 2], tokens[1, 0])
    assert not torch.allclose(top[0, 2], top[1, 0], atol=1e-3)
    assert torch.equal(encoder(INPUT_IDS).last_hidden_state, top)


def test_the_papers_full_size_builds():
    config = BiLMConfig(
        max_token_bytes=50,
        kernel_sizes=[1, 2, 3, 4, 5, 6, 7],
        filters=[32, 32, 64, 128, 256, 512, 1024],
        hidden_size=512,
        lstm_size=4096,
        token_table=False,
    )
    with torch.device("meta"):
        bilm = BiLMForPreTraining(config).encoder.bilm
    assert bilm.characters.embeddings.weight.shape == (261, 16)
    assert bilm.projection.weight.shape == (512, 2048)
    for direction in (bilm.rightward, bilm.leftward):
        assert [lstm.hidden_size for lstm in direction.lstms] == [4096, 4096]
        assert [projection.out_features for projection in direction.projections] == [512, 512]


def test_a_loss_in_parts_has_the_gradients_of_the_whole(model, monkeypatch):
    def gradients():
        return torch.autograd.grad(model(INPUT_IDS).loss, list(model.parameters()))

    whole = gradients()
    monkeypatch.setattr("hf_ksent.modeling.bilm.PREDICTIONS_PER_PART", 3)
    assert_close(gradients(), whole)


def test_training_skips_the_backward_pass_of_a_frozen_bilm_and_learns_the_same():
    model, tokenizer = tiny_model("elmo-frozen-bigrams", dropout=0, embedding_dropout=0, bilm={**BILM, "dropout": 0})
    batch = {**tokenizer(["정말 재밌어요", "별로"], padding=True, return_tensors="pt"), "labels": torch.tensor([1, 0])}
    tracked = []
    model.encoder.elmo.bilm.register_forward_hook(lambda _, __, layers: tracked.append(layers[-1].requires_grad))
    weights = [weight for weight in model.train().parameters() if weight.requires_grad]
    embeddings = model.embed(batch["input_ids"])
    embeddings.retain_grad()
    skipping = torch.autograd.grad(model(**batch).loss, weights)
    whole = torch.autograd.grad(model(**batch, inputs_embeds=embeddings).loss, weights)
    assert tracked == [False, True]
    assert_close(skipping, whole)
