"""Adaptive quadrature in log space: a log density as Chebyshev polynomials on panels of an unbounded coordinate."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.polynomial import chebyshev, legendre
from numpy.typing import NDArray

from engine.beliefs.arrays import Array, Function

# Lobatto points see a peak that sits at a panel's edge. They stop just short of it, since a density may jump there.
_POINTS = -np.cos(np.linspace(0, math.pi, 11)) * (1 - 1e-9)
_TO_COEFFICIENTS = np.linalg.inv(chebyshev.chebvander(_POINTS, len(_POINTS) - 1)).T
_GAUSS_POINTS, _GAUSS_WEIGHTS = legendre.leggauss(16)
_MOST_PANELS = 400  # past this, what looks like error is rounding noise in the density
# How far below its peak, in logs, a density is followed: as far as floats go, or as far as matters to any summary.
FULL, SHALLOW = 750.0, 40.0


@dataclass(frozen=True)
class Panels:
    """A log density over consecutive panels. Where it is not `resolved` it is good enough for areas only."""

    edges: Array
    coefficients: Array  # one row for each degree
    resolved: NDArray[np.bool_]

    def locate(self, u: Array) -> NDArray[np.intp]:
        return np.searchsorted(self.edges[1:-1], u, side="right")

    def at(self, u: Array, panel: NDArray[np.intp]) -> Array:
        left, right = self.edges[panel], self.edges[panel + 1]
        position = (2 * u - left - right) / (right - left)
        return np.asarray(chebyshev.chebval(position, self.coefficients[:, panel], tensor=False), dtype=float)

    def rule(self, start: Array, stop: Array, panel: NDArray[np.intp]) -> tuple[Array, Array]:
        """Gauss nodes and their log masses, a row for each stretch within one panel."""
        half = (stop - start)[:, None] / 2
        u = start[:, None] + half * (1 + _GAUSS_POINTS)
        return u, self.at(u, panel[:, None]) + np.log(half * _GAUSS_WEIGHTS)

    def area(self, start: Array, stop: Array, panel: NDArray[np.intp]) -> Array:
        return np.exp(self.rule(start, stop, panel)[1]).sum(axis=1)


def fit_panels(
    log_density: Function, reach: Array, hints: Array, tolerance: float, deepest: float
) -> tuple[Panels, float]:
    """Panels of the log density less its peak, and that peak. Panels are split until each is simple or negligible."""
    edges = np.unique(np.clip(np.concatenate([reach, hints]), *reach))
    edges = edges[np.diff(edges, append=np.inf) > 1e-13 * np.abs(edges)]
    left, right = edges[:-1], edges[1:]
    values = _sample(log_density, left, right)
    for _ in range(40):
        split = _too_coarse(values, left, right, tolerance, deepest)
        if not split.any() or len(left) > 10 * _MOST_PANELS:
            break
        cuts = np.linspace(left[split], right[split], 4, axis=1)
        new_left, new_right = cuts[:, :-1].ravel(), cuts[:, 1:].ravel()
        left, right = np.append(left[~split], new_left), np.append(right[~split], new_right)
        values = np.concatenate([values[~split], _sample(log_density, new_left, new_right)])
        order = np.argsort(left)
        left, right, values = left[order], right[order], values[order]
    peak = float(values.max())
    return _polynomials(np.append(left, right[-1]), values - peak, tolerance), peak


def _sample(log_density: Function, left: Array, right: Array) -> Array:
    u = left[:, None] + (right - left)[:, None] * (1 + _POINTS) / 2
    values = log_density(u.ravel()).reshape(u.shape)
    return np.where(np.isfinite(values), values, -np.inf)


def _too_coarse(values: Array, left: Array, right: Array, tolerance: float, deepest: float) -> NDArray[np.bool_]:
    top = values.max(axis=1)
    fall = top - values.min(axis=1)
    log_area = top + np.log(right - left)
    depth = log_area.max() - log_area
    flat = values[:, :-1].ravel()
    summit = np.append(np.append(False, (flat[1:-1] > flat[:-2]) & (flat[1:-1] > flat[2:])), False)
    summits = summit.reshape(len(values), -1)
    hides_peak = summits.any(axis=1) | np.append(summits[1:, 0], False)
    steep = ((fall > 10) & ((depth < 30) | hides_peak)) | ((fall > 60) & (depth < min(deepest, FULL)))
    error = np.abs((values - top[:, None]) @ _TO_COEFFICIENTS[:, -2:]).sum(axis=1)
    rough = (error * np.exp(-depth) > tolerance + 1e-15 * np.abs(top)) | (
        (error > max(1e-4, 1e3 * tolerance)) & (depth < deepest)
    )
    divisible = right - left > 1e-12 * np.abs(left)
    return (steep | (rough & (len(values) < _MOST_PANELS))) & divisible


def _polynomials(edges: Array, values: Array, tolerance: float) -> Panels:
    floored = np.fmax(values, -1e5)
    coefficients = floored @ _TO_COEFFICIENTS
    error = np.abs(coefficients[:, -2:]).sum(axis=1)
    wild = (error > 0.1) | (floored.min(axis=1) == -1e5)  # and negligible, so a straight line will do
    first, last = floored[wild, 0], floored[wild, -1]
    coefficients[wild] = 0.0
    coefficients[wild, :2] = np.column_stack([first + last, last - first]) / 2
    return Panels(edges, np.ascontiguousarray(coefficients.T), ~wild & (error < 1e3 * tolerance))
