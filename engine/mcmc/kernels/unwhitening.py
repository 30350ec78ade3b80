"""The operation UNWHITEN and its backward pass: see `engine.model.arrowhead` for what it computes.

With Q = H + diag(q) = L Lᵀ, the room holds W = L⁻¹. Its first rows are diagonal, so only its diagonal and the rows of
the border are kept. Each of those follows from the rows above it by two matrix products.
"""

import math

from engine.mcmc.kernels.native import Floats, Record, floats_at, inlined, kernel, shifted
from engine.mcmc.kernels.vectors import add_columns, add_dots, clear, copy, dot

# Vectors in the instruction's room, and then in its data
_DIAGONAL, _MEAN, _WORK, _RUNNING, _ROWS = range(5)
_OWN_CURVATURE, _PULL, _BORDER = range(3)


@inlined
def _row(address: int, number: int, size: int) -> Floats:
    return shifted(floats_at(address), number * size)


@kernel
def unwhiten(instruction: Record) -> None:
    size, room, out = instruction.size, instruction.slopes, floats_at(instruction.out)
    scores, work, mean = _row(instruction.a, 1, size), _row(room, _WORK, size), _row(room, _MEAN, size)
    _invert_root(instruction)
    _times_root(instruction, work, _row(instruction.b, _PULL, size))
    _times_transposed(instruction, mean, work)
    _times_transposed(instruction, out, scores)
    for k in range(size):
        out[k] += mean[k]
    copy(shifted(out, size), _row(room, _DIAGONAL, size), size)


@kernel
def add_unwhitened(instruction: Record) -> None:
    """Raising q[k] changes W by −Φ(w wᵀ) W, where w is W's column k.

    Φ keeps the lower triangle and half the diagonal, so running sums down the rows serve every k at once.
    """
    size, room, border = instruction.size, instruction.slopes, instruction.c
    by_precision, by_score = floats_at(instruction.out), _row(instruction.out, 1, size)
    by_diagonal, scores, lone = _row(instruction.a, 1, size), _row(instruction.b, 1, size), size - border
    diagonal, mean = _row(room, _DIAGONAL, size), _row(room, _MEAN, size)
    back, running = _row(room, _WORK, size), _row(room, _RUNNING, size)
    _times_root(instruction, back, floats_at(instruction.a))
    clear(running, size)
    for k in range(lone):
        running[k] = back[k] * diagonal[k]
        by_precision[k] -= 0.5 * diagonal[k] * diagonal[k] * (scores[k] * back[k] + by_diagonal[k] * diagonal[k])
    for i in range(lone, size):
        row, score, step = _row(room, _ROWS + i - lone, size), scores[i], back[i]
        own = 0.5 * (score * step + by_diagonal[i] * diagonal[i])
        for k in range(min((i | 7) + 1, size)):  # the zeros up to a whole vector cost less than a remainder
            by_precision[k] -= row[k] * (score * running[k] + own * row[k])
            running[k] += step * row[k]
    for k in range(size):
        by_precision[k] -= running[k] * mean[k]
        by_score[k] += back[k]


@kernel
def _invert_root(instruction: Record) -> None:
    size, room, border, precisions = instruction.size, instruction.slopes, instruction.c, floats_at(instruction.a)
    diagonal, rows, factors = _row(room, _DIAGONAL, size), _row(room, _ROWS, size), _row(room, _WORK, size)
    own, lone = _row(instruction.b, _OWN_CURVATURE, size), size - border
    for k in range(lone):
        diagonal[k] = 1.0 / math.sqrt(own[k] + precisions[k])
    clear(rows, border * size)
    for above in range(border):
        i, row, curvature = lone + above, shifted(rows, above * size), _row(instruction.b, _BORDER + above, size)
        length = min((i | 7) + 1, size)
        for k in range(lone):
            row[k] = curvature[k] * diagonal[k] * diagonal[k]
        clear(factors, above)
        add_dots(factors, rows, curvature, length, above, size, 1.0)
        pivot = curvature[i] + precisions[i] - dot(row, curvature, lone) - dot(factors, factors, above)
        add_columns(row, rows, factors, length, above, size)
        diagonal[i] = scale = 1.0 / math.sqrt(pivot)
        for k in range(length):
            row[k] *= -scale
        row[i] = scale


@kernel
def _times_root(instruction: Record, out: Floats, source: Floats) -> None:
    size, room, border = instruction.size, instruction.slopes, instruction.c
    diagonal, lone = _row(room, _DIAGONAL, size), size - border
    for k in range(size):
        out[k] = diagonal[k] * source[k] if k < lone else 0.0
    add_dots(shifted(out, lone), _row(room, _ROWS, size), source, size, border, size, 1.0)


@kernel
def _times_transposed(instruction: Record, out: Floats, source: Floats) -> None:
    size, room, border = instruction.size, instruction.slopes, instruction.c
    diagonal, lone = _row(room, _DIAGONAL, size), size - border
    for k in range(size):
        out[k] = diagonal[k] * source[k] if k < lone else 0.0
    add_columns(out, _row(room, _ROWS, size), shifted(source, lone), size, border, size)
