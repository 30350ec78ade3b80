"""A normal whose precision is a fixed arrow-shaped matrix H plus a diagonal q that changes.

With H + diag(q) = L Lᵀ, the z-scores z stand for the values x = L⁻ᵀ (L⁻¹ pull + z). An arrow's first members meet
only its last few, the border, so the cost is linear in the first. It is kept as rows: H's diagonal, the pull, and then
H's rows for the border. Members lie along the last axis of q, z and x, and any other axes count draws.
"""

from typing import NamedTuple

import numpy as np

from engine.model.arithmetic import Array

_OWN_CURVATURE, _PULL, _BORDER = range(3)


class _Root(NamedTuple):
    """L, in blocks."""

    own: Array  # the first members' diagonal
    coupling: Array  # the border by the first members
    corner: Array

    @classmethod
    def of(cls, arrow: Array, precisions: Array) -> "_Root":
        border = arrow[_BORDER:]
        lone = arrow.shape[1] - len(border)
        precisions = np.nan_to_num(precisions, nan=1e300, posinf=1e300)
        own = np.sqrt(arrow[_OWN_CURVATURE, :lone] + precisions[..., :lone])
        coupling = border[:, :lone] / own[..., None, :]
        rest = border[:, lone:] + precisions[..., lone:, None] * np.eye(len(border)) - coupling @ coupling.mT
        return cls(own, coupling, np.linalg.cholesky(rest))

    def split(self, vectors: Array) -> list[Array]:
        return np.split(vectors, [self.own.shape[-1]], axis=-1)

    def solve(self, vectors: Array) -> Array:
        first, last = self.split(vectors)
        first = first / self.own
        last = _solve_lower(self.corner, last - _times(self.coupling, first))
        return np.concatenate([first, last], axis=-1)

    def solve_transposed(self, vectors: Array) -> Array:
        first, last = self.split(vectors)
        last = _solve_lower(self.corner.mT[..., ::-1, ::-1], last[..., ::-1])[..., ::-1]
        return np.concatenate([(first - _times(self.coupling.mT, last)) / self.own, last], axis=-1)

    def times_transposed(self, vectors: Array) -> Array:
        first, last = self.split(vectors)
        return np.concatenate([self.own * first + _times(self.coupling.mT, last), _times(self.corner.mT, last)], -1)


class Arrowhead:
    """The data of an UNWHITEN. Its rows may be changed in place between evaluations."""

    def __init__(self, size: int, border: int) -> None:
        self.border = border
        self.rows = np.zeros((_BORDER + border, size))

    def set(self, diagonal: Array, border: Array, pull: Array) -> None:
        self.rows[_OWN_CURVATURE], self.rows[_PULL], self.rows[_BORDER:] = diagonal, pull, border

    def evaluate(self, operand: Array) -> Array:
        """From q followed by z, to x followed by the slope of each x by its own z."""
        precisions, scores = np.split(operand, 2, axis=-1)
        root = _Root.of(self.rows, precisions)
        values = root.solve_transposed(root.solve(self.rows[_PULL]) + scores)
        return np.concatenate([values, 1 / root.own, 1 / np.diagonal(root.corner, axis1=-2, axis2=-1)], axis=-1)

    def whitened(self, precisions: Array, values: Array) -> Array:
        root = _Root.of(self.rows, precisions)
        return root.times_transposed(values) - root.solve(self.rows[_PULL])


def arrow_cost(size: int, border: int) -> float:
    """In a tape's units, forward and backward together."""
    return 4.0 * size + border * (25 + 1.2 * size + 0.12 * border * (size - border / 3))


def _times(matrices: Array, vectors: Array) -> Array:
    return (matrices @ vectors[..., None])[..., 0]


def _solve_lower(matrices: Array, vectors: Array) -> Array:
    """Substitution keeps the digits of rows of very different sizes, which pivoting would mix."""
    solved = np.zeros(np.broadcast_shapes(matrices.shape[:-1], vectors.shape))
    for i in range(matrices.shape[-1]):
        known = np.einsum("...k,...k->...", matrices[..., i, :i], solved[..., :i])
        solved[..., i] = (vectors[..., i] - known) / matrices[..., i, i]
    return solved
