"""What a regression asks for, and the plain design that follows from it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from engine.bases.glm.collinearity import first_duplicate, refuse_duplicates
from engine.bases.glm.design import Design
from engine.bases.glm.families import CUMULATIVE, FAMILY, IDENTITY
from engine.bases.glm.groups import NESTING, VARYING, nested, stated_groups
from engine.bases.glm.outcome import LEVELS, SUCCESS, check_outcome, family_choice, likely_family, read_outcome
from engine.bases.glm.predictors import INTERACTIONS, Predictor, cells, check_predictor, terms_of
from engine.bases.sampled.script import complete_rows, labelled
from engine.contract.cards import Input
from engine.contract.recipe import Recipe
from engine.contract.roles import Roles, Rows, names_in
from engine.contract.settings import LabelsSetting, Setting
from engine.errors import InputError, blaming, suggestion
from engine.figures.marks import Values
from engine.inputs.as_labels import AS_LABELS, kind_as_read
from engine.inputs.fields import SettingsInput, TicksInput
from engine.inputs.observations import DATE
from engine.inputs.role import GROUP, Role
from engine.inputs.scaled import own_priors
from engine.tables.column import Column
from engine.tables.notation import folded
from engine.wording.printable import one_line


@dataclass(frozen=True)
class _Reference(Setting):
    def read(self, recipe: Recipe) -> dict[str, str]:
        stated = recipe.options.get(self.key, {})
        if not isinstance(stated, Mapping):
            raise InputError('Write reference like { plan = "Basic" }.', field=self.field)
        return {name: str(label) for name, label in stated.items()}


CURVED = LabelsSetting(
    "curved", "Curves", tip="Numbers whose effect is a smooth curve. Any that clearly bend get one anyway."
)
REFERENCE = _Reference("reference", "Compare with", tip="The label against which the others are set.")
GROUPS = Role("group", "Group", ("text",), optional=True, several=True, own_hint=GROUP._replace(called="group"))
FREQUENCY = Role("frequency", "Cases per row", optional=True, only_if_stated=True)
DATED = DATE._replace(automatic="Rows that are close in time may be alike. Automatic uses the only column of dates.")
ROLES = ("outcome", "group", "trials", "exposure", "frequency", "date")
SETTINGS = (FAMILY, SUCCESS, LEVELS, AS_LABELS, REFERENCE, CURVED, VARYING, NESTING)
MOST_CURVES = 6
WHERE_NEEDED = "Where needed"
_MOST_CASES = 2_000_000  # that rows with frequencies stand for
_ON_ITS_SCALE = re.compile(r"\b(intercept|slope|sd|group_sd)\b(?!\s*\()")


def chosen_names(recipe: Recipe, role: str) -> list[str]:
    """As the table spells them. Quick, and safe on a wrong recipe."""
    table, given = recipe.outline, recipe.columns.get(role, role if recipe.outline and recipe.outline.has(role) else "")
    spelling = {folded(name): name for name in table.names} if table else {}
    names = names_in(given)
    return list(dict.fromkeys(one_line(spelling.get(folded(name), name)) for name in names))


def keeps_own_scale(recipe: Recipe) -> bool:
    """Whether a prior or a payoff rests on the scale of the model, so that no check may change that."""
    return bool(_ON_ITS_SCALE.search(" ".join([*own_priors(recipe), *map(str, recipe.actions.values())])))


def form_inputs(recipe: Recipe, names: Sequence[str], groups: Sequence[str]) -> list[Input]:
    """The choices about the form of the model that apply, given the chosen predictors and groups."""
    settings: list[Setting] = [family_choice(recipe)]
    if likely_family(recipe).link is CUMULATIVE or LEVELS.key in recipe.options:
        settings.append(LEVELS)
    if len(groups) > 1:
        settings.append(NESTING)
    inputs: list[Input] = [SettingsInput(settings)]
    table = recipe.outline
    kinds = dict(zip(table.names, table.contents, strict=True)) if table else {}
    numbers = [name for name in names if name in kinds and kinds[name].likely_kind() in ("number", "date")]
    numbers = [name for name in numbers if name not in (AS_LABELS.read(recipe) or ())]
    if numbers or CURVED.read(recipe):
        inputs.append(TicksInput(CURVED, numbers, WHERE_NEEDED))
    if (groups and names) or VARYING.read(recipe):
        inputs.append(TicksInput(VARYING, names, WHERE_NEEDED))
    return inputs


def read_design(
    recipe: Recipe, roles: Roles, role: str, groups: Sequence[Column], treatment: Values | None = None
) -> Design:
    """`role` holds the predictors. A `treatment`, whose role is "treated", comes before them."""
    field, chosen, outcome = f"columns.{role}", roles.columns(role), read_outcome(recipe, roles)
    leading = [] if treatment is None else [(roles.column("treated"), "yes_no", treatment)]
    counted = [roles.column(FREQUENCY.key)] if roles.names.get(FREQUENCY.key) else []
    used = [outcome.column, *(column for column, *_ in leading), *groups, *counted, *chosen]
    if twice := next((column for column in used if used.count(column) > 1), None):
        raise InputError(f'"{twice.name}" is chosen for two roles. Remove it from one of them.', field=field)
    with blaming(field):
        read = [*leading, *((each, kind := kind_as_read(each, recipe), cells(each, kind)) for each in chosen)]
    groups = nested(groups) if NESTING.read(recipe) == "nested" else groups
    needed = [outcome.values, outcome.sizes, *(values for *_, values in read), *map(labelled, groups)]
    rows = _repeated(roles, needed) if counted else complete_rows(roles, *needed)
    check_outcome(outcome, roles, rows)
    if roles.names.get(DATED.key) and (dates := roles.column(DATED.key)).kind not in ("date", "number"):
        raise InputError(f'"{dates.name}" holds no dates. Choose another column, or none.', field="columns.date")
    predictors = _with_references([Predictor.of(*each, rows, roles) for each in read], REFERENCE.read(recipe))
    if leading and not np.ptp(predictors[0].values):
        message = f'"{predictors[0].name}" is the same in every row used. Add rows that are treated and rows that are'
        raise InputError(f"{message} not.", field="columns.treated")
    for predictor in predictors:
        check_predictor(predictor, field)
    design = Design(
        roles,
        outcome,
        rows,
        predictors,
        terms_of(predictors, INTERACTIONS.read(recipe) or (), field),
        stated_groups(groups, rows, outcome.family, predictors, VARYING.read(recipe) or ()),
        treated=bool(leading),
        stated_curves=_curved(predictors, CURVED.read(recipe) or ()),
    )
    refuse_duplicates(design.terms, design.columns, field)
    _refuse_perfect_fit(design, field)
    return design


def _repeated(roles: Roles, needed: Sequence[Values]) -> Rows:
    """Each row as many times as its frequency."""
    rows = roles.rows(*needed, roles.numbers(FREQUENCY.key))
    counts = roles.counts(FREQUENCY.key, rows)
    if not 1 < (total := counts.sum()) <= _MOST_CASES:
        name = roles.column(FREQUENCY.key).name
        remedy = f"The most is {_MOST_CASES:,}. For a yes/no outcome, give each row its successes and trials instead."
        remedy = remedy if total > 1 else "Choose another column, or none."
        raise InputError(f'By "{name}" the rows stand for {total:,.0f} cases. {remedy}', field="columns.frequency")
    return rows._replace(used=np.repeat(rows.used, counts.astype(int)))


def _with_references(predictors: Sequence[Predictor], references: Mapping[str, str]) -> list[Predictor]:
    """One for a column that is no longer a predictor with labels does no harm."""
    wanted = {folded(name): label for name, label in references.items()}
    with blaming(REFERENCE.field):
        return [
            each.against(wanted[folded(each.name)]) if each.levels and folded(each.name) in wanted else each
            for each in predictors
        ]


def _curved(predictors: Sequence[Predictor], names: Sequence[str]) -> tuple[Predictor, ...]:
    numbers = {folded(each.name): each for each in predictors if each.continuous}
    for name in names:
        if folded(name) not in numbers or len(np.unique(numbers[folded(name)].values)) < 3:
            message = f'Only a predictor with three or more different numbers can be curved, not "{name}". Remove it.'
            raise InputError(message + f" {suggestion(name, numbers)}".rstrip(), field=CURVED.field)
    if len(names) > MOST_CURVES:
        raise InputError(f"At most {MOST_CURVES} predictors can be curved. Choose fewer.", field=CURVED.field)
    return tuple(dict.fromkeys(numbers[folded(name)] for name in names))


def _refuse_perfect_fit(design: Design, field: str) -> None:
    """With no scatter left, the belief about it would pile up at 0 without end."""
    values = design.observed[0]
    for groups in design.groups if not design.family.quasi.fixed else ():
        codes = groups.labels.codes
        if (values == values[np.unique(codes, return_index=True)[1]][codes]).all():
            message = f'The outcome "{design.outcome.column.name}" never changes within a group of "{groups.name}".'
            raise InputError(f"{message} Keep one row for each, and choose no group.", field="columns.group")
    if design.family.link is IDENTITY and len(design.rows.used) > len(design.terms) + 1:
        found = first_duplicate([*design.columns, values], 1e-13)
        if found is not None:
            sources = ", ".join(dict.fromkeys(f'"{design.terms[place].source}"' for place in found[1]))
            raise InputError(
                f'The outcome "{design.outcome.column.name}" is an exact formula of {sources}, so nothing is '
                "uncertain. Remove the column that was worked out from it.",
                field=field,
            )
