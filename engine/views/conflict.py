"""The warning that the data contradict a prior."""

import math

import numpy as np

from engine.beliefs.families import Beta, Cauchy, Distribution, LogNormal, Mixture
from engine.contract.finding import Notice, Offer
from engine.contract.recipe import Recipe
from engine.exact.evidence import in_conflict
from engine.exact.likelihoods import Likelihood
from engine.inputs.priors import SURE, PriorInput, Scale
from engine.wording.numbers import Unit

_SURPRISE = 0.2


def conflict_notices(
    recipe: Recipe, given: PriorInput | None, prior: Distribution, likelihood: Likelihood, unit: Unit
) -> list[Notice]:
    """A warning if the data contradict the prior, with an offer to rewrite it where there is an input to write to."""
    if not in_conflict(prior, likelihood):
        return []
    low, high = prior.eti(SURE)
    expected, shape = unit.region([(low, high)], (high - low) / 4, 1), likelihood.normalised()
    seen = f"about {unit.estimate(shape.median, np.ptp(shape.eti(0.8)))}" if shape else "other values"
    said = f"It expected {expected}, but they point to {seen}" if prior.unimodal else f"They point to {seen}"
    text = f"The data contradict your prior. {said}, so this result may suit neither. Check both for mistakes."
    if given is None:
        return [Notice(text)]
    wider = _open_to_surprise(prior, given.scale)
    if in_conflict(wider, likelihood):
        return [Notice(text, Offer("Drop the prior", lambda: recipe.with_value("priors", given.key, None)))]
    return [Notice(text, Offer("Allow for a surprise", lambda: recipe.with_value("priors", given.key, wider.text(4))))]


def _open_to_surprise(prior: Distribution, scale: Scale) -> Distribution:
    """A robust mixture: where the data contradict the prior, its vague part takes over."""
    least, most = scale.support
    vague: Distribution = Beta(1, 1)
    if math.isinf(least):
        vague = Cauchy(prior.median, 5 * float(np.ptp(prior.eti(SURE))))
    elif math.isinf(most):
        vague = LogNormal(math.log(max(prior.median, 1e-100)), 2)
    return Mixture([1 - _SURPRISE, _SURPRISE], [prior, vague])
