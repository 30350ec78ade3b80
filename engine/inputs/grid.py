"""A small table that the user types or pastes into."""

import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from engine.contract.recipe import Recipe
from engine.errors import InputError
from engine.inputs.entries import Entry
from engine.tables.cells import stored
from engine.tables.column import OR_A_CODE, Column
from engine.tables.editing import paste_block
from engine.tables.table import Table
from engine.tables.typed import read_number, read_whole
from engine.wording.dates import iso_date
from engine.wording.numbers import Unit

Place = tuple[int, int]  # row and column, from 0
MOST_PASTED_ROWS = 20_000


class GridColumn(NamedTuple):
    """With no `unit` it holds text. An `optional` column is left out of the table while all its cells are empty.

    Rows that come without this column, in a recipe or on the clipboard, hold `implied`.
    """

    role: str
    label: str
    unit: Unit | None = None
    optional: bool = False
    tip: str = ""
    implied: float | None = None
    dated: bool = False  # its text may be a date


@dataclass(frozen=True)
class GridEntry(Entry):
    """Typed rows, kept in the recipe's own table under the roles of `columns`. `row` is what one row stands for.

    It is an entry of an `ObservationsInput`, or an input by itself. Override `table` and `with_table` to keep the
    rows elsewhere in the recipe.
    """

    kind = "grid"
    columns: Sequence[GridColumn]
    row: str = "row"
    title: str = "Type or paste"
    fields: Sequence[str] = ("columns", "table")  # errors in these parts of the recipe are shown here

    @property
    def roles(self) -> list[str]:  # type: ignore[override]
        return [column.role for column in self.columns]

    def table(self, recipe: Recipe) -> Table | None:
        return recipe.table

    def with_table(self, recipe: Recipe, table: Table | None) -> Recipe:
        return replace(recipe, table=table)

    def value(self, table: Table | None, row: int, column: int) -> float | str | None:
        """A number, None for an empty cell, or else the text as it was typed."""
        role, unit = self.columns[column].role, self.columns[column].unit
        if table is None or row >= table.rows:
            return None
        if not table.has(role):
            return self.columns[column].implied
        try:
            cells = table.column(role)
        except InputError:  # the name heads two columns, which the result reports
            return None
        if unit is None or not (text := cells.cell(row)):
            return cells.cell(row) or None
        with suppress(InputError):
            return text if np.isnan(number := cells.numbers()[row]) else float(number)
        return _number(text, unit)

    def write(self, recipe: Recipe, cells: Mapping[Place, Any]) -> Recipe:
        """Sets cells, with as many more rows as they need. None empties a cell."""
        table = self.table(recipe) or Table()
        for column in self.columns:
            if not table.has(column.role):
                table = table.with_column(column.role, [column.implied] * table.rows)
        if (more := max(row for row, _ in cells) + 1 - table.rows) > 0:
            table = table.with_rows_added([{"included": True} if table.has("included") else {}] * more)
        changes: dict[str, dict[int, Any]] = {}
        for (row, place), value in cells.items():
            changes.setdefault(self.columns[place].role, {})[row] = value
        return self.with_table(recipe, self._tidied(table.with_cells(changes)))

    def _tidied(self, table: Table) -> Table | None:
        """Without the empty rows at its end, and the optional columns that are not in use."""
        cells = {role: table.column(role).stored_cells() for role in self.roles if table.has(role)}
        rows = next((row + 1 for row in reversed(range(table.rows)) if any(each[row] for each in cells.values())), 0)
        unused = {table.index(c.role) for c in self.columns if c.optional and not any(cells.get(c.role, "?"))}
        kept = [place for place in range(len(table.names)) if place not in unused]
        table = table.changed(
            names=tuple(table.names[place] for place in kept), contents=tuple(table.contents[place] for place in kept)
        )
        return table.without_rows(range(rows, table.rows)) if rows else None

    def without_rows(self, recipe: Recipe, rows: Collection[int]) -> Recipe:
        if (table := self.table(recipe)) is None:
            return recipe
        return self.with_table(recipe, self._tidied(table.without_rows(row for row in rows if row < table.rows)))

    def paste(self, recipe: Recipe, at: Place, text: str) -> Recipe:
        """Puts copied cells at a place. A first row of headings is left out."""
        return self.put(recipe, at, pasted_cells(text))

    def put(self, recipe: Recipe, at: Place, block: Sequence[Sequence[str]]) -> Recipe:
        placed = placed_values(block, at, self.columns)
        table, rows = self.table(recipe), sorted({row for row, _ in placed})
        for place in range(at[1] + len(block), len(self.columns)):
            if (implied := self.columns[place].implied) is not None:
                placed |= {(row, place): implied for row in rows if self.value(table, row, place) is None}
        return self.write(recipe, placed)

    def explained(self, error: InputError) -> str:
        """In terms of what the grid shows: its headings, and none of the settings of an imported table."""
        _, place = self.place_of(error)
        message = error.message.replace(OR_A_CODE, "")
        if place is None:
            return message
        column = self.columns[place]
        return re.sub(rf'(?<!holds )"{re.escape(column.role)}"', lambda _: f'"{column.label}"', message)

    def place_of(self, error: InputError) -> tuple[int | None, int | None]:
        """The row and the column that an error names."""
        names = [role.casefold() for role in self.roles]
        named = (error.column or error.field.partition(".")[2]).casefold()
        return error.row, names.index(named) if named in names else None


