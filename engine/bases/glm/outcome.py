"""The column that a regression explains, read as its family needs it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import special

from engine.bases.glm import families
from engine.bases.glm.families import AUTOMATIC, CUMULATIVE, FAMILIES, FAMILY, IDENTITY, LOGIT, GlmFamily
from engine.bases.glm.predictors import places_among
from engine.contract.recipe import Recipe
from engine.contract.roles import Roles, Rows
from engine.contract.settings import Choice, LabelsSetting
from engine.errors import InputError, blaming, suggestion
from engine.figures.marks import Values
from engine.inputs.role import YES_OR_NO, Hint, Role
from engine.tables.column import Column
from engine.tables.labels import SUCCESS_OPTION, YesOption, label_key, meaning
from engine.tables.order import in_natural_order, is_scale
from engine.tables.table import Table
from engine.wording.chances import quoted
from engine.wording.names import LONGEST_NAME, mentioned
from engine.wording.nouns import listed
from engine.wording.numbers import plain


@dataclass(frozen=True)
class _Levels(LabelsSetting):
    """A list, or one line with commas between the labels."""

    def read(self, recipe: Recipe) -> tuple[str, ...] | None:
        stated = recipe.options.get(self.key)
        if isinstance(stated, str):
            return tuple(filter(None, map(str.strip, stated.split(",")))) or None
        return super().read(recipe)


SUCCESS = LabelsSetting("success", "Count when it is")
LEVELS = _Levels("levels", "Steps, lowest first", tip="Such as: poor, fair, good. Left empty, it is their usual order.")
MOST_STEPS = 30
_SIZES = {"trials": Role("trials", "Trials"), "exposure": Role("exposure", "Exposure", optional=True)}
_EXPLAINED = Hint(
    "Which column is the outcome?",
    "Choose what you want to explain or predict.",
    called="outcome|y|target|response",
    by_name_only=True,
    which_label=YES_OR_NO.which_label,
)
_OTHER_FAMILY = 'or change "Outcome is" (family).'


def likely_family(recipe: Recipe) -> GlmFamily:
    """Before any check of the data. It is quick, and safe on a wrong recipe."""
    if family := FAMILIES.get(str(recipe.options.get(FAMILY.key))):
        return family
    table = recipe.outline
    try:
        column = table.column(str(recipe.columns.get("outcome", "outcome"))) if table else None
    except InputError:
        column = None
    if table is None or column is None:
        return families.NORMAL
    contents = column.contents
    kind = contents.likely_kind()
    sample = contents.present(tuple(dict.fromkeys(contents.cells.sample()))) if kind == "text" else []
    return _evident_family(recipe, kind, _ordered(table, column, sample))


def _ordered(table: Table, column: Column, labels: Sequence[str]) -> bool:
    """Whether three or more labels have an order that their words or the user gave them."""
    stated = set(map(label_key, table.settings_of(column.name).order))
    return 2 < len(labels) <= MOST_STEPS and (is_scale(labels) or stated >= set(map(label_key, labels)))


def _evident_family(recipe: Recipe, kind: str, ordered: bool) -> GlmFamily:
    if recipe.columns.get("trials"):
        return families.BINOMIAL
    if recipe.columns.get("exposure"):
        return families.POISSON
    if recipe.options.get(LEVELS.key) or (ordered and not recipe.options.get(SUCCESS.key)):
        return families.ORDINAL
    return families.BERNOULLI if kind in ("yes_no", "text") else families.NORMAL


def family_choice(recipe: Recipe) -> Choice:
    """The automatic choice says what it comes to, as far as the column shows that."""
    looks = likely_family(FAMILY.write(recipe, AUTOMATIC))
    words = "a number" if looks is families.NORMAL else looks.label.lower()
    return replace(FAMILY, choices={**FAMILY.choices, AUTOMATIC: f"Auto: {words}"})


def outcome_roles(recipe: Recipe) -> list[Role]:
    """A size that the family has no use for is listed while it is named, so that it can be cleared."""
    family = likely_family(recipe)
    success = SUCCESS.key if family.yes_no else ""
    sizes = [
        role if key == family.size_role else role._replace(optional=True)
        for key, role in _SIZES.items()
        if key == family.size_role or recipe.columns.get(key)
    ]
    return [Role("outcome", "Outcome", ("number", "yes_no"), success_option=success, own_hint=_EXPLAINED), *sizes]


class Outcome(NamedTuple):
    """`values` and `sizes` have an entry for every row of the table. `sizes` are the trials or the exposure.

    An ordinal outcome has `steps`, which give each label's value: its own number, or else its place from 1.
    """

    family: GlmFamily
    column: Column
    values: Values
    size_column: Column | None
    sizes: Values
    success: str = ""  # the labels counted, where they are not a plain yes
    steps: dict[str, float] = {}  # noqa: RUF012

    @property
    def name(self) -> str:
        return quoted(self.success, LONGEST_NAME) if self.success else mentioned(self.column.title)

    @property
    def ranks(self) -> Values:
        """Each row's place among the `steps`, from 1."""
        return np.where(np.isnan(self.values), np.nan, np.searchsorted([*self.steps.values()], self.values) + 1.0)

    @property
    def in_percent(self) -> bool:
        """Whether it is a fraction that is shown as a percentage: a chance, or a column that is written so."""
        return self.family.link is LOGIT or (self.column.in_percent and not (self.family.whole or self.steps))

    def level(self, rows: Rows) -> tuple[float, float]:
        """Its centre and its spread on the scale of the link."""
        link, values = self.family.link, self.values[rows.used]
        if link is CUMULATIVE:
            return 0.0, 1.0
        if self.family.whole:
            events, total = float(values.sum()), float(self.sizes[rows.used].sum())
            return math.log(events / (total - events if link is LOGIT else total)), 1.0
        if link is not IDENTITY:
            values = np.log(values[values > 0])
        return float(values.mean()), float(values.std(ddof=1)) if np.ptp(values) else 0.0

    def cuts(self, rows: Rows) -> Values:
        """The log odds of each step or a lower one, but for the last."""
        counts = np.bincount(self.ranks[rows.used].astype(int) - 1, minlength=len(self.steps)) + 0.5
        return np.asarray(special.logit(np.cumsum(counts)[:-1] / counts.sum()))

    def as_family(self, family: GlmFamily) -> "Outcome":
        """The same numbers, described otherwise."""
        numbers = np.unique(self.values[np.isfinite(self.values)]).tolist() if family.link is CUMULATIVE else []
        return self._replace(family=family, steps={plain(number, 12): number for number in numbers})


