"""Conjugate families for the means of measurements and of ratings: a standard one, moved and stretched."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from engine.beliefs.arrays import Array, Interval
from engine.beliefs.belief import Belief
from engine.beliefs.families import Distribution, Flat, Normal, Uniform
from engine.beliefs.real import LOG_ROOT_TAU
from engine.exact.conjugate.components import Pair, RateComponents


class _Means(RateComponents):
    """Normals for the mean of values whose sd is 1. As for a Gamma, `b` is a number of values and `a` their total."""

    name = "Normal"
    support = (-math.inf, math.inf)
    flat = (0.0, 0.0)

    def distribution(self, a: float, b: float) -> Distribution:
        return Normal(a / b, b**-0.5) if b else Flat()

    def pooled_rate(self, events: float, size: float) -> float:
        return events / size

    def parameters(self, prior: Belief) -> tuple[float, float] | None:
        if isinstance(prior, Normal):
            return prior.mean / prior.sd**2, prior.sd**-2
        return self.flat if isinstance(prior, Flat) else None

    def updated(self, a: Array | float, b: Array | float, events: Array, sizes: Array) -> Pair:
        return a + events, b + sizes

    def log_kernel(self, a: Array, b: Array, x: Array) -> Array:
        return -0.5 * b * (x - a / b) ** 2

    def log_area(self, a: Array, b: Array) -> Array:
        return LOG_ROOT_TAU - 0.5 * np.log(b)

    def moments(self, a: Array, b: Array) -> Pair:
        return a / b, 1 / b

    def matching(self, mean: Array, variance: Array) -> Pair:
        return mean / variance, 1 / variance

    def draws(self, a: Array, b: Array, rng: np.random.Generator) -> Array:
        return rng.normal(a / b, b**-0.5)

    def cdf(self, a: Array, b: Array, x: Array) -> Array:
        return special.ndtr((x - a / b) * np.sqrt(b))

    def quantile(self, a: Array, b: Array, p: Array) -> Array:
        return a / b + special.ndtri(p) / np.sqrt(b)

    def link(self, x: Array) -> Array:
        return np.arcsinh(x)

    def back(self, u: Array) -> Array:
        return np.sinh(u)

    def unit_variance(self, x: Array) -> Array:
        """Only the slope of `back`: a value's variance is 1 everywhere."""
        return np.hypot(1, x)


MEANS = _Means()


@dataclass(frozen=True)
class Rescaled(RateComponents):
    """The family of `origin + width × x`, where x is of the `base` family. Its parameters are those of the base."""

    base: RateComponents
    origin: float = 0.0
    width: float = 1.0

    @property
    def standard(self) -> RateComponents:
        return self.base

    @property
    def name(self) -> str:  # type: ignore[override]
        return self.base.name

    @property
    def flat(self) -> tuple[float, float]:  # type: ignore[override]
        return self.base.flat

    @property
    def support(self) -> Interval:  # type: ignore[override]
        low, high = self.base.support
        return self.origin + self.width * low, self.origin + self.width * high

    def distribution(self, a: float, b: float) -> Distribution:
        raise NotImplementedError("A stretched Beta cannot be written.")

    def pooled_rate(self, events: float, size: float) -> float:
        return self.origin + self.width * self.base.pooled_rate((events - self.origin * size) / self.width, size)

    def parameters(self, prior: Belief) -> tuple[float, float] | None:
        if isinstance(prior, Normal):
            return self.base.parameters(Normal((prior.mean - self.origin) / self.width, prior.sd / self.width))
        flat = isinstance(prior, Uniform) or (not prior.proper and self.base.parameters(prior) == self.flat)
        return self.flat if flat and prior.support == self.support else None

    def standard_events(self, events: Array, sizes: Array) -> Array:
        low, high = self.base.support
        totals = (events - self.origin * sizes) / self.width
        return totals if math.isinf(high) else totals.clip(low, high * sizes)  # which rounding may pass

    def updated(self, a: Array | float, b: Array | float, events: Array, sizes: Array) -> Pair:
        return self.base.updated(a, b, self.standard_events(events, sizes), sizes)

    def log_kernel(self, a: Array, b: Array, x: Array) -> Array:
        return self.base.log_kernel(a, b, self.standardised(x))

    def log_area(self, a: Array, b: Array) -> Array:
        return self.base.log_area(a, b) + math.log(self.width)

    def moments(self, a: Array, b: Array) -> Pair:
        means, variances = self.base.moments(a, b)
        return self.rescaled(means), self.width**2 * variances

    def matching(self, mean: Array, variance: Array) -> Pair:
        return self.base.matching(self.standardised(mean), variance / self.width**2)

    def draws(self, a: Array, b: Array, rng: np.random.Generator) -> Array:
        return self.rescaled(self.base.draws(a, b, rng))

    def cdf(self, a: Array, b: Array, x: Array) -> Array:
        return self.base.cdf(a, b, self.standardised(x))

    def quantile(self, a: Array, b: Array, p: Array) -> Array:
        return self.rescaled(self.base.quantile(a, b, p))

    def link(self, x: Array) -> Array:
        return self.base.link(self.standardised(x))

    def back(self, u: Array) -> Array:
        return self.rescaled(self.base.back(u))

    def unit_variance(self, x: Array) -> Array:
        """Only the slope of `back`."""
        return self.width * self.base.unit_variance(self.standardised(x))
