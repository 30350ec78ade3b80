"""With truths drawn from the prior, stated chances must come true as often as they say."""

import numpy as np
import pytest

from engine.contract.recipe import Recipe
from engine.running.batch import compute
from engine.tables.table import Table

GROUPS = ["A", "B", "C"]


def rate(random):
    truths, trials = random.beta(4, 16, 3), random.integers(1, 150, 3)
    return truths, {"rate": "Beta(4, 16)"}, {"successes": random.binomial(trials, truths), "trials": trials}


def counts(random):
    truths, exposures = random.gamma(3, 1 / 2, 3), random.uniform(0.5, 12, 3)
    return truths, {"rate": "Gamma(3, 2)"}, {"count": random.poisson(truths * exposures), "exposure": exposures}


def waiting(random):
    truths = random.gamma(3, 1 / 2, 3)
    times = random.exponential(1 / np.tile(truths, 15))
    return truths, {"rate": "Gamma(3, 2)"}, {"time": times.clip(max=1), "event": (times < 1).astype(int)}


def measurement(random):
    sds = np.sqrt(3 / random.gamma(3, 1, 3))
    truths = random.normal(10, sds)
    values = random.normal(np.tile(truths, 4), np.tile(sds, 4))
    return truths, {"mean_variance": "NormalInverseGamma(10, 1, 3, 3)"}, {"value": values}


def revenue(random):
    """The amounts are log-normal, which the model does not assume."""
    buying, amounts = random.beta(8, 24, 3), 200 / random.gamma(9, 1, 3)
    values = (random.random(450) < np.tile(buying, 150)) * np.tile(amounts, 150) * random.lognormal(-0.32, 0.8, 450)
    return buying * amounts, {"rate": "Beta(8, 24)", "amount": "InverseGamma(9, 200)"}, {"value": values}


@pytest.mark.parametrize(
    ("simulate", "runs"), [(rate, 500), (counts, 150), (waiting, 150), (measurement, 150), (revenue, 150)]
)
def test_chances_of_being_best_and_expected_losses_come_true(simulate, runs):
    random, stated, losses, truths = np.random.default_rng(2), [], [], []
    for _ in range(runs):
        truth, priors, columns = simulate(random)
        table = Table.from_columns({"group": GROUPS * (len(next(iter(columns.values()))) // 3), **columns})
        values = compute(
            Recipe("compare", table=table, priors=priors, options={"kind": simulate.__name__})
        ).named_values()
        stated += [values[f"p_best[{group}]"] for group in GROUPS]
        losses += [values[f"expected_loss[{group}]"] for group in GROUPS]
        truths.append(truth)
    stated, gaps = np.array(stated), (np.max(truths, axis=1, keepdims=True) - truths).ravel()
    for low, high in ((0, 0.1), (0.1, 0.4), (0.4, 0.8), (0.8, 0.97), (0.97, 1)):
        chances, won = (each[(stated > low) & (stated <= high)] for each in (stated, gaps == 0))
        assert len(chances) >= 10
        assert abs(won.sum() - chances.sum()) < 3 * np.sqrt(chances @ (1 - chances)) + 1
    surprises = (gaps - losses).reshape(-1, 3).sum(axis=1)
    assert abs(surprises.mean()) < 3 * surprises.std() / np.sqrt(runs)
