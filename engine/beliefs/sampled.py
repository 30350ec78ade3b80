"""A belief known by draws from it."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from engine.beliefs import regions
from engine.beliefs.arrays import Array, Interval, lazy
from engine.beliefs.belief import Belief, Moments
from engine.beliefs.tabulated import Tabulated
from engine.errors import InputError

_BINS = 512
_MOST_EXACT_VALUES = 50  # with more distinct whole numbers, an exact set would mostly show sampling noise


@dataclass(eq=False)
class Sampled(Belief):
    """Draws of any shape, pooled. Nothing is computed until it is asked for. Draws that are not finite are left out.

    `support` gives the quantity's own bounds, at which the density estimate is reflected.
    """

    _draws: ArrayLike
    discrete: bool = False
    support: Interval = (-math.inf, math.inf)
    one_part: bool = False  # its interval is never split, where gaps would only show the luck of the draws

    @property
    def as_drawn(self) -> Array:
        """In their first shape and order, which pairs them with the draws of other quantities."""
        return np.asarray(self._draws, dtype=float)

    @lazy
    def _sorted(self) -> Array:
        draws = np.sort(self.as_drawn, axis=None)
        finite = draws[np.searchsorted(draws, -np.inf, side="right") : np.searchsorted(draws, np.inf)]
        if not len(finite):
            raise InputError("No draw of this quantity is a finite number. Look for a division by 0 or a log of 0.")
        return finite

    @lazy
    def _table(self) -> Tabulated:
        firsts = np.flatnonzero(np.diff(self._sorted, prepend=-np.inf))
        return Tabulated(self._sorted[firsts], np.diff(firsts, append=len(self._sorted)))

    @lazy
    def _enumerable(self) -> bool:
        """Whether the likely whole numbers were each drawn often enough for their counts to be trusted."""
        if not self.discrete:
            return False
        values, shares = self._table.values, self._table.probabilities
        if len(values) <= _MOST_EXACT_VALUES or shares.max() > 0.05:
            return True
        # Smoothing would also hide real steps from one number to the next, as where only even numbers occur.
        counts = shares * len(self._sorted)
        following = np.where(np.diff(values) == 1, counts[1:], 0)
        steep = np.abs(counts[:-1] - following) > 5 * np.sqrt(counts[:-1] + following)
        return bool(shares[:-1][steep].sum() > 0.1)

    @lazy
    def _estimate(self) -> tuple[Array, Array, Array]:
        """Points, the density there and its standard error. Far-apart clusters are each smoothed at their own scale."""
        pieces = [_smooth(part, len(self._sorted), self.support) for part in _clusters(self._sorted)]
        x, y, error = (np.concatenate(column) for column in zip(*pieces, strict=True))
        if len(pieces) == 1:
            return x, y, error
        x = np.unique(x)
        y, error = (
            np.sum([np.interp(x, part[0], part[i], left=0, right=0) for part in pieces], axis=0) for i in (1, 2)
        )
        return x, y, error

    def hdi(self, mass: float) -> list[Interval]:
        if self._enumerable and not self.one_part:
            return self._table.hdi(mass)
        draws = self._sorted
        parts = self._separate_peaks(mass) if draws[0] < draws[-1] and not self.one_part else []
        if len(parts) > 1:
            return parts
        inside = min(math.ceil(mass * len(draws)), len(draws))
        first = int(np.argmin(draws[inside - 1 :] - draws[: len(draws) - inside + 1]))
        return [(float(draws[first]), float(draws[first + inside - 1]))]

    def _separate_peaks(self, mass: float) -> list[Interval]:
        """The estimate's highest region, with parts joined unless the dip between them is well beyond noise."""
        x, y, error = self._estimate
        if len(x) == _BINS + 2 and not _may_dip(y, error):  # smoothed in one piece
            return []
        shares = np.diff(self.cdf(x[:-1] + np.diff(x) / 2), prepend=0.0, append=1.0)
        with np.errstate(divide="ignore"):
            found = regions.runs(regions.highest_first(np.log(y), shares, mass))
        parts: list[tuple[int, int]] = []
        for first, last in found:
            if parts:
                start, stop = parts[-1]
                peak = min(start + y[start : stop + 1].argmax(), first + y[first : last + 1].argmax(), key=y.item)
                dip = stop + y[stop:first].argmin()
                # Draws from a chain are correlated, so the margin is wider than independent draws would need.
                if y[peak] - y[dip] < 5 * math.hypot(error[peak], error[dip]) or y[dip] > 0.7 * y[peak]:
                    first = parts.pop()[0]
            parts.append((first, last))
        ranks = (np.append(0, np.cumsum(shares)) * len(self._sorted)).round().astype(int)
        stretches = [self._sorted[ranks[first] : ranks[last + 1]] for first, last in parts]
        return [(float(draws[0]), float(draws[-1])) for draws in stretches if len(draws)]

    def curve(self, low: float, high: float) -> tuple[Array, Array]:
        if self._enumerable:
            return self._table.curve(low, high)
        if self.discrete:
            return super().curve(low, high)
        own = self._estimate[0]
        steps = [math.nextafter(own[0], -math.inf), own[-1], math.nextafter(own[-1], math.inf)]
        x = np.unique(np.concatenate([own[::2], steps, np.linspace(low, high, 40)]))
        x = x[(x >= low) & (x <= high)]
        return x, self.density(x)

    def draws(self, n: int, rng: np.random.Generator) -> Array:
        return rng.choice(self._sorted, n)

    def _moments(self) -> Moments:
        draws = self._sorted
        return (draws.mean(), draws.std(ddof=1)) if draws[0] < draws[-1] else (draws[0], 0.0)

    def _log_density(self, x: Array) -> Array:
        if self._enumerable:
            return self._table.log_density(x)
        return np.log(np.interp(x, *self._estimate[:2], left=0, right=0))

    def _cdf(self, x: Array) -> Array:
        return np.searchsorted(self._sorted, x, side="right") / len(self._sorted)

    def _sf(self, x: Array) -> Array:
        return 1 - self._cdf(x)

    def _quantile_anywhere(self, p: Array) -> Array:
        return self._quantile(np.clip(p, 0, 1))

    def _quantile(self, p: Array) -> Array:
        draws = self._sorted
        if self.discrete:
            return draws[np.maximum(np.ceil(p * len(draws) - 1e-9).astype(int) - 1, 0)]
        share, rank = np.modf(p * (len(draws) - 1))
        below = rank.astype(int)
        return draws[below] + share * (draws[np.minimum(below + 1, len(draws) - 1)] - draws[below])


