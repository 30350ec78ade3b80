"""A continuous belief as a table of normal scores, z = Φ⁻¹(cdf), which is quick to look up in both directions.

In a stretched coordinate the scores of most beliefs lie close to a straight line, so a few exact points and a cubic
between them give probabilities to about 1e-5, whatever the belief's width, poles or tails.
"""

import math
from abc import abstractmethod
from functools import lru_cache

import numpy as np
from scipy import special

from engine.beliefs.arrays import Array, Function, Interval, lazy
from engine.beliefs.belief import Belief, Moments
from engine.beliefs.coordinate import Coordinate
from engine.beliefs.distribution import Family
from engine.beliefs.mixture import Mixture
from engine.beliefs.real import LOG_ROOT_TAU

SCORES = np.linspace(-7, 7, 29)
_FARTHEST = 7.6  # a score beyond this is lost in the rounding of a probability near 1
_STEPS = np.arange(32) / 32
_TOLERANCE = 1e-5  # the cubic's miss at a midpoint, which then joins the table and cuts the miss about eightfold
_MOST_POINTS = 400


class ScoreTable:
    """`score` gives the exact scores of values. `hints` are values spread over the belief, about half a score apart."""

    @np.errstate(all="ignore")
    def __init__(self, score: Function, support: Interval, hints: Array) -> None:
        low, high = support
        inside = np.nextafter(low, high) + 1e-290, np.nextafter(high, low) - 1e-290
        hints = np.unique(np.clip(hints, max(inside[0], -1e150), min(inside[1], 1e150)))
        if len(hints) < 3:  # narrower than floats can tell apart
            hints = np.unique(np.clip(hints[0] + 4 * np.spacing(hints[0]) * np.arange(-3, 4), *inside))
        middle = len(hints) // 2
        width = hints[min(middle + 4, len(hints) - 1)] - hints[max(middle - 4, 0)]
        coordinate = Coordinate(low, high, float(hints[middle]), float(width))
        u, z = _refined(lambda u: score(coordinate.back(u)), coordinate.forward(hints))
        u, self.z, slopes = _cubic(u, z, _STEPS)
        self.x = np.maximum.accumulate(coordinate.back(u))
        self.log_slopes = np.log(np.maximum(slopes, 1e-300)) - coordinate.log_stretch(u)

    def score(self, x: Array) -> Array:
        return np.interp(x, self.x, self.z, left=-40.0, right=40.0)

    def value(self, z: Array) -> Array:
        return np.interp(z, self.z, self.x)


def _rising(u: Array, z: Array) -> tuple[Array, Array]:
    """Sorted, without repeats, and without the points that lie beyond the reach of probabilities."""
    u, first = np.unique(u, return_index=True)
    z = np.maximum.accumulate(np.clip(z[first], -2 * _FARTHEST, 2 * _FARTHEST))
    start = max(int(np.searchsorted(z, -_FARTHEST)) - 1, 0)
    stop = int(np.searchsorted(z, _FARTHEST)) + 1
    return (u[start:stop], z[start:stop]) if len(u[start:stop]) >= 3 else (u, z)


def _refined(score: Function, u: Array) -> tuple[Array, Array]:
    """Halves the gaps until a cubic through the points foretells the scores between them."""
    u, z = _rising(u, score(u))
    doubtful = np.ones(len(u) - 1, bool)
    while doubtful.any() and len(u) < _MOST_POINTS:
        middles, foretold, _ = (each[:-1][doubtful] for each in _cubic(u, z, np.array([0.5])))
        found = score(middles)
        miss = np.abs(special.ndtr(found) - special.ndtr(foretold))
        long = np.diff(u)[doubtful] * np.diff(special.ndtr(z))[doubtful] > 0.08  # too bent to look up along a line
        wrong = middles[(miss > _TOLERANCE) | long | ((np.abs(found - foretold) > 0.05) & (np.abs(found) < 6))]
        known = len(u)
        u, z = _rising(np.append(u, middles), np.append(z, found))
        doubtful = (np.isin(u[:-1], wrong) | np.isin(u[1:], wrong)) & (len(u) > known)
    return u, z


