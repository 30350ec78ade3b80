"""Functions over the rows of a group. They pass over missing cells, and give each row its group's value."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from engine.formulas.functions import FUNCTIONS, Aggregate, Function
from engine.formulas.syntax import Call
from engine.tables.column import Column
from engine.tables.derived import first_rows, picked, rows_of
from engine.tables.steps.functions import truth
from engine.tables.steps.values import Value, as_contents, as_dates, as_numbers, is_missing, sort_of

_EPOCH = np.datetime64(0, "s")
_SECOND = np.timedelta64(1, "s")
Reduce = Callable[[np.ndarray, np.ndarray, int], np.ndarray]  # from known values, their groups and the number of groups


class RowGroups(NamedTuple):
    codes: np.ndarray  # of each row, from 0
    size: int
    counts: np.ndarray | None = None  # of the rows in each, if that is known and none is empty


@dataclass(frozen=True)
class OverRows(Function):
    """With several values, one that the language has for those works across them, row by row."""

    parameters: tuple[str, ...] = ("column",)
    across: Callable[..., Any] | None = None
    fewest: int = 1

    def takes(self, count: int) -> bool:
        return count >= self.fewest and (count <= 1 or self.across is not None)

    def over_rows(self, call: Call) -> bool:
        return len(call.arguments) <= 1

    def apply(self, *arguments: Any) -> Any:
        return self.across(*arguments) if self.across and len(arguments) > 1 else self.compute(*arguments)


def _sum(values: np.ndarray, codes: np.ndarray, size: int) -> np.ndarray:
    return np.bincount(codes, values, size)


def _mean(values: np.ndarray, codes: np.ndarray, size: int) -> np.ndarray:
    return _sum(values, codes, size) / np.bincount(codes, minlength=size)


def _sd(values: np.ndarray, codes: np.ndarray, size: int) -> np.ndarray:
    squares = (values - _mean(values, codes, size)[codes]) ** 2
    return np.sqrt(_sum(squares, codes, size) / (np.bincount(codes, minlength=size) - 1))


def _extreme(pick: np.ufunc, start: float, values: np.ndarray, codes: np.ndarray, size: int) -> np.ndarray:
    extremes = np.full(size, start)
    pick.at(extremes, codes, values)
    return extremes


def _median(values: np.ndarray, codes: np.ndarray, size: int) -> np.ndarray:
    rising = np.argsort(values)
    # One sort of whole numbers, each a group and a rank, is several times as quick as a sort by two keys.
    ranks = np.sort(codes[rising].astype(np.int64) << 32 | np.arange(len(values))) & 0xFFFFFFFF
    ordered = np.append(values[rising][ranks], np.nan)
    counts = np.bincount(codes, minlength=size)
    starts = np.cumsum(counts) - counts
    return (ordered[starts + (counts - 1) // 2] + ordered[starts + counts // 2]) / 2


_min = partial(_extreme, np.minimum, np.inf)
_max = partial(_extreme, np.maximum, -np.inf)
_REDUCERS: dict[str, Reduce] = {"sum": _sum, "mean": _mean, "sd": _sd, "median": _median, "min": _min, "max": _max}
_OF_DATES = ("mean", "median", "min", "max")


def for_each_group(groups: RowGroups, name: str, numbers: np.ndarray) -> np.ndarray:
    """The aggregate of that name, once for each group. A group with no value has none, not a sum of zero."""
    codes = groups.codes
    if (missing := np.isnan(numbers)).any():
        codes, numbers = codes[~missing], numbers[~missing]
    elif groups.counts is not None:
        reduced = _REDUCERS["sum" if name == "mean" else name](numbers, codes, groups.size)
        return reduced / groups.counts if name == "mean" else reduced
    occupied = np.zeros(groups.size, bool)
    occupied[codes] = True
    with np.errstate(all="ignore"):
        return np.where(occupied, _REDUCERS[name](numbers, codes, groups.size), np.nan)


def _reduced(groups: RowGroups, name: str, numbers: np.ndarray) -> np.ndarray:
    return np.asarray(for_each_group(groups, name, np.broadcast_to(numbers, len(groups.codes)))[groups.codes])


def _on_numbers_or_dates(name: str, compute: Callable[..., np.ndarray], *values: Value) -> np.ndarray:
    if name not in _OF_DATES or all(sort_of(value) != "date" for value in values):
        return compute(*map(as_numbers, values))
    seconds = compute(*((as_dates(value) - _EPOCH) / _SECOND for value in values))
    return _EPOCH + np.round(seconds).astype("timedelta64[s]")


def _count(groups: RowGroups, value: Value | None = None) -> np.ndarray:
    codes = groups.codes
    counted = codes if value is None else codes[~np.broadcast_to(is_missing(value), len(codes))]
    return np.bincount(counted, minlength=groups.size)[codes]


def _any(groups: RowGroups, value: Value) -> np.ndarray:
    return _reduced(groups, "max", truth(value))


def _end(groups: RowGroups, value: Value, *, last: bool) -> Column:
    """The first or last cell that is not missing, as it is written."""
    rows = len(groups.codes)
    order = np.arange(rows)[::-1] if last else np.arange(rows)
    codes = np.where(is_missing(value), -1, groups.codes)
    chosen = picked(order, first_rows(codes[order], groups.size))
    (contents,) = rows_of([as_contents(value, rows)], chosen[groups.codes])
    return Column(value.name if isinstance(value, Column) else "", contents)


def aggregates(groups: RowGroups) -> Mapping[str, Function]:
    functions: dict[str, Function] = {}
    for name in _REDUCERS:
        over_rows = partial(_on_numbers_or_dates, name, partial(_reduced, groups, name))
        across = partial(_on_numbers_or_dates, name, FUNCTIONS.get(name, Aggregate(np.median)).apply)
        functions[name] = OverRows(over_rows, across=across)
    return functions | {
        "count": OverRows(partial(_count, groups), (), fewest=0),
        "any": OverRows(partial(_any, groups)),
        "first": OverRows(partial(_end, groups, last=False)),
        "last": OverRows(partial(_end, groups, last=True)),
    }
