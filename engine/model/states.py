"""Whole-number unknowns with few values, one for each row or label: summed out of the density, and drawn afterwards.

Members that are independent given the rest are summed one by one. Where each depends on the one before, as in a hidden
Markov model, the forward algorithm sums all their paths, and they are drawn by sampling it backwards (Chib 1996).
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import product
from math import prod
from typing import NamedTuple

import numpy as np

from engine.model.affine import RowwiseVector, readings
from engine.model.algebra import simplified
from engine.model.arithmetic import Array
from engine.model.distributions import Constraint, Explicit
from engine.model.functions import log_add_exp
from engine.model.graph import ZERO, Node, constant, evaluate, gather, rebuild, scatter, variables
from engine.model.lags import is_chain
from engine.model.lines import Observation, Unknown
from engine.model.model import Model, guarded
from engine.model.ordering import circles
from engine.model.sequences import HiddenPaths, gains_in_paths, sum_paths
from engine.model.simulation import random_places

MAX_VALUES = 16  # of a member, or of the members of several unknowns together
_BATCH = 6_000_000  # weights that are held at once

State = Mapping[Node, Node]  # a value for each of the unknowns


class _Term(NamedTuple):
    """A line's log density in each of its rows, which belongs to one member and may also read the one before it."""

    line: Unknown | Observation
    node: Node
    inputs: list[Node]
    members: Array
    current: list[RowwiseVector]
    before: list[RowwiseVector]

    def at(self, nodes: Sequence[Node], before: State, current: State) -> list[Node]:
        replaced = {each.node: before[each.vector] for each in self.before}
        return rebuild(nodes, replaced | {each.node: current[each.vector] for each in self.current})


