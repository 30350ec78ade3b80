"""Plots of the data seen beside simulated data sets, for each kind of outcome."""

import numpy as np

from engine.checks.predictive import Replicates
from engine.estimators.kaplan_meier import kaplan_meier
from engine.figures.axis import Axis
from engine.figures.figure import Panel
from engine.figures.marks import Band, Bars, Curve, Mark, Points, Role, Rule, Segments, Values
from engine.views.prediction import Check, rows_check
from engine.wording.numbers import PERCENT, WHOLE, Unit, chance

_REACH = 20  # times the range of the data
_BARS = 40
_IN_ORDER = 150  # rows, up to which they are drawn in the table's order


def _ranges(simulated: Values) -> Values:
    """The 5%, 50% and 95% points of each column."""
    return np.asarray(np.quantile(np.clip(simulated, -1e300, 1e300), [0.05, 0.5, 0.95], axis=0, method="nearest"))


def histogram(found: Replicates, name: str, unit: Unit) -> Check:
    """Simulated values further from the data than the data's own range are counted in the end bars."""
    (low, _, high), seen = _ranges(found.simulated.ravel()), found.seen
    room = np.ptp(seen) or min(high - low, abs(seen[0])) or 1
    return rows_check(seen, np.clip(found.simulated, seen.min() - room, seen.max() + room), name, unit)


