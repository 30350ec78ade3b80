"""Mixtures by EM in which each part takes the shape that suits it: a bell, a skewed lump, or one with heavy tails."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

from engine.figures.marks import Values

NORMAL, LOGNORMAL, GAMMA, STUDENT = FAMILIES = ("Normal", "LogNormal", "Gamma", "StudentT")
DEGREES = 3.0  # of freedom, of the heavy tails
_MOST_POINTS = 1000
_ROUNDS = 25
_SHAPE_COST = 3.0  # in log likelihood, for any shape but the bell
_ORIGIN_COST = 2.0
_ORIGINS = (0.02, 0.2, 1.0)  # in sds beyond the last value
_HALF_LOG_2PI = math.log(2 * math.pi) / 2


def pooled(values: Values) -> tuple[Values, Values]:
    """Sorted points and their counts. Many values are pooled with their neighbours, by rank and by distance."""
    points, counts = np.unique(values, return_counts=True)
    if len(points) <= _MOST_POINTS:
        return points, counts.astype(float)
    places = (points - points[0]) / np.ptp(points) + np.linspace(0, 1, len(points))
    bins = np.unique((places * _MOST_POINTS / 2).astype(int), return_inverse=True)[1]
    totals = np.bincount(bins, counts)
    return np.bincount(bins, points * counts) / totals, totals.astype(float)


@np.errstate(divide="ignore", invalid="ignore")
def log_density(family: str, x: Values, center: Values, spread: Values) -> Values:
    """Each family goes by its mean and its sd, but Student's t by its scale. The skewed ones lie above 0."""
    if family == NORMAL:
        return -(((x - center) / spread) ** 2) / 2 - np.log(spread) - _HALF_LOG_2PI
    if family == STUDENT:
        constant = math.lgamma((DEGREES + 1) / 2) - math.lgamma(DEGREES / 2) - math.log(DEGREES * math.pi) / 2
        return constant - np.log(spread) - (DEGREES + 1) / 2 * np.log1p(((x - center) / spread) ** 2 / DEGREES)
    if family == LOGNORMAL:
        variance = np.log1p((spread / center) ** 2)
        logs = log_density(NORMAL, np.log(x), np.log(center) - variance / 2, np.sqrt(variance)) - np.log(x)
    else:
        shape = (center / spread) ** 2
        logs = shape * (np.log(shape * x / center) - x / center) - special.gammaln(shape) - np.log(x)
    return np.where(x > 0, logs, -np.inf)


class ShapedMixture(NamedTuple):
    """It is of `sign` times (value − `origin`). `score` is the log likelihood, less what its shapes cost."""

    families: Sequence[str]
    weights: Values
    centers: Values
    spreads: Values
    score: float
    sign: int = 1
    origin: float = 0.0

    def cdf(self, values: Values) -> Values:
        x = self.sign * (values - self.origin)
        parts = zip(self.families, self.centers, self.spreads, strict=True)
        below = self.weights @ np.array([_cdf(family, center, spread, x) for family, center, spread in parts])
        return np.asarray(below if self.sign > 0 else 1 - below)


def _cdf(family: str, center: float, spread: float, x: Values) -> Values:
    if family in (NORMAL, STUDENT):
        return (
            special.ndtr((x - center) / spread) if family == NORMAL else special.stdtr(DEGREES, (x - center) / spread)
        )
    x = np.maximum(x, 1e-300)
    if family == GAMMA:
        return special.gammainc((center / spread) ** 2, x * center / spread**2)
    variance = math.log1p((spread / center) ** 2)
    return special.ndtr((np.log(x / center) + variance / 2) / math.sqrt(variance))


def _moments(x: Values, shares: Values) -> tuple[Values, Values]:
    """The mean and the variance of each part, as columns. Each row of `shares` adds up to 1."""
    mean = (shares * x).sum(axis=1, keepdims=True)
    return mean, (shares * (x - mean) ** 2).sum(axis=1, keepdims=True)


