"""The data of a regression: its outcome, predictors and groups, checked."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engine.bases.glm.families import IDENTITY, Family
from engine.bases.glm.outcome import Outcome, check_outcome
from engine.bases.glm.predictors import (
    Factor,
    Predictor,
    Term,
    cells,
    check_predictor,
    first_duplicate,
    refuse_duplicates,
    settings_of,
    terms_of,
)
from engine.bases.sampled.script import complete_rows, labelled, labels_in
from engine.contract.recipe import Recipe
from engine.contract.roles import Roles, Rows, names_in
from engine.contract.settings import Labels as LabelsSetting
from engine.errors import InputError, blaming, suggestion
from engine.figures.marks import Values
from engine.tables.column import Column
from engine.tables.labels import Labels
from engine.tables.notation import folded
from engine.wording.printable import one_line

VARYING = LabelsSetting(
    "varying_slopes", "Slopes by group", tip="Predictors whose effect may differ from one group to the next."
)
_MOST_GROUPS = 5000


def chosen_names(recipe: Recipe, role: str) -> list[str]:
    """As the table spells them. Quick, and safe on a wrong recipe."""
    table, given = recipe.outline, recipe.columns.get(role, role if recipe.outline and recipe.outline.has(role) else "")
    spelling = {folded(name): name for name in table.names} if table else {}
    names = names_in(given)
    return list(dict.fromkeys(one_line(spelling.get(folded(name), name)) for name in names))


class Groups(NamedTuple):
    column: Column
    labels: Labels
    varying: Sequence[Factor]

    def family(self, factor: Factor | None) -> str:
        """The name of what each group adds to the intercept, or to the slope of `factor`."""
        return "group_effect" if factor is None else f"group_slope_{factor.predictor.name}"

    def spread(self, factor: Factor | None) -> str:
        return "group_sd" if factor is None else f"group_sd[{factor.predictor.name}]"


@dataclass(frozen=True, eq=False)
class Design:
    outcome: Outcome
    rows: Rows
    predictors: Sequence[Predictor]
    terms: Sequence[Term]
    groups: Groups | None

    @cached_property
    def settings(self) -> dict[str, Values]:
        return settings_of(self.predictors, [each.values for each in self.predictors])

    @cached_property
    def means(self) -> dict[str, float]:
        return {factor.name: factor.mean for each in self.predictors for factor in each.factors}

    @cached_property
    def columns(self) -> list[Values]:
        return [term.at(self.settings, self.means) for term in self.terms]

    @cached_property
    def observed(self) -> tuple[Values, Values]:
        """The outcome and its size in the rows used."""
        return self.outcome.values[self.rows.used], self.outcome.sizes[self.rows.used]


def design_of(
    roles: Roles,
    outcome: Outcome,
    role: str,
    leading: Sequence[tuple[str, Values]] = (),
    interactions: Sequence[str] = (),
    group: Column | None = None,
    varying: Sequence[str] = (),
) -> Design:
    """`role` holds the predictors. `leading` are yes/no roles that come before them, with their values."""
    field, chosen = f"columns.{role}", roles.columns(role)
    taken = [outcome.column, *(roles.column(key) for key, _ in leading), *([group] if group else [])]
    for column in (*chosen, *taken[1:]):
        if [*chosen, *taken].count(column) > 1:
            raise InputError(f'"{column.name}" is chosen for two roles. Remove it from one of them.', field=field)
    with blaming(field):
        read = [(roles.column(key), "yes_no", values) for key, values in leading]
        read += [(column, column.kind, cells(column, column.kind)) for column in chosen]
    needed = [outcome.values, outcome.sizes, *(values for *_, values in read), *([labelled(group)] if group else [])]
    rows = complete_rows(roles, *needed)
    check_outcome(outcome, roles, rows)
    predictors = [Predictor.of(*each, rows, roles) for each in read]
    for predictor, (key, _) in zip(predictors, leading, strict=False):
        if not np.ptp(predictor.values):
            message = (
                f'"{predictor.name}" is the same in every row used. Add rows that are {key} and rows that are not.'
            )
            raise InputError(message, field=f"columns.{key}")
    for predictor in predictors:
        check_predictor(predictor, field)
    groups = _groups(group, rows, outcome.family, predictors, varying)
    design = Design(outcome, rows, predictors, terms_of(predictors, interactions, field), groups)
    refuse_duplicates(design.terms, design.columns, field)
    _refuse_perfect_fit(design, field)
    return design


def _groups(
    column: Column | None, rows: Rows, family: Family, predictors: Sequence[Predictor], varying: Sequence[str]
) -> Groups | None:
    if column is None:
        if varying:
            raise InputError("Slopes can differ by group only if there is a Group. Choose one.", field=VARYING.field)
        return None
    labels, fault = labels_in(column, rows), ""
    if len(labels.names) == 1:
        fault = "has one label, so there are no groups to compare"
    elif len(labels.names) > _MOST_GROUPS:
        fault = f"has {len(labels.names):,} labels, and the most is {_MOST_GROUPS:,}"
    elif len(labels.names) == len(rows.used) and (family.slots or not family.size_role):
        fault = "has a different label in every row, so groups cannot be told from chance"
    if fault:
        raise InputError(f'The group "{column.name}" {fault}. Choose another column, or none.', field="columns.group")
    single = {folded(each.name): each.factors[0] for each in predictors if len(each.factors) == 1}
    for name in varying:
        if folded(name) not in single:
            message = f'Only a predictor that is a number or has two labels can have slopes by group, not "{name}".'
            raise InputError(f"{message} {suggestion(name, single) or 'Remove it.'}", field=VARYING.field)
    return Groups(column, labels, list(dict.fromkeys(single[folded(name)] for name in varying)))


def _refuse_perfect_fit(design: Design, field: str) -> None:
    """With no scatter left, the belief about it would pile up at 0 without end."""
    if design.outcome.family.link is IDENTITY and len(design.rows.used) > len(design.terms) + 1:
        found = first_duplicate([*design.columns, design.observed[0]], 1e-13)
        if found is not None:
            sources = ", ".join(dict.fromkeys(f'"{design.terms[place].source}"' for place in found[1]))
            raise InputError(
                f'The outcome "{design.outcome.column.name}" is an exact formula of {sources}, so nothing is '
                "uncertain. Remove the column that was worked out from it.",
                field=field,
            )
