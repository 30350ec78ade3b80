"""The rows of many groups, held together so that ten thousand groups cost a few array operations."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from engine.beliefs.arrays import lazy
from engine.errors import InputError
from engine.estimators.design_effects import allowances
from engine.estimators.label_effects import Codes
from engine.estimators.within_groups import DayEffects, GroupCells, day_effects, moderated, ratios
from engine.exact.conjugate.components import BETAS, POSITIVE_MEANS, Pair, RateComponents
from engine.exact.conjugate.rescaled import MEANS, Rescaled
from engine.exact.hierarchical.standing_out import Standouts, shrunk, standouts
from engine.exact.likelihoods import (
    BinomialLikelihood,
    Likelihood,
    NormalLikelihood,
    NormalStatistics,
    PoissonLikelihood,
)
from engine.exact.ratings import RatingLikelihood
from engine.figures.marks import Values
from engine.observations.kind import Observations
from engine.observations.observed import Observed

_NEAR_ZERO = 0.2  # the sd of values over their mean, from which it matters that none can be below 0


@dataclass(frozen=True, eq=False)
class GroupedRows(ABC):
    """`cells` has a cell for each of the observed rows, as the remedies leave it.

    In each group, `design_effects` observations are worth one independent one. `spent` degrees of freedom have gone
    on good and bad days.
    """

    kind: Observations
    observed: Observed
    names: list[str]
    cells: GroupCells
    design_effects: Values | float = field(default=1.0, kw_only=True)
    spent: float = field(default=0.0, kw_only=True)

    @property
    @abstractmethod
    def family(self) -> RateComponents:
        """The conjugate family of a group's level."""

    @property
    @abstractmethod
    def batched(self) -> bool:
        """Whether a row is a batch, which could vary more than its observations explain."""

    @property
    @abstractmethod
    def variances(self) -> Values:
        """Of one observation in each group."""

    @abstractmethod
    def likelihood(self, events: float, size: float) -> Likelihood:
        """Of one group's effective totals."""

    @property
    def dispersions(self) -> Values | float:
        """Each group's variance, over the one that `family` supposes."""
        return 1.0

    @property
    def wariness(self) -> Values:
        """How many times its variance each group is given before it is said to stand out."""
        return np.ones(len(self.names))

    def kurtoses(self, cells: GroupCells) -> Values:
        return np.zeros(len(cells.sizes))

    def loads(self, cells: GroupCells) -> Values:
        """How much each cell's variance grows with the likeness of its observations."""
        return (cells.sizes - 1).clip(min=0)

    def day_effects(self, cells: GroupCells, periods: Codes) -> DayEffects | None:
        return day_effects(cells, periods, len(self.names), multiply=False)

    def without_days(self, found: DayEffects, periods: Codes) -> Self:
        """As if every row had been seen on an average day."""
        cells = self.cells
        effects = np.append(found.effects, np.zeros(periods.max() + 1 - len(found.effects)))
        due = cells.sizes * found.scales[cells.groups] * effects[periods]
        return replace(self, cells=cells._replace(values=cells.values - due), spent=found.spent)

    def discounted(self, design_effects: Values) -> Self:
        """A coarser cell includes the variation of the finer ones, so the largest design effect is the one to keep."""
        return replace(self, design_effects=np.maximum(self.design_effects, design_effects))

    def _totals(self, cells: GroupCells) -> Pair:
        events, sizes = (cells.sums(each, len(self.names)) for each in (cells.values, cells.sizes))
        low, high = self.kind.scale.support
        events = events if math.isinf(low) else np.maximum(events, low * sizes)
        return events if math.isinf(high) else np.minimum(events, high * sizes), sizes

    @lazy
    def totals(self) -> Pair:
        return self._totals(self.cells)

    @lazy
    def levels(self) -> Values:
        return ratios(*self.totals)

    @lazy
    def overall(self) -> float:
        events, sizes = self.totals
        return float(events.sum() / sizes.sum())

    def effective(self, rows: Codes | None = None) -> Pair:
        """Each group's totals in independent observations: of all rows, or of some."""
        events, sizes = self.totals if rows is None else self._totals(self.cells.take(rows))
        discounts = self.design_effects * self.dispersions
        return events / discounts, sizes / discounts

    @lazy
    def standouts(self) -> Standouts:
        return standouts(self.family, *self.effective(), self.wariness)

    def of_group(self, group: int) -> Observed:
        return self.observed.take(np.flatnonzero(self.cells.groups == group))


