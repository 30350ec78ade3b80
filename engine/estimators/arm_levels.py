"""The level of a metric in each arm of an experiment, and each arm's contrast with the control.

A level is a ratio of totals over independent units, with the variance of the delta method (Deng and others, 2018). No
shape is assumed for single values. What a small arm has not yet seen of a long tail is borrowed from the other arms.
"""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from engine.beliefs.arrays import Array, Interval, lazy
from engine.estimators.adjustment import Covariates

Codes = NDArray[np.intp]

_BORROWED = 5  # rare events' worth of the pooled variance, in an arm whose own variance is lower
_SCORES_MATCHED = (2, 30)  # Student's t is stood in for by the normal with the same tail at the score, within these
_HALF_EVENT = 0.5  # what stands in for none at all, as in Jeffreys's prior


class MetricShape(NamedTuple):
    """What single values of a metric are like. `typical` is the mean of those that are not 0."""

    support: Interval
    yes_no: bool
    typical: float
    zeros: float  # as a share of the values

    @classmethod
    def of(cls, values: Array, *, share: bool, yes_no: bool) -> "MetricShape":
        """`share` says that a level cannot pass 1."""
        if values.min() < 0:
            return cls((-math.inf, math.inf), False, 0.0, 0.0)
        positive = int(np.count_nonzero(values))
        typical = float(values.sum()) / positive if positive else 1.0
        return cls((0.0, 1.0 if share else math.inf), yes_no, typical, 1 - positive / len(values))

    @property
    def signed(self) -> bool:
        return self.support[0] < 0

    @property
    def share(self) -> bool:
        return self.support[1] == 1


class Contrast(NamedTuple):
    """Of each arm against the control. `cautious_errors` are for the evidence: they make the differences normal."""

    differences: Array
    errors: Array
    freedoms: Array
    cautious_errors: Array
    log_ratios: Array  # NaN for a signed metric
    log_errors: Array

    def ends(self, interval: float, *, relative: bool) -> Array:
        """The low ends, estimates and high ends of the lifts, or else of the differences."""
        reach = special.stdtrit(self.freedoms, (1 + interval) / 2)
        steps = np.array([-reach, 0 * reach, reach])
        if relative:
            return np.expm1(np.minimum(self.log_ratios + steps * self.log_errors, 300))
        return np.asarray(self.differences + steps * self.errors)


class Levels(NamedTuple):
    """The last axis of each array is the arm. An arm with under two units has NaN.

    `seen` are the estimates, and `levels` the same kept off the ends of the support. `counts` are effective numbers
    of units, and `spreads` the variances of single ones. `shared` is a variance that all arms have in common, and which
    leaves their differences alone.
    """

    counts: Array
    seen: Array
    levels: Array
    spreads: Array
    variances: Array
    log_variances: Array
    shared: float

    def part(self, index: Any) -> "Levels":
        arrays = {name: each[index] for name, each in self._asdict().items() if name != "shared"}
        return self._replace(**arrays)

    @np.errstate(all="ignore")
    def against(self, control: int) -> Contrast:
        """Welch's error fails where a small arm has missed the tail, and the pooled one where it has hit it."""
        base = self.part(np.s_[..., [control]])
        own, other = self.counts - 1, base.counts - 1
        variances = self.variances + base.variances
        freedoms = np.maximum(variances**2 / (self.variances**2 / own + base.variances**2 / other), 1)
        spread = (own * self.spreads + other * base.spreads) / (own + other)
        differences = self.seen - base.seen
        cautious = np.sqrt(np.maximum(variances, spread * (1 / self.counts + 1 / base.counts)))
        scores = np.clip(np.abs(differences) / cautious, *_SCORES_MATCHED)
        cautious *= scores / -special.ndtri(special.stdtr(freedoms, -scores))
        return Contrast(
            differences,
            np.sqrt(variances),
            freedoms,
            cautious,
            np.log(self.levels / base.levels),
            np.sqrt(self.log_variances + base.log_variances),
        )


