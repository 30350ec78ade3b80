"""Random values from truncated distributions, by inverting their tails."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import stats

from engine.model.arithmetic import Array
from engine.model.distributions import Single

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


def truncated_values(
    part: Single, parameters: list[Array], low: Array, high: Array, generator: np.random.Generator
) -> Array:
    family, *arguments = _IN_SCIPY[part.name](*parameters)
    frozen, shares, ends = family(*arguments), generator.random(len(low)), (low - part.discrete, high)
    below, above = ([tail(end) for end in ends] for tail in (frozen.cdf, frozen.sf))
    from_below = frozen.ppf(below[0] + shares * (below[1] - below[0]))
    from_above = frozen.isf(above[0] + shares * (above[1] - above[0]))
    values = np.where(below[0] < 0.5, from_below, from_above)  # whichever tail keeps the digits
    return np.clip(values, low, high)
