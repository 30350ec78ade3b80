"""Formulas as graphs of vector operations. Constants fold as a graph is built.

Every node is a vector, and one of size 1 stands for the same value in every row. Nodes compare by identity.
Graphs can be deep, so nothing here recurses.
"""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import inf, isnan
from typing import Any

import numpy as np

from engine.model.arithmetic import ANYTHING, FORMULAS, STEPWISE, Array, Range, result_range, times
from engine.model.opcodes import Op

SELF_EVALUATING = frozenset({Op.CARRY, Op.RECURRENCE, Op.SUM_PATHS, Op.CURVE, Op.UNWHITEN})
_KEEP_WHOLE = frozenset({Op.ADD, Op.SUBTRACT, Op.MULTIPLY, Op.ABS, Op.WHERE})


@dataclass(slots=True, eq=False, repr=False)
class Node:
    """`data` is a constant's values, an index, a linear predictor's matrix, or an object that can `evaluate` it."""

    op: Op
    operands: tuple[Node, ...]
    size: int
    data: Any = None
    range: Range = ANYTHING
    whole: bool = False

    __array_ufunc__ = None  # a numpy number on the left defers to the operators below

    @property
    def constant(self) -> bool:
        return self.op is Op.CONSTANT

    def equals(self, number: float) -> bool:
        return self.op is Op.CONSTANT and self.range[0] == number == self.range[1]

    def __add__(self, other: Operand) -> Node:
        return apply(Op.ADD, self, other)

    def __radd__(self, other: float) -> Node:
        return apply(Op.ADD, other, self)

    def __sub__(self, other: Operand) -> Node:
        return apply(Op.SUBTRACT, self, other)

    def __rsub__(self, other: float) -> Node:
        return apply(Op.SUBTRACT, other, self)

    def __mul__(self, other: Operand) -> Node:
        return apply(Op.MULTIPLY, self, other)

    def __rmul__(self, other: float) -> Node:
        return apply(Op.MULTIPLY, other, self)

    def __truediv__(self, other: Operand) -> Node:
        return apply(Op.DIVIDE, self, other)

    def __rtruediv__(self, other: float) -> Node:
        return apply(Op.DIVIDE, other, self)

    def __neg__(self) -> Node:
        return apply(Op.SUBTRACT, 0.0, self)


Operand = Node | float


def constant(values: float | Array) -> Node:
    data = np.ascontiguousarray(values, dtype=float)
    if data.size == 1:
        low = high = data.item()
        whole = low.is_integer()
    else:
        low, high = float(data.min(initial=inf)), float(data.max(initial=-inf))
        whole = (not data.size or data[0].is_integer()) and bool((data == np.floor(data)).all())
    return Node(Op.CONSTANT, (), data.size, data, ANYTHING if isnan(low) else (low, high), whole)


def variable(size: int, range: Range = ANYTHING, whole: bool = False) -> Node:
    return Node(Op.VARIABLE, (), size, None, range, whole)


def setting(values: Array, range: Range = ANYTHING) -> Node:
    """A variable that keeps its own values. They may be changed in place between evaluations."""
    return Node(Op.VARIABLE, (), values.size, values, range)


def as_node(operand: Operand) -> Node:
    return operand if isinstance(operand, Node) else constant(operand)


def apply(op: Op, *given: Operand) -> Node:
    """An element-by-element operation."""
    operands = tuple(as_node(operand) for operand in given)
    if all(operand.op is Op.CONSTANT for operand in operands):
        with np.errstate(all="ignore"):
            return constant(FORMULAS[op](*(operand.data for operand in operands)))
    if shorter := _without_identity(op, operands):
        return shorter
    low, high = result_range(op, [operand.range for operand in operands])
    if op in STEPWISE and low == high:
        return constant(low)
    if op is Op.MULTIPLY and operands[0] is operands[1]:
        low = max(low, 0.0)
    size = next((operand.size for operand in operands if operand.size != 1), 1)
    whole = op in STEPWISE or (op in _KEEP_WHOLE and all(operand.whole for operand in operands))
    return Node(op, operands, size, None, (low, high), whole)


def _without_identity(op: Op, operands: tuple[Node, ...]) -> Node | None:
    a, b = operands[0], operands[-1]
    if op is Op.ADD:
        return b if a.equals(0) else a if b.equals(0) else None
    if op is Op.SUBTRACT:
        return a if b.equals(0) else None
    if op is Op.MULTIPLY:
        if a.equals(0) or b.equals(0):
            return ZERO
        if a.equals(1):
            return b
        return a if b.equals(1) else None
    if op is Op.DIVIDE:
        return a if b.equals(1) or a.equals(0) else None
    if op is Op.WHERE and a.constant:
        return b if a.equals(0) else operands[1] if a.data.all() else None
    return a if op is Op.FLOOR and a.whole else None


def gather(source: Node, index: Array) -> Node:
    if source.size == 1 or (source.size == index.size and (index == np.arange(index.size)).all()):
        return source
    if source.constant:
        return constant(source.data[index])
    if source.op is Op.GATHER:
        return gather(source.operands[0], source.data[index])
    return Node(Op.GATHER, (source,), index.size, np.ascontiguousarray(index, np.int64), source.range, source.whole)


