"""The tables with speeds, from what `scripts/benchmark.py --output results/speed` wrote."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from operator import itemgetter

from benchmarks.presenting import KOELECTRA_SMALL_ACCURACY
from benchmarks.provenance import weights_and_graphs
from benchmarks.throughput import ELECTRA, FASTTEXT, SVM

from hf_ksent.core.bundled import ASPECT_MODEL, BUNDLED_MODELS, DEFAULT_MODEL, NSMC_MODELS, REVIEW_MODEL
from hf_ksent.core.errors import KsentError
from hf_ksent.evaluation.records import read_record
from reproduction.bundled import megabytes, nsmc_entry
from reproduction.experiments import Experiments, percent
from reproduction.records import Row
from reproduction.reviews import domains_entry, domains_row

Table = Callable[[Experiments], Iterator[Row]]
OPINION_MODELS = (REVIEW_MODEL, ASPECT_MODEL)


def _measured(experiments: Experiments, section: str, models: Sequence[str], table: int = 0) -> list[Row]:
    """A table of the section's record, which must be of today's weights of `models`."""
    path = experiments.records.folder / "speed" / f"{section}.json"
    record = read_record(path)
    options = record and (record["machine"]["threads"], record["split"], record.get("models"))
    if options != (1, "test", [*NSMC_MODELS]) or not weights_and_graphs(*models).items() <= record["weights"].items():
        raise KsentError(
            f"{path} is missing, or is of other models or options. Run scripts/benchmark.py into its folder."
        )
    return list(record["tables"].values())[table]


def _about(value: float) -> str:
    """Two digits are all that a shared machine repeats."""
    rounded = float(f"{value:.2g}")
    return f"{rounded:,.0f}" if rounded >= 10 else f"{rounded:g}"


def _cell(value: str | float | None) -> str:
    """Counts are exact, and measurements are rounded."""
    if isinstance(value, float):
        return _about(value)
    return f"{value:,}" if isinstance(value, int) else f"`{value}`" if value in BUNDLED_MODELS else value or ""


def _cells(row: Row) -> Row:
    return {heading: _cell(value) for heading, value in row.items()}


def as_measured(*sections: str, models: Sequence[str] = (DEFAULT_MODEL,), table: int = 0) -> Table:
    """The rows of the sections, with every column that the benchmark prints."""
    return lambda experiments: (
        _cells(row) for section in sections for row in _measured(experiments, section, models, table)
    )


def throughput(experiments: Experiments) -> Iterator[Row]:
    figures = ("Texts", "Texts/s", "× ELECTRA fp32", "One text (ms)", "Start-up (s)", "Peak memory (MB)")
    for row in _measured(experiments, "throughput", NSMC_MODELS):
        yield _cells({heading: row[heading] for heading in ("Model", "Runtime", *figures)})


def quantization(experiments: Experiments) -> Iterator[Row]:
    for row in _measured(experiments, "throughput", NSMC_MODELS, table=1):
        yield {
            "Model": f"`{row['Model']}`",
            "Runtime": row["Runtime"],
            "Texts": f"{row['Texts']:,}",
            "Changed answers": row["Changed answers"],
            "Accuracy lost (points)": f"{row['Cost (points)']:z.2f}",
        }


def soak(experiments: Experiments) -> Iterator[Row]:
    for row in _measured(experiments, "soak", [DEFAULT_MODEL]):
        yield _cells(row | {"Memory (MB)": round(row["Memory (MB)"])})  # two digits would hide a leak


def explanations(experiments: Experiments) -> Iterator[Row]:
    for row in _measured(experiments, "explanations", NSMC_MODELS):
        yield _cells(row) | {heading: f"{share:.1f}" for heading, share in row.items() if heading.endswith("(%)")}


def longest_text(experiments: Experiments) -> Iterator[Row]:
    for model, group in groupby(_measured(experiments, "longest-text", NSMC_MODELS), itemgetter("Model")):
        rows = list(group)
        facts = {"Model": model, "Tokens": rows[0]["Tokens"], "Peak MB": max(row["Peak memory (MB)"] for row in rows)}
        yield _cells(facts | {f"`{row['Method']}`": row["Seconds"] for row in rows})


def headline(experiments: Experiments) -> Iterator[Row]:
    """The README's table: each model on its faster runtime."""

    def row(name: str, films: str, domains: str, size: str, speed: float) -> Row:
        accuracies = {"Films (%)": films, "Shops, apps, hotels, food (%)": domains}
        return {"Model": name, **accuracies, "Size (MB)": size, "Texts a second": _about(speed)}

    rows = _measured(experiments, "throughput", NSMC_MODELS)
    fastest = {row["Model"]: row for row in sorted(rows, key=lambda row: row["Texts/s"])}
    speeds = {name: row["Texts/s"] for name, row in fastest.items()}
    speeds[REVIEW_MODEL] = _measured(experiments, "opinions", OPINION_MODELS)[0][f"{REVIEW_MODEL} (texts/s)"]
    notes = {DEFAULT_MODEL: "the default", REVIEW_MODEL: "also says neutral"}
    for name in dict.fromkeys([*notes, *NSMC_MODELS]):
        films = percent(nsmc_entry(experiments, name)["accuracy"]) if name in NSMC_MODELS else ""
        heading = f"**`{name}`** ({notes[name]})" if name in notes else f"`{name}`"
        yield row(heading, films, domains_row(domains_entry(experiments, name))["Mean"], megabytes(name), speeds[name])

    svm = domains_row(domains_entry(experiments, REVIEW_MODEL), "svm")["Mean"]
    for name, heading, domains in [
        (FASTTEXT, FASTTEXT, ""),
        (SVM, "Character n-gram SVM, trained for each column", svm),
    ]:
        own = fastest[name]
        yield row(heading, f"{own['Accuracy (%)']:.1f}", domains, f"{own['Size (MB)']:.0f}", speeds[name])
    heading = "KoELECTRA-small: its published accuracy, and its shape in int8"
    yield row(heading, f"{KOELECTRA_SMALL_ACCURACY:.1f}", "", f"{fastest[ELECTRA]['Size (MB)']:.0f}", speeds[ELECTRA])
