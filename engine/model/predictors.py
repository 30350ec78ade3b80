"""Linear predictors: one matrix product in place of many terms."""

from typing import NamedTuple

import numpy as np

from engine.model.arithmetic import Array
from engine.model.graph import ZERO, Node, constant, join, linear, ordered, with_operands
from engine.model.opcodes import Op
from engine.model.pieces import Piece, pieces, product

_SUMMING = (Op.ADD, Op.SUBTRACT)


class LinearPredictor(NamedTuple):
    """columns · coefficients + offset + the rest, whose coefficients differ from row to row"""

    columns: list[Array]
    coefficients: list[Node]
    offset: Array
    rest: list[Piece]


def predictor(node: Node) -> LinearPredictor:
    columns, coefficients, offset, rest = [], [], ZERO.data, []
    for piece in (part for whole in pieces(node) for part in _opened(whole)):
        if piece.vectors or not np.isfinite(piece.weights).all():
            rest.append(piece)
        elif piece.scalars:
            columns.append(piece.weights)
            coefficients.append(product(piece.scalars))
        else:
            offset = piece.weights
    return LinearPredictor(columns, coefficients, offset, rest)


def _opened(piece: Piece) -> list[Piece]:
    """A predictor that has already been fused, column by column."""
    weights, scalars, vectors = piece
    joined = vectors[0].operands[0] if len(vectors) == 1 and vectors[0].op is Op.LINEAR else ZERO
    if joined.op is not Op.JOIN or len(joined.operands) != joined.size:
        return [piece]
    matrix = vectors[0].data if (weights == 1).all() else vectors[0].data * weights[:, None]
    return [Piece(column, (*scalars, inner), ()) for column, inner in zip(matrix.T, joined.operands, strict=True)]


def fuse_predictors(roots: list[Node]) -> list[Node]:
    """Replace each sum of columns times unknowns by one operation."""
    order = ordered(roots)
    ends = {*roots, *(operand for node in order if node.op not in _SUMMING for operand in node.operands)}
    fused: dict[Node, Node] = {}
    for node in order:
        rebuilt = with_operands(node, [fused[operand] for operand in node.operands])
        fused[node] = _fused(rebuilt) if node in ends and rebuilt.op in _SUMMING and rebuilt.size > 1 else rebuilt
    return [fused[root] for root in roots]


def _fused(node: Node) -> Node:
    columns, coefficients, offset, rest = predictor(node)
    if len(columns) < 2 or all(column.size == 1 for column in columns):
        return node
    matrix = as_matrix(columns, node.size)
    return sum((piece.node for piece in rest), linear(matrix, join(coefficients)) + constant(offset))


def as_matrix(columns: list[Array], rows: int) -> Array:
    matrix = np.empty((rows, len(columns)), order="F")
    for j, column in enumerate(columns):
        matrix[:, j] = column
    return matrix