def scatter(source: Node, index: Array, size: int) -> Node:
    """Element j is the sum of the source's elements whose index is j."""
    if source.size == 1:
        return source * constant(np.bincount(index, minlength=size))
    return _folded(Node(Op.SCATTER, (source,), size, np.ascontiguousarray(index, np.int64)))


def join(parts: Sequence[Node]) -> Node:
    return parts[0] if len(parts) == 1 else _folded(Node(Op.JOIN, tuple(parts), sum(part.size for part in parts)))


def dot(a: Node, b: Node) -> Node:
    """The sum of a · b over the longer of the two."""
    a, b = (b, a) if a.size == 1 else (a, b)
    return a * b if a.size == 1 else _folded(Node(Op.DOT, (a, b), 1))


def total(node: Node, count: int) -> Node:
    """The sum over `count` rows."""
    return count * node if node.size == 1 else dot(node, ONE)


def linear(matrix: Array, coefficients: Node) -> Node:
    if matrix.strides[0] != matrix.itemsize:
        matrix = np.asfortranarray(matrix)
    return _folded(Node(Op.LINEAR, (coefficients,), len(matrix), matrix))


def running_sum(source: Node) -> Node:
    return _folded(Node(Op.RUNNING_SUM, (source,), source.size))


def operation(op: Op, operands: Sequence[Node], size: int, data: Any) -> Node:
    """One of the `SELF_EVALUATING`."""
    return _folded(Node(op, tuple(operands), size, data))


def _folded(node: Node) -> Node:
    return constant(evaluate([node], {})[0]) if all(operand.constant for operand in node.operands) else node


ZERO, ONE = constant(0.0), constant(1.0)


def ordered(roots: Iterable[Node], known: Container[Node] = ()) -> list[Node]:
    """The nodes that the roots need, each after its operands. The search stops at `known` nodes."""
    order: list[Node] = []
    seen: set[Node] = set()
    waiting = [(root, False) for root in reversed(list(roots))]
    while waiting:
        node, ready = waiting.pop()
        if ready:
            order.append(node)
        elif node not in seen and node not in known:
            seen.add(node)
            waiting.append((node, True))
            waiting += [(operand, False) for operand in reversed(node.operands)]
    return order


def variables(*roots: Node) -> set[Node]:
    return {node for node in ordered(roots) if node.op is Op.VARIABLE}


def with_operands(node: Node, operands: Sequence[Node]) -> Node:
    if tuple(operands) == node.operands:
        return node
    if node.op in FORMULAS:
        return apply(node.op, *operands)
    match node.op:
        case Op.GATHER:
            return gather(operands[0], node.data)
        case Op.SCATTER:
            return scatter(operands[0], node.data, node.size)
    # An operand may have collapsed to one value for all its elements.
    full = [spread(new, old.size) for new, old in zip(operands, node.operands, strict=True)]
    return _folded(Node(node.op, tuple(full), node.size, node.data))


def spread(node: Node, size: int) -> Node:
    """The node with all its `size` elements written out."""
    if node.size == size:
        return node
    if node.constant:
        return constant(np.full(size, node.data[0]))
    return Node(Op.GATHER, (node,), size, np.zeros(size, int))


def rebuild(
    roots: Sequence[Node], replaced: dict[Node, Node], rule: Callable[[Node], Node] | None = None
) -> list[Node]:
    """The roots with some nodes replaced, and `rule` applied from the leaves up. `replaced` gains every node met."""
    for node in ordered(roots, replaced):
        rebuilt = with_operands(node, [replaced[operand] for operand in node.operands])
        replaced[node] = rule(rebuilt) if rule else rebuilt
    return [replaced[root] for root in roots]


def evaluate(roots: Sequence[Node], given: Mapping[Node, Array]) -> list[Array]:
    """The roots' values. A node's elements lie along the last axis, and any other axes count draws."""
    values = dict(given)
    with np.errstate(all="ignore"):
        for node in ordered(roots, given):
            operands = [values[operand] for operand in node.operands]
            values[node] = _value(node, operands)
    return [values[root] for root in roots]


def _value(node: Node, operands: list[Array]) -> Array:
    if not operands:
        return node.data
    if node.op in FORMULAS:
        return FORMULAS[node.op](*operands)
    if node.op in SELF_EVALUATING:
        return node.data.evaluate(*operands)
    source = operands[0]
    match node.op:
        case Op.GATHER:
            return source[..., node.data]
        case Op.SCATTER:
            rows = source.reshape(-1, source.shape[-1])
            places = node.data + node.size * np.arange(len(rows))[:, None]
            return np.bincount(places.ravel(), rows.ravel(), len(rows) * node.size).reshape(*source.shape[:-1], -1)
        case Op.JOIN:
            draws = np.broadcast_shapes(*{part.shape[:-1] for part in operands})
            return np.concatenate([np.broadcast_to(part, (*draws, part.shape[-1])) for part in operands], axis=-1)
        case Op.DOT:
            return times(source, operands[1]).sum(axis=-1, keepdims=True)
        case Op.LINEAR:
            return source @ node.data.T
    return np.cumsum(source, axis=-1)
