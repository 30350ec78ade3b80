"""Clusters on data as they come: how many kinds there are, whatever their shapes."""

import numpy as np
import pytest
from scipy import stats

from engine.estimators.dips import find_dips
from engine.estimators.mixtures import log_density
from engine.running.batch import compute
from tests.engine.analyses.guided import assert_recovers, recipe, refusal, reliable
from tests.engine.analyses.recipes import marks, offered

pytestmark = pytest.mark.usefixtures("kernels")
ROWS = 300


def bells(random, centres, spread=1.0, weights=None):
    return random.normal(random.choice(centres, ROWS, p=weights), spread)


def heaped(random):
    """Ages, of which many were given to the nearest five."""
    ages = random.normal(45, 12, ROWS)
    return np.where(random.random(ROWS) < 0.4, (ages / 5).round() * 5, ages.round())


def slipped(random):
    return random.normal(50, 5, ROWS) * np.where(np.arange(ROWS) < 3, 10, 1)


KINDS = {
    "skewed": (1, lambda random: random.lognormal(3, 1.2, ROWS)),
    "heavy tails": (1, lambda random: random.standard_cauchy(ROWS)),
    "counts": (1, lambda random: random.poisson(3, ROWS) * 1.0),
    "inches as centimetres": (1, lambda random: (random.normal(67, 4, ROWS).round() * 2.54).round()),
    "heaped": (1, heaped),
    "slipped": (1, slipped),
    "close": (2, lambda random: bells(random, [0, 4.5])),
    "rare": (2, lambda random: bells(random, [0, 8], weights=[0.9, 0.1])),
    "both skewed": (2, lambda random: np.exp(bells(random, [2, 4.5], 0.4))),
    "tight and rounded": (3, lambda random: bells(random, [20, 40, 60], 0.5).round()),
    "many": (6, lambda random: bells(random, 7 * np.arange(6))),
}


def clusters(values, **options):
    return recipe("clusters", {"value": values}, **options)


def claims(found):
    return list(map(str, found.claims))


@pytest.mark.parametrize("name", KINDS)
def test_the_kinds_are_counted(name):
    count, draw = KINDS[name]
    found = [len(find_dips(draw(np.random.default_rng(seed)))[0]) + 1 for seed in range(8)]
    assert found.count(count) >= 7


def test_the_dips_do_not_depend_on_the_order_of_rows_or_on_the_unit():
    values = bells(np.random.default_rng(0), [0, 6, 13])
    (first, _), (second, _) = find_dips(values), find_dips(values[::-1] * 1e3 + 1e9)
    assert [dip.place * 1e3 + 1e9 for dip in first] == pytest.approx([dip.place for dip in second], abs=1)


@pytest.mark.parametrize(
    ("family", "known"), [("LogNormal", stats.lognorm(0.7, scale=3)), ("Gamma", stats.gamma(2.5, scale=4))]
)
def test_a_skewed_part_goes_by_its_mean_and_its_sd(family, known):
    x = np.linspace(0.1, 30, 20)
    assert log_density(family, x, known.mean(), known.std()) == pytest.approx(known.logpdf(x))


@pytest.mark.parametrize(("sign", "origin"), [(1, 0), (-1, 100), (1, -8)])
def test_one_skewed_lump_is_one_kind_with_its_true_mean_and_sd(sign, origin):
    known = stats.lognorm(0.6, scale=20)
    found = reliable(clusters(origin + sign * known.rvs(600, random_state=0)))
    assert claims(found) == ["clusters[1]"] and found.allowed_for == ["skew"]
    assert_recovers(found, {"center[1]": origin + sign * known.mean(), "spread[1]": known.std()})
    curve = marks(found.view("Clusters").build({}))["estimate 0"]
    assert curve.x[curve.y.argmax()] == pytest.approx(origin + sign * 20 * np.exp(-0.36), abs=2.5)


def test_wild_values_are_named_and_set_aside_but_counted():
    found = reliable(clusters(slipped(np.random.default_rng(0))))
    assert claims(found) == ["clusters[1]"] and found.rows_used == ROWS and "rows 1 (" in found.checks[0].says
    assert_recovers(found, {"center[1]": 50, "spread[1]": 5})
    assert np.isnan(found.view("Membership").inputs[0].table().column("cluster").numbers()[:3]).all()


REMEDIES = {
    "outliers": slipped,
    "heavy tails": lambda random: random.standard_t(2.5, ROWS),
    "zeros beside a skewed lump": lambda random: random.lognormal(4, 0.4, ROWS).round() * (random.random(ROWS) < 0.7),
}


@pytest.mark.parametrize("name", REMEDIES)
def test_open_as_model_gives_the_same_draws_under_each_remedy(name):
    found = reliable(clusters(REMEDIES[name](np.random.default_rng(0))))
    assert found.allowed_for and all(check.picture().panels for check in found.checks)
    assert np.array_equal(compute(offered(found, "Open as model")).sampling.values, found.sampling.values)


def test_a_spike_of_zeros_is_a_kind_that_is_centred_on_zero():
    found = reliable(clusters(REMEDIES["zeros beside a skewed lump"](np.random.default_rng(0))))
    assert claims(found) == ["clusters[2]"] and abs(found.posterior.named["center[1]"].belief.mean) < 0.02
    assert_recovers(found, {"center[2]": np.exp(4.08), "weight[1]": 0.3})


def test_two_bells_on_one_skewed_lump_claim_nothing():
    found = compute(clusters(np.random.default_rng(0).lognormal(3, 0.6, ROWS), clusters=2))
    assert not found.claims and "center[2]" in found.posterior.named and offered(found, "Use 1 cluster")


def test_too_many_lumps_and_a_spike_at_the_edge_are_misfits():
    random = np.random.default_rng(0)
    assert claims(compute(clusters(bells(random, 20 * np.arange(10))))) == ["misfit"]
    found = compute(clusters(random.exponential(10, ROWS) * (np.arange(ROWS) % 2)))
    assert claims(found) == ["misfit"] and "50% of the rows are exactly 0" in found.detail


def test_a_number_of_clusters_is_whole_or_auto():
    assert '"auto"' in refusal(clusters([1, 2, 3, 4], clusters="some")).message
