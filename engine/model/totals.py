"""Sums over rows, with as little as possible left to do per row.

Pushing the sum inside a density finds its sufficient statistics: Σ (k log μ − μ) becomes (Σ k) log μ − n μ.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from engine.model.graph import ZERO, Node, constant, dot, total
from engine.model.opcodes import Op
from engine.model.pieces import Piece, pieces, product
from engine.model.rowwise import cells, split_rows, take

TILE = 2048  # rows whose intermediate values fit a processor's cache together
_FEW = 24  # rows too few to be worth merging


class RowTerm(NamedTuple):
    """A formula to be added up over its rows."""

    node: Node
    rows: int


class TiledSum(NamedTuple):
    """`node` plus all the `tiles`, which are long sums cut into runs of rows. They draw on the `shared` nodes."""

    node: Node
    tiles: tuple[Node, ...] = ()
    shared: tuple[Node, ...] = ()


def summed(terms: Iterable[RowTerm], *, tiled: bool = True) -> TiledSum:
    known = 0.0
    parts = []
    long: dict[int, list[Piece]] = {}
    waiting = [(piece, count) for node, count in terms for piece in pieces(node)][::-1]
    while waiting:
        piece, count = waiting.pop()
        if not piece.vectors:
            weight = float(piece.weights.sum() * (count if piece.weights.size == 1 else 1))
            known += 0.0 if piece.scalars else weight
            parts += [weight * product(piece.scalars)] if piece.scalars else []
        elif shorter := _shortened(piece, count):
            waiting += shorter
        elif tiled and count > 2 * TILE and _from_columns(piece):
            long.setdefault(count, []).append(piece)
        else:
            parts.append(_added(piece, count))
    tiles = [tile for count, group in long.items() for tile in _tiles(group, count)]
    shared = [node for group in long.values() for piece in group for node in _inputs(piece)]
    return TiledSum(sum(parts, ZERO) + known, tuple(tiles), tuple(shared))


def _shortened(piece: Piece, count: int) -> list[tuple[Piece, int]]:
    """The same sum over fewer rows, if there is one."""
    weights = np.broadcast_to(piece.weights, count)
    vector = piece.vectors[0]
    alone = len(piece.vectors) == 1
    if alone and vector.op is Op.LINEAR:
        node = vector.operands[0]
        weights = weights @ vector.data
    elif alone and vector.op is Op.GATHER:
        node = vector.operands[0]
        weights = np.bincount(vector.data, weights, node.size)
    elif count > _FEW and (alike := cells(piece.vectors, count)):
        node = product(tuple(take(piece.vectors, alike.first)))
        weights = np.bincount(alike.of_row, weights)
    else:
        return []
    inner = pieces(node, weights) or [Piece(ZERO.data, (), ())]
    return [(part._replace(scalars=piece.scalars + part.scalars), weights.size) for part in inner]


def _added(piece: Piece, count: int) -> Node:
    weights = constant(piece.weights)
    *others, last = piece.vectors
    if weights.range[0] == weights.range[1]:
        rows = total(last, count) if not others else dot(product(tuple(others)), last)
        return weights.range[0] * product(piece.scalars) * rows
    return product(piece.scalars) * dot(product(piece.vectors), weights)


def _from_columns(piece: Piece) -> bool:
    sources = split_rows(piece.vectors)[1]
    return all(source.size == 1 or source.op in (Op.CONSTANT, Op.GATHER, Op.LINEAR) for source in sources)


def _inputs(piece: Piece) -> list[Node]:
    sources = split_rows(piece.vectors)[1]
    moving = (source if source.size == 1 else source.operands[0] for source in sources if not source.constant)
    return [*piece.scalars, *moving]


def _tiles(group: list[Piece], count: int) -> list[Node]:
    vectors = list(dict.fromkeys(vector for piece in group for vector in piece.vectors))
    tiles = []
    edges = np.linspace(0, count // 8, -(-count // TILE) + 1).astype(int) * 8  # whole cache lines
    for start, end in zip(edges[:-1], [*edges[1:-1], count], strict=True):
        taken = dict(zip(vectors, take(vectors, slice(start, end)), strict=True))
        tile = ZERO
        for weights, scalars, factors in group:
            part = Piece(weights[start:end] if weights.size > 1 else weights, scalars, tuple(taken[f] for f in factors))
            tile += _added(part, end - start)
        tiles.append(tile)
    return tiles
