import numpy as np
import pytest

from hf_ksent.analysis.timeline import MOST_PERIODS, tally_trend

START = np.datetime64("2024-01-01")


def trend(days, negative=None, unit=None):
    negative = np.arange(len(days)) % 2 == 1 if negative is None else negative
    return tally_trend(np.array(days, dtype="datetime64[D]"), np.stack([~negative, negative], axis=1), unit)


def sampled(seed, *stretches, per_day=10):
    """Days and which reviews are negative. Each stretch is (days, the negative share)."""
    shares = np.repeat([share for _, share in stretches], [days * per_day for days, _ in stretches])
    return START + np.arange(len(shares)) // per_day, np.random.default_rng(seed).random(len(shares)) < shares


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
    found = trend(["2024-03-03", last])
    assert (found.unit, found.periods[0].name, len(found.periods)) == (unit, first_period, periods)


def test_empty_periods_stay_and_undated_rows_are_counted():
    found = trend(["2024-03-01", "2024-03-01", "NaT", "2024-03-03"])
    assert [period.counts.tolist() for period in found.periods] == [[1, 1], [0, 0], [0, 1]]
    assert found.undated == 1


def test_only_the_latest_of_very_many_periods_are_kept():
    found = trend(START + np.arange(500), unit="day")
    assert (len(found.periods), found.earlier, found.periods[-1].rows) == (MOST_PERIODS, 100, 1)


@pytest.mark.parametrize("typo", ["2024-01-01", "2042-03-01", "2014-03-01", "2025-03-01"])
def test_a_late_fall_is_found_after_a_rise_and_despite_a_mistyped_year(typo):
    days, negative = sampled(0, (91, 0.5), (91, 0.12), (31, 0.7))
    days[0] = typo
    found = trend(days, negative)
    before, after = found.latest_change(negative)
    assert (found.unit, before.first, after.first, after.last) == ("month", "2024-04-01", "2024-07-01", "2024-07-31")
    assert found.strays == [typo] * (typo != "2024-01-01")


def test_a_fall_in_the_last_days_of_a_long_file_is_found():
    days, negative = sampled(0, (2000, 0.1), (5, 0.9))
    assert trend(days, negative).latest_change(negative).after.first == str(START + 2000)


def test_chance_seldom_makes_a_change_or_a_spike():
    alarms = 0
    for seed in range(100):
        random = np.random.default_rng(seed)
        days = np.repeat(START + np.arange(350), random.poisson(np.tile([4, 4, 4, 4, 4, 14, 14], 50)))
        negative = random.random(len(days)) < 0.3
        found = trend(days, negative)
        alarms += bool(found.latest_change(negative) or found.spikes(np.stack([~negative, negative], axis=1), 1))
    assert alarms <= 5


def test_a_day_stands_out_by_its_reviews_or_by_its_negative_ones():
    days, negative = sampled(0, (50, 0.05), (1, 1), (49, 0.05), per_day=30)
    days, negative = np.append(days, [START + 20] * 200), np.append(negative, [False] * 200)
    spikes = trend(days, negative).spikes(negative[:, None], 0)
    assert [(day.name, day.rows, usual) for day, usual in spikes] == [("2024-01-21", 230, 30), ("2024-02-20", 30, 30)]


def test_a_weekly_export_has_no_spikes():
    days = np.repeat(START + 7 * np.arange(30), 50)
    assert trend(days).spikes(np.ones((len(days), 1), bool), 0) == []
