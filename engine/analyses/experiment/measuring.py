"""One metric worked out for each unit, and its level in each arm: in all, by segment and over time.

Nothing here depends on a metric's role, direction or tolerance, so changing those reads no row again.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from engine.analyses.experiment.enrolment import Enrolment, numbered
from engine.analyses.experiment.metrics import Measure
from engine.analyses.experiment.traits import SIGNIFICANCE, Adjuster, Segmentation, adjusters
from engine.beliefs.arrays import Array, lazy
from engine.contract.assumptions import OUTLIERS, Policy
from engine.decisions.evidence import TYPICAL_LIFT
from engine.decisions.shipping import yardstick
from engine.errors import InputError
from engine.estimators.adjustment import Covariates
from engine.estimators.arm_levels import Codes, Levels, MetricShape, UnitOutcomes
from engine.estimators.association import association
from engine.estimators.wild_values import FEWEST_VALUES, wild_values
from engine.inputs.column_words import unit_in_name
from engine.observations.departures import outliers
from engine.tables.contents import Remembering
from engine.tables.notation import folded
from engine.tables.row_caches import row_cache
from engine.tables.steps.aggregates import RowGroups, for_each_group
from engine.wording.numbers import PERCENT, PLAIN, Unit, plain

LARGEST = 5  # units, whose share of a metric is looked at
_MOSTLY_BLANK = 1 / 3  # of the cells of a column that has no zeros, for its blanks to mean that nothing happened
_LEAST_OWN_SHARE = 0.02
_FEWEST_TO_DOMINATE = 50  # units with any of a metric; among fewer, five are bound to hold much


class ExperimentCohort(NamedTuple):
    """Entries to be compared, such as units or their weeks. `groups` gives the entry of each of `rows`."""

    rows: Codes | slice  # among the used ones
    groups: RowGroups
    units: Codes | slice  # of each entry
    covariates: Covariates | None
    labels: Codes | None = None


class Halves(NamedTuple):
    """A metric in the first half of the days and in the second. See `UnitOutcomes.change_variances`."""

    levels: Levels
    change_variances: Array

    def own_share(self, *arms: int) -> float:
        """The share of a half's variance that it does not have in common with the other, through returning units."""
        paired, unpaired = self.change_variances[:, arms].sum(axis=1).tolist()
        return max(paired / unpaired, _LEAST_OWN_SHARE) if unpaired else 1.0


