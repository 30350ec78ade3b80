"""How long things last, when some have not ended yet: a Weibull model with censoring."""

from collections.abc import Sequence
from functools import partial

from engine.analyses.survival.fit import Lifetimes
from engine.analyses.survival.inputs import BASELINE, BEYOND, MEDIAN, ROLES, SHAPE
from engine.analyses.survival.model import SurvivalProblem, read_problem
from engine.analyses.survival.sentences import cautions, sentences
from engine.analyses.survival.views import curves_page, medians_page, ratios_page, steps_preview
from engine.bases.glm.outcome import SUCCESS
from engine.bases.sampled.base import Guided, method_card
from engine.bases.sampled.priors import priors_card
from engine.contract.cards import Card
from engine.contract.comparable import CHECK_SETTINGS
from engine.contract.finding import Finding, View
from engine.contract.posterior import Posterior
from engine.contract.recipe import Recipe
from engine.contract.settings import INTERVAL
from engine.inputs.entries import Layout, ObservationsInput
from engine.inputs.fields import LabelInput, SettingsInput
from engine.mcmc.snapshot import Snapshot
from engine.views.summary import key_figure
from engine.wording.nouns import ROW, Noun

_EVENT = Noun("event", "events")


class Survival(Guided[SurvivalProblem]):
    title = "Survival"
    question = "How long do things last, and for whom longer?"
    icon = "stairs-down"
    roles = ("time", "event", "group")
    priors = (SHAPE.key, MEDIAN.key)
    settings = (SUCCESS, BASELINE, BEYOND, *CHECK_SETTINGS)

    def cards(self, recipe: Recipe) -> Sequence[Card]:
        grouped = recipe.columns.get("group", recipe.outline and recipe.outline.has("group"))
        compare = [LabelInput(BASELINE, "group")] if grouped or BASELINE.key in recipe.options else []
        return [
            Card("Observations", [ObservationsInput(layouts=[Layout("One row for each", ROLES)])]),
            Card("Question", [SettingsInput([BEYOND]), *compare]),
            priors_card(recipe, [MEDIAN, SHAPE]),
            method_card(),
        ]

    def check(self, recipe: Recipe) -> SurvivalProblem:
        return read_problem(recipe)

    def describe(self, recipe: Recipe, problem: SurvivalProblem, run: Snapshot) -> Finding:
        found = Lifetimes(recipe, problem.column, problem.groups, problem.baseline, run, INTERVAL.read(recipe))
        ended = sum(group.events.sum() for group in problem.groups)
        views = [
            View("Survival", partial(curves_page, found, problem.order)),
            View("Median times", partial(medians_page, found)),
        ]
        shown = [problem.baseline, *found.others][:2]
        figures = [key_figure(found.median(group), "The time by which half have ended.") for group in shown]
        if found.others:
            views.append(View("Hazard ratios", partial(ratios_page, found)))
            figures.append(key_figure(found.ratio(shown[1]), "The risk of ending at any moment, as a ratio."))
        else:
            figures.append(key_figure(found.lasting(shown[0])))
        return Finding(
            *sentences(found, problem.grouped_by),
            figures,
            views,
            cautions(found),
            posterior=Posterior(found.quantities),
            values=found.values,
            preview=partial(steps_preview, problem.column, problem.groups, problem.order),
            model="Weibull survival with right censoring" + (", and one shape for all groups" if found.others else ""),
            data=f"{_EVENT.counted(ended)} in {ROW.counted(len(problem.rows.used))} of {problem.column}",
        )


ANALYSIS = Survival()
