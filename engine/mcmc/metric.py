"""The linear map under which the posterior looks most like a standard normal.

It is fitted to draws and their gradients together, by least Fisher divergence, as nutpie does. For a normal
posterior that is exact from a handful of draws, whether or not they have mixed.
"""

from typing import NamedTuple

import numpy as np

from engine.model.arithmetic import Array

_DENSE = 64  # dimensions up to which every direction is considered
_DENSE_AT_NEED = 256  # and up to which, if the chains are slow without
_LEADING = 12  # beyond that, how many of the widest and of the narrowest are
_WORTHWHILE = 0.2, 0.4  # the least log stretch that repays its cost, in those two cases


class InverseMetric(NamedTuple):
    """A move v becomes scales · (v + Σ stretch · direction · (direction · v)). The directions are orthonormal rows."""

    scales: Array
    directions: Array
    stretches: Array

    @classmethod
    def diagonal(cls, scales: Array) -> "InverseMetric":
        return cls(scales, np.zeros((0, len(scales))), np.zeros(0))

    @property
    def log_volume(self) -> float:
        return float(np.log(self.scales).sum() + np.log1p(self.stretches).sum())

    def moves(self, noise: Array) -> Array:
        return self._stretched(noise, 1) * self.scales

    def simulate(self, generator: np.random.Generator, count: int) -> tuple[Array, Array]:
        """Draws, and their gradients, from the normal that this metric suits."""
        noise = generator.standard_normal((count, len(self.scales)))
        return self.moves(noise), -self._stretched(noise, -1) / self.scales

    def nearest_normal(self, draws: Array, gradients: Array) -> tuple[Array, float]:
        """The centre of the normal with this shape that best explains the gradients, and the share that it leaves."""
        mean = draws.mean(axis=0)
        forces = self._stretched(gradients * self.scales, 1)
        rest = forces + self._stretched((draws - mean) / self.scales, -1)
        centre = mean + self._stretched(rest.mean(axis=0), 1) * self.scales
        return centre, float(rest.var(axis=0).sum() / forces.var(axis=0).sum())

    def _stretched(self, rows: Array, power: int) -> Array:
        return rows + (rows @ self.directions.T * ((1 + self.stretches) ** power - 1)) @ self.directions


class NormalApproximation(NamedTuple):
    centre: Array
    metric: InverseMetric


def enough_draws(dimension: int) -> int:
    return min(2 * dimension, _DENSE_AT_NEED) + 10


def fit_metric(
    draws: Array, gradients: Array, singles: Array, *, slow: bool = False, exact: bool = False
) -> InverseMetric:
    """Rows are centred. `singles` are the coordinates of scalar unknowns, which are the likeliest to be entangled.

    An `exact` metric keeps even the directions that would not repay their cost in NUTS.
    """
    dimension = draws.shape[1]
    scales = np.sqrt(_spread(draws)) / np.sqrt(_spread(gradients))
    scales = np.where(np.isfinite(scales) & (scales > 0), scales, 1.0)
    draws, gradients = draws / scales, gradients * scales
    dense = dimension <= (_DENSE_AT_NEED if slow or exact else _DENSE)
    try:
        basis = np.eye(dimension) if dense else _subspace(draws, gradients, singles[: 2 * _DENSE])
        axes, lengths = _geometric_mean(draws @ basis, gradients @ basis)
    except np.linalg.LinAlgError:  # in some direction the density is quite flat
        return InverseMetric.diagonal(scales)
    kept = abs(np.log(lengths)) > (0.0 if exact else _WORTHWHILE[not dense])
    return InverseMetric(scales, np.ascontiguousarray((basis @ axes[:, kept]).T), lengths[kept] - 1)


def _spread(rows: Array) -> Array:
    largest = abs(rows).max(axis=0)
    return largest * np.sqrt(((rows / largest) ** 2).mean(axis=0))


def _geometric_mean(draws: Array, gradients: Array) -> tuple[Array, Array]:
    """The axes and sds of the Σ with Σ · cov(gradients) · Σ = cov(draws). Square roots throughout keep the digits."""
    wide, narrow = (np.asarray(np.linalg.qr(rows, mode="r")) for rows in (draws, gradients))
    _, overlaps, turn = np.linalg.svd(narrow @ wide.T)
    axes, lengths, _ = np.linalg.svd(wide.T @ turn.T / np.sqrt(overlaps))
    return axes, lengths


def _subspace(draws: Array, gradients: Array, singles: Array) -> Array:
    axes = np.zeros((draws.shape[1], len(singles)))
    axes[singles, np.arange(len(singles))] = 1.0
    return np.linalg.qr(np.hstack([axes, _leading(draws), _leading(gradients)]))[0]


def _leading(rows: Array) -> Array:
    """The directions in which rows vary most, roughly, by power iteration."""
    directions = rows[np.linspace(0, len(rows) - 1, _LEADING).astype(int)].T
    for _ in range(2):
        directions = np.linalg.qr(rows.T @ (rows @ directions))[0]
    return directions
