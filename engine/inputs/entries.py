"""The ways in which observations go in: by hand, or from the columns of a table."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from engine.contract.cards import Input
from engine.contract.recipe import Recipe
from engine.contract.roles import LOG_COLUMNS, names_in
from engine.contract.settings import Choice, as_number
from engine.errors import InputError
from engine.inputs.as_labels import AS_LABELS
from engine.inputs.log import LogInput
from engine.inputs.role import Role
from engine.inputs.set_aside import (
    recalled,
    recalled_columns,
    with_recalled_labels,
    with_role_set_aside,
    with_set_aside,
)
from engine.inputs.suggestions import is_open, open_value, suggest_among, suggest_columns
from engine.tables.column import Column
from engine.tables.selection import ALL_ROWS
from engine.tables.table import Table
from engine.tables.typed import read_number

Row = Mapping[str, Any]


DATE = Role(
    "date",
    "Date",
    ("date",),
    optional=True,
    automatic="Automatic checks for drift by the table's only column of dates. Choose a column to order History by it.",
)
_LAYOUT = "layout"  # among what is set aside


class Layout(NamedTuple):
    """One way for a table to hold the observations."""

    label: str
    roles: Sequence[Role]


def likeliest_layout(layouts: Sequence[Layout], recipe: Recipe) -> Layout:
    """The layout of which the recipe names most, or failing that the table holds most."""
    table = recipe.outline

    def fit(layout: Layout) -> tuple[int, int]:
        named = sum(role.key in recipe.columns for role in layout.roles)
        return named, sum(table is not None and table.has(role.key) for role in layout.roles)

    return max(layouts, key=fit)


class Entry(Input):
    """A way to enter observations by hand. It fills the `roles` of the recipe's own table."""

    title: str
    roles: Sequence[str]


