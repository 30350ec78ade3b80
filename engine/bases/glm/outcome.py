"""The column that a regression explains, read as its family needs it."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine.bases.glm.families import AUTOMATIC, FAMILIES, FAMILY, IDENTITY, LOGIT, Family
from engine.contract.recipe import Recipe
from engine.contract.roles import Roles, Rows
from engine.contract.settings import Choice, Labels
from engine.errors import InputError, blaming
from engine.figures.marks import Values
from engine.inputs.role import YES_OR_NO, Hint, Role
from engine.tables.column import Column
from engine.tables.labels import SUCCESS_OPTION, YesOption, meaning
from engine.wording.chances import quoted
from engine.wording.nouns import listed

SUCCESS = Labels("success", "Count when it is")
_SIZES = {"trials": Role("trials", "Trials"), "exposure": Role("exposure", "Exposure", optional=True)}
_EXPLAINED = Hint(
    "Which column is the outcome?",
    "Choose what you want to explain or predict.",
    called="outcome|y|target|response",
    by_name_only=True,
    which_label=YES_OR_NO.which_label,
)
_OTHER_FAMILY = 'or change "Outcome is" (family).'


def likely_family(recipe: Recipe) -> Family:
    """Quick, and safe on a wrong recipe."""
    key, table = str(recipe.options.get(FAMILY.key, "normal")), recipe.outline
    if key != AUTOMATIC:
        return FAMILIES.get(key, FAMILIES["normal"])
    try:
        kind = table.column(str(recipe.columns.get("outcome", "outcome"))).contents.likely_kind() if table else ""
    except InputError:
        kind = ""
    return FAMILIES["bernoulli" if kind in ("yes_no", "text") else "normal"]


def family_choice(recipe: Recipe) -> Choice:
    """The automatic choice says what it comes to."""
    looks = likely_family(FAMILY.write(recipe, AUTOMATIC))
    return replace(FAMILY, choices={**FAMILY.choices, AUTOMATIC: f"Auto: {looks.label.lower()}"})


def outcome_roles(recipe: Recipe) -> list[Role]:
    """A size that the family has no use for is listed while it is named, so that it can be cleared."""
    family = likely_family(recipe)
    success = SUCCESS.key if family.key == "bernoulli" else ""
    sizes = [
        role if key == family.size_role else role._replace(optional=True)
        for key, role in _SIZES.items()
        if key == family.size_role or recipe.columns.get(key)
    ]
    return [Role("outcome", "Outcome", ("number", "yes_no"), success_option=success, own_hint=_EXPLAINED), *sizes]


class Outcome(NamedTuple):
    """`values` and `sizes` have an entry for every row of the table. `sizes` are the trials or the exposure."""

    family: Family
    column: Column
    values: Values
    size_column: Column | None
    sizes: Values
    success: str = ""  # the labels counted, where they are not a plain yes

    @property
    def name(self) -> str:
        return quoted(self.success or self.column.title, 40)

    def level(self, rows: Rows) -> tuple[float, float]:
        """Its centre and its spread on the scale of the link."""
        values, total = self.values[rows.used], float(self.sizes[rows.used].sum())
        if self.family.link is IDENTITY:
            return float(values.mean()), float(values.std(ddof=1)) if np.ptp(values) else 0.0
        events = float(values.sum())
        return math.log(events / (total - events if self.family.link is LOGIT else total)), 1.0


def read_outcome(recipe: Recipe, roles: Roles) -> Outcome:
    family, column = likely_family(recipe), roles.column("outcome")
    if FAMILY.read(recipe) == AUTOMATIC and column.kind == "number":
        family = FAMILIES["normal"]
    for role in _SIZES:
        if recipe.columns.get(role) and role != family.size_role:
            message = f'An outcome that is "{family.label.lower()}" has no {role}. Remove that column, {_OTHER_FAMILY}'
            raise InputError(message, field=f"columns.{role}")
    sized = family.size_role == "trials" or (family.size_role and roles.has(family.size_role))
    sizes = roles.numbers(family.size_role) if sized else np.ones(len(column))
    size_column = roles.column(family.size_role) if sized else None
    if family.key != "bernoulli":
        if column.kind in ("text", "date"):
            message = f'The outcome "{column.name}" holds {column.kind}s, not numbers. Choose another column, '
            raise InputError(message + _OTHER_FAMILY, field="columns.outcome", column=column.name)
        return Outcome(family, column, roles.numbers("outcome"), size_column, sizes)
    success = SUCCESS.read(recipe)
    if column.kind == "number" and not success and len(np.unique(column.numbers()[np.isfinite(column.numbers())])) > 2:
        numbers = column.numbers()
        rows = Rows(np.flatnonzero(np.isfinite(numbers)), 0)
        remedy = f"A yes/no outcome is 0 or 1. Correct it, {_OTHER_FAMILY}"
        roles.refuse("outcome", rows, ~np.isin(numbers[rows.used], (0, 1)), remedy)
    values, counted = yes_or_no(roles, "outcome", success, SUCCESS_OPTION)
    return Outcome(family, column, values, None, sizes, counted)


def yes_or_no(roles: Roles, role: str, labels: tuple[str, ...] | None, option: YesOption) -> tuple[Values, str]:
    """Also gives words for what counts as yes, if the column's name alone would not say."""
    column = roles.column(role)
    with blaming(f"columns.{role}"):
        found = column.yes_no(labels, option)
    plain = all(meaning(label) == "yes" for label in found.successes)
    return found.values, "" if plain else f"{column.title} = {listed(found.successes, 3).replace(' and ', ' or ')}"


def check_outcome(outcome: Outcome, roles: Roles, rows: Rows) -> None:
    family, values, sizes = outcome.family, outcome.values[rows.used], outcome.sizes[rows.used]
    if family.link is not IDENTITY:
        wrong = (values < 0) | (values != np.floor(values)) | (values > 2**53)
        roles.refuse("outcome", rows, wrong, f"A count is a whole number, 0 or more. Correct it, {_OTHER_FAMILY}")
    if family.size_role == "trials":
        roles.counts("trials", rows)
        remedy = "That is more than its trials. Check whether the two columns are swapped."
        roles.refuse("outcome", rows, values > sizes, remedy)
    elif outcome.size_column is not None:
        roles.refuse("exposure", rows, sizes <= 0, "An exposure is above 0. Correct it, or leave the row out.")
    if family.link is IDENTITY:
        same = not np.ptp(values)
    else:
        same = not values.any() or (family.link is LOGIT and bool((values == sizes).all()))
    if same:
        raise InputError(
            f'The outcome "{outcome.column.name}" is the same in every row, so there is nothing to explain. '
            "Choose another column, or add rows in which it differs.",
            field="columns.outcome",
        )
