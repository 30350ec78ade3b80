"""A vector formula as a sum of products, each of known weights, single unknown values and other vectors."""

from functools import reduce
from operator import mul
from typing import NamedTuple

import numpy as np

from engine.model.arithmetic import Array, times
from engine.model.graph import ONE, Node, constant
from engine.model.opcodes import Op

_MAX_STEPS = 3000  # definitions that reuse one another could otherwise expand without end
_MAX_FACTORS = 12

Factors = tuple[Node, ...]


class Piece(NamedTuple):
    weights: Array  # one, or one a row
    scalars: Factors
    vectors: Factors

    @property
    def node(self) -> Node:
        return product((*self.scalars, constant(self.weights), *self.vectors))


def product(factors: Factors) -> Node:
    return reduce(mul, factors, ONE)


def pieces(node: Node, weights: Array = ONE.data) -> list[Piece]:
    """`weights` times the node, multiplied out. Products of vectors stay as they are, which keeps squares exact."""
    found: dict[tuple[Factors, Factors], Array] = {}
    waiting, steps = [Piece(weights, (), (node,))], 0
    with np.errstate(all="ignore"):
        while waiting:
            weights, scalars, vectors = _factored(waiting.pop())
            steps += 1
            summing = len(vectors) == 1 and vectors[0].op in (Op.ADD, Op.SUBTRACT)
            if summing and steps < _MAX_STEPS and np.isfinite(weights).all():  # ∞ · (1 − k) is not ∞ − ∞ · k
                left, right = vectors[0].operands
                waiting.append(Piece(weights if vectors[0].op is Op.ADD else -weights, scalars, (right,)))
                waiting.append(Piece(weights, scalars, (left,)))
            else:
                found[scalars, vectors] = found[scalars, vectors] + weights if (scalars, vectors) in found else weights
    return [Piece(weights, *factors) for factors, weights in found.items() if weights.any()]


def _factored(piece: Piece) -> Piece:
    weights, scalars, vectors = piece.weights, list(piece.scalars), []
    waiting, opened = list(piece.vectors), 0
    while waiting:
        factor = waiting.pop()
        if factor.constant:
            weights = times(weights, factor.data)
        elif factor.size == 1:
            scalars.append(factor)
        elif factor.op is Op.MULTIPLY and opened < _MAX_FACTORS:
            waiting += factor.operands
            opened += 1
        elif factor.op is Op.DIVIDE and factor.operands[1].constant:
            weights = times(weights, 1 / factor.operands[1].data)
            waiting.append(factor.operands[0])
        else:
            vectors.append(factor)
    return Piece(weights, tuple(scalars), tuple(vectors))
