"""Intervals of many samples at once."""

import math

import numpy as np

from engine.figures.marks import Values


def shortest_intervals(draws: Values, mass: float) -> Values:
    """For each row of draws, the low end, median and high end of the shortest interval that holds `mass` of them.

    That is the highest-density interval where there is one peak (Chen and Shao, 1999).
    """
    ranked = np.sort(draws, axis=1)
    count = ranked.shape[1]
    inside = math.ceil(mass * count)
    with np.errstate(invalid="ignore"):
        first = np.argmin(ranked[:, inside - 1 :] - ranked[:, : count - inside + 1], axis=1)
    rows = np.arange(len(ranked))
    return np.array([ranked[rows, first], ranked[:, count // 2], ranked[rows, first + inside - 1]])
