"""A change in the mean of measurements that keep one sd. Given the sd all is conjugate, so it is integrated out."""

import math
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from engine.beliefs.arrays import Array, log_sum_exp
from engine.beliefs.belief import Belief
from engine.errors import InputError
from engine.exact.changes.conjugate import Change, Level, SwitchSeries, log_mean, mixture_belief
from engine.exact.conjugate.components import NORMALS, Pair, pooled_moments
from engine.exact.quadrature.rules import close_rule, wide_rule

_MANY_ROWS = 1000
_FEWEST_ROWS = 5  # with fewer, an unknown sd leaves the levels without an sd of their own


class NormalPrior(NamedTuple):
    """Normal about `mean`, with a variance of `variance` + sd² / `worth`. An infinite variance is flat."""

    mean: float = 0.0
    variance: float = math.inf
    worth: float = math.inf

    @property
    def flat(self) -> bool:
        return math.isinf(self.variance)

    def widened(self, times: float) -> "NormalPrior":
        return NormalPrior(self.mean, self.variance * times, self.worth / times)


@dataclass(frozen=True, eq=False)
class _Stretch:
    """Rows at one level, for each cut."""

    counts: Array
    means: Array
    prior: NormalPrior

    def take(self, cuts: np.ndarray) -> "_Stretch":
        return _Stretch(self.counts[cuts], self.means[cuts], self.prior)

    def log_factor(self, variance: Array) -> Array:
        """What integrating over the level leaves, beside the likelihood at the stretch's own mean."""
        error = variance / self.counts
        if self.prior.flat:
            return np.log(error) / 2
        both = error + self.prior.variance + variance / self.prior.worth
        return (np.log(error / both) - (self.means - self.prior.mean) ** 2 / both) / 2

    def posterior(self, variance: Array) -> Pair:
        error = variance / self.counts
        pull = error / (error + self.prior.variance + variance / self.prior.worth)
        return self.means + pull * (self.prior.mean - self.means), error * (1 - pull)


def normal_change(series: SwitchSeries, priors: tuple[NormalPrior, NormalPrior], sd: Belief | float) -> Change:
    """For the Bayes factor alone, a flat prior gives way to one at the overall mean that is worth one row."""
    rows = len(series.values)
    center = float(series.values.mean())
    offsets = series.values - center
    squares = float(offsets @ offsets)
    _require_spread(series, sd)
    counts, sums = series.sides(series.sizes), series.sides(offsets)
    within = np.maximum(squares - sums[0] ** 2 / counts[0] - sums[1] ** 2 / counts[1], 1e-12 * squares)
    weigh = partial(_weigh, sd, rows, math.sqrt(squares / rows))

    def sides(stated: tuple[NormalPrior, ...]) -> list[_Stretch]:
        return [_Stretch(n, center + total / n, prior) for n, total, prior in zip(counts, sums, stated, strict=True)]

    variances, logs = weigh(within, sides(priors))
    log_cuts = log_sum_exp(logs, axis=0)
    proper = tuple(NormalPrior(center, 0.0, 1.0) if prior.flat else prior for prior in priors)
    evidence = log_mean(log_cuts if proper == priors else log_sum_exp(weigh(within, sides(proper))[1], axis=0))
    whole = _Stretch(np.array([float(rows)]), np.array([center]), proper[0])
    steady_variances, steady_logs = weigh(np.array([squares]), [whole])
    steady = _level(whole, steady_variances, steady_logs)
    before, after = (_level(side, variances, logs) for side in sides(priors))
    log_bf = evidence - float(log_sum_exp(steady_logs.ravel()))
    moments = float(steady.means[0]), float(steady.variances[0])
    method = "enumeration" if isinstance(sd, float) else "enumeration and quadrature"
    return Change(NORMALS, log_cuts, log_bf, (before, after), moments, method)


def _require_spread(series: SwitchSeries, sd: Belief | float) -> None:
    if isinstance(sd, float) or sd.proper:
        return
    if len(series.values) < _FEWEST_ROWS:
        raise InputError(
            f"With only {len(series.values)} rows, a change cannot be told from the spread. "
            f"Enter at least {_FEWEST_ROWS} rows, or state the spread (sd).",
            field="table",
        )
    if np.ptp(series.values) == 0:
        raise InputError(
            "The values are all the same, so nothing has changed. Check the column.", field="columns.value"
        )


def _weigh(sd: Belief | float, rows: int, spread: float, within: Array, stretches: list[_Stretch]) -> Pair:
    """A column of variances, and the log weight of each with each cut."""

    def log_likelihood(variances: Array, squares: Array, parts: list[_Stretch]) -> Array:
        at_their_means = -(rows * np.log(variances) + squares / variances) / 2
        return sum((part.log_factor(variances) for part in parts), at_their_means)

    if isinstance(sd, float):
        return np.array([[sd**2]]), log_likelihood(np.array([[sd**2]]), within, stretches)
    best = np.argpartition(within, min(30, len(within) - 1))[:30]
    some = np.union1d(best, np.linspace(0, len(within) - 1, 60).astype(int))

    def log_prior(log_sds: Array) -> Array:
        return sd.log_density(np.exp(log_sds)) + log_sds

    def profile(log_sds: Array) -> Array:
        logs = log_likelihood(np.exp(2 * log_sds)[:, None], within[some], [part.take(some) for part in stretches])
        return log_sum_exp(logs) + log_prior(log_sds)

    marks = np.log([*([spread] if spread else []), *(sd.eti(0.99) if sd.proper else [])])
    with np.errstate(divide="ignore"):
        limits = np.clip([marks.min() - 20, marks.max() + 30], *np.log(sd.support)) + np.array([1e-12, -1e-12])
    points, log_weights = (close_rule if rows > _MANY_ROWS else partial(wide_rule, count=48))(profile, tuple(limits))
    variances = np.exp(2 * points)[:, None]
    return variances, log_likelihood(variances, within, stretches) + (log_weights + log_prior(points))[:, None]


def _level(stretch: _Stretch, variances: Array, logs: Array) -> Level:
    def belief() -> Belief:
        means, doubts = stretch.posterior(variances)
        return mixture_belief(NORMALS, logs.ravel(), means.ravel(), np.sqrt(doubts).ravel())

    means, doubts = stretch.posterior(variances)
    return Level(*pooled_moments(np.exp(logs - log_sum_exp(logs, axis=0)).T, means.T, doubts.T), belief)
