"""Design effects for counts of labels, whose observations come in clusters (Rao and Scott, 1981).

Each row has `counts` observations of its labels, and `codes` gives its cluster.
"""

import numpy as np
from numpy.typing import NDArray

from engine.beliefs.arrays import Array
from engine.estimators.design_effects import INDEPENDENT, Dependence, allowance, autocorrelation, ratio_p_value

Codes = NDArray[np.intp]

_COMMON = 0.05  # the share from which a label is tested by itself
_CLEARLY = 0.05  # the chance that some label seems more clustered than the rest, when none is
_MOST_DENSE = 4  # possible cells for each row, up to which counting them all is quicker than sorting


def paired_codes(first: Codes, second: Codes) -> tuple[Codes, Codes, Codes]:
    """Each row's place among the pairs of codes that occur, in order, and the two codes of each pair."""
    width = int(second.max()) + 1
    keys = first.astype(np.int64) * width + second
    if keys.max() < _MOST_DENSE * len(keys):
        occurs = np.bincount(keys) > 0
        present, places = np.flatnonzero(occurs), (np.cumsum(occurs) - 1)[keys]
    else:
        present, places = np.unique(keys, return_inverse=True)
    return places, present // width, present % width


def cells_of(first: Codes, second: Codes, counts: Array) -> tuple[Codes, Codes, Array]:
    """Each pair of codes that has any count, in order, with its total."""
    places, first, second = paired_codes(first, second)
    totals = np.bincount(places, counts).astype(float)
    return first[totals > 0], second[totals > 0], totals[totals > 0]


def _shares(labels: Codes, counts: Array) -> Array:
    return np.bincount(labels, counts) / counts.sum()


class _Clusters:
    """What the sizes of the clusters say about a variance ratio."""

    def __init__(self, codes: Codes, counts: Array) -> None:
        self.sizes = np.bincount(codes, counts)
        self.total = float(counts.sum())
        self.squares = float(self.sizes @ self.sizes)
        self._concentration = self.squares / self.total**2
        self.testable = self._concentration < 1 - 1e-9 and self.squares > self.total
        self.freedom = 1 / self._concentration - 1

    def dependence(self, ratio: float, dimensions: float = 1) -> Dependence:
        """From the variance of the clusters' centred sums, over that of independent observations."""
        left = (1 - self._concentration) / (1 - 1 / self.total)  # what centring leaves of the variance
        variance = 2 * (self.squares - self.total) / self.total**2 / left / dimensions
        ratio /= left
        return Dependence(ratio_p_value(ratio, variance), max(ratio, 1.0) * allowance(self.freedom * dimensions))


def share_clustering(labels: Codes, counts: Array, codes: Codes) -> Dependence:
    """For the shares of the labels. It is their average, unless a common label is clearly more clustered than that."""
    shares = _shares(labels, counts)
    clusters = _Clusters(codes, counts)
    if not clusters.testable or shares.max() == 1:
        return INDEPENDENT
    cluster, label, seen = cells_of(codes, labels, counts)
    own = np.bincount(label, seen * (seen - 2 * shares[label] * clusters.sizes[cluster]), len(shares))
    scatter = own + shares**2 * clusters.squares
    by_chance = clusters.total * shares * (1 - shares)
    second, third = float(shares @ shares), float(np.sum(shares**3))
    dimensions = (1 - second) ** 2 / (second - 2 * third + second**2)
    average = float(scatter.sum() / by_chance.sum())
    overall = clusters.dependence(average, dimensions)
    common = np.flatnonzero(shares >= _COMMON)
    if not len(common):
        return overall
    worst = float((scatter[common] / by_chance[common]).max())
    single = clusters.dependence(worst)
    apart = ratio_p_value(worst / max(average, 1.0), 2 / clusters.freedom) * len(common) < _CLEARLY
    p_value = min(overall.p_value, single.p_value * len(common))
    return Dependence(p_value, (single if apart else overall).design_effect)


def share_autocorrelation(labels: Codes, counts: Array, periods: Codes) -> Dependence:
    """Of the common label whose share in one period says most about the next."""
    shares = _shares(labels, counts)
    period, label, seen = cells_of(periods, labels, counts)
    sizes = np.bincount(period, seen)
    used = sizes > 0
    if np.count_nonzero(used) <= 3:
        return INDEPENDENT
    tests = []
    for each in np.flatnonzero(shares >= min(_COMMON, shares.max())):
        own = np.bincount(period[label == each], seen[label == each], len(sizes))
        tests.append(autocorrelation((own - shares[each] * sizes)[used] / np.sqrt(sizes[used])))
    clearest = min(tests)
    return clearest._replace(p_value=min(clearest.p_value * len(tests), 1.0))


def link_clustering(x: Codes, y: Codes, counts: Array, codes: Codes) -> Dependence:
    """For the link between two labels: that of Pearson's residuals, once both margins are fitted.

    A table with row totals a, column totals b and total m has residuals whose squares add up to
    Σ n² / pq − Σ a² / p − Σ b² / q + m², where p and q are the overall shares.
    """
    p, q = _shares(x, counts), _shares(y, counts)
    dimensions = int((np.count_nonzero(p) - 1) * (np.count_nonzero(q) - 1))
    clusters = _Clusters(codes, counts)
    if not clusters.testable or not dimensions:
        return INDEPENDENT
    cluster, pair, seen = cells_of(codes, x.astype(np.intp) * len(q) + y, counts)
    row, column = np.divmod(pair, len(q))
    unrelated = p[row] * q[column]
    scatter = float(np.sum(seen**2 / unrelated)) + clusters.squares
    for side, shares in ((row, p), (column, q)):
        _, label, totals = cells_of(cluster, side, seen)
        scatter -= float(np.sum(totals**2 / shares[label]))
    by_chance = float(seen @ (1 / unrelated - 1 / p[row] - 1 / q[column] + 1))

    excess = _shares(pair, seen)[pair] / unrelated - 1
    strength = float(seen @ excess) / clusters.total  # Pearson's mean square contingency
    if clusters.total * strength < by_chance * (1 - 1e-6):  # a perfect link leaves nothing about its mean
        scatter += strength * clusters.squares - 2 * float((seen * excess) @ clusters.sizes[cluster])
        by_chance -= clusters.total * strength
    return clusters.dependence(scatter / by_chance, dimensions)
