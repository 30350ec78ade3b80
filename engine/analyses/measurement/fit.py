"""What follows from the belief about the mean: the sd, further values, and the share outside limits."""

import math
from abc import ABC, abstractmethod
from functools import lru_cache

import numpy as np

from engine.bases.one_parameter.base import Draws, Updated
from engine.beliefs.arrays import Interval, lazy
from engine.beliefs.belief import Belief
from engine.beliefs.deferred import Deferred
from engine.beliefs.sampled import Sampled
from engine.exact import measurement
from engine.exact.likelihoods import NormalStatistics
from engine.exact.measurement import Spread
from engine.exact.next_value import next_measurement, next_moments
from engine.exact.quadrature.nuisance import JointPosterior
from engine.exact.shapes.families import BELL
from engine.exact.shapes.likelihood import ShapedLikelihood, normal_joint
from engine.exact.shapes.populations import FamilyPopulation, Population, SeenPopulation
from engine.exact.shapes.rows import MomentRows
from engine.observations.normal import UpdateWithSpread, update_both
from engine.observations.readings import data_and_spread
from engine.tables.row_caches import row_cache

_MANY, _FEW = 10_946, 233  # evenly spread draws, in Fibonacci numbers


class Singles(ABC):
    """What is believed about single values."""

    def __init__(self, updated: Updated) -> None:
        self._updated = updated
        self._mean = updated.result.posterior
        self._data, self._spread = data_and_spread(updated.observed)
        self.known_sd = self._spread if isinstance(self._spread, float) else None

    @property
    @abstractmethod
    def population(self) -> Population: ...

    @abstractmethod
    def _make_joint(self) -> JointPosterior: ...

    @property
    @abstractmethod
    def sd(self) -> Belief | None:
        """None where it is known."""

    @abstractmethod
    def predict(self, count: float) -> Belief | None:
        """The average of so many further values."""

    def expected(self, count: float) -> Belief | None:
        """The same, by the priors alone."""
        return None

    @property
    def predictable(self) -> bool:
        return self._mean.proper and (self.sd is None or self.sd.proper)

    @lazy
    def single(self) -> Belief:
        """The next value, if that is `predictable`."""
        found = self.predict(1)
        assert found is not None
        return found

    @property
    def typical_sd(self) -> float:
        return self.sd.median if self.sd else self.known_sd or 1.0

    @lazy
    def _joint(self) -> JointPosterior:
        return self._make_joint()

    @lazy
    def _even_draws(self) -> Draws:
        return self.population.named(self._joint.evenly(_MANY))

    def draw(self, count: int, rng: np.random.Generator) -> Draws:
        return self.population.named(self._joint.draws(count, rng))

    def share_outside(self, limits: Interval) -> Belief:
        return self.population.share_outside(self._even_draws, limits)


class _NormalSingles(Singles):
    population = FamilyPopulation((BELL,))

    def _make_joint(self) -> JointPosterior:
        return normal_joint(self._data, self._spread, self._mean)

    @property
    def _both(self) -> measurement.MeasurementUpdate:
        assert isinstance(self._updated.result, UpdateWithSpread)
        return self._updated.result.both

    @property
    def sd(self) -> Belief | None:
        return None if self.known_sd else self._both.sd

    def predict(self, count: float) -> Belief | None:
        if self.known_sd:
            return next_measurement(self._mean, self.known_sd / math.sqrt(count))
        return measurement.average_of(count, self._both, self._updated.problem.prior, self._data)

    def expected(self, count: float) -> Belief | None:
        prior = self._updated.problem.prior
        return _expected(prior, self._spread, count) if prior.proper else None

    def draw(self, count: int, rng: np.random.Generator) -> Draws:
        if self.known_sd or not self.predictable:
            return {"mean": self._mean.draws(count, rng)}
        means, sds = measurement.paired_draws(self._both, self._updated.problem.prior, self._data, count, rng)
        return {"mean": means, "sd": sds}


@lru_cache(maxsize=4)
def _expected(prior: Belief, spread: Spread, count: float) -> Belief | None:
    """New rows leave this as it was."""
    if isinstance(spread, float):
        return next_measurement(prior, spread / math.sqrt(count))
    return measurement.average_of(count, update_both(prior, spread, NormalStatistics()), prior, NormalStatistics())


class _ShapedSingles(Singles):
    def __init__(self, updated: Updated, likelihood: ShapedLikelihood) -> None:
        super().__init__(updated)
        self._likelihood = likelihood

    @property
    def population(self) -> Population:
        return _population(self._likelihood)

    def _make_joint(self) -> JointPosterior:
        return JointPosterior(self._likelihood.branches, self._mean)

    @lazy
    def sd(self) -> Belief | None:
        return None if self.known_sd else Sampled(self._even_draws["sd"], support=(0.0, math.inf))

    @lazy
    def single(self) -> Belief:
        return self.predict(1) if self.population.from_values else Deferred(lambda: self.predict(1))

    def predict(self, count: float) -> Belief:
        draws = self.population.named(self._joint.evenly(_FEW))
        return self.population.predict(draws, count, next_moments(self._mean, Sampled(self._even_draws["sd"]), count))


@row_cache(maxsize=4)
def _population(likelihood: ShapedLikelihood) -> Population:
    if likelihood.families:
        return FamilyPopulation(likelihood.families)
    return SeenPopulation(likelihood.values, MomentRows(likelihood.moments))


@row_cache(maxsize=2)
def singles_of(updated: Updated) -> Singles:
    likelihood = updated.likelihood
    return _ShapedSingles(updated, likelihood) if isinstance(likelihood, ShapedLikelihood) else _NormalSingles(updated)
