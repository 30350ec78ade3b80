"""What can mislead a correlation: wild points, long tails, curves, and series that wander."""

import math
from typing import NamedTuple

import numpy as np
from numpy.polynomial import legendre
from numpy.typing import NDArray
from scipy import special

from engine.beliefs.arrays import Array

_MOST_WILD = 0.05  # of the points
_MOST_BINS = 256
_MOST_SORTED = 100_000  # values, of which the quantiles are as good as those of all
_CELLS = 2**16


def standardised(values: Array) -> Array:
    """Zeros, if they are all alike."""
    mean = values.mean()
    if abs(mean) < 1e-12 and abs(values @ values / len(values) - 1) < 1e-12:  # already so, which saves two copies
        return values
    centred = values - mean
    squares = float(centred @ centred)
    if not squares or (values[0] == values[-1] and not np.ptp(values)):  # their mean may have been rounded
        return np.zeros(len(values))
    centred *= math.sqrt(len(values) / squares)
    return centred


def correlation_of(x: Array, y: Array) -> float:
    return min(max(float(standardised(x) @ standardised(y)) / len(x), -1.0), 1.0)


def influences(x: Array, y: Array) -> Array:
    """How far each point pulls the correlation (Devlin, Gnanadesikan and Kettenring, 1975)."""
    x, y = standardised(x), standardised(y)
    products = x * y
    return products - products.mean() * (x**2 + y**2) / 2


def _quantiles(values: Array, levels: Array | list[float]) -> Array:
    if len(values) > _MOST_SORTED:
        chosen = values[np.random.default_rng(0).integers(len(values), size=_MOST_SORTED)]
        values = np.append(chosen, [values.min(), values.max()])
    places = np.multiply(levels, len(values) - 1).round(6)
    ordered = np.sort(values)
    below, above = ordered[np.floor(places).astype(int)], ordered[np.ceil(places).astype(int)]
    quantiles: Array = below + (above - below) * (places % 1)
    return quantiles


def _robust_scores(values: Array) -> Array:
    """In sds that a few wild values do not stretch. Zeros, if most of the values are the same."""
    least, low, middle, high, most = _quantiles(values, [0, 0.15, 0.5, 0.85, 1])
    sd = (high - low) / (2 * special.ndtri(0.85))
    if sd <= 1e-9 * (most - least):
        return np.zeros(len(values))
    scores = values - middle
    scores /= sd
    return scores


def wild_points(x: Array, y: Array) -> NDArray[np.intp]:
    """The few points that lie far beyond all others, along the cloud or across it. The end of a long tail does not."""
    x, y = _robust_scores(x), _robust_scores(y)
    distances = _robust_scores(x + y)
    x -= y
    across = _robust_scores(x)
    distances *= distances
    distances += np.square(across, out=across)
    np.sqrt(distances, out=distances)
    count = len(x)
    bound = math.sqrt(2 * math.log(count / 0.002)) * (1 + 6 / count)  # which normal points seldom pass
    if distances.max() <= bound:
        return np.empty(0, np.intp)
    most = max(1, int(_MOST_WILD * count))
    furthest = np.argpartition(-distances, most)[: most + 1]
    furthest = furthest[np.argsort(-distances[furthest])]
    outer, inner = distances[furthest[:-1]], distances[furthest[1:]]
    gaps = np.flatnonzero((outer > bound) & (outer > np.where(inner <= bound, 1.5, 4) * inner))
    return np.sort(furthest[: gaps[-1] + 1 if len(gaps) else 0])


def jackknife_effect(x: Array, y: Array) -> float:
    """The jackknife variance of Fisher's z, over the 1 / (n − 3) of normal points."""
    x, y = standardised(x), standardised(y)
    count = len(x)
    weight = count / (count - 1)
    products = x @ y / weight - x * y
    squares = count / weight - x * x
    squares *= count / weight - y * y
    squares[squares <= 1e-9] = np.inf  # without that point, a column is constant
    products /= np.sqrt(squares, out=squares)
    without = products.clip(-1 + 1e-9, 1 - 1e-9, out=products)
    return float(np.arctanh(without, out=without).var()) * (count - 1) * (count - 3)


def _places_among(edges: Array, values: Array) -> NDArray[np.intp]:
    """As `searchsorted`, for values within the edges. Those in a cell of an even grid with no edge need no search."""
    if len(values) <= _MOST_SORTED or len(edges) < 2:
        return np.searchsorted(edges, values)
    scale = _CELLS / (edges[-1] - edges[0])

    def cells_of(points: Array) -> NDArray[np.intp]:
        offsets = points - edges[0]
        offsets *= scale
        return offsets.astype(np.intp)

    edge_cells = cells_of(edges)
    by_cell = np.searchsorted(edge_cells, np.arange(_CELLS + 1))
    by_cell[edge_cells] = -1
    places = by_cell.take(cells_of(values))
    unsure = np.flatnonzero(places < 0)
    places[unsure] = np.searchsorted(edges, values[unsure])
    return places


