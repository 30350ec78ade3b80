"""Simulation-based calibration (Talts and others 2018).

Draw the unknowns from their priors and data from them, in numpy. Each true value's rank among the posterior draws is
then uniform if the sampler is right. So is the rank of the log density, which catches faults of dependence.
"""

from unittest.mock import patch

import numpy as np
from scipy import stats
from scipy.special import expit

from engine.model.coordinates import Interval
from engine.model.graph import ZERO
from tests.engine.mcmc.harness import finish, model_of

KEPT = 99


def bounded(rng):
    text = "s ~ LogNormal(0, 1); p ~ Beta(2, 3); m ~ Normal(0, 2, lower=p); y ~ Normal(m, s); k ~ Binomial(2, p)"
    s, p = rng.lognormal(), rng.beta(2, 3)
    m = stats.truncnorm.rvs(p / 2, np.inf, 0, 2, random_state=rng)
    return text, {"s": s, "p": p, "m": m}, {"y": rng.normal(m, s, 5), "k": rng.binomial(2, p, 5)}


def spread(rng):
    s = rng.lognormal()
    return "s ~ LogNormal(0, 1); y ~ Normal(0, s)", {"s": s}, {"y": rng.normal(0, s, 1)}


def hierarchy(rng):
    text = "mu ~ Normal(0, 1); tau ~ HalfNormal(1); a[g] ~ Normal(mu, tau); y ~ Normal(a[g], 1)"
    mu, tau, g = rng.normal(), abs(rng.normal()), np.repeat(range(4), [1, 2, 5, 20])
    a = rng.normal(mu, tau, 4)
    return text, {"mu": mu, "tau": tau} | {f"a[{j}]": a[j] for j in range(4)}, {"g": g, "y": rng.normal(a[g])}


def logistic(rng):
    """Nearly normal, so that the integrator swings."""
    text = "a ~ Normal(0, 1); b ~ Normal(0, 0.5); y ~ Bernoulli(invlogit(a + b * x))"
    a, b, x = rng.normal(), rng.normal(0, 0.5), rng.normal(1, 1, 40)
    return text, {"a": a, "b": b}, {"x": x, "y": rng.binomial(1, expit(a + b * x))}


def change_point(rng):
    text = "r ~ Gamma(8, 2); switch ~ DiscreteUniform(0, 39); y ~ Poisson(where(row <= switch, r, 3))"
    r, switch = rng.gamma(8, 0.5), rng.integers(40)
    return text, {"r": r, "switch": switch}, {"y": rng.poisson(np.where(np.arange(40) < switch, r, 3))}


def whole_numbers(rng):
    """One family is summed out, and the count is walked."""
    text = "n ~ Poisson(20); w ~ Beta(2, 2); on[row] ~ Bernoulli(w); y ~ Normal(2 * on[row], 1); k ~ Binomial(n, 0.3)"
    n, w = rng.poisson(20), rng.beta(2, 2)
    on = rng.binomial(1, w, 3)
    truth = {"n": n, "w": w} | {f"on[{j + 1}]": on[j] for j in range(3)}
    return text, truth, {"y": rng.normal(2 * on), "k": rng.binomial(n, 0.3, 3)}


def threshold(rng):
    text = "cut ~ Uniform(0, 10); m ~ 0.4 * Normal(-1, 1) + 0.6 * Normal(2, 1); y ~ Normal(where(row < cut, m, 0), 2)"
    cut, m = rng.uniform(0, 10), rng.normal(-1 if rng.random() < 0.4 else 2)
    return text, {"cut": cut, "m": m}, {"y": rng.normal(np.where(np.arange(1, 10) < cut, m, 0), 2)}


def crossed(rng):
    """The effects are joined."""
    text = (
        "m ~ Normal(0, 3); s ~ LogNormal(0, 1); t ~ LogNormal(0, 1); a[g] ~ Normal(m, s); z[h] ~ Normal(0, 1); "
        "y ~ Normal(a[g] + t * z[h], 0.2)"
    )
    m, (s, t), z, (g, h) = rng.normal(0, 3), rng.lognormal(size=2), rng.normal(size=3), np.divmod(np.arange(12), 3)
    a = rng.normal(m, s, 4)
    truth = {"m": m, "s": s, "t": t} | {f"a[{j}]": a[j] for j in range(4)}
    return text, truth | {f"z[{j}]": z[j] for j in range(3)}, {"g": g, "h": h, "y": rng.normal(a[g] + t * z[h], 0.2)}


def banana(rng):
    """It narrows towards its ends, where steps are halved."""
    a, b = rng.normal(size=2)
    return (
        "a ~ Normal(0, 1); b ~ Normal(0, 1); y ~ Normal(b - a^2, 0.3)",
        {"a": a, "b": b},
        {"y": rng.normal(b - a**2, 0.3, 1)},
    )


