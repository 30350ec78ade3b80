"""How much of an outcome one input explains, from draws of both: averages within slices of the input."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from engine.beliefs.arrays import Array

_LEVELS = special.ndtr(np.linspace(-3.5, 3.5, 57))  # slices are thin in the tails, where much of a variance can lie
_FEW = 10  # draws
_DOMINANT = 0.2  # of a variance
_CLEAR = 2.0  # the ratio of variances, between slices to within, that chance alone hardly ever gives


class Slices(NamedTuple):
    """The slice in which each draw of an input lies, and how many lie in each. Equal draws share a slice."""

    codes: NDArray[np.uint8]
    counts: NDArray[np.intp]

    @classmethod
    def of(cls, draws: Array) -> "Slices":
        ordered = np.sort(draws)
        edges = np.unique(ordered[np.append(0, _LEVELS * len(draws)).astype(int)])
        codes = np.searchsorted(edges[edges < ordered[-1]], draws).astype(np.uint8)
        return cls(codes, np.bincount(codes))

    def means(self, outcome: Array) -> Array:
        return np.asarray(np.bincount(self.codes, outcome) / self.counts)

    def explained(self, centred: Array, total: float) -> tuple[float, float]:
        """The sum of squares between slices, and how much of it chance would give. `total` is that of `centred`."""
        between = float(self.counts @ self.means(centred) ** 2)
        slices = len(self.counts)
        return between, (slices - 1) * max(total - between, 0) / (len(centred) - slices)


def is_dominated(draws: Array) -> bool:
    """Whether a few draws hold so much of the variance that it cannot be estimated."""
    squares = (draws - draws.mean()) ** 2
    return bool(np.partition(squares, -_FEW)[-_FEW:].sum() > _DOMINANT * squares.sum())


def first_order_indices(outcome: Array, inputs: list[Slices]) -> list[float]:
    """Sobol's Var(E[outcome | input]) / Var(outcome) for each input, less the bias from noise in the slices' means."""
    centred = outcome - outcome.mean()
    total = float(centred @ centred)
    sums = (slices.explained(centred, total) for slices in inputs)
    return [min(max(between - noise, 0) / total, 1.0) if total else 0.0 for between, noise in sums]


def partial_information_values(amounts: Array, inputs: list[Slices]) -> list[float]:
    """The expected value of perfect information on each input alone. `amounts` are payoffs by action and draw.

    The best of several noisy means is too high, so each is shrunk to the spread that is left without the noise.
    """
    expected = amounts.mean(axis=1)
    best = int(expected.argmax())
    shortfalls = (expected - expected[best])[:, None]
    centred = amounts - amounts[best] - shortfalls
    totals = (centred**2).sum(axis=1)
    values = []
    for slices in inputs:
        sums = [slices.explained(row, total) for row, total in zip(centred, totals, strict=True)]
        kept = [np.sqrt(1 - noise / between) if between > _CLEAR * noise else 0.0 for between, noise in sums]
        gains = shortfalls + np.array([share * slices.means(row) for share, row in zip(kept, centred, strict=True)])
        values.append(float(gains.max(axis=0) @ slices.counts / slices.counts.sum()))
    return values
