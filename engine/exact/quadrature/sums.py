"""Sums of a smooth function over many rows, at a cost that does not grow with their number."""

from collections.abc import Callable

import numpy as np
from numpy.polynomial import chebyshev

from engine.beliefs.arrays import Array

_POINTS = chebyshev.chebpts1(14)
_TO_COEFFICIENTS = np.linalg.inv(chebyshev.chebvander(_POINTS, len(_POINTS) - 1))
_WIDTH = 1.5  # of a panel, in logs. The functions here are analytic within π of the real line, so 14 points do.
_PANELS = 64
# For speed each panel is cut into pieces, on which a polynomial of lower degree is as good.
_PIECES, _PIECE_POINTS = 16, chebyshev.chebpts1(7)
_TO_PIECES = chebyshev.chebvander((2 * np.arange(_PIECES)[:, None] + 1 + _PIECE_POINTS) / _PIECES - 1, len(_POINTS) - 1)
_TO_POWERS = np.linalg.inv(np.vander(_PIECE_POINTS / 2))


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
        pieces = (sums @ _TO_COEFFICIENTS.T @ _TO_PIECES.reshape(-1, len(_POINTS)).T).reshape(-1, len(_PIECE_POINTS))
        middles = pieces[:, len(_PIECE_POINTS) // 2]  # taken out first, or their rounding would swamp the high powers
        self._powers = _TO_POWERS @ (pieces.T - middles)
        self._powers[-1] += middles
        self._slopes = [(sums[end, -1] - sums[end, 0]) / (logs[end, -1] - logs[end, 0]) for end in (0, -1)]

    def __call__(self, log_x: Array) -> Array:
        reach = _WIDTH * _PANELS / 2
        inside = np.clip(log_x, -reach, reach * (1 - 1e-12))
        position = (inside + reach) * (_PIECES / _WIDTH)
        piece = position.astype(np.intp)
        position -= piece + 0.5
        total = self._powers[0].take(piece, mode="clip")
        for coefficients in self._powers[1:]:  # Horner's rule
            total *= position
            total += coefficients.take(piece, mode="clip")
        beyond = log_x - inside
        return total + np.where(log_x < 0, *self._slopes) * beyond if beyond.any() else total
