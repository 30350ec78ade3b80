"""The spacing of a series: how times map to steps and back, which seasons it can hold, and how its times are said."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from engine.bases.series.times import Times
from engine.figures.axis import Axis, are_years
from engine.figures.marks import Values
from engine.wording.dates import SECONDS_A_DAY, Grain, date_words, span_words
from engine.wording.nouns import ROW, Noun, capitalised, listed
from engine.wording.numbers import plain, significant

HOUR = 3600.0
DAY = float(SECONDS_A_DAY)
WEEK = 7 * DAY
YEAR = 365.25 * DAY
MONTH = YEAR / 12
LENGTHS = {"second": 1.0, "minute": 60.0, "hour": HOUR, "day": DAY, "week": WEEK}
LENGTHS |= {"month": MONTH, "quarter": 3 * MONTH, "year": YEAR}
MONDAY = 4 * DAY  # the first of 1970
_SLACK = 0.2  # of a step: how far from its place on the grid a time may be
_FEWEST_CYCLES = {"day": 2.0, "week": 2.0, "year": 1.5}
_LONGEST_SEASON = 400  # steps


class Season(NamedTuple):
    """A pattern that may repeat every `period` steps. `cycle` is "day", "week" or "year", if it is one of those."""

    period: float
    cycle: str = ""

    @property
    def rows(self) -> int:
        return round(self.period)

    @property
    def adjective(self) -> str:
        names = {"day": "time-of-day", "week": "weekday", "year": "yearly"}
        return names.get(self.cycle, f"{plain(self.period, 4)}-row")

    @property
    def words(self) -> str:
        return f"{self.adjective} pattern" if self.cycle else f"pattern of {plain(self.period, 4)} rows"


def seasons_in_words(seasons: Sequence[Season]) -> str:
    """Such as "a weekday pattern", or "weekday and yearly patterns"."""
    if len(seasons) > 1:
        return f"{listed([season.adjective for season in seasons])} patterns"
    return f"a {seasons[0].words if seasons else 'pattern'}"


@dataclass(frozen=True, eq=False)
class Calendar:
    """Position 0 is at `origin`, and each position is one `step` after the last. Times are as `Times` has them.

    With `months`, a step is so many calendar months. With `slots`, only those steps of each `cycle` steps exist, as
    working days do. A series that is not `even` has positions that are not whole.
    """

    origin: float
    step: float
    dated: bool = False
    even: bool = True
    months: int = 0
    cycle: int = 1
    slots: tuple[int, ...] = (0,)
    noun: str = "row"  # goes before a time that is a number: "day 45"
    years: bool = False  # the numbers are years
    yearless: bool = False  # the years of the dates are made up

    @classmethod
    def of(cls, times: Times) -> "Calendar":
        """From the times of rows, in any order and perhaps repeated."""
        values = np.unique(times.values)
        gaps = np.diff(values)
        gap = float(np.quantile(gaps, 0.5, method="lower")) if len(gaps) else DAY if times.dated else 1.0
        years = not times.dated and are_years(values)
        base = cls(float(values[0]), gap, times.dated, noun=times.noun, years=years, yearless=times.names is not None)
        for calendar in base._candidates(gaps):
            positions = calendar._exact(values)
            whole = np.round(positions)
            on_grid = (abs(positions - whole) <= _SLACK).mean() >= 0.9
            if on_grid and np.count_nonzero(np.diff(whole)) >= 0.9 * len(gaps):
                return calendar._without_closed(whole.astype(np.int64))
        return replace(base, step=_rounded_gap(float(np.median(gaps))) if times.dated else gap, even=False)

    def _candidates(self, gaps: Values) -> list["Calendar"]:
        """The usual gap, and then the smallest if that is common too, as when half the days are missing."""
        smallest = float(gaps.min(initial=self.step))
        common = np.count_nonzero(gaps == smallest) >= 0.2 * len(gaps)
        steps = [self.step, smallest] if common else [self.step]
        if not self.dated:
            return [replace(self, step=significant(step, 9)) for step in steps]
        found = []
        for step in steps:
            months = round(step / MONTH)
            if months and abs(step - months * MONTH) < 3.5 * DAY and not (gaps % (4 * WEEK) == 0).all():
                found.append(replace(self, step=months * MONTH, months=months))
            found += [replace(self, step=_rounded_gap(step)), replace(self, step=step)]
        return found

    def _without_closed(self, positions: np.ndarray) -> "Calendar":
        """Leaves out the days of the week, or the hours of the day, at which there is never a row."""
        for length in (WEEK, DAY) if self.dated else ():
            cycle = length / self.step
            if cycle % 1 or not 1 < cycle <= positions[-1] / 1.5:
                continue
            slots = np.unique(positions % int(cycle))
            expected = (positions[-1] + 1) * len(slots) / cycle
            if len(slots) < cycle and len(positions) >= 0.75 * expected:
                return replace(self, cycle=int(cycle), slots=tuple(slots.tolist()))
        return self

    def per(self, period: str) -> "Calendar":
        """Of whole days, weeks from Monday, or months, from the one that holds the origin."""
        origin = float(period_starts(np.array([self.origin]), period)[0])
        return Calendar(origin, LENGTHS[period], True, months=int(period == "month"), noun="", yearless=self.yearless)

    def _exact(self, times: Any) -> Values:
        times = np.asarray(times, float)
        if self.months:
            return (_in_months(times) - _in_months(np.array(self.origin))) / self.months
        turns, within = np.divmod((times - self.origin) / self.step, self.cycle)
        return turns * len(self.slots) + np.interp(within, [*self.slots, self.cycle], np.arange(len(self.slots) + 1))

    def positions(self, times: Any) -> Values:
        """In steps from the origin: the nearest whole one, if the series is even."""
        return np.round(self._exact(times)) if self.even else self._exact(times)

    def times(self, positions: Any) -> Values:
        positions = np.asarray(positions, float)
        if self.months:
            return _months_after(self.origin, np.round(positions * self.months).astype(np.int64))
        turns, within = np.divmod(positions, len(self.slots))
        steps = turns * self.cycle + np.interp(within, np.arange(len(self.slots) + 1), [*self.slots, self.cycle])
        return self.origin + steps * self.step

    def snapped(self, time: float) -> float:
        """The nearest time at which there could be a row."""
        if self.even:
            return float(self.times(self.positions(time)))
        return round(time / DAY) * DAY if self.dated and self.step >= DAY else time

    @property
    def length(self) -> float | None:
        """Of a step in seconds, on average. A number's is known only from the heading of its column."""
        if self.dated:
            return self.step * self.cycle / len(self.slots)
        named = "year" if self.years else re.sub(r"s?([ _]?(number|no\.?))?$", "", self.noun.lower())
        return self.step * LENGTHS[named] if named in LENGTHS else None

    def steps_in(self, period: str) -> float | None:
        return LENGTHS[period] / self.length if self.length else None

    @property
    def period(self) -> Noun:
        """What one step is called: a day, a week, a month, or failing those a row."""
        length = self.step if self.dated else self.length
        name = next((name for name, each in LENGTHS.items() if each == length), "")
        return Noun.of(name) if name else ROW

    def seasons(self, steps: float) -> list[Season]:
        """Those that a series which spans so many steps could show, shortest first."""
        found = []
        for cycle, fewest in _FEWEST_CYCLES.items():
            period = self.steps_in(cycle) or 0.0
            if cycle == "day" and self.cycle * self.step == WEEK and self.step < DAY:  # closed on some days
                period = len(self.slots) / len(np.unique(self.times(np.arange(len(self.slots))) // DAY % 7))
            if 2 <= period <= _LONGEST_SEASON and steps >= fewest * period:
                found.append(Season(round(period, 9), cycle))
        return found

    def stretch(self, steps: float) -> str:
        """A number of steps in words, such as "28 days"."""
        return self.period.counted(steps, 4)

    @property
    def grain(self) -> Grain:
        if self.months:
            starts_quarter = round(float(_in_months(np.array(self.origin))), 6) % 3 == 0
            return "year" if self.months % 12 == 0 else "quarter" if self.months == 3 and starts_quarter else "month"
        return "day" if self.step >= DAY else "minute" if self.step >= 60 else "second"

    def name(self, time: float, *, year: bool = True) -> str:
        """Such as "12 Oct 2026", "Mar 2025", "1899" or "row 7"."""
        if self.dated:
            return date_words(time, self.grain, year=year and not self.yearless)
        return f"{time:.10g}" if self.years else f"{self.noun} {time:.10g}"

    def at(self, time: float) -> str:
        """Such as "on 12 Oct 2026", "in Mar 2025" or "at row 7"."""
        if not self.dated:
            return f"{'in' if self.years else 'at'} {self.name(time)}"
        if self.step == WEEK:
            return f"in the week of {self.name(time)}"
        return f"{'in' if self.months else 'on' if self.grain == 'day' else 'at'} {self.name(time)}"

    def span(self, first: float, last: float) -> str:
        """Such as "10 to 16 Jun 2025"."""
        if self.dated:
            return span_words(first, last, self.grain, year=not self.yearless)
        return self.name(first) if first == last else f"{self.name(first)} to {last:.10g}"

    def key(self, time: float) -> str:
        """As a recipe or a claim has it."""
        if not self.dated:
            return f"{time:.15g}"
        return str(np.datetime_as_string(np.datetime64(round(time), "s"), "s" if time % DAY else "D"))

    def axis(self, times: Values) -> Axis:
        label = "" if self.dated or self.years else capitalised(self.noun)
        return replace(Axis.along(times, label, self.dated), years=self.years, yearless=self.yearless, zooms=True)


def _rounded_gap(gap: float) -> float:
    """To a whole number of the largest unit that it nearly reaches."""
    unit = next((unit for unit in (DAY, HOUR, 60.0) if gap > 0.9 * unit), 1.0)
    return max(round(gap / unit), 1) * unit


def _months_of(times: Values) -> np.ndarray:
    return np.floor(times).astype(np.int64).astype("datetime64[s]").astype("datetime64[M]")


def _start(months: np.ndarray) -> Values:
    return months.astype("datetime64[s]").astype(float)


def _in_months(times: Values) -> Values:
    months = _months_of(times)
    return months.astype(float) + (times - _start(months)) / (_start(months + 1) - _start(months))


def _months_after(origin: float, counts: np.ndarray) -> Values:
    """On the same day of the month. After a month's last day, that is the last day of each."""
    month = _months_of(np.array(origin))
    last_days = _start(month + counts + 1) - DAY + origin % DAY
    if origin + DAY >= _start(month + 1):
        return last_days
    return np.minimum(_start(month + counts) + origin - _start(month), last_days)


def period_starts(times: Values, period: str) -> Values:
    """Of the day, the week from Monday or the month in which each time falls."""
    if period == "month":
        return _start(_months_of(times))
    return times - (times - MONDAY) % LENGTHS[period]
