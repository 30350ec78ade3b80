"""How many bell shapes describe the data best: a quick guide by BIC, from normal mixtures fitted by EM."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.estimators.mixtures import pooled
from engine.figures.marks import Values

MOST_CLUSTERS = 8
_ROUNDS = 150
_ROWS_EACH = 5
_CLEARLY = 0.05  # of the support for the best number


def _expectation_maximisation(points: Values, counts: Values, cuts: Values, floor: float) -> tuple[float, Values]:
    """EM from the clusters between `cuts`. Gives the log likelihood, less a constant, and each point's cluster."""
    shares = np.equal.outer(np.arange(len(cuts) + 1), np.searchsorted(cuts, points)) * counts
    best = -math.inf
    for _ in range(_ROUNDS):
        sizes = shares.sum(axis=1, keepdims=True) + 1e-12
        gaps = (points - shares @ points[:, None] / sizes) ** 2
        # Very small clusters borrow from the shared variance, or a few close rows would pass for a discovery.
        squares = (shares * gaps).sum(axis=1, keepdims=True)
        borrowed = np.exp(-sizes / 3)
        variances = np.maximum((squares + borrowed * squares.sum() / sizes.sum()) / (sizes + borrowed), floor**2)
        logs = np.log(sizes / sizes.sum() / np.sqrt(variances)) - gaps / (2 * variances)
        heights = np.exp(logs - (top := logs.max(axis=0)))
        shares = heights * (counts / (total := heights.sum(axis=0)))
        before = best
        best = float(counts @ (top + np.log(total)))
        if abs(best - before) < 0.005:
            break
    return best, shares.argmax(axis=0)


def _starts(points: Values, counts: Values, clusters: int, last: Values) -> list[Values]:
    """Cuts at equal shares, at equal distances, at the widest gaps, and in each cluster of the last fit."""
    levels = np.arange(1, clusters) / clusters
    gaps = np.sort(np.argsort(-np.diff(points))[: clusters - 1])
    starts = [
        points[np.searchsorted(counts.cumsum() / counts.sum(), levels)],
        points[0] + levels * np.ptp(points),
        points[gaps],
    ]
    if len(cuts := points[np.flatnonzero(np.diff(last))]) == clusters - 2:
        starts += [np.sort([*cuts, np.average(points[last == k], weights=counts[last == k])]) for k in np.unique(last)]
    return starts


@dataclass(frozen=True, eq=False)
class ClusterCount:
    """`floor` is the least spread of a cluster. The number that was `asked` for always gets a full trial."""

    values: Values
    floor: float
    asked: int

    @cached_property
    def support(self) -> Values:
        """For 1, 2, … clusters: exp(−BIC / 2), as shares."""
        scale = self.values.std()
        rows = len(self.values)
        points, counts = pooled((self.values - self.values.mean()) / scale)
        scores = []
        members = np.zeros(len(points))
        for clusters in range(1, max(min(MOST_CLUSTERS, rows // _ROWS_EACH, len(points) // 3), 1) + 1):
            starts = _starts(points, counts, clusters, members)[: None if clusters > 1 else 1]
            fits = (_expectation_maximisation(points, counts, cuts, self.floor / scale) for cuts in starts)
            likelihood, members = max(fits, key=lambda fit: fit[0])
            scores.append(likelihood - (3 * clusters - 1) * math.log(rows) / 2)
            if clusters >= self.asked and len(scores) - np.argmax(scores) > 2:  # two more have not helped
                break
        shares = np.exp(np.array(scores) - max(scores))
        return shares / shares.sum()

    @property
    def best(self) -> int:
        return int(self.support.argmax()) + 1

    @property
    def clearly_against(self) -> bool:
        return self.asked > len(self.support) or self.support[self.asked - 1] < _CLEARLY * self.support.max()
