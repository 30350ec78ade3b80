"""Likelihoods of which every value is an integral over a second unknown."""

from abc import abstractmethod
from collections.abc import Iterator

import numpy as np

from engine.beliefs.arrays import Array, lazy
from engine.beliefs.belief import Belief
from engine.beliefs.grid import Grid
from engine.beliefs.panels import SHALLOW
from engine.exact.likelihoods import Likelihood, QuickLikelihood

_DEEP = 50_000.0


class CostlyLikelihood(Likelihood):
    """It is tabulated about its peak, and far into its tails only when some prior pulls the posterior there."""

    @abstractmethod
    def _tabulate(self, depth: float) -> tuple[Grid, float]:
        """The likelihood scaled to area 1, and the log of its area before that."""

    @lazy
    def _near(self) -> tuple[Grid, float]:
        return self._tabulate(SHALLOW)

    @lazy
    def _far(self) -> tuple[Grid, float]:
        return self._tabulate(_DEEP)

    def normalised(self) -> Belief | None:
        return self._near[0]

    def _log(self, x: Array) -> Array:
        shape, log_area = self._near
        return shape.log_density(x) + log_area

    def sketches(self) -> Iterator[QuickLikelihood]:
        yield _sketch(*self._near)
        yield _sketch(*self._far)


def _sketch(shape: Grid, log_area: float) -> QuickLikelihood:
    def log(x: Array) -> Array:
        logs = shape.rough.log_density(x)
        return np.where(logs > -1.5 * _DEEP, logs + log_area, -np.inf)  # lower still, the table no longer falls

    return QuickLikelihood(log, shape.rough_below + log_area)
