"""Many integrals against one belief at once: the inner integral of a problem with two unknowns."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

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
_Integrand = Callable[[Rows, Array], tuple[Array, Array]]  # from coordinates to values, and the log heights there

NESTED_TOLERANCE = 1e-6  # for an outer integral, which must not chase the inner one's error
_TOLERANCE = 1e-4  # between the 7- and 13-point rules; the finer one's own error is about its square
_POINTS = -np.cos(np.linspace(0, math.pi, 13))
_QUARTERS = np.linspace(0, 1, 5)
_UNFELT = -100.0  # below a panel's top, in logs. An exp that underflows is slow.


def _clenshaw_curtis(points: Array) -> Array:
    integrals = [0.0 if degree % 2 else 2 / (1 - degree**2) for degree in range(len(points))]
    return np.linalg.solve(chebyshev.chebvander(points, len(points) - 1).T, integrals).astype(float)


_FINE = _clenshaw_curtis(_POINTS)
_DIFFERENCE = _FINE - np.insert(_clenshaw_curtis(_POINTS[::2]), range(1, 7), 0.0)


class Terms(NamedTuple):
    """The terms of each row's integral, a panel at a time: where they lie, and the log of what each adds."""

    rows: Rows
    x: Array
    logs: Array
    log_totals: Array  # one for each row


def log_expectations(belief: Belief, kernel: Kernel, hints: Array) -> Array:
    """log ∫ belief(x) kernel(row, x) dx for each row. A row's hints reach to where its kernel has died away."""
    return terms(belief, kernel, hints).log_totals


@np.errstate(all="ignore")
def terms(belief: Belief, kernel: Kernel, hints: Array) -> Terms:
    if isinstance(belief, Blend):
        parts = zip((terms(part, kernel, hints) for part in belief.parts), belief.log_weights, strict=True)
        return _join([Terms(rows, x, logs + weight, totals + weight) for (rows, x, logs, totals), weight in parts])
    if belief.discrete:
        return _at_points(*belief.nodes, kernel, len(hints))
    belief = belief.rough if isinstance(belief, Grid) else belief
    coordinate, edges = _first_edges(belief, hints)

    def integrand(rows: Rows, u: Array) -> tuple[Array, Array]:
        x = coordinate.back(u)
        return x, np.fmax(belief.log_density(x) + coordinate.log_stretch(u) + kernel(rows, x), -np.inf)

    inside = _refine(integrand, edges)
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
    return Terms(rows, x.reshape(len(rows), -1), logs.reshape(len(rows), -1), log_sum_exp(logs))


def _join(parts: list[Terms]) -> Terms:
    rows, x, logs, totals = zip(*parts, strict=True)
    return Terms(np.concatenate(rows), np.concatenate(x), np.concatenate(logs), log_sum_exp(np.array(totals), axis=0))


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


def _refine(integrand: _Integrand, edges: Array) -> Terms:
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
        cuts = np.outer(left[split], 1 - _QUARTERS) + np.outer(right[split], _QUARTERS)
        finer = _measure(integrand, np.repeat(rows[split], 4), cuts[:, :-1].ravel(), cuts[:, 1:].ravel())
        kept = np.flatnonzero(~split & (log_areas > totals - 60))
        panels = [np.concatenate([old.take(kept, axis=0), new]) for old, new in zip(panels, finer, strict=True)]
    rows, left, right, x, logs, log_areas, _ = panels
    logs += np.log((right - left) / 2)[:, None] + np.log(_FINE)
    return Terms(rows, x, logs, _row_totals(rows, log_areas, len(edges)))


def _measure(integrand: _Integrand, rows: Rows, left: Array, right: Array) -> list[np.ndarray]:
    """Points run down the first axis here, along which numpy reduces many times faster."""
    half = (right - left) / 2
    x, logs = integrand(rows, left + half * (1 + _POINTS[:, None] * (1 - 1e-10)))
    top = np.maximum(logs.max(axis=0), -1e300)
    heights = np.exp(np.maximum(logs - top, _UNFELT))
    top = np.where(top > -1e300, top + np.log(half), -np.inf)
    return [rows, left, right, x.T, logs.T, top + np.log(_FINE @ heights), top + np.log(np.abs(_DIFFERENCE @ heights))]


@np.errstate(all="ignore")
def _row_totals(rows: Rows, logs: Array, count: int) -> Array:
    peaks = np.full(count, -1e300)
    np.maximum.at(peaks, rows, logs)
    return peaks + np.log(np.bincount(rows, np.exp(logs - peaks[rows]), count))
