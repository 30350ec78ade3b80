"""The numbers of tracking: the checked problem, and joint draws of what comes next."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from engine.analyses.tracking.inputs import prior_inputs
from engine.bases.series.fitting import FittedSeries, Stated, fitted
from engine.bases.series.reading import TimeSeries, read_points
from engine.beliefs.distribution import Distribution
from engine.contract.recipe import Recipe
from engine.errors import InputError
from engine.exact.state_space.results import ForecastDraws
from engine.exact.state_space.series import PriorMoments
from engine.figures.marks import Values

FEWEST = 5  # points
_RECENT = 28  # points whose sizes the coming ones are taken to have
_SHORTEST_DRAWN = 8
_SKETCHED = 16  # points


class TrackingProblem(NamedTuple):
    fitted: FittedSeries
    priors: Mapping[str, Distribution]  # those that were stated


def _guess(prior: Distribution | None) -> PriorMoments | None:
    """From quantiles, which a prior with long tails has too."""
    if prior is None:
        return None
    low, middle, high = prior.quantile(ndtr(np.array([-1.0, 0.0, 1.0]))).tolist()
    return PriorMoments(middle, (high - low) / 2)


def read_problem(recipe: Recipe) -> TrackingProblem:
    series = read_points(recipe, FEWEST, "a forecast")
    read = {each.key: each.read(recipe) for each in prior_inputs(recipe) if each.key in recipe.priors}
    priors = {key: prior for key, prior in read.items() if prior.proper}
    stated = Stated.of(recipe, series)._replace(start=_guess(priors.get("start")), speed=_guess(priors.get("speed")))
    problem = TrackingProblem(fitted(series, stated), priors)
    levels = series.levels[problem.fitted.used]
    if len(levels) < FEWEST:
        message = f"Only {len(levels)} rows are not left out, and a forecast needs {FEWEST}. Leave out fewer."
        raise InputError(message, field="options.events")
    if not np.ptp(levels):
        role = "successes" if series.kind == "rate" and "successes" in recipe.columns else "value"
        value = f"{levels[0]:.0%}" if series.kind == "rate" else f"{levels[0]:,.10g}"
        message = f"The series is {value} throughout, so there is nothing to track. Choose a column that varies."
        raise InputError(message, field=f"columns.{role}")
    return problem


def usual_size(series: TimeSeries) -> float:
    """The trials or the exposure that a coming point is taken to have."""
    recent = series.sizes[-_RECENT:]
    if series.kind == "rate":
        return float(max(round(recent.mean()), 1))
    return 1.0 if series.added else float(np.median(recent))


@dataclass(frozen=True, eq=False)
class ForecastPaths:
    """Joint draws of the coming points, as draws by times."""

    times: Values
    forecast: ForecastDraws
    sizes: Values
    series: TimeSeries
    _fans: dict[tuple[str, float], Values] = field(default_factory=dict)

    @cached_property
    def seen(self) -> Values:
        """As the points will be seen, on the scale of the level."""
        return self.forecast.observed if self.series.kind == "measurement" else self.forecast.observed / self.sizes

    @cached_property
    def amounts(self) -> Values:
        """What each point brings to a total: events, successes or a measurement."""
        scaled = self.series.kind == "measurement" and self.series.added
        return self.forecast.observed * self.sizes if scaled else self.forecast.observed

    @cached_property
    def totals(self) -> Values:
        """Running ones."""
        return np.cumsum(self.amounts, axis=1)

    def fan(self, of: str, interval: float) -> Values:
        """The low ends, the medians and the high ends of "level", "expected", "seen" or "totals"."""
        if (of, interval) not in self._fans:
            draws = getattr(self if of in ("seen", "totals") else self.forecast, of)
            ordered = np.sort(draws.T, axis=1)
            ranks = np.array([0.5 - interval / 2, 0.5, 0.5 + interval / 2]) * (len(draws) - 1)
            self._fans[of, interval] = ordered[:, ranks.round().astype(int)].T
        return self._fans[of, interval]


def draw_paths(fitted: FittedSeries, positions: Values, sizes: Values) -> ForecastPaths:
    times = fitted.series.calendar.times(positions)
    forecast = fitted.model.forecast(positions, sizes, fitted.event_columns(times))
    if np.isfinite(floor := fitted.series.floor):
        forecast = ForecastDraws(*(draws.clip(floor) for draws in forecast))
    return ForecastPaths(times, forecast, sizes, fitted.series)


@dataclass(frozen=True, eq=False)
class Tracked:
    """A fit that keeps its draws, so that moving a date or a target draws none afresh."""

    fitted: FittedSeries
    _paths: dict[range, ForecastPaths] = field(default_factory=dict)

    @cached_property
    def size(self) -> float:
        return usual_size(self.fitted.series)

    def _at(self, steps: range) -> ForecastPaths:
        if steps not in self._paths:
            series = self.fitted.series
            positions = series.positions[-1] + np.array(steps)
            self._paths[steps] = draw_paths(self.fitted, positions, self.size * series.lengths(positions))
        return self._paths[steps]

    def paths(self, count: int) -> ForecastPaths:
        """For at least so many points. The same count always gives the same draws."""
        length = _SHORTEST_DRAWN
        while length < count:
            length *= 2
        return self._at(range(1, length + 1))

    def sketch(self, count: int) -> ForecastPaths:
        """For a few points up to that one, which is enough for a fan with no pattern in it. They share a weekday."""
        every = max(count // _SKETCHED, 1)
        cycle = min((season.rows for season, _ in self.fitted.seasons), default=1)
        every = -(-every // cycle) * cycle if 3 * cycle <= count else every
        return self._at(range((count - 1) % every + 1, count + 1, every))

    @cached_property
    def start(self) -> Values:
        """Draws of the level at the first point."""
        model = self.fitted.model
        scores = np.random.default_rng(0).standard_normal(len(model.now))
        return model.scale.back(model.level.mean[0] + model.level.sd[0] * scores)
