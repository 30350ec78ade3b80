"""A discrete Bayesian network, whose nodes and states are numbers."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from graphlib import TopologicalSorter
from itertools import accumulate

import numpy as np

from engine.beliefs.arrays import Array, lazy

Likelihoods = Mapping[int, Array]  # by node, the chance of what was observed under each of its states


@dataclass(frozen=True, eq=False)
class Network:
    """A node's table has an axis for each of its parents, in order, and then its own. There must be no cycle."""

    parents: tuple[tuple[int, ...], ...]
    tables: tuple[Array, ...]

    @lazy
    def sizes(self) -> tuple[int, ...]:
        return tuple(table.shape[-1] for table in self.tables)

    @lazy
    def starts(self) -> list[int]:
        """Where each node's states begin in a list of all states, and then its length."""
        return list(accumulate(self.sizes, initial=0))

    @lazy
    def order(self) -> list[int]:
        """Parents come before their children."""
        return list(TopologicalSorter(dict(enumerate(self.parents))).static_order())

    def family(self, node: int) -> tuple[int, ...]:
        return (*self.parents[node], node)

    def ancestry(self, nodes: Iterable[int]) -> frozenset[int]:
        """The nodes and all their ancestors."""
        found = set(nodes)
        waiting = list(found)
        while waiting:
            further = set(self.parents[waiting.pop()]) - found
            found |= further
            waiting += further
        return frozenset(found)

    def indicator(self, node: int, state: int) -> Array:
        marks = np.zeros(self.sizes[node])
        marks[state] = 1
        return marks

    def intervened(self, states: Mapping[int, int]) -> "Network":
        """With some nodes forced into a state, which cuts them from their parents (Pearl's do-operator)."""
        parents = list(self.parents)
        tables = list(self.tables)
        for node, state in states.items():
            parents[node] = ()
            tables[node] = self.indicator(node, state)
        return Network(tuple(parents), tuple(tables))
