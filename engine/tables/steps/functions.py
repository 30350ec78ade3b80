"""The language's operators and functions as they work on a table's rows, and those that only a table has.

A missing value gives a missing one, except where the answer does not depend on it.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import partial
from typing import Any

import numpy as np

from engine.errors import InputError, suggestion
from engine.formulas.functions import FUNCTIONS, OPERATORS, Function
from engine.formulas.syntax import COMPARISONS
from engine.tables.column import Column
from engine.tables.derived import picked
from engine.tables.labels import Labels, meaning
from engine.tables.notation import folded
from engine.tables.steps.values import DAY, Value, as_dates, as_labels, as_numbers, is_missing, sort_of
from engine.wording.dates import WEEKDAY_NAMES

_A_MONDAY = np.datetime64("1970-01-05", "s")
_MOST_DAYS = 4e6  # more would leave the calendar


@dataclass(frozen=True)
class Flexible(Function):
    """Its last parameter may be left out."""

    def takes(self, count: int) -> bool:
        return len(self.parameters) - count in (0, 1)


def _unless(missing: np.ndarray, values: np.ndarray) -> np.ndarray:
    return np.where(missing, np.nan, values)


def _on_numbers(compute: Callable[..., Any], *values: Value) -> np.ndarray:
    numbers = [as_numbers(value) for value in values]
    return _unless(np.isnan(sum(numbers)), compute(*numbers))


def _shifted(dates: Value, days: np.ndarray) -> np.ndarray:
    return as_dates(dates) + np.round(_unless(np.abs(days) > _MOST_DAYS, days) * 86_400).astype("timedelta64[s]")


def _add(left: Value, right: Value) -> np.ndarray:
    if sort_of(left) == "date":
        return _shifted(left, as_numbers(right))
    return _shifted(right, as_numbers(left)) if sort_of(right) == "date" else _on_numbers(np.add, left, right)


def _subtract(left: Value, right: Value) -> np.ndarray:
    sorts = sort_of(left), sort_of(right)
    if sorts == ("date", "number"):
        return _shifted(left, -as_numbers(right))
    return (as_dates(left) - as_dates(right)) / DAY if "date" in sorts else _on_numbers(np.subtract, left, right)


def _compare(operator: str, left: Value, right: Value) -> np.ndarray:
    sorts = {sort_of(left), sort_of(right)}
    if "date" in sorts:
        return _compare_dates(operator, as_dates(left), as_dates(right))
    if "text" in sorts and operator in ("==", "!="):
        same = _same_labels(left, right)
        return same if operator == "==" else 1 - same
    return _on_numbers(OPERATORS[operator], left, right)


def _compare_dates(operator: str, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """As in a filter, a date with no time stands for its whole day."""
    days = [side.astype("datetime64[D]") for side in (left, right)]
    if any((np.isnat(side) | (side == day)).all() for side, day in zip((left, right), days, strict=True)):
        left, right = days
    return _unless(np.isnat(left) | np.isnat(right), OPERATORS[operator](left, right))


def _same_labels(left: Value, right: Value) -> np.ndarray:
    """Labels match as a table's do, whatever their case or their spelling of yes and no."""
    sides = [as_labels(left), as_labels(right)]
    if any(len(side.codes) == 1 and not side.names for side in (left, right) if isinstance(side, Labels)):
        raise InputError("An empty text equals nothing. To find empty cells, write missing(column).")
    exact = any(isinstance(side, Column) and side.contents.notation.kind == "text" for side in (left, right))
    known: dict[str, int] = {}
    codes = []
    for side in sides:
        shared = [known.setdefault(name if exact else meaning(name), len(known)) for name in side.names]
        codes.append(picked(np.array(shared, int), side.codes))
    same = _unless((codes[0] < 0) | (codes[1] < 0), codes[0] == codes[1])
    if not (same == 1).any():
        _check_spelling(left, right)
        _check_spelling(right, left)
    return same


def _check_spelling(column: Value, wanted: Value) -> None:
    """A label that never occurs is allowed, since it may come with next week's rows, unless it looks like a slip."""
    if isinstance(column, Column) and isinstance(wanted, Labels) and len(wanted.codes) == 1 and wanted.names:
        label = wanted.names[0]
        near = get_close_matches(folded(label), [folded(name) for name in column.labels().names[:500]], 1, 0.82)
        if near and not any(map(str.isdigit, label)) and near[0] != folded(label):
            hint = suggestion(label, column.labels().names[:500])
            raise InputError(f'No row of "{column.name}" holds "{label}". {hint}')


