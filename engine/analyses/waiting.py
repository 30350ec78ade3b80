"""How long until it happens? Waiting times at a steady rate, some of which may not be over yet."""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np

from engine.bases.one_parameter.base import Draws, OneParameter, ParameterProblem, Phrases, Updated
from engine.beliefs.belief import Belief
from engine.beliefs.transformed import reciprocal
from engine.contract.finding import KeyFigure, Quantity
from engine.contract.recipe import Recipe
from engine.contract.roles import Roles
from engine.contract.settings import Choice, Labels, Number
from engine.errors import InputError, blaming
from engine.exact.classical import steady_rate
from engine.exact.likelihoods import MeanWaitLikelihood, PoissonLikelihood
from engine.exact.predictive import next_wait
from engine.exact.update import Update
from engine.figures.marks import Values
from engine.inputs.entries import DATE, AddRow, Layout, ObservationsInput, OneByOne, Role, Row
from engine.inputs.fields import Word, WordsInput
from engine.inputs.log import LogField, LogInput
from engine.inputs.priors import EVENT_RATE, MEAN_WAIT, PriorInput
from engine.inputs.question import QuestionInput
from engine.observations.observed import Observed
from engine.views.prediction import Check, Forecast, waits_check
from engine.views.summary import MEDIAN_TIP, Summary
from engine.wording.nouns import Noun, capitalised
from engine.wording.numbers import PLAIN, WHOLE

UNKNOWN = Choice("unknown", "The prior and the question are about", {"rate": "The rate", "mean_time": "The mean time"})
SUCCESS = Labels("success", "Counts as having happened")
FUTURE = Number("future", "Events to wait for", default=1, unit=WHOLE, low=1, high=1e6, refits=False)
_OUTCOME, _UNIT = Word("outcome", "Event", "event"), Word("unit", "Time is in", "day")
_RATE, _TIME = (QuestionInput(subject, PLAIN, (0, math.inf)) for subject in ("the rate", "the average"))


def _nouns(recipe: Recipe) -> tuple[Noun, Noun]:
    return recipe.noun(_OUTCOME.key, _OUTCOME.default), recipe.noun(_UNIT.key, _UNIT.default)


def _by_time(recipe: Recipe) -> bool:
    return recipe.options.get(UNKNOWN.key) == "mean_time"


def _reduce(by_time: bool, events: Values, times: Values) -> PoissonLikelihood | MeanWaitLikelihood:
    rates = PoissonLikelihood(float(events.sum()), float(times.sum()))
    return MeanWaitLikelihood(rates) if by_time else rates


@lru_cache(maxsize=2)
def _read_waits(roles: Roles, success: tuple[str, ...] | None, by_time: bool) -> Observed:
    times, events = roles.numbers("time"), np.ones(roles.table.rows)
    if roles.has("event"):
        with blaming("columns.event"):
            events = roles.column("event").yes_no(success).values
    rows = roles.rows(times, events)
    roles.refuse("time", rows, times[rows.used] < 0, "A waiting time is 0 or more. Correct it.")
    return Observed(partial(_reduce, by_time), roles, rows, events[rows.used], times[rows.used])


def _describe(row: Row) -> str:
    return f"{row.get('time', '')}{'+' * (str(row.get('event')).casefold() in ('0', 'no', 'false'))}"


def _rate(updated: Updated, belief: Belief) -> Belief:
    return reciprocal(belief) if _by_time(updated.recipe) else belief


def _labels(recipe: Recipe) -> dict[str, str]:
    outcome, unit = _nouns(recipe)
    return {"rate": f"{outcome.many} per {unit.one}", "mean_time": f"average wait, in {unit.many}"}


