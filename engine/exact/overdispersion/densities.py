"""The probability of rows that each have a rate of their own, varying about a common level.

How closely they agree is the shape of a Gamma or the concentration of a Beta. Each row's own rate is integrated out,
which leaves a negative binomial or a beta-binomial. Levels are on the link scale, and agreements are logs.
"""

from collections.abc import Callable

import numpy as np
from scipy import special

from engine.beliefs.arrays import Array
from engine.exact.conjugate.components import BETAS, RateComponents
from engine.exact.quadrature.sums import RowSum

LogJoint = Callable[[Array, Array], Array]


def log_joint(family: RateComponents, events: Array, sizes: Array) -> LogJoint:
    """(level, agreement) ↦ the log probability of all the rows, at a cost that does not grow with their number."""
    return _beta_binomial(events, sizes) if family is BETAS else _negative_binomial(events, sizes)


def log_ways(count: Array, x: Array) -> Array:
    """log(count × B(count, x)), which is 0 for a count of 0. Both distributions are products of such factors."""
    some = np.where(count > 0, count, 1)
    return np.where(count > 0, np.log(some) + special.betaln(some, x), 0.0)


def _beta_binomial(successes: Array, trials: Array) -> LogJoint:
    ones = np.ones(len(trials))
    of_successes, of_failures, of_trials = (RowSum(log_ways, n, ones) for n in (successes, trials - successes, trials))

    def joint(level: Array, agreement: Array) -> Array:
        outcomes = of_successes(special.log_expit(level) + agreement)
        return of_trials(agreement) - outcomes - of_failures(special.log_expit(-level) + agreement)

    return joint


def _negative_binomial(counts: Array, exposures: Array) -> LogJoint:
    unit, events, ones = float(exposures.mean()) or 1.0, float(counts.sum()), np.ones(len(counts))
    constant, ways = float(special.xlogy(counts, exposures / unit).sum()), RowSum(log_ways, counts, ones)
    sums = [RowSum(lambda e, x: np.log1p(e * x), exposures / unit, w) for w in (counts, ones) if np.ptp(exposures)]

    def joint(level: Array, agreement: Array) -> Array:
        log_odds = level + np.log(unit) - agreement
        if sums:
            by_count, by_row = (each(log_odds) for each in sums)
        else:  # every row has the same term
            term = np.maximum(log_odds, 0) + np.log1p(np.exp(-np.minimum(np.abs(log_odds), 700)))
            by_count, by_row = events * term, np.count_nonzero(exposures) * term
        return constant - ways(agreement) + events * log_odds - by_count - np.exp(agreement) * by_row

    return joint


def row_logs(family: RateComponents, events: Array, sizes: Array, levels: Array, agreements: Array) -> Array:
    """The log probability of each row, indexed by agreement, level and row."""
    spread, levels = np.exp(agreements)[:, None, None], levels[:, None]
    if family is BETAS:
        outcomes = _ways_by_row(events, special.expit(levels) * spread)
        return _ways_by_row(sizes, spread) - outcomes - _ways_by_row(sizes - events, special.expit(-levels) * spread)
    distinct, places = np.unique(sizes, return_inverse=True)
    odds = np.maximum(distinct * np.exp(levels) / spread, 1e-300)
    per_event, per_row = -np.log1p(1 / odds), spread * np.log1p(odds)
    if len(distinct) > 1:
        per_event, per_row = per_event.take(places, axis=-1), per_row.take(places, axis=-1)
    return events * per_event - per_row - _ways_by_row(events, spread)


def _ways_by_row(counts: Array, x: Array) -> Array:
    distinct, places = np.unique(counts, return_inverse=True)
    return log_ways(distinct, x).take(places, axis=-1)
