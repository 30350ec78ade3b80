"""What stands beside each row of a worksheet: a small picture, its likely range, and any caution."""

from collections.abc import Iterable
from functools import partial

import numpy as np

from engine.beliefs.arrays import Array
from engine.beliefs.sampled import Sampled
from engine.contract.cards import Glance, Sketch
from engine.inputs.prior_forms import SURE
from engine.inputs.worksheet.rows import Row, Simulated
from engine.wording.numbers import chance

_SMOOTHING = 0.1  # of the middle 80%
_POINTS = 64
_MOST_BARS = 24


def glances(rows: Iterable[Row]) -> dict[str, Glance]:
    return {
        row.name: Glance(row.belief, partial(_reading, row), partial(_sketch, row), row.fixed, caution(row))
        for row in rows
    }


def caution(row: Row, subject: str = "It") -> str:
    if isinstance(row.belief, Simulated) and row.belief.why_no_mean:
        return f"{subject} {row.belief.why_no_mean} Its middle and its range still hold."
    return unit_caution(row, subject)


def unit_caution(row: Row, subject: str) -> str:
    return f"{subject} {row.clash}" if row.clash else ""


def _reading(row: Row) -> str:
    if row.fixed:
        return row.unit.exact(float(row.values), 6)
    if row.is_chance:
        return f"{chance(float(row.values.mean()))} chance"
    low, high = row.belief.eti(SURE)
    return row.unit.region([(low, high)], (high - low) / 2)


def few_values(row: Row) -> tuple[Array, Array] | None:
    """Its values and their chances, if there are few enough to draw as bars."""
    if len(np.unique(row.draws[: 8 * _MOST_BARS])) > _MOST_BARS // 2:
        return None
    values, counts = np.unique(row.draws, return_counts=True)
    return (values, counts / counts.sum()) if len(values) <= _MOST_BARS else None


def density(row: Row, low: float, high: float, points: int) -> tuple[Array, Array]:
    """That of draws is smoothed further, or their noise would show as ripples."""
    belief = Sampled(row.values, support=row.belief.support) if row.belief.discrete else row.belief
    if not isinstance(belief, Sampled):
        x = np.linspace(max(low, belief.support[0]), min(high, belief.support[1]), points + 2)[1:-1]
        return x, belief.density(x)
    x, step = np.linspace(max(low, belief.support[0]), high, points, retstep=True)
    reach = int(np.clip(_SMOOTHING * np.ptp(belief.eti(0.8)) / (step or 1), 1, points // 7))
    window = np.hanning(2 * reach + 1)
    return x, np.convolve(np.pad(belief.density(x), reach, mode="edge"), window / window.sum(), "valid")


def _sketch(row: Row) -> Sketch | None:
    if row.fixed:
        return None
    if few := few_values(row):
        return Sketch(*few, bars=True)
    belief = row.belief
    low, high = belief.span(0.002)
    ends = (row.stated.low, row.stated.high) if row.stated else None
    if ends:  # room to drag them outwards
        room = (ends[1] - ends[0]) * 0.45
        low, high = max(min(low, ends[0] - room), belief.support[0]), min(max(high, ends[1] + room), belief.support[1])
    return Sketch(*density(row, low, high, _POINTS), ends=ends)
