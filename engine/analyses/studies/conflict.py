"""Whether the studies contradict a stated prior. A posterior need not show it."""

from dataclasses import replace

import numpy as np
from scipy import special

from engine.analyses.studies.fit import MEAN, SPREAD, Pooled
from engine.checks import conflict
from engine.contract.posterior import Posterior
from engine.contract.prior_tests import PriorTest, to_default
from engine.contract.recipe import Recipe
from engine.errors import InputError
from engine.model.priors import read_distribution


def _surprise_at_mean(found: Pooled) -> conflict.Surprise:
    """A wide spread can hide a wrong prior on the mean, so that is held against a fit without it."""
    problem = found.problem
    prior = problem.mean_prior
    if not prior.proper or 0.05 < prior.cdf(float(np.median(problem.studies.likelihoods.estimates))) < 0.95:
        return conflict.Surprise()
    try:
        alone = replace(problem, mean_prior=read_distribution(found.kind.mean_prior)).fit().effects.mean
    except InputError:
        return conflict.Surprise()
    values, weights = prior.nodes
    return conflict.from_share_below(prior, alone.median, float(weights @ alone.sf(values)))


def _surprise_at_spread(found: Pooled) -> conflict.Surprise:
    """By Cochran's Q, which is chi-squared at the true spread."""
    prior = found.problem.spread_prior
    studies = found.problem.studies.likelihoods
    freedom = len(studies) - 1
    if not (prior.proper and freedom):
        return conflict.Surprise()
    values, weights = prior.nodes
    below = float(weights @ special.chdtr(freedom, studies.cochran_q(np.minimum(values, 1e100))))
    if below < 0.5 and not studies.errors_are_given:  # corrected counts of rare events look more alike than they are
        return conflict.Surprise()
    return conflict.from_share_below(prior, studies.estimated_spread, below)


def prior_tests(recipe: Recipe, found: Pooled, posterior: Posterior) -> list[PriorTest]:
    unknowns = {
        MEAN: (found.problem.mean_prior, _surprise_at_mean),
        SPREAD: (found.problem.spread_prior, _surprise_at_spread),
    }
    tests = []
    for key, (prior, surprise) in unknowns.items():
        if key.name in recipe.priors:
            label, _, unit = posterior.marginals[key]
            tests.append(PriorTest(label, prior, surprise(found), to_default(key.name), unit))
    return tests
