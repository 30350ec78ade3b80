"""How long until it happens? Waiting times, some of which may not be over yet."""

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
from engine.contract.topics import Topic
from engine.errors import InputError
from engine.estimators.kaplan_meier import kaplan_meier
from engine.estimators.life_table import LifeTable
from engine.exact.predictive import next_wait
from engine.exact.shapes.populations import weighed_text
from engine.exact.waits.branches import positive_times
from engine.exact.waits.families import WEIBULL
from engine.exact.waits.prediction import ChangingWaits
from engine.figures.marks import Values
from engine.inputs.entries import AddRow, OneByOne, Row
from engine.inputs.log import LogField, LogInput
from engine.inputs.observations import DATE, ObservationsInput
from engine.inputs.question import QuestionInput
from engine.observations.departures.changing_risk import MOST_UNTESTABLE, strays
from engine.observations.kind import SUCCESS, ParameterProblem
from engine.observations.observed import Observed
from engine.observations.units import UNIT
from engine.observations.waits import MEAN_WAITS, WAITS, Waits, changing_risk_of
from engine.tables.row_caches import row_cache
from engine.views.prediction import Forecast, PredictiveCheck, waits_check
from engine.views.summary import Summary, key_figure
from engine.wording.nouns import capitalised
from engine.wording.numbers import PLAIN, WHOLE

UNKNOWN = Choice("unknown", "The prior and the question are about", {"rate": "The rate", "mean_time": "The mean time"})
FUTURE = Number("future", "Events to wait for", default=1, unit=WHOLE, low=1, high=1e6, refits=False)
_QUESTIONS = {
    "rate": QuestionInput("the rate", PLAIN, (0, math.inf)),
    "mean_time": QuestionInput("the average", PLAIN, (0, math.inf), always_named=True),
}
_BAND = np.array([0.05, 0.5, 0.95])


def _describe(row: Row) -> str:
    return f"{row.get('time', '')}{'+' * (str(row.get('event')).casefold() in ('0', 'no', 'false'))}"


def _rate(updated: Updated, belief: Belief) -> Belief:
    return belief if updated.problem.unknown == "rate" else reciprocal(belief)


@row_cache(maxsize=2)
def _changing(updated: Updated) -> ChangingWaits | None:
    """None at a steady risk."""
    changing = changing_risk_of(updated.observed.row_model)
    return ChangingWaits(changing, _rate(updated, updated.result.posterior)) if changing else None


@row_cache(maxsize=2)  # a dragged prior leaves them as they were
def _summed_up(observed: Observed) -> tuple[LifeTable, tuple[Values, Values]]:
    table = LifeTable.of(observed.values, positive_times(observed.sizes))
    return table, kaplan_meier(observed.sizes, observed.values)


class Waiting(OneParameter):
    title = "Waiting time"
    question = "How long until it happens?"
    icon = "timer-sand"
    topic = Topic.NUMBER
    known_as = "exponential, Weibull, MTBF, time between failures, reliability, duration, lead time"
    roles = ("time", "event", "date", "unit")
    priors = ("rate", "mean_time")
    settings = (UNKNOWN, SUCCESS, FUTURE, _QUESTIONS["rate"].null, *_QUESTIONS["rate"].settings)

    def kind(self, recipe: Recipe) -> Waits:
        return MEAN_WAITS if recipe.options.get(UNKNOWN.key) == "mean_time" else WAITS

    def check(self, recipe: Recipe) -> ParameterProblem:
        unknown = UNKNOWN.read(recipe)
        for key in recipe.priors.keys() - {unknown}:
            message = f'The prior is on "{key}", but the unknown is "{unknown}". Choose the same for both.'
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
            after=partial(self._predict, updated, count),
            before=lambda: next_wait(_rate(updated, prior), count) if prior.proper and not _changing(updated) else None,
            check=partial(self._check, updated),
            updated=not updated.likelihood.empty,
        )

    def _predict(self, updated: Updated, count: float) -> Belief:
        rate = _rate(updated, updated.result.posterior)
        changing = _changing(updated)
        return changing.predict(count, reciprocal(rate)) if changing else next_wait(rate, count)

    def _check(self, updated: Updated) -> PredictiveCheck:
        observed = updated.observed
        label = f"{capitalised(WAITS.nouns(updated.recipe)[1].many)} waited"
        rates = _rate(updated, updated.result.posterior).quantile(_BAND[::-1])
        changing = _changing(updated)

        def lasting(times: Values) -> Values:
            return changing.lasting(times, _BAND) if changing else np.exp(-np.outer(rates, times))

        words = "Too few waits are over to show whether the model fits."
        table, seen = _summed_up(observed)
        family, shape = changing.typical if changing else (WEIBULL, 1.0)
        if strays(table, family.lasting(table.times, rates[1], shape)):
            words = "The waits seen stray from what this model predicts, so treat the prediction with care."
        elif observed.totals[0] >= MOST_UNTESTABLE:
            words = "The waits seen follow what this model predicts."
        return waits_check(seen, lasting, label, words)

    def others(self, updated: Updated, forecast: Forecast) -> dict[str, Quantity]:
        other = WAITS if updated.problem.kind is MEAN_WAITS else MEAN_WAITS
        label = capitalised(other.label(updated.recipe))
        others = {other.unknown: Quantity(label, reciprocal(updated.result.posterior))}
        asked = FUTURE.key in updated.recipe.options
        return others | ({"future": forecast.summary.quantity} if asked and forecast.summary else {})

    def predictions(self, updated: Updated) -> dict[str, str]:
        count = f"{FUTURE.read(updated.recipe):.15g}"
        if (changing := _changing(updated)) is None:
            return {"future": f"future ~ Gamma({count}, rate)"}
        shapes = {family: family.shape_name for family in changing.families}
        if not changing_risk_of(updated.likelihood):  # the model holds a total, and so no shape
            family, shape = changing.typical
            shapes = {family: f"{shape:.4g}"}
        families = list(shapes)
        if count == "1":
            texts = [family.text("rate", shape) for family, shape in shapes.items()]
            return {"future": f"future ~ {weighed_text(families, texts)}"}
        texts = [f"({family.relative_variance_text(shape)})" for family, shape in shapes.items()]
        variance = f"cv_squared = {weighed_text(families, texts)}"
        return {"future": f"{variance}\nfuture ~ Gamma({count} / cv_squared, rate / cv_squared)"}

    def derive(self, updated: Updated, draws: Draws, rng: np.random.Generator) -> Draws:
        times = draws["mean_time"] if "mean_time" in draws else 1 / draws["rate"]
        count = FUTURE.read(updated.recipe)
        changing = _changing(updated)
        future = changing.simulate(1 / times, count, rng) if changing else rng.gamma(count, times)
        return {"rate": 1 / times, "mean_time": times, "future": future}

    def more_figures(self, recipe: Recipe, summaries: Mapping[str, Summary]) -> list[KeyFigure]:
        other = summaries[self.kind(recipe).reciprocal]
        return [key_figure(other)]


ANALYSIS = Waiting()
