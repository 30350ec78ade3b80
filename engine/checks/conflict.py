"""Prior-data conflict: the prior predictive chance of data as far out as those seen (Evans and Moshonov, 2006).

There is one rule, `Surprise.contradicts`. The functions find the chance from whatever an analysis has at hand.
"""

from typing import NamedTuple

import numpy as np
from scipy import special

from engine.beliefs.arrays import Array
from engine.beliefs.belief import Belief
from engine.exact.evidence import prior_conflict, tail_in_orders_of_magnitude
from engine.exact.likelihoods import Likelihood

THRESHOLD = 0.01  # the most that agreeing priors raise a false alarm, shared among all that are tested
_SCORES = np.array([-1.0, 0.0, 1.0])
LEVELS = special.ndtr(_SCORES)  # of the quantiles that `from_posterior` takes
_LEAST_LEARNED = 0.1  # of the prior's variance; less cannot be told from the noise of draws


class Surprise(NamedTuple):
    """`above` says on which side of the prior the data lie, and `seen` is what they say alone, if that is known.

    This is the worst of `tests` that were made of one prior, such as one for each group.
    """

    chance: float = 1.0
    above: bool = False
    seen: Belief | None = None
    tests: int = 1

    def contradicts(self, all_tests: int) -> bool:
        """With Bonferroni's correction."""
        return self.chance < THRESHOLD / all_tests


def from_likelihood(prior: Belief, likelihood: Likelihood) -> Surprise:
    """Exact. Plain agreement is seen without working it out."""
    if not prior.proper or likelihood.empty or (seen := likelihood.normalised()) is None:
        return Surprise()
    place = prior.cdf(seen.median)
    if prior.unimodal and 0.05 < place < 0.95:
        return Surprise()
    chance = prior_conflict(prior, likelihood)
    return Surprise() if chance is None else Surprise(chance, place > 0.5, seen)


def from_estimate(prior: Belief, estimate: float, error: float) -> Surprise:
    """From a maximum likelihood estimate and its standard error."""
    if not (prior.proper and error > 0):
        return Surprise()
    values, weights = prior.nodes
    return from_share_below(prior, estimate, float(weights @ special.ndtr((estimate - values) / error)))


@np.errstate(divide="ignore", over="ignore")
def from_spread(prior: Belief, sd: float, freedom: float) -> Surprise:
    """From the sd of normal rows, whose square is a scaled chi-squared."""
    if not (prior.proper and freedom > 0 and sd > 0):
        return Surprise()
    values, weights = prior.nodes
    return from_share_below(prior, sd, float(weights @ special.chdtr(freedom, freedom * (sd / values) ** 2)))


def from_posterior(prior: Belief, quantiles: Array) -> Surprise:
    """From the posterior's quantiles at `LEVELS`, with a column for each quantity that has this prior.

    In its own normal scores, the prior is Normal(0, 1). A posterior of Normal(m, v) there means that the data alone say
    m / (1 - v), which lies m / sqrt(1 - v) prior predictive sds from 0.
    """
    if not prior.proper:
        return Surprise()
    quantiles = quantiles.reshape(len(LEVELS), -1)
    low, middle, high = normal_scores(prior, quantiles.ravel()).reshape(quantiles.shape)
    learned = np.maximum(np.abs(1 - ((high - low) / 2) ** 2), _LEAST_LEARNED)
    scores = middle / np.sqrt(learned)
    alone = prior.quantile(special.ndtr(np.clip(middle / learned, -7, 7)))
    ends = {int(scores.argmin()), int(scores.argmax())}
    found = [from_share_below(prior, float(alone[at]), float(special.ndtr(scores[at]))) for at in ends]
    return worst(found)._replace(tests=len(scores))


def normal_scores(prior: Belief, values: Array) -> Array:
    below, above = (np.maximum(tail(values), 1e-300) for tail in (prior.cdf, prior.sf))
    return np.where(below < above, special.ndtri(below), -special.ndtri(above))


def worst(surprises: list[Surprise]) -> Surprise:
    return min(surprises, key=lambda each: each.chance)


def from_share_below(prior: Belief, estimate: float, below: float) -> Surprise:
    """Two-sided. A value where the prior is high, such as 0 for a spread, is no surprise however far out it lies."""
    if prior.density(estimate) > prior.density(prior.median) / 10:
        return Surprise()
    chance = 2 * min(below, 1 - below)
    if prior.has_pole and prior.support[0] == 0:
        chance = max(chance, tail_in_orders_of_magnitude(prior, estimate, prior.support[1]))
    return Surprise(chance, below > 0.5)
