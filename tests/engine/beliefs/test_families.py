import math

import mpmath
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import integrate, stats

from engine.beliefs import families as f
from engine.beliefs.signatures import SIGNATURES
from engine.errors import InputError

pytestmark = pytest.mark.filterwarnings("error")

TWINS = [
    (f.Normal(3, 2), stats.norm(3, 2)),
    (f.StudentT(5, 1, 2), stats.t(5, 1, 2)),
    (f.StudentT(1.5, 1, 2), stats.t(1.5, 1, 2)),
    (f.Cauchy(1, 2), stats.cauchy(1, 2)),
    (f.Laplace(1, 2), stats.laplace(1, 2)),
    (f.LogNormal(1, 0.7), stats.lognorm(0.7, scale=math.e)),
    (f.HalfNormal(3), stats.halfnorm(scale=3)),
    (f.HalfCauchy(3), stats.halfcauchy(scale=3)),
    (f.Exponential(4), stats.expon(scale=0.25)),
    (f.Gamma(3, 2), stats.gamma(3, scale=0.5)),
    (f.InverseGamma(3, 2), stats.invgamma(3, scale=2)),
    (f.Weibull(1.7, 2), stats.weibull_min(1.7, scale=2)),
    (f.Pareto(3, 2), stats.pareto(3, scale=2)),
    (f.Beta(2, 7), stats.beta(2, 7)),
    (f.Uniform(-1, 3), stats.uniform(-1, 4)),
    (f.Bernoulli(0.3), stats.bernoulli(0.3)),
    (f.Binomial(20, 0.3), stats.binom(20, 0.3)),
    (f.BetaBinomial(30, 2, 3), stats.betabinom(30, 2, 3)),
    (f.Poisson(4.5), stats.poisson(4.5)),
    (f.NegativeBinomial(6, 2), stats.nbinom(2, 0.25)),
    (f.NegativeBinomial(2, 6), stats.nbinom(6, 0.75)),
    (f.DiscreteUniform(-2, 6), stats.randint(-2, 7)),
    (f.truncate(f.Normal(1, 2), 0, 4), stats.truncnorm(-0.5, 1.5, 1, 2)),
    (f.truncate(f.Normal(0, 1), 6), stats.truncnorm(6, np.inf)),
    (f.truncate(f.Normal(0, 1), upper=-50), stats.truncnorm(-np.inf, -50)),
    (f.truncate(f.LogFlat(), 1e-3, 1e4), stats.loguniform(1e-3, 1e4)),
]
EXTREMES = [
    f.Beta(0.5, 0.5),
    f.Beta(0.001, 0.001),
    f.Beta(1, 5001),
    f.Beta(5001, 1),
    f.Beta(4, 1e6),
    f.Beta(3e7, 7e7),
    f.Beta(0.5, 1e8),
    f.Gamma(0.001, 0.001),
    f.Gamma(1e-6, 1),
    f.Gamma(1e12, 1e-3),
    f.InverseGamma(0.001, 0.001),
    f.LogNormal(0, 30),
    f.StudentT(0.1, 0, 1),
    f.Weibull(0.05, 1),
    f.Normal(1e9, 1e-3),
    f.Poisson(0),
    f.Poisson(1e12),
    f.Binomial(0, 0.5),
    f.Binomial(10, 1),
    f.Bernoulli(0),
    f.BetaBinomial(1e8, 0.5, 0.5),
    f.NegativeBinomial(0, 1),
    f.NegativeBinomial(1, 0.001),
    f.DiscreteUniform(0, 1e12),
    f.DiscreteUniform(3, 3),
    f.truncate(f.Gamma(0.001, 0.001), upper=1),
    f.truncate(f.Poisson(3), 500),
    f.truncate(f.Cauchy(0, 1), 0),
    f.Mixture([1, 1], [f.Gamma(0.001, 0.001), f.LogNormal(20, 0.001)]),
    f.Mixture([1, 1], [f.Poisson(2), f.Poisson(1e6)]),
]