def read_outcome(recipe: Recipe, roles: Roles) -> Outcome:
    column = roles.column("outcome")
    ordered = column.kind == "text" and _ordered(roles.table, column, column.labels().names)
    family = FAMILIES.get(FAMILY.read(recipe)) or _evident_family(recipe, column.kind, ordered)
    for role in _SIZES:
        if recipe.columns.get(role) and role != family.size_role:
            message = f'An outcome that is "{family.label.lower()}" has no {role}. Remove that column, {_OTHER_FAMILY}'
            raise InputError(message, field=f"columns.{role}")
    sized = family.size_role == "trials" or (family.size_role and roles.has(family.size_role))
    sizes = roles.numbers(family.size_role) if sized else np.ones(len(column))
    size_column = roles.column(family.size_role) if sized else None
    if family.link is CUMULATIVE:
        return _read_steps(roles, LEVELS.read(recipe), Outcome(family, column, sizes, None, sizes))
    if not family.yes_no:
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


def _read_steps(roles: Roles, stated: Sequence[str] | None, outcome: Outcome) -> Outcome:
    column = outcome.column
    labels = column.labels().names
    if len(stated or labels) > MOST_STEPS:
        raise InputError(
            f'The outcome "{column.name}" has {len(stated or labels):,} different values, and a scale can have '
            f"{MOST_STEPS} steps. Choose another column, {_OTHER_FAMILY}",
            field="columns.outcome",
        )
    if stated is None and column.kind != "text":
        return outcome._replace(values=roles.numbers("outcome")).as_family(outcome.family)
    natural = in_natural_order(labels) == in_natural_order(labels[::-1])
    if stated is None and not (natural or _ordered(roles.table, column, labels)):
        message = f'The order of the labels of "{column.name}" is unclear. List them from lowest to highest (levels).'
        raise InputError(f"{message} They are {listed([*map(quoted, labels)], 8)}.", field=LEVELS.field)
    levels = list(stated or roles.order(column).arranged(labels))
    if len(set(map(label_key, levels))) < len(levels):
        raise InputError("A step is listed twice. List each once, from lowest to highest.", field=LEVELS.field)
    places = places_among(column, levels)
    if (places == len(levels)).any():
        label = column.cell(int(places.argmax()))
        message = f'"{column.name}" has "{label}", which is not among the steps. Add it, or leave its rows out.'
        raise InputError(f"{message} {suggestion(label, levels)}".strip(), field=LEVELS.field)
    scores = np.arange(1.0, len(levels) + 1)
    if column.kind == "number" and (typed := Column.of(column.name, levels)).kind == "number":
        scores = typed.numbers() if (np.diff(typed.numbers()) > 0).all() else scores
    values = np.append(scores, np.nan)[places.astype(int)]
    return outcome._replace(values=values, steps=dict(zip(levels, scores.tolist(), strict=True)))


