"""Rows that resemble those of the same day, or of the time before. Only dated rows have an order."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from engine.contract.assumptions import AUTOCORRELATION, Check, Policy, Seen
from engine.estimators.design_effects import (
    INDEPENDENT,
    Dependence,
    autocorrelation,
    clustering,
    combined_p_value,
    totalling,
)
from engine.figures.figure import Figure
from engine.observations.departures.checking import Examinable, Examined, Groups
from engine.observations.departures.clusters import worth_in_words
from engine.observations.departures.pictures import spread_picture
from engine.observations.observed import Observed
from engine.observations.periods import Periods, periods_of

SIGNIFICANCE = 0.02
MOVING = "a level that moves over time"
_REMEDY = "the rows were discounted to an effective sample size, for AR(1) noise and for rows that share a date"


class _Tested(NamedTuple):
    group: Observed
    periods: Periods
    within: Dependence  # of the rows of one period
    between: Dependence  # of each period on the last


def _tested(kind: Examinable, group: Observed, periods: Periods) -> _Tested:
    residuals = kind.residuals(group)
    totals_of = totalling(periods.codes)
    sizes = totals_of(group.sizes)
    seasonal = sizes * group.course.pattern(periods.starts) if group.course else 0.0
    series = (totals_of(residuals) - seasonal)[sizes > 0] / np.sqrt(sizes[sizes > 0])
    shared = len(sizes) < len(residuals)
    within = clustering(residuals, group.sizes, periods.codes) if shared else INDEPENDENT
    return _Tested(group, periods, within, autocorrelation(series) if len(series) > 3 else INDEPENDENT)


def dates_check(within: bool, between: bool, worth: str, picture: Callable[[], Figure]) -> Check:
    """`within` is whether the rows of one date are alike, and `between` whether each date resembles the last."""
    says = "Rows that are close in time are no more alike than any others."
    if between:
        says = f"The level moves: each date resembles the last, so {worth}."
    elif within:
        says = f"There are good and bad days, so {worth}."
    brief = "good and bad days" if within and not between else MOVING
    return Check(AUTOCORRELATION, Seen.YES if within or between else Seen.NO, says, brief, _REMEDY, picture)


def examine_autocorrelation(kind: Examinable, groups: Groups, policy: Policy) -> Examined | None:
    tested = [_tested(kind, group, periods) for group in groups if (periods := periods_of(group))]
    if not tested:
        return None
    within = combined_p_value(each.within.p_value for each in tested) < SIGNIFICANCE
    between = combined_p_value(each.between.p_value for each in tested) < SIGNIFICANCE
    by_group = {}
    for each in tested:
        # Alike neighbours multiply whatever a period's own rows share, clearly or not.
        by_group[each.group] = each.within.design_effect * (each.between.design_effect if between or not within else 1)
    effects = [by_group.get(group, 1.0) for group in groups]
    shown = min(tested, key=lambda each: min(each.within.p_value, each.between.p_value))
    picture = partial(spread_picture, kind, shown.group, "", codes=shown.periods.codes, times=shown.periods.starts)
    check = dates_check(within, between, worth_in_words(groups, effects), picture)
    return Examined(check, lambda: [group.discounted(effect) for group, effect in zip(groups, effects, strict=True)])
