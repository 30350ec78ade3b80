"""A column at a glance: how its values are spread, and how many are missing."""

from bisect import bisect_right
from typing import NamedTuple

import numpy as np

from engine.tables.column import Column
from engine.tables.contents import Remembering
from engine.tables.labels import Labels, meaning
from engine.tables.notation import Kind
from engine.tables.survey import MOST_LABELS, survey
from engine.tables.table import Table
from engine.wording.chances import quoted
from engine.wording.dates import SECONDS_A_DAY
from engine.wording.numbers import chance, plain

_ALL_DIFFERENT = "No two rows share a label."
_BINS = 14
_LABELS_SHOWN = 3
_FEWEST_IDENTIFIERS = 8  # fewer rows may all differ by luck


class LabelShare(NamedTuple):
    label: str
    share: float  # of the cells that are not missing


class ColumnProfile(NamedTuple):
    """Numbers and dates have a `histogram` between two `ends`, and labels have `shares`."""

    kind: Kind
    missing: int
    summary: str  # a sentence
    histogram: tuple[int, ...] = ()
    ends: tuple[str, str] = ("", "")
    shares: tuple[LabelShare, ...] = ()  # the commonest first
    labels: int = 0  # how many different ones there are
    identifies: bool = False  # it names its rows: labels or running numbers that no two share


def profile(table: Table, place: int) -> ColumnProfile:
    """Reads every cell, so a long column is for a worker."""
    return _keeper(table, place).once("profile", lambda: _profile(_in_any_order(table, place)))


def profiled(table: Table, place: int) -> ColumnProfile | None:
    """The profile, if it has been made."""
    return _keeper(table, place).known("profile")


def _keeper(table: Table, place: int) -> Remembering:
    """Contents outlast an edit to another column, but stand for a column only if it shows them all."""
    return table.contents[place] if _shows_all(table) else table.column(place)


def _shows_all(table: Table) -> bool:
    return table.order is None or len(table.order) == len(table.contents[0].cells)


def _in_any_order(table: Table, place: int) -> Column:
    return Column(table.names[place], table.contents[place]) if _shows_all(table) else table.column(place)


def amounts(column: Column) -> np.ndarray:
    """Numbers, or dates in seconds since 1970. A cell that is missing or does not fit gives NaN."""
    if column.kind == "date":
        return (column.own_rows(column.contents.dates().values) - np.datetime64(0, "s")) / np.timedelta64(1, "s")
    return column.own_rows(column.contents.numbers().values)


def label_codes(column: Column) -> Labels:
    """Its labels, except that all spellings of yes are one, and so are those of no."""
    codes, names = column.labels()
    if column.kind != "yes_no":
        return Labels(codes, names)
    present = column.contents.present(names)
    answers = [int(meaning(name) in ("yes", "t")) if name in present else -1 for name in names]
    return Labels(np.array([*answers, -1])[codes], ("No", "Yes"))


def _profile(column: Column) -> ColumnProfile:
    if column.kind in ("number", "date"):
        return _of_amounts(column)
    return _of_labels(column) if len(survey(column.contents).labels) < MOST_LABELS else _of_many_labels(column)


def _of_many_labels(column: Column) -> ColumnProfile:
    """Ids and free text are counted without being read, which for a million would take seconds."""
    codes = column.identities()
    present = int((codes >= 0).sum())
    labels = int(np.count_nonzero(np.bincount(codes[codes >= 0])))
    summary = _ALL_DIFFERENT if labels == present else f"It has {labels:,} different labels."
    return ColumnProfile("text", len(column) - present, summary, labels=labels, identifies=labels == present)


def _of_labels(column: Column) -> ColumnProfile:
    codes, names = label_codes(column)
    counts = np.bincount(codes[codes >= 0], minlength=len(names))
    present = int(counts.sum())
    missing = len(column) - present
    if not present:
        return ColumnProfile(column.kind, missing, "It has no values.")
    commonest = np.argsort(-counts, kind="stable")[:_LABELS_SHOWN]
    shares = tuple(LabelShare(names[code], counts[code] / present) for code in commonest)
    identifies = len(names) == present >= _FEWEST_IDENTIFIERS
    if column.kind == "yes_no":
        summary = f"It is yes in {counts[1]:,} of {present:,} rows ({chance(counts[1] / present, certain=True)})."
    elif identifies:
        summary = _ALL_DIFFERENT
    elif len(names) == 1:
        summary = f"Its only label is {quoted(names[0], 30)}."
    else:
        summary = f"It has {len(names):,} labels. The commonest is {quoted(shares[0].label, 30)}."
    return ColumnProfile(column.kind, missing, summary, shares=shares, labels=len(names), identifies=identifies)


def _of_amounts(column: Column) -> ColumnProfile:
    parsed = column.contents.dates() if column.kind == "date" else column.contents.numbers()
    values = amounts(column)
    missing = int((np.isnan(values) & ~column.own_rows(parsed.misfits | parsed.doubtful)).sum())
    values = values[np.isfinite(values)]
    values.sort()
    if not len(values):
        return ColumnProfile(column.kind, missing, "It has no values that can be read.")
    low = float(values[0])
    high = float(values[-1])
    if column.kind == "date":
        days = np.floor_divide(values, SECONDS_A_DAY, out=values)
        summary = f"It runs from {_day(low)} to {_day(high)}."
        return ColumnProfile("date", missing, summary, _histogram(days), _date_ends(low, high))
    median = float(values[(len(values) - 1) // 2]) / 2 + float(values[len(values) // 2]) / 2
    summary = f"It runs from {plain(low)} to {plain(high)}, with a median of {plain(median)}."
    running = len(values) >= _FEWEST_IDENTIFIERS and high - low == len(values) - 1 and (np.diff(values) == 1).all()
    ends = (_short(low), _short(high))
    return ColumnProfile("number", missing, summary, _histogram(values), ends, identifies=bool(running))


def _histogram(values: np.ndarray) -> tuple[int, ...]:
    """Of sorted values. Bins of whole numbers are a whole number wide, or their heights would alternate."""
    low = values[0] / 2  # halved, since the span of two floats may be too large for one
    span = values[-1] / 2 - low
    whole = span < 2**50 and (values == np.floor(values)).all()

    def bin_of(value: float) -> int:
        offset = value / 2 - low
        if whole:
            return int(2 * offset // np.ceil((2 * span + 1) / _BINS))
        return int(min(offset / (span or 1) * _BINS, _BINS - 1))

    ends = [bisect_right(values, place, key=bin_of) for place in range(bin_of(values[-1]) + 1)]
    return tuple(np.diff(ends, prepend=0).tolist())


def _short(value: float) -> str:
    for size, suffix in ((1e9, "bn"), (1e6, "m")):
        if size <= abs(value) < 1000 * size:
            return plain(value / size, 3) + suffix
    return plain(value, 6 if 1000 <= abs(value) < 1e6 and value.is_integer() else 3)


def _day(seconds: float) -> str:
    day = np.datetime64(int(seconds), "s").item()
    return f"{day.day} {day:%b} {day.year}"


def _date_ends(low: float, high: float) -> tuple[str, str]:
    """Years, unless both are in one."""
    first, first_year = _day(low).rsplit(" ", 1)
    last, last_year = _day(high).rsplit(" ", 1)
    return (first, last) if first_year == last_year else (first_year, last_year)
