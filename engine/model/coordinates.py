"""The free coordinates in which unknowns are sampled, and how each maps to its own units."""

from dataclasses import dataclass
from math import inf
from typing import NamedTuple

import numpy as np

from engine.model.arithmetic import Array
from engine.model.distributions import Single
from engine.model.functions import exp, invlogit, log, softplus, sqrt, square
from engine.model.graph import ONE, ZERO, Node, as_node, evaluate, setting, variable
from engine.model.lines import Unknown


class Interval(NamedTuple):
    """Maps the whole line onto a range. An end that is infinite in any member counts as absent."""

    low: Node
    high: Node

    @property
    def closed(self) -> tuple[bool, bool]:
        return _finite(self.low), _finite(self.high)

    def bounded(self, free: Node) -> tuple[Node, Node]:
        """The value, and the log of the map's slope."""
        match self.closed:
            case True, True:
                width = self.high - self.low
                return self.low + width * invlogit(free), log(width) + free - 2 * softplus(free)
            case True, False:
                return self.low + exp(free), free
            case False, True:
                return self.high - exp(free), free
        return free, ZERO

    def placed(self, free: Array, given: dict[Node, Array]) -> Array:
        coordinate = variable(free.shape[-1])
        value, _ = self.bounded(coordinate)
        return evaluate([value], given | {coordinate: free})[0]

    def freed(self, value: Array, given: dict[Node, Array]) -> Array:
        low, high = evaluate(self, given)
        below, above = self.closed
        if below and above:
            return np.log(value - low) - np.log(high - value)
        return np.log(value - low) if below else np.log(high - value) if above else value


def _finite(end: Node) -> bool:
    return not end.constant or bool(np.isfinite(end.data).all())


class Pooling:
    """Frees the members of a hierarchy from the funnel that ties them to their spread.

    Let the rest of the model say of a member what a parabola says, with `slope` and `curvature` at `anchor`. Given
    the prior's centre and spread the member is then normal, and its coordinate is its z-score under that normal.
    No curvature gives the non-centred form, and much of it the centred one, so each member gets the blend that suits
    it (Osmundsen, Kleppe and Liesenfeld 2021). Any settings give the same posterior; good ones make it rounder.
    """

    def __init__(self, coordinate: Node, centre: Node, spread: Node) -> None:
        self.anchor, self.slope = setting(np.zeros(coordinate.size)), setting(np.zeros(coordinate.size))
        self.curvature = setting(np.zeros(coordinate.size), (0.0, inf))
        self.prior_weight = setting(np.ones(1))  # 0 while the rest of the model is being measured
        self.scale = spread / sqrt(1 + self.curvature * square(spread))
        self.pull = self.scale * (self.slope + self.curvature * (self.anchor - centre))
        self.centre, self.spread = centre, spread
        self.free = centre + self.scale * (coordinate + self.pull)

    def score(self, free: Array, given: dict[Node, Array]) -> Array:
        centre, scale, pull = evaluate([self.centre, self.scale, self.pull], given)
        return (free - centre) / scale - pull


@dataclass(frozen=True, eq=False)
class CoordinateBlock:
    """One unknown's share of the position. Its formulas refer to earlier unknowns by their own nodes."""

    unknown: Unknown
    coordinate: Node
    interval: Interval
    stepped: bool  # moved by Gibbs or Metropolis steps, in its own units
    pooling: Pooling | None
    heavy: tuple[Node, Node] | None  # the centre and scale of heavy tails that sinh draws in
    value: Node
    log_jacobian: Node

    def locate(self, value: Array, given: dict[Node, Array]) -> Array:
        """The coordinate at which the unknown has this value."""
        if self.stepped:
            return value
        free = self.interval.freed(value, given)
        if self.heavy:
            centre, scale = evaluate(self.heavy, given)
            return np.arcsinh((free - centre) / scale)
        return self.pooling.score(free, given) if self.pooling else free


def stepped_block(unknown: Unknown, interval: Interval) -> CoordinateBlock:
    coordinate = variable(unknown.node.size, (interval.low.range[0], interval.high.range[1]), unknown.node.whole)
    return CoordinateBlock(unknown, coordinate, interval, True, None, None, coordinate, ZERO)


def smooth_block(unknown: Unknown, interval: Interval, *, pooled: bool, informed: bool) -> CoordinateBlock:
    """`informed` says whether any data depend on the unknown."""
    coordinate = variable(unknown.node.size)
    distribution = unknown.distribution
    free = coordinate
    stretch = ONE
    pooling = None
    heavy = None
    if isinstance(distribution, Single) and interval == distribution.natural_support:
        centre, spread = map(as_node, distribution.family.guess(*distribution.parameters))
        if not informed and distribution.name in ("Cauchy", "StudentT"):
            heavy = centre, spread
            rising = 0.5 * exp(coordinate)
            falling = 0.5 * exp(-coordinate)
            free, stretch = centre + spread * (rising - falling), spread * (rising + falling)
        elif pooled and not (centre.constant and spread.constant):
            pooling = Pooling(coordinate, centre, spread)
            free, stretch = pooling.free, pooling.scale
    value, log_slope = interval.bounded(free)
    return CoordinateBlock(unknown, coordinate, interval, False, pooling, heavy, value, log_slope + log(stretch))
