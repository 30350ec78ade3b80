"""How long things last, when some have not ended yet."""

from collections.abc import Sequence
from functools import partial

from engine.analyses.survival.advice import advice
from engine.analyses.survival.claims import SurvivalEvidence
from engine.analyses.survival.fit import Lifetimes
from engine.analyses.survival.inputs import (
    BASELINE,
    BEYOND,
    BY_DATES,
    BY_TIME,
    MEDIAN,
    PREDICTORS,
    SHAPE,
    SLOPES,
    UNTIL,
    is_dated,
)
from engine.analyses.survival.model import SurvivalProblem, read_problem
from engine.analyses.survival.pictures import curves_picture
from engine.analyses.survival.retention import retention_page
from engine.analyses.survival.sentences import cautions, data_words, key_figures, model_words, sentences
from engine.analyses.survival.views import curves_page, drivers_page, medians_page, ratios_page
from engine.bases.glm.inputs import chosen_names
from engine.bases.glm.outcome import SUCCESS
from engine.bases.sampled.base import Guided, method_card
from engine.bases.sampled.priors import priors_card
from engine.contract.cards import Card, Input
from engine.contract.comparable import CHECK_SETTINGS
from engine.contract.finding import MISSING_CELL, Finding, View
from engine.contract.posterior import Posterior
from engine.contract.recipe import Recipe
from engine.contract.settings import INTERVAL
from engine.contract.topics import Topic
from engine.inputs.as_labels import AS_LABELS
from engine.inputs.fields import LabelInput, SettingsInput
from engine.inputs.observations import ObservationsInput
from engine.mcmc.snapshot import Snapshot


class Survival(Guided[SurvivalProblem]):
    title = "Survival"
    question = "How long do things last, and for whom longer?"
    icon = "stairs-down"
    topic = Topic.TIME
    known_as = "churn, retention, Kaplan-Meier, Cox, log-rank, hazard, time to event, lifetime, censored"
    roles = ("time", "event", "start", "end", "group", PREDICTORS.key)
    stated_roles = (PREDICTORS.key,)
    priors = (SHAPE.key, MEDIAN.key, "slope", "slope[]")
    settings = (SUCCESS, BASELINE, BEYOND, UNTIL, AS_LABELS, *CHECK_SETTINGS)

    def cards(self, recipe: Recipe) -> Sequence[Card]:
        observations: list[Input] = [ObservationsInput(layouts=[BY_TIME, BY_DATES])]
        if is_dated(recipe):
            observations.append(SettingsInput([UNTIL]))
        grouped = recipe.columns.get("group", recipe.outline and recipe.outline.has("group"))
        compare = [LabelInput(BASELINE, "group")] if grouped or BASELINE.key in recipe.options else []
        predictors = chosen_names(recipe, PREDICTORS.key) if PREDICTORS.key in recipe.columns else []
        return [
            Card("Observations", observations),
            Card("Your question", [SettingsInput([BEYOND]), *compare]),
            priors_card(recipe, [MEDIAN, SHAPE, *SLOPES.slots(recipe, predictors)]),
            method_card(),
        ]

    def check(self, recipe: Recipe) -> SurvivalProblem:
        return read_problem(recipe)

    def describe(self, recipe: Recipe, problem: SurvivalProblem, run: Snapshot) -> Finding:
        found = Lifetimes(recipe, problem, run, INTERVAL.read(recipe))
        evidence = SurvivalEvidence(found)
        lives = problem.lives
        shares = found.shares_ended()
        return Finding(
            *sentences(found, evidence),
            key_figures(found, evidence),
            _views(found, evidence),
            cautions(found),
            advice=advice(found, evidence),
            claims=evidence.claims,
            checks=problem.checks,
            posterior=Posterior(found.quantities | shares, for_links=tuple(shares)),
            values=found.values,
            preview=partial(curves_picture, lives),
            model=model_words(found),
            data=data_words(lives),
            why_skipped="that had not started yet or lack a needed cell" if lives.unbegun else MISSING_CELL,
        )


def _views(found: Lifetimes, evidence: SurvivalEvidence) -> list[View]:
    lives = found.lives
    views = [View("Survival", partial(curves_page, found, next(iter(evidence.drivers), None)))]
    if lives.predictors:
        views.append(View("Drivers", partial(drivers_page, found, evidence.drivers)))
    if lives.dates:
        views.append(View("Retention", partial(retention_page, lives)))
    if any(map(found.has_median, lives.groups)):
        views.append(View("Median times", partial(medians_page, found)))
    if found.others:
        views.append(View("Hazard ratios", partial(ratios_page, found)))
    return views


ANALYSIS = Survival()
