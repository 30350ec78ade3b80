"""Partial pooling: groups whose rates come from one Beta or Gamma, itself unknown. Its two unknowns are integrated out.

The `agreement` is the Beta's concentration or the Gamma's shape. The `place` is the Beta's mean or the Gamma's inverse
scale. Given both, every group's rate is conjugate, so its belief is a mixture over a few well-chosen points.
"""

import math
from dataclasses import dataclass

import numpy as np

from engine.beliefs.arrays import Array, lazy
from engine.beliefs.belief import Belief
from engine.beliefs.grid import Grid, NoAreaError
from engine.exact.conjugate.components import BETAS, Pair, RateComponents, pooled_moments
from engine.exact.conjugate.mixtures import Mixtures
from engine.exact.overdispersion.densities import log_joint
from engine.exact.quadrature.expectations import NESTED_TOLERANCE, log_expectations, terms
from engine.exact.quadrature.rules import gauss_rule
from engine.exact.update import no_posterior

_LADDER = np.array([-12.0, -4, 0, 4, 12])
_FAR = np.array([-30.0, 30])
_MANY_GROUPS = 1000  # these leave the agreement in doubt only where it is too high to matter much


@dataclass(frozen=True, eq=False)
class Population:
    """Weighted points for the distribution of rates. A point's mean rate is uncertain by the variance `doubts`."""

    family: RateComponents
    weights: Array
    means: Array
    doubts: Array
    strengths: Array  # how many trials, or how much exposure, the population is worth to each group

    @classmethod
    def known(cls, family: RateComponents, a: float, b: float) -> "Population":
        """One prior for every group. A Gamma's `b` may be 0."""
        strength = a + b if family is BETAS else max(b, 1e-200)
        return cls(family, np.ones(1), np.array([a / strength]), np.zeros(1), np.array([strength]))

    def _parameters(self, means: Array, strengths: Array) -> Pair:
        return self.family.updated(0.0, 0.0, means * strengths, strengths)

    def rates(self, events: Array, sizes: Array) -> Mixtures:
        family, sizes = self.family, sizes[:, None]
        a, b = family.updated(*self._parameters(self.means, self.strengths), events[:, None], sizes)
        if self.doubts.any():
            mean, variance = family.moments(a, b)
            total = self.strengths + sizes
            added = (self.strengths / total) ** 2 * self.doubts * (total / (total + 1) if family is BETAS else 1)
            a, b = family.matching(mean, variance + added)
        return Mixtures(family, a, b, self.weights)

    def draws(self, count: int, rng: np.random.Generator) -> Pair:
        """Parameters of the Beta or Gamma."""
        point = rng.choice(len(self.weights), count, p=self.weights)
        means, unsure = self.means[point], self.doubts[point] > 0
        means[unsure] = self.family.draws(*self.family.matching(means[unsure], self.doubts[point][unsure]), rng)
        a, b = self._parameters(means, self.strengths[point])
        return np.maximum(a, 1e-300), np.maximum(b, 1e-300)