def truth(value: Value) -> np.ndarray:
    """1, 0 or NaN."""
    numbers = value.yes_no().values if isinstance(value, Column) and value.kind == "yes_no" else as_numbers(value)
    return _unless(np.isnan(numbers), numbers != 0)


def _and(left: Value, right: Value) -> np.ndarray:
    one, other = truth(left), truth(right)
    return np.where((one == 0) | (other == 0), 0, one * other)


def _or(left: Value, right: Value) -> np.ndarray:
    one, other = truth(left), truth(right)
    return np.where((one == 1) | (other == 1), 1, one + other)


def _where(condition: Value, if_true: Value, if_false: Value) -> Value:
    holds = truth(condition)
    sorts = {sort_of(side) for side in (if_true, if_false) if not is_missing(side).all()}
    if "text" in sorts and "date" not in sorts:
        one, other = as_labels(if_true), as_labels(if_false)
        later = np.where(other.codes < 0, -1, other.codes + len(one.names))
        return Labels(np.select([holds == 1, holds == 0], [one.codes, later], -1), one.names + other.names)
    read, blank = (as_dates, np.datetime64("NaT", "s")) if "date" in sorts else (as_numbers, np.float64("nan"))
    return np.where(holds == 1, read(if_true), np.where(holds == 0, read(if_false), blank))


def _round(value: Value, digits: Value | None = None) -> np.ndarray:
    """A half goes away from zero, as in a spreadsheet, even where binary fractions leave it a hair short."""
    numbers = as_numbers(value)
    places = np.zeros(1) if digits is None else np.round(as_numbers(digits))
    scale = 10.0 ** np.abs(places)
    scaled = np.abs(np.where(places < 0, numbers / scale, numbers * scale))
    whole = np.copysign(np.floor(scaled + 0.5 + 2 * np.spacing(scaled)), numbers)
    return np.where(scaled >= 1e14, numbers, np.where(places < 0, whole * scale, whole / scale))


def _contains(value: Value, part: Value) -> np.ndarray:
    wanted = as_labels(part)
    if len(wanted.names) != 1:
        raise InputError('contains needs one text to look for. Write it like contains(plan, "trial").')
    sought = folded(wanted.names[0])
    codes, names = as_labels(value)
    return picked(np.array([sought in folded(name) for name in names], float), codes)


def _days_since_monday(dates: np.ndarray) -> np.ndarray:
    return np.floor((dates - _A_MONDAY) / DAY) % 7


def _weekday(value: Value) -> Labels:
    return Labels(np.nan_to_num(_days_since_monday(as_dates(value)), nan=-1).astype(int), WEEKDAY_NAMES)


def _day(value: Value) -> np.ndarray:
    return as_dates(value).astype("datetime64[D]").astype("datetime64[s]")


def _week(value: Value) -> np.ndarray:
    days = _day(value)
    return _shifted(days, -_days_since_monday(days))


def _months(size: int, value: Value) -> np.ndarray:
    months = as_dates(value).astype("datetime64[M]")
    return months - months.astype(np.int64) % size


def _year(value: Value) -> np.ndarray:
    dates = as_dates(value)
    return _unless(np.isnat(dates), dates.astype("datetime64[Y]").astype(np.int64) + 1970)


ROW_OPERATORS: Mapping[str, Callable[..., Any]] = {
    **{operator: partial(_on_numbers, compute) for operator, compute in OPERATORS.items()},
    **{operator: partial(_compare, operator) for operator in COMPARISONS},
    "+": _add,
    "-": _subtract,
}

ROW_FUNCTIONS: Mapping[str, Function] = {
    **{name: replace(each, compute=partial(_on_numbers, each.compute)) for name, each in FUNCTIONS.items()},
    "where": replace(FUNCTIONS["where"], compute=_where),
    "missing": Function(is_missing),
    "round": Flexible(_round, ("x", "digits")),
    "contains": Function(_contains, ("column", '"text"')),
    "date": Function(_day, ('"2026-12-31"',)),
    "weekday": Function(_weekday, ("date",)),
    "week": Function(_week, ("date",)),
    "month": Function(partial(_months, 1), ("date",)),
    "quarter": Function(partial(_months, 3), ("date",)),
    "year": Function(_year, ("date",)),
    "and": Function(_and, ("a", "b")),
    "or": Function(_or, ("a", "b")),
    "not": Function(lambda value: 1 - truth(value)),
}
