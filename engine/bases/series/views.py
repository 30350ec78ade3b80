"""The pictures and the table that the analyses of a series share: its level, its surprises and its changes."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from engine.bases.series.incidents import Episode, Story
from engine.contract.finding import Picks, Toggle
from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Band, Callout, Curve, Mark, MarkRole, Points, Values
from engine.figures.sheet import Heading, Sheet
from engine.figures.zoom import Zoom
from engine.views.bands import band_marks, shaded_span
from engine.views.paging import evenly, rows_on_demand
from engine.wording.chances import shortened
from engine.wording.dates import WEEKDAY_NAMES, moment_of
from engine.wording.nouns import capitalised
from engine.wording.numbers import chance

_MOST_DOTS = 1200
_DOTS_OF_TRIALS = 60  # where each row is one yes or no
_MOST_CORNERS = 400
_MOST_CALLOUTS = 4
_MOST_SPANS = 40
_LATEST = 60  # points whose surprise is shown


def point_name(story: Story, time: float) -> str:
    """With its weekday, if the points are days."""
    calendar = story.fitted.series.calendar
    daily = calendar.dated and calendar.period.one == "day" and not calendar.yearless
    return f"{WEEKDAY_NAMES[moment_of(time).weekday()]} {calendar.name(time)}" if daily else calendar.name(time)


def _in_view(times: Values, x: Axis, zoom: Zoom | None) -> np.ndarray:
    """The places of the points that are in view, and of one more on each side."""
    first, last = np.searchsorted(times, zoom.ends(x)) if zoom else (0, len(times))
    return np.arange(max(min(first, len(times)) - 1, 0), min(last + 1, len(times)))


def _rows_of(story: Story, kind: str) -> np.ndarray:
    return np.array([each.row for each in story.fitted.model.incidents if each.kind == kind], int)


def dots_averaged(story: Story, count: int) -> int:
    """How many of so many points make one dot."""
    series = story.fitted.series
    single = series.kind == "rate" and series.sizes.max() == 1
    return max(-(-count // (_DOTS_OF_TRIALS if single else _MOST_DOTS)), 1)


def _dots(story: Story, values: Values, shown: np.ndarray) -> Points:
    series = story.fitted.series
    rows = np.setdiff1d(shown[story.fitted.used[shown]], _rows_of(story, "outlier"), assume_unique=True)
    bins = np.arange(len(rows)) // dots_averaged(story, len(rows))
    x = np.bincount(bins, series.times[rows]) / np.bincount(bins)
    y = np.bincount(bins, (values * series.sizes)[rows]) / np.bincount(bins, series.sizes[rows])
    few = len(x) < 150
    return Points("data", x, y, 5.5 if few else 3.5, role=MarkRole.DATA, opacity=0.8 if few else 0.55)


def level_axis(story: Story, heights: Values, extremes: Values) -> Axis:
    """It holds the `heights`, and the `extremes` unless they would squash those."""
    low, high = heights.min(), heights.max()
    near = extremes[(extremes > low - 1.5 * (high - low)) & (extremes < high + 1.5 * (high - low))]
    return Axis.around(near.min(initial=low), near.max(initial=high), story.speech.axis, story.speech.unit, 0.07)


def _spans(story: Story) -> Iterator[Mark]:
    """Shading for dips and surges, and for the user's events."""
    fitted = story.fitted
    series = fitted.series
    marked = np.zeros(len(series), bool)
    for episode in story.episodes:
        marked[episode.first : episode.last + 1] |= episode.kind == "spell"
    if (columns := fitted.event_columns(series.times)) is not None:
        marked |= columns.any(axis=1)
    edges = np.flatnonzero(np.diff(marked | ~fitted.used, prepend=False, append=False)).reshape(-1, 2)
    half = series.calendar.step / 2
    for number, (first, end) in enumerate(edges[-_MOST_SPANS:]):
        yield shaded_span(f"span {number}", series.times[first] - half, series.times[end - 1] + half)


