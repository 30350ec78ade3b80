"""How likely some waits are under each family. The unknown is the rate, and the nuisance is the log of the shape."""

import math
from abc import abstractmethod
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.polynomial import Chebyshev
from scipy import special

from engine.beliefs.arrays import Array, Interval, lazy, log_sum_exp
from engine.beliefs.distribution import Distribution
from engine.beliefs.families import Normal, truncate
from engine.beliefs.real import LOG_ROOT_TAU
from engine.estimators.life_table import LifeTable
from engine.exact.quadrature.nuisance import Branch
from engine.exact.shapes.families import LEAST_SHAPE
from engine.exact.waits.families import LOGNORMAL_WAIT, WEIBULL, WaitFamily, log_median, weibull_log_scale

_LOWEST = 0.125  # Weibull shape
_SHAPE_SD = 0.7  # of the prior on the log shape: 95% of it lies between 1/4 and 4
_WIDEST = 1.8  # lognormal sigma, at which the mean is already five times the median
_BANDS = np.linspace(0, 1, 7)[1:-1]  # the quantiles between which waits that are not over are pooled
_NEWTON_STEPS = 10


def positive_times(times: Array) -> Array:
    """A wait of 0 was too short to record, so it counts as half the shortest that was."""
    return times if times.min(initial=1) > 0 else np.maximum(times, times[times > 0].min(initial=times.max()) / 2)


class WaitFit(NamedTuple):
    """The likeliest rate and shape, and the log of the height there."""

    rate: float
    shape: float
    log: float


class WaitBranch(Branch):
    """`log_shape` is the prior on the nuisance. Times are kept as logs, less that of the longest."""

    family: WaitFamily
    log_shape: Distribution

    def __init__(self, table: LifeTable) -> None:
        self.table = table
        self.events = float(table.events.sum())
        self._longest = math.log(table.times[-1])
        self._logs = np.log(table.times) - self._longest
        self._ended = float(table.events @ self._logs)
        self._centre = self._ended / max(self.events, 1)
        self._squares = float(table.events @ (self._logs - self._centre) ** 2)
        scatter = math.sqrt(self._squares / self.events) if self.events > 1 else 1.0
        self._log_sharpest = math.ceil(math.log(np.clip(5 / max(scatter, 1e-9), 50, 1e5)))  # 1 / the sd of the logs

    def bounds(self, x: Array) -> tuple[Array, Array]:
        low, high = self.log_shape.support
        return np.full(len(x), low), np.full(len(x), high)

    @abstractmethod
    def _profile(self, u: Array) -> tuple[Array, Array]:
        """For each log shape, the highest log likelihood and the log rate there."""

    def _highest(self, within: Interval, log_prior: Callable[[Array], Array]) -> WaitFit:
        u = np.linspace(*within, 60)
        for _ in range(5):
            logs, log_rates = self._profile(u)
            logs = logs + log_prior(u)
            best = int(logs.argmax())
            shape = math.exp(u[best])
            u = np.linspace(u[max(best - 1, 0)], u[min(best + 1, len(u) - 1)], 21)
        return WaitFit(math.exp(min(log_rates[best], 700)), shape, float(logs[best]))

    @lazy
    def fit(self) -> WaitFit:
        """By maximum likelihood."""
        return self._highest(self.log_shape.support, np.zeros_like)

    @lazy
    def peak(self) -> WaitFit:
        """With the prior on the shape."""
        return self._highest(self.log_shape.support, self.log_shape.log_density)

    @property
    def gain(self) -> float:
        """In log likelihood, over a steady risk. It needs an event."""
        return self.fit.log - self.events * (math.log(self.events / (self.table.rows @ self.table.times)) - 1)


