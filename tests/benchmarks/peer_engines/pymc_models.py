"""The models for PyMC and nutpie. Call one inside `with pm.Model():`."""

from typing import Any

import numpy as np
import pymc as pm
import pytensor.tensor as pt

Data = dict[str, Any]


def primer(_: Data) -> None:
    """An unrelated multilevel model, run first to warm the process and the compile cache."""
    rng = np.random.default_rng(0)
    group, x = np.arange(60) % 6, rng.normal(size=(60, 3))
    level = pm.Normal("level", 1, 3) + pm.HalfCauchy("scale", 1) * pm.Normal("z", shape=6)
    mean = level[group] + pt.dot(x, pm.Normal("slope", 0, 2, shape=3))
    pm.Normal("y", mean, pm.Exponential("sd", 1), observed=rng.normal(group))


def text_messages(d: Data) -> None:
    before, after = (pm.Exponential(name, 1 / d["mean_y"]) for name in ("before", "after"))
    switch = pm.DiscreteUniform("switch_day", 0, d["N"] - 1)
    pm.Poisson("y", pt.where(np.arange(d["N"]) < switch, before, after), observed=d["y"])


def text_messages_summed(d: Data) -> None:
    """The switch point is summed out by hand, in O(N). It is drawn afterwards."""
    before, after = (pm.Exponential(name, 1 / d["mean_y"]) for name in ("before", "after"))
    day, early = np.arange(d["N"], dtype=float), np.cumsum(d["y"]) - d["y"]
    each = early * pt.log(before) + (d["y"].sum() - early) * pt.log(after) - day * (before - after)
    pm.Potential("y", pt.logsumexp(each) - d["N"] * after)
    pm.Deterministic("switch_log_odds", each)


def eight_schools(d: Data) -> None:
    theta = pm.Normal("mu", 0, 5) + pm.HalfCauchy("tau", 5) * pm.Normal("z", shape=d["N"])
    pm.Normal("y", pm.Deterministic("theta", theta), d["sigma"], observed=d["y"])


def radon(d: Data) -> None:
    a = pm.Normal("a", pm.Flat("mu"), pm.HalfFlat("spread"), shape=d["J"])  # centred measured faster
    pm.Normal("y", a[d["county"] - 1] + pm.Flat("b") * d["X"][:, 0], pm.HalfFlat("noise"), observed=d["y"])


def flat_line(d: Data) -> Any:
    level, z = pm.Flat("level"), pm.Flat("z", shape=d["K"])
    pm.Deterministic("a", level - pt.dot(d["shift"], pm.Deterministic("b", pt.dot(d["back"], z))))
    return level + sum(z[k] * d["X"][:, k] for k in range(d["K"]))


def kidiq(d: Data) -> None:
    pm.Normal("y", flat_line(d), pm.HalfCauchy("noise", 2.5), observed=d["y"])


def diamonds(d: Data) -> None:
    z = pm.Flat("z", shape=d["K"])
    b = pm.Deterministic("b", pt.dot(d["back"], z))
    pm.Potential("b_prior", -0.5 * (b**2).sum())  # b is linear in z: no Jacobian
    mean = pm.StudentT("a", nu=3, mu=8, sigma=10) + pt.dot(d["X"], z)
    pm.Normal("y", mean, pm.HalfStudentT("noise", nu=3, sigma=10), observed=d["y"])


def wells(d: Data) -> None:
    pm.Bernoulli("y", logit_p=flat_line(d), observed=d["y"])