class RankBins(NamedTuple):
    """Each value's bin, and each bin's size and middle rank from −1 to 1. Among many values, close ones share a bin."""

    bins: NDArray[np.intp]
    sizes: NDArray[np.intp]
    ranks: Array

    @classmethod
    def of(cls, values: Array) -> "RankBins":
        """A value that many share has a bin to itself."""
        count = len(values)
        edges = np.unique(values if count <= _MOST_BINS else _quantiles(values, np.linspace(0, 1, _MOST_BINS)))
        places = _places_among(edges, values)
        on_edge = edges.take(places) == values
        bins = np.add(np.multiply(places, 2, out=places), on_edge, out=places)
        sizes = np.bincount(bins)
        bins = (np.cumsum(sizes > 0) - 1).take(bins)
        sizes = sizes[sizes > 0]
        return cls(bins, sizes, (2 * np.cumsum(sizes) - sizes) / count - 1)

    def scores(self) -> Array:
        """Each value's rank, standardised. Ranks from −1 to 1 already average 0."""
        sd = math.sqrt(float(self.sizes @ self.ranks**2) / len(self.bins))
        return (self.ranks / sd if sd else self.ranks).take(self.bins)


class CurveFit(NamedTuple):
    """Shares of the variance that a line and a curve explain. The curve has `terms` coefficients beside its level.

    `design_effect` allows for scatter that is largest where the curve is freest. It passes through `x` and `y`.
    """

    by_line: float
    by_curve: float
    terms: int
    design_effect: float
    x: Array
    y: Array

    def p_value(self, count: float) -> float:
        """The F test of the curve against the line, for so many independent points."""
        freedom = count / self.design_effect - self.terms - 1
        if freedom < 1 or self.terms < 2:
            return 1.0
        gain = max(self.by_curve - self.by_line, 0.0) / (self.terms - 1)
        return float(special.fdtrc(self.terms - 1, freedom, gain / max(1 - self.by_curve, 1e-12) * freedom))

    def log_bf(self, count: float) -> float:
        """For the curve against no link, under Zellner's prior worth one point (Liang and others, 2008)."""
        count /= self.design_effect
        unexplained = math.log1p(count * (1 - self.by_curve))
        return ((count - 1 - self.terms) * math.log1p(count) - (count - 1) * unexplained) / 2


def fit_curve(x: Array, y: Array, binned: RankBins, standard: tuple[Array, Array]) -> CurveFit:
    """A line, plus a polynomial in the ranks of x, which no far point can bend.

    `binned` is that of x, and `standard` is x and y standardised.
    """
    count = len(x)
    bins, sizes, ranks = binned
    along, scores = standard
    across, heights, squares = (np.bincount(bins, each) / sizes for each in (along, scores, scores**2))
    design = np.column_stack([legendre.legvander(ranks, 4 if count >= 40 else 2), across])
    roots = np.sqrt(sizes)
    basis, singular, _ = np.linalg.svd(design * roots[:, None], full_matrices=False)
    basis = basis[:, singular > 1e-6 * singular[0]]
    fitted = basis @ (basis.T @ (heights * roots)) / roots
    by_curve = min(float(sizes @ fitted**2) / count, 1.0)
    scatter = squares - 2 * fitted * heights + fitted**2
    leverages = np.square(basis).sum(axis=1) - sizes / count
    terms = basis.shape[1] - 1
    effect = float(leverages @ scatter) / max(terms, 1) / max(1 - by_curve, 1e-9)
    # A column's sd is its mean product with its own standard scores.
    path = x.mean() + across * (x @ along / count), y.mean() + fitted * (y @ scores / count)
    return CurveFit(min(float(along @ scores / count) ** 2, 1.0), by_curve, terms, max(effect, 1.0), *path)


class Innovations(NamedTuple):
    """What is left of two series once their trends and their last values are allowed for, by `terms` coefficients."""

    x: Array
    y: Array
    terms: int


def prewhitened(x: Array, y: Array, times: Array) -> Innovations:
    """Series that merely wander leave unrelated surprises (Haugh, 1976). The points must be in order of time."""
    lags = 2 if len(x) >= 30 else 1
    both = np.column_stack([standardised(x), standardised(y)])
    earlier = [both[lags - lag : -lag] for lag in range(1, lags + 1)]
    design = np.column_stack([np.ones(len(x) - lags), standardised(times[lags:]), *earlier])
    coefficients, _, rank, _ = np.linalg.lstsq(design, both[lags:], rcond=1e-9)
    left = both[lags:] - design @ coefficients
    left[:, left.std(axis=0) < 1e-7] = 0  # only rounding is left of a series that follows a rule
    return Innovations(left[:, 0], left[:, 1], int(rank) - 1)
