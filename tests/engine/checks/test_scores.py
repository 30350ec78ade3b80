"""Leave-one-out scores, the evidence and power-scaling, against closed forms and arviz-stats."""

import gc
import math
import tracemalloc
import weakref
from dataclasses import replace

import numpy as np
import pytest
from arviz_stats.base import array_stats
from scipy import integrate, special, stats

from engine.checks import power_scaling
from engine.checks.bridge import bridge, evidence
from engine.checks.leave_one_out import leave_one_out, left_out
from engine.checks.pareto import smoothed_weights
from engine.checks.remembered import check
from engine.checks.work import Resumable, finish
from tests.engine.mcmc import harness
from tests.engine.mcmc.harness import model_of

pytestmark = pytest.mark.usefixtures("kernels")
Y = np.random.default_rng(3).normal(1, 1, 30).round(2)
COUNTS = np.array([2, 3, 1, 4, 2, 3, 7, 5, 8, 6, 9, 5])


def scored(score, text, **columns):
    model = model_of(text, **{name: np.asarray(values).tolist() for name, values in columns.items()})
    return finish(score(model, harness.finish(model)))


def assert_evidence(text, exact, **columns):
    found = scored(evidence, text, **columns)
    assert found.error < 0.05
    assert abs(found.log - exact) < 4 * found.error + 1e-9


def poisson_evidence(counts, rate):
    """Under an Exponential(rate) prior."""
    total = counts.sum()
    kernel = math.log(rate) + special.gammaln(total + 1) - (total + 1) * math.log(rate + len(counts))
    return kernel - special.gammaln(counts + 1).sum()


@pytest.mark.parametrize("spread", [0.3, 1.5, 4])
def test_smoothed_weights_and_scores_are_those_of_arviz(spread):
    logs = np.random.default_rng(1).normal(0, spread, (4000, 5))
    expected, expected_k = array_stats.psislw(logs.T.copy())  # it negates its input
    scores, k = left_out(logs)
    assert k == pytest.approx(expected_k, abs=1e-6)
    assert scores == pytest.approx(special.logsumexp(expected + logs.T, axis=1), abs=1e-6)
    assert smoothed_weights(-logs[:, 0])[0] == pytest.approx(np.exp(expected[0]), rel=1e-6)


def test_tied_weights_are_sound_unless_a_few_dominate():
    logs = np.zeros((4000, 3))
    logs[:100, 1], logs[0, 2] = -1, -30
    scores, k = left_out(logs)
    assert scores == pytest.approx(-np.log(np.exp(-logs).mean(axis=0)))
    assert list(k > 0.7) == [False, False, True]


def test_each_rows_score_is_its_density_given_the_other_rows():
    found = scored(leave_one_out, "m ~ Normal(0, 2); y ~ Normal(m, 1)", y=Y)
    precision = 1 / 4 + len(Y) - 1
    exact = stats.norm.logpdf(Y, (Y.sum() - Y) / precision, math.sqrt(1 + 1 / precision))
    assert found.scores == pytest.approx(exact, abs=0.04)
    assert found.total.error == pytest.approx(exact.std(ddof=1) * math.sqrt(len(Y)), rel=0.03)
    assert not len(found.doubtful)


def test_a_row_that_decides_the_fit_fails_the_pareto_check():
    found = scored(leave_one_out, "b ~ Normal(0, 9); y ~ Normal(b * x, 1)", x=[*Y[::-1], 90], y=[*Y, -60])
    assert list(found.doubtful) == [30]


def test_a_long_table_is_scored_as_exactly_and_its_deciding_row_is_still_found():
    rng = np.random.default_rng(0)
    x = np.append(rng.normal(size=5999), 3000)
    y = rng.normal(0.5 * x) - 200 * (x == 3000)
    found = scored(leave_one_out, "b ~ Flat(); y ~ Normal(b * x, 1)", x=x, y=y)
    precision = x @ x - x**2
    exact = stats.norm.logpdf(y, x * (x @ y - x * y) / precision, np.sqrt(1 + x**2 / precision))
    assert found.scores[:-1] == pytest.approx(exact[:-1], abs=1e-3)
    assert list(found.doubtful) == [5999]


def test_leaving_out_holds_a_few_rows_at_a_time():
    model = model_of("m ~ Normal(0, 2); y ~ Normal(m, 1)", y=np.random.default_rng(0).normal(size=5000).tolist())
    run = harness.finish(model)
    tracemalloc.start()
    finish(leave_one_out(model, run))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5000 * 4000 * 8 / 5


def test_evidence_of_a_poisson_rate():
    assert_evidence("r ~ Exponential(0.2); y ~ Poisson(r)", poisson_evidence(COUNTS, 0.2), y=COUNTS)


def test_evidence_of_a_regression_far_from_zero():
    x = 2000 + np.arange(30.0)
    exact = stats.multivariate_normal.logpdf(Y, cov=np.eye(30) + 100**2 + np.outer(x, x) * 0.1**2)
    assert_evidence("a ~ Normal(0, 100); b ~ Normal(0, 0.1); y ~ Normal(a + b * x, 1)", exact, x=x, y=Y)


