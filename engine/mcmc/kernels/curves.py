"""The operation CURVE and its backward pass: see `engine.model.curves` for what it computes.

Its slopes by length and strength are differences, with the pivots held still. Inexact slopes cannot bias NUTS.
"""

import math

from engine.mcmc.kernels.elementary import exp
from engine.mcmc.kernels.native import Floats, Record, floats_at, inlined, kernel, shifted
from engine.mcmc.kernels.vectors import add_columns, add_dots, add_scaled, clear, copy, dot
from engine.model.opcodes import CURVE_VECTORS, NEGLIGIBLE_VARIANCE, WANTED

# Vectors in the instruction's room. Each set of slopes takes three, and two sets of matrices follow.
_RANK, _PIVOTS, _LEFT, _WORK, _BY_LENGTH, _BY_STRENGTH = 0, 1, 2, 3, 4, 7
_ROOT, _GRAM, _WHITENER = range(3)
_OWN, _NUDGED = 0, 3
_NUDGE = 2e-6


@inlined
def _vector(instruction: Record, number: int) -> Floats:
    return shifted(floats_at(instruction.slopes), number * instruction.size)


@inlined
def _matrix(instruction: Record, number: int) -> Floats:
    return _vector(instruction, CURVE_VECTORS + number * instruction.size)


@kernel
def curve(instruction: Record) -> None:
    given, out = floats_at(instruction.a), floats_at(instruction.out)
    length, strength = given[0], given[1]
    _factor(instruction, _OWN, length, strength)
    _solve(instruction, _OWN, _OWN, strength, out)
    if instruction.flags >> WANTED:
        by_length, by_strength = _vector(instruction, _BY_LENGTH), _vector(instruction, _BY_STRENGTH)
        _factor(instruction, _NUDGED, length * (1.0 + _NUDGE), strength)
        _solve(instruction, _NUDGED, _NUDGED, strength, by_length)
        _solve(instruction, _OWN, _NUDGED, strength * (1.0 + _NUDGE), by_strength)
        for i in range(2 * instruction.size + 1):
            by_length[i] = (by_length[i] - out[i]) / (length * _NUDGE)
            by_strength[i] = (by_strength[i] - out[i]) / (strength * _NUDGE) if strength else 0.0


@kernel
def add_curve(instruction: Record) -> None:
    size, out, adjoints = instruction.size, floats_at(instruction.out), floats_at(instruction.a)
    rank, pivots, work = int(_vector(instruction, _RANK)[0]), _vector(instruction, _PIVOTS), _vector(instruction, _WORK)
    root, whitener, by_score = _matrix(instruction, _ROOT), _matrix(instruction, _WHITENER), shifted(out, 2)
    out[0] += dot(adjoints, _vector(instruction, _BY_LENGTH), 2 * size + 1)
    out[1] += dot(adjoints, _vector(instruction, _BY_STRENGTH), 2 * size + 1)
    for k in range(rank):
        work[k] = adjoints[size + int(pivots[k])]
    add_dots(work, root, adjoints, size, rank, size, 1.0)
    _divide(work, whitener, rank, rank)
    add_scaled(by_score, shifted(adjoints, size), 1.0, size)
    for k in range(rank):
        by_score[int(pivots[k])] += work[k] - adjoints[size + int(pivots[k])]
    _divide_transposed(work, whitener, rank)
    add_columns(shifted(by_score, size), root, work, size, rank, size)


@kernel
def _factor(instruction: Record, kind: int, length: float, strength: float) -> None:
    """The root of the correlations, and its Gram matrix under the curvatures. Only the `_OWN` kind chooses pivots."""
    size, places, curvatures = instruction.size, floats_at(instruction.b), floats_at(instruction.c)
    pivots, left, work = _vector(instruction, _PIVOTS), _vector(instruction, _LEFT), _vector(instruction, _WORK)
    root, gram = _matrix(instruction, kind + _ROOT), _matrix(instruction, kind + _GRAM)
    rate, rank = -0.5 / (length * length), 0
    for i in range(size):
        left[i] = 1.0
    for turn in range(size if kind == _OWN else int(_vector(instruction, _RANK)[0])):
        j = turn if kind == _OWN else int(pivots[turn])
        if kind == _OWN and left[j] < NEGLIGIBLE_VARIANCE:
            continue
        column, here = shifted(root, rank * size), places[j]
        for i in range(size):
            column[i] = exp(rate * (places[i] - here) * (places[i] - here))
        for k in range(rank):
            work[k] = -root[k * size + j]
        add_columns(column, root, work, size, rank, size)
        scale = 1.0 / math.sqrt(column[j] + NEGLIGIBLE_VARIANCE)
        for i in range(size):
            column[i] *= scale
            left[i] -= column[i] * column[i]
            work[i] = column[i] * curvatures[i]
        pivots[rank] = j
        clear(shifted(gram, rank * size), rank + 1)
        add_dots(shifted(gram, rank * size), root, work, size, rank + 1, size, 1.0 if strength else 0.0)
        rank += 1
    _vector(instruction, _RANK)[0] = rank


@kernel
def _solve(instruction: Record, source: int, target: int, strength: float, out: Floats) -> None:
    size, scores = instruction.size, shifted(floats_at(instruction.a), 2)
    rank, pivots, work = int(_vector(instruction, _RANK)[0]), _vector(instruction, _PIVOTS), _vector(instruction, _WORK)
    root, gram = _matrix(instruction, source + _ROOT), _matrix(instruction, source + _GRAM)
    whitener, log_volume = _matrix(instruction, target + _WHITENER), 0.0
    for k in range(rank):
        row = shifted(whitener, k * rank)
        for i in range(k + 1):
            row[i] = strength * gram[k * size + i]
        _divide(row, whitener, k if strength else 0, rank)
        row[k] = math.sqrt(1.0 + row[k] - dot(row, row, k))
        log_volume -= math.log(row[k])
    clear(work, rank)
    add_dots(work, root, shifted(scores, size), size, rank, size, 1.0)
    _divide(work, whitener, rank, rank)
    for k in range(rank):
        work[k] += scores[int(pivots[k])]
    _divide_transposed(work, whitener, rank)
    clear(out, size)
    add_columns(out, root, work, size, rank, size)
    copy(shifted(out, size), scores, size)
    for k in range(rank):
        out[size + int(pivots[k])] = work[k]
    out[2 * size] = log_volume


@kernel
def _divide(vector: Floats, lower: Floats, count: int, spacing: int) -> None:
    """By a lower triangle that is stored row by row."""
    for k in range(count):
        row = shifted(lower, k * spacing)
        vector[k] = (vector[k] - dot(row, vector, k)) / row[k]


@kernel
def _divide_transposed(vector: Floats, lower: Floats, count: int) -> None:
    for k in range(count - 1, -1, -1):
        row = shifted(lower, k * count)
        vector[k] /= row[k]
        add_scaled(vector, row, -vector[k], k)
