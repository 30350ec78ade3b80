"""The short cuts of nested quadrature, against sums over a fine lattice."""

import numpy as np
import pytest
from scipy import special, stats

from engine.beliefs import families as f
from engine.exact.likelihoods import NormalStatistics
from engine.exact.measurement import MeanLikelihood, average_of, update_separate
from engine.exact.update import update
from tests.engine.exact.overdispersed import counts_likelihood

VALUES = np.array([23.8, 21.4, 25.1, 26.7, 22.9, 24.3, 27.2, 23.5, 24.9])


def log_joint(means, sds):
    return sum(stats.norm.logpdf(value, means[:, None], sds) for value in VALUES) + stats.halfnorm.logpdf(sds, 0, 3)


@pytest.mark.parametrize(("center", "width"), [(21, 3), (60, 1), (300, 2), (3000, 1)])
def test_a_prior_at_any_distance_from_the_measurements_gives_the_right_mean(center, width):
    means, sds = center + width * np.linspace(-9, 9, 601), np.geomspace(0.3, 400, 2000)
    logs = special.logsumexp(log_joint(means, sds) + np.log(sds), axis=1) + stats.norm.logpdf(means, center, width)
    found = update(f.Normal(center, width), MeanLikelihood(NormalStatistics.of(VALUES), f.HalfNormal(3))).posterior
    assert found.mean == pytest.approx(special.softmax(logs) @ means, abs=1e-4)


@pytest.mark.parametrize(("shape", "rate"), [(0.01, 0.001), (4, 0.2), (4000, 2000), (4000, 4)])
def test_any_prior_on_overdispersed_counts_gives_the_right_mean(shape, rate):
    counts = np.random.default_rng(0).negative_binomial(2, 0.1, 30).astype(float)
    likelihood = counts_likelihood(counts, np.ones(30))
    found = update(f.Gamma(shape, rate), likelihood).posterior
    rates = np.geomspace(found.median / 8, found.median * 8, 601)[:, None]
    edges = np.linspace(*likelihood.log_agreement.support, 501)
    shapes = np.exp((edges[1:] + edges[:-1]) / 2)
    logs = sum(stats.nbinom.logpmf(count, shapes, shapes / (shapes + rates)) for count in counts)
    logs = special.logsumexp(logs + stats.gamma.logpdf(rates, shape, scale=1 / rate) + np.log(rates), axis=1)
    assert found.mean == pytest.approx(special.softmax(logs) @ rates.ravel(), rel=1e-4)


@pytest.mark.parametrize("count", [2, 5, 400])
def test_the_average_of_further_values_under_a_cauchy_prior(count):
    data, prior = NormalStatistics.of(VALUES), f.Cauchy(21, 3)
    means, sds = np.linspace(10, 40, 1501), np.geomspace(0.3, 30, 300)
    weights = special.softmax(log_joint(means, sds) + np.log(sds) + stats.cauchy.logpdf(means, 21, 3)[:, None])
    found = average_of(count, update_separate(prior, f.HalfNormal(3), data), prior, data)
    for at in (22.0, 24.0, 26.5):
        below = special.ndtr((at - means[:, None]) * np.sqrt(count) / sds)
        assert found.cdf(at) == pytest.approx((weights * below).sum(), abs=1e-4)
