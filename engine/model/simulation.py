"""Random values from a model's distributions, for predictive checks and calibration."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from scipy import stats

from engine.model.arithmetic import Array
from engine.model.distributions import Distribution, Single
from engine.model.graph import Node, evaluate

# Each gives scipy's distribution and its shapes, then its location and scale.
_IN_SCIPY: dict[str, Callable[..., tuple[Any, ...]]] = {
    "Normal": lambda mean, sd: (stats.norm, mean, sd),
    "StudentT": lambda df, center, scale: (stats.t, df, center, scale),
    "Cauchy": lambda center, scale: (stats.cauchy, center, scale),
    "Laplace": lambda center, scale: (stats.laplace, center, scale),
    "LogNormal": lambda mu, sigma: (stats.lognorm, sigma, 0, np.exp(mu)),
    "HalfNormal": lambda sd: (stats.halfnorm, 0, sd),
    "HalfCauchy": lambda scale: (stats.halfcauchy, 0, scale),
    "Exponential": lambda rate: (stats.expon, 0, 1 / rate),
    "Gamma": lambda shape, rate: (stats.gamma, shape, 0, 1 / rate),
    "InverseGamma": lambda shape, scale: (stats.invgamma, shape, 0, scale),
    "Weibull": lambda shape, scale: (stats.weibull_min, shape, 0, scale),
    "Pareto": lambda shape, minimum: (stats.pareto, shape, 0, minimum),
    "Beta": lambda a, b: (stats.beta, a, b),
    "Uniform": lambda low, high: (stats.uniform, low, high - low),
    "Bernoulli": lambda p: (stats.bernoulli, p),
    "Binomial": lambda n, p: (stats.binom, n.astype(np.int64), p),
    "BetaBinomial": lambda n, a, b: (stats.betabinom, n.astype(np.int64), a, b),
    "Poisson": lambda mean: (stats.poisson, mean),
    "NegativeBinomial": lambda mean, shape: (stats.nbinom, shape, shape / (shape + mean)),
    "DiscreteUniform": lambda low, high: (stats.randint, low.astype(np.int64), high.astype(np.int64) + 1),
}
_LARGEST_MEAN = 1e15  # of a count; numpy refuses to draw beyond about 1e18


def random_values(
    distribution: Distribution, given: Mapping[Node, Array], shape: tuple[int, ...], generator: np.random.Generator
) -> Array:
    """NaN where the given values of the unknowns leave the distribution undefined."""
    if isinstance(distribution, Single):
        return _from_single(distribution, given, shape, generator)
    weights = np.cumsum([np.broadcast_to(weight, shape) for weight in evaluate(distribution.weights, given)], axis=0)
    chosen = (generator.random(shape) * weights[-1] > weights[:-1]).sum(axis=0)
    parts = np.array([_from_single(part, given, shape, generator) for part in distribution.parts])
    return np.take_along_axis(parts, chosen[None], axis=0)[0]


def _from_single(
    part: Single, given: Mapping[Node, Array], shape: tuple[int, ...], generator: np.random.Generator
) -> Array:
    low, high, *parameters = evaluate([*part.support, *part.parameters], given)
    valid = np.ones(shape, bool)
    for holds in evaluate([condition.holds for condition in part.conditions], given):
        valid &= holds == 1
    for parameter in parameters:
        valid &= np.isfinite(parameter)
    if part.name in ("Poisson", "NegativeBinomial"):
        valid &= parameters[0] < _LARGEST_MEAN
    low, high, *parameters = (np.broadcast_to(array, shape)[valid] for array in (low, high, *parameters))
    values = np.full(shape, np.nan)
    with np.errstate(all="ignore"):
        values[valid] = _between(part, parameters, low, high, generator)
    return values


def _between(part: Single, parameters: list[Array], low: Array, high: Array, generator: np.random.Generator) -> Array:
    if part.name in ("Flat", "LogFlat"):
        shares = generator.random(len(low))
        return low + shares * (high - low) if part.name == "Flat" else low * (high / low) ** shares
    family, *arguments = _IN_SCIPY[part.name](*parameters)
    defined = ~np.isnan(family.support(*arguments)[0])  # not so where a scale has underflowed to 0
    arguments = [np.broadcast_to(argument, low.shape)[defined] for argument in arguments]
    values = np.full(len(low), np.nan)
    if not part.truncated:
        values[defined] = family.rvs(*arguments, size=defined.sum(), random_state=generator)
        return values
    frozen, shares, ends = family(*arguments), generator.random(defined.sum()), (low - part.discrete, high)
    below, above = ([tail(end[defined]) for end in ends] for tail in (frozen.cdf, frozen.sf))
    from_below = frozen.ppf(below[0] + shares * (below[1] - below[0]))
    from_above = frozen.isf(above[0] + shares * (above[1] - above[0]))
    values[defined] = np.where(below[0] < 0.5, from_below, from_above)  # whichever tail keeps the digits
    return np.clip(values, low, high)
