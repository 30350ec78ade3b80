"""Which predictors matter, given how many were tried, and which matter most."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

from engine.bases.glm.averages import ZERO
from engine.bases.glm.design import Regressor
from engine.bases.glm.fitted import Fitted
from engine.bases.glm.predictors import Predictor
from engine.decisions.evidence import count_convincing, log_odds_of_estimates
from engine.figures.marks import Values

_TYPICAL_EFFECT = 0.25  # sds of the outcome, or units of the link, for one sd of a predictor
_FEWEST_FREEDOM = 3
_MOST_ROWS = 5000  # from which the size of an effect is taken


class Link(NamedTuple):
    """A predictor, or a pair that interacts. `size` is the sd over the rows of what it adds to the linear predictor."""

    predictors: tuple[Predictor, ...]
    log_odds: float
    size: float
    clear: bool = False

    @property
    def source(self) -> str:
        return ":".join(each.name for each in self.predictors)


def _normal_score(draws: Values, freedom: float, dimensions: float | None = None) -> float:
    """Of Wald's test that all of some quantities are 0, from their draws as (quantity, draw)."""
    scores = draws / np.maximum(draws.std(axis=1, keepdims=True), 1e-300)
    means = scores.mean(axis=1)
    statistic = means @ np.linalg.solve(np.atleast_2d(np.cov(scores)) + 1e-9 * np.eye(len(means)), means)
    dimensions = dimensions or len(means)
    p_value = special.fdtrc(dimensions, freedom, statistic / dimensions * freedom / (freedom - 2))
    return float(-special.ndtri(max(p_value, 1e-300) / 2))


def _freedom(fitted: Fitted, regressors: Sequence[Regressor]) -> float:
    """An effect that varies by group, or lies wholly between groups, is known from only so many."""
    design = fitted.design
    factor = regressors[0].term.factors[0]
    counts = [int(design.kept.sum()) - len(design.slopes) - 1] if not design.family.quasi.fixed else [10_000]
    for groups in design.groups:
        if factor in groups.varying or groups.share_within(factor) < 1e-9:
            counts.append(len(groups.labels.names) - 1)
    return max(min(counts), _FEWEST_FREEDOM)


def _log_odds(fitted: Fitted, predictors: tuple[Predictor, ...], regressors: Sequence[Regressor]) -> float:
    """By its slopes, by its average effects, or by its whole curve, whichever says most."""
    design = fitted.design

    def draws(names: Sequence[str]) -> Values:
        return np.array([fitted.run.draws(name).ravel() for name in names])

    freedom = _freedom(fitted, regressors)
    prefixes = ("", ZERO) if design.family.zeros else ("",)
    straight = [each for each in regressors if not each.spline]
    slopes = draws([prefix + each.name for prefix in prefixes for each in straight])
    changes = (each for each in fitted.problem.changes if (each.factor.predictor,) == predictors)
    averages = [each.name for each in changes if each.stratum is None]
    paired = {factor.predictor for term in design.terms if len(term.factors) > 1 for factor in term.factors}
    scores = [_normal_score(draws(averages), freedom)] if averages else []
    if len(predictors) > 1 or predictors[0] not in paired:  # or a slope would be that at one label of its partner
        scores.append(_normal_score(slopes, freedom))
    if bends := [each for each in regressors if each.spline]:
        weights = draws([each.name for each in bends])
        priors = np.array([each.spline.sd * each.looseness for each in bends if each.spline])
        learned = max(float(np.sum(1 - (weights.std(axis=1) / priors) ** 2)), 1.0)
        scores.append(_normal_score(np.vstack([slopes, weights]), freedom, len(slopes) + learned))
    rows = slice(None, None, len(design.kept) // _MOST_ROWS + 1)
    errors = [own.std() * design.values(each)[rows].std() for own, each in zip(slopes, straight, strict=False)]
    scale = _TYPICAL_EFFECT * design.outcome.level(design.modelled)[1] / (float(np.median(errors)) or math.inf)
    return float(log_odds_of_estimates(np.array([max(scores)]), np.ones(1), scale)[0])


def links(fitted: Fitted) -> list[Link]:
    """The clear ones first, and the larger first. The rest follow from the surest down."""
    design = fitted.design
    owned: dict[tuple[Predictor, ...], list[Regressor]] = {}
    for each in design.regressors:
        if each.groups is None:
            owned.setdefault(tuple(factor.predictor for factor in each.term.factors), []).append(each)
    found = []
    for predictors, regressors in owned.items():
        added = sum(fitted.coefficients[each.name] * design.values(each) for each in regressors)
        found.append(Link(predictors, _log_odds(fitted, predictors, regressors), float(np.std(added))))
    found.sort(key=lambda link: -link.log_odds)
    count = count_convincing([link.log_odds for link in found])
    clear = sorted((link._replace(clear=True) for link in found[:count]), key=lambda link: -link.size)
    return [*clear, *found[count:]]
