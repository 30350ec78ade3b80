"""How formulas depend on one vector: where they read it, and which of them are straight lines in it."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from engine.model.arithmetic import FORMULAS, Array
from engine.model.functions import where
from engine.model.graph import ONE, ZERO, Node, ordered, rebuild
from engine.model.opcodes import Op
from engine.model.rowwise import split_rows, take


class Affine(NamedTuple):
    slope: Node
    intercept: Node


class RowwiseVector(NamedTuple):
    """`node` has a vector's members, one for each row."""

    node: Node
    vector: Node
    members: Array


def dependents(roots: Sequence[Node], sources: Collection[Node]) -> list[Node]:
    """The nodes that the roots need and that depend on the sources, each after its operands."""
    found = []
    reached = set(sources)
    for node in ordered(roots, sources):
        if not reached.isdisjoint(node.operands):
            reached.add(node)
            found.append(node)
    return found


def readings(roots: Sequence[Node], vectors: Collection[Node]) -> tuple[list[Node], list[RowwiseVector], list[Node]]:
    """The roots as formulas of each row's own members, those members, and any other uses of the vectors, like a sum."""
    while True:
        moving = {*vectors, *dependents(roots, vectors)}
        found = {source: _reading(source, vectors) for source in split_rows(roots)[1] if source in moving}
        others = [source for source, reading in found.items() if not reading]
        if not (opened := {source: node for source in others if (node := _opened(source))}):
            return list(roots), [reading for reading in found.values() if reading], others
        roots = rebuild(roots, opened)


def _reading(source: Node, vectors: Collection[Node]) -> RowwiseVector | None:
    if source in vectors:
        return RowwiseVector(source, source, np.arange(source.size))
    if source.op is Op.GATHER and source.operands[0] in vectors:
        return RowwiseVector(source, source.operands[0], source.data)
    return None


def _opened(source: Node) -> Node | None:
    """f(a)[group] as f(a[group])"""
    inner = source.operands[0]
    elementwise = source.op is Op.GATHER and inner.op in FORMULAS and inner.size > 1
    return take([inner], source.data)[0] if elementwise else None


def lines_in(roots: Sequence[Node], x: Node, others: Collection[Node] = ()) -> dict[Node, Affine]:
    """The nodes that are straight lines in x, with a slope and an intercept that hold neither x nor the others."""
    lines = {x: Affine(ONE, ZERO)}
    steps = dependents(roots, {x, *others})
    moving = {x, *others, *steps}
    for node in steps:
        if all(operand in lines or operand not in moving for operand in node.operands):
            parts = [lines.get(operand, Affine(ZERO, operand)) for operand in node.operands]
            if line := _joined(node.op, parts, [operand in lines for operand in node.operands]):
                lines[node] = line
    return lines


def _joined(op: Op, parts: list[Affine], moving: list[bool]) -> Affine | None:
    a, b = parts[0], parts[-1]
    match op:
        case Op.ADD:
            return Affine(a.slope + b.slope, a.intercept + b.intercept)
        case Op.SUBTRACT:
            return Affine(a.slope - b.slope, a.intercept - b.intercept)
        case Op.MULTIPLY if not all(moving):
            return Affine(a.slope * b.intercept + a.intercept * b.slope, a.intercept * b.intercept)
        case Op.DIVIDE if not moving[1]:
            return Affine(a.slope / b.intercept, a.intercept / b.intercept)
        case Op.WHERE if not moving[0]:
            return Affine(*(where(a.intercept, yes, no) for yes, no in zip(parts[1], b, strict=True)))
    return None
