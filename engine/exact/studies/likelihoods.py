"""What each study says of its own effect, and of the mean and the spread of a normal that all effects come from.

Wherever `studies` are given, they index the first axis of the result, and the other arguments broadcast against it.
"""

import math
from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.beliefs.arrays import Array, lazy

Places = NDArray[np.intp]


class Peak(NamedTuple):
    """The likeliest effect given the mean and the spread, and the log likelihood's slope and curvature there."""

    effect: Array
    slope: Array
    information: Array


class Likelihoods(ABC):
    """`estimates` and their standard `errors` are exact for normal results, and a first guess for others."""

    widest = math.inf  # the largest spread that is worked out; beyond it the evidence follows a power law
    errors_are_given = True  # errors that are worked out from counts go with the estimates, even with no bias

    def __init__(self, estimates: Array, errors: Array) -> None:
        self.estimates = estimates
        self.errors = errors

    def __len__(self) -> int:
        return len(self.estimates)

    def weighted_mean(self, spreads: Array) -> tuple[Array, Array]:
        """For each spread, the mean by inverse variances and its standard error."""
        weights = 1 / (self.errors**2 + spreads[:, None] ** 2)
        total = weights.sum(axis=1)
        return weights @ self.estimates / total, total**-0.5

    def cochran_q(self, spreads: Array) -> Array:
        """For each spread, the weighted sum of squares about the weighted mean."""
        middle, _ = self.weighted_mean(spreads)
        return ((self.estimates - middle[:, None]) ** 2 / (self.errors**2 + spreads[:, None] ** 2)).sum(axis=1)

    @lazy
    def estimated_spread(self) -> float:
        """The least at which Q is down to its degrees of freedom (Paule and Mandel, 1982), to about 3%."""
        trials = np.ptp(self.estimates) * np.append(0, np.geomspace(1e-4, 1, 300))
        return float(trials[np.argmax(self.cochran_q(trials) <= len(self) - 1 + 1e-9)])

    def likely_mean(self, spreads: Array) -> tuple[Array, Array]:
        """For each spread, about where the data alone put the mean, and give or take how much."""
        return self.weighted_mean(spreads)

    @abstractmethod
    def log_total(self, means: Array, spreads: Array) -> Array:
        """Of all studies, with their effects integrated out. `means` has a row for each spread."""

    @abstractmethod
    def log_at(self, studies: Places, effects: Array) -> Array: ...

    @abstractmethod
    def log_marginal(self, studies: Places, means: Array, spreads: Array) -> Array:
        """With the effect integrated out, up to the same constant as `log_at`."""

    @abstractmethod
    def peak(self, studies: Places, means: Array, spreads: Array) -> Peak: ...

    @abstractmethod
    def draw(self, study: int, means: Array, spreads: Array, rng: np.random.Generator) -> Array:
        """One effect for each mean and spread."""

    @abstractmethod
    def without(self, study: int) -> "Likelihoods": ...


class NormalLikelihoods(Likelihoods):
    def log_total(self, means: Array, spreads: Array) -> Array:
        middle, error = self.weighted_mean(spreads)
        misfit = np.log(self.errors**2 + spreads[:, None] ** 2).sum(axis=1) + self.cochran_q(spreads)
        return -0.5 * (misfit[:, None] + ((means - middle[:, None]) / error[:, None]) ** 2)

    def log_at(self, studies: Places, effects: Array) -> Array:
        return self.log_marginal(studies, effects, np.zeros(1))

    def log_marginal(self, studies: Places, means: Array, spreads: Array) -> Array:
        variances = self.errors[studies, None] ** 2 + spreads**2
        return -0.5 * (np.log(variances) + (self.estimates[studies, None] - means) ** 2 / variances)

    def peak(self, studies: Places, means: Array, spreads: Array) -> Peak:
        variances = self.errors[studies, None] ** 2
        slope = (self.estimates[studies, None] - means) / (variances + spreads**2)
        return Peak(means + spreads**2 * slope, slope, 1 / variances)

    def draw(self, study: int, means: Array, spreads: Array, rng: np.random.Generator) -> Array:
        peak = self.peak(np.array([study]), means, spreads)
        return rng.normal(peak.effect, spreads / np.sqrt(1 + peak.information * spreads**2))[0]

    def without(self, study: int) -> Likelihoods:
        return NormalLikelihoods(np.delete(self.estimates, study), np.delete(self.errors, study))