def _may_dip(y: Array, error: Array) -> bool:
    """Whether anywhere the density is well below heights on both sides that are beyond noise."""
    sure = np.where(y >= 5 * error, y, 0.0)
    walls = np.minimum(np.maximum.accumulate(sure), np.maximum.accumulate(sure[::-1])[::-1])
    return bool((y < 0.7 * walls).any())


def _clusters(draws: Array, depth: int = 3) -> list[Array]:
    """Sorted draws, split wherever an empty stretch takes up much of the range between sizeable groups."""
    margin = max(len(draws) // 50, 20)
    if depth == 0 or len(draws) <= 2 * margin:
        return [draws]
    core = draws[margin - 1 : len(draws) - margin + 1]
    gaps = np.diff(core)
    widest = int(gaps.argmax())
    if gaps[widest] <= 0.3 * (core[-1] - core[0]):
        return [draws]
    return _clusters(draws[: margin + widest], depth - 1) + _clusters(draws[margin + widest :], depth - 1)


def _smooth(draws: Array, total: int, support: Interval) -> tuple[Array, Array, Array]:
    """A binned Gaussian kernel estimate from sorted draws, as a share of `total`, with its standard error."""
    width = _bandwidth(draws)
    left, right = draws[len(draws) // 40], draws[-1 - len(draws) // 40]
    reach = 2 * (right - left)
    low = max(max(draws[0], left - reach) - 4 * width, support[0])
    high = min(min(draws[-1], right + reach) + 4 * width, support[1])
    edges, step = np.linspace(low, high, _BINS + 1, retstep=True)
    counts = np.diff(np.append(np.searchsorted(draws, edges[:-1]), np.searchsorted(draws, high, side="right")))
    bins = min(max(width / step, 0.7), _BINS / 4)
    radius = math.ceil(4 * bins)
    kernel = np.exp(-0.5 * (np.arange(-radius, radius + 1) / bins) ** 2)
    kernel /= kernel.sum()
    smoothed = np.convolve(np.pad(counts, radius, mode="symmetric"), kernel, mode="valid")
    smoothed = np.pad(smoothed, 1, mode="edge")
    x = np.concatenate([[low], edges[:-1] + step / 2, [high]])
    return x, smoothed / (total * step), np.sqrt(smoothed * (kernel @ kernel)) / (total * step)


def _bandwidth(draws: Array) -> float:
    """Silverman's rule, with the spread taken from the narrowest quarter of the draws so that peaks stay sharp."""
    sample = draws[:: len(draws) // 4000 + 1]
    quarter = max(len(sample) // 4, 1)
    narrowest = (sample[quarter:] - sample[:-quarter]).min() / 0.637 if len(sample) > 40 else 0.0
    size = max(abs(draws[0]), abs(draws[-1]))  # divided out, since the squares of huge draws overflow
    spread = min(narrowest or math.inf, size * (sample / size).std()) if draws[0] < draws[-1] else 0.0
    if spread == 0:
        return 1e-3 * (abs(draws[0]) or 1.0)
    return max(1.1 * spread * len(draws) ** -0.2, _BINS * math.ulp(draws[-1]))
