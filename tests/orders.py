"""Simulated daily orders whose truth is known: growth, quiet weekends, a week at half the level, and a drop."""

import numpy as np

FIRST = np.datetime64("2025-01-06")  # a Monday
WEEK = np.array([1.15, 1.15, 1.1, 1.1, 1.0, 0.8, 0.7])


def dates(count, start=0):
    return (FIRST + np.arange(start, start + count)).astype(str).tolist()


def true_level(count, dip=None, drop=None):
    day = np.arange(count)
    level = 400 + 0.4 * day
    if dip is not None:
        level[dip : dip + 7] /= 2
    if drop is not None:
        level[drop:] *= 0.8
    return level


def orders(level, seed=0):
    rng = np.random.default_rng(seed)
    return rng.poisson(level * WEEK[np.arange(len(level)) % 7] * rng.lognormal(0, 0.02, len(level)))
