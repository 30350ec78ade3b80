"""A model's text as it is written, with the table that it reads. The user's names and labels stay text in it."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from itertools import count
from uuid import uuid4

import numpy as np

from engine.beliefs.distribution import number_text
from engine.contract.recipe import Recipe
from engine.contract.roles import Roles, Rows
from engine.errors import IncompleteError, InputError
from engine.figures.marks import Values
from engine.formulas.keys import Key
from engine.formulas.parser import quote_name
from engine.model.build import build_model
from engine.model.model import Model
from engine.tables.column import Column
from engine.tables.labels import Labels, among
from engine.tables.table import Table
from engine.wording.printable import one_line

_FEWEST_ROWS = 2


def roles_of(recipe: Recipe) -> Roles:
    roles = Roles.of(recipe)
    if roles is None:
        raise IncompleteError("There are no observations yet. Open a file or paste a table.", field="data")
    return roles


def complete_rows(roles: Roles, *needed: Values) -> Rows:
    rows = roles.rows(*needed)
    if len(rows.used) < _FEWEST_ROWS:
        cause = "have all the chosen columns filled in" if rows.skipped else "are in use"
        raise InputError(f"Fewer than {_FEWEST_ROWS} rows {cause}. Add data, or choose other columns.", field="data")
    return rows


def written(label: str) -> str:
    """A label as a model can hold it: on one line, and with no mark that would end its quotes."""
    return one_line(label).replace("”", '"') or "?"


def labelled(column: Column) -> Values:
    """NaN in the rows that have no label."""
    return np.where(column.labels().codes < 0, np.nan, 0.0)


def labels_in(column: Column, rows: Rows) -> Labels:
    codes, names = among(column.labels(), rows.used)
    return Labels(codes, tuple(map(written, names)))


def plus(value: float, times: str = "") -> str:
    """Such as " - 2.5" or " + 3 * slope", and nothing for 0."""
    if not value:
        return ""
    return f" {'-' if value < 0 else '+'} {number_text(abs(value), None)}" + (f" * {times}" if times else "")


class Script:
    """`own` are the names that the model gives to its quantities. A column that has one of them gives way."""

    def __init__(self, table: Table, rows: Rows, own: Collection[str]) -> None:
        self._given, self._rows, self._own = table, rows, own
        self._table = table
        self._lines: list[str] = []
        self._read: dict[tuple[str, bool], str] = {}
        for place, name in enumerate(table.names):
            if name != one_line(name) or self._is_own(name):
                names = list(self._table.names)
                names[place] = self._free(name)
                self._table = replace(self._table, names=tuple(names))

    def _is_own(self, name: str) -> bool:
        return name in self._own or Key.typed(name).name in self._own

    def _free(self, name: str) -> str:
        name = one_line(name) or "column"
        names = (name + "_" * more for more in count())
        return next(free for free in names if not self._is_own(free) and not self._table.has(free))

    def _name(self, column: Column) -> str:
        return self._table.names[self._given.index(column.name)]

    def numbers(self, column: Column, values: Values, meaning: str) -> str:
        """The name under which the model finds `values`. If the column holds something else, they are added."""
        if (column.name, False) not in self._read:
            name = self._name(column)
            if not _reads_as(column, values):
                name = self._free(f"{name}, {meaning}")
                self._table = self._table.with_column(name, values)
            self._read[column.name, False] = quote_name(name)
        return self._read[column.name, False]

    def added(self, name: str, values: np.ndarray) -> str:
        """The name under which the model finds a new column, which has a value for each row of the table."""
        name = self._free(name)
        self._table = self._table.with_column(name, values)
        return quote_name(name)

    def labels(self, column: Column) -> str:
        """The name of a column whose labels are as `written` gives them."""
        if (column.name, True) not in self._read:
            name, (codes, labels) = self._name(column), column.labels()
            if any(label != written(label) for label in labels):
                self._table = self._table.with_column(name, np.array([*map(written, labels), ""], object)[codes])
            self._read[column.name, True] = quote_name(name)
        return self._read[column.name, True]

    def section(self, comment: str, lines: Iterable[str]) -> None:
        if lines := list(lines):
            self._lines += [*([""] if self._lines else []), f"# {one_line(comment)}", *lines]

    def build(self) -> Model:
        """Its table is the recipe's own, if that serves as it is."""
        whole = np.array_equal(self._rows.used, np.arange(self._table.rows))
        table = self._table if whole else self._table.take(self._rows.used)
        if table is not self._given:
            table = replace(table, id=uuid4().hex, source=None, name=f"{table.name or 'Table'}, as modelled")
        try:
            return build_model("\n".join(self._lines) + "\n", table)
        except InputError as error:
            raise InputError(f"These columns and priors do not make a usable model. {error.message}") from error


def _reads_as(column: Column, values: Values) -> bool:
    try:
        return np.array_equal(column.numbers(), values, equal_nan=True)
    except InputError:
        return False
