"""A joint belief about several quantities whose errors are correlated."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

from engine.beliefs.arrays import Array
from engine.beliefs.families import StudentT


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
