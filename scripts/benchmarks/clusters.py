"""A Parquet file through Spark and through Ray into another, against `predict` on a list."""

import tempfile
from argparse import Namespace
from collections.abc import Callable
from itertools import cycle, islice
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

import hf_ksent
from benchmarks.local_clusters import local_ray, local_spark
from benchmarks.measuring import Tables, in_fresh_process, progress, timed
from hf_ksent.corpora.nsmc import load_nsmc
from hf_ksent.ray import Labeller
from hf_ksent.spark import sentiment

CORES, FILES, WARM_UP_ROWS = 2, 8, 20_000
Engine = Callable[[str, Path], float]


def _time_jobs(job: Callable[[str, str], None], folder: Path) -> float:
    """A small job goes first, so that starting the engine and its workers does not count."""
    job(str(folder / "warm-up"), str(folder / "discarded"))
    return timed(lambda: job(str(folder / "reviews"), str(folder / "labelled")))[1]


def _spark(model: str, folder: Path) -> float:
    def job(source: str, output: str) -> None:
        labelled = spark.read.parquet(source).withColumn("result", sentiment("review", model))
        labelled.selectExpr("row", "review", "result.label as sentiment", "result.score").write.parquet(output)

    with local_spark(CORES) as spark:
        return _time_jobs(job, folder)


def _ray(model: str, folder: Path) -> float:
    def job(source: str, output: str) -> None:
        reviews = ray.data.read_parquet(source).repartition(FILES)  # or small files become one task
        reviews.map_batches(Labeller("review", model), batch_format="pyarrow").write_parquet(output)

    with local_ray(CORES) as ray:
        return _time_jobs(job, folder)


def _write(texts: list[str], folder: Path) -> None:
    table, size = pa.table({"row": range(len(texts)), "review": texts}), -(-len(texts) // FILES)
    folder.mkdir()
    for start in range(0, len(texts), size):
        pq.write_table(table.slice(start, size), folder / f"{start}.parquet")


def _measure(name: str, engine: Engine, options: Namespace) -> Tables:
    model, texts = (
        options.models[0],
        list(islice(cycle(load_nsmc(options.data, options.split).texts), options.file_rows)),
    )
    classifier = hf_ksent.load(model, "onnx")
    progress("predict on a list")
    predictions, list_seconds = timed(lambda: classifier.predict(texts))
    expected = [
        None if "blank" in row else "unreadable" if "unreadable" in row else row["label"] for row in predictions
    ]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        _write(texts, folder / "reviews")
        _write(texts[:WARM_UP_ROWS], folder / "warm-up")
        progress(f"{len(texts):,} rows through {name}")
        seconds = in_fresh_process(engine, model, folder)
        labels = pq.read_table(folder / "labelled").sort_by("row")["sentiment"].to_pylist()
    row = {
        "Engine": name,
        "Rows": len(texts),
        "Cores": CORES,
        "Seconds": seconds,
        "Rows/s a core": len(texts) / seconds / CORES,
        "predict, texts/s a thread": len(texts) / list_seconds / options.threads,
        "Share (%)": 100 * list_seconds * options.threads / seconds / CORES,
        "Labels that differ": sum(got != wanted for got, wanted in zip(labels, expected, strict=True)),
    }
    return {f"{name} against predict on a list": [row]}


def spark(options: Namespace) -> Tables:
    return _measure("Spark", _spark, options)


def ray(options: Namespace) -> Tables:
    return _measure("Ray", _ray, options)
