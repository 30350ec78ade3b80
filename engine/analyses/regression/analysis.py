"""How an outcome goes with other columns, perhaps within groups."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from engine.analyses.regression.cases import WHAT_IF, WhatIfInput, what_if_input
from engine.analyses.regression.sentences import by_strength, claims, key_figures, sentences
from engine.analyses.regression.views import effects_page, groups_page
from engine.analyses.regression.what_if import WhatIf
from engine.bases.glm.cautions import cautions
from engine.bases.glm.curve import curve_page, data_preview
from engine.bases.glm.design import VARYING, chosen_names, design_of
from engine.bases.glm.families import FAMILY
from engine.bases.glm.fitted import Fitted, maximum_likelihood_estimates
from engine.bases.glm.linear import GROUP_SD, PRIOR_KEYS, Linear, Writer, slots, varying_slot
from engine.bases.glm.outcome import SUCCESS, family_choice, likely_family, outcome_roles, read_outcome
from engine.bases.glm.predictors import INTERACTIONS, pair_names
from engine.bases.sampled.base import Guided, method_card
from engine.bases.sampled.priors import priors_card
from engine.bases.sampled.script import roles_of
from engine.contract.cards import Card, Input
from engine.contract.comparable import CHECK_SETTINGS
from engine.contract.finding import Finding, View
from engine.contract.posterior import Posterior
from engine.contract.recipe import Recipe
from engine.contract.settings import INTERVAL
from engine.inputs.entries import Layout, ObservationsInput
from engine.inputs.fields import SettingsInput, TicksInput
from engine.inputs.role import GROUP, Hint, Role
from engine.mcmc.snapshot import Snapshot
from engine.wording.nouns import ROW, Noun, listed

_DRIVERS = Hint(
    "What might the outcome depend on?",
    "Choose one or more columns. Leave out any that follow from the outcome.",
    none="None of them",
)
_PREDICTORS = Role("predictors", "Predictors", ("number", "yes_no", "text"), several=True, own_hint=_DRIVERS)
_GROUP = Role("group", "Group", ("text",), optional=True, own_hint=GROUP._replace(called="group"))
_GROUPS = Noun("group", "groups")
_MOST_PAIRED = 25  # predictors whose interactions are offered


@dataclass(frozen=True, eq=False)
class RegressionProblem(Linear):
    what_if: WhatIfInput


class Regression(Guided[RegressionProblem]):
    title = "Regression"
    question = "What drives an outcome?"
    icon = "chart-scatter-plot"
    roles = ("outcome", "predictors", "group", "trials", "exposure")
    priors = (*PRIOR_KEYS, "group_sd", "group_sd[]")
    settings = (FAMILY, SUCCESS, INTERACTIONS, VARYING, WHAT_IF, *CHECK_SETTINGS)

    def cards(self, recipe: Recipe) -> Sequence[Card]:
        names = chosen_names(recipe, "predictors")
        grouped = bool(chosen_names(recipe, "group"))
        pairs = INTERACTIONS.read(recipe) or ()
        varying = VARYING.read(recipe) or ()
        shape: list[Input] = [SettingsInput([family_choice(recipe)])]
        if len(names) > 1 or pairs:
            shape.append(TicksInput(INTERACTIONS, pair_names(names[:_MOST_PAIRED])))
        if (grouped and names) or varying:
            shape.append(TicksInput(VARYING, names))
        listed_slots = slots(recipe, likely_family(recipe), [*names, *(pair.replace(" × ", ":") for pair in pairs)])
        if grouped:
            listed_slots += [GROUP_SD, *map(varying_slot, varying)]
        layout = Layout("One row for each observation", [*outcome_roles(recipe), _PREDICTORS, _GROUP])
        return [
            Card("Observations", [ObservationsInput(layouts=[layout])]),
            Card("Model", shape),
            priors_card(recipe, listed_slots),
            method_card(),
        ]

    def check(self, recipe: Recipe) -> RegressionProblem:
        roles = roles_of(recipe)
        outcome = read_outcome(recipe, roles)
        group = roles.column("group") if roles.has("group") else None
        if "group" not in recipe.columns and group in (outcome.column, *roles.columns("predictors")):
            group = None  # it only happens to have that name
        pairs = INTERACTIONS.read(recipe) or ()
        varying = VARYING.read(recipe) or ()
        design = design_of(roles, outcome, "predictors", (), pairs, group, varying)
        return RegressionProblem(**vars(Writer(recipe, roles, design).finish()), what_if=what_if_input(design))

    def maximum_likelihood(self, problem: RegressionProblem, run: Snapshot) -> Mapping[str, tuple[float, float]]:
        return maximum_likelihood_estimates(problem, run)

    def describe(self, recipe: Recipe, problem: RegressionProblem, run: Snapshot) -> Finding:
        fitted = Fitted(problem, run, INTERVAL.read(recipe))
        design = problem.design
        ranked = by_strength(fitted)
        what_if = WhatIf(recipe, fitted, problem.what_if)
        views = [View("Effects", partial(effects_page, fitted))]
        if ranked:
            along = [term.factors[0].predictor for term in ranked]
            first = next((each for each in along if each.continuous), along[0])
            views.append(View("Fitted curve", partial(curve_page, fitted, first)))
        if design.groups is not None:
            views.append(View("Groups", partial(groups_page, fitted)))
        headline, detail = sentences(fitted, ranked)
        return Finding(
            headline,
            detail,
            key_figures(fitted, ranked),
            [*views, what_if.view()],
            cautions(recipe, fitted),
            claims=claims(fitted, ranked),
            allowed_for=design.outcome.family.allows_for,
            posterior=Posterior(fitted.quantities),
            values=what_if.values,
            preview=partial(data_preview, design),
            model=_method(fitted),
            data=f"{ROW.counted(len(design.rows.used))} of {design.outcome.column.name}",
        )


def _method(fitted: Fitted) -> str:
    design = fitted.design
    groups = fitted.design.groups
    sources = list(dict.fromkeys(term.source for term in design.terms))
    text = f"{design.outcome.family.method} of {design.outcome.success or design.outcome.column.name}"
    if sources:
        text += f" on {listed(sources, 30)}"
    if groups is not None:
        slopes = f" and slopes of {listed([each.name for each in groups.varying])}" if groups.varying else ""
        text += (
            f", with varying intercepts{slopes} for {_GROUPS.counted(len(groups.labels.names))} of {groups.column.name}"
        )
    return text


ANALYSIS = Regression()