def pasted_cells(text: str) -> list[list[str]]:
    """Cells copied from a spreadsheet, column by column."""
    if not text.strip():
        raise InputError("There is nothing to paste. Copy some cells from a spreadsheet first.")
    if text.count("\n") > MOST_PASTED_ROWS:
        raise InputError(f"That is over {MOST_PASTED_ROWS:,} rows. Import them as a table instead.")
    block = paste_block(Table(), 0, 0, text.strip("\r\n"))
    return [[block.column(place).cell(row) for row in range(block.rows)] for place in range(len(block.names))]


def placed_values(block: Sequence[Sequence[str]], at: Place, columns: Sequence[GridColumn]) -> dict[Place, float | str]:
    """Copied cells as the values of a grid's own, starting at a place. A first row of headings is left out."""
    columns = columns[at[1] :]
    if len(block) > len(columns):
        raise InputError(
            f"The copied cells are {len(block)} columns wide, and there is room for {len(columns)} from here. "
            "Copy fewer columns, or start further left."
        )
    if is_headed(block, columns):
        block = [cells[1:] for cells in block]
    values = [_read_pasted(cells, column) for cells, column in zip(block, columns, strict=False)]
    return {(r, c): value for c, cells in enumerate(values, at[1]) for r, value in enumerate(cells, at[0])}


def is_headed(block: Sequence[Sequence[str]], columns: Sequence[GridColumn]) -> bool:
    """Whether the first row repeats the headings, or has words wherever numbers belong."""
    tops = [(cells[0], column) for cells, column in zip(block, columns, strict=False)]
    words = [bool(top) and not any(map(str.isdigit, top)) and top not in ("NA", "N/A") for top, c in tops if c.unit]
    named = all(top.casefold() in (column.role.casefold(), column.label.casefold()) for top, column in tops)
    return len(block[0]) > 1 and (named or (bool(words) and all(words)))


def _number(text: str, unit: Unit) -> float | str:
    try:
        return read_whole(text) if unit.whole else read_number(text)
    except InputError:
        return text


def _read_pasted(texts: Sequence[str], column: GridColumn) -> Sequence[float | str]:
    """The whole column decides its decimal mark, and whether bare numbers are fractions or percentages."""
    if (unit := column.unit) is None:
        return list(map(iso_date, texts)) if column.dated else texts
    values = [_number(text, unit) for text in texts]
    if not unit.whole:
        with suppress(InputError):
            numbers = Column.of("", map(stored, texts)).numbers().tolist()
            values = [text if np.isnan(number) else number for text, number in zip(texts, numbers, strict=True)]
    bare = {at: value for at, value in enumerate(values) if not isinstance(value, str) and "%" not in texts[at]}
    if unit.percent and max(bare.values(), default=0) > 1:
        values = [bare[at] / 100 if at in bare else value for at, value in enumerate(values)]
    return values
