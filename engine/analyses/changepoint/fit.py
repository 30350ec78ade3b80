"""Any number of changes, by the model of a series, with the levels on each side of the strongest step."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.analyses.changepoint.inputs import SIDES, prior_inputs
from engine.bases.series.fitting import FittedSeries, Stated, fitted
from engine.bases.series.reading import read_points
from engine.beliefs.belief import Belief
from engine.beliefs.families import Distribution
from engine.beliefs.grid import Grid, NoAreaError
from engine.beliefs.sampled import Sampled
from engine.contract.recipe import Recipe
from engine.errors import InputError
from engine.exact.state_space.results import StrongestStep
from engine.figures.marks import Values
from engine.inputs.scaled import own_priors

_FEWEST_POINTS = 4  # two on each side of a step


@dataclass(frozen=True, eq=False)
class ChangesProblem:
    fitted: FittedSeries
    priors: Mapping[str, Distribution]  # those that the user stated, by side

    @classmethod
    def of(cls, recipe: Recipe) -> "ChangesProblem":
        stated = [each for each in prior_inputs(recipe) if each.key in own_priors(recipe)]
        priors = {each.key: each.read(recipe) for each in stated}
        series = read_points(recipe, _FEWEST_POINTS, "a change")
        return cls(fitted(series, Stated.of(recipe, series)), priors)

    @property
    def step(self) -> StrongestStep:
        return self.fitted.model.strongest_step

    @cached_property
    def levels(self) -> dict[str, Sampled]:
        """By side. Draw i of each belongs together."""
        support = self.fitted.series.support
        levels = {}
        for side, draws in zip(SIDES, (self.step.before, self.step.after), strict=True):
            if side in self.priors and np.ptp(draws) > 0:
                draws = self._updated(side, draws).quantile((draws.argsort().argsort() + 0.5) / len(draws))
            levels[side] = Sampled(draws.clip(*support), support=support)
        return levels

    def _updated(self, side: str, draws: Values) -> Belief:
        """The stated prior times what the rows say, which is close to normal on the working scale."""
        prior, scale = self.priors[side], self.fitted.model.scale
        working = scale.forward(draws)
        mean, sd = working.mean(), working.std()

        def log_density(levels: Values) -> Values:
            distances = np.nan_to_num((scale.forward(levels) - mean) / sd, nan=np.inf, posinf=np.inf, neginf=-np.inf)
            return prior.log_density(levels) - distances**2 / 2

        hints = np.quantile(draws, [0.01, 0.5, 0.99])
        try:
            return Grid(log_density, prior.support, np.append(hints, prior.landmarks), tolerance=1e-6)
        except NoAreaError:
            message = f"The prior on the level {side} rules out every level that the rows allow. Widen it."
            raise InputError(message, field=f"priors.{side}") from None
