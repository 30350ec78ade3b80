"""Searches for highest-density regions."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy import special

from engine.beliefs.arrays import Array, Function, Interval, subdivide

_SPLITS = np.array([-30.0, -12, -5, -2, -0.7, 0, 0.7, 2, 5, 12, 25])  # logits of the left tail's share of both tails
_MOST_ENUMERATED = 5000


@np.errstate(all="ignore")
def around_peak(quantile: Function, log_density: Function, support: Interval, mass: float) -> Interval:
    """The HDI of a density with one peak: the interval of this mass whose ends are equally dense."""

    def tilt(splits: Array) -> tuple[Array, Array]:
        left = (1 - mass) * special.expit(splits)
        ends = quantile(np.concatenate([left, left + mass]))
        heights = log_density(ends).reshape(2, -1)
        return heights[0] - heights[1], ends.reshape(2, -1)

    tilts, ends = tilt(_SPLITS)
    middle = len(_SPLITS) // 2
    if abs(tilts[middle]) < 1e-11:
        return float(ends[0, middle]), float(ends[1, middle])
    if not (tilts < 0).any():
        return float(support[0] if math.isfinite(support[0]) else ends[0, 0]), float(ends[1, 0])
    if not (tilts > 0).any():
        return float(ends[0, -1]), float(support[1] if math.isfinite(support[1]) else ends[1, -1])
    splits = _SPLITS
    for zoom in (0.1, 0.01, 0.0):
        crossing = min(max(int(np.count_nonzero(tilts < 0)), 1), len(splits) - 1)
        (left, right), (low, high) = splits[crossing - 1 : crossing + 1], tilts[crossing - 1 : crossing + 1]
        share = low / (low - high)
        guess = left + (right - left) * (share if 0 <= share <= 1 else 0.5)
        near = zoom * min(guess - left, right - guess)
        splits = np.array([left, guess - near, guess, guess + near, right] if zoom else [guess])
        tilts, ends = tilt(splits)
    return float(ends[0, 0]), float(ends[1, 0])


def highest_cells(
    cdf: Function, log_density: Function, landmarks: Array, support: Interval, mass: float, whole: bool
) -> list[Interval]:
    """The HDI of any density: take the highest cells, cut those at the region's ends finer, and repeat.

    For whole numbers, the cell from edge a to edge b holds a + 1 to b.
    """
    edges = _first_edges(landmarks, support, whole)
    below = cdf(edges)
    for _ in range(24):
        middles = edges[:-1] + np.diff(edges) / 2
        chosen = highest_first(log_density(np.ceil(middles) if whole else middles), np.diff(below), mass, below[0])
        changes = np.flatnonzero(chosen[1:] != chosen[:-1])
        cells = np.union1d(changes, changes + 1) if len(changes) else np.array([0, len(chosen) - 1])
        cells = cells[np.diff(below)[cells] > (0 if whole else 1e-8)]
        added = (edges[cells, None] + np.diff(edges)[cells, None] * np.arange(1, 12) / 12).ravel()
        added = np.setdiff1d(np.floor(added) if whole else added, edges)
        if not len(added) or len(changes) > 200:
            break
        places, coarse = np.searchsorted(edges, added), edges
        edges, below = np.insert(edges, places, added), np.insert(below, places, cdf(added))
    else:
        edges = coarse
    return [(float(edges[first] + whole), float(edges[last + 1])) for first, last in runs(chosen)]


def highest_first(log_heights: Array, masses: Array, mass: float, start: float = 0.0) -> NDArray[np.bool_]:
    """Mark the fewest cells that hold `mass`, taking the highest first and, among equals, the most central."""
    off_centre = np.abs(start + np.cumsum(masses) - masses / 2 - 0.5)

    def take(heights: Array) -> NDArray[np.intp]:
        order = np.lexsort((off_centre, -heights))
        return order[: np.searchsorted(np.cumsum(masses[order]), mass - 1e-12) + 1]

    log_heights = np.clip(log_heights, -1e9, 1e9)
    taken = take(log_heights)
    level = np.abs(log_heights - log_heights[taken[-1]]) < 1e-4
    if masses[level].sum() > 0.04:  # a level stretch, whose cells differ only by numerical error
        taken = take(np.where(level, log_heights[taken[-1]], log_heights))
    chosen = np.zeros(len(masses), dtype=bool)
    chosen[taken] = True
    return chosen


def runs(chosen: NDArray[np.bool_]) -> list[tuple[int, int]]:
    """The first and last index of each unbroken run."""
    changes = np.flatnonzero(np.diff(chosen, prepend=False, append=False)).tolist()
    return [(first, after - 1) for first, after in zip(changes[::2], changes[1::2], strict=True)]


def _first_edges(landmarks: Array, support: Interval, whole: bool) -> Array:
    low, high = support
    ends = [end for end in (low - whole, high) if math.isfinite(end)]
    if not whole:
        edges = np.union1d(subdivide(landmarks, 6), ends)
        return edges if len(edges) > 1 else np.repeat(edges, 2)
    if landmarks[-1] - landmarks[0] <= _MOST_ENUMERATED:
        return np.union1d(np.arange(landmarks[0] - 1, landmarks[-1] + 1), ends)
    return np.union1d(np.floor(subdivide(landmarks, 6)), [landmarks[0] - 1, *ends])
