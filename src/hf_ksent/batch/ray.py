"""A callable for Ray Data's `map_batches`."""

from typing import Any

from hf_ksent.batch.columns import AddedColumns
from hf_ksent.batch.frames import extend
from hf_ksent.batch.parcels import Model


class Labeller:
    """Adds to each batch what `hf_ksent.frames.label` adds to a frame.

    Given as a class, it opens `model` on each worker. Made on the driver, it takes the model's files to the workers:
    `reviews.map_batches(Labeller("review", model="my-shop"))`.
    """

    def __init__(self, column: str, model: Model | None = None, *, opinions: bool = False, prefix: str = "") -> None:
        self.column, self._added = column, AddedColumns(model, opinions, prefix)
        self._added.parcel.pack()  # now, since Ray runs the job later

    def __call__(self, batch: Any) -> Any:
        if not isinstance(batch, dict):
            return extend(batch, self.column, self._added)
        self._added.check(self.column, batch)
        return batch | self._added.in_arrow(batch[self.column].tolist())
