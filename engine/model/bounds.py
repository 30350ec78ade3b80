"""Where each unknown can lie, once the rest of the model has had its say."""

from collections.abc import Iterator
from math import inf

import numpy as np

from engine.model.coordinates import Interval
from engine.model.distributions import LARGEST_SHAPE
from engine.model.functions import ceiling, floor, larger, smaller
from engine.model.graph import Node, constant
from engine.model.lines import Unknown
from engine.model.model import Model
from engine.model.opcodes import Op


def intervals(model: Model) -> dict[Unknown, Interval]:
    """An unknown used as an sd must be positive, and the top of a Uniform above all its data, whatever the prior.

    The density is zero beyond such an edge, and a sampler does better with a bound than with a cliff.
    """
    lows = {unknown.node: np.full(unknown.node.size, -inf) for unknown in model.latents}
    highs = {unknown.node: np.full(unknown.node.size, inf) for unknown in model.latents}
    conditions = [condition for unknown in model.latents for condition in unknown.distribution.conditions]
    conditions += [condition for line in model.observations if line.rows for condition in line.conditions]
    for low, high, _ in (condition for condition in conditions if condition.high is not LARGEST_SHAPE):
        for source, members, edges in _edges(high, low):
            np.maximum.at(lows[source], members, edges)
        for source, members, edges in _edges(low, high):
            np.minimum.at(highs[source], members, edges)
    found = {unknown: _tightened(unknown, lows[unknown.node], highs[unknown.node]) for unknown in model.latents}
    _order_cuts(model, found)
    return found


def _order_cuts(model: Model, found: dict[Unknown, Interval]) -> None:
    """Each unknown that is a cut of an Ordinal is bounded by the nearest on either side that come before it."""
    singles = {unknown.node: unknown for unknown in model.latents if unknown.node.size == 1}
    turns = {node: turn for turn, node in enumerate(singles)}
    for cuts in dict.fromkeys(part.cuts for line in model.lines for part in line.distribution.parts):
        own = [cut for cut in cuts if cut in singles and not cut.whole]
        for place, cut in enumerate(own):
            low, high = found[singles[cut]]
            below = next((other for other in reversed(own[:place]) if turns[other] < turns[cut]), low)
            above = next((other for other in own[place + 1 :] if turns[other] < turns[cut]), high)
            low = low if below is low else larger(low, below)
            high = high if above is high else smaller(high, above)
            found[singles[cut]] = Interval(low, high)


def _edges(side: Node, edge: Node) -> Iterator[tuple[Node, np.ndarray, np.ndarray]]:
    """The unknown that stands alone on one side of a known edge, with the member that each row concerns."""
    source = side.operands[0] if side.op is Op.GATHER else side
    if edge.constant and source.op is Op.VARIABLE:
        members, edges = np.broadcast_arrays(side.data if side.op is Op.GATHER else np.arange(side.size), edge.data)
        yield source, members, edges


def _tightened(unknown: Unknown, lows: np.ndarray, highs: np.ndarray) -> Interval:
    low, high = unknown.distribution.support
    lower, upper = constant(lows), constant(highs)
    if unknown.node.whole:
        lower, upper = ceiling(lower), floor(upper)
    if np.isfinite(lows).all():
        low = larger(low, lower)
    if np.isfinite(highs).all():
        high = smaller(high, upper)
    return Interval(low, high)
