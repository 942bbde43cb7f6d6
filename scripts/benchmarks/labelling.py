"""Labelling a large CSV file, against `predict` on a list."""

import csv
import tempfile
from argparse import Namespace
from itertools import cycle, islice
from pathlib import Path

import hf_ksent
from benchmarks.measuring import Row, Tables, in_fresh_process, peak_megabytes, progress, timed
from hf_ksent.corpora.nsmc import load_nsmc

LIST_TEXTS = 100_000


def _export(model: str) -> None:
    hf_ksent.load(model, "onnx")


def _label(model: str, reviews: list[str], count: int) -> Row:
    from hf_ksent.batch.labelling import label_file

    classifier = hf_ksent.load(model, "onnx")
    texts = list(islice(cycle(reviews), min(count, LIST_TEXTS)))
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder) / "reviews.csv"
        with source.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(["order", "date", "review"])
            writer.writerows(
                (f"{row:012}", "2024-03-01", text) for row, text in enumerate(islice(cycle(reviews), count))
            )
        _, before = timed(lambda: classifier.predict(texts))
        _, seconds = timed(lambda: label_file(classifier, source, source.with_name("labelled.csv")))
        _, after = timed(lambda: classifier.predict(texts))
    speed, list_speed = count / seconds, 2 * len(texts) / (before + after)
    return {
        "Model": Path(model).name,
        "Rows": count,
        "Seconds": seconds,
        "Rows/s": speed,
        "List (texts/s)": list_speed,
        "Share (%)": 100 * speed / list_speed,
        "Peak memory (MB)": peak_megabytes(),
    }


def run(options: Namespace) -> Tables:
    model, reviews, rows = options.models[0], load_nsmc(options.data, options.split).texts, []
    in_fresh_process(_export, model)  # or the first file's peak would include torch
    for count in (max(options.file_rows // 10, 1), options.file_rows):
        progress(f"Labelling a file of {count:,} rows")
        rows.append(in_fresh_process(_label, model, reviews, count))
    return {"A CSV file on ONNX against predict on a list": rows}
