"""Waiting times, some of which may not be over yet. A row's value is 1 if it is over."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np

from engine.contract.recipe import Recipe
from engine.contract.roles import Roles
from engine.errors import InputError, blaming
from engine.exact.likelihoods import Likelihood, MeanWaitLikelihood, PoissonLikelihood
from engine.exact.shapes.populations import switch, weighed_text
from engine.exact.update import Update
from engine.exact.waits.branches import positive_times
from engine.exact.waits.families import WaitFamily
from engine.exact.waits.likelihood import ChangingRiskLikelihood, ChangingRiskMeanLikelihood
from engine.figures.marks import Values
from engine.inputs.column_words import marked_in, time_unit_of
from engine.inputs.fields import Word
from engine.inputs.grid import GridColumn
from engine.inputs.observations import Layout
from engine.inputs.priors import EVENT_RATE, MEAN_WAIT, PriorInput
from engine.inputs.role import DURATION, ENDED, Role
from engine.observations.departures.changing_risk import examine_changing_risk
from engine.observations.kind import SUCCESS, Naming, Observations, ParameterProblem, Phrases
from engine.observations.observed import Observed
from engine.tables.labels import YesOption
from engine.tables.row_caches import row_cache
from engine.wording.nouns import Noun, capitalised
from engine.wording.numbers import PLAIN, WHOLE

MEANS_ENDED = YesOption(SUCCESS.key, "means that a row has ended")


def changing_risk_of(likelihood: Likelihood) -> ChangingRiskLikelihood | None:
    """The likelihood of the rate, if the risk is taken to change with the wait."""
    rates = likelihood.rates if isinstance(likelihood, ChangingRiskMeanLikelihood) else likelihood
    return rates if isinstance(rates, ChangingRiskLikelihood) else None


def _as_total(observed: Observed) -> bool:
    """Whether the rows were replaced by a total that says as much."""
    return observed.design_effect > 1 or observed.stated is not None


class Waits(Observations):
    """The unknown is the rate of events."""

    scale = EVENT_RATE
    reciprocal = "mean_time"  # the name of 1 / the unknown
    words = (Word("outcome", "Event", "event"), Word("unit", "Unit of time", "day"))

    def column_nouns(self, recipe: Recipe) -> tuple[Noun | None, Noun | None]:
        return marked_in(recipe, "event", SUCCESS.key), time_unit_of(recipe, "time")

    def __init__(self) -> None:
        self.examinations = (partial(examine_changing_risk, self._changing_risk), *Observations.examinations)

    def _changing_risk(self, families: Sequence[WaitFamily], events: Values, times: Values) -> Likelihood:
        return self._of_families(families, events, times) if times.any() else self.likelihood(events, times)

    def _of_families(self, families: Sequence[WaitFamily], events: Values, times: Values) -> Likelihood:
        return ChangingRiskLikelihood(families, events, times)

    def typed(self, recipe: Recipe) -> list[GridColumn]:
        outcome, unit = self.field_nouns(recipe)
        return [
            GridColumn("time", f"{capitalised(unit.many)} waited", PLAIN),
            GridColumn("event", f"{capitalised(outcome.one)} happened", WHOLE, optional=True),
        ]

    def own_layouts(self, recipe: Recipe) -> list[Layout]:
        time, event = self.typed(recipe)
        roles = [
            Role("time", time.label if recipe.has_word(self.words[1].key) else "Time waited", own_hint=DURATION),
            Role("event", event.label, ("yes_no", "text"), True, SUCCESS.key, own_hint=ENDED),
        ]
        return [Layout("One row for each wait", roles)]

    def likelihood(self, events: Values, times: Values) -> Likelihood:
        return PoissonLikelihood(float(events.sum()), float(times.sum()))

    def observe(self, recipe: Recipe) -> Observed:
        if (roles := Roles.of(recipe)) is None:
            return Observed(self.likelihood)
        return _read(roles, SUCCESS.read(recipe), self.likelihood)

    def label(self, recipe: Recipe) -> str:
        outcome, unit = self.nouns(recipe)
        return f"{outcome.many} per {unit.one}"

    def _estimate_words(self, recipe: Recipe) -> tuple[str, str]:
        return "The rate is", f" {self.label(recipe)}"

    def phrases(self, recipe: Recipe, observed: Observed) -> Phrases:
        outcome, unit = self.nouns(recipe)
        events, time = observed.totals
        data = f"{outcome.counted(events)} in {unit.counted(time, 7)} of waiting"
        changing = changing_risk_of(observed.row_model)
        names = " or ".join(family.name for family in changing.families) if changing else "exponential"
        model = f"{capitalised(names)} waiting times"
        if observed.stated:
            model = "The Kaplan–Meier mean of the waiting times"
        phrases = Phrases(self.label(recipe), self._estimate_words(recipe), data, model)
        if open_cases := len(observed.values) - events:
            note = f"That includes {open_cases:,.0f} still waiting."
            return phrases._replace(model=f"{phrases.model}, some censored", note=note)
        return phrases

    def prior_input(self, recipe: Recipe) -> PriorInput:
        return PriorInput("rate", self.scale, self.nouns(recipe)[1], capitalised(self.label(recipe)))

    def unknown_lines(self, problem: ParameterProblem, name: Naming = str) -> list[str]:
        lines = [*super().unknown_lines(problem, name), f"{name(self.reciprocal)} = 1 / {name(self.unknown)}"]
        if (changing := changing_risk_of(problem.observed.likelihood)) is None:
            return lines
        for branch in changing.branches:
            shape = branch.family.shape_name
            log_shape = name(f"log_{shape}")
            lines.append(f"{log_shape} ~ {branch.log_shape.text()}")
            lines.append(f"{name(shape)} = exp({log_shape})  # {branch.family.shape_meaning}")
        if len(changing.families) > 1:
            lines.append(f"{name(switch(changing.families))} ~ Bernoulli(0.5)")
        return lines

    def observed_lines(self, problem: ParameterProblem, name: Naming = str) -> list[str]:
        if _as_total(problem.observed):
            return [f"events ~ Poisson({name('rate')} * time)  # an effective total, which says as much as the rows"]
        if changing := changing_risk_of(problem.observed.likelihood):
            families = changing.families
            texts = [each.text(name("rate"), name(each.shape_name), ", censored=1 - event") for each in families]
            return [f"time ~ {weighed_text(families, texts, name)}"]
        return [f"time ~ Exponential({name('rate')}, censored=1 - event)"]

    def model_columns(self, observed: Observed) -> Mapping[str, Values]:
        likelihood = observed.likelihood
        if _as_total(observed):
            total = likelihood.rates if isinstance(likelihood, MeanWaitLikelihood) else likelihood
            assert isinstance(total, PoissonLikelihood)
            rows = int(not total.empty)
            return {"events": np.full(rows, float(total.events)), "time": np.full(rows, total.exposure)}
        times = positive_times(observed.sizes) if changing_risk_of(likelihood) else observed.sizes
        return {"time": times, "event": observed.values}


class MeanWaits(Waits):
    """The unknown is the mean time."""

    unknown = "mean_time"
    priors = ("mean_time",)
    scale = MEAN_WAIT
    reciprocal = "rate"

    def likelihood(self, events: Values, times: Values) -> Likelihood:
        return MeanWaitLikelihood(PoissonLikelihood(float(events.sum()), float(times.sum())))

    def _of_families(self, families: Sequence[WaitFamily], events: Values, times: Values) -> Likelihood:
        return ChangingRiskMeanLikelihood(families, events, times)

    def label(self, recipe: Recipe) -> str:
        return f"average wait, in {self.nouns(recipe)[1].many}"

    def _estimate_words(self, recipe: Recipe) -> tuple[str, str]:
        return "The average wait is", f" {self.nouns(recipe)[1].many}"

    def prior_input(self, recipe: Recipe) -> PriorInput:
        return PriorInput("mean_time", self.scale, self.nouns(recipe)[0], f"The {self.label(recipe)}")

    def learn(self, problem: ParameterProblem) -> Update:
        if not (problem.prior.proper or problem.observed.totals[0]):
            message = "No wait is over yet, so the average could be any length. State a range that you find likely."
            raise InputError(message, field="priors.mean_time")
        return super().learn(problem)


WAITS = Waits()
MEAN_WAITS = MeanWaits()


@row_cache(maxsize=4)
def _read(roles: Roles, success: tuple[str, ...] | None, reduce: Callable[[Values, Values], Likelihood]) -> Observed:
    times = roles.numbers("time")
    events = np.ones(roles.table.rows)
    if roles.has("event"):
        with blaming("columns.event"):
            events = roles.column("event").yes_no(success, MEANS_ENDED).values
    rows = roles.rows(times, events)
    roles.refuse("time", rows, times[rows.used] < 0, "A waiting time is 0 or more. Correct it.")
    return Observed(reduce, roles, rows, events[rows.used], times[rows.used])
