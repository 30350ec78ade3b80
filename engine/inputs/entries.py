"""The ways to enter observations by hand: as running totals, or one by one."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from engine.contract.cards import Input
from engine.contract.recipe import Recipe
from engine.contract.settings import as_number
from engine.errors import InputError
from engine.tables.column import Column
from engine.tables.table import Table
from engine.tables.typed import read_number

Row = Mapping[str, Any]


class Entry(Input):
    """A way to enter observations by hand. It fills the `roles` of the recipe's own table."""

    title: str
    roles: Sequence[str]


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
