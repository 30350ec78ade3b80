import numpy as np
import pytest
from scipy import integrate, special, stats

from engine.beliefs.families import Beta, Exponential, Gamma, LogFlat, Pareto
from engine.exact.conjugate.components import BETAS, GAMMAS
from engine.exact.conjugate.mixtures import Mixtures
from engine.exact.hierarchical.families import POOLINGS
from engine.exact.hierarchical.group_rates import ConjugateRates
from engine.exact.hierarchical.pooling import RatePopulation
from engine.exact.quadrature.rules import gauss_rule


def brute_force(family, events, sizes, log_prior, least):
    """Weights on a fine lattice of log agreement and level, with the population's parameters at each point."""
    agreement = least * np.exp(np.arange(0.05, 22, 0.1))[:, None]
    level = family.link(np.array((events.sum() + 0.5) / (sizes.sum() + 1))) + 0.3 * np.sinh(np.linspace(-4, 4, 400))
    logs = np.log(np.gradient(level)) + np.log(agreement)
    if family is BETAS:
        mean = special.expit(level)
        a, b = mean * agreement, special.expit(-level) * agreement
        logs = logs + log_prior(mean, agreement) + np.log(mean * (1 - mean))
        logs += sum(stats.betabinom.logpmf(y, n, a, b) for y, n in zip(events, sizes, strict=True))
    else:
        a, b = agreement + 0 * level, agreement * np.exp(-level)
        logs = logs + log_prior(b, agreement) + np.log(b)
        logs += sum(stats.nbinom.logpmf(y, a, b / (b + n)) for y, n in zip(events, sizes, strict=True))
    weights = special.softmax(logs)
    return weights[weights > 1e-10], a[weights > 1e-10], b[weights > 1e-10]


@pytest.mark.parametrize(
    ("successes", "trials"),
    [([1, 10, 0, 1], [10, 100, 1, 100]), ([10, 11, 9, 10], [100] * 4), ([0, 0, 0], [100, 10, 3]), ([90, 5], [99, 50])],
)
def test_pooled_rates_match_brute_force(successes, trials):
    events, sizes = np.array(successes, float), np.array(trials, float)
    pooling = POOLINGS[BETAS](events, sizes, Beta(1, 1), Pareto(0.5, 1))
    rates = ConjugateRates(pooling.population, events, sizes)
    weights, a, b = brute_force(BETAS, events, sizes, lambda _, k: stats.pareto.logpdf(k, 0.5), 1)
    for p in (0.05, 0.5, 0.95):
        for y, n, found in zip(events, sizes, rates.quantiles(p), strict=True):
            assert weights @ stats.beta.cdf(found, a + y, b + n - y) == pytest.approx(p, abs=1e-3)
    assert pooling.place.mean == pytest.approx(weights @ (a / (a + b)), rel=2e-3)
    assert pooling.agreement.mean is None


@pytest.mark.parametrize("proper", [True, False])
def test_pooled_counts_match_brute_force(proper):
    events, sizes = np.array([5.0, 1, 14, 3, 19, 0]), np.array([94.3, 15.7, 126, 5.2, 31.4, 1.1])
    priors = (Gamma(2, 1), Exponential(1)) if proper else (LogFlat(), Pareto(0.5, 0.1))

    def log_prior(inverse_scale, shape):
        if proper:
            return stats.gamma.logpdf(inverse_scale, 2) + stats.expon.logpdf(shape)
        return -np.log(inverse_scale) + stats.pareto.logpdf(shape, 0.5, scale=0.1)

    pooling = POOLINGS[GAMMAS](events, sizes, *priors)
    weights, a, b = brute_force(GAMMAS, events, sizes, log_prior, 0.001 if proper else 0.1)
    for y, n, found in zip(
        events, sizes, ConjugateRates(pooling.population, events, sizes).quantiles(0.95), strict=True
    ):
        assert weights @ stats.gamma.cdf(found, a + y, scale=1 / (b + n)) == pytest.approx(0.95, abs=1e-3)
    assert weights @ (b < pooling.place.median) == pytest.approx(0.5, abs=0.02)


def test_many_groups_recover_their_population_and_are_calibrated():
    rng = np.random.default_rng(1)
    truth, sizes = rng.beta(3, 57, 4000), rng.integers(1, 400, 4000)
    events, sizes = rng.binomial(sizes, truth).astype(float), sizes.astype(float)
    pooling = POOLINGS[BETAS](events, sizes, Beta(1, 1), Pareto(0.5, 1))
    rates = ConjugateRates(pooling.population, events, sizes)
    assert pooling.agreement.median == pytest.approx(60, rel=0.1)
    assert (truth < rates.quantiles(0.9)).mean() == pytest.approx(0.9, abs=0.015)
    chances = rates.top_chances(200, False, rng)
    truly = truth >= np.sort(truth)[-200]
    for low, high in ((0.02, 0.3), (0.3, 0.8), (0.8, 1)):
        within = (chances > low) & (chances <= high)
        assert truly[within].mean() == pytest.approx(chances[within].mean(), abs=1.3 / np.sqrt(within.sum()))


@pytest.mark.parametrize("lowest", [False, True])
def test_the_chance_of_first_place_is_the_integral(lowest):
    events, sizes = np.array([3.0, 30, 0]), np.array([10.0, 100, 2])
    beliefs = [stats.beta(1 + y, 1 + n - y) for y, n in zip(events, sizes, strict=True)]
    found = ConjugateRates(RatePopulation.known(BETAS, 1, 1), events, sizes).top_chances(
        1, lowest, np.random.default_rng(0)
    )
    x = np.linspace(0, 1, 2001)
    for own, chance in zip(beliefs, found, strict=True):
        beaten = np.prod([other.sf(x) if lowest else other.cdf(x) for other in beliefs if other is not own], axis=0)
        assert chance == pytest.approx(integrate.simpson(own.pdf(x) * beaten, x=x), abs=0.015)


def test_the_hdi_of_each_group_is_that_of_its_own_distribution():
    events, sizes = np.array([0.0, 1, 7, 10, 0, 5e6]), np.array([10.0, 10, 10, 10, 0, 1e8])
    for prior in ((1, 1), (0.5, 0.5), (2, 30)):
        rates = ConjugateRates(RatePopulation.known(BETAS, *prior), events, sizes)
        for group, (y, n) in enumerate(zip(events, sizes, strict=True)):
            expected = Beta(prior[0] + y, prior[1] + n - y).hdi(0.9)
            assert np.array(rates.belief(group).hdi(0.9)) == pytest.approx(np.array(expected), abs=2e-5)


@pytest.mark.parametrize("p", [1e-6, 0.3, 0.999])
def test_quantiles_of_far_flung_mixtures_invert_their_cdf(p):
    a, b, weights = np.array([[0.05, 3, 900], [1e6, 1e6, 2]]), np.array([[1, 1e-3, 5], [1, 1.01, 1]]), np.full(3, 1 / 3)
    found = Mixtures(GAMMAS, a, b, weights).quantile(np.full(2, p))
    assert stats.gamma.cdf(found[:, None], a, scale=1 / b) @ weights == pytest.approx([p, p], rel=1e-4)


def test_a_gauss_rule_keeps_the_moments():
    values = np.random.default_rng(0).gamma(2, size=500)
    points, weights = gauss_rule(values, np.ones(500), 4)
    assert [weights @ points**k for k in range(8)] == pytest.approx([(values**k).mean() for k in range(8)])
    assert gauss_rule(np.full(9, 2.0), np.ones(9), 4)[0] == pytest.approx([2])
