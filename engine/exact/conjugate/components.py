"""Beta, Gamma and Normal distributions by the arrayful, each given by its two parameters `a` and `b`."""

import math
from abc import ABC, abstractmethod

import numpy as np
from scipy import special

from engine.beliefs.arrays import Array, Interval
from engine.beliefs.belief import Belief
from engine.beliefs.families import Beta, Distribution, Exponential, Flat, Gamma, Uniform, truncate
from engine.beliefs.real import LOG_ROOT_TAU
from engine.beliefs.truncated import Truncated

Pair = tuple[Array, Array]


class Components(ABC):
    support: Interval

    @abstractmethod
    def log_kernel(self, a: Array, b: Array, x: Array) -> Array: ...

    @abstractmethod
    def log_area(self, a: Array, b: Array) -> Array:
        """Of the kernel."""

    @abstractmethod
    def moments(self, a: Array, b: Array) -> Pair:
        """Means and variances."""

    @abstractmethod
    def matching(self, mean: Array, variance: Array) -> Pair:
        """The parameters that give these moments."""

    @abstractmethod
    def draws(self, a: Array, b: Array, rng: np.random.Generator) -> Array: ...


class RateComponents(Components):
    """The conjugate family of a rate, of which `events` were seen in `sizes` trials or units of exposure."""

    name: str
    flat: tuple[float, float]  # the parameters of a flat prior
    origin = 0.0
    width = 1.0

    @property
    def standard(self) -> "RateComponents":
        """This family with an origin of 0 and a width of 1."""
        return self

    def standardised(self, x: Array) -> Array:
        return (x - self.origin) / self.width

    def rescaled(self, x: Array) -> Array:
        return self.origin + self.width * x

    def standard_events(self, events: Array, sizes: Array) -> Array:
        return events

    @abstractmethod
    def distribution(self, a: float, b: float) -> Distribution: ...

    def pooled_rate(self, events: float, size: float) -> float:
        """The mean under Jeffreys' prior, which is never at a bound."""
        return (events + 0.5) / (size + 1 / self.support[1])

    def parameters_of(self, mean: float, worth: float) -> tuple[float, float]:
        """Of a prior that is worth so many trials, or so much exposure."""
        return mean * worth, (1 - mean / self.support[1]) * worth

    @abstractmethod
    def parameters(self, prior: Belief) -> tuple[float, float] | None:
        """None unless the prior is of this family."""

    @abstractmethod
    def updated(self, a: Array | float, b: Array | float, events: Array, sizes: Array) -> Pair: ...

    @abstractmethod
    def cdf(self, a: Array, b: Array, x: Array) -> Array: ...

    @abstractmethod
    def quantile(self, a: Array, b: Array, p: Array) -> Array: ...

    @abstractmethod
    def link(self, x: Array) -> Array:
        """Stretches the support over the whole line."""

    @abstractmethod
    def back(self, u: Array) -> Array: ...

    @abstractmethod
    def unit_variance(self, x: Array) -> Array:
        """The variance of one trial or unit of exposure at this rate, which is also the slope of `back`."""


class _Betas(RateComponents):
    name = "Beta"
    support = (0.0, 1.0)
    flat = (1.0, 1.0)

    def distribution(self, a: float, b: float) -> Distribution:
        return Beta(a, b)

    def parameters(self, prior: Belief) -> tuple[float, float] | None:
        if isinstance(prior, Uniform) and prior.support == self.support:
            return 1.0, 1.0
        return (prior.a, prior.b) if isinstance(prior, Beta) else None

    def updated(self, a: Array | float, b: Array | float, events: Array, sizes: Array) -> Pair:
        return a + events, b + (sizes - events)

    def log_kernel(self, a: Array, b: Array, x: Array) -> Array:
        return special.xlogy(a - 1, x) + special.xlog1py(b - 1, -x)

    def log_area(self, a: Array, b: Array) -> Array:
        return special.betaln(a, b)

    def moments(self, a: Array, b: Array) -> Pair:
        total = a + b
        return a / total, a / total * (b / total) / (total + 1)

    def matching(self, mean: Array, variance: Array) -> Pair:
        total = np.maximum(mean * (1 - mean) / variance - 1, 1e-9)
        return mean * total, (1 - mean) * total

    def draws(self, a: Array, b: Array, rng: np.random.Generator) -> Array:
        return rng.beta(a, b)

    def cdf(self, a: Array, b: Array, x: Array) -> Array:
        return special.betainc(a, b, x)

    def quantile(self, a: Array, b: Array, p: Array) -> Array:
        return special.betaincinv(a, b, p)

    def link(self, x: Array) -> Array:
        return special.logit(x)

    def back(self, u: Array) -> Array:
        return special.expit(u)

    def unit_variance(self, x: Array) -> Array:
        return x * (1 - x)


class _Gammas(RateComponents):
    name = "Gamma"
    support = (0.0, math.inf)
    flat = (1.0, 0.0)

    def distribution(self, a: float, b: float) -> Distribution:
        return Gamma(a, b) if b else truncate(Flat(), 0.0)

    def parameters(self, prior: Belief) -> tuple[float, float] | None:
        match prior:
            case Gamma(shape, rate):
                return shape, rate
            case Exponential(rate):
                return 1.0, rate
            case Truncated(Flat()) if prior.support == self.support:
                return 1.0, 0.0
        return None

    def updated(self, a: Array | float, b: Array | float, events: Array, sizes: Array) -> Pair:
        return a + events, b + sizes

    def log_kernel(self, a: Array, b: Array, x: Array) -> Array:
        return special.xlogy(a - 1, x) - b * x

    def log_area(self, a: Array, b: Array) -> Array:
        return special.gammaln(a) - a * np.log(b)

    def moments(self, a: Array, b: Array) -> Pair:
        return a / b, a / b / b

    def matching(self, mean: Array, variance: Array) -> Pair:
        return mean / variance * mean, mean / variance

    def draws(self, a: Array, b: Array, rng: np.random.Generator) -> Array:
        return rng.standard_gamma(a) / b

    def cdf(self, a: Array, b: Array, x: Array) -> Array:
        return special.gammainc(a, b * x)

    def quantile(self, a: Array, b: Array, p: Array) -> Array:
        return special.gammaincinv(a, p) / b

    def link(self, x: Array) -> Array:
        return np.log(x)

    def back(self, u: Array) -> Array:
        return np.exp(u)

    def unit_variance(self, x: Array) -> Array:
        return x


class _Normals(Components):
    support = (-math.inf, math.inf)

    def log_kernel(self, a: Array, b: Array, x: Array) -> Array:
        return -0.5 * ((x - a) / b) ** 2

    def log_area(self, a: Array, b: Array) -> Array:
        return np.log(b) + LOG_ROOT_TAU

    def moments(self, a: Array, b: Array) -> Pair:
        return a, b * b

    def matching(self, mean: Array, variance: Array) -> Pair:
        return mean, np.sqrt(variance)

    def draws(self, a: Array, b: Array, rng: np.random.Generator) -> Array:
        return rng.normal(a, b)


BETAS, GAMMAS, NORMALS = _Betas(), _Gammas(), _Normals()
POSITIVE_MEANS = _Gammas()  # the same distributions, for means of skewed values, which are pooled in other terms


def pooled_moments(weights: Array, means: Array, variances: Array) -> Pair:
    """Of mixtures whose parts lie along the last axis, with weights that add up to 1."""
    mean = (weights * means).sum(axis=-1)
    return mean, (weights * (variances + (means - mean[..., None]) ** 2)).sum(axis=-1)
