import math

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from engine.beliefs import families as f
from engine.beliefs.grid import Grid, NoAreaError
from engine.beliefs.transformed import reciprocal, square_root

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize(
    "known",
    [
        f.Beta(0.5, 0.5),
        f.Beta(0.02, 0.05),
        f.Beta(3e7, 7e7),
        f.Gamma(0.01, 0.01),
        f.Gamma(5e6, 1e-9),
        f.Normal(1e9, 0.5),
        f.Normal(-3e-12, 1e-12),
        f.StudentT(2.5, 4, 3),
        f.StudentT(2, 4, 3),
        f.Cauchy(0, 1),
        f.truncate(f.StudentT(5, 25, 0.01), -1e18, 1e15),
        f.Laplace(3, 1),
        f.Pareto(2.2, 5),
        f.InverseGamma(1, 1),
        f.Mixture([1, 3], [f.Uniform(0, 2), f.Uniform(1, 5)]),
        f.Mixture([0.999, 0.001], [f.Normal(0, 1), f.Normal(500, 0.01)]),
    ],
    ids=lambda known: known.text(),
)
def test_quadrature_recovers_a_known_distribution(known):
    grid = Grid(lambda x: known.log_density(x) + 7, known.support, known.landmarks[::4])
    x = known.quantile(np.array([0.01, 0.3, 0.6, 0.8]))
    assert grid.log_area == pytest.approx(7, abs=1e-6)
    assert_allclose(grid.cdf(x), known.cdf(x), rtol=1e-5)
    assert_allclose(known.cdf(grid.quantile(known.cdf(x))), known.cdf(x), rtol=1e-5)
    assert_allclose(grid.log_density(x), known.log_density(x), atol=1e-5)
    for moment, expected in ((grid.mean, known.mean), (grid.sd, known.sd)):
        assert moment == (None if expected is None else pytest.approx(expected, rel=1e-5, abs=0))


@pytest.mark.parametrize(
    "known",
    [f.Gamma(3, 2), f.Beta(1, 21), f.Beta(0.5, 0.5), f.Beta(1, 1), f.Mixture([1, 2], [f.Beta(10, 40), f.Beta(40, 10)])],
)
def test_quadrature_recovers_the_hdi(known):
    grid = Grid(known.log_density, known.support, known.landmarks[::4])
    assert_allclose(grid.hdi(0.95), known.hdi(0.95), atol=1e-5)


def test_a_narrow_peak_is_found_without_hints():
    grid = Grid(f.Normal(12345, 0.01).log_density, (0, math.inf), np.empty(0))
    assert (grid.mean, grid.sd) == pytest.approx((12345, 0.01), rel=1e-6)


def test_far_tails_are_tiny_but_not_zero():
    grid = Grid(lambda x: -x * x / 2, (-math.inf, math.inf), np.empty(0))
    assert grid.sf(30.0) == pytest.approx(stats.norm.sf(30), rel=1e-3, abs=0)
    assert grid.log_density(1000.0) == pytest.approx(stats.norm.logpdf(1000))


def test_an_infinite_area_is_noticed():
    with pytest.raises(NoAreaError):
        Grid(lambda x: -np.log(x) - x, (0, math.inf), np.empty(0))


def test_the_reciprocal_of_any_belief():
    inverse, expected = reciprocal(f.Weibull(3, 2)), stats.invweibull(3, scale=0.5)
    assert (inverse.mean, inverse.sd, inverse.quantile(0.9), inverse.sf(2.0), inverse.density(1.0)) == pytest.approx(
        (expected.mean(), expected.std(), expected.ppf(0.9), expected.sf(2), expected.pdf(1))
    )
    assert reciprocal(f.HalfNormal(1)).mean is None


def test_the_square_root_of_an_inverse_gamma():
    root, expected = square_root(f.InverseGamma(3, 8)), stats.gengamma(3, -2, scale=math.sqrt(8))
    assert (root.mean, root.sd, root.median) == pytest.approx((expected.mean(), expected.std(), expected.median()))
    assert square_root(f.InverseGamma(1, 8)).sd is None
