"""Reads a table's rows as a series: one point for each time, in order."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

import numpy as np
from numpy.typing import NDArray

from engine.bases.series.calendar import DAY, LENGTHS, MONDAY, Calendar, Season, period_starts
from engine.bases.series.inputs import KIND, timed_rows
from engine.bases.series.times import Times
from engine.contract.recipe import Recipe
from engine.contract.settings import Choice, Setting
from engine.errors import InputError
from engine.exact.state_space.series import Kind
from engine.figures.marks import Values
from engine.observations.observed import Observed
from engine.tables.row_caches import row_cache
from engine.tables.selection import without_strays
from engine.wording.dates import date_words

Indices = NDArray[np.intp]

PER = Choice(
    "per",
    "One point per",
    {"auto": "Automatic", "day": "Day", "week": "Week", "month": "Month"},
    tip="Rows of the same day, week or month become one point. An unfinished week or month is allowed for.",
)
COMBINE = Choice(
    "combine",
    "Rows of one period are",
    {"average": "Averaged", "total": "Added up"},
    tip="Add up amounts such as sales. Average readings such as temperatures.",
)
_FEWEST_DAYS = 14  # for rows at odd times to be taken by the day


@dataclass(frozen=True, eq=False)
class TimeSeries:
    """Each point has a total and a size, and `values / sizes` is on the scale of the level.

    The size is the trials of a rate, the exposure of a count, or the number of measurements that are averaged. Where
    rows are `added` up, it is the share of its period that a point covers. `point_of` gives the point of each of the
    table's `rows` that is used.
    """

    kind: Kind
    calendar: Calendar
    times: Values
    values: Values
    sizes: Values
    rows: Indices
    point_of: Indices
    skipped: int
    note: str  # how the cells and rows were read, where that needs saying
    added: bool = False

    def __len__(self) -> int:
        return len(self.times)

    @cached_property
    def positions(self) -> Values:
        """In steps of the calendar. They skip gaps, and are whole unless the times are uneven."""
        return self.calendar.positions(self.times)

    @cached_property
    def levels(self) -> Values:
        return self.values / self.sizes

    @property
    def support(self) -> tuple[float, float]:
        """Of the level."""
        return {"counts": (0.0, np.inf), "rate": (0.0, 1.0)}.get(self.kind, (-np.inf, np.inf))

    @property
    def seasons(self) -> list[Season]:
        return self.calendar.seasons(min(np.ptp(self.positions) + 1, 2 * len(self)))

    def ahead(self, count: int) -> tuple[Values, Values]:
        """The positions and times of the next points."""
        positions = self.positions[-1] + np.arange(1.0, count + 1)
        return positions, self.calendar.times(positions)

    def gathered(self, column: Values) -> Values:
        """Another column of the table, averaged over the rows of each point. It is NaN where they all lack it."""
        cells = column[self.rows]
        present = ~np.isnan(cells)
        counts = np.bincount(self.point_of[present], minlength=len(self))
        return np.bincount(self.point_of[present], cells[present], len(self)) / np.where(counts, counts, np.nan)

    def take(self, kept: NDArray[np.bool_]) -> "TimeSeries":
        """With only some points, on the same calendar."""
        rows = kept[self.point_of]
        points = replace(self, times=self.times[kept], values=self.values[kept], sizes=self.sizes[kept])
        return replace(points, rows=self.rows[rows], point_of=(np.cumsum(kept) - 1)[self.point_of[rows]])

    @property
    def extent(self) -> str:
        """Such as "735 days from 16 Dec 2024 to 20 Dec 2026"."""
        return f"{self.calendar.stretch(len(self))} from {self.calendar.span(self.times[0], self.times[-1])}"


def period_settings(recipe: Recipe) -> list[Setting]:
    """Counts always add up, and rates are always pooled."""
    gathers = KIND.current(recipe) == "measurement" and (PER.key in recipe.options or recipe.data is not None)
    return [PER, COMBINE] if gathers else [PER]


def read_points(recipe: Recipe, fewest: int, purpose: str) -> TimeSeries:
    """Refuses fewer than `fewest` points, as too few for the `purpose`, such as "a forecast"."""
    kind = cast(Kind, KIND.read(recipe))
    added = kind == "counts" or (kind == "measurement" and COMBINE.read(recipe) == "total")
    observed, times = timed_rows(recipe)
    series = points_of(observed, times, kind, PER.read(recipe), added) if len(observed.values) else None
    if series is not None and len(series) >= fewest:
        return series
    if series is not None and len(series.rows) >= fewest:
        found = series.calendar.stretch(len(series)).replace("row", "different time")
        remedy = "Choose another column of times" if PER.read(recipe) == "auto" else "Choose a shorter period"
        message = f"The rows cover only {found}, and {purpose} needs at least {fewest}. {remedy}."
        raise InputError(message, field="columns.time" if PER.read(recipe) == "auto" else PER.field)
    count = 0 if series is None else len(series.rows)
    found = {0: "is no complete row", 1: "is only 1 complete row"}.get(count, f"are only {count} complete rows")
    raise InputError(f"There {found}, which is too few for {purpose}. Enter at least {fewest} rows.", field="table")


@row_cache(maxsize=4)
def points_of(observed: Observed, times: Times, kind: Kind, per: str, added: bool) -> TimeSeries | None:
    """`times` are those of the used rows. Rows with no trials or exposure say nothing; None if all are so."""
    held = observed.sizes > 0
    skipped = observed.rows.skipped
    strays = _strays(times)
    notes = [observed.note, _strays_note(times.values[strays])]
    held &= ~strays
    if not held.any():
        return None
    if not held.all():
        observed, times = observed.take(np.flatnonzero(held)), times.take(np.flatnonzero(held))
    own = Calendar.of(times)
    period = _period(own, times.values, per)
    calendar = own.per(period) if period else own
    places = calendar.positions(period_starts(times.values, period) if period else times.values)
    positions, first, point_of, counts = np.unique(places, True, True, True)
    if period:
        starts = calendar.times(positions)
    else:
        starts = np.full(len(first), np.inf)
        np.minimum.at(starts, point_of, times.values)
    values, sizes = (np.bincount(point_of, each).astype(float) for each in (observed.values, observed.sizes))
    parts = bool(period or np.median(counts) > 1)  # a few repeats are more likely to be copies than parts
    added = added and bool((observed.sizes == 1).all())
    series = TimeSeries(kind, calendar, starts, values, sizes, observed.rows.used, point_of, skipped, "", added)
    if added and parts:
        series = _as_totals(series, own, times.values, observed.values)
    notes.append(_note(series, starts[counts > 1], parts))
    return replace(series, note=" ".join(filter(None, notes)))


def _strays(times: Times) -> NDArray[np.bool_]:
    """Dates far from all others, as a mistyped year is. One such would pass for the present."""
    if not times.dated:
        return np.zeros(len(times.values), bool)
    days = times.values // DAY
    kept = without_strays(np.unique(days))
    return (days < kept[0]) | (days > kept[-1])


def _strays_note(times: Values) -> str:
    if len(times) == 1:
        return f"The row dated {date_words(times[0])} is far from all others, so it is left out."
    example = f"such as {date_words(times[0])}" if len(times) else ""
    return f"{len(times):,} rows with dates far from all others, {example}, are left out." if example else ""


def _period(own: Calendar, times: Values, per: str) -> str:
    """By which rows are gathered, if at all."""
    if per == "auto":
        scattered = own.dated and not own.even and own.step < DAY
        return "day" if scattered and np.ptp(times) >= _FEWEST_DAYS * DAY else ""
    if not own.dated:
        raise InputError(f"One point per {per} needs dates. Choose a column of dates, or Automatic.", field=PER.field)
    if own.step > LENGTHS[per]:
        message = f"The rows are more than a {per} apart, so there cannot be one point per {per}. Choose Automatic."
        raise InputError(message, field=PER.field)
    return "" if own.even and own.step == LENGTHS[per] else per


def _as_totals(series: TimeSeries, own: Calendar, times: Values, values: Values) -> TimeSeries:
    """With each point's share of its period as its size. In a list of single events, a period with no row had none."""
    calendar = series.calendar
    rows_at = np.unique(times, return_counts=True)[1]
    listed = not own.even or np.bincount(rows_at).max() < len(rows_at) / 2
    if listed and calendar.even and np.ptp(series.positions) < 10 * len(series):
        places = (series.positions - series.positions[0]).astype(np.intp)
        starts = calendar.times(series.positions[0] + np.arange(places[-1] + 1))
        series = replace(series, times=starts, values=np.bincount(places, series.values).astype(float))
        series = replace(series, point_of=places[series.point_of])
    if calendar is own:
        return replace(series, sizes=np.ones(len(series)))
    fine = own if own.even else own.per("day") if calendar.step > DAY else Calendar(calendar.origin, DAY / 24, True)
    return replace(series, sizes=_shares(series, fine, times, values, listed))


