"""The tipping point: how strong a contrary prior must be to reverse a conclusion."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy import special

from engine.figures.marks import Values

_DECADES = 16
_OFFSETS = (-2.0, -1.0, -0.4, 0.3, 0.7, 1.3)  # in decades from the tipping point: where its curve is worked out


@dataclass(frozen=True)
class TippingPoint:
    """The weight, in observations, at which `chance(weight)` of a claim under a contrary prior crosses a half.

    `holds` says whether the claim is now more likely than not. The search starts at a `typical` weight.
    """

    chance: Callable[[float], float]
    holds: bool
    typical: float
    _scores: dict[float, float] = field(default_factory=dict, init=False, compare=False)

    def _score(self, power: float) -> float:
        """The chance at a weight of 10^power as a normal score, which runs nearly straight. Each may be costly."""
        if power not in self._scores:
            self._scores[power] = float(special.ndtri(np.clip(self.chance(10**power), 1e-9, 1 - 1e-9)))
        return self._scores[power]

    def _reversed(self, power: float) -> bool:
        return (self._score(power) > 0) != self.holds

    @cached_property
    def weight(self) -> float:
        """0 if the weakest such prior already reverses the conclusion, and infinite if none does."""
        start = math.log10(self.typical) - 2
        high = next((start + k for k in range(_DECADES) if self._reversed(start + k)), None)
        if high is None or high == start:
            return math.inf if high is None else 0.0
        low = start + round(high - start - 1)
        for _ in range(12):  # false position, kept from the ends so that the bracket shrinks from both
            share = self._score(low) / (self._score(low) - self._score(high))
            guess = low + (high - low) * share
            if high - low < 0.002 or (high - low < 0.15 and abs(self._score(low) - self._score(high)) < 1):
                break
            middle = low + (high - low) * min(max(share, 0.15), 0.85)
            low, high = (low, middle) if self._reversed(middle) else (middle, high)
        return float(10**guess)

    def curve(self) -> tuple[Values, Values]:
        """The base-10 logarithms of weights around the tipping point, and the chance at each."""
        center = math.log10(self.weight)
        self._fill_in(center)
        known, scores = np.array(sorted(self._scores.items())).T
        powers = np.linspace(max(center + _OFFSETS[0], known[0]), known[-1], 200)
        return powers, special.ndtr(_monotone_cubic(powers, known, scores))

    def _fill_in(self, center: float) -> None:
        """Works out enough further chances to draw the curve, with more where it falls steeply."""
        for offset in _OFFSETS:
            if min(abs(center + offset - power) for power in self._scores) > abs(offset) / 4:
                self._score(center + offset)
        for _ in range(3):
            for (left, first), (right, second) in pairwise(sorted(self._scores.items())):
                if abs(first - second) > 3.5 and min(abs(first), abs(second)) < 2 and right - left > 0.02:
                    self._score(left + (right - left) * (0.25 if abs(first) < abs(second) else 0.75))


def _monotone_cubic(x: Values, known: Values, heights: Values) -> Values:
    """Cubics through the known points that never overshoot them (Fritsch and Butland, 1984)."""
    chords = np.diff(heights) / np.diff(known)
    before, after = np.append(chords[0], chords), np.append(chords, chords[-1])
    slopes = np.divide(2 * before * after, before + after, out=np.zeros(len(known)), where=before * after > 0)
    k = np.searchsorted(known[1:-1], x)
    t = (x - known[k]) / np.diff(known)[k]
    bend = (1 - t) * ((1 - t) * (slopes[k] - chords[k]) - t * (slopes[k + 1] - chords[k]))
    return np.asarray(heights[k] + (x - known[k]) * (chords[k] + bend))
