"""Groups that share something: the same people or things (pairs), or the same good and bad days.

Either way the groups are compared within blocks. That takes the place of the remedies for each group by itself.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import special

from engine.contract.assumptions import PAIRS, SHARED_DAYS, Check, Policy, Seen
from engine.estimators.blocks import Blocks
from engine.figures.marks import Values
from engine.observations.departures.checking import Examinable, Groups, checked
from engine.observations.departures.clusters import examine_clusters
from engine.observations.departures.pictures import blocks_picture
from engine.observations.periods import periods_of
from engine.observations.units import FEWEST_UNITS, Units, candidate_units, stated_units
from engine.tables.row_caches import row_cache
from engine.wording.names import mentioned

SIGNIFICANCE = 0.02
_FEWEST_EVENTS = 5  # in each group, for days: with fewer, no day can be told from another
_FEWEST_SPARE_ROWS = 10  # beyond one a cell, to measure the variance within cells
_MOST_ROWS_A_CELL = 1.25  # on average, for pairs by a column that only might be a unit
_FEWEST_CROSSED = 0.2  # of the units; a few that strayed into a second group do not make a paired design
_EVEN_SPLIT = 0.95  # the overlap below which the split between the groups has changed
_MOST_CELLS_A_ROW = 10
_END_DATES = 0.5  # the correlation of waits with their dates, above which those must be when they ended


class Grouped(NamedTuple):
    """What blocks need to know of the groups. Values that are `counted` vary at least as counts do."""

    kind: Examinable
    groups: Groups
    names: tuple[str, ...]
    counted: bool
    step: float  # the least by which a total can change; 0 for measurements
    timed: bool = False  # whether each row is one wait, and its size the time waited


class Blocked(NamedTuple):
    """If the groups are to be compared within `blocks`, `codes` gives the block of each row of each group."""

    checks: tuple[Check, ...] = ()
    blocks: Blocks | None = None
    codes: tuple[np.ndarray, ...] = ()
    times: Values | None = None  # of blocks that are days


@row_cache(maxsize=8)
def blocked(grouped: Grouped, policy: Policy) -> Blocked:
    """Keyed on the rows, so that dragging a prior runs no test again. Pairs come before days."""
    checks: list[Check] = []
    if not all(group.totals[1] for group in grouped.groups):
        return Blocked()
    for examine in (_examine_days_of_waits,) if grouped.timed else (_examine_pairs, _examine_days):
        if (found := examine(grouped, policy)) is None:
            continue
        *others, check = found.checks
        if policy.allows(check):
            return found._replace(checks=(*checks, *others, replace(check, allowed=True)))
        checks.append(check)
    return Blocked(tuple(checks))


def _tabulated(grouped: Grouped, codes: list[np.ndarray]) -> tuple[Blocks, tuple[np.ndarray, ...]] | None:
    """The blocks that hold anything, and each row's place among them."""
    groups = grouped.groups
    count = max(int(own.max()) for own in codes) + 1
    held = sum(np.bincount(own, group.sizes, count) for own, group in zip(codes, groups, strict=True)) > np.zeros(count)
    places = np.maximum(np.cumsum(held) - 1, 0)
    count = int(held.sum())
    if count * len(groups) > 10_000 + _MOST_CELLS_A_ROW * sum(map(len, codes)):
        return None
    renumbered = tuple(places[own] for own in codes)
    totals = np.array([np.bincount(own, group.values, count) for own, group in zip(renumbered, groups, strict=True)])
    sizes = np.array([np.bincount(own, group.sizes, count) for own, group in zip(renumbered, groups, strict=True)])
    return Blocks(np.asarray(totals.T, float), np.asarray(sizes.T, float), step=grouped.step), renumbered


def _usable(blocks: Blocks) -> bool:
    return blocks.comparable and bool(np.diag(blocks.fit.scatter).all())


def _crossed_units(grouped: Grouped) -> Iterator[Units]:
    """Columns of which many labels are in more than one group."""
    roles = grouped.groups[0].roles
    assert roles is not None
    used = [group.rows.used for group in grouped.groups]
    stated = stated_units(roles)
    for units in [stated] if stated else candidate_units(roles, used):
        groups_in = units.groups_of_each(used)
        crossed = np.count_nonzero(groups_in > 1)
        single = sum(map(len, used)) <= _MOST_ROWS_A_CELL * groups_in.sum()
        fewest = max(2 if stated else FEWEST_UNITS, _FEWEST_CROSSED * len(groups_in))
        if crossed >= fewest and (single or units.evident):
            yield units


def _examine_pairs(grouped: Grouped, policy: Policy) -> Blocked | None:
    found = None
    for units in _crossed_units(grouped):
        tabulated = _tabulated(grouped, [units.codes[group.rows.used] for group in grouped.groups])
        if tabulated is None or not _usable(tabulated[0]):
            continue
        blocks, codes = tabulated
        name = mentioned(units.name)
        paired = units.evident or blocks.p_value < SIGNIFICANCE
        says = f"Rows with the same {name} in different groups are no more alike than any others."
        if paired:
            crossed = "all" if blocks.shared.all() else f"{blocks.shared.sum():,}"
            says = f"Of the {len(blocks):,} labels under {name}, {crossed} are in more than one group."
        remedy = f"the groups were compared within each {name}, as in a paired t test"
        picture = partial(blocks_picture, grouped.kind, blocks, grouped.names, units.name)
        seen = Seen.YES if paired else Seen.NO
        check = Check(PAIRS, seen, says, f"pairs by {name}", remedy, picture, stated=units.stated)
        if paired:
            return Blocked((check,), blocks, codes)
        found = found or Blocked((check,), blocks, codes)
    return found


