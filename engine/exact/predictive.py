"""The next count or waiting time, given a belief about the rate. An improper belief predicts nothing."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from scipy import special

from engine.beliefs.arrays import Array, log_sum_exp
from engine.beliefs.belief import Belief, Moments
from engine.beliefs.families import Beta, BetaBinomial, Exponential, Gamma, NegativeBinomial, Uniform
from engine.beliefs.grid import Grid
from engine.beliefs.mixture import Blend, blend
from engine.beliefs.tabulated import Knotted, Tabulated, knots_over
from engine.beliefs.transformed import reciprocal
from engine.beliefs.whole import beta_binomial_log_mass, binomial_log_mass, negative_binomial_log_mass, poisson_log_mass
from engine.exact.quadrature.expectations import NESTED_TOLERANCE, Rows, log_expectations

_SCORES = np.linspace(-6, 6, 13)
_KERNEL_SCORES = np.array([-12.0, -4, 0, 4, 12])
_WAIT_STEPS = np.array([1e-6, 0.03, 1, 40])
MOST_COUNT = 1e15  # floats hold every whole number up to here


def next_wait(rate: Belief, count: float = 1) -> Belief:
    """The next waiting time, or the sum of the next `count`."""
    if isinstance(rate, Blend):
        return blend(rate.log_weights, [next_wait(part, count) for part in rate.parts])
    if count == 1 and (gamma := _as_gamma(rate)):
        return _Lomax(gamma.shape, gamma.rate)
    mean_time = reciprocal(rate)
    mean, sd = mean_time.mean, mean_time.sd
    spread = None if mean is None or sd is None else math.sqrt(count) * math.hypot(mean, math.sqrt(count + 1) * sd)
    moments = mean and count * mean, spread
    steps = count * _WAIT_STEPS ** (1 / math.sqrt(count)) * np.array([1, 1, 1, 1 + 6 / math.sqrt(count)])

    def log_density(time: Array) -> Array:
        def kernel(row: Rows, x: Array) -> Array:
            ratio = x * time[row] / count
            return count * (np.log(ratio) - ratio + 1)

        return log_expectations(rate, kernel, steps / time[:, None]) - np.log(time)

    longest = min(40 * count * mean_time.quantile(1 - 1e-12), 1e140)
    hints = count * mean_time.landmarks[::6]
    return Grid(log_density, (0.0, longest), hints, tolerance=NESTED_TOLERANCE, moments=moments)


@dataclass(frozen=True)
class Sampling(ABC):
    """How a count arises from a rate, in `size` trials or units of exposure."""

    size: float

    @property
    @abstractmethod
    def most(self) -> float:
        """The highest possible count."""

    @abstractmethod
    def log_mass(self, counts: Array, rates: Array) -> Array: ...

    @property
    @abstractmethod
    def variance_terms(self) -> tuple[float, float]:
        """The count's variance at a given rate is first × rate + second × rate²."""

    @abstractmethod
    def rates_near(self, counts: Array) -> Array:
        """For each count, rates across the range that could have given it."""

    @abstractmethod
    def draw(self, rates: Array, sizes: float | Array, rng: np.random.Generator) -> Array:
        """A random count for each rate and size, which broadcast."""

    @abstractmethod
    def text(self, rate: str = "rate") -> str:
        """In the model language."""

    def closed_form(self, rate: Belief) -> Belief | None:
        return None

    def predict(self, rate: Belief) -> Belief:
        if self.size == 0:
            return Tabulated([0], [1])
        if isinstance(rate, Blend):
            return blend(rate.log_weights, [self.predict(part) for part in rate.parts])
        return self.closed_form(rate) or self.table(rate, 600, moments=self._moments(rate))

    @np.errstate(all="ignore")
    def table(self, rate: Belief, knots: int, also: float = 0, moments: Moments | None = None) -> Knotted:
        """The prediction at about this many counts, which include `also`."""
        first, second = self.variance_terms
        rates = np.minimum(rate.quantile(special.ndtr(_SCORES)), MOST_COUNT / self.size)
        spreads = np.sqrt(np.maximum(first * rates + second * rates**2, 0))
        marks = self.size * rates + _SCORES * spreads
        top = min(self.most, math.ceil(max(marks.max() + 30 * spreads.max() + 20, also)))
        counts = np.union1d(knots_over((0, top), marks, knots), [also])
        return Knotted(counts, self._log_masses(rate, counts), moments)

    def _log_masses(self, rate: Belief, counts: Array) -> Array:
        if isinstance(rate, Blend):
            logs = np.column_stack([self._log_masses(part, counts) for part in rate.parts])
            return log_sum_exp(logs + rate.log_weights)
        if known := self.closed_form(rate):
            return known.log_density(counts)
        return log_expectations(rate, lambda row, x: self.log_mass(counts[row], x), self.rates_near(counts))

    def _moments(self, rate: Belief) -> Moments:
        """By the law of total variance."""
        if rate.mean is None or rate.sd is None:
            return None if rate.mean is None else self.size * rate.mean, None
        first, second = self.variance_terms
        within = first * rate.mean + second * (rate.mean**2 + rate.sd**2)
        return self.size * rate.mean, math.sqrt(max(within, 0) + (self.size * rate.sd) ** 2)


