"""Growing a trained model's vocabulary, so that it can learn the emoji and the words of a new domain."""

import logging

import torch

from hf_ksent.core.errors import KsentError
from hf_ksent.modeling.base import KsentPreTrainedModel
from hf_ksent.tokenization.ksent_tokenizer import KsentTokenizer
from hf_ksent.tokenization.vocabularies import extend_tokenizer
from hf_ksent.training.corpus import Corpus
from hf_ksent.training.recipe import Tokenizer
from hf_ksent.training.sources import MAIN

logger = logging.getLogger(__name__)


def _new_texts(corpus: Corpus) -> list[str]:
    """Where a recipe adds sources to its `data`, those are what the model has not met."""
    origins = (origin for origin, count in corpus.counts.items() for _ in range(count))
    rows = list(zip(corpus.texts, origins, strict=True))
    added = [text for text, origin in rows if origin in corpus.sources and origin not in (MAIN, "raw")]
    return added or corpus.all_texts


@torch.no_grad()
def grow_vocabulary(
    model: KsentPreTrainedModel, tokenizer: KsentTokenizer, corpus: Corpus, options: Tokenizer
) -> KsentTokenizer:
    """A new word starts from the pieces that it was read as until now, and a new character as no token at all."""
    if tokenizer.kind != "bpe" or model.base_model.per_token_tensors() or hasattr(model.config, "bilm"):
        raise KsentError(
            "tokenizer.new_tokens needs a BPE model with one embedding table, such as ksent-textcnn. Set it to 0."
        )
    grown = extend_tokenizer(tokenizer, _new_texts(corpus), options.new_tokens, options.strip_markup)
    known, table = len(tokenizer), model.resize_token_embeddings(len(grown), mean_resizing=False).weight
    for row, ids in enumerate(tokenizer.token_ids(grown.tokens_by_id()[known:]), known):
        pieces = [piece for piece in ids if piece not in tokenizer.all_special_ids]
        table[row] = table[pieces].sum(dim=0) / max(len(pieces), 1) ** 0.5
    logger.info(f"The vocabulary grows by {len(grown) - known:,} tokens.")
    return grown