def _examine_days(grouped: Grouped, policy: Policy) -> Blocked | None:
    groups = grouped.groups
    rows = np.concatenate([group.rows.used for group in groups])
    periods = periods_of(replace(groups[0], rows=groups[0].rows._replace(used=rows)), fewest=2)
    if periods is None or (grouped.counted and _fewest_events(grouped) < _FEWEST_EVENTS):
        return None
    ends = np.cumsum([len(group.values) for group in groups])[:-1]
    if (tabulated := _tabulated(grouped, np.split(periods.codes, ends))) is None:
        return None
    blocks, codes = tabulated
    blocks = replace(blocks, dated=True)
    on_shared_days = blocks.sizes[blocks.shared].sum(axis=0) / blocks.sizes.sum(axis=0)
    if not blocks.comparable or np.sort(on_shared_days)[1] < 0.5:  # one group may have run for longer than the rest
        return None
    clustered = checked(grouped.kind, groups, policy, (examine_clusters,))
    if (chance := _chance(grouped, blocks, codes)) is not None:
        blocks = replace(blocks, chance=chance * [group.design_effect for group in clustered.groups])
    if not _usable(blocks):
        return None
    shifting = _split_shifts(_rows_by_block(codes, len(blocks)) if grouped.timed else blocks)
    seen = Seen.YES if blocks.p_value < SIGNIFICANCE else Seen.UNSURE if shifting else Seen.NO
    says = {
        Seen.YES: "There are good and bad days" + (", and the split between the groups changes." if shifting else "."),
        Seen.UNSURE: "The split between the groups changes over time, so even a small drift would favour one of them.",
        Seen.NO: "Days differ no more than chance explains, and the split between the groups is steady.",
    }
    brief = "a split that changes over time" if seen is Seen.UNSURE else "good and bad days that the groups share"
    remedy = "the groups were compared within each day, and each group's level is its average over all the days"
    times = np.zeros(len(blocks))
    times[np.concatenate(codes)] = periods.starts[periods.codes]
    picture = partial(blocks_picture, grouped.kind, blocks, grouped.names, "", times)
    check = Check(SHARED_DAYS, seen, says[seen], brief, remedy, picture)
    return Blocked((*clustered.checks, check), blocks, codes, times)


def _examine_days_of_waits(grouped: Grouped, policy: Policy) -> Blocked | None:
    """Blocks hide a risk that changes with the wait, so they are used only where days could make a false winner."""
    found = _examine_days(grouped, policy)
    if found is None or found.times is None or not _split_shifts(_rows_by_block(found.codes, len(found.times))):
        return None
    dates = found.times[np.concatenate(found.codes)]
    waits = np.concatenate([group.sizes for group in grouped.groups])
    return None if np.ptp(waits) and np.corrcoef(dates, waits)[0, 1] > _END_DATES else found


def _rows_by_block(codes: tuple[np.ndarray, ...], count: int) -> Blocks:
    rows = np.array([np.bincount(own, minlength=count) for own in codes], float).T
    return Blocks(rows, rows)


def _fewest_events(grouped: Grouped) -> float:
    most = grouped.kind.scale.support[1]
    return min(min(events, most * size - events) for events, size in (group.totals for group in grouped.groups))


def _chance(grouped: Grouped, blocks: Blocks, codes: tuple[np.ndarray, ...]) -> Values | None:
    """Each group's variance for one unit of size: as its rows vary within cells, and for counts no less than theirs."""
    found = []
    for place, (group, own) in enumerate(zip(grouped.groups, codes, strict=True)):
        sizes = blocks.sizes[:, place]
        levels = blocks.totals[:, place] / np.where(sizes > 0, sizes, 1)
        filled = group.sizes > 0
        residuals = (group.values - levels[own] * group.sizes)[filled]
        # One very short wait would swamp the rest, if each were divided by its own time.
        squares = float((residuals**2 / (group.sizes[filled].mean() if grouped.timed else group.sizes[filled])).sum())
        squares += float(np.sum(group.extras.get("squares", 0.0)))
        spare = (filled.sum() if grouped.counted else sizes.sum()) - np.count_nonzero(sizes)
        variance = squares / spare if spare >= _FEWEST_SPARE_ROWS else 0.0
        if grouped.counted:
            level = grouped.kind.level(group)
            variance = max(variance, level * (1 - level / grouped.kind.scale.support[1]))
        found.append(variance)
    return np.array(found) if all(found) else None


def _split_shifts(blocks: Blocks) -> bool:
    """By enough to matter, and by more than assigning each row at random would explain."""
    count, groups = blocks.sizes.shape
    expected = np.outer(blocks.sizes.sum(axis=1), blocks.sizes.sum(axis=0)) / blocks.sizes.sum()
    p_value = special.chdtrc((count - 1) * (groups - 1), ((blocks.sizes - expected) ** 2 / expected).sum())
    return bool(blocks.overlap < _EVEN_SPLIT and p_value < 0.001)
