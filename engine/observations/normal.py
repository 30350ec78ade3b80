"""Measurements that scatter normally about a mean, with a spread that may be known or not."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass
from functools import lru_cache, partial

import numpy as np

from engine.beliefs.belief import Belief
from engine.beliefs.distribution import Distribution, number_text
from engine.checks import conflict
from engine.contract.cards import Input
from engine.contract.prior_tests import PriorTest, to_default
from engine.contract.recipe import Recipe
from engine.contract.roles import Roles
from engine.errors import blaming
from engine.exact.likelihoods import NormalLikelihood, NormalStatistics
from engine.exact.measurement import (
    MeanLikelihood,
    MeasurementUpdate,
    NormalInverseGamma,
    update_conjugate,
    update_separate,
)
from engine.exact.update import Update
from engine.figures.marks import Values
from engine.inputs.entries import Layout, Role
from engine.inputs.fields import Word
from engine.inputs.grid import GridColumn
from engine.inputs.priors import LEVEL, PriorInput
from engine.inputs.spread import JOINT, SD_PRIOR, Spread, SpreadInput
from engine.observations.kind import Naming, Observations, ParameterProblem, Phrases
from engine.observations.observed import Observed
from engine.wording.nouns import Noun, capitalised
from engine.wording.numbers import PLAIN, plain

SPREAD_INPUT = SpreadInput()
_MEASUREMENT = Noun("measurement", "measurements")


@dataclass(frozen=True)
class UpdateWithSpread(Update):
    """The update of the mean, with that of an unknown sd."""

    both: MeasurementUpdate


def data_and_spread(observed: Observed) -> tuple[NormalStatistics, Spread]:
    likelihood = observed.likelihood
    assert isinstance(likelihood, NormalLikelihood | MeanLikelihood)
    return likelihood.data, likelihood.sd if isinstance(likelihood, NormalLikelihood) else likelihood.spread


def update_both(prior: Belief, spread: Spread, data: NormalStatistics) -> MeasurementUpdate:
    if isinstance(spread, NormalInverseGamma):
        return update_conjugate(spread, data)
    assert isinstance(spread, Distribution)
    return update_separate(prior, spread, data)


class Normal(Observations):
    unknown = "mean"
    priors = ("mean", "sd", JOINT)
    scale = LEVEL
    words = (Word("outcome", "What is measured", "value"), Word("unit", "Its unit", "none"))

    def what(self, recipe: Recipe) -> str:
        """What is measured, or else the name of its column."""
        column = recipe.columns.get("value") if recipe.data is not None else None
        return str(recipe.words.get("outcome", "")).strip() or (column if isinstance(column, str) else "") or "value"

    def with_unit(self, recipe: Recipe, label: str) -> str:
        unit = str(recipe.words.get("unit", "")).strip()
        return f"{label} ({unit})" if unit else label

    def heading(self, recipe: Recipe) -> str:
        return capitalised(self.with_unit(recipe, self.what(recipe)))

    def typed(self, recipe: Recipe) -> list[GridColumn]:
        return [GridColumn("value", self.heading(recipe), PLAIN)]

    def own_layouts(self, recipe: Recipe) -> list[Layout]:
        return [Layout("One row for each measurement", [Role("value", self.heading(recipe))])]

    def observe(self, recipe: Recipe) -> Observed:
        spread = SPREAD_INPUT.read(recipe)
        if (roles := Roles.of(recipe)) is None:
            return Observed(partial(_reduce, spread))
        return _read(roles, spread)

    def label(self, recipe: Recipe) -> str:
        return self.with_unit(recipe, f"average {self.what(recipe)}")

    def phrases(self, recipe: Recipe, observed: Observed) -> Phrases:
        unit = str(recipe.words.get("unit", "")).strip()
        estimate = f"The average {self.what(recipe)} is", f" {unit}".rstrip()
        known = isinstance(observed.likelihood, NormalLikelihood)
        model = f"Normal likelihood with {'a known' if known else 'an unknown'} sd"
        return Phrases(self.label(recipe), estimate, _MEASUREMENT.counted(len(observed.values)), model)

    def prior_input(self, recipe: Recipe) -> PriorInput:
        return PriorInput("mean", LEVEL, _MEASUREMENT, f"The {self.label(recipe)}")

    def prior_inputs(self, recipe: Recipe) -> Sequence[Input]:
        way = SPREAD_INPUT.way(recipe)
        if way == "joint":
            return [SPREAD_INPUT]
        return [self.prior_input(recipe), SPREAD_INPUT, *([SD_PRIOR] if way == "prior" else [])]

    def read_prior(self, recipe: Recipe) -> Distribution:
        spread = SPREAD_INPUT.read(recipe)
        return spread.mean_margin if isinstance(spread, NormalInverseGamma) else super().read_prior(recipe)

    def prior_words(self, problem: ParameterProblem, quantity: str) -> str:
        _, spread = data_and_spread(problem.observed)
        if isinstance(spread, NormalInverseGamma):
            return f"{spread.text(4)} on the {quantity} and the variance"
        on_sd = f"an sd of {plain(spread)}" if isinstance(spread, float) else f"{spread.text(4)} on the sd"
        return f"{super().prior_words(problem, quantity)}, and {on_sd}"

    def learn(self, problem: ParameterProblem) -> Update:
        data, spread = data_and_spread(problem.observed)
        if isinstance(spread, float):
            return super().learn(problem)
        with blaming(SD_PRIOR.field):
            both = update_both(problem.prior, spread, data)
        return UpdateWithSpread(both.mean, both.log_evidence, both.method, both)

    def prior_tests(self, problem: ParameterProblem, label: str, stated: Mapping[str, str]) -> list[PriorTest]:
        data, spread = data_and_spread(problem.observed)
        if JOINT in stated:
            surprise = conflict.from_likelihood(problem.prior, problem.observed.likelihood)
            return [PriorTest(label, problem.prior, surprise, to_default(stated[JOINT]))]
        tests = super().prior_tests(problem, label, stated)
        if isinstance(spread, Distribution) and "sd" in stated and data.count > 1:
            surprise = conflict.from_spread(spread, (data.squares / (data.count - 1)) ** 0.5, data.count - 1)
            tests.append(PriorTest(f"{label}, spread", spread, surprise, to_default(stated["sd"])))
        return tests

    def unknown_lines(self, problem: ParameterProblem, name: Naming = str) -> list[str]:
        data, spread = data_and_spread(problem.observed)
        if isinstance(spread, NormalInverseGamma):
            mean, count, shape, scale = (number_text(value, None) for value in astuple(spread))
            return [
                f"{name('mean')} ~ Normal({mean}, {name('sd')} / sqrt({count}))",
                f"{name('sd')} = sqrt({name('variance')})",
                f"{name('variance')} ~ InverseGamma({shape}, {scale})",
            ]
        lines = super().unknown_lines(problem, name)
        if isinstance(spread, float):
            return lines if data.empty else [*lines, f"{name('sd')} = {number_text(spread, None)}"]
        if data.empty and not spread.proper:
            return lines
        return [*lines, f"{name('sd')} ~ {spread.text()}"]

    def observed_lines(self, problem: ParameterProblem, name: Naming = str) -> list[str]:
        return [f"value ~ Normal({name('mean')}, {name('sd')})"]

    def model_columns(self, observed: Observed) -> Mapping[str, Values]:
        return {"value": observed.values}


NORMAL = Normal()


def _reduce(spread: Spread, values: Values, _: Values) -> NormalLikelihood | MeanLikelihood:
    data = NormalStatistics.of(values)
    return NormalLikelihood(data, spread) if isinstance(spread, float) else MeanLikelihood(data, spread)


@lru_cache(maxsize=4)
def _read(roles: Roles, spread: Spread) -> Observed:
    values = roles.numbers("value")
    rows = roles.rows(values)
    return Observed(partial(_reduce, spread), roles, rows, values[rows.used], np.broadcast_to(1.0, rows.used.shape))
