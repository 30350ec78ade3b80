"""Operations that go through the rows in order, with their values in numpy."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import isqrt
from typing import NamedTuple

import numpy as np

from engine.model.arithmetic import Array, times
from engine.model.graph import ZERO, Node, Operand, as_node, evaluate, gather, join, operation, spread
from engine.model.opcodes import Op


def depths(links: Sequence[Array]) -> Array:
    """For each row, the length of the longest path back from it. A row with none before it links to itself."""
    found = [0] * len(links[0])
    for row, earlier in enumerate(zip(*(link.tolist() for link in links), strict=True)):
        found[row] = max(found[before] + (before != row) for before in earlier)
    return np.array(found)


def waves(turns: Array) -> list[Array]:
    """The places of each turn, from the first on."""
    order = np.argsort(turns, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(turns[order])) + 1)


def _by_row(values: Sequence[Array], rows: int) -> tuple[list[Array], tuple[int, ...]]:
    """Each with its rows along the first axis, and the shape of the draws."""
    draws = np.broadcast_shapes(*{each.shape[:-1] for each in values})
    return [np.moveaxis(np.broadcast_to(each, (*draws, rows)), -1, 0) for each in values], draws


@dataclass(frozen=True, eq=False)
class CarryRows:
    earlier: Array

    @cached_property
    def _waves(self) -> list[Array]:
        return waves(depths([self.earlier]))

    def evaluate(self, *operands: Array) -> Array:
        damped = operands[2].any()
        (added, factors, dampings), _ = _by_row(operands, len(self.earlier))
        out = np.array(added, order="C")
        for rows in self._waves[1:]:
            before = out[self.earlier[rows]]
            out[rows] += times(factors[rows], before / (1 + dampings[rows] * before) if damped else before)
        return np.moveaxis(out, 0, -1)


def carry(added: Node, factor: Operand, earlier: Array, damping: Operand = ZERO) -> Node:
    """x = added + factor · p / (1 + damping · p), where p is x in the earlier row, or 0 if that is its own."""
    operands = (spread(added, len(earlier)), as_node(factor), as_node(damping))
    return operation(Op.CARRY, operands, len(earlier), CarryRows(np.ascontiguousarray(earlier, np.int64)))


class Lagged(NamedTuple):
    """Within a recurrence, `node` stands for one of its results in an earlier row."""

    node: Node
    earlier: Array


@dataclass(frozen=True, eq=False)
class Recurrence:
    """The formulas of one row. `inputs` stand for the operands there, and link j for result j in an earlier row."""

    inputs: tuple[Node, ...]
    links: tuple[Lagged, ...]
    results: tuple[Node, ...]

    @property
    def rows(self) -> int:
        return len(self.links[0].earlier)

    @cached_property
    def _waves(self) -> list[Array]:
        return waves(depths([link.earlier for link in self.links]))

    def evaluate(self, *operands: Array) -> Array:
        columns, draws = _by_row(operands, self.rows)
        out = np.zeros((len(self.results), self.rows, *draws))
        for rows in self._waves:
            given = {node: column[rows] for node, column in zip(self.inputs, columns, strict=True)}
            given |= {link.node: past[link.earlier[rows]] for link, past in zip(self.links, out, strict=True)}
            for past, values in zip(out, evaluate(self.results, given), strict=True):
                past[rows] = values
        return np.moveaxis(out.reshape(-1, *draws), 0, -1)

    def solved(self, operands: Sequence[Node]) -> list[Node]:
        """Each result, in all the rows."""
        node = operation(Op.RECURRENCE, operands, len(self.results) * self.rows, self)
        return [gather(node, start + np.arange(self.rows)) for start in range(0, node.size, self.rows)]


@dataclass(frozen=True)
class HiddenPaths:
    states: int

    def filtered(self, moves: Array) -> Array:
        """The log weight of all the paths to each state, as (row, state, draw). `moves` is (row, from, to, draw)."""
        found = np.empty((len(moves), *moves.shape[2:]))
        found[0] = moves[0, 0]
        for row in range(1, len(moves)):
            np.logaddexp.reduce(found[row - 1, :, None] + moves[row], out=found[row])
        return found

    def moves(self, joined: Array) -> Array:
        return joined.reshape(-1, self.states, self.states, joined.shape[-1] // self.states**2).transpose(3, 1, 2, 0)

    def evaluate(self, joined: Array) -> Array:
        return np.logaddexp.reduce(self.filtered(self.moves(joined))[-1]).reshape(*joined.shape[:-1], 1)


class _PathsWithout(HiddenPaths):
    """Only numpy works this out: no tape holds it."""

    def evaluate(self, joined: Array) -> Array:
        moves, bare = (np.ascontiguousarray(self.moves(half)) for half in np.split(joined, 2, axis=-1))
        filtered, ahead = self.filtered(moves), np.zeros(moves.shape[2:])
        found = np.empty((len(moves), moves.shape[-1]))
        for row in range(len(moves) - 1, 0, -1):
            found[row] = np.logaddexp.reduce(filtered[row - 1, :, None] + bare[row] + ahead, axis=(0, 1))
            ahead = np.logaddexp.reduce(moves[row] + ahead, axis=1)
        found[0] = np.logaddexp.reduce(bare[0, 0] + ahead)
        return (np.logaddexp.reduce(filtered[-1]) - found).T.reshape(*joined.shape[:-1], -1)


def sum_paths(moves: Sequence[Node], rows: int) -> Node:
    """The log of the total weight of all paths, from each row's log weight of moving from one state to another.

    The moves from the first state come first, and the first row is entered from that state.
    """
    return operation(Op.SUM_PATHS, (join([spread(move, rows) for move in moves]),), 1, HiddenPaths(isqrt(len(moves))))


def gains_in_paths(moves: Sequence[Node], bare: Sequence[Node], rows: int) -> Node:
    """How much `sum_paths` would fall if, in each row alone, the `bare` moves stood for its own."""
    joined = join([spread(move, rows) for move in (*moves, *bare)])
    return operation(Op.SUM_PATHS, (joined,), rows, _PathsWithout(isqrt(len(moves))))
