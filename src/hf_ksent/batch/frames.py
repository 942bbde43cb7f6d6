"""Labelling a data frame. No frame library is imported until one of its frames is given."""

from typing import Any, TypeVar

from hf_ksent.batch.columns import OPINION, AddedColumns, arrow_type
from hf_ksent.batch.parcels import Model
from hf_ksent.core.errors import KsentError

Frame = TypeVar("Frame")

BATCH_ROWS = 8192


def _pandas(frame: Any, column: Any, added: AddedColumns) -> Any:
    import pandas as pd

    added.check(column, frame.columns)
    types, texts = {str: "string", float: "float64"}, frame[column].astype(object)
    columns = added(texts.where(texts.notna(), None).tolist())
    labelled = frame.copy(deep=False)
    for name, kind in added.kinds.items():  # by position, since an index may repeat
        labelled[name] = pd.Series(columns[name], dtype=object if kind == OPINION else types[kind]).array
    return labelled


def _polars(frame: Any, column: str, added: AddedColumns) -> Any:
    import polars as pl

    added.check(column, frame.collect_schema().names())
    types: dict[type, Any] = {str: pl.String, float: pl.Float64, int: pl.Int64}
    opinions = pl.List(pl.Struct({name: types[kind] for name, kind in OPINION.items()}))
    schema = {name: opinions if kind == OPINION else types[kind] for name, kind in added.kinds.items()}

    def extend(batch: Any) -> Any:
        return batch.hstack(pl.DataFrame(added(batch[column].to_list()), schema))

    if not isinstance(frame, pl.LazyFrame):
        return extend(frame)
    pushdowns = dict.fromkeys(("predicate_pushdown", "projection_pushdown", "slice_pushdown"), False)
    return frame.map_batches(extend, schema={**frame.collect_schema(), **schema}, streamable=True, **pushdowns)


def _arrow(table: Any, column: str, added: AddedColumns) -> Any:
    added.check(column, table.column_names)
    for name, array in added.in_arrow(table[column].to_pylist()).items():
        table = table.append_column(name, array)
    return table


def _dataset(dataset: Any, column: str, added: AddedColumns, num_proc: int | None) -> Any:
    import datasets
    import pyarrow as pa

    if isinstance(dataset, datasets.DatasetDict):
        return datasets.DatasetDict({name: _dataset(split, column, added, num_proc) for name, split in dataset.items()})
    added.check(column, dataset.column_names)
    schema = pa.schema({name: arrow_type(kind) for name, kind in added.kinds.items()})
    features = datasets.Features({**dataset.features, **datasets.Features.from_arrow_schema(schema)})
    if not len(dataset):  # map would leave out the added columns
        return datasets.Dataset.from_dict({name: [] for name in features}, features)
    labelled = dataset.with_format(None).map(
        added, input_columns=column, batched=True, batch_size=BATCH_ROWS, features=features, num_proc=num_proc
    )
    shown = dataset.format
    columns = [*shown["columns"], *added.kinds]
    return labelled.with_format(shown["type"], columns, shown["output_all_columns"], **shown["format_kwargs"])


def extend(frame: Any, column: Any, added: AddedColumns, num_proc: int | None = None) -> Any:
    kinds = {(kind.__module__.partition(".")[0], kind.__name__) for kind in type(frame).__mro__}
    if kinds & {("datasets", "Dataset"), ("datasets", "DatasetDict")}:
        return _dataset(frame, column, added, num_proc)
    if num_proc is not None:
        raise KsentError("`num_proc` is for a datasets.Dataset. Leave it out: other frames are labelled in threads.")
    if ("pandas", "DataFrame") in kinds:
        return _pandas(frame, column, added)
    if kinds & {("polars", "DataFrame"), ("polars", "LazyFrame")}:
        return _polars(frame, column, added)
    if ("pyarrow", "Table") in kinds:
        return _arrow(frame, column, added)
    raise KsentError(
        f"The frame is a {type(frame).__name__}. Give a pandas or Polars frame, an Arrow table or a datasets.Dataset. "
        "For a cluster, use hf_ksent.spark or hf_ksent.ray."
    )


def label(
    frame: Frame,
    column: Any,
    model: Model | None = None,
    *,
    opinions: bool = False,
    prefix: str = "",
    num_proc: int | None = None,
) -> Frame:
    """A new frame of the same kind, with the `sentiment` and `confidence` of each text in `column`.

    `opinions=True` adds each text's `opinions`, as `hf_ksent.analyze` finds them, and reads with its model by default.
    A null or blank text gets nulls. `prefix` goes before the added names, and `num_proc` is that of `Dataset.map`.
    """
    return extend(frame, column, AddedColumns(model, opinions, prefix), num_proc)
