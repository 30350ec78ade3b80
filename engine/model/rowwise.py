"""A formula seen row by row: what its rows depend on, which of them are alike, and the formula for some rows only."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from engine.model.arithmetic import FORMULAS, Array
from engine.model.graph import Node, constant, gather, linear, ordered, rebuild
from engine.model.opcodes import Op


class AlikeRows(NamedTuple):
    """Rows that are alike."""

    first: Array  # a row of each cell
    of_row: Array


class _Outside:
    """The nodes that are not computed element by element from others of their length."""

    def __contains__(self, node: object) -> bool:
        return isinstance(node, Node) and (node.size == 1 or node.op not in FORMULAS)


def split_rows(roots: Sequence[Node]) -> tuple[list[Node], list[Node]]:
    """The element-by-element steps that lead to the roots, in order, and the nodes from which they start."""
    outside = _Outside()
    steps = ordered(roots, outside)
    reached = dict.fromkeys([*roots, *(operand for step in steps for operand in step.operands)])
    return steps, [node for node in reached if node in outside]


def take(roots: Sequence[Node], rows: Array | slice, taken: Mapping[Node, Node] | None = None) -> list[Node]:
    """`taken` has vectors that are already known in those rows."""
    _, sources = split_rows(roots)
    return rebuild(roots, {source: _take_source(source, rows) for source in sources} | dict(taken or {}))


def _take_source(source: Node, rows: Array | slice) -> Node:
    if source.size == 1:
        return source
    if source.constant:
        return constant(source.data[rows])
    if source.op is Op.LINEAR:
        return linear(source.data[rows], source.operands[0])
    if source.op is Op.GATHER:
        return gather(source.operands[0], source.data[rows])
    return gather(source, np.arange(source.size)[rows])


def row_keys(roots: Sequence[Node]) -> list[Array]:
    """Columns such that rows which agree in all of them have the same value, whatever the unknowns are."""
    keys: list[Array] = []
    for source in split_rows(roots)[1]:
        if source.op is Op.LINEAR:
            keys += list(source.data.T)
        elif source.size != 1:
            keys.append(source.data if source.op in (Op.CONSTANT, Op.GATHER) else np.arange(source.size))
    return [key.view(np.uint64) for key in keys]  # as bits, so that NaN equals itself


def cells(roots: Sequence[Node], count: int) -> AlikeRows | None:
    """The rows grouped by value, if that at least halves them."""
    keys = row_keys(roots)
    digest = np.zeros(count, np.uint64)
    for key in keys:
        digest = (digest ^ key) * np.uint64(0x9E3779B97F4A7C15)
        digest ^= digest >> np.uint64(29)
    if 2 * (1 + np.count_nonzero(np.diff(np.sort(digest)))) > count:
        return None
    _, first, of_row = np.unique(digest, return_index=True, return_inverse=True)
    order = np.argsort(first)  # in the table's order, which keeps a group's index in step with its unknowns
    first, of_row = first[order], np.argsort(order)[of_row]
    return AlikeRows(first, of_row) if all((key[first][of_row] == key).all() for key in keys) else None
