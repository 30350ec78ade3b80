"""What Earlier studies asks for: the kind of result, its columns, and which studies are included."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

from engine.analyses.studies.kinds import ERROR, ESTIMATE, HIGH, KINDS, LOW, ColumnForm, StudyKind, kinds_by_heading
from engine.contract.cards import Input
from engine.contract.recipe import Recipe
from engine.contract.roles import Roles
from engine.contract.settings import Choice, LabelsSetting, Number
from engine.errors import InputError
from engine.figures.marks import Values
from engine.inputs.fields import Word
from engine.inputs.grid import GridColumn, GridEntry
from engine.inputs.observations import Layout, ObservationsInput
from engine.inputs.role import Hint, Role
from engine.wording.nouns import Noun, capitalised
from engine.wording.numbers import PERCENT

MOST_STUDIES = 500
STUDY_WORD = Word("study", "Each is a", "study")
_SHORT_HEADINGS = {"control_successes": "Control", "control_trials": "Of", "trials": "Of"}  # so that five columns fit
_STUDY_HINT = Hint(
    "Which column names the studies?", called="study|trial|experiment|test|site|expert|source|name", by_name_only=True
)


@dataclass(frozen=True)
class _KindChoice(Choice):
    def current(self, recipe: Recipe) -> str:
        value = str(recipe.options.get(self.key))
        if value in self.choices:
            return value
        return "ratio" if taken_as_ratios(recipe) else next(iter(self.choices))

    def write(self, recipe: Recipe, value: Any) -> Recipe:
        """Priors are on another scale now. Typed rows stay, and a column keeps its role if the new kind has it."""
        changed = super().write(recipe, value)
        if self.current(changed) == self.current(recipe):
            return changed
        given = observations_input(changed)
        changed = replace(changed, priors={})
        if recipe.data is None:
            return changed
        fits = any(all(role.key in recipe.columns for role in form.roles) for form in kind_of(changed).forms)
        return changed if fits else given.attach(replace(changed, columns={}), recipe.data)


KIND = _KindChoice("kind", "Each result is", {key: kind.title for key, kind in KINDS.items()})
LEVEL_GIVEN = Number(
    "level",
    "Their intervals hold",
    default=0.95,
    unit=PERCENT,
    low=0.01,
    high=1,
    inclusive=False,
    tip="The confidence level of the intervals that you entered. An expert’s range is often 80% or 90%.",
)
LEAVE_OUT = LabelsSetting("leave_out", "Left out")


@dataclass(frozen=True)
class IncludedInput(Input):
    """Each of `names` has a tick, and `setting` lists those without one."""

    kind = "included"
    setting: LabelsSetting
    names: Sequence[str]


def kind_of(recipe: Recipe) -> StudyKind[Any]:
    return KINDS[KIND.current(recipe)]


def study_noun(recipe: Recipe) -> Noun:
    return recipe.noun(STUDY_WORD.key, STUDY_WORD.default)


def _typed(role: Role, kind: StudyKind[Any]) -> GridColumn:
    return GridColumn(role.key, _SHORT_HEADINGS.get(role.key, role.label), kind.typed_unit, tip=role.label)


def observations_input(recipe: Recipe) -> ObservationsInput:
    kind = kind_of(recipe)
    noun = study_noun(recipe).one
    study = Role("study", capitalised(noun), ("text", "number"), optional=True, own_hint=_STUDY_HINT)
    name = GridColumn(study.key, study.label, optional=True)
    grids = [GridEntry([name, *(_typed(role, kind) for role in form.roles)], noun, form.title) for form in kind.forms]
    layouts = [Layout(form.description, [*form.roles, study]) for form in kind.forms]
    return ObservationsInput(grids, layouts, kinds=KIND, evident=kinds_by_heading)


def taken_as_ratios(recipe: Recipe) -> bool:
    """Whether that is so unasked. A stated prior is on the scale of estimates, so it keeps them that."""
    if KIND.key in recipe.options or recipe.priors:
        return False
    with suppress(InputError):
        roles = Roles.of(recipe)
        return roles is not None and _plainly_ratios(roles)
    return False


@lru_cache(maxsize=8)
def _plainly_ratios(roles: Roles) -> bool:
    """Guesses of a cost or a duration lean upwards too, but they do not gather around 1."""
    if roles.has(ERROR.key) or not all(roles.has(role.key) for role in (ESTIMATE, LOW, HIGH)):
        return False
    cells = [roles.numbers(role.key) for role in (ESTIMATE, LOW, HIGH)]
    estimate, low, high = (each[roles.rows(*cells).used] for each in cells)
    if len(estimate) < 2 or not ((low < estimate) & (estimate < high)).all():
        return False
    named = "ratio" in dict(kinds_by_heading(roles.table))
    return bool(named or low.min() < 1 < high.max()) and even_in_logarithms(estimate, low, high)


def form_of(recipe: Recipe) -> ColumnForm:
    given = observations_input(recipe)
    return kind_of(recipe).forms[given.layouts.index(given.layout(recipe))]


@lru_cache(maxsize=8)
def study_names(roles: Roles, noun: str) -> tuple[str, ...]:
    """One for each row, and all different. A row with none goes by its number."""
    if roles.table.rows > MOST_STUDIES:
        message = f"There are {roles.table.rows:,} rows, and at most {MOST_STUDIES} results can be pooled."
        raise InputError(f"{message} Give one row for each, or use Ranking.", field="table")
    column = roles.column("study") if roles.has("study") else None
    unnamed = capitalised(noun) if roles.whole is None else "Row"  # in a file, the first result is on row 2
    names: dict[str, None] = {}
    seen: Counter[str] = Counter()
    for row in range(roles.table.rows):
        given = column.cell(row).strip() if column is not None else ""
        if not given:
            given = f"{unnamed} {roles.table.row_number(row)}"
        elif given.isdigit() and len(given) <= 3:
            given = f"{capitalised(noun)} {given}"
        name = given
        while name in names:
            seen[given] += 1
            name = f"{given} ({seen[given] + 1})"
        names[name] = None
    return tuple(names)


def included_input(recipe: Recipe) -> IncludedInput:
    with suppress(InputError):
        if roles := Roles.of(recipe):
            return IncludedInput(LEAVE_OUT, study_names(roles, study_noun(recipe).one))
    return IncludedInput(LEAVE_OUT, ())


def even_in_logarithms(estimate: Values, low: Values, high: Values) -> bool:
    if low.min() <= 0:
        return False
    lean = np.median((low + high - 2 * estimate) / (high - low))
    log_lean = np.median(np.log(low * high / estimate**2) / np.log(high / low))
    return bool(lean > 0.05 and abs(log_lean) < lean / 3)


def asks_for_level(recipe: Recipe) -> bool:
    table = recipe.outline
    typed = recipe.data is None and table is not None and table.has(LOW.key)
    return typed or LOW in form_of(recipe).roles