def _callouts(story: Story, line: Values, values: Values, y: Axis, shown: np.ndarray) -> Iterator[Mark]:
    fitted = story.fitted
    times = fitted.series.times
    visible = [each for each in story.episodes if shown[0] <= each.first <= shown[-1]]
    for number, episode in enumerate(sorted(visible, key=lambda each: each.weight, reverse=True)[:_MOST_CALLOUTS]):
        row = episode.last if episode.kind == "spell" else episode.first
        height = (values if episode.incidents[0].kind == "outlier" else line)[row]
        text = f"{story.title(episode)}\n{story.when(episode)}"
        yield Callout(f"episode {number}", times[row], float(_inside(height, y)), role=MarkRole.GUIDE, label=text)
    columns = fitted.event_columns(times[shown])
    for number, name in enumerate(list(fitted.events)[:_MOST_CALLOUTS]):
        if columns is not None and columns[:, number].any():
            row = shown[np.flatnonzero(columns[:, number])[-1]]
            yield Callout(f"event {number}", times[row], line[row], role=MarkRole.PRIOR, label=shortened(name, 24))


def _inside(heights: Values, y: Axis) -> Values:
    """A point beyond the axis is drawn at its edge."""
    room = (y.high - y.low) * 0.015
    return np.clip(heights, y.low + room, y.high - room)


