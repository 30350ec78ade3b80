"""Numbers typed into the window's fields, with either decimal mark."""

from engine.errors import InputError
from engine.tables.cells import stored
from engine.tables.numerals import MARKS, number


def read_number(text: str) -> float:
    """`12%` is 0.12. Where both marks fit, the point is the decimal one: `1.200` is 1.2 and `1,200` is 1200."""
    return _readings(text, "a number, such as 2.5")[0]


def read_whole(text: str) -> int:
    """`1,200` and `1.200` are both 1200."""
    whole = [value for value in _readings(text, "a whole number, such as 12") if value.is_integer()]
    if not whole:
        raise InputError(f'"{text.strip()[:60]}" is not a whole number. Type one such as 12.')
    return int(max(whole, key=abs))


def _readings(text: str, wanted: str) -> list[float]:
    cell = stored(text)
    values = [value for mark in MARKS if (value := number(cell, mark)) is not None]
    if not values:
        raise InputError(f'"{cell[:60]}" is not a number. Type {wanted}.' if cell else f"Type {wanted}.")
    return values
