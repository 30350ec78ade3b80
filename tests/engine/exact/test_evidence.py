import math

import mpmath
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from engine.beliefs import families as f
from engine.errors import InputError
from engine.exact.classical import classical
from engine.exact.conjugate.categories import update_shares
from engine.exact.evidence import log_bayes_factor, prior_conflict
from engine.exact.hypotheses import weigh
from engine.exact.likelihoods import BinomialLikelihood, NormalLikelihood, NormalStatistics, PoissonLikelihood
from engine.exact.update import update

pytestmark = pytest.mark.filterwarnings("error")


def bayes_factor(prior, likelihood, null):
    return log_bayes_factor(update(prior, likelihood), likelihood, null)


def test_bayes_factors_beyond_the_range_of_floats():
    expected = mpmath.log(mpmath.beta(60001, 40001) * mpmath.mpf(2) ** 100_000)
    assert bayes_factor(f.Beta(1, 1), BinomialLikelihood(60_000, 100_000), 0.5) == pytest.approx(float(expected))
    assert bayes_factor(f.Uniform(0, 0.5), BinomialLikelihood(2000, 2000), 0.5) == pytest.approx(-math.log(2001))


def test_bayes_factors_that_are_not_numbers():
    assert bayes_factor(f.LogFlat(), PoissonLikelihood(3, 1), 1) is None
    assert bayes_factor(f.Beta(1, 1), BinomialLikelihood(3, 9), 0) == math.inf
    with pytest.raises(InputError, match="between 0 and 1"):
        bayes_factor(f.Beta(1, 1), BinomialLikelihood(3, 9), 50)


def test_conflict_is_the_chance_of_data_no_likelier_than_those_seen():
    chances = stats.betabinom.pmf(np.arange(31), 30, 12, 10)
    assert prior_conflict(f.Beta(12, 10), BinomialLikelihood(6, 30)) == pytest.approx(
        chances[chances <= chances[6]].sum()
    )
    seen = NormalLikelihood(NormalStatistics(1, 10.0), 3)
    assert prior_conflict(f.Normal(0, 4), seen) == pytest.approx(2 * stats.norm.sf(2))
    assert prior_conflict(f.StudentT(1e6, 0, 4), seen) == pytest.approx(2 * stats.norm.sf(2), rel=0.15)


@pytest.mark.parametrize(
    ("prior", "likelihood", "conflicts"),
    [
        (f.Beta(1, 1), BinomialLikelihood(0, 5000), False),
        (f.Beta(1, 1), BinomialLikelihood(3e7, 1e8), False),
        (f.Beta(1, 1), BinomialLikelihood(3e9, 1e10), False),
        (f.Beta(0.5, 0.5), BinomialLikelihood(500, 1000), False),
        (f.Gamma(0.001, 0.001), PoissonLikelihood(100, 3), False),
        (f.Uniform(0.1, 0.9), BinomialLikelihood(5e4, 1e5), False),
        (f.Beta(0.5, 500), BinomialLikelihood(50, 100), True),
        (f.LogNormal(0, 1), PoissonLikelihood(5e6, 1000), True),
        (f.Mixture([1, 1], [f.Beta(10, 90), f.Beta(90, 10)]), BinomialLikelihood(100, 200), True),
    ],
)
def test_only_a_prior_that_makes_a_claim_can_conflict(prior, likelihood, conflicts):
    chance = prior_conflict(prior, likelihood)
    assert chance < 1e-4 if conflicts else chance > 0.05


@pytest.mark.parametrize("successes", [0, 7, 20])
def test_the_classical_rate_agrees_with_scipy(successes):
    ours, theirs = classical(BinomialLikelihood(successes, 20), 0.95, 0.5), stats.binomtest(successes, 20)
    assert (*ours.interval, ours.p_value) == pytest.approx((*theirs.proportion_ci(), theirs.pvalue))


def test_the_classical_count_and_mean_agree_with_scipy():
    counts = classical(PoissonLikelihood(9, 2), 0.9, 2)
    assert_allclose(counts.interval, stats.chi2.ppf([0.05, 0.95], [18, 20]) / 4)
    assert counts.p_value == pytest.approx(2 * stats.poisson.sf(8, 4))
    values = np.array([25.6, 23.1, 27.4, 24.9])
    ours, theirs = classical(NormalStatistics.of(values), 0.95, 22), stats.ttest_1samp(values, 22)
    assert (*ours.interval, ours.p_value) == pytest.approx((*theirs.confidence_interval(), theirs.pvalue))
    assert classical(NormalStatistics.of(values[:1]), 0.95) is None


def test_a_tiny_p_value_keeps_its_log():
    assert classical(BinomialLikelihood(5000, 5000), 0.95, 0.5).log_p_value == pytest.approx(4999 * math.log(0.5))
    far = classical(NormalLikelihood(NormalStatistics(1, 100.0), 1), 0.95, 0)
    assert far.log_p_value == pytest.approx(math.log(2) + stats.norm.logsf(100))


def test_shares_follow_the_dirichlet():
    shares = update_shares([2, 7, 11], [3, 0, 2], math.log(10))
    assert shares.beliefs[0] == f.Beta(5, 20)
    assert shares.log_evidence == pytest.approx(stats.dirichlet_multinomial.logpmf([3, 0, 2], [2, 7, 11], 5))
    assert_allclose(shares.draws(4000, np.random.default_rng(0)).mean(axis=0), [0.2, 0.28, 0.52], atol=0.01)
    with pytest.raises(InputError, match="Dirichlet"):
        update_shares([1, 0], [1, 1])


def test_hypotheses_are_weighed_step_by_step():
    steps = weigh([2, 98], [("call", [0.9, 0.05], True), ("smoke", [0.9, 0.01], False)])
    joint = np.array([0.02 * 0.9 * 0.1, 0.98 * 0.05 * 0.99])
    assert [step.name for step in steps] == ["", "call", "smoke"]
    assert_allclose(steps[-1].probabilities, joint / joint.sum())
    assert steps[-1].log_evidence == pytest.approx(math.log(joint.sum()))


def test_a_hypothesis_below_the_range_of_floats_can_recover():
    evidence = [("against", [1e-200, 1], True)] * 3 + [("for", [1, 1e-200], True)] * 3
    assert_allclose(weigh([1, 1], evidence)[-1].probabilities, [0.5, 0.5])


@pytest.mark.parametrize(
    ("weights", "chances", "message"),
    [([1, 0], [0, 1], 'allows "smoke"'), ([1, 1], [0.5, 50], 'Row 2 of "smoke"'), ([0, 0], [1, 1], "prior weight")],
)
def test_impossible_hypotheses_are_explained(weights, chances, message):
    with pytest.raises(InputError, match=message):
        weigh(weights, [("smoke", chances, True)])
