"""Should we ship it? An experiment read out from its raw rows, or planned before there are any."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from engine.analyses.experiment import health, sentences
from engine.analyses.experiment.advice import advice
from engine.analyses.experiment.beliefs import ArmBeliefs
from engine.analyses.experiment.enrolment import enrolled
from engine.analyses.experiment.fit import Experiment, Readout
from engine.analyses.experiment.history import history_page
from engine.analyses.experiment.inputs import (
    ADJUST_FOR,
    CONTROL,
    EXPORT,
    LIFT_PRIOR,
    SEGMENTS,
    TIPS,
    ControlInput,
    MetricsInput,
    control_among,
    metric_candidates,
    primary_among,
    unit_noun,
)
from engine.analyses.experiment.measuring import design_of
from engine.analyses.experiment.metrics import METRICS
from engine.analyses.experiment.plan import PLAN_SETTINGS, ExperimentPlan, plan_settings, planned
from engine.analyses.experiment.posterior import as_model, posterior_of
from engine.analyses.experiment.traits import segments_of
from engine.analyses.experiment.views import scorecard_page, segments_page
from engine.beliefs.belief import Belief
from engine.contract.analysis import Analysis, Fit, ModelText
from engine.contract.assumptions import Policy
from engine.contract.cards import Card
from engine.contract.finding import Finding, View
from engine.contract.prior_tests import PriorTest, to_default
from engine.contract.recipe import Recipe
from engine.contract.roles import Roles
from engine.contract.settings import INTERVAL
from engine.contract.topics import Topic
from engine.decisions.evidence import chance_of_luck
from engine.errors import InputError, blaming
from engine.formulas.keys import Key
from engine.inputs.arms import SPLIT, labels_of
from engine.inputs.fields import ColumnsInput, SettingsInput
from engine.inputs.priors import LEFT_TO_THE_DATA
from engine.wording.dates import span_words
from engine.wording.nouns import listed
from engine.wording.numbers import LIFT

_ASSIGNMENT = ("group", "unit", "date")
_MOST_SEGMENTS = 10  # columns
_PAGES = {"Scorecard": scorecard_page, "Segments": segments_page, "Over time": history_page}
_MODEL = (
    "Student's t likelihood for each variant's level in each metric, with errors by the delta method over {}{}. "
    "Segments were partly pooled"
)


def _prior_summary(recipe: Recipe) -> str:
    return "Your prior on the lift" if LIFT_PRIOR.key in recipe.priors else LEFT_TO_THE_DATA


def _prior(recipe: Recipe) -> Belief | None:
    prior = LIFT_PRIOR.read(recipe)
    if prior.proper:
        return prior
    if prior.support != LIFT_PRIOR.scale.support:
        raise InputError("A prior on the lift needs two ends. Give a range that you find likely.", field="priors.lift")
    return None


class ExperimentAnalysis(Analysis[Experiment | ExperimentPlan, Sequence[ArmBeliefs]]):
    title = "Experiment"
    question = "Should we ship it?"
    icon = "flask-outline"
    topic = Topic.CHOICE
    known_as = "A/B test, split test, randomised trial, RCT, uplift, guardrail metrics, CUPED, sample size"
    roles = (*_ASSIGNMENT, SEGMENTS.key, ADJUST_FOR.key)
    priors = (LIFT_PRIOR.key,)
    settings = (METRICS, CONTROL, SPLIT, *PLAN_SETTINGS)

    def cards(self, recipe: Recipe) -> Sequence[Card]:
        linked = LIFT_PRIOR.is_linked(recipe)
        if recipe.outline is None:
            plan = Card("Before it starts", [SettingsInput(plan_settings(recipe))])
            return [Card("Who saw what", [EXPORT]), *([Card("Before the data", [LIFT_PRIOR])] if linked else []), plan]
        unit = recipe.columns.get("unit", "user")
        return [
            Card("Who saw what", [EXPORT, ControlInput(labels_of(recipe))]),
            Card("Metrics", [MetricsInput(metric_candidates(recipe), unit_noun(str(unit)))]),
            Card("Look closer", [ColumnsInput([ADJUST_FOR, SEGMENTS], EXPORT.choose, TIPS)]),
            Card("Before the data", [LIFT_PRIOR, SettingsInput([INTERVAL])], None if linked else _prior_summary),
        ]

    def check(self, recipe: Recipe) -> Experiment | ExperimentPlan:
        metrics = METRICS.read(recipe)
        if (roles := Roles.of(recipe)) is None:
            if metrics:
                raise InputError("The metrics have no table to be read from. Choose one.", field="data")
            return ExperimentPlan.of(recipe)
        stated = {role: name for role, name in recipe.columns.items() if role in _ASSIGNMENT}
        policy = Policy.of(recipe)
        enrolment = enrolled(Roles.of(replace(recipe, columns=stated)), policy)
        control = control_among(recipe, enrolment.names, enrolment.row_counts)
        primary = primary_among(recipe, metrics)
        design = design_of(enrolment, tuple(column.name for column in roles.columns(ADJUST_FOR.key)), policy)
        for metric in metrics:
            with blaming(metric.field):
                design.measured(metric.measure)
        if len(columns := roles.columns(SEGMENTS.key)) > _MOST_SEGMENTS:
            message = f"There are {len(columns)} columns of segments, and the most is {_MOST_SEGMENTS}. Remove some."
            raise InputError(message, field="columns.segments")
        with blaming("columns.segments"):
            segments = [segments_of(enrolment, column.name) for column in columns]
        return Experiment(design, metrics, primary, segments, control, _prior(recipe))

    def fit(self, problem: Experiment | ExperimentPlan) -> Sequence[ArmBeliefs]:
        return [] if isinstance(problem, ExperimentPlan) else [problem.beliefs(metric) for metric in problem.metrics]

    def as_model(self, problem: Experiment | ExperimentPlan, result: Sequence[ArmBeliefs]) -> ModelText | None:
        return None if isinstance(problem, ExperimentPlan) else as_model(problem, result)

    def present(self, recipe: Recipe, problem: Experiment | ExperimentPlan, fit: Fit[Sequence[ArmBeliefs]]) -> Finding:
        if isinstance(problem, ExperimentPlan):
            return planned(problem)
        found = Readout(recipe, problem, fit.result)
        enrolment = found.enrolment
        words = health.withholding(found) if found.withheld else (sentences.headline(found), sentences.detail(found))
        pages = {**_PAGES, "Health": health.health_page}
        adjusted = listed([f"“{name}”" for name in problem.design.adjusted_for])
        return Finding(
            *words,
            key_figures=[] if found.withheld else sentences.key_figures(found),
            views=[View(name, partial(page, found)) for name, page in pages.items()],
            warnings=health.warnings(found),
            offers=sentences.offers(found),
            claims=found.claims,
            advice="" if found.withheld else advice(found),
            checks=health.checks(found),
            posterior=posterior_of(found),
            prior_tests=_prior_tests(found),
            unit_errors=_unit_errors(found),
            first_actions=_first_actions(found),
            values=partial(_values, found),
            model=_MODEL.format(enrolment.noun.many, f", after a regression on {adjusted}" if adjusted else ""),
            priors=_prior_words(found),
            data=_data_words(found),
            method="closed form",
            rows_used=len(enrolment.rows),
            rows_skipped=sum(enrolment.skipped.values()),
            why_skipped=" or ".join(enrolment.skipped),
        )


def _prior_tests(found: Readout) -> list[PriorTest]:
    if (prior := found.problem.prior) is None:
        return []
    surprise = found.beliefs[found.primary.place].surprise
    return [PriorTest(f"Lift in {found.primary.words}", prior, surprise, to_default(LIFT_PRIOR.key), LIFT)]


def _unit_errors(found: Readout) -> dict[str, float]:
    if found.problem.prior is None:
        return {}
    return {LIFT_PRIOR.key: found.beliefs[found.primary.place].unit_error}


def _prior_words(found: Readout) -> str:
    if found.problem.prior is None:
        return "flat on each level"
    return f"{LIFT_PRIOR.read(found.recipe).text(4)} on each lift in {found.primary.words}, and otherwise flat"


def _data_words(found: Readout) -> str:
    enrolment = found.enrolment
    sizes = listed([f"{len(own):,} in {name}" for name, own in zip(found.names, enrolment.members, strict=True)])
    span = f", {span_words(*enrolment.days.starts[[0, -1]].tolist())}" if enrolment.days else ""
    return f"{enrolment.noun.counted(len(enrolment.arms))} ({sizes}){span}"


def _first_actions(found: Readout) -> dict[str, Any]:
    """An arm pays by what it adds to the primary metric for each unit."""
    names = [found.names[arm] for arm in found.others]
    ships = {f"Ship {name}": {"per": str(Key.of("difference", found.primary.name, name))} for name in names}
    return {**ships, f"Keep {found.names[found.control]}": {}}


def _values(found: Readout) -> dict[Key, float]:
    arms = zip(found.names, found.enrolment.members, strict=True)
    numbers: dict[Key, float] = {Key.of("units", name): len(own) for name, own in arms}
    for scores in found.scores.values():
        for metric, arm, result, _ in scores.values():
            numbers[Key.of("p_luck", metric.name, found.names[arm])] = chance_of_luck(result.log_odds)
    if found.problem.design.adjusted_for:
        numbers[Key("units_saved" if found.days_run is None else "days_saved")] = sentences.saved(found)
    for arm in [] if found.withheld else found.advised("wait")[:1]:
        numbers[Key("units_to_go")] = units = found.units_to_go(arm)
        if (days := found.days_for(units)) is not None:
            numbers[Key("days_to_go")] = days
    return numbers


ANALYSIS = ExperimentAnalysis()
