"""A belief whose density is known at fixed points. It is quick to make, and its probabilities hold to about 1e-4."""

import math

import numpy as np
from scipy import special

from engine.beliefs.arrays import Array, Interval, lazy
from engine.beliefs.belief import Belief, Moments

_STEP = 0.06  # between points, in the stretched coordinate
_FEWEST_POINTS = 100


def stretched_points(low: float, middle: float, high: float, width: float) -> Array:
    """Points from `low` to `high` that are even within `width` of the middle, and ever sparser beyond."""
    start = math.asinh((low - middle) / width)
    stop = math.asinh((high - middle) / width)
    return middle + width * np.sinh(np.linspace(start, stop, max(round((stop - start) / _STEP), _FEWEST_POINTS)))


def cumulative_scores(masses: Array) -> Array:
    """The normal scores at the edges of cells with these masses, along the last axis."""
    totals = np.cumsum(masses, axis=-1)
    below = np.concatenate([np.zeros_like(totals[..., :1]), totals / totals[..., -1:]], axis=-1)
    return special.ndtri(below.clip(1e-15, 1 - 1e-15))


class Interpolated(Belief):
    """`heights` are in proportion to the density at `x`, which is from `stretched_points`.

    Only the first `moments` of the mean and the sd exist.
    """

    def __init__(self, x: Array, heights: Array, support: Interval = (-math.inf, math.inf), moments: int = 2) -> None:
        self._x = x
        self._support = support
        self._moment_count = moments
        masses = heights * np.gradient(x)  # the trapezoid rule, in the coordinate in which the points are even
        cells = (masses[1:] + masses[:-1]) / 2
        self._heights = heights / cells.sum()
        self._masses = masses / cells.sum()
        self._masses[[0, -1]] /= 2
        self._scores = cumulative_scores(cells)

    @property
    def support(self) -> Interval:
        return self._support

    @lazy
    def _one_peak(self) -> bool:
        heights = self._heights
        floor = np.minimum(np.maximum.accumulate(heights), np.maximum.accumulate(heights[::-1])[::-1])
        return bool((floor - heights).max() < 0.01 * heights.max())

    @property
    def unimodal(self) -> bool:
        return self._one_peak

    def _moments(self) -> Moments:
        mean = float(self._masses @ self._x)
        sd = math.sqrt(self._masses @ (self._x - mean) ** 2)
        return mean if self._moment_count > 0 else None, sd if self._moment_count > 1 else None

    def _log_density(self, x: Array) -> Array:
        return np.interp(x, self._x, np.log(np.maximum(self._heights, 1e-300)), -math.inf, -math.inf)

    def _cdf(self, x: Array) -> Array:
        return special.ndtr(np.interp(x, self._x, self._scores))

    def _sf(self, x: Array) -> Array:
        return special.ndtr(-np.interp(x, self._x, self._scores))

    def _quantile(self, p: Array) -> Array:
        return np.interp(special.ndtri(p), self._scores, self._x)
