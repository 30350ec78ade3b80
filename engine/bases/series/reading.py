"""Reads a table's rows as a series: one point for each time, in order."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

import numpy as np
from numpy.typing import NDArray

from engine.bases.series.calendar import DAY, LENGTHS, MONDAY, MONTH, WEEK, Calendar, Season, period_starts
from engine.bases.series.flows import COMBINE, Nature, cannot_be_negative, nature_of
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
_FEWEST_DAYS = 14  # for rows at odd times to be taken by the day
_FINISHED = 0.95  # of a period


@dataclass(frozen=True, eq=False)
class TimeSeries:
    """Each point has a total and a size, and `values / sizes` is on the scale of the level.

    The size is the trials of a rate, the exposure of a count, or the number of measurements that are averaged. Where
    rows are `added` up, it is how much of an average period a point covers. `point_of` gives the point of each of the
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
    weekdays: Values | None = None  # each one's share of a week's total, from Monday, where days add up to months
    averaged: bool = False  # a typical point is the mean of several readings
    floor: float = -np.inf  # below which no forecast of a measurement goes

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
    def amounts(self) -> Values:
        """What each point brings to a total."""
        return self.levels if self.kind == "measurement" and not self.added else self.values

    def lengths(self, positions: Values) -> Values:
        """Of whole periods, against an average one. Months differ in their days, and in how many of those are busy."""
        if self.weekdays is None:
            return np.ones(len(positions))
        edges = self.calendar.times([positions, positions + 1])
        weeks, days = np.divmod(np.round((edges - MONDAY) / DAY).astype(np.intp), 7)
        starts, ends = weeks + np.r_[0, self.weekdays.cumsum()][days]
        return np.asarray((ends - starts) * WEEK / MONTH)

    @property
    def unfinished(self) -> float:
        """How much of an average period is still to come in the last one."""
        return max(float(self.lengths(self.positions[-1:])[0] - self.sizes[-1]), 0.0) if self.added else 0.0

    @property
    def is_under_way(self) -> bool:
        return self.unfinished > 1 - _FINISHED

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
    """Rates are always pooled."""
    gathers = KIND.current(recipe) != "rate" and (PER.key in recipe.options or recipe.data is not None)
    return [PER, COMBINE] if gathers else [PER]


def read_points(recipe: Recipe, fewest: int, purpose: str) -> TimeSeries:
    """Refuses fewer than `fewest` points, as too few for the `purpose`, such as "a forecast"."""
    kind = cast(Kind, KIND.read(recipe))
    observed, times = timed_rows(recipe)
    nature = nature_of(recipe, kind, observed, times)
    floored = cannot_be_negative(recipe, kind, nature)
    kind = "measurement" if kind == "counts" and nature != "flow" else kind
    series = points_of(observed, times, kind, PER.read(recipe), nature, floored) if len(observed.values) else None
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
def points_of(
    observed: Observed, times: Times, kind: Kind, per: str, nature: Nature, floored: bool
) -> TimeSeries | None:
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
    added = nature == "flow" and bool((observed.sizes == 1).all())
    series = TimeSeries(kind, calendar, starts, values, sizes, observed.rows.used, point_of, skipped, "", added)
    if floored and kind == "measurement" and values.min() >= 0:
        series = replace(series, floor=0.0)
    if added and parts:
        series = _as_totals(series, own, times.values, observed.values)
    elif nature == "stock" and parts:
        series = _as_stock(series, times.values)
    elif kind == "measurement":
        series = replace(series, averaged=bool(np.median(counts) > 1))
    notes.append(_note(series, starts[counts > 1], parts, nature))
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
    if calendar.months:
        series = replace(series, weekdays=_weekday_shares(own, times, values))
    return replace(series, sizes=_shares(series, fine, times, values, listed) * series.lengths(series.positions))


def _as_stock(series: TimeSeries, times: Values) -> TimeSeries:
    """Rows of one time are its parts, and a point is the average of its times."""
    _, time_of, rows_at = np.unique(times, return_inverse=True, return_counts=True)
    shares = 1 / rows_at[time_of] if np.median(rows_at) > 1 else np.ones(len(times))
    return replace(series, sizes=np.bincount(series.point_of, shares).astype(float))


def _weekday_shares(own: Calendar, times: Values, values: Values) -> Values:
    """Weekly rows put it all on one weekday, so that a month has four or five of them."""
    if DAY < own.step != WEEK or not values.any() or np.ptp(times) < WEEK:
        return np.full(7, 1 / 7)
    days = ((times - MONDAY) // DAY).astype(np.intp)
    usual = np.bincount(days % 7, abs(values), 7) / np.bincount(np.arange(days.min(), days.max() + 1) % 7)
    return np.asarray(usual / usual.sum())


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


def _note(series: TimeSeries, repeated: Values, parts: bool, nature: Nature) -> str:
    if not len(repeated):
        return ""
    pooled = "averaged" if series.kind != "rate" else "pooled"
    if parts:
        what = series.calendar.period.one.replace("row", "time")
        if nature == "stock" and series.sizes.sum() < len(series.rows) - 0.5:
            return "Rows of the same date are added up."
        lengths = "" if series.weekdays is None else ", and scaled to a month of average length"
        under_way = f" The last {what} is unfinished, which is allowed for." if series.is_under_way else ""
        return f"Rows of the same {what} are {'added up' if series.added else pooled}{lengths}.{under_way}"
    others = f" and at {len(repeated) - 1:,} more of the times" if len(repeated) > 1 else ""
    return f"There are several rows {series.calendar.at(repeated[0])}{others}, which are {pooled}."
