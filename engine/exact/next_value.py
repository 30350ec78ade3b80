"""The next normal measurement, given beliefs about the mean and the sd."""

import math

import numpy as np
from numpy.polynomial import hermite_e
from scipy import special

from engine.beliefs.arrays import Array, log_sum_exp
from engine.beliefs.belief import Belief, Moments
from engine.beliefs.families import Flat, Normal
from engine.beliefs.grid import Grid
from engine.beliefs.mixture import Blend, blend
from engine.beliefs.panels import SHALLOW
from engine.beliefs.real import LOG_ROOT_TAU
from engine.exact.likelihoods import NormalLikelihood, NormalStatistics
from engine.exact.quadrature.expectations import NESTED_TOLERANCE, Terms, terms
from engine.exact.update import update

_SCORES = np.linspace(-6, 6, 7)
_BLUR_SCORES = np.array([-9.0, -3, 0, 3, 9])
_LEAST_WEIGHT = 1e-13
_TOLERANCE = 10 * NESTED_TOLERANCE


def next_measurement(mean: Belief, sd: float) -> Belief:
    """The next value, when its sd about the mean is known."""
    if isinstance(mean, Normal):
        return Normal(mean.mean, math.hypot(mean.sd, sd))
    if isinstance(mean, Blend):
        return blend(mean.log_weights, [next_measurement(part, sd) for part in mean.parts])
    marks = mean.quantile(special.ndtr(_SCORES * 0.8)) + sd * _SCORES
    low, high = np.clip(mean.eti(1 - 1e-13), -1e140, 1e140).tolist()  # further out, long tails are lost to rounding
    return Grid(
        lambda value: log_blurred(mean, value, np.full(len(value), sd)),
        (low - 40 * sd, high + 40 * sd),
        marks,
        tolerance=NESTED_TOLERANCE,
        depth=SHALLOW,
        moments=(mean.mean, None if mean.sd is None else math.hypot(mean.sd, sd)),
    )


def log_blurred(belief: Belief, centers: Array, sds: Array) -> Array:
    """log ∫ belief(x) Normal(center | x, sd) dx."""
    match belief:
        case Flat():
            return np.zeros(len(sds))
        case Normal(mean, sd):
            both = np.hypot(sd, sds)
            return -0.5 * ((centers - mean) / both) ** 2 - np.log(both) - LOG_ROOT_TAU
    return blurred(belief, centers, sds).log_totals


def blurred(belief: Belief, centers: Array, sds: Array) -> Terms:
    """The terms of ∫ belief(x) Normal(center | x, sd) dx, for each center and sd."""
    sds = np.maximum(sds, _narrowest(belief, centers))
    log_scales = np.log(sds) + LOG_ROOT_TAU
    hints = np.clip(centers, *belief.support)[:, None] + sds[:, None] * _BLUR_SCORES
    return terms(belief, lambda row, x: -0.5 * ((x - centers[row]) / sds[row]) ** 2 - log_scales[row], hints)


