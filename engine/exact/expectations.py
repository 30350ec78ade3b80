"""Many integrals against one belief at once: the inner integral of a problem with two unknowns."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.polynomial import chebyshev
from numpy.typing import NDArray

from engine.beliefs.arrays import Array, log_sum_exp
from engine.beliefs.belief import Belief
from engine.beliefs.coordinate import Coordinate, coordinate_for, usable
from engine.beliefs.grid import Grid
from engine.beliefs.mixture import Blend

Rows = NDArray[np.intp]
Kernel = Callable[[Rows, Array], Array]  # the log of row i's function at x; the two arguments broadcast

NESTED_TOLERANCE = 1e-6  # for an outer integral, which must not chase the inner one's error
_TOLERANCE = 1e-4  # between the 7- and 13-point rules; the finer one's own error is about its square
_POINTS = -np.cos(np.linspace(0, math.pi, 13))


def _clenshaw_curtis(points: Array) -> Array:
    integrals = [0.0 if degree % 2 else 2 / (1 - degree**2) for degree in range(len(points))]
    return np.linalg.solve(chebyshev.chebvander(points, len(points) - 1).T, integrals).astype(float)


_FINE = _clenshaw_curtis(_POINTS)
_DIFFERENCE = _FINE - np.insert(_clenshaw_curtis(_POINTS[::2]), range(1, 7), 0.0)


@dataclass(frozen=True)
class Terms:
    """The terms of each row's integral, a panel at a time: where they lie, and the log of what each adds."""

    rows: Rows
    x: Array
    logs: Array

    def log_totals(self, count: int) -> Array:
        return _row_totals(self.rows, log_sum_exp(self.logs), count)


def log_expectations(belief: Belief, kernel: Kernel, hints: Array) -> Array:
    """log ∫ belief(x) kernel(row, x) dx for each row. A row's hints reach to where its kernel has died away."""
    return terms(belief, kernel, hints).log_totals(len(hints))


@np.errstate(all="ignore")
def terms(belief: Belief, kernel: Kernel, hints: Array) -> Terms:
    if isinstance(belief, Blend):
        parts = [terms(part, kernel, hints) for part in belief.parts]
        logs = [part.logs + log_weight for part, log_weight in zip(parts, belief.log_weights, strict=True)]
        return _join([Terms(part.rows, part.x, log) for part, log in zip(parts, logs, strict=True)])
    if belief.discrete:
        return _at_points(*belief.nodes, kernel, len(hints))
    belief = belief.rough if isinstance(belief, Grid) else belief
    coordinate, edges = _first_edges(belief, hints)

    def integrand(rows: Rows, u: Array) -> Array:
        x = coordinate.back(u)
        return np.fmax(belief.log_density(x) + coordinate.log_stretch(u) + kernel(rows[:, None], x), -np.inf)

    rows, u, logs_inside = _refine(integrand, edges)
    inside = Terms(rows, coordinate.back(u), logs_inside)
    if not (belief.proper and belief.has_pole):
        return inside
    # A pole can hold real probability nearer to its bound than floats reach.
    ends = coordinate.back(coordinate.reach())
    beyond = np.array([belief.cdf(ends[0]), belief.sf(ends[1])]) * np.isfinite(belief.support)
    return _join([inside, _at_points(ends, beyond, kernel, len(hints))])


def _at_points(values: Array, weights: Array, kernel: Kernel, count: int) -> Terms:
    padding = -len(values) % len(_POINTS)
    x = np.tile(np.pad(values, (0, padding), mode="edge"), (count, 1))
    logs = np.fmax(np.log(np.pad(weights, (0, padding))) + kernel(np.arange(count)[:, None], x), -np.inf)
    rows = np.repeat(np.arange(count), x.shape[1] // len(_POINTS))
    return Terms(rows, x.reshape(len(rows), -1), logs.reshape(len(rows), -1))


def _join(parts: list[Terms]) -> Terms:
    rows, x, logs = zip(*((part.rows, part.x, part.logs) for part in parts), strict=True)
    return Terms(np.concatenate(rows), np.concatenate(x), np.concatenate(logs))


def _first_edges(belief: Belief, hints: Array) -> tuple[Coordinate, Array]:
    low, high = belief.support
    marks = usable(belief.landmarks if belief.proper else np.empty(0), belief.support)
    coordinate = coordinate_for(belief.log_density, belief.support, marks)
    middles = usable(hints[:, hints.shape[1] // 2], belief.support)
    if len(middles) and (math.isfinite(low) or math.isfinite(high)):  # keep precision where the kernels are
        coordinate = replace(coordinate, center=float(middles[len(middles) // 2]))
    own = marks[np.linspace(0, len(marks) - 1, 5).round().astype(int)] if len(marks) else marks
    first, last = np.where(np.isfinite(belief.support), coordinate.reach(), [-690, 690])
    shared = np.append(coordinate.forward(own), [end for end in (first, last) if abs(end) != 690])
    u = np.column_stack([coordinate.forward(np.clip(hints, low, high)), np.tile(shared, (len(hints), 1))])
    return coordinate, np.sort(np.clip(u, first, last), axis=1)


def _refine(integrand: Kernel, edges: Array) -> tuple[Rows, Array, Array]:
    """Split the panels whose error matters to their row, until none does."""
    rows, column = np.nonzero(np.diff(edges, axis=1) > 0)
    panels = _measure(integrand, rows, edges[rows, column], edges[rows, column + 1])
    for _ in range(12):
        rows, left, right, _, _, log_areas, log_errors = panels
        totals = _row_totals(rows, log_areas, len(edges))[rows]
        # A total this far from 0 is either negligible, or large enough to lose that much to rounding.
        split = (log_errors > totals + math.log(_TOLERANCE)) & (totals > -1e7)
        if not split.any() or len(rows) > 100 * len(edges):
            break
        cuts = np.linspace(left[split], right[split], 5, axis=1)
        finer = _measure(integrand, np.repeat(rows[split], 4), cuts[:, :-1].ravel(), cuts[:, 1:].ravel())
        kept = ~split & (log_areas > totals - 60)
        panels = [np.concatenate([old[kept], new]) for old, new in zip(panels, finer, strict=True)]
    return panels[0], panels[3], panels[4]


def _measure(integrand: Kernel, rows: Rows, left: Array, right: Array) -> list[np.ndarray]:
    half = (right - left)[:, None] / 2
    u = left[:, None] + half * (1 + _POINTS * (1 - 1e-10))
    logs = integrand(rows, u) + np.log(half)
    top = np.maximum(logs.max(axis=1), -1e300)
    heights = np.exp(logs - top[:, None])
    log_areas, log_errors = top + np.log(heights @ _FINE), top + np.log(np.abs(heights @ _DIFFERENCE))
    return [rows, left, right, u, logs + np.log(_FINE), log_areas, log_errors]


@np.errstate(all="ignore")
def _row_totals(rows: Rows, logs: Array, count: int) -> Array:
    peaks = np.full(count, -1e300)
    np.maximum.at(peaks, rows, logs)
    return peaks + np.log(np.bincount(rows, np.exp(logs - peaks[rows]), count))