def text_of(value):
    return value.text() if isinstance(value, f.Distribution) else ""


def test_every_signature_has_a_family():
    assert f.FAMILIES.keys() == SIGNATURES.keys()


@pytest.mark.parametrize(("ours", "theirs"), TWINS, ids=text_of)
def test_agrees_with_scipy(ours, theirs):
    p = np.array([1e-6, 0.013, 0.31, 0.5, 0.77, 0.9999])
    x = theirs.ppf(p)
    assert_allclose(ours.quantile(p), x, rtol=1e-8, atol=1e-12)
    assert_allclose(ours.cdf(x), theirs.cdf(x), rtol=1e-6)
    assert_allclose(ours.sf(x), theirs.sf(x), rtol=1e-6, atol=1e-15)
    assert_allclose(ours.log_density(x), (theirs.logpmf if ours.discrete else theirs.logpdf)(x), atol=1e-8)
    for moment, expected in ((ours.mean, theirs.mean()), (ours.sd, theirs.std())):
        assert moment == (pytest.approx(expected, rel=1e-6) if np.isfinite(expected) else None)
    draws = ours.draws(4000, np.random.default_rng(1))
    assert np.mean(draws <= x[2]) == pytest.approx(theirs.cdf(x[2]), abs=0.03)


@pytest.mark.parametrize(("ours", "theirs"), TWINS, ids=text_of)
def test_the_hdi_holds_its_mass_and_nothing_outside_is_denser(ours, theirs):
    [(low, high)] = ours.hdi(0.9)
    density = theirs.pmf if ours.discrete else theirs.pdf
    step = 1 if ours.discrete else 1e-4 * (high - low)
    mass = theirs.cdf(high) - theirs.cdf(low - ours.discrete)
    lowest = min(density(low), density(high))
    assert 0.9 - 1e-8 <= mass <= 0.9 + (lowest if ours.discrete else 1e-8)
    assert max(density(low - step), density(high + step)) <= lowest * (1 + 1e-9)


@pytest.mark.parametrize("belief", EXTREMES, ids=text_of)
def test_extremes_give_a_plot_and_summaries_without_nan(belief):
    low, high = belief.span()
    x, y = belief.curve(low, high)
    assert np.isfinite([*x, *y]).all()
    assert 0 < len(x) < 600
    assert y.max() > 0
    assert not np.isnan([belief.median, *belief.eti(0.95), *np.ravel(belief.hdi(0.95)), *belief.cdf(x)]).any()
    assert all(moment is None or math.isfinite(moment) for moment in (belief.mean, belief.sd))


def test_a_narrow_belief_keeps_its_area_in_a_wide_plot():
    assert integrate.trapezoid(*f.Beta(3e7, 7e7).curve(0, 1)[::-1]) == pytest.approx(1, abs=0.02)


def test_a_pole_does_not_flatten_the_rest_of_the_curve():
    assert f.Beta(0.5, 0.5).curve(0, 1)[1].max() < 10


def test_a_flat_density_has_the_central_hdi():
    assert_allclose(f.Beta(1, 1).hdi(0.9), [(0.05, 0.95)])
    assert_allclose(f.Mixture([1, 1], [f.Uniform(0, 1), f.Uniform(1, 2)]).hdi(0.9), [(0.1, 1.9)], atol=1e-6)
    assert_allclose(f.BetaBinomial(1e6, 1, 1).hdi(0.9), [(5e4, 95e4)], atol=2)


def test_a_u_shape_has_a_part_at_each_end():
    end = math.sin(math.pi / 2 * 0.475) ** 2  # the arcsine law's quantile
    assert_allclose(f.Beta(0.5, 0.5).hdi(0.95), [(0, end), (1 - end, 1)], atol=1e-6)


