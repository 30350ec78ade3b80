"""A model with its draws: what the finding and all its views are made from."""

from dataclasses import dataclass
from functools import cached_property
from math import inf

import numpy as np

from engine.analyses.custom.lead import by_interest
from engine.beliefs.sampled import Sampled
from engine.contract.posterior import Posterior, Quantity
from engine.figures.marks import Values
from engine.formulas.syntax import Definition, Statement, names_in
from engine.mcmc.snapshot import Snapshot
from engine.model.lines import Reported
from engine.model.model import Model
from engine.views.summary import Summary
from engine.wording.numbers import PLAIN, WHOLE

_PROVISIONAL_DRAWS = 20_000  # until the run ends, so that a frame costs the same however long the chains are
_SAMPLE_DRAWS = (200, 2000)
_SAMPLE_VALUES = 1_000_000


@dataclass(frozen=True, eq=False)
class SampledModel:
    model: Model
    run: Snapshot
    interval: float
    wanted: str = ""  # the user's choice of headline

    @cached_property
    def posterior(self) -> Posterior:
        every = 1 if self.run.final else -(-self.run.divergent.size // _PROVISIONAL_DRAWS)
        draws = dict(zip(self.run.names, self.run.values[..., ::every], strict=True))
        found = {}
        for reported in self.model.reported:
            whole = reported.node.whole
            low, high = reported.node.range
            support = (low, high) if low < high and not whole else (-inf, inf)
            for key, name in zip(reported.keys, reported.members, strict=True):
                found[key] = Quantity(name, Sampled(draws[name], whole, support), WHOLE if whole else PLAIN)
        return Posterior(found, run=self.run)

    @property
    def quantities(self) -> dict[str, Quantity]:
        return self.posterior.named

    def summary(self, name: str) -> Summary:
        return Summary(self.quantities[name], self.interval)

    @cached_property
    def varying(self) -> list[Reported]:
        """The lines that hold unknowns, the most interesting first."""
        return by_interest(self.model, self.statements)

    @cached_property
    def choices(self) -> set[str]:
        """What the headline can be about."""
        return {name for each in self.varying for name in (each.name, *each.members)}

    @cached_property
    def lead(self) -> str:
        """The quantity or the family that the headline is about."""
        return self.wanted if self.wanted in self.choices else self.varying[0].name

    @cached_property
    def in_order(self) -> list[str]:
        """Every quantity that is not constant: the lead, those that are one number each, and then the families'."""
        singles_first = sorted(self.varying, key=lambda each: each.labels is not None)
        lead = [self.lead] if self.lead in self.quantities else []
        return list(dict.fromkeys([*lead, *(name for each in singles_first for name in each.members)]))

    @cached_property
    def main_family(self) -> str | None:
        return self.lead if self.lead in self.groups else next(iter(self.groups), None)

    @cached_property
    def groups(self) -> list[str]:
        """The families whose members stand side by side, unlike those of a curve, a series or a forecast."""
        along = {*self.model.row_formulas, *self.model.observed}
        return [each.name for each in self.varying if each.labels is not None and each.name not in along]

    def is_label(self, column: str) -> bool:
        table = self.model.data.table
        if column not in table.names:
            return False
        indexed = {each.name for each in self.varying if each.index == column}
        cells = table.column(column)
        if column == self.date_column or not indexed.isdisjoint(self.model.row_formulas):
            return cells.kind != "number" and not cells.is_dated()
        return column in self.indexes.values() or cells.kind != "number"

    @cached_property
    def date_column(self) -> str:
        """For a model that goes through its rows in order, the first column that dates them all."""
        table = self.model.data.table
        dated = (name for name in table.names if self.model.timed and table.column(name).kind == "date")
        return next((name for name in dated if not table.column(name).problem() and self._is_full(name)), "")

    def _is_full(self, column: str) -> bool:
        return not np.isnan(self.row_places(column)[0]).any()

    def row_places(self, column: str) -> tuple[Values, bool]:
        """For each row of the table, its value in a column of numbers or dates, or else its number; and if dated."""
        table = self.model.data.table
        if not column:
            return np.arange(1.0, table.rows + 1), False
        cells = table.column(column)
        return (cells.numbers(), False) if cells.kind == "number" else cells.times()[:2]

    @cached_property
    def outcomes(self) -> set[str]:
        """The observed names, and all that they are defined from."""
        defined = {line.target.name: line.expression for line in self.statements if isinstance(line, Definition)}
        names = list(self.model.observed)
        for name in names:
            names += names_in(defined.pop(name)) if name in defined else []
        return set(names)

    def chance_of(self, name: str) -> float | None:
        """None unless the quantity is a yes or a no."""
        return float(self.run.draws(name).mean()) if name in self._yes_or_no else None

    @cached_property
    def _yes_or_no(self) -> set[str]:
        binary = (each for each in self.varying if each.node.whole and each.node.range == (0, 1))
        return {name for each in binary for name in each.members}

    @cached_property
    def sample(self) -> dict[str, Values]:
        """Enough draws for a picture of many quantities at once."""
        fewest, most = _SAMPLE_DRAWS
        return self.run.subset(min(max(_SAMPLE_VALUES // len(self.run.names), fewest), most))

    @property
    def statements(self) -> tuple[Statement, ...]:
        return self.model.statements

    @cached_property
    def indexes(self) -> dict[str, str]:
        """The column by which each indexed quantity is indexed."""
        return {each.name: each.index for each in self.model.reported if each.labels is not None}
