"""Puts rows on evenly spaced slots. Rows that share a slot are pooled, and a slot with no row is a gap."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from engine.errors import InputError
from engine.exact.state_space.series import FEWEST_TIMES, Kind, Series
from engine.figures.marks import Values

Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]

_SLOTS_A_ROW = 4  # long gaps are shortened to keep about this many slots, so that cost follows the rows
_SPARE_SLOTS = 1000
_FEW_EVENTS = 7


@dataclass(frozen=True, eq=False)
class Lattice:
    kind: Kind
    slots: Indices  # of each row
    used: Mask  # of each row
    times: Values  # of each slot, and so are the rest
    totals: Values
    sizes: Values  # 0 in a gap
    rows: Indices  # the first row that is used, in the slot or after it

    @classmethod
    def of(cls, series: Series, cycle: int) -> "Lattice":
        """A gap is only ever shortened by whole cycles, so that slots a cycle apart are in the same phase."""
        used = np.isfinite(series.values) & (series.sizes > 0)
        ticks = np.floor(series.times - series.times[:1] + 0.5)
        _refuse_few(len(np.unique(ticks[used])))
        gaps = np.diff(ticks)
        longest = _longest_gap(gaps)
        kept = np.where(gaps > longest, longest + (gaps - longest) % cycle, gaps)
        slots = np.r_[0, np.cumsum(kept)].astype(np.intp)
        every = np.arange(slots[-1] + 1)
        totals = series.values * series.sizes if series.kind == "measurement" else series.values
        rows = np.flatnonzero(used)
        return cls(
            series.kind,
            slots,
            used,
            series.times[0] + every + (ticks - slots)[np.searchsorted(slots, every)],
            np.bincount(slots[used], totals[used], len(every)).astype(float),
            np.bincount(slots[used], series.sizes[used], len(every)).astype(float),
            rows[np.searchsorted(slots[used], every).clip(max=len(rows) - 1)],
        )

    def waves(self, period: float, count: int) -> Values:
        """The harmonics of a period at each slot."""
        if (period, count) not in self._waves:
            self._waves[period, count] = np.asfortranarray(harmonics(self.times, period, count))
        return self._waves[period, count]

    @cached_property
    def _waves(self) -> dict[tuple[float, int], Values]:
        return {}

    @cached_property
    def seen(self) -> Mask:
        return self.sizes > 0

    @cached_property
    def is_sparse(self) -> bool:
        """Whether a typical slot has so few events that their logarithm is far from normal."""
        events = np.minimum(self.totals, self.sizes - self.totals) if self.kind == "rate" else self.totals
        return self.kind != "measurement" and bool(np.quantile(events[self.seen], 0.6) < _FEW_EVENTS)

    def before(self, row: int) -> "Lattice":
        """Without the slot of that row, or any later one."""
        row = int(np.searchsorted(self.slots, self.slots[row])) if row < len(self.slots) else len(self.slots)
        count = self.slots[row - 1] + 1 if row else 0
        _refuse_few(int(self.seen[:count].sum()))
        by_slot = (self.times[:count], self.totals[:count], self.sizes[:count], self.rows[:count].clip(max=row - 1))
        return Lattice(self.kind, self.slots[:row], self.used[:row], *by_slot)

    def pooled(self, columns: Values) -> Values:
        """The mean of each column in each slot, with straight lines across gaps."""
        pooled = np.zeros((len(self.times), columns.shape[1]))
        for index, column in enumerate(columns.T):
            known = np.isfinite(column)
            counts = np.bincount(self.slots[known], minlength=len(self.times))
            sums = np.bincount(self.slots[known], column[known], len(self.times))
            if known.any():
                pooled[:, index] = bridged(sums / counts.clip(1), counts > 0)
        return pooled


def harmonics(times: Values, period: float, count: int) -> Values:
    """The first `count` of cos, sin, cos 2, sin 2 and so on, as columns."""
    column = np.arange(count)
    angles = np.outer(np.mod(times, period), 2 * np.pi / period * (column // 2 + 1))
    return np.cos(angles - np.pi / 2 * (column % 2))


def bridged(values: Values, known: Mask) -> Values:
    """With straight lines in place of the values that are not known."""
    if known.all():
        return values
    return np.interp(np.arange(len(values)), np.flatnonzero(known), values[known])


def _refuse_few(times: int) -> None:
    if times < FEWEST_TIMES:
        raise InputError(f"There are too few rows. Enter some at {FEWEST_TIMES} different times.", field="table")


def _longest_gap(gaps: Values) -> float:
    allowed = _SLOTS_A_ROW * len(gaps) + _SPARE_SLOTS
    longest = gaps.max()
    while np.minimum(gaps, longest).sum() > allowed:
        longest = np.floor(0.8 * longest)
    return float(longest)
