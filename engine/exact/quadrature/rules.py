"""Quadrature rules of a few points, for integrals whose every point is costly."""

import math

import numpy as np
from numpy.polynomial import legendre

from engine.beliefs.arrays import Array, Function, Interval, log_sum_exp
from engine.exact.conjugate.components import Pair, pooled_moments

_SCAN = 160
_DEPTH = 20  # how far the log of an integrand falls before it no longer counts


def gauss_rule(values: Array, weights: Array, count: int) -> Pair:
    """Up to `count` points with the same first 2 × count − 1 moments as these, by Lanczos and Golub–Welsch."""
    center = weights @ values / weights.sum()
    basis = [np.sqrt(weights / weights.sum())]
    while len(basis) < count:
        known, step = np.array(basis), (values - center) * basis[-1]
        size = np.linalg.norm(step)
        for _ in range(2):  # once does not leave it orthogonal in floats
            step = step - (known @ step) @ known
        if not np.linalg.norm(step) > 1e-8 * size:
            break
        basis.append(step / np.linalg.norm(step))
    known = np.array(basis)
    points, vectors = np.linalg.eigh((known * (values - center)) @ known.T)
    weighty = vectors[0] ** 2 > 1e-10
    return center + points[weighty], vectors[0, weighty] ** 2


def live_range(log_profile: Function, limits: Interval) -> Pair:
    """Evenly spaced points across the part of `limits` where a function has its area, and its logs there."""
    for _ in range(12):
        x = np.linspace(*limits, _SCAN)
        logs = np.fmax(log_profile(x), -np.inf)
        live = np.flatnonzero(logs >= logs.max() - _DEPTH)
        first, last = max(live[0] - 1, 0), min(live[-1] + 1, _SCAN - 1)
        if last - first > _SCAN / 2:
            break
        limits = x[first], x[last]
    return x[first : last + 1], logs[first : last + 1]


def log_area(log_profile: Function, limits: Interval) -> float:
    x, logs = live_range(log_profile, limits)
    return float(log_sum_exp(np.logaddexp(logs[1:], logs[:-1]))) + math.log((x[1] - x[0]) / 2)


def wide_rule(log_profile: Function, limits: Interval, count: int) -> Pair:
    """Points and log weights for any function that lives where the profile does."""
    x, _ = live_range(log_profile, limits)
    points, weights = legendre.leggauss(count)
    half = (x[-1] - x[0]) / 2
    return x[0] + half * (1 + points), np.log(half * weights)


def close_rule(log_profile: Function, limits: Interval, narrow: float = 0.0) -> Pair:
    """Three points and log weights for functions that are nearly the profile. One does, if its sd is `narrow`."""
    x, logs = live_range(log_profile, limits)
    masses = np.exp(logs - log_sum_exp(logs))
    points, shares = gauss_rule(x, masses, 1 if pooled_moments(masses, x, np.zeros(1))[1] < narrow**2 else 3)
    return points, np.log(shares) + log_area(log_profile, (x[0], x[-1])) - log_profile(points)
