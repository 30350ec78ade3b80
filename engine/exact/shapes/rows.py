"""How likely some measurements are, given their mean and sd: by a family, or by their first four moments alone."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from engine.beliefs.arrays import Array, Interval, lazy
from engine.estimators.moments import SampleMoments
from engine.exact.likelihoods import NormalStatistics
from engine.exact.shapes.families import LEAST_SHAPE, ShapeFamily, Sums, log_gamma_ratio

_NARROWEST = 30  # times less than the sd / mean that is seen
_MOST_LIMITS = 12  # detection limits that are told apart; more are pooled with their neighbours
_LEAST_WITH_MEAN = 1.2  # shape of the average: at 1, the belief about it would have no mean
_STEPS = np.linspace(-1, 1, 9)


class RowModel(ABC):
    """The mean lies on one `side` of an `origin`, if there is one. Relative spreads are taken from there."""

    origin: float
    side: float = 1.0

    @abstractmethod
    def log(self, mean: Array, sd: Array) -> Array: ...

    @property
    @abstractmethod
    def relative_spreads(self) -> Interval | None:
        """The range of sd / (the mean's distance from the origin) under the default prior. None with no origin."""

    @property
    def support(self) -> Interval:
        return (self.origin, math.inf) if self.side > 0 else (-math.inf, self.origin)

    def distance(self, mean: Array) -> Array:
        return self.side * (mean - self.origin)


@dataclass(frozen=True, eq=False)
class FamilyRows(RowModel):
    """`exact` are the values that were measured, and `rough` includes a stand-in for each of the others.

    Those are known only to lie below a limit, and `limits` pairs each limit with how many do.
    """

    family: ShapeFamily
    exact: Sums
    rough: Sums
    limits: tuple[tuple[float, int], ...] = ()

    @classmethod
    def of(cls, family: ShapeFamily, values: Array, below: Array | None = None) -> "FamilyRows":
        if below is None or not below.any():
            sums = _sums(family, values)
            return cls(family, sums, sums)
        hidden = below > 0
        limits, counts = np.unique(values[hidden], return_counts=True)
        parts = np.array_split(np.arange(len(limits)), min(len(limits), _MOST_LIMITS))
        pooled = tuple((float(np.average(limits[at], weights=counts[at])), int(counts[at].sum())) for at in parts)
        rough = np.where(hidden, values / 2, values) if family.least == 0 else values
        return cls(family, _sums(family, values[~hidden]), _sums(family, rough), pooled)

    @property
    def origin(self) -> float:  # type: ignore[override]
        return self.family.least

    def log(self, mean: Array, sd: Array) -> Array:
        logs = self.family.log_rows(self.exact, mean, sd)
        for limit, count in self.limits:
            logs = logs + count * self.family.log_cdf(limit, mean, sd)
        return logs

    @property
    def relative_spreads(self) -> Interval | None:
        if math.isinf(widest := self.family.widest(self.rough)):
            return None
        seen = math.sqrt(self.rough.logs.squares / self.rough.logs.count)
        return min(seen, 1.0) / _NARROWEST, widest

    @lazy
    @np.errstate(all="ignore")
    def best(self) -> tuple[float, float, float]:
        """The highest log likelihood, with the mean and the sd there, by a pattern search."""
        seen = self.rough.values
        unit = math.sqrt(seen.squares / seen.count) or abs(seen.mean) or 1.0
        mean = seen.mean
        sd = unit
        reach = 1.0
        for _ in range(60):
            shifts = reach * _STEPS[:, None]
            means = mean + shifts * sd if self.origin < 0 else mean * np.exp(shifts * min(sd / mean, 1))
            sds = sd * np.exp(reach * _STEPS) * (1 if self.origin < 0 else means / mean)
            logs = np.fmax(self.log(means, sds), -np.inf)
            row, column = np.unravel_index(logs.argmax(), logs.shape)
            mean = float(means[row, 0])
            sd = float(np.broadcast_to(sds, logs.shape)[row, column])
            if {int(row), int(column)}.isdisjoint((0, len(_STEPS) - 1)):
                reach /= 3
            if reach < 0.01 / math.sqrt(seen.count):
                break
        return float(logs.max()), mean, sd


def _sums(family: ShapeFamily, values: Array) -> Sums:
    logs = NormalStatistics.of(np.log(values)) if family.least == 0 else NormalStatistics()
    return Sums(NormalStatistics.of(values), logs)


@dataclass(frozen=True, eq=False)
class MomentRows(RowModel):
    """A quasi-likelihood that needs no family. The average is a shifted gamma (Pearson's type III) with about the
    skew of the values, and their relative variance is a scaled chi-squared whose freedom suits their kurtosis.
    """

    moments: SampleMoments

    @property
    def side(self) -> float:  # type: ignore[override]
        return 1.0 if self.moments.skew > -1e-9 else -1.0

    @lazy
    def average(self) -> float:
        """Its distance from the origin. A sample understates its skew, so that is taken to be a third more."""
        seen = self.moments
        short_side = seen.mean - seen.low if self.side > 0 else seen.high - seen.mean
        distance = max(short_side, 1.5 * seen.sd / max(abs(seen.skew), 0.075))
        never_negative = self.side > 0 and seen.low >= 0 and seen.mean > 0
        return min(distance, seen.mean) if never_negative else distance

    @property
    def origin(self) -> float:  # type: ignore[override]
        return self.moments.mean - self.side * self.average

    @property
    def _seen_scatter(self) -> float:
        return (self.moments.sd / self.average) ** 2

    @property
    def scatter(self) -> float:
        """The relative variance. The fewer values carry the total, the more a sample understates it."""
        return self._seen_scatter * (1 + 1 / self._carriers)

    @lazy
    def freedom(self) -> float:
        """From the variance of the log of `scatter`, by the delta method."""
        seen = self.moments
        variance = seen.kurtosis - 1 - 4 * abs(seen.skew) * math.sqrt(self._seen_scatter) + 4 * self._seen_scatter
        freedom = max(2 * (seen.size - 1) / max(variance, 2.0), min(seen.size - 1, 3.0))
        return min(freedom, self._carriers)  # a few values cannot show how far the next large one may lie

    @property
    def _carriers(self) -> float:
        """About how many values carry the total. It is the shape of the average's gamma."""
        return max(self.moments.size / self._seen_scatter, 1.0)

    def log(self, mean: Array, sd: Array) -> Array:
        distance = self.distance(mean)
        scatter = (sd / distance) ** 2
        ratio = self.average / distance
        # With one more in the gamma's shape, a flat prior gives the confidence interval, and not one that is too high.
        of_average = log_gamma_ratio(ratio, self.moments.size / scatter) + np.log(ratio)
        return of_average + log_gamma_ratio(self.scatter / scatter, np.array(self.freedom / 2))

    @property
    def relative_spreads(self) -> Interval:
        seen = math.sqrt(self.scatter)
        least_shape = min(max(self._carriers / 3, _LEAST_WITH_MEAN), LEAST_SHAPE - 1)
        widest = min(math.sqrt(self.moments.size / least_shape), 10 * seen)
        return min(seen, widest) / _NARROWEST, widest
