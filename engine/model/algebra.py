"""Rewrites of single operations that make a formula cheaper, or keep its digits."""

from collections.abc import Hashable, Sequence

import numpy as np

from engine.model.arithmetic import FORMULAS
from engine.model.graph import Node, Operand, apply, gather, rebuild
from engine.model.opcodes import Op

_MAX_CASCADE = 30  # rewrites that each set off another


def simplified(roots: Sequence[Node]) -> list[Node]:
    """Equal formulas also become one node, to be computed once."""
    return rebuild(roots, {}, _Simplifier().simplify)


class _Simplifier:
    def __init__(self) -> None:
        self._known: dict[Hashable, Node] = {}
        self._cascade = 0

    def simplify(self, node: Node) -> Node:
        if node.op is Op.VARIABLE:
            return node
        if isinstance(node.data, np.ndarray) and node.data.size == 1:
            key: Hashable = (node.op, node.operands, node.size, node.data.item())
        else:
            key = (node.op, node.operands, node.size, id(node.data))
        if key not in self._known:
            self._known[key, "kept alive"] = node
            self._cascade += 1
            rewritten = self._rewritten(node) if self._cascade < _MAX_CASCADE and node.op in FORMULAS else None
            self._cascade -= 1
            self._known[key] = rewritten or node
        return self._known[key]

    def _make(self, op: Op, *operands: Operand) -> Node:
        return self.simplify(apply(op, *operands))

    def _rewritten(self, node: Node) -> Node | None:
        if hoisted := self._before_gather(node):
            return hoisted
        a, b = node.operands[0], node.operands[-1]
        if node.op is Op.LOG:
            return self._log(a)
        if node.op is Op.SUBTRACT and a.op is Op.ADD and a.operands[0] is b:
            return a.operands[1]
        if node.op is Op.DIVIDE and a.size > 1 and (b.size == 1 or b.constant or b.op is Op.GATHER):
            return self._make(Op.MULTIPLY, a, self._make(Op.DIVIDE, 1.0, b))
        return self._scalars_first(node) if node.size > 1 else None

    def _scalars_first(self, node: Node) -> Node | None:
        """(v · s) · t is v · (s · t), and likewise for sums and squares, which saves passes over the rows."""
        make, a, b = self._make, node.operands[0], node.operands[-1]
        if node.op is Op.MULTIPLY and a is b and (scaled := _with_scalar(a, Op.MULTIPLY)):
            return make(Op.MULTIPLY, *(make(Op.MULTIPLY, factor, factor) for factor in scaled))
        if node.op is Op.SUBTRACT and b.size == 1 and _with_scalar(a, Op.MULTIPLY, Op.ADD):
            return make(Op.ADD, a, make(Op.SUBTRACT, 0.0, b))
        outer = _with_scalar(node, Op.ADD, Op.MULTIPLY)
        if outer and (inner := _with_scalar(outer[0], node.op)):
            return make(node.op, inner[0], make(node.op, inner[1], outer[1]))
        return None

    def _before_gather(self, node: Node) -> Node | None:
        """f(a[group]) is f(a)[group], which takes one evaluation a group and not one a row."""
        vectors = [operand for operand in node.operands if operand.size != 1]
        if not vectors or any(vector.op is not Op.GATHER or vector.data is not vectors[0].data for vector in vectors):
            return None
        sizes = {vector.operands[0].size for vector in vectors}
        if len(sizes) > 1 or not 1 < sizes.pop() < node.size:
            return None
        inner = [operand if operand.size == 1 else operand.operands[0] for operand in node.operands]
        return self.simplify(gather(self._make(node.op, *inner), vectors[0].data))

    def _log(self, x: Node) -> Node | None:
        make, inner = self._make, x.operands
        match x.op:
            case Op.EXP:
                return inner[0]
            case Op.SQRT:
                return make(Op.MULTIPLY, 0.5, make(Op.LOG, inner[0]))
            case Op.INVLOGIT:
                return make(Op.SUBTRACT, inner[0], make(Op.SOFTPLUS, inner[0]))
            case Op.SUBTRACT if inner[0].equals(1) and inner[1].op is Op.INVLOGIT:
                return make(Op.SUBTRACT, 0.0, make(Op.SOFTPLUS, inner[1].operands[0]))
            case Op.SUBTRACT if inner[0].equals(1) and _is_normal_cdf(inner[1]):
                return make(Op.LOG_NORMAL_CDF, make(Op.SUBTRACT, 0.0, inner[1].operands[0].operands[0]))
            case Op.WHERE if x.size > 1 and inner[1].size == inner[2].size == 1:
                return make(Op.WHERE, inner[0], make(Op.LOG, inner[1]), make(Op.LOG, inner[2]))
            case Op.MULTIPLY | Op.DIVIDE if all(part.range[0] >= 0 for part in inner) and any(map(_cheap_log, inner)):
                joining = Op.ADD if x.op is Op.MULTIPLY else Op.SUBTRACT
                return make(joining, make(Op.LOG, inner[0]), make(Op.LOG, inner[1]))
        return None


def _with_scalar(node: Node, *ops: Op) -> tuple[Node, Node] | None:
    """The vector and the scalar, if the node joins such a pair by one of the operations."""
    if node.op not in ops or node.size == 1:
        return None
    a, b = node.operands
    return (a, b) if b.size == 1 else (b, a) if a.size == 1 else None


def _is_normal_cdf(node: Node) -> bool:
    return node.op is Op.EXP and node.operands[0].op is Op.LOG_NORMAL_CDF


def _cheap_log(node: Node) -> bool:
    return node.size == 1 or node.op in (Op.CONSTANT, Op.EXP, Op.GATHER)
