"""Questions to a file of word vectors: neighbours, similarity and analogies. fastText answers for unknown words too."""

import logging
import unicodedata
from pathlib import Path
from typing import Any

import numpy as np

from hf_ksent.core.errors import KsentError
from hf_ksent.vectors.fasttext_models import is_fasttext_model, read_fasttext_model
from hf_ksent.vectors.files import WordVectors, read_vectors
from hf_ksent.vectors.ngrams import ngrams_path, read_ngrams

logger = logging.getLogger(__name__)


def _shares_an_ngram(word: str, vectors: WordVectors, length: int) -> bool:
    """Hashing gives any string a vector, but without a known n-gram it is noise."""
    marked, known = f"<{word}>", "".join(f"<{other}>" for other in vectors.words)
    return any(marked[start : start + length] in known for start in range(len(marked) - length + 1))


def _with_word(word: str, vectors: WordVectors, ngrams: Any) -> WordVectors:
    """`vectors` and one more, made from the n-grams of `word`."""
    form = unicodedata.normalize("NFC", word).lower()
    if not form.isprintable() or not _shares_an_ngram(form, vectors, ngrams.min_n):
        raise KsentError(f"There is no vector for '{word}' or for any part of it. {vectors.advice(word)}")
    logger.info(f"'{word}' is not in the vocabulary, so its vector is made from its n-grams.")
    return WordVectors([*vectors.words, form], np.vstack([vectors.matrix, ngrams[form]]))


def _vectors_for(path: Path, *words: str) -> WordVectors:
    """The file's vectors, with those of `words` added where n-grams can make them."""
    if is_fasttext_model(path):
        model = read_fasttext_model(path)
        vectors = WordVectors([unicodedata.normalize("NFC", word) for word in model.index_to_key], model.vectors)
        ngrams = model if model.bucket and model.max_n else None
    else:
        vectors = read_vectors(path)
        # Only on need, so that known words are looked up without gensim.
        is_needed = not all(map(vectors.spelling, words)) and ngrams_path(path).is_file()
        ngrams = read_ngrams(ngrams_path(path), vectors.matrix[0]) if is_needed else None
    for word in words:
        if ngrams is not None and not vectors.spelling(word):
            vectors = _with_word(word, vectors, ngrams)
    return vectors


def nearest(path: Path, word: str, count: int = 10) -> list[tuple[str, float]]:
    """The other words that are most like `word`, with their cosine similarity."""
    return _vectors_for(path, word).nearest(word, count)


def similarity(path: Path, first: str, second: str) -> float:
    """The cosine similarity of two words."""
    vectors = _vectors_for(path, first, second)
    pair = vectors.known(first), vectors.known(second)
    return float(vectors.keyed().similarity(*pair))


def analogy(path: Path, a: str, b: str, c: str, count: int = 10) -> list[tuple[str, float]]:
    """The other words that are to `c` as `b` is to `a`, with their cosine similarity to b - a + c."""
    vectors = _vectors_for(path, a, b, c)
    a, b, c = map(vectors.known, (a, b, c))
    keyed = vectors.keyed()
    keyed.fill_norms()
    keyed.norms = keyed.norms.clip(min=1e-12)  # a vector of zeros, such as padding's, would give NaN
    return keyed.most_similar(positive=[b, c], negative=[a], topn=count)
