"""Every distribution against scipy: plain, truncated, censored and mixed, in numpy and on a tape."""

import numpy as np
import pytest
from scipy import integrate, special, stats

from engine.checks import work
from engine.checks.bridge import evidence
from engine.model.signatures import USAGES
from tests.engine.mcmc.harness import compiled, finish, model_of, slopes

CUTS = np.array([-1.5, -0.5, 0.2, 1.0, 2.5])


def choice(chances):
    return stats.rv_discrete(values=(np.arange(1, len(chances) + 1), chances))


# The parameters, and scipy's distribution. Those written as floats become unknowns.
CASES = {
    "Normal": ((1.5, 2.0), stats.norm(1.5, 2)),
    "StudentT": ((3.5, 1.0, 2.0), stats.t(3.5, 1, 2)),
    "Cauchy": ((1.0, 2.0), stats.cauchy(1, 2)),
    "Laplace": ((1.0, 2.0), stats.laplace(1, 2)),
    "LogNormal": ((0.5, 0.8), stats.lognorm(0.8, scale=np.exp(0.5))),
    "HalfNormal": ((2.0,), stats.halfnorm(0, 2)),
    "HalfCauchy": ((2.0,), stats.halfcauchy(0, 2)),
    "Exponential": ((0.4,), stats.expon(0, 2.5)),
    "Gamma": ((2.5, 0.5), stats.gamma(2.5, scale=2)),
    "InverseGamma": ((2.5, 3.0), stats.invgamma(2.5, scale=3)),
    "Weibull": ((1.7, 3.0), stats.weibull_min(1.7, scale=3)),
    "Pareto": ((2.5, 3.0), stats.pareto(2.5, scale=3)),
    "Beta": ((2.5, 4.0), stats.beta(2.5, 4)),
    "Uniform": ((-1.0, 4.0), stats.uniform(-1, 5)),
    "Bernoulli": ((0.3,), stats.bernoulli(0.3)),
    "Binomial": ((20, 0.3), stats.binom(20, 0.3)),
    "BetaBinomial": ((20, 2.5, 4.0), stats.betabinom(20, 2.5, 4)),
    "Poisson": ((7.5,), stats.poisson(7.5)),
    "NegativeBinomial": ((7.5, 2.5), stats.nbinom(2.5, 0.25)),
    "DiscreteUniform": ((-3, 12), stats.randint(-3, 13)),
    "Categorical": ((2.0, 0.5, 1.0, 3.0, 1.5, 2.0), choice([0.2, 0.05, 0.1, 0.3, 0.15, 0.2])),
    "Ordinal": ((0.4, -1.5, -0.5, 0.2, 1.0, 2.5), choice(-np.diff([1, *special.expit(0.4 - CUTS), 0]))),
}


def discrete(frozen):
    return hasattr(frozen, "pmf")


def log_density(frozen, x):
    return frozen.logpmf(x) if discrete(frozen) else frozen.logpdf(x)


def assert_likelihood(name, options, expected, **columns):
    parameters = CASES[name][0]
    values = {"spare": 0.0} | {f"p{j}": p for j, p in enumerate(parameters) if isinstance(p, float)}
    written = [f"p{j}" if isinstance(p, float) else str(p) for j, p in enumerate(parameters)]
    priors = "".join(f"{unknown} ~ Flat(); " for unknown in values)
    model = model_of(f"{priors}y ~ {name}({', '.join([*written, *options])})", **columns)
    [(_, rows)] = model.row_log_likelihoods(values)
    assert rows == pytest.approx(expected, rel=1e-9, abs=1e-12)
    assert_tape(model, values, expected.sum())


def assert_tape(model, values, expected):
    posterior, evaluate = compiled(model)
    point = posterior.positions(model.given(values))
    own_units = lambda at: np.concatenate([posterior.values(at)[u.node] for u in model.latents])  # noqa: E731
    density, gradient = evaluate(point[None])
    assert density[0] - np.linalg.slogdet(slopes(own_units, point))[1] == pytest.approx(expected, abs=1e-7)
    assert gradient[0] == pytest.approx(slopes(lambda at: evaluate(at[None])[0][0], point), rel=1e-4, abs=1e-5)


