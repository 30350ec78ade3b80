"""One interface to what is known about a quantity, whether by formula, quadrature, table or draws."""

import math
from abc import ABC, abstractmethod
from typing import TypeVar

import numpy as np
from scipy import special

from engine.beliefs import regions
from engine.beliefs.arrays import Array, Interval, elementwise, lazy, subdivide
from engine.errors import InputError

Moments = tuple[float | None, float | None]
At = TypeVar("At", float, Array)  # a number gives a number, and an array an array

_CURVE_POINTS = 300
_LANDMARK_LEVELS = special.ndtr(np.linspace(-4.8, 4.8, 25))
_NODE_SCORES = np.linspace(-7.5, 7.5, 301)


class Belief(ABC):
    """A probability distribution over one quantity.

    Subclasses write the underscored methods, which get flat arrays of values inside the support (whole numbers, for
    a discrete belief) with numpy's warnings off. An improper belief has a density and a curve, but no probabilities.
    """

    @property
    def discrete(self) -> bool:
        return False

    @property
    def proper(self) -> bool:
        return True

    @property
    def unimodal(self) -> bool:
        """Whether the density is known to have a single peak, which allows a faster search for the HDI."""
        return False

    @property
    @abstractmethod
    def support(self) -> Interval: ...

    @abstractmethod
    def _moments(self) -> Moments: ...

    @abstractmethod
    def _log_density(self, x: Array) -> Array: ...

    @abstractmethod
    def _cdf(self, x: Array) -> Array: ...

    @abstractmethod
    def _sf(self, x: Array) -> Array: ...

    @abstractmethod
    def _quantile(self, p: Array) -> Array: ...

    @lazy
    def _finite_moments(self) -> Moments:
        with np.errstate(all="ignore"):
            moments = self._moments() if self.proper else (None, None)
        mean, sd = (float(value) if value is not None and math.isfinite(value) else None for value in moments)
        return mean, sd

    @lazy
    def mean(self) -> float | None:
        return self._finite_moments[0]

    @lazy
    def sd(self) -> float | None:
        return self._finite_moments[1]

    @lazy
    def median(self) -> float:
        return self.quantile(0.5)

    def log_density(self, x: At) -> At:
        """The log density, or for a discrete belief the log probability."""
        return elementwise(self._log_density_anywhere, x)

    def density(self, x: At) -> At:
        return elementwise(lambda values: np.exp(self._log_density_anywhere(values)), x)

    def cdf(self, x: At) -> At:
        """P(X ≤ x)."""
        return elementwise(lambda values: self._tail(values, upper=False), x)

    def sf(self, x: At) -> At:
        """P(X > x), accurate where it is tiny."""
        return elementwise(lambda values: self._tail(values, upper=True), x)

    def quantile(self, p: At) -> At:
        """The lowest value whose cdf reaches p."""
        return elementwise(self._quantile_anywhere, p)

    def between(self, a: float, b: float) -> float:
        """P(a ≤ X ≤ b)."""
        ends = np.array([np.nextafter(a, -np.inf) if self.discrete else a, b])
        below = self.cdf(ends)
        return max(0.0, float(below[1] - below[0] if below[0] < 0.5 else -np.diff(self.sf(ends))[0]))

    def eti(self, mass: float) -> Interval:
        """The interval with equal tails."""
        low, high = self.quantile(np.array([(1 - mass) / 2, (1 + mass) / 2])).tolist()
        return low, high

    def hdi(self, mass: float) -> list[Interval]:
        """The highest-density region, in one or more parts. Where the density is flat, central values come first."""
        if self.unimodal and not self.discrete:
            self._require_proper()
            return [regions.around_peak(self._quantile, self._log_density, self.support, mass)]
        return regions.highest_cells(self.cdf, self.log_density, self.landmarks, self.support, mass, self.discrete)

    def span(self, tail: float = 0.001) -> Interval:
        """A finite range worth plotting: all but `tail` at each end, cut short where the tails are very long."""
        if not self.proper:
            low, high = self.support
            start = low if math.isfinite(low) else min(high, 1.0) - max(2.0, abs(min(high, 1.0)))
            return start, min(high, start + max(2.0, abs(start)))
        inner = min(25 * tail, max(tail, 0.1))
        low, left, right, high = self.quantile(np.array([tail, inner, 1 - inner, 1 - tail])).tolist()
        if right > left:
            reach = max(0.6 * (right - left), 10 * self.discrete)
            low, high = max(low, left - reach), min(high, right + reach)
        low, high = max(low, -1e300), min(high, 1e300)
        if self.discrete:
            return float(math.floor(low)), float(math.ceil(high))
        if high - low > max(1e-14 * abs(low), 1e-290):
            return low, high
        margin = 0.01 * abs(low) if abs(low) > 1e-290 else 0.01
        return low - margin, high + margin

    def curve(self, low: float, high: float) -> tuple[Array, Array]:
        """Finite points of the density from low to high, dense where the belief is."""
        if self.discrete:
            x = self._whole_numbers(low, high)
            return x, self.density(x)
        first, last = self.support
        steps = [math.nextafter(first, -math.inf), first, last, math.nextafter(last, math.inf)]
        own = subdivide(self.landmarks, 6) if self.proper else np.empty(0)
        x = np.unique(np.concatenate([np.linspace(low, high, _CURVE_POINTS // 2), own, steps]))
        x = x[(x >= low) & (x <= high)]
        y = self.density(x)
        return x, y if np.isfinite(y).all() and not self.has_pole else self._level_off(x, y)

    def draws(self, n: int, rng: np.random.Generator) -> Array:
        """Independent draws."""
        return self.quantile(rng.uniform(2.0**-53, 1.0, n))

    @lazy
    def landmarks(self) -> Array:
        """Sorted finite points that cover the belief, close enough that its density is simple between them."""
        points = self.quantile(_LANDMARK_LEVELS)
        return np.unique(np.clip(points, -1e300, 1e300))

    @lazy
    def nodes(self) -> tuple[Array, Array]:
        """Values and weights such that a weighted sum of a smooth function is its expectation."""
        weights = np.exp(-0.5 * _NODE_SCORES**2)
        return np.clip(self.quantile(special.ndtr(_NODE_SCORES)), -1e300, 1e300), weights / weights.sum()

    @lazy
    def has_pole(self) -> bool:
        """Whether the density is infinite at an end of the support."""
        return bool(np.isposinf(self.log_density(np.array(self.support))).any())

    def _level_off(self, x: Array, y: Array) -> Array:
        """Cap a density that is infinite somewhere at its height a pixel or two away, so the rest stays visible."""
        low, high = self.span() if self.proper else (x[0], x[-1])
        poles = np.concatenate([x[~np.isfinite(y)], [end for end in self.support if self.density(end) == np.inf]])
        for pole in np.unique(poles):
            margin = (high - low) / 300
            beside = self.density(np.array([pole - margin, pole + margin]))
            y = np.where(np.abs(x - pole) <= margin, np.minimum(y, min(beside.max(), 1e300)), y)
        return np.minimum(y, 1e300)

    def _whole_numbers(self, low: float, high: float) -> Array:
        first, last = np.ceil(max(low, self.support[0])), np.floor(min(high, self.support[1]))
        if last - first <= _CURVE_POINTS:
            return np.arange(first, last + 1)
        x = np.concatenate([np.linspace(first, last, _CURVE_POINTS // 2), subdivide(self.landmarks, 6)]).round()
        return np.unique(x[(x >= first) & (x <= last)])

    def _log_density_anywhere(self, x: Array) -> Array:
        low, high = self.support
        inside = (x >= low) & (x <= high) & np.isfinite(x)
        if self.discrete:
            inside &= x == np.floor(x)
        if inside.all():
            return self._log_density(x)
        result = np.full(x.shape, -np.inf)
        result[inside] = self._log_density(x[inside])
        return result

    def _tail(self, x: Array, upper: bool) -> Array:
        self._require_proper()
        low, high = self.support
        x = np.floor(x) if self.discrete else x
        inside = (x >= low) & (x < high) & np.isfinite(x)
        result = ((x >= high) != upper).astype(float)
        result[inside] = np.minimum(np.maximum((self._sf if upper else self._cdf)(x[inside]), 0.0), 1.0)
        return result

    def _quantile_anywhere(self, p: Array) -> Array:
        self._require_proper()
        low, high = self.support
        inside = (p > 0) & (p < 1)
        result = np.where(p <= 0, float(low), float(high))
        result[inside] = np.minimum(np.maximum(self._quantile(p[inside]), low), high)
        return result

    def _require_proper(self) -> None:
        if not self.proper:
            raise InputError(
                "This prior is spread over an endless range, so it gives no probabilities by itself. "
                "Add observations, or state a plausible range."
            )
