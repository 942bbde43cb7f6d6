"""`ksent analyze`"""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from hf_ksent.cli import options
from hf_ksent.cli.printing import note, print_json, printable
from hf_ksent.cli.texts import check_source, read_texts
from hf_ksent.core.bundled import ASPECT_MODEL, REVIEW_MODEL


def analyze(
    texts: options.Texts = None,
    aspects: Annotated[Path | None, typer.Option(help="A YAML file of your own aspects.")] = None,
    model: options.Model = REVIEW_MODEL,
    aspect_model: Annotated[str, typer.Option(help="The model that says what a clause is about.")] = ASPECT_MODEL,
    input: options.Input = None,
    output: options.Output = None,
    language: Annotated[
        Literal["ko", "en"] | None,
        typer.Option(help="Of the added names and labels. By default ko in a workbook with a Korean header, else en."),
    ] = None,
    prefix: options.Prefix = None,
    text_column: options.TextColumn = None,
    sheet: options.Sheet = None,
    delimiter: options.Delimiter = None,
    encoding: options.Encoding = None,
    header_row: options.HeaderRow = None,
    json: options.Json = False,
) -> None:
    """Find what texts, or the rows of a file, praise and complain of."""
    reading = options.given(
        text_column=text_column, sheet=sheet, delimiter=delimiter, encoding=encoding, header_row=header_row,
        prefix=prefix, language=language,
    )  # fmt: skip
    check_source(texts, input, output, reading, "analysed")

    from hf_ksent.analysis.opinions import Analyzer

    if input is None or output is None:
        lines = read_texts(texts or [], "analyze")
        _print_analyses(lines, Analyzer(model, aspects, aspect_model).analyze(lines), json)
        return

    from hf_ksent.batch.analysing import analyze_file
    from hf_ksent.batch.copies import check_paths

    check_paths(input, output)
    summary = analyze_file(Analyzer(model, aspects, aspect_model), input, output, **reading)
    if json:
        print_json(vars(summary))


def _print_analyses(texts: list[str], analyses: list[dict[str, Any]], json: bool) -> None:
    """A line for each text, and under it an indented one for each opinion."""
    from hf_ksent.batch.answers import caveats
    from hf_ksent.core.results import FLAGS, UNREADABLE

    for text, analysis in zip(texts, analyses, strict=True):
        if json:
            print_json({"text": text, **analysis})
        elif "blank" in analysis or "unreadable" in analysis:
            print(f"{'' if 'blank' in analysis else UNREADABLE}\t\t{printable(text)}")
        else:
            print(f"{analysis['label']}\t{analysis['score']:.4f}\t{printable(text)}")
            for opinion in analysis["opinions"]:
                fields = [opinion["aspect"], opinion["label"], f"{opinion['score']:.4f}", opinion["text"]]
                print("  " + "\t".join(map(printable, fields)))
    for caveat in caveats(*(sum(flag in analysis for analysis in analyses) for flag in FLAGS)):
        note(caveat)
