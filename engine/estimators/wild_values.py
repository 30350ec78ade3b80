"""Finds the few values that lie far from all the others, and that no tail of those others explains."""

import math

import numpy as np
from scipy import special

from engine.estimators.moments import SampleMoments
from engine.figures.marks import Values

FEWEST_VALUES = 5
_GAP = 1.7  # a wild value is at least this many times as far from the median as any tame one
_STEADY = 0.1  # an sd / mean so low that a value `_SLIP` times too large or small is a slip, whatever the tail
_STEADY_IN_FEW = 0.25  # the same for a value that is too large, among values too few to show a tail
_FEW = 50
_TOO_FEW_FOR_SKEW = 20
_SLIP = 5
_SLIP_ODDS = 5  # how much weaker the evidence against a lognormal tail may be, for a value as large as a slip
_MOST_WILD = 100
_MOST_SPACINGS = 30


def wild_values(values: Values, significance: float) -> np.ndarray:
    """Their places. `significance` is about the chance of finding any in tame values."""
    size = len(values)
    most = max(1, min(size // 8, 5 + size // 100, _MOST_WILD))
    median = float(np.median(values))
    distances = np.abs(values - median)
    cut = max(size - most - 1, 0)
    farthest = np.sort(np.partition(distances, cut)[cut:])[::-1]
    for last in np.flatnonzero(farthest[:-1] > _GAP * farthest[1:])[::-1][:4].tolist():
        wild = distances >= farthest[last]
        tame = values[~wild]
        sides = [(side, side * values[wild & (side * values > side * median)]) for side in (1, -1)]
        if all(_chance(side * tame, far) < significance for side, far in sides if len(far)):
            return np.flatnonzero(wild)
    return np.empty(0, np.intp)


def _chance(tame: Values, far: Values) -> float:
    """That the nearest of the `far` values, which all lie above, would come from the same source as the tame ones.

    It must be too far for a normal tail and, where there could be one, for a lognormal tail and a power law.
    """
    nearest = float(far.min())
    plain = SampleMoments.of(tame)
    smaller, larger = sorted((abs(plain.mean), abs(nearest)))
    slipped = larger > _SLIP * smaller
    if not plain.sd:  # beside zeros, or as a zero, any value may be the other side of a yes or no
        return 0.0 if slipped and smaller and len(far) <= 2 + plain.size // 100 else 1.0
    chance = _beyond_normal(plain, nearest)
    steady = _STEADY_IN_FEW if abs(nearest) == larger and plain.size <= _FEW else _STEADY
    if slipped and plain.sd < steady * abs(plain.mean):
        return chance
    if np.count_nonzero((tame > plain.low) & (tame < plain.high)) == 0:  # two levels show no tail at all
        return 1.0
    shape = plain
    if plain.low > 0 or plain.skew > 0.5:
        origin = 0.0 if plain.low > 0 else plain.low - plain.sd / 4
        odds = _SLIP_ODDS if slipped and plain.low > 0 else 1
        logs = SampleMoments.of(np.log(tame - origin))
        chance = max(chance, _beyond_normal(logs, math.log(nearest - origin)) / odds)
        shape = min(plain, logs, key=lambda each: abs(each.skew))
    elif plain.high > 0 and plain.size < _TOO_FEW_FOR_SKEW:  # gains and losses may have a tail that does not show yet
        origin = plain.low - 2 * plain.sd
        chance = max(chance, _beyond_normal(SampleMoments.of(np.log(tame - origin)), math.log(nearest - origin)))
    if plain.low == 0:  # zeros are often a kind of their own, and hide how widely the rest vary
        chance = max(chance, _beyond_normal(SampleMoments.of(np.log(tame[tame > 0])), math.log(nearest)))
    if shape.skew_score > 2 or shape.kurtosis_score > 3:
        chance = max(chance, _beyond_power_law(tame, nearest, len(far)) / 10)
    return chance


def _beyond_normal(tame: SampleMoments, value: float) -> float:
    """Student's prediction interval, with Bonferroni's correction for the farthest of so many."""
    t = (value - tame.mean) / (tame.sd * math.sqrt(1 + 1 / tame.size)) if tame.sd else 0.0
    return (tame.size + 1) * float(special.stdtr(tame.size - 1, -t))


def _beyond_power_law(tame: Values, value: float, rank: int) -> float:
    """In such a tail, the gaps between the logs of the largest values, times their ranks, are alike (Hill, 1975)."""
    median = float(np.median(tame))
    upper = tame[tame > median] - median
    cut = max(len(upper) - min(_MOST_SPACINGS + 1, len(upper) // 2 + 2), 0)
    if len(upper) < 3:
        return 1.0
    logs = np.log(np.sort(np.partition(upper, cut)[cut:])[::-1])
    total = float(-np.diff(logs) @ (rank + np.arange(1, len(logs))))
    if total <= 0:
        return 1.0
    return float((1 + rank * (math.log(value - median) - logs[0]) / total) ** (1 - len(logs)))
