"""Tests a Weibull model with proportional hazards against the data, and chooses the model that they call for."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import special

from engine.analyses.survival.pictures import curves_picture, residual_picture
from engine.analyses.survival.reading import Cohort, Lives
from engine.analyses.survival.structure import (
    CHANGE,
    SLOPE,
    TREND,
    Covariate,
    HazardStructure,
    bends,
    linear,
    matrix_of,
)
from engine.bases.glm.predictors import Predictor
from engine.contract.assumptions import CHANGING_EFFECT, COHORTS, CURVE, UNEVEN_RISK, Check, Policy, Seen
from engine.estimators.hazards import HazardFit, poisson_fit, weibull_fit
from engine.estimators.kaplan_meier import number_at_risk
from engine.estimators.periods import HazardPeriods, progress
from engine.figures.marks import Values
from engine.tables.row_caches import row_cache
from engine.wording.chances import quoted
from engine.wording.names import mentioned
from engine.wording.nouns import listed

_SHAPE_SIGNIFICANCE = 0.03  # for the shape that all share, and again for the groups' differences
_LUMP_SIGNIFICANCE = 0.003
_SIGNIFICANCE = 0.02  # shared among the predictors
_FEWEST_EVENTS = 8  # to test anything
_FEWEST_IN_A_GROUP = 5  # to test its own shape
_FEWEST_TIED = 10  # that end at one time, for rounding to matter
_EVENTS_A_TERM = 10  # to test a predictor
_TESTED_PERIODS = 20
_LEAST_GAP = 0.08  # between a curve and its steps, for a misfit
_FLEXIBLE = "each group's hazard was taken to be steady within each of several periods, and free between them"


class ExaminedStructure(NamedTuple):
    check: Check
    remedied: HazardStructure


def _fitted(structure: HazardStructure) -> HazardFit:
    """With a hazard for each group and period, so that no fault of the Weibull is blamed on a predictor."""
    spells = structure.spells
    strata = spells.cells(structure.lives)
    return poisson_fit(strata, spells.events, spells.exposure, spells.matrix(structure.covariates))


def _departing(
    structure: HazardStructure, fit: HazardFit, additions: Mapping[Predictor, Sequence[Covariate]]
) -> tuple[list[Predictor], Predictor]:
    """The predictors whose additions are needed, and the one that comes nearest to that."""
    p_values = {each: fit.p_value(structure.spells.matrix(added)) for each, added in additions.items()}
    found = [each for each, p_value in p_values.items() if p_value < _SIGNIFICANCE / len(p_values)]
    return found, min(p_values, key=p_values.__getitem__)


def _named(predictors: Sequence[Predictor]) -> str:
    return listed([mentioned(each.title) for each in predictors], 3)


def _extended(structure: HazardStructure, additions: Sequence[Sequence[Covariate]]) -> HazardStructure:
    return replace(structure, covariates=[*structure.covariates, *(each for added in additions for each in added)])


def _can_test(structure: HazardStructure) -> bool:
    return bool(structure.lives.events.sum() >= _EVENTS_A_TERM * (len(structure.lives.predictors) + 2))


def _examine_cohorts(structure: HazardStructure) -> ExaminedStructure | None:
    dates = structure.lives.dates
    if dates is None or not np.ptp(dates.start.values) or not _can_test(structure):
        return None
    start = dates.start
    remedied = _extended(structure, [linear(TREND, start)])
    spells = remedied.spells
    fit = poisson_fit(
        spells.cells(structure.lives), spells.events, spells.exposure, spells.matrix(structure.covariates)
    )
    trend = spells.matrix(remedied.of_kind(TREND))
    seen = fit.p_value(trend) < _SIGNIFICANCE / 2
    way = "end sooner" if (fit.events - fit.expected) @ trend[:, 0] > 0 else "last longer"
    says = f"Those who started more recently {way}." if seen else "Early and late starters last about equally long."
    brief = f"recent starters who {way}" if seen else "a trend among starters"
    remedy = "the log of the hazard was given a straight trend in the start date"
    picture = partial(residual_picture, fit, start.values[spells.places], start.title, dates=True)
    return ExaminedStructure(Check(COHORTS, Seen.YES if seen else Seen.NO, says, brief, remedy, picture), remedied)


def _examine_bends(structure: HazardStructure) -> ExaminedStructure | None:
    additions = {each: added for each in structure.lives.predictors if (added := bends(each))}
    if not additions or not _can_test(structure):
        return None
    fit = _fitted(structure)
    found, worst = _departing(structure, fit, additions)
    says = "Each number changes the risk by a steady factor."
    if found:
        says = f"The risk does not change steadily with {_named(found)}."
    brief = f"a bend in {_named(found or list(additions))}"
    remedy = "the log of the hazard was allowed to bend at up to three values of such a predictor"
    values = worst.values[structure.spells.places]
    picture = partial(residual_picture, fit, values, worst.title, dates=worst.kind == "date")
    check = Check(CURVE, Seen.YES if found else Seen.NO, says, brief, remedy, picture)
    return ExaminedStructure(check, _extended(structure, [additions[each] for each in found or additions]))


def _examine_changing_effects(structure: HazardStructure) -> ExaminedStructure | None:
    if not structure.lives.predictors or not _can_test(structure):
        return None
    fit = _fitted(structure)
    spells = structure.spells

    def pivoted(change: Covariate) -> Covariate:
        """Around the time that the data say most of, so that the slope stays close to that of a Cox model."""
        pivot = fit.informed_mean(change.of(spells.values[change.predictor]), spells.progress[spells.period])
        return change._replace(pivot=round(pivot, 3))

    additions = {each: list(map(pivoted, linear(CHANGE, each))) for each in structure.lives.predictors}
    found, worst = _departing(structure, fit, additions)
    says = "Each predictor matters about as much early on as later."
    if found:
        says = f"The effect of {_named(found)} changes over time. The ratio that is given is its average."
    brief = "effects that change over time"
    remedy = "such a predictor's log hazard ratio was given a trend over the periods, around its average"
    contrast = matrix_of(additions[worst], spells.places) @ fit.coefficients[_slopes_of(structure, worst)]
    middles = spells.periods.starts + np.minimum(spells.periods.widths, np.ptp(spells.periods.starts) / 4) / 2
    label = f"{structure.lives.heading}, for rows that {worst.title} puts at more risk"
    picture = partial(residual_picture, fit, middles[spells.period], label, among=contrast > 0)
    check = Check(CHANGING_EFFECT, Seen.YES if found else Seen.NO, says, brief, remedy, picture)
    return ExaminedStructure(
        check, replace(_extended(structure, [additions[each] for each in found or additions]), flexible=True)
    )


def _slopes_of(structure: HazardStructure, predictor: Predictor) -> list[int]:
    return [at for at, each in enumerate(structure.covariates) if each.kind == SLOPE and each.predictor is predictor]


def _weibull_p_values(lives: Lives, weibull: HazardFit) -> tuple[float, float, float]:
    """For the shape that all share, for the groups' own shapes, and for a rush or a lull anywhere.

    Each sets the events in each group and period against those that the fit expects there.
    """
    count = int(min(_TESTED_PERIODS, max(lives.events.sum() // 3, 4)))
    periods = HazardPeriods.of(lives.times, lives.events, np.ones(len(lives.times)), count)
    shape = weibull.coefficients[0]
    longest = lives.times.max()
    clock = np.maximum((lives.times / longest) ** shape, 1e-200)  # on which the fitted hazard is steady
    on_clock = HazardPeriods((periods.starts / longest) ** shape)
    expected = on_clock.exposure(clock, lives.codes, weibull.expected / clock)
    ended = periods.tally(lives.times, lives.codes, lives.events)
    group, period = np.nonzero(expected > 1e-9)
    ends = np.append(on_clock.starts[1:], 1.0)
    logs = np.log(np.maximum(on_clock.starts + 0.37 * (ends - on_clock.starts), 1e-200))[period]
    ranks = progress(ended.sum(axis=0))[period]
    fit = poisson_fit(group, ended[group, period], expected[group, period], logs[:, None])
    testable = np.flatnonzero(ended.sum(axis=1) >= _FEWEST_IN_A_GROUP)
    own = np.equal.outer(group, testable) * ranks[:, None]
    differing = fit._replace(matrix=np.column_stack([logs, ranks])).p_value(own) if len(testable) else 1.0
    full = fit.expected >= 4
    pearson = ((fit.events - fit.expected)[full] ** 2 / fit.expected[full]).sum()
    lumpy = special.chdtrc(max(full.sum() - len(np.unique(group[full])), 1), pearson)
    return fit.p_value(np.column_stack([ranks, ranks**2])), differing, float(lumpy)


def _is_coarse(group: Cohort) -> bool:
    """Whether its times are so rounded that a smooth curve, which passes through the middle of each step, misleads."""
    moments, shares = group.curve
    ended = np.bincount(np.searchsorted(moments, group.times), group.events)
    drops = -np.diff(shares, prepend=1)
    return bool(((ended >= _FEWEST_TIED) & (drops > max(len(group.times) ** -0.5, 0.02))).any())


def _weibull_curve(weibull: HazardFit, group: Cohort, times: Values) -> Values:
    """Averaged over some of the group's rows."""
    shape = weibull.coefficients[0]
    some = np.linspace(0, len(group.places) - 1, 200).astype(int)
    with np.errstate(over="ignore", invalid="ignore"):
        hazards = weibull.expected[group.places[some]] * (times[:, None] / group.times[some]) ** shape
    return np.exp(-np.nan_to_num(hazards)).mean(axis=1)


