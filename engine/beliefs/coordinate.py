"""The coordinate in which densities are integrated."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from engine.beliefs.arrays import Array, Function, Interval

_FAR = 1e150  # squares still fit in a float


@dataclass(frozen=True)
class Coordinate:
    """Stretches a support over the whole line (logit, log or asinh), so that power-law ends become straight lines.

    It is 0 at `center`, and keeps full precision there however far away the bounds are. `scale` is the width of the
    density's detail near the centre.
    """

    low: float
    high: float
    center: float
    scale: float

    @property
    def _distances(self) -> Interval:
        return self.center - self.low, self.high - self.center

    @property
    def _room(self) -> float:
        return min(self._distances)

    def forward(self, x: Array) -> Array:
        if math.isinf(self._room):
            return np.arcsinh((x - self.center) / self.scale)
        u = np.zeros(x.shape)
        for end, distance, sign in zip((self.low, self.high), self._distances, (1, -1), strict=True):
            if math.isfinite(end):
                step = sign * (x - self.center) / distance
                u += sign * np.where(np.abs(step) < 0.5, np.log1p(step), np.log(sign * (x - end)) - math.log(distance))
        return u

    def back(self, u: Array) -> Array:
        below, above = self._distances
        if math.isinf(self._room):
            return self.center + self.scale * np.sinh(u)
        if math.isinf(above):
            far = self.low + np.exp(u + math.log(below))
        elif math.isinf(below):
            far = self.high - np.exp(math.log(above) - u)
        else:
            logit = u + math.log(below / above)
            gap = (below + above) * special.expit(-np.abs(logit))
            far = np.where(logit < 0, self.low + gap, self.high - gap)
        near = np.abs(u) < 0.5
        growth = np.expm1(u[near])
        far[near] = self.center + growth / (1 / below + (1 + growth) / above)
        return far

    def log_stretch(self, u: Array) -> Array:
        """log dx/du."""
        below, above = self._distances
        if math.isinf(self._room):
            size = np.abs(u)  # this is log cosh u, at a fraction of the cost of logaddexp
            return math.log(self.scale / 2) + size + np.log1p(np.exp(-2 * np.minimum(size, 30)))
        if math.isinf(below + above):
            return math.log(self._room) + (u if math.isinf(above) else -u)
        logit = np.abs(u + math.log(below / above))
        return math.log(below + above) - logit - 2 * np.log1p(np.exp(-logit))

    def reach(self) -> Array:
        """The outermost coordinates at which floats still tell values apart well."""
        ends = []
        for end, inward in ((self.low, 1), (self.high, -1)):
            if math.isinf(end):
                ends.append(self.center - inward * max(_FAR, 1e6 * abs(self.center)))
            else:
                gap = max(min(abs(end) * 2.0**-36, 1e-5 * abs(self.center - end)), 16 * math.ulp(end), 1 / _FAR)
                ends.append(end + inward * min(gap, (self.high - self.low) / 4))
        return self.forward(np.array(ends))

    def ladder(self) -> Array:
        """Coordinates that step out from the centre by orders of magnitude."""
        steps = np.array([3.0, 10, 30, 100, 300])
        if 1e3 * self.scale < self._room < math.inf:
            steps = np.append(steps, np.exp(np.arange(math.log(30 * self.scale / self._room), 0, 3)))
        return np.concatenate([-steps, [0.0], steps])


def usable(hints: Array, support: Interval) -> Array:
    """The distinct hints that lie inside the support and within a coordinate's reach."""
    sizes = np.abs(hints)
    within_reach = (sizes < _FAR) & ((sizes > 1e10 / _FAR) | (sizes == 0))
    return np.unique(hints[(hints > support[0]) & (hints < support[1]) & within_reach])


def coordinate_for(log_density: Function, support: Interval, hints: Array) -> Coordinate:
    """A coordinate centred on the usable hint with the most probability around it."""
    low, high = support
    if len(hints) >= 2:
        gaps = np.diff(hints)
        gaps = np.minimum(np.append(gaps, np.inf), np.append(np.inf, gaps))
        best = np.argmax(np.fmax(log_density(hints) + np.log(gaps), -np.inf))
        return Coordinate(low, high, float(hints[best]), float(gaps[best]))
    if math.isfinite(high - low):
        return Coordinate(low, high, low + (high - low) / 2, (high - low) / 2)
    end, inward = (low, 1) if math.isfinite(low) else (high, -1) if math.isfinite(high) else (0.0, 0)
    return Coordinate(low, high, end + inward * (abs(end) or 1.0), abs(end) or 1.0)
