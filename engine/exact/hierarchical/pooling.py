"""Partial pooling: groups whose rates come from one Beta, Gamma or Normal, whose two unknowns are integrated out.

The `agreement` is the Beta's concentration or the Gamma's shape. The `place` is the Beta's mean or the Gamma's inverse
scale. Given both, every group's rate is conjugate, so its belief is a mixture over a few well-chosen points.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from engine.beliefs.arrays import Array, lazy
from engine.beliefs.belief import Belief
from engine.beliefs.grid import Grid, NoAreaError
from engine.exact.conjugate.components import Pair, RateComponents, pooled_moments
from engine.exact.conjugate.mixtures import Mixtures
from engine.exact.overdispersion.densities import LogJoint, log_joint
from engine.exact.quadrature.expectations import NESTED_TOLERANCE, log_expectations, terms
from engine.exact.quadrature.rules import gauss_rule
from engine.exact.update import no_posterior

LADDER = np.array([-12.0, -4, 0, 4, 12])
FAR = np.array([-30.0, 30])
_MANY_GROUPS = 1000  # these leave the agreement in doubt only where it is too high to matter much


@dataclass(frozen=True, eq=False)
class RatePopulation:
    """Weighted points for the distribution of rates. A point's mean rate is uncertain by the variance `doubts`."""

    family: RateComponents
    weights: Array
    means: Array
    doubts: Array
    strengths: Array  # how many trials, or how much exposure, the population is worth to each group

    @classmethod
    def known(cls, family: RateComponents, a: ArrayLike, b: ArrayLike, weights: ArrayLike = 1.0) -> "RatePopulation":
        """One prior for every group, which may be a mixture. Unless it is a Beta, `b` may be 0."""
        first, second, shares = (np.array(each, float, ndmin=1) for each in (a, b, weights))
        strengths = np.maximum(first / family.standard.support[1] + second, 1e-200)
        return cls(family, shares, family.rescaled(first / strengths), np.zeros(len(shares)), strengths)

    def _parameters(self, means: Array, strengths: Array) -> Pair:
        return self.family.updated(0.0, 0.0, means * strengths, strengths)

    @lazy
    def parameters(self) -> Pair:
        return self._parameters(self.means, self.strengths)

    def rates(self, events: Array, sizes: Array) -> Mixtures:
        family, sizes = self.family, sizes[:, None]
        a, b = family.updated(*self.parameters, events[:, None], sizes)
        if self.doubts.any():
            mean, variance = family.moments(a, b)
            total = self.strengths + sizes
            added = (self.strengths / total) ** 2 * self.doubts * total / (total + 1 / family.standard.support[1])
            a, b = family.matching(mean, variance + added)
        return Mixtures(family, a, b, self.weights)

    def typical_quantiles(self, levels: Array) -> Array:
        """Of the typical rate, matched by its moments, which is far quicker than integrating for it."""
        mean, variance = pooled_moments(self.weights, self.means, self.doubts)
        return self.family.quantile(*self.family.matching(np.array(mean), np.array(variance)), levels)

    def draws(self, count: int, rng: np.random.Generator) -> Pair:
        """Parameters of the Beta or Gamma."""
        point = rng.choice(len(self.weights), count, p=self.weights)
        means, unsure = self.means[point], self.doubts[point] > 0
        means[unsure] = self.family.draws(*self.family.matching(means[unsure], self.doubts[point][unsure]), rng)
        a, b = self._parameters(means, self.strengths[point])
        return np.where(a == 0, 1e-300, a), np.maximum(b, 1e-300)


