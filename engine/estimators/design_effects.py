"""Tests of whether rows are independent, and design effects: how many rows are then worth one independent row.

Each works on residuals, which are a row's value less what the pooled estimate expects of its size. A design effect
includes its own uncertainty: it is the one that gives a normal 95% interval the right width.
"""

import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from engine.beliefs.arrays import Array

_Z = float(special.ndtri(0.975))
_MEMORIES = (np.arange(200) + 0.5) / 200  # the AR(1) coefficients that are averaged over


class Dependence(NamedTuple):
    p_value: float
    design_effect: float


INDEPENDENT = Dependence(1.0, 1.0)


def combined_p_value(p_values: Iterable[float]) -> float:
    """Fisher's method, for tests of separate groups."""
    logs = [math.log(max(p, 1e-300)) for p in p_values]
    return float(special.chdtrc(2 * len(logs), -2 * sum(logs))) if logs else 1.0


def ratio_p_value(ratio: float, variance: float) -> float:
    """Of a variance ratio that is 1 by chance, taken as a scaled chi-squared (Satterthwaite, 1946)."""
    return float(special.chdtrc(2 / variance, 2 / variance * ratio)) if variance > 0 else 1.0


def allowances(freedoms: Array, level: float = 0.975) -> Array:
    """What variances that were themselves estimated are multiplied by, for a normal quantile to be Student's."""
    distinct, places = np.unique(np.maximum(freedoms, 1), return_inverse=True)
    factors: Array = (special.stdtrit(distinct, level) / special.ndtri(level)) ** 2
    return factors[places]


def allowance(freedom: float) -> float:
    return float(allowances(np.array([freedom]))[0])


def overdispersion_test(
    residuals: Array, variances: Array, kurtoses: Array, groups: NDArray[np.intp] | None = None
) -> tuple[float, float]:
    """Pearson's statistic for each degree of freedom, and a p-value against the `variances` of the plain model.

    `kurtoses` are the rows' excess kurtoses. Rows are weighed equally and also by size, as either may show it first.
    With `groups`, each group has a rate of its own.
    """
    squares = residuals**2
    totals = variances.sum() if groups is None else np.bincount(groups, variances)[groups]
    unfitted = 1 - variances / totals  # the share of a row's variance that estimating the rate leaves
    noise = unfitted * (2 + kurtoses)  # the variance of each row's score

    def tested(score: float, expected: float, variance: float) -> tuple[float, float]:
        return float(score / expected), ratio_p_value(float(score / expected), float(variance / expected**2))

    ratio, equally = tested((squares / variances).sum(), unfitted.sum(), noise.sum())
    _, by_size = tested(squares.sum(), variances @ unfitted, np.einsum("i,i,i", variances, variances, noise))
    return ratio, min(equally, by_size)


def totalling(codes: NDArray[np.intp]) -> Callable[[Array], Array]:
    """What adds up the values of each code that occurs. Codes that do not may get a total of 0."""
    if (codes[1:] < codes[:-1]).any():
        return lambda values: np.bincount(codes, values).astype(float, copy=False)
    # Rows in order, as dated rows mostly are, lie in runs, which are added up several times as quickly.
    starts = np.flatnonzero(np.append(True, codes[1:] != codes[:-1]))
    return lambda values: np.add.reduceat(values, starts)


def clustering(residuals: Array, sizes: Array, codes: NDArray[np.intp]) -> Dependence:
    """The cluster-robust variance of the estimate over its variance for independent rows (Liang and Zeger, 1986)."""
    largest = max(residuals.max(initial=0), -residuals.min(initial=0))
    size = sizes.sum()
    if not largest or not size:
        return INDEPENDENT
    totals_of = totalling(codes)

    def sums_of_squares(values: Array) -> tuple[float, float]:
        """Of the clusters' totals, and of the rows."""
        totals = totals_of(values)
        return float(totals @ totals), float(values @ values)

    scaled = sizes / size  # one array serves in turn, as making a long one takes as long as filling it
    concentration, own_concentration = sums_of_squares(scaled)
    if concentration > 1 - 1e-9:
        return INDEPENDENT
    left = (1 - concentration) / (1 - own_concentration)  # what centring the residuals leaves of the variance
    clustered, total = sums_of_squares(np.divide(residuals, largest, out=scaled))
    ratio = clustered / total / left
    all_pairs, own_pairs = sums_of_squares(np.square(scaled, out=scaled))
    pairs = all_pairs - own_pairs
    p_value = ratio_p_value(ratio, 2 * pairs / total**2 / left) if pairs > 1e-12 * total**2 else 1.0
    return Dependence(p_value, max(ratio, 1.0) * allowance(1 / concentration - 1))


def neighbours_alike(series: Array) -> tuple[float, float]:
    """The correlation between neighbours, and its one-sided p-value."""
    count = len(series)
    if count < 3 or not np.ptp(series):
        return 0.0, 1.0
    series = series - series.mean()
    correlation = float(series[1:] @ series[:-1] / (series @ series))
    return correlation, float(special.ndtr(-(correlation + 1 / count) * count * math.sqrt(count - 1) / (count - 2)))


def autocorrelation(series: Array) -> Dependence:
    """The test of neighbours, and the design effect of AR(1) noise.

    The coefficient is flat from 0 to 1 and is averaged over, with the mean and the variance integrated out.
    """
    if not np.ptp(series):
        return INDEPENDENT
    count = len(series)
    series = series - series.mean()
    series /= math.sqrt(series @ series)
    neighbours, p_value = neighbours_alike(series)

    memory = _MEMORIES
    ends = series[[0, -1]]
    worth = (1 - memory) * (count - (count - 2) * memory)  # in independent rows of the innovations' variance
    pull = memory * (1 - memory) * ends.sum()
    squares = 1 - 2 * memory * neighbours + memory**2 * (1 - ends @ ends) - pull**2 / worth
    logs = 0.5 * np.log((1 - memory**2) / worth) - (count - 1) / 2 * np.log(squares)
    errors = np.sqrt(squares / worth * count)  # in standard errors of independent rows
    reach = _t_mixture_reach(special.softmax(logs), errors, count - 1)
    # A trend looks like a coefficient of 1, under which the mean could be anywhere. Yet it is the mean of the stretch
    # seen that is asked for, so the series counts as at least two independent values.
    return Dependence(p_value, min(max(reach / _Z, 1.0) ** 2, count / 2))


def _t_mixture_reach(weights: Array, scales: Array, freedom: float) -> float:
    """The half-width of the central 95% of a mixture of Student's t distributions about one point."""
    reaches = np.geomspace(scales.min(), scales.max() * 13, 120)
    held = special.stdtr(freedom, reaches[:, None] / scales) @ weights
    return float(np.interp(0.975, held, reaches))
