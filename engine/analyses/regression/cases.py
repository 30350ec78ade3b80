"""The cases to predict for: typed values, or the rows of another table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from engine.bases.glm.design import Design
from engine.bases.glm.groups import Groups
from engine.bases.glm.predictors import Predictor, cells, places_among
from engine.beliefs.distribution import number_text
from engine.contract.cards import Input
from engine.contract.recipe import Recipe
from engine.contract.settings import Setting
from engine.errors import InputError, blaming, suggestion
from engine.figures.marks import Values
from engine.tables.cells import stored
from engine.tables.column import Column
from engine.tables.notation import folded
from engine.tables.table import Table
from engine.wording.chances import quoted
from engine.wording.nouns import ROW, listed

WHAT_IF = Setting("what_if", "What if", refits=False)
MOST_ROWS = 20_000
NEW_GROUP = "A new group"


class Field(NamedTuple):
    """`choices` maps labels to their words. `usual` is taken if nothing is typed."""

    name: str
    kind: str
    usual: Any
    choices: Mapping[str, str] = {}
    needed: bool = True  # in a table


@dataclass(frozen=True)
class WhatIfInput(Input):
    """The option maps each column to a typed value, or to the cells of a table's rows."""

    kind = "what_if"
    fields: Sequence[Field]

    def given(self, recipe: Recipe) -> dict[str, Any]:
        given = recipe.options.get(WHAT_IF.key, {})
        return dict(given) if isinstance(given, Mapping) else {}

    def rows(self, recipe: Recipe) -> int | None:
        """None if the values are typed."""
        return next((len(cells) for cells in self.given(recipe).values() if isinstance(cells, list | tuple)), None)

    def value(self, recipe: Recipe, field: Field) -> Any:
        return next((value for name, value in self.given(recipe).items() if folded(name) == folded(field.name)), None)

    def with_value(self, recipe: Recipe, field: Field, value: Any) -> Recipe:
        typed = {each.name: value if each == field else self.value(recipe, each) for each in self.fields}
        return WHAT_IF.write(recipe, {name: kept for name, kept in typed.items() if kept is not None} or None)

    def copied(self, table: Table) -> dict[str, list[Any]]:
        """The option for a table's rows. A first column that is not a predictor comes along, to name them."""
        if not 0 < table.rows <= MOST_ROWS:
            raise InputError(f'"{table.name}" has {ROW.counted(table.rows)}. Use a table of 1 to {MOST_ROWS:,}.')
        wanted = [field for field in self.fields if field.needed or table.has(field.name)]
        if not wanted:
            raise InputError("This model has no predictor to read from a table. Choose some first.")
        named = folded(table.names[0]) not in {folded(field.name) for field in self.fields}
        columns = {table.names[0]: _as_written(table.column(0))} if named else {}
        return columns | {field.name: _plain_cells(table.column(field.name), field.kind) for field in wanted}


def _as_written(column: Column) -> list[Any]:
    return [column.cell(row) for row in range(len(column))]


def _plain_cells(column: Column, kind: str) -> list[Any]:
    """In a form that needs nothing of the file that they came from."""
    if kind == "date":
        return ["" if np.isnat(date) else stored(date) for date in column.dates()]
    if kind == "number":
        return ["" if np.isnan(value) else value for value in column.numbers().tolist()]
    return _as_written(column)


def _field(predictor: Predictor) -> Field:
    values = predictor.values
    if predictor.choices:
        usual = predictor.choices[int(np.bincount(values.astype(int)).argmax())]
        labels = [predictor.choices[level] for level in predictor.shown]
        return Field(predictor.name, predictor.kind, usual, {label: label for label in labels})
    if predictor.kind == "date":
        return Field(predictor.name, "date", str(np.datetime64(int(np.median(values)), "D")))
    return Field(predictor.name, "number", float(number_text(float(np.median(values)), 2, values.std())))


def _named_groups(design: Design) -> list[Groups]:
    return [groups for groups in design.groups if groups.origin != "date"]


