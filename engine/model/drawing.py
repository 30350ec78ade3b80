"""Draws unknowns from their priors, given those that they depend on. Circles are drawn row by row."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from engine.model.affine import dependents
from engine.model.arithmetic import Array
from engine.model.graph import SELF_EVALUATING, Node, evaluate, ordered, variable, variables
from engine.model.lines import Unknown
from engine.model.ordering import circles
from engine.model.rowwise import take
from engine.model.sequences import waves
from engine.model.simulation import random_values
from engine.model.states import states_of
from engine.model.walks import walk_of

Given = dict[Node, Array]


def draw_unknowns(
    unknowns: Sequence[Unknown], known: Mapping[Node, Array], shape: tuple[int, ...], generator: np.random.Generator
) -> Given:
    """All that is `known`, with the unknowns drawn anew. One with a flat prior is NaN, and so is what rests on it."""
    given = dict(known)
    by_node = {unknown.node: unknown for unknown in unknowns}
    for nodes in circles({node: variables(*unknown.distribution.inputs) for node, unknown in by_node.items()}):
        group = [by_node[node] for node in nodes]
        if not all(unknown.distribution.proper for unknown in group):
            given |= {node: np.full((*shape, node.size), np.nan) for node in nodes}
        elif group[0].turns is None:
            given[nodes[0]] = random_values(group[0].distribution, given, (*shape, nodes[0].size), generator)
        else:
            given |= _circle(group, given, shape, generator)
    return given


def _circle(group: Sequence[Unknown], given: Given, shape: tuple[int, ...], generator: np.random.Generator) -> Given:
    first = group[0].node
    if len(group) == 1 and (walk := walk_of(group[0])):
        steps = variable(first.size)
        drawn = random_values(walk.steps, given, (*shape, first.size), generator)
        return {first: evaluate([walk.from_steps(steps)], given | {steps: drawn})[0]}
    if all(unknown.node.whole and unknown.node.size > 1 for unknown in group) and (states := states_of(group)):
        return states.draw(given, shape, generator)
    return _row_by_row(group, given, shape, generator)


def _row_by_row(
    group: Sequence[Unknown], given: Given, shape: tuple[int, ...], generator: np.random.Generator
) -> Given:
    drawn = {unknown.node: np.full((*shape, unknown.node.size), np.nan) for unknown in group}
    given = given | drawn | _unmoved(group, given)
    turns = [(unknown, members) for unknown in group if unknown.turns is not None for members in waves(unknown.turns)]
    for unknown, members in sorted(turns, key=lambda turn: np.asarray(turn[0].turns)[turn[1][0]]):
        distribution = unknown.distribution.changed(partial(take, rows=members))
        drawn[unknown.node][..., members] = random_values(distribution, given, (*shape, len(members)), generator)
    return drawn


def _unmoved(group: Sequence[Unknown], given: Given) -> Given:
    """The costly operations that the draws do not change, such as a recurrence over the rows before."""
    inputs = [node for unknown in group for node in unknown.distribution.inputs]
    moving = set(dependents(inputs, {unknown.node for unknown in group}))
    still = [node for node in ordered(inputs) if node.op in SELF_EVALUATING and node not in moving]
    return dict(zip(still, evaluate(still, given), strict=True))
