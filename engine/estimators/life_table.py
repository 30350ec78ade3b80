"""Waits gathered by the time at which they ended or were last seen, and their mean under no model."""

import math
from typing import NamedTuple

import numpy as np

from engine.figures.marks import Values

_MOST_TIMES = 4096  # beyond that, times that are nearly equal are pooled
_FEWEST_AT_RISK = 20
_LATE = 0.05  # the share of events whose rate is taken to go on after the longest wait
_FEWEST_LATE = 10
_TAIL_DOUBT = 0.7  # the relative error of the area beyond it, however many events there are


class LifeTable(NamedTuple):
    """At each of `times`, which rise, so many `rows` left, of which `events` had ended."""

    times: Values
    rows: Values
    events: Values

    @classmethod
    def of(cls, events: Values, times: Values) -> "LifeTable":
        """`times` are above 0."""
        if len(times) <= _MOST_TIMES:
            places = np.unique(times, return_inverse=True)[1]
        else:
            logs = np.log(times / times.max())
            places = _MOST_TIMES - (np.sqrt(logs / (logs.min() or -1)) * _MOST_TIMES).astype(np.intp)
        rows, totals, ended = (np.bincount(places, weights).astype(float) for weights in (None, times, events))
        return cls(totals[rows > 0] / rows[rows > 0], rows[rows > 0], ended[rows > 0])

    @property
    def at_risk(self) -> Values:
        return self.rows[::-1].cumsum()[::-1]

    @property
    def lasting(self) -> Values:
        """The Kaplan–Meier share that lasts beyond each time."""
        return np.cumprod(1 - self.events / self.at_risk, dtype=np.float64)

    def mean(self) -> tuple[float, float]:
        """The area under the Kaplan–Meier curve, and its relative variance. It needs two events."""
        return self._while_followed()._area()

    def _while_followed(self) -> "LifeTable":
        """Where the longest waits are mostly not over, the curve's last steps are noise, and are left to its tail."""
        last = self.at_risk <= _FEWEST_AT_RISK
        if last.all() or 2 * self.events[last].sum() >= self.rows[last].sum() or not self.events[~last].any():
            return self
        rows = self.rows[~last]
        rows[-1] += self.rows[last].sum()
        return LifeTable(self.times[~last], rows, self.events[~last])

    def _area(self) -> tuple[float, float]:
        lasting = self.lasting
        at_risk = self.at_risk
        gaps = np.diff(self.times, prepend=0)
        most = max(_LATE * self.events.sum(), _FEWEST_LATE, self.events[self.events > 0][-1])
        late = self.events[::-1].cumsum()[::-1] <= most
        late_events = max(float(self.events[late].sum()), 1.0)
        tail = lasting[-1] * float(gaps[late] @ at_risk[late]) / late_events
        areas = np.append(gaps * np.append(1, lasting[:-1]), tail)
        mean = float(areas.sum())
        beyond = areas[::-1].cumsum()[::-1][1:] / mean
        variance = float(beyond**2 @ (self.events / at_risk / np.maximum(at_risk - self.events, 1)))
        return mean, max(variance + (tail / mean) ** 2 * (1 / late_events + _TAIL_DOUBT**2), math.ulp(1.0))