def what_if_input(design: Design) -> WhatIfInput:
    fields = [*map(_field, design.predictors)]
    if (size := design.outcome.size_column) is not None:
        fields.append(Field(size.name, "number", float(np.quantile(design.observed[1], 0.5, method="higher"))))
    for groups in _named_groups(design):
        names = groups.labels.names if groups.next else ["", *sorted(groups.labels.names, key=str.casefold)]
        choices = {name: name or NEW_GROUP for name in names}
        fields.append(Field(groups.column.name, "text", groups.next, choices, needed=False))
    return WhatIfInput(fields)


class Cases(NamedTuple):
    """The rows to predict for. `remarks` says of each what makes its prediction doubtful or absent."""

    table: Table
    values: list[Values]
    sizes: Values
    places: dict[Groups, np.ndarray]
    complete: np.ndarray
    remarks: list[str]


def _table(recipe: Recipe, given: WhatIfInput) -> Table:
    if not isinstance(recipe.options.get(WHAT_IF.key, {}), Mapping):
        raise InputError('"what_if" gives a value for each column, as in { price = 12 }. Correct it.')
    rows, typed = given.rows(recipe), given.given(recipe)
    if rows is not None and not 0 < rows <= MOST_ROWS:
        raise InputError(f"There are {ROW.counted(rows)} to predict for. Give 1 to {MOST_ROWS:,}.")
    names = {folded(field.name): field.name for field in given.fields}
    columns = {}
    for name, value in typed.items():
        if isinstance(value, list | tuple) or folded(name) in names:
            columns[name] = value if isinstance(value, list | tuple) else [value] * (rows or 1)
        elif not (recipe.outline and recipe.outline.has(name)):  # a column that was a predictor earlier does no harm
            hint = suggestion(name, names.values())
            raise InputError(f'"What if" has a value for "{name}", which is not a predictor. Enter them anew. {hint}')
    for field in given.fields:
        if given.value(recipe, field) is None:
            if rows is not None and field.needed:
                raise InputError(f'The new rows have no "{field.name}". {suggestion(field.name, typed)}')
            columns[field.name] = [field.usual] * (rows or 1)
    return Table.from_columns(columns or {"Row": [1]})


def _read(table: Table, name: str, read: Any) -> Values:
    column = table.column(name)
    try:
        with blaming(f"{WHAT_IF.field}.{name}"):
            values: Values = read(column)
    except InputError as error:
        message = (
            error.message.replace(f'Row 1 of "{name}" holds', f'"{name}" is') if table.rows == 1 else error.message
        )
        raise InputError(message, field=error.field) from error
    return values


def read_cases(recipe: Recipe, given: WhatIfInput, design: Design) -> Cases:
    with blaming(WHAT_IF.field):
        table = _table(recipe, given)
    values = [_read(table, each.name, each.read) for each in design.predictors]
    sizes, places, doubts = np.ones(table.rows), {}, {}
    if (size := design.outcome.size_column) is not None:
        sizes = _read(table, size.name, lambda column: cells(column, "number"))
        whole = design.family.size_role == "trials"
        if (wrong := (sizes <= 0) | (sizes > 1e15) | (whole & (sizes % 1 > 0))).any():
            message = f'"{size.name}" is {sizes[wrong][0]:g}. Enter a {"whole " * whole}number above 0.'
            raise InputError(message, field=f"{WHAT_IF.field}.{size.name}")
    for each, own in zip(design.predictors, values, strict=True):
        seen = each.values[design.kept]
        doubts[f"{quoted(each.name)} is beyond the data"] = (own < seen.min()) | (own > seen.max())
    for groups in _named_groups(design):
        names = groups.labels.names
        places[groups] = places_among(table.column(groups.column.name), names).astype(int)
        doubts[f"the {groups.name} is new"] = (places[groups] < 0) | (places[groups] == len(names))
        if groups.next and folded(groups.column.name) not in map(folded, given.given(recipe)) and given.rows(recipe):
            doubts[f"the {groups.name} is taken to be {groups.next}"] = np.ones(table.rows, bool)
    complete = ~np.isnan(np.sum([sizes, *values], axis=0))
    remarks = [listed([text for text, rows in doubts.items() if rows[row]]) for row in range(table.rows)]
    remarks = [remark if whole else "a needed cell is missing" for remark, whole in zip(remarks, complete, strict=True)]
    return Cases(table, values, sizes, places, complete, remarks)
