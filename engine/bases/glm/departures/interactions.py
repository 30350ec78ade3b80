"""Pairs of predictors in a regression, of which the effect of one depends on the other."""

from dataclasses import replace
from functools import partial
from itertools import combinations, product

import numpy as np

from engine.bases.glm.classical import classical
from engine.bases.glm.collinearity import first_duplicate
from engine.bases.glm.departures.examined import FEWEST_SPARE, ExaminedDesign, named, picture_along
from engine.bases.glm.design import MOST_COLUMNS, Design
from engine.bases.glm.predictors import Predictor, Term
from engine.contract.assumptions import INTERACTION, Check, Seen
from engine.estimators.residuals import ResidualPattern
from engine.figures.figure import Figure
from engine.wording.nouns import listed

_SIGNIFICANCE = 0.002  # shared among the pairs
_NOTABLE_SHARE = 0.05  # of the residuals' variance; a slighter interaction leaves the average effects a fair summary
_NOTABLE_SHARE_OF_EVENTS = 0.015
_MOST_PAIRED = 10  # predictors, by the size of their own effects
_MOST_TERMS = 12  # of one pair
_MOST_CELLS = 4_000_000  # of all products
_MOST_FOUND = 3

_Pair = tuple[Term, ...]


def _pairs(design: Design) -> list[_Pair]:
    """Those that are not yet in the design, each as its terms."""
    predictors = list(design.predictors)
    if len(predictors) > _MOST_PAIRED:
        fit = classical(design).fit
        sizes = dict.fromkeys(predictors, 0.0)
        for term, score in zip(design.terms, abs(fit.coefficients / fit.errors)[1:], strict=False):
            sizes[term.predictors[0]] = max(sizes[term.predictors[0]], score)
        least = sorted(sizes.values())[-_MOST_PAIRED]
        predictors = [each for each in predictors if sizes[each] >= least]
    present = {frozenset(term.predictors) for term in design.slopes}
    room = min(_MOST_TERMS, MOST_COLUMNS - len(design.regressors), classical(design).fit.freedom - FEWEST_SPARE)
    return [
        tuple(Term(factors, centred=True) for factors in product(first.factors, second.factors))
        for first, second in combinations(predictors, 2)
        if frozenset((first, second)) not in present and len(first.factors) * len(second.factors) <= room
    ]


def _strongest(design: Design, pairs: list[_Pair]) -> tuple[_Pair, ResidualPattern]:
    """Each term is screened alone, and only the likeliest pair is tested whole."""
    fitted = classical(design)
    factors = {factor for pair in pairs for term in pair for factor in term.factors}
    settings = {each.name: each.of(each.predictor.values[fitted.tested]) for each in factors}

    def columns(terms: _Pair) -> np.ndarray:
        return np.array([term.at(settings, design.means) for term in terms]).T

    terms = tuple(term for pair in pairs for term in pair)
    at_once = max(_MOST_CELLS // len(fitted.left.values), 1)
    batches = (terms[start : start + at_once] for start in range(0, len(terms), at_once))
    strengths = np.concatenate([fitted.left.strengths(fitted.whitened(columns(batch))) for batch in batches])
    starts = np.cumsum([0, *map(len, pairs[:-1])])
    best = pairs[int(np.argmax(np.add.reduceat(strengths, starts) / np.sqrt([*map(len, pairs)])))]
    return best, fitted.pattern(columns(best))


def _with_pair(design: Design, pair: _Pair) -> Design:
    """Labels that never occur together can have no effect of their own."""
    modifiers = design.modifiers
    for term in pair:
        if first_duplicate([design.column(each)[design.kept] for each in (*design.terms, *modifiers, term)]) is None:
            modifiers = (*modifiers, term)
    return replace(design, modifiers=modifiers)


def _picture(design: Design, first: Predictor, second: Predictor) -> Figure:
    values = first.factors[0].of(first.values[design.kept])
    words = f"Each dot is a row, turned over if it is low in {named([first])}. The line should stay close to 0."
    return picture_along(second, design, classical(design).scores * np.sign(values - values.mean()), words)


def examine_interactions(design: Design) -> ExaminedDesign | None:
    """A treatment's interactions have a more cautious check of their own."""
    if design.treated or len(design.predictors) < 2:
        return None
    design = mended = replace(design, modifiers=()) if design.modifiers else design
    notable = _NOTABLE_SHARE_OF_EVENTS if design.family.quasi.fixed else _NOTABLE_SHARE
    tried: list[_Pair] = []
    found: list[_Pair] = []
    while len(found) < _MOST_FOUND and (pairs := [each for each in _pairs(mended) if each not in tried]):
        pair, pattern = _strongest(mended, pairs)
        tried.append(pair)
        if pattern.p_value > _SIGNIFICANCE / len(pairs) or pattern.share < notable:
            break
        found.append(pair)
        mended = _with_pair(mended, pair)
    if not tried:
        return None
    first, second = tried[0][0].predictors
    says = "Each predictor's effect is much the same whatever the others are."
    brief = f"an effect of {named([first])} that depends on {named([second])}"
    if found:
        says = (
            f"The effect of {named([first])} depends on {named([second])}, so it is given on average and for each part."
        )
        brief = brief if len(found) == 1 else "effects that depend on each other"
    sources = listed([pair[0].source for pair in found or tried])
    remedy = f"interactions ({sources}) were added, centred so that each main slope stays an average"
    check = Check(
        INTERACTION, Seen.YES if found else Seen.NO, says, brief, remedy, partial(_picture, design, first, second)
    )
    return ExaminedDesign(check, design, lambda: mended if found else _with_pair(design, tried[0]))