@dataclass(frozen=True, eq=False)
class States:
    unknowns: tuple[Unknown, ...]
    terms: tuple[_Term, ...]
    earlier: Array | None  # of each member, if they form chains

    @property
    def size(self) -> int:
        return self.unknowns[0].node.size

    @cached_property
    def _values(self) -> Array:
        """By (state, unknown)."""
        return np.array(list(product(*(np.arange(u.node.range[0], u.node.range[1] + 1) for u in self.unknowns))))

    @cached_property
    def _states(self) -> list[State]:
        return [{u.node: constant(x) for u, x in zip(self.unknowns, row, strict=True)} for row in self._values]

    def _weight(self, before: State, current: State, terms: Sequence[_Term]) -> Node:
        """Each member's share of the terms."""
        shares = ZERO
        for term in terms:
            (node,) = term.at([term.node], before, current)
            own = np.array_equal(term.members, np.arange(self.size))
            shares += node if own else scatter(node, term.members, self.size)
        return shares

    @cached_property
    def _order(self) -> Array:
        """The members with each chain in one piece."""
        assert self.earlier is not None
        firsts = self.earlier
        while not np.array_equal(further := firsts[firsts], firsts):
            firsts = further
        return np.argsort(firsts, kind="stable")

    @cached_property
    def _weights(self) -> list[Node]:
        return self._weights_of(self.terms)

    def _weights_of(self, terms: Sequence[_Term]) -> list[Node]:
        """For each state, or in chains for each move from one to another."""
        befores = self._states[:1] if self.earlier is None else self._states
        return [self._weight(before, state, terms) for before in befores for state in self._states]

    def _in_order(self, weights: Sequence[Node]) -> list[Node]:
        return [gather(weight, self._order) for weight in weights]

    def summed(self) -> Observation:
        """One line that stands for all those in which the unknowns appear."""
        if self.earlier is None:
            node, rows = reduce(log_add_exp, self._weights), self.size
        else:
            node, rows = sum_paths(self._in_order(self._weights), self.size), 1
        inputs = [node for term in self.terms for state in self._states for node in term.at(term.inputs, state, state)]
        nodes = {unknown.node for unknown in self.unknowns}
        conditions = [each for term in self.terms for each in term.line.conditions if not _involves(each, nodes)]
        line = self.terms[-1].line
        return Observation.of_formula(line.name, line.line, Explicit(node, tuple(inputs), conditions), rows)

    def draw(
        self, given: Mapping[Node, Array], shape: tuple[int, ...], generator: np.random.Generator
    ) -> dict[Node, Array]:
        """Given each draw of the other unknowns. NaN where those leave no state possible."""
        count, needed = prod(shape), variables(*self._simplified)
        flat = {
            node: np.broadcast_to(given[node], (*shape, node.size)).reshape(count, -1) for node in needed & {*given}
        }
        chosen, batch = np.empty((count, self.size)), max(1, _BATCH // (len(self._weights) * self.size))
        for start in range(0, count, batch):
            own = chosen[start : start + batch]
            weights = evaluate(self._simplified, {node: values[start : start + batch] for node, values in flat.items()})
            logs = np.stack([np.broadcast_to(weight, own.shape) for weight in weights])
            logs[np.isnan(logs)] = -np.inf
            own[:] = (
                random_places(np.moveaxis(logs, 0, -1), generator)
                if self.earlier is None
                else self._paths(logs, generator)
            )
        places, possible = np.nan_to_num(chosen).astype(int), ~np.isnan(chosen)
        drawn = (np.where(possible, values[places], np.nan).reshape(*shape, -1) for values in self._values.T)
        return {unknown.node: values for unknown, values in zip(self.unknowns, drawn, strict=True)}

    @cached_property
    def _simplified(self) -> list[Node]:
        return simplified(self._weights)

    def _paths(self, logs: Array, generator: np.random.Generator) -> Array:
        """`logs` is (move, draw, member). The best of log weights plus Gumbel noise is a draw in proportion to them."""
        count, draws = len(self._states), np.arange(logs.shape[1])
        moves = np.ascontiguousarray(logs.transpose(2, 0, 1)[self._order]).reshape(self.size, count, count, -1)
        filtered = HiddenPaths(count).filtered(moves)
        possible = np.isfinite(filtered[-1]).any(axis=0)
        filtered -= np.log(generator.standard_exponential(filtered.shape))
        chosen = np.empty((self.size, len(draws)), int)
        chosen[-1] = filtered[-1].argmax(axis=0)
        for row in range(self.size - 1, 0, -1):
            chosen[row - 1] = (filtered[row - 1] + moves[row][:, chosen[row], draws]).argmax(axis=0)
        return np.where(possible, chosen[np.argsort(self._order)], np.nan).T

    def row_log_likelihood(self, rows: int) -> tuple[list[Observation], Node] | None:
        """Its observed lines, and each row's log likelihood given the other rows, if every row has its own states.

        Given a drawn state, a row would vouch for itself, and leaving it out could not be told from the draws.
        """
        observed = {term.line: term for term in self.terms if isinstance(term.line, Observation)}
        aligned = all(np.array_equal(term.members, line.used_rows) for line, term in observed.items())
        if self.size != rows or not aligned:
            return None
        priors = [term for term in self.terms if term.line not in observed]
        bare = self._weights_of(priors)
        if self.earlier is None:
            node = reduce(log_add_exp, self._weights) - reduce(log_add_exp, bare)
        else:
            node = gains_in_paths(self._in_order(self._weights), self._in_order(bare), rows)
            node = gather(node, np.argsort(self._order))
        return [*observed], simplified([node])[0]


def _involves(condition: Constraint, nodes: set[Node]) -> bool:
    return not nodes.isdisjoint(variables(condition.low, condition.high))


def states_of(unknowns: Sequence[Unknown], observations: Sequence[Observation] = ()) -> States | None:
    """None if they have too many values, or some row reads more than one member and the one before it."""
    nodes = {unknown.node for unknown in unknowns}
    if (
        len({node.size for node in nodes}) > 1
        or not prod(node.range[1] - node.range[0] + 1 for node in nodes) <= MAX_VALUES
    ):
        return None
    lines: list[Unknown | Observation] = [*unknowns, *observations]
    read = []
    for line in lines:
        density = guarded(line.log_density, [each for each in line.conditions if _involves(each, nodes)])
        roots, found, others = readings([density, *line.distribution.inputs], nodes)
        if others:
            return None
        read.append((line, roots, found))
    own = np.arange(unknowns[0].node.size)
    links = (each.members for _, _, found in read for each in found if each.members.size == own.size)
    earlier = (
        next((link for link in links if is_chain(link)), None) if any(u.turns is not None for u in unknowns) else None
    )
    terms = [_term(line, roots, found, earlier) for line, roots, found in read]
    return States(tuple(unknowns), tuple(term for term in terms if term), earlier) if all(terms) else None


def _term(
    line: Unknown | Observation, roots: list[Node], found: list[RowwiseVector], earlier: Array | None
) -> _Term | None:
    rows = line.rows if isinstance(line, Observation) else line.node.size
    if any(len(each.members) != rows for each in found):
        return None
    members = (
        np.max([each.members for each in found], axis=0) if found and isinstance(line, Observation) else np.arange(rows)
    )
    current = [each for each in found if np.array_equal(each.members, members)]
    before = [each for each in found if not np.array_equal(each.members, members)]
    if any(earlier is None or not np.array_equal(each.members, earlier[members]) for each in before):
        return None
    return _Term(line, roots[0], roots[1:], members, current, before)


def find_states(model: Model) -> Iterator[States]:
    """Whole-number families that share a line are summed out together, unless another unknown's prior holds them."""
    families = {u.node: u for u in model.latents if u.node.whole and u.node.size > 1}
    if not families:
        return
    held = {line: families.keys() & variables(*line.distribution.inputs) for line in model.lines}
    partners: dict[Node, set[Node]] = {node: set() for node in families}
    for line, nodes in held.items():
        nodes |= families.keys() & {line.node} if isinstance(line, Unknown) else set()
        for node in nodes:
            partners[node] |= nodes
    for group in circles(partners):
        lines = [line for line, nodes in held.items() if not nodes.isdisjoint(group)]
        unknowns = [line for line in lines if isinstance(line, Unknown)]
        observations = [line for line in lines if isinstance(line, Observation) and line.rows]
        if len(unknowns) == len(group) and (states := states_of(unknowns, observations)):
            yield states