def yes_or_no(roles: Roles, role: str, labels: tuple[str, ...] | None, option: YesOption) -> tuple[Values, str]:
    """Also gives words for what counts as yes, if the column's name alone would not say."""
    column = roles.column(role)
    with blaming(f"columns.{role}"):
        found = column.yes_no(labels, option)
    evident = all(meaning(label) == "yes" for label in found.successes)
    return found.values, "" if evident else f"{column.title} = {listed(found.successes, 3).replace(' and ', ' or ')}"


def check_outcome(outcome: Outcome, roles: Roles, rows: Rows) -> None:
    family, values, sizes = outcome.family, outcome.values[rows.used], outcome.sizes[rows.used]
    if family.whole:
        wrong = (values < 0) | (values != np.floor(values)) | (values > 2**53)
        roles.refuse("outcome", rows, wrong, f"A count is a whole number, 0 or more. Correct it, {_OTHER_FAMILY}")
    elif family.link not in (IDENTITY, CUMULATIVE):
        allowed, wrong = ("0 or more", values < 0) if family.zeros else ("above 0", values <= 0)
        remedy = f'An outcome that is "{family.label.lower()}" is {allowed}. Correct it, {_OTHER_FAMILY}'
        roles.refuse("outcome", rows, wrong, remedy)
        values = values[values > 0] if values.any() else values
    if family.size_role == "trials":
        roles.counts("trials", rows)
        remedy = "That is more than its trials. Check whether the two columns are swapped."
        roles.refuse("outcome", rows, values > sizes, remedy)
    elif outcome.size_column is not None:
        roles.refuse("exposure", rows, sizes <= 0, "An exposure is above 0. Correct it, or leave the row out.")
    if family.whole:
        same = not values.any() or (family.link is LOGIT and bool((values == sizes).all()))
    else:
        same = not np.ptp(values)
    if same:
        where = "every row" if len(values) == len(rows.used) else "every row where it is not 0"
        raise InputError(
            f'The outcome "{outcome.column.name}" is the same in {where}, so there is nothing to explain. '
            "Choose another column, or add rows in which it differs.",
            field="columns.outcome",
        )
