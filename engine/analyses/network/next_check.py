"""What is best to check next: by what it would tell, or with actions by what it would be worth."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.analyses.network.fit import NodeBeliefs
from engine.analyses.network.graph import last_effects
from engine.analyses.network.outcomes import DRAWS, NodeStates
from engine.analyses.network.question import CHECKS, Answer, Suspect, nodes_named
from engine.analyses.network.stakes import Stakes
from engine.beliefs.arrays import Array, lazy
from engine.contract.recipe import Recipe
from engine.decisions.scenarios import Scenarios
from engine.errors import InputError
from engine.wording.numbers import significant

_MOST_SUSPECTS = 3
_NOTHING = 1e-9


class ValueOfInformation(NamedTuple):
    """The expected value of information: of each node, and the best action on finding each state of each."""

    of_node: Array
    actions: Sequence[str]
    drawn: bool


class Lookup(NamedTuple):
    """Checking one node. Each result is a state that it may be in, the lead's chance then, and the best action then."""

    node: int
    told: float  # the share of the doubt about the suspects that it is expected to remove
    worth: float | None
    results: Sequence[tuple[str, float, str]]


@dataclass(frozen=True, eq=False)
class NextCheck:
    recipe: Recipe
    beliefs: NodeBeliefs
    answer: Answer
    stakes: Stakes

    @property
    def _starts(self) -> Sequence[int]:
        return self.beliefs.now.starts[:-1]

    @lazy
    def _suspects(self) -> Sequence[Suspect]:
        return self.answer.suspects[: _MOST_SUSPECTS if self.answer.of_causes else 1]

    @lazy
    def _information(self) -> tuple[Array, Array]:
        """Each node's mutual information with the suspects over their entropy; the lead's chance in each state."""
        beliefs = self.beliefs
        parts = []
        for suspect in self._suspects:
            marks = np.eye(len(beliefs.chances(suspect.node)))
            own = marks[suspect.state]
            others = [1 - own] if self.answer.of_causes else np.delete(marks, suspect.state, axis=0)
            parts += [(suspect.node, each) for each in (own, *others)]
        shares = np.array([each @ beliefs.chances(node) for node, each in parts])
        given = beliefs.under([{node: beliefs.also(node, each)} for node, each in parts], None).chances
        given = given * (shares > 0)
        now = beliefs.now.chances
        with np.errstate(divide="ignore", invalid="ignore"):
            gains = np.where((given > 0) & (now > 0), given * np.log(given / now), 0) @ shares
            entropy = -np.where(shares > 0, shares * np.log(shares), 0).sum()
            after = np.nan_to_num(given[:, 0] * shares[0] / now[:, 0]).clip(0, 1)
        return (np.add.reduceat(gains, self._starts) / max(entropy, _NOTHING)).clip(0, 1), after

    @lazy
    def worth(self) -> ValueOfInformation:
        """A wrong payoff is refused."""
        actions = [prospect.action for prospect in self.stakes.deciding.decision.prospects]
        outcomes = NodeStates(self.beliefs)
        events = self.stakes.events
        starts = self.beliefs.now.starts
        if cases := outcomes.cases(events, None):
            gains = self._weighted_payoffs(cases.scenarios)
            by_state = gains @ cases.states.T
        else:
            states = outcomes.states_drawn(range(len(self._starts)), DRAWS, 0)
            gains = self._weighted_payoffs(outcomes.drawn(events, states))
            by_state = np.zeros((len(gains), starts[-1]))
            for node, drawn in states.items():
                size = starts[node + 1] - starts[node]
                by_state[:, starts[node] : starts[node + 1]] = [np.bincount(drawn, each, size) for each in gains]
        regrets = by_state.max(axis=0) - by_state[gains.sum(axis=1).argmax()]
        regrets[regrets < 1e-12 * np.abs(gains).sum()] = 0
        best = [actions[at] for at in by_state.argmax(axis=0).tolist()]
        return ValueOfInformation(np.add.reduceat(regrets, self._starts), best, cases is None)

    def _weighted_payoffs(self, scenarios: Scenarios) -> Array:
        return self.stakes.amounts(scenarios) * scenarios.weights

    @lazy
    def priced(self) -> bool:
        """Whether there is a choice of actions, with payoffs that can be worked out. Decide shows any fault."""
        try:
            return len(self.recipe.actions) > 1 and bool(self.stakes.events) and bool(self.worth.actions)
        except InputError:
            return False

    def _candidates(self) -> list[int]:
        """Unless they are stated: the symptoms, or failing those any node that is not itself in question."""
        compiled = self.beliefs.compiled
        known = {each.node for each in self.beliefs.observed if each.piece.how != "probable"}
        if stated := nodes_named(CHECKS, self.recipe):
            return [node for name in dict.fromkeys(stated) if (node := compiled.places[name]) not in known]
        asked = {suspect.node for suspect in self.answer.suspects}
        symptoms = [compiled.places[name] for name in last_effects(compiled.graph)]
        offered = range(len(compiled.nodes)) if asked.intersection(symptoms) else symptoms
        return [node for node in offered if node not in known and node not in asked]

    @lazy
    def lookups(self) -> list[Lookup]:
        """Those that would tell anything, the best first."""
        told, after = self._information
        worth = self.worth if self.priced else None
        found = []
        for node in self._candidates():
            start = self._starts[node]
            chances = self.beliefs.chances(node).tolist()
            results = [
                (name, float(after[start + state]), worth.actions[start + state] if worth else "")
                for state, name in enumerate(self.beliefs.compiled.nodes[node].states)
                if chances[state] > 0
            ]
            found.append(Lookup(node, float(told[node]), float(worth.of_node[node]) if worth else None, results))
        useful = [each for each in found if each.told > _NOTHING or each.worth]
        return sorted(useful, key=lambda each: (-significant(each.worth or 0, 9), -round(each.told, 12)))

    @property
    def best(self) -> Lookup | None:
        """None if nothing would tell anything, or with actions, if nothing could change the choice."""
        return next((each for each in self.lookups[:1] if each.worth != 0), None)