def _narrowest(belief: Belief, centers: Array) -> Array:
    """A narrower bell would fall between floats. The belief is level at that scale, so the integral is the same."""
    if not belief.proper:
        return 2.0**-38 * np.maximum(np.abs(centers), 1e-100)
    marks = belief.landmarks
    sizes = np.maximum(np.abs(centers), np.abs(marks).min())
    reach = np.abs(centers - marks[len(marks) * 3 // 8]) + np.abs(centers - marks[len(marks) * 5 // 8])
    return np.clip(1e-4 * reach, 2.0**-48 * sizes, 2.0**-38 * sizes)


@np.errstate(all="ignore")
def next_value(mean_prior: Belief, mean: Belief, sd: Belief, data: NormalStatistics) -> Belief:
    """The next value when the sd is unknown too. `mean` and `sd` are the beliefs after the data."""
    centers, widths, weights = _from_prior(mean, sd) if data.empty else _from_posterior(mean_prior, sd, data)
    log_heights = np.log(weights / widths)

    def log_density(value: Array) -> Array:
        return log_sum_exp(log_heights - 0.5 * ((value[:, None] - centers) / widths) ** 2)

    hints = np.append(mean.quantile(special.ndtr(_SCORES * 0.6)) + _SCORES * sd.median, mean.landmarks[::6])
    moments = next_moments(mean, sd, 1)
    return Grid(log_density, (-math.inf, math.inf), hints, tolerance=_TOLERANCE, depth=SHALLOW, moments=moments)


def next_average(count: float, mean_prior: Belief, mean: Belief, sd: Belief, data: NormalStatistics) -> Belief:
    """The average of the next `count` values, as a Gauss–Hermite sum over the sd."""
    scores, weights = hermite_e.hermegauss(11)
    sds, seen, log_weights = sd.quantile(special.ndtr(scores)), data.count, np.log(weights)
    if isinstance(mean_prior, Normal | Flat):
        means = [update(mean_prior, NormalLikelihood(data, each)).posterior for each in sds.tolist()]
        return blend(log_weights, list(map(next_measurement, means, (sds / math.sqrt(count)).tolist())))
    # Given the sd, the chance of both averages is that of their gap times that of their pooled mean.
    gaps = sds * math.sqrt(1 / seen + 1 / count) if seen else np.inf
    if seen:
        log_weights -= np.log(gaps) + log_blurred(mean_prior, np.full(len(sds), data.mean), sds / math.sqrt(seen))

    def log_density(value: Array) -> Array:
        pooled = np.repeat(value + (data.mean - value) * (seen / (seen + count)), len(sds))
        logs = log_blurred(mean_prior, pooled, np.tile(sds / math.sqrt(seen + count), len(value)))
        return log_sum_exp(logs.reshape(-1, len(sds)) + log_weights - 0.5 * ((value[:, None] - data.mean) / gaps) ** 2)

    hints = mean.quantile(special.ndtr(_SCORES * 0.6)) + _SCORES * 0.6 * sd.median / math.sqrt(count)
    (low, high), reach = np.clip(mean.eti(1 - 1e-10), -1e140, 1e140).tolist(), 7 * sds[-1] / math.sqrt(count)
    support, moments = (low - reach, high + reach), next_moments(mean, sd, count)
    return Grid(log_density, support, hints, tolerance=_TOLERANCE, depth=SHALLOW / 2, moments=moments)


def next_moments(mean: Belief, sd: Belief, count: float) -> Moments:
    if mean.sd is None or sd.mean is None or sd.sd is None:
        return None if sd.mean is None else mean.mean, None
    return mean.mean, math.hypot(mean.sd, math.hypot(sd.mean, sd.sd) / math.sqrt(count))


def _from_posterior(mean_prior: Belief, sd: Belief, data: NormalStatistics) -> tuple[Array, Array, Array]:
    """Normals for each likely sd and, given that sd, each likely mean."""
    sds, weights = _thinned_sds(sd, 0.05)
    middles, errors = np.full(len(sds), data.mean), sds / math.sqrt(data.count)
    means, narrowing = blurred(mean_prior, middles, errors), np.minimum(errors / _narrowest(mean_prior, middles), 1)
    shares = np.exp(means.logs - means.log_totals[means.rows, None]) * weights[means.rows, None]
    offsets = (means.x - data.mean) * narrowing[means.rows, None]
    widths = np.broadcast_to(sds[means.rows, None], shares.shape)
    centers, widths, weights = _merge(offsets.ravel(), widths.ravel(), shares.ravel())
    return data.mean + centers, widths, weights


def _from_prior(mean: Belief, sd: Belief) -> tuple[Array, Array, Array]:
    """Normals for each likely sd and each stretch of means. A stretch's own spread widens its normal, which keeps
    the sum smooth where the sd is smaller than the stretch."""
    if isinstance(mean, Normal):
        sds, weights = _thinned_sds(sd, 0.05)
        return np.full(len(sds), mean.mean), np.hypot(mean.sd, sds), weights
    sds, weights = _thinned_sds(sd, 0.3)
    edges = np.unique(mean.quantile(special.ndtr(np.linspace(-5, 5, 161))))
    gaps, middles = np.diff(edges), (edges[:-1] + edges[1:]) / 2 - mean.median
    widths = np.hypot(sds[:, None], gaps / math.sqrt(12))
    shares = np.outer(weights, np.diff(mean.cdf(edges)))
    centers, widths, weights = _merge(
        np.tile(middles, len(sds)), np.maximum(widths, 0.6 * gaps).ravel(), shares.ravel(), 0.3
    )
    return mean.median + centers, widths, weights


def _thinned_sds(sd: Belief, step: float) -> tuple[Array, Array]:
    """The belief's nodes, pooled where their logs lie within a step."""
    values, weights = sd.nodes
    kept = (weights > _LEAST_WEIGHT) & (values > 1e-140) & (values < 1e140)
    values, weights = values[kept], weights[kept]
    group = np.unique(np.floor(np.log(values / values[weights.argmax()]) / step), return_inverse=True)[1]
    totals = np.bincount(group, weights).astype(float)
    return np.sqrt(np.bincount(group, weights * values**2) / totals), totals


def _merge(centers: Array, widths: Array, weights: Array, step: float = 0.05) -> tuple[Array, Array, Array]:
    """Replace normals that are nearly alike by one with their combined weight, mean and variance."""
    kept = weights > _LEAST_WEIGHT
    centers, widths, weights = centers[kept], widths[kept], weights[kept]
    unit = widths[weights.argmax()]
    level = np.round(np.log(widths / unit) / step)
    place = np.floor(2 * centers / (unit * np.exp(level * step)))
    group = np.unique(level + 1j * place, return_inverse=True)[1]
    totals = np.bincount(group, weights).astype(float)
    means = np.bincount(group, weights * centers) / totals
    variances = np.bincount(group, weights * (widths**2 + (centers - means[group]) ** 2)) / totals
    return means, np.sqrt(variances), totals
