"""Waits whose risk rises or falls as they go on. They are then taken to be Weibull or lognormal, as those fit."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from scipy import special

from engine.contract.assumptions import CHANGING_RISK, Check, Policy, Seen
from engine.estimators.design_effects import combined_p_value
from engine.estimators.life_table import LifeTable
from engine.exact.likelihoods import Likelihood
from engine.exact.waits.branches import LogNormalBranch, WaitBranch, WeibullBranch, positive_times
from engine.exact.waits.families import WEIBULL, WaitFamily
from engine.exact.waits.likelihood import FEWEST_MODEL_FREE, model_free
from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Curve, Mark, MarkRole, Values
from engine.observations.departures.checking import Examinable, Examined, Groups
from engine.wording.numbers import PERCENT

SIGNIFICANCE = 0.03
MOST_UNTESTABLE = 20  # events: with fewer, even a shape of 0.65 or 1.5 would often pass for 1
_MOST_WIDENING = 1.6  # beyond this, the mean rests on waits longer than any that were seen
_FEWEST_UNFINISHED = 0.05  # the share that outlasts the longest wait, for the tail to matter to the mean
_LATE = 0.2  # the share of all expected events that counts as late
_FEWEST_LATE = 0.6  # as a share of those expected
_LEAST_GAP = 0.04
_CLEAR_GAIN = 2.5  # in log likelihood, of the lognormal over a steady risk
_RULED_OUT = 4.0  # in log likelihood, below the better family
FEWEST_EVENTS = 5
_CHANGES = "a risk that changes with the wait"
_MAY_CHANGE = "a risk that may change with the wait"
_FREE = "the mean time is the area under the Kaplan–Meier curve, and single waits are predicted by a {}"
_UNEVEN = "The risk changes as the wait goes on, and not steadily. Nearly all waits are over, so they give the average."
_ENDLESS = (
    "Many waits are not over, and the longest end so seldom that some may never end. "
    "The data cannot tell their average. Use a survival analysis instead."
)
_REMEDY = "the waits were taken to be {}, and the shape was integrated out"
_HUMPED = "The risk rises at first and then falls, so a few waits are very long."
_MAYBE_HUMPED = "It is too early to tell, but a risk that rises and then falls fits these waits at least as well."
_UNTESTED = "Too few waits are over to tell. Risks usually do change, so that is the safer reading."
_EXTRAPOLATED = (
    "There is no sign of that so far. But many waits are not over, so even a small change would move the average."
)


def _fitted(branch: WaitBranch, times: Values) -> Values:
    return branch.family.lasting(times, branch.fit.rate, branch.fit.shape)


def strays(table: LifeTable, fitted: Values) -> bool:
    """Whether the Kaplan–Meier curve is further from the `fitted` one than chance explains, and far enough to matter.

    Where times are rounded, the curve may pass anywhere through a step.
    """
    shares = table.lasting
    gaps = np.maximum(shares - fitted, fitted - np.append(1, shares)[:-1])
    allowed = 1.3 * np.sqrt(np.maximum(fitted, 0.05) / table.at_risk)
    return bool((gaps > np.maximum(_LEAST_GAP, allowed)).any())


def _picture(branch: WaitBranch, changing: bool) -> Figure:
    table = branch.table
    end = float(table.times[-1])
    x = np.linspace(0, end, 120)
    kept = np.unique(np.linspace(0, len(table.times) - 1, 300).round().astype(int))
    steps = np.repeat([0, *table.times[kept]], 2)[1:], np.repeat([1, *table.lasting[kept]], 2)[:-1]
    steady = branch.events / (table.rows @ table.times)
    marks: list[Mark] = [
        Curve("steady", x, np.exp(-steady * x), role=MarkRole.PRIOR, label="Steady risk"),
        Curve("seen", *steps, role=MarkRole.DATA, label="Seen"),
    ]
    if changing:
        marks.append(Curve("changing", x, _fitted(branch, x), label="Changing risk"))
    panel = Panel(Axis(0, end * 1.03, "Time waited"), Axis(0, 1.05, "Still waiting", PERCENT), marks)
    return Figure([panel], "The share still waiting, beside what a steady risk would give.")


def _weighed(*fitted: Sequence[WaitBranch]) -> list[Sequence[WaitBranch]]:
    """Each family has a branch for each group. These are the families that the waits allow, likeliest first."""

    def log(branches: Sequence[WaitBranch]) -> float:
        return sum(branch.peak.log for branch in branches)

    ranked = sorted(fitted, key=log, reverse=True)
    return [branches for branches in ranked if log(branches) > log(ranked[0]) - _RULED_OUT]


def examine_changing_risk(
    widen: Callable[[Sequence[WaitFamily], Values, Values], Likelihood],
    kind: Examinable,
    groups: Groups,
    policy: Policy,
) -> Examined | None:
    """`widen` gives the likelihood of the kind's unknown under some families."""
    tables = [LifeTable.of(group.values, positive_times(group.sizes)) for group in groups if min(group.totals) > 0]
    if not tables:
        return None
    weibulls = [WeibullBranch(table) for table in tables]
    lognormals = [LogNormalBranch(table) for table in tables]
    allowed = _weighed(weibulls, lognormals)
    families = tuple(branches[0].family for branches in allowed)
    p_values = [float(special.chdtrc(1, 2 * max(branch.gain, 0))) for branch in weibulls]
    at = p_values.index(min(p_values))
    shown = allowed[0][at]
    events = sum(branch.events for branch in weibulls)
    hump_gain = sum(branch.gain for branch in lognormals) - (len(tables) - 1) / 2  # each further shape gains by chance
    alone = len(groups) == 1
    free = all(map(_followed_to_the_end, weibulls)) and any(map(_no_weibull, weibulls))
    if free:
        seen, says, brief = Seen.YES, _UNEVEN, _CHANGES
    elif alone and _tail_misleads(shown):
        check = Check(CHANGING_RISK, Seen.YES, _ENDLESS, "waits that may never end", "", partial(_picture, shown, True))
        return Examined(check, lambda: groups)
    elif events >= FEWEST_EVENTS and WEIBULL not in families and hump_gain > _CLEAR_GAIN:
        seen, says, brief = Seen.YES, _HUMPED, _CHANGES
    elif events >= FEWEST_EVENTS and combined_p_value(p_values) < SIGNIFICANCE:
        way, cause = ("rises", "wear out") if weibulls[at].fit.shape > 1 else ("falls", "settle in")
        seen = Seen.YES
        says = f"The risk {way} as the wait goes on, as when things {cause}."
        brief = f"a risk that {way} with the wait"
    elif events < MOST_UNTESTABLE:
        seen, says, brief = Seen.UNSURE, _UNTESTED, _MAY_CHANGE
    elif hump_gain > 0:
        seen, says, brief = Seen.UNSURE, _MAYBE_HUMPED, _MAY_CHANGE
    elif alone and weibulls[at].widening > _MOST_WIDENING:
        seen, says, brief = Seen.UNSURE, _EXTRAPOLATED, _MAY_CHANGE
    else:
        seen, says, brief = Seen.NO, "Events come about as often early in a wait as late.", _CHANGES
    picture = partial(_picture, shown, seen is Seen.YES)
    remedy = (_FREE if free else _REMEDY).format(" or ".join(family.name for family in families))
    check = Check(CHANGING_RISK, seen, says, brief, remedy, picture)
    stated = model_free if free else None
    return Examined(check, lambda: [replace(group, widen=partial(widen, families), stated=stated) for group in groups])


