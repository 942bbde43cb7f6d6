"""Rerun the papers' experiments and measure the bundled models, printing each table in Markdown.

    python scripts/reproduce.py --data DATA --output runs [TABLE]...

docs/papers.md describes the DATA folder. Each run leaves a record, and is not run again while its recipe and its data
stay the same. An interrupted one resumes. A table whose data is missing is skipped.
"""

import argparse
import logging
import os
import sys
from pathlib import Path

os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")

from reproduction.experiments import Experiments
from reproduction.records import Records
from reproduction.tables import PUBLISHED, TABLES, markdown

from hf_ksent import KsentError


def seeds(text: str) -> list[int]:
    if min(numbers := [int(number) for number in text.split(",")]) < 0 or len(set(numbers)) < len(numbers):
        raise argparse.ArgumentTypeError("give different whole numbers from 0 up, as in 0,1,2")
    return numbers


def print_table(name: str, experiments: Experiments) -> bool:
    """One table's missing data must not stop the hours of runs that come after it."""
    try:
        print(f"\n## {name}\n\n{markdown(TABLES[name](experiments))}", end="", flush=True)
    except KsentError as error:
        print(f"Error in {name}: {error}", file=sys.stderr)
        return False
    return True


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tables", nargs="*", metavar="TABLE", help=f"by default all: {', '.join(TABLES)}")
    parser.add_argument("--data", type=Path, required=True, help="the folder of data sets")
    parser.add_argument("--output", type=Path, required=True, help="the folder for models, records and plots")
    parser.add_argument("--publish", action="store_true", help="replace the records that the docs are written from")
    parser.add_argument("--seeds", type=seeds, help="such as 0,1,2: train with each, and print the mean and the spread")
    parser.add_argument("--full", action="store_true", help="run each recipe as written: days on a CPU, not hours")
    parser.add_argument("--bilm", type=Path, help="a pretrained biLM's folder; by default the recipe ksent-bilm is run")
    args = parser.parse_args()
    if unknown := set(args.tables) - TABLES.keys():
        parser.error(f"there is no table {', '.join(unknown)}. Choose from: {', '.join(TABLES)}")
    for folder in (args.data, args.bilm):
        if folder and not folder.is_dir():
            parser.error(f"{folder} is not a folder.")
    if args.publish and (args.full or args.bilm):
        parser.error("the published figures are of the default runs: leave out --full and --bilm.")
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%X")
    logging.getLogger("hf_ksent").setLevel(logging.INFO)
    folder = args.output / ("full" if args.full else "short")
    records = PUBLISHED.records if args.publish else Records(folder / "records")
    experiments = Experiments(records, args.data, folder, args.full, args.seeds, args.bilm, args.publish)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        parser.error(f"cannot make {folder} ({error.strerror}). Choose another --output.")
    try:
        failed = [name for name in args.tables or TABLES if not print_table(name, experiments)]
    except KeyboardInterrupt:
        parser.exit(130, "Interrupted. The same command goes on from the last checkpoint.\n")
    if failed:
        parser.exit(1, f"Not made: {', '.join(failed)}.\n")


if __name__ == "__main__":
    main()
