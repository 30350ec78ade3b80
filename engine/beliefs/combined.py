"""The difference, lift and product of two independent quantities, by quadrature."""

import math
from abc import abstractmethod

import numpy as np
from numpy.polynomial import legendre
from scipy import special

from engine.beliefs.arrays import Array, Interval
from engine.beliefs.belief import Belief, Moments
from engine.beliefs.families import Beta
from engine.beliefs.scored import SCORES, Scored, ScoreTable, Tabled, scored
from engine.beliefs.transformed import reciprocal

_POINTS, _WEIGHTS = legendre.leggauss(3)


class _Combined(Scored):
    """A function of X and Y that is monotone in X. Its cdf is the mean, over Y, of a tail of X."""

    def __init__(self, x: Belief, y: Belief) -> None:
        self.x, self.y = scored(x), scored(y)

    @abstractmethod
    def of(self, x: Array, y: Array) -> Array: ...

    @abstractmethod
    def _x_for(self, value: Array, y: Array) -> Array: ...

    @abstractmethod
    def _y_for(self, value: Array, x: Array) -> Array: ...

    def _x_score(self, value: Array, y: Array) -> Array:
        """The score of the chance, given Y, that the result is at most `value`."""
        return self.x.table.score(self._x_for(value, y))

    def _score(self, values: Array) -> Array:
        """Panels over Y's score break wherever either belief changes, so it does not matter which is the narrower."""
        x, y, values = self.x.table, self.y.table, values[:, None]
        crossings = np.nan_to_num(self._y_for(values, x.value(SCORES)))
        own = np.broadcast_to(np.append(SCORES, y.score(np.zeros(1))), (len(values), len(SCORES) + 1))
        edges = np.sort(np.clip(np.hstack([own, y.score(crossings)]), SCORES[0], SCORES[-1]))
        half = np.diff(edges)[:, :, None] / 2
        z = (edges[:, :-1, None] + half * (1 + _POINTS)).reshape(len(values), -1)
        weights = (half * _WEIGHTS).reshape(z.shape) * np.exp(-z * z / 2)
        below = (weights * special.ndtr(self._x_score(values, y.value(z)))).sum(axis=1)
        return special.ndtri(np.minimum(below / weights.sum(axis=1), 1.0))

    @np.errstate(all="ignore")
    def _tabulate(self) -> ScoreTable:
        # The extremes around circles of scores are close to the quantiles.
        turns, radii = np.linspace(0, 2 * math.pi, 16, endpoint=False), SCORES[SCORES >= 0, None]
        rings = self.of(self.x.table.value(radii * np.cos(turns)), self.y.table.value(radii * np.sin(turns)))
        rings = np.nan_to_num(rings)
        hints = np.concatenate([rings.min(axis=1), rings.max(axis=1), self._far_hints()])
        return ScoreTable(self._score, self.support, hints)

    def _far_hints(self) -> Array:
        return np.empty(0)


class Difference(_Combined):
    """X − Y."""

    @property
    def support(self) -> Interval:
        return self.x.support[0] - self.y.support[1], self.x.support[1] - self.y.support[0]

    def of(self, x: Array, y: Array) -> Array:
        return x - y

    def _x_for(self, value: Array, y: Array) -> Array:
        return value + y

    def _y_for(self, value: Array, x: Array) -> Array:
        return x - value

    def _moments(self) -> Moments:
        x, y = self.x, self.y
        mean = None if x.mean is None or y.mean is None else x.mean - y.mean
        return mean, None if x.sd is None or y.sd is None else math.hypot(x.sd, y.sd)


def lift_of(x: Array, y: Array) -> Array:
    """The change from y to x, as a share of y's size. From −10 to −5 is a rise of a half."""
    return (x - y) / np.abs(y)


class Lift(_Combined):
    """(X − Y) / |Y|."""

    @property
    def support(self) -> Interval:
        return -1.0 if min(self.x.support[0], self.y.support[0]) >= 0 else -math.inf, math.inf

    def of(self, x: Array, y: Array) -> Array:
        return lift_of(x, y)

    def _x_for(self, value: Array, y: Array) -> Array:
        return y + value * np.abs(y)

    def _y_for(self, value: Array, x: Array) -> Array:
        """There is one for each sign that Y can have."""
        ends = self.y.table.x[[0, -1]]
        return np.hstack([x / (1 + sign * value) for sign in np.unique(np.where(ends < 0, -1, 1))])

    def _far_hints(self) -> Array:
        """Where Y can be 0, the tails run out much further than any ring reaches."""
        y = self.y.table
        if not y.x[0] < 0 < y.x[-1]:
            return np.empty(0)
        size = np.abs(self.x.table.value(np.array([-1.0, 1]))).max() / np.abs(y.value(np.array([-1.0, 1]))).max()
        return np.outer([-size, size], 10.0 ** np.arange(1, 11)).ravel() - 1

    def _moments(self) -> Moments:
        mean, sd = _product_moments((self.x.mean, self.x.sd), _reciprocal_moments(self.y))
        return None if mean is None else mean - 1, sd


class Product(_Combined):
    """X × Y, for quantities that are not negative."""

    @property
    def support(self) -> Interval:
        return self.x.support[0] * self.y.support[0], self.x.support[1] * self.y.support[1]

    def of(self, x: Array, y: Array) -> Array:
        return x * y

    def _x_for(self, value: Array, y: Array) -> Array:
        return value / y

    def _y_for(self, value: Array, x: Array) -> Array:
        return value / x

    def _moments(self) -> Moments:
        return _product_moments((self.x.mean, self.x.sd), (self.y.mean, self.y.sd))


def _product_moments(first: Moments, second: Moments) -> Moments:
    (mean, sd), (other_mean, other_sd) = first, second
    if mean is None or other_mean is None:
        return None, None
    if sd is None or other_sd is None:
        return mean * other_mean, None
    return mean * other_mean, math.hypot(sd * other_sd, sd * other_mean, mean * other_sd)


def _reciprocal_moments(belief: Belief) -> Moments:
    match belief:
        case Tabled():
            return _reciprocal_moments(belief.source)
        case Product():
            return _product_moments(_reciprocal_moments(belief.x), _reciprocal_moments(belief.y))
        case Beta(a, b):
            mean = (a + b - 1) / (a - 1) if a > 1 else None
            return mean, math.sqrt(mean * b / (a - 1) / (a - 2)) if mean and a > 2 else None
    if belief.support[0] < 0:  # any density at 0 leaves 1 / Y without a mean
        return None, None
    inverse = reciprocal(belief)
    return inverse.mean, inverse.sd
