"""Each rewrite leaves the density as it was, and does take place. The reference is the formula as written."""

import numpy as np
import pytest
from scipy import stats
from scipy.special import softmax

from engine.model.graph import evaluate
from engine.model.opcodes import Op
from engine.model.totals import TILE
from tests.engine.mcmc.harness import compiled, model_of, run_tape, slopes

ROWS = 300


def columns(rows=ROWS):
    rng = np.random.default_rng(0)
    x, z, g = rng.normal(size=rows), rng.normal(size=rows), np.arange(rows) % 4
    counts = {"k": rng.poisson(3, rows), "hit": rng.integers(2, size=rows), "flag": rng.integers(2, size=rows)}
    return {"x": x, "z": z, "g": g, "y": 1 + x + rng.normal(size=rows), "t": rng.gamma(2, 1, rows), **counts}


def as_written(model, given):
    sizes = [*(unknown.node.size for unknown in model.latents), *(line.rows for line in model.observations)]
    results = evaluate([line.log_density for line in model.lines], given)
    return sum(np.broadcast_to(result, size).sum() for result, size in zip(results, sizes, strict=True))


def assert_unchanged(model):
    posterior, on_tape = compiled(model)
    rng = np.random.default_rng(1)
    for block in posterior.blocks:
        for setting in (block.pooling.anchor, block.pooling.slope, block.pooling.curvature) if block.pooling else ():
            setting.data[:] = rng.uniform(0, 2, setting.size)
    point = rng.normal(0, 0.5, posterior.layout.coordinates)
    own_units = lambda at: np.concatenate([posterior.values(at)[u.node] for u in model.latents])  # noqa: E731
    expected = as_written(model, posterior.values(point)) + np.linalg.slogdet(slopes(own_units, point))[1]
    density, gradient = on_tape(point[None])
    assert density[0] == pytest.approx(expected, rel=1e-11, abs=1e-6)
    assert gradient[0] == pytest.approx(slopes(lambda at: on_tape(at[None])[0][0], point), rel=1e-5, abs=1e-4)
    assert posterior.positions(posterior.values(point)) == pytest.approx(point)
    return posterior.gradient_tape.instructions


PRIORS = "a ~ Normal(0, 1); b ~ Normal(1, 2); c ~ StudentT(3, 0, 1); s ~ HalfNormal(1); u[g] ~ Normal(a, s); "
WITHOUT_ROWS = {
    "sufficient statistics of counts": "k ~ Poisson(s)",
    "sufficient statistics with exposure": "k ~ Poisson(s * t)",
    "sufficient statistics of a gamma": "t ~ Gamma(s, exp(a))",
    "sufficient statistics by group": "k ~ Poisson(exp(u[g]) * t)",
    "one normal mean": "y ~ Normal(a, s)",
    "normal regression": "y ~ Normal(a + b * x - c * z / 3 + t, s)",
    "normal regression in steps": "line = a + b * x; y ~ Normal(2 * line + c * z, s)",
    "log-normal regression": "t ~ LogNormal(a + b * x, s)",
    "truncated normal": "t ~ Normal(a, s, lower=0)",
    "varying intercepts": "y ~ Normal(u[g] + b * x + c * z, s)",
    "varying slopes": "v[g] ~ Normal(b, 1); y ~ Normal(u[g] + v[g] * x + c * z, s)",
    "a spread for each group": "w[g] ~ HalfNormal(1); y ~ Normal(u[g], w[g])",
    "known weights": "y ~ Normal(a + b * x, s * t)",
    "a spread and a slope for each group": "w[g] ~ HalfNormal(1); y ~ Normal(a + u[g] * x + b * z, w[g] * t)",
    "a spread that is a sum": "y ~ Normal(a + b * x, s + flag)",
    "identical rows": "hit ~ Bernoulli(invlogit(a + b * flag + u[g]))",
    "a function of a group's value": "hit ~ Bernoulli(invlogit(u[g]))",
    "counts that repeat": "k ~ NegativeBinomial(exp(a), s)",
}


@pytest.mark.parametrize("name", WITHOUT_ROWS)
def test_sums_that_need_no_pass_over_the_rows(name):
    instructions = assert_unchanged(model_of(PRIORS + WITHOUT_ROWS[name], **columns()))
    assert instructions[instructions[:, 0] != Op.CLEAR, 1].max() < ROWS / 10