def _estimates(x: Values, shares: Values, sizes: Values, floor: float) -> tuple[Values, Values]:
    """The centre and the spread of each part under each family, as (family, part, 1). NaN where it cannot be."""
    mean, variance = _moments(x, shares)
    variance = np.maximum(variance, floor**2)
    log_mean, log_variance = _moments(np.log(np.where(x > 0, x, 1)), shares)
    positive = np.where((x[0] > 0) & (variance > floor**2), 1, np.nan)  # a spike at one value has no skew
    lognormal = positive * np.exp(log_mean + log_variance / 2)
    lognormal_sd = lognormal * np.sqrt(np.expm1(log_variance))
    error = np.maximum(np.sqrt(variance), lognormal_sd) / np.sqrt(sizes)
    lognormal[~(abs(lognormal - mean) < 2 * error)] = np.nan  # a centre must stay the mean
    gap = np.maximum(np.log(positive * mean) - log_mean, 1e-9)
    shape = (3 - gap + np.sqrt((gap - 3) ** 2 + 24 * gap)) / (12 * gap)  # close to its maximum likelihood (Minka, 2002)
    middle = x[(shares.cumsum(axis=1) >= 0.5).argmax(axis=1)][:, None]
    scale = np.maximum((shares * abs(x - middle)).sum(axis=1, keepdims=True), floor)
    for _ in range(4):
        tamed = shares * (DEGREES + 1) / (DEGREES + ((x - middle) / scale) ** 2)
        middle, squares = _moments(x, tamed / tamed.sum(axis=1, keepdims=True))
        scale = np.maximum(np.sqrt(squares), floor)
    spreads = [np.sqrt(variance), lognormal_sd, mean / np.sqrt(shape), scale]
    return np.array([mean, lognormal, positive * mean, middle]), np.maximum(spreads, floor)


@np.errstate(all="ignore")
def fit_mixture(points: Values, counts: Values, cuts: Values, floor: float, *, bells: bool = False) -> ShapedMixture:
    """From the parts between the `cuts`. `floor` is the least spread. With `bells`, every part is normal."""
    members = np.equal.outer(np.arange(len(cuts) + 1), np.searchsorted(cuts, points)) * counts
    costs = np.array([0, *[math.inf if bells else _SHAPE_COST] * 3])
    parts = np.arange(len(members))
    score = -math.inf
    for _ in range(_ROUNDS if len(cuts) else 1):
        sizes = members.sum(axis=1, keepdims=True) + 1e-12
        centers, spreads = _estimates(points, members / sizes, sizes, floor)
        logs = np.array([log_density(name, points, centers[at], spreads[at]) for at, name in enumerate(FAMILIES)])
        totals = np.where(members > 0.01 / len(points), members * logs, 0).sum(axis=2) - costs[:, None]
        chosen = np.where(np.isnan(totals), -np.inf, totals).argmax(axis=0)
        weighted = np.log(sizes / sizes.sum()) + logs[chosen, parts]
        mixed = np.logaddexp.reduce(weighted, axis=0)
        members = np.nan_to_num(np.exp(weighted - mixed)) * counts
        before, score = score, float(counts @ mixed - costs[chosen].sum())
        if abs(score - before) < 0.05:
            break
    families = [FAMILIES[at] for at in chosen]
    return ShapedMixture(
        families, sizes[:, 0] / sizes.sum(), centers[chosen, parts, 0], spreads[chosen, parts, 0], score
    )


def _from_origin(points: Values, counts: Values, cuts: Values, floor: float, sign: int, gap: float) -> ShapedMixture:
    """Measured from a round origin about `gap` below the values, or for a `sign` of −1, above them."""
    origin = float(round(points[::sign][0] - sign * gap, 1 - math.floor(math.log10(gap))))
    moved = fit_mixture((sign * (points - origin))[::sign], counts[::sign], (sign * (cuts - origin))[::sign], floor)
    return moved._replace(score=moved.score - _ORIGIN_COST, sign=sign, origin=origin)


def best_mixture(points: Values, counts: Values, cuts: Values, floor: float) -> ShapedMixture:
    """Skewed parts need an origin beyond the values. That need not be 0, and a single lump may trail off either way."""
    mean, variance = (each.item() for each in _moments(points, counts[None] / counts.sum()))
    sd = math.sqrt(variance)
    skew = counts @ ((points - mean) / sd) ** 3 / counts.sum()
    origins = []
    if len(cuts) and points[0] <= 0:
        origins = [(1, _ORIGINS[0])]
    elif not len(cuts) and abs(skew) > 2.5 * math.sqrt(6 / counts.sum()):
        origins = [(1 if skew > 0 else -1, reach) for reach in _ORIGINS]
    fits = [_from_origin(points, counts, cuts, floor, sign, max(reach * sd, floor)) for sign, reach in origins]
    return max([fit_mixture(points, counts, cuts, floor), *fits], key=lambda fit: fit.score)


def gain_of_two(values: Values, cut: float, floor: float) -> float:
    """The rough log odds (by BIC) of two lumps, on either side of `cut`, against one. That may have a flat top."""
    points, counts = pooled(values)
    flat = -len(values) * math.log(np.ptp(points) + 2 * floor) - _SHAPE_COST
    two = fit_mixture(points, counts, np.array([cut]), floor)
    apart = np.ptp(two.centers) > 1.5 * two.spreads.sum()
    return (
        two.score - max(best_mixture(points, counts, np.empty(0), floor).score, flat) - 1.5 * math.log(len(values))
        if apart
        else -math.inf
    )
