import re
from html.parser import HTMLParser

from hf_ksent.explaining.explanations import Explanation
from hf_ksent.explaining.heatmap import CUT_NOTE, heatmap_html, heatmap_page, heatmap_terminal

MARKUP = '<script>alert("x")</script>'


def explanation_of(text, weights, **fields):
    words = zip(re.finditer(r"\S+", text), weights, strict=False)
    spans = [{"text": word[0], "start": word.start(), "end": word.end(), "weight": weight} for word, weight in words]
    explanation = Explanation({"label": "positive", "score": 0.9, "method": "lrp", "spans": spans, **fields})
    explanation.text = text
    return explanation


class Parsed(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(html)

    def handle_starttag(self, tag, _):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


def test_colour_follows_sign_and_size():
    explanation = explanation_of("좋다  싫다 그냥", [2.0, -1.0, 0.0])
    assert re.findall("background:#(\\w+)", heatmap_html(explanation)) == ["56aaf0", "faca94", "ffffff"]
    assert heatmap_html(explanation).count("text-decoration:underline") == 1
    assert heatmap_terminal(explanation) == "\x1b[38;5;16;48;5;75m좋다\x1b[0m  \x1b[4;38;5;16;48;5;215m싫다\x1b[0m 그냥"


def test_an_unsigned_method_is_grey_and_every_colour_prints():
    explanation = explanation_of("좋다 싫다", [2.0, 1.0], method="attention")
    assert re.findall("background:#(\\w+)", heatmap_html(explanation)) == ["a5a5a5", "d2d2d2"]
    assert re.findall("48;5;(\\d+)", heatmap_terminal(explanation)) == ["247", "250"]
    assert ";print-color-adjust:exact" in heatmap_html(explanation)


def test_markup_and_escape_codes_are_shown_as_text():
    explanation = explanation_of(f"{MARKUP}  \x1b[2J\u202e\ud83d\n&amp;", [1.0, 1.0, 1.0], label=MARKUP)
    parsed = Parsed(heatmap_html(explanation))
    assert (parsed.tags, parsed.text) == ({"span"}, f"{MARKUP}  \\x1b[2J\\u202e\\ud83d\n&amp;")
    assert re.sub("\x1b\\[[0-9;]+m", "", heatmap_terminal(explanation)) == f"{MARKUP}  \\x1b[2J\\u202e\\ud83d\\n&amp;"
    page = heatmap_page(MARKUP, [{"label": MARKUP, "score": 1}], [MARKUP], [[explanation]])
    assert "script" not in Parsed(page).tags | Parsed(explanation._repr_html_()).tags


def test_a_cut_text_ends_in_a_note_and_weightless_ones_are_plain():
    assert heatmap_terminal(explanation_of("좋다 싫다", [0.0], truncated=True)) == f"좋다{CUT_NOTE}"
    assert Parsed(heatmap_html(explanation_of("", []))).text == ""


def test_the_page_shows_gold_prediction_and_each_method():
    methods = [explanation_of("좋다", [1.0], method=method) for method in ("lrp", "attention")]
    text = " ".join(
        Parsed(heatmap_page("Title", [{"label": "negative", "score": 0.6}], ["positive"], [methods])).text.split()
    )
    assert "Prediction: negative 0.60 Gold: positive ✗ wrong Explained: positive 0.90" in text
    assert text.endswith("lrp좋다attentionunsigned좋다")
