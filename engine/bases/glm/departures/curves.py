"""Effects that bend, a treatment whose effect depends on other columns, and patterns that no curve follows."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from engine.bases.glm.classical import ClassicalFit, classical
from engine.bases.glm.collinearity import first_duplicate
from engine.bases.glm.departures.examined import FEWEST_SPARE, ExaminedDesign, named, picture_along, shifts
from engine.bases.glm.design import MOST_COLUMNS, Design, Spline
from engine.bases.glm.inputs import MOST_CURVES
from engine.bases.glm.predictors import Factor, Predictor, Term
from engine.contract.assumptions import CURVE, PATTERN, VARYING_EFFECT, Check, Seen
from engine.estimators.design_effects import neighbours_alike
from engine.estimators.glm import LEAST_SQUARES
from engine.estimators.residuals import ResidualPattern, bend_columns
from engine.estimators.splines import EvenScale, hinges
from engine.figures.figure import Figure

SIGNIFICANCE = 0.005  # shared among the predictors
_STRONG = 6.0  # standard errors
_SUSPICION = 0.1  # suffices where the remedy also moves a treatment's effect
_NOTABLE_SHARE = 0.01  # of the residuals' variance
_NOTABLE_SHARE_OF_EVENTS = 0.003  # rows of events are mostly noise, so a large bend explains little
_KNOTS = (3, 6, 10, 16, 24)
_AS_LIKELY = 1.0  # in log likelihood, within which fewer knots will do
_LOOSER = 1.5  # than the likeliest prior on hinges, since too smooth a curve is biased


def _is_clear(design: Design, pattern: ResidualPattern, tests: int) -> bool:
    notable = _NOTABLE_SHARE_OF_EVENTS if design.family.quasi.fixed else _NOTABLE_SHARE
    return pattern.p_value < SIGNIFICANCE / tests and pattern.share > notable


def _treatment_weights(design: Design) -> dict[str, float]:
    """Of the coefficients, in the treatment's average effect on the link's scale."""
    treatment = design.terms[0].factors[0]
    weights = {}
    for regressor in design.regressors:
        first, *others = regressor.term.factors
        if first == treatment and regressor.groups is None:
            term = regressor.term
            partners = (
                each.of(each.predictor.values[design.kept]) - term.origin(each, design.means) for each in others
            )
            weights[regressor.name] = float(np.mean(math.prod(partners)))
    return weights


def _matters(design: Design, pattern: ResidualPattern, tests: int, remedied: Callable[[], Design]) -> bool:
    if _is_clear(design, pattern, tests):
        return True
    if not design.treated or pattern.p_value > _SUSPICION:
        return False
    after = remedied()
    return shifts(design, after, _treatment_weights(design), _treatment_weights(after))


def _bend(design: Design, predictor: Predictor, times: Factor | None = None) -> ResidualPattern:
    fitted = classical(design)
    columns, sizes = bend_columns(predictor.values[fitted.tested])
    return fitted.pattern(columns * times.predictor.values[fitted.tested, None] if times else columns, sizes)


def _spline(fitted: ClassicalFit, design: Design, predictor: Predictor, times: Factor | None) -> Spline | None:
    """The one to add to `design`. The weights of the rows are those of `fitted`, which may already have one."""
    values = predictor.values[design.kept]
    scale = EvenScale.of(values)
    most = min(len(np.unique(values)) - 2, max(len(values) // 4, 3), MOST_COLUMNS - len(design.regressors) - 1)
    left = fitted.left_by_all_but([each for each in fitted.design.regressors if each not in design.regressors])
    found = []
    for count in dict.fromkeys(min(count, most) for count in _KNOTS if most > 0):
        own = hinges(values, scale, count)
        columns = np.column_stack([hinge.at(predictor.values[fitted.tested]) * hinge.looseness for hinge in own])
        columns = columns * times.predictor.values[fitted.tested, None] if times else columns
        found.append((left.smoothing(fitted.whitened(columns)), own))
    if not found:
        return None
    best = max(smoothing.log_likelihood for smoothing, _ in found)
    smoothing, own = next(each for each in found if each[0].log_likelihood > best - _AS_LIKELY)
    tag = "treated curve" if times else "curve"
    factors = [Factor(predictor, 0, hinge, f"{tag} {number}") for number, hinge in enumerate(own, 1)]
    terms = tuple(Term((times, factor) if times else (factor,)) for factor in factors)
    penalty = smoothing.penalty / _LOOSER**2
    return Spline(terms, penalty, math.sqrt(smoothing.variance / penalty))


def with_spline(design: Design, predictor: Predictor, times: Factor | None = None) -> Design:
    """Weights and the variances of groups depend on the fit, so where there are any the curve is then chosen again."""
    curved = design
    for _ in range(1 if design.family.quasi is LEAST_SQUARES and not design.groups else 2):
        if (spline := _spline(classical(curved), design, predictor, times)) is None:
            break
        curved = replace(design, splines=(*design.splines, spline))
    return curved


def _bend_picture(design: Design, predictor: Predictor) -> Figure:
    words = "Each dot is a row. If a straight line suits them, the line through them stays close to 0."
    return picture_along(predictor, design, classical(design).scores, words)


def _can_bend(design: Design) -> list[Predictor]:
    numbers = (each for each in design.predictors if each.continuous)
    return [each for each in numbers if ((each.values > each.values.min()) & (each.values < each.values.max())).any()]


def _only(design: Design, keep: Callable[[Spline], bool]) -> Design:
    splines = tuple(filter(keep, design.splines))
    return design if len(splines) == len(design.splines) else replace(design, splines=splines)


def _is_stated(design: Design, spline: Spline) -> bool:
    return spline.predictor in design.stated_curves and len(spline.terms[0].factors) == 1


def with_stated_curves(design: Design) -> Design:
    """Their smoothness is chosen anew, to suit the other remedies."""
    curved = _only(design, lambda spline: not _is_stated(design, spline))
    for predictor in design.stated_curves:
        curved = with_spline(curved, predictor)
    return curved


def with_levelling_off(design: Design) -> Design:
    """A strong effect must bend near a bound, though the few rows far from that may vary too much to show it."""
    for predictor in (each for each in _can_bend(design) if not design.is_curved(each)):
        slope, error = classical(design).estimate({Term(tuple(predictor.factors)).slope: 1.0})
        if abs(slope) > _STRONG * error and len(design.splines) < MOST_CURVES:
            design = with_spline(design, predictor)
    return design


def examine_curves(design: Design) -> ExaminedDesign | None:
    """The clearest bend is allowed for first, since it can pass for a bend in another predictor."""
    design = curved = _only(design, partial(_is_stated, design))
    if not (waiting := [each for each in _can_bend(design) if each not in design.stated_curves]):
        return None
    tests = len(waiting)
    patterns = {each: _bend(design, each) for each in waiting}
    likeliest = min(waiting, key=patterns.__getitem__)
    found: list[Predictor] = []
    while waiting and len(curved.splines) < MOST_CURVES:
        predictor = min(waiting, key=patterns.__getitem__)
        waiting.remove(predictor)
        if _matters(curved, patterns[predictor], tests, partial(with_spline, curved, predictor)):
            found.append(predictor)
            curved = with_spline(curved, predictor)
            patterns = {each: _bend(curved, each) for each in waiting}
    names = named(found or [likeliest])
    says = "A curve fits little better than a straight line."
    if found:
        says = f"The link with {names} bends, so a straight line would be too high in places and too low in others."
    remedy = f"the effect of {names} is a penalised spline, whose smoothness was estimated first"
    picture = partial(_bend_picture, design, (found or [likeliest])[0])
    check = Check(CURVE, Seen.YES if found else Seen.NO, says, f"a curve in {names}", remedy, picture)
    return ExaminedDesign(check, design, lambda: curved if found else with_spline(design, likeliest))


def _with_modifier(design: Design, predictor: Predictor) -> Design:
    """Labels that were never treated, or always, can have no effect of their own."""
    modifiers = design.modifiers
    for factor in predictor.factors[: MOST_COLUMNS - len(design.regressors)]:
        terms = [*design.terms, *modifiers, term := Term((design.terms[0].factors[0], factor))]
        if first_duplicate([design.column(each)[design.kept] for each in terms]) is None:
            modifiers = (*modifiers, term)
    return replace(design, modifiers=modifiers)


def _modifier_picture(design: Design, predictor: Predictor) -> Figure:
    signs = 2 * design.predictors[0].values[design.kept] - 1
    words = "Each dot is a row, turned over if it was untreated. The line is high where the treatment does more."
    return picture_along(predictor, design, classical(design).scores * signs, words)


def examine_modifiers(design: Design) -> ExaminedDesign | None:
    """Whether the outcome follows other lines, or other curves, among the treated."""
    if not design.treated or len(design.predictors) == 1:
        return None
    if design.modifiers:
        design = replace(_only(design, lambda spline: len(spline.terms[0].factors) == 1), modifiers=())
    treatment = design.terms[0].factors[0]
    others: Sequence[Predictor] = design.predictors[1:]
    fitted = classical(design)
    patterns = {
        each: fitted.pattern(
            np.column_stack([design.column(Term((treatment, f))) for f in each.factors])[fitted.tested]
        )
        for each in others
    }
    found: list[Predictor] = []
    modified = design
    for predictor in sorted(others, key=patterns.__getitem__):
        if classical(modified).fit.freedom < FEWEST_SPARE + len(predictor.factors):
            continue
        if _matters(modified, patterns[predictor], len(others), partial(_with_modifier, modified, predictor)):
            found.append(predictor)
            modified = _with_modifier(modified, predictor)
    for predictor in [spline.predictor for spline in design.splines]:
        sloped = modified if predictor in found else _with_modifier(modified, predictor)
        curved = partial(with_spline, sloped, predictor, treatment)
        if _matters(sloped, _bend(sloped, predictor, treatment), len(others), curved):
            found.append(predictor)
            modified = curved()
    shown = found or [min(others, key=patterns.__getitem__)]
    names = named(shown)
    clear = any(patterns[each].p_value < SIGNIFICANCE for each in found)
    says = "The treatment seems to do about as much for all kinds of row."
    if found:
        depends = "depends" if clear else "may depend"
        says = f"What the treatment does {depends} on {names}. The effect reported is the average over all rows."
    seen = Seen.YES if clear else Seen.UNSURE if found else Seen.NO
    remedy = f"the treatment interacts with {names}"
    picture = partial(_modifier_picture, design, shown[0])
    check = Check(VARYING_EFFECT, seen, says, f"an effect that depends on {names}", remedy, picture)
    return ExaminedDesign(check, design, lambda: modified if found else _with_modifier(design, shown[0]))


def leftover_pattern(design: Design) -> Check | None:
    """A misfit: rows that are neighbours in a predictor are still so alike that much of the outcome is unexplained."""
    if design.family.quasi is not LEAST_SQUARES or design.carry:
        return None
    fitted = classical(design)
    kept = design.kept[fitted.tested]
    residuals = fitted.fit.residuals[fitted.tested][kept]
    unexplained = residuals.var() / fitted.fit.working[design.kept].var()
    for predictor in _can_bend(design):
        places = np.unique(predictor.values[fitted.tested][kept], return_inverse=True)[1]
        counts = np.bincount(places)
        if len(counts) < 40:
            continue
        means = np.bincount(places, residuals) / counts
        alike, p_value = neighbours_alike(means * np.sqrt(counts))
        if p_value < 1e-6 and alike * (counts @ means**2) / (residuals @ residuals) > max(0.4, 0.15 / unexplained):
            name = named([predictor])
            says = f"The values of {design.outcome.name} rise and fall with {name} too often for a smooth curve. "
            says += f"If {name} is a time, try tracking it. If its numbers are codes, treat them as labels."
            return Check(PATTERN, Seen.YES, says, f"a pattern in {name}", "", partial(_bend_picture, design, predictor))
    return None
