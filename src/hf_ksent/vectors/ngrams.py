"""The file beside fastText vectors that holds their n-grams' vectors, from which an unknown word gets its own.

It has only the hash buckets that training reached. fastText's own format would store every one, at 80 MB or more.
"""

from pathlib import Path
from typing import Any

import numpy as np

from hf_ksent.core.errors import KsentError, require
from hf_ksent.core.files import staged

# A syllable carries as much as several Latin letters, so the n-grams are short. Saved files depend on these values.
NGRAMS = {"min_n": 2, "max_n": 4, "bucket": 200_000}


def ngrams_path(vector_file: Path) -> Path:
    return vector_file.with_name(f"{vector_file.name}.ngrams")


def write_ngrams(path: Path, trained: Any) -> None:
    """`trained` is gensim's FastTextKeyedVectors."""
    from safetensors.numpy import save  # the light install looks up known words without it

    buckets = np.unique(np.concatenate(trained.buckets_word))
    arrays = {"buckets": buckets, "vectors": trained.vectors_ngrams[buckets], "first_vector": trained.vectors[0]}
    with staged(path) as draft:
        draft.write_bytes(save(arrays))


def read_ngrams(path: Path, first_vector: np.ndarray) -> Any:
    """FastTextKeyedVectors with n-grams and no words. The vector file's `first_vector` shows that they are its own."""
    from safetensors import SafetensorError
    from safetensors.numpy import load_file

    fasttext = require("gensim.models.fasttext", "vectors")
    remedy = "Train the vectors again with `method='fasttext'`."
    matrix = np.zeros((NGRAMS["bucket"], len(first_vector)), dtype=np.float32)
    try:
        arrays = load_file(path)
        if is_own := np.array_equal(arrays["first_vector"], first_vector):
            matrix[arrays["buckets"]] = np.asarray_chkfinite(arrays["vectors"])
    except (SafetensorError, LookupError, TypeError, ValueError) as error:
        raise KsentError(f"{path} is cut short or damaged. {remedy}") from error
    if not is_own:
        raise KsentError(f"{path} has the n-grams of other vectors. {remedy}")
    ngrams = fasttext.FastTextKeyedVectors(len(first_vector), **NGRAMS)
    ngrams.vectors_ngrams = matrix
    return ngrams
