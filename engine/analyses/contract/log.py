"""The evidence log: observations entered by hand, as dated and labelled batches."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Any, NamedTuple

from engine.analyses.contract.inputs import Input
from engine.analyses.contract.recipe import Recipe
from engine.tables.table import Table

INCLUDED = "included"


class LogField(NamedTuple):
    """A column of the log. A new batch starts at `new`, and a table that lacks the column is read as `implied`."""

    role: str
    heading: str
    new: Any = ""
    implied: Any = ""
    numeric: bool = True


@dataclass(frozen=True)
class LogInput(Input):
    kind = "log"
    own: Sequence[LogField]

    @property
    def fields(self) -> list[LogField]:
        return [LogField("date", "Date", numeric=False), LogField("label", "Label", numeric=False), *self.own]

    def rows(self, recipe: Recipe) -> int:
        return 0 if recipe.table is None else recipe.table.rows

    def cell(self, recipe: Recipe, row: int, field: LogField) -> str:
        table = recipe.table
        return table.column(field.role).cell(row) if table is not None and table.has(field.role) else str(field.implied)

    def included(self, recipe: Recipe, row: int) -> bool:
        return self.cell(recipe, row, LogField(INCLUDED, "")).casefold() not in ("0", "no", "false")

    def with_cell(self, recipe: Recipe, row: int, field: LogField, value: Any) -> Recipe:
        return replace(recipe, table=_having(recipe.table, [field]).with_cell(row, field.role, value))

    def with_included(self, recipe: Recipe, row: int, included: bool) -> Recipe:
        return self.with_cell(recipe, row, LogField(INCLUDED, "", implied=True), included)

    def with_batch(self, recipe: Recipe, today: date) -> Recipe:
        table = _having(recipe.table, self.own)
        row = {"date": today.isoformat(), **{field.role: field.new for field in self.own}}
        return replace(recipe, table=table.with_rows_added([row | ({INCLUDED: True} if table.has(INCLUDED) else {})]))

    def without(self, recipe: Recipe, rows: Sequence[int]) -> Recipe:
        table = recipe.table
        return replace(recipe, table=None if table is None or len(rows) == table.rows else table.without_rows(rows))


def _having(table: Table | None, fields: Iterable[LogField]) -> Table:
    table = Table.from_columns({}) if table is None else table
    for field in fields:
        if not table.has(field.role):
            table = table.with_column(field.role, [field.implied] * table.rows)
    return table
