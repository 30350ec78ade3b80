"""Draws that cover a belief evenly, and stay put when it is edited: a Latin hypercube of normal scores."""

import zlib
from functools import lru_cache

import numpy as np
from scipy import special

from engine.beliefs.arrays import Array
from engine.beliefs.belief import Belief
from engine.beliefs.scored import scored


def seed_of(*names: object) -> int:
    """The same in every process."""
    return zlib.crc32(repr(names).encode("utf-8", "replace"))


@lru_cache(maxsize=4)
def _in_order(count: int) -> Array:
    return np.asarray(special.ndtri((np.arange(count) + 0.5) / count))


def stratified_scores(count: int, *names: object) -> Array:
    """One from each of `count` equally likely slices, in an order that only the `names` decide."""
    return np.random.default_rng(seed_of(*names)).permutation(_in_order(count))


def at_scores(belief: Belief, scores: Array) -> Array:
    """The quantiles at these normal scores."""
    if not belief.discrete:
        return scored(belief).table.value(scores)
    # Finding a quantile is slow for whole numbers, so the scores are placed among the steps of the cdf instead.
    marks = belief.quantile(special.ndtr(np.linspace(-7, 7, 15)))
    values = np.unique(np.linspace(marks[:-1], marks[1:], 400).round())
    return values[np.searchsorted(belief.cdf(values[:-1]), special.ndtr(scores))]


def evened_out(belief: Belief, draws: Array) -> Array:
    """Evenly spread quantiles in the order of the draws, which keeps their dependence on others and drops the noise."""
    even = np.empty(len(draws))
    even[draws.argsort()] = at_scores(belief, _in_order(len(draws)))
    return even
