"""Other priors that someone might hold on one unknown: neutral, sceptical, optimistic, or open to surprise."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from engine.beliefs.belief import Belief
from engine.beliefs.families import Distribution
from engine.exact.likelihoods import Likelihood
from engine.exact.update import update
from engine.inputs.priors import SURE, Scale
from engine.inputs.question import Question
from engine.model.priors import read_prior
from engine.views.sensitivity import Conclusion, PriorSensitivity
from engine.views.summary import Summary
from engine.wording.nouns import Noun
from engine.wording.numbers import PERCENT, Unit

_LEAN = 1.28  # in sds from the target, which leaves about a 10% chance on its other side
_WIDEST = 0.5  # the sd of a leaning prior: on the logit or log scale, or in sds of one measurement
_FIRM = 0.75  # a prior with a smaller sd than this, on the same scale, holds a view


def prior_words(prior: Belief, unit: Unit) -> str:
    if not prior.proper:
        return "Nothing assumed"
    low, high = prior.eti(SURE)
    return f"{PERCENT.exact(SURE)} sure of {unit.region([(low, high)], (high - low) / 4, 1)}"


@dataclass(frozen=True)
class Outlooks(PriorSensitivity):
    """`summary` is the exact result of the user's own prior."""

    scale: Scale
    worth: Noun
    prior: Distribution
    likelihood: Likelihood
    summary: Summary
    question: Question | None

    @property
    def claim(self) -> str:
        return self._question.words if self._question else ""

    @property
    def targets(self) -> list[float]:
        return [end for end in self._question.region if math.isfinite(end)] if self._question else []

    def own(self) -> Conclusion:
        return self._outlook(self.prior, self.summary.quantity.belief)

    def neutral(self) -> Conclusion:
        return self._outlook(read_prior(self.scale.default, self.scale.support))

    def leaning(self, hopeful: bool) -> Conclusion:
        return self._outlook(self.scale.from_guess(self._guesses[hopeful], self.weight(hopeful)))

    def weight(self, hopeful: bool) -> float:
        guess = self._guesses[hopeful]
        return self.scale.weight(guess, self._spread * self._slope(guess))

    def chance(self, hopeful: bool, weight: float) -> float:
        assert self._question is not None
        prior = self.scale.from_guess(self._guesses[hopeful], weight)
        return self._question.probability(update(prior, self.likelihood).posterior)

    def expects(self, hopeful: bool) -> str:
        guess = self._guesses[hopeful]
        return self.scale.unit.estimate(guess, self._spread * self._slope(guess), 1)

    @cached_property
    def _question(self) -> Question | None:
        """None also where a target at the edge of what is possible leaves nothing to doubt."""
        least, most = self.scale.support
        ends = self.question.region if self.question else ()
        return self.question if any(least < end < most for end in ends) else None

    def _outlook(self, prior: Distribution, posterior: Belief | None = None) -> Conclusion:
        posterior = posterior or update(prior, self.likelihood).posterior
        chance = self._question.probability(posterior) if self._question else None
        return Conclusion(prior_words(prior, self.scale.unit), posterior, chance)

    @cached_property
    def _guesses(self) -> tuple[float, float]:
        """What a sceptic and an optimist expect: either side of the target.

        With no target, they stand either side of the estimate and of a firm prior, so as to go further than the user.
        """
        least, most = self.scale.support
        estimate = self.summary.median
        lean = _LEAN * self._spread
        if self._question is None:
            views = [estimate, self.prior.median] if self._own_spread < _FIRM else [estimate]
            return self._back(self._link(min(views)) - lean), self._back(self._link(max(views)) + lean)
        low, high = self._question.region
        if least < low and high < most:
            start, end = self._link(low), self._link(high)
            outside = start - lean if self._link(estimate) < (start + end) / 2 else end + lean
            return self._back(outside), self._back((start + end) / 2)
        edge, side = (self._link(low), 1) if high >= most else (self._link(high), -1)
        return self._back(edge - side * lean), self._back(edge + side * lean)

    @cached_property
    def _own_spread(self) -> float:
        if not self.prior.proper:
            return math.inf
        low, high = (self._link(end) for end in self.prior.eti(0.6827))
        return (high - low) / 2

    @property
    def _spread(self) -> float:
        """A leaning prior is as firm as the user's, or firmer if that one is vague."""
        return min(self._own_spread, _WIDEST) or _WIDEST

    def _link(self, x: float) -> float:
        least, most = self.scale.support
        if math.isinf(least):
            return x / self._slope(x)
        return float(special.logit(np.clip(x, 1e-100, 1 - 1e-14)) if most == 1 else np.log(np.clip(x, 1e-100, 1e100)))

    def _back(self, u: float) -> float:
        least, most = self.scale.support
        return u * self._slope(u) if math.isinf(least) else float(special.expit(u) if most == 1 else np.exp(u))

    def _slope(self, x: float) -> float:
        least, most = self.scale.support
        return math.sqrt(self.scale.weight(x, 1)) if math.isinf(least) else x * (1 - x / most)
