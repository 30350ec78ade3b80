"""Rows that vary more than a Poisson or binomial allows: the likelihoods that make room for it."""

import math
from abc import abstractmethod
from collections.abc import Callable

import numpy as np
from numpy.polynomial import hermite_e
from scipy import special

from engine.beliefs.arrays import Array, Interval, lazy
from engine.beliefs.belief import Belief
from engine.beliefs.families import Uniform
from engine.beliefs.grid import Grid
from engine.exact.conjugate.components import BETAS, GAMMAS
from engine.exact.likelihoods import BinomialLikelihood, Likelihood, PoissonLikelihood
from engine.exact.overdispersion.densities import log_joint
from engine.exact.predictive import Exposure, Sampling, Trials
from engine.exact.quadrature.costly import CostlyLikelihood
from engine.exact.quadrature.expectations import NESTED_TOLERANCE, log_expectations

_FEWEST_ROWS = 3
_CLEAR_GAIN = 4.77  # in log likelihood: half of χ²₁ at 0.002, which is 0.001 for a parameter on its boundary
_SCORES, _WEIGHTS = hermite_e.hermegauss(5)


def can_be_overdispersed(plain: Likelihood, events: Array, sizes: Array) -> bool:
    """It takes three rows that could differ by more than a yes and a no."""
    if np.count_nonzero(sizes) < _FEWEST_ROWS:
        return False
    if isinstance(plain, BinomialLikelihood):
        return bool(sizes.max() > 1 and min(plain.successes, plain.failures) > 1)
    return bool(events.max() > 1)


def overdispersed(reduce: Callable[[Array, Array], Likelihood], events: Array, sizes: Array) -> Likelihood:
    """Beta-binomial or negative binomial in place of the plain likelihood that `reduce` gives, where the rows allow."""
    plain = reduce(events, sizes)
    if not can_be_overdispersed(plain, events, sizes):
        return plain
    events, sizes = events[sizes > 0], sizes[sizes > 0]
    if isinstance(plain, BinomialLikelihood):
        return _BetaBinomial(events, sizes, plain)
    assert isinstance(plain, PoissonLikelihood)
    return _NegativeBinomial(events, sizes, plain)


