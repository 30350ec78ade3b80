"""The rows of an analysis with one unknown, gathered by date into a series."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from engine.bases.series.calendar import DAY, LENGTHS, Calendar, Season, period_starts
from engine.bases.series.reading import TimeSeries
from engine.bases.series.times import Times
from engine.contract.assumptions import Departure, Seen
from engine.decisions.evidence import convincing
from engine.estimators.design_effects import totalling
from engine.estimators.steadiness import steadiness_p_value
from engine.exact.state_space.results import harmonics
from engine.exact.state_space.series import Kind
from engine.figures.marks import Values
from engine.observations.departures.checking import Examinable
from engine.observations.observed import Observed
from engine.observations.periods import FEWEST_PERIODS, Periods
from engine.wording.numbers import Unit

if TYPE_CHECKING:
    from engine.bases.series.fitting import FittedSeries
    from engine.bases.series.incidents import Story

_KINDS: dict[tuple[float, float], Kind] = {(0, 1): "rate", (0, math.inf): "counts"}
_COARSER = ("minute", "hour", "day", "week", "month")
_MOST_POINTS = 1100  # three years of days: older ones say little about now
_FEWEST_EVENTS = 1.0  # in a usual point
_MOST_HARMONICS = 6
_WORTH_A_FIT = 0.02  # a p-value
_LOG_ODDS_FOR_DOUBT = math.log(4)


@dataclass(frozen=True, eq=False)
class DatedRows:
    observed: Observed
    periods: Periods
    series: TimeSeries
    unit: Unit
    _fits: dict[frozenset[Departure], "FittedSeries"] = field(
        default_factory=dict
    )  # kept, so that a drag never fits again

    @classmethod
    def of(cls, kind: Examinable, observed: Observed, periods: Periods) -> "DatedRows | None":
        """None if too few dates hold anything."""
        name = _KINDS.get(kind.scale.support, "measurement")
        totals_of = totalling(periods.codes)
        points = np.array([periods.starts, totals_of(observed.values), totals_of(observed.sizes)])[:, : periods.dated]
        times, values, sizes = _gathered(points[:, points[2] > 0], name)[:, -_MOST_POINTS:]
        if len(times) < FEWEST_PERIODS:
            return None
        unlisted = np.empty(0, np.intp)
        series = TimeSeries(name, Calendar.of(Times(times, True, "")), times, values, sizes, unlisted, unlisted, 0, "")
        return cls(observed, periods, series, kind.scale.unit)

    @cached_property
    def stirs(self) -> bool:
        """Whether there is any hint of movement. Without one, no model is fitted unless the user asks for it."""
        series = self.series
        seasons = [
            harmonics(series.positions, season.period, min(int(season.period) - 1, _MOST_HARMONICS))
            for season in series.seasons
        ]
        return steadiness_p_value(series.levels, series.sizes, series.positions, seasons) < _WORTH_A_FIT

    def fitted(self, without: Iterable[Departure] = ()) -> "FittedSeries":
        from engine.bases.series.fitting import Stated, fitted  # steady rows never need it

        key = frozenset(without)
        return self._fits.setdefault(key, fitted(self.series, Stated(without=key)))

    def story(self, fitted: "FittedSeries", subject: str = "the level") -> "Story":
        from engine.bases.series.incidents import Story
        from engine.bases.series.speech import Speech

        return Story(fitted, Speech(subject, False, "", self.unit, "", relative=self.series.kind == "counts"))

    @cached_property
    def drift(self) -> Seen:
        """Runs of high and low dates may be a level that drifts, and a prediction must allow for either."""
        if not self.stirs:
            return Seen.NO
        model = self.fitted().model
        if convincing(model.moving_log_odds):
            return Seen.YES
        either = np.logaddexp(model.moving_log_odds, model.correlated_log_odds)
        return Seen.UNSURE if either > _LOG_ODDS_FOR_DOUBT else Seen.NO

    @property
    def moves(self) -> bool:
        return self.drift is not Seen.NO

    @property
    def seasons_seen(self) -> list[Season]:
        return [season for season, _ in self.fitted().seasons] if self.stirs else []


def _gathered(points: Values, kind: Kind) -> Values:
    """Times, values and sizes, in periods long enough that they are not too many, nor mostly without an event."""
    for period in _COARSER:
        times, values, sizes = points
        if len(times) <= FEWEST_PERIODS:
            break
        crowded = len(times) > _MOST_POINTS and LENGTHS[period] <= DAY
        events = min(values.mean(), (sizes - values).mean()) if kind == "rate" else values.mean()
        starts = period_starts(times, period)
        firsts = np.flatnonzero(np.diff(starts, prepend=-np.inf))
        if len(firsts) < FEWEST_PERIODS or not (crowded or (kind != "measurement" and events < _FEWEST_EVENTS)):
            break
        points = np.array([starts[firsts], np.add.reduceat(values, firsts), np.add.reduceat(sizes, firsts)])
    return points
