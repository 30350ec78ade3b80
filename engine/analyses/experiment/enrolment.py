"""Who was in the experiment: the unit of each row, the arm of each unit, and the day on which it came in."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from engine.analyses.experiment.inputs import unit_noun
from engine.beliefs.arrays import Array, lazy
from engine.contract.assumptions import CLUSTERS, SHARED_DAYS, Check, Policy, Seen
from engine.contract.roles import Roles
from engine.errors import InputError, blaming
from engine.estimators.arm_levels import Codes
from engine.estimators.association import association
from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Bars, Curve, Mark, MarkRole
from engine.inputs.arms import MOST_GROUPS
from engine.observations.periods import Periods, periods_in, row_times
from engine.observations.units import Units, candidate_units, stated_units
from engine.tables.row_caches import row_cache
from engine.tables.steps.aggregates import RowGroups, for_each_group
from engine.wording.dates import SECONDS_A_DAY
from engine.wording.names import mentioned
from engine.wording.nouns import Noun
from engine.wording.numbers import PERCENT, WHOLE

CHANGING_SPLIT = SHARED_DAYS._replace(question="Did the split change while it ran?")
_MOST_CROSSED = {True: 0.7, False: 0.1}  # of what chance would give two rows, for an evident unit and for any other
_RAMP_SIGNIFICANCE = 0.01
_LEAST_EXPECTED = 30  # units of the smallest arm, in a stretch of days
_LEAST_PRESENT = 5
_MOST_BARS = 12


class Ramp(NamedTuple):
    """The arms' shares of the units that came in during each stretch of days. `stretches` has one for each unit."""

    stretches: Codes
    counts: Array  # by stretch and arm
    starts: Array

    @property
    def shared(self) -> np.ndarray:
        """The stretches in which every arm was running."""
        return np.asarray(self.counts.min(axis=1) >= _LEAST_PRESENT)

    def weights(self, arms: Codes) -> Array:
        """Give every arm the same mix of days. They are 0 outside the shared stretches."""
        counts = self.counts * self.shared[:, None]
        expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
        return np.asarray((expected / np.maximum(counts, 1))[self.stretches, arms])


@dataclass(frozen=True, eq=False)
class Enrolment:
    """`groups` gives the unit of each of the used `rows`, and `arms` the arm of each unit.

    `assigned` counts the units of each arm, less the `crossed` ones that were seen in two. `skipped` counts rows, by
    what completes "Left out 3 rows …".
    """

    roles: Roles
    names: Sequence[str]
    unit: str  # the column, if any
    rows: Codes
    groups: RowGroups
    arms: Codes
    assigned: Sequence[float]
    crossed: int
    skipped: dict[str, int]
    checks: list[Check]
    weights: Array | None = None

    @property
    def noun(self) -> Noun:
        return unit_noun(self.unit)

    @lazy
    def members(self) -> list[Codes]:
        return [np.flatnonzero(self.arms == arm) for arm in range(len(self.names))]

    @lazy
    def row_counts(self) -> list[int]:
        """Of each arm."""
        return list(map(int, np.bincount(self.arms[self.groups.codes], minlength=len(self.names))))

    def used(self, cells: np.ndarray) -> np.ndarray:
        """From an entry for each row of the table."""
        return cells if len(cells) == len(self.rows) else cells[self.rows]

    @lazy
    def _times(self) -> Array | None:
        if self.roles.names.get("date"):
            with blaming("columns.date"):
                self.roles.column("date").dates()
        times = row_times(self.roles)
        return None if times is None else self.used(times)

    @lazy
    def days(self) -> Periods | None:
        """The day of each row, if there are at least two."""
        found = None if self._times is None else periods_in(self._times.copy(), 2)
        return found if found and not (found.starts % SECONDS_A_DAY).any() else None

    @lazy
    def entries(self) -> Codes:
        """The day on which each unit was first seen."""
        assert self.days is not None
        return for_each_group(self.groups, "min", self.days.codes.astype(float)).astype(np.intp)

    @lazy
    def arrivals(self) -> Codes:
        """How many units were first seen on each day."""
        assert self.days is not None
        return np.bincount(self.entries, minlength=len(self.days.starts))

    @lazy
    def _later(self) -> np.ndarray | None:
        """Marks the rows that are known not to be their unit's first."""
        if self._times is None or self.groups.size == len(self.rows):
            return None
        return np.asarray(self._times > for_each_group(self.groups, "min", self._times)[self.groups.codes])

    def at_start(self, cells: Array, aggregate: str) -> Array:
        """Over each unit's earliest rows, or all of them if they have no dates. `cells` are of the whole table."""
        values = self.used(cells)
        if self._later is not None:
            values = np.where(self._later, np.nan, values)
        return for_each_group(self.groups, aggregate, values)

    def only(self, units: np.ndarray, reason: str) -> "Enrolment":
        """With the units that are marked. The `reason` is why the other rows are left out."""
        if units.all():
            return self
        kept = units[self.groups.codes]
        groups, _ = numbered(self.groups.codes[kept])
        skipped = {**self.skipped, reason: int((~kept).sum())}
        return replace(self, rows=self.rows[kept], groups=groups, arms=self.arms[units], skipped=skipped)


