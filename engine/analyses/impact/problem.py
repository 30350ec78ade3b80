"""Finds the stretch that the action could have affected, and refuses one about which nothing can be said."""

from collections.abc import Iterator

import numpy as np

from engine.analyses.impact.controls import Controls
from engine.analyses.impact.fit import ImpactProblem
from engine.analyses.impact.inputs import END, START
from engine.analyses.impact.markers import start_choice
from engine.analyses.impact.reading import FEWEST_BEFORE, PanelData, read_panel
from engine.bases.series.calendar import DAY
from engine.bases.series.events import EVENTS, CalendarEvent
from engine.bases.series.fitting import FittedSeries, Stated
from engine.bases.series.reading import TimeSeries
from engine.contract.assumptions import Policy
from engine.contract.choices import UnchosenError
from engine.contract.recipe import Recipe
from engine.errors import IncompleteError, InputError
from engine.wording.chances import quoted
from engine.wording.dates import spelt_date
from engine.wording.numbers import plain

MOST_AFTER = 5000  # points


def _first(recipe: Recipe, panel: PanelData) -> int:
    series = panel.series
    calendar, times = series.calendar, series.times
    earliest, latest = (spelt_date(str(calendar.key(times[row]))) for row in (FEWEST_BEFORE, -1))
    choose = f"Enter one from {earliest} to {latest}."
    what = "date" if calendar.dated else calendar.noun
    start = START.time(recipe, calendar)
    if start is None:
        message = f"When did it start? {quoted(START.label)} needs the first {what} that it could have affected."
        message += f" {choose} You can then drag it on the plot."
        if choice := start_choice(recipe, calendar):
            raise UnchosenError(message, START.field, choice)
        raise IncompleteError(message, field=START.field)
    ends = calendar.times(series.positions + 1) - 1 if panel.gathered else times
    first = int(np.searchsorted(ends, start))
    if first == len(times):
        message = f"The start, {calendar.name(start)}, is after the last row, so there is nothing to judge yet."
        raise InputError(f"{message} {choose}", field=START.field)
    if first < FEWEST_BEFORE:
        found = f"only {calendar.stretch(first)}" if first else "no rows"
        message = f"The start, {calendar.name(start)}, has {found} before it, and it takes {FEWEST_BEFORE} to learn"
        raise InputError(f"{message} what would have happened anyway. {choose}", field=START.field)
    return first


def _stop(recipe: Recipe, panel: PanelData, first: int) -> int:
    calendar, times = panel.series.calendar, panel.series.times
    end = END.time(recipe, calendar)
    stop = len(times)
    if end is not None:
        whole_day = calendar.dated and end % DAY == 0
        stop = int(np.searchsorted(times, end + (DAY - 1) * whole_day, side="right"))
        if stop <= first:
            message = f"No row lies from the start up to {calendar.name(end)}."
            earliest = spelt_date(str(calendar.key(times[first])))
            raise InputError(f"{message} Enter {earliest} or later, or clear it.", field=END.field)
    if stop - first > MOST_AFTER:
        message = f"There are {stop - first:,} points from the start on, and {MOST_AFTER:,} is the most."
        raise InputError(f"{message} Enter an end, or use longer periods.", field=END.field)
    return stop


def _rival_stretches(series: TimeSeries, stated: Stated, first: int, stop: int) -> Iterator[CalendarEvent]:
    """Where an event falls after the start and no earlier rows show its effect, which would pass for the action's."""
    idle = FittedSeries(series.take(np.arange(len(series)) < first), stated).idle_events if stated.events else []
    times = series.times[first:stop]
    for event in (each for each in stated.events if each.name in idle and each.effect != "left_out"):
        covered = event.covers(series.calendar, times)
        if event.effect == "lasting":  # one at the very start is the action itself
            covered = (times >= event.start) & (event.start > times[0])
        for start, end in np.flatnonzero(np.diff(covered, prepend=False, append=False)).reshape(-1, 2):
            yield CalendarEvent(event.name, float(times[start]), float(times[end - 1]), "left_out")


def read_problem(recipe: Recipe) -> ImpactProblem:
    panel = read_panel(recipe)
    series = panel.series
    if not np.ptp(series.levels):
        message = f"Every value is {plain(series.levels[0])}, so there is no change to explain."
        raise InputError(f"{message} Check that the right column is chosen.", field="columns.value")
    first = _first(recipe, panel)
    stop = _stop(recipe, panel, first)
    stated = Stated.of(recipe, series)
    rivals = tuple(_rival_stretches(series, stated, first, stop))
    stated = stated._replace(events=stated.events + rivals)
    used = FittedSeries(series, stated).used
    if used[:first].sum() < FEWEST_BEFORE or not used[first:stop].any():
        message = f"Other events leave too few rows: it needs {FEWEST_BEFORE} before the start, and one from it on."
        raise InputError(f"{message} Shorten or remove one.", field=EVENTS.field)
    if not np.ptp(known := series.levels[:first][used[:first]]):
        message = f"Every value before the start is {plain(known[0])}, so there is no telling how much it would have"
        raise InputError(f"{message} varied anyway. Check the start, or add earlier rows.", field=START.field)
    names = tuple(dict.fromkeys(event.name for event in rivals))
    return ImpactProblem(Controls(panel, first, stop), stated, Policy.of(recipe), names)
