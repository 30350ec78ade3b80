"""A place on an axis, as a recipe holds it and as a person types it: a number, a date or the name of a row."""

import math
from datetime import date

from engine.errors import InputError
from engine.figures.axis import Axis
from engine.tables.dates import moments
from engine.tables.typed import read_number
from engine.wording.dates import SECONDS_A_DAY, date_words, moment_of
from engine.wording.numbers import significant

Place = float | str | date
_STEPS = 500  # along an axis, which is about as finely as a mouse can point


def position_of(place: Place, axis: Axis) -> float | None:
    """None if the axis has no such place. One with names keeps a place by its name, wherever that row moves."""
    if axis.categories:
        return float(list(axis.categories).index(str(place))) if str(place) in axis.categories else None
    if axis.dates:
        seconds = None if isinstance(place, int | float) else moments(str(place))[0]
        return None if seconds is None else float(seconds)
    if not isinstance(place, int | float) or not math.isfinite(place):
        return None
    if axis.powers:
        return math.log10(place + axis.shift) if place + axis.shift > 0 else None
    return float(place)


def place_at(position: float, axis: Axis) -> Place:
    """With no more digits than can be told apart on the axis."""
    if axis.categories:
        return axis.categories[min(max(round(position), 0), len(axis.categories) - 1)]
    if axis.dates:
        step = SECONDS_A_DAY if axis.finest >= SECONDS_A_DAY else 60
        return _written_date(round(position / step) * step)
    if axis.powers:
        return significant(10**position - axis.shift, 3)
    digits = -math.floor(math.log10(abs(axis.high - axis.low) / _STEPS))
    return round(position, min(digits, 0) if axis.unit.whole else digits)


def _written_date(seconds: float) -> str:
    return moment_of(seconds).isoformat(" ", "minutes").removesuffix(" 00:00")


def place_words(place: Place, axis: Axis) -> str:
    """In a form that `read_place` takes back."""
    position = position_of(place, axis)
    if axis.dates and position is not None:
        return date_words(position) + f" {moment_of(position):%H:%M}".removesuffix(" 00:00")
    return axis.unit.exact(place).replace(",", "") if isinstance(place, int | float) else str(place)


def read_place(text: str, axis: Axis) -> Place:
    text = text.strip()
    if axis.categories:
        if text not in axis.categories:
            raise InputError(f'The figure has no "{text[:60]}". Type a name such as {axis.categories[0]}.')
        return text
    if axis.dates:
        day_first, month_first = moments(text)
        if len(readings := {each for each in (day_first, month_first) if each is not None}) != 1:
            raise InputError(f'"{text[:60]}" is not a clear date. Type one such as {date_words(axis.high)}.')
        return _written_date(readings.pop())
    number = read_number(f"{text}%" if axis.unit.percent and "%" not in text else text)
    if axis.powers and number + axis.shift <= 0:
        least = "−100%" if axis.shift else "0"
        raise InputError(f"This axis goes up in multiples, so it has no {text}. Type a number above {least}.")
    return number
