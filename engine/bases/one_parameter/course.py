"""The course of a level that drifts or has a season: where it is now, and what comes next from there."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from engine.bases.one_parameter.dated_rows import DatedRows
from engine.beliefs.sampled import Sampled
from engine.contract.assumptions import DRIFT, SEASON, STEPS
from engine.figures.marks import Values
from engine.tables.row_caches import row_cache
from engine.wording.dates import WEEKDAY_NAMES, moment_of

if TYPE_CHECKING:
    from engine.bases.series.fitting import FittedSeries
    from engine.exact.state_space.fit import SeriesFit
    from engine.exact.state_space.results import ForecastDraws

_FARTHEST = 366  # points ahead
_REACH = 6  # nor more than this many times as many as were seen
_MOST_ROWS = 4000  # from which the scatter within a date is drawn
_MOST_GRADES = 10
_MOST_AVERAGED = 30  # an average of more has the same shape


@dataclass(frozen=True, eq=False)
class Course:
    """Draw i of each belief belongs with draw i of the others."""

    rows: DatedRows
    drifts: bool = False
    seasonal: bool = False

    @cached_property
    def fitted(self) -> "FittedSeries":
        """A part that the rows do not clearly show stays in, with what little weight it earns."""
        still = [DRIFT, STEPS] if self.rows.moves and not self.drifts else []
        return self.rows.fitted([*still, SEASON] if self.rows.seasons_seen and not self.seasonal else still)

    @property
    def fit(self) -> "SeriesFit":
        return self.fitted.model

    @cached_property
    def now(self) -> Sampled:
        return Sampled(self.fit.now, support=self._support)

    @property
    def _support(self) -> tuple[float, float]:
        least = -math.inf if self.rows.series.kind == "measurement" else 0.0
        return least, 1.0 if self.rows.series.kind == "rate" else math.inf

    def pattern(self, times: Values) -> Values:
        """What the seasons add to the level at those times."""
        if not self.seasonal:
            return np.zeros(len(times))
        series = self.rows.series
        positions = series.calendar.positions(times)
        usual = np.interp(times, series.times, self.fit.level.mean)
        effects = sum((season.effect(positions) for season in self.fit.seasons), np.zeros(len(times)))
        added = self.fit.scale.back(usual + effects) - self.fit.scale.back(usual)
        return added - added.mean()

    def within_a_date(self, size: float) -> bool:
        """Whether it is only some of the several rows that a date has."""
        return size < self._last_sizes[0] and len(self.rows.observed.values) > 1.5 * len(self.rows.periods.starts)

    @cached_property
    def _last_sizes(self) -> Values:
        """Of the points to come, in turn: as in the last weeks, where weekdays have sizes of their own."""
        series = self.rows.series
        weeks = [season.rows for season in series.seasons if season.cycle == "week"]
        cycle = weeks[0] if weeks else 1
        recent = series.sizes[-max(4 * cycle, 12 // cycle * cycle) :]
        slots = (series.positions[-len(recent) :] - series.positions[-1] - 1).round().astype(int) % cycle
        return np.array([np.median(recent[slots == slot] if slot in slots else recent) for slot in range(cycle)])

    def _sizes(self, total: float) -> Values:
        """Of the next points, until they make up `total`. One that would take too long is packed into fewer."""
        sizes = np.resize(self._last_sizes, min(_REACH * len(self.rows.series), _FARTHEST))
        reached = np.cumsum(sizes)
        reached = np.minimum(reached * max(total / reached[-1], 1), total)
        reached = reached.round() if self.rows.series.kind == "rate" else reached
        return np.diff(reached[: np.searchsorted(reached, reached[-1]) + 1], prepend=0)

    def when(self, total: float) -> str:
        """A sentence on the dates over which so many trials, or so much exposure, would come."""
        series = self.rows.series
        sizes = self._sizes(total)
        times = series.ahead(len(sizes))[1]
        dates = series.calendar.span(times[0], times[-1])
        if self.seasonal and len(times) == 1 and series.calendar.period.one == "day":
            dates = f"{WEEKDAY_NAMES[moment_of(times[0]).weekday()]} {dates}"
        if total > 1.01 * np.resize(self._last_sizes, len(sizes)).sum():
            return f"That would take longer than these dates can speak for, so it is as if all came in {dates}."
        return f"This is for {dates}" + (", starting from the level now." if self.drifts else ".")

    def _forecast(self, sizes: Values) -> "ForecastDraws":
        return self.fit.forecast(self.rows.series.ahead(len(sizes))[0], sizes)

    def next_rates(self) -> Values:
        """Draws of the rate at the next point."""
        return self._forecast(np.ones(1)).expected[:, 0]

    @row_cache(maxsize=4)
    def events(self, size: float) -> Sampled:
        """In the next so many trials or units of exposure."""
        most = size if self.rows.series.kind == "rate" else math.inf
        return Sampled(self._forecast(self._sizes(size)).observed.sum(axis=1), True, (0.0, most), one_part=True)

    @row_cache(maxsize=4)
    def average(self, count: float, known_sd: float | None) -> Sampled:
        """Of the next so many measurements. It varies at least as much as a known sd says.

        Values that were found not to be normal keep to their scale, or stay above 0.
        """
        draws = self._averages(count)
        lacking = max((known_sd or 0.0) ** 2 / count - draws.var(), 0.0)
        draws = draws + np.random.default_rng(1).normal(0, math.sqrt(lacking), len(draws))
        observed = self.rows.observed
        if observed.widen is None or observed.extras:
            return Sampled(draws)
        if len(grades := self._grades):
            draws = draws.clip(grades[0], grades[-1])
            return Sampled(draws.round(), discrete=True) if count == 1 else Sampled(draws)
        return Sampled(draws.clip(0), support=(0.0, math.inf)) if observed.values.min() >= 0 else Sampled(draws)

    @cached_property
    def _grades(self) -> Values:
        """The ends of the scale, if the values are a few whole numbers, as ratings are."""
        values = self.rows.observed.values
        ends = np.array([values.min(), values.max()])
        few = np.ptp(ends) <= min(_MOST_GRADES, len(values) / 3) and not (values % 1).any()
        return ends if few else np.empty(0)

    def _averages(self, count: float) -> Values:
        """Fewer values than a date has also scatter about that date's average."""
        sizes = self._sizes(max(count, self._last_sizes[0]))
        averages = self._forecast(sizes).observed @ (sizes / sizes.sum())
        if count >= sizes.sum():
            return averages
        scatter, relative = self._scatter(len(averages) * min(int(count), _MOST_AVERAGED))
        scatter = scatter.reshape(len(averages), -1)
        share = (1 / count - 1 / sizes.sum()) / (1 - 1 / sizes.sum())  # of one row's variance about its date
        distances = scatter.mean(axis=1) * math.sqrt(share * scatter.shape[1])
        return averages * (1 + distances) if relative else averages + distances

    def _scatter(self, count: int) -> tuple[Values, bool]:
        """Draws of how far a value lies from the average of its date, and whether that is as a share of it."""
        observed, periods, series = self.rows.observed, self.rows.periods, self.rows.series
        rng = np.random.default_rng(0)
        if "squares" in observed.extras:
            return rng.normal(0, math.sqrt(observed.extras["squares"].sum() / observed.totals[1]), count), False
        points = np.searchsorted(series.times, periods.starts[: periods.dated], side="right") - 1
        point_of = np.append(points, -1)[periods.codes]
        values, averages = observed.values[point_of >= 0], series.levels[point_of[point_of >= 0]]
        relative = bool(values.min() >= 0 and averages.min() > 0)
        distances = values / averages - 1 if relative else values - averages
        levels = (np.arange(_MOST_ROWS) + 0.5) / _MOST_ROWS  # so the order of the rows does not matter
        return rng.choice(np.sort(distances)[(levels * len(distances)).astype(int)], count), relative
