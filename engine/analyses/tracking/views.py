"""The tabs of tracking: Now and next, Target and Changes."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from engine.analyses.tracking.outlook import Outlook
from engine.analyses.tracking.sentences import Verdict
from engine.bases.series.views import changes_sheet, dots_averaged, level_panel, point_name, surprise_figure
from engine.contract.finding import ZOOM, Page, Picks, Toggle
from engine.contract.recipe import Recipe
from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Band, Callout, Curve, Mark, Points, Role, Rule, Values
from engine.views.bands import shaded_span
from engine.wording.nouns import capitalised
from engine.wording.numbers import PERCENT, PLAIN, chance, rounded_for

Drags = dict[str, Callable[[float], Recipe]]
_MANY_CYCLES = 12  # more of them blur into a band, so the pattern is taken out at first
_HISTORY = 2  # times the forecast, before a target for the level


def _date_rule(verdict: Verdict) -> Rule:
    outlook = verdict.outlook
    return Rule(
        "by", outlook.end, role=Role.GUIDE, opacity=0.6, label=outlook.series.calendar.name(outlook.end, year=False)
    )


def _pattern_toggle(outlook: Outlook, picks: Picks) -> list[Toggle]:
    fitted = outlook.story.fitted
    if not (fitted.seasons or fitted.events):
        return []
    few = all(len(fitted.series) < _MANY_CYCLES * season.period for season, _ in fitted.seasons)
    words = fitted.seasons[0][0].words if len(fitted.seasons) == 1 and fitted.seasons[0][0].cycle else "patterns"
    return [Toggle("pattern", f"Show the {words if fitted.seasons else 'events'}", bool(picks.get("pattern", few)))]


def _fans(outlook: Outlook, as_seen: bool) -> tuple[Values, Values, Values | None]:
    """The coming times, the fan of what is expected, and that of single points unless each is a yes or a no."""
    paths, count = outlook.tracked.paths(outlook.shown), outlook.shown
    level, expected, seen = (paths.fan(of, outlook.interval)[:, :count] for of in ("level", "expected", "seen"))
    if not as_seen:
        seen = outlook.story.fitted.without_pattern(seen, level[1], expected[1])
    single = outlook.series.kind == "rate" and paths.size == 1
    return paths.times[:count], expected if as_seen else level, None if single else seen


def _now_panel(verdict: Verdict, picks: Picks, as_seen: bool, target: float | None) -> Panel:
    outlook, speech = verdict.outlook, verdict.speech
    story, series = outlook.story, outlook.series
    calendar, last = series.calendar, series.times[-1]
    times, inner, outer = _fans(outlook, as_seen)
    x = replace(calendar.axis(np.append(series.times, times)), present=last)
    widest = inner if outer is None else outer
    room = np.concatenate([inner[1], widest[:, : outlook.horizon].ravel(), [] if target is None else [target]])
    panel = level_panel(story, outlook.interval, picks.get(ZOOM), as_seen=as_seen, x=x, room_for=room)
    low, now, high = verdict.now
    joined = np.column_stack([np.full(3, story.fitted.model.expected[-1]) if as_seen else verdict.now, inner])
    along = np.append(last, times)
    text = f"Now {speech.number(now, (high - low) / 2)}\n{capitalised(calendar.name(last, year=False))}"
    marks: list[Mark] = [
        shaded_span("future", last, x.high, 0.45),
        *([] if outer is None else [Band("single points", times, outer[0], outer[2], opacity=0.55)]),
        Band("fan", along, joined[0], joined[2]),
        Callout("now", last, now, label=text),
        *panel.marks,
        Curve("forecast", along, joined[1], thin=as_seen and outlook.shown > 40, opacity=0.75),
        Points("level now", np.array([last]), np.array([now]), 9),
        _date_rule(verdict),
    ]

    def read(place: float, height: float) -> str:
        if place < (last + times[0]) / 2 and panel.readout:
            return panel.readout(place, height)
        at = int(abs(times - place).argmin())
        middle = speech.number(inner[1, at], (widest[2, at] - widest[0, at]) / 2)
        return f"{capitalised(point_name(story, times[at]))}\nForecast: {middle} ({speech.range(*widest[::2, at])})"

    return replace(panel, marks=marks, readout=read)


def _target_rule(verdict: Verdict, at: float) -> Rule:
    known = verdict.outlook.threshold is not None
    label = f"Target {verdict.target}" if known else "Drag to set a target"
    return Rule("target", at, False, role=Role.GUIDE, opacity=1.0 if known else 0.5, label=label)


def now_page(verdict: Verdict, picks: Picks) -> Page:
    outlook = verdict.outlook
    toggles = _pattern_toggle(outlook, picks)
    as_seen = bool(toggles and toggles[0].value)
    target = None if outlook.of_total else outlook.threshold
    panel = _now_panel(verdict, picks, as_seen, target)
    drags: Drags = {"by": outlook.dragged_date}
    if target is not None:
        panel = replace(panel, marks=[*panel.marks, _target_rule(verdict, target)])
        drags["target"] = outlook.dragged_target
    period = outlook.series.calendar.period
    averaged = dots_averaged(outlook.story, len(outlook.series)) > 1
    dots = f"Dots are {'averages of ' if averaged else ''}{period.many}"
    taken_out = f", without {toggles[0].label.removeprefix('Show ')}" if toggles and not as_seen else ""
    shading = f"Shading is the {PERCENT.exact(outlook.interval)} range: lighter for single {period.many}."
    figure = Figure([panel], f"{verdict.speech.axis} over time, with the underlying level and a forecast.")
    return Page(figure, caption=f"{dots}{taken_out}. {shading}", controls=toggles, drags=drags)


def _way_so_far(outlook: Outlook) -> tuple[Values, Values]:
    """The running total or the level, up to the last point."""
    series = outlook.series
    if not outlook.of_total:
        latest = slice(-_HISTORY * outlook.shown, None)
        return series.times[latest], outlook.story.fitted.model.level.middle[latest]
    rows = outlook.counted
    before = series.calendar.times(series.positions[rows[0]] - 1) if len(rows) else series.times[-1]
    return np.append(before, series.times[rows]), np.append(0.0, outlook.so_far)


def target_page(verdict: Verdict) -> Page:
    outlook, speech = verdict.outlook, verdict.speech
    count = min(outlook.shown, max(round(1.5 * outlook.horizon), outlook.horizon + 2))
    paths, of = outlook.tracked.paths(outlook.shown), "totals" if outlook.of_total else "level"
    past_times, past = _way_so_far(outlook)
    start = outlook.banked if outlook.of_total else 0.0
    wide, half = (
        np.column_stack([np.full(3, past[-1]), start + paths.fan(of, share)[:, : outlook.shown]])
        for share in (outlook.interval, 0.5)
    )
    along = np.append(past_times[-1], paths.times[: outlook.shown])
    then = wide[:, outlook.horizon]
    target = rounded_for(then[1], 10 * np.ptp(then) or 1.0) if outlook.threshold is None else outlook.threshold
    heights = np.concatenate([past, wide[:, : count + 1].ravel(), [target]])
    name = f"Total {speech.subject.removeprefix('the ')}" if outlook.series.kind != "rate" else "Total"
    y = Axis.around(heights.min(), heights.max(), *((name, PLAIN) if outlook.of_total else (speech.axis, speech.unit)))
    marks: list[Mark] = [
        Band("fan", along, wide[0], wide[2]),
        Band("likeliest half", along, half[0], half[2]),
        Curve("so far", past_times, past, role=Role.DATA if outlook.of_total else Role.POSTERIOR),
        Curve("forecast", along, wide[1], opacity=0.75),
        _date_rule(verdict),
        _target_rule(verdict, target),
    ]
    if outlook.chance is not None:
        marks.append(Callout("chance", outlook.end, target, label=f"Chance: {chance(outlook.chance)}"))

    def read(place: float, _: float) -> str:
        at = max(int(abs(along - place).argmin()), 1)
        numbers = [verdict.amount(wide[row, at], np.ptp(wide[:, at]) / 2) for row in (1, 0, 2)]
        return "By {}\n{} ({} to {})".format(outlook.series.calendar.name(along[at]), *numbers)

    x = outlook.series.calendar.axis(np.append(past_times, along[1 : count + 1]))
    panel = Panel(replace(x, present=past_times[-1]), y, marks, readout=read)
    figure = Figure([panel], f"{y.label} up to {verdict.end}, against the target.")
    drags: Drags = {"by": outlook.dragged_date, "target": outlook.dragged_target}
    return Page(figure, caption=verdict.target_sentence(), drags=drags, hint="Drag either dotted line.")


def changes_page(verdict: Verdict) -> Page:
    outlook = verdict.outlook
    sheet = changes_sheet(outlook.story)
    nothing = (
        "" if outlook.story.episodes else f" No change or unusual {outlook.series.calendar.period.one} stands out."
    )
    return Page(surprise_figure(outlook.story, outlook.interval), sheet, verdict.last_point() + nothing)
