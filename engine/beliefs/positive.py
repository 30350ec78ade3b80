"""Families of positive quantities."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from engine.beliefs.arrays import Array, Interval
from engine.beliefs.belief import Moments
from engine.beliefs.distribution import Family
from engine.beliefs.real import LOG_ROOT_TAU, Cauchy, Improper


class _Positive(Family):
    support = (0.0, math.inf)


@dataclass(frozen=True)
class LogNormal(_Positive):
    mu: float
    sigma: float

    def _moments(self) -> Moments:
        mean = np.exp(self.mu + np.square(self.sigma) / 2)
        return mean, mean * np.sqrt(np.expm1(np.square(self.sigma)))

    def _score(self, x: Array) -> Array:
        return (np.log(x) - self.mu) / self.sigma

    def _log_density(self, x: Array) -> Array:
        return np.where(x > 0, -0.5 * self._score(x) ** 2 - np.log(x) - math.log(self.sigma) - LOG_ROOT_TAU, -np.inf)

    def _cdf(self, x: Array) -> Array:
        return special.ndtr(self._score(x))

    def _sf(self, x: Array) -> Array:
        return special.ndtr(-self._score(x))

    def _quantile(self, p: Array) -> Array:
        return np.exp(self.mu + self.sigma * special.ndtri(p))


@dataclass(frozen=True)
class HalfNormal(_Positive):
    scale: float  # written as `sd`: that of the normal before folding, which is not this belief's own

    def _moments(self) -> Moments:
        return self.scale * math.sqrt(2 / math.pi), self.scale * math.sqrt(1 - 2 / math.pi)

    def _log_density(self, x: Array) -> Array:
        return -0.5 * (x / self.scale) ** 2 - math.log(self.scale / 2) - LOG_ROOT_TAU

    def _cdf(self, x: Array) -> Array:
        return special.erf(x / self.scale / math.sqrt(2))

    def _sf(self, x: Array) -> Array:
        return special.erfc(x / self.scale / math.sqrt(2))

    def _quantile(self, p: Array) -> Array:
        return self.scale * math.sqrt(2) * special.erfinv(p)


@dataclass(frozen=True)
class HalfCauchy(_Positive):
    scale: float

    def _moments(self) -> Moments:
        return None, None

    def _log_density(self, x: Array) -> Array:
        return Cauchy(0, self.scale).log_density(x) + math.log(2)

    def _cdf(self, x: Array) -> Array:
        return 2 / math.pi * np.arctan2(x, self.scale)

    def _sf(self, x: Array) -> Array:
        return 2 / math.pi * np.arctan2(self.scale, x)

    def _quantile(self, p: Array) -> Array:
        return self.scale * np.tan(math.pi / 2 * p)


@dataclass(frozen=True)
class Exponential(_Positive):
    rate: float

    def _moments(self) -> Moments:
        return 1 / self.rate, 1 / self.rate

    def _log_density(self, x: Array) -> Array:
        return math.log(self.rate) - self.rate * x

    def _cdf(self, x: Array) -> Array:
        return -np.expm1(-self.rate * x)

    def _sf(self, x: Array) -> Array:
        return np.exp(-self.rate * x)

    def _quantile(self, p: Array) -> Array:
        return -np.log1p(-p) / self.rate


@dataclass(frozen=True)
class Gamma(_Positive):
    shape: float
    rate: float

    def _moments(self) -> Moments:
        return self.shape / self.rate, math.sqrt(self.shape) / self.rate

    def _log_density(self, x: Array) -> Array:
        constant = self.shape * math.log(self.rate) - special.gammaln(self.shape)
        return special.xlogy(self.shape - 1, x) - self.rate * x + constant

    def _cdf(self, x: Array) -> Array:
        return special.gammainc(self.shape, self.rate * x)

    def _sf(self, x: Array) -> Array:
        return special.gammaincc(self.shape, self.rate * x)

    def _quantile(self, p: Array) -> Array:
        return special.gammaincinv(self.shape, p) / self.rate

    def draws(self, n: int, rng: np.random.Generator) -> Array:
        return rng.gamma(self.shape, 1 / self.rate, n)


@dataclass(frozen=True)
class InverseGamma(_Positive):
    shape: float
    scale: float

    def _moments(self) -> Moments:
        if self.shape <= 1:
            return None, None
        mean = self.scale / (self.shape - 1)
        return mean, mean / math.sqrt(self.shape - 2) if self.shape > 2 else None

    def _log_density(self, x: Array) -> Array:
        constant = self.shape * math.log(self.scale) - special.gammaln(self.shape)
        return np.where(x > 0, constant - (self.shape + 1) * np.log(x) - self.scale / x, -np.inf)

    def _cdf(self, x: Array) -> Array:
        return special.gammaincc(self.shape, self.scale / x)

    def _sf(self, x: Array) -> Array:
        return special.gammainc(self.shape, self.scale / x)

    def _quantile(self, p: Array) -> Array:
        return self.scale / special.gammainccinv(self.shape, p)


@dataclass(frozen=True)
class Weibull(_Positive):
    shape: float
    scale: float

    def _moments(self) -> Moments:
        first, second = special.gammaln([1 + 1 / self.shape, 1 + 2 / self.shape])
        # The difference cancels for a huge shape, where its leading term is enough.
        excess = second - 2 * first if self.shape < 1e5 else (math.pi / self.shape) ** 2 / 6
        mean = self.scale * np.exp(first)
        return mean, mean * np.sqrt(np.expm1(excess))

    def _log_density(self, x: Array) -> Array:
        z = x / self.scale
        return special.xlogy(self.shape - 1, z) - z**self.shape + math.log(self.shape / self.scale)

    def _cdf(self, x: Array) -> Array:
        return -np.expm1(-((x / self.scale) ** self.shape))

    def _sf(self, x: Array) -> Array:
        return np.exp(-((x / self.scale) ** self.shape))

    def _quantile(self, p: Array) -> Array:
        return self.scale * (-np.log1p(-p)) ** (1 / self.shape)


@dataclass(frozen=True)
class Pareto(Family):
    shape: float
    minimum: float

    @property
    def support(self) -> Interval:
        return self.minimum, math.inf

    def _moments(self) -> Moments:
        if self.shape <= 1:
            return None, None
        mean = self.minimum * self.shape / (self.shape - 1)
        return mean, mean / math.sqrt(self.shape * (self.shape - 2)) if self.shape > 2 else None

    def _log_density(self, x: Array) -> Array:
        return math.log(self.shape / self.minimum) - (self.shape + 1) * np.log(x / self.minimum)

    def _cdf(self, x: Array) -> Array:
        return -np.expm1(-self.shape * np.log(x / self.minimum))

    def _sf(self, x: Array) -> Array:
        return (self.minimum / x) ** self.shape

    def _quantile(self, p: Array) -> Array:
        return self.minimum * np.exp(-np.log1p(-p) / self.shape)


@dataclass(frozen=True)
class LogFlat(Improper, _Positive):
    def _log_density(self, x: Array) -> Array:
        return -np.log(x)
