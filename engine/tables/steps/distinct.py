"""The step that drops repeated rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.tables.steps.keys import repeats, row_codes
from engine.tables.steps.step import Refer, Step, only_rows, rows_in_words
from engine.tables.table import Stage, Table
from engine.wording.nouns import listed


@dataclass(frozen=True)
class Distinct(Step):
    """Keeps the last row of each combination of `columns`, and every row that lacks one of them.

    With no columns, it drops the rows that a later one repeats in full.
    """

    kind = "distinct"
    columns: tuple[str, ...] = ()

    @property
    def title(self) -> str:
        return f"Drop repeats of {listed(self.columns)}" if self.columns else "Drop repeated rows"

    @property
    def matched(self) -> tuple[str, ...]:
        return self.columns

    def apply(self, table: Table) -> Stage:
        columns = [table.column(name) for name in self.columns] or list(map(table.column, range(len(table.names))))
        keys = row_codes(columns, table.rows, missing_matches=not self.columns)
        kept = np.flatnonzero(~repeats(keys._replace(codes=keys.codes[::-1]))[::-1])
        if len(kept) == table.rows:
            return Stage(table, "No row repeats")
        return Stage(only_rows(table, kept), f"Keeps the last of each: {rows_in_words(table.rows, len(kept))}")

    def written(self, refer: Refer) -> Any:
        return list(self.columns)
