"""How long until it happens? Waiting times at a steady rate, some of which may not be over yet."""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from engine.bases.one_parameter.base import Draws, OneParameter, Updated
from engine.beliefs.belief import Belief
from engine.beliefs.transformed import reciprocal
from engine.contract.finding import KeyFigure
from engine.contract.posterior import Quantity
from engine.contract.recipe import Recipe
from engine.contract.settings import Choice, Number
from engine.errors import InputError
from engine.exact.classical import steady_rate
from engine.exact.predictive import next_wait
from engine.inputs.entries import DATE, AddRow, ObservationsInput, OneByOne, Row
from engine.inputs.log import LogField, LogInput
from engine.inputs.question import QuestionInput
from engine.observations.kind import SUCCESS, ParameterProblem
from engine.observations.units import UNIT
from engine.observations.waits import MEAN_WAITS, WAITS, Waits
from engine.views.prediction import Forecast, PredictiveCheck, waits_check
from engine.views.summary import MEDIAN_TIP, Summary
from engine.wording.nouns import capitalised
from engine.wording.numbers import PLAIN, WHOLE

UNKNOWN = Choice("unknown", "The prior and the question are about", {"rate": "The rate", "mean_time": "The mean time"})
FUTURE = Number("future", "Events to wait for", default=1, unit=WHOLE, low=1, high=1e6, refits=False)
_QUESTIONS = {
    "rate": QuestionInput("the rate", PLAIN, (0, math.inf)),
    "mean_time": QuestionInput("the average", PLAIN, (0, math.inf)),
}


def _describe(row: Row) -> str:
    return f"{row.get('time', '')}{'+' * (str(row.get('event')).casefold() in ('0', 'no', 'false'))}"


def _rate(updated: Updated, belief: Belief) -> Belief:
    return belief if updated.problem.unknown == "rate" else reciprocal(belief)


class Waiting(OneParameter):
    title = "Waiting time"
    question = "How long until it happens?"
    icon = "timer-sand"
    roles = ("time", "event", "date", "unit")
    priors = ("rate", "mean_time")
    settings = (UNKNOWN, SUCCESS, FUTURE, _QUESTIONS["rate"].null, *_QUESTIONS["rate"].settings)

    def kind(self, recipe: Recipe) -> Waits:
        return MEAN_WAITS if recipe.options.get(UNKNOWN.key) == "mean_time" else WAITS

    def check(self, recipe: Recipe) -> ParameterProblem:
        unknown = UNKNOWN.read(recipe)
        for key in recipe.priors.keys() - {unknown}:
            message = f'The prior is on "{key}", but the unknown is "{unknown}". Set unknown = "{key}" under [options].'
            raise InputError(message, field=UNKNOWN.field)
        return super().check(recipe)

    def question_input(self, recipe: Recipe) -> QuestionInput:
        return _QUESTIONS[self.kind(recipe).unknown]

    def observations_input(self, recipe: Recipe) -> ObservationsInput:
        time = WAITS.typed(recipe)[0].label
        entry = OneByOne("time", {"event": 1}, _describe, time, otherwise=AddRow("Still waiting", "", {"event": 0}))
        log = LogInput([LogField("time", time), LogField("event", "Over? (1/0)", 1, 1)])
        return ObservationsInput([entry], WAITS.layouts(recipe, after=[DATE, UNIT]), log)

    def future(self, recipe: Recipe) -> Number:
        return replace(FUTURE, label=f"Predict the wait for this many {WAITS.nouns(recipe)[0].many}")

    def forecast(self, updated: Updated) -> Forecast:
        outcome, unit = WAITS.nouns(updated.recipe)
        count = FUTURE.read(updated.recipe)
        prior = updated.problem.prior
        return Forecast(
            f"{capitalised(unit.many)} until the next {outcome.one if count == 1 else outcome.counted(count)}",
            PLAIN,
            updated.summary.interval,
            after=lambda: next_wait(_rate(updated, updated.result.posterior), count),
            before=lambda: next_wait(_rate(updated, prior), count) if prior.proper else None,
            check=partial(self._check, updated),
            updated=not updated.likelihood.empty,
        )

    def _check(self, updated: Updated) -> PredictiveCheck:
        events, times = updated.observed.values, updated.observed.sizes
        label = f"{capitalised(WAITS.nouns(updated.recipe)[1].many)} waited"
        return waits_check(times, events, _rate(updated, updated.result.posterior), label, steady_rate(times, events))

    def others(self, updated: Updated, forecast: Forecast) -> dict[str, Quantity]:
        other = WAITS if updated.problem.kind is MEAN_WAITS else MEAN_WAITS
        label = capitalised(other.label(updated.recipe))
        others = {other.unknown: Quantity(label, reciprocal(updated.result.posterior))}
        asked = FUTURE.key in updated.recipe.options
        return others | ({"future": forecast.summary.quantity} if asked and forecast.summary else {})

    def predictions(self, updated: Updated) -> dict[str, str]:
        return {"future": f"future ~ Gamma({FUTURE.read(updated.recipe):.15g}, rate)"}

    def derive(self, updated: Updated, draws: Draws, rng: np.random.Generator) -> Draws:
        times = draws["mean_time"] if "mean_time" in draws else 1 / draws["rate"]
        return {"rate": 1 / times, "mean_time": times, "future": rng.gamma(FUTURE.read(updated.recipe), times)}

    def more_figures(self, recipe: Recipe, summaries: Mapping[str, Summary]) -> list[KeyFigure]:
        other = summaries[self.kind(recipe).reciprocal]
        return [KeyFigure(other.quantity.label, other.write(other.median), MEDIAN_TIP)]


ANALYSIS = Waiting()
