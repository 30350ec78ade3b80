"""Pictures of beliefs: one with its interval shaded, or several laid over one another."""

from collections.abc import Callable, Sequence
from itertools import count

import numpy as np

from engine.beliefs.belief import Belief
from engine.figures.axis import Axis
from engine.figures.figure import Panel
from engine.figures.marks import Band, Bars, Curve, Mark, MarkRole, Values
from engine.views.summary import Summary, in_brackets
from engine.wording.chances import shortened
from engine.wording.numbers import chance

HEADROOM = 1.14
_TALLEST = 5  # times the peak of a usual belief: a spike higher than that leaves an overlay
_LONGEST_NAME = 56


def belief_marks(
    summary: Summary, low: float, high: float, label: str = "", role: MarkRole = MarkRole.POSTERIOR
) -> list[Mark]:
    """With a `label`, the shaded interval is named too."""
    belief = summary.quantity.belief
    x, y = belief.curve(low, high)
    if belief.discrete:
        inside = np.logical_or.reduce([(x >= start) & (x <= end) for start, end in summary.region])
        width = 0.8 * float(np.diff(x).min(initial=np.inf) if len(x) > 1 else 1)
        return [
            Bars("bars", x[inside], y[inside], width, role=role),
            Bars("tails", x[~inside], y[~inside], width, role=role, opacity=0.4),
        ]
    marks: list[Mark] = []
    for number, (start, end) in enumerate(summary.region):
        across = np.concatenate([[start], x[(x > start) & (x < end)], [end]]).clip(low, high)
        name = summary.interval_name if label and not number else ""
        heights = np.interp(across, x, y)
        marks.append(Band(f"interval {number}", across, np.zeros_like(across), heights, role=role, label=name))
    return [*marks, Curve("belief", x, y, role=role, label=label)]


def peak(x: Values, y: Values, low: float, high: float) -> float:
    """The height to make room for. A density that soars at the edge of the plot is allowed to leave it."""
    edge = (high - low) * 0.01
    shown = y[(x >= low) & (x <= high)]
    inner = y[(x >= low + edge) & (x <= high - edge)]
    top = float(shown.max(initial=0))
    return min(top, 3 * float(inner.max())) if len(inner) and inner.max() > top / 1e4 else top


def height_axis(marks: Sequence[Mark], low: float, high: float) -> Axis:
    tops = [peak(mark.x, mark.y, low, high) for mark in marks if isinstance(mark, Curve)]
    tops += [float(mark.lengths.max(initial=0)) for mark in marks if isinstance(mark, Bars)]
    return Axis(0, (max(tops, default=0) or 1) * HEADROOM, hidden=True)


def plot_range(beliefs: Sequence[Belief], tail: float = 0.001) -> tuple[float, float]:
    """Holds all the beliefs, and reaches a nearby edge of what is possible."""
    spans = [belief.span(tail) for belief in beliefs]
    low, high = min(span[0] for span in spans), max(span[1] for span in spans)
    if beliefs[0].discrete:
        return low - 1, high + 1
    least, most = min(b.support[0] for b in beliefs), max(b.support[1] for b in beliefs)
    room = (high - low) * 0.08 or abs(low) * 0.05 or 1.0
    return (least if low - 2 * room < least else low - room), (most if high + 2 * room > most else high + room)


def readout(summary: Summary) -> Callable[[float, float], str]:
    belief = summary.quantity.belief

    def at(x: float, _: float) -> str:
        if belief.discrete:
            return f"Chance of {summary.write(round(x))}: {chance(belief.density(float(round(x))))}"
        certain = not belief.support[0] < x < belief.support[1]
        below, above = chance(belief.cdf(x), certain=certain), chance(belief.sf(x), certain=certain)
        return f"{summary.write(x)}\nChance below: {below}\nChance above: {above}"

    return at


def density_panel(summary: Summary, title: str = "", exact: Belief | None = None) -> Panel:
    """A belief by itself, or as drawn by MCMC under the `exact` curve."""
    low, high = plot_range([summary.quantity.belief])
    marks = belief_marks(summary, low, high)
    if exact is not None:
        marks.append(Curve("exact", *exact.curve(low, high), role=MarkRole.GUIDE, label="Exact"))
    axis = Axis(low, high, unit=summary.quantity.unit)
    return Panel(axis, height_axis(marks, low, high), marks, title, readout(summary))


def overlay_axis(summaries: Sequence[Summary], label: str, tail: float = 0.001) -> Axis:
    return Axis(*plot_range([each.quantity.belief for each in summaries], tail), label, summaries[0].quantity.unit)


def overlay_panel(summaries: Sequence[Summary], x: Axis, title: str = "", series: Sequence[int] = ()) -> Panel:
    """Each belief as a labelled curve, in the colour of its `series`. One alone has its interval shaded."""
    if len(summaries) == 1:
        marks = belief_marks(summaries[0], x.low, x.high, shortened(summaries[0].quantity.label, _LONGEST_NAME))
        return Panel(x, height_axis(marks, x.low, x.high), marks, title, readout(summaries[0]))
    lines = [each.quantity.belief.curve(x.low, x.high) for each in summaries]
    peaks = sorted(filter(None, (peak(*line, x.low, x.high) for line in lines))) or [1.0]
    top = min(peaks[-1] * HEADROOM, _TALLEST * peaks[(len(peaks) - 1) // 2])
    curves = []
    for k, summary, (across, density) in zip(series or count(), summaries, lines, strict=False):
        name = shortened(summary.quantity.label, _LONGEST_NAME)
        curves.append(
            Curve(f"belief {k}", across, density.clip(max=2 * top), role=MarkRole.SERIES, series=k, label=name)
        )

    def nearest(at: float, _: float) -> str:
        summary = min(summaries, key=lambda each: abs(each.median - at) / (each.spread or 1))
        return f"{summary.quantity.label}\n{in_brackets(summary)}"

    return Panel(x, Axis(0, top, hidden=True), curves, title, nearest)
