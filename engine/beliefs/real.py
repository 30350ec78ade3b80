"""Families on the whole line, or on an interval."""

import math
from abc import abstractmethod
from dataclasses import dataclass, field

import numpy as np
from scipy import special

from engine.beliefs.arrays import Array, Interval
from engine.beliefs.belief import Moments
from engine.beliefs.distribution import Family
from engine.errors import InputError

LOG_ROOT_TAU = 0.5 * math.log(math.tau)


class _Symmetric(Family):
    """A standard symmetric shape, moved and stretched by the last two parameters."""

    support = (-math.inf, math.inf)

    @abstractmethod
    def _standard_log_density(self, z: Array) -> Array: ...

    @abstractmethod
    def _standard_cdf(self, z: Array) -> Array: ...

    @abstractmethod
    def _standard_quantile(self, p: Array) -> Array: ...

    def hdi(self, mass: float) -> list[Interval]:
        return [self.eti(mass)]

    def _log_density(self, x: Array) -> Array:
        center, scale = self.arguments[-2:]
        return self._standard_log_density((x - center) / scale) - math.log(scale)

    def _cdf(self, x: Array) -> Array:
        center, scale = self.arguments[-2:]
        return self._standard_cdf((x - center) / scale)

    def _sf(self, x: Array) -> Array:
        center, scale = self.arguments[-2:]
        return self._standard_cdf((center - x) / scale)

    def _quantile(self, p: Array) -> Array:
        center, scale = self.arguments[-2:]
        return center + scale * np.sign(0.5 - p) * self._standard_quantile(np.minimum(p, 1 - p))


@dataclass(frozen=True)
class Normal(_Symmetric):
    mean: float = field()
    sd: float = field()

    def _moments(self) -> Moments:
        return self.mean, self.sd

    def _standard_log_density(self, z: Array) -> Array:
        return -0.5 * z * z - LOG_ROOT_TAU

    def _standard_cdf(self, z: Array) -> Array:
        return special.ndtr(z)

    def _standard_quantile(self, p: Array) -> Array:
        return special.ndtri(p)


@dataclass(frozen=True)
class StudentT(_Symmetric):
    df: float
    center: float
    scale: float

    def _moments(self) -> Moments:
        sd = self.scale * math.sqrt(self.df / (self.df - 2)) if self.df > 2 else None
        return self.center if self.df > 1 else None, sd

    def _standard_log_density(self, z: Array) -> Array:
        constant = special.betaln(self.df / 2, 0.5) + 0.5 * math.log(self.df)
        return -(self.df + 1) / 2 * _log1p_square(z / math.sqrt(self.df)) - constant

    def _standard_cdf(self, z: Array) -> Array:
        return special.stdtr(self.df, z)

    def _standard_quantile(self, p: Array) -> Array:
        return special.stdtrit(self.df, p)


@dataclass(frozen=True)
class Cauchy(_Symmetric):
    center: float
    scale: float

    def _moments(self) -> Moments:
        return None, None

    def _standard_log_density(self, z: Array) -> Array:
        return -_log1p_square(z) - math.log(math.pi)

    def _standard_cdf(self, z: Array) -> Array:
        return np.arctan2(1, -z) / math.pi

    def _standard_quantile(self, p: Array) -> Array:
        return -1 / np.tan(math.pi * p)


@dataclass(frozen=True)
class Laplace(_Symmetric):
    center: float
    scale: float

    def _moments(self) -> Moments:
        return self.center, math.sqrt(2) * self.scale

    def _standard_log_density(self, z: Array) -> Array:
        return -np.abs(z) - math.log(2)

    def _standard_cdf(self, z: Array) -> Array:
        return np.where(z < 0, np.exp(z) / 2, 1 - np.exp(-z) / 2)

    def _standard_quantile(self, p: Array) -> Array:
        return np.log(2 * p)


@dataclass(frozen=True)
class Beta(Family):
    a: float
    b: float

    support = (0.0, 1.0)

    @property
    def unimodal(self) -> bool:
        return self.a >= 1 or self.b >= 1

    def _moments(self) -> Moments:
        total = self.a + self.b
        return self.a / total, math.sqrt(self.a / total) * math.sqrt(self.b / total / (total + 1))

    def _log_density(self, x: Array) -> Array:
        return special.xlogy(self.a - 1, x) + special.xlog1py(self.b - 1, -x) - special.betaln(self.a, self.b)

    def _cdf(self, x: Array) -> Array:
        return special.betainc(self.a, self.b, x)

    def _sf(self, x: Array) -> Array:
        return special.betaincc(self.a, self.b, x)

    def _quantile(self, p: Array) -> Array:
        return special.betaincinv(self.a, self.b, p)

    def draws(self, n: int, rng: np.random.Generator) -> Array:
        return rng.beta(self.a, self.b, n)


@dataclass(frozen=True)
class Uniform(Family):
    low: float
    high: float

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0 < self.high - self.low < math.inf:
            raise InputError(f"In Uniform(low, high), low is {self.low:g}. It must be below high ({self.high:g}).")

    @property
    def support(self) -> Interval:
        return self.low, self.high

    def _spread(self) -> float:
        return self.high - self.low

    def _moments(self) -> Moments:
        return self.low + self._spread() / 2, self._spread() / math.sqrt(12)

    def _log_density(self, x: Array) -> Array:
        return np.full(x.shape, -math.log(self._spread()))

    def _cdf(self, x: Array) -> Array:
        return (x - self.low) / self._spread()

    def _sf(self, x: Array) -> Array:
        return (self.high - x) / self._spread()

    def _quantile(self, p: Array) -> Array:
        return self.low + p * self._spread()


class Improper(Family):
    """A density whose area is infinite. `Belief` refuses its probabilities before they are asked for here."""

    proper = False

    def _moments(self) -> Moments:
        return None, None

    def _cdf(self, x: Array) -> Array:
        raise NotImplementedError

    _sf = _quantile = _cdf  # type: ignore[assignment]


@dataclass(frozen=True)
class Flat(Improper):
    support = (-math.inf, math.inf)

    def _log_density(self, x: Array) -> Array:
        return np.zeros(x.shape)


def _log1p_square(z: Array) -> Array:
    """log(1 + z²) without overflow."""
    logs = np.log1p(z * z)
    return np.where(np.isinf(logs), 2 * np.log(np.abs(z)), logs) if np.isinf(logs).any() else logs
