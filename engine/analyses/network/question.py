"""What the finding is about: the likeliest of some causes, or the state of one node."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.analyses.network.fit import NodeBeliefs
from engine.analyses.network.graph import Graph, first_causes
from engine.contract.recipe import Recipe
from engine.contract.roles import names_in
from engine.contract.settings import LabelsSetting, Text
from engine.errors import InputError, suggestion
from engine.wording.chances import quoted

FIND = Text("find", "Find", refits=False)
AMONG = LabelsSetting("among", "Among", refits=False)
CHECKS = LabelsSetting("can_check", "Can check", refits=False)
NAMING = (FIND, AMONG, CHECKS)
_STILL = 1e-9
_SLIGHT = 0.01
_SUPPORTED = 1.25  # times its chance; a cause that the evidence raises less does not explain it
_USUAL = 2 / 3  # a state that is as likely as this beforehand is how things normally are


class Suspect(NamedTuple):
    """A state of a node."""

    node: int
    state: int
    label: str
    now: float
    before: float

    @property
    def supported(self) -> bool:
        return self.now > (_SUPPORTED + _STILL) * self.before

    @property
    def unmoved(self) -> bool:
        """Neither in points, nor in its odds."""
        raised = self.now * (1 - self.before) > _SUPPORTED * self.before * (1 - self.now) + _STILL * self.before
        return not raised and abs(self.now - self.before) < _SLIGHT

    @property
    def rank(self) -> tuple[bool, float]:
        """The least comes first. What was likelier than not already explains only as much as it gained."""
        standing = self.now - self.before if self.supported and self.before > 0.5 + _STILL else self.now
        return not self.supported, -round(standing, 12)


class Answer(NamedTuple):
    """The `suspects` are one state of each of several causes, or else all states of one node. The first leads."""

    suspects: Sequence[Suspect]
    of_causes: bool

    @property
    def lead(self) -> Suspect:
        return self.suspects[0]

    @property
    def tied(self) -> list[Suspect]:
        """The lead, and any that are just as likely."""
        lead = self.lead
        rivals = [each for each in self.suspects if each.supported == lead.supported or not self.of_causes]
        return [each for each in rivals if abs(each.now - lead.now) <= _STILL * lead.now]

    @property
    def names_a_cause(self) -> bool:
        return self.of_causes and self.lead.supported and len(self.tied) == 1

    @property
    def lead_is_likeliest(self) -> bool:
        """A cause that is common anyway may be likelier than the one that the evidence points to."""
        return all(each.now <= self.lead.now + _STILL for each in self.suspects)


def nodes_named(setting: LabelsSetting | Text, recipe: Recipe) -> list[str]:
    return names_in(recipe.options.get(setting.key))


def check_question(recipe: Recipe, graph: Graph) -> None:
    for setting in NAMING:
        for name in nodes_named(setting, recipe):
            if name not in graph:
                hint = suggestion(name, graph) or "Remove it."
                raise InputError(f"The question names {quoted(name)}, which is no node. {hint}", field=setting.field)


def answer_of(recipe: Recipe, beliefs: NodeBeliefs) -> Answer:
    """A node of interest that is known is explained by its causes. Evidence that bears on no cause is a forecast."""
    compiled = beliefs.compiled
    check_question(recipe, compiled.graph)
    known = {each.node for each in beliefs.observed if each.piece.how != "probable"}
    stated = nodes_named(AMONG, recipe)
    causes = [compiled.places[name] for name in dict.fromkeys(stated or first_causes(compiled.graph))]
    open_causes = [node for node in causes if node not in known]
    if name := FIND.read(recipe):
        node = compiled.places[name]
        behind = beliefs.inference.network.ancestry([node]) if node in known else ()
        explaining = [each for each in open_causes if each in behind]
        return _of_causes(beliefs, explaining) if len(explaining) > 1 else _of_node(beliefs, [*explaining, node][0])
    reported = {each.node for each in beliefs.observed}
    moved = {node: _movement(beliefs, node) for node in open_causes if node not in reported}
    if open_causes and (stated or not beliefs.observed or max(moved.values(), default=0) > _STILL):
        if len(causes) > 1:
            return _of_causes(beliefs, open_causes)
        return _of_node(beliefs, causes[0] if stated else _first_to_move(beliefs, causes[0], reported))
    unknown = [node for node in range(len(compiled.nodes)) if node not in reported]
    return _of_node(beliefs, max(unknown or [*causes, 0], key=lambda node: round(_movement(beliefs, node), 9)))


def _first_to_move(beliefs: NodeBeliefs, cause: int, reported: set[int]) -> int:
    """A lone first cause that the evidence hardly moves is mere background. The cause that it leads to is next."""
    parents = beliefs.inference.network.parents[: len(beliefs.compiled.nodes)]
    behind = beliefs.inference.network.ancestry(reported) - reported
    while all(each.unmoved for each in _suspects(beliefs, cause)):
        effects = [node for node, above in enumerate(parents) if cause in above and node in behind]
        if len(effects) != 1:
            break
        cause = effects[0]
    return cause


def _movement(beliefs: NodeBeliefs, node: int) -> float:
    return float(np.abs(beliefs.chances(node) - beliefs.earlier(node)).max())


def _suspects(beliefs: NodeBeliefs, place: int) -> list[Suspect]:
    node = beliefs.compiled.nodes[place]
    pairs = zip(beliefs.chances(place).tolist(), beliefs.earlier(place).tolist(), strict=True)
    return [Suspect(place, state, node.label(state), *pair) for state, pair in enumerate(pairs)]


def _of_node(beliefs: NodeBeliefs, place: int) -> Answer:
    """Of a yes and a no, the yes leads however unlikely it is."""
    node = beliefs.compiled.nodes[place]
    last = node.absent if len(node.states) == 2 else None
    return Answer(sorted(_suspects(beliefs, place), key=lambda each: (each.state == last, -each.now)), False)


def _of_causes(beliefs: NodeBeliefs, causes: Sequence[int]) -> Answer:
    return Answer(sorted((_as_cause(beliefs, place) for place in causes), key=lambda each: each.rank), True)


def _as_cause(beliefs: NodeBeliefs, place: int) -> Suspect:
    """The state that the evidence raised most, other than that in which nothing is amiss.

    That is its No, or failing such a name its usual state. A No that is rare, as of "Battery works", may be the fault.
    """
    states = _suspects(beliefs, place)
    absent = beliefs.compiled.nodes[place].absent
    if absent is None:
        states = [each for each in states if each.before < _USUAL]
    elif not (len(states) == 2 and states[1 - absent].before >= _USUAL and states[absent].supported):
        del states[absent]
    return max(states, key=lambda each: round(each.now - each.before, 9))
