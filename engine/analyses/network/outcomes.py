"""The states of the nodes as events, for payoffs and links to name. They keep their dependence on each other."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

from engine.analyses.network.fit import NodeBeliefs, refusing_dense
from engine.beliefs.arrays import Array
from engine.decisions.scenarios import Event, Scenarios, of_draws
from engine.formulas.keys import Key

MOST_CASES = 4096  # combinations of the states that payoffs name; more are drawn instead
DRAWS = 50_000
_MOST_WORK = 200_000_000  # cells, over all those combinations


class EventCombinations(NamedTuple):
    """The combinations of some events that can occur. `states` has the chance of each state of each node in each."""

    scenarios: Scenarios
    states: Array


@dataclass(frozen=True, eq=False)
class NodeStates:
    beliefs: NodeBeliefs

    @property
    def events(self) -> Mapping[Key, Event]:
        return self.beliefs.compiled.events

    def _place(self, event: Key) -> tuple[int, int]:
        node, state = self.events[event].cases
        assert isinstance(node, int) and isinstance(state, int)
        return node, state

    def chance(self, event: Key) -> float:
        node, state = self._place(event)
        return float(self.beliefs.chances(node)[state])

    def states_drawn(self, nodes: Collection[int], count: int, seed: int) -> dict[int, np.ndarray]:
        with refusing_dense(self.beliefs.compiled):
            return self.beliefs.inference.draws(self.beliefs.evidence, nodes, count, seed)

    def draws(self, events: list[Key], count: int, random: np.random.Generator) -> dict[Key, Array]:
        places = {event: self._place(event) for event in events}
        states = self.states_drawn([node for node, _ in places.values()], count, int(random.integers(2**32)))
        return {event: (states[node] == state).astype(float) for event, (node, state) in places.items()}

    def scenarios(self, events: Mapping[str, Key]) -> Scenarios:
        if cases := self.cases(events, ()):
            return cases.scenarios
        return self.drawn(events, self.states_drawn([self._place(key)[0] for key in events.values()], DRAWS, 0))

    def drawn(self, events: Mapping[str, Key], states: Mapping[int, np.ndarray]) -> Scenarios:
        places = {name: self._place(event) for name, event in events.items()}
        return of_draws({name: (states[node] == state).astype(float) for name, (node, state) in places.items()}, {})

    def cases(self, events: Mapping[str, Key], wanted: Collection[int] | None) -> EventCombinations | None:
        """None if there are too many. The states of a node that no event names count as one."""
        beliefs = self.beliefs
        places = {name: self._place(event) for name, event in events.items()}
        choices = {}
        for node in dict.fromkeys(node for node, _ in places.values()):
            named = np.eye(len(beliefs.chances(node)))[[state for each, state in places.values() if each == node]]
            marks = (*named, 1 - named.sum(axis=0))
            choices[node] = [beliefs.also(node, each) for each in marks if each @ beliefs.chances(node) > 0]
        count = math.prod(map(len, choices.values()))
        if count > MOST_CASES or (count > 16 and count * beliefs.now.cells > _MOST_WORK):
            return None
        cases = [dict(zip(choices, each, strict=True)) for each in product(*choices.values())]
        found = beliefs.under(cases, wanted)
        weights = np.exp(found.log_evidence - found.log_evidence.max())
        possible = weights > 0
        values = {
            name: np.array([case[node][state] > 0 for case in cases], float)[possible]
            for name, (node, state) in places.items()
        }
        return EventCombinations(Scenarios(values, weights[possible] / weights.sum(), {}), found.chances[:, possible])