class Waiting(OneParameter):
    title = "Waiting time"
    question = "How long until it happens?"
    icon = "timer-sand"
    roles = ("time", "event", "date")
    priors = ("rate", "mean_time")
    settings = (UNKNOWN, SUCCESS, FUTURE, _RATE.null, *_RATE.settings)

    def prior_input(self, recipe: Recipe) -> PriorInput:
        outcome, unit = _nouns(recipe)
        if _by_time(recipe):
            return PriorInput("mean_time", MEAN_WAIT, outcome, f"The average wait, in {unit.many}")
        return PriorInput("rate", EVENT_RATE, unit, capitalised(_labels(recipe)["rate"]))

    def question_input(self, recipe: Recipe) -> QuestionInput:
        return _TIME if _by_time(recipe) else _RATE

    def words_input(self, recipe: Recipe) -> WordsInput:
        return WordsInput([_OUTCOME, _UNIT])

    def observations_input(self, recipe: Recipe) -> ObservationsInput:
        outcome, unit = _nouns(recipe)
        time, happened = f"{capitalised(unit.many)} waited", f"{capitalised(outcome.one)} happened"
        entry = OneByOne("time", {"event": 1}, _describe, time, otherwise=AddRow("Still waiting", "", {"event": 0}))
        roles = [Role("time", time), Role("event", happened, ("yes_no", "text"), True, SUCCESS.key), DATE]
        log = LogInput([LogField("time", time), LogField("event", "Over? (1/0)", 1, 1)])
        return ObservationsInput([entry], [Layout("One row for each wait", roles)], log)

    def future(self, recipe: Recipe) -> Number:
        return replace(FUTURE, label=f"Predict the wait for this many {_nouns(recipe)[0].many}")

    def observe(self, recipe: Recipe) -> Observed:
        unknown, roles = UNKNOWN.read(recipe), Roles.of(recipe)
        for key in recipe.priors.keys() - {unknown}:
            message = f'The prior is on "{key}", but the unknown is "{unknown}". Set unknown = "{key}" under [options].'
            raise InputError(message, field=UNKNOWN.field)
        if roles is None:
            return Observed(partial(_reduce, _by_time(recipe)))
        return _read_waits(roles, SUCCESS.read(recipe), _by_time(recipe))

    def learn(self, problem: ParameterProblem) -> Update:
        if problem.unknown == "mean_time" and not (problem.prior.proper or problem.observed.totals[0]):
            message = "No wait is over yet, so the average could be any length. State a range that you find likely."
            raise InputError(message, field="priors.mean_time")
        return super().learn(problem)

    def phrases(self, recipe: Recipe, observed: Observed) -> Phrases:
        (outcome, unit), (events, time), labels = _nouns(recipe), observed.totals, _labels(recipe)
        data = f"{outcome.counted(events)} in {unit.counted(time, 9)} of waiting"
        open_cases = len(observed.values) - events
        note = f"That includes {open_cases:,.0f} still waiting." if open_cases else ""
        model = "Exponential waiting times" + ", some censored" * bool(open_cases)
        if _by_time(recipe):
            return Phrases(labels["mean_time"], ("The average wait is", f" {unit.many}"), data, model, note)
        return Phrases(labels["rate"], ("The rate is", f" {labels['rate']}"), data, model, note)

    def forecast(self, updated: Updated) -> Forecast:
        (outcome, unit), count, prior = _nouns(updated.recipe), FUTURE.read(updated.recipe), updated.problem.prior
        return Forecast(
            f"{capitalised(unit.many)} until the next {outcome.one if count == 1 else outcome.counted(count)}",
            PLAIN,
            updated.summary.interval,
            after=lambda: next_wait(_rate(updated, updated.result.posterior), count),
            before=lambda: next_wait(_rate(updated, prior), count) if prior.proper else None,
            check=partial(self._check, updated),
            updated=not updated.likelihood.empty,
        )

    def _check(self, updated: Updated) -> Check:
        events, times = updated.observed.values, updated.observed.sizes
        label = f"{capitalised(_nouns(updated.recipe)[1].many)} waited"
        return waits_check(times, events, _rate(updated, updated.result.posterior), label, steady_rate(times, events))

    def others(self, updated: Updated, forecast: Forecast) -> dict[str, Quantity]:
        name = "rate" if _by_time(updated.recipe) else "mean_time"
        others = {name: Quantity(capitalised(_labels(updated.recipe)[name]), reciprocal(updated.result.posterior))}
        asked = FUTURE.key in updated.recipe.options
        return others | ({"future": forecast.summary.quantity} if asked and forecast.summary else {})

    def derive(self, updated: Updated, draws: Draws, rng: np.random.Generator) -> Draws:
        times = draws["mean_time"] if "mean_time" in draws else 1 / draws["rate"]
        return {"rate": 1 / times, "mean_time": times, "future": rng.gamma(FUTURE.read(updated.recipe), times)}

    def more_figures(self, recipe: Recipe, summaries: Mapping[str, Summary]) -> list[KeyFigure]:
        other = summaries["rate" if _by_time(recipe) else "mean_time"]
        return [KeyFigure(other.quantity.label, other.write(other.median), MEDIAN_TIP)]

    def prior_lines(self, problem: ParameterProblem) -> list[str]:
        other = "rate = 1 / mean_time" if problem.unknown == "mean_time" else "mean_time = 1 / rate"
        return [*super().prior_lines(problem), other]

    def observed_lines(self, problem: ParameterProblem) -> tuple[list[str], dict[str, Values]]:
        columns = {"time": problem.observed.sizes, "event": problem.observed.values}
        return ["time ~ Exponential(rate, censored=1 - event)"], columns


ANALYSIS = Waiting()
