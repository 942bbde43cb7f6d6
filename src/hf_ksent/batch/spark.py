"""A Spark column function."""

from typing import Any

from hf_ksent.batch.columns import as_texts, labels_and_scores
from hf_ksent.batch.parcels import Model, Parcel
from hf_ksent.core.bundled import DEFAULT_MODEL
from hf_ksent.core.errors import require


def sentiment(column: Any, model: Model = DEFAULT_MODEL) -> Any:
    """A struct of the `label` and `score` of each text in `column`, a name or a Column. It is null for a blank text.

    `model` is opened here, on the driver, and goes to the executors with the job.
    """
    functions, pa = require("pyspark.sql.functions", "spark"), require("pyarrow", "spark")
    parcel = Parcel(model)

    def label_batch(cells):  # type: ignore[no-untyped-def]  # noqa: ANN001, ANN202 (Spark reads meaning into hints)
        labels, scores = labels_and_scores(parcel.classifier, as_texts(cells.to_pylist()))
        fields = [pa.array(labels, pa.string()), pa.array(scores, pa.float64())]
        return pa.StructArray.from_arrays(fields, ["label", "score"], mask=fields[0].is_null())

    texts = (functions.col(column) if isinstance(column, str) else column).cast("string")
    # As bytes, since a Spark string may hold broken UTF-8, which Arrow refuses to decode.
    return functions.arrow_udf(label_batch, "label string, score double")(texts.cast("binary")).alias("sentiment")
