"""Averages over very many rows are reported through quadratics, but only where those match them."""

import numpy as np
import pytest
from scipy.special import expit

from tests.engine.mcmc.harness import finish, model_of

ROWS = 12_000
TEXT = """
a ~ Normal(0, 2)
b ~ Normal(0, 2)
p = invlogit(a + b * x)
y ~ Bernoulli(p)
chance = mean(p)
slope = mean(b * p * (1 - p))
spread = sd(p)
wavy = mean(sin(40 * b * x))
seldom = mean(p) > mean(y) + 0.012
"""


@pytest.fixture(scope="module")
def reported_and_exact():
    random = np.random.default_rng(0)
    x = random.normal(size=ROWS)
    y = 1 * (random.random(ROWS) < expit(x - 0.5))
    run = finish(model_of(TEXT, x=x, y=y), draws=250)
    assert "normal approximation" in run.method
    exact = []
    for a, b in zip(run.draws("a").ravel(), run.draws("b").ravel(), strict=True):
        p = expit(a + b * x)
        slope = b * np.mean(p * (1 - p))
        exact.append([p.mean(), slope, p.std(ddof=1), np.sin(40 * b * x).mean(), p.mean() > y.mean() + 0.012])
    names = ("chance", "slope", "spread", "wavy", "seldom")
    return {name: (run.draws(name).ravel(), own) for name, own in zip(names, np.transpose(exact), strict=True)}


@pytest.mark.parametrize("name", ["chance", "slope", "spread"])
def test_a_smooth_average_is_within_a_hundredth_of_its_sd_in_every_draw(reported_and_exact, name):
    reported, exact = reported_and_exact[name]
    assert 1e-9 < abs(reported - exact).max() / exact.std() < 0.01


@pytest.mark.parametrize("name", ["wavy", "seldom"])
def test_a_wavy_average_and_a_rare_event_stay_exact(reported_and_exact, name):
    reported, exact = reported_and_exact[name]
    assert exact.std() and reported == pytest.approx(exact, abs=1e-10)
