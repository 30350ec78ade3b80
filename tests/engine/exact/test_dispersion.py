import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import integrate, stats

from engine.beliefs import families as f
from engine.exact.classical import classical
from engine.exact.evidence import prior_conflict
from engine.exact.overdispersion.likelihoods import Overdispersed
from engine.exact.quadrature.sums import condense
from engine.exact.update import update
from tests.engine.exact.overdispersed import counts_likelihood, rate_likelihood

pytestmark = pytest.mark.filterwarnings("error")
COUNTS, EXPOSURES = np.array([3.0, 40, 0, 12, 71, 9]), np.array([1.0, 2, 1, 0.5, 3, 2])
SUCCESSES, TRIALS = np.array([10.0, 50, 0, 2, 1]), np.array([100.0, 80, 30, 60, 1])


@pytest.fixture
def rng():
    return np.random.default_rng(11)


@pytest.mark.parametrize(("rows", "mean"), [(3, 50), (30, 0.3), (30, 1000), (300, 4)])
def test_honest_data_rarely_raise_the_alarm(rows, mean, rng):
    alarms = 0
    for _ in range(150):
        sizes = rng.integers(1, 40, rows)
        plain = [
            counts_likelihood(rng.poisson(mean * sizes / 20) * 1.0, sizes / 20),
            rate_likelihood(rng.binomial(sizes, mean / (mean + 20)) * 1.0, sizes * 1.0),
        ]
        alarms += sum(isinstance(likelihood, Overdispersed) and likelihood.clear for likelihood in plain)
    assert alarms <= 2


def test_yes_or_no_rows_never_raise_the_alarm():
    outcomes = np.repeat([1.0, 0.0], 50)
    assert not isinstance(rate_likelihood(outcomes, np.ones(100)), Overdispersed)
    assert not isinstance(counts_likelihood(outcomes, np.repeat([1e-6, 1], 50)), Overdispersed)


def test_the_count_likelihood_is_the_negative_binomial_averaged_over_its_shape():
    low, high = np.log([4 / 6, 100 * COUNTS.mean()])
    shapes = np.exp(np.linspace(low, high, 4001))[:, None]
    for rate in (2.0, 14.0, 300.0):
        chances = stats.nbinom.pmf(COUNTS, shapes, shapes / (shapes + rate * EXPOSURES)).prod(axis=1)
        expected = np.log(integrate.simpson(chances, dx=1 / 4000))
        assert counts_likelihood(COUNTS, EXPOSURES).log(rate) == pytest.approx(expected, abs=1e-4)


def test_the_rate_likelihood_is_the_beta_binomial_averaged_over_its_concentration():
    likelihood, sizes = rate_likelihood(SUCCESSES, TRIALS), np.geomspace(0.01, 100 * TRIALS.mean(), 4001)[:, None]
    for rate in (0.01, 0.3, 0.9):
        chances = stats.betabinom.pmf(SUCCESSES, TRIALS, rate * sizes, (1 - rate) * sizes).prod(axis=1)
        assert likelihood.log(rate) == pytest.approx(np.log(integrate.simpson(chances, dx=1 / 4000)), abs=1e-4)


def test_changing_units_changes_nothing_else():
    plain, scaled = (update(f.LogFlat(), counts_likelihood(COUNTS, EXPOSURES * unit)).posterior for unit in (1, 1e9))
    assert (scaled.mean * 1e9, scaled.sd * 1e9) == pytest.approx((plain.mean, plain.sd), rel=1e-5)


def test_the_interval_and_the_prediction_match_the_spread_of_the_rows(rng):
    counts = rng.poisson(rng.gamma(2, 10, 2000)) * 1.0
    likelihood = counts_likelihood(counts, np.ones(2000))
    posterior = update(f.LogNormal(2, 2), likelihood).posterior
    assert likelihood.ratio == pytest.approx(counts.var(ddof=1) / counts.mean())
    assert posterior.sd == pytest.approx(stats.sem(counts), rel=0.05)
    assert_allclose(classical(likelihood, 0.95).interval, posterior.eti(0.95), rtol=0.005)
    assert_allclose(likelihood.predict(posterior, 1).eti(0.8), np.quantile(counts, [0.1, 0.9]), atol=2)
    assert likelihood.predict(posterior, 10).sd == pytest.approx(counts.std() * 10**0.5, rel=0.05)
    assert prior_conflict(f.Gamma(2000, 100), likelihood) > 0.01 > prior_conflict(f.Gamma(3000, 100), likelihood)


def test_batches_of_trials_predict_batches_like_themselves(rng):
    successes = rng.binomial(50, rng.beta(2, 6, 1000)) * 1.0
    likelihood = rate_likelihood(successes, np.full(1000, 50.0))
    posterior = update(f.Beta(1, 1), likelihood).posterior
    assert likelihood.predict(posterior, 50).sd == pytest.approx(successes.std(), rel=0.05)
    assert likelihood.predict(posterior, 500).sd == pytest.approx(successes.std() * 10**0.5, rel=0.05)


def test_many_distinct_rows_condense_to_a_few_with_the_same_sum(rng):
    values, weights = rng.lognormal(0, 2, 50_000), rng.random(50_000)
    knots, shares = condense(values, weights)
    assert len(knots) < 200
    assert shares @ np.log1p(3 * knots) == pytest.approx(weights @ np.log1p(3 * values), rel=1e-11)
