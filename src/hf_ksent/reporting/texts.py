"""A table's texts, kept out of memory."""

import tempfile
import weakref
from array import array
from collections.abc import Sequence
from copy import copy
from typing import Any

import numpy as np

_IN_MEMORY_BYTES = 32_000_000


class Texts(Sequence[str]):
    """Texts by row, which leave memory for an unnamed temporary file once they are many."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(_IN_MEMORY_BYTES)  # noqa: SIM115 (it lives as long as the texts)
        self._edges = array("q", [0])
        self._rows: np.ndarray | None = None
        weakref.finalize(self._edges, self._file.close)

    def append(self, text: str) -> None:
        self._edges.append(self._edges[-1] + self._file.write(text.encode(errors="surrogatepass")))

    def take(self, rows: np.ndarray) -> "Texts":
        part = copy(self)
        part._rows = rows if self._rows is None else self._rows[rows]
        return part

    def __len__(self) -> int:
        return len(self._edges) - 1 if self._rows is None else len(self._rows)

    def __getitem__(self, row: Any) -> Any:
        if isinstance(row, slice):
            return [self[each] for each in range(len(self))[row]]
        row = range(len(self))[row] if self._rows is None else self._rows[row]
        self._file.seek(self._edges[row])
        return self._file.read(self._edges[row + 1] - self._edges[row]).decode(errors="surrogatepass")
