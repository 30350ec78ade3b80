"""The odds that a claim needs, against direct integration."""

import numpy as np
import pytest
from scipy import integrate, stats

from engine.beliefs.families import Normal, StudentT
from engine.beliefs.scored import scored
from engine.decisions.evidence import convincing, log_odds_of_effect, log_odds_of_estimates, log_odds_of_gap
from engine.decisions.verdict import decided


def integrated(belief, scale):
    scale = np.hypot(scale, np.ptp(belief.interval(0.6827)) / 8)
    x = np.linspace(-60, 60, 12_001)
    return np.log(integrate.trapezoid(belief.pdf(x) * stats.cauchy(0, scale).pdf(x), x) / belief.pdf(0))


@pytest.mark.parametrize("estimate", [0, 1.5, -3, 5])
@pytest.mark.parametrize("scale", [0.5, 4, 30])
def test_every_way_to_the_odds_gives_the_bayes_factor(estimate, scale):
    expected = integrated(stats.norm(estimate, 1), scale)
    assert log_odds_of_estimates(np.array([estimate]), np.ones(1), scale)[0] == pytest.approx(expected, abs=1e-3)
    assert log_odds_of_effect(Normal(estimate, 1), scale) == pytest.approx(expected, abs=0.03)
    pair = scored(Normal(7 + estimate, 0.6)), scored(Normal(7, 0.8))
    assert log_odds_of_gap(*pair, scale) == pytest.approx(expected, abs=0.05)
    heavy = integrated(stats.t(4, estimate), scale)
    assert log_odds_of_effect(StudentT(4, estimate, 1), scale) == pytest.approx(heavy, abs=0.03)


def test_looking_every_day_for_a_year_seldom_finds_what_is_not_there():
    days = np.arange(1, 366)
    means = np.random.default_rng(0).normal(size=(400, 365)).cumsum(axis=1) / days
    odds = log_odds_of_estimates(means, np.broadcast_to(days**-0.5, means.shape), 0.5)
    assert np.mean([convincing(highest) for highest in odds.max(axis=1)]) < 0.1


def test_a_future_is_decided_by_a_clear_lead_or_a_close_tie():
    noise = np.random.default_rng(0).normal(size=(2, 1, 400))
    futures = noise * np.array([1, 1, 0.001])[:, None] + np.array([[0, 0, 0], [8, 2, 0]])[:, :, None]
    assert decided(futures, 0.01, 3).tolist() == [1, 0, 1]
