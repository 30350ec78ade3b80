"""Smooth curves from independent z-scores: a root of the correlations exp(−d² / (2 length²)), times the scores.

The root L is a Cholesky factor that passes over any place which those before it already determine. A smooth curve has
few columns left, so its cost grows only in step with the places.

For the sampler, the scores u can themselves come from others, z. If the data add −½ strength · fᵀ C f + pullᵀ f to
the log density of f = L u, and R Rᵀ = I + strength · Lᵀ C L, then u = R⁻ᵀ (z + R⁻¹ Lᵀ pull) makes z standard normal.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.model.arithmetic import Array
from engine.model.graph import ZERO, Node, gather, join, operation, spread
from engine.model.opcodes import NEGLIGIBLE_VARIANCE, Op

_BATCH = 4_000_000  # numbers in the roots of the draws that are worked out together


def coarse_to_fine(places: Array) -> Array:
    """An order in which each place is the farthest from those before it."""
    order = [int(abs(places - (places.min() + places.max()) / 2).argmin())]
    distances = np.full(len(places), np.inf)
    while len(order) < len(places):
        distances = np.minimum(distances, abs(places - places[order[-1]]))
        distances[order[-1]] = -1.0
        order.append(int(distances.argmax()))
    return np.array(order)


class CurveParts(NamedTuple):
    heights: Node
    scores: Node
    log_volume: Node  # of the map from z to u


@dataclass(frozen=True, eq=False)
class CurveBasis:
    places: Array
    curvatures: Array  # C's diagonal; it may be changed in place between evaluations

    def of(self, length: Node, scores: Node, strength: Node = ZERO, pull: Node = ZERO) -> CurveParts:
        size = len(self.places)
        node = operation(Op.CURVE, (join([length, strength, scores, spread(pull, size)]),), 2 * size + 1, self)
        return CurveParts(*(gather(node, part) for part in np.split(np.arange(node.size), [size, 2 * size])))

    def evaluate(self, joined: Array) -> Array:
        size = len(self.places)
        flat = joined.reshape(-1, joined.shape[-1])
        out = np.zeros((len(flat), 2 * size + 1))
        out[:, size:-1] = flat[:, 2 : 2 + size]
        for draws, pivots, root in self._roots(flat[:, 0]):
            scores = flat[draws, 2 + pivots, None]
            if flat[draws, 1].any() or flat[draws, 2 + size :].any():
                whitener, shift = self._whitener(root, flat[draws])
                scores = np.linalg.solve(whitener.mT, scores + shift)
                out[draws, size + pivots] = scores[..., 0]
                out[draws, -1] = -np.log(np.diagonal(whitener, axis1=1, axis2=2)).sum(axis=-1)
            out[draws, :size] = (scores.mT @ root)[:, 0]
        return out.reshape(*joined.shape[:-1], -1)

    def whitened(self, joined: Array) -> Array:
        """The inverse of the map from z to u, for operands that hold u in the place of z."""
        flat = joined.reshape(-1, joined.shape[-1])
        out = flat[:, 2 : 2 + len(self.places)].copy()
        for draws, pivots, root in self._roots(flat[:, 0]):
            whitener, shift = self._whitener(root, flat[draws])
            out[draws, pivots] = (whitener.mT @ out[draws, pivots, None] - shift)[..., 0]
        return out.reshape(*joined.shape[:-1], -1)

    def _whitener(self, root: Array, operands: Array) -> tuple[Array, Array]:
        """R, and R⁻¹ Lᵀ pull. NaN for a draw that leaves them undefined."""
        precision = np.eye(root.shape[1]) + operands[:, 1, None, None] * (root * self.curvatures) @ root.mT
        sound = (abs(precision) < 1e13).all(axis=(1, 2), keepdims=True)
        whitener = np.linalg.cholesky(np.where(sound, precision, np.eye(root.shape[1])))
        shift = np.linalg.solve(whitener, root @ operands[:, 2 + len(self.places) :, None])
        return whitener, np.where(sound, shift, np.nan)

    def _roots(self, lengths: Array) -> Iterator[tuple[slice, Array, Array]]:
        """For each batch of draws: the pivots that any of them uses, and Lᵀ as (draw, pivot, place)."""
        size = len(self.places)
        batch = max(1, _BATCH // size**2)
        for start in range(0, len(lengths), batch):
            rates = -0.5 / lengths[start : start + batch, None] ** 2
            root, left = np.empty((len(rates), size, size)), np.ones((len(rates), size))
            pivots: list[int] = []
            while len(open_ := np.flatnonzero(~(left < NEGLIGIBLE_VARIANCE).all(axis=0))):
                j, done = int(open_[0]), root[:, : len(pivots)]
                column = np.exp(rates * (self.places - self.places[j]) ** 2) - (done[:, None, :, j] @ done)[:, 0]
                scaled = column / np.sqrt(column[:, j, None] + NEGLIGIBLE_VARIANCE)
                root[:, len(pivots)] = np.where(left[:, j, None] < NEGLIGIBLE_VARIANCE, 0.0, scaled)
                left -= root[:, len(pivots)] ** 2
                left[:, : j + 1] = 0.0
                pivots.append(j)
            yield slice(start, start + batch), np.array(pivots), root[:, : len(pivots)]