@dataclass(frozen=True)
class ObservationsInput(Input):
    """With no `layouts`, any table will do and its columns are used by name."""

    kind = "observations"
    entries: Sequence[Entry] = ()
    layouts: Sequence[Layout] = ()
    log: LogInput | None = None  # shows the hand entries row by row
    kinds: Choice | None = None  # chooses among kinds of observation, each with layouts of its own
    evident: Callable[[Table], Sequence[tuple[str, dict[str, str]]]] | None = None  # in place of `evident_kinds`

    def entered_by_hand(self, recipe: Recipe) -> bool:
        """Whether the entries can show the recipe's own table as it is."""
        known = {*LOG_COLUMNS, *(role for entry in self.entries for role in entry.roles)}
        return bool(self.entries) and not recipe.columns and set(recipe.table.names if recipe.table else ()) <= known

    def entry_in_use(self, recipe: Recipe) -> int:
        """The place of the entry that shows most of the recipe's own table."""
        names = set(recipe.table.names if recipe.table else ())
        shown = [len(names.intersection(entry.roles)) for entry in self.entries]
        return shown.index(max(shown)) if shown else 0

    def layout(self, recipe: Recipe) -> Layout:
        return likeliest_layout(self.layouts, recipe)

    def attach(self, recipe: Recipe, table: Table | None, layout: Layout | None = None) -> Recipe:
        """Reads from `table` instead. None goes back to the hand entries.

        Each role gets the column that the user chose for it before, or one that clearly fits, or is left open.
        """
        select = recipe.select if table is recipe.data else ALL_ROWS
        recipe = replace(self.set_aside(recipe), data=table, select=select)
        if recipe.outline is None or table is None or not self.layouts:
            return recipe
        layouts = [layout] if layout else self._recalled_layouts(recipe)
        choices = [each.roles for each in layouts]
        columns = suggest_among(choices, recipe.outline, [recalled_columns(recipe, roles) for roles in choices])
        recipe = replace(recipe, columns=columns)
        return with_recalled_labels(recipe, self.layout(recipe).roles)

    def _recalled_layouts(self, recipe: Recipe) -> Sequence[Layout]:
        """The one that the user had left the table in, or else all."""
        assert recipe.data is not None
        kept = recalled(recipe, _LAYOUT)
        return [each for each in self.layouts if kept == [recipe.data.id, *_needed_keys(each)]] or self.layouts

    def set_aside(self, recipe: Recipe) -> Recipe:
        """With no columns in use, but the user's choice of them kept. Call it before changing the kind or the tally."""
        stale = {role.success_option for each in self.layouts for role in each.roles}
        table = recipe.outline
        if (
            recipe.data is not None
            and table is not None
            and self.layouts
            and (recipe.columns or stale & {*recipe.options})
        ):
            layout = self.layout(recipe)
            unasked = suggest_columns(layout.roles, table)
            for role in layout.roles:
                if not is_open(role, recipe.columns):
                    recipe = with_role_set_aside(recipe, role, unasked)
            usual = suggest_among([each.roles for each in self.layouts], table, [{}] * len(self.layouts))
            chosen = recipe.columns != usual
            recipe = with_set_aside(recipe, _LAYOUT, [table.id, *_needed_keys(layout)] if chosen else None)
        options = {key: value for key, value in recipe.options.items() if key not in stale}
        return replace(recipe, columns={}, options=options)

    def choose(self, recipe: Recipe, role: Role, names: str | list[str] | None) -> Recipe:
        """With a role's column chosen, which may leave only one for a role that is open. None leaves it unstated.

        A column that gets a role of its own leaves the lists that it was in, such as the predictors.
        """
        if names == recipe.columns.get(role.key):
            return recipe
        roles = self.layout(recipe).roles
        asking = any(is_open(each, recipe.columns) for each in roles)
        recipe = recipe.with_value("columns", role.key, names)
        recipe = recipe.with_value("options", role.success_option, _evident_label(recipe, role, names))
        for other in roles:
            members = names_in(recipe.columns.get(other.key))
            if other.several and other.key != role.key and (moved := set(members).intersection(names_in(names))):
                recipe = recipe.with_value("columns", other.key, [name for name in members if name not in moved])
        if not asking or recipe.outline is None:
            return recipe
        return replace(recipe, columns={**recipe.columns, **suggest_columns(roles, recipe.outline, recipe.columns)})

    def switch_type(self, recipe: Recipe, role: Role, name: str) -> Recipe:
        """With a column of numbers read as labels, which also chooses it, or else as numbers again."""
        before = AS_LABELS.read(recipe) or ()
        if name in before:
            return AS_LABELS.write(recipe, [other for other in before if other != name] or None)
        chosen = dict.fromkeys([*names_in(recipe.columns.get(role.key)), name])
        return AS_LABELS.write(self.choose(recipe, role, list(chosen)), [*before, name])

    def choose_labels(self, recipe: Recipe, role: Role, labels: Sequence[str]) -> Recipe:
        """Those of a yes/no role's column that are its yes."""
        return recipe.with_value("options", role.success_option, labels[0] if len(labels) == 1 else [*labels] or None)

    def reopen(self, recipe: Recipe, role: Role) -> Recipe:
        return recipe.with_value("columns", role.key, open_value(role)).with_value("options", role.success_option, None)


def _evident_label(recipe: Recipe, role: Role, name: object) -> str | None:
    """A row has ended where "censored" or "active" says no."""
    table = recipe.outline
    if not isinstance(name, str) or table is None or not table.has(name) or not role.is_reversed_by(name):
        return None
    return "no" if table.contents[table.index(name)].likely_kind() == "yes_no" else None


def _needed_keys(layout: Layout) -> list[str]:
    return [role.key for role in layout.roles if not role.optional]


class AddRow(NamedTuple):
    """A button, and its key, that adds one row."""

    label: str
    keys: str
    row: Row


class Total(NamedTuple):
    """A field, with the words that join it to the next. A row counts as `each` if the table lacks the column."""

    role: str
    name: str
    joint: str = ""
    whole: bool = True
    each: float = 0


def with_rows(recipe: Recipe, rows: Sequence[Row], defaults: Row) -> Recipe:
    """With rows added by hand. Earlier rows take `defaults` in any column that they lacked."""
    table = Table.from_columns({}) if recipe.table is None else recipe.table
    for key in rows[0]:
        if table.rows and not table.has(key):
            table = table.with_column(key, [defaults.get(key, "")] * table.rows)
    included = {"included": True} if table.has("included") else {}
    return replace(recipe, table=table.with_rows_added([{**included, **row} for row in rows]))