class WeibullBranch(WaitBranch):
    family = WEIBULL

    def __init__(self, table: LifeTable) -> None:
        super().__init__(table)
        self._log_shapes = math.log(_LOWEST), self._log_sharpest
        # The log of the sum of time^shape, as a function of the log shape.
        self._log_total = Chebyshev.interpolate(
            lambda u: log_sum_exp(np.exp(u)[:, None] * self._logs + np.log(table.rows)), 48, self._log_shapes
        )
        least = max(min(LEAST_SHAPE / max(self.events, 1), 0.5), _LOWEST)
        self.log_shape = truncate(Normal(0, _SHAPE_SD), round(math.log(least), 2), self._log_sharpest)

    def _log_rows(self, u: Array, log_risk: Array) -> Array:
        """`log_risk` is the log of the cumulative hazard at the longest time."""
        constant = self.events * self._longest
        return (
            self.events * (u + log_risk) + np.expm1(u) * self._ended - np.exp(self._log_total(u) + log_risk) - constant
        )

    def log_joint(self, x: Array, u: Array) -> Array:
        shape = np.exp(u)
        log_risk = shape * (self._longest - weibull_log_scale(x, shape))
        return self._log_rows(u, log_risk) + self.log_shape.log_density(u)

    def _profile(self, u: Array) -> tuple[Array, Array]:
        log_risk = math.log(max(self.events, 0.5)) - self._log_total(u)
        return self._log_rows(u, log_risk), log_risk * np.exp(-u) - self._longest - special.gammaln(1 + np.exp(-u))

    @lazy
    def fit(self) -> WaitFit:
        """Over more shapes than a few events' prior allows."""
        return self._highest(self._log_shapes, np.zeros_like)

    @property
    def widening(self) -> float:
        """How many times the variance of the log mean grows, at a shape of 1, for not knowing the shape."""
        step = 0.01
        logs, log_rates = self._profile(np.array([-step, 0, step]))
        slope = (log_rates[2] - log_rates[0]) / (2 * step)
        return float(1 + slope**2 * self.events / max((2 * logs[1] - logs[0] - logs[2]) / step**2, self.events, 1))


class LogNormalBranch(WaitBranch):
    family = LOGNORMAL_WAIT

    def __init__(self, table: LifeTable) -> None:
        super().__init__(table)
        self.log_shape = truncate(Normal(0, _SHAPE_SD), -self._log_sharpest, round(math.log(_WIDEST), 2))
        self._open, self._open_counts = _pooled(self._logs, table.rows - table.events, table.events)

    def _log_rows(self, u: Array, middle: Array) -> Array:
        """`middle` is the log of the median, less that of the longest time."""
        sigma = np.exp(u)
        squares = (self._squares + self.events * (self._centre - middle) ** 2) / sigma**2
        ended = -self.events * (u + LOG_ROOT_TAU + self._longest) - self._ended - squares / 2
        return ended + special.log_ndtr((middle[..., None] - self._open) / sigma[..., None]) @ self._open_counts

    def log_joint(self, x: Array, u: Array) -> Array:
        return self._log_rows(u, log_median(x, np.exp(u)) - self._longest) + self.log_shape.log_density(u)

    def _profile(self, u: Array) -> tuple[Array, Array]:
        """The score is convex, so Newton's method climbs to its root from the centre of the waits that are over."""
        sigma = np.exp(u)
        events = max(self.events, 0.5)
        middle = np.full(len(u), self._centre)
        for _ in range(_NEWTON_STEPS):
            scores = (self._open - middle[:, None]) / sigma[:, None]
            risks = math.sqrt(2 / math.pi) / special.erfcx(scores / math.sqrt(2))
            slope = events * (self._centre - middle) / sigma + risks @ self._open_counts
            middle += sigma * slope / (events + np.clip(risks * (risks - scores), 0, 1) @ self._open_counts)
        return self._log_rows(u, middle), -(middle + self._longest + sigma**2 / 2)


def _pooled(places: Array, counts: Array, events: Array) -> tuple[Array, Array]:
    """A few places and counts that stand for many: in each band, two with the same first three moments.

    Bands end at quantiles of the events too, since that is where the chance of lasting changes.
    """
    kept = counts > 0
    if np.count_nonzero(kept) <= 4 * len(_BANDS):
        return places[kept], counts[kept]
    edges = [np.searchsorted(each.cumsum(), _BANDS * each.sum()) for each in (counts, events)]
    bands = np.searchsorted(np.unique(edges), np.flatnonzero(kept))
    bands = np.unique(bands, return_inverse=True)[1]
    totals = np.bincount(bands, counts[kept])
    shares = counts[kept] / totals[bands]
    means = np.bincount(bands, shares * places[kept])
    offsets = places[kept] - means[bands]
    sds = np.sqrt(np.bincount(bands, shares * offsets**2))
    half_skews = np.bincount(bands, shares * offsets**3) / np.maximum(sds, 1e-9) ** 3 / 2
    reach = np.hypot(1, half_skews)
    sides = np.array([[-1], [1]])
    return (means + sds * (half_skews + sides * reach)).ravel(), (totals * (1 - sides * half_skews / reach) / 2).ravel()


BRANCHES: dict[WaitFamily, Callable[[LifeTable], WaitBranch]] = {
    WEIBULL: WeibullBranch,
    LOGNORMAL_WAIT: LogNormalBranch,
}
