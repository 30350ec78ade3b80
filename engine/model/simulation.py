"""Random values from a model's distributions, for predictive checks and calibration."""

from collections.abc import Callable, Mapping

import numpy as np
from numpy.random import Generator

from engine.beliefs.signatures import Domain
from engine.model.arithmetic import Array
from engine.model.distributions import Distribution, Mixed, Single
from engine.model.graph import Node, constant, evaluate, variable
from engine.model.signatures import ATOM, CORRELATED, LISTED, PROCESS

# Each takes the generator first, and gives one value for each entry of its parameters.
_DRAW: dict[str, Callable[..., Array]] = {
    "Normal": Generator.normal,
    "StudentT": lambda random, df, center, scale: center + scale * random.standard_t(df),
    "Cauchy": lambda random, center, scale: center + scale * random.standard_cauchy(len(scale)),
    "Laplace": Generator.laplace,
    "LogNormal": Generator.lognormal,
    "HalfNormal": lambda random, sd: abs(random.normal(0, sd)),
    "HalfCauchy": lambda random, scale: scale * abs(random.standard_cauchy(len(scale))),
    "Exponential": lambda random, rate: random.exponential(1 / rate),
    "Gamma": lambda random, shape, rate: random.gamma(shape) / rate,
    "InverseGamma": lambda random, shape, scale: scale / random.gamma(shape),
    "Weibull": lambda random, shape, scale: scale * random.weibull(shape),
    "Pareto": lambda random, shape, minimum: minimum * (1 + random.pareto(shape)),
    "Beta": Generator.beta,
    "Uniform": lambda random, low, high: low + (high - low) * random.random(len(low)),
    "Bernoulli": lambda random, p: random.random(len(p)) < p,
    "Binomial": lambda random, n, p: random.binomial(n.astype(np.int64), p),
    "BetaBinomial": lambda random, n, a, b: random.binomial(n.astype(np.int64), random.beta(a, b)),
    "Poisson": Generator.poisson,
    "NegativeBinomial": lambda random, mean, shape: random.poisson(
        np.fmin(random.gamma(shape) / shape * mean, _LARGEST_MEAN)
    ),
    "DiscreteUniform": lambda random, low, high: random.integers(low.astype(np.int64), high.astype(np.int64) + 1),
    PROCESS: lambda random, mean, sd, length: random.standard_normal(len(sd)),
    ATOM: lambda random, value: value,
    CORRELATED: lambda random, shape: 2 * random.beta(shape, shape) - 1,
}
_LARGEST_MEAN = 1e15  # of a count; numpy refuses to draw beyond about 1e18


def random_values(
    distribution: Distribution, given: Mapping[Node, Array], shape: tuple[int, ...], generator: Generator
) -> Array:
    """NaN where the given values of the unknowns leave the distribution undefined."""
    if not isinstance(distribution, Mixed):
        return _from_single(distribution.parts[0], given, shape, generator)
    weights = np.cumsum([np.broadcast_to(weight, shape) for weight in evaluate(distribution.weights, given)], axis=0)
    chosen = (generator.random(shape) * weights[-1] > weights[:-1]).sum(axis=0)
    parts = np.array([_from_single(part, given, shape, generator) for part in distribution.parts])
    return np.take_along_axis(parts, chosen[None], axis=0)[0]


def _from_single(part: Single, given: Mapping[Node, Array], shape: tuple[int, ...], generator: Generator) -> Array:
    low, high, *parameters = evaluate([*part.support, *part.parameters], given)
    valid = np.ones(shape, bool)
    for holds in evaluate([condition.holds for condition in part.conditions], given):
        valid &= holds == 1
    for parameter, domain in zip(parameters, part.signature.parameters.values(), strict=True):
        valid &= abs(parameter) < (_LARGEST_MEAN if domain in (Domain.COUNT, Domain.WHOLE) else np.inf)
        if domain is Domain.POSITIVE:
            valid &= parameter > 0  # not so where a scale has underflowed
    if part.name in ("Poisson", "NegativeBinomial"):
        valid &= parameters[0] < _LARGEST_MEAN
    low, high, *parameters = (np.broadcast_to(array, shape)[valid] for array in (low, high, *parameters))
    values = np.full(shape, np.nan)
    with np.errstate(all="ignore"):
        values[valid] = _between(part, parameters, low, high, generator)
    return values


def _between(part: Single, parameters: list[Array], low: Array, high: Array, generator: Generator) -> Array:
    if part.name in ("Flat", "LogFlat"):
        shares = generator.random(len(low))
        return low + shares * (high - low) if part.name == "Flat" else low * (high / low) ** shares
    if part.name in LISTED:
        return _chosen(part.name, parameters, low, high, generator)
    if not part.truncated:
        return _DRAW[part.name](generator, *parameters)
    from engine.model.truncation import truncated_values  # scipy.stats takes half a second to import

    return truncated_values(part, parameters, low, high, generator)


def _chosen(name: str, parameters: list[Array], low: Array, high: Array, generator: Generator) -> Array:
    given = {variable(1): values[:, None] for values in parameters}
    numbers = np.arange(1.0, len(parameters) + 1)
    logs = evaluate([Single(name, tuple(given)).log_density(constant(numbers))], given)[0]
    allowed = (low[:, None] <= numbers) & (numbers <= high[:, None])
    return 1 + random_places(np.where(allowed, logs, -np.inf), generator)


def random_places(log_weights: Array, generator: Generator) -> Array:
    """One place along the last axis, in proportion to the weights. NaN where none has any."""
    with np.errstate(all="ignore"):
        sums = np.exp(log_weights - log_weights.max(axis=-1, keepdims=True)).cumsum(axis=-1)
    places = (sums <= generator.random((*sums.shape[:-1], 1)) * sums[..., -1:]).sum(axis=-1)
    return np.where(sums[..., -1] > 0, places, np.nan)
