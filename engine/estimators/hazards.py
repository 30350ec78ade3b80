"""Proportional hazards by maximum likelihood, and score tests of what they leave out.

Each stratum has a level of its own, which is profiled out, so that many strata cost no more than one.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy import special

from engine.figures.marks import Values

_RIDGE = 0.16  # the precision of a weak prior on standardised coefficients, which keeps them finite under separation
_ROUNDS = 40
_SETTLED = 1e-3  # the gain in log likelihood that a further step promises


def _centred(matrix: Values, strata: np.ndarray, weights: Values) -> Values:
    totals = np.maximum(np.bincount(strata, weights), 1e-300)
    centred = np.array(matrix, float, order="F")
    for column in centred.T:
        column -= (np.bincount(strata, weights * column) / totals)[strata]
    return centred


class HazardFit(NamedTuple):
    """`expected` are the events that the fit expects of each row."""

    strata: np.ndarray
    events: Values
    matrix: Values
    coefficients: Values
    expected: Values

    def informed_mean(self, column: Values, values: Values) -> float:
        """The mean of `values`, with each row weighted by what it tells of the coefficient of `column`."""
        weights = self.expected * _centred(column[:, None], self.strata, self.expected)[:, 0] ** 2
        return float(weights @ values / max(weights.sum(), 1e-300))

    def p_value(self, added: Values) -> float:
        """Rao's score test that the `added` columns have no effect, beside those that were fitted."""
        centred = _centred(np.column_stack([self.matrix, added]), self.strata, self.expected)
        information = centred.T @ (centred * self.expected[:, None])
        scores = centred.T @ (self.events - self.expected)
        old = self.matrix.shape[1]
        through = information[old:, :old] @ np.linalg.pinv(information[:old, :old], hermitian=True)
        values, vectors = np.linalg.eigh(information[old:, old:] - through @ information[:old, old:])
        testable = values > 1e-7 * information.diagonal()[old:].max() + 1e-9
        if not testable.any():
            return 1.0
        efficient = (scores[old:] - through @ scores[:old]) @ vectors[:, testable]
        return float(special.chdtrc(testable.sum(), efficient**2 @ (1 / values[testable])))


def _maximised(strata: np.ndarray, events: Values, offset: Values | float, matrix: Values, shaped: bool) -> HazardFit:
    """Newton's method, on a likelihood that is concave. If `shaped`, the first column is the log of time."""
    ended = np.bincount(strata, events)
    spreads = np.maximum(matrix.std(axis=0), 1e-150)
    scaled = np.asfortranarray((matrix - matrix.mean(axis=0)) / spreads)
    shape_count = np.zeros(matrix.shape[1])  # a Weibull's density has its shape as a factor, once for each event
    shape_count[: int(shaped)] = ended.sum()
    is_shape = shape_count > 0

    def evaluated(theta: Values) -> tuple[float, Values]:
        if (theta[is_shape] <= 0).any():
            return -math.inf, events
        linear = scaled @ theta + offset
        linear -= linear.max()
        relative = np.exp(linear)
        totals = np.maximum(np.bincount(strata, relative), 1e-300)
        log = events @ linear - ended @ np.log(totals) + shape_count[is_shape] @ np.log(theta[is_shape])
        return float(log - _RIDGE * theta @ theta / 2), relative * (ended / totals)[strata]

    theta = is_shape.astype(float)
    log, expected = evaluated(theta)
    for _ in range(_ROUNDS if len(theta) else 0):
        centred = _centred(scaled, strata, expected)
        divisor = np.where(is_shape, theta, 1)
        gradient = scaled.T @ (events - expected) + shape_count / divisor - _RIDGE * theta
        curvature = centred.T @ (centred * expected[:, None]) + np.diag(shape_count / divisor**2 + _RIDGE)
        step = np.linalg.solve(curvature, gradient)
        if gradient @ step < 2 * _SETTLED:
            break
        while (tried := evaluated(theta + step))[0] < log and gradient @ step > _SETTLED:
            step /= 2
        theta = theta + step
        log, expected = tried
    return HazardFit(strata, events, matrix, theta / spreads, expected)


def poisson_fit(strata: np.ndarray, events: Values, exposure: Values, matrix: Values) -> HazardFit:
    """Events in proportion to `exposure` times exp(matrix · coefficients)."""
    return _maximised(strata, events, np.log(exposure), matrix, shaped=False)


def weibull_fit(strata: np.ndarray, events: Values, times: Values, matrix: Values) -> HazardFit:
    """The first coefficient is the shape, and the others are the log hazard ratios of `matrix`."""
    return _maximised(strata, events, 0.0, np.column_stack([np.log(times), matrix]), shaped=True)
