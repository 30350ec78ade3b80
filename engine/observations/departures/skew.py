"""Measurements that do not form an even bell: they have a long tail, or lie in two lumps.

Positive values get the lognormal and the gamma, as far as those fit. Any others get a model that needs no family.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import special

from engine.contract.assumptions import LUMPS, SKEW, Check, Policy, Seen
from engine.estimators.moments import SampleMoments
from engine.exact.shapes.families import BELL, GAMMA, LOGNORMAL, ShapeFamily
from engine.exact.shapes.likelihood import shaped
from engine.exact.shapes.rows import FamilyRows
from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Bars, Curve, Mark, MarkRole, Values
from engine.observations.departures.checking import Examinable, Examined, Groups
from engine.observations.observed import Observed

FEWEST_VALUES = 5
_CLEAR_SCORE = 2.8
_HINT_SCORE = 1.5
_MOST_UNTESTABLE = 20  # values: so few from a long tail seldom show it clearly
_CLEAR_GAIN = 3.0  # in log likelihood, over the normal
_LEAST_SKEW = 0.35  # less than this changes no answer, however clear it is
_LEAST_KURTOSIS = 4.5
_LEAST_SPLIT = 0.78
_RULED_OUT = 4.0  # in log likelihood, below the better family
_MOST_FLICKERS = 3
_COARSEST_STEP = 0.5  # of the usual reading
_MOST_FITTED = 20_000  # values: more speak for themselves, and would rule out any family
_FREE = "the mean has a quasi-likelihood from the first four moments, and single values are predicted from those seen"


class _Shape(NamedTuple):
    """What the moments of all the groups show."""

    tail: int  # 1 on the high side, -1 on the low side, 0 if there is none
    heavy: bool
    lumps: bool
    near_zero: bool  # whether a normal would put some values below 0

    @classmethod
    def of(cls, moments: Sequence[SampleMoments]) -> "_Shape":
        def clear(scores: list[float]) -> bool:
            """In all the groups together, or beyond doubt in one."""
            if not scores:
                return False
            return max(sum(scores) / math.sqrt(len(scores)), max(scores) - math.log(len(scores)) / 2) > _CLEAR_SCORE

        def shown(scores: list[float], sizeable: list[bool]) -> bool:
            return any(sizeable) and clear(scores)

        high, low = (
            shown([side * m.skew_score for m in moments], [side * m.skew > _LEAST_SKEW for m in moments])
            for side in (1, -1)
        )
        heavy = shown([m.kurtosis_score / 2 for m in moments], [m.kurtosis > _LEAST_KURTOSIS for m in moments])
        lumps = shown([m.split_score for m in moments], [m.split > _LEAST_SPLIT and abs(m.skew) < 2 for m in moments])
        near_zero = any(m.mean < m.sd * math.sqrt(1 + 1 / m.size) * special.stdtrit(m.size - 1, 0.985) for m in moments)
        return cls(1 if high else -1 if low else 0, heavy, lumps, near_zero)


def _rows(family: ShapeFamily, group: Observed) -> FamilyRows:
    return FamilyRows.of(family, group.values, group.extras.get("below"))


def _fits(rows: FamilyRows, group: Observed, tests: int) -> bool:
    """By Lilliefors's distance, taken halfway up each step so that rounding does not count, and by the mean."""
    values, counts = np.unique(group.values, return_counts=True)
    size = len(group.values)
    _, mean, sd = rows.best
    seen = (np.cumsum(counts) - counts / 2) / size
    tried = np.unique(np.linspace(0, len(values) - 1, 100).round().astype(int))
    fitted = np.array([rows.family.cdf(value, np.array(mean), np.array(sd)) for value in values[tried]])
    close = np.abs(fitted - seen[tried]).max() < (0.95 + 0.1 * math.log(tests)) / math.sqrt(size)
    return bool(close) and abs(mean - rows.exact.values.mean) < max(sd, 0) / math.sqrt(size)


def _weighed(groups: Groups) -> tuple[tuple[ShapeFamily, ...], float]:
    """The skewed families that the values allow, likeliest first, and the best gain over the normal."""
    tried: tuple[ShapeFamily, ...] = (BELL, LOGNORMAL, GAMMA)
    models = {family: [_rows(family, group) for group in groups] for family in tried}
    logs = {family: sum(rows.best[0] for rows in each) for family, each in models.items()}
    fitting = sorted(tried[1:], key=lambda family: -logs[family])
    gain = logs[fitting[0]] - logs[BELL]
    if "below" not in groups[0].extras:
        fitting = [f for f in fitting if all(map(partial(_fits, tests=len(groups)), models[f], groups))]
    return tuple(family for family in fitting if logs[family] > logs[fitting[0]] - _RULED_OUT), gain


