"""All that is said of a network, each part worked out when it is first asked for."""

from contextlib import suppress
from dataclasses import dataclass

from engine.analyses.network.evidence import EvidencePiece
from engine.analyses.network.fit import NodeBeliefs
from engine.analyses.network.graph import NetworkNode, NodeError
from engine.analyses.network.next_check import Lookup, NextCheck
from engine.analyses.network.outcomes import NodeStates
from engine.analyses.network.picture import Shown
from engine.analyses.network.question import Answer, answer_of
from engine.analyses.network.stakes import Stakes
from engine.analyses.network.weighing import Weight, conflicting, conflicts_overall, weights
from engine.beliefs.arrays import lazy
from engine.contract.finding import Finding
from engine.contract.posterior import Posterior
from engine.contract.recipe import Recipe
from engine.formulas.keys import Key
from engine.views.deciding import Deciding


@dataclass(frozen=True, eq=False)
class Diagnosis:
    recipe: Recipe
    beliefs: NodeBeliefs

    def node(self, place: int) -> NetworkNode:
        return self.beliefs.compiled.nodes[place]

    @lazy
    def answer(self) -> Answer:
        return answer_of(self.recipe, self.beliefs)

    @lazy
    def posterior(self) -> Posterior:
        return Posterior(outcomes=NodeStates(self.beliefs))

    @lazy
    def weights(self) -> list[Weight]:
        return weights(self.beliefs, self.answer.lead)

    @lazy
    def conflicting(self) -> list[EvidencePiece]:
        return conflicting(self.beliefs, self.weights)

    @lazy
    def conflicts(self) -> bool:
        """As far as can be told with every click."""
        return bool(self.conflicting) if self.at_once else conflicts_overall(self.beliefs)

    @lazy
    def next_check(self) -> NextCheck:
        deciding = Deciding(self.recipe, Finding("", posterior=self.posterior))
        return NextCheck(self.recipe, self.beliefs, self.answer, Stakes(deciding))

    @lazy
    def at_once(self) -> bool:
        """Whether the pieces are weighed and the next check is found with every click. If not, their tabs do it."""
        if self.beliefs.quick:
            with suppress(NodeError):
                _ = self.weights, self.next_check.lookups
                return True
        return False

    @property
    def best_check(self) -> Lookup | None:
        return self.next_check.best if self.at_once else None

    @lazy
    def shown(self) -> dict[str, Shown]:
        beliefs = self.beliefs
        starts = beliefs.now.starts
        now = beliefs.now.chances[:, 0].tolist()
        before = beliefs.before.chances[:, 0].tolist() if beliefs.before and beliefs.observed else []
        badges: dict[int, tuple[str, bool]] = {}
        if self.answer.names_a_cause:
            badges[self.answer.lead.node] = "Likeliest cause" if self.answer.lead_is_likeliest else "Points here", False
        if self.best_check:
            badges[self.best_check.node] = "Check this next", True
        return {
            node.name: Shown(now[start:end], before[start:end], *badges.get(place, ("", False)))
            for place, (node, start, end) in enumerate(zip(beliefs.compiled.nodes, starts, starts[1:], strict=False))
        }

    def values(self) -> dict[Key, float]:
        beliefs = self.beliefs
        chances = zip(beliefs.compiled.events, beliefs.now.chances[:, 0].tolist(), strict=False)
        values = {Key.of("p", f"{event.name}={event.labels[0]}"): chance for event, chance in chances}
        values[Key("log_evidence")] = beliefs.log_evidence
        if self.recipe.actions:
            worth = zip(beliefs.compiled.graph, self.next_check.worth.of_node.tolist(), strict=False)
            values |= {Key.of("value_of_observing", name): value for name, value in worth}
        return values