def _shares(series: TimeSeries, fine: Calendar, times: Values, values: Values, listed: bool) -> Values:
    """How much of each period the rows cover, where a busy weekday or hour counts for more than a quiet one."""
    calendar = series.calendar
    seen = fine.positions(times - (times - fine.origin) % fine.step * (not fine.months))
    ends = fine.positions([series.times[0], calendar.times(series.positions[-1] + 1)])
    if np.ptp(ends) > 100 * len(times) + 1e5:  # too sparse to list every step
        return np.ones(len(series))
    steps = np.arange(ends[0] - 1, ends[1] + 1)
    covered = (steps >= seen.min()) & (steps <= seen.max()) if listed else np.isin(steps, seen)

    def slot(positions: Values) -> Indices:
        return ((fine.times(positions) - MONDAY) % LENGTHS["week"] // max(fine.step, 3600)).astype(np.intp)

    slots = slot(steps)
    usual = np.bincount(slot(seen), abs(values), slots.max() + 1) + abs(values).mean() / 100 + 1e-300
    counts = np.bincount(slots[covered], minlength=len(usual))
    weights = np.where(counts > 0, usual / np.maximum(counts, 1), usual.sum() / counts.sum())[slots]
    starts = period_starts(fine.times(steps), calendar.period.one)
    point = np.searchsorted(series.times, starts).clip(0, len(series) - 1)
    inside = series.times[point] == starts
    return np.bincount(point, weights * (inside & covered)) / np.bincount(point, weights * inside)


def _note(series: TimeSeries, repeated: Values, parts: bool) -> str:
    if not len(repeated):
        return ""
    pooled = "averaged" if series.kind != "rate" else "pooled"
    if parts:
        what = series.calendar.period.one.replace("row", "time")
        return f"Rows of the same {what} are {'added up' if series.added else pooled}."
    others = f" and at {len(repeated) - 1:,} more of the times" if len(repeated) > 1 else ""
    return f"There are several rows {series.calendar.at(repeated[0])}{others}, which are {pooled}."
