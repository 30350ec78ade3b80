"""Columns that mark when the action ran, such as a 0 that turns to 1, or a "before" that turns to "after"."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from engine.analyses.impact.inputs import ACTION, END, START, as_measured
from engine.analyses.impact.reading import FEWEST_BEFORE
from engine.bases.series.calendar import Calendar
from engine.bases.series.reading import read_points
from engine.contract.choices import ColumnChoice
from engine.contract.recipe import Recipe
from engine.inputs.column_words import spoken_column
from engine.tables.profile import label_codes
from engine.wording.names import mentioned
from engine.wording.nouns import listed

_MOST_NAMED = 3
_ACTIONS = ("campaign", "promo", "promotion", "launch", "discount", "redesign", "rollout", "policy", "intervention")


class Marker(NamedTuple):
    column: str
    start: float
    end: float | None  # if it switches back


def _markers(recipe: Recipe) -> Iterator[Marker]:
    """Each has two labels, one of which turns up only in one unbroken stretch of dates."""
    table = recipe.observations
    assert table is not None
    series = read_points(as_measured(recipe), FEWEST_BEFORE + 1, "judging an effect")
    filled = np.unique(series.point_of)
    for place, name in enumerate(table.names):
        column = table.column(place)
        if column.kind not in ("yes_no", "text") or name in recipe.columns.values():
            continue
        codes, labels = label_codes(column)
        for code in (0, 1) if len(labels) == 2 else ():
            points = np.unique(series.point_of[codes[series.rows] == code])
            if len(points) and points[0] >= FEWEST_BEFORE and np.ptp(np.searchsorted(filled, points)) < len(points):
                end = float(series.times[points[-1]]) if points[-1] < filled[-1] else None
                yield Marker(name, float(series.times[points[0]]), end)


def _marked(recipe: Recipe, calendar: Calendar, marker: Marker) -> Recipe:
    recipe = START.write(recipe, calendar.key(marker.start))
    if marker.end is not None and not END.read(recipe):
        recipe = END.write(recipe, calendar.key(marker.end))
    word = spoken_column(marker.column).lower()
    if word in _ACTIONS and not recipe.words.get(ACTION.key):
        return recipe.with_value("words", ACTION.key, word)
    return recipe


def start_choice(recipe: Recipe, calendar: Calendar) -> ColumnChoice | None:
    """It is asked, never assumed, since a column may mark something other than the user's action."""
    markers = {marker.column: marker for marker in _markers(recipe)} if recipe.data is not None else {}
    if not markers:
        return None
    starts = sorted({marker.start for marker in markers.values()})
    switches = []
    for start in starts:
        names = [mentioned(name) for name, marker in markers.items() if marker.start == start]
        switches.append(f"{listed(names, _MOST_NAMED)} change{'' if names[1:] else 's'} {calendar.at(start)}")
    detail = f"In your table, {listed(switches, _MOST_NAMED)}. Choose the column that marks it, or type the date."
    return ColumnChoice(
        "When did it start?",
        detail,
        list(markers),
        lambda name: _marked(recipe, calendar, markers[name]),
        any_column=False,
    )
