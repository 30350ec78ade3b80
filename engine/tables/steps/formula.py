"""Works out the formula of a column, with the language's one parser and evaluator."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import numpy as np

from engine.errors import InputError, suggestion
from engine.formulas.evaluator import Evaluator
from engine.formulas.functions import Function
from engine.formulas.syntax import Expression, Name, Reference, TextLiteral
from engine.tables.contents import Contents
from engine.tables.steps.aggregates import RowGroups, aggregates
from engine.tables.steps.functions import ROW_FUNCTIONS, ROW_OPERATORS
from engine.tables.steps.values import Value, as_contents, held, text
from engine.tables.table import Table


def functions_over(groups: RowGroups) -> Mapping[str, Function]:
    return {**ROW_FUNCTIONS, **aggregates(groups)}


def one_group(rows: int) -> RowGroups:
    return RowGroups(np.zeros(rows, np.intp), 1)


def evaluated(formula: Expression, table: Table, groups: RowGroups | None = None) -> Contents:
    """A cell for each row of a stage. Functions such as `mean` work within `groups`, or else over all rows."""

    def resolve(reference: Reference) -> Value | None:
        if isinstance(reference, TextLiteral):
            return text(reference.value)
        return table.column(reference.name) if isinstance(reference, Name) and table.has(reference.name) else None

    def unknown(reference: Reference) -> str:
        if isinstance(reference, Name):
            return no_column(reference.name, table)
        return "Square brackets have no meaning here. If they are part of a name, put that in `backticks`."

    functions = functions_over(groups or one_group(table.rows))
    evaluator = Evaluator(resolve, unknown, functions, rows=True, operators=ROW_OPERATORS, held=held)
    try:
        return as_contents(evaluator.evaluate(formula), table.rows)
    except InputError as error:
        if error.row is not None and not error.column:
            error.message = f"In row {table.row_number(error.row)}, {error.message}"
        raise


def no_column(name: str, table: Table) -> str:
    return f'There is no column "{name}". {suggestion(name, table.names)}'.strip()


@contextmanager
def naming(column: str, *, needed: bool) -> Iterator[None]:
    """Says which of a step's several formulas is at fault."""
    try:
        yield
    except InputError as error:
        if needed:
            error.message = f'For "{column}": {error.message}'
        raise
