"""A joint belief about several quantities whose errors are correlated."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

from engine.beliefs.arrays import Array, Interval
from engine.beliefs.belief import Moments
from engine.beliefs.families import StudentT
from engine.beliefs.scored import SCORES, Scored, ScoreTable


class MultivariateT(NamedTuple):
    """Its centre, its scale matrix and its degrees of freedom."""

    levels: Array
    scatter: Array
    freedom: float

    def among(self, places: Sequence[int]) -> "MultivariateT":
        return MultivariateT(self.levels[list(places)], self.scatter[np.ix_(places, places)], self.freedom)

    def stretched(self, factors: Array) -> "MultivariateT":
        """With each error multiplied by its factor."""
        return self._replace(scatter=self.scatter * np.outer(factors, factors))

    def margin(self, place: int) -> StudentT:
        return StudentT(self.freedom, float(self.levels[place]), math.sqrt(self.scatter[place, place]))

    def difference(self, place: int, other: int) -> StudentT:
        variance = self.scatter[place, place] + self.scatter[other, other] - 2 * self.scatter[place, other]
        return StudentT(self.freedom, float(self.levels[place] - self.levels[other]), math.sqrt(variance))

    def unshared_errors(self) -> Array:
        """The sds of independent normal errors that would give the differences about the same 95% intervals."""
        own = np.diag(self.scatter)
        halves = (own[:, None] + own) / 2 - self.scatter
        allowance = special.stdtrit(self.freedom, 0.975) / special.ndtri(0.975)
        return np.asarray(allowance * np.sqrt(halves.sum(axis=1) / (len(own) - 1)))


class CorrelatedLift(Scored):
    """(X − Y) / |Y| for a `pair` whose Y is all but sure of its sign, by the method of Fieller (1954)."""

    def __init__(self, pair: MultivariateT, support: Interval) -> None:
        self._pair = pair
        self._support = support

    @property
    def support(self) -> Interval:
        return self._support

    def _moments(self) -> Moments:
        values, weights = self.nodes
        mean = float(weights @ values)
        return mean, math.sqrt(weights @ (values - mean) ** 2)

    def _gap_and_error(self, lifts: Array) -> tuple[Array, Array]:
        """Of the multiple of Y that each lift makes X, less X."""
        (x, y), scatter, _ = self._pair
        times = 1 + lifts * np.sign(y)
        return times * y - x, np.sqrt(scatter[0, 0] - 2 * times * scatter[0, 1] + times**2 * scatter[1, 1])

    def _score(self, lifts: Array) -> Array:
        gap, error = self._gap_and_error(lifts)
        return np.asarray(special.ndtri(special.stdtr(self._pair.freedom, gap / error)))

    def _tabulate(self) -> ScoreTable:
        (x, y), _, freedom = self._pair
        middle = np.array([(x - y) / abs(y)])
        reach = special.stdtrit(freedom, special.ndtr(SCORES[np.abs(SCORES) <= 5]))
        return ScoreTable(self._score, self.support, middle + reach * self._gap_and_error(middle)[1] / abs(y))
