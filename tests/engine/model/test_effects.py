"""Joint effects are a change of coordinates: the same posterior, with a right Jacobian and gradient, and rounder."""

import numpy as np
import pytest
from scipy import stats
from scipy.special import softmax

from engine.mcmc.chain import Chain
from engine.mcmc.compiling import load_kernels
from engine.mcmc.pooling import fit_effects
from engine.model.posterior import TargetDensity
from tests.engine.mcmc.harness import assert_moments, finish, model_of, slopes

RNG = np.random.default_rng(0)
G, H = np.divmod(np.arange(60), 4)
TABLE = {"g": G, "h": H, "x": RNG.normal(size=60), "y": RNG.normal(size=60), "k": RNG.poisson(2, 60)}
SPREADS = "s ~ LogNormal(0, 0.5); t ~ LogNormal(0, 0.5); m ~ Normal(0, 2); "
MODELS = {
    "crossed": "a[g] ~ Normal(m, s); b[h] ~ Normal(0, t); y ~ Normal(a[g] + b[h], 1)",
    "scaled by hand": "a[g] ~ Normal(0, 1); b[h] ~ Normal(0, 1); y ~ Normal(m + s * a[g] + t * b[h] * x, 1)",
    "a curve": "u ~ Normal(0, 1); v ~ Normal(0, 1); y ~ Normal(m + s * (u * x + t^2 * v * x^2), 1)",
    "bounds": "p ~ Beta(2, 2); a[g] ~ LogNormal(m, s); b[h] ~ StudentT(5, 0, t); k ~ Poisson(p * a[g] * exp(b[h]))",
    "spreads by group": "w[h] ~ LogNormal(0, t); a[row] ~ Normal(0, s * w[h]); y ~ Normal(m + a[row], 1)",
    "one left out": "a[g] ~ Normal(m, s); b[h] ~ Gamma(t, 1); k ~ Poisson(exp(a[g]) * b[h])",
}


def joined(name):
    model, rng = model_of(SPREADS + MODELS[name], **TABLE), np.random.default_rng(1)
    posterior = TargetDensity(model).with_joint_effects(1e6)
    chain = Chain(load_kernels(), posterior, np.zeros(1, np.int64))
    typical = TargetDensity(model).values(rng.normal(0, 0.4, (32, posterior.layout.dimension)))
    fit_effects(posterior, chain, typical, rng)
    return posterior, chain, posterior.positions(typical)


@pytest.mark.parametrize("name", MODELS)
def test_the_density_is_that_of_the_model_times_the_jacobian(name):
    posterior, chain, points = joined(name)
    model = posterior.model

    def values(point):
        given = posterior.values(point)
        return np.concatenate([given[unknown.node] for unknown in model.latents])

    for point in points[:2]:
        expected = model.log_density(model.named(posterior.values(point))) + np.linalg.slogdet(slopes(values, point))[1]
        density, gradient = chain.evaluate(point)
        assert density == pytest.approx(expected, abs=1e-4)
        assert gradient == pytest.approx(slopes(chain.heights, point), rel=1e-5, abs=1e-5)
    assert posterior.positions(posterior.values(points)) == pytest.approx(points, abs=1e-8)


@pytest.mark.parametrize("name", ["crossed", "scaled by hand", "a curve"])
def test_with_normal_data_the_scores_are_standard_normal_whatever_the_spreads(name):
    posterior, chain, points = joined(name)
    places = posterior.effect_places
    points[:, places] = np.random.default_rng(2).normal(size=(len(points), len(places)))
    assert len(places) == posterior.layout.dimension - 2
    assert chain.evaluate(points)[1][:, places] == pytest.approx(-points[:, places], abs=0.3)


def test_nothing_is_joined_without_a_spread_or_beyond_what_is_affordable():
    assert (
        TargetDensity(model_of("a ~ Flat(); b ~ Flat(); y ~ Normal(a + b * x, 1)", **TABLE)).with_joint_effects(1e6)
        is None
    )
    assert TargetDensity(model_of(SPREADS + MODELS["crossed"], **TABLE)).with_joint_effects(10) is None


@pytest.mark.parametrize(("offset", "unit"), [(0, 1), (1e6, 1e-3), (0, 1e9)])
def test_small_crossed_groups_agree_with_their_integral_in_any_units(offset, unit):
    rng, (g, h) = np.random.default_rng(3), np.divmod(np.arange(20), 4)
    y = rng.normal(0, 0.3, 5)[g] + rng.normal(0, 2, 4)[h] + rng.normal(0, 0.3, 20)
    text = (
        f"m ~ Normal({offset}, {10 * unit}); s ~ HalfNormal({3 * unit}); t ~ HalfNormal({3 * unit}); "
        f"a[g] ~ Normal(m, s); b[h] ~ Normal(0, t); y ~ Normal(a[g] + b[h], {0.3 * unit})"
    )
    run = finish(model_of(text, g=g, h=h, y=offset + unit * y))
    assert (run.converged, run.count) == (True, 1000)
    s, t = (each.ravel() for each in np.meshgrid(np.linspace(0.01, 3, 100), np.linspace(0.1, 12, 60)))
    covariance = (
        100 + 0.09 * np.eye(20) + np.multiply.outer(s**2, g[:, None] == g) + np.multiply.outer(t**2, h[:, None] == h)
    )
    fit = np.linalg.slogdet(covariance)[1] + np.linalg.solve(covariance, y) @ y
    weights = softmax(stats.norm(0, 3).logpdf([s, t]).sum(axis=0) - fit / 2)
    assert_moments(run, "t", unit * weights @ t, unit * np.sqrt(np.cov(t, aweights=weights, ddof=0)))
