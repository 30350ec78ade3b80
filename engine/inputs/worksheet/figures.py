"""A recipe's inputs as figures for its payoffs, beside the quantities of the analysis itself."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from engine.beliefs.arrays import Array, lazy
from engine.contract.cards import Glance
from engine.contract.linked import Linked, SourceResult
from engine.contract.links import Link
from engine.contract.posterior import Posterior
from engine.contract.recipe import Recipe
from engine.decisions.more_data import VALUES, Plan
from engine.decisions.payoffs import Payoff
from engine.decisions.scenarios import Scenarios
from engine.errors import InputError
from engine.formulas.everyday import mentions
from engine.inputs.actions import read_payoffs
from engine.inputs.worksheet.glances import glances
from engine.inputs.worksheet.reading import Worksheet, empty_row, linked_row, read_worksheet
from engine.inputs.worksheet.rows import Row, scenarios_of


@dataclass(frozen=True, eq=False)
class Figures:
    """They are taken as independent of the `posterior`, unless it is made of them, as an estimate's is."""

    recipe: Recipe
    posterior: Posterior

    @lazy
    def worksheet(self) -> Worksheet:
        return read_worksheet(self.recipe, () if self.posterior.aligned else self.posterior.keys, self._own)

    @lazy
    def _source(self) -> SourceResult:
        return SourceResult(self.recipe.name, self.posterior)

    @lazy
    def _wanted(self) -> list[str]:
        """The analysis's own quantities that may be named, which have to be drawn together."""
        keys = self.posterior.keys
        names = [name for text in self.recipe.inputs.values() for name, *_ in mentions(str(text), keys)]
        with suppress(InputError):
            names += [name for each in read_payoffs(self.recipe, {**keys, **self.recipe.inputs}) for name in each.names]
        return [name for name in dict.fromkeys(names) if name in keys]

    def _own(self, name: str) -> Row:
        keys = self.posterior.keys
        beside = [keys[each] for each in dict.fromkeys([*self._wanted, name])]
        return linked_row(name, Linked(Link("", name), self._source, keys[name], beside))

    def filled_in(self, payoffs: Sequence[Payoff]) -> list[Payoff]:
        """With plain numbers written in, so that a payoff which uses no others is worked out as exactly as before."""
        rows = self.worksheet.rows
        for name in (name for payoff in payoffs for name in payoff.names):
            if name in self.recipe.inputs and name not in rows:
                raise empty_row(name)
        fixed = {name: float(row.values) for name, row in rows.items() if row.fixed}
        return [payoff.given(fixed) for payoff in payoffs]

    def scenarios(self, names: Sequence[str]) -> Scenarios:
        rows = self.worksheet.rows
        return scenarios_of({name: rows.get(name) or self._own(name) for name in names})

    def planned(self, plan: Plan, names: Sequence[str]) -> Plan:
        """More data leave the figures as doubtful as they are. Formulas follow the quantities that they name."""
        inputs = self.worksheet.inputs_of(names)
        stated = {row.name: _thinned(row) for row in inputs if row.name in self.recipe.inputs}

        def quantities(rates: Sequence[Array]) -> Mapping[str, Array]:
            values = {**plan.quantities(rates), **stated}
            return self.worksheet.at(values, names) if all(row.name in values for row in inputs) else values

        return plan._replace(quantities=quantities)

    def glances(self) -> dict[str, Glance]:
        """None while a row is wrong."""
        try:
            return glances(self.worksheet.rows.values())
        except InputError:
            return {}


def _thinned(row: Row) -> Array:
    """The means of equally likely slices, in the order of the first draws, which keeps their dependence."""
    if row.fixed:
        return row.values
    ordered = np.sort(row.values)
    means = np.array([part.mean() for part in np.array_split(ordered, VALUES)])
    return (means.round() if row.belief.discrete else means)[row.values[:VALUES].argsort().argsort()]
