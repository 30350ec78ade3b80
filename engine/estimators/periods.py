"""Time cut into periods, within each of which a hazard is taken to be steady."""

from typing import NamedTuple

import numpy as np

from engine.figures.marks import Values

_BY_EVENTS = 0.7  # cuts are spaced by the events between them for this much, and by the clock for the rest
_FEWEST_EVENTS = 3  # neighbours that both have fewer are joined


def _resolutions(moments: Values) -> Values:
    """How long before each of the distinct times a row that is recorded there may have ended."""
    gaps = np.diff(moments, prepend=0)
    return np.minimum(gaps, np.median(gaps))


def unrounded(times: Values, events: Values) -> Values:
    """Rows that end at one recorded time are moved to their expected time within the step before it.

    A steady hazard fitted to that step then loses exactly the share that the Kaplan–Meier curve does.
    """
    moments, places, counts = np.unique(times, return_inverse=True, return_counts=True)
    ended = np.bincount(places, events)
    at_risk = counts[::-1].cumsum()[::-1]
    lost = np.clip(ended, 0.25, at_risk - 0.5) / at_risk
    through = -1 / np.log1p(-lost) - (1 - lost) / lost
    early = np.where(ended > 1, (1 - through) * _resolutions(moments), 0)
    return times - events * early[places]


class HazardPeriods(NamedTuple):
    """Period k runs from above `starts[k]` up to the next start, and the last has no end."""

    starts: Values

    @classmethod
    def of(cls, times: Values, events: Values, weights: Values, count: int) -> "HazardPeriods":
        """About `count` periods. A rush of events or a lull gets one of its own. `weights` count for the events."""
        moments, places = np.unique(times, return_inverse=True)
        cuts = np.column_stack([moments - _resolutions(moments), moments]).ravel()
        ended = np.column_stack([np.zeros(len(moments)), np.bincount(places, events * weights)]).ravel()
        clock = np.minimum(cuts / np.quantile(times, 0.98), 1)
        position = count * (_BY_EVENTS * ended.cumsum() / ended.sum() + (1 - _BY_EVENTS) * clock)
        even = np.searchsorted(position, np.arange(1, count) - 1e-9)
        leaps = np.flatnonzero(np.diff(position) > 0.7)
        chosen = np.unique(cuts[np.concatenate([even, leaps, leaps + 1])])
        chosen = chosen[(np.diff(chosen, prepend=0) > 1e-9 * chosen) & (chosen < moments[-1])]
        fine = cls(np.append(0, chosen))
        few = np.bincount(fine.holding(times), events, len(fine.starts)) < _FEWEST_EVENTS
        return cls(fine.starts[np.append(True, ~(few[1:] & few[:-1]))])

    @property
    def widths(self) -> Values:
        return np.diff(self.starts, append=np.inf)

    def holding(self, times: Values) -> np.ndarray:
        return np.searchsorted(self.starts, times) - 1

    def overlaps(self, times: Values) -> Values:
        """How much of each period has passed by each time, as (period, time)."""
        return np.clip(times - self.starts[:, None], 0, self.widths[:, None])

    def tally(self, times: Values, codes: np.ndarray, values: Values) -> np.ndarray:
        """The sum of `values` over the rows of each code that leave in each period, as (code, period)."""
        shape = (int(codes.max()) + 1, len(self.starts))
        return np.bincount(codes * shape[1] + self.holding(times), values, shape[0] * shape[1]).reshape(shape)

    def exposure(self, times: Values, codes: np.ndarray, weights: Values) -> Values:
        """The weighted time that the rows of each code spend in each period, as (code, period)."""
        spent = self.tally(times, codes, weights * (times - self.starts[self.holding(times)]))
        later = self.tally(times, codes, weights)[:, :0:-1].cumsum(axis=1)[:, ::-1]
        spent[:, :-1] += later * self.widths[:-1]
        return spent


def progress(ended: np.ndarray) -> Values:
    """From the events in each period: how far through them its middle is, from −1 to 1."""
    return (2 * ended.cumsum() - ended) / ended.sum() - 1
