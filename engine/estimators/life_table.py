"""Waits gathered by the time at which they ended or were last seen, and their mean under no model."""

import math
from typing import NamedTuple

import numpy as np

from engine.figures.marks import Values

_MOST_TIMES = 4096  # beyond that, times that are nearly equal are pooled
_LATE = 0.2  # the share of events whose rate is taken to go on after the longest wait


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
        return np.cumprod(1 - self.events / self.at_risk)

    def mean(self) -> tuple[float, float]:
        """The area under the Kaplan–Meier curve, and its relative variance. It needs two events."""
        lasting = self.lasting
        at_risk = self.at_risk
        gaps = np.diff(self.times, prepend=0)
        late = self.events[::-1].cumsum()[::-1] <= max(_LATE * self.events.sum(), self.events[self.events > 0][-1])
        late_events = max(float(self.events[late].sum()), 1.0)
        tail = lasting[-1] * float(gaps[late] @ at_risk[late]) / late_events
        areas = np.append(gaps * np.append(1, lasting[:-1]), tail)
        mean = float(areas.sum())
        beyond = areas[::-1].cumsum()[::-1][1:] / mean
        variance = float(beyond**2 @ (self.events / at_risk / np.maximum(at_risk - self.events, 1)))
        return mean, max(variance + (tail / mean) ** 2 / late_events, math.ulp(1.0))
