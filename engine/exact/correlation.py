"""The correlation of two normal variables, under a flat prior."""

import math
from dataclasses import dataclass

import numpy as np

from engine.beliefs.arrays import Array, lazy
from engine.beliefs.grid import Grid

_CLOSEST = 1 - 1e-8  # to a perfect line, where the posterior would be a single point
_TERMS = np.arange(200)


@dataclass(frozen=True)
class CorrelationUpdate:
    """From the correlation `seen` in `count` independent pairs, which may be a fraction and is at least 3.

    The means have flat priors, and the sds priors that are flat in their logs (Jeffreys, 1961).
    """

    seen: float
    count: float

    @property
    def bounded(self) -> float:
        return min(max(self.seen, -_CLOSEST), _CLOSEST)

    def _series(self, correlation: Array) -> Array:
        """₂F₁(½, ½; n − ½; (1 + ρr) / 2). Its terms fall at least as fast as k^(½ − n)."""
        k = _TERMS[: 200 if self.count < 10 else 25]
        ratios = (k + 0.5) ** 2 / (k + self.count - 0.5) / (k + 1)
        terms = np.cumprod(ratios * (1 + correlation[..., None] * self.bounded) / 2, axis=-1)
        total: Array = 1 + terms.sum(axis=-1)
        return total

    def _log_likelihood(self, correlation: Array) -> Array:
        """Against that of no correlation (Fisher, 1915)."""
        seen = self.bounded
        logs = (self.count - 1) / 2 * (np.log1p(-correlation) + np.log1p(correlation))
        apart = (1 - seen) * (1 + seen) + seen * (seen - correlation)  # 1 − ρr, without its rounding
        logs -= (self.count - 1.5) * np.log(apart)
        return logs + np.log(self._series(correlation) / self._series(np.zeros(1)))

    @lazy
    def belief(self) -> Grid:
        hints = np.tanh(math.atanh(self.bounded) + np.array([-8, -3, 0, 3, 8]) / math.sqrt(self.count))
        return Grid(self._log_likelihood, (-1.0, 1.0), hints, tolerance=1e-7)

    @property
    def log_bf(self) -> float:
        """For any correlation, against none."""
        return self.belief.log_area - math.log(2)
