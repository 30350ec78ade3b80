"""Pareto-smoothed importance sampling (Vehtari, Simpson, Gelman, Yao and Gabry, 2024), of many weightings at once.

The largest weights are replaced by the quantiles of a generalised Pareto distribution fitted to them. Its shape k
says how far the weighted draws can be trusted.
"""

import math

import numpy as np
from scipy.special import exprel, softmax

from engine.model.arithmetic import Array

FEWEST_DRAWS = 100


def tail_length(draws: int) -> int:
    return math.floor(min(draws / 5, 3 * math.sqrt(draws)))


def highest_k(draws: int) -> float:
    """Above this, an estimate from so many draws is unreliable."""
    return min(1 - 1 / math.log10(draws), 0.7)


def smoothed_tails(tops: Array) -> tuple[Array, Array]:
    """The log weights of each tail, and its k. A row of `tops` rises from the weight just below a tail to 0."""
    cutoffs, count = np.exp(tops[:, :1]), tops.shape[1] - 1
    with np.errstate(all="ignore"):
        k, scale = _generalised_pareto(np.exp(tops[:, 1:]) - cutoffs)
        depths = -np.log1p(-(np.arange(count) + 0.5) / count)
        tails = np.minimum(np.log(cutoffs + scale[:, None] * depths * exprel(k[:, None] * depths)), 0)
    # Tied weights, as a whole-number unknown gives, have no tail to fit. They are sound unless a few dominate.
    tied = ~np.isfinite(tails).all(axis=1)
    tails[tied] = tops[tied, 1:]
    k[tied] = np.where(np.exp(tops[tied, 1:]).sum(axis=1) > count / 10, 0.0, np.inf)
    return tails, k


def smoothed_weights(log_weights: Array) -> tuple[Array, float]:
    """One vector of weights that add up to 1, and its k."""
    logs = log_weights - log_weights.max()
    top = np.argsort(logs)[-tail_length(len(logs)) - 1 :]
    tails, k = smoothed_tails(logs[None, top])
    logs[top[1:]] = tails[0]
    return softmax(logs), float(k[0])


def _generalised_pareto(excesses: Array) -> tuple[Array, Array]:
    """The shape and scale for each sorted row, by Zhang and Stephens (2009), with the shape drawn a little to 0.5."""
    count = excesses.shape[1]
    points = 30 + math.isqrt(count)
    quartiles = excesses[:, int(count / 4 + 0.5) - 1, None]
    grid = 1 / excesses[:, -1:] + (1 - np.sqrt(points / (np.arange(points) + 0.5))) / (3 * quartiles)
    shapes = np.log1p(-grid[:, :, None] * excesses[:, None, :]).mean(axis=2)
    theta = (grid * softmax(count * (np.log(-grid / shapes) - shapes - 1), axis=1)).sum(axis=1)
    shape = np.log1p(-theta[:, None] * excesses).mean(axis=1)
    return (count * shape + 5) / (count + 10), -shape / theta
