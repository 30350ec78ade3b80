"""Models that trouble samplers, written the natural way. The answers come from closed forms or sums over grids."""

import numpy as np
import pytest
from scipy import stats
from scipy.special import betaln, gammaln, softmax

from tests.engine.mcmc.harness import assert_moments, finish, model_of


def reliable(text, method="auto", **columns):
    run = finish(model_of(text, **columns), method=method)
    assert run.converged, run.problems
    return run


def moments(values, log_weights):
    weights = softmax(log_weights)
    mean = (weights * values).sum()
    return mean, np.sqrt((weights * (values - mean) ** 2).sum())


@pytest.mark.parametrize("method", ["nuts", "metropolis"])
@pytest.mark.parametrize(("offset", "x_unit", "y_unit"), [(0, 1, 1), (1.7e9, 1e5, 1e-9), (2000, 1, 1e12)])
def test_a_regression_in_any_units(method, offset, x_unit, y_unit):
    rng = np.random.default_rng(0)
    z = rng.normal(size=50)
    x, y = offset + x_unit * z, y_unit * (3 + z + rng.normal(size=50))
    run = reliable("a ~ Flat(); b ~ Flat(); s ~ LogFlat(); y ~ Normal(a + b * x, s)", method, x=x, y=y)
    line = stats.linregress(x, y)
    assert_moments(run, "b", line.slope, line.stderr * np.sqrt(48 / 46))
    assert_moments(run, "a", line.intercept, line.intercept_stderr * np.sqrt(48 / 46))


@pytest.mark.parametrize("noise", [0.01, 1, 10])
def test_a_centred_hierarchy_with_thin_or_rich_data(noise):
    y = np.random.default_rng(1).normal(0, np.hypot(1, noise), 12)
    run = reliable(f"tau ~ HalfCauchy(2); u[row] ~ Normal(0, tau); y ~ Normal(u[row], {noise})", y=y)
    tau = np.linspace(0.0005, 60, 60_000)
    log_weights = stats.halfcauchy(0, 2).logpdf(tau) + stats.norm(0, np.hypot(tau, noise)).logpdf(y[:, None]).sum(0)
    assert_moments(run, "tau", *moments(tau, log_weights))


def test_a_beta_hierarchy_is_not_lured_to_huge_concentrations():
    rng = np.random.default_rng(2)
    y = rng.binomial(20, rng.beta(2, 12, 70))
    run = reliable(
        "m ~ Beta(1, 1); k ~ Pareto(1.5, 1); p[row] ~ Beta(m * k, (1 - m) * k); y ~ Binomial(20, p[row])", y=y
    )
    m, k = np.meshgrid(np.linspace(0.05, 0.3, 120), np.geomspace(1, 1e4, 120))
    a, b = m * k, (1 - m) * k
    log_weights = -1.5 * np.log(k) + sum(betaln(a + each, b + 20 - each) - betaln(a, b) for each in y)
    assert_moments(run, "m", *moments(m, log_weights))


def test_measurement_error_does_not_trap_the_chains_in_a_spike():
    rng = np.random.default_rng(3)
    true = rng.normal(size=100)
    x, y = rng.normal(true, 0.3), rng.normal(true, 0.5)
    text = "b ~ Flat(); s ~ Flat(lower=0); t[row] ~ Normal(0, 1); x ~ Normal(t[row], 0.3); y ~ Normal(b * t[row], s)"
    run = reliable(text, x=x, y=y)
    b, s = np.meshgrid(np.linspace(0.5, 1.5, 100), np.linspace(0.005, 1, 100))
    given_x = stats.norm(b[..., None] * x / 1.09, np.sqrt(s**2 + b**2 * 0.09 / 1.09)[..., None])
    assert_moments(run, "s", *moments(s, given_x.logpdf(y).sum(axis=-1)))


def test_a_mixture_of_four_finds_all_its_clusters():
    rng, centres = np.random.default_rng(4), [-6, 0, 5, 14]
    y = np.concatenate(
        [rng.normal(centre, 0.6, size) for centre, size in zip(centres, [100, 50, 100, 30], strict=True)]
    )
    lines = ["m0 ~ Normal(0, 15)", *(f"m{j} ~ Normal(0, 15, lower=m{j - 1})" for j in range(1, 4))]
    lines += [f"s{j} ~ LogNormal(0, 1); w{j} ~ Gamma(2, 1)" for j in range(4)]
    run = reliable("; ".join(lines) + "; y ~ " + " + ".join(f"w{j} * Normal(m{j}, s{j})" for j in range(4)), y=y)
    assert [run.draws(f"m{j}").mean() for j in range(4)] == pytest.approx(centres, abs=0.3)


