"""Fits the state-space model to a series, under what its recipe states."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import pdtr

from engine.bases.series.calendar import Season
from engine.bases.series.events import EVENTS, IGNORE, CalendarEvent
from engine.bases.series.moments import read_time
from engine.bases.series.reading import TimeSeries
from engine.contract.assumptions import AUTOCORRELATION, DRIFT, OUTLIERS, SEASON, STEPS, Departure, Policy
from engine.contract.recipe import Recipe
from engine.contract.settings import Setting, as_number
from engine.errors import InputError
from engine.exact.state_space import results
from engine.exact.state_space.fit import SeriesFit
from engine.exact.state_space.series import Assumptions, IncidentKind, PriorMoments, Series
from engine.figures.marks import Values
from engine.tables.row_caches import row_cache
from engine.wording.chances import quoted
from engine.wording.nouns import listed
from engine.wording.numbers import plain

PARTS = (SEASON, STEPS, OUTLIERS, AUTOCORRELATION)  # of the model, which can each be switched off
_IGNORED_REACH = 0.05  # of the series, on either side
_FEW_EVENTS = 3
_MANY_CYCLES = 12
_INCIDENTS: dict[IncidentKind, Departure] = {"step": STEPS, "turn": STEPS, "outlier": OUTLIERS}


@dataclass(frozen=True)
class _Period(Setting):
    def read(self, recipe: Recipe) -> tuple[float, ...] | None:
        """None leaves it to the calendar and the data."""
        value = recipe.options.get(self.key, "auto")
        word = value.strip().lower() if isinstance(value, str) else ""
        if word in ("auto", "none") or value is False:
            return None if word == "auto" else ()
        listed = value if isinstance(value, list | tuple) else [value]
        periods = tuple(sorted({as_number(each, self._name, self.field) for each in listed}))
        if periods and (periods[0] < 2 or len(periods) > 3):
            message = f'{self._name} is "auto", "none", or up to three numbers of rows, each 2 or more. Enter one.'
            raise InputError(message, field=self.field)
        return periods


PERIOD = _Period(
    "season",
    "Rows in a season",
    empty="automatic",
    tip="Left empty, daily, weekly and yearly patterns are looked for. Enter a number of rows for another, or none.",
)
SETTINGS = (PERIOD, EVENTS, IGNORE)


class Stated(NamedTuple):
    """What a recipe says of the model. It can key a cache."""

    periods: tuple[float, ...] | None = None
    events: tuple[CalendarEvent, ...] = ()
    ignored: tuple[float, ...] = ()  # times at which nothing is to be found
    start: PriorMoments | None = None
    speed: PriorMoments | None = None
    without: frozenset[Departure] = frozenset()

    @classmethod
    def of(cls, recipe: Recipe, series: TimeSeries) -> "Stated":
        calendar, periods, policy = series.calendar, PERIOD.read(recipe), Policy.of(recipe)
        span = np.ptp(series.positions) + 1
        if periods and 1.5 * periods[-1] > span:
            message = f"A season of {plain(periods[-1])} rows needs at least {math.ceil(1.5 * periods[-1]):,} rows"
            raise InputError(f"{message}, and there are {span:,.0f}. Shorten it, or clear it.", field=PERIOD.field)
        texts = chain(*ignored_entries(recipe).values())
        ignored = [read_time(text, calendar, "A change to ignore", IGNORE.field) for text in texts]

        def is_off(part: Departure) -> bool:
            wish = policy.wish(part)
            return policy.textbook and not (part is SEASON and periods) if wish is None else not wish

        return cls(periods, EVENTS.on(recipe, calendar), tuple(ignored), without=frozenset(filter(is_off, PARTS)))


def ignored_entries(recipe: Recipe) -> dict[str, list[str]]:
    """Each entry with its times. Those that belong together, as the ends of a dip do, have "and" between them."""
    return {entry: entry.split(" and ") for entry in IGNORE.read(recipe) or ()}


@dataclass(frozen=True, eq=False)
class FittedSeries:
    """A series with its fit. `used` marks the points that were not left out."""

    series: TimeSeries
    stated: Stated
    controls: Values | None = None  # points by columns of other series

    @cached_property
    def used(self) -> NDArray[np.bool_]:
        return ~self._covered([each for each in self.stated.events if each.effect == "left_out"], self.series.times)

    def _covered(self, events: Sequence[CalendarEvent], times: Values) -> NDArray[np.bool_]:
        covered = np.zeros(len(times), bool)
        for event in events:
            covered |= event.covers(self.series.calendar, times)
        return covered

    @cached_property
    def events(self) -> dict[str, list[CalendarEvent]]:
        """By name: those whose effect can be learned, since there are rows both in them and outside."""
        named: dict[str, list[CalendarEvent]] = {}
        for event in self.stated.events:
            if event.effect in ("passing", "yearly"):
                named.setdefault(event.name, []).append(event)
        times = self.series.times[self.used]
        return {name: each for name, each in named.items() if 0 < self._covered(each, times).sum() < len(times)}

    @cached_property
    def known_steps(self) -> dict[int, str]:
        """The first point after each lasting event, and its name. One with no points before or after has no size."""
        series, points = self.series, np.flatnonzero(self.used)
        steps = {}
        for event in (each for each in self.stated.events if each.effect == "lasting"):
            after = (series.times[points] >= event.start) | event.covers(series.calendar, series.times[points])
            if after.any() and not after[0]:
                steps[int(points[after.argmax()])] = event.name
        return steps

    @property
    def idle_events(self) -> list[str]:
        """The names of those whose effect the rows cannot show."""
        active = {*self.events, *self.known_steps.values()}
        named = (each.name for each in self.stated.events if each.effect != "left_out")
        return [name for name in dict.fromkeys(named) if name not in active]

    def event_columns(self, times: Values) -> Values | None:
        columns = [self._covered(each, times) for each in self.events.values()]
        return np.column_stack(columns).astype(float) if columns else None

    @cached_property
    def _periods(self) -> tuple[float, ...] | None:
        if SEASON in self.stated.without:
            return ()
        if self.stated.periods is not None:
            return self.stated.periods
        return tuple(each.period for each in self.series.seasons) if self.series.calendar.length else None

    @property
    def unignored(self) -> "FittedSeries":
        return fitted(self.series, self.stated._replace(ignored=()))

    @property
    def _forbidden(self) -> tuple[int, ...]:
        """An ignored step or turn would be found again a few rows off, so its neighbours are ruled out too."""
        times = self.series.times
        rows = set(
            np.searchsorted(times, [each for each in self.stated.ignored if times[0] <= each <= times[-1]]).tolist()
        )
        if not rows:
            return ()
        outliers = {each.row for each in self.unignored.model.incidents if each.kind == "outlier"}
        reach = max(round(_IGNORED_REACH * len(times)), 2)
        near = (range(max(row - reach, 0), min(row + reach + 1, len(times))) for row in rows - outliers)
        return tuple(sorted(rows.union(*near)))

    @cached_property
    def model(self) -> SeriesFit:
        series, stated = self.series, self.stated
        values = series.levels if series.kind == "measurement" else series.values
        assumed = Assumptions(
            periods=self._periods,
            events=self.event_columns(series.times),
            controls=self.controls,
            trend=DRIFT not in stated.without,
            wandering=DRIFT not in stated.without,
            start=stated.start,
            speed=stated.speed,
            correlated=AUTOCORRELATION not in stated.without,
            incidents=tuple(kind for kind, part in _INCIDENTS.items() if part not in stated.without),
            steps=tuple(sorted(self.known_steps)),
            forbidden=self._forbidden,
        )
        return SeriesFit(
            Series(np.where(self.used, values, np.nan), series.positions, series.sizes, series.kind), assumed
        )

    @cached_property
    def seasons(self) -> list[tuple[Season, results.SeasonEstimate]]:
        """Those that the model found, each with its place in the calendar."""
        cycles = self.series.calendar.seasons(math.inf)
        return [
            (
                next((each for each in cycles if abs(each.period / found.period - 1) < 0.005), Season(found.period)),
                found,
            )
            for found in self.model.seasons
        ]

    @cached_property
    def level(self) -> Values:
        """At each point. The last is the median of its draws, which may lie in two lumps after an unusual point."""
        return np.append(self.model.level.middle[:-1], np.median(self.model.now))

    @cached_property
    def adjusted(self) -> Values:
        """Each point without the seasons and events."""
        return self.without_pattern(self.series.levels, self.model.level.middle, self.model.expected)

    def foreseen(self, interval: float) -> tuple[Values, Values]:
        """The range that was expected of each point, from those before it. For a few events it is the Poisson one."""
        series = self.series
        low, high = self.model.one_step.interval(interval)
        if series.kind == "measurement":
            return low, high
        means = self.model.expected * series.sizes
        few = means < _FEW_EVENTS
        for ends, share in ((low, 0.5 - interval / 2), (high, 0.5 + interval / 2)):
            counts = np.arange(4 * _FEW_EVENTS)[:, None]
            ends[few] = (pdtr(counts, means[few].clip(0)) < share).sum(axis=0) / series.sizes[few]
        return low.clip(0), high.clip(0, 1 if series.kind == "rate" else None)

    @cached_property
    def yearly(self) -> results.SeasonEstimate | None:
        return next((found for season, found in self.seasons if season.cycle == "year"), None)

    def in_season(self, levels: Values, positions: Values) -> Values:
        """With the time of year put back, but not the weekday."""
        if self.yearly is None:
            return levels
        cycle = np.arange(round(self.yearly.period), dtype=float)
        now = self.model.level.mean[-1]
        then, usual = (self.model.scale.back(now + self.yearly.effect(each)) for each in (positions, cycle))
        return self.without_pattern(levels, then, usual.mean())

    def blurs(self, points: int) -> bool:
        """Whether a plot of so many points has too many cycles of a season to make them out."""
        return any(points >= _MANY_CYCLES * season.period for season, _ in self.seasons)

    def without_pattern(self, values: Values, level: Values, expected: Values) -> Values:
        if self.model.scale.name == "plain":
            return values - expected + level
        return values * level / np.maximum(expected, 1e-300)

    @property
    def description(self) -> str:
        """For a methods paragraph."""
        scale = {"plain": "", "logit": " of the log odds"}.get(
            self.model.scale.name, f" on the {self.model.scale.name} scale"
        )
        events = f" with effects for {listed([quoted(name) for name in self.events])}" if self.events else ""
        left_out = "" if self.used.all() else f", leaving out {self.series.calendar.stretch((~self.used).sum())}"
        return f"State-space model{scale}{events}, averaged over its structures and variances{left_out}"

    @property
    def in_full(self) -> "FittedSeries":
        """With no part switched off, which shows what the data hold."""
        return fitted(self.series, self.stated._replace(without=frozenset()))


@row_cache(maxsize=4)
def fitted(series: TimeSeries, stated: Stated) -> FittedSeries:
    """The model is fitted when it is first asked for."""
    return FittedSeries(series, stated)