@dataclass(frozen=True, eq=False)
class UnitOutcomes:
    """One entry for each unit. A level is the total of `values` over that of `sizes`, which are 1 unless given."""

    values: Array
    sizes: Array | None
    arms: Codes
    arm_count: int
    shape: MetricShape
    covariates: Covariates | None = None

    @lazy
    def _size(self) -> float:
        return len(self.values) if self.sizes is None else float(self.sizes.sum())

    @lazy
    def _count(self) -> float:
        return len(self.values) if self.sizes is None else self._size**2 / float(self.sizes @ self.sizes)

    @lazy
    def pooled(self) -> float:
        return float(self.values.sum()) / self._size

    def _less(self, levels: float | Array) -> Array:
        return self.values - (levels if self.sizes is None else levels * self.sizes)

    @lazy
    def _explained(self) -> Array | None:
        """The part of each value that was to be expected from what was known beforehand."""
        if self.covariates is None:
            return None
        if self.sizes is None:
            return self.covariates.explained(self.values)
        totals, sizes = (np.bincount(self.arms, each, self.arm_count) for each in (self.values, self.sizes))
        return self.covariates.explained(self._less((totals / np.where(sizes > 0, sizes, 1))[self.arms]))

    @lazy
    def residuals(self) -> Array:
        plain = self._less(self.pooled)
        return plain if self._explained is None else np.subtract(plain, self._explained, out=plain)

    @lazy
    def _spread_and_excess(self) -> tuple[float, float]:
        """The variance of single units about the pooled level, and their excess kurtosis."""
        total = float(self.residuals @ self.residuals)
        if not total:
            return 0.0, 0.0
        shares = np.square(self.residuals) / total
        return total * self._count / self._size**2, max(self._count * float(shares @ shares) - 3, 0.0)

    def overall(self) -> Levels:
        return self.by_label(None, 1).part(0)

    @np.errstate(all="ignore")
    def by_label(self, labels: Codes | None, count: int) -> Levels:
        """A row for each of `count` labels. The adjustment evens out the arms within a label, and never the labels."""
        cells = self.arms if labels is None else labels * self.arm_count + self.arms

        def total(terms: Array | None) -> Array:
            return np.bincount(cells, terms, count * self.arm_count).reshape(count, -1).astype(float)

        residuals, weights = self.residuals, self.sizes
        units = total(None)
        first, second = total(residuals), total(np.square(residuals))
        sizes, size_squares, crossed = units, units, first
        if weights is not None:
            sizes, size_squares, crossed = total(weights), total(np.square(weights)), total(residuals * weights)
        if self._explained is not None and labels is not None:
            usual = total(self._explained).sum(axis=1, keepdims=True) / units.sum(axis=1, keepdims=True)
            second = second + usual * (2 * first + units * usual)
            crossed = crossed + usual * sizes
            first = first + usual * units
        gaps = first / sizes
        squares = np.maximum(second - gaps * (2 * crossed - gaps * size_squares), 0)
        counts = sizes**2 / size_squares
        counts = np.where(counts > 1 + 1e-9, counts, np.nan)
        inflation = self.covariates.inflation if self.covariates else 1.0
        spreads = inflation * squares / size_squares * counts / (counts - 1)
        return self._steadied(counts, np.where(np.isnan(counts), np.nan, self.pooled + gaps), spreads)

    def change_variances(self, periods: Codes, units: Codes) -> Array:
        """By arm, the variance of the change in level between periods 0 and 1: first as it is, and then as it would be
        if no unit had an entry in both. A unit that is high in both moves both levels, and so not the change.
        """
        cells = periods * self.arm_count + self.arms
        sizes, totals = (np.bincount(cells, each, 2 * self.arm_count) for each in (self.sizes, self.residuals))
        shares = np.repeat([-1, 1], self.arm_count) / np.where(sizes > 0, sizes, 1)
        expected = (totals * np.abs(shares))[cells]
        pulls = (self.residuals - (expected if self.sizes is None else expected * self.sizes)) * shares[cells]
        together = pulls * np.bincount(units, pulls)[units]
        return np.array([np.bincount(self.arms, each, self.arm_count) for each in (together, np.square(pulls))])

    def _steadied(self, counts: Array, seen: Array, spreads: Array) -> Levels:
        """With variances that still hold where an arm has few events or none."""
        shape = self.shape
        overall, excess = self._spread_and_excess
        freedoms = np.nansum(counts - 1, axis=-1, keepdims=True)
        pooled = np.nansum(spreads * (counts - 1), axis=-1, keepdims=True) / freedoms
        borrowed = _BORROWED * excess / (_BORROWED * excess + counts)
        own = np.maximum(spreads, np.maximum(pooled / counts, 1e-12 * overall))
        if shape.yes_no:
            own = own + _HALF_EVENT * (1 - 2 * np.clip(seen, 0, 1)) ** 2 / counts
        else:
            own = np.maximum(own, _HALF_EVENT * (shape.typical * shape.zeros) ** 2 / counts)
        variances = np.maximum(own, own + borrowed * (pooled - own)) / counts
        shared = 0.0 if self._explained is None else float(self._explained @ self._explained) / self._size**2
        if shape.signed:
            return Levels(counts, seen, seen, spreads, variances, np.full(seen.shape, np.nan), shared)
        levels = np.maximum(seen, self._least(counts, self.pooled, shape.typical))
        if shape.share:
            levels = np.minimum(levels, 1 - self._least(counts, 1 - self.pooled, 1.0))
        middle = np.nansum(levels * counts, axis=-1, keepdims=True) / np.nansum(counts, axis=-1, keepdims=True)
        relative = own / levels**2
        relative = np.maximum(relative, relative + borrowed * (pooled / middle**2 - relative)) / counts
        return Levels(counts, seen, levels, spreads, variances, np.minimum(relative, 1 / _HALF_EVENT), shared)

    def _least(self, counts: Array, pooled: float, event: float) -> Array:
        """The level after no event at all, from a prior of half an event that is centred on the pooled level."""
        half = _HALF_EVENT * event
        return np.asarray(1 / (counts / half + 1 / max(pooled, half / self._count)))
