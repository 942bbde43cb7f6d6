"""Whole fastText models (.bin), which gensim reads.

It trusts a file's counts: it allocates whatever they say, and never returns from a file cut among its words. So the
layout is checked first.
"""

import mmap
import struct
from pathlib import Path
from typing import Any

import numpy as np

from hf_ksent.core.errors import KsentError, require

MAGIC = (793712314).to_bytes(4, "little")
HEADER = struct.Struct("<8x i 28x 3i 12x 3i 8x q")  # width; buckets, min_n, max_n; entries, words, labels; pruned
MATRIX_HEADER = struct.Struct("<?2q")  # quantised, rows, width
AFTER_WORD = 10  # bytes: a terminator, a count and a type


def is_fasttext_model(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(MAGIC)) == MAGIC


def _check_layout(data: mmap.mmap) -> None:
    """Raises ValueError or struct.error for damage, and NotImplementedError for a model that gensim cannot use."""
    width, buckets, min_n, max_n, entries, words, labels, pruned = HEADER.unpack_from(data)
    if labels > 0 or pruned >= 0:
        raise NotImplementedError
    matrix_bytes = 4 * width * (words + buckets)
    if min(width, words) < 1 or min(buckets, min_n, max_n) < 0 or entries != words or matrix_bytes > len(data):
        raise ValueError("the header's counts do not fit the file")
    position = HEADER.size
    for _ in range(words):
        if (end := data.find(b"\0", position)) < 0:
            raise ValueError("the file ends among its words")
        position = end + AFTER_WORD
    is_whole = position + MATRIX_HEADER.size + matrix_bytes <= len(data)
    if not is_whole or MATRIX_HEADER.unpack_from(data, position) != (False, words + buckets, width):
        raise ValueError("the matrix is not the one that the header describes")


def read_fasttext_model(path: Path) -> Any:
    """gensim's FastTextKeyedVectors."""
    try:
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            _check_layout(data)
        with np.errstate(all="ignore"):
            model = require("gensim.models.fasttext", "vectors").load_facebook_vectors(str(path.absolute()))
        np.asarray_chkfinite(model.vectors)
        np.asarray_chkfinite(model.vectors_ngrams)
    except KsentError:  # gensim is missing
        raise
    except NotImplementedError as error:
        raise KsentError(f"{path} is a supervised or quantised fastText model. Use its .vec file.") from error
    except MemoryError as error:
        raise KsentError(f"The fastText model {path} does not fit in memory. Use its .vec file.") from error
    except (ValueError, ArithmeticError, AssertionError, struct.error) as error:
        raise KsentError(f"The fastText model {path} is cut short or damaged. Fetch the file again.") from error
    return model
