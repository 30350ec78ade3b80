"""Fits a series, and answers questions about it without refitting."""

from functools import cached_property

import numpy as np

from engine.exact.state_space import forecast, incidents
from engine.exact.state_space.lattice import Lattice
from engine.exact.state_space.model import TREND
from engine.exact.state_space.posterior import DRAWS, Posterior
from engine.exact.state_space.results import Band, Forecast, Incident, Predictions, Season, harmonics
from engine.exact.state_space.scales import PLAIN
from engine.exact.state_space.search import OUTLIER, TURN, incident_columns
from engine.exact.state_space.seasons import drifting_cycle, likely_periods
from engine.exact.state_space.series import Assumptions, Series
from engine.exact.state_space.weighing import Weighed, weigh, weigh_before
from engine.figures.marks import Values

__all__ = ["DRAWS", "SeriesFit"]

_SEASON_LOG_ODDS = np.log(10)  # for a claim
_WILDEST_TO_COME = 6.0  # sds: a past row further out than this was more likely a slip than a thing that recurs


class SeriesFit:
    """The average over the accounts of a series. Each answer is worked out when it is first asked for."""

    def __init__(
        self, series: Series, assumed: Assumptions, draws: int = DRAWS, weighed: Weighed | None = None
    ) -> None:
        self.series, self.assumed = series, assumed
        if weighed is None:
            periods = likely_periods(series) if assumed.periods is None else assumed.periods
            weighed = weigh(Lattice.of(series, drifting_cycle(periods)), assumed, periods)
        self._weighed, self._model, self._lattice = weighed, weighed.model, weighed.model.lattice
        self._posterior = Posterior(weighed, draws)
        self.scale = self._model.scale

    def with_draws(self, draws: int) -> "SeriesFit":
        return SeriesFit(self.series, self.assumed, draws, self._weighed)

    def before(self, row: int, draws: int = DRAWS) -> "SeriesFit":
        """A quick fit of the rows before one. It keeps this fit's scale and seasons, and weighs again."""
        lattice = self._lattice.before(row)
        first, series = slice(len(lattice.slots)), self.series
        shorter = Series(series.values[first], series.times[first], series.sizes[first], series.kind)
        return SeriesFit(shorter, self.assumed, draws, weigh_before(self._weighed, lattice))

    @cached_property
    def level(self) -> Band:
        """For each row, without season, events or noise."""
        slots = self._lattice.slots
        return Band(self._posterior.level[slots] + self._level_lift, self._posterior.level_sd[slots], self.scale)

    @cached_property
    def expected(self) -> Values:
        """For each row and a size of 1, with season, events and controls."""
        return self._bounded(self._posterior.fitted[self._lattice.slots] + self._noise_lift)

    @cached_property
    def now(self) -> Values:
        """Draws of the level at the last row."""
        return self._bounded(self._last_level)

    @cached_property
    def growth(self) -> Values:
        """Draws of the level's change in one unit of time, at the last row."""
        posterior, model = self._posterior, self._model
        last = len(model.seen) - 1
        changes = np.zeros(len(posterior.in_level))
        changes[TREND] = model.columns[-1, TREND] / np.ptp(self._lattice.times)
        changes[model.columns.shape[1] :] = np.diff(incident_columns(self._weighed.candidates, last + np.arange(2)).T).T
        ending = posterior.ending
        slope = ending.coefficients @ (changes * posterior.in_level) + ending.slope * posterior.structures.damping
        return slope * self.scale.slope(self.now)

    @cached_property
    def incidents(self) -> list[Incident]:
        """Those to claim, in time order."""
        return [incident for incident in self._incidents if incidents.is_claimed(incident, self._posterior)]

    @cached_property
    def seasons(self) -> list[Season]:
        """Those to claim."""
        return [season for season in self._seasons if season.log_odds > _SEASON_LOG_ODDS]

    @cached_property
    def trend_log_odds(self) -> float:
        """Of a steady rise or fall. A slow bend, or a turn too weak to claim, would say the same and is no rival."""
        weighed = self._weighed
        turns = {self._lattice.slots[each.row] for each in self.incidents if each.kind == "turn"}
        choices = [
            choice
            for choice in weighed.accounts
            if all(each.kind != TURN or each.slot in turns for each in weighed.chosen(choice))
        ]
        straight = [not structure.slope for structure in weighed.regressions.grid.structures]
        table = np.array([weighed.accounts[choice] for choice in choices])[:, straight]
        return incidents.log_odds(table, [0 in choice for choice in choices])

    @property
    def wandering_log_odds(self) -> float:
        """That the level drifts at random."""
        return self._structure_log_odds([structure.wanders for structure in self._weighed.regressions.grid.structures])

    @property
    def correlated_log_odds(self) -> float:
        """That each row's noise resembles the last."""
        return self._structure_log_odds([each.memory > 0 for each in self._weighed.regressions.grid.structures])

    @cached_property
    def moving_log_odds(self) -> float:
        """Of any trend, wandering, step or turn, against a level that stays put."""
        weighed = self._weighed
        moves = [
            0 in choice or any(each.kind != OUTLIER for each in weighed.chosen(choice)) for choice in weighed.accounts
        ]
        wanders = [structure.wanders for structure in weighed.regressions.grid.structures]
        return incidents.log_odds(np.array(list(weighed.accounts.values())), np.logical_or.outer(moves, wanders))

    @cached_property
    def coefficients(self) -> Band:
        """Of the events and then the controls, on the working scale; read `mean` and `sd`."""
        model = self._model
        draws = self._posterior.ending.coefficients[:, model.regressor_columns]
        draws = draws * model.spread / model.sd / model.regressors.units
        return Band(draws.mean(axis=0), draws.std(axis=0), PLAIN)

    @cached_property
    def noise_sd(self) -> float:
        """On the working scale, for a typical row."""
        members = self._posterior.members
        return (
            float(self._posterior.average([each.variances.mean() * each.filter.structure.noise for each in members]))
            ** 0.5
        )

    @cached_property
    def speeds(self) -> Values:
        """Draws of the sd of the level's move in one unit of time, in the data's units. Many may be 0."""
        structures = self._posterior.structures
        shares = structures.level + structures.slope / (1 - structures.damping**2)
        return np.sqrt(shares) * self._posterior.latest_sds * self.scale.slope(np.median(self.now))

    @property
    def speed(self) -> float:
        return float(np.sqrt(np.mean(self.speeds**2)))

    @cached_property
    def one_step(self) -> Predictions:
        means, sds = (each[self._lattice.slots] for each in forecast.one_step(self._weighed))
        errors = (self._model.working.values[self._lattice.slots] - means) / sds
        return Predictions(means, sds, self.scale, np.where(self._lattice.used, errors, np.nan))

    def forecast(
        self, times: Values, sizes: Values | None = None, events: Values | None = None, controls: Values | None = None
    ) -> Forecast:
        """At rising times after the last row's. Sizes are 1 unless given. A fit with controls needs theirs."""
        rng = np.random.default_rng(1)
        regressors = self._model.regressors.ahead(len(times), events, controls)
        paths = forecast.paths(self._posterior, times, regressors, incidents.lasting_jumps(self._incidents), rng)
        expected = self._bounded(paths.fitted + self._noise_lift)
        outliers = np.array([each.size for each in self._incidents if each.kind == "outlier"])
        most = _WILDEST_TO_COME * self._model.sd
        sizes = np.ones(len(times)) if sizes is None else sizes
        observed = forecast.observed(self._posterior, paths, expected, sizes, outliers.clip(-most, most), rng)
        return Forecast(self._bounded(paths.level + self._level_lift), expected, observed)

    def _bounded(self, working: Values) -> Values:
        levels = self.scale.back(working)
        return levels.clip(0) if self.series.kind == "counts" else levels

    def _structure_log_odds(self, holds: list[bool]) -> float:
        return incidents.log_odds(self._weighed.structure_totals, holds)

    @cached_property
    def _last_level(self) -> Values:
        posterior = self._posterior
        fixed = posterior.ending.coefficients @ (posterior.columns[-1] * posterior.in_level)
        return self._model.start.middle + fixed + posterior.ending.level + self._level_lift

    @cached_property
    def _incidents(self) -> list[Incident]:
        posterior = self._posterior
        return incidents.incidents(posterior, posterior.level + self._level_lift, posterior.fitted + self._noise_lift)

    @cached_property
    def _seasons(self) -> list[Season]:
        model, posterior = self._model, self._posterior
        seasons = []
        for season, columns in zip(model.seasons, model.season_columns, strict=True):
            coefficients = posterior.coefficients[columns] * season.sds
            if season.period == model.slots.cycle:
                last = slice(-model.cycle, None)
                waves = harmonics(self._lattice.times[last], season.period, len(coefficients))
                coefficients = coefficients + np.linalg.lstsq(waves, posterior.drifted_season[last])[0]
            seasons.append(Season(season.period, season.log_odds, coefficients))
        return seasons

    @cached_property
    def _noise_lift(self) -> float:
        """What turns the middle of a row on the working scale into its mean (Duan's smearing)."""
        ordinary = self._model.seen.copy()
        ordinary[[each.slot for each in self._weighed.found if each.kind == OUTLIER]] = False
        sizes = self._lattice.sizes[ordinary]
        return self._lift(self._posterior.fitted[ordinary], sizes, self._lattice.totals[ordinary].sum())

    @cached_property
    def _level_lift(self) -> float:
        """Likewise, and so that the level is the mean over a season."""
        middle = np.median(self._posterior.level, keepdims=True)
        lift = self._noise_lift
        for season in self._seasons:
            phases = np.linspace(0, season.period, round(season.period), endpoint=False)
            lift += self._lift(middle, np.ones(1), self.scale.back(middle + season.effect(phases)).mean())
        return lift

    def _lift(self, working: Values, sizes: Values, total: float) -> float:
        """What must be added on the working scale for the levels to add up to a total."""
        if self.scale == PLAIN or total <= 0 or (self.series.kind == "rate" and total >= sizes.sum()):
            return 0.0
        lift = 0.0
        for _ in range(4):
            levels = self.scale.back(working + lift)
            lift += np.log(total / (sizes @ levels)) * (sizes @ levels) / (sizes @ self.scale.slope(levels))
        return float(np.clip(lift, -3, 3))
