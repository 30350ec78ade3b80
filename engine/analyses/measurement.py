"""What is the true average? Normal measurements, whose spread may be known or not."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np

from engine.bases.one_parameter.base import Draws, OneParameter, Updated
from engine.beliefs.belief import Belief
from engine.contract.finding import KeyFigure, Page
from engine.contract.posterior import Quantity
from engine.contract.recipe import Recipe
from engine.contract.settings import Number
from engine.exact import measurement
from engine.exact.likelihoods import NormalStatistics
from engine.exact.measurement import Spread
from engine.exact.next_value import next_measurement
from engine.figures.marks import Values
from engine.formulas.keys import Key
from engine.inputs.entries import DATE, ObservationsInput, OneByOne
from engine.inputs.grid import Grid
from engine.inputs.log import LogField, LogInput
from engine.inputs.priors import LEVEL, Scale, level
from engine.inputs.question import QuestionInput
from engine.inputs.spread import JOINT, SD_PRIOR
from engine.observations.normal import (
    NORMAL,
    SPREAD_INPUT,
    Normal,
    UpdateWithSpread,
    data_and_spread,
    t_test,
    update_both,
)
from engine.observations.readings import SUMMARY_ROLES
from engine.observations.units import UNIT
from engine.views import prediction
from engine.views.default_factor import with_default_factor
from engine.views.evidence import EvidenceView
from engine.views.prediction import Forecast, PredictiveCheck
from engine.views.summary import Summary
from engine.wording.numbers import PLAIN, WHOLE

FUTURE = Number(
    "future", "Predict the average of this many further values", default=1, unit=WHOLE, low=1, high=1e9, refits=False
)
_QUESTION = QuestionInput("the average", PLAIN, LEVEL.support)
_SPREAD_TIP = "The standard deviation: how far a single value typically lies from the average."


def _predict(updated: Updated, count: float, *, before: bool = False) -> Belief | None:
    data, spread = data_and_spread(updated.observed)
    prior, result = updated.problem.prior, updated.result
    if before and not prior.proper:
        return None
    if isinstance(spread, float):
        return next_measurement(prior if before else result.posterior, spread / count**0.5)
    assert isinstance(result, UpdateWithSpread)
    return _expected(prior, spread, count) if before else measurement.average_of(count, result.both, prior, data)


@lru_cache(maxsize=4)
def _expected(prior: Belief, spread: Spread, count: float) -> Belief | None:
    """What the priors alone predict, which new rows leave as it was."""
    return measurement.average_of(count, update_both(prior, spread, NormalStatistics()), prior, NormalStatistics())


class Measurement(OneParameter):
    title = "Measurement"
    question = "What is the true average?"
    icon = "ruler"
    roles = ("value", *SUMMARY_ROLES, "date", "unit")
    priors = NORMAL.priors
    settings = (FUTURE, _QUESTION.null, *_QUESTION.settings)

    def kind(self, recipe: Recipe) -> Normal:
        return NORMAL

    def question_input(self, recipe: Recipe) -> QuestionInput:
        return _QUESTION

    def observations_input(self, recipe: Recipe) -> ObservationsInput:
        name = NORMAL.heading(recipe)
        entry = OneByOne("value", {}, lambda row: str(row.get("value", "")), name)
        summary = Grid(NORMAL.summarised(recipe), title="Summary")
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
        count = FUTURE.read(updated.recipe)
        label = f"Next {NORMAL.what(updated.recipe)}" if count == 1 else f"Average of the next {count:,.0f}"
        return Forecast(
            NORMAL.with_unit(updated.recipe, label),
            PLAIN,
            updated.summary.interval,
            after=partial(_predict, updated, count),
            before=partial(_predict, updated, count, before=True),
            check=partial(self._check, updated),
            updated=not updated.likelihood.empty,
        )

    def _check(self, updated: Updated) -> PredictiveCheck | None:
        if "squares" in updated.observed.extras:
            return None
        values, label = updated.observed.values, NORMAL.heading(updated.recipe)
        if len(values) < prediction.FEWEST_ROWS and (single := _predict(updated, 1)):
            return prediction.few_rows_check(Summary(Quantity(label, single), updated.summary.interval), None, values)
        values, rng = values[prediction.checked_rows(len(values))], np.random.default_rng(0)
        draws = self.draw(updated, prediction.REPLICATES, rng)
        replicates = rng.normal(draws["mean"], self._sds(updated, draws), (len(values), prediction.REPLICATES))
        return prediction.rows_check(values, replicates.T, label, PLAIN)

    def others(self, updated: Updated, forecast: Forecast) -> dict[str, Quantity]:
        recipe, result = updated.recipe, updated.result
        others = {}
        if isinstance(result, UpdateWithSpread) and result.both.sd.proper:
            others["sd"] = Quantity(NORMAL.with_unit(recipe, "Spread of single values"), result.both.sd)
        if (single := _predict(updated, 1)) is not None:
            others["next"] = Quantity(NORMAL.with_unit(recipe, f"Next {NORMAL.what(recipe)}"), single)
        if FUTURE.key in updated.recipe.options and forecast.summary:
            others["future"] = forecast.summary.quantity
        return others

    def draw(self, updated: Updated, count: int, rng: np.random.Generator) -> Draws:
        result, data = updated.result, data_and_spread(updated.observed)[0]
        if not (isinstance(result, UpdateWithSpread) and result.both.sd.proper):
            return super().draw(updated, count, rng)
        means, sds = measurement.paired_draws(result.both, updated.problem.prior, data, count, rng)
        return {"mean": means, "sd": sds}

    def _sds(self, updated: Updated, draws: Draws) -> Values | float:
        spread = data_and_spread(updated.observed)[1]
        return spread if isinstance(spread, float) else draws["sd"]

    def predictions(self, updated: Updated) -> dict[str, str]:
        data, spread = data_and_spread(updated.observed)
        sd = f"{spread!r}" if isinstance(spread, float) and data.empty else "sd"
        count = int(FUTURE.read(updated.recipe))
        average = f"~ Normal((next + {count - 1} * mean) / {count}, {sd} * sqrt({count - 1}) / {count})"
        return {"next": f"next ~ Normal(mean, {sd})", "future": f"future {average if count > 1 else '= next'}"}

    def derive(self, updated: Updated, draws: Draws, rng: np.random.Generator) -> Draws:
        if "sd" not in draws and isinstance(updated.result, UpdateWithSpread):
            return {}
        means, sds, count = draws["mean"], self._sds(updated, draws), FUTURE.read(updated.recipe)
        single = rng.normal(means, sds)
        return {"next": single, "future": (single + rng.normal((count - 1) * means, sds * (count - 1) ** 0.5)) / count}

    def more_figures(self, recipe: Recipe, summaries: Mapping[str, Summary]) -> list[KeyFigure]:
        spread = summaries.get("sd")
        return [KeyFigure("Spread of single values", spread.write(spread.median), _SPREAD_TIP)] if spread else []

    def weighing(self, updated: Updated) -> Scale:
        result, spread = updated.result, data_and_spread(updated.observed)[1]
        if isinstance(spread, float):
            return level(spread)
        assert isinstance(result, UpdateWithSpread)
        return level(result.both.sd.median)

    def carried_over(self, updated: Updated, fresh: Recipe) -> Recipe:
        result = updated.result
        if not isinstance(result, UpdateWithSpread):
            return SPREAD_INPUT.with_known(super().carried_over(updated, fresh), data_and_spread(updated.observed)[1])
        if result.both.joint:
            return replace(fresh, priors={JOINT: result.both.joint.text(12)})
        return SD_PRIOR.carried_over(super().carried_over(updated, fresh), updated.recipe.name, result.both.sd)


ANALYSIS = Measurement()
