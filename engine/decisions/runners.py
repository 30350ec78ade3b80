"""The beliefs about several quantities that are to be compared: independent ones, or ones that share some noise."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import lru_cache, partial

import numpy as np
from scipy import special

from engine.beliefs.arrays import Array, Interval, lazy
from engine.beliefs.belief import Belief, Moments
from engine.beliefs.combined import Difference, Lift, lift_of
from engine.beliefs.deferred import Deferred
from engine.beliefs.families import truncate
from engine.beliefs.multivariate import CorrelatedLift, MultivariateT
from engine.beliefs.sampled import Sampled
from engine.beliefs.scored import scored
from engine.decisions.evidence import log_odds_of_effect, log_odds_of_gap
from engine.decisions.race import Race, race, race_of_draws

_EVEN_DRAWS = 16_384
_SURE_OF_SIGN = 1e-6


class Runners(ABC):
    """`beliefs` are the exact ones about each quantity by itself. Runners are named by their places."""

    beliefs: Sequence[Belief]

    @property
    def quick(self) -> Sequence[Belief]:
        """The same beliefs, in the form that is quickest to summarise."""
        return self.beliefs

    def unshared_errors(self) -> Array:
        """For each runner, about the sd of the part of its uncertainty that the others do not share."""
        return np.array([np.ptp(belief.eti(0.6827)) / 2 for belief in self.quick])

    @abstractmethod
    def difference(self, place: int, other: int) -> Belief: ...

    @abstractmethod
    def lift(self, place: int, baseline: int) -> Belief: ...

    @abstractmethod
    def race(self, baseline: int, higher_is_better: bool) -> Race: ...

    @abstractmethod
    def log_odds_apart(self, place: int, other: int, scale: float) -> float:
        """That the two really differ, where `scale` is the size of a typical real difference."""

    @abstractmethod
    def chance_above(self, place: int, other: int) -> float: ...

    @abstractmethod
    def draws(self, count: int, rng: np.random.Generator) -> Sequence[Array]:
        """For each runner. Draw i of each belongs together."""


class IndependentRunners(Runners):
    def __init__(self, beliefs: Sequence[Belief]) -> None:
        self.beliefs = beliefs
        self._tables = [scored(belief) for belief in beliefs]

    @property
    def quick(self) -> Sequence[Belief]:
        return self._tables

    def difference(self, place: int, other: int) -> Belief:
        return Difference(self._tables[place], self._tables[other])

    def lift(self, place: int, baseline: int) -> Belief:
        return Lift(self._tables[place], self._tables[baseline])

    def race(self, baseline: int, higher_is_better: bool) -> Race:
        return race(self._tables, baseline, higher_is_better)

    def log_odds_apart(self, place: int, other: int, scale: float) -> float:
        return log_odds_of_gap(self._tables[place], self._tables[other], scale)

    def chance_above(self, place: int, other: int) -> float:
        return float(race([self._tables[place], self._tables[other]], 1, True).p_beats[0])

    def draws(self, count: int, rng: np.random.Generator) -> Sequence[Array]:
        return [belief.draws(count, rng) for belief in self.beliefs]


class CorrelatedRunners(Runners):
    """Jointly Student's t. Races of three or more, and lifts from a baseline near 0, come from evenly spread draws."""

    def __init__(self, joint: MultivariateT, beliefs: Sequence[Belief], support: Interval) -> None:
        self._support = support
        self.joint = joint
        self.beliefs = beliefs

    def unshared_errors(self) -> Array:
        return self.joint.unshared_errors()

    def difference(self, place: int, other: int) -> Belief:
        """Cut to what is possible, where that matters: two rates differ by at most 100 points."""
        difference = self.joint.difference(place, other)
        reach = self._support[1] - self._support[0]
        return truncate(difference, -reach, reach) if difference.between(-reach, reach) < 0.999 else difference

    def lift(self, place: int, baseline: int) -> Belief:
        return Deferred(partial(self._lift, place, baseline))

    def _lift(self, place: int, baseline: int) -> Belief:
        support = (-1.0 if self.beliefs[baseline].support[0] >= 0 else -math.inf, math.inf)
        below = self.joint.margin(baseline).cdf(0.0)
        if min(below, 1 - below) < _SURE_OF_SIGN:
            return CorrelatedLift(self.joint.among([place, baseline]), support)
        with np.errstate(all="ignore"):
            return _WithoutMoments(lift_of(*self._even_draws([place, baseline])), support=support)

    def race(self, baseline: int, higher_is_better: bool) -> Race:
        places = range(len(self.beliefs))
        pairs = [(place, baseline) if higher_is_better else (baseline, place) for place in places]
        p_beats = np.array([0.5 if first == second else self.chance_above(first, second) for first, second in pairs])
        if len(places) == 2:
            ahead = self.difference(0, 1) if higher_is_better else self.difference(1, 0)
            gaps, weights = ahead.nodes
            p_best = np.array([ahead.sf(0.0), ahead.cdf(0.0)])
            loss = np.maximum([-gaps, gaps], 0) @ weights
        else:
            p_best, loss, _ = race_of_draws(self._all_draws, baseline, higher_is_better)
        return Race(p_best, loss + (np.inf if self.joint.freedom <= 1 else 0), p_beats)

    def log_odds_apart(self, place: int, other: int, scale: float) -> float:
        return log_odds_of_effect(self.difference(place, other), scale)

    def chance_above(self, place: int, other: int) -> float:
        return self.difference(place, other).sf(0.0)

    def draws(self, count: int, rng: np.random.Generator) -> Sequence[Array]:
        freedom = self.joint.freedom
        standard = rng.standard_normal((len(self.beliefs), count)) / np.sqrt(rng.chisquare(freedom, count) / freedom)
        return list(self._placed(list(range(len(self.beliefs))), standard))

    @lazy
    def _all_draws(self) -> Array:
        """Drawn in order of level, so that the order of the runners does not change them."""
        order = np.argsort(self.joint.levels)
        return self._even_draws(order.tolist())[np.argsort(order)]

    def _even_draws(self, places: list[int]) -> Array:
        return self._placed(places, _even_t(len(places), self.joint.freedom))

    def _placed(self, places: list[int], standard: Array) -> Array:
        levels, scatter, _ = self.joint.among(places)
        values = levels[:, None] + np.linalg.cholesky(scatter) @ standard
        low, high = np.array([self.beliefs[place].support for place in places]).T
        return np.asarray(np.clip(values, low[:, None], high[:, None]))


class _WithoutMoments(Sampled):
    """Of a ratio whose divisor may be 0."""

    def _moments(self) -> Moments:
        return None, None


@lru_cache(maxsize=4)
def _even_normal(count: int) -> Array:
    """Rows of standard normal values that pair evenly with each other: a Kronecker sequence, and its mirror image."""
    primes = [number for number in range(2, 400) if all(number % factor for factor in range(2, number))]
    half = special.ndtri(np.sqrt(primes[:count])[:, None] * (np.arange(_EVEN_DRAWS // 2) + 0.5) % 1)
    return np.hstack([half, -half])


@lru_cache(maxsize=4)
def _even_t(count: int, freedom: float) -> Array:
    normal = _even_normal(count + 1)
    scores = np.linspace(-5, 5, 101)
    stretches = np.sqrt(freedom / special.chdtri(freedom, special.ndtr(scores)))
    return np.asarray(normal[1:] * np.interp(normal[0], scores, stretches))
