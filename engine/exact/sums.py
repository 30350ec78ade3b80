"""Sums of a smooth function over many rows, at a cost that does not grow with their number."""

from collections.abc import Callable

import numpy as np
from numpy.polynomial import chebyshev

from engine.beliefs.arrays import Array

_POINTS = chebyshev.chebpts1(14)
_TO_COEFFICIENTS = np.linalg.inv(chebyshev.chebvander(_POINTS, len(_POINTS) - 1))
_WIDTH = 1.5  # of a panel, in logs. The functions here are analytic within π of the real line, so 14 points do.
_PANELS = 64


def condense(values: Array, weights: Array) -> tuple[Array, Array]:
    """A few values and weights that give the same sum as these for any function smooth in log(value).

    Values of 0 are left out. Repeated values are pooled, and if many remain they are spread on interpolation points.
    """
    values, places = np.unique(values, return_inverse=True)
    values, weights = values[values > 0], np.bincount(places, weights).astype(float)[values > 0]
    if not len(values):
        return values, weights
    position, panel = np.modf(np.log(values / values[0]) / _WIDTH)
    panels, group = np.unique(panel, return_inverse=True)
    if len(values) <= len(panels) * len(_POINTS):
        return values, weights
    basis = chebyshev.chebvander(2 * position - 1, len(_POINTS) - 1)
    moments = np.column_stack([np.bincount(group, weights * column) for column in basis.T])
    knots = values[0] * np.exp(_WIDTH * (panels[:, None] + (1 + _POINTS) / 2))
    return knots.ravel(), (moments @ _TO_COEFFICIENTS).ravel()


class RowSum:
    """x ↦ Σ weight × term(value, x), tabulated in log x. Beyond e^±48 it continues straight, as these sums do."""

    def __init__(self, term: Callable[[Array, Array], Array], values: Array, weights: Array) -> None:
        values, weights = condense(values, weights)
        logs = _WIDTH * (np.arange(_PANELS)[:, None] - _PANELS / 2 + (1 + _POINTS) / 2)
        sums = term(values, np.exp(logs)[..., None]) @ weights
        self._coefficients = _TO_COEFFICIENTS @ sums.T
        self._slopes = [(sums[end, -1] - sums[end, 0]) / (logs[end, -1] - logs[end, 0]) for end in (0, -1)]

    def __call__(self, log_x: Array) -> Array:
        reach = _WIDTH * _PANELS / 2
        inside = np.clip(log_x, -reach, reach * (1 - 1e-12))
        position, panel = np.modf((inside + reach) / _WIDTH)
        within = chebyshev.chebval(2 * position - 1, self._coefficients[:, panel.astype(int)], tensor=False)
        return within + np.where(log_x < 0, *self._slopes) * (log_x - inside)