@dataclass(frozen=True, eq=False)
class ExperimentDesign:
    """The units, with what they are adjusted for. It keeps every metric that has been measured on them."""

    enrolment: Enrolment
    adjusters: Sequence[Adjuster]
    policy: Policy
    _measured: dict[Measure, "Measured"] = field(default_factory=dict)

    @property
    def adjusted_for(self) -> list[str]:
        return [each.column for each in self.adjusters if each.covariates]

    def _covariates(self, units: Codes | slice) -> Covariates | None:
        if not self.adjusted_for:
            return None
        enrolment = self.enrolment
        columns = np.array([row[units] for each in self.adjusters for row in each.covariates])
        weights = None if enrolment.weights is None else enrolment.weights[units]
        return Covariates(columns, enrolment.arms[units], len(enrolment.names), weights)

    @lazy
    def everyone(self) -> ExperimentCohort:
        return ExperimentCohort(slice(None), self.enrolment.groups, slice(None), self._covariates(slice(None)))

    def until(self, day: int) -> ExperimentCohort:
        """The units as they stood at the end of one of the days."""
        assert self.enrolment.days is not None
        rows = np.flatnonzero(self.enrolment.days.codes <= day)
        groups, units = numbered(self.enrolment.groups.codes[rows])
        enough = len(units) > 10 * sum(len(each.covariates) for each in self.adjusters)
        return ExperimentCohort(rows, groups, units, self._covariates(units) if enough else None)

    def in_periods(self, periods: Codes) -> ExperimentCohort:
        """An entry for each unit in each period in which it has a row. `periods` has one for each day."""
        assert self.enrolment.days is not None
        count = int(periods.max()) + 1
        groups, entries = numbered(self.enrolment.groups.codes * count + periods[self.enrolment.days.codes])
        units, labels = np.divmod(entries, count)
        return ExperimentCohort(slice(None), groups, units, self._covariates(units), labels)

    @lazy
    def halves(self) -> ExperimentCohort | None:
        """The first half of the days, and the second."""
        days = self.enrolment.days
        return days and self.in_periods(np.arange(len(days.starts)) * 2 // len(days.starts))

    def measured(self, measure: Measure) -> "Measured":
        if measure not in self._measured:
            self._measured[measure] = Measured(self, measure)
        return self._measured[measure]


@row_cache(maxsize=2)
def design_of(enrolment: Enrolment, adjust_for: tuple[str, ...], policy: Policy) -> ExperimentDesign:
    return ExperimentDesign(enrolment, adjusters(enrolment, adjust_for), policy)


class Measured(Remembering):
    """`wild` are the units with a wild value, which are `set_aside` unless the policy says otherwise."""

    def __init__(self, design: ExperimentDesign, measure: Measure) -> None:
        super().__init__()
        self.design = design
        self.measure = measure
        enrolment = design.enrolment
        self.column = enrolment.roles.table.column(measure.column)
        if folded(self.column.name) in map(folded, (each.column for each in design.adjusters)):
            message = f'"{self.column.name}" is a metric, so it was not known beforehand. Do not adjust for it.'
            raise InputError(message, field="columns.adjust_for")
        self.blanks_are_zeros = False
        self._cells = [self._read(name) for name in filter(None, (measure.column, measure.over))]
        values, sizes = self._totals(design.everyone)
        self._check(values, sizes)
        self.missing = np.isnan(values)
        self.wild = self._wild(values)
        self.largest = _largest(values)
        wish = design.policy.wish(OUTLIERS)
        self.set_aside = self.wild if (not design.policy.textbook if wish is None else wish) else self.wild[:0]
        self.shape = self._shape(values, sizes)
        self.outcomes = self._outcomes(design.everyone, values, sizes)
        self.levels = self.outcomes.overall()
        self._check_levels()
        self.variance_ratio = self._variance_ratio()
        self.by_half = design.halves and self._halves(design.halves)

    def _read(self, name: str) -> Array:
        column = self.design.enrolment.roles.table.column(name)
        per_unit = self.measure.per_unit
        if per_unit == "count":
            return np.asarray(self.design.enrolment.used(column.identities()) >= 0, float)
        numbers = column.yes_no().values if column.kind == "yes_no" else column.workable_numbers()
        cells = self.design.enrolment.used(numbers)
        if per_unit != "mean" and cells.all() and _MOSTLY_BLANK < (blank := np.isnan(cells)).mean() < 1:
            self.blanks_are_zeros = True
            cells = np.where(blank, 0.0, cells)
        return np.abs(cells) if per_unit == "any" and column.kind != "yes_no" else cells

    def _totals(self, cohort: ExperimentCohort) -> tuple[Array, Array | None]:
        """Each entry's value, which is NaN if it has none, and what that is out of."""
        cells = [each[cohort.rows] for each in self._cells]
        if self.measure.over:
            lacking = np.isnan(cells[0] + cells[1])
            cells = [np.where(lacking, np.nan, each) for each in cells] if lacking.any() else cells
        per_unit = self.measure.per_unit
        totals = [for_each_group(cohort.groups, "mean" if per_unit == "mean" else "sum", each) for each in cells]
        values, *sizes = (np.sign(each) for each in totals) if per_unit == "any" else totals
        return values, sizes[0] if sizes else None

    def _check(self, values: Array, sizes: Array | None) -> None:
        enrolment = self.design.enrolment
        name, _, over = self.measure
        if sizes is not None and (sizes < 0).any():
            raise InputError(f'"{over}" is below 0 for some {enrolment.noun.many}, so "{name}" cannot be per it.')
        known = ~np.isnan(values) if sizes is None else sizes > 0
        counts = np.bincount(enrolment.arms[known], minlength=len(enrolment.names))
        if counts.min() < 2:
            what = f'"{name}" has a value' if sizes is None else f'"{name}" has a value, and "{over}" is above 0,'
            who = f"only one {enrolment.noun.one}" if counts.min() else f"no {enrolment.noun.one}"
            where = f'{who} of "{enrolment.names[int(counts.argmin())]}"'
            raise InputError(f"{what} for {where}, so it cannot be compared. Fill it in, or remove the metric.")
        if self.blanks_are_zeros and not (totals := np.bincount(enrolment.arms, values != 0)).all():
            blank = f'"{name}" is blank in every row of "{enrolment.names[int(totals.argmin())]}"'
            raise InputError(f"{blank}. If it never happened there, write 0. If not, remove the metric.")

    def _check_levels(self) -> None:
        if self.shape.yes_no or _varies(self.levels):
            return
        one = self.design.enrolment.noun.one
        if self.design.adjusted_for and _varies(self._unadjusted()):
            message = f'"{self.column.name}" follows exactly from what is adjusted for. Adjust for less.'
            raise InputError(message, field="columns.adjust_for")
        alike = f"is {plain(self.levels.seen[0])} for every {one}"
        if np.ptp(self.levels.seen) > 1e-9 * np.abs(self.levels.seen).max():
            alike = f"is the same for every {one} of a variant"
        raise InputError(f'"{self.column.name}" {alike}, so there is nothing to learn from it. Remove the metric.')

    def _wild(self, values: Array) -> Codes:
        """As in a comparison, each arm is looked at by itself, so that no effect can pass for wildness."""
        found = [np.empty(0, np.intp)]
        if self.measure.per_unit == "any" or (self.column.kind == "yes_no" and np.nanmax(values) <= 1):
            return found[0]
        arms = self.design.enrolment.members
        for members in arms:
            own = members[~self.missing[members]] if self.missing.any() else members
            if len(own) >= FEWEST_VALUES:
                found.append(own[wild_values(values[own], outliers.SIGNIFICANCE / len(arms) ** 0.5)])
        return np.sort(np.concatenate(found))

    def _shape(self, values: Array, sizes: Array | None) -> MetricShape:
        kept = ~self.missing
        kept[self.set_aside] = False
        if sizes is None:
            known = values if kept.all() else values[kept]
            yes_no = bool(((known == 0) | (known == 1)).all())
            averaged = self.column.kind == "yes_no" and self.measure.per_unit == "mean"
            return MetricShape.of(known, share=yes_no or averaged, yes_no=yes_no)
        values, sizes = values[kept], sizes[kept]
        part = bool((values <= sizes).all() and (values == np.floor(values)).all())
        shape = MetricShape.of(values[(sizes > 0) | (values != 0)], share=part, yes_no=False)
        return shape._replace(typical=shape.typical / float(sizes[sizes > 0].mean()))

    def _outcomes(self, cohort: ExperimentCohort, values: Array, sizes: Array | None) -> UnitOutcomes:
        """An entry with no value stays, with a size of 0, since adjusting is sound only over all that were assigned."""
        enrolment = self.design.enrolment
        absent = np.isnan(values)
        if len(self.set_aside):
            absent |= np.isin(np.arange(len(enrolment.arms))[cohort.units], self.set_aside)
        if absent.any():
            values, sizes = np.where(absent, 0.0, values), np.where(absent, 0.0, 1.0 if sizes is None else sizes)
        if enrolment.weights is not None:
            weights = enrolment.weights[cohort.units]
            values, sizes = values * weights, weights if sizes is None else sizes * weights
        arms = enrolment.arms[cohort.units]
        return UnitOutcomes(values, sizes, arms, len(enrolment.names), self.shape, cohort.covariates)

    def _of(self, cohort: ExperimentCohort) -> UnitOutcomes:
        return self._outcomes(cohort, *self._totals(cohort))

    def by_segment(self, segments: Segmentation) -> Levels:
        return self.once(segments, lambda: self.outcomes.by_label(segments.labels, len(segments.names)))

    def by_period(self, cohort: ExperimentCohort) -> Levels:
        assert cohort.labels is not None
        return self._of(cohort).by_label(cohort.labels, int(cohort.labels.max()) + 1)

    def _halves(self, cohort: ExperimentCohort) -> Halves:
        assert cohort.labels is not None and not isinstance(cohort.units, slice)
        outcomes = self._of(cohort)
        return Halves(outcomes.by_label(cohort.labels, 2), outcomes.change_variances(cohort.labels, cohort.units))

    def until(self, day: int) -> Levels:
        return self.once(("until", day), lambda: self._of(self.design.until(day)).overall())

    @property
    def unit(self) -> Unit:
        return PERCENT if self.shape.share else PLAIN

    @property
    def measured_in(self) -> str:
        if self.shape.share or self.measure.per_unit in ("any", "count"):
            return ""
        return self.column.unit or unit_in_name(self.column.name)

    @lazy
    def yardstick(self) -> float:
        """Of all the arms together, so that neither their order nor the control changes it."""
        levels = self.levels
        level, variance = (
            np.average(each, weights=levels.counts) for each in (levels.levels, levels.variances * levels.counts)
        )
        return yardstick(float(level), float(np.sqrt(variance)), self.shape.support)

    @property
    def typical_effect(self) -> float:
        return TYPICAL_LIFT * self.yardstick

    def _variance_ratio(self) -> float:
        """How many times as many units it would take to be as precise without adjusting."""
        if not self.design.adjusted_for:
            return 1.0
        return float(self._unadjusted().variances.sum() / self.levels.variances.sum())

    def _unadjusted(self) -> Levels:
        return replace(self.outcomes, covariates=None).overall()

    @lazy
    def missing_unevenly(self) -> bool:
        if not self.missing.any():
            return False
        return association(self.missing.astype(np.intp), self.design.enrolment.arms).p_value < SIGNIFICANCE

    @lazy
    def top_share(self) -> float | None:
        """The share of the whole that the largest few units hold, once any wild ones are set aside."""
        sizes = np.abs(self.outcomes.values)
        if self.shape.yes_no or np.count_nonzero(sizes) < _FEWEST_TO_DOMINATE:
            return None
        return float(_largest(sizes)[:LARGEST].sum() / sizes.sum())


def _varies(levels: Levels) -> bool:
    """Within some arm, by more than rounding."""
    return bool(np.sqrt(levels.spreads.max()) > 1e-7 * np.ptp(levels.seen) + 1e-12 * np.abs(levels.seen).max())


def _largest(values: Array, count: int = 20) -> Array:
    """Furthest from 0 first."""
    sizes = np.abs(values[(values != 0) & ~np.isnan(values)])
    return np.sort(np.partition(sizes, -count)[-count:] if len(sizes) > count else sizes)[::-1]
