"""Which of many groups are really beyond the typical one."""

import math
from typing import NamedTuple

import numpy as np
from scipy import special

from engine.beliefs.arrays import Array
from engine.beliefs.odds import ODDS_TO_CLAIM
from engine.exact.conjugate.components import RateComponents

_STRETCHES = 4.0 ** np.arange(1, 5)  # the variances of a real difference, in those of its estimate


class Standouts(NamedTuple):
    """`sides` is 1 for a group that is surely above the typical level, −1 for one surely below, and otherwise 0."""

    sides: np.ndarray
    scores: Array  # how far each lies from it, in standard errors


def shrunk(levels: Array, variances: Array) -> tuple[Array, Array]:
    """Each level drawn towards the mean of all, and its weight in that mean (DerSimonian and Laird, 1986)."""
    weights = 1 / variances
    excess = float(weights @ (levels - np.average(levels, weights=weights)) ** 2) - (len(levels) - 1)
    spread = max(excess, 0.0) / max(float(weights.sum() - weights @ weights / weights.sum()), 1e-300)
    weights = 1 / (variances + spread)
    mean = np.average(levels, weights=weights)
    return mean + spread * weights * (levels - mean), weights / weights.sum()


def standouts(family: RateComponents, events: Array, sizes: Array, wariness: Array) -> Standouts:
    """Given totals of independent observations. Each group's variance is taken to be `wariness` times as large.

    The typical level is the median of the shrunk ones. The k-th strongest group needs a Bayes factor of
    10 × groups / k, so at most about one in ten of those named is there by luck (Wang and Ramdas, 2022).
    """
    standard = family.standard
    seen = np.flatnonzero(sizes)
    totals = family.standard_events(events, sizes)[seen]
    size = sizes[seen]
    levels = (totals / size).clip(*standard.support)
    scores = np.zeros(len(sizes))
    if len(seen) < 2 or not np.ptp(levels):
        return Standouts(scores.astype(int), scores)
    pooled = standard.updated(0.0, 0.0, totals.sum(), size.sum())
    variances = standard.moments(*pooled)[1] * size.sum() / size
    estimates, weights = shrunk(levels, variances)
    typical = np.array(np.median(estimates))
    a, b = standard.updated(*standard.flat, totals, size)
    deviances = 2 * np.subtract(standard.log_kernel(a, b, levels), standard.log_kernel(a, b, typical)).clip(0, 1e6)
    doubt = math.pi / 2 * float(weights**2 @ variances)  # about the typical level, to which each group contributes
    inflation = np.maximum(1 - 2 * weights + doubt / variances, 0.25) * wariness[seen]
    scores[seen] = np.sign(levels - typical) * np.sqrt(deviances / inflation)

    logs = (scores[seen, None] ** 2 * _STRETCHES / (1 + _STRETCHES) - np.log1p(_STRETCHES)) / 2
    log_bfs = special.logsumexp(logs, axis=1) - math.log(len(_STRETCHES))
    ordered = np.sort(log_bfs)[::-1]
    enough = ordered[ordered >= np.log(ODDS_TO_CLAIM * len(seen) / np.arange(1, len(seen) + 1))]
    sides = np.zeros(len(sizes), int)
    sides[seen] = np.sign(scores[seen]) * (log_bfs >= enough.min(initial=math.inf))
    return Standouts(sides, scores)
