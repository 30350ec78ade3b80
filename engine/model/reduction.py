"""The model that the chains sample: as few unknowns as will do, each after all that its prior needs.

Forecasts and summed-out states leave it, to be drawn given each draw of the rest. A chain would have to drag a forecast
along, and a sharp one would hold its own causes almost still. Walks and curves are whitened.
"""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

import numpy as np

from engine.model.arithmetic import Array
from engine.model.bounds import intervals
from engine.model.distributions import LARGEST_SHAPE, Distribution, Explicit, Single
from engine.model.drawing import draw_unknowns
from engine.model.graph import ZERO, Node, constant, rebuild, total, variables
from engine.model.lines import Observation, Reported, Unknown
from engine.model.model import Model
from engine.model.ordering import circles
from engine.model.rowwise import take
from engine.model.signatures import PROCESS
from engine.model.states import States, find_states
from engine.model.walks import walk_of
from engine.model.whitening import Whitening, whitened_curve, whitened_walk


class Reduction:
    def __init__(self, model: Model, *, all_if_possible: bool) -> None:
        """Without `all_if_possible`, the chains are never left with no unknown."""
        self._model = model
        self.forecasts = free_unknowns(model)
        self.states = list(find_states(without(model, self.forecasts)))
        if not all_if_possible and len(self.drawn) == len(model.latents):
            self.forecasts, self.states = self.forecasts if self.states else [], []
        nodes = {unknown.node for unknown in self.drawn}
        self._reported = [quantity for quantity in model.reported if nodes and nodes & variables(quantity.node)]
        blanks = {each: Reported(each.name, each.line, ZERO, each.labels) for each in self._reported}
        rest = replace(without(model, self.drawn), reported=tuple(blanks.get(each, each) for each in model.reported))
        self.rest = _uncircled(_whitened(_summed(rest, self.states)))

    @property
    def drawn(self) -> list[Unknown]:
        """The unknowns that the chains leave out."""
        return [*self.summed, *self.forecasts]

    @property
    def summed(self) -> list[Unknown]:
        return [unknown for states in self.states for unknown in states.unknowns]

    def complete(self, draws: Mapping[str, Array], generator: np.random.Generator) -> dict[str, Array]:
        """The quantities that the chains leave blank, given their draws of the others."""
        given = self._model.given(draws)
        shape = np.shape(draws[self._model.quantities[0]])
        for states in self.states:
            given |= states.draw(given, shape, generator)
        given = draw_unknowns(self.forecasts, given, shape, generator)
        return replace(self._model, reported=tuple(self._reported)).named(given)


def without(model: Model, unknowns: Collection[Unknown]) -> Model:
    return replace(model, latents=tuple(unknown for unknown in model.latents if unknown not in unknowns))


def free_unknowns(model: Model) -> list[Unknown]:
    """Those whose removal leaves the posterior of the rest as it is."""
    needed: set[Node] = variables(*(n for line in model.observations if line.rows for n in line.distribution.inputs))
    needed |= {unknown.node for unknown in model.latents if not (unknown.forecast or _always_defined(unknown))}
    parents = _parents(model.latents)
    waiting = list(needed)
    while waiting:
        waiting += (fresh := parents.get(waiting.pop(), set()) - needed)
        needed |= fresh
    return [unknown for unknown in model.latents if unknown.node not in needed]


def _always_defined(unknown: Unknown) -> bool:
    conditions = unknown.distribution.conditions
    return unknown.distribution.proper and all(c.holds.equals(1) for c in conditions if c.high is not LARGEST_SHAPE)


def _parents(unknowns: Iterable[Unknown]) -> dict[Node, set[Node]]:
    return {unknown.node: variables(*unknown.distribution.inputs) for unknown in unknowns}


def _summed(model: Model, found: Collection[States]) -> Model:
    absorbed = {term.line for states in found for term in states.terms}
    nodes = {unknown.node for states in found for unknown in states.unknowns}
    others = (line for line in model.observations if line not in absorbed and (line.rows or not nodes))
    return replace(model, observations=(*others, *(states.summed() for states in found)))


def _whitened(model: Model) -> Model:
    waiting = [unknown.node for unknown in model.latents if _can_be_whitened(model, unknown)]
    while waiting:
        unknown = next(unknown for unknown in model.latents if unknown.node is waiting[0])
        unsettled = {*waiting, *(other.node for other in model.latents if other.node.whole)}
        parents = _parents(model.latents)
        while more := {node for node in parents.keys() - unsettled if parents[node] & unsettled}:
            unsettled |= more
        if walk := walk_of(unknown):
            model = _in_scores(model, whitened_walk(model, unknown, walk, unsettled))
        elif whitening := whitened_curve(model, unknown, unsettled):
            model = _in_scores(model, whitening)
        waiting.pop(0)
    return model


def _can_be_whitened(model: Model, unknown: Unknown) -> bool:
    """Not so a walk that has bounds, that is driven by whole numbers, or that stands in a circle with others."""
    if not walk_of(unknown):
        return unknown.distribution.name == PROCESS and unknown.node.size > 1
    parents = _parents(model.latents)
    stepped = any(node.whole for node in parents[unknown.node])
    return [unknown.node] in circles(parents) and not stepped and not any(intervals(model)[unknown].closed)


def _in_scores(model: Model, whitening: Whitening) -> Model:
    """The unknown's prior becomes a line of its own, and the scores get a flat one."""
    unknown, replaced = whitening.unknown, dict(whitening.replaced)
    prior = unknown.distribution
    density = total(unknown.log_density, unknown.node.size) + whitening.log_jacobian
    own = Observation.of_formula(unknown.name, unknown.line, Explicit(density, prior.inputs, prior.conditions), 1)
    scores = Unknown(unknown.name, unknown.line, whitening.scores, unknown.labels, Single("Flat", ()))

    def rewritten(distribution: Distribution) -> Distribution:
        return distribution.changed(lambda nodes: rebuild(nodes, replaced))

    latents = [scores if u is unknown else replace(u, distribution=rewritten(u.distribution)) for u in model.latents]
    lines = [replace(line, distribution=rewritten(line.distribution)) for line in (*model.observations, own)]
    reported = [Reported(q.name, q.line, rebuild([q.node], replaced)[0], q.labels) for q in model.reported]
    unknowns = {each.node: each for each in latents}
    return replace(
        model,
        latents=tuple(unknowns[node] for group in circles(_parents(latents)) for node in group),
        observations=tuple(lines),
        reported=tuple(reported),
        whitenings=(*model.whitenings, whitening),
    )


def _uncircled(model: Model) -> Model:
    circular = {unknown.node for unknown in model.latents if unknown.turns is not None}
    return replace(model, latents=tuple(_opened(u, circular) if u.node in circular else u for u in model.latents))


def _opened(unknown: Unknown, circular: set[Node]) -> Unknown:
    """Its members move as they are, and are first guessed from the prior of the first."""
    prior = unknown.distribution
    ones = {node: constant(np.clip(np.ones(node.size), *node.range)) for node in circular}
    first = prior.changed(lambda nodes: rebuild(take(nodes, np.zeros(1, int)), ones))
    low, high = (
        end if circular.isdisjoint(variables(end)) else constant(widest)
        for end, widest in zip(prior.support, unknown.node.range, strict=True)
    )
    conditions = prior.conditions if (low, high) == prior.support else unknown.conditions
    explicit = Explicit(unknown.log_density, prior.inputs, conditions, (low, high), first.parts)
    return replace(unknown, distribution=explicit)
