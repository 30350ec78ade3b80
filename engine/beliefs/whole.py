"""Families of whole numbers."""

import math
from dataclasses import dataclass, field

import numpy as np
from scipy import special

from engine.beliefs.arrays import Array, Interval, first_reaching, lazy
from engine.beliefs.belief import Moments
from engine.beliefs.distribution import Family
from engine.beliefs.real import Beta
from engine.beliefs.tabulated import Knotted, knots_over
from engine.errors import InputError


def log_choose(n: float | Array, k: float | Array) -> Array:
    return -np.log1p(n) - special.betaln(n - k + 1, k + 1)


def binomial_log_mass(k: Array, n: float, p: float | Array) -> Array:
    return log_choose(n, k) + special.xlogy(k, p) + special.xlog1py(n - k, -p)


def beta_binomial_log_mass(k: Array, n: float | Array, a: float | Array, b: float | Array) -> Array:
    return log_choose(n, k) + special.betaln(k + a, n - k + b) - special.betaln(a, b)


def poisson_log_mass(k: Array, mean: float | Array) -> Array:
    return special.xlogy(k, mean) - mean - special.gammaln(k + 1)


def negative_binomial_log_mass(k: Array, mean: float | Array, shape: float | Array) -> Array:
    ways = -np.log(k + shape) - special.betaln(shape, k + 1)
    return ways - shape * np.log1p(mean / shape) + special.xlogy(k, mean / (mean + shape))


class _Whole(Family):
    discrete = True

    def _quantile(self, p: Array) -> Array:
        mean, sd = self.mean or 0.0, self.sd or 0.0
        # Cantelli's inequality brackets the quantile.
        low = np.maximum(np.floor(mean - sd * np.sqrt(1 / p)), self.support[0])
        high = np.minimum(np.ceil(mean + sd * np.sqrt(1 / (1 - p))), self.support[1])
        return first_reaching(self.cdf, p * (1 - 1e-13), low, high, whole=True)


@dataclass(frozen=True)
class Bernoulli(_Whole):
    p: float

    support = (0.0, 1.0)

    def _moments(self) -> Moments:
        return self.p, math.sqrt(self.p * (1 - self.p))

    def _log_density(self, x: Array) -> Array:
        return np.log(np.where(x == 1, self.p, 1 - self.p))

    def _cdf(self, x: Array) -> Array:
        return np.full(x.shape, 1.0 - self.p)

    def _sf(self, x: Array) -> Array:
        return np.full(x.shape, float(self.p))


@dataclass(frozen=True)
class Binomial(_Whole):
    n: float
    p: float

    @property
    def support(self) -> Interval:
        return 0.0, self.n

    def _moments(self) -> Moments:
        return self.n * self.p, math.sqrt(self.n * self.p * (1 - self.p))

    def _log_density(self, x: Array) -> Array:
        return binomial_log_mass(x, self.n, self.p)

    def _cdf(self, x: Array) -> Array:
        return special.betainc(self.n - x, x + 1, 1 - self.p)

    def _sf(self, x: Array) -> Array:
        return special.betainc(x + 1, self.n - x, self.p)

    def draws(self, n: int, rng: np.random.Generator) -> Array:
        return rng.binomial(int(self.n), self.p, n).astype(float)


@dataclass(frozen=True)
class BetaBinomial(_Whole):
    n: float
    a: float
    b: float

    @property
    def support(self) -> Interval:
        return 0.0, self.n

    @lazy
    def _table(self) -> Knotted:
        knots = knots_over(self.support, self.n * Beta(self.a, self.b).landmarks, 20_000)
        return Knotted(knots, self.log_density(knots))

    def _moments(self) -> Moments:
        total = self.a + self.b
        variance = self.n * (self.a / total) * (self.b / total) * (total + self.n) / (total + 1)
        return self.n * self.a / total, math.sqrt(variance)

    def _log_density(self, x: Array) -> Array:
        return beta_binomial_log_mass(x, self.n, self.a, self.b)

    def _cdf(self, x: Array) -> Array:
        return self._table.cdf(x)

    def _sf(self, x: Array) -> Array:
        return self._table.sf(x)

    def _quantile(self, p: Array) -> Array:
        return self._table.quantile(p)


@dataclass(frozen=True)
class Poisson(_Whole):
    mean: float = field()

    support = (0.0, math.inf)

    def _moments(self) -> Moments:
        return self.mean, math.sqrt(self.mean)

    def _log_density(self, x: Array) -> Array:
        return poisson_log_mass(x, self.mean)

    def _cdf(self, x: Array) -> Array:
        return special.gammaincc(x + 1, self.mean)

    def _sf(self, x: Array) -> Array:
        return special.gammainc(x + 1, self.mean)


@dataclass(frozen=True)
class NegativeBinomial(_Whole):
    mean: float = field()
    shape: float

    support = (0.0, math.inf)

    def _moments(self) -> Moments:
        return self.mean, math.sqrt(self.mean * (1 + self.mean / self.shape))

    def _log_density(self, x: Array) -> Array:
        return negative_binomial_log_mass(x, self.mean, self.shape)

    # Each tail is written in the smaller of p and 1 − p, which is the one that a float holds precisely.
    def _cdf(self, x: Array) -> Array:
        if self.mean < self.shape:
            return special.betaincc(x + 1, self.shape, self.mean / (self.mean + self.shape))
        return special.betainc(self.shape, x + 1, self.shape / (self.mean + self.shape))

    def _sf(self, x: Array) -> Array:
        if self.mean < self.shape:
            return special.betainc(x + 1, self.shape, self.mean / (self.mean + self.shape))
        return special.betaincc(self.shape, x + 1, self.shape / (self.mean + self.shape))


@dataclass(frozen=True)
class DiscreteUniform(_Whole):
    low: float
    high: float

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.low > self.high:
            raise InputError(
                f"In DiscreteUniform(low, high), low is {self.low:g}. It must not be above high ({self.high:g})."
            )

    @property
    def support(self) -> Interval:
        return self.low, self.high

    @property
    def _count(self) -> float:
        return self.high - self.low + 1

    def _moments(self) -> Moments:
        return (self.low + self.high) / 2, math.sqrt((self._count * self._count - 1) / 12)

    def _log_density(self, x: Array) -> Array:
        return np.full(x.shape, -math.log(self._count))

    def _cdf(self, x: Array) -> Array:
        return (x - self.low + 1) / self._count

    def _sf(self, x: Array) -> Array:
        return (self.high - x) / self._count

    def _quantile(self, p: Array) -> Array:
        return self.low + np.ceil(p * (1 - 1e-15) * self._count) - 1
