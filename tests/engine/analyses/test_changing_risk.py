"""Waits whose risk changes with the wait, on simulated data whose truth is known."""

import math

import numpy as np
import pytest
from scipy import special, stats

from engine.running.batch import compute
from tests.engine.analyses.recipes import finding, marks, offered

LEVELS = np.array([0.1, 0.5, 0.9])
BY_TIME = {"unknown": "mean_time"}


def waits(shape, size, watched=150, seed=0):
    rng = np.random.default_rng(seed)
    lives = 100 * rng.weibull(shape, size)
    ends = rng.uniform(0, watched, size)
    return {"time": np.minimum(lives, ends), "event": (lives <= ends).astype(int)}


def lognormal_waits(sigma, size, watched=150, seed=0):
    rng = np.random.default_rng(seed)
    lives = rng.lognormal(4, sigma, size)
    ends = rng.uniform(0, watched, size)
    return {"time": np.minimum(lives, ends), "event": (lives <= ends).astype(int)}


def belief(found, name="mean_time"):
    return found.posterior.named[name].belief


@pytest.mark.parametrize("unknown", ["rate", "mean_time"])
@pytest.mark.parametrize("shape", [0.6, 2.5])
def test_the_mean_and_the_next_wait_follow_a_changing_risk(shape, unknown):
    found = finding("waiting", options={"unknown": unknown, "future": 1}, **waits(shape, 5000))
    truth = stats.weibull_min(shape, scale=100)
    assert found.allowed_for == ["changing_risk"]
    assert 0.005 < belief(found).cdf(truth.mean()) < 0.995
    assert belief(found, "rate").median == pytest.approx(1 / belief(found).median)
    assert belief(found, "future").cdf(truth.ppf(LEVELS)) == pytest.approx(LEVELS, abs=0.02)
    page = found.view("Prediction").build({})
    curve = marks(page, 1)["estimate 0"]
    assert curve.y == pytest.approx(truth.sf(curve.x), abs=0.02)
    assert "follow what this model predicts" in page.caption


def test_the_posterior_is_that_of_a_plain_grid_over_both_families():
    rows = waits(2, 80)
    found = finding("waiting", {"mean_time": "LogNormal(4, 0.5)"}, BY_TIME, **rows)
    assert "lognormal" in found.model.lower()
    means = np.linspace(40, 400, 300)[:, None, None]
    log_shapes = np.arange(-1.495, 2.5, 0.01)[:, None]
    shapes = np.exp(log_shapes)
    weibull = stats.weibull_min(shapes, scale=means / special.gamma(1 + 1 / shapes))
    lognormal = stats.lognorm(shapes, scale=means * np.exp(-(shapes**2) / 2))
    priors = stats.norm(0, 0.7), stats.truncnorm(-np.inf, 0.59 / 0.7, scale=0.7)
    weights = 0
    for family, prior in zip((weibull, lognormal), priors, strict=True):
        with np.errstate(all="ignore"):
            logs = np.where(rows["event"], family.logpdf(rows["time"]), family.logsf(rows["time"])).sum(axis=2)
        weights += np.exp(logs) @ prior.pdf(log_shapes.ravel())
    weights *= stats.lognorm(0.5, scale=math.exp(4)).pdf(means.ravel())
    assert belief(found).mean == pytest.approx(weights @ means.ravel() / weights.sum(), rel=2e-4)


@pytest.mark.parametrize(("sigma", "watched"), [(1, 150), (1.5, 400)])
def test_the_interval_holds_the_mean_of_censored_lognormal_waits(sigma, watched):
    found = (finding("waiting", options=BY_TIME, **lognormal_waits(sigma, 200, watched, seed)) for seed in range(12))
    assert sum(not 0.025 < belief(each).cdf(math.exp(4 + sigma**2 / 2)) < 0.975 for each in found) <= 2


def test_the_next_wait_follows_a_risk_that_rises_and_falls():
    found = finding("waiting", options={"future": 1}, **lognormal_waits(1, 5000))
    truth = stats.lognorm(1, scale=math.exp(4))
    assert "rises at first and then falls" in found.checks[0].says
    assert belief(found, "future").cdf(truth.ppf(LEVELS)) == pytest.approx(LEVELS, abs=0.02)
    assert "follow what this model predicts" in found.view("Prediction").build({}).caption


def test_a_few_early_events_give_no_confident_wrong_mean():
    def misses(options):
        found = (finding("waiting", options=options, **waits(2, 150, 35, seed)) for seed in range(15))
        return sum(not 0.025 < belief(each).cdf(100 * math.gamma(1.5)) < 0.975 for each in found)

    assert misses(BY_TIME) <= 3
    assert misses({**BY_TIME, "assumptions": "textbook"}) >= 12


