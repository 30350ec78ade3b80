"""The evidence that a claim needs: odds of 10 to 1 against "nothing there", however often one has looked.

The odds are a Bayes factor of a Cauchy prior on the effect against an effect of exactly 0, where the belief about the
effect stands for its likelihood. Such odds seldom reach 10 by luck, even if they are watched daily (Ville, 1939).
"""

import math
from collections.abc import Sequence

import numpy as np
from scipy import special

from engine.beliefs.arrays import Array
from engine.beliefs.belief import Belief
from engine.beliefs.odds import LOG_ODDS_TO_CLAIM, ODDS_TO_CLAIM
from engine.beliefs.scored import Scored

LUCK_ALLOWED = 1 / (1 + ODDS_TO_CLAIM)
TYPICAL_LIFT = 0.15  # half of all real differences between groups are taken to be larger
_LOG_SURE = 40.0  # beyond the reach of a table of scores
_NARROWEST = 0.25  # of the standard error: no prior is narrower, or weak data could not speak against an effect
_ONE_SD_TAIL = 0.1587
_LEVELS = (np.arange(400) + 0.5) / 400
_SCORES = special.ndtri((np.arange(48) + 0.5) / 48)


def log_odds_of_effect(effect: Belief, scale: float) -> float:
    """That an effect is not 0. Half of all real effects are taken to be larger than `scale`."""
    return _log_odds(effect.quantile(_LEVELS), effect.density(0.0), scale)


def log_odds_of_gap(first: Scored, second: Scored, scale: float) -> float:
    """The same for the difference of two independent quantities, without the cost of tabulating it."""
    x = np.union1d(first.table.x[::4], second.table.x[::4])
    middles = (x[1:] + x[:-1]) / 2
    overlap = float((first.density(middles) * np.diff(x)) @ second.density(middles))
    gaps = first.table.value(_SCORES)[:, None] - second.table.value(_SCORES)
    return _log_odds(gaps.ravel(), overlap, scale)


def log_odds_of_estimates(estimates: Array, errors: Array, scale: float) -> Array:
    """The same for normal estimates with these standard errors."""
    scores = estimates / errors
    widths = np.hypot(scale / errors, _NARROWEST)
    logs = np.log(special.voigt_profile(scores, 1, widths) * math.sqrt(math.tau)) + scores**2 / 2
    return np.asarray(np.minimum(logs, _LOG_SURE))


def _log_odds(values: Array, at_zero: float, scale: float) -> float:
    """`values` are evenly spread over the belief, whose density at 0 is `at_zero`."""
    values = np.sort(values)
    tail = int(_ONE_SD_TAIL * len(values))
    error = float(values[-1 - tail] - values[tail]) / 2
    scale = math.hypot(scale, _NARROWEST * error)
    if not (at_zero > 0 and scale > 0):
        return _LOG_SURE if np.median(values) else 0.0
    expected = float(np.mean(1 / (1 + (values / scale) ** 2))) / (math.pi * scale)
    return min(math.log(max(expected, 1e-300)) - math.log(at_zero), _LOG_SURE)


def allowing_for(log_odds: float, tries: float) -> float:
    """The odds for the most striking of several arms, metrics or segments, which share one prior chance."""
    return log_odds - math.log(max(tries, 1))


def convincing(log_odds: float) -> bool:
    return log_odds >= LOG_ODDS_TO_CLAIM


def count_convincing(log_odds: Sequence[float]) -> int:
    """How many of those that were tried can be claimed, from the surest down. The k-th of G needs odds of 10 G / k."""
    ranked = enumerate(sorted(log_odds, reverse=True), 1)
    return max((k for k, odds in ranked if convincing(allowing_for(odds, len(log_odds) / k))), default=0)


def chance_of_luck(log_odds: float) -> float:
    """That there is nothing there, for someone who thought that as likely as not."""
    return float(special.expit(-log_odds))
