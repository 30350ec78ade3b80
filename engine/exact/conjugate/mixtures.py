"""Many mixtures of Betas or Gammas at once, so that ten thousand beliefs cost a few array operations."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import special

from engine.beliefs.arrays import Array, lazy
from engine.exact.conjugate.components import Pair, RateComponents, pooled_moments

_REACH = 700.0  # on the link scale
_WIDEST_SPLIT = 9.0  # the logit of the left tail's share of both tails, beyond which an HDI touches a bound


@dataclass(frozen=True, eq=False)
class Mixtures:
    """Each row of `a` and `b` is one mixture. `weights` are the same for all, or else have a row for each."""

    family: RateComponents
    a: Array
    b: Array
    weights: Array

    def take(self, rows: NDArray[np.intp]) -> "Mixtures":
        weights = self.weights if self.weights.ndim == 1 else self.weights[rows]
        return Mixtures(self.family, self.a[rows], self.b[rows], weights)

    def _weighed(self, parts: Array) -> Array:
        sums: Array = parts @ self.weights if self.weights.ndim == 1 else (parts * self.weights).sum(axis=1)
        return sums

    @lazy
    def moments(self) -> Pair:
        return pooled_moments(self.weights, *self.family.moments(self.a, self.b))

    @lazy
    def _log_areas(self) -> Array:
        return self.family.log_area(self.a, self.b)

    def cdf(self, x: Array) -> Array:
        return self._weighed(self.family.cdf(self.a, self.b, x[:, None]))

    def density(self, x: Array) -> Array:
        return self._weighed(np.exp(self.family.log_kernel(self.a, self.b, x[:, None]) - self._log_areas))

    @np.errstate(all="ignore")
    def quantile(self, p: Array) -> Array:
        """Newton's method on the log of the nearer tail, from the single part that has the mixture's moments."""
        family = self.family
        if self.a.shape[1] == 1:
            return family.quantile(self.a[:, 0], self.b[:, 0], p)
        mean, variance = self.moments
        close = 1e-3 * np.minimum(np.sqrt(variance) / family.unit_variance(mean), 1)
        u = np.clip(np.nan_to_num(family.link(family.quantile(*family.matching(mean, variance), p))), -_REACH, _REACH)
        low, high, rows = np.full(len(u), -_REACH), np.full(len(u), _REACH), np.arange(len(u))
        for _ in range(60):
            part, x, target = self.take(rows), family.back(u[rows]), p[rows]
            below, slope = part.cdf(x), part.density(x) * family.unit_variance(x)
            step = np.where(
                target < 0.5, below * np.log(target / below), (1 - below) * np.log((1 - below) / (1 - target))
            )
            low[rows] = np.where(below < target, u[rows], low[rows])
            high[rows] = np.where(below < target, high[rows], u[rows])
            newton = u[rows] + step / slope
            inside = (newton >= low[rows]) & (newton <= high[rows])
            moved = np.where(inside, newton, (low[rows] + high[rows]) / 2)
            unsettled = np.abs(moved - u[rows]) > close[rows] * np.where(inside, 1, 1e-3)
            u[rows] = moved
            if not len(rows := rows[unsettled]):
                break
        return family.back(u)

    @np.errstate(all="ignore")
    def shortest(self, mass: float) -> Pair:
        """The ends of each HDI, for densities with one peak: the split of the tails at which both ends are as dense."""
        count = len(self.a)
        ends, split, last = np.empty((2, count)), np.zeros(count), np.zeros((2, count))
        low, high, rows = np.full(count, -np.inf), np.full(count, np.inf), np.arange(count)
        for turn in range(40):
            part, at = self.take(rows), split[rows]
            left = (1 - mass) * special.expit(at)
            ends[:, rows] = part.quantile(left), part.quantile(left + mass)
            tilt = np.nan_to_num(np.log(part.density(ends[0, rows]) / part.density(ends[1, rows])))
            low[rows], high[rows] = np.where(tilt < 0, at, low[rows]), np.where(tilt < 0, high[rows], at)
            slope = (tilt - last[1, rows]) / (at - last[0, rows]) if turn else 0.8
            secant = at - tilt / slope
            inside = (secant >= low[rows]) & (secant <= high[rows])
            moved = np.clip(np.where(inside, secant, (low[rows] + high[rows]) / 2), -_WIDEST_SPLIT, _WIDEST_SPLIT)
            last[:, rows], split[rows] = (at, tilt), moved
            if not len(rows := rows[np.abs(moved - at) > 1e-6]):
                break
        least, most = self.family.support
        at_least, at_most = np.flatnonzero(split == -_WIDEST_SPLIT), np.flatnonzero(split == _WIDEST_SPLIT)
        ends[0, at_least], ends[1, at_least] = least, self.take(at_least).quantile(np.full(len(at_least), mass))
        if np.isfinite(most):
            ends[0, at_most], ends[1, at_most] = self.take(at_most).quantile(np.full(len(at_most), 1 - mass)), most
        return ends[0], ends[1]
