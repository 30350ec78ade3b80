import math

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import integrate, stats

from engine.beliefs.sampled import Sampled
from engine.beliefs.tabulated import Tabulated
from engine.errors import InputError

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def rng():
    return np.random.default_rng(7)


def test_summaries_are_those_of_the_pooled_draws(rng):
    draws = rng.gamma(3, size=(4, 1000))
    belief = Sampled(draws)
    assert (belief.mean, belief.sd, belief.sf(4.0)) == pytest.approx(
        (draws.mean(), draws.std(ddof=1), np.mean(draws > 4))
    )
    assert_allclose(belief.eti(0.9), np.quantile(draws, [0.05, 0.95]))


def test_the_curve_follows_the_density_up_to_a_bound(rng):
    x, y = Sampled(rng.exponential(size=100_000), support=(0, math.inf)).curve(0, 6)
    assert_allclose(y, np.exp(-x), atol=0.06)
    assert integrate.trapezoid(y, x) == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("source", [stats.uniform(), stats.cauchy(), stats.lognorm(1.5), stats.norm()])
@pytest.mark.parametrize("size", [30, 400, 4000])
def test_noise_does_not_split_the_hdi(source, size, rng):
    for _ in range(10):
        repeated = np.repeat(source.rvs(size, random_state=rng), 2)  # as a chain that often stays put
        assert len(Sampled(repeated).hdi(0.95)) == 1


@pytest.mark.parametrize("gap", [6, 1e6])
def test_separate_peaks_split_the_hdi(gap, rng):
    draws = rng.normal(size=8000) + gap * (rng.random(8000) < 0.5)
    assert_allclose(Sampled(draws).hdi(0.95), [(-1.96, 1.96), (gap - 1.96, gap + 1.96)], atol=0.2, rtol=0)


def test_whole_numbers_get_exact_sets():
    belief = Sampled(np.repeat([1, 2, 3, 7], [50, 30, 2, 18]), discrete=True)
    assert belief.hdi(0.95) == [(1, 2), (7, 7)]
    assert (belief.quantile(0.5), belief.quantile(0.51), belief.between(2, 3)) == pytest.approx((1, 2, 0.32))
    assert_allclose(belief.curve(1, 4), [[1, 2, 3, 4], [0.5, 0.3, 0.02, 0]])


def test_many_whole_numbers_with_gaps_between_them_get_exact_sets(rng):
    likely = 3 * np.arange(80)
    draws = np.concatenate([np.repeat(likely, 57), rng.choice(likely + 1, 240)])  # 95% and 5%
    assert Sampled(draws, discrete=True).hdi(0.95) == [(value, value) for value in likely]


def test_unequal_peaks_are_cut_at_one_height(rng):
    draws = np.where(rng.random(40_000) < 0.8, rng.normal(0, 1, 40_000), rng.normal(7, 0.5, 40_000))
    x = np.linspace(-6, 12, 18_001)
    density = 0.8 * stats.norm.pdf(x) + 0.2 * stats.norm.pdf(x, 7, 0.5)
    ranked = np.sort(density)[::-1]
    inside = density >= ranked[np.searchsorted(ranked.cumsum() / ranked.sum(), 0.9)]
    assert_allclose(np.ravel(Sampled(draws).hdi(0.9)), x[np.flatnonzero(np.diff(inside))], atol=0.06)


def test_widely_spread_whole_numbers_are_smoothed(rng):
    assert_allclose(Sampled(rng.poisson(1e6, 4000), discrete=True).hdi(0.95), [(998040, 1001960)], atol=200)


@pytest.mark.parametrize("value", [0.0, -3.0, 1e12])
@pytest.mark.parametrize("size", [1, 500])
def test_constant_draws(value, size):
    belief = Sampled(np.full(size, value))
    assert (belief.mean, belief.sd, belief.hdi(0.95)) == (value, 0, [(value, value)])
    assert 0 < belief.curve(*belief.span())[1].max() < math.inf


def test_draws_with_no_finite_value_are_explained():
    with pytest.raises(InputError, match="finite number"):
        Sampled([math.nan, math.inf]).hdi(0.95)


def test_a_table_adds_repeats_and_scales_to_one():
    table = Tabulated([5, 1, 5], [1, 2, 1])
    assert (table.mean, table.sd, table.median, table.cdf(4.0), table.sf(1.0)) == (3, 2, 1, 0.5, 0.5)


def test_a_thinned_table_keeps_its_spike():
    weights = np.ones(100_000)
    weights[54_321] = 1e6
    x, y = Tabulated(np.arange(100_000), weights).curve(0, 100_000)
    assert len(x) <= 300
    assert x[y.argmax()] == 54_321


def test_a_few_huge_draws_have_the_density_of_small_ones_rescaled():
    draws = np.random.default_rng(0).lognormal(size=30)
    scale = 2.0**520  # its square overflows
    assert Sampled(draws * scale).density(scale) * scale == pytest.approx(Sampled(draws).density(1.0))
