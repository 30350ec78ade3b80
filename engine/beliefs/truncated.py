"""A family cut to a range and scaled up again."""

import math
from dataclasses import dataclass

import numpy as np

from engine.beliefs.arrays import Array, Interval, lazy
from engine.beliefs.belief import Moments
from engine.beliefs.distribution import Distribution, Family, number_text
from engine.beliefs.grid import Grid, NoAreaError
from engine.beliefs.positive import LogFlat
from engine.beliefs.tabulated import Knotted, knots_over

_LEAST_DIRECT_MASS = 1e-4  # with less left than this, differences of the family's cdf lose too many digits


@dataclass(frozen=True)
class Truncated(Distribution):
    """Made by `truncate`, which keeps the bounds within the family's support."""

    base: Family
    lower: float
    upper: float

    @property
    def support(self) -> Interval:
        return self.lower, self.upper

    @property
    def discrete(self) -> bool:
        return self.base.discrete

    @property
    def proper(self) -> bool:
        bounded = math.isfinite(self.upper - self.lower) and (self.lower > 0 or not isinstance(self.base, LogFlat))
        return self.base.proper or bounded

    @property
    def unimodal(self) -> bool:
        return self.base.unimodal

    def text(self, digits: int | None = None) -> str:
        width = self.upper - self.lower if math.isfinite(self.upper - self.lower) else self.base.sd or 0.0
        bounds = zip(("lower", "upper"), self.support, self.base.support, strict=True)
        cuts = [f"{name}={number_text(bound, digits, width)}" for name, bound, end in bounds if bound != end]
        return f"{self.base.name}({', '.join(self.base.written_arguments(digits) + cuts)})"

    @lazy
    def log_mass(self) -> float:
        """The log of the family's probability within the bounds; 0 if that is infinite."""
        if not self.proper:
            return 0.0
        if self._direct:
            return math.log(self.base.between(self.lower, self.upper))
        try:
            return self._table.log_area if isinstance(self._table, Grid) else self._table.log_total
        except NoAreaError:
            return -math.inf

    @lazy
    def _direct(self) -> bool:
        return self.base.proper and self.base.between(self.lower, self.upper) > _LEAST_DIRECT_MASS

    @lazy
    def _table(self) -> Grid | Knotted:
        base = self.base
        if not self.discrete:
            return Grid(base.log_density, self.support, base.landmarks[::2] if base.proper else np.empty(0))
        last = min(self.upper, 2 * max(self.lower, base.quantile(1 - 1e-15)) + 1000)
        knots = knots_over((self.lower, last), base.landmarks, 20_000)
        log_masses = base.log_density(knots)
        if log_masses.max() == -math.inf:
            raise NoAreaError(infinite=False)
        return Knotted(knots, log_masses)

    @property
    def _by_formula(self) -> bool:
        return self._direct and not self.discrete

    def _moments(self) -> Moments:
        return self._table.mean, self._table.sd

    def _log_density(self, x: Array) -> Array:
        return self.base.log_density(x) - self.log_mass

    def _cdf(self, x: Array) -> Array:
        if not self._by_formula:
            return self._table.cdf(x)
        return (self.base.cdf(x) - self.base.cdf(self.lower)) / math.exp(self.log_mass)

    def _sf(self, x: Array) -> Array:
        if not self._by_formula:
            return self._table.sf(x)
        return (self.base.sf(x) - self.base.sf(self.upper)) / math.exp(self.log_mass)

    def _quantile(self, p: Array) -> Array:
        if not self._by_formula:
            return self._table.quantile(p)
        x = self.base.quantile(np.minimum(self.base.cdf(self.lower) + p * math.exp(self.log_mass), 1 - 2.0**-53))
        return np.clip(x, self.lower, self.upper)
