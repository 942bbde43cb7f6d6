"""Word vectors: training them with gensim, and putting them into an embedding layer."""

import logging
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import torch
from sklearn.decomposition import PCA
from torch import nn

from hf_ksent.core.caching import Arrays, cached_arrays
from hf_ksent.core.errors import KsentError, require
from hf_ksent.core.files import staged
from hf_ksent.tokenization.ksent_tokenizer import SPECIAL_TOKENS
from hf_ksent.tokenization.vocabularies import Kind, token_rows, train_tokenizer
from hf_ksent.vectors.files import WordVectors, write_vectors
from hf_ksent.vectors.ngrams import NGRAMS, ngrams_path, write_ngrams
from hf_ksent.vectors.schedule import default_epochs, default_min_count, has_collapsed

logger = logging.getLogger(__name__)

# Trained vectors are rescaled to this, the spread at which our networks learn best.
EMBEDDING_STD = 0.2
LONGEST_SENTENCE = 10_000  # gensim reads no further


class VectorOptions(Protocol):
    """The `vectors` section of a recipe."""

    method: Any
    window: int
    epochs: int
    workers: int


def _trained(
    sentences: list[list[str]], width: int, method: str, min_count: int, *, epochs: int, **settings: int
) -> Any:
    """gensim's KeyedVectors from skip-gram, CBOW or fastText with negative sampling, most frequent word first."""
    models = require("gensim.models", "vectors")
    settings |= {"vector_size": width, "min_count": min_count, "epochs": epochs}
    if method == "fasttext":
        model = models.FastText(sg=1, **NGRAMS, **settings)
    else:
        model = models.Word2Vec(sg=method == "skip-gram", **settings)
    model.build_vocab(sentences)
    if not len(model.wv):
        remedy = "Add text, or lower `min_count`." if min_count > 1 else "Add text."
        raise KsentError(f"No word occurs {min_count} times in the text, so there are no vectors to train. {remedy}")
    model.train(sentences, total_examples=len(sentences), epochs=epochs)
    return model.wv


def train_vectors(
    sentences: list[list[str]], width: int, options: VectorOptions, seed: int, min_count: int = 1
) -> WordVectors:
    """Vectors as a recipe's `vectors` section asks for them."""
    settings = {"window": options.window, "epochs": options.epochs, "workers": options.workers, "seed": seed}
    trained = _trained(sentences, width, options.method, min_count, **settings)
    return WordVectors(trained.index_to_key, trained.vectors)


def token_sentences(texts: list[str], kind: Kind, vocab_size: int | None = None) -> list[list[str]]:
    """The tokens that a recipe's tokenizer of this kind would give."""
    vocab_size = vocab_size or (8000 if kind == "bpe" else 1_000_000)
    try:
        tokenizer = train_tokenizer(texts, kind, vocab_size, max_length=LONGEST_SENTENCE)
    except ValueError as error:  # Kiwi is missing
        raise KsentError(str(error)) from error
    tokens = tokenizer.tokens_by_id()
    return [[tokens[index] for index in row if index >= len(SPECIAL_TOKENS)] for row in token_rows(tokenizer, texts)]


def train_vector_file(
    path: Path,
    sentences: list[list[str]],
    width: int,
    method: str,
    *,
    min_count: int | None = None,
    epochs: int | None = None,
    **settings: int,
) -> None:
    """Train and write vectors, and fastText's n-grams beside them. `settings` are gensim's: window, workers, seed."""
    tokens = sum(map(len, sentences))
    min_count, epochs = min_count or default_min_count(tokens), epochs or default_epochs(tokens, method)
    with staged(path) as draft:  # an unwritable folder is refused before training
        logger.info(
            f"Training {method} vectors on {len(sentences):,} texts ({tokens:,} tokens) "
            f"with `epochs={epochs}` and `min_count={min_count}`."
        )
        trained = _trained(sentences, width, method, min_count, epochs=epochs, **settings)
        write_vectors(draft, WordVectors(trained.index_to_key, trained.vectors))
        if method == "fasttext":
            write_ngrams(ngrams_path(path), trained)
        elif path.exists():  # its n-grams go with it
            ngrams_path(path).unlink(missing_ok=True)
    beside = f", and their n-grams to {ngrams_path(path)}" if method == "fasttext" else ""
    logger.info(f"Wrote {len(trained):,} vectors of {width} numbers to {path}{beside}.")
    if has_collapsed(trained.vectors):
        logger.warning(
            "Warning: the vectors have collapsed. They nearly all point one way, so their neighbours mean little. "
            f"Train again with `epochs={max(2 * epochs, default_epochs(tokens, method))}` or more, or with more text."
        )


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