def tall(rng):
    text = "a ~ Normal(0, 1); b ~ Normal(0, 0.5); y ~ Bernoulli(invlogit(a + b * x))"
    a, b, x = rng.normal(), rng.normal(0, 0.5), rng.normal(1, 1, 2000)
    return text, {"a": a, "b": b}, {"x": x, "y": rng.binomial(1, expit(a + b * x))}


def two_roots(rng):
    m = rng.normal(1, 2)
    return (
        "m ~ Normal(1, 2); y ~ Normal(m^2 + 0.3 * m * abs(m), 0.3)",
        {"m": m},
        {"y": rng.normal(m**2 + 0.3 * m * abs(m), 0.3, 4)},
    )


def switches(rng):
    """Another unknown's prior holds the family, so it is enumerated."""
    text = "w ~ Beta(2, 2); on[row] ~ Bernoulli(w); a[row] ~ Normal(2 * on[row], 1); y ~ Normal(a[row], 1)"
    w = rng.beta(2, 2)
    on = rng.binomial(1, w, 3)
    a = rng.normal(2 * on)
    truth = {"w": w} | {f"{name}[{j + 1}]": values[j] for name, values in (("on", on), ("a", a)) for j in range(3)}
    return text, truth, {"y": rng.normal(a)}


def hidden_chain(rng):
    text = (
        "stay ~ Beta(4, 2); gap ~ LogNormal(0.5, 0.3); "
        "on[row] ~ Bernoulli(previous(where(on[row], stay, 0.3), 0.5)); y ~ Normal(gap * on[row], 1)"
    )
    stay, gap, on = rng.beta(4, 2), rng.lognormal(0.5, 0.3), [rng.binomial(1, 0.5)]
    while len(on) < 12:
        on.append(rng.binomial(1, stay if on[-1] else 0.3))
    truth = {"stay": stay, "gap": gap} | {f"on[{j + 1}]": state for j, state in enumerate(on)}
    return text, truth, {"y": rng.normal(gap * np.array(on))}


def walk(rng):
    """Counts, so that the whitening is tuned and inexact."""
    text = "step ~ HalfNormal(0.5); level[row] ~ Normal(previous(level[row], 1), step); y ~ Poisson(exp(level[row]))"
    step = abs(rng.normal(0, 0.5))
    level = 1 + np.cumsum(rng.normal(0, step, 6))
    truth = {"step": step} | {f"level[{j + 1}]": value for j, value in enumerate(level)}
    return text, truth, {"y": rng.poisson(np.exp(level))}


STUDIES = {
    "NUTS, one spread": (spread, "nuts"),
    "NUTS, bounds": (bounded, "nuts"),
    "NUTS, hierarchy": (hierarchy, "nuts"),
    "NUTS, nearly normal": (logistic, "nuts"),
    "NUTS, halved steps": (banana, "nuts"),
    "NUTS, joint effects": (crossed, "nuts"),
    "proposals from a normal": (tall, "auto"),
    "jumps between peaks": (two_roots, "auto"),
    "Metropolis": (bounded, "metropolis"),
    "Gibbs, a family": (switches, "auto"),
    "summed out, a hidden chain": (hidden_chain, "auto"),
    "whitened, a walk": (walk, "auto"),
    "Gibbs, change point": (change_point, "auto"),
    "summed out and walked, whole numbers": (whole_numbers, "auto"),
    "walks, threshold and mixed prior": (threshold, "auto"),
}


def calibrate(simulate, method, repeats):
    """The least p-value of uniform ranks among the quantities, times their number."""
    rng, shares = np.random.default_rng(1), []
    for seed in range(repeats):
        text, truth, columns = simulate(rng)
        model = model_of(text, **columns)
        draws = finish(model, method=method, seed=seed, chains=2, draws=500).subset(KEPT)
        pairs = [(draws[name], truth[name]) for name in truth] + [(model.log_density(draws), model.log_density(truth))]
        # Ties are split at random, which also makes the ranks continuous.
        shares.append([(x < true).sum() + rng.random() * ((x == true).sum() + 1) for x, true in pairs])
    shares = np.array(shares).T / (KEPT + 1)
    # Folding the ranks gives a test of the posterior's width beside that of its place.
    tests = [stats.kstest(each, "uniform").pvalue for each in (*shares, *abs(2 * shares - 1))]
    return min(1.0, min(tests) * len(tests))


def without_jacobian():
    bounded = Interval.bounded
    return patch.object(Interval, "bounded", lambda interval, free: (bounded(interval, free)[0], ZERO))
