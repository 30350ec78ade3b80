"""What is the true average? Measurements, whose spread may be known or not."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from engine.analyses.measurement.fit import singles_of
from engine.analyses.measurement.inputs import FUTURE, LIMITS, LimitsInput, beyond
from engine.analyses.measurement.views import limits_picture, values_check
from engine.bases.one_parameter.base import Draws, OneParameter, Updated
from engine.bases.one_parameter.dated import OVER_TIME
from engine.contract.cards import Input
from engine.contract.finding import KeyFigure, Page
from engine.contract.further import FURTHER_SETTINGS, Further
from engine.contract.posterior import Quantity
from engine.contract.recipe import Recipe
from engine.contract.settings import Number
from engine.contract.topics import Topic
from engine.formulas.keys import Key
from engine.inputs.entries import OneByOne
from engine.inputs.grid import GridEntry
from engine.inputs.log import LogField, LogInput
from engine.inputs.observations import DATE, ObservationsInput
from engine.inputs.priors import LEVEL, Scale, level
from engine.inputs.question import QuestionInput
from engine.inputs.spread import JOINT, SD_PRIOR
from engine.observations.normal import (
    NORMAL,
    SPREAD_INPUT,
    NormalObservations,
    UpdateWithSpread,
    measured_source,
    t_test,
)
from engine.observations.readings import SUMMARY_ROLES
from engine.observations.units import UNIT
from engine.views.default_factor import with_default_factor
from engine.views.evidence import EvidenceView
from engine.views.prediction import Forecast, PredictiveCheck
from engine.views.summary import Summary, key_figure
from engine.wording.numbers import PERCENT, PLAIN

_QUESTION = QuestionInput("the average", PLAIN, LEVEL.support, always_named=True)
_SPREAD_TIP = "The standard deviation: how far a single value typically lies from the average."


class Measurement(OneParameter):
    title = "Measurement"
    question = "What is the true average?"
    icon = "ruler"
    topic = Topic.NUMBER
    known_as = "mean, one-sample t-test, z-test, confidence interval, standard deviation, normal, tolerance"
    roles = ("value", *SUMMARY_ROLES, "date", "unit")
    priors = NORMAL.priors
    over_time = OVER_TIME
    settings = (FUTURE, LIMITS, _QUESTION.null, *_QUESTION.settings, *FURTHER_SETTINGS)

    def kind(self, recipe: Recipe) -> NormalObservations:
        return NORMAL

    def question_input(self, recipe: Recipe) -> QuestionInput:
        return _QUESTION

    def question_inputs(self, recipe: Recipe) -> Sequence[Input]:
        return [_QUESTION, LimitsInput()]

    def observations_input(self, recipe: Recipe) -> ObservationsInput:
        name = NORMAL.heading(recipe)
        entry = OneByOne("value", {}, lambda row: str(row.get("value", "")), name, censored=True)
        summary = GridEntry(NORMAL.summarised(recipe), "summary", "Summary")
        log = LogInput([LogField("value", name)])
        return ObservationsInput([entry, summary], NORMAL.layouts(recipe, after=[DATE, UNIT]), log)

    def evidence(self, updated: Updated, view: EvidenceView) -> Page:
        return with_default_factor(view, t_test(updated.observed, view.null.value) if view.null else None)

    def more_values(self, updated: Updated) -> dict[Key, float]:
        null = _QUESTION.null.read(updated.recipe)
        test = None if null is None else t_test(updated.observed, null)
        return {Key("log_bf_default"): test.log_factor()} if test else {}

    def future(self, recipe: Recipe) -> Number:
        return FUTURE

    def forecast(self, updated: Updated) -> Forecast:
        recipe = updated.recipe
        singles = singles_of(updated)
        count = FUTURE.read(recipe)
        label = f"Next {NORMAL.what(recipe)}" if count == 1 else f"Average of the next {count:,.0f}"
        interval = updated.summary.interval
        course = updated.course
        return Forecast(
            NORMAL.with_unit(recipe, label),
            PLAIN,
            interval,
            after=partial(course.average, count, singles.known_sd) if course else partial(singles.predict, count),
            before=partial(singles.expected, count),
            check=partial(values_check, singles, updated.observed, NORMAL.heading(recipe), interval),
            updated=not updated.likelihood.empty,
            instead=partial(self._against_limits, updated) if LIMITS.read(recipe) else None,
        )

    def _against_limits(self, updated: Updated) -> PredictiveCheck:
        limits = LIMITS.read(updated.recipe)
        assert limits is not None
        named = self._of_singles(updated)
        single, share = (Summary(named[name], updated.summary.interval) for name in ("next", "share_outside"))
        return limits_picture(single, share, limits, updated.observed.set_aside, moves=updated.course is not None)

    def _of_singles(self, updated: Updated) -> dict[str, Quantity]:
        recipe = updated.recipe
        singles = singles_of(updated)
        limits = LIMITS.read(recipe)
        found = {}
        if singles.sd is not None and singles.sd.proper:
            found["sd"] = Quantity(NORMAL.with_unit(recipe, "Spread of single values"), singles.sd)
        if singles.predictable:
            single = updated.course.average(1, singles.known_sd) if updated.course else singles.single
            found["next"] = Quantity(NORMAL.with_unit(recipe, f"Next {NORMAL.what(recipe)}"), single)
        if singles.predictable and limits:
            found["share_outside"] = Quantity(f"Single values {beyond(limits)}", singles.share_outside(limits), PERCENT)
        return found

    def others(self, updated: Updated, forecast: Forecast) -> dict[str, Quantity]:
        asked = FUTURE.key in updated.recipe.options
        return self._of_singles(updated) | ({"future": forecast.summary.quantity} if asked and forecast.summary else {})

    def draw(self, updated: Updated, count: int, rng: np.random.Generator) -> Draws:
        return singles_of(updated).draw(count, rng)

    def predictions(self, updated: Updated) -> dict[str, str]:
        singles = singles_of(updated)
        population = singles.population
        count = int(FUTURE.read(updated.recipe))
        lines = {"next": population.line("next", 1), "future": "future = next"}
        if singles.known_sd and updated.likelihood.empty:
            lines["next"] += f"\nsd = {singles.known_sd!r}"
        if count > 1:
            lines["future"] = f"{population.line('later', count - 1)}\nfuture = (next + {count - 1} * later) / {count}"
        if limits := LIMITS.read(updated.recipe):
            lines["share_outside"] = population.outside_line(limits)
        return lines

    def derive(self, updated: Updated, draws: Draws, rng: np.random.Generator) -> Draws:
        singles = singles_of(updated)
        if not singles.predictable:
            return {}
        if singles.known_sd:
            draws = {**draws, "sd": np.array(singles.known_sd)}
        count = FUTURE.read(updated.recipe)
        single = singles.population.simulate(draws, 1, rng)
        later = singles.population.simulate(draws, count - 1, rng) if count > 1 else single
        derived = {"next": single, "future": (single + (count - 1) * later) / count}
        if limits := LIMITS.read(updated.recipe):
            derived["share_outside"] = singles.population.outside(draws, limits, rng)
        return derived

    def answers(self, recipe: Recipe, summaries: Mapping[str, Summary]) -> list[KeyFigure]:
        share = summaries.get("share_outside")
        return [key_figure(share, "The share of all values, not just of those seen.")] if share else []

    def further(self, updated: Updated) -> Further | None:
        singles = singles_of(updated)
        if not singles.predictable:
            return None
        source = measured_source(updated.observed, updated.result.posterior, singles.typical_sd)
        return self.further_from(updated, source, NORMAL.prior_input(updated.recipe).worth)

    def more_figures(self, recipe: Recipe, summaries: Mapping[str, Summary]) -> list[KeyFigure]:
        spread = summaries.get("sd")
        return [key_figure(spread.named("Spread of single values"), _SPREAD_TIP)] if spread else []

    def weighing(self, updated: Updated) -> Scale:
        return level(singles_of(updated).typical_sd)

    def unit_errors(self, updated: Updated) -> dict[str, float]:
        singles = singles_of(updated)
        known = singles.known_sd or (singles.sd is not None and singles.sd.proper)
        return {"mean": singles.typical_sd if known else math.nan}

    def carried_over(self, updated: Updated, fresh: Recipe) -> Recipe:
        result = updated.result
        singles = singles_of(updated)
        if singles.sd is None:
            return SPREAD_INPUT.with_known(super().carried_over(updated, fresh), singles.known_sd)
        if isinstance(result, UpdateWithSpread) and result.both.joint:
            return replace(fresh, priors={JOINT: result.both.joint.text(12)})
        return SD_PRIOR.carried_over(super().carried_over(updated, fresh), updated.recipe.name, singles.sd)


ANALYSIS = Measurement()
