"""What one analysis takes from a table: some of its rows, perhaps counted or summed by period or group."""

from collections.abc import Collection
from dataclasses import replace
from functools import lru_cache
from typing import Literal, NamedTuple

import msgspec
import numpy as np

from engine.errors import InputError, blaming
from engine.tables import limits
from engine.tables.cells import Cells
from engine.tables.column import Column
from engine.tables.conditions import Condition, dates_meeting, rows_meeting
from engine.tables.contents import Contents
from engine.tables.notation import Kind, Notation, folded
from engine.tables.table import Table

Period = Literal["day", "week", "month"]
COUNT = "count"
LENGTHS = ("exposure", "days", "weeks", "months")  # of the time that each row of a tally covers; the first in periods


class Tally(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """One row for each period of the column `date`, each label of the column `group`, or each pair of them."""

    date: str = ""
    period: Period = "day"
    group: str = ""
    sums: tuple[str, ...] = ()  # columns to add up


class Selection(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    where: tuple[Condition, ...] = ()  # a row must meet them all
    tally: Tally | None = None


class _Axis(NamedTuple):
    codes: np.ndarray  # of each row; -1 = missing
    size: int
    columns: dict[str, np.ndarray]  # what describes each code
    strays: np.ndarray | None = None  # a mask of the rows whose date is far from all others


ALL_ROWS = Selection()


def select(table: Table, selection: Selection) -> Table:
    """The `row` of an error raised here is one of `table`."""
    return table if selection == ALL_ROWS else _selected(table, selection)[0]


def kept_rows(table: Table, selection: Selection) -> np.ndarray:
    """The rows of `table` that meet the conditions."""
    return _selected(table, selection)[1]


def source_row(table: Table, selection: Selection, row: int) -> int | None:
    """The row of `table` that an error's `row` means, whether it arose in selecting or after. None after a tally."""
    try:
        kept = kept_rows(table, selection)
    except InputError:
        return row
    return None if selection.tally or row >= len(kept) else int(kept[row])


def outline(table: Table, selection: Selection) -> Table:
    """A table with the columns that `select` gives, though not its rows. This is quick and never fails."""
    if (tally := selection.tally) is None:
        return table
    lengths = list(LENGTHS) if tally.date else []
    kinds: dict[str, Kind] = {}
    wanted: list[tuple[list[str], Kind]] = [([tally.date], "date"), (lengths, "number"), ([tally.group], "text")]
    wanted.append(([COUNT, *dict.fromkeys(tally.sums)], "number"))
    for names, kind in wanted:
        for name in filter(None, names):
            kinds[_unused(name, kinds)] = kind
    contents = tuple(Contents(Cells.empty(0), Notation(kind=kind)) for kind in kinds.values())
    return Table(tuple(kinds), contents, table.name, table.id, settings=table.settings)


@lru_cache(maxsize=3)
def _selected(table: Table, selection: Selection) -> tuple[Table, np.ndarray]:
    """With the rows of `table` that meet the conditions."""
    rows, kept = table, np.arange(table.rows, dtype=np.int32)
    try:
        for index, condition in enumerate(selection.where):
            with blaming(f"select.where.{index}"):
                kept = kept[rows_meeting(rows.column(condition.column), condition)]
            rows = table.take(kept)
        with blaming("select.tally"):
            return _tallied(table, rows, selection.tally, selection.where) if selection.tally else rows, kept
    except InputError as error:
        error.row = None if error.row is None else int(kept[error.row])
        raise


def _tallied(table: Table, rows: Table, tally: Tally, where: tuple[Condition, ...]) -> Table:
    if not tally.date and not tally.group:
        raise InputError("Choose a column of dates or of groups to count the rows by.")
    whole = _Axis(np.zeros(rows.rows, int), 1, {})
    periods = _periods(table, rows, tally, where) if tally.date else whole
    groups = _groups(rows, tally.group) if tally.group else whole
    size = periods.size * groups.size
    limits.check(size, limits.PERIODS, "Counting so would give {} rows", "Choose a longer period, or check the dates.")
    summed = {rows.column(name).name: rows.column(name).numbers() for name in tally.sums}
    placed = (periods.codes >= 0) & (groups.codes >= 0)
    used = np.logical_and.reduce([placed, *(~np.isnan(values) for values in summed.values())])
    bins = periods.codes.astype(np.int64) * groups.size + groups.codes
    counts = np.bincount(bins[used], minlength=size)
    # A period whose rows all lack a value is unknown, not zero.
    unknown = (counts == 0) & (np.bincount(bins[placed], minlength=size) > 0)
    columns = {name: np.repeat(values, groups.size) for name, values in periods.columns.items()}
    totals = [(COUNT, counts), *((name, np.bincount(bins[used], v[used], size)) for name, v in summed.items())]
    for name, values in groups.columns.items():
        columns[_unused(name, columns)] = np.tile(values, periods.size)
    for name, values in totals:
        columns[_unused(name, columns)] = np.where(unknown, np.nan, values)
    strays = np.zeros(rows.rows, bool) if periods.strays is None else periods.strays
    notes = (
        table.notes
        + _left_out(rows, used | strays, [tally.date, tally.group, *summed])
        + _strayed(rows, strays, tally.date)
    )
    return replace(Table.from_columns(columns, table.name), id=table.id, notes=notes, settings=table.settings)


def _unused(name: str, columns: Collection[str]) -> str:
    return _unused(f"{name} total", columns) if folded(name) in map(folded, columns) else name


def _left_out(rows: Table, used: np.ndarray, names: list[str]) -> tuple[str, ...]:
    if used.all():
        return ()
    needed = " or ".join(f'"{name}"' for name in names if name)
    lacking, first = int((~used).sum()), rows.row_number(int(used.argmin()))
    if lacking == 1:
        return (f"Row {first} has no {needed}, so it was left out of the counting.",)
    return (f"{lacking:,} rows have no {needed}, so they were left out of the counting. The first is row {first}.",)


def _strayed(rows: Table, strays: np.ndarray, name: str) -> tuple[str, ...]:
    if not strays.any():
        return ()
    first = int(strays.argmax())
    cell = rows.column(name).cell(first)
    if strays.sum() == 1:
        return (f"Row {rows.row_number(first)} is dated {cell}, far from all the others, so it was not counted.",)
    example = f"The first is row {rows.row_number(first)}, dated {cell}."
    return (f"{strays.sum():,} rows have dates far from all the others, so they were not counted. {example}",)


def _groups(rows: Table, name: str) -> _Axis:
    column = rows.column(name)
    codes, names = column.labels()
    return _Axis(codes, len(names), {column.name: np.array(names, object)})


def _periods(table: Table, rows: Table, tally: Tally, where: tuple[Condition, ...]) -> _Axis:
    column = rows.column(tally.date)
    days = column.dates().astype("datetime64[D]")
    span = _span(table.column(tally.date))
    strays = (days < span[0]) | (days > span[-1]) if len(span) else np.zeros(len(days), bool)
    if (strays | np.isnat(days)).all():  # the filter asks for just those
        strays[:] = False
    dated = ~np.isnat(days) & ~strays
    covered = np.union1d(_days_covered(span, table, tally.date, where), days[dated])
    starts, periods = np.unique(_period_starts(covered, tally.period), return_inverse=True)
    codes = np.where(dated, np.searchsorted(starts, _period_starts(days, tally.period)), -1)
    months = covered.astype("datetime64[M]")
    month_lengths = ((months + 1).astype(covered.dtype) - months.astype(covered.dtype)).astype(int)
    spans = np.bincount(periods, minlength=len(starts))  # the first and the last period may be partial
    lengths = {
        "days": spans,
        "weeks": spans / 7,
        "months": np.bincount(periods, 1 / month_lengths, len(starts)).round(12),
    }
    lengths["exposure"] = lengths[f"{tally.period}s"]
    columns = {column.name: starts}
    for name in LENGTHS:
        columns[_unused(name, columns)] = lengths[name]
    return _Axis(codes, len(starts), columns, strays)


def _span(column: Column) -> np.ndarray:
    """Every day from the first date to the last, less a few that lie far off, as a placeholder of 1970 does."""
    dates = column.own_rows(column.contents.dates().values)
    days = np.unique(dates[~np.isnat(dates)].astype("datetime64[D]"))
    if not len(days):
        return days
    kept = without_strays(days)
    return np.arange(kept[0], kept[-1] + 1)


def without_strays(days: np.ndarray) -> np.ndarray:
    """Of distinct days in order, all but a few that lie far from the rest."""
    middle = len(days) // 2
    spread = (days[3 * (len(days) - 1) // 4] - days[(len(days) + 2) // 4]).astype(int)  # about half the true span
    least = 365 if len(days) > 10 else 20 * 365  # a few rare events can lie years apart
    breaks = np.flatnonzero(np.diff(days).astype(int) > max(4 * spread, least)) + 1
    kept = days[max(breaks[breaks <= middle], default=0) : min(breaks[breaks > middle], default=len(days))]
    if len(kept) < 2 or len(days) - len(kept) > max(len(days) // 10, 1 if len(days) < 8 else 3):
        return days
    return kept


def _days_covered(days: np.ndarray, table: Table, name: str, where: tuple[Condition, ...]) -> np.ndarray:
    """The whole table's span, since a shop that sold nothing in the first week was still open, cut by date filters."""
    for condition in where:
        if table.index(condition.column) == table.index(name):
            if condition.test in ("contains", "missing"):
                return days[:0]
            days = days if condition.test == "present" else days[dates_meeting(days, condition)]
    return days


def _period_starts(days: np.ndarray, period: Period) -> np.ndarray:
    if period == "month":
        return days.astype("datetime64[M]").astype("datetime64[D]")
    monday = np.datetime64("1970-01-05")
    return monday + (days - monday).astype(np.int64) // 7 * 7 if period == "week" else days
