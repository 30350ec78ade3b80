"""A normal likelihood's sum of squares, at a cost that does not grow with the rows.

For a linear mean it is |R · (coefficients, −1)|², where R comes from a QR decomposition of the columns and the outcome.
Where coefficients or the sd belong to groups, each cell of rows that share them gets its own rows of R. The Gram
matrix RᵀR is never formed, since it would lose the digits of columns with large offsets.
"""

import numpy as np

from engine.model.arithmetic import Array
from engine.model.functions import square
from engine.model.graph import ONE, ZERO, Node, constant, join, linear, total
from engine.model.pieces import Piece, pieces, product
from engine.model.predictors import as_matrix, predictor
from engine.model.rowwise import AlikeRows, cells, take


def sum_of_squares(outcome: Array, mean: Node, sd: Node) -> Node | None:
    """Σ ((outcome − mean) / sd)², or None if the rows are too few or too unlike to be pooled."""
    count, (columns, shared, offset, rest) = outcome.size, predictor(mean)
    known_sd, scalars, vectors = _factors(sd)
    own_columns, own = _by_column(rest)
    alike = cells([*own, *vectors], count) if own or vectors else AlikeRows(np.zeros(1, int), np.zeros(count, int))
    width = len(own) + len(shared) + 1
    by_cell = width if vectors else len(own)  # rows of R that each cell has to itself
    if alike is None or 2 * max(by_cell * len(alike.first), width) > count:
        return None
    matrix = as_matrix([*own_columns, *columns, outcome - offset], count)
    matrix /= known_sd[:, None]
    if not (abs(matrix).max(axis=0) < 1e150).all():
        return None
    spread, *own = take([product(vectors), *own], alike.first)
    squares = ZERO
    for j in range(by_cell):
        squares += total(square(_residuals(_eliminate(matrix, j, alike), own, shared) / spread), len(alike.first))
    if by_cell < width:
        common = np.asarray(np.linalg.qr(matrix[:, by_cell:], mode="r"))
        squares += total(square(_residuals(common, [], shared)), len(common))
    return squares / square(product(scalars))


def _factors(sd: Node) -> Piece:
    parts = pieces(sd)
    return parts[0] if len(parts) == 1 else Piece(ONE.data, (), (sd,))


def _by_column(rest: list[Piece]) -> tuple[list[Array], list[Node]]:
    """Pieces that multiply no column are all intercepts, and share one."""
    slopes = [piece for piece in rest if piece.weights.size > 1]
    intercepts = [piece.node for piece in rest if piece.weights.size == 1]
    pairs = [(ONE.data, sum(intercepts, ZERO))] if intercepts else []
    pairs += [(weights, product(scalars + vectors)) for weights, scalars, vectors in slopes]
    return [column for column, _ in pairs], [coefficient for _, coefficient in pairs]


def _eliminate(matrix: Array, j: int, alike: AlikeRows) -> Array:
    """One step of modified Gram-Schmidt within every cell, in place. Gives each cell's row j of R."""
    lengths = np.sqrt(np.bincount(alike.of_row, matrix[:, j] ** 2))
    unit = matrix[:, j] / np.where(lengths > 0, lengths, 1.0)[alike.of_row]
    rows = np.zeros((len(lengths), matrix.shape[1]), order="F")
    for k in range(j, matrix.shape[1]):
        rows[:, k] = np.bincount(alike.of_row, unit * matrix[:, k])
        matrix[:, k] -= unit * rows[:, k][alike.of_row]
    return rows


def _residuals(rows: Array, own: list[Node], shared: list[Node]) -> Node:
    residuals = constant(rows[:, -1])
    if shared:
        residuals -= linear(rows[:, len(own) : -1], join(shared))
    for column, coefficient in zip(rows.T, own, strict=False):
        residuals -= constant(column) * coefficient
    return residuals
