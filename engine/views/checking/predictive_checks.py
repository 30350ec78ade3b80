"""Plots of the data seen beside simulated data sets, for each kind of outcome."""

import numpy as np

from engine.checks.discrepancies import RARE, Calibration, ranges, simulated_survival, tail_chance
from engine.checks.predictive import Replicates
from engine.estimators.kaplan_meier import kaplan_meier
from engine.figures.axis import Axis
from engine.figures.figure import Panel
from engine.figures.marks import Band, Bars, Curve, Mark, MarkRole, Points, Rule, Segments, Values
from engine.views.prediction import PredictiveCheck, rows_check, survival_marks
from engine.wording.numbers import PERCENT, WHOLE, Unit, chance

_REACH = 20  # times the range of the data
_BARS = 40
_APART = 50  # rows, up to which each has room for a line of its own
_IN_ORDER = 150  # rows, up to which they are drawn in the table's order


def histogram(found: Replicates, name: str, unit: Unit) -> PredictiveCheck:
    """Simulated values further from the data than the data's own range are counted in the end bars."""
    seen = found.seen
    low, _, high = ranges(found.simulated.ravel())
    room = np.ptp(seen) or min(high - low, abs(seen[0])) or 1
    return rows_check(seen, np.clip(found.simulated, seen.min() - room, seen.max() + room), name, unit)


def prior_reach(found: Replicates, name: str, unit: Unit) -> Panel:
    """All that the priors predict, pooled, over the values seen. A far wider prior runs off the ends."""
    seen = found.seen
    low, middle, high = ranges(found.simulated.ravel())
    room = _REACH * (np.ptp(seen) or abs(seen[0]) or 1)
    low, high = min(seen.min(), max(low, min(middle, seen.min()) - room)), max(seen.max(), high)
    high = min(high, max(middle, seen.max()) + room)
    width = np.ceil((high - low + 1) / _BARS) if unit.whole else (high - low) / _BARS or 1.0
    edges = low - (0.5 if unit.whole else width / 2) + width * np.arange((high - low) // width + 3)
    shares = np.histogram(found.simulated, edges)[0] / found.simulated.size
    middles = edges[:-1] + width / 2
    top = 1.2 * shares.max() or 1.0
    values = np.unique(seen)
    marks = [
        Bars("predicted", middles, shares, 0.85 * width, role=MarkRole.PRIOR, opacity=0.6),
        Points("seen", values, np.full(len(values), 0.03 * top), 6, role=MarkRole.DATA),
    ]
    x = Axis.around(edges[0], edges[-1], name, unit, 0.01)
    y = Axis(0, top, "Share of predicted values", PERCENT)
    return Panel(x, y, marks, "Predicted by the priors alone (bars) and seen (dots)")


def row_by_row(found: Replicates, numbers: Values, name: str, unit: Unit) -> PredictiveCheck:
    seen = found.seen
    low, middle, high = ranges(found.simulated)
    marks: list[Mark]
    few = len(seen) <= _IN_ORDER
    if few:
        x = numbers
        across = Axis.around(numbers.min() - 0.5, numbers.max() + 0.5, "Row", WHOLE, 0.01)
        marks = [Segments("range", x, low, x, high, 3, opacity=0.45), Points("typical", x, middle, 4)]
        title = "Seen (dots) and predicted (lines)"
        if len(seen) > _APART:
            sides = np.column_stack([x - 0.5, x + 0.5]).ravel()
            marks = [Band("range", sides, np.repeat(low, 2), np.repeat(high, 2))]
            title = "Seen (dots) and predicted (band)"
    else:
        x = np.clip(found.simulated, low, high).mean(axis=0)
        across = Axis.around(x.min(), x.max(), f"Predicted {name}")
        order = np.argsort(x)
        groups = np.array_split(order, 15)
        at, below, above = (np.array([part[group].mean() for group in groups]) for part in (x, low, high))
        ends = np.array([x.min(), x.max()])
        marks = [Band("range", at, below, above), Curve("typical", ends, ends)]
        title = "Seen against predicted"
    if few:
        dots = Points("seen", x, seen, 6 if len(seen) <= _APART else 4, role=MarkRole.DATA, opacity=1)
    else:
        dots = Points("seen", x, seen, 3, role=MarkRole.DATA, opacity=0.5)
    heights = Axis.around(min(low.min(), seen.min()), max(high.max(), seen.max()), name, unit)
    inside = int(((low <= seen) & (seen <= high)).sum())
    words = f"{inside:,} of {len(seen):,} values lie within their predicted 90% range."
    if len(seen) == 1:
        words = f"The value seen lies {'within' if inside else 'outside'} its predicted 90% range."
    return PredictiveCheck(Panel(across, heights, [*marks, dots] if few else [dots, *marks], title), words)


def share_of_yes(found: Replicates, name: str) -> PredictiveCheck:
    rows = len(found.seen)
    totals = found.simulated.sum(axis=1)
    seen = found.seen.mean()
    width = np.ceil((np.ptp(totals) + 1) / 24)
    starts, counts = np.unique(np.minimum(totals // width, (rows + 1) // width - 1) * width, return_counts=True)
    middles = (starts + (width - 1) / 2) / rows
    shares = counts / len(totals)
    marks = [
        Bars("predicted", middles, shares, 0.85 * width / rows, opacity=0.6),
        Rule("seen", seen, role=MarkRole.DATA, label=f"Seen: {chance(seen, certain=True)}"),
    ]
    ends = min(middles[0] - width / rows, seen), max(middles[-1] + width / rows, seen)
    x = Axis.around(*ends, f"Share of rows in which {name} is yes", PERCENT, 0.02)
    rare = tail_chance(found.seen.sum(), totals) < RARE
    words = f"The share of yes is {'not ' if rare else ''}what this model predicts."
    y = Axis(0, shares.max() * 1.2, hidden=True)
    return PredictiveCheck(Panel(x, y, marks, "Predicted (bars) and seen"), words)


def calibration(found: Replicates, chances: Values, name: str) -> PredictiveCheck:
    x, low, high, seen, sound = Calibration.of(found.seen, found.simulated, chances)
    ends = np.array([min(low.min(), seen.min()), max(high.max(), seen.max())])
    marks = [
        Curve("equal", ends, ends, role=MarkRole.FAINT),
        Segments("range", x, low, x, high, 3, opacity=0.6),
        Points("seen", x, seen, 8, role=MarkRole.DATA),
    ]
    across, up = (Axis.around(ends[0], ends[1], label, PERCENT) for label in (f"Predicted chance of {name}", "Seen"))
    words = f"Rows given a low or a high chance {'' if sound else 'do not '}turn out as often as predicted."
    return PredictiveCheck(Panel(across, up, marks, "Seen (dots) and predicted (lines)"), words)


def lasting(found: Replicates, name: str) -> PredictiveCheck:
    x = np.linspace(min(0, found.seen.min()), found.seen.max(), 100)
    predicted, strays = simulated_survival(found.seen, found.censored, found.simulated, x)
    marks = survival_marks(kaplan_meier(found.seen, 1.0 - found.censored), x, predicted)
    words = f"The steps seen, which allow for censored rows, {'stray from' if strays else 'follow'} the model's curve."
    across = Axis.around(x[0], x[-1], name, margin=0.01)
    return PredictiveCheck(Panel(across, Axis(0, 1.05, "Share that last longer", PERCENT), marks), words)
