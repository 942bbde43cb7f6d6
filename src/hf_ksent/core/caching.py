"""Arrays that are slow to compute, kept in the cache under a hash of all that they depend on."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from zipfile import BadZipFile

import numpy as np

from hf_ksent.core.errors import KsentError
from hf_ksent.core.files import cache_folder, staged

Arrays = dict[str, np.ndarray]


def cached_arrays(kind: str, key: bytes, compute: Callable[[], Arrays]) -> Arrays:
    """A stale file has another name, and a damaged one fails the zip format's checksum: both are computed again."""
    path = cache_folder(kind) / f"{hashlib.sha256(key).hexdigest()[:32]}.npz"
    with suppress(OSError, ValueError, EOFError, BadZipFile, NotImplementedError), path.open("rb") as file:
        return dict(np.load(file))
    arrays = compute()
    with suppress(KsentError, OSError), staged(path) as draft:  # a read-only cache only costs time
        np.savez(draft, allow_pickle=False, **arrays)
    return arrays
