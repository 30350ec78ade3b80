"""The tabs of an impact analysis: Impact, Effect, Fit before and Placebo dates."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from engine.analyses.impact.fit import PLACEBO_INTERVAL
from engine.analyses.impact.inputs import END, START
from engine.analyses.impact.problem import MOST_AFTER
from engine.analyses.impact.reading import FEWEST_BEFORE
from engine.analyses.impact.sentences import TOTAL, ImpactWording
from engine.bases.series.speech import percentage
from engine.beliefs.arrays import central
from engine.contract.finding import ZOOM, Page, Picks
from engine.contract.recipe import Recipe
from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Band, Curve, Mark, MarkRole, Points, Rule, Values
from engine.views.bands import band_marks, shaded_span
from engine.views.density import density_panel
from engine.views.forest import Forest, ForestRow
from engine.wording.chances import shortened
from engine.wording.nouns import capitalised
from engine.wording.numbers import LIFT, PERCENT, chance, plain

_MOST_SHOWN = 160  # points in view; more are averaged
_MOST_DRAWN = 1500
_CONTROL_SERIES = (0, 2, 6)  # colours unlike those of the user's own line and of a suspect
_MOST_CONTROLS = 12
_LATEST = 90  # points before the start whose fit is shown


def _run_length(wording: ImpactWording, picks: Picks) -> int:
    """How many points are averaged into one: whole weeks, if they are days."""
    series = wording.problem.panel.series
    axis = series.calendar.axis(series.times)
    first, last = np.searchsorted(series.times, picks[ZOOM].ends(axis)) if picks.get(ZOOM) else (0, len(series))
    length = max(-(-int(last - first) // _MOST_SHOWN), len(series) // _MOST_DRAWN, 1)
    cycle = next((season.rows for season in series.seasons if season.cycle != "year"), 1)
    return length if length == 1 else -(-length // cycle) * cycle


def _averaged(values: Values, length: int) -> Values:
    """In runs along the last axis. The last run takes in any that are left over."""
    count = values.shape[-1]
    if length == 1 or not count:
        return values
    firsts = np.arange(0, max(count - length, 0) + 1, length)
    return np.asarray(np.add.reduceat(values, firsts, axis=-1) / np.diff(firsts, append=count))


def _reader(wording: ImpactWording, times: Values, lines: Callable[[int], list[str]]) -> Callable[[float, float], str]:
    def read(place: float, _: float) -> str:
        at = int(np.abs(times - place).argmin())
        return "\n".join([capitalised(wording.calendar.name(wording.calendar.snapped(times[at]))), *lines(at)])

    return read


def _in_range(wording: ImpactWording, low: float, middle: float, high: float) -> str:
    return f"{wording.speech.number(middle, (high - low) / 2)} ({wording.speech.range(low, high)})"


def _stretch(wording: ImpactWording) -> Band:
    return shaded_span("stretch", wording.times[0], wording.times[-1], 0.45)


def _without_lines(wording: ImpactWording, length: int, fan: Values) -> dict[str, Values]:
    """By label. A line between two readings that disagree would be true of neither."""
    if not wording.hangs_on_controls:
        return {"Without it": fan[1]}
    lines = (np.median(_averaged(each.without, length), axis=0) for each in wording.impact.readings)
    return dict(zip(("Without it, if the control is fair", "Without it, if not"), lines, strict=True))


def _actual_panel(wording: ImpactWording, length: int) -> Panel:
    series, impact, speech = wording.problem.panel.series, wording.impact, wording.speech
    points = impact.outcome.points
    rows = np.array([series.times, series.levels])
    expected = impact.before.expected * impact.model.baseline[: points.start]
    before = _averaged(np.vstack([rows[:, : points.start], expected])[:, ::-1], length)[:, ::-1]
    during = _averaged(rows[:, points], length)
    times, actual = np.hstack([before[:2], during, _averaged(rows[:, points.stop :], length)])
    fan = central(_averaged(impact.outcome.without, length), wording.interval).clip(0 if speech.relative else -np.inf)
    along, joined = np.append(before[0, -1], during[0]), np.column_stack([np.full(3, before[2, -1]), fan])
    many = len(times) > 2 * _MOST_SHOWN
    marks: list[Mark] = [
        _stretch(wording),
        Band("range", along, joined[0], joined[2]),
        Curve("fit before", before[0], before[2], thin=True, opacity=0.7),
        *(
            Curve(f"without {number}", along, np.append(before[2, -1], line), thin=many, label=label)
            for number, (label, line) in enumerate(_without_lines(wording, length, fan).items())
        ),
        Curve("actual", times, actual, thin=many, role=MarkRole.DATA, label="Actual"),
    ]
    reach = np.ptp(np.append(actual, fan[1]))
    heights = np.concatenate([actual, fan[1], fan.ravel().clip(actual.min() - reach, actual.max() + reach)])

    def lines(at: int) -> list[str]:
        after = at - before.shape[1]
        without = [f"Without it: {_in_range(wording, *fan[:, after])}"] if 0 <= after < fan.shape[1] else []
        return [f"Actual: {plain(actual[at])}", *without]

    y = Axis.around(heights.min(), heights.max(), speech.axis, margin=0.08)
    return Panel(series.calendar.axis(series.times), y, marks, readout=_reader(wording, times, lines))


def actual_figure(wording: ImpactWording) -> Figure:
    panel = _actual_panel(wording, _run_length(wording, {}))
    panel = replace(panel, x=replace(panel.x, zooms=False), y=replace(panel.y, label=""))
    return Figure([panel], "What happened, against what would have happened without it.")


def _gap_panel(wording: ImpactWording, times: Values, fan: Values, x: Axis, label: str, title: str = "") -> Panel:
    marks: list[Mark] = [Rule("zero", 0.0, False, role=MarkRole.FAINT), *band_marks(times, fan)]
    if len(times) == 1:
        marks.append(Points("only", times, fan[1]))
    y = Axis.around(min(fan.min(), 0), max(fan.max(), 0), label)
    return Panel(x, y, marks, title, _reader(wording, times, lambda at: [_in_range(wording, *fan[:, at])]))


def _running_total(wording: ImpactWording, length: int, x: Axis) -> Panel:
    outcome = wording.impact.outcome
    ends = np.unique(np.append(np.arange(length, len(wording.times), length), len(wording.times)))
    sums = np.add.reduceat((outcome.actual - outcome.without) * outcome.weights, np.append(0, ends[:-1]), axis=1)
    fan = np.column_stack([np.zeros(3), central(sums.cumsum(axis=1), wording.interval)])
    times = np.append(wording.problem.panel.series.times[outcome.first - 1], wording.times[ends - 1])
    panel = _gap_panel(wording, times, fan, x, "Effect so far")
    return replace(panel, marks=[_stretch(wording), *panel.marks])


def impact_page(wording: ImpactWording, recipe: Recipe, picks: Picks) -> Page:
    calendar, times = wording.calendar, wording.problem.panel.series.times
    length = _run_length(wording, picks)
    panel = _actual_panel(wording, length)
    first, last = wording.times[[0, -1]]
    earliest = times[max(FEWEST_BEFORE, wording.impact.outcome.points.stop - MOST_AFTER)]
    rules = [Rule("start", first, role=MarkRole.GUIDE, label=f"Start: {calendar.name(first, year=False)}")]
    drags = {"start": partial(START.dragged, recipe, calendar, earliest, last)}
    if END.read(recipe) not in (None, ""):
        rules.append(Rule("end", last, role=MarkRole.GUIDE, label="End"))
        drags["end"] = partial(END.dragged, recipe, calendar, first, times[-1])
    panels = [replace(panel, x=replace(panel.x, label=""), marks=[*panel.marks, *rules])]
    panels.append(_running_total(wording, length, panel.x))
    averages = f" Each point is the average of {calendar.stretch(length)}." if length > 1 else ""
    caption = f"Shading is the {PERCENT.exact(wording.interval)} range.{averages}"
    description = f"{wording.speech.axis}, against what would have happened anyway, and the effect so far."
    return Page(Figure(panels, description, heights=(5, 2)), None, caption, drags=drags, hint="Drag the dotted line.")


def effect_page(wording: ImpactWording) -> Page:
    outcome, leading = wording.impact.outcome, wording.leading
    length = -(-len(wording.times) // _MOST_SHOWN)
    times = _averaged(wording.times, length)
    fan = central(_averaged(outcome.actual - outcome.without, length), wording.interval)
    x = replace(wording.calendar.axis(wording.times), zooms=False)
    by_date = _gap_panel(wording, times, fan, x, "Effect over time", "Did it grow or fade?")
    overall = density_panel(leading, "Overall")
    overall = replace(overall, x=replace(overall.x, label=leading.quantity.label))
    if overall.x.low < 0 < overall.x.high:
        overall = replace(overall, marks=[*overall.marks, Rule("none", 0.0, role=MarkRole.GUIDE, label="No effect")])
    total = wording.summaries[TOTAL]
    seen, would = outcome.actual @ outcome.weights, np.median(outcome.total_without)
    seen_words, would_words = (wording.speech.number(float(each), total.spread) for each in (seen, would))
    caption = (
        f"The total was {seen_words}, and would have been about {would_words} without it. "
        f"The chance that the effect is above 0 is {chance(total.quantity.belief.sf(0.0))}."
    )
    if wording.hangs_on_controls:
        caption = "These cover both readings: that the control was affected, and that it was not."
    return Page(Figure([by_date, overall], "The effect at each date, and overall.", (3, 2)), caption=caption)


def _controls_panel(wording: ImpactWording, length: int) -> Panel:
    """Each line is a share of its own average before the start, or else is in its own sds."""
    controls = wording.problem.controls
    panel = controls.panel
    suspects = [*controls.suspects.odd, *controls.suspects.doubtful]
    shown = list(dict.fromkeys([*suspects, *controls.in_full.used]))[:_MOST_CONTROLS]
    lines = np.vstack([panel.controls[:, shown].T, panel.series.levels])
    earlier = lines[:, : controls.first]
    means = earlier.mean(axis=1, keepdims=True)
    relative = lines.min() >= 0 and not controls.in_full.others
    lines = _averaged((lines - means) / (means if relative else earlier.std(axis=1, keepdims=True)), length)
    times = _averaged(panel.series.times, length)
    marks: list[Mark] = []
    few = len(shown) <= len(_CONTROL_SERIES)
    for at, (place, line) in enumerate(zip(shown, lines, strict=False)):
        suspect = place in suspects
        name = shortened(panel.names[place], 20) if suspect or few else ""
        role = MarkRole.ALERT if suspect else MarkRole.SERIES if few else MarkRole.PRIOR
        series = _CONTROL_SERIES[at] if few else 0
        marks.append(Curve(f"control {place}", times, line, True, role=role, series=series, label=name))
    marks.append(Curve("actual", times, lines[-1], role=MarkRole.DATA, label="Yours"))
    marks.append(Rule("start", wording.times[0], role=MarkRole.GUIDE))
    y = Axis.around(lines.min(), lines.max(), unit=LIFT) if relative else Axis.around(lines.min(), lines.max())
    return Panel(
        replace(wording.calendar.axis(panel.series.times), zooms=False), replace(y, hidden=not relative), marks
    )


def controls_figure(wording: ImpactWording) -> Figure:
    description = "Each line is set against its own average before the start, which is the dotted line."
    return Figure([_controls_panel(wording, _run_length(wording, {}))], description)


def before_page(wording: ImpactWording) -> Page:
    impact, series, speech = wording.impact, wording.problem.panel.series, wording.speech
    first, foreseen = impact.outcome.first, impact.before.one_step
    rows = np.arange(max(first // 3, min(FEWEST_BEFORE, first - 2)), first)
    rows = rows[impact.model.used[rows]] if impact.model.used[rows].any() else rows
    low, high = foreseen.interval(wording.interval)
    fan = (np.array([low, foreseen.middle, high]) * impact.model.baseline[:first])[:, rows]
    seen = series.levels[rows]
    inside = int(((fan[0] <= seen) & (seen <= fan[2])).sum())
    miss = float(np.median(np.abs(seen - fan[1])))
    typical = percentage(miss / seen.mean()) if speech.relative and seen.any() else speech.difference(miss)
    period = wording.calendar.period
    caption = (
        f"Before the start, each {period.one} was predicted from those before it"
        f"{f' and from {wording.against}' if wording.against else ''}. A typical miss was {typical}, and {inside:,} of "
        f"{len(rows):,} fell in the shaded {PERCENT.exact(wording.interval)} range."
    )
    times, seen, fan = series.times[rows[-_LATEST:]], seen[-_LATEST:], fan[:, -_LATEST:]
    marks = [*band_marks(times, fan, "Predicted"), Points("seen", times, seen, 5, role=MarkRole.DATA)]
    heights = np.concatenate([seen, np.quantile(fan[0], [0.03]), np.quantile(fan[2], [0.97])])
    read = _reader(
        wording, times, lambda at: [f"Actual: {plain(seen[at])}", f"Predicted: {_in_range(wording, *fan[:, at])}"]
    )
    x = replace(wording.calendar.axis(times), zooms=False)
    y = Axis.around(heights.min(), heights.max(), speech.axis)
    panels = [Panel(x, y, marks, "Before the start: predicted and actual", read)]
    if wording.problem.controls.in_full.used:
        panels.append(replace(_controls_panel(wording, _run_length(wording, {})), title="Beside the controls"))
    return Page(
        Figure(panels, "How well the rows before the start were predicted.", (1,) * len(panels)), caption=caption
    )


def placebo_figure(wording: ImpactWording, *, in_full: bool = False) -> Figure:
    times = wording.problem.panel.series.times
    tests = [test for test in wording.impact.placebos if test.lift is not None or not wording.relative]
    rows = [
        ForestRow.of(
            wording.summary_of(test, PLACEBO_INTERVAL),
            capitalised(wording.calendar.name(times[test.first])),
            MarkRole.PRIOR,
        )
        for test in tests
    ]
    if in_full:
        rows.append(ForestRow.of(wording.leading, f"The real start: {wording.calendar.name(wording.times[0])}"))
    quantity = wording.leading.quantity
    forest = Forest(quantity.label if in_full else "", quantity.unit, null=0.0, tabulated=not in_full)
    return Figure([forest.panel(rows)], "The effect found at each date. A hollow dot could be no effect.")


def placebo_page(wording: ImpactWording) -> Page:
    caption = wording.placebo_sentence()
    if tests := wording.impact.placebos:
        stretch = wording.calendar.stretch(tests[0].without.shape[1])
        caption += f" Each is judged over the {stretch} that followed. By chance, about 1 range in 20 misses 0."
    return Page(placebo_figure(wording, in_full=True), caption=caption)
