import numpy as np
import pytest
from scipy import stats

from engine.estimators.correlations import RankBins, wild_points


@pytest.mark.parametrize("digits", [0, 9])
def test_the_ranks_of_very_many_values_are_those_of_scipy(digits):
    values = np.random.default_rng(0).lognormal(0, 2, 150_000).round(digits)
    bins, _, ranks = RankBins.of(values)
    assert np.abs(ranks[bins] - (2 * stats.rankdata(values) / len(values) - 1)).max() < 0.01


def test_one_wild_point_is_found_among_very_many():
    x, y = np.random.default_rng(0).normal(size=(2, 150_000))
    assert not len(wild_points(x, y))
    x[77] = 500
    assert wild_points(x, y).tolist() == [77]