def test_separate_peaks_each_get_their_own_part():
    reach = stats.norm.ppf(0.975)
    mixture = f.Mixture([1, 1], [f.Normal(0, 1), f.Normal(1e6, 1)])
    assert_allclose(mixture.hdi(0.95), [(-reach, reach), (1e6 - reach, 1e6 + reach)], atol=1e-5, rtol=0)
    assert_allclose(mixture.quantile(np.array([0.25, 0.9875])), [0, 1e6 + reach], atol=1e-8, rtol=0)
    assert mixture.sd == pytest.approx(math.hypot(5e5, 1))


def test_far_tails_keep_their_digits():
    assert f.Beta(1, 300).sf(0.5) == pytest.approx(0.5**300, rel=1e-10, abs=0)
    assert f.Normal(0, 1).between(20, 21) == pytest.approx(float(mpmath.ncdf(-20) - mpmath.ncdf(-21)), rel=1e-10, abs=0)
    assert f.truncate(f.Beta(2001, 1), upper=0.5).log_mass == pytest.approx(2001 * math.log(0.5), abs=1e-7)


def test_truncating_whole_numbers_keeps_both_ends():
    cut = f.truncate(f.Poisson(3), 0.5, 2)
    assert_allclose(cut.density(np.array([0, 1, 1.5, 2, 3])), [0, 0.4, 0, 0.6, 0])
    assert cut.between(1, 1) == pytest.approx(0.4)


def test_truncating_a_mixture_reweights_its_parts():
    cut = f.truncate(f.Mixture([1, 1, 1], [f.Normal(0, 1), f.Uniform(1, 2), f.Uniform(-2, -1)]), 0)
    assert cut.weights == pytest.approx((1 / 3, 2 / 3))


def test_truncation_that_cuts_nothing_is_the_same_distribution():
    prior = f.Beta(2, 3)
    assert f.truncate(prior, -1, 1) is prior


def test_text_is_exact_unless_rounded():
    assert f.Beta(0.1 + 0.2, 2).text() == "Beta(0.30000000000000004, 2)"
    assert f.Normal(1000002.26, 1.23456).text(3) == "Normal(1000002.3, 1.23)"
    assert f.Mixture([4, 1], [f.truncate(f.Normal(0, 1), 0), f.Exponential(2)]).text() == (
        "0.8 * Normal(0, 1, lower=0) + 0.2 * Exponential(2)"
    )


def test_an_improper_prior_has_a_curve_but_no_probabilities():
    for prior in (f.Flat(), f.LogFlat(), f.truncate(f.Flat(), 0), f.truncate(f.LogFlat(), upper=1)):
        assert (prior.proper, prior.mean) == (False, None)
        assert np.isfinite(prior.curve(*prior.span())).all()
        with pytest.raises(InputError, match="plausible range"):
            prior.hdi(0.95)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: f.make("Beta", [-1, 2]), r"Beta\(a, b\), a is -1.*above 0"),
        (lambda: f.make("Normal", [1]), "Normal takes 2 numbers"),
        (lambda: f.make("Normal", [math.nan, 1]), "finite"),
        (lambda: f.make("Binomial", [2.5, 0.5]), "whole number"),
        (lambda: f.make("Uniform", [2, 1]), "below high"),
        (lambda: f.make("Betta", [2, 1]), 'Did you mean "Beta"'),
        (lambda: f.make("Dirichlet", [1]), "several quantities"),
        (lambda: f.truncate(f.Beta(1, 1), 2), "no probability"),
        (lambda: f.truncate(f.Poisson(0), 1), "no probability"),
        (lambda: f.Mixture([-1, 2], [f.Beta(1, 1)] * 2), "weights"),
        (lambda: f.Mixture([1, 1], [f.Beta(1, 1), f.Flat()]), "Flat"),
        (lambda: f.Mixture([1, 1], [f.Beta(1, 1), f.Poisson(1)]), "whole numbers"),
    ],
)
def test_impossible_distributions_are_explained(build, message):
    with pytest.raises(InputError, match=message):
        build()