@pytest.mark.parametrize("sigma", [0.01, 1, 1.5])
def test_waits_that_are_no_weibull_keep_their_own_mean(sigma):
    times = np.random.default_rng(0).lognormal(3, sigma, 3000)
    found = finding("waiting", options=BY_TIME, time=times)
    assert belief(found).mean == pytest.approx(times.mean(), abs=0.1 * stats.sem(times))
    assert belief(found).sd == pytest.approx(stats.sem(times), rel=0.02)


def test_an_unseen_tail_widens_the_mean_of_waits_that_are_no_weibull():
    rng = np.random.default_rng(0)
    lives, ends = rng.lognormal(4, 1, (10, 2000)), rng.uniform(0, 400, (10, 2000))
    found = (
        finding("waiting", options=BY_TIME, time=np.minimum(life, end), event=1 * (life < end))
        for life, end in zip(lives, ends, strict=True)
    )
    assert sum(not 0.025 < belief(each).cdf(math.exp(4.5)) < 0.975 for each in found) <= 2


def test_a_steady_risk_keeps_its_closed_form():
    times = np.random.default_rng(0).exponential(5, 80)
    found = finding("waiting", options=BY_TIME, time=times)
    assert not found.allowed_for
    assert belief(found).eti(0.95) == pytest.approx(stats.invgamma(80, scale=times.sum()).interval(0.95))


def test_waits_that_never_end_have_no_average():
    rng = np.random.default_rng(0)
    lives = np.where(rng.random(1000) < 0.5, rng.exponential(10, 1000), np.inf)
    found = finding("waiting", time=np.minimum(lives, 200), event=(lives < 200).astype(int))
    assert [str(claim) for claim in found.claims] == ["misfit"]


def test_times_in_whole_months_are_no_misfit():
    rows = waits(0.8, 3000)
    assert not finding("waiting", time=np.ceil(rows["time"] / 10), event=rows["event"]).claims


@pytest.mark.parametrize(("shape", "size"), [(1, 8), (1, 100), (0.6, 100), (3, 3000)])
def test_units_and_the_order_of_rows_change_no_check(shape, size):
    rows = waits(shape, size, 500)
    first = finding("waiting", options=BY_TIME, **rows)
    order = np.argsort(rows["time"])
    second = finding("waiting", options=BY_TIME, time=rows["time"][order] * 1e7, event=rows["event"][order])
    assert first.checks[0].says == second.checks[0].says
    assert belief(second).quantile(LEVELS) / 1e7 == pytest.approx(belief(first).quantile(LEVELS), rel=1e-4)


MACHINES = {"machine": [f"m{row // 10}" for row in range(200)]}
STURDY = np.exp(np.repeat(np.random.default_rng(0).normal(0, 0.6, 20), 10))
REMEDIED = {
    "falling": ({}, waits(0.6, 100)),
    "lognormal": (BY_TIME, lognormal_waits(1, 400)),
    "two families": ({}, lognormal_waits(1, 50)),
    "few": (BY_TIME, waits(1, 12)),
    "no Weibull": (BY_TIME, {"time": np.random.default_rng(0).lognormal(3, 1, 1000)}),
    "a wait of 0": (BY_TIME, {"time": [0, 3, 8, 1, 20, 6]}),
    "clusters": (BY_TIME, {**MACHINES, "time": waits(4, 200, 1e9)["time"] * STURDY}),
}


@pytest.mark.parametrize("name", REMEDIED)
def test_the_model_and_the_sampler_agree_under_every_remedy(name, kernels):
    options, rows = REMEDIED[name]
    found = finding("waiting", options={**options, "future": 3}, **rows)
    assert "changing_risk" in found.allowed_for
    assert all(view.build({}) for view in found.views)
    assert all(check.picture().panels for check in found.checks)
    forced = finding("waiting", options={**options, "future": 3, "sampler": "nuts"}, **rows)
    for other in (compute(offered(found, "Open as model")), forced):
        for quantity in ("mean_time", "future"):
            places = belief(other, quantity).cdf(belief(found, quantity).quantile(LEVELS))
            assert places == pytest.approx(LEVELS, abs=0.05)


def test_groups_get_the_same_remedy(kernels):
    found = finding("compare", options={"kind": "waiting"}, group=["A", "B"] * 50, **waits(2.5, 100))
    assert found.allowed_for == ["changing_risk"]
    assert all(view.build({}) for view in found.views)
    other = belief(compute(offered(found, "Open as model")), "difference[B]")
    assert other.cdf(belief(found, "difference[B]").quantile(LEVELS)) == pytest.approx(LEVELS, abs=0.05)
