"""Measurements that scatter normally about a mean, with a spread that may be known or not."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from operator import methodcaller

from engine.beliefs.belief import Belief
from engine.beliefs.distribution import Distribution
from engine.checks import conflict
from engine.contract.cards import Input
from engine.contract.prior_tests import PriorTest, to_default
from engine.contract.recipe import Recipe
from engine.contract.roles import Roles
from engine.decisions.more_data import MeasuredSource
from engine.errors import blaming
from engine.exact.default_factor import TTest
from engine.exact.likelihoods import NormalStatistics
from engine.exact.measurement import (
    MeasurementUpdate,
    NormalInverseGamma,
    Spread,
    update_conjugate,
    update_separate,
)
from engine.exact.shapes.likelihood import ShapedLikelihood
from engine.exact.update import Update
from engine.figures.marks import Values
from engine.inputs.column_words import is_plural, spoken_heading, unit_of
from engine.inputs.fields import Word
from engine.inputs.grid import GridColumn
from engine.inputs.observations import Layout
from engine.inputs.priors import LEVEL, PriorInput
from engine.inputs.role import Role
from engine.inputs.spread import JOINT, SD_PRIOR, SpreadInput
from engine.observations.departures.outliers import examine_outliers
from engine.observations.departures.skew import examine_skew
from engine.observations.kind import Naming, Observations, ParameterProblem, Phrases
from engine.observations.measurement_models import written_rows
from engine.observations.observed import Observed
from engine.observations.readings import (
    SUMMARY_ROLES,
    data_and_spread,
    read_censored,
    read_summaries,
    read_values,
    reduce_readings,
    summarises,
)
from engine.tables.row_caches import row_cache
from engine.wording.amounts import with_unit
from engine.wording.nouns import Noun, capitalised
from engine.wording.numbers import PLAIN, WHOLE, plain

SPREAD_INPUT = SpreadInput()
_MEASUREMENT = Noun("measurement", "measurements")
_WILD = Noun("wild value", "wild values")


@dataclass(frozen=True)
class UpdateWithSpread(Update):
    """The update of the mean, with that of an unknown sd."""

    both: MeasurementUpdate


def t_test(observed: Observed, null: float) -> TTest | None:
    """Of the mean against `null`, on the rows as their remedies leave them."""
    data, spread = data_and_spread(observed)
    return TTest.one_sample(data, null, spread if isinstance(spread, float) else None)


def t_test_between(baseline: Observed, other: Observed) -> TTest | None:
    return TTest.two_samples(data_and_spread(baseline)[0], data_and_spread(other)[0])


def measured_source(observed: Observed, mean: Belief, sd: float | None = None) -> MeasuredSource:
    """Further values like these, whose `sd` is that seen unless it is given."""
    data, spread = data_and_spread(observed)
    if sd is None:
        sd = spread if isinstance(spread, float) else (data.squares / max(data.count, 1)) ** 0.5
    return MeasuredSource(mean, of_trials=False, design_effect=observed.design_effect, sd=sd or _width(mean))


def _width(belief: Belief) -> float:
    low, high = belief.eti(0.68)
    return high - low


def _rows_note(observed: Observed) -> str:
    notes = []
    if "below" in observed.extras:
        notes.append(f"That includes {observed.extras['below'].sum():,.0f} known only to lie below a limit.")
    if observed.set_aside:
        notes.append(f"It sets aside {_WILD.counted(observed.set_aside)}.")
    return " ".join(notes)


def update_both(prior: Belief, spread: Spread, data: NormalStatistics) -> MeasurementUpdate:
    if isinstance(spread, NormalInverseGamma):
        return update_conjugate(spread, data)
    assert isinstance(spread, Distribution)
    return update_separate(prior, spread, data)


class SingleValues(Observations):
    """Each row is one measurement."""

    unknown = "mean"
    priors = ("mean", "sd", JOINT)
    scale = LEVEL
    examinations = (examine_outliers, examine_skew, *Observations.examinations)
    words = (Word("outcome", "What is measured", "value"), Word("unit", "Its unit", "none"))

    def what(self, recipe: Recipe) -> str:
        """What is measured, or else the name of its column."""
        return str(recipe.words.get("outcome", "")).strip() or spoken_heading(recipe, "value") or "value"

    def measured_in(self, recipe: Recipe) -> str:
        return str(recipe.words.get("unit", "")).strip() or unit_of(recipe, "value")

    def with_unit(self, recipe: Recipe, label: str) -> str:
        return with_unit(label, self.measured_in(recipe))

    def heading(self, recipe: Recipe) -> str:
        return capitalised(self.with_unit(recipe, self.what(recipe)))

    def typed(self, recipe: Recipe) -> list[GridColumn]:
        return [GridColumn("value", self.heading(recipe), PLAIN)]

    def own_layouts(self, recipe: Recipe) -> list[Layout]:
        return [Layout("One row for each measurement", [Role("value", self.heading(recipe))])]

    def observe(self, recipe: Recipe) -> Observed:
        roles = Roles.of(recipe)
        return Observed(reduce_readings) if roles is None else read_values(roles)

    def problem(self, recipe: Recipe, observed: Observed) -> ParameterProblem:
        """The prior on the sd joins the rows only now, so that dragging it runs no check again."""
        return super().problem(recipe, _given(observed, SPREAD_INPUT.read(recipe)))

    def label(self, recipe: Recipe) -> str:
        return self.with_unit(recipe, f"average {self.what(recipe)}")

    def phrases(self, recipe: Recipe, observed: Observed) -> Phrases:
        what = self.what(recipe)
        estimate = f"{capitalised(what)} average" if is_plural(what) else f"The average {what} is", ""
        known = isinstance(data_and_spread(observed)[1], float)
        model = f"{written_rows(observed).words} with {'a known' if known else 'an unknown'} sd"
        return Phrases(
            self.label(recipe),
            estimate,
            _MEASUREMENT.counted(observed.totals[1], 15),
            model,
            _rows_note(observed),
            measured_in=self.measured_in(recipe),
        )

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
        if isinstance(likelihood := problem.observed.likelihood, ShapedLikelihood):
            found = super().learn(problem)
            return found if likelihood.has_evidence else replace(found, log_evidence=None)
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
            likelihood = problem.observed.likelihood
            freedom = likelihood.freedom if isinstance(likelihood, ShapedLikelihood) else data.count - 1
            surprise = conflict.from_spread(spread, (data.squares / (data.count - 1)) ** 0.5, freedom)
            tests.append(PriorTest(f"{label}, spread", spread, surprise, to_default(stated["sd"])))
        return tests

    def unknown_lines(self, problem: ParameterProblem, name: Naming = str) -> list[str]:
        return written_rows(problem.observed).unknown_lines(problem.prior, name)

    def observed_lines(self, problem: ParameterProblem, name: Naming = str) -> list[str]:
        return written_rows(problem.observed).observed_lines(name)

    def model_columns(self, observed: Observed) -> Mapping[str, Values]:
        return written_rows(observed).columns()


class NormalObservations(SingleValues):
    """A row may also be the mean, the sd and the number of several measurements, or a value below a limit."""

    def summarised(self, recipe: Recipe) -> list[GridColumn]:
        mean, sd, count = SUMMARY_ROLES
        return [
            GridColumn(mean, "Average", PLAIN),
            GridColumn(sd, "Sd", PLAIN, tip="The standard deviation of single values, not the standard error."),
            GridColumn(count, "How many", WHOLE),
        ]

    def own_layouts(self, recipe: Recipe) -> list[Layout]:
        roles = [Role(column.role, column.label) for column in self.summarised(recipe)]
        return [*super().own_layouts(recipe), Layout("Averages, sds and sizes", roles)]

    def observe(self, recipe: Recipe) -> Observed:
        if (roles := Roles.of(recipe)) is None:
            return super().observe(recipe)
        return read_summaries(roles) if summarises(roles) else read_censored(roles)


SINGLE_VALUES = SingleValues()
NORMAL = NormalObservations()


@row_cache(maxsize=128)
def _given(observed: Observed, spread: Spread) -> Observed:
    return observed.given(methodcaller("given", spread))
