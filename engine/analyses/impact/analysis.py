"""Did it make a difference from this date? A series against what it would have been without the action."""

from collections.abc import Sequence
from functools import partial

from engine.analyses.impact.checks import impact_checks
from engine.analyses.impact.fit import Impact, ImpactProblem, fit_impact
from engine.analyses.impact.inputs import ACTION, END, OBSERVATIONS, OUTCOME, START, TREATED, as_measured
from engine.analyses.impact.problem import read_problem
from engine.analyses.impact.sentences import TOTAL, ImpactWording
from engine.analyses.impact.views import before_page, effect_page, impact_page, placebo_page
from engine.bases.series.events import EVENTS, EventsInput
from engine.bases.series.fitting import PERIOD
from engine.bases.series.flows import COMBINE
from engine.bases.series.reading import PER
from engine.bases.series.speech import Speech
from engine.contract.analysis import Analysis, Fit
from engine.contract.assumptions import DRIFT
from engine.contract.cards import Card
from engine.contract.claims import Claim
from engine.contract.finding import Finding, View
from engine.contract.posterior import Posterior
from engine.contract.recipe import Recipe
from engine.contract.settings import ASSUMPTIONS, INTERVAL
from engine.contract.topics import Topic
from engine.formulas.keys import Key
from engine.inputs.column_words import with_column_words
from engine.inputs.fields import SettingsInput, WordsInput


class ImpactOfAnAction(Analysis[ImpactProblem, Impact]):
    title = "Impact"
    question = "Did it make a difference from this date?"
    icon = "calendar-arrow-right"
    topic = Topic.TIME
    known_as = "before and after, campaign, causal impact, difference in differences, interrupted time series"
    roles = ("time", "value", "controls", "group")
    settings = (START, END, TREATED, PER, COMBINE, PERIOD, EVENTS)

    def cards(self, recipe: Recipe) -> Sequence[Card]:
        periods = [SettingsInput([PER, COMBINE])] if recipe.data is not None else []
        further = [WordsInput([OUTCOME, ACTION]), SettingsInput([PERIOD, INTERVAL, ASSUMPTIONS])]
        return [
            Card("Observations", [OBSERVATIONS, *periods]),
            Card("Your question", [SettingsInput([START, END])]),
            Card("Other events", [EventsInput()], lambda _: "Holidays, outages and rows to leave out"),
            Card("Words and method", further, lambda _: "What to call things, seasons of your own, and the interval"),
        ]

    def check(self, recipe: Recipe) -> ImpactProblem:
        return read_problem(recipe)

    def sketched(self, problem: ImpactProblem) -> ImpactProblem:
        return problem._replace(sketch=True)

    def fit(self, problem: ImpactProblem) -> Impact:
        return fit_impact(problem)

    def present(self, recipe: Recipe, problem: ImpactProblem, fit: Fit[Impact]) -> Finding:
        impact, series = fit.result, problem.panel.series
        group = with_column_words(recipe).noun("group", "group")
        action = recipe.noun(ACTION.key, ACTION.default).one
        speech = Speech.of(as_measured(recipe), series)
        wording = ImpactWording(problem, impact, speech, INTERVAL.read(recipe), group, action)
        return Finding(
            headline=wording.headline(),
            detail=wording.detail(),
            key_figures=wording.key_figures(),
            views=[
                View("Impact", partial(impact_page, wording, recipe)),
                View("Effect", lambda _: effect_page(wording)),
                View("Fit before", lambda _: before_page(wording)),
                View("Placebo dates", lambda _: placebo_page(wording)),
            ],
            advice=wording.advice(),
            claims=[Claim("effect")] if impact.claimed else [],
            checks=impact_checks(wording),
            allowed_for=[DRIFT.key] if impact.before.moving_log_odds > 0 else [],
            posterior=Posterior.of_draws(wording.quantities),
            first_actions={"Do it again": {"per": str(TOTAL)}, "Stop": {}},
            values=partial(_values, impact),
            model=_description(wording),
            priors="weak defaults on its parts, scaled to the data",
            data=series.extent,
            method="Kalman filter",
            rows_used=problem.panel.rows_used,
            rows_skipped=series.skipped,
            scaled_priors=True,
        )


def _description(wording: ImpactWording) -> str:
    model = wording.impact.model
    comparison = model.comparison
    ratio = f", of the ratio to {wording.names(comparison.peers)}" if comparison.parallel else ""
    regressed = ", with regressors from the controls" if model.fitted.controls is not None else ""
    return f"{model.fitted.description}{ratio}{regressed}, weighed on the rows before the start and run on from there"


def _values(impact: Impact) -> dict[Key, float]:
    return {
        Key("log_bf_effect"): impact.log_odds,
        Key("placebos"): len(impact.placebos),
        Key("false_alarms"): sum(test.beyond_chance for test in impact.placebos),
    }


ANALYSIS = ImpactOfAnAction()
