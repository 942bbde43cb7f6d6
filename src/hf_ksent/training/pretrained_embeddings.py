"""Starting a model's embedding tables from word vectors, as a recipe's `vectors` section asks."""

import logging
from pathlib import Path

import numpy as np
import torch
from torch import nn

from hf_ksent.core.errors import KsentError
from hf_ksent.modeling.base import KsentPreTrainedModel
from hf_ksent.modeling.bilm import BiLMForPreTraining
from hf_ksent.tokenization.ksent_tokenizer import KsentTokenizer
from hf_ksent.tokenization.vocabularies import token_rows
from hf_ksent.training.batches import collate
from hf_ksent.training.corpus import Corpus
from hf_ksent.training.distillation import Teacher
from hf_ksent.training.recipe import Recipe, Vectors, listed
from hf_ksent.vectors.files import read_vectors
from hf_ksent.vectors.training import fill_embeddings, narrowed, vectors_for_tokens

logger = logging.getLogger(__name__)

ROWS_PER_BATCH = 1024


def _word_tables(model: KsentPreTrainedModel) -> list[nn.Embedding]:
    encoder = model.encoder
    if isinstance(model, BiLMForPreTraining):
        tables = [encoder.bilm.token_table]
    else:
        tables = [encoder.embeddings, getattr(encoder, "static_embeddings", None)]
    if tables[0] is None:
        raise KsentError("The recipe has vectors, but this model has no embedding table for them. Pass vectors=null.")
    return [table for table in tables if table is not None]


def _fill_bigrams(model: KsentPreTrainedModel, rows: list[list[int]], options: Vectors, seed: int) -> None:
    """word2vec over each text's sequence of hashed syllable bigrams."""
    if not getattr(model.config, "bigrams", None):
        raise KsentError(
            "vectors.bigrams is true, but the model has no bigram stream. Set model.bigrams to rnn or cnn."
        )
    stream, sequences = model.encoder.streams[0], []
    for start in range(0, len(rows), ROWS_PER_BATCH):
        batch = collate([(np.array(ids), ()) for ids in rows[start : start + ROWS_PER_BATCH]])
        codes, _ = model.encoder.syllables(batch["input_ids"], batch["attention_mask"].bool())
        lengths = torch.count_nonzero(codes, dim=1).tolist()
        sequences += [ids[:length] for ids, length in zip(stream.ngram_ids(codes).tolist(), lengths, strict=True)]
    buckets = [str(bucket) for bucket in range(stream.embeddings.num_embeddings)]
    vectors = vectors_for_tokens(sequences, buckets, stream.embeddings.embedding_dim, options, seed)
    fill_embeddings(stream.embeddings, buckets, vectors)


def start_from_vectors(model: KsentPreTrainedModel, tokenizer: KsentTokenizer, corpus: Corpus, recipe: Recipe) -> None:
    if not (options := recipe.vectors):
        return
    tables, tokens = _word_tables(model), tokenizer.tokens_by_id()
    width, trains_words = tables[0].embedding_dim, not options.file and options.method != "teacher"
    rows = list(token_rows(tokenizer, corpus.all_texts)) if options.bigrams or trains_words else []
    if options.words:
        if options.file:
            vectors = read_vectors(Path(options.file), keep=set(tokens))
        elif recipe.distill and options.method == "teacher":
            first = Teacher(listed(recipe.distill.teacher)[0], corpus.validation.labels)
            vectors = narrowed(first.token_vectors(), width)
        else:
            vectors = vectors_for_tokens(rows, tokens, width, options, recipe.seed)
        coverage = fill_embeddings(tables[0], tokens, vectors)
        for copy in tables[1:]:
            copy.load_state_dict(tables[0].state_dict())
        logger.info(f"The vectors cover {coverage:.1%} of the {len(tokens):,} tokens.")
    if options.bigrams:
        _fill_bigrams(model, rows, options, recipe.seed)
