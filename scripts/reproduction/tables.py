"""Every table by name, and the places in the docs that show them."""

import re
from collections.abc import Iterable
from pathlib import Path

from hf_ksent.core.bundled import DEFAULT_MODEL
from hf_ksent.core.errors import KsentError
from reproduction import bundled, fine_tuning, papers, reviews, senses, speeds, teachers
from reproduction.experiments import NOT_RUN, Experiments
from reproduction.records import Records, Row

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
    "teachers": teachers.teachers,
    "coverage": bundled.coverage,
    "faithfulness": bundled.faithfulness,
    "other-domains": bundled.other_domains,
    "domains": reviews.domains,
    "neutral": reviews.neutral,
    "behaviours": reviews.behaviours,
    "opinions": reviews.opinions,
    "fine-tuning": fine_tuning.from_textcnn,
    "fine-tuning-other-rows": fine_tuning.on_other_rows,
    "fine-tuning-elmo": fine_tuning.from_elmo,
}
SHOWN = TABLES | {  # these are measured by scripts/benchmark.py
    "headline": speeds.headline,
    "throughput": speeds.throughput,
    "quantization": speeds.quantization,
    "start-up": speeds.as_measured("runtime"),
    "runtime": speeds.as_measured("runtime", table=1),
    "opinions-speed": speeds.as_measured("opinions", models=[DEFAULT_MODEL, *speeds.OPINION_MODELS]),
    "files": speeds.as_measured("files"),
    "training": speeds.as_measured("training", models=[]),
    "explanations": speeds.explanations,
    "longest-text": speeds.longest_text,
    "reports": speeds.as_measured("reports", models=speeds.OPINION_MODELS),
    "server": speeds.as_measured("server"),
    "soak": speeds.soak,
    "clusters": speeds.as_measured("spark", "ray"),
}
ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PUBLISHED = Experiments(Records(ROOT / "results"))
MARKED_TABLE = re.compile(r"^<!-- table: (?P<name>[\w-]+) -->\n(?:\n*(?:\|.*\n)+)?", re.MULTILINE)


def markdown(rows: Iterable[Row]) -> str:
    """Columns of figures are set to the right."""
    rows = list(rows)
    columns = list(dict.fromkeys(column for row in rows for column in row))
    cells = [[str(row.get(column, "")) for column in columns] for row in rows]
    rules = [
        "--:" if all(re.match(rf"$|[-+\d]|{NOT_RUN}", cell) for cell in own) else "---"
        for own in zip(*cells, strict=True)
    ]
    return "".join(f"| {' | '.join(line)} |\n" for line in [columns, rules, *cells])


def with_tables(page: str, experiments: Experiments = PUBLISHED) -> str:
    """The page with the table under each `<!-- table: NAME -->` line made anew."""

    def table(found: re.Match[str]) -> str:
        if (name := found["name"]) not in SHOWN:
            raise KsentError(f"There is no table {name}. Choose from: {', '.join(SHOWN)}")
        return f"<!-- table: {name} -->\n{markdown(SHOWN[name](experiments))}"

    return MARKED_TABLE.sub(table, page)
