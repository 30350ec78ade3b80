"""Metropolis-Hastings with proposals from the chain's metric, as a normal that is all but the posterior itself.

A proposal does not depend on where the chain is. So several are weighed in one pass over the rows, each in a lane of
its own, and a draw costs a fraction of a gradient.
"""

import math
from math import inf

from engine.mcmc.kernels.chance import fill_normal, uniform
from engine.mcmc.kernels.integrator import CURRENT, MOVE, vector
from engine.mcmc.kernels.interpreter import run
from engine.mcmc.kernels.native import Floats, Record, floats_at, inlined, kernel, normal_at, shifted
from engine.mcmc.kernels.normals import displace, standardise
from engine.mcmc.kernels.vectors import copy, dot


@kernel
def transition(chain: Record) -> None:
    if not chain.waiting:
        _propose(chain)
    chain.waiting -= 1
    size, proposal = chain.dimension, _lane(chain, chain.waiting)
    log_weight = proposal[size] + proposal[2 * size]
    possible = proposal[2 * size + 1] == 0.0 and log_weight < inf
    accepted = math.log(uniform(chain)) < log_weight - chain.log_weight and possible
    copy(vector(chain, CURRENT), proposal if accepted else floats_at(chain.position), size)
    chain.log_weight = log_weight if accepted else chain.log_weight
    chain.diverged = 0


@kernel
def weigh_current(chain: Record) -> None:
    """The log of the posterior over the proposal, after another kind of move."""
    offset = vector(chain, MOVE)
    standardise(chain, normal_at(chain.metric), vector(chain, CURRENT), offset)
    chain.log_weight = chain.log_density + 0.5 * dot(offset, offset, chain.dimension)


@inlined
def _lane(chain: Record, number: int) -> Floats:
    """A workspace. The place of its gradient, which is not needed, holds minus the proposal's log density."""
    return shifted(floats_at(chain.lanes), number * chain.lane_spacing)


@inlined
def _propose(chain: Record) -> None:
    size, move, normal = chain.dimension, vector(chain, MOVE), normal_at(chain.metric)
    for number in range(chain.lane_count):
        lane = _lane(chain, number)
        fill_normal(chain, move, size)
        lane[size] = 0.5 * dot(move, move, size)
        displace(chain, normal, lane, floats_at(normal.centre), move, 1.0)
    run(chain.lanes_tape)
    chain.evaluations += chain.lane_count
    chain.waiting = chain.lane_count
