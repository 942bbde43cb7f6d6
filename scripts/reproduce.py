"""Rerun the papers' experiments and measure the bundled models, printing each table in Markdown.

    python scripts/reproduce.py --data DATA --output runs [TABLE]...

docs/papers.md describes the DATA folder. Finished runs are kept in the output folder, and an interrupted one resumes.
"""

import argparse
import logging
import os
from pathlib import Path

os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")

from reproduction import bundled, fine_tuning, papers, reviews, senses
from reproduction.experiments import Experiments, markdown

from hf_ksent import KsentError

TABLES = {
    "textcnn": papers.textcnn,
    "kim-sentences": papers.kim_sentences,
    "kim-variants": papers.kim_variants,
    "bilstm": papers.bilstm,
    "deletion": papers.deletion,
    "elmo": papers.elmo,
    "charcnn": papers.charcnn,
    "senses": senses.senses,
    "bundled": bundled.accuracy,
    "coverage": bundled.coverage,
    "faithfulness": bundled.faithfulness,
    "other-domains": bundled.other_domains,
    "domains": reviews.domains,
    "neutral": reviews.neutral,
    "behaviours": reviews.behaviours,
    "opinions": reviews.opinions,
    "fine-tuning": fine_tuning.from_textcnn,
    "fine-tuning-elmo": fine_tuning.from_elmo,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tables", nargs="*", metavar="TABLE", help=f"by default all: {', '.join(TABLES)}")
    parser.add_argument("--data", type=Path, required=True, help="the folder of data sets")
    parser.add_argument("--output", type=Path, required=True, help="the folder for models, results and plots")
    parser.add_argument("--full", action="store_true", help="run each recipe as written: days on a CPU, not hours")
    parser.add_argument("--bilm", help="a pretrained biLM's folder; by default the recipe ksent-bilm is run")
    args = parser.parse_args()
    if unknown := set(args.tables) - TABLES.keys():
        parser.error(f"there is no table {', '.join(unknown)}. Choose from: {', '.join(TABLES)}")
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%X")
    logging.getLogger("hf_ksent").setLevel(logging.INFO)
    experiments = Experiments(args.data, args.output / ("full" if args.full else "quick"), args.full, args.bilm)
    try:
        for name in args.tables or TABLES:
            print(f"\n## {name}\n\n{markdown(list(TABLES[name](experiments)))}", flush=True)
    except KsentError as error:
        parser.exit(1, f"Error: {error}\n")


if __name__ == "__main__":
    main()
