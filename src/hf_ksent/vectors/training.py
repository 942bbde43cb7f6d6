"""Word vectors: training them with gensim, and putting them into an embedding layer."""

from typing import Any, Protocol

import numpy as np
import torch
from sklearn.decomposition import PCA
from torch import nn

from hf_ksent.core.caching import Arrays, cached_arrays
from hf_ksent.core.errors import KsentError, require
from hf_ksent.tokenization.ksent_tokenizer import SPECIAL_TOKENS
from hf_ksent.tokenization.vocabularies import Kind, token_rows, train_tokenizer
from hf_ksent.vectors.files import WordVectors

# Trained vectors are rescaled to this, the spread at which our networks learn best.
EMBEDDING_STD = 0.2
LONGEST_SENTENCE = 10_000  # gensim reads no further
MANY_TEXTS = 10_000


class VectorOptions(Protocol):
    """The `vectors` section of a recipe."""

    method: Any
    window: int
    epochs: int
    workers: int


def train_vectors(
    sentences: list[list[str]], width: int, options: VectorOptions, seed: int, min_count: int = 1
) -> WordVectors:
    """Skip-gram, CBOW or fastText with negative sampling, most frequent word first."""
    models = require("gensim.models", "vectors")
    settings = {"window": options.window, "epochs": options.epochs, "workers": options.workers, "seed": seed}
    if options.method == "fasttext":  # a syllable carries as much as several Latin letters, so the n-grams are short
        model = models.FastText(
            vector_size=width, sg=1, min_count=min_count, min_n=2, max_n=4, bucket=200_000, **settings
        )
    else:
        model = models.Word2Vec(vector_size=width, sg=options.method == "skip-gram", min_count=min_count, **settings)
    model.build_vocab(sentences)
    if not len(model.wv):
        raise KsentError(f"No word occurs {min_count} times in the text, so there are no vectors to train. Add text.")
    model.train(sentences, total_examples=len(sentences), epochs=options.epochs)
    return WordVectors(model.wv.index_to_key, model.wv.vectors)


def vectors_for_texts(
    texts: list[str],
    kind: Kind,
    vocab_size: int | None,
    width: int,
    options: VectorOptions,
    seed: int,
    min_count: int | None = None,
) -> WordVectors:
    """Vectors for the tokens that a recipe's tokenizer of this kind would give. A large corpus drops rare ones."""
    vocab_size = vocab_size or (8000 if kind == "bpe" else 1_000_000)
    try:
        tokenizer = train_tokenizer(texts, kind, vocab_size, max_length=LONGEST_SENTENCE)
    except ValueError as error:  # Kiwi is missing
        raise KsentError(str(error)) from error
    tokens = tokenizer.tokens_by_id()
    sentences = [
        [tokens[index] for index in row if index >= len(SPECIAL_TOKENS)] for row in token_rows(tokenizer, texts)
    ]
    return train_vectors(sentences, width, options, seed, min_count or (5 if len(texts) >= MANY_TEXTS else 1))


def _rescaled(matrix: np.ndarray) -> np.ndarray:
    centred = matrix - matrix.mean(axis=0)
    return (centred * EMBEDDING_STD / max(centred.std(), 1e-8)).astype(np.float32)


def narrowed(vectors: WordVectors, width: int) -> WordVectors:
    """Another model's vectors along their `width` principal axes, centred and rescaled for an embedding layer."""
    if width > (most := min(vectors.matrix.shape)):
        raise KsentError(
            f"The teacher's vectors have {most} dimensions and the embeddings {width}. "
            f"Pass model.embedding_size={most} or less, or vectors.method=skip-gram."
        )
    return WordVectors(vectors.words, _rescaled(PCA(width, svd_solver="full").fit_transform(vectors.matrix)))


def vectors_for_tokens(
    rows: list[list[int]], tokens: list[str], width: int, options: VectorOptions, seed: int
) -> WordVectors:
    """Vectors trained on rows of token ids, centred and rescaled for an embedding layer. Cached by their content."""

    def compute() -> Arrays:
        words, matrix = train_vectors([[tokens[index] for index in row] for row in rows], width, options, seed)
        ids = {token: index for index, token in enumerate(tokens)}
        return {"ids": np.array([ids[word] for word in words]), "matrix": _rescaled(matrix)}

    key = repr((tokens, rows, width, options.method, options.window, options.epochs, seed)).encode()
    cached = cached_arrays("vectors", key, compute)
    return WordVectors([tokens[index] for index in cached["ids"]], cached["matrix"])


def fill_embeddings(embeddings: nn.Embedding, tokens: list[str], vectors: WordVectors) -> float:
    """Copy in the vector of each token that has one, and return the share of tokens that did."""
    if (width := vectors.matrix.shape[1]) != embeddings.embedding_dim:
        raise KsentError(
            f"The vectors have {width} dimensions and the embeddings {embeddings.embedding_dim}. "
            f"Pass model.embedding_size={width}."
        )
    rows = {word: row for row, word in enumerate(vectors.words)}
    found = [index for index, token in enumerate(tokens) if token in rows]
    with torch.no_grad():
        embeddings.weight[found] = torch.from_numpy(vectors.matrix[[rows[tokens[index]] for index in found]])
    return len(found) / len(tokens)
