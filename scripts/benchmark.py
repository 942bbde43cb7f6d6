"""Measure accuracy, speed and memory beside fastText, an SVM and a model of KoELECTRA-small's shape.

Needs the `benchmark` extra. Prints Markdown tables, and writes SECTION.json and accuracy-speed.png. The first run
also trains the rivals, and caches them.
"""

import argparse
import json
import os
import sys
from importlib.metadata import version
from pathlib import Path

from benchmarks import clusters, explanations, labelling, opinions, reports, runtime, serving, throughput, training
from benchmarks.presenting import markdown_table, plot_accuracy_against_speed
from benchmarks.provenance import processor, weights_and_graphs

from hf_ksent.core.bundled import BUNDLED_MODELS, NSMC_MODELS
from hf_ksent.core.errors import KsentError
from hf_ksent.core.files import staged

SECTIONS = {
    "throughput": throughput.run,
    "runtime": runtime.run,
    "explanations": explanations.against_captum,
    "longest-text": explanations.longest_text,
    "training": training.run,
    "files": labelling.run,
    "opinions": opinions.run,
    "reports": reports.run,
    "server": serving.run,
    "soak": serving.soak,
    "spark": clusters.spark,
    "ray": clusters.ray,
}
SIZES = {
    "rows": (50_000, "reviews for each model to label"),
    "slow-rows": (5000, "the same for an ELMo-BiGRU on torch"),
    "electra-rows": (1000, "the same for the ELECTRA shape"),
    "train-rows": (150_000, "reviews that the rivals learn from"),
    "explain-rows": (1000, "reviews of eight words or more to explain"),
    "steps": (60, "timed training steps"),
    "file-rows": (1_000_000, "rows for Spark, Ray and the larger CSV file; the smaller has a tenth"),
    "requests": (200_000, "requests of the soak test; the server section sends a tenth"),
}
THREAD_VARIABLES = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS")


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not a positive number")
    return int(text)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--data", default="nsmc", help="nsmc, or a folder of its files")
    parser.add_argument("--split", default="test", choices=["test", "train"], help="train, while tuning for speed")
    parser.add_argument("--threads", type=positive, default=1, help="fastText and the SVM predict on one regardless")
    parser.add_argument("--models", nargs="+", default=NSMC_MODELS, help="names or folders; the first labels files")
    parser.add_argument("--only", nargs="+", action="extend", choices=SECTIONS, help="by default all but spark and ray")
    parser.add_argument("--output", type=Path, default=Path("build/benchmark"), help="for the JSON and the plot")
    for name, (default, meaning) in SIZES.items():
        parser.add_argument(f"--{name}", type=positive, default=default, help=meaning)
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, str(options.threads)))  # for the processes that measure
    os.environ.update(TRANSFORMERS_VERBOSITY="error", HF_HUB_DISABLE_PROGRESS_BARS="1", CUDA_VISIBLE_DEVICES="")
    versions = {name: version(name) for name in ("hf_ksent", "torch", "transformers", "tokenizers", "onnxruntime")}
    machine = {"processor": processor(), "logical_cores": os.cpu_count(), "threads": options.threads, **versions}
    print(", ".join(f"{name}: {value}" for name, value in machine.items()))

    subject = {"split": options.split, "models": options.models, "weights": weights_and_graphs(*BUNDLED_MODELS)}
    for section in options.only or [name for name in SECTIONS if name not in ("spark", "ray")]:
        tables = SECTIONS[section](options)
        for title, rows in tables.items():
            if rows:
                print(f"\n## {title}\n\n{markdown_table(rows)}", flush=True)
        with staged(options.output / f"{section}.json") as draft:
            record = {"machine": machine, **subject, "tables": tables}
            draft.write_text(json.dumps(record, indent=2, ensure_ascii=False), "utf-8")
        if section == "throughput":
            plot = options.output / "accuracy-speed.png"
            plot_accuracy_against_speed(tables[throughput.TITLE], options.threads, plot)


if __name__ == "__main__":
    try:
        main()
    except KsentError as error:
        sys.exit(f"Error: {error}")
