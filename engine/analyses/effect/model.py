"""Writes the regression, and the average effect that follows from it."""

from collections.abc import Sequence
from dataclasses import dataclass

from engine.analyses.effect.balance import Balance
from engine.analyses.effect.inputs import ADJUST, MEANS_TREATED, TREATMENT
from engine.bases.glm.design import design_of
from engine.bases.glm.families import IDENTITY
from engine.bases.glm.linear import Linear, Writer
from engine.bases.glm.outcome import read_outcome, yes_or_no
from engine.bases.sampled.script import roles_of
from engine.contract.recipe import Recipe
from engine.formulas.parser import quote_name


@dataclass(frozen=True, eq=False)
class EffectProblem(Linear):
    treatment: str
    balance: Balance
    overlooked: Sequence[str]  # columns that might need adjusting for, until the user has chosen


def read_problem(recipe: Recipe) -> EffectProblem:
    roles = roles_of(recipe)
    outcome = read_outcome(recipe, roles)
    column = roles.column("treated")
    treated, label = yes_or_no(roles, "treated", TREATMENT.read(recipe), MEANS_TREATED)
    design = design_of(roles, outcome, "adjust_for", [("treated", treated)])
    writer = Writer(recipe, roles, design)
    slope = quote_name(design.terms[0].slope)
    effect = slope
    if outcome.family.link is not IDENTITY:
        given = writer.script.numbers(column, treated, "as 0 or 1")
        both = (
            writer.expected(f"linear + {slope} * (1 - {given})"),
            writer.expected(f"linear - {slope} * {given}"),
        )
        effect = f"mean({both[0]} - {both[1]})"
    writer.script.section("The outcome if treated less if not, averaged over all rows", [f"effect = {effect}"])
    balance = Balance(design)
    chosen = ADJUST.key in recipe.columns or len(design.predictors) > 1
    overlooked = [] if chosen else balance.unlike_in(roles.table)
    return EffectProblem(
        **vars(writer.finish()), treatment=label or column.title, balance=balance, overlooked=overlooked
    )
