import csv
import random
import re
from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import save, tiny_model
from word_analyzer import WordAnalyzer

from hf_ksent import KsentError
from hf_ksent.reporting import texts
from hf_ksent.reporting.findings import analyse
from hf_ksent.reporting.quotes import LONGEST_QUOTE, MOST_QUOTES, excerpt
from hf_ksent.reporting.report import write_report
from hf_ksent.reporting.reviews import ReportOptions, read_reviews

MARKUP = '<img src="x" onerror="document.title=1">'
GOOD = ["배송이 빨라요", "품질이 좋아요", "가격도 저렴하고, 배송도 빠르네요"]
LATE = ["배송이 느려요", "치킨 배송이 너무 느리네요", "치킨 먹었네요 배송은 느렸어요"]


def day(number):
    return str(date(2024, 1, 1) + timedelta(number))


def planted():
    """Forty steady products from January to May, late deliveries in June, a small bad product and a day's outage."""
    choose = random.Random(0).choice
    rows = [
        (
            day(n // 12),
            f"상품 {n % 40}",
            *((1, choose(LATE)) if n % (2 if n >= 152 * 12 else 11) == 1 else (5, choose(GOOD))),
        )
        for n in range(182 * 12)
    ]
    rows = [(when, f"상품 {choose(range(40))}", *rest) for when, _, *rest in rows]
    rows += [(day(6 * n), MARKUP, 1, f"품질이 별로예요 {n}") for n in range(25)]
    rows += [("2024-02-14", f"상품 {n % 40}", 1, "로그인이 안 돼요") for n in range(106)]
    return [*rows, ("2042-03-01", "상품 1", 5, GOOD[0])]


def report(folder, rows, language="en", above=(), **options):
    with (folder / "shop.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([*above, ("작성일", "상품명", "별점", "리뷰"), *rows])
    findings = analyse(WordAnalyzer(), read_reviews(folder / "shop.csv", ReportOptions(**options)))
    summary = write_report(findings, folder / "report.html", "shop.csv", "words", language)
    return findings, summary, folder / "report.html"


def undated(*texts, stars=""):
    return [("", "", stars, text) for text in texts]


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    return report(tmp_path_factory.mktemp("shop"), planted(), by=["상품명"])


def test_the_summary_finds_what_was_planted(shop):
    summary, late = shop[1], sum(row[3] in LATE for row in planted())
    assert summary[0].startswith(f"Fix first: delivery. {late} reviews complain of it")
    assert summary[0].endswith(f"In their words: “배송이 느려요” ({late}).")  # in every form, and without the filler
    for pattern in [
        r"The positive share fell from \d\d% \(.* to 2024-05-31\) to 50% \(2024-06-01 to 2024-06-30, 360 reviews\)",
        r"Complaints about delivery rose from \d% of all reviews .* to 50% \(2024-06-01",
        r"2024-02-14 stands out, with 118 reviews against a usual 12 .* Main complaint: stability, in 106",
        rf"By 상품명, “{MARKUP}” stands out: 100% of its 25 reviews .* Main complaint: quality, in 25",
    ]:
        assert sum(bool(re.match(pattern, sentence)) for sentence in summary) == 1, (pattern, summary)
    assert sum("stands out" in sentence for sentence in summary) == 2


def test_a_figure_opens_its_reviews(shop, page, outside_requests):
    page.goto(shop[2].as_uri())
    assert page.locator("aside:visible").count() == 0
    page.locator("#aspects tr", has_text="quality").locator("[data-name=Complaints] a").click()
    panel = page.locator("aside:visible")
    quotes = panel.locator("blockquote")
    assert 1 < quotes.count() <= MOST_QUOTES
    assert panel.locator(".note").inner_text().startswith(f"{quotes.count()} of 25 reviews")
    assert quotes.first.locator("mark").inner_text() == "품질이 별로예요 24"
    assert quotes.first.locator("small").inner_text() == f"Row {182 * 12 + 26} · 2024-05-24 · ★1 · {MARKUP}"
    scrolled = page.evaluate("scrollY")
    panel.get_by_text("Close").click()
    assert (page.locator("aside:visible").count(), page.evaluate("scrollY")) == (0, scrolled)
    assert page.evaluate("[...document.links].every(a => a.hash == '#closed' || document.querySelector(a.hash))")
    assert (page.locator("script, img").count(), outside_requests) == (0, [])


OVERFLOWING = """() => [...document.querySelectorAll('main *')].filter(element => {
    const box = element.getBoundingClientRect(), isCut = element.scrollWidth > element.clientWidth + 1;
    const hides = getComputedStyle(element).overflowX != 'visible' && element.textContent.trim();
    return box.width && (box.left < 0 || box.right > document.documentElement.clientWidth + 1 || (isCut && hides));
}).map(element => element.outerHTML.slice(0, 80))"""


@pytest.mark.parametrize(("media", "width"), [("screen", 390), ("screen", 820), ("print", 680)])
def test_nothing_is_cut_off_on_a_phone_or_in_print(shop, page, media, width):
    page.emulate_media(media=media)
    page.set_viewport_size({"width": width, "height": 800})
    page.goto(shop[2].as_uri())
    assert page.evaluate(OVERFLOWING) == []
    assert page.locator("#trend .ticks small").last.inner_text() == "2024-06"
    assert page.locator("#trend .ticks small").last.is_visible()
    assert page.locator(".groups td[data-name=Negative]").first.inner_text() == "100%"
    assert page.locator("#voices mark").first.evaluate("mark => getComputedStyle(mark).printColorAdjust") == "exact"


def test_a_group_that_is_also_praised_shows_by_its_aspect(tmp_path):
    rows = [("", f"상품 {n % 30}", "", (GOOD + LATE)[n % 7 % 6]) for n in range(600)]
    rows += [("", "컵", "", text) for text in ["배송은 빠르고, 가격은 비싸요", GOOD[0]] * 12]
    rows += [("", "접시", "", "배송은 빠르고, 품질은 별로")] * 25
    summary = report(tmp_path, rows, by=["상품명"])[1]
    assert any("“접시” stands out: 0% of its 25 reviews are negative and 100% mixed" in each for each in summary)
    assert "By 상품명, “컵” draws complaints about price: in 50% of its 24 reviews, against 0% for the rest." in summary


def test_the_only_group_that_mentions_an_aspect_is_not_bad_for_that(tmp_path):
    rows = [("", "컵", "", GOOD[0])] * 300 + [("", "컵", "", LATE[0])] * 100
    rows += [("", "앱", "", "로그인이 좋아요")] * 30 + [("", "앱", "", "로그인이 안 돼요")] * 10
    assert not any("“앱”" in sentence for sentence in report(tmp_path, rows, text_column="리뷰", by=["상품명"])[1])


def test_every_kind_of_row_is_counted_apart(tmp_path):
    rows = undated("좋아요", "별로예요", "배송은 빨라요, 품질은 별로", "보통이에요", " ", "最悪でした")
    findings, summary, page = report(tmp_path, [(*row[:1], "컵", *row[2:]) for row in rows], "ko")
    assert (findings.total.rows, findings.reviews.left_out) == (4, {"blank": 1, "unreadable": 1})
    assert summary[0].startswith("반복되는 불만은 없습니다") and summary[1].count("25%") == 4
    assert "1건은 어느 수치에도" in summary[-1] and "<th>품질</th>" in page.read_text(encoding="utf-8")
    with pytest.raises(KsentError, match="can read no text"):
        report(tmp_path, undated("最悪でした"))


def test_a_review_that_says_a_thing_twice_counts_once(tmp_path):
    (aspect,) = report(tmp_path, undated(*["배송이 느려요, 배송이 느려요"] * 3, "배송은 보통"))[0].aspects.listed
    assert (len(aspect.mentions.rows), aspect.share, len(aspect.complaints[0].cited.rows)) == (4, 0.75, 3)


def test_praise_inside_complaints_is_no_complaint(tmp_path):
    rows = undated(*[f"공항과 가깝지만 방{n} 별로<br>" for n in range(9)], *["공항과 가깝고 좋아요"] * 9)
    assert report(tmp_path, rows)[0].aspects.listed[0].complaints == []


def test_a_file_without_opinions(tmp_path):
    assert "100% neutral" in report(tmp_path, undated("주문했습니다"), by=["상품명"])[1][1]


def test_only_a_sure_text_disagrees_with_its_stars(tmp_path):
    rows = undated("별로예요", "아마 별로예요", "좋아요, 비싸요", stars=5)
    assert report(tmp_path, rows)[0].disagreements.high_stars.tolist() == [0]


def test_a_quote_has_the_sheets_own_row_and_its_product(tmp_path):
    page = report(tmp_path, [(), ("2024-03-01", "램프", 1, "품질이 별로예요")], above=[("3월 리뷰",), ()])[2]
    assert "Row 5 · 2024-03-01 · ★1 · 램프" in page.read_text(encoding="utf-8")


def test_the_dates_can_be_narrowed(tmp_path):
    findings, summary, _ = report(tmp_path, planted(), from_="2024-03", to="2024.04", period="week")
    assert (*findings.trend.whole[:2], findings.trend.unit) == ("2024-03-01", "2024-04-30", "week")
    assert findings.total.rows + findings.reviews.left_out["outside"] == len(planted())
    assert any("no clear, lasting change" in sentence for sentence in summary)
    assert any("too few dated reviews (13)" in each for each in report(tmp_path, planted(), to="2024-01-01")[1])


def test_many_rows_leave_memory_and_the_page_stays_small(tmp_path, monkeypatch):
    monkeypatch.setattr(texts, "_IN_MEMORY_BYTES", 1000)
    rows = [(day(n % 300), f"상품 {n % 99}", 1, f"{'아주 ' * 200}{(GOOD + LATE)[n % 7 % 6]} {n}") for n in range(1500)]
    findings, _, page = report(tmp_path, rows, text_column="리뷰", by=["상품명"], period="day")
    assert findings.reviews.texts[-1] == rows[-1][3]
    assert page.stat().st_size < 2_000_000


@given(st.text("가 b", max_size=600), st.integers(0, 599), st.integers(1, 600))
def test_an_excerpt_is_a_part_of_the_text_with_its_mark(text, start, length):
    pieces = excerpt(text := text.ljust(start + 1), [(start, min(start + length, len(text)), 1)])
    shown = "".join(piece for piece, _ in pieces).strip("…")
    (marked,) = [piece for piece, polarity in pieces if polarity == 1]
    assert shown in text and len(shown) <= LONGEST_QUOTE and text[start:].startswith(marked)


def test_the_command_reads_opinions_with_a_model_of_three_polarities(ksent, tmp_path, monkeypatch):
    labels = dict(enumerate(["negative", "neutral", "positive"]))
    model, page = save(tmp_path / "model", *tiny_model("textcnn", id2label=labels)), report(tmp_path, planted())[2]
    monkeypatch.setattr("hf_ksent.reporting.findings.Analyzer", WordAnalyzer)
    command = ["report", tmp_path / "shop.csv", "--model", model, "--output", page, "--language", "en"]
    result = ksent(*command, "--from", "2024-02-14", "--to", "2024-02-15", "--period", "week")
    assert result.out.startswith("Fix first: stability. 106 reviews")
    assert "Trend by week" in page.read_text(encoding="utf-8")
    assert "Fix first" not in ksent(*command, "--to", "2024-01-02", "--method", "lrp").out
    assert "Explanation method: lrp" in page.read_text(encoding="utf-8")
