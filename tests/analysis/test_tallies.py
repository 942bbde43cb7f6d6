import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from hf_ksent.analysis.tallies import Groups, rank_groups, wilson_interval


def ranked(*groups):
    """Each group is (reviews, negative ones), and is named by its place."""
    codes = np.repeat(np.arange(len(groups)), [rows for rows, _ in groups])
    negative = np.concatenate([np.arange(rows) < count for rows, count in groups])
    return rank_groups(Groups(list(map(str, range(len(groups)))), codes), negative[:, None], [negative])


@given(st.integers(0, 300), st.integers(1, 300))
def test_the_interval_is_wilsons(count, others):
    expected = binomtest(count, count + others).proportion_ci(method="wilson")
    assert wilson_interval(count, count + others) == pytest.approx(tuple(expected), abs=1e-4)


def test_a_small_bad_group_is_found_among_many_larger_ones():
    ranking = ranked(*[(100, 30)] * 200, (2, 2), (25, 25))
    assert [group.name for group in ranking.standouts] == ["201"] == [ranking.listed[0].name]
    assert (len(ranking.listed), ranking.rest.name) == (20, "182")
    assert sum(group.rows for group in ranking.listed) + ranking.rest.rows == 20_027


def test_the_same_gap_is_chance_in_few_reviews_and_clear_in_many():
    assert not ranked((10, 6), (10, 4)).standouts
    assert [group.name for group in ranked((200, 120), (200, 80)).standouts] == ["0"]


def test_chance_seldom_names_one_of_many_groups():
    random = np.random.default_rng(0)
    tables = ([(rows, random.binomial(rows, 0.2)) for rows in random.integers(1, 60, 300)] for _ in range(100))
    assert sum(bool(ranked(*table).standouts) for table in tables) <= 5
