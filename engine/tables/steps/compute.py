"""The step that adds columns from formulas."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from engine.errors import InputError
from engine.formulas.parser import parse_expression
from engine.tables.steps.formula import evaluated, naming
from engine.tables.steps.step import Refer, Step, check_size, with_contents
from engine.tables.steps.values import is_missing
from engine.tables.table import Stage, Table
from engine.wording.nouns import ROW, listed

_LONGEST_SHOWN = 60  # characters of a formula in a title


@dataclass(frozen=True)
class Compute(Step):
    """Each formula may use the columns before it. A name that the table has already replaces that column."""

    kind = "compute"
    columns: Mapping[str, str]  # a formula for each name

    @property
    def title(self) -> str:
        if len(self.columns) != 1:
            return f"Add {listed(list(self.columns), 4)}".strip()
        ((name, formula),) = self.columns.items()
        return f"Add {name} = {formula}" if len(formula) <= _LONGEST_SHOWN else f"Add {name}"

    def apply(self, table: Table) -> Stage:
        if not self.columns:
            raise InputError("There is no formula. Give one, such as profit / sales.")
        check_size(table.rows, len(table.names) + sum(not table.has(name) for name in self.columns))
        gaps = []
        for name, formula in self.columns.items():
            with naming(name, needed=len(self.columns) > 1):
                table = with_contents(table, name, evaluated(parse_expression(formula), table))
            if missing := int(is_missing(table.column(name)).sum()):
                gaps.append(f"{name} is missing in {ROW.counted(missing)}")
        return Stage(table, "; ".join(gaps) or "Every row has a value")

    def written(self, refer: Refer) -> Any:
        return dict(self.columns)