def prior_reach(found: Replicates, name: str, unit: Unit) -> Panel:
    """All that the priors predict, pooled, over the values seen. A far wider prior runs off the ends."""
    (low, middle, high), seen = _ranges(found.simulated.ravel()), found.seen
    room = _REACH * (np.ptp(seen) or abs(seen[0]) or 1)
    low, high = min(seen.min(), max(low, min(middle, seen.min()) - room)), max(seen.max(), high)
    high = min(high, max(middle, seen.max()) + room)
    width = np.ceil((high - low + 1) / _BARS) if unit.whole else (high - low) / _BARS or 1.0
    edges = low - (0.5 if unit.whole else width / 2) + width * np.arange((high - low) // width + 3)
    shares, middles = np.histogram(found.simulated, edges)[0] / found.simulated.size, edges[:-1] + width / 2
    top, values = 1.2 * shares.max() or 1.0, np.unique(seen)
    marks = [
        Bars("predicted", middles, shares, 0.85 * width, role=Role.PRIOR, opacity=0.6),
        Points("seen", values, np.full(len(values), 0.03 * top), 6, role=Role.DATA),
    ]
    x, y = Axis.around(edges[0], edges[-1], name, unit, 0.01), Axis(0, top, "Share of predicted values", PERCENT)
    return Panel(x, y, marks, "Predicted by the priors alone (bars) and seen (dots)")


def row_by_row(found: Replicates, numbers: Values, name: str, unit: Unit) -> Check:
    (low, middle, high), seen = _ranges(found.simulated), found.seen
    marks: list[Mark]
    if len(seen) <= _IN_ORDER:
        x, across = numbers, Axis.around(numbers.min() - 0.5, numbers.max() + 0.5, "Row", WHOLE, 0.01)
        marks = [Segments("range", x, low, x, high, 3, opacity=0.45), Points("typical", x, middle, 4)]
        title = "Seen (dots) and predicted (lines)"
    else:
        x = np.clip(found.simulated, low, high).mean(axis=0)
        across, order = Axis.around(x.min(), x.max(), f"Predicted {name}"), np.argsort(x)
        groups = np.array_split(order, 15)
        at, below, above = (np.array([part[group].mean() for group in groups]) for part in (x, low, high))
        ends = np.array([x.min(), x.max()])
        marks, title = [Band("range", at, below, above), Curve("typical", ends, ends)], "Seen against predicted"
    few = len(seen) <= _IN_ORDER
    dots = Points("seen", x, seen, 6 if few else 3, role=Role.DATA, opacity=1 if few else 0.5)
    heights = Axis.around(min(low.min(), seen.min()), max(high.max(), seen.max()), name, unit)
    inside = int(((low <= seen) & (seen <= high)).sum())
    words = f"{inside:,} of {len(seen):,} values lie within their predicted 90% range."
    if len(seen) == 1:
        words = f"The value seen lies {'within' if inside else 'outside'} its predicted 90% range."
    return Check(Panel(across, heights, [*marks, dots] if few else [dots, *marks], title), words)


def share_of_yes(found: Replicates, name: str) -> Check:
    rows, totals, seen = len(found.seen), found.simulated.sum(axis=1), found.seen.mean()
    width = np.ceil((np.ptp(totals) + 1) / 24)
    starts, counts = np.unique(np.minimum(totals // width, (rows + 1) // width - 1) * width, return_counts=True)
    middles, shares = (starts + (width - 1) / 2) / rows, counts / len(totals)
    marks = [
        Bars("predicted", middles, shares, 0.85 * width / rows, opacity=0.6),
        Rule("seen", seen, role=Role.DATA, label=f"Seen: {chance(seen, certain=True)}"),
    ]
    ends = min(middles[0] - width / rows, seen), max(middles[-1] + width / rows, seen)
    x = Axis.around(*ends, f"Share of rows in which {name} is yes", PERCENT, 0.02)
    rare = min((totals >= found.seen.sum()).mean(), (totals <= found.seen.sum()).mean()) < 0.005
    words = f"The share of yes is {'not ' * bool(rare)}what this model predicts."
    return Check(Panel(x, Axis(0, shares.max() * 1.2, hidden=True), marks, "Predicted (bars) and seen"), words)


def calibration(found: Replicates, chances: Values, name: str) -> Check:
    """The share of yes in groups of rows, from those with the lowest `chances` to those with the highest."""
    groups = np.array_split(np.argsort(chances, kind="stable"), int(np.clip(len(found.seen) // 15, 2, 10)))
    shares = np.column_stack([found.simulated[:, group].mean(axis=1) for group in groups])
    seen, x = np.array([found.seen[group].mean() for group in groups]), shares.mean(axis=0)
    low, _, high = _ranges(shares)
    ends = np.array([min(low.min(), seen.min()), max(high.max(), seen.max())])
    marks = [
        Curve("equal", ends, ends, role=Role.FAINT),
        Segments("range", x, low, x, high, 3, opacity=0.6),
        Points("seen", x, seen, 8, role=Role.DATA),
    ]
    across, up = (Axis.around(ends[0], ends[1], label, PERCENT) for label in (f"Predicted chance of {name}", "Seen"))
    gaps = ((np.vstack([seen, shares]) - x) ** 2 / np.maximum(shares.var(axis=0), 1e-4)).sum(axis=1)
    sound = (gaps[1:] >= gaps[0]).any()
    words = f"Rows given a low or a high chance {'' if sound else 'do not '}turn out as often as predicted."
    return Check(Panel(across, up, marks, "Seen (dots) and predicted (lines)"), words)


def lasting(found: Replicates, name: str) -> Check:
    """The Kaplan-Meier steps, which allow for censoring, beside the share of simulated values above each point."""
    times, left = kaplan_meier(found.seen, 1.0 - found.censored)
    left = np.append(1, left)
    x = np.linspace(min(0, times[0]), times[-1], 100)
    above = np.array([1 - np.searchsorted(row, x, side="right") / len(row) for row in np.sort(found.simulated)])
    (low, middle, high), seen = _ranges(above), left[np.searchsorted(times, x, side="right")]
    steps = np.repeat(np.append(x[0], times), 2)[1:], np.repeat(left, 2)[:-1]
    marks = [
        Band("range", x, low, high),
        Curve("predicted", x, above.mean(axis=0), label="Predicted"),
        Curve("seen", *steps, role=Role.DATA, label="Seen"),
    ]
    noise = seen**2 * (1 - seen) / (found.seen >= x[:, None]).sum(axis=1)  # of the steps, by Peto's formula
    error = np.sqrt(np.maximum(above.var(axis=0), noise)) + 1 / len(found.seen)
    strays = bool((np.abs(seen - middle) > 3 * error).any())
    words = f"The steps seen, which allow for censored rows, {'stray from' if strays else 'follow'} the model's curve."
    across = Axis.around(x[0], x[-1], name, margin=0.01)
    return Check(Panel(across, Axis(0, 1.05, "Share that last longer", PERCENT), marks), words)