@dataclass(frozen=True, eq=False)
class EventRows(GroupedRows):
    """Successes out of trials, or counts in an exposure. Unless `in_batches`, a row's observations share a label."""

    conjugate: RateComponents
    in_batches: bool = True

    @property
    def family(self) -> RateComponents:
        return self.conjugate

    @property
    def _trial(self) -> float:
        """1 for trials, and 0 for an exposure."""
        return 1 / self.family.support[1]

    @property
    def batched(self) -> bool:
        return self.in_batches and bool((self.cells.sizes * self._trial != 1).any())

    @lazy
    def variances(self) -> Values:
        sizes = self.totals[1]
        return self.family.unit_variance(self.levels) * ratios(sizes, sizes - self._trial)

    def likelihood(self, events: float, size: float) -> Likelihood:
        return BinomialLikelihood(events, size) if self._trial else PoissonLikelihood(events, size)

    def kurtoses(self, cells: GroupCells) -> Values:
        return ratios(1 - 6 * self._trial * self.variances[cells.groups], cells.sizes * self.variances[cells.groups])

    def loads(self, cells: GroupCells) -> Values:
        if self._trial:
            return super().loads(cells)
        events, sizes = self.totals
        rates = (events + 1) / (sizes + 1 / self.overall) if self.overall else self.levels  # never 0 by mere luck
        return cells.sizes * rates[cells.groups]

    def day_effects(self, cells: GroupCells, periods: Codes) -> DayEffects | None:
        """They multiply the rate of the rarer outcome."""
        if self.overall * self._trial <= 0.5:
            return day_effects(cells, periods, len(self.names), multiply=True)
        found = day_effects(cells._replace(values=cells.sizes - cells.values), periods, len(self.names), multiply=True)
        return found and found._replace(scales=-found.scales)


@dataclass(frozen=True, eq=False)
class _MeanRows(GroupedRows):
    """A row's value is the total of `size` values, which differ only if the row has a sum of squares."""

    @property
    def batched(self) -> bool:
        return "squares" in self.observed.extras

    @lazy
    def scatter(self) -> Pair:
        """Each group's sum of squares about its mean, and its degrees of freedom."""
        cells = self.cells
        squares = ratios(cells.residuals(len(self.names)) ** 2, cells.sizes) + self.observed.extras.get("squares", 0.0)
        freedoms = (self.totals[1] - 1).clip(min=0)
        left = max(1 - self.spent / max(float(freedoms.sum()), 1.0), 0.25)
        return cells.sums(squares, len(self.names)), freedoms * left


