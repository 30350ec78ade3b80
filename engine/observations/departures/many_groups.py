"""The checks of many groups at once. One test covers all the groups, and each group gets its own design effect."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from engine.contract.assumptions import SHARED_DAYS, Check, Policy, Seen
from engine.estimators.design_effects import Dependence
from engine.estimators.label_effects import Codes
from engine.estimators.within_groups import GroupCells, Variation, extra_variation, persistence
from engine.figures.figure import Figure
from engine.figures.marks import Values
from engine.observations.departures import autocorrelation, overdispersion
from engine.observations.departures.clusters import clusters_check, count_in_words, likeliest_units
from engine.observations.departures.pictures import spread_picture
from engine.observations.grouped import GroupedRows
from engine.observations.observed import Observed
from engine.observations.periods import Periods, periods_of
from engine.observations.units import Units
from engine.tables.row_caches import row_cache
from engine.wording.chances import quoted

_FEWEST_PERIODS = 3
_SHARED_SIGNIFICANCE = 0.03
_SHARED_REMEDY = "each date has a random effect that all groups share, and each group is taken as on an average date"

Remedied = tuple[Check, GroupedRows] | None  # with the rows as they would be if the departure were allowed for
GroupExamination = Callable[[GroupedRows], Remedied]


@row_cache(maxsize=2)
def _periods(observed: Observed) -> Periods | None:
    return periods_of(observed, _FEWEST_PERIODS)


def _variation(rows: GroupedRows, cells: GroupCells, baseline: float = 1.0) -> Variation | None:
    variances = cells.sizes * rows.variances[cells.groups]
    return extra_variation(cells, variances, rows.kurtoses(cells), rows.loads(cells), rows.spent, baseline)


@row_cache(maxsize=2)
def _of_batches(rows: GroupedRows) -> Variation | None:
    return _variation(rows, rows.cells.among(rows.cells.sizes > 0)) if rows.batched else None


def _beyond_batches(rows: GroupedRows, cells: GroupCells) -> Variation | None:
    """Of cells that each hold several rows, beyond what those rows vary by themselves."""
    if len(cells.sizes) == np.count_nonzero(rows.cells.sizes) and (rows.batched or cells.sizes.max() <= 1):
        return None
    batches = _of_batches(rows)
    return _variation(rows, cells, max(batches.ratio, 1.0) if batches else 1.0)


def _padded(rows: GroupedRows, effects: Values) -> Values:
    return np.append(effects, np.ones(len(rows.names) - len(effects)))


def _worth(rows: GroupedRows) -> str:
    counts = rows.cells.sums(None, len(rows.names))
    return count_in_words(counts.sum(), float(np.sum(counts / rows.design_effects)))


def _picture(rows: GroupedRows, group: int, label: str, codes: Codes | None, times: Values | None = None) -> Figure:
    own = None if codes is None else codes[rows.cells.groups == group]
    by_chance = codes is None and "squares" not in rows.observed.extras
    figure = spread_picture(rows.kind, rows.of_group(group), label, codes=own, times=times, by_chance=by_chance)
    return replace(figure, description=f"The rows of {quoted(rows.names[group], 30)}. {figure.description}")


def examine_shared_days(rows: GroupedRows) -> Remedied:
    periods = _periods(rows.observed)
    if periods is None or (found := rows.day_effects(*rows.cells.merged(periods.codes))) is None:
        return None
    seen = Seen.YES if found.p_value < _SHARED_SIGNIFICANCE else Seen.NO
    says = "No date was good or bad for all the groups together."
    if seen is Seen.YES:
        says = "The groups rise and fall together, so each is judged against the others on the same dates."
    picture = partial(spread_picture, rows.kind, rows.observed, "", codes=periods.codes, times=periods.starts)
    check = Check(SHARED_DAYS, seen, says, "good and bad days that all share", _SHARED_REMEDY, picture)
    return check, rows.without_days(found, periods.codes)


def examine_batches(rows: GroupedRows) -> Remedied:
    if (found := _of_batches(rows)) is None:
        return None
    seen = Seen.NO
    if found.p_value < overdispersion.SIGNIFICANCE:
        seen = Seen.YES
    elif len(rows.names) / 2 <= found.freedom < overdispersion.MOST_UNTESTABLE:
        seen = Seen.UNSURE
    remedy = "each group's totals were discounted for the extra variation between its rows"
    picture = partial(_picture, rows, int(found.own_ratios.argmax()), "Row", None)
    check = overdispersion.overdispersion_check(seen, found.ratio, remedy, picture)
    return check, rows.discounted(_padded(rows, found.design_effects))


def examine_units(rows: GroupedRows) -> Remedied:
    roles, used = rows.observed.roles, rows.observed.rows.used
    assert roles is not None
    variations: dict[str, Variation] = {}

    def test(units: Units) -> list[Dependence]:
        if (found := _beyond_batches(rows, rows.cells.merged(units.codes[used])[0])) is None:
            return []
        variations[units.name] = found
        return [Dependence(found.p_value, found.ratio)]

    if (tested := likeliest_units(roles, [used], test)) is None:
        return None
    units = tested.units
    found = variations[units.name]
    remedied = rows.discounted(_padded(rows, found.design_effects))
    picture = partial(_picture, rows, int(found.own_ratios.argmax()), units.name, units.codes[used])
    return clusters_check(tested, _worth(remedied), picture), remedied


def examine_dates(rows: GroupedRows) -> Remedied:
    """Good and bad days that are a group's own, and spells of them."""
    if (periods := _periods(rows.observed)) is None:
        return None
    cells, _ = rows.cells.merged(periods.codes)
    within = _beyond_batches(rows, cells)
    between = persistence(cells, cells.sizes * rows.variances[cells.groups])
    if within is None and between is None:
        return None
    alike = within is not None and within.p_value < autocorrelation.SIGNIFICANCE
    wanders = between is not None and between.p_value < autocorrelation.SIGNIFICANCE
    remedied = rows if within is None else rows.discounted(_padded(rows, within.design_effects))
    if between is not None and (wanders or within is None):
        remedied = remedied.discounted(remedied.design_effects * _padded(rows, between.design_effects))
    picture = partial(_picture, rows, int(rows.totals[1].argmax()), "", periods.codes, periods.starts)
    return autocorrelation.dates_check(alike, wanders, _worth(remedied), picture), remedied


OF_DEPENDENCE: tuple[GroupExamination, ...] = (examine_batches, examine_units, examine_dates)


@row_cache(maxsize=4)
def checked_groups(
    rows: GroupedRows, policy: Policy, examinations: tuple[GroupExamination, ...]
) -> tuple[GroupedRows, Sequence[Check]]:
    """Keyed on the rows, so that a drag runs no test again. With one row for each group there is nothing to test."""
    checks = []
    for examine in examinations if len(rows.cells.groups) > len(rows.names) else ():
        if examined := examine(rows):
            check, remedied = examined
            checks.append(replace(check, allowed=policy.allows(check)))
            rows = remedied if checks[-1].allowed else rows
    return rows, tuple(checks)
