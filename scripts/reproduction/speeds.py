"""The tables with speeds, from what `scripts/benchmark.py --output results/speed` wrote."""

from collections.abc import Iterator

from benchmarks.presenting import KOELECTRA_SMALL_ACCURACY
from benchmarks.provenance import weights
from benchmarks.throughput import ELECTRA, FASTTEXT, SVM, TITLE

from hf_ksent.core.bundled import BUNDLED_MODELS, DEFAULT_MODEL, NSMC_MODELS, REVIEW_MODEL
from hf_ksent.core.errors import KsentError
from hf_ksent.evaluation.records import read_record
from reproduction.bundled import megabytes, nsmc_entry
from reproduction.experiments import Experiments, percent
from reproduction.records import Row
from reproduction.reviews import domains_entry, domains_row


def _measured(experiments: Experiments, section: str, title: str) -> list[Row]:
    path = experiments.records.folder / "speed" / f"{section}.json"
    record = read_record(path)
    if record.get("weights") != weights(*BUNDLED_MODELS) or (record["machine"]["threads"], record["split"]) != (
        1,
        "test",
    ):
        raise KsentError(
            f"{path} is missing, or is of other models or options. Run scripts/benchmark.py into its folder."
        )
    return record["tables"][title]


def _about(value: float) -> str:
    """Two digits are all that a shared machine repeats."""
    return f"{float(f'{value:.2g}'):,g}"


def throughput(experiments: Experiments) -> Iterator[Row]:
    figures = ("Texts", "Texts/s", "× ELECTRA fp32", "One text (ms)", "Start-up (s)", "Peak memory (MB)")
    for row in _measured(experiments, "throughput", TITLE):
        name = f"`{row['Model']}`" if row["Model"] in NSMC_MODELS else row["Model"]
        yield {"Model": name, "Runtime": row["Runtime"], **{figure: _about(row[figure]) for figure in figures}}


def quantization(experiments: Experiments) -> Iterator[Row]:
    for row in _measured(experiments, "throughput", "ONNX against torch"):
        yield {
            "Model": f"`{row['Model']}`",
            "Runtime": row["Runtime"],
            "Texts": f"{row['Texts']:,}",
            "Changed answers": row["Changed answers"],
            "Accuracy lost (points)": f"{row['Cost (points)']:z.2f}",
        }


def opinions(experiments: Experiments) -> Iterator[Row]:
    for row in _measured(experiments, "opinions", "Opinions"):
        yield {heading: cell if isinstance(cell, str) else _about(cell) for heading, cell in row.items()}


def headline(experiments: Experiments) -> Iterator[Row]:
    """The README's table: each model on its faster runtime."""

    def row(name: str, films: str, domains: str, size: str, speed: float) -> Row:
        accuracies = {"Films (%)": films, "Shops, apps, hotels, food (%)": domains}
        return {"Model": name, **accuracies, "Size (MB)": size, "Texts a second": _about(speed)}

    rows = _measured(experiments, "throughput", TITLE)
    fastest = {row["Model"]: row for row in sorted(rows, key=lambda row: row["Texts/s"])}
    speeds = {name: row["Texts/s"] for name, row in fastest.items()}
    speeds[REVIEW_MODEL] = _measured(experiments, "opinions", "Opinions")[0][f"{REVIEW_MODEL} (texts/s)"]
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
