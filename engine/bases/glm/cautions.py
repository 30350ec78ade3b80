"""Warnings that a regression's data, or its family, call for."""

import re
from functools import partial

import numpy as np

from engine.bases.glm.design import Design
from engine.bases.glm.families import BERNOULLI, FAMILY, IDENTITY, LOGIT
from engine.bases.glm.fitted import Fitted
from engine.bases.glm.inputs import keeps_own_scale
from engine.bases.glm.linear import Linear
from engine.bases.glm.predictors import Predictor
from engine.contract.finding import Notice, Offer
from engine.contract.recipe import Recipe
from engine.tables.notation import folded
from engine.wording.chances import quoted
from engine.wording.nouns import listed

_IDENTIFIER = re.compile(r"(.*[ _-])?(id|no\.?|nr\.?|#|key|code)")


def cautions(recipe: Recipe, fitted: Fitted) -> list[Notice]:
    """They wait for the end of the run, since they pass over all the rows."""
    if not fitted.run.final:
        return []
    found = (*_identifiers(fitted.design), _separation(fitted), _other_family(recipe, fitted.problem))
    return [notice for notice in found if notice]


def _identifiers(design: Design) -> list[Notice]:
    named = (each for each in design.predictors if each.kind == "number" and _IDENTIFIER.fullmatch(folded(each.name)))
    return [
        Notice(f"{quoted(each.name)} seems to number the rows. Unless their order means something, remove it.")
        for each in named
        if len(np.unique(each.values)) == len(each.values)
    ]


def _splits(predictor: Predictor, some: np.ndarray, short: np.ndarray) -> bool:
    """`some` rows have an event, and `short` ones could have had more."""
    values = predictor.values
    if predictor.choices:
        codes = values.astype(int)
        return not (np.bincount(codes, some).all() and np.bincount(codes, short).all())
    return bool(values[some].min() >= values[short].max() or values[some].max() <= values[short].min())


def _separation(fitted: Fitted) -> Notice | None:
    design, link = fitted.design, fitted.design.family.link
    if not design.family.whole:
        return None
    values, sizes = design.observed
    some, short = values > 0, (values < sizes) | (link is not LOGIT)
    names = [quoted(each.name) for each in design.predictors if _splits(each, some, short)]
    if not names and link is LOGIT and design.terms and not design.groups:
        means = dict(zip(fitted.run.names, fitted.run.values.mean(axis=(1, 2)), strict=True))
        linear = fitted.problem.model.row_values("linear", means)
        if linear[some[design.kept]].min() > linear[short[design.kept]].max():
            names = [quoted(each.name) for each in design.predictors]
    if not names:
        return None
    return Notice(
        f"For some values of {listed(names)}, the outcome is always the same (perfect separation). The data then give "
        "the direction of the effect, but its size comes from the prior. State a prior that you believe, merge rare "
        "labels, or remove the column if it gives the outcome away."
    )


def _other_family(recipe: Recipe, problem: Linear) -> Notice | None:
    """Where the user has fixed the family, or its scale, the checks can only advise."""
    design = problem.design
    if design.family.link is IDENTITY and np.isin(design.observed[0], (0, 1)).all():
        offer = Offer("Treat it as yes or no", partial(FAMILY.write, recipe, BERNOULLI.key))
        return Notice(f"Every value of {design.outcome.name} is 0 or 1, but it is treated as an amount.", offer)
    if problem.advice is None:
        return None
    family, says = problem.advice
    if keeps_own_scale(recipe):
        return Notice(f"{says} The model stays as it is, since your priors or payoffs are on its scale.")
    return Notice(says, Offer(f"Change to: {family.label.lower()}", partial(FAMILY.write, recipe, family.key)))
