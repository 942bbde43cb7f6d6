"""The report on a large CSV file, from opening it to the written page."""

import csv
import random
import sys
import tempfile
from argparse import Namespace
from contextlib import redirect_stdout
from datetime import datetime, timedelta
from itertools import cycle, islice
from pathlib import Path

from benchmarks.measuring import Row, Tables, in_fresh_process, peak_megabytes, progress, timed

PRODUCTS, SECONDS = 500, 2 * 365 * 24 * 3600


def write_reviews(path: Path, texts: list[str], count: int) -> None:
    """`texts` over and over, each with a time of its own, a product and stars."""
    draw = random.Random(0).randrange
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["date", "product", "stars", "review"])
        writer.writerows(
            (datetime(2023, 1, 1) + timedelta(seconds=draw(SECONDS)), f"item {draw(PRODUCTS)}", draw(1, 6), text)
            for text in islice(cycle(texts), count)
        )


def _report(source: Path) -> Row:
    from hf_ksent.cli import app

    page = source.with_suffix(".html")
    arguments = ["report", str(source), "--by", "product", "--output", str(page)]
    with redirect_stdout(sys.stderr):  # its summary is no part of the table
        _, seconds = timed(lambda: app(arguments, standalone_mode=False))
    return {"Seconds": seconds, "Peak memory (MB)": peak_megabytes(), "Page (MB)": page.stat().st_size / 1e6}


def run(options: Namespace) -> Tables:
    from hf_ksent.corpora.nsmc import load_nsmc

    texts, rows = load_nsmc(options.data, options.split).texts, []
    for count in (max(options.file_rows // 10, 1), options.file_rows):
        progress(f"Reporting on a file of {count:,} rows")
        with tempfile.TemporaryDirectory() as folder:
            write_reviews(source := Path(folder) / "reviews.csv", texts, count)
            rows.append({"Rows": count, **in_fresh_process(_report, source)})
    return {"ksent report --by product": rows}
