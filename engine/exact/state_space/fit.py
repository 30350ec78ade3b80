"""Fits a series, and answers questions about it without refitting."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from engine.beliefs.odds import LOG_ODDS_TO_CLAIM
from engine.exact.state_space import forecast, incidents
from engine.exact.state_space.choices import Choice
from engine.exact.state_space.claims import claimed
from engine.exact.state_space.lattice import Indices, Lattice
from engine.exact.state_space.posterior import DRAWS, whole_draws
from engine.exact.state_space.reading import LevelReader
from engine.exact.state_space.results import (
    ForecastDraws,
    Incident,
    Predictions,
    RowBeliefs,
    SeasonEstimate,
    StrongestStep,
)
from engine.exact.state_space.scales import PLAIN
from engine.exact.state_space.search import OUTLIER, TURN
from engine.exact.state_space.seasons import drifting_cycle, likely_periods
from engine.exact.state_space.series import Assumptions, Series
from engine.exact.state_space.strongest import strongest_step
from engine.exact.state_space.weighing import Weighing, weigh
from engine.figures.marks import Values


class SeriesFit:
    """The average over the accounts of a series. Each answer is worked out when it is first asked for.

    The past is described on the best scale. Draws of the present and the future come from a close rival too.
    """

    def __init__(
        self, series: Series, assumed: Assumptions, draws: int = DRAWS, weighing: Weighing | None = None
    ) -> None:
        self.series, self.assumed = series, assumed
        if weighing is None:
            periods = likely_periods(series) if assumed.periods is None else assumed.periods
            weighing = weigh(Lattice.of(series, drifting_cycle(periods)), assumed, periods)
        self._weighing, self._weighed = weighing, weighing.best
        self._model, self._lattice = weighing.best.model, weighing.best.model.lattice
        self._rival_draws = whole_draws(draws * weighing.rival_share)
        self._best = LevelReader(weighing.best, whole_draws(draws) - self._rival_draws)
        self._posterior = self._best.posterior
        self.scale = self._model.scale

    def with_draws(self, draws: int) -> "SeriesFit":
        return SeriesFit(self.series, self.assumed, draws, self._weighing)

    def before(self, row: int, draws: int = DRAWS) -> "SeriesFit":
        """A quick fit of the rows before one. It keeps this fit's scale and seasons, and weighs again."""
        lattice = self._lattice.before(row)
        first, series = slice(len(lattice.slots)), self.series
        shorter = Series(series.values[first], series.times[first], series.sizes[first], series.kind)
        return SeriesFit(shorter, self.assumed, draws, self._weighing.before(lattice))

    @cached_property
    def level(self) -> RowBeliefs:
        """For each row, without season, events or noise."""
        slots = self._lattice.slots
        return RowBeliefs(self._best.level[slots], self._posterior.level_sd[slots], self.scale)

    @cached_property
    def expected(self) -> Values:
        """For each row and a size of 1, with season, events and controls."""
        return self._best.expected[self._lattice.slots]

    @cached_property
    def now(self) -> Values:
        """Draws of the level at the last row."""
        return self._mixed([reading.now for reading in self._readings])

    @cached_property
    def growth(self) -> Values:
        """Draws of the level's change in one unit of time, at the last row."""
        return self._mixed([reading.growth for reading in self._readings])

    @cached_property
    def incidents(self) -> list[Incident]:
        """Those to claim, in time order."""
        return claimed(self._best.incidents, self._posterior, self._best.level)

    @cached_property
    def hinted_turn(self) -> Incident | None:
        """The strongest that the best account has but that is too weak to claim."""
        turns = [each for each in self._best.incidents if each.kind == "turn" and each not in self.incidents]
        return max(turns, key=lambda each: each.log_odds, default=None)

    @cached_property
    def strongest_step(self) -> StrongestStep:
        return strongest_step(self._best, self.incidents)

    @cached_property
    def seasons(self) -> list[SeasonEstimate]:
        """Those to claim."""
        return [season for season in self._best.seasons if season.log_odds > LOG_ODDS_TO_CLAIM]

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
        chosen = self._weighed.chosen
        return self._wanders_or(lambda choice: 0 in choice or any(each.kind != OUTLIER for each in chosen(choice)))

    @cached_property
    def bending_log_odds(self) -> float:
        """Of wandering or a turn, against a slope that stays the same."""
        return self._wanders_or(lambda choice: any(each.kind == TURN for each in self._weighed.chosen(choice)))

    def _wanders_or(self, holds: Callable[[Choice], bool]) -> float:
        accounts = self._weighed.accounts
        wanders = [structure.wanders for structure in self._weighed.regressions.grid.structures]
        either = np.logical_or.outer([holds(choice) for choice in accounts], wanders)
        return incidents.log_odds(np.array(list(accounts.values())), either)

    @cached_property
    def coefficients(self) -> RowBeliefs:
        """Of the events and then the controls, on the working scale; read `mean` and `sd`."""
        model = self._model
        draws = self._posterior.ending.coefficients[:, model.regressor_columns]
        draws = draws * model.spread / model.sd / model.regressors.units
        return RowBeliefs(draws.mean(axis=0), draws.std(axis=0), PLAIN)

    @cached_property
    def noise_sd(self) -> float:
        """On the working scale, for a typical row."""
        members = self._posterior.members
        return (
            float(self._posterior.average([each.variances.mean() * each.filter.structure.noise for each in members]))
            ** 0.5
        )

    @property
    def overdispersed(self) -> bool:
        """Whether counts or rates are clearly noisier than chance alone would make them."""
        ratio = self.noise_sd**2 / self._model.working.least_noise
        return self.series.kind != "measurement" and ratio > 1 + 3 * (2 / self._model.freedom) ** 0.5

    @cached_property
    def speeds(self) -> Values:
        """Draws of the sd of the level's move in one unit of time, in the data's units. Many may be 0."""
        structures = self._posterior.structures
        shares = structures.level + structures.slope / (1 - structures.damping**2)
        return np.sqrt(shares) * self._posterior.latest_sds * self.scale.slope(np.array(np.median(self._best.now)))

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
    ) -> ForecastDraws:
        """At rising times after the last row's. Sizes are 1 unless given. A fit with controls needs theirs."""
        sizes = np.ones(len(times)) if sizes is None else sizes
        each = [reading.forecast(times, sizes, events, controls) for reading in self._readings]
        return ForecastDraws(*(self._mixed(list(field)) for field in zip(*each, strict=True)))

    @cached_property
    def _readings(self) -> list[LevelReader]:
        rivals = [LevelReader(self._weighing.rival_weighed, self._rival_draws)] if self._rival_draws else []
        return [self._best, *rivals]

    def _mixed(self, draws: list[Values]) -> Values:
        """Each scale's draws spread evenly among the other's, so that the first few are a fair sample."""
        if len(draws) == 1:
            return draws[0]
        return np.concatenate([each.T for each in draws], axis=-1).take(self._order, axis=-1).T

    @cached_property
    def _order(self) -> Indices:
        counts = [reading.posterior.draws for reading in self._readings]
        return np.argsort(np.concatenate([np.arange(count) // 2 / count for count in counts]), kind="stable")

    def _structure_log_odds(self, holds: list[bool]) -> float:
        return incidents.log_odds(self._weighed.structure_totals, holds)
