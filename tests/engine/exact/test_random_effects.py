"""The quadrature for studies, held to plain sums over a fine grid of the mean, the spread and each effect."""

import numpy as np
import pytest
from scipy import special, stats

from engine.exact.studies.binomial import BinomialCounts, BinomialLikelihoods
from engine.exact.studies.likelihoods import NormalLikelihoods
from engine.exact.studies.random_effects import RandomEffects
from engine.model.priors import read_distribution

LEVELS = np.array([0.025, 0.2, 0.5, 0.8, 0.975])
X = np.linspace(-16, 16, 1601)
SPREADS = np.arange(0.02, 4, 0.04)


def by_brute_force(likelihoods, mean_prior):
    """Masses on X of the mean, a new effect and the first effect, under HalfNormal(1) on the spread."""
    mean, new, first, spread = 0, 0, 0, []
    for sd in SPREADS:
        kernel = stats.norm.pdf(X[X**2 < 15.99**2], scale=sd)
        kernel = kernel[kernel > 1e-14] / kernel.sum()
        marginals = np.array([np.convolve(each, kernel, "same") for each in likelihoods])
        others = mean_prior.density(X) * stats.halfnorm.pdf(sd) * marginals[1:].prod(axis=0)
        joint = others * marginals[0]
        mean = mean + joint
        new = new + np.convolve(joint, kernel, "same")
        first = first + np.convolve(others, kernel, "same") * likelihoods[0]
        spread.append(joint.sum())
    return mean, new, first, np.average(SPREADS, weights=spread)


def assert_agrees(studies, likelihoods, prior):
    mean_prior = read_distribution(prior)
    fit = RandomEffects(studies, mean_prior, read_distribution("HalfNormal(1)"))
    *masses, spread = by_brute_force(likelihoods, mean_prior)
    assert fit.spread.mean == pytest.approx(spread, rel=0.005)
    for belief, mass in zip([fit.mean, fit.new, *fit.effects([0])], masses, strict=True):
        below = (np.cumsum(mass) - mass / 2) / mass.sum()
        assert np.interp(belief.quantile(LEVELS), X, below) == pytest.approx(LEVELS, abs=0.003)


def binomial(events, trials):
    studies = BinomialLikelihoods(BinomialCounts.of_rates(np.array(events, float), np.array(trials, float)))
    return studies, [stats.binom.pmf(k, n, special.expit(X)) for k, n in zip(events, trials, strict=True)]


@pytest.mark.parametrize(
    "prior", ["Flat()", "Normal(3, 0.3, lower=1)", "Uniform(0.91, 2.51)", "0.8 * Normal(0, 0.1) + 0.2 * Normal(0, 2)"]
)
def test_estimates_agree_with_plain_sums_under_any_prior(prior):
    estimates, errors = np.array([1.4, -0.2, 0.5, 0.9]), np.array([0.2, 0.5, 0.3, 1.0])
    likelihoods = [stats.norm.pdf(X, *each) for each in zip(estimates, errors, strict=True)]
    assert_agrees(NormalLikelihoods(estimates, errors), likelihoods, prior)


@pytest.mark.parametrize(
    ("events", "trials"),
    [
        ([3, 30, 12, 50], [20, 100, 25, 300]),
        ([0, 0, 1, 0, 2, 0, 0, 0], [200, 50, 400, 90, 300, 30, 20, 500]),
        ([0, 0, 0], [10, 30, 20]),
        ([12, 3], [12, 9]),
    ],
)
def test_rates_agree_with_plain_sums_even_with_no_events(events, trials):
    assert_agrees(*binomial(events, trials), "Normal(0, 2)")


def test_leaving_a_study_out_is_the_same_as_never_having_it():
    priors = read_distribution("Laplace(0, 2)"), read_distribution("HalfCauchy(0.5)")
    whole, _ = binomial([90_000, 3, 30, 12], [1_000_000, 20, 100, 25])
    rest, _ = binomial([3, 30, 12], [20, 100, 25])
    shared, own = (RandomEffects(each, *priors).new.quantile(LEVELS) for each in (whole.without(0), rest))
    assert shared == pytest.approx(own, abs=0.005)


def test_very_precise_studies_give_students_t():
    estimates = 1e6 + np.array([3.0, 8, 4, 11, 6, 5])
    fit = RandomEffects(NormalLikelihoods(estimates, np.full(6, 1e-4)), *map(read_distribution, ["Flat()"] * 2))
    scale = np.sqrt(((estimates - estimates.mean()) ** 2).sum() / 4)
    for belief, share in ((fit.mean, 1 / 6), (fit.new, 7 / 6)):
        truth = stats.t(4, estimates.mean(), scale * np.sqrt(share))
        assert truth.cdf(belief.quantile(LEVELS)) == pytest.approx(LEVELS, abs=0.001)


def test_joint_draws_have_the_marginals():
    studies, _ = binomial([0, 30, 12, 50], [20, 100, 25, 300])
    fit = RandomEffects(studies, read_distribution("Normal(0, 2)"), read_distribution("HalfNormal(1)"))
    rng = np.random.default_rng(1)
    means, spreads = fit.draws(20_000, rng)
    drawn = [means, rng.normal(means, spreads), studies.draw(0, means, spreads, rng)]
    for belief, draws in zip([fit.mean, fit.new, *fit.effects([0])], drawn, strict=True):
        assert belief.cdf(np.quantile(draws, LEVELS)) == pytest.approx(LEVELS, abs=0.012)
