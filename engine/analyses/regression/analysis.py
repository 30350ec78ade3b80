"""How an outcome goes with other columns, perhaps within groups."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from engine.analyses.regression.advice import advice
from engine.analyses.regression.cases import WHAT_IF, WhatIfInput, what_if_input
from engine.analyses.regression.contrasts import NEGLIGIBLE, Contrasts
from engine.analyses.regression.links import PredictorEffect, links
from engine.analyses.regression.sentences import key_figures, sentences
from engine.analyses.regression.views import effects_page, groups_page
from engine.analyses.regression.what_if import WhatIf
from engine.bases.glm.base import Regressing
from engine.bases.glm.curve import curve_page, data_preview
from engine.bases.glm.departures.checking import checked_design
from engine.bases.glm.design import Design
from engine.bases.glm.fitted import Fitted
from engine.bases.glm.groups import VARYING
from engine.bases.glm.inputs import (
    DATED,
    FREQUENCY,
    GROUPS,
    ROLES,
    SETTINGS,
    WHERE_NEEDED,
    chosen_names,
    form_inputs,
    read_design,
)
from engine.bases.glm.linear import Linear, slots
from engine.bases.glm.outcome import likely_family, outcome_roles
from engine.bases.glm.phrases import method
from engine.bases.glm.predictors import INTERACTIONS, pair_names
from engine.bases.glm.writer import Writer
from engine.bases.sampled.base import method_card
from engine.bases.sampled.priors import priors_card
from engine.bases.sampled.script import roles_of
from engine.contract.cards import Card
from engine.contract.claims import Claim
from engine.contract.comparable import CHECK_SETTINGS
from engine.contract.finding import Finding, View
from engine.contract.posterior import Posterior
from engine.contract.recipe import Recipe
from engine.contract.roles import Roles
from engine.contract.settings import INTERVAL
from engine.contract.topics import Topic
from engine.inputs.fields import SettingsInput, TicksInput
from engine.inputs.observations import Layout, ObservationsInput
from engine.inputs.role import Hint, Role
from engine.mcmc.snapshot import Snapshot
from engine.wording.nouns import ROW

_DRIVERS = Hint(
    "What might the outcome depend on?",
    "Choose one or more columns. Leave out any that follow from the outcome.",
    none="None of them",
)
_PREDICTORS = Role(
    "predictors", "Predictors", ("number", "yes_no", "text"), several=True, own_hint=_DRIVERS, as_labels=True
)
_MOST_PAIRED = 25  # predictors whose interactions are offered


@dataclass(frozen=True, eq=False)
class RegressionProblem(Linear):
    what_if: WhatIfInput


class Regression(Regressing[RegressionProblem]):
    title = "Regression"
    question = "What drives an outcome?"
    icon = "chart-scatter-plot"
    topic = Topic.RELATION
    known_as = "linear model, logistic, GLM, two-way ANOVA, ANCOVA, drivers, predict, multilevel, mixed model"
    roles = (ROLES[0], _PREDICTORS.key, *ROLES[1:])
    stated_roles = (FREQUENCY.key,)
    settings = (*SETTINGS, INTERACTIONS, NEGLIGIBLE, WHAT_IF, *CHECK_SETTINGS)

    def cards(self, recipe: Recipe) -> Sequence[Card]:
        names = chosen_names(recipe, _PREDICTORS.key)
        groups = chosen_names(recipe, GROUPS.key)
        pairs = INTERACTIONS.read(recipe) or ()
        form = form_inputs(recipe, names, groups)
        if len(names) > 1 or pairs:
            form.insert(1, TicksInput(INTERACTIONS, pair_names(names[:_MOST_PAIRED]), WHERE_NEEDED))
        if names:
            form.append(SettingsInput([NEGLIGIBLE]))
        sources = [*names, *(pair.replace(" × ", ":") for pair in pairs)]
        roles = [*outcome_roles(recipe), _PREDICTORS, GROUPS, DATED, FREQUENCY]
        return [
            Card("Observations", [ObservationsInput(layouts=[Layout("One row for each observation", roles)])]),
            Card("Model", form),
            priors_card(recipe, slots(recipe, likely_family(recipe), sources, groups, VARYING.read(recipe) or ())),
            method_card(),
        ]

    def check(self, recipe: Recipe) -> RegressionProblem:
        roles = roles_of(recipe)
        checked = checked_design(recipe, roles, partial(_design, recipe, roles))
        return RegressionProblem(**vars(Writer(recipe, roles, checked).finish()), what_if=what_if_input(checked.design))

    def describe(self, recipe: Recipe, problem: RegressionProblem, run: Snapshot) -> Finding:
        fitted = Fitted(problem, run, INTERVAL.read(recipe))
        design = problem.design
        found = links(fitted)
        what_if = WhatIf(recipe, fitted, problem.what_if)
        return Finding(
            *sentences(fitted, found),
            key_figures(fitted, found),
            [*_views(recipe, fitted, found), what_if.view()],
            advice=advice(fitted, found),
            claims=[Claim("link", (link.source,)) for link in found if link.clear],
            posterior=Posterior(fitted.quantities),
            values=what_if.values,
            preview=partial(data_preview, design),
            model=method(design),
            data=f"{ROW.counted(len(design.rows.used))} of {design.outcome.column.name}",
        )


def _design(recipe: Recipe, roles: Roles) -> Design:
    groups = roles.columns(GROUPS.key)
    if GROUPS.key not in recipe.columns:  # a column with another role only happens to have that name
        groups = [each for each in groups if each not in (roles.column("outcome"), *roles.columns(_PREDICTORS.key))]
    return read_design(recipe, roles, _PREDICTORS.key, groups)


def _views(recipe: Recipe, fitted: Fitted, found: Sequence[PredictorEffect]) -> list[View]:
    """An average slope says little of a curve, so where one number is all there is and it bends, its curve leads."""
    design = fitted.design
    views = [View("Effects", partial(effects_page, fitted, found))]
    if found:
        along = [link.predictors[0] for link in found]
        first = next((each for each in along if each.continuous), along[0])
        only_a_curve = len(design.predictors) == 1 and design.splines
        views.insert(0 if only_a_curve else 1, View("Fitted curve", partial(curve_page, fitted, first)))
        views.append(View("Contrasts", Contrasts(recipe, fitted).page))
    if any(groups.origin != "date" for groups in design.groups):
        views.append(View("Groups", partial(groups_page, fitted)))
    return views


ANALYSIS = Regression()
