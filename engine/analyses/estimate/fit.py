"""What an estimate's draws say of one result: which inputs matter, and where each would tip it past the target."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from engine.beliefs.arrays import Array, lazy
from engine.estimators.sensitivity import first_order_indices, is_dominated
from engine.inputs.prior_forms import SURE
from engine.inputs.worksheet.reading import Worksheet
from engine.inputs.worksheet.rows import Row

_AWAY = np.geomspace(0.01, 1e4, 60)  # from an input's middle, in widths of its range
_STEPS = np.concatenate([-_AWAY[::-1], [0], _AWAY])
_FINER = np.linspace(0, 1, 513)
_REFINEMENTS = 2


class Swing(NamedTuple):
    """The result with one input at each end of its range, and the others at their middles."""

    row: Row
    ends: tuple[float, float]
    results: tuple[float, float]


@dataclass(frozen=True, eq=False)
class WorksheetOutcome:
    worksheet: Worksheet
    row: Row

    @lazy
    def inputs(self) -> list[Row]:
        """Those that it rests on, plain numbers too."""
        return self.worksheet.inputs_of([self.row.name])

    @lazy
    def doubts(self) -> list[Row]:
        return [row for row in self.inputs if not row.fixed]

    @lazy
    def by_rank(self) -> bool:
        """Whether its variance is endless, or beyond the draws, so that its ranks have to stand in for it."""
        return not self.row.fixed and (self.row.belief.sd is None or is_dominated(self.row.values))

    @lazy
    def importance(self) -> dict[str, float]:
        """The greatest first."""
        draws = self.row.draws
        if self.by_rank:
            draws = np.searchsorted(np.sort(draws), draws).astype(float)
        shares = first_order_indices(draws, [row.slices for row in self.doubts])
        named = zip((row.name for row in self.doubts), shares, strict=True)
        return dict(sorted(named, key=lambda each: -each[1]))

    @property
    def lead(self) -> Row | None:
        """The input that matters most."""
        return self.worksheet.rows[next(iter(self.importance))] if self.doubts and not self.row.fixed else None

    @lazy
    def typical(self) -> float:
        """With every input at its middle."""
        return float(self._varied([], np.zeros(()))[()])

    @lazy
    def swings(self) -> list[Swing]:
        """The widest first."""
        ends = np.array([_ends(row) for row in self.doubts]).reshape(-1, 2)
        results = self._varied(self.doubts, ends)
        found = [Swing(row, (*ends[k],), (*results[k],)) for k, row in enumerate(self.doubts)]
        return sorted(found, key=lambda swing: -np.nan_to_num(abs(swing.results[1] - swing.results[0])))

    def _varied(self, rows: Sequence[Row], values: Array) -> Array:
        """Line k has the result at each of the values in line k of input k, with the others at their middles."""
        inputs = {row.name: np.array(row.belief.median) for row in self.inputs}
        lines = np.arange(len(rows))[:, None]
        inputs |= {row.name: np.where(lines == k, values, inputs[row.name]) for k, row in enumerate(rows)}
        return np.broadcast_to(self.worksheet.at(inputs, [self.row.name])[self.row.name], values.shape)

    @np.errstate(all="ignore")
    def break_even(self, rows: Sequence[Row], target: float) -> list[float | None]:
        """For each input, the value nearest its middle at which the result passes the target, if there is one."""
        if not rows:
            return []
        trials = np.array([_trials(row) for row in rows])
        lines = np.arange(len(rows))
        gaps = self._varied(rows, trials) - target
        crossings = _crossings(gaps)
        at = np.where(crossings, abs(np.arange(len(_STEPS) - 1) - len(_AWAY) + 0.5), np.inf).argmin(axis=1)
        found = crossings.any(axis=1)
        first_jump = abs(gaps[lines, at + 1] - gaps[lines, at])
        for _ in range(_REFINEMENTS):
            trials = trials[lines, at, None] + _FINER * (trials[lines, at + 1] - trials[lines, at])[:, None]
            gaps = self._varied(rows, trials) - target
            at = _crossings(gaps).argmax(axis=1)
        found &= _crossings(gaps).any(axis=1)
        found &= abs(gaps[lines, at + 1] - gaps[lines, at]) <= 100 * first_jump  # or it leaps past at a pole
        share = gaps[lines, at] / (gaps[lines, at] - gaps[lines, at + 1])
        values = trials[lines, at] + share * (trials[lines, at + 1] - trials[lines, at])
        values[abs(values) < 1e-9 * np.array([_width(row) for row in rows])] = 0
        return [float(values[k]) if found[k] and not row.is_chance else None for k, row in enumerate(rows)]


def _crossings(gaps: Array) -> np.ndarray:
    above, known = gaps > 0, np.isfinite(gaps)
    return np.asarray((above[:, 1:] != above[:, :-1]) & known[:, 1:] & known[:, :-1])


def _ends(row: Row) -> tuple[float, float]:
    if row.stated and row.stated.middle is None:
        return row.stated.low, row.stated.high
    return (0, 1) if row.is_chance else row.belief.eti(SURE)


def _width(row: Row) -> float:
    low, high = _ends(row)
    return high - low or abs(low) or 1.0


def _trials(row: Row) -> Array:
    """A guess stays within what it could be, and a plain number keeps its sign."""
    middle = row.belief.median
    low, high = row.belief.support
    if row.fixed:
        low, high = 0 if middle > 0 else -math.inf, 1 if row.unit.percent and 0 <= middle <= 1 else math.inf
    return np.asarray(np.clip(middle + _width(row) * _STEPS, low, high))


@dataclass(frozen=True, eq=False)
class Estimated:
    """`apart` says that no two links share a source, however indirectly."""

    worksheet: Worksheet
    apart: bool
    _outcomes: dict[str, WorksheetOutcome] = field(default_factory=dict)

    def outcome(self, row: Row) -> WorksheetOutcome:
        return self._outcomes.setdefault(row.name, WorksheetOutcome(self.worksheet, row))
