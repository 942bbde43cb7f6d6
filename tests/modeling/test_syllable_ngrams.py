import pytest
import torch
from support import TEXTS, tiny_model

from hf_ksent.modeling.syllable_ngrams import NgramStream, Syllables


def test_syllables_spell_each_text_out_and_remember_their_tokens():
    syllables = Syllables(5)
    syllables.spell(["[PAD]", "[UNK]", "[END]", "영화", "좋았다"])
    input_ids = torch.tensor([[3, 1, 4, 2], [4, 2, 0, 0]])
    codes, owners = syllables(input_ids, input_ids > 0)

    assert ["".join(map(chr, row)) for row in codes.tolist()] == ["영화\1좋았다\2", "좋았다\2\0\0\0"]
    assert owners.tolist() == [[0, 0, 1, 2, 2, 2, 3], [0, 0, 0, 1, 0, 0, 0]]


@pytest.mark.parametrize("order", [2, 3])
def test_two_places_share_a_bucket_when_they_start_the_same_ngram(order):
    text = "가나다가나라나가가나다"
    buckets = NgramStream(order, "cnn", 50_021, 1, 1, 0).ngram_ids(torch.tensor([list(map(ord, text))]))[0].tolist()
    ngrams = [text[start : start + order] for start in range(len(text))]
    assert [buckets.index(bucket) for bucket in buckets] == [ngrams.index(ngram) for ngram in ngrams]


def test_the_streams_do_not_depend_on_spacing_and_the_word_stream_does():
    model, tokenizer = tiny_model("elmo-frozen-bigrams")
    batch = tokenizer([TEXTS[0], " ".join(TEXTS[0])], padding=True, return_tensors="pt")
    words, bigrams = model.encoder(**batch).pooler_output.split(12, dim=-1)

    assert torch.allclose(*bigrams, atol=1e-6)
    assert not torch.allclose(*words, atol=1e-4)
