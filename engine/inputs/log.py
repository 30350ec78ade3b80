"""The evidence log: observations entered by hand, as dated and labelled batches."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from itertools import takewhile
from typing import Any, NamedTuple

from engine.contract.cards import Input
from engine.contract.recipe import Recipe
from engine.errors import InputError
from engine.tables.dates import is_date
from engine.tables.numerals import MARKS, number
from engine.tables.table import Table
from engine.tables.typed import read_number, read_whole
from engine.wording.dates import iso_date, spelt_date

INCLUDED = "included"


class LogField(NamedTuple):
    """A column of the log. A new batch starts at `new`, and a table that lacks the column is read as `implied`."""

    role: str
    heading: str
    new: Any = ""
    implied: Any = ""
    numeric: bool = True
    whole: bool = False
    dated: bool = False

    def write(self, cell: str) -> str:
        return spelt_date(cell) if self.dated else cell

    def read(self, text: str) -> Any:
        """What was typed, as any other field would read it. Text that is no number is kept for correction."""
        if self.numeric:
            with suppress(InputError):
                return read_whole(text) if self.whole else read_number(text)
        return iso_date(text.strip()) if self.dated else text.strip()


@dataclass(frozen=True)
class LogInput(Input):
    kind = "log"
    own: Sequence[LogField]

    @property
    def fields(self) -> list[LogField]:
        day = LogField("date", "Date", numeric=False, dated=True)
        return [day, LogField("label", "Label", numeric=False), *self.own]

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
        return self._with_rows(recipe, [{"date": today.isoformat(), **{field.role: field.new for field in self.own}}])

    def with_pasted(self, recipe: Recipe, block: Sequence[Sequence[str]]) -> Recipe:
        """Columns copied from a spreadsheet: perhaps a date and a label, and then the log's own in order."""
        rows = list(zip(*block, strict=True))
        if len(rows) > 1 and not any(map(_is_number, rows[0])) and any(map(_is_number, rows[1])):
            rows = rows[1:]  # headings
        fields = self._pasted_fields([next(filter(None, cells), "") for cells in zip(*rows, strict=True)])
        # Other than whole numbers stay as text, so that their whole column decides the decimal mark.
        unfilled = {field.role: field.implied for field in self.own}
        read = [
            unfilled | {f.role: f.read(cell) if f.whole else cell for f, cell in zip(fields, row, strict=True)}
            for row in rows
            if any(row)
        ]
        last = self.rows(recipe) - 1
        if last >= 0 and self._untouched(recipe, last):
            recipe = self.without(recipe, [last])
        return self._with_rows(recipe, read)

    def _pasted_fields(self, cells: Sequence[str]) -> list[LogField]:
        words = len(list(takewhile(lambda cell: not _is_number(cell), cells)))
        leading = max(words - sum(not field.numeric for field in self.own), len(cells) - len(self.own), 0)
        named = [self.fields[0 if is_date(cell) else 1] for cell in cells[:leading]]
        if len(set(named)) < leading or leading == len(cells):
            headings = ", ".join(field.heading for field in self.own)
            raise InputError(f"Copy these columns, in this order: {headings}. A date and a label may come before them.")
        return [*named, *self.own[: len(cells) - leading]]

    def _untouched(self, recipe: Recipe, row: int) -> bool:
        """Whether the row is a new batch that holds nothing yet."""
        fields = self.fields[1:]
        return self.own[0].new in ("", 0) and all(self.cell(recipe, row, field) == str(field.new) for field in fields)

    def _with_rows(self, recipe: Recipe, rows: Sequence[dict[str, Any]]) -> Recipe:
        table = _having(recipe.table, self.own)
        included = {INCLUDED: True} if table.has(INCLUDED) else {}
        return replace(recipe, table=table.with_rows_added([row | included for row in rows]))

    def without(self, recipe: Recipe, rows: Sequence[int]) -> Recipe:
        table = recipe.table
        return replace(recipe, table=None if table is None or len(rows) == table.rows else table.without_rows(rows))


def _is_number(cell: str) -> bool:
    return not is_date(cell) and any(number(cell, mark) is not None for mark in MARKS)


def _having(table: Table | None, fields: Iterable[LogField]) -> Table:
    table = Table.from_columns({}) if table is None else table
    for field in fields:
        if not table.has(field.role):
            table = table.with_column(field.role, [field.implied] * table.rows)
    return table
