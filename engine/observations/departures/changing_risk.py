"""Waits whose risk rises or falls as they go on. They are then taken to be Weibull."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from scipy import special

from engine.contract.assumptions import CHANGING_RISK, Check, Policy, Seen
from engine.estimators.design_effects import combined_p_value
from engine.estimators.kaplan_meier import kaplan_meier
from engine.exact.likelihoods import Likelihood
from engine.exact.weibull import WeibullBranch, WeibullFit, log_hazard
from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Curve, Mark, Role, Values
from engine.observations.departures.checking import Examinable, Examined, Groups
from engine.observations.observed import Observed
from engine.wording.numbers import PERCENT

SIGNIFICANCE = 0.03
MOST_UNTESTABLE = 20  # events: with fewer, even a shape of 0.65 or 1.5 would often pass for 1
_MOST_WIDENING = 1.6  # beyond this, the mean rests on waits longer than any that were seen
_FEWEST_UNFINISHED = 0.05  # the share that outlasts the longest wait, for the tail to matter to the mean
_LATE = 0.2  # the share of all expected events that counts as late
_FEWEST_LATE = 0.6  # as a share of those expected
_LEAST_GAP = 0.04
_MOST_COMPARED = 20_000  # rows, with their Kaplan–Meier curve
_REMEDY = "the waits were taken to be Weibull, and the shape was integrated out"
_UNTESTED = "Too few waits are over to tell. Risks usually do change, so that is the safer reading."
_EXTRAPOLATED = (
    "There is no sign of that so far. But many waits are not over, so even a small change would move the average."
)


def _curve(group: Observed) -> tuple[Values, Values]:
    """The Kaplan–Meier curve, at the times of events. Very many rows are thinned evenly along the wait."""
    kept = slice(None) if len(group.values) <= _MOST_COMPARED else _evenly_by_time(group)
    times, shares = kaplan_meier(group.sizes[kept], group.values[kept])
    falls = np.diff(shares, prepend=1) < 0
    return times[falls], shares[falls]


def _evenly_by_time(group: Observed) -> np.ndarray:
    step = len(group.values) // _MOST_COMPARED
    ended = [np.flatnonzero(group.values == each) for each in (0, 1)]
    return np.concatenate([rows[np.argsort(group.sizes[rows])[step // 2 :: step]] for rows in ended])


def _lasting(times: Values, rate: float, shape: float) -> Values:
    with np.errstate(divide="ignore", over="ignore"):
        return np.exp(-np.exp(log_hazard(times, np.array(rate), np.array(shape))))


def strays(group: Observed, rate: float, shape: float) -> bool:
    """Whether the Kaplan–Meier curve lies further than chance explains, and far enough to matter, from a Weibull's.

    Where times are rounded, the curve may pass anywhere through a step.
    """
    times, shares = _curve(group)
    fitted = _lasting(times, rate, shape)
    gaps = np.maximum(shares - fitted, fitted - np.append(1, shares)[:-1])
    followed = shares > 0.5 * (1 - group.values.mean()) if len(times) else slice(None)
    at_risk = 1 - np.searchsorted(np.sort(group.sizes), times) / len(group.values)
    allowed = 1.3 * np.sqrt(np.maximum(fitted, 0.05) / at_risk / len(group.values))
    return bool((gaps > np.maximum(_LEAST_GAP, allowed))[followed].any())


def _picture(group: Observed, fit: WeibullFit, changing: bool) -> Figure:
    times, shares = _curve(group)
    end = float(group.sizes.max())
    x = np.linspace(0, end, 120)
    events, time = group.totals
    kept = np.unique(np.linspace(0, len(times) - 1, min(len(times), 300)).round().astype(int))
    steps = np.repeat([0, *times[kept], end], 2)[1:-1], np.repeat([1, *shares[kept]], 2)
    marks: list[Mark] = [
        Curve("steady", x, np.exp(-events / time * x), role=Role.PRIOR, label="Steady risk"),
        Curve("seen", *steps, role=Role.DATA, label="Seen"),
    ]
    if changing:
        marks.append(Curve("changing", x, _lasting(x, fit.rate, fit.shape), label="Changing risk"))
    panel = Panel(Axis(0, end * 1.03, "Time waited"), Axis(0, 1.05, "Still waiting", PERCENT), marks)
    return Figure([panel], "The share still waiting, beside what a steady risk would give.")


def examine_changing_risk(
    widen: Callable[[Values, Values], Likelihood], kind: Examinable, groups: Groups, policy: Policy
) -> Examined | None:
    """`widen` gives the Weibull likelihood of the kind's unknown."""
    tested = [group for group in groups if min(group.totals) > 0]
    if not tested:
        return None
    fits = [WeibullBranch(group.values, group.sizes).fit for group in tested]
    p_values = [float(special.chdtrc(1, 2 * fit.gain)) for fit in fits]
    events = sum(group.totals[0] for group in tested)
    shown = p_values.index(min(p_values))
    seen = Seen.NO
    says = "Events come about as often early in a wait as late."
    brief = "a risk that changes with the wait"
    if events >= 5 and combined_p_value(p_values) < SIGNIFICANCE:
        seen = Seen.YES
        way = "rises" if fits[shown].shape > 1 else "falls"
        says = f"The risk {way} as the wait goes on, as when things {'wear out' if way == 'rises' else 'settle in'}."
        brief = f"a risk that {way} with the wait"
    elif events < MOST_UNTESTABLE or (len(groups) == 1 and fits[0].widening > _MOST_WIDENING):
        seen = Seen.UNSURE
        says = _UNTESTED if events < MOST_UNTESTABLE else _EXTRAPOLATED
        brief = "a risk that may change with the wait"
    remedy = _REMEDY
    if len(groups) == 1 and _tail_misleads(groups[0], fits[0]):
        seen = Seen.YES
        remedy = ""
        brief = "waits that may never end"
        says = (
            "Many waits are not over, and the longest end so seldom that some may never end. "
            "The data cannot tell their average. Use a survival analysis instead."
        )
    picture = partial(_picture, tested[shown], fits[shown], seen is Seen.YES)
    check = Check(CHANGING_RISK, seen, says, brief, remedy, picture)
    return Examined(check, lambda: [replace(group, widen=widen) for group in groups])


def _tail_misleads(group: Observed, fit: WeibullFit) -> bool:
    """Whether the mean would rest on the Weibull's tail, though the longest waits end far less often than it says."""
    with np.errstate(divide="ignore", over="ignore"):
        hazards = np.exp(log_hazard(group.sizes, np.array(fit.rate), np.array(fit.shape)))
    if group.totals[0] < MOST_UNTESTABLE or not hazards.max() < -math.log(_FEWEST_UNFINISHED):
        return False
    cuts = np.linspace(0, hazards.max(), 201)
    beyond = np.cumsum(np.histogram(hazards, len(cuts) - 1, (0, cuts[-1]))[0][::-1])[::-1]
    cut = cuts[np.searchsorted(np.cumsum(beyond), (1 - _LATE) * beyond.sum())]
    expected = float(np.maximum(hazards - cut, 0).sum())
    seen = float(group.values[hazards > cut].sum())
    return seen < _FEWEST_LATE * expected and special.pdtr(seen, expected) < 0.001
