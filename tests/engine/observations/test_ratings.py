"""Ratings as a kind of observation, against draws from the Dirichlet posterior."""

import numpy as np
import pytest
from scipy import stats

from engine.contract.recipe import Recipe
from engine.errors import InputError
from engine.observations.ratings import Ratings
from engine.tables.table import Table


def belief(options=None, **columns):
    recipe = Recipe("compare", table=Table.from_columns(columns), options=options or {})
    kind = Ratings.of(recipe)
    return kind.learn(kind.problem(recipe, kind.observe(recipe))).posterior


def test_the_mean_rating_matches_the_dirichlet_posterior():
    counts = np.array([4, 6, 15, 40, 35])
    drawn = np.random.default_rng(0).dirichlet(counts + np.array([1, 0, 0, 0, 1]), 100_000) @ np.arange(1, 6)
    found = belief(value=[1, 2, 3, 4, 5], repeats=counts)
    assert (found.mean, found.sd) == pytest.approx((drawn.mean(), drawn.std()), abs=0.002)
    assert belief(value=np.repeat([1, 2, 3, 4, 5], counts)).eti(0.95) == pytest.approx(found.eti(0.95))


def test_the_top_share_is_a_rate():
    found = belief({"score": "top"}, value=[1, 3, 4, 5], repeats=[2, 8, 20, 10])
    assert found.eti(0.9) == pytest.approx(stats.beta(31, 11).interval(0.9))


def test_the_net_promoter_score_is_promoters_less_detractors():
    found = belief({"score": "nps"}, value=[0, 6, 7, 8, 9, 10], repeats=[500, 1500, 1000, 2000, 2500, 2500])
    assert found.mean == pytest.approx(30, abs=0.01)
    assert found.sd == pytest.approx(np.sqrt(0.7 - 0.3**2), rel=0.001)


def test_a_few_perfect_ratings_leave_doubt_within_the_scale():
    low, high = belief(value=[5, 5, 5]).eti(0.95)
    assert low < 3.5 < high <= 5


@pytest.mark.parametrize(("ratings", "scale"), [([2, 4], (1, 5)), ([0, 9], (0, 10)), ([-2, 1], (-2, 2)), ([7], (1, 7))])
def test_the_scale_is_the_usual_one_that_fits(ratings, scale):
    assert belief(value=ratings).support == scale
    assert belief({"scale": "-10 to 10"}, value=ratings).support == (-10, 10)


def test_a_code_for_no_answer_is_refused():
    with pytest.raises(InputError, match=r"Row 5 has 99 .* from 1 to 5"):
        belief(value=[1, 3, 4, 5, 99])
