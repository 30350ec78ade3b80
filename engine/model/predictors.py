"""Linear predictors: one matrix product in place of many terms, and sums of squares that need no pass over the rows."""

from typing import NamedTuple

import numpy as np

from engine.model.arithmetic import Array
from engine.model.functions import square
from engine.model.graph import ZERO, Node, constant, dot, join, linear, ordered, total, with_operands
from engine.model.opcodes import Op
from engine.model.pieces import pieces, product
from engine.model.rowwise import Cells, cells, take

_SUMMING = (Op.ADD, Op.SUBTRACT)


class Predictor(NamedTuple):
    """columns · coefficients + offset + rest"""

    columns: list[Array]
    coefficients: list[Node]
    offset: Array
    rest: Node


def predictor(node: Node) -> Predictor:
    columns, coefficients, offset, rest = [], [], ZERO.data, ZERO
    for piece in pieces(node):
        finite = np.isfinite(piece.weights).all()
        if finite and len(piece.vectors) == 1 and (inner := _coefficients(piece.vectors[0])):
            columns += [
                column if _is_one(piece.weights) else column * piece.weights for column in piece.vectors[0].data.T
            ]
            coefficients += [product((*piece.scalars, coefficient)) for coefficient in inner]
        elif piece.vectors or not finite:
            rest += piece.node
        elif piece.scalars:
            columns.append(piece.weights)
            coefficients.append(product(piece.scalars))
        else:
            offset = piece.weights
    return Predictor(columns, coefficients, offset, rest)


def _coefficients(node: Node) -> tuple[Node, ...]:
    """Those of a predictor that has already been fused."""
    joined = node.operands[0] if node.op is Op.LINEAR else ZERO
    return joined.operands if joined.op is Op.JOIN and len(joined.operands) == joined.size else ()


def _is_one(weights: Array) -> bool:
    return weights.size == 1 and weights.item() == 1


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
    return linear(_matrix(columns, node.size), join(coefficients)) + constant(offset) + rest


def _matrix(columns: list[Array], rows: int) -> Array:
    matrix = np.empty((rows, len(columns)), order="F")
    for j, column in enumerate(columns):
        matrix[:, j] = column
    return matrix


def sum_of_squares(outcome: Array, mean: Node) -> Node | None:
    """Σ (outcome − mean)² at a cost that does not grow with the rows, or None if they cannot be pooled.

    Rows form cells within which only the linear part of the mean varies. The squares split into a part between the
    cells' averages and a part within, which is |R · (coefficients, −1)|² for the R of a QR decomposition. Centring
    first, and never forming the Gram matrix RᵀR, keeps the digits when columns have large offsets.
    """
    count = outcome.size
    columns, coefficients, offset, rest = predictor(mean)
    alike = cells([rest], count) if rest.size > 1 else Cells(np.zeros(1, int), np.zeros(count, int))
    if alike is None or count <= 2 * (len(columns) + 1):
        return None
    sizes = np.bincount(alike.of_row)
    centred = _matrix([*columns, outcome - offset], count)
    averages = np.column_stack([_centre(column, alike, sizes) for column in centred.T])
    within = np.asarray(np.linalg.qr(centred, mode="r"))
    if rest.equals(0):
        within = np.vstack([within, np.sqrt(count) * averages])
        return total(square(_residuals(within, coefficients)), len(within))
    between = _residuals(averages, coefficients) - take([rest], alike.first)[0]
    return total(square(_residuals(within, coefficients)), len(within)) + dot(constant(sizes) * between, between)


def _centre(column: Array, alike: Cells, sizes: Array) -> Array:
    """Subtract each cell's average in place, and give the averages."""
    origins = column[alike.first]
    column -= origins[alike.of_row]
    shifts = np.bincount(alike.of_row, column) / sizes
    column -= shifts[alike.of_row]
    return origins + shifts


def _residuals(block: Array, coefficients: list[Node]) -> Node:
    outcome = constant(block[:, -1])
    return outcome - linear(block[:, :-1], join(coefficients)) if coefficients else outcome