def test_no_distribution_is_left_out():
    assert {*CASES, "Flat", "LogFlat"} == set(USAGES) - {"Exactly", "Correlated", "GaussianProcess"}


@pytest.mark.parametrize("name", CASES)
def test_densities_agree_with_scipy(name):
    frozen = CASES[name][1]
    y = frozen.ppf(np.linspace(0.01, 0.99, 12))
    assert_likelihood(name, [], log_density(frozen, y), y=y)


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize("shares", [(0.3, None), (None, 0.8), (0.1, 0.4), (0.7, 0.9)])
def test_truncation_renormalises(name, shares):
    frozen = CASES[name][1]
    low, high = (None if share is None else float(frozen.ppf(share)) for share in shares)
    y = frozen.ppf(np.linspace((shares[0] or 0) + 0.01, (shares[1] or 1) - 0.01, 5))
    kept = (1 if high is None else frozen.cdf(high)) - (0 if low is None else frozen.cdf(low - discrete(frozen)))
    options = [f"{key}={end!r}" for key, end in (("lower", low), ("upper", high)) if end is not None]
    assert_likelihood(name, options, log_density(frozen, y) - np.log(kept), y=y)


@pytest.mark.parametrize("name", CASES)
def test_a_censored_row_counts_the_probability_above_it(name):
    frozen = CASES[name][1]
    y, hidden = frozen.ppf(np.linspace(0.05, 0.65, 6)), np.array([1, 0, 0, 1, 0, 1])
    expected = np.where(hidden, frozen.logsf(y), log_density(frozen, y))
    assert_likelihood(name, ["censored=hidden"], expected, y=y, hidden=hidden)


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize("truncated", [False, True])
def test_a_row_censored_from_below_counts_the_probability_under_it(name, truncated):
    frozen = CASES[name][1]
    y, hidden = frozen.ppf(np.linspace(0.75, 0.95, 6)), np.array([1, 0, 0, 1, 0, 1])
    lower = float(frozen.ppf(0.25))
    cut = frozen.cdf(lower - discrete(frozen)) if truncated else 0.0
    expected = np.where(hidden, np.log(frozen.cdf(y - discrete(frozen)) - cut), log_density(frozen, y))
    options = ["censored_below=hidden", *([f"lower={lower!r}"] if truncated else [])]
    assert_likelihood(name, options, expected - np.log1p(-cut), y=y, hidden=hidden)


def test_rows_may_be_censored_on_either_side():
    model = model_of("m ~ Flat(); y ~ Normal(m, 2, censored=y >= 5, censored_below=y <= 0)", y=[0, 1.5, 5, 0])
    normal = stats.norm(1, 2)
    assert_tape(model, {"m": 1.0}, 2 * normal.logcdf(0) + normal.logpdf(1.5) + normal.logsf(5))


@pytest.mark.parametrize("name", ["NegativeBinomial", "Gamma", "Exponential", "Normal"])
def test_an_atom_adds_to_whole_numbers_and_replaces_a_density(name):
    parameters, frozen = CASES[name]
    y = np.array([0, 3, 0, 1, 8.0])
    model = model_of(f"w ~ Uniform(0, 1); y ~ w * Exactly(0) + (1 - w) * {name}({str(list(parameters))[1:-1]})", y=y)
    at_zero = 0.3 + 0.7 * (frozen.pmf(0) if discrete(frozen) else 0)
    expected = np.where(y == 0, np.log(at_zero), np.log(0.7) + log_density(frozen, y))
    [(_, rows)] = model.row_log_likelihoods({"w": 0.3})
    assert rows == pytest.approx(expected)
    assert_tape(model, {"w": 0.3}, expected.sum())
    simulated = model.simulate("y", {"w": np.full(2000, 0.3)}, np.random.default_rng(1))
    assert (simulated == 0).mean() == pytest.approx(at_zero, abs=0.02)


