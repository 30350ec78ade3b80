"""Finds the column that plays each role in a recipe's table, and the rows that can be used."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.contract.recipe import Recipe
from engine.errors import InputError, MissingRoleError, blaming, suggestion
from engine.figures.marks import Values
from engine.tables.column import Column
from engine.tables.order import LabelOrder
from engine.tables.table import Table

LOG_COLUMNS = ("date", "label", "included")  # may accompany any observations entered by hand
UNDECIDED = "(to be chosen)"  # in place of a column's name, while the user is asked whether there is one
_LARGEST_COUNT = 2**53  # beyond this a float cannot hold every whole number


def hashable(value: object) -> Hashable:
    """A recipe's value in a form that can key a cache. True and 1 stay different."""
    if isinstance(value, dict):
        return tuple((key, hashable(inner)) for key, inner in value.items())
    if isinstance(value, list | tuple):
        return tuple(map(hashable, value))
    return (isinstance(value, bool), value)


def names_in(given: object) -> list[str]:
    """The names in a recipe's value, which may be one, a list, or none."""
    listed = given if isinstance(given, list | tuple) else [given]
    return [str(name) for name in listed if name not in (None, "", UNDECIDED)]


class Rows(NamedTuple):
    """The indices of the rows that count, and how many were left out for a missing cell."""

    used: NDArray[np.intp]
    skipped: int


@dataclass(frozen=True)
class Roles:
    """Equal for equal data and columns, so that what is read from a large table can be cached on it."""

    table: Table = field(compare=False)
    names: dict[str, object] = field(compare=False)
    key: Hashable
    whole: Table | None = field(default=None, compare=False)  # before its rows were filtered or counted

    @classmethod
    def of(cls, recipe: Recipe) -> "Roles | None":
        """None if there are no observations."""
        table = recipe.observations
        if table is None or not table.names:
            return None
        whole = None if recipe.data is None else recipe.data.reached
        return cls(table, dict(recipe.columns), (table.key, hashable(dict(recipe.columns))), whole)

    def has(self, role: str) -> bool:
        """An empty name says that no column plays the role, even if one bears its name."""
        return bool(self.names[role]) if role in self.names else self.table.has(role)

    def column(self, role: str) -> Column:
        if not self.has(role):
            hint = "Add it to the table, or choose it. "
            hint += suggestion(role, self.table.names).replace("Choose from", "The table has", 1)
            raise MissingRoleError(f'No column is chosen for "{role}". {hint}', role)
        if len(columns := self.columns(role)) > 1:
            raise InputError(f'"{role}" takes one column, not a list. Choose one.', field=f"columns.{role}")
        return columns[0]

    def columns(self, role: str) -> list[Column]:
        """For a role that takes several, each once. Empty if none is chosen."""
        given = self.names.get(role, role) if self.has(role) else []
        with blaming(f"columns.{role}"):
            places = [self.table.index(str(name)) for name in (given if isinstance(given, list | tuple) else [given])]
        return [self.table.column(place) for place in dict.fromkeys(places)]

    def order(self, column: Column) -> LabelOrder:
        """How to order and colour the labels of one of the table's columns."""
        whole = self.whole if self.whole is not None and self.whole.has(column.name) else self.table
        return LabelOrder.of(whole, column.name)

    def numbers(self, role: str) -> Values:
        with blaming(f"columns.{role}"):
            return self.column(role).workable_numbers()

    def rows(self, *needed: Values) -> Rows:
        """The rows in which none of `needed` is NaN. A batch that is switched off is neither used nor skipped."""
        wanted = np.ones(self.table.rows, bool)
        if self.table.source is None and self.table.has("included"):
            with blaming("columns.included"):
                wanted = self.table.column("included").yes_no().values != 0
        complete = np.logical_and.reduce([~np.isnan(values) for values in needed])
        return Rows(np.flatnonzero(wanted & complete), int((wanted & ~complete).sum()))

    def counts(self, role: str, rows: Rows) -> Values:
        values = self.numbers(role)[rows.used]
        wrong = (values < 0) | (values != np.floor(values)) | (values > _LARGEST_COUNT)
        self.refuse(role, rows, wrong, "A count is a whole number, 0 or more. Correct it.")
        return values

    def refuse(self, role: str, rows: Rows, wrong: NDArray[np.bool_], remedy: str) -> None:
        """Raises for the first of the used rows that is `wrong`, if there is one."""
        if wrong.any():
            row = int(rows.used[wrong.argmax()])
            column = self.column(role)
            message = f'{self.place(row)} has {column.cell(row)} for "{column.name}". {remedy}'
            raise InputError(message, field=f"columns.{role}", column=column.name, row=row)

    def place(self, row: int) -> str:
        """The start of a sentence about one row."""
        if self.table.rows == 1 and not self.table.name:
            return "The total"
        return f"Row {self.table.row_number(row)}" + (f' of "{self.table.name}"' if self.table.name else "")
