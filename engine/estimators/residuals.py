"""Tests of what a fit leaves over: a bend or a changing spread along a number, groups that differ, and zeros.

They take plain arrays, with residuals on a scale where all should vary alike. `design_effects` tests the same
residuals for units and for dates, and `wild_values` for outliers.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from engine.estimators.splines import EvenScale
from engine.figures.marks import Values

_WAVES = (3, 8, 16)  # the numbers of cosines in the tests of a bend, beside that of a single arc
_ROWS_A_WAVE = 6
_LOST = 1e-8  # share of a column's squares, below which the fit already holds it
_PENALTIES = 10.0 ** np.linspace(-9, 0, 46)  # as multiples of the most that any direction is known


class ResidualPattern(NamedTuple):
    """`share` is how much of the residuals' variance it explains, beyond what chance would."""

    p_value: float = 1.0
    share: float = 0.0


class Smoothing(NamedTuple):
    """The ridge penalty that makes the residuals likeliest, with their variance and their log likelihood under it."""

    penalty: float
    variance: float
    log_likelihood: float


def inverse_root(gram: Values) -> Values:
    """R such that R Rᵀ is the inverse of a Gram matrix, whose columns may be in any units."""
    lengths = np.sqrt(np.maximum(gram.diagonal(), 1e-300))
    lower = np.linalg.cholesky(gram / lengths / lengths[:, None] + 1e-10 * np.eye(len(gram)))
    return np.linalg.inv(lower).T / lengths[:, None]


class Residuals(NamedTuple):
    """What least squares on some columns leaves. `basis` spans those columns, and is orthonormal but for a penalty.

    Their variance counts as at least `least_variance`, which is 1 where the family fixes it.
    """

    values: Values
    basis: Values
    freedom: float
    least_variance: float = 0.0

    @classmethod
    def of(cls, values: Values, matrix: Values | None = None, penalties: Values | float = 0.0) -> "Residuals":
        """With no `matrix`, only the mean is fitted."""
        matrix = np.ones((len(values), 1)) if matrix is None else matrix
        basis = matrix @ inverse_root(matrix.T @ matrix + penalties * np.eye(matrix.shape[1]))
        fitted = float(np.einsum("ij,ij", basis, basis))
        return cls(values - basis @ (values @ basis), basis, len(values) - fitted)

    def _scores(self, columns: Values) -> tuple[Values, Values, Values]:
        """The columns' products with the residuals, the covariance of those, and the columns' lengths."""
        shared = self.basis.T @ columns
        gram = columns.T @ columns
        return self.values @ columns, gram - shared.T @ shared, np.sqrt(np.maximum(gram.diagonal(), 1e-300))

    def pattern(self, columns: Values, sizes: tuple[int, ...] = ()) -> ResidualPattern:
        """The F test of adding columns. With `sizes`, the best of the first so many, with Bonferroni's correction."""
        scores, covariance, lengths = self._scores(columns)
        scores, covariance = scores / lengths, covariance / lengths / lengths[:, None]
        tests = [self._f_test(scores[:size], covariance[:size, :size]) for size in sizes or (len(scores),)]
        return ResidualPattern(min(min(tests).p_value * len(tests), 1.0), max(test.share for test in tests))

    def strengths(self, columns: Values) -> Values:
        """The squares that each column would explain, if it alone were added."""
        squares = np.einsum("ij,ij->j", columns, columns)
        new = squares - ((self.basis.T @ columns) ** 2).sum(axis=0)
        return np.where(new > _LOST * squares, (self.values @ columns) ** 2 / np.maximum(new, 1e-300), 0.0)

    def _f_test(self, scores: Values, covariance: Values) -> ResidualPattern:
        known, directions = np.linalg.eigh(covariance)
        new = known > _LOST
        added = int(new.sum())
        total = float(self.values @ self.values)
        if not added or not total or self.freedom - added < 1:
            return ResidualPattern()
        explained = float(np.sum((scores @ directions[:, new]) ** 2 / known[new]))
        variance = max((total - explained) / (self.freedom - added), self.least_variance, 1e-14 * total)
        p_value = float(special.fdtrc(added, self.freedom - added, explained / added / variance))
        return ResidualPattern(p_value, max(explained - added * variance, 0.0) / total)

    def slope(self, column: Values) -> float:
        """The coefficient that one more column would get."""
        scores, covariance, _ = self._scores(column)
        return float(scores[0] / max(covariance[0, 0], 1e-300))

    def smoothing(self, columns: Values) -> Smoothing:
        """For adding columns whose weights are shrunk alike, by restricted maximum likelihood (Wahba, 1985)."""
        scores, covariance, _ = self._scores(columns)
        known, directions = np.linalg.eigh(covariance)
        known = np.maximum(known, 0.0)
        penalties = max(known[-1], _LOST) * _PENALTIES
        total = float(self.values @ self.values)
        left = total - ((scores @ directions) ** 2 / (known + penalties[:, None])).sum(axis=1)
        variances = np.maximum(left / self.freedom, max(self.least_variance, 1e-14 * total, 1e-300))
        logs = -(np.log1p(known / penalties[:, None]).sum(axis=1) + self.freedom * np.log(variances) + left / variances)
        best = int(logs.argmax())
        return Smoothing(float(penalties[best]), float(variances[best]), float(logs[best]) / 2)