def _picture(group: Observed, seen: SampleMoments, families: Sequence[ShapeFamily]) -> Figure:
    low, high = np.quantile(group.values, [0.002, 0.998]) if seen.size > 1000 else (seen.low, seen.high)
    bins = int(np.clip(2 * math.sqrt(seen.size), 6, 30))
    counts, edges = np.histogram(group.values, bins, (low, high))
    width = edges[1] - edges[0]
    marks: list[Mark] = [
        Bars("seen", edges[1:] - width / 2, counts / width / seen.size, 0.85 * width, role=MarkRole.DATA)
    ]
    x = np.linspace(min(low, seen.mean - 2 * seen.sd), max(high, seen.mean + 2 * seen.sd), 200)
    bell = np.exp(BELL.log_density(x, np.array(seen.mean), np.array(seen.sd)))
    marks.append(Curve("bell", x, bell, role=MarkRole.PRIOR, label="Even bell"))
    top = 1.15 * max(bell.max(), counts.max() / width / seen.size)
    for family in families[:1]:
        _, mean, sd = _rows(family, group).best
        heights = np.exp(family.log_density(x[x > 0], np.array(mean), np.array(sd)))
        marks.append(Curve("skewed", x[x > 0], np.minimum(heights, top), label="Long tail"))
    panel = Panel(Axis.around(x[0], x[-1]), Axis(0, top, hidden=True), marks)
    return Figure([panel], "How often each value was seen, beside the even bell of the plain model.")


def _flickers(values: Values) -> bool:
    """Whether nearly all are one reading, and the rest a step of rounding from it. That is no tail."""
    usual = np.median(values[: 2 * _MOST_FLICKERS + 1])
    steps = np.abs(values[values != usual] - usual)
    few = 0 < len(steps) <= min(_MOST_FLICKERS, len(values) / 5)
    return few and bool(steps.max() <= min(1.01 * steps.min(), _COARSEST_STEP * abs(usual)))


def _testable(group: Observed) -> bool:
    measured = group.values[group.extras["below"] == 0] if "below" in group.extras else group.values
    return len(measured) >= 3 and bool(np.ptp(measured))


def examine_skew(kind: Examinable, groups: Groups, policy: Policy) -> Examined | None:
    filled = tuple(group for group in groups if len(group.values))
    size = sum(len(group.values) for group in filled)
    if "squares" in groups[0].extras or size < FEWEST_VALUES * len(filled) - 2 * (len(filled) - 1):
        return None
    if not all(map(_testable, filled)) or all(_flickers(group.values) for group in filled):
        return None
    moments = [SampleMoments.of(group.values) for group in filled]
    censored = "below" in groups[0].extras
    shape = _Shape.of(moments)
    if censored:  # the limits that stand in for values would pass for a tail
        shape = _Shape(0, heavy=False, lumps=False, near_zero=True)
    positive = all(each.low > 0 for each in moments)
    hinted = shape.near_zero or shape.tail > 0 or any(each.skew_score > _HINT_SCORE for each in moments)
    families: tuple[ShapeFamily, ...] = ()
    gain = -math.inf
    if positive and (hinted or policy.wish(SKEW)) and (censored or size <= _MOST_FITTED):
        families, gain = _weighed(filled)
    if censored and not families:
        return None
    sizeable = censored or any(each.skew > _LEAST_SKEW for each in moments)
    seen = Seen.NO
    if shape.tail or shape.heavy or shape.lumps or (gain > _CLEAR_GAIN and sizeable):
        seen = Seen.YES
    elif (shape.near_zero and (gain > -1 if positive else _piled_at_zero(moments))) or all(map(_leans, moments)):
        seen = Seen.UNSURE
    if shape.tail < 0:
        families = ()
    shape = shape._replace(lumps=shape.lumps and not families)
    shown = max(range(len(filled)), key=lambda at: abs(moments[at].skew_score))
    picture = partial(_picture, filled[shown], moments[shown], () if seen is Seen.NO else families)
    remedy = _FREE
    if families:
        remedy = f"the values were taken to be {' or '.join(each.name for each in families)}"
        remedy += ", as the data weigh the two" if len(families) > 1 else ""
    words = _words(shape, seen, signed=any(each.low < 0 for each in moments))
    check = Check(LUMPS if shape.lumps else SKEW, seen, *words, remedy, picture)
    return Examined(check, lambda: [replace(group, widen=partial(shaped, families)) for group in groups])


def _piled_at_zero(moments: Sequence[SampleMoments]) -> bool:
    """Whether 0 looks like the least that a value can be."""
    return min(each.low for each in moments) == 0 and sum(each.skew for each in moments) > 0


def _leans(seen: SampleMoments) -> bool:
    """Whether a few gains and losses hint at a tail. They have no floor at 0 that would give it away."""
    return seen.low < 0 < seen.high and seen.size <= _MOST_UNTESTABLE and abs(seen.skew_score) > _HINT_SCORE


def _words(shape: _Shape, seen: Seen, signed: bool) -> tuple[str, str]:
    """What the data show, and the same in brief."""
    if seen is Seen.NO:
        return "The values lie about evenly on either side of their average.", "a long tail"
    if seen is Seen.UNSURE:
        says = "It is too early to tell, but no value is below zero, and an even bell would predict some that are."
        if signed:
            says = "It is too early to tell, but the values reach further on one side than on the other."
        return says, "a possible long tail"
    if shape.lumps:
        return "The values lie in two lumps, so few are near their average. There may be two kinds.", "two lumps"
    if shape.heavy and not shape.tail:
        return "Values far from the average are more common than in an even bell, on both sides.", "long tails"
    side = "low" if shape.tail < 0 else "high"
    return f"There is a long tail of {side} values, and the average counts them all.", "a long tail"