def test_a_change_point_agrees_with_enumeration():
    y = np.random.default_rng(5).poisson(np.where(np.arange(60) < 35, 18, 24))
    text = (
        "a ~ Exponential(0.05); b ~ Exponential(0.05); at ~ DiscreteUniform(1, 59); y ~ Poisson(where(row <= at, a, b))"
    )
    run, at, early = reliable(text, y=y), np.arange(1, 60), np.cumsum(y)[:-1]
    sides = ((early, at), (y.sum() - early, 60 - at))
    expected = softmax(sum(gammaln(total + 1) - (total + 1) * np.log(days + 0.05) for total, days in sides))
    assert (run.draws("at").reshape(-1, 1) == at).mean(axis=0) == pytest.approx(expected, abs=0.03)
    assert run.method == "NUTS with a Gibbs step for at"


@pytest.mark.parametrize("top", [1000, 1_000_000])
def test_a_whole_number_bounded_by_its_data(top):
    run = reliable(f"n ~ DiscreteUniform(1, {top}); y ~ DiscreteUniform(1, n)", y=[10, 256, 202, 97, 5, 80, 33, 150])
    n = np.arange(256, top + 1)
    assert run.draws("n").min() == 256
    assert np.median(run.draws("n")) == pytest.approx(n[np.cumsum(softmax(-8 * np.log(n))) >= 0.5][0], abs=3)


def test_a_bound_that_only_the_data_imply():
    run = reliable("top ~ LogFlat(); y ~ Uniform(0, top)", y=np.linspace(1, 7, 12))
    assert_moments(run, "top", stats.pareto(12, scale=7).mean(), stats.pareto(12, scale=7).std())


@pytest.mark.parametrize("method", ["auto", "nuts"])
def test_a_model_with_no_data_gives_its_prior_even_in_a_funnel_or_with_heavy_tails(method):
    run = reliable("v ~ Normal(0, 3); x ~ Normal(0, exp(v / 2)); wild ~ Cauchy(5, 2); k ~ Poisson(1000)", method)
    assert_moments(run, "v", 0, 3)
    assert_moments(run, "k", 1000, 1000**0.5)
    assert np.quantile(run.draws("wild"), [0.25, 0.75]) == pytest.approx([3, 7], abs=0.5)


def test_a_sharp_forecast_does_not_hold_its_cause_still():
    run = reliable("future ~ Binomial(1000000, p); lost = 1000000 - future; p ~ Beta(1, 1); y ~ Binomial(10, p)", y=[3])
    assert run.count == 1000
    assert_moments(run, "future", *np.array(stats.betabinom(10**6, 4, 8).stats()) ** [1, 0.5])
    assert_moments(run, "lost", 2e6 / 3, stats.betabinom(10**6, 4, 8).std())
    assert abs(run.warmup("future") / 1e6 - run.warmup("p")).max() < 0.01


def test_an_unknown_that_rules_out_values_of_its_cause_stays_in_the_chain():
    run = reliable("s ~ Normal(0, 1); x ~ Normal(0, s)")
    assert_moments(run, "s", stats.halfnorm.mean(), stats.halfnorm.std())


def test_the_vaguest_priors_can_be_looked_at_alone():
    run = reliable("precision ~ Gamma(0.001, 0.001)")
    assert (run.values < 1e-100).mean() == pytest.approx(stats.gamma(0.001, scale=1000).cdf(1e-100), abs=0.03)


def test_a_root_bounds_its_argument_unless_it_can_be_switched_off():
    run = reliable("v ~ Normal(0, 1); y ~ Normal(sqrt(v), 1e6)", y=[0])
    assert_moments(run, "v", stats.halfnorm.mean(), stats.halfnorm.std())
    for mean in ("where(v > 0, sqrt(v), 0)", "(v > 0) * sqrt(v)"):
        model = model_of(f"v ~ Normal(0, 1); y ~ Normal({mean}, 1)", y=[0])
        assert model.log_density({"v": -1}) == pytest.approx(stats.norm.logpdf([0, -1]).sum())


def test_whole_numbers_may_be_certain_for_some_labels():
    run = reliable("on[row] ~ Bernoulli(chance); y ~ Normal(on[row], 1)", chance=[0, 1, 0.5], y=[0.5] * 3)
    assert run.values.mean(axis=(1, 2)) == pytest.approx([0, 1, 0.5], abs=0.04)


def test_dirichlet_shares_update_by_adding_the_counts():
    text = "share[kind] ~ Dirichlet(start); n ~ Poisson(100 * share[kind])"
    run = reliable(text, kind=["a", "b", "c"], start=[0.5, 2, 4], n=[0, 30, 70])
    for label, count in zip("abc", [0.5, 32, 74], strict=True):
        assert_moments(
            run, f"share[{label}]", stats.beta(count, 106.5 - count).mean(), stats.beta(count, 106.5 - count).std()
        )
