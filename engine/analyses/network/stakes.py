"""What each action pays in each state of affairs, averaged over any figures that are in doubt."""

from dataclasses import dataclass

import numpy as np

from engine.beliefs.arrays import Array, lazy
from engine.decisions.scenarios import Scenarios
from engine.formulas.keys import Key
from engine.inputs.worksheet.reading import Worksheet
from engine.views.deciding import Deciding

_MOST_CELLS = 500_000  # scenarios, times draws of the figures


@dataclass(frozen=True, eq=False)
class Stakes:
    deciding: Deciding

    @lazy
    def _worksheet(self) -> Worksheet:
        return self.deciding.figures.worksheet if self.deciding.recipe.inputs else Worksheet({})

    @lazy
    def events(self) -> dict[str, Key]:
        """Those that the payoffs name, directly or through a figure."""
        keys = self.deciding.finding.posterior.keys
        names = [*self.deciding.names, *(row.name for row in self._worksheet.inputs_of(self.deciding.names))]
        return {name: keys[name] for name in names if name in keys}

    def amounts(self, scenarios: Scenarios) -> Array:
        """By action and scenario. The scenarios must be of `events`."""
        names = self.deciding.names
        figures = [row for row in self._worksheet.inputs_of(names) if row.name not in self.events]
        count = len(scenarios.weights)
        shape = count, max(min(max((row.values.size for row in figures), default=1), _MOST_CELLS // count), 1)
        given = {name: values[:, None] for name, values in scenarios.values.items()}
        values = self._worksheet.at(given | {row.name: np.resize(row.values, shape) for row in figures}, names)
        return np.array([np.broadcast_to(payoff.at(values), shape).mean(axis=1) for payoff in self.deciding.payoffs])
