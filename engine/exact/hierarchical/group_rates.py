"""The beliefs about the rates of many groups, and each group's chance of being among the highest."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

from engine.beliefs.arrays import Array, Interval, lazy
from engine.beliefs.belief import Belief, Moments
from engine.beliefs.mixture import Blend
from engine.exact.conjugate.components import BETAS, RateComponents
from engine.exact.conjugate.mixtures import Mixtures
from engine.exact.hierarchical.pooling import RatePopulation

Groups = NDArray[np.intp]

_BLOCK = 1024  # groups that are worked out together
_MOST_DRAWS, _FEWEST_DRAWS, _DRAWS_BUDGET, _DRAWS_AT_ONCE = 10_000, 400, 3_000_000, 500_000


class GroupRates(ABC):
    count: int

    @abstractmethod
    def belief(self, group: int) -> Belief: ...

    @abstractmethod
    def quantiles(self, p: float) -> Array: ...

    @abstractmethod
    def cdf(self, x: float) -> Array: ...

    @abstractmethod
    def draws(self, groups: Groups, count: int, rng: np.random.Generator) -> Array:
        """Joint draws, one row for each."""

    def top_chances(self, top: int, lowest: bool, rng: np.random.Generator) -> Array:
        """By simulation, among the groups that have any real chance."""
        if top >= self.count:
            return np.ones(self.count)
        sign, groups = 1 if lowest else -1, self._contenders(top, lowest, rng)
        total = min(max(_DRAWS_BUDGET // len(groups), _FEWEST_DRAWS), _MOST_DRAWS)
        batches = math.ceil(total * len(groups) / _DRAWS_AT_ONCE)
        wins = np.zeros(self.count)
        for _ in range(batches):
            draws = sign * self.draws(groups, math.ceil(total / batches), rng)
            bar = np.partition(draws, top - 1, axis=1)[:, top - 1, None]
            ahead, level = draws < bar, draws == bar  # rates too small for floats tie, and share the last places
            wins[groups] += ahead.sum(axis=0) + ((top - ahead.sum(axis=1)) / level.sum(axis=1)) @ level
        return wins * top / wins.sum()

    def _contenders(self, top: int, lowest: bool, rng: np.random.Generator) -> Groups:
        """Leaves out the groups that, all together, would seldom pass a bar well short of the top places."""
        everyone, place, sign = np.arange(self.count), 2 * top + 10, 1 if lowest else -1
        if self.count < max(300, 2 * place):
            return everyone
        bar = sign * max(np.partition(sign * self.draws(everyone, 1, rng)[0], place)[place] for _ in range(10))
        passing = self.cdf(bar) if lowest else 1 - self.cdf(bar)
        order = np.argsort(passing)
        return np.sort(order[min(int(np.searchsorted(np.cumsum(passing[order]), 0.05)), self.count - place) :])


class ListedRates(GroupRates):
    """Any beliefs, of which group g has the one at `places[g]`. They are independent unless `joint` holds draws."""

    def __init__(self, beliefs: Sequence[Belief], places: Groups, joint: Array | None = None) -> None:
        self._beliefs, self._places, self._joint, self.count = beliefs, places, joint, len(places)

    def belief(self, group: int) -> Belief:
        return self._beliefs[self._places[group]]

    def quantiles(self, p: float) -> Array:
        return np.array([belief.quantile(p) for belief in self._beliefs])[self._places]

    def cdf(self, x: float) -> Array:
        return np.array([belief.cdf(x) for belief in self._beliefs])[self._places]

    def draws(self, groups: Groups, count: int, rng: np.random.Generator) -> Array:
        if self._joint is not None:
            return self._joint[np.ix_(rng.integers(len(self._joint), size=count), groups)]
        draws, places = np.empty((count, len(groups))), self._places[groups]
        for place in np.unique(places):
            alike = places == place
            draws[:, alike] = self._beliefs[place].draws(count * int(alike.sum()), rng).reshape(count, -1)
        return draws


def distinct_rows(events: Array, sizes: Array) -> tuple[Array, Array, Groups]:
    """Each different pair once, and the place of every row among them."""
    pairs, places = np.unique(events + 1j * sizes, return_inverse=True)
    return pairs.real, pairs.imag, places


class ConjugateRates(GroupRates):
    """Groups from one population. Those with the same data share their work, which is done a block at a time."""

    def __init__(self, population: RatePopulation, events: Array, sizes: Array) -> None:
        self.population = population
        self.count = len(events)
        self._events, self._sizes, self._places = distinct_rows(events, sizes)
        self._blocks = range(math.ceil(len(self._events) / _BLOCK))
        self._known: dict[Hashable, Any] = {}

    def mixtures(self, places: slice) -> Mixtures:
        return self.population.rates(self._events[places], self._sizes[places])

    def _block(self, block: int) -> Mixtures:
        return self.mixtures(slice(block * _BLOCK, (block + 1) * _BLOCK))

    def _once(self, block: int, key: Hashable, work: Callable[[Mixtures], Any]) -> Any:
        if (block, key) not in self._known:
            if len(self._known) > 40 * len(self._blocks):
                self._known = {}
            self._known[block, key] = found = work(self._block(block))
            return found
        return self._known[block, key]

    def _block_quantiles(self, block: int, p: float) -> Array:
        return self._once(block, p, lambda rates: rates.quantile(np.full(len(rates.a), p)))

    def quantile_at(self, place: int, p: float) -> float:
        return float(self._block_quantiles(place // _BLOCK, p)[place % _BLOCK])

    def shortest_at(self, place: int, mass: float) -> Interval:
        low, high = self._once(place // _BLOCK, ("hdi", mass), lambda rates: rates.shortest(mass))
        return float(low[place % _BLOCK]), float(high[place % _BLOCK])

    def moments_at(self, place: int) -> Moments:
        means, variances = self._once(place // _BLOCK, "moments", lambda rates: rates.moments)
        return means[place % _BLOCK], math.sqrt(variances[place % _BLOCK])

    def belief(self, group: int) -> Belief:
        return _GroupBelief(self, int(self._places[group]))

    def quantiles(self, p: float) -> Array:
        return np.concatenate([self._block_quantiles(block, p) for block in self._blocks])[self._places]

    def cdf(self, x: float) -> Array:
        return np.concatenate([self._block(block).cdf(np.array([x])) for block in self._blocks])[self._places]

    def draws(self, groups: Groups, count: int, rng: np.random.Generator) -> Array:
        return self.draws_given(*self.population.draws(count, rng), groups, rng)

    def draws_given(self, a: Array, b: Array, groups: Groups, rng: np.random.Generator) -> Array:
        """One row for each draw of the population's parameters."""
        family, places = self.population.family, self._places[groups]
        return family.draws(*family.updated(a[:, None], b[:, None], self._events[places], self._sizes[places]), rng)


