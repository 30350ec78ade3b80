"""What is the true average? Normal measurements, whose spread may be known or not."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass, replace
from functools import lru_cache, partial

import numpy as np

from engine.bases.one_parameter.base import Draws, OneParameter, ParameterProblem, Phrases, Updated
from engine.beliefs.belief import Belief
from engine.beliefs.distribution import Distribution, number_text
from engine.contract.cards import Input
from engine.contract.finding import KeyFigure, Quantity
from engine.contract.recipe import Recipe
from engine.contract.roles import Roles
from engine.contract.settings import Number
from engine.errors import blaming
from engine.exact import measurement
from engine.exact.likelihoods import Measurements, NormalLikelihood
from engine.exact.measurement import MeanLikelihood, MeasurementUpdate, NormalInverseGamma
from engine.exact.next_value import next_measurement
from engine.exact.update import Update
from engine.figures.marks import Values
from engine.inputs.entries import DATE, Layout, ObservationsInput, OneByOne, Role
from engine.inputs.fields import Word, WordsInput
from engine.inputs.log import LogField, LogInput
from engine.inputs.priors import LEVEL, PriorInput, Scale, level
from engine.inputs.question import QuestionInput
from engine.inputs.spread import JOINT, SD_PRIOR, Spread, SpreadInput
from engine.observations.observed import Observed
from engine.views import prediction
from engine.views.prediction import Check, Forecast
from engine.views.summary import Summary
from engine.wording.nouns import Noun, capitalised
from engine.wording.numbers import PLAIN, WHOLE, plain

FUTURE = Number(
    "future", "Predict the average of this many further values", default=1, unit=WHOLE, low=1, high=1e9, refits=False
)
_WHAT, _UNIT = Word("outcome", "What is measured", "value"), Word("unit", "Its unit", "none")
_QUESTION, _SPREAD = QuestionInput("the average", PLAIN, LEVEL.support), SpreadInput()
_MEASUREMENT = Noun("measurement", "measurements")
_SPREAD_TIP = "The standard deviation: how far a single value typically lies from the average."


@dataclass(frozen=True)
class _Both(Update):
    """The update of the mean, with that of an unknown sd."""

    both: MeasurementUpdate


def _words(recipe: Recipe) -> tuple[str, str]:
    """What is measured, or else the name of its column, and its unit as it follows a label."""
    what, unit = (str(recipe.words.get(word.key, "")).strip() for word in (_WHAT, _UNIT))
    column = recipe.columns.get("value") if recipe.data is not None else None
    return what or (column if isinstance(column, str) else "") or _WHAT.default, f" ({unit})" if unit else ""


def _reduce(spread: Spread, values: Values, _: Values) -> NormalLikelihood | MeanLikelihood:
    data = Measurements.of(values)
    return NormalLikelihood(data, spread) if isinstance(spread, float) else MeanLikelihood(data, spread)


@lru_cache(maxsize=2)
def _read_values(roles: Roles, spread: Spread) -> Observed:
    values = roles.numbers("value")
    rows = roles.rows(values)
    values = values[rows.used]
    return Observed(partial(_reduce, spread), roles, rows, values, np.broadcast_to(1.0, values.shape))


def _parts(problem: ParameterProblem) -> tuple[Measurements, Spread]:
    likelihood = problem.observed.likelihood
    assert isinstance(likelihood, NormalLikelihood | MeanLikelihood)
    return likelihood.data, likelihood.sd if isinstance(likelihood, NormalLikelihood) else likelihood.spread


def _update_both(prior: Belief, spread: Spread, data: Measurements) -> MeasurementUpdate:
    if isinstance(spread, NormalInverseGamma):
        return measurement.update_conjugate(spread, data)
    assert isinstance(spread, Distribution)
    return measurement.update_separate(prior, spread, data)


def _predict(updated: Updated, count: float, *, before: bool = False) -> Belief | None:
    (data, spread), prior, result = _parts(updated.problem), updated.problem.prior, updated.result
    if before and not prior.proper:
        return None
    if isinstance(spread, float):
        return next_measurement(prior if before else result.posterior, spread / count**0.5)
    assert isinstance(result, _Both)
    return _expected(prior, spread, count) if before else measurement.average_of(count, result.both, prior, data)


@lru_cache(maxsize=4)
def _expected(prior: Belief, spread: Spread, count: float) -> Belief | None:
    """What the priors alone predict, which new rows leave as it was."""
    return measurement.average_of(count, _update_both(prior, spread, Measurements()), prior, Measurements())


class Measurement(OneParameter):
    title = "Measurement"
    question = "What is the true average?"
    icon = "ruler"
    roles = ("value", "date")
    priors = ("mean", "sd", JOINT)
    settings = (FUTURE, _QUESTION.null, *_QUESTION.settings)

    def prior_input(self, recipe: Recipe) -> PriorInput:
        return PriorInput("mean", LEVEL, _MEASUREMENT, "The average {}{}".format(*_words(recipe)))

    def prior_inputs(self, recipe: Recipe) -> Sequence[Input]:
        way = _SPREAD.way(recipe)
        return [_SPREAD] if way == "joint" else [self.prior_input(recipe), _SPREAD, *[SD_PRIOR] * (way == "prior")]

    def question_input(self, recipe: Recipe) -> QuestionInput:
        return _QUESTION

    def words_input(self, recipe: Recipe) -> WordsInput:
        return WordsInput([_WHAT, _UNIT])

    def observations_input(self, recipe: Recipe) -> ObservationsInput:
        name = capitalised("".join(_words(recipe)))
        entry = OneByOne("value", {}, lambda row: str(row.get("value", "")), name)
        layout = Layout("One row for each measurement", [Role("value", name), DATE])
        return ObservationsInput([entry], [layout], LogInput([LogField("value", name)]))

    def future(self, recipe: Recipe) -> Number:
        return FUTURE

    def read_prior(self, recipe: Recipe) -> Distribution:
        spread = _SPREAD.read(recipe)
        return spread.mean_margin if isinstance(spread, NormalInverseGamma) else super().read_prior(recipe)

    def observe(self, recipe: Recipe) -> Observed:
        roles, spread = Roles.of(recipe), _SPREAD.read(recipe)
        return Observed(partial(_reduce, spread)) if roles is None else _read_values(roles, spread)

    def learn(self, problem: ParameterProblem) -> Update:
        data, spread = _parts(problem)
        if isinstance(spread, float):
            return super().learn(problem)
        with blaming(SD_PRIOR.field):
            both = _update_both(problem.prior, spread, data)
        return _Both(both.mean, both.log_evidence, both.method, both)

    def phrases(self, recipe: Recipe, observed: Observed) -> Phrases:
        (what, unit), known = _words(recipe), isinstance(observed.likelihood, NormalLikelihood)
        estimate = f"The average {what} is", f" {unit[2:-1]}".rstrip()
        model = f"Normal likelihood with {'a known' if known else 'an unknown'} sd"
        return Phrases(f"average {what}{unit}", estimate, _MEASUREMENT.counted(len(observed.values)), model)

    def prior_words(self, problem: ParameterProblem, quantity: str) -> str:
        spread = _parts(problem)[1]
        if isinstance(spread, NormalInverseGamma):
            return f"{spread.text(4)} on the {quantity} and the variance"
        on_sd = f"an sd of {plain(spread)}" if isinstance(spread, float) else f"{spread.text(4)} on the sd"
        return f"{super().prior_words(problem, quantity)}, and {on_sd}"

    def forecast(self, updated: Updated) -> Forecast:
        (what, unit), count = _words(updated.recipe), FUTURE.read(updated.recipe)
        return Forecast(
            f"Next {what}{unit}" if count == 1 else f"Average of the next {count:,.0f}{unit}",
            PLAIN,
            updated.summary.interval,
            after=partial(_predict, updated, count),
            before=partial(_predict, updated, count, before=True),
            check=partial(self._check, updated),
            updated=not updated.likelihood.empty,
        )

    def _check(self, updated: Updated) -> Check | None:
        values, label = updated.observed.values, capitalised("".join(_words(updated.recipe)))
        if len(values) < prediction.FEWEST_ROWS and (single := _predict(updated, 1)):
            return prediction.few_rows_check(Summary(Quantity(label, single), updated.summary.interval), None, values)
        values, rng = values[prediction.checked_rows(len(values))], np.random.default_rng(0)
        draws = self.draw(updated, prediction.REPLICATES, rng)
        replicates = rng.normal(draws["mean"], self._sds(updated, draws), (len(values), prediction.REPLICATES))
        return prediction.rows_check(values, replicates.T, label, PLAIN)

    def others(self, updated: Updated, forecast: Forecast) -> dict[str, Quantity]:
        (what, unit), result, others = _words(updated.recipe), updated.result, {}
        if isinstance(result, _Both) and result.both.sd.proper:
            others["sd"] = Quantity(f"Spread of single values{unit}", result.both.sd)
        if (single := _predict(updated, 1)) is not None:
            others["next"] = Quantity(f"Next {what}{unit}", single)
        if FUTURE.key in updated.recipe.options and forecast.summary:
            others["future"] = forecast.summary.quantity
        return others

    def draw(self, updated: Updated, count: int, rng: np.random.Generator) -> Draws:
        result, data = updated.result, _parts(updated.problem)[0]
        if not (isinstance(result, _Both) and result.both.sd.proper):
            return super().draw(updated, count, rng)
        means, sds = measurement.paired_draws(result.both, updated.problem.prior, data, count, rng)
        return {"mean": means, "sd": sds}

    def _sds(self, updated: Updated, draws: Draws) -> Values | float:
        spread = _parts(updated.problem)[1]
        return spread if isinstance(spread, float) else draws["sd"]

    def derive(self, updated: Updated, draws: Draws, rng: np.random.Generator) -> Draws:
        if "sd" not in draws and isinstance(updated.result, _Both):
            return {}
        means, sds, count = draws["mean"], self._sds(updated, draws), FUTURE.read(updated.recipe)
        single = rng.normal(means, sds)
        return {"next": single, "future": (single + rng.normal((count - 1) * means, sds * (count - 1) ** 0.5)) / count}

    def more_figures(self, recipe: Recipe, summaries: Mapping[str, Summary]) -> list[KeyFigure]:
        spread = summaries.get("sd")
        return [KeyFigure("Spread of single values", spread.write(spread.median), _SPREAD_TIP)] if spread else []

    def weighing(self, updated: Updated) -> Scale:
        result, spread = updated.result, _parts(updated.problem)[1]
        if isinstance(spread, float):
            return level(spread)
        assert isinstance(result, _Both)
        return level(result.both.sd.median)

    def carried_over(self, updated: Updated, fresh: Recipe) -> Recipe:
        result = updated.result
        if not isinstance(result, _Both):
            return _SPREAD.with_known(super().carried_over(updated, fresh), _parts(updated.problem)[1])
        if result.both.joint:
            return replace(fresh, priors={JOINT: result.both.joint.text(12)})
        return SD_PRIOR.carried_over(super().carried_over(updated, fresh), updated.recipe.name, result.both.sd)

    def prior_lines(self, problem: ParameterProblem) -> list[str]:
        data, spread = _parts(problem)
        if isinstance(spread, NormalInverseGamma):
            mean, count, shape, scale = (number_text(value, None) for value in astuple(spread))
            variance = f"variance ~ InverseGamma({shape}, {scale})"
            return [f"mean ~ Normal({mean}, sd / sqrt({count}))", "sd = sqrt(variance)", variance]
        if isinstance(spread, float) or (data.empty and not spread.proper):
            return super().prior_lines(problem)
        return [*super().prior_lines(problem), f"sd ~ {spread.text()}"]

    def observed_lines(self, problem: ParameterProblem) -> tuple[list[str], dict[str, Values]]:
        spread = _parts(problem)[1]
        sd = number_text(spread, None) if isinstance(spread, float) else "sd"
        return [f"value ~ Normal(mean, {sd})"], {"value": problem.observed.values}


ANALYSIS = Measurement()
