"""Reads the studies of a recipe, less those that are incomplete or left out."""

from functools import lru_cache
from typing import Any

import numpy as np

from engine.analyses.studies.fit import Studies
from engine.analyses.studies.inputs import (
    LEAVE_OUT,
    LEVEL_GIVEN,
    even_in_logarithms,
    form_of,
    kind_of,
    study_names,
    study_noun,
)
from engine.analyses.studies.kinds import ERROR, ColumnForm, StudyKind
from engine.contract.recipe import Recipe
from engine.contract.roles import Roles, Rows
from engine.errors import IncompleteError, InputError, suggestion
from engine.wording.chances import quoted
from engine.wording.nouns import Noun, listed


def _typed_either_way(roles: Roles, kind: StudyKind[Any], form: ColumnForm) -> ColumnForm:
    """Rows that were typed in both forms can leave one of them empty."""

    def filled(each: ColumnForm) -> int:
        if not all(roles.has(role.key) for role in each.roles):
            return -1
        return len(roles.rows(*(roles.numbers(role.key) for role in each.roles)).used)

    return form if roles.names else max([form, *kind.forms], key=filled)


@lru_cache(maxsize=8)
def _read(
    roles: Roles, kind: StudyKind[Any], layout: int, noun: Noun, left_out: tuple[str, ...], level: float
) -> Studies:
    names = study_names(roles, noun.one)
    for name in left_out:
        if name not in names:
            message = f"{quoted(name)} is left out, but no {noun.one} has that name. Tick it to clear it."
            raise InputError(f"{message} {suggestion(name, names)}".strip(), field=LEAVE_OUT.field)
    form = _typed_either_way(roles, kind, kind.forms[layout])
    ticked = np.array([name not in left_out for name in names], bool)
    cells = [roles.numbers(role.key) for role in form.roles]
    complete = roles.rows(*cells).used
    unticked_gaps = int((~ticked & np.isnan(cells).any(axis=0)).sum())
    rows = Rows(complete[ticked[complete]], max(roles.rows(*cells).skipped - unticked_gaps, 0))
    if not len(rows.used):
        if len(complete):
            raise InputError(f"Every {noun.one} is left out. Tick at least two.", field=LEAVE_OUT.field)
        raise InputError(f"No row is complete yet. Fill in at least two {noun.many}.", field="table")
    kind = kind.as_written(roles, form, rows)
    likelihoods = kind.read(roles, form, rows, level)
    used = [names[row] for row in rows.used]
    return Studies(kind, used, likelihoods, kind.seen(roles, rows), rows, _look_like_ratios(roles, kind, form, rows))


def _look_like_ratios(roles: Roles, kind: StudyKind[Any], form: ColumnForm, rows: Rows) -> bool:
    """Whether intervals that were read as even on both sides are far more so in their logarithms."""
    if kind.pooled_on or ERROR in form.roles:
        return False
    return even_in_logarithms(*(roles.numbers(role.key)[rows.used] for role in form.roles))


def read_studies(recipe: Recipe) -> Studies:
    noun = study_noun(recipe)
    kind = kind_of(recipe)
    roles = Roles.of(recipe)
    if roles is None:
        message = f"There is nothing to pool yet. Enter at least two {noun.many}, or choose a table."
        raise IncompleteError(message, field="table")
    form = form_of(recipe)
    if recipe.data is None and not recipe.columns:
        missing = [role for role in form.roles if not roles.has(role.key)]
        if missing:
            cells = listed([f"“{role.label}” ({role.key})" for role in missing])
            raise InputError(f"Fill in {cells} for each {noun.one}, or choose another kind of result.", field="table")
    layout = kind.forms.index(form)
    return _read(roles, kind, layout, noun, LEAVE_OUT.read(recipe) or (), LEVEL_GIVEN.read(recipe))
