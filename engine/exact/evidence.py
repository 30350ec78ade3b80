"""How the data bear on a point value, and on the prior itself."""

import math

import numpy as np
from scipy import special

from engine.beliefs.belief import Belief
from engine.beliefs.distribution import Distribution
from engine.beliefs.families import Normal, truncate
from engine.beliefs.transformed import reciprocal
from engine.errors import InputError
from engine.exact.likelihoods import (
    BinomialLikelihood,
    Likelihood,
    MeanWaitLikelihood,
    NormalLikelihood,
    PoissonLikelihood,
)
from engine.exact.predictive import Exposure, Trials
from engine.exact.update import Update

_KNOTS = 240
_LEVELS = (np.arange(2000) + 0.5) / 2000


def log_bayes_factor(update: Update, likelihood: Likelihood, null: float) -> float | None:
    """The log Bayes factor for the prior against the point `null`.

    It is None under an improper prior, and infinite if the data are impossible at `null`.
    """
    low, high = likelihood.support
    if not (low <= null <= high and math.isfinite(null)):
        allowed = f"between {low:g} and {high:g}" if high < math.inf else f"{low:g} or more" if low == 0 else "finite"
        raise InputError(f"The value to test is {null:g}. It must be {allowed}.")
    return None if update.log_evidence is None else update.log_evidence - likelihood.log(null)


def prior_conflict(prior: Belief, likelihood: Likelihood) -> float | None:
    """The prior predictive probability of a total, or a mean, no likelier than the one seen (Evans and Moshonov).

    A small value means that the data contradict the prior. It is None with no data or an improper prior.
    """
    if isinstance(prior, Distribution):
        prior = truncate(prior, *likelihood.support)
    likelihood = likelihood.effective()
    if isinstance(likelihood, MeanWaitLikelihood):
        prior = reciprocal(prior)
        likelihood = likelihood.rates
    if not prior.proper or (shape := likelihood.normalised()) is None:
        return None
    if not isinstance(likelihood, BinomialLikelihood | PoissonLikelihood | NormalLikelihood):
        values, weights = prior.nodes
        return min(2 * float(min(weights @ shape.cdf(values), weights @ shape.sf(values))), 1.0)
    chance = _predictive_tail(prior, likelihood)
    if prior.has_pole and not isinstance(likelihood, NormalLikelihood):
        chance = max(chance, tail_in_orders_of_magnitude(prior, shape.median, likelihood.support[1]))
    return min(chance, 1.0)


def _predictive_tail(prior: Belief, likelihood: Likelihood) -> float:
    match likelihood:
        case BinomialLikelihood(successes, trials):
            return Trials(trials).table(prior, _KNOTS, successes).no_likelier_than(successes)
        case PoissonLikelihood(events, exposure):
            return Exposure(exposure).table(prior, _KNOTS, events).no_likelier_than(events)
    assert isinstance(likelihood, NormalLikelihood)
    seen = likelihood.data.mean
    from engine.exact.next_value import next_measurement  # not needed for the first plot

    predicted = next_measurement(prior, likelihood.standard_error)
    if isinstance(predicted, Normal):
        return 2 * float(special.ndtr(-abs(seen - predicted.mean) / predicted.sd))
    # The margin keeps quadrature error from ranking the points of a level stretch.
    return float(np.mean(predicted.log_density(predicted.quantile(_LEVELS)) <= predicted.log_density(seen) + 1e-3))


@np.errstate(all="ignore")
def tail_in_orders_of_magnitude(prior: Belief, seen: float, most: float) -> float:
    """The prior's mass at rates no denser than `seen` on the log or logit scale.

    Priors such as Gamma(0.001, 0.001) are vague on that scale. Their density soars near 0, yet they rule nothing out.
    """
    values, weights = prior.nodes
    rates = np.clip(np.append(values, seen), 1e-300, most * (1 - 1e-16))
    heights = prior.log_density(rates) + np.log(rates) + np.log1p(-rates / most)
    return float(weights[heights[:-1] <= heights[-1]].sum())