@dataclass(frozen=True)
class TotalsEntry(Entry):
    """Running totals. A single row is edited in place; several are summed, so that no batch is overwritten."""

    kind = "totals"
    totals: Sequence[Total]
    steps: Sequence[AddRow]
    title: str = "Totals"

    @property
    def roles(self) -> list[str]:  # type: ignore[override]
        return [total.role for total in self.totals]

    def values(self, recipe: Recipe) -> dict[str, float | str]:
        """Each total as a number, or as the text that is not one."""
        return {total.role: self._value(recipe.table, total) for total in self.totals}

    def _value(self, table: Table | None, total: Total) -> float | str:
        if table is None or not table.rows:
            return 0.0
        try:
            wanted = table.column("included").yes_no().values != 0 if table.has("included") else slice(None)
            cells = table.column(total.role).numbers() if table.has(total.role) else np.full(table.rows, total.each)
        except InputError:
            return table.column(total.role).cell(0) if table.rows == 1 else ""
        return "" if np.isnan(cells).all() else float(np.nansum(cells[wanted]))

    def write(self, recipe: Recipe, changes: Row) -> Recipe:
        """One row of these totals in place of all rows."""
        values = {**self.values(recipe), **changes}
        if recipe.table is not None and recipe.table.rows == 1:
            values = {name: cells[0] for name, cells in recipe.table.to_columns().items()} | values
        return replace(recipe, table=Table.from_columns({role: [value] for role, value in values.items()}))

    def add(self, recipe: Recipe, row: Row) -> Recipe:
        values = self.values(recipe)
        if recipe.table is not None and recipe.table.rows > 1:
            return with_rows(recipe, [row], {total.role: total.each for total in self.totals})
        return self.write(recipe, {role: v + row[role] for role, v in values.items() if not isinstance(v, str)})


def _limit_in(typed: str) -> float | str:
    limit = typed.strip().removeprefix("<").strip()
    try:
        return read_number(limit)
    except InputError:
        return limit


@dataclass(frozen=True)
class OneByOne(Entry):
    """One row for each observation, added by a button, by typing a number, or from a pasted list.

    `value` is the role that a typed or pasted observation fills, and `rest` is the remainder of its row.
    With `yes_no`, the observations are two labels that become 1 and 0. `describe` writes one row in a word or two.
    `otherwise` is a second button for a typed observation, with another remainder. With `censored`, an observation
    may be such as `<10`.
    """

    kind = "one_by_one"
    value: str
    rest: Row
    describe: Callable[[Row], str]
    prompt: str = ""
    steps: Sequence[AddRow] = ()
    yes_no: bool = False
    whole: bool = False
    title: str = "One by one"
    otherwise: AddRow | None = None
    censored: bool = False

    @property
    def roles(self) -> list[str]:  # type: ignore[override]
        return [self.value, *self.rest]

    def add(self, recipe: Recipe, rows: Sequence[Row]) -> Recipe:
        return with_rows(recipe, rows, self.rest)

    def rows(self, values: Sequence[float]) -> list[Row]:
        for value in values:
            if self.whole and (value < 0 or not float(value).is_integer()):
                raise InputError(f"{value:g} is not a count. Enter a whole number, 0 or more.")
        return [{self.value: value, **self.rest} for value in values]

    def typed_row(self, typed: float | str | None) -> Row:
        """From a field's value, which is text if it is no number."""
        if self.censored and isinstance(typed, str) and typed.strip().startswith("<"):
            return self._below(as_number(_limit_in(typed), "The limit after <", ""))
        return self.rows([as_number(typed, "The observation", "")])[0]

    def _below(self, limit: float) -> Row:
        return {self.value: f"<{limit:.15g}", **self.rest}

    def listed_rows(self, column: Column, success: str | None) -> list[Row]:
        """The rows for a pasted list. Missing entries are left out."""
        if self.censored:
            values, below = column.censored_numbers()
            given = ~np.isnan(values)
            pairs = zip(self.rows(values[given].tolist()), below[given], strict=True)
            return [self._below(row[self.value]) if under else row for row, under in pairs]
        values = column.yes_no(success).values if self.yes_no else column.numbers()
        return self.rows(values[~np.isnan(values)].tolist())

    def latest(self, recipe: Recipe, most: int) -> list[str]:
        table = recipe.table
        if table is None:
            return []
        rows = range(max(0, table.rows - most), table.rows)
        present = [role for role in self.roles if table.has(role)]
        return [self.describe({role: table.column(role).cell(row) for role in present}) for row in rows]