class _MixedRates(ConjugateRates):
    """Independent groups, whose prior is the mixture that `population` holds. Each group weighs its parts anew."""

    def mixtures(self, places: slice) -> Mixtures:
        rates = super().mixtures(places)
        family = rates.family
        logs = np.log(rates.weights) + family.log_area(rates.a, rates.b) - family.log_area(*self.population.parameters)
        # A Normal's kernel leaves out a constant that depends on its parameters. The others' do not.
        at = family.moments(rates.a, rates.b)[0][:, :1]
        logs += family.log_kernel(*self.population.parameters, at) - family.log_kernel(rates.a, rates.b, at)
        return Mixtures(family, rates.a, rates.b, special.softmax(logs, axis=1))

    def draws(self, groups: Groups, count: int, rng: np.random.Generator) -> Array:
        rates = self.mixtures(slice(None)).take(self._places[groups])
        parts = (rng.random((count, len(groups), 1)) > rates.weights.cumsum(axis=1)[:, :-1]).sum(axis=2)
        columns = np.arange(len(groups))
        return rates.family.draws(rates.a[columns, parts], rates.b[columns, parts], rng)


def separate_rates(family: RateComponents, prior: Belief, events: Array, sizes: Array) -> ConjugateRates | None:
    """Of groups that each have this prior. None unless it is of the family, or a mixture of such."""
    parts, weights = (prior.parts, prior.weights) if isinstance(prior, Blend) else ([prior], [1.0])
    parameters = [each for part in parts if (each := family.parameters(part))]
    if len(parameters) < len(parts):
        return None
    a, b = np.array(parameters).T
    population = RatePopulation.known(family, a, b, np.array(weights))
    return (ConjugateRates if len(parts) == 1 else _MixedRates)(population, events, sizes)


class _GroupBelief(Belief):
    """One group's mixture. The usual summaries come from its block, since reports ask for them of every group."""

    def __init__(self, rates: ConjugateRates, place: int) -> None:
        self._rates, self._place = rates, place

    @lazy
    def _own(self) -> Mixtures:
        return self._rates.mixtures(slice(self._place, self._place + 1))

    @property
    def support(self) -> Interval:
        return self._rates.population.family.support

    def quantile(self, p: Any) -> Any:
        usual = isinstance(p, float) and 0 < p < 1
        return self._rates.quantile_at(self._place, p) if usual else super().quantile(p)

    def eti(self, mass: float) -> Interval:
        return self.quantile((1 - mass) / 2), self.quantile((1 + mass) / 2)

    def hdi(self, mass: float) -> list[Interval]:
        mean, sd = self.mean or 0.0, self.sd or 0.0
        family = self._rates.population.family
        if family.standard is BETAS and max(family.matching(np.array(mean), np.array(sd**2))) < 1.001:
            return super().hdi(mass)  # flat, or highest at both ends
        return [self._rates.shortest_at(self._place, mass)]

    def draws(self, n: int, rng: np.random.Generator) -> Array:
        part = rng.choice(self._own.weights.size, n, p=self._own.weights.ravel())
        return self._own.family.draws(self._own.a[0, part], self._own.b[0, part], rng)

    def _moments(self) -> Moments:
        return self._rates.moments_at(self._place)

    def _log_density(self, x: Array) -> Array:
        return np.log(self._own.density(x))

    def _cdf(self, x: Array) -> Array:
        return self._own.cdf(x)

    def _sf(self, x: Array) -> Array:
        return 1 - self._own.cdf(x)

    def _quantile(self, p: Array) -> Array:
        return self._own.take(np.zeros(len(p), np.intp)).quantile(p)
