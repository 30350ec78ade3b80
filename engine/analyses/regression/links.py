"""Which predictors matter, given how many were tried, and which matter most."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from engine.bases.glm.averages import ZERO
from engine.bases.glm.design import Design, Regressor
from engine.bases.glm.fitted import Fitted
from engine.bases.glm.odds import freedom_of, log_odds_of_score, normal_score
from engine.bases.glm.predictors import Predictor
from engine.decisions.evidence import allowing_for, convincing, count_convincing
from engine.figures.marks import Values

_TANGLED = 0.7  # the correlation of two predictors, or of their slopes, from which either can hide the other
_MOST_ROWS = 5000  # from which the size of an effect is taken


class PredictorEffect(NamedTuple):
    """A predictor, or a pair that interacts. `size` is the sd over the rows of what it adds to the linear predictor."""

    predictors: tuple[Predictor, ...]
    log_odds: float
    size: float
    clear: bool = False

    @property
    def source(self) -> str:
        return ":".join(each.name for each in self.predictors)


def _some_values(design: Design, regressor: Regressor) -> Values:
    return design.values(regressor)[:: len(design.kept) // _MOST_ROWS + 1]


def _draws(fitted: Fitted, names: Iterable[str]) -> Values:
    return np.array([fitted.run.draws(name).ravel() for name in names])


def _log_odds_of(fitted: Fitted, score: float, straight: Sequence[Regressor]) -> float:
    design = fitted.design
    errors = [fitted.run.draws(each.name).std() * _some_values(design, each).std() for each in straight]
    return log_odds_of_score(score, errors, design.outcome.level(design.modelled)[1])


def _log_odds(fitted: Fitted, predictors: tuple[Predictor, ...], regressors: Sequence[Regressor]) -> float:
    """By its slopes, by its average effects, or by its whole curve, whichever says most."""
    design = fitted.design
    draws = partial(_draws, fitted)
    freedom = freedom_of(design, regressors[0].term.factors[0])
    prefixes = ("", ZERO) if design.family.zeros else ("",)
    straight = [each for each in regressors if not each.spline]
    slopes = draws([prefix + each.name for prefix in prefixes for each in straight])
    changes = (each for each in fitted.problem.changes if (each.factor.predictor,) == predictors)
    averages = [each.name for each in changes if each.stratum is None]
    paired = {factor.predictor for term in design.terms if len(term.factors) > 1 for factor in term.factors}
    scores = [normal_score(draws(averages), freedom)] if averages else []
    if len(predictors) > 1 or predictors[0] not in paired:  # or a slope would be that at one label of its partner
        scores.append(normal_score(slopes, freedom))
    if bends := [each for each in regressors if each.spline]:
        weights = draws([each.name for each in bends])
        priors = np.array([each.spline.sd * each.looseness for each in bends if each.spline])
        learned = max(float(np.sum(1 - (weights.std(axis=1) / priors) ** 2)), 1.0)
        scores.append(normal_score(np.vstack([slopes, weights]), freedom, len(slopes) + learned))
    return _log_odds_of(fitted, max(scores), straight)


def links(fitted: Fitted) -> list[PredictorEffect]:
    """The clear ones first, and the larger first. The rest follow from the surest down."""
    design = fitted.design
    owned: dict[tuple[Predictor, ...], list[Regressor]] = {}
    for each in design.regressors:
        if each.groups is None:
            owned.setdefault(each.term.predictors, []).append(each)
    found = []
    for predictors, regressors in owned.items():
        added = sum(fitted.coefficients[each.name] * design.values(each) for each in regressors)
        found.append(PredictorEffect(predictors, _log_odds(fitted, predictors, regressors), float(np.std(added))))
    found.sort(key=lambda link: -link.log_odds)
    count = count_convincing([link.log_odds for link in found])
    clear = sorted((link._replace(clear=True) for link in found[:count]), key=lambda link: -link.size)
    return [*clear, *found[count:]]


def tangled(fitted: Fitted, found: Sequence[PredictorEffect]) -> list[Predictor]:
    """Predictors that clearly matter together, but are so alike that none is clear while the others are held fixed."""
    design = fitted.design
    unclear = {link.predictors for link in found if not link.clear and len(link.predictors) == 1}
    slopes = [Regressor(term.slope, term) for term in design.terms if term.predictors in unclear]
    if len(unclear) < 2:
        return []
    draws = _draws(fitted, (each.name for each in slopes))
    owners = np.array([design.predictors.index(each.term.predictors[0]) for each in slopes])
    joined = np.equal.outer(owners, owners)
    for rows in (draws, np.array([_some_values(design, each) for each in slopes])):
        with np.errstate(invalid="ignore", divide="ignore"):
            joined |= abs(np.corrcoef(rows)) > _TANGLED
    for _ in range(len(slopes).bit_length()):
        joined = joined @ joined
    best: tuple[float, list[Predictor]] = (-np.inf, [])
    for members in np.unique(joined, axis=0):
        if len(places := np.unique(owners[members])) > 1:
            own = [slopes[at] for at in np.flatnonzero(members)]
            score = normal_score(draws[members], min(freedom_of(design, each.term.factors[0]) for each in own))
            log_odds = allowing_for(_log_odds_of(fitted, score, own), len(found) / len(places))
            best = max(best, (log_odds, [design.predictors[at] for at in places]), key=lambda pair: pair[0])
    return best[1] if convincing(best[0]) else []
