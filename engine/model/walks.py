"""Random walks and autoregressions: unknowns whose centre is a straight line in their own previous member."""

from typing import NamedTuple

import numpy as np

from engine.model.affine import lines_in, readings
from engine.model.arithmetic import Array
from engine.model.distributions import Single
from engine.model.functions import sqrt, square
from engine.model.graph import Node, constant, gather, rebuild, variables
from engine.model.lags import is_chain, later_rows
from engine.model.lines import Unknown
from engine.model.sequences import carry

_SHIFTING = ("Normal", "StudentT", "Cauchy", "Laplace")  # their last two parameters are a centre and a scale


class Walk(NamedTuple):
    """x = slope · (x in the earlier row) + a step"""

    steps: Single
    slope: Node
    earlier: Array

    def from_steps(self, steps: Node) -> Node:
        return carry(steps, self.slope, self.earlier)

    def given(self, curvature: Node, pull: Node) -> "Walk":
        """The walk, once the data have added pull · x − ½ curvature · x² to the log density of each member.

        Its steps are exact if the walk's own are Normal. They come from the backward information filter.
        """
        *_, drift, scale = self.steps.parameters
        size, variance, later = len(self.earlier), square(scale), later_rows(self.earlier)
        backwards = np.arange(size)[::-1]

        def from_the_end(added: Node, factor: Node, damping: Node) -> Node:
            onward = [gather(node, later[backwards]) for node in (factor, damping)]
            links = size - 1 - later[backwards]
            return gather(carry(gather(added, backwards), onward[0], links, onward[1]), backwards)

        precision = from_the_end(curvature, square(self.slope), variance)
        kept = 1 / (1 + variance * precision)
        passed = self.slope * kept
        drifted = constant(later != np.arange(size)) * gather(passed * precision * drift, later)
        information = from_the_end(pull - drifted, passed, constant(0.0))
        steps = Single("Normal", (kept * (drift + variance * information), scale * sqrt(kept)))
        return Walk(steps, passed, self.earlier)


def walk_of(unknown: Unknown) -> Walk | None:
    prior = unknown.distribution
    if unknown.turns is None or not isinstance(prior, Single) or prior.name not in _SHIFTING or prior.truncated:
        return None
    *shapes, centre, scale = prior.parameters
    (centre,), found, others = readings([centre], {unknown.node})
    if others or not found or unknown.node in variables(*shapes, scale):
        return None
    earlier = found[0].members
    if any(not np.array_equal(each.members, earlier) for each in found) or not is_chain(earlier):
        return None
    (centre,) = rebuild([centre], {each.node: found[0].node for each in found})
    line = lines_in([centre], found[0].node).get(centre)
    return line and Walk(Single(prior.name, (*shapes, line.intercept, scale)), line.slope, earlier)
