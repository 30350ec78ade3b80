"""Exponentially weighted means of the rows that came before, in one series or in many."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from engine.figures.marks import Values

_FORGOTTEN = 1e-4


@dataclass(frozen=True, eq=False)
class Past:
    """`cells` gives each row's period within its series. Cells are in order of their `series`, and then of time.

    Each period counts `decay` times as much as the next. The first has no past, so its future stands in for that.
    """

    cells: NDArray[np.intp]
    series: NDArray[np.intp]
    weights: Values
    decay: float = 0.0

    @classmethod
    def of(cls, series: NDArray[np.intp], periods: NDArray[np.intp], weights: Values) -> "Past":
        """A period in which nothing has weight is joined to the one before it."""
        count = int(periods.max()) + 1
        keys = series.astype(np.int64) * count + periods
        present = np.unique(keys[weights > 0])
        return cls(np.maximum(np.searchsorted(present, keys, side="right") - 1, 0), present // count, weights)

    @cached_property
    def _firsts(self) -> NDArray[np.bool_]:
        return np.append(True, self.series[1:] != self.series[:-1])

    def _running(self, totals: Values, series: NDArray[np.intp]) -> Values:
        """Each cell's total with those before it, by a scan that doubles its reach."""
        reach = 1
        while self.decay**reach > _FORGOTTEN and reach < len(totals):
            earlier = np.where(series[reach:] == series[:-reach], totals[:-reach], 0.0)
            totals = np.concatenate([totals[:reach], totals[reach:] + self.decay**reach * earlier])
            reach *= 2
        return totals

    def totals(self, values: Values | float) -> Values:
        """The weighted total of each cell."""
        return np.asarray(np.bincount(self.cells, self.weights * values), float)

    def sums(self, values: Values | float) -> tuple[Values, Values]:
        """Before each row, and after the end of each series."""
        totals = self.totals(values)
        forwards = self._running(totals, self.series)
        backwards = self._running(totals[::-1], self.series[::-1])[::-1]
        lasts = np.roll(self._firsts, -1)
        before = np.where(self._firsts, np.where(lasts, 0.0, np.roll(backwards, -1)), np.roll(forwards, 1))
        return before[self.cells], np.asarray(np.bincount(self.series[lasts], forwards[lasts]), float)

    @cached_property
    def sizes(self) -> tuple[Values, Values]:
        return self.sums(1.0)

    def means(self, values: Values, prior_size: float = 1e-12) -> tuple[Values, Values]:
        """Likewise. They are drawn towards the overall mean, as by `prior_size` more weight."""
        overall = np.average(values, weights=self.weights)
        before, latest = (
            overall + total / (size + prior_size)
            for total, size in zip(self.sums(values - overall), self.sizes, strict=True)
        )
        return before, latest
