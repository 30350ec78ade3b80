"""The diagnostics against ArviZ, and the verdict on runs that must not pass."""

import numpy as np
import pytest
from arviz_stats.base import array_stats
from scipy.signal import lfilter

from engine.mcmc.convergence import problems
from engine.mcmc.diagnostics import diagnose
from engine.mcmc.metric import fit_metric
from engine.mcmc.warmup import Warmup
from tests.engine.mcmc.harness import finish, model_of


def correlated(rho, length=1000, seed=0):
    return lfilter([1], [1, -rho], np.random.default_rng(seed).normal(size=(4, length)))


SERIES = {
    "independent": correlated(0),
    "antithetic": correlated(-0.5),
    "sticky": correlated(0.95),
    "odd in length": correlated(0.3, 501),
    "long": correlated(0.99, 20_000),
    "skewed": np.exp(correlated(0.5)),
    "whole": correlated(0.6).round(),
    "one chain apart": correlated(0.5) + np.c_[[0, 0, 0, 2]],
    "one chain wider": correlated(0.5) * [[1], [1], [1], [3]],
    "far from zero": 1e9 + correlated(0.5),
}


@pytest.mark.parametrize("name", SERIES)
def test_diagnostics_agree_with_arviz(name):
    draws = SERIES[name]
    expected = [
        array_stats.rhat(draws),
        array_stats.ess(draws, method="bulk"),
        array_stats.ess(draws, method="tail", prob=(0.05, 0.95)),
        array_stats.mcse(draws, method="mean"),
    ]
    found = diagnose(np.array([draws, -draws]))[0]
    assert found[0] == pytest.approx(expected[0], abs=1e-4)
    assert found[1:] == pytest.approx(np.array(expected[1:]), rel=0.02)


def verdict(a, k=None, divergent=None):
    model = model_of("a ~ Normal(0, 1); k ~ Poisson(3); fixed = 2")
    draws = np.array([a, correlated(0, seed=1).round() if k is None else k, np.full(a.shape, 2.0)])
    return " ".join(
        problems(model, draws, np.zeros(a.shape, bool) if divergent is None else divergent, diagnose(draws))
    )


def test_sound_draws_pass_and_what_is_constant_by_design_raises_no_alarm():
    almost_sure = np.full((4, 1000), 3.0)
    assert verdict(correlated(0)) == verdict(correlated(0), almost_sure) == ""
    almost_sure[2, 17] = 4
    assert verdict(correlated(0), almost_sure) == ""


def test_stuck_chains_never_pass():
    one_stuck = correlated(0)
    one_stuck[1] = 0.0
    assert "stuck at one value of a" in verdict(one_stuck)
    assert "stuck at one value of a" in verdict(np.ones((4, 1000)))
    assert "disagree about k" in verdict(correlated(0), np.ones((4, 1000)) * [[3], [3], [3], [9]])


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_one_draw_that_is_not_finite_fails_the_run(value):
    draws = correlated(0)
    draws[0, 5] = value
    assert "draws of a are not finite" in verdict(draws)


def test_divergences_fail_the_run_and_point_to_where_they_lie():
    draws = correlated(0)
    assert "diverged, mostly at unusual values of a" in verdict(draws, divergent=draws < -3)


def test_separate_peaks_are_blamed_only_if_each_chain_has_settled():
    apart = np.c_[[0, 0, 0, 200]]
    assert "separate peaks" in verdict(correlated(0.5) + apart)
    assert "still drifting" in verdict(correlated(0.9999) + apart)


def test_a_model_that_is_not_identified_ends_and_names_the_flat_priors(monkeypatch):
    monkeypatch.setattr("engine.mcmc.run.WORK_BUDGET", 1e8)
    run = finish(model_of("a ~ Flat(); b ~ Flat(); y ~ Normal(a + b, 1)", y=[1.2, 0.7, 1.9]), draws=200)
    assert not run.converged
    assert "may not pin down a and b" in " ".join(run.problems)


def test_a_definition_that_is_not_always_a_number_is_named():
    run = finish(model_of("x ~ Normal(1, 1); root = sqrt(x); y ~ Normal(x, 1)", y=[1]))
    assert "draws of root are not finite" in run.problems[0]


@pytest.mark.parametrize("seed", [1, 2])
def test_an_unknown_that_runs_off_stays_finite_and_is_named(monkeypatch, seed):
    monkeypatch.setattr("engine.mcmc.run.WORK_BUDGET", 1e8)
    model = model_of("m ~ Flat(lower=0); k ~ LogNormal(0, 1); t ~ Weibull(k, m, censored=1)", t=np.arange(5, 45))
    run = finish(model, draws=200, seed=seed)
    assert np.isfinite(run.values).all()
    assert "m grow without limit" in run.problems[0]


def test_a_direction_with_no_gradient_still_gives_a_metric():
    draws = np.random.default_rng(0).normal(size=(50, 2))
    with np.errstate(all="ignore"):
        metric = fit_metric(3 * draws, -draws * [1 / 3, 0], np.arange(2))
    assert metric.scales == pytest.approx([3, 1])
    assert np.isfinite(metric.stretches).all()


def test_a_warm_up_that_went_wrong_is_begun_afresh(monkeypatch):
    made = []

    class WreckedAtFirst(Warmup):
        def run(self, acceptance, generator):
            made.append(self)
            yield from super().run(acceptance, generator)
            if self is made[0]:
                self.ensemble.set(step_size=1e6, most_halvings=0)

    monkeypatch.setattr("engine.mcmc.run.Warmup", WreckedAtFirst)
    run = finish(model_of("rate ~ Gamma(1, 1); y ~ Poisson(rate)", y=[0, 1]), method="nuts")
    assert run.converged and made[-1] is not made[0]
    assert run.draws("rate").mean() == pytest.approx(2 / 3, abs=0.05)
