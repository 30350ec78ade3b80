"""What the user knows of a series: events such as holidays, stretches to leave out, and changes to ignore."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.bases.series.calendar import DAY, Calendar, period_starts
from engine.bases.series.moments import read_time
from engine.contract.cards import Input
from engine.contract.recipe import Recipe
from engine.contract.settings import LabelsSetting, Setting
from engine.errors import InputError, suggestion
from engine.figures.marks import Values
from engine.tables.dates import moments
from engine.wording.chances import quoted
from engine.wording.dates import moment_of, span_words

EFFECTS = {
    "passing": "It has an effect while it lasts",
    "yearly": "It comes every year on these dates",
    "lasting": "It changed the level for good",
    "left_out": "Leave these rows out",
}
_PARTS = ("name", "start", "end", "effect")
_MOST_EVENTS = 500
_MOST_NAMES = 30


class CalendarEvent(NamedTuple):
    """From `start` to `end`, both included. Events of one name share one effect."""

    name: str
    start: float
    end: float
    effect: str = "passing"

    def covers(self, calendar: Calendar, times: Values) -> NDArray[np.bool_]:
        """Which of the points at those times it touches."""
        if not calendar.dated:
            return (times >= self.start) & (times <= self.end)
        starts = period_starts(times, "month") if calendar.months else times
        ends = starts + (calendar.step - DAY if calendar.months else calendar.step if calendar.even else 1)
        firsts = self._yearly_starts(times) if self.effect == "yearly" else np.array([self.start])
        length = self.end - self.start + (1 if self.end % DAY else DAY)
        latest = np.searchsorted(firsts, ends) - 1
        return (latest >= 0) & (firsts[latest] + length > starts)

    def _yearly_starts(self, times: Values) -> Values:
        month = np.datetime64(int(self.start), "s").astype("datetime64[M]")
        years = np.arange(moment_of(times.min()).year - 1, moment_of(times.max()).year + 2) - moment_of(self.start).year
        starts = (month + 12 * years).astype("datetime64[s]").astype(float)
        return starts + self.start - month.astype("datetime64[s]").astype(float)


@dataclass(frozen=True)
class _Events(Setting):
    def read(self, recipe: Recipe) -> Sequence[Mapping[str, Any]]:
        stated = recipe.options.get(self.key, [])
        if not isinstance(stated, list | tuple) or not all(isinstance(each, Mapping) for each in stated):
            example = '[{ name = "Sale", start = 2026-11-27, end = 2026-11-30 }]'
            raise InputError(f"Write events like {example}.", field=self.field)
        if len(stated) > _MOST_EVENTS or len({name_of(each) for each in stated}) > _MOST_NAMES:
            message = f"There can be {_MOST_EVENTS} events at most, under {_MOST_NAMES} names. Give like ones one name."
            raise InputError(message, field=self.field)
        for each in stated:
            for part in each.keys() - _PARTS:
                raise InputError(f'An event has no "{part}". {suggestion(part, _PARTS)}', field=self.field)
            if (effect := str(each.get("effect", "passing"))) not in EFFECTS:
                message = f'The effect of an event cannot be "{effect}". {suggestion(effect, EFFECTS)}'
                raise InputError(message, field=self.field)
        return stated

    def on(self, recipe: Recipe, calendar: Calendar) -> tuple[CalendarEvent, ...]:
        return tuple(self._event(each, calendar) for each in self.read(recipe))

    def _event(self, stated: Mapping[str, Any], calendar: Calendar) -> CalendarEvent:
        name, effect = name_of(stated), str(stated.get("effect", "passing"))
        if stated.get("start") in (None, ""):
            raise InputError(f"{quoted(name)} has no start. Give it one, or remove it.", field=self.field)
        start = read_time(stated["start"], calendar, f"The start of {quoted(name)}", self.field)
        end = read_time(stated.get("end") or stated["start"], calendar, f"The end of {quoted(name)}", self.field)
        if end < start:
            raise InputError(f"{quoted(name)} ends before it starts. Swap the two.", field=self.field)
        if effect == "yearly" and not calendar.dated:
            raise InputError(f"{quoted(name)} cannot come every year, as the rows have no dates.", field=self.field)
        return CalendarEvent(name, start, end, effect)


def name_of(stated: Mapping[str, Any]) -> str:
    return str(stated.get("name", "")).strip() or ("Left out" if stated.get("effect") == "left_out" else "Event")


def dates_of(stated: Mapping[str, Any]) -> str:
    """In people's words where they can be read without the series, and otherwise as they were typed."""
    texts = [str(stated[part]) for part in ("start", "end") if stated.get(part) not in (None, "")]
    times = [first for first, second in map(moments, texts) if first is not None and first == second]
    if not texts or len(times) < len(texts):
        return " to ".join(texts)
    yearly = stated.get("effect") == "yearly"
    return span_words(times[0], times[-1], year=not yearly) + (", every year" if yearly else "")


EVENTS = _Events("events", "Events")
IGNORE = LabelsSetting("ignore", "Changes to ignore")


@dataclass(frozen=True)
class EventsInput(Input):
    """What was found in the data, each with a tick, and the user's own events."""

    kind = "events"

    def stated(self, recipe: Recipe) -> list[Mapping[str, Any]]:
        """As far as they can be shown."""
        given = recipe.options.get(EVENTS.key)
        return [each for each in given if isinstance(each, Mapping)] if isinstance(given, list | tuple) else []

    def replaced(self, recipe: Recipe, place: int, event: Mapping[str, Any] | None) -> Recipe:
        """None removes it. A place past the last adds one."""
        events = self.stated(recipe)
        events[place : place + 1] = [] if event is None else [event]
        return EVENTS.write(recipe, events or None)
