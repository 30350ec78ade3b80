import numpy as np
import pytest
from scipy import stats

from engine.running.batch import compute
from engine.running.catalogue import analysis_named
from tests.engine.analyses.guided import assert_alike, assert_recovers, recipe, refusal, reliable, settled, warned
from tests.engine.analyses.recipes import offered

pytestmark = pytest.mark.usefixtures("kernels")
CENTRES, SPREADS, WEIGHTS = np.array([10, 20, 32]), np.array([2, 2.5, 3]), np.array([0.5, 0.2, 0.3])


def mixed(rows, centres=CENTRES, spreads=SPREADS, weights=WEIGHTS):
    random = np.random.default_rng(0)
    kinds = random.choice(len(weights), rows, p=weights)
    return random.normal(np.array(centres)[kinds], np.array(spreads)[kinds])


def test_the_truth_is_recovered_in_order_and_each_row_gets_its_membership():
    values = mixed(700)
    found = reliable(recipe("clusters", {"value": ["", *values], "cluster": ["mine"] * 701}, clusters=3))
    for name, truths in (("center", CENTRES), ("spread", SPREADS), ("weight", WEIGHTS)):
        assert_recovers(found, {f"{name}[{k}]": truth for k, truth in enumerate(truths, 1)})
    assert (np.diff([found.sampling.draws(f"center[{k}]") for k in (1, 2, 3)], axis=0) > 0).all()
    saved, heights = (
        found.view("Membership").inputs[0].table(),
        WEIGHTS * stats.norm(CENTRES, SPREADS).pdf(values[:, None]),
    )
    chances = saved.column("chance of cluster 2").numbers()
    assert np.isnan(chances[0]) and np.abs(chances[1:] - heights[:, 1] / heights.sum(axis=1)).mean() < 0.01
    assert saved.column("cluster").cell(1) == "mine"
    assert (saved.column("cluster_").numbers()[1:] == heights.argmax(axis=1) + 1).mean() > 0.98


def test_the_shares_are_dirichlet_beforehand():
    given = recipe("clusters", {"value": mixed(50)}, priors={"weight": "Dirichlet(3)"}, clusters=4)
    draws = analysis_named("clusters").check(given).model.prior_draws(4000, np.random.default_rng(0))
    for k in range(1, 5):
        assert stats.kstest(draws[f"weight[{k}]"], stats.beta(3, 9).cdf).pvalue > 0.001


def test_other_units_change_only_the_units():
    values = mixed(40, [0, 8], [1, 1.5], [0.5, 0.5])
    given = (recipe("clusters", {"value": own}, draws=5000) for own in (values, values * 1e4 - 3e7))
    before, after = (reliable(each).posterior.named for each in given)
    assert_alike(before["center[2]"], after["center[2]"], 1e4, -3e7)
    assert_alike(before["spread[1]"], after["spread[1]"], 1e4, long_tailed=True)
    assert_alike(before["weight[1]"], after["weight[1]"])


def test_a_cluster_does_not_shrink_onto_a_rounded_value():
    values = mixed(300, [3, 9], [1, 1], [0.5, 0.5]).round()
    found = reliable(recipe("clusters", {"value": values}))
    assert_recovers(found, {"spread[1]": values[values <= 6].std(), "spread[2]": values[values > 6].std()})


def test_a_floor_that_was_scaled_to_larger_units_asks_for_a_reset():
    values = mixed(60, [0, 8], [1, 1], [0.5, 0.5]).round()
    priors = settled(recipe("clusters", {"value": values})).priors
    found = compute(recipe("clusters", {"value": values / 1000}, priors=priors, clusters=1))
    assert not offered(found, "Reset the defaults").priors


@pytest.mark.parametrize(
    ("values", "count"),
    [
        (mixed(300, [0], [1], [1]), 1),
        (mixed(300), 3),
        (mixed(20_000), 3),
        (mixed(300, [0, 900], [0.01, 5], [0.9, 0.1]), 2),
    ],
)
def test_the_guide_finds_the_true_number(values, count):
    assert analysis_named("clusters").check(recipe("clusters", {"value": values})).count.best == count


def test_a_wrong_number_of_clusters_names_the_column_and_offers_the_right_one():
    too_many = compute(recipe("clusters", {"size": mixed(60, [0], [1], [1])}, {"value": "size"}, clusters=2))
    assert not too_many.claims and "Size does not seem to hold 2" in warned(too_many)
    assert not reliable(offered(too_many, "Use 1 cluster")).warnings
    assert offered(compute(recipe("clusters", {"value": mixed(300)}, clusters=1)), "Use 3 clusters")


@pytest.mark.parametrize(
    ("values", "priors", "words"),
    [
        ([1, 2, 3, 4, 1, 2], {}, "at most 1"),
        ([5] * 9, {}, "1 different value,"),
        (mixed(20), {"weight": "Beta(1, 1)"}, "Dirichlet"),
        (mixed(20), {"center": "Flat()"}, "proper"),
    ],
)
def test_bad_input_is_refused_by_name(values, priors, words):
    assert words in refusal(recipe("clusters", {"value": values}, priors=priors, clusters=2)).message


def test_several_spare_clusters_are_refused_before_sampling_unless_a_prior_pins_them_down():
    given = recipe("clusters", {"size": mixed(400)}, {"value": "size"}, clusters=5)
    error = refusal(given)
    assert '"size" seems to hold 3' in error.message and "at most 4" in error.message
    assert analysis_named("clusters").check(given.with_value("priors", "spread", "0.5 to 2")).clusters == 5


def test_many_true_clusters_are_found_although_two_or_three_fit_no_better_than_one():
    values = np.repeat(np.arange(7), [3, 5, 8, 10, 8, 5, 3]) + np.random.default_rng(0).normal(0, 0.02, 42)
    assert analysis_named("clusters").check(recipe("clusters", {"value": values}, clusters=7)).count.best == 7