def _cubic(u: Array, z: Array, steps: Array) -> tuple[Array, Array, Array]:
    """Places, values and slopes of a rising Hermite cubic, at these shares of each gap and at the last point."""
    gaps = np.diff(u)
    chords = np.diff(z) / gaps
    inner = (chords[:-1] * gaps[1:] + chords[1:] * gaps[:-1]) / (gaps[:-1] + gaps[1:])
    # A slope of at most three times either chord keeps the cubic from turning back (Fritsch and Carlson).
    slopes = np.concatenate([chords[:1], np.minimum(inner, 3 * np.minimum(chords[:-1], chords[1:])), chords[-1:]])
    left, right, chord, gap = slopes[:-1, None], slopes[1:, None], chords[:, None], gaps[:, None]
    square, cube = 3 * chord - 2 * left - right, left + right - 2 * chord
    values = z[:-1, None] + gap * steps * (left + steps * (square + steps * cube))
    rises = left + steps * (2 * square + 3 * steps * cube)
    return np.append(u[:-1, None] + gap * steps, u[-1]), np.append(values, z[-1]), np.append(rises, slopes[-1])


class Scored(Belief):
    """A belief that answers from its table of scores, which is made when first needed."""

    @abstractmethod
    def _tabulate(self) -> ScoreTable: ...

    @lazy
    def table(self) -> ScoreTable:
        return self._tabulate()

    @property
    def unimodal(self) -> bool:
        table = self.table
        heights = (table.log_slopes - table.z**2 / 2)[np.abs(table.z) < 4]
        floor = np.minimum(np.maximum.accumulate(heights), np.maximum.accumulate(heights[::-1])[::-1])
        return bool((floor - heights).max(initial=0) < 0.05)

    def _log_density(self, x: Array) -> Array:
        table = self.table
        return np.interp(x, table.x, table.log_slopes, -math.inf, -math.inf) - table.score(x) ** 2 / 2 - LOG_ROOT_TAU

    def _cdf(self, x: Array) -> Array:
        return special.ndtr(self.table.score(x))

    def _sf(self, x: Array) -> Array:
        return special.ndtr(-self.table.score(x))

    def _quantile(self, p: Array) -> Array:
        return self.table.value(special.ndtri(p))

    def curve(self, low: float, high: float) -> tuple[Array, Array]:
        """Few points where the belief is thin, which makes several dashed curves quick to paint."""
        own = self.table.value(np.linspace(-4, 4, 81))
        heights = self.density(own)
        if not self.unimodal or max(heights[0], heights[-1]) > 0.01 * heights.max():  # it may jump at an edge
            return super().curve(low, high)
        x = np.unique(np.concatenate([np.linspace(low, high, 25), own[(own > low) & (own < high)]]))
        return x, self.density(x)

    def draws(self, n: int, rng: np.random.Generator) -> Array:
        return self.table.value(rng.standard_normal(n))


class Tabled(Scored):
    """A quick stand-in for another continuous belief."""

    def __init__(self, source: Belief) -> None:
        self.source = source

    @property
    def support(self) -> Interval:
        return self.source.support

    def _moments(self) -> Moments:
        return self.source.mean, self.source.sd

    def _tabulate(self) -> ScoreTable:
        hints = self.source.quantile(special.ndtr(SCORES))
        return ScoreTable(lambda x: special.ndtri(self.source.cdf(x)), self.support, hints)


def scored(belief: Belief) -> Scored:
    if isinstance(belief, Scored):
        return belief
    return _remembered(belief) if isinstance(belief, Family | Mixture) else Tabled(belief)


_remembered = lru_cache(maxsize=128)(Tabled)  # an edit to one group leaves the others' tables as they are
