"""What further observations are expected to bring, before they are made (preposterior analysis).

Each size is tried on a fixed, evenly spread set of futures. In each future the beliefs are updated on a grid and
stand for themselves by evenly spread values, so nothing is random and the curves do not flicker.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special

from engine.beliefs.arrays import Array, Interval
from engine.beliefs.belief import Belief
from engine.beliefs.scored import scored
from engine.beliefs.whole import binomial_log_mass, poisson_log_mass
from engine.decisions.payoffs import Payoff

FURTHEST = 10_000  # times the observations that a belief is worth; beyond that the grid is too coarse
VALUES = 400  # that stand for a belief in each future
_FUTURES, _SIZES = 400, 14


@dataclass(frozen=True)
class ObservableRate:
    """A rate that can be observed further. Overdispersed rows are each worth 1 / `design_effect` of a plain one."""

    belief: Belief
    of_trials: bool  # successes in trials, or else events in exposure
    design_effect: float = 1.0

    @property
    def whole(self) -> bool:
        """Whether observations come one at a time."""
        return self.of_trials

    @property
    def weight(self) -> float:
        """Roughly how many observations the belief is worth."""
        belief = self.belief
        middle = belief.mean or belief.median
        spread = belief.sd or float(np.ptp(belief.eti(0.6827))) / 2
        return self.design_effect * self._variance(middle) / spread / spread

    def _variance(self, value: float) -> float:
        """Of one observation."""
        return value * (1 - value * self.of_trials)

    def futures(self, size: float, values: Array) -> tuple[Array, Array]:
        """The log chance of each result with each value, and how many neighbouring results each stands for."""
        rates = np.clip(values, 1e-300, 1 - 1e-16 if self.of_trials else None)
        means = size * rates[:: len(rates) // 200]
        reach = 6 * np.sqrt(means * (1 - means / size * self.of_trials)) + 6
        counts = np.unique(np.clip(_covering(means, reach).round(), 0, size if self.of_trials else None))
        if self.of_trials:
            return binomial_log_mass(counts[:, None], size, rates), np.gradient(counts)
        return poisson_log_mass(counts[:, None], size * rates), np.gradient(counts)


@dataclass(frozen=True)
class MeasuredSource(ObservableRate):
    """A mean that can be measured further. The average of the new values is taken to be normal, with a known sd."""

    sd: float = 1.0

    @property
    def whole(self) -> bool:
        return True

    def _variance(self, value: float) -> float:
        return self.sd * self.sd

    def futures(self, size: float, values: Array) -> tuple[Array, Array]:
        error = self.sd / math.sqrt(size)
        means = values[:: len(values) // 200]
        averages = np.unique(_covering(means, np.full(len(means), 5 * error)))
        return -0.5 * ((averages[:, None] - values) / error) ** 2, np.gradient(averages)


def _covering(means: Array, reach: Array) -> Array:
    """The means, with evenly spaced results around the likelier of them."""
    bulk = slice(len(means) // 5, -len(means) // 5)
    return np.append(means, np.linspace((means - reach)[bulk].min(), (means + reach)[bulk].max(), 200))


class Preposterior(NamedTuple):
    """For each number of further observations of every source. The first is 0."""

    sizes: Array
    width: Array
    p_decided: Array | None
    gain: Array | None  # the expected value of sample information


# These take an array by future and value for each source, or for each quantity.
Quantities = Callable[[Sequence[Array]], Mapping[str, Array]]
Settled = Callable[[Sequence[Array]], Array]


class Plan(NamedTuple):
    """`watched` is the quantity whose interval is to narrow. `settled` marks the futures that reach a decision."""

    sources: Sequence[ObservableRate]
    quantities: Quantities
    watched: str
    settled: Settled | None = None


def sure_about(region: Interval, level: float, rates: Sequence[Array]) -> Array:
    """In which futures one rate is inside the region, or outside it, with a chance of `level`."""
    inside = ((rates[0] > region[0]) & (rates[0] < region[1])).mean(axis=1)
    return np.asarray(np.maximum(inside, 1 - inside) >= level, dtype=float)


def outlook(plan: Plan, payoffs: Sequence[Payoff], furthest: float, interval: float) -> Preposterior:
    """Given payoffs, a decision is reached when one action is best with a chance of `interval`."""
    sizes = furthest * np.linspace(0, 1, _SIZES + 1) ** 2
    sizes = np.unique(sizes.round()) if plan.sources[0].whole else sizes
    grids = [_Grid(source, furthest, place) for place, source in enumerate(plan.sources)]
    widths, decided, gains = [], [], []
    for size in sizes:
        rates = [grid.after(size) for grid in grids]
        values = plan.quantities(rates)
        ends = np.quantile(values[plan.watched], [(1 - interval) / 2, (1 + interval) / 2], axis=1, method="hazen")
        widths.append(np.diff(ends, axis=0).mean())
        if payoffs:
            amounts = np.array([np.broadcast_to(payoff.at(values), rates[0].shape) for payoff in payoffs])
            expected = amounts.mean(axis=2)
            gains.append(max(expected.max(axis=0).mean() - expected.mean(axis=1).max(), 0.0))
            decided.append(((amounts == amounts.max(axis=0)).mean(axis=2).max(axis=0) >= interval).mean())
        elif plan.settled is not None:
            decided.append(plan.settled(rates).mean())
    return Preposterior(
        sizes, np.array(widths), np.array(decided) if decided else None, np.array(gains) if gains else None
    )


def _spread(count: int, place: int) -> Array:
    """The midpoints of `count` equal shares, in an order that pairs evenly with that of any other `place`."""
    primes = [number for number in range(2, 400) if all(number % factor for factor in range(2, number))]
    turns = np.arange(count) * math.sqrt(primes[place - 1]) % 1 if place else np.arange(count)
    return (turns.argsort().argsort() + 0.5) / count


class _Grid:
    def __init__(self, source: ObservableRate, furthest: float, place: int) -> None:
        cells = int(np.clip(40 * math.sqrt(furthest / source.weight), 200, 4000))
        scores, table = np.linspace(-6, 6, cells + 1), scored(source.belief).table
        self._source, self._edges = source, table.value(scores)
        self._values = table.value((scores[1:] + scores[:-1]) / 2)
        self._weights = np.diff(special.ndtr(scores))
        self._futures, self._levels = _spread(_FUTURES, place), _spread(VALUES, place)

    def after(self, size: float) -> Array:
        """Values of the rate, by future, once `size` more observations are in."""
        size /= self._source.design_effect
        size = round(size) if self._source.of_trials else size
        joint, gaps = self._joint(size) if size else (self._weights[None], np.ones(1))
        chances = np.cumsum(joint.sum(axis=1) * gaps)
        seen, which = np.unique(np.searchsorted(chances, self._futures * chances[-1]), return_inverse=True)
        below = np.pad(np.cumsum(joint[seen], axis=1), ((0, 0), (1, 0)))
        return np.array([np.interp(self._levels * row[-1], row, self._edges) for row in below])[which]

    def _joint(self, size: float) -> tuple[Array, Array]:
        logs, gaps = self._source.futures(size, self._values)
        return np.exp(logs) * self._weights, gaps