@pytest.mark.parametrize("name", [name for name, (_, frozen) in CASES.items() if not discrete(frozen)])
def test_priors_include_their_jacobian(name):
    parameters, frozen = CASES[name]
    x = frozen.ppf(0.7)
    assert_tape(model_of(f"x ~ {name}({', '.join(map(str, parameters))})"), {"x": x}, frozen.logpdf(x))


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize("lower", [None, 0.8])
def test_simulated_values_follow_the_distribution(name, lower):
    parameters, frozen = CASES[name]
    bound = [f"lower={frozen.ppf(lower)}"] if lower else []
    model = model_of(f"x ~ {name}({', '.join([*map(str, parameters), *bound])})")
    x = model.prior_draws(4000, np.random.default_rng(1))["x"]
    cut = frozen.cdf(frozen.ppf(lower) - discrete(frozen)) if lower else 0.0
    points = frozen.ppf(np.linspace(cut + 0.01, 0.99, 9))
    assert (x[:, None] <= points).mean(axis=0) == pytest.approx((frozen.cdf(points) - cut) / (1 - cut), abs=0.03)


def test_flat_priors_are_proper_only_between_bounds():
    assert model_of("x ~ LogFlat()").log_density({"x": 4}) == pytest.approx(-np.log(4))
    assert not model_of("x ~ Flat(lower=0)").proper
    for text in ("x ~ Flat(lower=2, upper=9)", "x ~ LogFlat(lower=2, upper=9)"):
        model = model_of(text)
        assert model.proper
        assert integrate.quad(lambda x: np.exp(model.log_density({"x": x})), 2, 9)[0] == pytest.approx(1)  # noqa: B023


def test_a_mixture_adds_its_weighted_parts_each_within_its_own_range():
    y = np.array([-1.0, 0.2, 3.0])
    model = model_of("w ~ Uniform(0, 1); y ~ w * Normal(0, 2) + (1 - w) * Exponential(0.5)", y=y)
    expected = np.log(0.3 * stats.norm(0, 2).pdf(y) + 0.7 * stats.expon(0, 2).pdf(y)).sum()
    assert model.log_density({"w": 0.3}) == pytest.approx(expected)
    assert_tape(model, {"w": 0.3}, expected)


def test_bounds_may_hold_unknowns():
    model = model_of("a ~ Normal(0, 1); b ~ Normal(1, 2, lower=a, upper=a + 3)")
    expected = stats.norm.logpdf(0.4) + stats.truncnorm(-0.3, 1.2, 1, 2).logpdf(1.1)
    assert_tape(model, {"a": 0.4, "b": 1.1}, expected)
    assert model.log_density({"a": 0.4, "b": 0.3}) == -np.inf


def test_truncation_far_in_a_tail_keeps_its_digits():
    model = model_of("m ~ Flat(); y ~ Normal(m, 1, lower=50, upper=51)", y=[50.01])
    assert_tape(model, {"m": 0.0}, stats.truncnorm(50, 51).logpdf(50.01))


def test_cuts_with_one_prior_are_drawn_in_order_and_their_evidence_allows_for_that():
    model = model_of("a ~ Normal(0, 2); b ~ Normal(0, 2); c ~ Normal(0, 2); y ~ Ordinal(0, a, b, c)", y=[1])
    lowest = lambda x: 3 * stats.norm(0, 2).pdf(x) * stats.norm(0, 2).sf(x) ** 2  # noqa: E731
    chance = integrate.quad(lambda x: lowest(x) * special.expit(x), -30, 30)[0]
    generator = np.random.default_rng(1)
    simulated = model.simulate("y", model.prior_draws(8000, generator), generator)
    assert not np.isnan(simulated).any() and (simulated == 1).mean() == pytest.approx(chance, abs=0.02)
    assert work.finish(evidence(model, finish(model))).log == pytest.approx(np.log(chance), abs=0.03)
