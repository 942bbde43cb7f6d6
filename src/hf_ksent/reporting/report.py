"""The report: a table of reviews in, one self-contained HTML page out."""

from copy import copy
from functools import partial
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from hf_ksent import __version__
from hf_ksent.analysis.opinion_table import NEGATIVE, Cited
from hf_ksent.analysis.phrases import RECURRING
from hf_ksent.analysis.timeline import FEW
from hf_ksent.core.errors import KsentError
from hf_ksent.core.files import staged
from hf_ksent.reporting.findings import SURE, Findings
from hf_ksent.reporting.quotes import MOST_QUOTES, Quotes
from hf_ksent.reporting.summary import Summary
from hf_ksent.reporting.wording import Language, Wording, percent, shorten

_LONGEST_EXAMPLE = 300  # characters


def check_output(source: Path, output: Path) -> None:
    """Refuse an output that would cost the user a file, before any work is done."""
    if output.exists() and source.exists() and output.samefile(source):
        raise KsentError(f"The output {output} is the input file. Choose another name, such as report.html.")
    if output.is_dir() or output.suffix.lower() not in (".html", ".htm"):
        raise KsentError(f"The output {output} is not an .html file. Choose a name such as report.html.")


def write_report(findings: Findings, output: Path, source: str, model: str, language: Language = "ko") -> list[str]:
    """Write the page and return its summary. `source` and `model` are the names to show."""
    wording = Wording(language)
    summary = list(Summary(findings, wording).sentences())
    environment = Environment(
        loader=PackageLoader("hf_ksent.reporting"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    negative = findings.labels[findings.shown[1]] if findings.polar else None
    environment.filters.update(heatmap=partial(_heatmap, negative=negative), shorten=shorten, percent=percent)
    environment.filters["thousands"] = "{:,}".format
    environment.globals.update(
        vars(findings),
        names=[wording.label(label) for label in findings.labels],
        say=wording.say,
        wording=wording,
        quotes=Quotes(findings),
        Cited=Cited,
        labelled=lambda rows, label: Cited(rows[findings.has_label[rows, label]]),
        **{"NEGATIVE": NEGATIVE, "FEW": FEW, "MOST_QUOTES": MOST_QUOTES, "RECURRING": RECURRING, "SURE": SURE},
    )
    page = environment.get_template("report.html").render(
        summary=summary,
        language=language,
        source=source,
        model=Path(model).resolve().name if Path(model).is_dir() else model,  # a forwarded page shows no local path
        version=__version__,
    )
    with staged(output) as draft:
        draft.write_text(page, encoding="utf-8", errors="replace")
    return [sentence.text for sentence in summary]


def _heatmap(explanation: Any, negative: str | None) -> Markup:
    """The coloured text; of a long review, the part around its strongest word.

    Weights for the label `negative` are turned round, so that orange means negative on the whole page.
    """
    from hf_ksent.explaining.heatmap import UNSIGNED_METHODS, heatmap_html

    text, spans = explanation.text, explanation["spans"]
    start = 0
    if len(text) > _LONGEST_EXAMPLE and spans:
        centre = max(spans, key=lambda span: span["weight"])["start"]
        start = next(span["start"] for span in spans if span["start"] >= centre - _LONGEST_EXAMPLE // 2)
    is_turned = explanation["label"] == negative and explanation["method"] not in UNSIGNED_METHODS
    end, sign = start + _LONGEST_EXAMPLE, -1 if is_turned else 1
    excerpt = copy(explanation)
    excerpt.text, excerpt["truncated"] = text[start:end], False
    excerpt["spans"] = [
        {**span, "start": span["start"] - start, "end": span["end"] - start, "weight": sign * span["weight"]}
        for span in spans
        if start <= span["start"] and span["end"] <= end
    ]
    return Markup(f"{'… ' * (start > 0)}{heatmap_html(excerpt)}{' …' * (end < len(text))}")
