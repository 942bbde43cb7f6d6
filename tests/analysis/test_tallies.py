import numpy as np
import pytest

from hf_ksent.analysis.tallies import Tally, differ_clearly, tally_groups, tally_trend


def trend(*days):
    return tally_trend(np.array(days, dtype="datetime64[D]"), np.eye(2, dtype=bool)[np.arange(len(days)) % 2])


@pytest.mark.parametrize(
    ("last", "unit", "first_period", "periods"),
    [
        ("2024-03-03", "day", "2024-03-03", 1),
        ("2024-03-20", "day", "2024-03-03", 18),
        ("2024-04-15", "week", "2024-02-26", 8),
        ("2025-01-01", "month", "2024-03", 11),
        ("2031-01-01", "year", "2024", 8),
    ],
)
def test_the_range_sets_the_period(last, unit, first_period, periods):
    found = trend("2024-03-03", last)
    assert (found.unit, found.periods[0].name, len(found.periods)) == (unit, first_period, periods)


def test_empty_periods_stay_and_undated_rows_are_counted():
    found = trend("2024-03-01", "2024-03-01", "NaT", "2024-03-03")
    assert [period.counts.tolist() for period in found.periods] == [[1, 1], [0, 0], [0, 1]]
    assert found.undated == 1


def test_small_groups_are_merged():
    groups = np.array([*map(str, range(30)), "29"], dtype=object)
    tallies, rest = tally_groups(groups, np.ones((31, 1), dtype=bool))
    assert (len(tallies), tallies[0].name, tallies[0].rows, rest.name, rest.rows) == (20, "29", 2, "10", 10)


def test_the_same_gap_is_chance_in_few_reviews_and_clear_in_many():
    def tallies(scale):
        return Tally("", 10 * scale, np.array([6 * scale])), Tally("", 10 * scale, np.array([4 * scale]))

    assert not differ_clearly(*tallies(1), 0)
    assert differ_clearly(*tallies(10), 0)