def numbered(codes: np.ndarray) -> tuple[RowGroups, Codes]:
    """Codes from 0 with no gaps, and the code that each stands for."""
    counts = np.bincount(codes)
    found = np.flatnonzero(counts)
    return RowGroups(codes if counts.all() else (np.cumsum(counts > 0) - 1)[codes], len(found), counts[found]), found


@row_cache(maxsize=2)
def enrolled(roles: Roles, policy: Policy) -> Enrolment:
    """`roles` are the arm, the unit and the date alone, so that other choices do not read the rows again."""
    column = roles.column("group")
    with blaming("columns.group"):
        labels, names = column.labels()
    rows, missing = roles.rows(np.where(labels < 0, np.nan, 0))
    present = np.bincount(labels[rows], minlength=len(names)) > 0
    names = tuple(name for name, seen in zip(names, present.tolist(), strict=True) if seen)
    _check_count(names, column.name)
    row_arms = (np.cumsum(present) - 1)[labels[rows]]
    units = stated_units(roles) or _evident_units(roles, rows, row_arms)
    groups, _ = numbered(np.arange(len(rows)))
    checks = []
    if units is not None:
        own, _ = numbered(units.codes[rows])
        check = _clusters_check(units, own)
        checks.append(replace(check, allowed=policy.allows(check)))
        groups, units = (groups, None) if checks[0].ignored else (own, units)
    arms, crossed = _arms_of_units(groups, row_arms)
    assigned = np.bincount(arms[~crossed], minlength=len(names)).astype(float).tolist()
    skipped = {"with no variant": missing} if missing else {}
    unit = units.name if units else ""
    found = Enrolment(roles, names, unit, rows, groups, arms, assigned, int(crossed.sum()), skipped, checks)
    _check_sizes(found)
    return _within_days(found.only(~crossed, f"of {found.noun.many} seen in more than one variant"), policy)


def _arms_of_units(groups: RowGroups, row_arms: Codes) -> tuple[Codes, np.ndarray]:
    """One arm of each unit, and whether it has another."""
    arms = np.zeros(groups.size, np.intp)
    arms[groups.codes] = row_arms
    crossed = np.zeros(groups.size, bool)
    crossed[groups.codes[arms[groups.codes] != row_arms]] = True
    return arms, crossed


def _evident_units(roles: Roles, rows: Codes, row_arms: Codes) -> Units | None:
    """The likeliest column whose labels keep to one arm each, which shows that they are what was shared out."""
    by_chance = 1 - np.sum((np.bincount(row_arms) / len(rows)) ** 2)
    for units in candidate_units(roles, [rows]):
        groups, _ = numbered(units.codes[rows])
        _, crossed = _arms_of_units(groups, row_arms)
        if crossed[np.bincount(groups.codes) > 1].mean() < _MOST_CROSSED[units.evident] * by_chance:
            return units
    return None


def _check_count(names: Sequence[str], column: str) -> None:
    if len(names) > MOST_GROUPS:
        message = f'"{column}" has {len(names):,} labels, and an experiment takes at most {MOST_GROUPS} variants.'
        raise InputError(f"{message} Check that it is the right column.", field="columns.group")
    if len(names) < 2:
        found = f'only one variant, "{names[0]}"' if names else "no variant in any row that is used"
        remedy = "An experiment needs a control and at least one other. Check the column, and any filter on the rows."
        raise InputError(f'"{column}" has {found}. {remedy}', field="columns.group")


