"""Warnings that a regression's data, or its family, call for."""

import math
import re
from functools import partial

import numpy as np

from engine.bases.glm.design import Design
from engine.bases.glm.families import FAMILY, IDENTITY, LOGIT
from engine.bases.glm.fitted import Fitted, best_linear
from engine.bases.glm.predictors import Predictor
from engine.contract.finding import Notice, Offer
from engine.contract.recipe import Recipe
from engine.tables.notation import folded
from engine.wording.chances import quoted
from engine.wording.nouns import listed
from engine.wording.numbers import plain

_IDENTIFIER = re.compile(r"(.*[ _-])?(id|no\.?|nr\.?|#|key|code)")
_OVERDISPERSED = 1.3  # times the variance that the family allows


def cautions(recipe: Recipe, fitted: Fitted) -> list[Notice]:
    """They wait for the end of the run, since they pass over all the rows."""
    if not fitted.run.final:
        return []
    found = (*_identifiers(fitted.design), _separation(fitted), _other_family(recipe, fitted))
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
    design, link = fitted.design, fitted.design.outcome.family.link
    if link is IDENTITY:
        return None
    values, sizes = design.observed
    some, short = values > 0, (values < sizes) | (link is not LOGIT)
    names = [quoted(each.name) for each in design.predictors if _splits(each, some, short)]
    if not names and link is LOGIT and design.terms and not design.groups:
        linear = best_linear(fitted.problem, fitted.run)
        names = [quoted(each.name) for each in design.predictors] * bool(linear[some].min() > linear[short].max())
    if not names:
        return None
    return Notice(
        f"For some values of {listed(names)}, the outcome is always the same (perfect separation). The data then give "
        "the direction of the effect, but its size comes from the prior. State a prior that you believe, merge rare "
        "labels, or remove the column if it gives the outcome away."
    )


def _other_family(recipe: Recipe, fitted: Fitted) -> Notice | None:
    design, outcome = fitted.design, fitted.design.outcome
    (values, sizes), family = design.observed, outcome.family
    if family.link is IDENTITY and np.isin(values, (0, 1)).all():
        offer = Offer("Treat it as yes or no", partial(FAMILY.write, recipe, "bernoulli"))
        return Notice(f"{outcome.name} is only ever 0 or 1, but is treated as an amount.", offer)
    spare = np.count_nonzero(sizes) - len(design.terms) - 1
    if not family.size_role or family.slots or spare < 5:
        return None
    mean = fitted.mean(best_linear(fitted.problem, fitted.run))
    variance = sizes * mean * (1 - mean if family.link is LOGIT else 1)
    ratio = float(np.sum((values - sizes * mean) ** 2 / np.maximum(variance, 0.05))) / spare
    if ratio < max(_OVERDISPERSED, 1 + 4 * math.sqrt(2 / spare)):
        return None
    text = (
        f"{outcome.name} varies {plain(ratio, 2)} times as much as this model allows, so the intervals are too narrow."
    )
    if family.link is LOGIT:
        return Notice(f"{text} Add a predictor, or a Group with a label for each row.")
    return Notice(text, Offer("Allow for that", partial(FAMILY.write, recipe, "negative_binomial")))
