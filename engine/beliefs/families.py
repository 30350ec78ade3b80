"""Every distribution that users can write: by name, truncated, or mixed."""

import math
from collections.abc import Sequence

import numpy as np

from engine.beliefs.distribution import Distribution, Family, check_arguments
from engine.beliefs.mixture import Mixture
from engine.beliefs.positive import (
    Exponential,
    Gamma,
    HalfCauchy,
    HalfNormal,
    InverseGamma,
    LogFlat,
    LogNormal,
    Pareto,
    Weibull,
)
from engine.beliefs.real import Beta, Cauchy, Flat, Laplace, Normal, StudentT, Uniform
from engine.beliefs.signatures import JOINT_SIGNATURES, SIGNATURES
from engine.beliefs.truncated import Truncated
from engine.beliefs.whole import Bernoulli, BetaBinomial, Binomial, DiscreteUniform, NegativeBinomial, Poisson
from engine.errors import InputError, suggestion

FAMILIES: dict[str, type[Family]] = {
    family.__name__: family
    for family in (
        *(Normal, StudentT, Cauchy, Laplace, Beta, Uniform, Flat),
        *(LogNormal, HalfNormal, HalfCauchy, Exponential, Gamma, InverseGamma, Weibull, Pareto, LogFlat),
        *(Bernoulli, Binomial, BetaBinomial, Poisson, NegativeBinomial, DiscreteUniform),
    )
}


def make(name: str, arguments: Sequence[float]) -> Distribution:
    """The named distribution, with its parameters checked."""
    if name in JOINT_SIGNATURES:
        raise InputError(f"{name} describes several quantities at once. Choose a distribution of one quantity here.")
    if name not in SIGNATURES:
        raise InputError(f'There is no distribution called "{name}". {suggestion(name, SIGNATURES)}')
    numbers = tuple(map(float, arguments))
    check_arguments(name, numbers)
    return FAMILIES[name](*numbers)


def truncate(distribution: Distribution, lower: float | None = None, upper: float | None = None) -> Distribution:
    """The distribution given that the value lies within the bounds, both included."""
    lower, upper = -math.inf if lower is None else lower, math.inf if upper is None else upper
    kept, _ = restrict(distribution, lower, upper)
    if kept is None:
        raise InputError(
            f"{distribution.text(4)} gives no probability to values from {lower:g} to {upper:g}. "
            "Widen the bounds, or choose a distribution that covers them."
        )
    return kept


def robust(prior: Distribution, weight: float, support: tuple[float, float]) -> Distribution:
    """With a vague part of that weight, which takes over under a conflict (Schmidli and others, 2014)."""
    low, high = prior.eti(0.68)
    vague: Distribution
    if support == (0, 1):
        vague = Beta(1, 1)
    elif support[0] == 0:
        vague = LogNormal(math.log(prior.median), max(1.0, math.log(high / low)))
    else:
        vague = Normal(prior.median, 5 * (high - low))
    return Mixture([1 - weight, weight], [prior, truncate(vague, *support)])


def restrict(distribution: Distribution, lower: float, upper: float) -> tuple[Distribution | None, float]:
    """What is left within the bounds, if anything, and the log of its probability."""
    if distribution.discrete:
        lower, upper = float(np.ceil(lower)), float(np.floor(upper))
    low, high = max(lower, distribution.support[0]), min(upper, distribution.support[1])
    if (low, high) == distribution.support:
        return distribution, 0.0
    if not (low < high or (low == high and distribution.discrete and math.isfinite(low))):
        return None, -math.inf
    match distribution:
        case Mixture():
            return _restrict_parts(distribution, low, high)
        case Truncated():
            kept, log_mass = restrict(distribution.base, low, high)
            return kept, log_mass - distribution.log_mass
        case Uniform() | Flat() if math.isfinite(high - low):
            return Uniform(low, high), math.log(high - low) + distribution.log_density(low)
        case DiscreteUniform():
            return DiscreteUniform(low, high), math.log(distribution.between(low, high))
    assert isinstance(distribution, Family)
    cut = Truncated(distribution, low, high)
    return cut if cut.log_mass > -math.inf else None, cut.log_mass


def _restrict_parts(mixture: Mixture, low: float, high: float) -> tuple[Distribution | None, float]:
    pieces = [restrict(part, low, high) for part in mixture.parts]
    logs = mixture.log_weights + [log_mass for _, log_mass in pieces]
    parts = [part for part, _ in pieces if part is not None]
    total = float(np.logaddexp.reduce(logs))
    if len(parts) < 2:
        return parts[0] if parts else None, total
    return Mixture(np.exp(logs[logs > -math.inf] - total).tolist(), parts), total