def _unfollowed(structure: HazardStructure) -> list[Cohort]:
    """The groups whose steps even a hazard for each period cannot follow."""
    lives = structure.lives
    spells = structure.spells
    shape = (len(lives.groups), len(spells.periods.starts))
    ended, exposure = (
        np.bincount(spells.cells(lives), each, shape[0] * shape[1]) for each in (spells.events, spells.exposure)
    )
    risks = np.divide(ended, exposure, out=np.zeros(len(ended)), where=exposure > 0).reshape(shape)

    def strays(group: Cohort, own: Values) -> bool:
        moments, shares = (part[:: 1 + len(part) // 2000] for part in group.curve)
        fitted = np.exp(-own @ spells.periods.overlaps(moments))
        gaps = np.maximum(shares - fitted, fitted - np.append(1, shares)[:-1])
        return bool((gaps > np.maximum(_LEAST_GAP, 2 * np.sqrt(fitted / number_at_risk(group.times, moments)))).any())

    return [group for group, own in zip(lives.groups, risks, strict=True) if strays(group, own)]


def _examine_curves(structure: HazardStructure) -> ExaminedStructure | None:
    lives = structure.lives
    if lives.events.sum() < _FEWEST_EVENTS:
        return None
    steady = [each for each in structure.covariates if each.kind != CHANGE]
    weibull = weibull_fit(lives.codes, lives.events, lives.times, matrix_of(steady, lives.everyone.places))
    shared, differing, lumpy = _weibull_p_values(lives, weibull)
    uneven = min(shared, differing) < _SHAPE_SIGNIFICANCE or lumpy < _LUMP_SIGNIFICANCE
    seen = uneven or any(map(_is_coarse, lives.groups))
    says = "The risk rises steadily, falls steadily or stays level"
    says += ", and does the same in each group." if len(lives.groups) > 1 else "."
    brief = "a risk that changes unevenly over time"
    remedy = _FLEXIBLE
    if differing < _SHAPE_SIGNIFICANCE:
        says = "The groups' risks change differently over time, so each needs a curve of its own."
        brief = "a curve of its own for each group"
    elif uneven:
        says = "The risk does not rise or fall steadily, so the curve must follow the data period by period."
    elif seen:
        says = "The times are rounded, so many rows end at once. The curve must follow the data step by step."
        brief = "rounded times"
    if seen and (unfollowed := _unfollowed(structure)):
        names = listed([quoted(group.name or lives.heading, 30) for group in unfollowed], 3)
        says = f"In {names}, many rows end at a few moments, and no curve follows that. Look at fewer groups at a time."
        remedy = ""
    picture = partial(curves_picture, lives, partial(_weibull_curve, weibull))
    check = Check(UNEVEN_RISK, Seen.YES if seen else Seen.NO, says, brief, remedy, picture)
    return ExaminedStructure(check, replace(structure, flexible=True))


_EXAMINATIONS: Sequence[Callable[[HazardStructure], ExaminedStructure | None]] = (
    _examine_cohorts,
    _examine_bends,
    _examine_changing_effects,
    _examine_curves,
)


@row_cache(maxsize=4)
def chosen_structure(lives: Lives, policy: Policy) -> tuple[HazardStructure, list[Check]]:
    """Keyed on the rows, so that editing a prior runs no test again. Each test sees the remedies before it."""
    structure = HazardStructure(lives, [each for predictor in lives.predictors for each in linear(SLOPE, predictor)])
    checks = []
    for examine in _EXAMINATIONS:
        if (examined := examine(structure)) is None:
            continue
        checks.append(replace(examined.check, allowed=policy.allows(examined.check)))
        if checks[-1].allowed:
            structure = examined.remedied
    return structure, checks[::-1]
