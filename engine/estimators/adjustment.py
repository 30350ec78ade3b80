"""Regression adjustment in an experiment: one slope for all arms, as in ANCOVA and CUPED (Deng and others, 2013)."""

import numpy as np
from numpy.typing import NDArray

from engine.beliefs.arrays import Array


class Covariates:
    """`columns` has a row for each covariate and a column for each unit. Units may have `weights`."""

    def __init__(self, columns: Array, arms: NDArray[np.intp], arm_count: int, weights: Array | None = None) -> None:
        within = columns - np.average(columns, axis=1, weights=weights)[:, None]
        if weights is not None:
            within *= weights
        sizes = np.maximum(np.bincount(arms, minlength=arm_count), 1)
        self._arms = arms
        self._offsets = np.array([np.bincount(arms, row, arm_count) / sizes for row in within])
        for row, offsets in zip(within, self._offsets, strict=True):
            row -= offsets[arms]
        self._within = within
        products = within @ within.T
        lengths = np.sqrt(np.diag(products))
        scales = np.outer(*[np.where(lengths > 0, lengths, 1)] * 2)
        self._inverse = np.linalg.pinv(products / scales, 1e-10, hermitian=True) / scales
        rank = float(np.trace(self._inverse @ products))
        left = max(len(arms) - arm_count - rank, 2)
        # For the freedom that the slopes use up, and for their own error.
        self.inflation = (1 + rank / left) * (1 + rank / (left - 1))

    def explained(self, values: Array) -> Array:
        """How far above the mean each unit's value was to be expected, from slopes fitted within the arms."""
        slopes = self._inverse @ (self._within @ (values - values.mean()))
        return np.asarray(slopes @ self._within + (slopes @ self._offsets)[self._arms])
