"""Writes the regression, and the average effect that follows from it."""

from collections.abc import Sequence
from dataclasses import dataclass

from engine.analyses.effect.balance import Balance
from engine.analyses.effect.inputs import ADJUST, MEANS_TREATED, TREATMENT
from engine.bases.glm.averages import PredictorChange
from engine.bases.glm.departures.checking import checked_design
from engine.bases.glm.inputs import GROUPS, read_design
from engine.bases.glm.linear import Linear
from engine.bases.glm.outcome import yes_or_no
from engine.bases.glm.writer import Writer
from engine.bases.sampled.script import roles_of
from engine.contract.recipe import Recipe
from engine.formulas.parser import quote_name


@dataclass(frozen=True, eq=False)
class EffectProblem(Linear):
    label: str  # words for the treatment, if its column's name alone would not say
    balance: Balance
    overlooked: Sequence[str]  # columns that might need adjusting for, until the user has chosen


def read_problem(recipe: Recipe) -> EffectProblem:
    roles = roles_of(recipe)
    roles.column("outcome")  # is asked for before the label that means treated
    treated, label = yes_or_no(roles, "treated", TREATMENT.read(recipe), MEANS_TREATED)
    groups = roles.columns(GROUPS.key) if GROUPS.key in recipe.columns else []
    checked = checked_design(recipe, roles, lambda: read_design(recipe, roles, ADJUST.key, groups, treated), TREATMENT)
    design = checked.design
    writer = Writer(recipe, roles, checked)
    effect = quote_name(PredictorChange(design.terms[0].factors[0]).name)
    writer.script.section("The outcome if treated less if not", [f"effect = {effect}"])
    balance = Balance(design)
    chosen = ADJUST.key in recipe.columns or len(design.predictors) > 1
    overlooked = [] if chosen else balance.unlike_in(roles.table)
    return EffectProblem(**vars(writer.finish()), label=label, balance=balance, overlooked=overlooked)
