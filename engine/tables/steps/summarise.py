"""The step that makes one row for each label, or each combination of labels."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from engine.errors import InputError
from engine.formulas.functions import Function, function_of
from engine.formulas.parser import parse_expression, quote_name
from engine.formulas.syntax import Call, Expression, Name, children
from engine.tables.derived import Values, first_rows, rows_of
from engine.tables.steps.aggregates import RowGroups
from engine.tables.steps.formula import evaluated, functions_over, naming
from engine.tables.steps.keys import row_codes
from engine.tables.steps.step import Refer, Step, check_size, only_columns, only_rows, rows_in_words, with_new_columns
from engine.tables.table import Stage, Table
from engine.wording.nouns import listed


@dataclass(frozen=True)
class Summarise(Step):
    """Rows come in order of first appearance. A row that lacks a label of `by` is left out, and the finding says so."""

    kind = "summarise"
    by: tuple[str, ...]
    columns: Mapping[str, str] = field(default_factory=dict)  # a formula for each name, such as "sum(amount)"

    @property
    def title(self) -> str:
        return f"One row for each {listed(self.by)}" if self.by else "One row for the whole table"

    @property
    def matched(self) -> tuple[str, ...]:
        return self.by

    def apply(self, table: Table) -> Stage:
        if not self.by and not self.columns:
            raise InputError("Choose the column to make one row for each label of.")
        places = list(dict.fromkeys(map(table.index, self.by)))
        codes, size = row_codes([table.column(place) for place in places], table.rows)
        rows = self._with_labels(table, codes >= 0)
        codes = codes[codes >= 0]
        first = first_rows(codes, size)
        first = np.sort(first[first >= 0])
        check_size(len(first), len(places) + len(self.columns))
        renumbered = np.empty(size, np.intp)
        renumbered[codes[first]] = np.arange(len(first))
        groups = RowGroups(renumbered[codes], len(first))
        added = []
        for name, text in self.columns.items():
            with naming(name, needed=True):
                formula = parse_expression(text)
                _check_summed(formula, table, places, functions_over(groups))
                try:
                    contents = evaluated(formula, rows, groups)
                except InputError as error:
                    error.row = error.row if rows is table else None
                    raise
            short = Values(contents.values[first]) if isinstance(contents, Values) else rows_of([contents], first)[0]
            added.append((name, short))
        labels = replace(only_rows(only_columns(rows, places), first), row_numbers=None)
        return Stage(with_new_columns(labels, added), rows_in_words(table.rows, len(first)))

    def _with_labels(self, table: Table, kept: np.ndarray) -> Table:
        if kept.all():
            return table
        needed = " or ".join(f'"{name}"' for name in self.by)
        lacking = int((~kept).sum())
        first = table.row_number(int(kept.argmin()))
        note = f"{lacking:,} rows have no {needed}, so they were left out. The first is row {first}."
        if lacking == 1:
            note = f"Row {first} has no {needed}, so it was left out."
        return replace(only_rows(table, np.flatnonzero(kept)), notes=(*table.notes, note))

    def written(self, refer: Refer) -> Any:
        return {"by": list(self.by), "columns": dict(self.columns)}


def _check_summed(formula: Expression, table: Table, by: Container[int], functions: Mapping[str, Function]) -> None:
    """A column that may differ within a group has to be summed up somehow."""
    if isinstance(formula, Call) and function_of(formula, functions).over_rows(formula):
        return
    if isinstance(formula, Name) and table.has(formula.name) and table.index(formula.name) not in by:
        name = quote_name(formula.name)
        raise InputError(
            f'Say how the rows of "{formula.name}" become one value, as in sum({name}), mean({name}) or last({name}).'
        )
    for part in children(formula):
        _check_summed(part, table, by, functions)