class Overdispersed(CostlyLikelihood):
    """The likelihood of the overall rate when each row has a rate of its own, scattered about it.

    How closely they agree (a shape or a concentration) has a log-uniform prior, and is integrated out.
    """

    def __init__(self, counts: Array, sizes: Array, plain: Likelihood, log_agreement: Uniform) -> None:
        self.rows = len(counts)
        self.estimate = float(counts.sum() / sizes.sum())
        self._plain, self.log_agreement = plain, log_agreement
        self._total, self._row_mean = float(sizes.sum()), float((counts / sizes).mean())
        squares = (counts - sizes * self.estimate) ** 2
        unit_variance = self.estimate * (1 - self.estimate / plain.support[1])
        # Pearson's statistic per degree of freedom: how many times the plain variance the rows show.
        self.ratio = float((squares / sizes).sum() / unit_variance / (self.rows - 1))
        # The same for the variance of the pooled estimate, taking rows as clusters.
        robust = squares.sum() * self.rows / (self.rows - 1) / self._total / unit_variance
        self.design_effect = max(float(robust), self.ratio, 1.0)
        self.standard_error = math.sqrt(self.design_effect * unit_variance / self._total)

    @abstractmethod
    def _log_joint(self, rate: Array, log_agreement: Array) -> Array:
        """The log probability of the rows."""

    @abstractmethod
    def _sampling(self, size: float, agreements: Array, weights: tuple[float, ...]) -> Sampling: ...

    @property
    def support(self) -> Interval:
        return self._plain.support

    @property
    def empty(self) -> bool:
        return False

    @lazy
    def _best(self) -> tuple[float, float]:
        """The highest log likelihood on a lattice, and the log agreement there. Rates run from pooled to averaged."""
        lattice = np.linspace(*self.log_agreement.support, 200)
        logs = self._log_joint(np.linspace(self.estimate, self._row_mean, 9)[:, None], lattice).max(axis=0)
        return float(logs.max()), float(lattice[logs.argmax()])

    @property
    def clear(self) -> bool:
        """Whether a likelihood-ratio test at 0.1% prefers this to the plain model."""
        return self._best[0] - self._plain.log(self.estimate) > _CLEAR_GAIN

    def discounted(self, design_effect: float) -> Likelihood:
        return self._plain.discounted(design_effect * self.design_effect)

    def effective(self) -> Likelihood:
        """Plain data that would pin the rate down about as well."""
        return self.discounted(1)

    def _tabulate(self, depth: float) -> tuple[Grid, float]:
        best, peak = self._best
        near = peak + np.array([-6, 0, 6]) * math.sqrt(2 / self.rows)

        def log_density(rate: Array) -> Array:
            hints = np.tile(near, (len(rate), 1))
            return log_expectations(self.log_agreement, lambda row, x: self._log_joint(rate[row], x) - best, hints)

        hints = np.append(self.estimate + self.standard_error * np.array([-3, 0, 3]), self._row_mean)
        shape = Grid(log_density, self.support, hints, tolerance=NESTED_TOLERANCE, depth=depth)
        return shape, shape.log_area + best

    def predict(self, rate: Belief, size: float) -> Belief:
        return self.sampling(rate, size).predict(rate)

    def sampling(self, rate: Belief, size: float) -> Sampling:
        """How the total arises in further rows like those seen, which add up to `size` trials or units of exposure."""
        typical = np.array([rate.median])
        agreement = Grid(lambda x: self._log_joint(typical, x), self.log_agreement.support, np.array([self._best[1]]))
        agreements = np.exp(agreement.quantile(special.ndtr(_SCORES)))
        return self._sampling(size, agreements, tuple(_WEIGHTS / _WEIGHTS.sum()))


class _NegativeBinomial(Overdispersed):
    """Each count is NegativeBinomial(rate × exposure, shape)."""

    def __init__(self, counts: Array, exposures: Array, plain: PoissonLikelihood) -> None:
        # A shape of at least 4 / rows keeps the likelihood's tail short enough for the rate to have a mean and an sd.
        shapes = Uniform(math.log(4 / len(counts)), math.log(100 * max(counts.mean(), 1)))
        super().__init__(counts, exposures, plain, shapes)
        self._joint = log_joint(GAMMAS, counts, exposures)
        self._row_size = float(exposures @ exposures / exposures.sum())

    def _log_joint(self, rate: Array, log_agreement: Array) -> Array:
        return self._joint(np.log(rate), log_agreement)

    def _sampling(self, size: float, agreements: Array, weights: tuple[float, ...]) -> Sampling:
        return Exposure(size, tuple(agreements * max(size / self._row_size, 1)), weights)


class _BetaBinomial(Overdispersed):
    """Each row's successes are BetaBinomial(trials, rate × concentration, (1 − rate) × concentration)."""

    def __init__(self, successes: Array, trials: Array, plain: BinomialLikelihood) -> None:
        super().__init__(successes, trials, plain, Uniform(math.log(0.01), math.log(100 * trials.mean())))
        self._joint = log_joint(BETAS, successes, trials)
        self._row_size = float(trials @ trials / trials.sum())

    def _log_joint(self, rate: Array, log_agreement: Array) -> Array:
        return self._joint(special.logit(rate), log_agreement)

    def _sampling(self, size: float, agreements: Array, weights: tuple[float, ...]) -> Sampling:
        # Trials are correlated only within a row, so a longer run has a lower average correlation.
        dilution = max((size - 1) / (self._row_size - 1), 1)
        return Trials(size, tuple((agreements + 1) * dilution - 1), weights)
