"""Posterior predictive tests: whether the data differ from data sets simulated by the model.

Each sets a statistic of the data against its values over the simulated sets, which are given as (set, row). See Gelman
and others, Bayesian Data Analysis, chapter 6.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from engine.beliefs.arrays import Array
from engine.estimators.kaplan_meier import kaplan_meier

RARE = 0.005  # a tail chance below which the data are surprising
_RARE_AMONG_SIX = 0.004
_TESTS: list[tuple[Callable[..., Any], int, str]] = [
    (np.mean, 1, "are higher"),
    (np.mean, -1, "are lower"),
    (np.std, 1, "vary more"),
    (np.max, 1, "reach higher"),
    (np.min, -1, "reach lower"),
    (np.std, -1, "vary less"),
]


def ranges(simulated: Array) -> Array:
    """The 5%, 50% and 95% points of each column."""
    return np.asarray(np.quantile(np.clip(simulated, -1e300, 1e300), [0.05, 0.5, 0.95], axis=0, method="nearest"))


def tail_chance(seen: float, simulated: Array) -> float:
    """The share of simulated statistics as far out as the one seen, on its side."""
    return float(min((simulated >= seen).mean(), (simulated <= seen).mean()))


def discrepancy(seen: Array, simulated: Array) -> str | None:
    """The first way in which the mean, the spread or an extreme is surprising, as it completes "The data …"."""
    for statistic, side, words in _TESTS:
        if np.mean(side * statistic(simulated, axis=1) >= side * statistic(seen)) < _RARE_AMONG_SIX:
            return words
    return None


class Calibration(NamedTuple):
    """The share of yes in groups of rows: as predicted, its 90% range, and as seen.

    It is `sound` if some simulated set lies as far from the predictions as the data, by a chi-square distance.
    """

    predicted: Array
    low: Array
    high: Array
    seen: Array
    sound: bool

    @classmethod
    def of(cls, seen: Array, simulated: Array, chances: Array) -> "Calibration":
        """The groups run from the rows with the lowest `chances` to those with the highest."""
        groups = np.array_split(np.argsort(chances, kind="stable"), int(np.clip(len(seen) // 15, 2, 10)))
        sets = np.vstack([seen, simulated])
        shares = np.column_stack([sets[:, group].mean(axis=1) for group in groups])
        predicted = shares[1:].mean(axis=0)
        low, _, high = ranges(shares[1:])
        distances = ((shares - predicted) ** 2 / np.maximum(shares[1:].var(axis=0), 1e-4)).sum(axis=1)
        return cls(predicted, low, high, shares[0], bool((distances[1:] >= distances[0]).any()))


def simulated_survival(seen: Array, censored: Array, simulated: Array, x: Array) -> tuple[Array, bool]:
    """The share of simulated values above each x: the low end of its 90% range, its mean and the high end.

    Also says whether the Kaplan–Meier curve of the data strays from that by more than three standard errors.
    """
    times, left = kaplan_meier(seen, 1.0 - censored)
    steps = np.append(1, left)[np.searchsorted(times, x, side="right")]
    above = np.array([1 - np.searchsorted(row, x, side="right") / len(row) for row in np.sort(simulated)])
    low, middle, high = ranges(above)
    variance = steps**2 * (1 - steps) / (seen >= x[:, None]).sum(axis=1)  # by Peto's formula
    error = np.sqrt(np.maximum(above.var(axis=0), variance)) + 1 / len(seen)
    return np.array([low, above.mean(axis=0), high]), bool((np.abs(steps - middle) > 3 * error).any())