@pytest.mark.parametrize("groups", [6, 120])
def test_evidence_of_a_hierarchy(groups):
    y = np.random.default_rng(2).normal(0, 1.4, groups)

    def log_joint(tau):
        covariance = np.eye(groups) * (1 + tau**2) + 4
        return stats.halfnorm.logpdf(tau) + stats.multivariate_normal.logpdf(y, cov=covariance)

    taus = np.linspace(0, 5, 101)
    exact = math.log(integrate.simpson(np.exp([log_joint(tau) for tau in taus]), x=taus))
    text = "m ~ Normal(0, 2); tau ~ HalfNormal(1); a[row] ~ Normal(m, tau); y ~ Normal(a[row], 1)"
    assert_evidence(text, exact, y=y)


@pytest.mark.parametrize("prior", ["DiscreteUniform(1, 11)", "Uniform(1, 12)"])
def test_evidence_with_a_switch_that_is_whole_or_a_threshold(prior):
    splits = [poisson_evidence(COUNTS[:at], 0.2) + poisson_evidence(COUNTS[at:], 0.2) for at in range(1, 12)]
    text = f"a ~ Exponential(0.2); b ~ Exponential(0.2); s ~ {prior}; y ~ Poisson(where(row <= s, a, b))"
    assert_evidence(text, special.logsumexp(splits) - math.log(11), y=COUNTS)


def test_evidence_where_the_only_unknown_is_a_wide_whole_number():
    seen, sizes = np.array([400, 380, 420]), np.arange(1, 100_001)
    exact = special.logsumexp(stats.binom.logpmf(seen[:, None], sizes, 0.01).sum(axis=0)) - math.log(len(sizes))
    assert_evidence("n ~ DiscreteUniform(1, 100000); y ~ Binomial(n, 0.01)", exact, y=seen)


def test_a_normal_prior_on_an_sd_has_the_evidence_of_a_half_normal():
    exact = integrate.quad(lambda s: stats.halfnorm.pdf(s, 0, 2) * stats.norm.pdf(Y, 1, s).prod() * 1e18, 0.1, 6)[0]
    assert_evidence("s ~ Normal(0, 2); y ~ Normal(1, s)", math.log(exact / 1e18), y=Y)


def test_a_bound_that_the_data_imply_is_not_taken_from_the_prior():
    exact = math.log(integrate.quad(lambda top: top**-2 / 10, 6, 10)[0])
    assert_evidence("top ~ Uniform(0, 10); y ~ Uniform(0, top)", exact, y=[6.0, 2.5])


def test_the_stated_error_of_a_bridge_is_its_real_scatter():
    def log_ratio(x):
        return stats.norm.logpdf(x) + 7 - stats.norm.logpdf(x, 0.8, 1.5)

    generator = np.random.default_rng(5)
    found = np.array(
        [
            bridge(log_ratio(generator.normal(size=(4, 100)).repeat(3, 1)), log_ratio(generator.normal(0.8, 1.5, 900)))
            for _ in range(150)
        ]
    )
    assert found[:, 0].mean() == pytest.approx(7, abs=0.01)
    assert found[:, 0].std() == pytest.approx(found[:, 1].mean(), rel=0.25)


def test_reweighted_draws_give_the_posterior_under_the_scaled_prior():
    model = model_of("m ~ Normal(0, 0.4); y ~ Normal(m, 1)", y=Y.tolist())
    run = harness.finish(model, draws=2000)
    found = finish(power_scaling.terms(model, run))
    draws, scaled = run.draws("m").flat[found.places], power_scaling.scaled(found.priors["m"])
    for power, weights in ((1 / scaled.power, scaled.weaker), (scaled.power, scaled.stronger)):
        assert weights @ draws == pytest.approx(Y.sum() / (30 + power / 0.16), abs=0.015)
    nudge = power_scaling.nudged(found.priors["m"])
    weights = (each.reshape(4, -1) for each in (nudge.weaker, nudge.stronger))
    expected = array_stats.power_scale_sense(draws.reshape(4, -1), *weights, 1 / nudge.power, nudge.power)
    assert power_scaling.sensitivities(draws, [nudge]) == pytest.approx([float(expected)], rel=1e-4)


def test_only_stated_priors_are_scaled():
    text = "m ~ Flat(); t ~ HalfNormal(1); a[row] ~ Normal(m, t); z[row] ~ Normal(0, 1); y ~ Normal(a[row] + z[row], 1)"
    assert power_scaling.stated_priors(model_of(text, y=Y.tolist())) == ["t"]


def test_work_goes_on_where_it_left_off():
    taken = []

    def steps():
        for step in range(4):
            taken.append(step)
            yield step / 4
        return "done"

    work = Resumable(steps())
    assert [next(work.steps()), next(work.steps())] == [0, 0.25]
    assert (work.result, work.result, taken) == ("done", "done", [0, 1, 2, 3])


def test_a_check_is_kept_only_as_long_as_its_run():
    model = model_of("m ~ Normal(0, 2); y ~ Normal(m, 1)", y=Y.tolist())
    run = replace(harness.finish(model))
    assert finish(check(leave_one_out, model, run)) is finish(check(leave_one_out, model, run))
    next(check(evidence, model, run))
    gone = weakref.ref(run)
    del run
    gc.collect()
    assert gone() is None
