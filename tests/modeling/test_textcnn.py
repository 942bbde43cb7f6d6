import pytest
import torch
from support import TEXTS, fit, tiny_model
from torch.testing import assert_close

from hf_ksent.modeling.textcnn import TextCNNConfig, TextCNNForSequenceClassification
from hf_ksent.tokenization.vocabularies import train_tokenizer


@pytest.mark.parametrize(
    ("variant", "unchanged"),
    [
        ("rand", []),
        ("non-static", []),
        ("static", ["encoder.embeddings.weight"]),
        ("multichannel", ["encoder.static_embeddings.weight"]),
    ],
)
def test_each_of_kims_variants_trains_the_right_tables(variant, unchanged):
    tokenizer = train_tokenizer(TEXTS, "word")
    config = TextCNNConfig(variant=variant, vocab_size=len(tokenizer), embedding_size=8, filters=4)
    model = TextCNNForSequenceClassification(config)
    before = {name: tensor.clone() for name, tensor in model.state_dict().items()}
    after = fit(model, tokenizer, steps=1).state_dict()
    assert [name for name in before if torch.equal(before[name], after[name])] == unchanged


def test_max_norm_shortens_only_the_long_rows_and_only_in_training():
    model, _ = tiny_model("textcnn", max_norm=3)
    weight = model.classifier.weight.data
    weight *= torch.tensor([[10.0], [2.0]]) / weight.norm(dim=1, keepdim=True)
    before, input_ids = weight.clone(), torch.tensor([[5, 2]])

    model(input_ids)
    assert torch.equal(weight, before)
    model.train()(input_ids)
    assert_close(weight, before * torch.tensor([[0.3], [1.0]]))


def test_a_filter_fires_on_its_phrase_wherever_it_stands():
    model, _ = tiny_model("textcnn", kernel_sizes=[2], filters=1, mean_pooling=False)
    encoder = model.encoder
    encoder.embeddings.weight.data = torch.eye(len(encoder.embeddings.weight), 12)
    encoder.convolutions[0].load_state_dict({"weight": torch.eye(12)[[5, 6]].view(1, 24), "bias": -torch.ones(1)})

    pooled = encoder(torch.tensor([[5, 6, 3, 2], [3, 5, 6, 2], [6, 5, 3, 2]])).pooler_output
    assert pooled.flatten().tolist() == [1, 1, 0]