@dataclass(frozen=True, eq=False)
class MeasuredRows(_MeanRows):
    """`tail` is 1 for a long tail of high values, and −1 for one of low values.

    With either, a group's own variance rises and falls with the error of its mean, so it is not used.
    """

    tail: int = field(default=0, kw_only=True)

    @lazy
    def sd(self) -> float:
        squares, freedoms = self.scatter
        if not squares.sum() > 1e-24 * self.overall**2 * freedoms.sum():
            raise InputError(
                "No group has two different values, so nothing shows how much of a difference is luck. "
                "Add rows, or give each group's average, sd and size.",
                field="table",
            )
        return math.sqrt(squares.sum() / freedoms.sum())

    @lazy
    def family(self) -> RateComponents:
        if self._proportional:  # a quasi-Poisson likelihood, whose lean is more like theirs and which stays above 0
            return Rescaled(POSITIVE_MEANS, 0.0, self._relative_variance[0] / self.overall)
        return Rescaled(MEANS, self.overall, self.sd)

    @lazy
    def _proportional(self) -> bool:
        """Whether a group's sd is taken to be in proportion to its mean."""
        return self.tail > 0 and bool(self.observed.values.min() >= 0) and self.sd > _NEAR_ZERO * self.overall

    @lazy
    def _relative_variance(self) -> tuple[float, Values]:
        """Variance over the square of a scale, and that scale for each group: its shrunk mean, or else 1."""
        squares, freedoms = self.scatter
        scales = np.ones(len(self.names))
        if self._proportional:
            scales = shrunk(self.levels, self.sd**2 / self.totals[1])[0] / self.overall
            scales = np.maximum(scales, 0.01)
        return float(np.sum(squares / scales**2) / freedoms.sum()), scales

    @lazy
    def _variances_and_freedoms(self) -> Pair:
        squares, freedoms = self.scatter
        if not self.tail:
            return moderated(squares / self.sd**2, freedoms)
        variance, scales = self._relative_variance
        return variance * (scales / self.sd) ** 2, np.full(len(scales), freedoms.sum())

    @lazy
    def variances(self) -> Values:
        return self.sd**2 * self._variances_and_freedoms[0]

    @lazy
    def dispersions(self) -> Values:
        variances, freedoms = self._variances_and_freedoms
        return (self._relative_variance[1] if self._proportional else variances) * allowances(freedoms)

    @property
    def wariness(self) -> Values:
        """Far out in the tail, Student's t needs more room. A long tail needs more still, where a group has met it."""
        freedoms = self._variances_and_freedoms[1]
        room = allowances(freedoms, 0.9999) / allowances(freedoms)
        if not self.tail:
            return room
        own = ratios(*self.scatter)
        common, scales = self._relative_variance
        if not self._proportional:
            return room * np.maximum(own / common, 1)
        # A high mean is judged by its log, and a low one by the variance that a typical group would have.
        rises = self.levels / self.overall
        midway = ((1 + np.sqrt(rises)) / 2) ** 2
        wanted = np.maximum(own / np.maximum(rises, 1) ** 2, common) * np.maximum(midway, 1) ** 2
        return room * wanted / (common * scales * midway)

    def likelihood(self, events: float, size: float) -> Likelihood:
        if self._proportional:
            return PoissonLikelihood(events / self.family.width, size / self.family.width)
        return NormalLikelihood(NormalStatistics(size, events / size) if size else NormalStatistics(), self.sd)


@dataclass(frozen=True, eq=False)
class RatedRows(_MeanRows):
    """Scores between two ends. A rating says as much as several trials that each land on one end or the other."""

    @lazy
    def family(self) -> RateComponents:
        low, high = self.kind.scale.support
        return Rescaled(BETAS, low, high - low)

    @lazy
    def _widest(self) -> Values:
        """The variance of each group if all its ratings were at the ends."""
        low, high = self.family.support
        return (self.levels - low) * (high - self.levels) * ratios(self.totals[1], self.totals[1] - 1)

    @lazy
    def dispersions(self) -> Values:
        """With one more degree of freedom at the widest, so that a few ratings which agree do not pin a mean down."""
        squares, freedoms = self.scatter
        # A group near an end says less about this, and its own ratio would be too low.
        usual = float(freedoms @ self._widest) / max(float(freedoms.sum()), 1.0) or 1.0
        freedoms = freedoms * self._widest / usual
        shares = np.minimum(squares / usual, freedoms)
        return moderated(np.append(shares, 1.0), np.append(freedoms, 1.0))[0][:-1]

    @lazy
    def variances(self) -> Values:
        return self._widest * self.dispersions

    def likelihood(self, events: float, size: float) -> Likelihood:
        family = self.family
        mean, variance = family.moments(*family.updated(*family.flat, np.array(events), np.array(size)))
        seen = NormalStatistics(size, float(mean))
        return RatingLikelihood(NormalStatistics(1, float(mean)), math.sqrt(variance), seen, family.support)
