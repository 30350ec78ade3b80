"""The shares as a posterior, as a model, and against their prior."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.analyses.categories.counts import Categories
from engine.beliefs.families import Beta
from engine.checks import conflict
from engine.contract.analysis import ModelText
from engine.contract.posterior import Posterior, Quantity
from engine.contract.prior_tests import PriorTest
from engine.contract.recipe import Recipe
from engine.exact.conjugate.categories import Shares
from engine.exact.likelihoods import BinomialLikelihood
from engine.formulas.keys import Key
from engine.tables.table import Table
from engine.wording.numbers import PERCENT

# Independent Gamma variables over their sum are Dirichlet, and Poisson counts update each as the shares require.
_MODEL = """weight[category] ~ Gamma(prior, 1)
count ~ Poisson(weight[category])
share[category] = weight[category] / sum(weight[category])"""
_EFFECTIVE = "# The rows are not independent, so each count is an effective one. Its fraction has joined the prior.\n"


def model_of(given: Categories) -> ModelText:
    fractions, counts = np.modf(given.effective_counts)
    table = Table.from_columns({"category": given.names, "prior": given.prior + fractions, "count": counts})
    return _EFFECTIVE + _MODEL if given.design_effect > 1 else _MODEL, table


def posterior_of(names: Sequence[str], shares: Shares) -> Posterior:
    beliefs = zip(names, shares.beliefs, strict=True)
    marginals = {Key("share", (name,)): Quantity(name, belief, PERCENT) for name, belief in beliefs}
    return Posterior(marginals, lambda _, count, rng: dict(zip(marginals, shares.draws(count, rng).T, strict=True)))


def prior_tests(given: Categories) -> list[PriorTest]:
    """Of the share that lies furthest from its prior. Pseudo-counts of 1 or less rule nothing out."""
    total = float(given.effective_counts.sum())
    if not total or given.prior.max() <= 1:
        return []
    expected = total * given.prior / given.prior.sum()
    at = int((np.abs(given.effective_counts - expected) / np.sqrt(expected)).argmax())
    prior = Beta(given.prior[at], np.delete(given.prior, at).sum())
    surprise = conflict.from_likelihood(prior, BinomialLikelihood(float(given.effective_counts[at]), total))
    surprise = surprise._replace(tests=len(given.names) - 1)  # the last share follows from the others
    even = dict.fromkeys(given.names, 1)  # the default would forget the categories that were never seen
    label = f"Share of {given.names[at]}"
    return [PriorTest(label, prior, surprise, lambda recipe: recipe.with_value("priors", "shares", even), PERCENT)]


def carried_over(given: Categories, fresh: Recipe) -> Recipe:
    weights = dict(zip(given.names, (given.prior + given.effective_counts).tolist(), strict=True))
    return replace(fresh, priors={"shares": weights})
