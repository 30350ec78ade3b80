"""A time that the user states, such as the start of a campaign."""

from dataclasses import dataclass
from datetime import date
from typing import Any

from engine.bases.series.calendar import Calendar
from engine.contract.recipe import Recipe
from engine.contract.settings import DateSetting, as_number
from engine.errors import InputError
from engine.tables.dates import moments
from engine.wording.dates import spelt_date


def read_time(value: Any, calendar: Calendar, name: str, field: str) -> float:
    """A recipe's value as a time on that calendar. `name` is what a message calls it."""
    if not calendar.dated:
        if isinstance(value, date):
            message = f"{name} is a date, but the rows have none. Enter a number, or choose a column of dates."
            raise InputError(message, field=field)
        return as_number(value, name, field)
    text = value.isoformat() if isinstance(value, date) else str(value).strip()
    if calendar.yearless and moments(text) == (None, None):
        text = f"{text} {calendar.key(calendar.origin)[:4]}"
    readings = {moment for moment in moments(text) if moment is not None}
    if len(readings) != 1:
        fault = "could have the day or the month first" if readings else "is not a date"
        example = spelt_date(calendar.key(calendar.origin)[:10])
        raise InputError(f'{name} is "{value}", which {fault}. Write it like {example}.', field=field)
    return float(readings.pop())


@dataclass(frozen=True)
class Moment(DateSetting):
    """A date, or a number where the rows are numbered."""

    def time(self, recipe: Recipe, calendar: Calendar) -> float | None:
        value = self.read(recipe)
        return None if value in (None, "") else read_time(value, calendar, self._name, self.field)

    def dragged(self, recipe: Recipe, calendar: Calendar, low: float, high: float, time: float) -> Recipe:
        """For `Page.drags`: at the nearest time from `low` to `high` at which there could be a row."""
        return self.write(recipe, calendar.key(calendar.snapped(min(max(time, low), high))))
