import numpy as np
import pytest

from hf_ksent import KsentError
from hf_ksent.core.labels import MULTI_LABEL, POLARITY, REGRESSION
from hf_ksent.tables.labels import LabelOptions, parse_stars, read_labels, read_ratings, star_threshold


def read(cells, rated=False, unnamed=False, **options):
    return read_labels(cells, "y", LabelOptions(**options), rated, unnamed)


def named(labels):
    return [labels.names[target] for target in labels.targets]


def test_stars_as_people_type_them():
    cells = {4: 4, "4.5": 4.5, "3,5": 3.5, " 5점 ": 5, "★★★★☆": 4, "⭐️⭐️": 2, "★★★½": 3.5, "8/10": 8, "별 3개": 3}
    cells |= {
        "2 stars": 2,
        "５": 5,
        "★4.5": 4.5,
        "5.0E+00": 5,
        "5점 만점에 4점": 4,
        None: np.nan,
        "N/A": np.nan,
        np.nan: np.nan,
    }
    np.testing.assert_array_equal(parse_stars(cells), list(cells.values()))


@pytest.mark.parametrize("cell", ["좋음", "2024", "-1", "1,000"])
def test_what_is_no_rating_is_named(cell):
    with pytest.raises(KsentError, match=f"'{cell}' in row 2"):
        parse_stars([5, cell])


def test_the_threshold_is_half_the_scale():
    assert [star_threshold(np.array([1, np.nan, top])) for top in (4, 5, 9, 80)] == [2.5, 2.5, 5, 50]


@pytest.mark.parametrize(
    ("cells", "hints", "rows", "targets"),
    [
        ([1, 2.5, 3, "", 5], {"rated": True}, [0, 2, 4], [0, 1, 1]),
        ([4, 5, 6, 10], {"rated": True}, [0, 2, 3], [0, 1, 1]),
        (["5", "2", "4"], {"unnamed": True}, [0, 1, 2], [1, 0, 1]),
        (["1점", "★★★★"], {}, [0, 1], [0, 1]),
        ([2, 3, 4], {"star_threshold": 3}, [0, 2], [0, 1]),
    ],
)
def test_stars_become_polarity(cells, hints, rows, targets):
    labels = read(cells, **hints)
    assert (labels.names, labels.rows, labels.targets.tolist()) == (POLARITY, rows, targets)


@pytest.mark.parametrize(
    "cells",
    [[1, "0", 1.0, "1.0"], ["긍정", "부정 ", "긍정", "긍정"], ["POS", "neg", " Positive", "pos"], [1, -1, "+1", 1]],
)
def test_spellings_of_polarity(cells):
    labels = read(cells)
    assert (labels.names, labels.targets.tolist()) == (POLARITY, [1, 0, 1, 1])


def test_classes():
    assert named(read([-1, 0, 1])) == named(read(["부정", "중립", "긍정"])) == ["negative", "neutral", "positive"]
    assert read([5, 0, 3, 10, 2], unnamed=True).names == ["0", "2", "3", "5", "10"]
    assert read([1, 2, 5]).names == ["1", "2", "5"]
    assert read([0, 1], labels="classes").names == ["0", "1"]
    assert named(read(["Hate ", "hate", "none", "NA", "arts, crafts"])) == ["hate", "hate", "none", "arts, crafts"]
    assert read([1, 1]).targets.tolist() == [1, 1]


@pytest.mark.parametrize(
    "cells", [["2,10", "2", "6, 10"], ["2|10", 2, "6|10"], [[2, 10], [2], [6, 10]], ["['2', '10']", "[2]", "[6 10]"]]
)
def test_multi_label(cells):
    labels = read(cells)
    assert (labels.problem_type, labels.names) == (MULTI_LABEL, ["2", "6", "10"])
    assert labels.targets.tolist() == [[1, 0, 1], [1, 0, 0], [0, 1, 1]]


def test_regression():
    labels = read([0.25, "", "-1.5"])
    assert (labels.problem_type, labels.targets.tolist()) == (REGRESSION, [[0.25], [-1.5]])
    assert read([0.25, 0.75], rated=True).problem_type == REGRESSION
    assert read(["5점", 1], labels="regression").targets.tolist() == [[5], [1]]
    with pytest.raises(KsentError, match=r"'good' in row 2 .* not a number"):
        read([1, "good"], labels="regression")


def test_a_stray_cell_is_named():
    with pytest.raises(KsentError, match="'about 4' in row 2"):
        read(["5", "about 4", "1", "#DIV/0!"], unnamed=True)
    assert read(["good", "bad", "god", "good", "bad"]).reading == "3 classes: 1 'god', 2 'bad', 2 'good'"


def test_identifiers_are_not_classes():
    with pytest.raises(KsentError, match="30 different values in 30 rows"):
        read(list(range(1000, 1030)))


@pytest.mark.parametrize(
    "cell",
    ["5점만점에 4점", "5점 만점 중 4점", "별점 5점 중 4점", "4점(5점 만점)", "별표 5개 중 4개", "별 네 개",
     "Rated 4 out of 5", "4.0 out of 5 stars",
     "평점4", "4점 (만족)", "별점4점", "★★★★☆ 4", "4 / 5점", "5점 만점에 별 4개", "만족(4점)"],
)  # fmt: skip
def test_more_ways_to_write_four_stars(cell):
    assert read_ratings([cell]).tolist() == [4]


def test_a_stray_cell_and_a_zero_are_no_rating():
    np.testing.assert_array_equal(read_ratings([5, "평가없음", "삭제된 글", 0, 2]), [5, np.nan, np.nan, np.nan, 2])
    assert read_ratings([0, 9]).tolist() == [0, 9]
    assert read([5, 0, "평가없음", 1], rated=True).rows == [0, 3]


def test_a_blank_among_several_labels_is_none_of_them():
    labels = read_labels(["a|b", "", None, "-", "#REF!", "b", ""], "y", LabelOptions(), False, False, skipped={6})
    assert (labels.rows, labels.targets.sum(axis=1).tolist()) == ([0, 1, 2, 3, 5], [2, 0, 0, 0, 1])
    assert "3 row(s) have no label" in labels.remark
    assert "labels='multi-label'" in read(["a", "", "b"]).remark


@pytest.mark.parametrize(("cells", "top"), [([1, 3, 3, 4, 5], 3), ([4, 6, 6, 7, 10], 6)])
def test_the_middle_rating_is_counted_or_neutral(cells, top):
    assert f"2 row(s) with {top} out of" in read(cells, rated=True).remark
    labels = read_labels(cells, "y", LabelOptions(), True, False, neutral=True)
    assert named(labels) == ["negative", "neutral", "neutral", "positive", "positive"]
    left_out = read_labels(cells, "y", LabelOptions(star_threshold=top), True, False, neutral=True)
    assert (left_out.rows, left_out.remark) == ([0, 3, 4], "")


def test_stars_with_the_words_of_a_scale():
    cells = ["별표 5개 만점에 4개를 받았습니다.", "5점 매우 만족", "2 - 불만족", "보통(3)"]
    assert parse_stars(cells).tolist() == [4, 5, 2, 3]
    with pytest.raises(KsentError, match="not a rating"):
        parse_stars(["5점 만족합니다 또 살게요"])
