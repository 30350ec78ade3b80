"""Whether to ship an arm of an experiment, and how much more it would take to know."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np
from scipy import special

from engine.beliefs.arrays import Array, Interval
from engine.beliefs.odds import LOG_ODDS_TO_CLAIM
from engine.decisions.evidence import TYPICAL_LIFT, allowing_for, convincing, log_odds_of_estimates

Advice = Literal["ship", "wait", "flat", "stop"]  # the most hopeful first

POWER = 0.8  # the chance of finding a lift, in a plan
_TYPICAL_SDS = 0.5  # no typical effect is taken to be larger, whatever the level
_SUSPICIOUS = math.log(3)  # the odds of harm at which a winner is held back
_MULTIPLES = np.geomspace(1.02, 1000, 90)
_LEVELS = special.ndtri((np.arange(41) + 0.5) / 41)
_SCORES = np.linspace(0, 12, 601)


def yardstick(level: float, sd: float, support: Interval) -> float:
    """What effects on a metric are large or small beside: its level if that has a true zero, and otherwise its sd."""
    low, high = support
    return sd if low < 0 else min(level, high - level, sd * _TYPICAL_SDS / TYPICAL_LIFT)


@lru_cache(maxsize=1024)  # each redraw asks for the same ones many times
def _log_odds(estimate: float, error: float, scale: float) -> float:
    return float(log_odds_of_estimates(np.array(estimate), np.array(error), scale))


class Result(NamedTuple):
    """One metric in one arm against the control, signed so that more is better, and in the metric's own units.

    `estimate` and `error` are of the data alone, and the belief lies between `low` and `high`. `tries` counts the
    results that share one chance of a claim. `tolerance` is the largest change that does not matter, and `waived` says
    that the user stated it, so that even a real change within it is passed over.
    """

    estimate: float
    error: float
    low: float
    high: float
    scale: float
    tries: int
    tolerance: float
    waived: bool

    def _log_odds_against(self, value: float) -> float:
        return _log_odds(self.estimate - value, self.error, self.scale)

    @property
    def log_odds(self) -> float:
        """That there is any effect."""
        return allowing_for(self._log_odds_against(0.0), self.tries)

    @property
    def gain(self) -> bool:
        return min(self.low, self.estimate) > 0 and convincing(self.log_odds)

    @property
    def harm(self) -> bool:
        return max(self.high, self.estimate) < 0 and convincing(self.log_odds)

    @property
    def no_gain_that_matters(self) -> bool:
        """It takes the same odds as a claim, so that it too can be watched daily."""
        return self.estimate < self.tolerance and convincing(self._log_odds_against(self.tolerance))

    @property
    def no_harm_that_matters(self) -> bool:
        return self.estimate > -self.tolerance and convincing(self._log_odds_against(-self.tolerance))

    @property
    def blocks(self) -> bool:
        """Real harm, unless it may be within a stated tolerance."""
        return self.harm and not (self.waived and self.estimate > -self.tolerance)

    @property
    def worries(self) -> bool:
        """Harm that is likely, and not known to be tolerable."""
        return self.high < 0 and self.log_odds >= _SUSPICIOUS and not (self.waived and self.no_harm_that_matters)


def advice_on(primary: Result, guardrails: Sequence[Result]) -> Advice:
    if primary.harm or any(each.blocks for each in guardrails):
        return "stop"
    if primary.no_gain_that_matters and (primary.waived or not primary.gain):
        return "flat"
    return "ship" if primary.gain and not any(each.worries for each in guardrails) else "wait"


def multiple_needed(result: Result, limit: float) -> float:
    """How many times the data so far would, as likely as not, show an effect or put it on the near side of `limit`.

    With m times the data, the estimate moves by a normal step of variance error² (1 − 1 / m).
    """
    multiples = _MULTIPLES[:, None]
    estimates = result.estimate + result.error * np.sqrt(1 - 1 / multiples) * _LEVELS
    errors = np.broadcast_to(result.error / np.sqrt(multiples), estimates.shape)
    real = log_odds_of_estimates(estimates, errors, result.scale) + allowing_for(0, result.tries) >= LOG_ODDS_TO_CLAIM
    within = log_odds_of_estimates(estimates - limit, errors, result.scale) >= LOG_ODDS_TO_CLAIM
    within &= (estimates - limit) * limit < 0
    if limit < 0 and result.waived:  # harm that is real must also be shown to pass the limit
        real &= estimates < limit
    cleared = limit < 0 and log_odds_of_estimates(estimates, errors, result.scale) < 0
    settled = (real | within | cleared).mean(axis=1) >= 0.5
    return float(_MULTIPLES[settled.argmax()]) if settled.any() else math.inf


def chance_of_finding(effect: float, errors: Array, scale: float, tries: int) -> Array:
    """That a true effect is claimed at one look, where its estimate has each of these errors."""
    log_odds = log_odds_of_estimates(np.outer(errors, _SCORES), errors[:, None], scale) + allowing_for(0, tries)
    needed = np.array([np.interp(LOG_ODDS_TO_CLAIM, each, _SCORES) for each in log_odds])
    return np.asarray(special.ndtr(abs(effect) / errors - needed))


def units_needed(effect: float, variance: float, scale: float, tries: int) -> float:
    """In each arm, to find an effect with the chance `POWER`. `variance` is that of a difference between two units."""
    units = variance / effect**2 * np.geomspace(4, 100, 30)
    chances = chance_of_finding(effect, np.sqrt(variance / units), scale, tries)
    return float(np.exp(np.interp(POWER, chances, np.log(units))))
