"""Rewrites a prior that the data contradict."""

import math

import numpy as np

from engine.beliefs.families import Beta, Cauchy, Distribution, LogNormal, Mixture
from engine.checks.conflict import from_likelihood
from engine.contract.recipe import Recipe
from engine.exact.likelihoods import Likelihood
from engine.inputs.priors import SURE

_VAGUE_SHARE = 0.2


def open_to_surprise(key: str, prior: Distribution, likelihood: Likelihood, recipe: Recipe) -> Recipe:
    """With a robust mixture, whose vague part takes over as far as the data demand. Failing that, with the default."""
    least, most = likelihood.support
    vague: Distribution = Beta(1, 1)
    if math.isinf(least):
        vague = Cauchy(prior.median, 5 * float(np.ptp(prior.eti(SURE))))
    elif math.isinf(most):
        vague = LogNormal(math.log(max(prior.median, 1e-100)), 2)
    mixture = Mixture([1 - _VAGUE_SHARE, _VAGUE_SHARE], [prior, vague])
    too_narrow = from_likelihood(mixture, likelihood).contradicts(1)
    return recipe.with_value("priors", key, None if too_narrow else mixture.text(4))
