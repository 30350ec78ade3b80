"""One change of level in a series, found by weighing every gap between its rows."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from engine.beliefs.arrays import Array, lazy, log_sum_exp
from engine.beliefs.belief import Belief
from engine.beliefs.grid import Grid
from engine.exact.conjugate.components import BETAS, Components, Pair, RateComponents, pooled_moments
from engine.wording.numbers import significant

Conjugate = tuple[float, float]  # the two parameters of a Beta or a Gamma; Gamma(1, 0) is flat
FLAT_RATE: Conjugate = (1.0, 0.0)

_MOST_PARTS = 300


@dataclass(frozen=True, eq=False)
class SwitchSeries:
    """Rows in time order. `cuts` are the rows that could be the first at a new level. Measurements have a size of 1."""

    values: Array
    sizes: Array
    cuts: NDArray[np.intp]

    def head(self, rows: int) -> "SwitchSeries":
        return SwitchSeries(self.values[:rows], self.sizes[:rows], self.cuts[self.cuts < rows])

    def reversed(self) -> "SwitchSeries":
        return SwitchSeries(self.values[::-1], self.sizes[::-1], len(self.values) - self.cuts[::-1])

    def sides(self, column: Array) -> Pair:
        """The sums of a column before and after each cut."""
        return np.cumsum(column)[self.cuts - 1], np.cumsum(column[::-1])[::-1][self.cuts]


class Level(NamedTuple):
    """The level on one side: its mean and variance given each cut, and how to get the belief over all cuts."""

    means: Array
    variances: Array
    belief: Callable[[], Belief]


@dataclass(frozen=True, eq=False)
class Change:
    """`log_cuts` weighs the cuts, up to a constant. `steady` is the mean and variance of the level with no change."""

    family: Components
    log_cuts: Array
    log_bf: float
    levels: tuple[Level, Level]
    steady: tuple[float, float]
    method: str = "enumeration"

    @lazy
    def chances(self) -> Array:
        """Of each cut, given that there was a change."""
        weights: Array = np.exp(self.log_cuts - self.log_cuts.max())
        return weights / weights.sum()

    @property
    def no_change(self) -> float:
        """Its probability, from even odds."""
        return float(special.expit(-self.log_bf))

    @lazy
    def before(self) -> Belief:
        return self.levels[0].belief()

    @lazy
    def after(self) -> Belief:
        return self.levels[1].belief()

    def draws(self, count: int, rng: np.random.Generator) -> tuple[NDArray[np.intp], Array, Array]:
        """Joint draws of the cut's index and both levels, given a change."""
        cuts = rng.choice(len(self.chances), count, p=self.chances)
        before, after = (self._draws(level.means[cuts], level.variances[cuts], rng) for level in self.levels)
        return cuts, before, after

    def steady_draws(self, count: int, rng: np.random.Generator) -> Array:
        return self._draws(np.full(count, self.steady[0]), np.full(count, self.steady[1]), rng)

    def _draws(self, means: Array, variances: Array, rng: np.random.Generator) -> Array:
        return self.family.draws(*self.family.matching(means, variances), rng)


def log_mean(logs: Array) -> float:
    return float(log_sum_exp(logs)) - math.log(len(logs))


def mixture_belief(family: Components, log_weights: Array, a: Array, b: Array) -> Belief:
    """A mixture of any number of parts. Where they are many, parts that are nearly alike are merged."""
    weights = np.exp(log_weights - log_sum_exp(log_weights))
    weighty = weights > 1e-15
    weights, a, b = weights[weighty] / weights[weighty].sum(), a[weighty], b[weighty]
    means, variances = family.moments(a, b)
    mean, variance = pooled_moments(weights, means, variances)
    if len(weights) > _MOST_PARTS:
        weights, means, variances = _merged(weights, means, variances)
        a, b = family.matching(means, variances)
    log_scales = np.log(weights) - family.log_area(a, b)
    heaviest = np.argsort(-weights)[:200]
    chosen = np.union1d(heaviest[:3], heaviest[np.argsort(means[heaviest])][:: max(len(heaviest) // 12, 1)])
    hints = means[chosen] + np.sqrt(variances[chosen]) * np.array([[-3.0], [0], [3]])
    return Grid(
        lambda x: log_sum_exp(family.log_kernel(a, b, x[:, None]) + log_scales),
        family.support,
        hints.ravel(),
        tolerance=1e-7,
        moments=(float(mean), math.sqrt(variance)),
    )


def _merged(weights: Array, means: Array, variances: Array) -> tuple[Array, Array, Array]:
    """Parts whose sds are within a tenth, and whose means within a third of an sd, become one with their moments."""
    breadth = np.round(np.log(variances) / 0.2)
    _, bins = np.unique(breadth + 1j * np.round(3 * (means - means[0]) / np.exp(breadth * 0.1)), return_inverse=True)
    totals = np.bincount(bins, weights).astype(float)
    centers = np.bincount(bins, weights * means) / totals
    return totals, centers, np.bincount(bins, weights * (variances + (means - centers[bins]) ** 2)) / totals


def weak_prior(series: SwitchSeries) -> Conjugate:
    """For counts: worth one event, with a mean of the overall rate or 2.5 sds of the rows' rates if that is more."""
    seen = series.sizes > 0
    rates = series.values[seen] / series.sizes[seen]
    rate, variance = pooled_moments(series.sizes[seen] / series.sizes.sum(), rates, np.zeros(1))
    mean = max(float(rate), 2.5 * math.sqrt(variance)) or 1 / float(series.sizes.sum())
    return 1.0, significant(1 / mean, 6)  # as it is written into a recipe


def proper_priors(series: SwitchSeries, priors: tuple[Conjugate, Conjugate]) -> tuple[Conjugate, Conjugate]:
    before, after = (weak_prior(series) if prior == FLAT_RATE else prior for prior in priors)
    return before, after


@np.errstate(divide="ignore", invalid="ignore")
def conjugate_change(family: RateComponents, series: SwitchSeries, priors: tuple[Conjugate, Conjugate]) -> Change:
    """For Poisson or binomial rows. A flat prior has no Bayes factor, so the weak prior stands in for that alone."""
    sides = list(zip(series.sides(series.values), series.sides(series.sizes), strict=True))
    posteriors = [family.updated(*prior, *side) for prior, side in zip(priors, sides, strict=True)]
    log_cuts = family.log_area(*posteriors[0]) + family.log_area(*posteriors[1])
    log_cuts[~np.isfinite(log_cuts)] = -np.inf  # a side with no exposure, under a flat prior
    steady = family.updated(*priors[0], series.values.sum(), series.sizes.sum())
    before, after = (
        Level(*family.moments(*own), partial(mixture_belief, family, log_cuts, *own)) for own in posteriors
    )
    mean, variance = family.moments(*steady)
    if family is not BETAS and FLAT_RATE in priors:
        log_bf = conjugate_change(family, series, proper_priors(series, priors)).log_bf
    else:
        log_bf = log_mean(log_cuts) - float(family.log_area(*steady) + family.log_area(*np.array(priors[1])))
    return Change(family, log_cuts, log_bf, (before, after), (float(mean), float(variance)))
