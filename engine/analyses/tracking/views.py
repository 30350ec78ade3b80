"""The tabs of tracking: Now and next, and Changes."""

from dataclasses import replace

import numpy as np

from engine.analyses.tracking.outlook import Outlook
from engine.analyses.tracking.sentences import TrackingWording
from engine.bases.series.views import (
    changes_sheet,
    dots_averaged,
    level_panel,
    pattern_toggle,
    point_name,
    surprise_figure,
)
from engine.contract.finding import ZOOM, Drags, Page, Picks
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Band, Callout, Curve, Mark, MarkRole, Points, Rule, Values
from engine.views.bands import shaded_span
from engine.wording.nouns import capitalised
from engine.wording.numbers import PERCENT


def date_rule(wording: TrackingWording) -> Rule:
    outlook = wording.outlook
    return Rule(
        "by", outlook.end, role=MarkRole.GUIDE, opacity=0.6, label=outlook.series.calendar.name(outlook.end, year=False)
    )


def _fans(outlook: Outlook, as_seen: bool) -> tuple[Values, Values, Values | None]:
    """The coming times, the fan of what is expected, and that of single points unless each is a yes or a no."""
    count, tracked = outlook.shown, outlook.tracked
    paths = tracked.paths(count) if as_seen else tracked.sketch(count)
    level, expected, seen = (paths.fan(of, outlook.interval)[:, :count] for of in ("level", "expected", "seen"))
    if not as_seen:
        seen = outlook.story.fitted.without_pattern(seen, level[1], expected[1])
    single = outlook.series.kind == "rate" and tracked.size == 1
    return paths.times[:count], expected if as_seen else level, None if single else seen


def _from_now(ends: Values) -> Values:
    return np.column_stack([ends[:, 0], ends])


def _now_panel(wording: TrackingWording, picks: Picks, as_seen: bool, target: float | None) -> Panel:
    outlook, speech = wording.outlook, wording.speech
    story, series = outlook.story, outlook.series
    calendar, last = series.calendar, series.times[-1]
    times, inner, outer = _fans(outlook, as_seen)
    x = replace(calendar.axis(np.append(series.times, times)), present=last)
    widest = inner if outer is None else outer
    room = np.concatenate(
        [inner[1], widest[:, times <= max(outlook.end, times[0])].ravel(), [] if target is None else [target]]
    )
    panel = level_panel(story, outlook.interval, picks.get(ZOOM), as_seen=as_seen, x=x, room_for=room)
    low, now, high = wording.now
    joined = np.column_stack([np.full(3, story.fitted.model.expected[-1]) if as_seen else wording.now, inner])
    along = np.append(last, times)
    text = f"Now {speech.number(now, (high - low) / 2)}\n{capitalised(calendar.name(last, year=False))}"
    marks: list[Mark] = [
        shaded_span("future", last, x.high, 0.45),
        *([] if outer is None else [Band("single points", along, *_from_now(outer[::2]), opacity=0.55)]),
        Band("fan", along, joined[0], joined[2]),
        Callout("now", last, now, label=text),
        *panel.marks,
        Curve("forecast", along, joined[1], thin=as_seen and story.fitted.blurs(len(series)), opacity=0.75),
        Points("level now", np.array([last]), np.array([now]), 9),
        date_rule(wording),
    ]

    def read(place: float, height: float) -> str:
        if place < (last + times[0]) / 2 and panel.readout:
            return panel.readout(place, height)
        at = int(abs(times - place).argmin())
        middle = speech.number(inner[1, at], (inner[2, at] - inner[0, at]) / 2)
        ends = speech.range(*(widest if as_seen else inner)[::2, at])
        return f"{capitalised(point_name(story, times[at]))}\n{'Forecast' if as_seen else 'Level'}: {middle} ({ends})"

    return replace(panel, marks=marks, readout=read)


def target_rule(wording: TrackingWording, at: float) -> Rule:
    known = wording.outlook.threshold is not None
    label = f"Target {wording.target}" if known else "Drag to set a target"
    return Rule("target", at, False, role=MarkRole.GUIDE, opacity=1.0 if known else 0.5, label=label)


def now_page(wording: TrackingWording, picks: Picks) -> Page:
    outlook = wording.outlook
    outlook.prepare_drag(picks)
    toggles = pattern_toggle(outlook.story, picks)
    as_seen = bool(toggles and toggles[0].value)
    target = None if outlook.of_total else outlook.threshold
    panel = _now_panel(wording, picks, as_seen, target)
    drags: Drags = {"by": outlook.dragged_date}
    if target is not None:
        panel = replace(panel, marks=[*panel.marks, target_rule(wording, target)])
        drags["target"] = outlook.dragged_target
    period = outlook.series.calendar.period
    averaged = dots_averaged(outlook.story, len(outlook.series)) > 1
    dots = f"Dots are {'averages of ' if averaged else ''}{period.many}"
    taken_out = f", without {toggles[0].label.removeprefix('Show ')}" if toggles and not as_seen else ""
    shading = f"Shading is the {PERCENT.exact(outlook.interval)} range: lighter for single {period.many}."
    forecast = f"a forecast. The dotted line ends the {wording.next_stretch}"
    figure = Figure([panel], f"{wording.speech.axis} over time, with the underlying level and {forecast}.")
    return Page(figure, caption=f"{dots}{taken_out}. {shading}", controls=toggles, drags=drags)


def changes_page(wording: TrackingWording) -> Page:
    outlook = wording.outlook
    sheet = changes_sheet(outlook.story)
    nothing = (
        "" if outlook.story.episodes else f" No change or unusual {outlook.series.calendar.period.one} stands out."
    )
    return Page(surprise_figure(outlook.story, outlook.interval), sheet, (wording.last_point() + nothing).strip())
