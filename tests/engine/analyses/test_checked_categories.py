"""Shares of labels on data as they really come, whose truth is simulated."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from engine.contract.recipe import Recipe
from engine.estimators.label_effects import share_clustering
from engine.exact.conjugate.categories import Shares
from engine.running.batch import compute
from engine.tables.conditions import Condition
from engine.tables.selection import Selection
from engine.tables.table import Table
from tests.engine.analyses.recipes import finding, marks, offered
from tests.engine.analyses.test_assumptions import ar1, days, interval, misses

TEXTBOOK = {"assumptions": "textbook"}
LONG_TAIL = {"category": [f"c{k}" for k in range(141)], "count": [90] + [1, 2] * 70}


def picks(rng, shares):
    """One label for each row of shares."""
    return (rng.random((len(shares), 1)) > shares.cumsum(axis=1)).sum(axis=1)


def orders(rng, options=None):
    user = np.repeat(np.arange(150), rng.geometric(0.1, 150))
    return finding(
        "categories", options=options, user_id=user, category=picks(rng, rng.dirichlet([1, 0.6, 0.4], 150)[user])
    )


def daily(rng, shares, options=None):
    count, kinds = shares.shape
    seen = rng.multinomial(400, shares).ravel()
    columns = {"date": np.repeat(days(count), kinds), "category": np.tile(np.arange(kinds), count), "count": seen}
    return finding("categories", options=options, **columns)


def test_many_rare_labels_do_not_swamp_the_commonest():
    found = finding("categories", **LONG_TAIL)
    assert found.allowed_for == ["many_labels"] and found.checks[0].picture().panels
    assert interval(found, "share[c0]") == pytest.approx(stats.beta(90 + 4 / 141, 214 - 4 / 141).interval(0.95))


@pytest.mark.parametrize(("priors", "options"), [({"shares": "Dirichlet(1)"}, None), (None, TEXTBOOK)])
def test_a_stated_prior_and_the_textbook_keep_one_pseudo_count_each(priors, options):
    found = finding("categories", priors, options, **LONG_TAIL)
    assert interval(found, "share[c0]") == pytest.approx(stats.beta(91, 350).interval(0.95))


def test_several_rows_for_each_user_do_not_narrow_a_share():
    assert misses(orders, 0.5, "share[0]", 40) <= 0.125
    assert misses(lambda rng: orders(rng, TEXTBOOK), 0.5, "share[0]", 40) > 0.25


def test_the_design_effect_of_dirichlet_clusters_is_known():
    rng, user = np.random.default_rng(0), np.arange(4000).repeat(9)
    labels = picks(rng, rng.dirichlet([1, 1, 1], 4000)[user])
    assert share_clustering(labels, np.ones(len(user)), user).design_effect == pytest.approx(1 + 8 / 4, rel=0.04)


def test_good_and_bad_days_do_not_narrow_a_share():
    assert misses(lambda rng: daily(rng, rng.dirichlet([20, 12, 8], 14)), 0.5, "share[0]", 40) <= 0.125


def test_one_label_that_swings_is_not_hidden_among_steady_ones():
    def simulate(rng):
        first = rng.beta(3, 27, (20, 1))
        return daily(rng, np.hstack([first, np.tile((1 - first) / 7, 7)]))

    assert misses(simulate, 0.1, "share[0]", 40) <= 0.125


def test_shares_that_wander_keep_their_coverage():
    def simulate(rng):
        first = 0.5 + 0.06 * ar1(rng, 50, 0.75)
        return daily(rng, np.column_stack([first, 1 - first]))

    assert misses(simulate, 0.5, "share[0]", 30) <= 0.15


def test_steady_days_get_the_plain_answer():
    checked, plain = (
        daily(np.random.default_rng(0), np.tile([0.5, 0.3, 0.2], (20, 1)), way) for way in (None, TEXTBOOK)
    )
    assert checked.checks and interval(checked, "share[0]") == interval(plain, "share[0]")


def test_a_finer_label_is_no_unit():
    city = np.random.default_rng(0).integers(20, size=500)
    assert not finding("categories", city=[f"c{k}" for k in city], category=city % 3).checks


def test_observations_that_are_alike_are_predicted_with_their_variance():
    counts = Shares(np.array([3e6, 7e6]), 0).ahead(200, 4)
    assert stats.betabinom(200, *counts).var() == pytest.approx(4 * 200 * 0.21, rel=1e-3)


def test_discounted_shares_open_as_a_model_with_the_same_answer(kernels):
    found = orders(np.random.default_rng(0))
    assert all(view.build({}) for view in found.views) and found.checks[0].picture().panels
    opened = compute(offered(found, "Open as model"))
    assert interval(opened, "share[0]") == pytest.approx(interval(found, "share[0]"), abs=0.008)


def test_no_order_of_rows_or_labels_changes_the_discount():
    rng = np.random.default_rng(0)
    user = rng.integers(40, size=400)
    labels = picks(rng, rng.dirichlet([2, 1, 1], 40)[user])
    rows = rng.permutation(400)
    first = finding("categories", user_id=user, category=labels)
    second = finding("categories", user_id=99 - user[rows], category=2 - labels[rows])
    assert interval(second, "share[2]") == pytest.approx(interval(first, "share[0]"))


def test_labels_are_in_their_natural_order_and_keep_their_colours_under_a_filter():
    recipe = Recipe("categories", data=Table.from_columns({"category": ["high", "low", "medium", "high"]}))
    filtered = replace(recipe, select=Selection((Condition("category", "is_not", ("low",)),)))
    colours = [
        {mark.label: mark.series for mark in marks(compute(each).view("Belief").build({"curves": True})).values()}
        for each in (recipe, filtered)
    ]
    assert list(colours[0].items()) == [("low", 0), ("medium", 1), ("high", 2)]
    assert colours[1] == {"medium": 1, "high": 2}