def level_panel(
    story: Story,
    interval: float = 0.95,
    zoom: Zoom | None = None,
    *,
    as_seen: bool = False,
    x: Axis | None = None,
    room_for: Values | None = None,
) -> Panel:
    """The level with its range and its episodes, over the points: `as_seen`, or else without seasons and events."""
    fitted, speech = story.fitted, story.speech
    series, model = fitted.series, fitted.model
    times, level = series.times, fitted.level
    low, high = model.level.interval(interval)
    x = x or series.calendar.axis(times)
    shown = _in_view(times, x, zoom)
    values = series.levels if as_seen else fitted.adjusted
    steps = _rows_of(story, "step")
    corners = np.union1d(evenly(shown, _MOST_CORNERS), np.intersect1d(np.append(steps, steps - 1), shown))
    dots, unusual, left_out = _dots(story, values, shown), _rows_of(story, "outlier"), shown[~fitted.used[shown]]
    ends = np.quantile(low[corners], 0.05), np.quantile(high[corners], 0.95)
    y = level_axis(
        story, np.concatenate([dots.y, level[corners], ends, [] if room_for is None else room_for]), values[unusual]
    )
    left_out = evenly(left_out, _MOST_DOTS)
    marks = [
        *_spans(story),
        dots,
        Points("left out", times[left_out], _inside(values[left_out], y), 4, role=MarkRole.FAINT),
    ]
    if as_seen and len(shown) <= _MOST_DOTS:
        marks.append(Curve("expected", times[shown], model.expected[shown], thin=True, opacity=0.45))
    marks += band_marks(times[corners], (low[corners], level[corners], high[corners]))
    marks.append(Points("unusual", times[unusual], _inside(values[unusual], y), 7, hollow=True, role=MarkRole.DATA))
    named = shown[len(shown) // 7]
    marks += _callouts(story, level, values, y, shown)
    marks.append(Callout("name", times[named], level[named], label="Underlying level"))

    def read(place: float, _: float) -> str:
        row = int(abs(times - place).argmin())
        spread = (high[row] - low[row]) / 2
        seen = f"Seen: {speech.unit.exact(series.levels[row], 6)}{'' if fitted.used[row] else ' (left out)'}"
        estimate = f"Level: {speech.number(level[row], spread)} ({speech.range(low[row], high[row])})"
        return f"{capitalised(point_name(story, times[row]))}\n{seen}\n{estimate}"

    return Panel(x, y, marks, readout=read)


def pattern_toggle(story: Story, picks: Picks) -> list[Toggle]:
    fitted = story.fitted
    if not (fitted.seasons or fitted.events):
        return []
    few = not fitted.blurs(len(fitted.series))
    words = fitted.seasons[0][0].words if len(fitted.seasons) == 1 and fitted.seasons[0][0].cycle else "patterns"
    return [Toggle("pattern", f"Show the {words if fitted.seasons else 'events'}", bool(picks.get("pattern", few)))]


def level_figure(story: Story) -> Figure:
    panel = level_panel(story)
    marks = [mark for mark in panel.marks if not isinstance(mark, Callout)]
    return Figure([replace(panel, marks=marks, y=replace(panel.y, label=""))], "The level over time.")


def surprise_panel(story: Story, interval: float = 0.95) -> Panel:
    """The latest points, each against the range that the points before it gave."""
    fitted, speech = story.fitted, story.speech
    series = fitted.series
    rows = np.arange(len(series))[max(len(series) - _LATEST, len(series) // 3) :]
    times, seen = series.times[rows], series.levels[rows]
    low, high = (each[rows] for each in fitted.foreseen(interval))
    unusual = np.isin(rows, [each.row for each in fitted.model.incidents if each.kind != "turn"])
    y = level_axis(story, np.concatenate([seen[~unusual], np.quantile(low, [0.1]), np.quantile(high, [0.9])]), seen)
    marks = [
        Band("foreseen", times, low, high),
        Curve("expected", times, fitted.model.one_step.middle[rows].clip(low, high), thin=True, opacity=0.5),
        Points("data", times[~unusual], seen[~unusual], 5, role=MarkRole.DATA),
        Points("unusual", times[unusual], _inside(seen[unusual], y), 8, hollow=True, role=MarkRole.ALERT),
    ]

    def read(place: float, _: float) -> str:
        at = int(abs(times - place).argmin())
        name, value = capitalised(point_name(story, times[at])), speech.unit.exact(seen[at], 6)
        return f"{name}\nSeen: {value}\nExpected: {speech.range(low[at], high[at])}"

    return Panel(series.calendar.axis(times), y, marks, readout=read)


def surprise_figure(story: Story, interval: float = 0.95) -> Figure:
    period = story.fitted.series.calendar.period
    description = f"The latest {period.many}, each against the range that was expected from those before it."
    return Figure([surprise_panel(story, interval)], description)


def _episode_row(story: Story, episode: Episode) -> list[str]:
    spread = abs(episode.after - episode.before) / 4
    ends = " to ".join(story.speech.number(each, spread) for each in (episode.before, episode.after))
    sure = "your event" if episode.known else chance(episode.chance).replace("more than ", "over ")
    return [story.name(episode), story.when(episode), story.size(episode), "" if episode.kind == "turn" else ends, sure]


def _event_rows(story: Story) -> Iterator[list[str]]:
    fitted, speech = story.fitted, story.speech
    model, calendar = fitted.model, fitted.series.calendar
    for number, (name, events) in enumerate(fitted.events.items()):
        level = model.level.middle[-1]
        during = float(model.scale.back(model.level.mean[-1] + model.coefficients.mean[number]))
        when = calendar.span(events[0].start, events[0].end) if len(events) == 1 else f"{len(events)} times"
        size = f"{'+' if during > level else '−'}{speech.change(level, during)}"
        yield [name, "Every year" if events[0].effect == "yearly" else capitalised(when), size, "", "your event"]


def changes_sheet(story: Story) -> Sheet | None:
    """The episodes, latest first, and then the user's events. None if there are neither."""
    headings = (
        Heading("What", numeric=False),
        Heading("When", numeric=False),
        Heading("Size"),
        Heading("From, to", "The level before and after. For one unusual row: what was expected, and what was seen."),
        Heading("Chance", "That it is real, against the best account of the rows without it."),
    )
    latest, events = story.episodes[::-1], list(_event_rows(story))
    if not (latest or events):
        return None

    def write(at: int) -> list[str]:
        return _episode_row(story, latest[at]) if at < len(latest) else events[at - len(latest)]

    return Sheet(headings, rows_on_demand(len(latest) + len(events), write))