def _followed_to_the_end(branch: WeibullBranch) -> bool:
    return branch.events >= FEWEST_MODEL_FREE and branch.table.lasting[-1] < _FEWEST_UNFINISHED


def _no_weibull(branch: WeibullBranch) -> bool:
    """Whether the waits stray from the best Weibull, or vary clearly more than it allows."""
    table = branch.table
    if strays(table, _fitted(branch, table.times)):
        return True
    shares = -np.diff(table.lasting, prepend=1)
    shares[-1] += table.lasting[-1]
    scaled = table.times / (shares @ table.times)
    ratio = shares @ (scaled - 1) ** 2 / WEIBULL.relative_variance(np.array(branch.fit.shape))
    return bool(ratio > 1.1 + 1.5 / math.sqrt(branch.events))


@np.errstate(divide="ignore", over="ignore")
def _tail_misleads(branch: WaitBranch) -> bool:
    """Whether the mean would rest on the family's tail, though the longest waits end far less often than it says."""
    table = branch.table
    hazards = branch.family.hazard(table.times, np.array(branch.fit.rate), np.array(branch.fit.shape))
    if branch.events < MOST_UNTESTABLE or table.lasting[-1] < _FEWEST_UNFINISHED or not np.isfinite(hazards[-1]):
        return False
    expected_by = np.cumsum(np.diff(hazards, prepend=0) * table.at_risk)
    cut = np.interp((1 - _LATE) * expected_by[-1], expected_by, hazards)
    expected = _LATE * expected_by[-1]
    seen = float(table.events[hazards > cut].sum())
    return bool(seen < _FEWEST_LATE * expected and special.pdtr(seen, expected) < 0.001)
