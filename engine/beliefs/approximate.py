"""A written distribution that stands in for a computed belief, so that it can serve as the next prior."""

import math
from collections.abc import Iterator
from contextlib import suppress

import numpy as np
from scipy import special

from engine.beliefs.arrays import Array, Interval, log_sum_exp
from engine.beliefs.belief import Belief
from engine.beliefs.distribution import Distribution
from engine.beliefs.elicit import fit_quantiles
from engine.beliefs.families import Beta, LogNormal, Mixture, Normal, truncate
from engine.beliefs.mixture import Blend
from engine.errors import InputError

_LEVELS = special.ndtr(np.linspace(-3, 3, 13))
_CLOSE = 0.002  # the largest error in any cumulative probability that needs no further parts
CLOSE_TO_DRAWS = 0.02  # about the error of a few thousand draws, which a closer fit would only follow
_MOST_PARTS = 6


@np.errstate(all="ignore")
def written(belief: Belief, close: float = _CLOSE) -> Distribution:
    """The belief itself if it has a written form, and otherwise the simplest family or mixture that is close to it."""
    if isinstance(belief, Distribution):
        return belief
    if isinstance(belief, Blend):
        kept = [(weight, part) for weight, part in zip(belief.weights, belief.parts, strict=True) if weight > 1e-9]
        parts = [written(part, close) for _, part in kept]
        return Mixture([weight for weight, _ in kept], parts) if len(parts) > 1 else parts[0]
    marks = belief.quantile(_LEVELS)
    fits: list[tuple[float, Distribution]] = []
    for fit in _candidates(belief, marks):
        fits.append((float(np.abs(fit.cdf(marks) - _LEVELS).max()), fit))
        if fits[-1][0] < close:
            break
    if not fits:
        raise InputError("No distribution fits this posterior. Add the new observations to this analysis instead.")
    return min(fits, key=lambda pair: pair[0])[1]


def _candidates(belief: Belief, marks: Array) -> Iterator[Distribution]:
    low, high = belief.support
    names = ["Beta"] if low >= 0 and high <= 1 else []
    if low >= 0:
        names += ["Gamma", "LogNormal", "InverseGamma"]
    for name in [*names, "Normal", "StudentT"]:
        with suppress(InputError):
            yield fit_quantiles(name, list(zip(_LEVELS[2:-2], marks[2:-2], strict=True)), belief.support)
    values = belief.quantile((np.arange(600) + 0.5) / 600)
    for count in range(2, _MOST_PARTS + 1):
        with suppress(InputError):
            yield truncate(_mixture(values, count, belief.support), low, high)


def _mixture(values: Array, count: int, support: Interval) -> Distribution:
    """Expectation-maximisation, with each part matched to the moments of its share of the sorted values."""
    shares = np.eye(count)[np.arange(len(values)) * count // len(values)].T
    for _ in range(60):
        weights = shares.mean(axis=1)
        parts = [_matched(values, share, support) for share in shares]
        logs = np.array([part.log_density(values) for part in parts]) + np.log(weights)[:, None]
        shares = np.exp(logs - log_sum_exp(logs, axis=0))
    return Mixture(weights.tolist(), parts)


def _matched(values: Array, weights: Array, support: Interval) -> Distribution:
    logged = support[0] >= 0 and support[1] > 1
    x = np.log(values) if logged else values
    mean = float(weights @ x / weights.sum())
    variance = float(weights @ (x - mean) ** 2 / weights.sum())
    if support[0] >= 0 and not logged and variance > 0:
        size = mean * (1 - mean) / variance - 1
        return Beta(mean * size, (1 - mean) * size)
    return (LogNormal if logged else Normal)(mean, math.sqrt(variance))
