"""The report of a model that gives labels and no opinions."""

import html
import re
from datetime import date
from pathlib import Path

import pandas as pd
import pytest
from support import TEXTS, tiny_model

from hf_ksent import KsentError
from hf_ksent.reporting import drivers
from hf_ksent.reporting.findings import analyse
from hf_ksent.reporting.report import write_report
from hf_ksent.reporting.reviews import ReportOptions, read_reviews, select_reviews
from hf_ksent.runtime.classifier import Classifier, load
from hf_ksent.tables.layout import Table

MARKUP = '<img src="x" onerror="document.title=1"><script>document.title=1</script>'
# January to June: 12 good lamps, then 12 bad fans. Two more have the wrong stars, and two are blank.
SHOP = pd.DataFrame(
    [(f"2024.0{1 + n % 3}.15", "램프", "5", "화면이 정말 좋았다") for n in range(12)]
    + [(f"2024.0{4 + n % 3}.15", "선풍기", "1", "배송이 너무 별로예요") for n in range(12)]
    + [("2024.01.02", "램프", "5", " "), ("2024.01.02", "램프", "5", None)]
    + [("2024.06.30", MARKUP, "5", "음악이 아주 최악이다"), ("모름", "램프", "2", "음악이 아주 최고예요")],
    columns=["작성일", "상품", "별점", "리뷰내용"],
)


@pytest.fixture(scope="module")
def classifier(trained_folder):
    return load(trained_folder)


@pytest.fixture
def shop(tmp_path):
    SHOP.to_csv(tmp_path / "shop.csv", index=False)
    return tmp_path / "shop.csv"


def select(frame, **options):
    return select_reviews(Table(list(frame), lambda: iter(frame.values.tolist()), len(frame)), ReportOptions(**options))


def render(classifier, frame, folder, **options):
    findings = analyse(classifier, select(frame, **options))
    write_report(findings, folder / "report.html", "shop.csv", "tiny", "en")
    return findings, (folder / "report.html").read_text(encoding="utf-8")


def words(page):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", page.partition("<body>")[2])).split())


def test_the_summary(ksent, shop, trained_folder):
    output = shop.with_name("report.html")
    result = ksent("report", shop, "--output", output, "--model", trained_folder, "--by", "상품", "--language", "en")
    assert result.out.splitlines() == [
        "Of the reviews (26 in all), 50% are positive and 50% are negative.",
        "The commonest praise: “화면이 좋았다”.",
        "The commonest complaints: “배송이 별로예요”.",
        "The positive share fell from 100% (2024-01-15 to 2024-03-15) to 0% (2024-04-15 to 2024-06-30, 13 reviews).",
        "By 상품, “선풍기” stands out: 100% of its 12 reviews are negative, against 7% for the rest.",
        "Stars and text clearly disagree in 2 of the reviews.",
    ]
    assert "Blank rows left out: 2" in result.err
    assert "such as '모름'" in result.err
    assert str(trained_folder) not in output.read_text(encoding="utf-8")


