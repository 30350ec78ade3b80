"""A belief known only by its log density up to a constant, normalised by quadrature."""

import copy
import math
from dataclasses import replace

import numpy as np
from scipy import special

from engine.beliefs.arrays import Array, Function, Interval, lazy, log_sum_exp
from engine.beliefs.belief import Belief, Moments
from engine.beliefs.coordinate import coordinate_for, usable
from engine.beliefs.panels import FULL, fit_panels

_LEAST_DECAY = 1e-7  # a tail that falls more slowly than this, in the stretched coordinate, has no finite area
_LANDMARK_LEVELS = special.ndtr(np.linspace(-4.8, 4.8, 17))


class NoAreaError(ArithmeticError):
    """The density's area is zero or infinite."""

    def __init__(self, infinite: bool) -> None:
        super().__init__("infinite area" if infinite else "zero area")
        self.infinite = infinite


class Grid(Belief):
    """`hints` are points near which the density may have a peak or a jump. `log_area` is the constant divided out.

    Beyond the reach of floats each tail continues as a power law. Its exponent tells whether the area, the mean and
    the sd exist, unless the `moments` are given. `tolerance` is the error of a panel as a share of the whole area.
    The density is tabulated down to e^−`depth` of its peak, and below that is worked out anew each time.
    """

    def __init__(
        self,
        log_density: Function,
        support: Interval,
        hints: Array,
        *,
        tolerance: float = 1e-10,
        depth: float = FULL,
        moments: Moments | None = None,
    ) -> None:
        self._unscaled = log_density
        self._support = support
        self._known_moments = moments
        hints = usable(hints, support)
        with np.errstate(all="ignore"):
            self._coordinate = coordinate_for(log_density, support, hints)
            self._integrate(np.append(self._coordinate.forward(hints), self._coordinate.ladder()), tolerance, depth)

    def _stretched(self, u: Array) -> Array:
        """The log density of the coordinate, up to the same constant."""
        return self._unscaled(self._coordinate.back(u)) + self._coordinate.log_stretch(u)

    def _integrate(self, hints: Array, tolerance: float, depth: float) -> None:
        panels, peak = fit_panels(self._stretched, self._coordinate.reach(), hints, tolerance, depth)
        if peak == -math.inf:
            raise NoAreaError(infinite=False)
        edges = panels.edges
        self._u, log_masses = panels.rule(edges[:-1], edges[1:], np.arange(len(edges) - 1))
        log_tails, self._decays = self._tails(edges[[0, -1]], peak)
        log_total = float(log_sum_exp(np.append(log_masses, log_tails)))
        self.log_area = peak + log_total
        self._log_masses, self._log_tails = log_masses - log_total, log_tails - log_total
        coefficients = panels.coefficients.copy()
        coefficients[0] -= log_total
        self._panels = replace(panels, coefficients=coefficients)
        self._areas, self._ends = np.exp(self._log_masses).sum(axis=1), np.exp(self._log_tails)
        self._below = np.cumsum(np.append(self._ends[0], self._areas))
        self._above = np.cumsum(np.append(self._ends[1], self._areas[::-1]))[::-1]

    def _tails(self, ends: Array, peak: float) -> tuple[Array, Array]:
        """The log area beyond each end, and how fast the log density falls there."""
        step = min(1.0, (ends[1] - ends[0]) / 4)
        x = self._coordinate.back(np.array([ends[0], ends[1], ends[0] + step, ends[1] - step]))
        u = self._coordinate.forward(x)
        heights = self._unscaled(x) + self._coordinate.log_stretch(u) - peak
        decays = (heights[2:] - heights[:2]) / np.abs(u[2:] - u[:2])
        vanished = ~(heights[:2] > -1e5)
        if (~vanished & ~(decays > _LEAST_DECAY)).any():
            raise NoAreaError(infinite=True)
        return np.where(vanished, -np.inf, heights[:2] - np.log(decays)), np.where(vanished, 1e5, decays)

    @property
    def support(self) -> Interval:
        return self._support

    @property
    def unimodal(self) -> bool:
        """Whether the density at the nodes rises and then falls, with no level stretch and no pole."""
        weighty = self._log_masses.ravel() > -40
        u = self._u.ravel()[weighty]
        rises = np.diff(self._panels.at(u, self._panels.locate(u)) - self._coordinate.log_stretch(u))
        level = np.exp(self._log_masses.ravel()[weighty][1:][np.abs(rises) < 1e-5]).sum()
        signs = np.sign(rises[np.abs(rises) >= 1e-5])
        return bool(level < 0.02 and self._ends.sum() < 1e-9 and (np.diff(signs) <= 0).all())

    @lazy
    def has_pole(self) -> bool:
        return bool((np.isfinite(self._support) & (self._decays < 1 - 1e-3)).any())

    @lazy
    def landmarks(self) -> Array:
        weighty = self._areas > 1e-5
        edges = np.union1d(self._panels.edges[:-1][weighty], self._panels.edges[1:][weighty])
        points = np.append(self._coordinate.back(edges[:: len(edges) // 24 + 1]), self.quantile(_LANDMARK_LEVELS))
        return np.unique(np.clip(points, -1e300, 1e300))

    @lazy
    def nodes(self) -> tuple[Array, Array]:
        u = np.concatenate([self._panels.edges[:1], self._u.ravel(), self._panels.edges[-1:]])
        weights = np.concatenate([self._ends[:1], np.exp(self._log_masses).ravel(), self._ends[1:]])
        return self._coordinate.back(u[weights > 1e-18]), weights[weights > 1e-18]

    @lazy
    def rough(self) -> "Grid":
        """This belief with a rough density where it is below its depth, which is cheap everywhere."""
        twin = copy.copy(self)
        twin._panels = replace(self._panels, resolved=np.ones_like(self._panels.resolved))
        return twin

    @lazy
    def rough_below(self) -> float:
        """The highest log density in the stretches where `rough` is rough."""
        edges = self._panels.edges
        unresolved = ~self._panels.resolved
        u = np.concatenate([edges[:-1][unresolved], edges[1:][unresolved], self._u[unresolved].ravel()])
        with np.errstate(all="ignore"):
            return float(self.rough.log_density(self._coordinate.back(u)).max(initial=-np.inf))

    def draws(self, n: int, rng: np.random.Generator) -> Array:
        scores = np.linspace(-7, 7, 2001)
        if n <= len(scores):
            return super().draws(n, rng)
        return np.interp(rng.standard_normal(n), scores, self.quantile(special.ndtr(scores)))

    def _moments(self) -> Moments:
        if self._known_moments is not None:
            return self._known_moments
        mean = self._moment(self._coordinate.center, 1)
        if mean is None:
            return None, None
        mean += self._coordinate.center
        variance = self._moment(mean, 2)
        return mean, None if variance is None else math.sqrt(variance)

    def _moment(self, about: float, power: int) -> float | None:
        growth = power * np.isinf(self._support)
        if (self._decays - growth <= _LEAST_DECAY).any():
            return None
        offsets = self._coordinate.back(np.append(self._u, self._panels.edges[[0, -1]])) - about
        log_masses = np.append(self._log_masses, self._log_tails - np.log1p(-growth / self._decays))
        return float(np.sign(offsets) ** power @ np.exp(log_masses + power * np.log(np.abs(offsets))))

    def _log_density(self, x: Array) -> Array:
        u = self._coordinate.forward(x)
        panels = self._panels
        inside = np.clip(u, panels.edges[0], panels.edges[-1])
        panel = panels.locate(inside)
        result = panels.at(inside, panel) - self._coordinate.log_stretch(inside)
        for side, beyond in enumerate((u < inside, u > inside)):
            if beyond.any():
                fall = self._decays[side] + (1 if math.isinf(self._support[side]) else -1)
                result[beyond] -= fall * np.abs(u - inside)[beyond] if abs(fall) > 1e-3 else 0.0
        direct = ~panels.resolved[panel]
        if direct.any():
            result[direct] = np.fmax(self._unscaled(x[direct]) - self.log_area, -np.inf)
        return result

    def _cdf(self, x: Array) -> Array:
        u, inside, panel = self._place(x)
        within = self._below[panel] + self._panels.area(self._panels.edges[panel], inside, panel)
        return np.where(u < inside, self._beyond(0, inside - u), within + (self._ends[1] - self._beyond(1, u - inside)))

    def _sf(self, x: Array) -> Array:
        u, inside, panel = self._place(x)
        within = self._above[panel + 1] + self._panels.area(inside, self._panels.edges[panel + 1], panel)
        return np.where(u > inside, self._beyond(1, u - inside), within + (self._ends[0] - self._beyond(0, inside - u)))

    def _place(self, x: Array) -> tuple[Array, Array, np.ndarray]:
        u = self._coordinate.forward(x)
        inside = np.clip(u, self._panels.edges[0], self._panels.edges[-1])
        return u, inside, self._panels.locate(inside)

    def _beyond(self, side: int, distance: Array) -> Array:
        return self._ends[side] * np.exp(-self._decays[side] * np.maximum(distance, 0))

    def _quantile(self, p: Array) -> Array:
        edges = self._panels.edges
        u = self._solve(np.clip(p, self._below[0], self._below[-1]))
        u = np.where(p < self._ends[0], edges[0] + np.log(p / self._ends[0]) / self._decays[0], u)
        u = np.where(1 - p < self._ends[1], edges[-1] - np.log((1 - p) / self._ends[1]) / self._decays[1], u)
        return self._coordinate.back(u)

    def _solve(self, p: Array) -> Array:
        """Newton's method within the panel that holds each p, started from the running sum over the Gauss nodes."""
        panels = self._panels
        masses = np.exp(self._log_masses).ravel()
        panel = np.searchsorted(self._below[1:-1], p)
        left, right = panels.edges[panel], panels.edges[panel + 1]
        u = np.clip(np.interp(p, self._ends[0] + np.cumsum(masses) - masses / 2, self._u.ravel()), left, right)
        for _ in range(12):
            excess = self._below[panel] + panels.area(left, u, panel) - p
            step = excess / np.maximum(np.exp(panels.at(u, panel)), 1e-300)
            u = np.clip(u - np.clip(step, (left - right) / 4, (right - left) / 4), left, right)
            if (np.abs(excess) <= 1e-7 * np.minimum(p, 1 - p) + 1e-15).all():
                break
        return u
