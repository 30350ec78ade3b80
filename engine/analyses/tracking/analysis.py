"""Where is it now, and where is it heading? The level of a series, its trend and a forecast."""

from collections.abc import Sequence
from functools import partial

from engine.analyses.tracking.fit import Tracked, TrackingProblem, read_problem
from engine.analyses.tracking.inputs import QUESTION, prior_inputs, question_settings
from engine.analyses.tracking.outlook import Outlook
from engine.analyses.tracking.priors import prior_tests, priors_page
from engine.analyses.tracking.record import record_steps
from engine.analyses.tracking.sentences import TrackingWording
from engine.analyses.tracking.target import target_page
from engine.analyses.tracking.views import changes_page, now_page
from engine.bases.series import fitting
from engine.bases.series.events import EventsInput
from engine.bases.series.finding import with_method
from engine.bases.series.flows import COMBINE
from engine.bases.series.incidents import Story
from engine.bases.series.inputs import KIND, ROLES, SeriesWords, observations_input
from engine.bases.series.patterns import pattern_page, patterns
from engine.bases.series.reading import PER, period_settings
from engine.bases.series.speech import Speech
from engine.beliefs.sampled import Sampled
from engine.checks.work import finish
from engine.contract.analysis import Analysis, Fit
from engine.contract.cards import Card
from engine.contract.finding import Finding, View
from engine.contract.posterior import Posterior, Quantity
from engine.contract.recipe import Recipe
from engine.contract.settings import ASSUMPTIONS, INTERVAL
from engine.contract.topics import Topic
from engine.formulas.keys import Key
from engine.inputs.fields import SettingsInput, WordsInput
from engine.inputs.priors import LEFT_TO_THE_DATA
from engine.observations.kind import SUCCESS
from engine.views.tab_names import PRIORS
from engine.wording.nouns import listed
from engine.wording.numbers import PLAIN, Unit

START = Key("start")
TOTAL = Key("forecast_total")
_PRIOR_NAMES = {"start": "the starting level", "speed": "the level's typical move in one row"}


class Tracking(Analysis[TrackingProblem, Tracked]):
    title = "Tracking"
    question = "Where is it now, and where is it heading?"
    icon = "chart-timeline-variant"
    topic = Topic.TIME
    known_as = "forecast, predict, time series, trend, seasonality, KPI, anomaly, Kalman filter, ARIMA, Prophet"
    roles = ROLES
    priors = tuple(_PRIOR_NAMES)
    settings = (KIND, SUCCESS, PER, COMBINE, *fitting.SETTINGS, *QUESTION)

    def cards(self, recipe: Recipe) -> Sequence[Card]:
        observations = [SettingsInput([KIND]), observations_input(recipe), SettingsInput(period_settings(recipe))]
        further = [WordsInput(SeriesWords.asked(recipe)), SettingsInput([fitting.PERIOD, INTERVAL, ASSUMPTIONS])]
        return [
            Card("Observations", observations),
            Card("Allow for", [EventsInput()]),
            Card("Your question", [SettingsInput(question_settings(recipe))]),
            Card("Before the data", prior_inputs(recipe), _priors_in_brief),
            Card("Words and method", further, lambda _: "What to call things, seasons of your own, and the interval"),
        ]

    def check(self, recipe: Recipe) -> TrackingProblem:
        return read_problem(recipe)

    def fit(self, problem: TrackingProblem) -> Tracked:
        _ = problem.fitted.model
        return Tracked(problem.fitted)

    def present(self, recipe: Recipe, problem: TrackingProblem, fit: Fit[Tracked]) -> Finding:
        fitted = problem.fitted
        story = Story(fitted, Speech.of(recipe, fitted.series))
        outlook = Outlook(recipe, fit.result, story)
        wording = TrackingWording(outlook)
        posterior = _posterior(wording)
        start = posterior.marginals[START]
        stated = [f"{prior.text(4)} on {_PRIOR_NAMES[key]}" for key, prior in problem.priors.items()]
        finding = Finding(
            headline=wording.headline(),
            detail=wording.detail(),
            key_figures=wording.key_figures(),
            views=_views(wording, start),
            warnings=outlook.notices(),
            advice=wording.advice(),
            claims=wording.claims,
            posterior=posterior,
            prior_tests=prior_tests(problem, start),
            first_actions={"Go ahead": {"per": str(TOTAL)}, "Do nothing": {}} if outlook.adds_up else {},
            values=partial(_values, outlook),
            model=f"{fitted.description}, with central intervals",
        )
        return with_method(finding, recipe, story, stated)


def _priors_in_brief(recipe: Recipe) -> str:
    stated = [name for key, name in _PRIOR_NAMES.items() if key in recipe.priors]
    return f"Your view of {listed(stated)}" if stated else LEFT_TO_THE_DATA


def _views(wording: TrackingWording, start: Quantity) -> list[View]:
    outlook = wording.outlook
    found = patterns(outlook.story)
    return [
        View("Now and next", partial(now_page, wording)),
        View("Target", partial(target_page, wording), for_reports=outlook.threshold is not None),
        View("Changes", lambda _: changes_page(wording)),
        *([View("Pattern", lambda _: pattern_page(found))] if found else []),
        View("Track record", lambda _: finish(record_steps(outlook)), steps=lambda _: record_steps(outlook)),
        View(PRIORS, lambda _: priors_page(outlook, start), for_reports=bool(outlook.recipe.priors)),
    ]


def _posterior(wording: TrackingWording) -> Posterior:
    outlook = wording.outlook
    series, paths, unit = outlook.series, outlook.paths, wording.speech.unit
    model, calendar = outlook.story.fitted.model, series.calendar
    rate = series.kind == "rate"
    support = series.support
    whole = series.kind == "counts"
    growth = Unit(percent=rate, change=rate)
    quantities = {
        Key("now"): Quantity("Level now", Sampled(model.now, support=support), unit),
        Key("growth"): Quantity(f"Growth per {calendar.period.one}", Sampled(model.growth), growth),
        TOTAL: Quantity(f"Total of the {wording.next_stretch}", Sampled(outlook.total, whole or rate), PLAIN),
        START: Quantity("Starting level", Sampled(outlook.tracked.start, support=support), unit),
    }
    coming = paths.seen if rate else paths.amounts
    for step, time in enumerate(paths.times[: outlook.horizon].tolist()):
        belief = Sampled(coming[:, step], whole, support)
        quantities[Key("forecast", (str(step + 1),))] = Quantity(f"Forecast for {calendar.name(time)}", belief, unit)
    return Posterior.of_draws(quantities)


def _values(outlook: Outlook) -> dict[Key, float]:
    if outlook.chance_above is None or outlook.chance is None:
        return {}
    return {Key("p_above"): outlook.chance_above, Key("p_target"): outlook.chance}


ANALYSIS = Tracking()