def test_the_page_in_a_browser(ksent, shop, trained_folder, page, outside_requests):
    output = shop.with_name("report.html")
    assert ksent("report", shop, "--output", output, "--model", trained_folder, "--by", "상품").code == 0
    page.goto(output.as_uri())
    assert page.title() == "리뷰 분석 보고서: shop.csv"
    assert page.locator(".figures dd").all_inner_texts() == ["26", "50%", "50%"]
    assert page.locator("#trend td[data-name=긍정]").all_inner_texts() == ["0%"] * 3 + ["100%"] * 3
    assert page.locator(".groups tbody th").all_inner_texts() == ["선풍기 ▲", MARKUP[:59] + "…", "램프"]
    assert page.locator("#drivers .c1 .phrase b").first.inner_text() == "배송이 별로예요"
    assert float(page.locator("#drivers .c1 blockquote [title]", has_text="별로예요").get_attribute("title")) < 0
    assert [line.split()[0] for line in page.locator("#disagreements small").all_inner_texts()] == ["28행", "29행"]
    assert page.locator("script, img").count() == 0
    assert outside_requests == []
    page.set_viewport_size({"width": 375, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


def test_markup_stays_text(classifier, tmp_path):
    frame = pd.DataFrame({MARKUP: [f"{MARKUP} 좋았다", f"{MARKUP} 최악이다"], "<b>": ["<i>", "{0}"], "stars": [1, 5]})
    _, page = render(classifier, frame, tmp_path, text_column=MARKUP, by=["<b>"])
    assert not re.search("<img|<script|<i>", page)
    assert MARKUP in words(page)


def test_a_large_table_gives_a_small_page_from_a_seeded_sample(classifier, tmp_path, monkeypatch):
    monkeypatch.setattr(drivers, "MOST_EXPLAINED", 40)
    texts = TEXTS * 5 + ["배송이 너무 별로예요 " * 3000, "가" * 50_000] * 2
    frame = pd.DataFrame({"review": texts, "stars": ([1, 5, 5] * 600)[: len(texts)], "id": range(len(texts))})
    findings, page = render(classifier, frame, tmp_path, by=["id"])
    assert findings.total.rows == findings.total.counts.sum() == 1604
    assert "A random sample of 20 out of 80" in words(page)
    assert "Others (1,584)" in words(page)
    assert len(page) < 150_000
    assert render(classifier, frame, tmp_path, by=["id"])[1] == page


def test_a_long_example_is_cut_around_its_strongest_word(classifier, tmp_path):
    frame = pd.DataFrame({"review": ["그" * 400 + " 배송이 너무 별로예요 " + "그" * 400] * 3})
    quoted = words(render(classifier, frame, tmp_path)[1])
    assert "… 배송이 너무 별로예요 그" in quoted
    assert "그" * 300 not in quoted


@pytest.mark.parametrize("problem_type", ["single_label_classification", "multi_label_classification"])
def test_any_label_set(problem_type, tmp_path):
    labels = dict(enumerate(["기쁨", "<분노>", *"abcdefg"]))
    model, tokenizer = tiny_model("textcnn", id2label=labels, problem_type=problem_type)
    classifier = Classifier.from_model(model, tokenizer)
    findings, page = render(classifier, SHOP, tmp_path, by=["상품"])
    answers = classifier.predict(findings.reviews.texts)
    expected = [
        sum(label in answer.get("labels", [answer["label"]]) for answer in answers) for label in labels.values()
    ]
    assert findings.total.counts.tolist() == expected
    assert "&lt;분노&gt;" in page
    assert "Praise" not in page
    assert "disagree" not in page


@pytest.mark.parametrize("stars", [[1, 2, 3, 4, 5], [1, 4, 7, 8, 10]])
def test_middling_stars_disagree_with_nothing(classifier, tmp_path, stars):
    frame = pd.DataFrame({"review": ["화면이 정말 좋았다"] * 5 + ["배송이 너무 별로예요"] * 5, "stars": stars * 2})
    found = render(classifier, frame, tmp_path)[0].disagreements
    assert (found.compared, found.high_stars.tolist(), found.low_stars.tolist()) == (8, [8, 9], [0, 1])


def test_a_regression_model_is_refused(tmp_path):
    classifier = Classifier.from_model(*tiny_model("textcnn", num_labels=1, problem_type="regression"))
    with pytest.raises(KsentError, match="gives a number"):
        render(classifier, SHOP, tmp_path)


def test_one_review_without_words(classifier, tmp_path):
    findings, page = render(classifier, pd.DataFrame({"review": ["ㅋㅋ!!"], "date": ["2024-03-01"]}), tmp_path)
    assert findings.drivers[0].phrases == []
    assert "(1 in all)" in page


def test_stars_that_cannot_be_read_stop_the_report_only_when_named():
    frame = pd.DataFrame({"review": ["좋았다", "별로예요"], "rating": ["5", "much"]})
    assert select(frame).stars is None
    with pytest.raises(KsentError, match="much"):
        select(frame, rating_column="rating")


def test_the_example_file():
    reviews = read_reviews(Path(__file__).parents[2] / "examples" / "reviews.csv", ReportOptions())
    assert (len(reviews.texts), reviews.left_out["blank"]) == (117, 3)
    found = reviews.options
    assert (found.text_column, found.date_column, found.rating_column) == ("리뷰내용", "작성일", "별점")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--output", "shop.csv"], "is the input file"),
        (["--output", "other.xlsx"], "is not an .html file"),
        (["--by", "상픔"], "상품"),
        (["--date-column", "상품"], "no date that can be read, such as '램프'"),
        (["--method", "magic"], "no method 'magic'"),
        (["--from", "봄"], "--from is '봄', which is not a date"),
        (["--from", "2024-06", "--to", "2024-03"], "Swap them"),
        (["--from", "2025"], "They run from 2024-01-15 to 2024-06-30"),
        (["--method", "lrp", "--aspects", "mine.yaml"], "Leave out one"),
    ],
)
def test_bad_input_gives_one_line_and_writes_nothing(ksent, shop, trained_folder, monkeypatch, options, message):
    monkeypatch.chdir(shop.parent)
    before = shop.read_bytes()
    result = ksent("report", shop, "--model", trained_folder, *options)
    assert result.code == 1
    assert message in result.err.splitlines()[-1]
    assert list(shop.parent.iterdir()) == [shop]
    assert shop.read_bytes() == before


def test_a_column_of_blanks_is_refused():
    with pytest.raises(KsentError, match="has no text"):
        select(pd.DataFrame({"review": [" ", None], "stars": [1, 2]}), text_column="review")


def test_the_page_says_which_day_relative_dates_count_from(ksent, trained_folder, tmp_path):
    SHOP.replace("모름", "3일 전").to_csv(shop := tmp_path / "shop.csv", index=False)
    output = tmp_path / "report.html"
    ksent("report", shop, "--output", output, "--model", trained_folder, "--today", "2024-06-20", "--language", "en")
    assert "count from 2024-06-20." in words(output.read_text(encoding="utf-8"))
    assert read_reviews(shop, ReportOptions(today=date(2024, 6, 20))).dates[-1] == date(2024, 6, 17)