class PartialPooling(ABC):
    """A population is given by its place and its agreement, which each family defines in its own way."""

    text: str  # the population in the model language
    _family: RateComponents
    _highest_level = math.inf
    _loosest = -7.0  # the log of the lowest agreement that is scanned

    def __init__(
        self,
        events: Array,
        sizes: Array,
        place_prior: Belief,
        agreement_prior: Belief,
        family: RateComponents | None = None,
    ) -> None:
        """`family` may move and stretch the class's own. The work is done on the standard scale."""
        self._scaled = family or self._family
        events = self._scaled.standard_events(events, sizes)
        self._place_prior = place_prior
        self._agreement_prior = agreement_prior
        self._joint = self._log_joint(events, sizes)
        self._groups = int(np.count_nonzero(sizes)) or 1
        total = float(sizes.sum()) or 1.0
        self._information = float(min(events.sum(), total * self._family.support[1] - events.sum())) + 1
        self._pooled = float(self._family.link(np.array(self._family.pooled_rate(events.sum(), total))))
        # Groups that agree this closely are as good as identical.
        self._closest = math.log(1e5 * self._whole_agreement(total))
        scan = np.linspace(self._loosest, self._closest, 150)
        logs = self._joint(self._pooled + np.linspace(-3, 3, 61)[:, None], scan)
        self._log_best = float(logs.max())
        self._likeliest = float(scan[logs.max(axis=0).argmax()])

    def _log_joint(self, events: Array, sizes: Array) -> LogJoint:
        return log_joint(self._family, events, sizes)

    @abstractmethod
    def _whole_agreement(self, total: float) -> float:
        """The agreement that is worth as much as all the data."""

    @abstractmethod
    def _level(self, place: Array, agreement: Array) -> Array:
        """The mean rate, on the link scale."""

    @abstractmethod
    def _likely_places(self, agreements: Array) -> Array: ...

    @abstractmethod
    def _strength(self, agreement: float, means: Array) -> Array: ...

    @abstractmethod
    def draws_like(self, a: Array, b: Array, rng: np.random.Generator) -> Pair:
        """Draws of the place and the agreement, in the same order of size as in these draws of the population."""

    def _likely_agreements(self, places: Array, usual: Array) -> Array:
        return np.tile(usual, (len(places), 1))

    def _log_likelihood(self, place: Array, agreement: Array) -> Array:
        return self._joint(self._level(place, agreement), np.minimum(np.log(agreement), self._closest)) - self._log_best

    def _likely_levels(self, agreements: Array) -> Array:
        mean = self._family.back(np.array(self._pooled))
        variance = self._family.unit_variance(mean) * self._strength(1.0, mean)
        error = np.sqrt(1 / self._information + np.minimum(1 / (self._groups * agreements * variance), 3))
        return self._pooled + np.sort(np.column_stack([error[:, None] * LADDER, np.tile(FAR, (len(error), 1))]))

    @lazy
    def agreement(self) -> Grid:
        def log_density(x: Array) -> Array:
            return self._agreement_prior.log_density(x) + log_expectations(
                self._place_prior, lambda row, place: self._log_likelihood(place, x[row]), self._likely_places(x)
            )

        near = self._likeliest + LADDER * min(math.sqrt(2 / self._groups), 0.3)
        own = self._agreement_prior.landmarks[::6] if self._agreement_prior.proper else np.empty(0)
        try:
            support = self._agreement_prior.support
            return Grid(log_density, support, np.append(np.exp(near), own), tolerance=NESTED_TOLERANCE)
        except NoAreaError:
            raise no_posterior() from None

    @lazy
    def place(self) -> Grid:
        marks = self.agreement.quantile(np.array([1e-6, 0.02, 0.5, 0.98, 1 - 1e-6]))

        def log_density(x: Array) -> Array:
            hints = self._likely_agreements(x, marks)
            return self._place_prior.log_density(x) + log_expectations(
                self._agreement_prior, lambda row, agreement: self._log_likelihood(x[row], agreement), np.sort(hints)
            )

        hints = self._likely_places(marks[1:4])[:, 2:5].ravel()
        return Grid(log_density, self._place_prior.support, hints, tolerance=NESTED_TOLERANCE)

    @lazy
    def population(self) -> RatePopulation:
        values, masses = self.agreement.nodes
        logs = np.clip(np.log(values), -30, self._closest - (4 if self._groups < _MANY_GROUPS else 8))
        width = math.sqrt(pooled_moments(masses, logs, np.zeros(1))[1])
        logs, shares = gauss_rule(logs, masses, min(2 + round(12 * width), 24 if self._groups < _MANY_GROUPS else 7))
        agreements = np.exp(logs)
        found = terms(
            self._place_prior,
            lambda row, place: self._log_likelihood(place, agreements[row]),
            self._likely_places(agreements),
        )
        points = []
        for row, (agreement, share) in enumerate(zip(agreements, shares, strict=True)):
            places, heights = found.x[found.rows == row].ravel(), found.logs[found.rows == row].ravel()
            weighty = heights > heights.max() - 30
            with np.errstate(divide="ignore"):
                levels = self._level(places[weighty], agreement)
            points.append(self._points(levels, np.exp(heights[weighty] - heights.max()), agreement, share))
        weights, means, doubts, strengths = np.concatenate(points, axis=1)
        family = self._scaled
        return RatePopulation(
            family, weights / weights.sum(), family.rescaled(means), family.width**2 * doubts, strengths
        )

    def _points(self, levels: Array, masses: Array, agreement: float, share: float) -> Array:
        """For one agreement. Where the mean is well known, or separate points would show as spikes, one point does."""
        family, masses = self._family, masses / masses.sum()
        levels = np.clip(levels, self._pooled - 200, min(self._pooled + 200, self._highest_level))
        mean, doubt = pooled_moments(masses, family.back(levels), np.zeros(1))
        width = math.sqrt(pooled_moments(masses, levels, np.zeros(1))[1])
        strength = self._strength(agreement, mean)
        if width < 0.04 or (doubt * strength > 2 * family.unit_variance(mean) and agreement > self._information):
            return np.array([[share], [mean], [doubt], [strength]])
        simple = width < 0.1 and agreement < self._information / 4
        levels, masses = gauss_rule(levels, masses, 4 if simple else min(10 + round(5 * width), 30))
        means = family.back(levels)
        return np.array([share * masses, means, 0 * means, self._strength(agreement, means)])
