import pytest
import torch
from support import REVIEWS, VARIANTS, tiny_model
from torch.testing import assert_close

from hf_ksent.training.adversarial import adversarial_step


def batch_with_slopes(variant):
    model, tokenizer = tiny_model(variant)
    texts, labels = zip(*REVIEWS[:7], ("좋", 1), strict=True)
    batch = {**tokenizer(list(texts), padding=True, return_tensors="pt"), "labels": torch.tensor(labels)}
    embeddings = model.embed(batch["input_ids"]).detach().requires_grad_()
    [slopes] = torch.autograd.grad(model(**batch, inputs_embeds=embeddings).loss, embeddings)
    return model, batch, embeddings.detach(), slopes


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_push_raises_the_loss_and_its_opposite_lowers_it(variant):
    model, batch, embeddings, slopes = batch_with_slopes(variant)
    push = adversarial_step(embeddings, slopes, batch["attention_mask"].bool(), 0.05)
    helped, plain, hurt = (model(**batch, inputs_embeds=embeddings + sign * push).loss for sign in (-1, 0, 1))
    assert helped < plain < hurt
    assert plain == model(**batch).loss


def test_a_push_has_its_size_in_each_features_own_spread_and_leaves_padding_alone():
    _, batch, embeddings, slopes = batch_with_slopes("bilstm")
    mask, scales = batch["attention_mask"].bool(), torch.arange(1.0, embeddings.size(-1) + 1)
    push = adversarial_step(embeddings, slopes + 1e-3, mask, 0.2)
    in_spreads = push / embeddings[mask].std(dim=0, correction=0)
    assert_close(in_spreads.flatten(1).norm(dim=1), torch.full((len(mask),), 0.2 * len(scales) ** 0.5))
    assert not push[~mask].any()
    assert_close(adversarial_step(embeddings * scales, (slopes + 1e-3) / scales, mask, 0.2), push * scales)


def test_a_text_without_a_slope_is_not_pushed():
    _, batch, embeddings, slopes = batch_with_slopes("textcnn")
    assert not adversarial_step(embeddings, slopes * 0, batch["attention_mask"].bool(), 0.2).any()
