"""Reads a posterior on one working scale back in the data's units."""

import math
from functools import cached_property

import numpy as np

from engine.exact.state_space import forecast
from engine.exact.state_space.choices import Weighed
from engine.exact.state_space.incidents import incidents
from engine.exact.state_space.lattice import harmonics
from engine.exact.state_space.posterior import StatePosterior
from engine.exact.state_space.results import ForecastDraws, Incident, SeasonEstimate
from engine.exact.state_space.scales import LOG, PLAIN
from engine.exact.state_space.search import OUTLIER
from engine.figures.marks import Values

_WILDEST_TO_COME = 6.0  # sds: a past row further out than this was more likely a slip than a thing that recurs


class LevelReader:
    """A level is a mean: over the noise, and over the seasons."""

    def __init__(self, weighed: Weighed, draws: int) -> None:
        self.posterior = StatePosterior(weighed, draws)
        self._weighed, self._model, self._lattice = weighed, weighed.model, weighed.model.lattice
        self.scale = self._model.scale

    @cached_property
    def level(self) -> Values:
        """For each slot, on the working scale."""
        return self.posterior.level + self._level_lift

    @cached_property
    def expected(self) -> Values:
        return self._back(self.posterior.fitted + self._noise_lift)

    @cached_property
    def now(self) -> Values:
        posterior = self.posterior
        fixed = posterior.ending.coefficients @ (posterior.columns[-1] * posterior.in_level)
        return self._back(self._model.start.middle + fixed + posterior.ending.level + self._level_lift)

    @cached_property
    def growth(self) -> Values:
        posterior = self.posterior
        slope = posterior.steady_slopes + posterior.ending.slope * posterior.structures.damping
        return slope * self.scale.slope(self.now)

    @cached_property
    def incidents(self) -> list[Incident]:
        """Of the best account, however weak."""
        return incidents(self.posterior, self.level, self.posterior.fitted + self._noise_lift)

    def forecast(self, times: Values, sizes: Values, events: Values | None, controls: Values | None) -> ForecastDraws:
        rng = np.random.default_rng(1)
        regressors = self._model.regressors.ahead(len(times), events, controls)
        paths = forecast.paths(self.posterior, times, regressors, self.incidents, rng)
        expected = self._back(paths.fitted + self._noise_lift)
        most = _WILDEST_TO_COME * self._model.sd
        outliers = np.array([each.size for each in self.incidents if each.kind == "outlier"]).clip(-most, most)
        observed = forecast.observed(self.posterior, paths, expected, sizes, outliers, rng)
        return ForecastDraws(self._back(paths.level + self._level_lift), expected, observed)

    def _back(self, working: Values) -> Values:
        levels = self.scale.back(working)
        if self._lattice.kind != "counts" or self._lattice.is_sparse:
            return levels
        if self.scale == LOG and not self._lattice.totals[self._lattice.seen].all():
            half = 0.5 / np.median(self._lattice.sizes[self._lattice.seen])  # what a run of zeros was taken for
            levels = levels - half * (half / levels.clip(half)) ** 1.5
        return levels.clip(0)

    @cached_property
    def seasons(self) -> list[SeasonEstimate]:
        model, posterior = self._model, self.posterior
        seasons = []
        for season, columns in zip(model.seasons, model.season_columns, strict=True):
            coefficients = posterior.coefficients[columns] * season.sds * season.own
            if season.period == model.slots.cycle:
                last = slice(-model.cycle, None)
                waves = harmonics(self._lattice.times[last], season.period, len(coefficients))
                coefficients = coefficients + np.linalg.lstsq(waves, posterior.drifted_season[last])[0]
            seasons.append(SeasonEstimate(season.period, season.log_odds, coefficients))
        return seasons

    @cached_property
    def _noise_lift(self) -> float:
        """What turns the middle of a row on the working scale into its mean (Duan's smearing)."""
        ordinary = self._model.seen.copy()
        ordinary[[each.slot for each in self._weighed.found if each.kind == OUTLIER]] = False
        sizes = self._lattice.sizes[ordinary]
        return self._lift(self.posterior.fitted[ordinary], sizes, self._lattice.totals[ordinary].sum())

    @cached_property
    def _level_lift(self) -> float:
        """Likewise, and so that the level is the mean over a season."""
        middle = np.median(self.posterior.level, keepdims=True)
        lift = self._noise_lift
        for season in self.seasons:
            phases = np.linspace(0, season.period, round(season.period), endpoint=False)
            lift += self._lift(middle, np.ones(1), self.scale.back(middle + season.effect(phases)).mean())
        return lift

    def _lift(self, working: Values, sizes: Values, total: float) -> float:
        """What must be added on the working scale for the levels to add up to a total."""
        if self.scale == PLAIN or total <= 0 or (self._lattice.kind == "rate" and total >= sizes.sum()):
            return 0.0
        lift = 0.0
        for _ in range(4):
            levels = self.scale.back(working + lift)
            reached = float(sizes @ levels)
            lift += math.log(total / reached) * reached / float(sizes @ self.scale.slope(levels))
        return float(np.clip(lift, -3, 3))