def _check_sizes(found: Enrolment) -> None:
    size, name = min(zip(found.assigned, found.names, strict=True))
    if size >= 2:
        return
    message = f'The variant "{name}" has {found.noun.counted(size)}'
    if found.crossed:
        message += f' that saw no other. If each "{found.unit}" was meant to see several, use Compare groups.'
        raise InputError(message, field="columns.unit")
    raise InputError(f"{message}, and it needs at least 2. Add rows, or filter it out.", field="columns.group")


def _clusters_check(units: Units, groups: RowGroups) -> Check:
    name = mentioned(units.name)
    noun = unit_noun(units.name)
    rows = len(groups.codes)
    repeat = groups.size < rows
    says = f"The {rows:,} rows are of {noun.counted(groups.size)}, by {name}." if repeat else f"No {name} repeats."

    def picture() -> Figure:
        counts = np.bincount(np.minimum(np.bincount(groups.codes), _MOST_BARS))[1:].astype(float)
        across = Axis(0.4, len(counts) + 0.6, f"Rows for one {noun.one}", WHOLE)
        bars = Bars("units", np.arange(1.0, len(counts) + 1), counts, role=MarkRole.DATA)
        description = f"How many {noun.many} have each number of rows. The last bar includes any with more."
        return Figure([Panel(across, Axis(0, counts.max() * 1.1, unit=WHOLE), [bars])], description)

    remedy = f"each metric was first worked out for each {name}, and those were compared"
    brief = f"several rows for each {noun.one}"
    return Check(CLUSTERS, Seen.YES if repeat else Seen.NO, says, brief, remedy, picture, stated=units.stated)


def _ramp(found: Enrolment) -> Ramp:
    """Days are joined until each stretch is long enough to show every arm's share."""
    assert found.days is not None
    least = _LEAST_EXPECTED * sum(found.assigned) / min(found.assigned)
    arrivals = found.arrivals
    firsts = [0]
    held, left = 0, len(found.arms)
    for day, count in enumerate(arrivals.tolist()):
        if min(held, left) >= least:
            firsts.append(day)
            held = 0
        held, left = held + count, left - count
    stretches = (np.searchsorted(firsts, np.arange(len(arrivals)), side="right") - 1)[found.entries]
    width = len(found.names)
    counts = np.bincount(stretches * width + found.arms, minlength=len(firsts) * width).reshape(-1, width)
    return Ramp(stretches, counts.astype(float), found.days.starts[firsts])


def _within_days(found: Enrolment, policy: Policy) -> Enrolment:
    """If the split changed while it ran, a good week could pass for a good arm."""
    if found.days is None or len((ramp := _ramp(found)).starts) < 2:
        return found
    changed = association(ramp.stretches, found.arms).p_value < _RAMP_SIGNIFICANCE
    many = found.noun.many
    says = f"Each variant got the same share of the new {many} throughout, so none gained from good days."
    remedy = f"the {many} were weighted to give every variant the same mix of starting days"
    if changed:
        says = f"The variants' shares of the new {many} changed while it ran, so good days could favour one."
    if changed and not ramp.shared.any():
        says, remedy = "The variants did not run at the same time, so any change over time would pass for theirs.", ""

    def picture() -> Figure:
        shares = (ramp.counts / ramp.counts.sum(axis=1, keepdims=True)).T
        lines: list[Mark] = [
            Curve(f"share {arm}", ramp.starts, share, role=MarkRole.SERIES, series=arm, label=name)
            for arm, (name, share) in enumerate(zip(found.names[:6], shares, strict=False))
        ]
        panel = Panel(Axis.along(ramp.starts, dates=True), Axis(0, shares.max() * 1.2, unit=PERCENT), lines)
        return Figure([panel], (f"Each variant's share of the new {many}."))

    check = Check(CHANGING_SPLIT, Seen.YES if changed else Seen.NO, says, "a split that changed", remedy, picture)
    check = replace(check, allowed=bool(ramp.shared.any()) and policy.allows(check))
    found.checks.append(check)
    if not check.allowed:
        return found
    weights = ramp.weights(found.arms)
    found = found.only(weights > 0, f"of {many} who came in while some variant was not running")
    return replace(found, weights=weights[weights > 0])