class PartialPooling:
    def __init__(
        self, family: RateComponents, events: Array, sizes: Array, place_prior: Belief, agreement_prior: Belief
    ) -> None:
        self._family, self._place_prior, self._agreement_prior = family, place_prior, agreement_prior
        self._joint, self._groups = log_joint(family, events, sizes), int(np.count_nonzero(sizes)) or 1
        total = float(sizes.sum()) or 1.0
        rarer = min(events.sum(), total - events.sum()) if family is BETAS else events.sum()
        self._information = float(rarer) + 1
        self._pooled = float(family.link((events.sum() + 0.5) / (total + (family is BETAS))))
        # Groups that agree this closely are as good as identical.
        self._closest = math.log(1e5 * (total if family is BETAS else self._information))
        scan = np.linspace(-7, self._closest, 150)
        logs = self._joint(self._pooled + np.linspace(-3, 3, 61)[:, None], scan)
        self._log_best, self._likeliest = float(logs.max()), float(scan[logs.max(axis=0).argmax()])

    def _level(self, place: Array, agreement: Array) -> Array:
        return self._family.link(place) if self._family is BETAS else np.log(agreement) - np.log(place)

    def _log_likelihood(self, place: Array, agreement: Array) -> Array:
        return self._joint(self._level(place, agreement), np.minimum(np.log(agreement), self._closest)) - self._log_best

    def _likely_levels(self, agreements: Array) -> Array:
        variance = self._family.unit_variance(self._family.back(np.array(self._pooled))) if self._family is BETAS else 1
        error = np.sqrt(1 / self._information + np.minimum(1 / (self._groups * agreements * variance), 3))
        return self._pooled + np.sort(np.column_stack([error[:, None] * _LADDER, np.tile(_FAR, (len(error), 1))]))

    def _likely_places(self, agreements: Array) -> Array:
        levels = self._likely_levels(agreements)
        return self._family.back(levels) if self._family is BETAS else agreements[:, None] * np.exp(-levels[:, ::-1])

    @lazy
    def agreement(self) -> Grid:
        def log_density(x: Array) -> Array:
            return self._agreement_prior.log_density(x) + log_expectations(
                self._place_prior, lambda row, place: self._log_likelihood(place, x[row]), self._likely_places(x)
            )

        near = self._likeliest + _LADDER * min(math.sqrt(2 / self._groups), 0.3)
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
            hints = np.tile(marks, (len(x), 1))
            if self._family is not BETAS:  # the shape and the inverse scale rise together, along a narrow ridge
                hints = np.column_stack([hints, x[:, None] * np.exp(self._likely_levels(x * math.exp(self._pooled)))])
            return self._place_prior.log_density(x) + log_expectations(
                self._agreement_prior, lambda row, agreement: self._log_likelihood(x[row], agreement), np.sort(hints)
            )

        hints = self._likely_places(marks[1:4])[:, 2:5].ravel()
        return Grid(log_density, self._place_prior.support, hints, tolerance=NESTED_TOLERANCE)

    @lazy
    def population(self) -> Population:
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
                levels = np.clip(self._level(places[weighty], agreement), self._pooled - 200, self._pooled + 200)
            points.append(self._points(levels, np.exp(heights[weighty] - heights.max()), agreement, share))
        weights, means, doubts, strengths = np.concatenate(points, axis=1)
        return Population(self._family, weights / weights.sum(), means, doubts, strengths)

    def draws_like(self, a: Array, b: Array, rng: np.random.Generator) -> Pair:
        """Draws of the place and the agreement, in the same order of size as in these draws of the population."""

        def ranked_as(belief: Belief, coarse: Array) -> Array:
            order = np.lexsort((rng.random(len(coarse)), np.log(coarse).round(9)))
            return np.sort(belief.draws(len(coarse), rng))[np.argsort(order)]

        if self._family is BETAS:
            return ranked_as(self.place, a / (a + b)), ranked_as(self.agreement, a + b)
        shapes = ranked_as(self.agreement, a)
        return shapes * b / a, shapes

    def _points(self, levels: Array, masses: Array, agreement: float, share: float) -> Array:
        """For one agreement. Where the mean is well known, or separate points would show as spikes, one point does."""
        family, masses = self._family, masses / masses.sum()
        levels = np.minimum(levels, 30) if family is BETAS else levels
        mean, doubt = pooled_moments(masses, family.back(levels), np.zeros(1))
        width = math.sqrt(pooled_moments(masses, levels, np.zeros(1))[1])
        strength = agreement if family is BETAS else agreement / mean
        if width < 0.04 or (doubt * strength > 2 * family.unit_variance(mean) and agreement > self._information):
            return np.array([[share], [mean], [doubt], [strength]])
        simple = width < 0.1 and agreement < self._information / 4
        levels, masses = gauss_rule(levels, masses, 4 if simple else min(10 + round(5 * width), 30))
        means = family.back(levels)
        return np.array(
            [share * masses, means, 0 * means, agreement / (np.ones_like(means) if family is BETAS else means)]
        )
