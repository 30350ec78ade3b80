"""Quick tests of whether a series is steady, which spare steady data the fit of a full model."""

import math
from collections.abc import Sequence

import numpy as np
from scipy import special

from engine.beliefs.arrays import Array
from engine.estimators.design_effects import neighbours_alike


def _left(scores: Array, columns: Array) -> tuple[Array, int]:
    """The residuals of a regression, and their degrees of freedom."""
    coefficients, _, rank, _ = np.linalg.lstsq(columns, scores, rcond=1e-8)
    return scores - columns @ coefficients, len(scores) - int(rank)


def _p_of_adding(scores: Array, base: Array, added: Array) -> float:
    """The F test."""
    before, freedom_before = _left(scores, base)
    after, freedom = _left(scores, np.column_stack([base, added]))
    if not 0 < freedom < freedom_before or not before.any():
        return 1.0
    return float(
        special.betainc(freedom / 2, (freedom_before - freedom) / 2, min(after @ after / (before @ before), 1))
    )


def _p_of_step(scores: Array, sizes: Array) -> float:
    """Of the best split, whose many tries are much alike: they count as about twice the log of their number."""
    earlier = np.cumsum(sizes)[:-1]
    later = np.cumsum(sizes[::-1])[-2::-1]
    explained = np.cumsum(scores * np.sqrt(sizes))[:-1] ** 2 * (1 / earlier + 1 / later)
    share = min(float(explained.max() / (scores @ scores)), 1.0)
    return float(special.betainc((len(scores) - 2) / 2, 0.5, 1 - share)) * 2 * math.log2(len(scores))


def steadiness_p_value(levels: Array, sizes: Array, positions: Array, seasons: Sequence[Array]) -> float:
    """The least of the p-values for a trend, a step, alike neighbours and each season, which is given as columns.

    A level's variance is taken to fall with its size.
    """
    if np.ptp(levels) <= 1e-12 * np.abs(levels).max():
        return 1.0
    sizes = sizes / sizes.mean()
    roots = np.sqrt(sizes)
    scores = (levels - np.average(levels, weights=sizes)) / np.ptp(levels) * roots
    line = roots[:, None] * np.column_stack([np.ones(len(levels)), (positions - positions.mean()) / np.ptp(positions)])
    return min(
        _p_of_adding(scores, line[:, :1], line[:, 1:]),
        _p_of_step(scores, sizes),
        neighbours_alike(scores)[1],
        *(_p_of_adding(scores, line, roots[:, None] * columns) for columns in seasons),
    )
