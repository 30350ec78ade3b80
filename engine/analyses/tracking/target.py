"""The Target tab of tracking: the way to the target, and the belief about where it will end."""

from dataclasses import replace

import numpy as np

from engine.analyses.tracking.outlook import Outlook
from engine.analyses.tracking.sentences import TrackingWording
from engine.analyses.tracking.views import date_rule, target_rule
from engine.beliefs.sampled import Sampled
from engine.contract.finding import Drags, Page, Picks
from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Band, Curve, Mark, MarkRole, Rule, Values
from engine.views.density import height_axis, plot_range
from engine.wording.numbers import PLAIN, chance, rounded_for

_HISTORY = 2  # times the forecast, before a target for the level


def _way_so_far(outlook: Outlook) -> tuple[Values, Values]:
    """The running total or the level, up to the last point."""
    series, fitted = outlook.series, outlook.story.fitted
    if not outlook.of_total:
        latest = slice(-_HISTORY * outlook.shown, None)
        return series.times[latest], fitted.in_season(fitted.level[latest], series.positions[latest])
    rows = outlook.counted
    before = series.calendar.times(series.positions[rows[0]] - 1) if len(rows) else series.times[-1]
    return np.append(before, series.times[rows]), np.append(0.0, outlook.so_far)


def _way_panel(wording: TrackingWording, target: float) -> Panel:
    outlook, speech = wording.outlook, wording.speech
    calendar = outlook.series.calendar
    count = min(outlook.shown, max(round(1.5 * outlook.horizon), outlook.horizon + 2))
    paths = outlook.tracked.paths(count)
    past_times, past = _way_so_far(outlook)
    if outlook.of_total:
        fan = outlook.banked + paths.fan("totals", outlook.interval)
        name, unit = "Running total", PLAIN
    else:
        positions, _ = outlook.series.ahead(len(paths.times))
        fan = outlook.story.fitted.in_season(paths.fan("level", outlook.interval), positions)
        name, unit = speech.axis, speech.unit
    fan = np.column_stack([np.full(3, past[-1]), fan[:, :count]])
    along = np.append(past_times[-1], paths.times[:count])
    heights = np.concatenate([past, fan.ravel(), [target]])
    marks: list[Mark] = [
        Band("fan", along, fan[0], fan[2]),
        Curve("so far", past_times, past, role=MarkRole.DATA if outlook.of_total else MarkRole.POSTERIOR),
        Curve("forecast", along, fan[1], opacity=0.75),
        date_rule(wording),
        target_rule(wording, target),
    ]

    def read(place: float, _: float) -> str:
        at = max(int(abs(along - place).argmin()), 1)
        numbers = [wording.amount(fan[row, at], np.ptp(fan[:, at]) / 2) for row in (1, 0, 2)]
        return "By {}\n{} ({} to {})".format(calendar.name(along[at]), *numbers)

    x = replace(calendar.axis(np.append(past_times, along[1:])), present=past_times[-1])
    return Panel(x, Axis.around(heights.min(), heights.max(), name, unit), marks, readout=read)


def _belief_panel(wording: TrackingWording, target: float) -> Panel:
    """With the part that meets the target shaded."""
    outlook = wording.outlook
    belief = Sampled(outlook.aimed_at)
    low, high = plot_range([belief], 0.003)
    x, y = belief.curve(low, high)
    edge = min(max(target, low), high)
    met = np.sort(np.append(x[x < edge if outlook.below else x > edge], edge))
    label = "" if outlook.chance is None else chance(outlook.chance)
    marks: list[Mark] = [
        Band("met", met, np.zeros(len(met)), np.interp(met, x, y), label=label),
        Curve("belief", x, y),
        Rule("target across", target, role=MarkRole.GUIDE, opacity=0.5 if outlook.chance is None else 1.0),
    ]
    axis = Axis(low, high, unit=PLAIN if outlook.of_total else wording.speech.unit)
    return Panel(
        axis, height_axis(marks, low, high), marks, f"{'Total' if outlook.of_total else 'Level'} by {wording.end}"
    )


def target_page(wording: TrackingWording, picks: Picks) -> Page:
    outlook = wording.outlook
    outlook.prepare_drag(picks)
    target = outlook.threshold
    if target is None:
        low, middle, high = wording.ends(outlook.aimed_at)
        target = rounded_for(middle, 10 * (high - low) or 1.0)
    panels = [_way_panel(wording, target), _belief_panel(wording, target)]
    figure = Figure(panels, f"{panels[0].y.label} up to {wording.end}, against the target.", (3, 2))
    drags: Drags = {"by": outlook.dragged_date, **dict.fromkeys(("target", "target across"), outlook.dragged_target)}
    return Page(figure, caption=wording.target_sentence(), drags=drags, hint="Drag any dotted line.")
