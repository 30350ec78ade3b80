"""The shape of a sample, in a few numbers that need no sorting."""

import math
from typing import NamedTuple

import numpy as np

from engine.figures.marks import Values


class SampleMoments(NamedTuple):
    """A normal has a `kurtosis` of 3. `split` is the share of the variance that lies between the values above the
    mean and those below: 2 / π for a normal, 3 / 4 for a uniform, and near 1 for two lumps.
    """

    size: float
    mean: float
    sd: float
    skew: float
    kurtosis: float
    split: float
    low: float
    high: float

    @classmethod
    def of(cls, values: Values) -> "SampleMoments":
        size = len(values)
        low = float(values.min())
        high = float(values.max())
        if low == high:
            return cls(size, low, 0.0, 0.0, 3.0, 2 / math.pi, low, high)
        mean = float(values.mean())
        offsets = values - mean
        offsets /= high - low  # or their fourth powers might overflow
        squares = offsets * offsets
        variance = float(squares.mean())
        above = min(max(int(np.count_nonzero(offsets > 1e-12)), 1), size - 1) / size
        return cls(
            size,
            mean,
            (high - low) * math.sqrt(variance * size / (size - 1)),
            skew=float(squares @ offsets) / size / variance**1.5,
            kurtosis=float(squares @ squares) / size / variance**2,
            split=float(np.abs(offsets, out=offsets).mean()) ** 2 / (4 * above * (1 - above)) / variance,
            low=low,
            high=high,
        )

    @property
    def skew_score(self) -> float:
        """The skew over its standard error in normal samples (Pearson, 1930)."""
        n = self.size
        return self.skew * math.sqrt((n + 1) * (n + 3) / (6 * max(n - 2, 1)))

    @property
    def kurtosis_score(self) -> float:
        return (self.kurtosis - 3) * math.sqrt(self.size / 24)

    @property
    def split_score(self) -> float:
        return (self.split - 2 / math.pi) * math.sqrt(self.size) / 0.34
