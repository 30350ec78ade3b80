"""`previous(x, start, back=1, by=column)` as it is written, and the rows that it links."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from engine.errors import InputError, suggestion
from engine.formulas.syntax import Call, Expression, Name, NumberLiteral, children, walk
from engine.model.arithmetic import Array

PREVIOUS = "previous"
USAGE = "previous(x, start, back=1, by=column)"
_KEYWORDS = ("start", "back", "by")


class Lag(NamedTuple):
    value: Expression
    start: Expression | None
    back: int
    by: str  # "" for all the rows together


def is_lag(expression: Expression) -> bool:
    return isinstance(expression, Call) and expression.name == PREVIOUS


def lags_in(expression: Expression) -> list[Call]:
    return [part for part in walk(expression) if isinstance(part, Call) and is_lag(part)]


def same_row(
    expression: Expression, passed_over: Callable[[Expression], bool] = lambda _: False
) -> Iterator[Expression]:
    """The expression and all inside it, except what is read from an earlier row."""
    waiting = [expression]
    while waiting:
        if not passed_over(part := waiting.pop()):
            yield part
            waiting += children(part)[is_lag(part) :]


def read_lag(call: Call) -> Lag:
    keywords = dict(call.keywords)
    if stray := next((keyword for keyword in keywords if keyword not in _KEYWORDS), None):
        raise InputError(f'previous has no "{stray}". {suggestion(stray, _KEYWORDS)}')
    if not 1 <= len(call.arguments) <= 2 - ("start" in keywords):
        raise InputError(f"previous is given the wrong values. Write {USAGE}, where only x is needed.")
    back, by = keywords.get("back", NumberLiteral(1)), keywords.get("by", Name(""))
    if not (isinstance(back, NumberLiteral) and back.value >= 1 and back.value % 1 == 0):
        raise InputError("back= counts rows, so it must be a plain whole number, 1 or more, as in back=7.")
    if not isinstance(by, Name):
        raise InputError("by= takes the name of a column, as in by=shop.")
    start = call.arguments[1] if len(call.arguments) > 1 else keywords.get("start")
    return Lag(call.arguments[0], start, int(back.value), by.name)


def earlier_rows(codes: Array, back: int) -> Array:
    """For each row, the one so many before it among those with its code, or else itself."""
    order, earlier = np.argsort(codes, kind="stable"), np.arange(len(codes))
    if back < len(codes):
        alike = codes[order[back:]] == codes[order[:-back]]
        earlier[order[back:][alike]] = order[:-back][alike]
    return earlier


def is_chain(earlier: Array) -> bool:
    """Whether the links all run backwards, and no two rows share one."""
    own = np.arange(len(earlier))
    linked = earlier[earlier != own]
    return bool(len(linked) and (earlier <= own).all() and len(np.unique(linked)) == len(linked))


def later_rows(earlier: Array) -> Array:
    """The inverse of `earlier_rows`."""
    later = np.arange(len(earlier))
    linked = np.flatnonzero(earlier != later)
    later[earlier[linked]] = linked
    return later


def places_in_groups(codes: Array) -> Array:
    """How many rows with its code come before each."""
    order, places = np.argsort(codes, kind="stable"), np.empty(len(codes), int)
    places[order] = np.arange(len(codes)) - np.searchsorted(codes[order], codes[order])
    return places
