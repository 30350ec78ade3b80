"""The step that turns a wide table into a long one."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.errors import InputError
from engine.tables.appending import end_to_end
from engine.tables.derived import labelled, rows_of
from engine.tables.labels import Labels
from engine.tables.settings import ColumnSettings
from engine.tables.steps.step import Refer, Step, check_size, only_columns, only_rows, rows_in_words, with_new_columns
from engine.tables.steps.values import is_missing
from engine.tables.table import Stage, Table
from engine.wording.nouns import listed


@dataclass(frozen=True)
class Stack(Step):
    """A row for each cell of `columns` that is not empty, row by row. The other columns are repeated."""

    kind = "stack"
    columns: tuple[str, ...]
    names: str = "name"  # of the new column that says which column a value came from
    values: str = "value"

    @property
    def title(self) -> str:
        return f"Stack {listed(self.columns, 4)}".strip()

    def apply(self, table: Table) -> Stage:
        if not self.columns:
            raise InputError("Choose the columns to stack.")
        places = dict.fromkeys(map(table.index, self.columns))
        others = [place for place in range(len(table.names)) if place not in places]
        columns = [table.column(place) for place in places]
        filled = ~np.stack([is_missing(column) for column in columns], axis=1)
        check_size(int(filled.sum()), len(others) + 2)
        rows, origins = np.nonzero(filled)
        headings = tuple(column.name for column in columns)
        values = end_to_end([column.contents for column in columns])
        added = [
            (self.names, labelled(Labels(origins, headings))),
            (self.values, rows_of([values], origins * table.rows + rows)[0]),
        ]
        repeated = only_rows(table, rows)
        stacked = with_new_columns(only_columns(repeated, others), added)
        stacked = stacked.with_settings(self.names, table.settings_of(self.names).over(ColumnSettings(order=headings)))
        return Stage(stacked, rows_in_words(table.rows, len(rows)))

    def written(self, refer: Refer) -> Any:
        return {"columns": list(self.columns), "names": self.names, "values": self.values}