@pytest.mark.parametrize(
    ("line", "absent"),
    [
        ("hit ~ Bernoulli(invlogit(a + b * x + c * z))", [Op.INVLOGIT, Op.LOG, Op.MULTIPLY]),
        ("k ~ Poisson(t * exp(a + b * x + u[g]))", [Op.LOG]),
        ("k ~ Poisson(where(x < 0, s, exp(a)))", [Op.LOG]),
        ("y ~ Normal(a, sqrt(s + t))", []),
        ("y ~ StudentT(4, a + b * x, s)", [Op.DIVIDE]),
        ("t ~ Weibull(s, exp(a + b * x), censored=flag)", [Op.LOG, Op.WHERE]),
        ("y ~ Normal(a + b * x, s, censored=flag)", [Op.WHERE]),
        ("k ~ NegativeBinomial(exp(a + b * x), s)", [Op.LOG_RISING]),
        ("w ~ Beta(2, 2); y ~ w * Normal(a, s) + (1 - w) * Normal(b, 2)", [Op.LOG, Op.WHERE]),
    ],
)
def test_costly_operations_cancel_or_leave_the_rows(line, absent):
    instructions = assert_unchanged(model_of(PRIORS + line, **columns()))
    assert not set(absent) & set(instructions[instructions[:, 1] > ROWS / 4, 0])


@pytest.mark.parametrize(
    "line",
    [
        "hit ~ Bernoulli(invlogit(u[g] + b * x + c * z))",
        "y ~ StudentT(3 + s, u[g] * x + b * z, s)",
        "y ~ 0.5 * Normal(a, s) + 0.5 * Normal(b * x, 2)",
    ],
)
def test_long_sums_are_cut_into_tiles(line):
    instructions = assert_unchanged(model_of(PRIORS + line, **columns(3 * TILE + 11)))
    assert instructions[instructions[:, 0] != Op.CLEAR, 1].max() <= TILE


@pytest.mark.parametrize(
    "text",
    [
        "m ~ Beta(2, 2); n ~ Pareto(2, 1); p[g] ~ Beta(m * n, (1 - m) * n); hit ~ Bernoulli(p[g])",
        "m ~ Exponential(1); r[g] ~ Gamma(m, 2); k ~ Poisson(r[g])",
        "m ~ Normal(0, 1); s ~ LogNormal(m, 1); r[g] ~ LogNormal(m, s); k ~ Poisson(r[g])",
        "wild ~ Cauchy(1, 3); m ~ Flat(); y ~ Normal(m, 1)",
        "sd ~ Normal(0, 1); top ~ Pareto(1, 1); y ~ Normal(0, sd); t ~ Uniform(0, top)",
    ],
)
def test_changes_of_coordinates_carry_their_jacobian(text):
    assert_unchanged(model_of(text, **columns()))


def test_the_sum_of_squares_keeps_its_digits_when_columns_have_large_offsets():
    rng = np.random.default_rng(2)
    x = 1e9 + rng.integers(100, size=ROWS)
    noise = rng.integers(-8, 9, size=ROWS) / 8
    _, on_tape = compiled(model_of("a ~ Flat(); b ~ Flat(); y ~ Normal(a + b * x, 1)", x=x, y=2 * x + 5 + noise))
    assert on_tape(np.array([[5.0, 2.0]]))[0][0] == pytest.approx(stats.norm.logpdf(noise).sum(), abs=1e-3)


@pytest.mark.parametrize("test", ["x < cut", "x <= cut", "cut < x", "x >= cut + 1", "2 * cut > k"])
def test_a_change_point_gets_every_weight_from_one_pass(test):
    model = model_of(f"cut ~ Binomial(6, 0.4); r ~ Gamma(2, 1); k ~ Poisson(where({test}, r, 3.1))", **columns(40))
    posterior, _ = compiled(model)
    [update] = posterior.updates
    assert update.kind == "weighted"
    weights = run_update(posterior, update, [np.log(2.5), 0])[:7]
    assert softmax(weights) == pytest.approx(softmax(model.log_density({"cut": np.arange(7), "r": np.full(7, 2.5)})))


def test_members_of_a_whole_number_family_get_their_own_shares():
    model = model_of("on[g] ~ Bernoulli(0.3); y ~ Normal(on[g] * x, 2)", **columns(40))
    posterior, _ = compiled(model)
    [update] = posterior.updates
    gains = run_update(posterior, update, [1, 1, 1, 1])[:4] - run_update(posterior, update, [0, 0, 0, 0])[:4]
    densities = model.log_density(dict(zip(model.quantities, np.eye(4, 5), strict=True)))
    assert gains == pytest.approx(densities[:4] - densities[4])


def run_update(posterior, update, position):
    return run_tape(update.tape, posterior.layout, np.array(position, float))[update.tape.result :]
