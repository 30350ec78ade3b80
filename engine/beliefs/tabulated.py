"""Beliefs about whole numbers, held as tables."""

import math

import numpy as np
from numpy.typing import ArrayLike

from engine.beliefs import regions
from engine.beliefs.arrays import Array, Interval, lazy, subdivide
from engine.beliefs.belief import Belief, Moments

_ROUNDING = 1 - 1e-12  # so that a sum which should equal p exactly still reaches it


class Tabulated(Belief):
    """Whole numbers with their probabilities, which are scaled to add up to 1. Repeated values add up."""

    discrete = True

    def __init__(self, values: ArrayLike, probabilities: ArrayLike) -> None:
        self.values, places = np.unique(np.asarray(values, dtype=float), return_inverse=True)
        weights = np.bincount(places, np.asarray(probabilities, dtype=float))
        self.probabilities = weights / weights.sum()
        self._below = np.cumsum(self.probabilities)

    @property
    def support(self) -> Interval:
        return float(self.values[0]), float(self.values[-1])

    @lazy
    def nodes(self) -> tuple[Array, Array]:
        return self.values, self.probabilities

    def hdi(self, mass: float) -> list[Interval]:
        with np.errstate(divide="ignore"):
            chosen = self.values[regions.highest_first(np.log(self.probabilities), self.probabilities, mass)]
        parts = np.split(chosen, np.flatnonzero(np.diff(chosen) > 1) + 1)
        return [(float(part[0]), float(part[-1])) for part in parts]

    def _whole_numbers(self, low: float, high: float) -> Array:
        """Thinning keeps the likeliest value of each stretch, so that no spike is lost."""
        if high - low <= 300:
            return super()._whole_numbers(low, high)
        shown = np.flatnonzero((self.values >= low) & (self.values <= high))
        stretches = np.array_split(shown, min(max(len(shown), 1), 300))
        return self.values[[part[self.probabilities[part].argmax()] for part in stretches if len(part)]]

    def _moments(self) -> Moments:
        mean = self.probabilities @ self.values
        return mean, math.sqrt(self.probabilities @ (self.values - mean) ** 2)

    def _log_density(self, x: Array) -> Array:
        places = np.searchsorted(self.values, x)
        return np.log(np.where(self.values[places] == x, self.probabilities[places], 0.0))

    def _cdf(self, x: Array) -> Array:
        return self._below[np.searchsorted(self.values, x, side="right") - 1]

    def _sf(self, x: Array) -> Array:
        return np.cumsum(self.probabilities[::-1])[::-1][np.searchsorted(self.values, x, side="right")]

    def _quantile(self, p: Array) -> Array:
        return self.values[np.searchsorted(self._below[:-1], p * _ROUNDING)]


class Knotted(Belief):
    """Whole numbers whose log probability is known, up to a constant, at some knots and is linear between them.

    With every number a knot it is exact. With fewer, a range of any size costs the same.
    """

    discrete = True

    def __init__(self, knots: Array, log_masses: Array, moments: Moments | None = None) -> None:
        relative = np.maximum(log_masses - log_masses.max(), -2000.0)
        self._knots = knots
        self._known_moments = moments
        self._widths = np.append(np.diff(knots), 1.0)
        self._slopes = np.append(np.diff(relative), 0.0) / self._widths
        with np.errstate(all="ignore"):
            blocks = _geometric_sum(relative, self._slopes, self._widths)
        self.log_total = float(log_masses.max() + math.log(blocks.sum()))
        self._starts = relative - math.log(blocks.sum())
        self._blocks = blocks / blocks.sum()
        self._before = np.append(0.0, np.cumsum(self._blocks)[:-1])
        self._after = np.append(np.cumsum(self._blocks[::-1])[-2::-1], 0.0)

    @property
    def support(self) -> Interval:
        return float(self._knots[0]), float(self._knots[-1])

    def _moments(self) -> Moments:
        if self._known_moments is not None:
            return self._known_moments
        spread = (self._widths**2 - 1) / 12
        middles = self._knots + (self._widths - 1) / 2 + np.clip(self._slopes * spread, -self._widths, self._widths)
        mean = self._blocks @ middles
        return mean, math.sqrt(self._blocks @ ((middles - mean) ** 2 + spread))

    def no_likelier_than(self, value: float) -> float:
        """The probability of a value that is at most as likely as this one, to the nearest knot."""
        return float(self._blocks[self._starts <= self.log_density(value) + 1e-6].sum())

    def _locate(self, x: Array) -> tuple[np.ndarray, Array]:
        block = np.searchsorted(self._knots, x, side="right") - 1
        return block, x - self._knots[block]

    def _log_density(self, x: Array) -> Array:
        block, offset = self._locate(x)
        return self._starts[block] + self._slopes[block] * offset

    def _cdf(self, x: Array) -> Array:
        block, offset = self._locate(x)
        return self._before[block] + _geometric_sum(self._starts[block], self._slopes[block], offset + 1)

    def _sf(self, x: Array) -> Array:
        block, offset = self._locate(x)
        rest = _geometric_sum(self._log_density(x + 1), self._slopes[block], self._widths[block] - offset - 1)
        return self._after[block] + rest

    def _quantile(self, p: Array) -> Array:
        block = np.searchsorted(self._before, p * _ROUNDING) - 1
        slope = self._slopes[block]
        terms = (p * _ROUNDING - self._before[block]) / np.exp(self._starts[block])
        count = np.where(slope == 0, terms, np.log1p(terms * np.expm1(slope)) / slope)
        return self._knots[block] + np.fmax(np.fmin(np.ceil(count), self._widths[block]), 1) - 1


def knots_over(support: Interval, landmarks: Array, count: int) -> Array:
    """Every whole number in a finite range, or about `count` of them: dense at the landmarks and at both ends."""
    low, high = support
    if high - low <= count:
        return np.arange(low, high + 1)
    steps = np.geomspace(1, high - low, count // 4)
    marks = np.unique(np.clip([low, *landmarks, high], low, high))
    points = np.concatenate([low + steps, high - steps[::2], subdivide(marks, max(count // 2 // len(marks), 2))])
    return np.unique(np.clip(points.round(), low, high))


def _geometric_sum(log_first: Array, slope: Array, count: Array) -> Array:
    """The sum of exp(log_first + slope × i) for i below `count`, taken from its largest term."""
    largest = log_first + np.maximum(slope, 0) * np.maximum(count - 1, 0)
    fall = -np.abs(slope)
    return np.exp(largest) * np.where(slope == 0, count, np.expm1(fall * count) / np.expm1(fall))