@dataclass(frozen=True)
class Trials(Sampling):
    """Binomial or, with `concentrations`, beta-binomial averaged over those with `weights`."""

    concentrations: tuple[float, ...] = ()
    weights: tuple[float, ...] = ()

    @property
    def most(self) -> float:
        return self.size

    @property
    def variance_terms(self) -> tuple[float, float]:
        correlation = float(np.dot(self.weights, 1 / (1 + np.array(self.concentrations))))
        first = self.size * (1 + (self.size - 1) * correlation)
        return first, -first

    def log_mass(self, counts: Array, rates: Array) -> Array:
        if not self.concentrations:
            return binomial_log_mass(counts, self.size, rates)
        logs = [beta_binomial_log_mass(counts, self.size, rates * c, (1 - rates) * c) for c in self.concentrations]
        return log_sum_exp(np.stack(logs, axis=-1) + np.log(self.weights))

    def draw(self, rates: Array, sizes: float | Array, rng: np.random.Generator) -> Array:
        shape = np.broadcast_shapes(rates.shape, np.shape(sizes))
        if self.concentrations:
            agreement = rng.choice(self.concentrations, rates.shape, p=self.weights)
            rates = rng.beta(rates * agreement + 1e-300, (1 - rates) * agreement + 1e-300, shape)
        return rng.binomial(np.asarray(sizes, dtype=np.int64), rates, shape).astype(float)

    def rates_near(self, counts: Array) -> Array:
        if self.concentrations:
            return (counts[:, None] + 0.5) / (self.size + 1)
        a, b = counts[:, None] + 1, self.size - counts[:, None] + 1
        return special.expit(np.log(a / b) + _KERNEL_SCORES * np.sqrt(1 / a + 1 / b))

    def text(self, rate: str = "rate") -> str:
        size = f"{self.size:.15g}"
        parts = [f"BetaBinomial({size}, {rate} * {c:.6g}, (1 - {rate}) * {c:.6g})" for c in self.concentrations]
        return _mixture_text(self.weights, parts) or f"Binomial({size}, {rate})"

    def closed_form(self, rate: Belief) -> Belief | None:
        rate = Beta(1, 1) if rate == Uniform(0, 1) else rate
        return BetaBinomial(self.size, rate.a, rate.b) if isinstance(rate, Beta) and not self.concentrations else None


@dataclass(frozen=True)
class Exposure(Sampling):
    """Poisson or, with `shapes`, negative binomial averaged over those with `weights`."""

    shapes: tuple[float, ...] = ()
    weights: tuple[float, ...] = ()

    most = math.inf

    @property
    def variance_terms(self) -> tuple[float, float]:
        return self.size, self.size**2 * float(np.dot(self.weights, 1 / np.array(self.shapes)))

    def log_mass(self, counts: Array, rates: Array) -> Array:
        if not self.shapes:
            return poisson_log_mass(counts, rates * self.size)
        logs = [negative_binomial_log_mass(counts, rates * self.size, shape) for shape in self.shapes]
        return log_sum_exp(np.stack(logs, axis=-1) + np.log(self.weights))

    def draw(self, rates: Array, sizes: float | Array, rng: np.random.Generator) -> Array:
        means = rates * sizes
        if self.shapes:
            agreement = rng.choice(self.shapes, rates.shape, p=self.weights)
            means = rng.gamma(agreement, means / agreement)
        return rng.poisson(np.minimum(means, MOST_COUNT)).astype(float)

    def rates_near(self, counts: Array) -> Array:
        shape = counts[:, None] + 1
        return shape / self.size * (1 if self.shapes else np.exp(_KERNEL_SCORES / np.sqrt(shape)))

    def text(self, rate: str = "rate") -> str:
        parts = [f"NegativeBinomial({rate} * {self.size:.15g}, {shape:.6g})" for shape in self.shapes]
        return _mixture_text(self.weights, parts) or f"Poisson({rate} * {self.size:.15g})"

    def closed_form(self, rate: Belief) -> Belief | None:
        gamma = None if self.shapes else _as_gamma(rate)
        return NegativeBinomial(self.size * gamma.shape / gamma.rate, gamma.shape) if gamma else None


def _as_gamma(rate: Belief) -> Gamma | None:
    return Gamma(1, rate.rate) if isinstance(rate, Exponential) else rate if isinstance(rate, Gamma) else None


@dataclass(frozen=True)
class _Lomax(Belief):
    """An exponential waiting time whose rate is Gamma(shape, scale)."""

    shape: float
    scale: float

    support = (0.0, math.inf)
    unimodal = True

    def _moments(self) -> Moments:
        if self.shape <= 1:
            return None, None
        mean = self.scale / (self.shape - 1)
        return mean, mean * math.sqrt(self.shape / (self.shape - 2)) if self.shape > 2 else None

    def _log_density(self, x: Array) -> Array:
        return math.log(self.shape / self.scale) - (self.shape + 1) * np.log1p(x / self.scale)

    def _cdf(self, x: Array) -> Array:
        return -np.expm1(-self.shape * np.log1p(x / self.scale))

    def _sf(self, x: Array) -> Array:
        return np.exp(-self.shape * np.log1p(x / self.scale))

    def _quantile(self, p: Array) -> Array:
        return self.scale * np.expm1(-np.log1p(-p) / self.shape)


def _mixture_text(weights: tuple[float, ...], parts: list[str]) -> str:
    if len(parts) == 1:
        return parts[0]
    return " + ".join(f"{weight:.15g} * {part}" for weight, part in zip(weights, parts, strict=True))
