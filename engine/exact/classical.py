"""The classical answers. Each p-value is twice the smaller tail, so that it agrees with its interval."""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from engine.beliefs.arrays import Array, Interval
from engine.beliefs.distribution import Distribution
from engine.beliefs.families import Beta, Gamma, Normal, StudentT, restrict
from engine.exact.likelihoods import (
    BinomialLikelihood,
    Likelihood,
    MeanWaitLikelihood,
    NormalLikelihood,
    NormalStatistics,
    PoissonLikelihood,
)
from engine.exact.measurement import MeanLikelihood
from engine.exact.overdispersion.likelihoods import Overdispersed
from engine.exact.shapes.likelihood import ShapedLikelihood
from engine.exact.waits.likelihood import ChangingRiskLikelihood, ChangingRiskMeanLikelihood

_SIMULATED = 9_999


@dataclass(frozen=True)
class Classical:
    estimate: float
    interval: Interval
    log_p_value: float | None  # None with no value to test; finite even where the p-value is too small for a float
    method: str

    @property
    def p_value(self) -> float | None:
        return None if self.log_p_value is None else math.exp(self.log_p_value)


def classical(data: Likelihood | NormalStatistics, mass: float, null: float | None = None) -> Classical | None:
    """The estimate, its confidence interval, and the p-value against `null`; None if the data are too few."""
    match data:
        case BinomialLikelihood(successes, trials) if trials:
            lower = Beta(successes, data.failures + 1) if successes else None
            upper = Beta(successes + 1, data.failures) if data.failures else None
            return Classical(successes / trials, *_invert(lower, upper, mass, null), "Clopper–Pearson")
        case PoissonLikelihood(events, exposure) if exposure:
            limits = Gamma(events, exposure) if events else None, Gamma(events + 1, exposure)
            return Classical(events / exposure, *_invert(*limits, mass, null), "exact Poisson")
        case NormalLikelihood() if not data.empty:
            normal = Normal(data.data.mean, data.standard_error)
            return Classical(normal.mean, *_invert(normal, normal, mass, null), "z")
        case NormalStatistics(count, mean, squares) if squares > 0:
            student = StudentT(count - 1, mean, math.sqrt(squares / (count - 1) / count))
            return Classical(mean, *_invert(student, student, mass, null), "Student's t")
        case MeanLikelihood() | ShapedLikelihood():
            return classical(data.data, mass, null)
        case MeanWaitLikelihood(rates) if rates.events and rates.exposure:
            found = classical(rates, mass, null if null is None else 1 / null if null else math.inf)
            assert found is not None
            return replace(found, estimate=1 / found.estimate, interval=(1 / found.interval[1], 1 / found.interval[0]))
        case ChangingRiskLikelihood() | ChangingRiskMeanLikelihood():
            found = classical(data.effective(), mass, null)
            return found and replace(found, method="Poisson, at the precision that a changing risk leaves")
        case Overdispersed():
            return _clustered(data, mass, null)
    return None


def equal_shares_test(counts: Array) -> tuple[float, str]:
    """The log p-value of whole counts against equal shares, and the test's name.

    Pearson's statistic follows its chi-squared law well enough from 10 observations and n² ≥ 10 k (Koehler and Larntz).
    """
    total, kinds = float(counts.sum()), len(counts)
    if kinds == 2:
        found = classical(BinomialLikelihood(float(counts[0]), total), 0.95, 0.5)
        return (found and found.log_p_value) or 0.0, "exact binomial"
    if total >= 10 and total**2 >= 10 * kinds:
        statistic = float(((counts - total / kinds) ** 2).sum() * kinds / total)
        return _log_mass(Gamma((kinds - 1) / 2, 0.5), statistic, math.inf), "chi-squared"
    tables = np.random.default_rng(0).multinomial(round(total), np.full(kinds, 1 / kinds), _SIMULATED)
    as_uneven = np.count_nonzero(np.einsum("ij,ij->i", tables, tables) >= counts @ counts)
    return math.log((as_uneven + 1) / (_SIMULATED + 1)), "chi-squared, simulated"


@np.errstate(all="ignore")
def _clustered(data: Overdispersed, mass: float, null: float | None) -> Classical:
    """A t interval on the log or logit scale, with rows as clusters."""
    rate, most = data.estimate, data.support[1]
    link, inverse = (special.logit, special.expit) if most == 1 else (np.log, np.exp)
    student = StudentT(data.rows - 1, link(rate), data.standard_error / (rate * (1 - rate / most)))
    (low, high), log_p = _invert(student, student, mass, None if null is None else link(null))
    return Classical(rate, (float(inverse(low)), float(inverse(high))), log_p, "quasi-likelihood t")


def _invert(
    lower: Distribution | None, upper: Distribution | None, mass: float, null: float | None
) -> tuple[Interval, float | None]:
    """From the confidence distributions of the two limits. A missing one means that the limit is 0, or 1."""
    interval = lower.quantile((1 - mass) / 2) if lower else 0.0, upper.quantile((1 + mass) / 2) if upper else 1.0
    if null is None:
        return interval, None
    tails = _log_mass(lower, -math.inf, null), _log_mass(upper, null, math.inf)
    return interval, min(math.log(2) + min(tails), 0.0)


def _log_mass(distribution: Distribution | None, low: float, high: float) -> float:
    if distribution is None:
        return 0.0
    mass = distribution.between(low, high)
    return math.log(mass) if mass > 1e-250 else restrict(distribution, low, high)[1]
