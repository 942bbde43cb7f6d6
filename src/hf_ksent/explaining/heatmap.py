"""Explanations as coloured text: in a terminal, in a notebook, and as a page of their own.

Blue supports the label and orange opposes it, a pair that colour-blind readers tell apart. Opposing words are
underlined too, so the sign survives without colour. A method that gives no sign is grey, which claims neither.
"""

import re
from collections.abc import Iterator, Sequence
from html import escape
from typing import Any, Protocol

Hue = tuple[int, int, int]

UNSIGNED_METHODS = ("attention", "sensitivity")
CUT_NOTE = " … [cut: the model read only part of this text]"
BLUE, ORANGE, GREY = (86, 170, 240), (245, 150, 40), (165, 165, 165)  # black text stays readable on each
# The same hues among a terminal's 256 colours, from faint to strong.
TERMINAL_SHADES = {BLUE: (195, 153, 117, 75), ORANGE: (230, 223, 215, 208), GREY: (255, 253, 250, 247)}
FAINTEST = 0.05  # of the largest weight; a terminal leaves anything below it plain

# Control characters, the marks that reorder a line, and halves of surrogate pairs.
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")

_STYLE = """
body { font: 16px/1.5 system-ui, "Apple SD Gothic Neo", "Malgun Gothic", "Noto Sans CJK KR", sans-serif;
       -webkit-print-color-adjust: exact; print-color-adjust: exact;
       color: #1a1a1a; background: #fff; max-width: 60rem; margin: 2rem auto; padding: 0 1rem }
h1 { font-size: 1.4rem; margin: 0; overflow-wrap: anywhere }
section { border: 1px solid #d5d9de; border-radius: 8px; margin: 1rem 0; padding: .75rem 1rem; break-inside: avoid }
section p { margin: 0 0 .4rem }
table { border-collapse: collapse; width: 100% }
tr { border-top: 1px solid #eceef1 }
th { font-size: .85rem; font-weight: 500; text-align: left; width: 10rem }
th, td { padding: .4rem .5rem .4rem 0 }
small, .legend { color: #555 }
th small { display: block; font-weight: 400 }
@media (max-width: 35rem) { th, td { display: block } th { padding-bottom: 0 } }
"""


class Explained(Protocol):
    text: str

    def __getitem__(self, key: str, /) -> Any: ...
    def get(self, key: str, /) -> Any: ...


def _visible(text: str, keep: str = "") -> str:
    """`text` with each character that a display would obey written as its escape, such as \\x1b."""
    return _UNSAFE.sub(lambda match: match[0] if match[0] in keep else match[0].encode("unicode_escape").decode(), text)


def _html(text: str) -> str:
    return escape(_visible(text, keep="\r\n\t"))


def _pieces(explanation: Explained) -> Iterator[tuple[str, float | None, float]]:
    """The text in order, as (piece, weight, strength from 0 to 1). What lies between spans has no weight."""
    text, spans, position = explanation.text, explanation["spans"], 0
    largest = max((abs(span["weight"]) for span in spans), default=0) or 1
    for span in spans:
        yield text[position : span["start"]], None, 0
        yield span["text"], span["weight"], abs(span["weight"]) / largest
        position = span["end"]
    yield CUT_NOTE if explanation.get("truncated") else text[position:], None, 0


def _hue(explanation: Explained, weight: float) -> Hue:
    return GREY if explanation["method"] in UNSIGNED_METHODS else ORANGE if weight < 0 else BLUE


def _mark(text: str, hue: Hue, strength: float, title: str = "") -> str:
    colour = "".join(f"{round(255 - strength * (255 - full)):02x}" for full in hue)
    style = f"background:#{colour};color:#000;border-radius:3px;padding:.1em .05em"
    if hue == ORANGE and strength >= FAINTEST:
        style += ";text-decoration:underline dotted;text-underline-offset:.3em"
    return f'<span style="{style}" title="{title or text}">{text}</span>'


def heatmap_html(explanation: Explained) -> str:
    """The coloured text alone, with inline styles. It is safe to put in any page."""
    marked = "".join(
        _html(piece) if weight is None else _mark(_html(piece), _hue(explanation, weight), strength, f"{weight:+.3g}")
        for piece, weight, strength in _pieces(explanation)
    )
    layout = "white-space:pre-wrap;overflow-wrap:anywhere;word-break:keep-all;line-height:1.9"
    in_print = "-webkit-print-color-adjust:exact;print-color-adjust:exact"  # or browsers drop the backgrounds
    return f'<span style="{layout};{in_print}">{marked}</span>'


def heatmap_terminal(explanation: Explained) -> str:
    """The text on one line, with ANSI colours."""
    line = []
    for piece, weight, strength in _pieces(explanation):
        if weight is None or strength < FAINTEST:
            line.append(_visible(piece))
            continue
        shades, underline = TERMINAL_SHADES[_hue(explanation, weight)], "4;" if weight < 0 else ""
        shade = shades[min(int(strength * len(shades)), len(shades) - 1)]
        line.append(f"\x1b[{underline}38;5;16;48;5;{shade}m{_visible(piece)}\x1b[0m")
    return "".join(line)


def _answer(answer: Explained | dict[str, Any]) -> str:
    return f"<b>{_html(answer['label'])}</b> {answer['score']:.2f}"


def notebook_html(explanation: Explained) -> str:
    heading = f"{_answer(explanation)} <small>{_html(explanation['method'])}</small>"
    return f"<div>{heading}<br>{heatmap_html(explanation)}</div>"


def _section(prediction: dict[str, Any], gold: str | None, explanations: Sequence[Explained]) -> str:
    facts = [f"Prediction: {_answer(prediction)}"]
    if gold is not None:
        facts.append(f"Gold: <b>{_html(gold)}</b> {'✓ right' if gold == prediction['label'] else '✗ wrong'}")
    if explanations[0]["label"] != prediction["label"]:
        facts.append(f"Explained: {_answer(explanations[0])}")
    rows = "".join(
        f'<tr><th scope="row">{_html(explanation["method"])}'
        f"{'<small>unsigned</small>' if explanation['method'] in UNSIGNED_METHODS else ''}</th>"
        f'<td lang="ko">{heatmap_html(explanation)}</td></tr>'
        for explanation in explanations
    )
    return f"<section><p>{' &emsp; '.join(facts)}</p><table>{rows}</table></section>\n"


def heatmap_page(
    title: str,
    predictions: Sequence[dict[str, Any]],
    golds: Sequence[str | None],
    explanations: Sequence[Sequence[Explained]],
) -> str:
    """A self-contained page. Each text has a prediction, a gold label or None, and one explanation per method."""
    sections = "".join(_section(*row) for row in zip(predictions, golds, explanations, strict=True))
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{_html(title)}</title>
<style>{_STYLE}</style>
<h1>{_html(title)}</h1>
<p class="legend">{_mark("Blue supports", BLUE, 0.8)} the label and {_mark("orange opposes", ORANGE, 0.8)} it. An
unsigned method shows {_mark("in grey", GREY, 0.8)} only how much a word matters. Point at a word to see its weight.</p>
{sections}</html>
"""