def bend_columns(x: Values) -> tuple[Values, tuple[int, ...]]:
    """Shapes from smooth to rough that a bend along x would resemble, and how many to try at a time."""
    distinct, places, counts = np.unique(x, return_inverse=True, return_counts=True)
    scale = EvenScale.of(x)
    even = scale.at(distinct)
    shapes = [even, even * even] if scale.side else [even * even]
    arcs = len(shapes)
    waves = [count for count in _WAVES if count * _ROWS_A_WAVE <= len(x) and count < 2 * len(distinct) - 4]
    first = np.cos(np.pi * (np.cumsum(counts) - counts / 2) / len(x))
    before, wave = np.ones(len(distinct)), first
    for _ in range(max(waves, default=0)):
        shapes.append(wave)
        before, wave = wave, 2 * first * wave - before  # Chebyshev's recurrence gives the next cosine
    return np.array(shapes)[:, places].T, (arcs, *(arcs + count for count in waves))


def bend(residuals: Values, x: Values) -> ResidualPattern:
    """Whether they rise and fall along x, otherwise than in a straight line."""
    line = np.column_stack([np.ones(len(x)), x - x.mean()])
    return Residuals.of(residuals, line).pattern(*bend_columns(x))


def spread_along(residuals: Values, x: Values) -> ResidualPattern:
    """Whether their size changes along x, steadily or in an arc (Glejser, 1969)."""
    even = EvenScale.of(x).at(x)
    return Residuals.of(abs(residuals)).pattern(np.column_stack([even, even * even]), (1, 2))


def between_labels(residuals: Values, codes: NDArray[np.intp]) -> ResidualPattern:
    """Whether their mean differs from label to label: one-way analysis of variance. On their sizes, it is Levene's."""
    return slopes_between_labels(residuals - residuals.mean(), np.ones(len(codes)), codes, len(codes) - 1)


def slopes_between_labels(residuals: Values, x: Values, codes: NDArray[np.intp], freedom: float) -> ResidualPattern:
    """Whether their slope along x differs from label to label. Their common slope is 0, and they have `freedom`."""
    squares = np.bincount(codes, x * x)
    known = squares > 1e-12 * squares.max()
    added = int(known.sum()) - 1
    total = float(residuals @ residuals)
    if added < 1 or freedom - added < 1 or not total:
        return ResidualPattern()
    explained = float(np.sum(np.bincount(codes, x * residuals)[known] ** 2 / squares[known]))
    variance = max((total - explained) / (freedom - added), 1e-14 * total)
    p_value = float(special.fdtrc(added, freedom - added, explained / added / variance))
    return ResidualPattern(p_value, max(explained - added * variance, 0.0) / total)


def excess_zeros(zero: NDArray[np.bool_], chances: Values, scores: Values | None = None) -> float:
    """The one-sided p-value of so many zeros, where each row has its chance of one.

    `scores` has a column of each row's score for each fitted parameter. Without them the test is too lenient.
    """
    surplus = zero - chances
    variance = float(chances @ (1 - chances))
    if scores is not None:
        basis = scores @ inverse_root(scores.T @ scores)
        surplus = surplus - basis @ (surplus @ basis)
        variance = float(surplus @ surplus)
    return float(special.ndtr(-(surplus.sum() - 0.5) / math.sqrt(max(variance, 1.0))))


def none_impossible(chances: Values) -> float:
    """The p-value of seeing no impossible value, such as one below 0, where the fit gives each row a chance of one."""
    return float(np.exp(np.log1p(-np.minimum(chances, 1 - 1e-12)).sum()))
