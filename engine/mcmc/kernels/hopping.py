"""Jumps between separate peaks, so that each gets its share of the draws.

A point goes to the place that stands to another peak's normal as it stands to its own. The jump back must be possible,
so it has to land nearer to that peak than to any other.
"""

import math
from math import inf

from engine.mcmc.kernels.chance import uniform
from engine.mcmc.kernels.integrator import CURRENT, MOVE, vector
from engine.mcmc.kernels.interpreter import log_density
from engine.mcmc.kernels.native import Record, floats_at, kernel, normal_at
from engine.mcmc.kernels.normals import displace, standardise
from engine.mcmc.kernels.records import NORMAL
from engine.mcmc.kernels.vectors import copy, dot

_SPACING = NORMAL.itemsize


@kernel
def hop(chain: Record) -> bool:
    """Whether the chain's position has moved. It must start at the current point."""
    here, there = _nearest(chain), int(uniform(chain) * chain.peak_count)
    if here == there:
        return False
    old, new = normal_at(chain.peaks + here * _SPACING), normal_at(chain.peaks + there * _SPACING)
    position, move = floats_at(chain.position), vector(chain, MOVE)
    standardise(chain, old, position, move)
    displace(chain, new, position, floats_at(new.centre), move, 1.0)
    if _nearest(chain) == there:
        rise = log_density(chain, chain.density_tape) - chain.log_density
        if math.log(uniform(chain)) < rise + new.log_volume - old.log_volume:
            return True
    copy(position, vector(chain, CURRENT), chain.dimension)
    return False


@kernel
def _nearest(chain: Record) -> int:
    """The peak whose normal is highest at the chain's position."""
    nearest, highest, offset = 0, -inf, vector(chain, MOVE)
    for number in range(chain.peak_count):
        peak = normal_at(chain.peaks + number * _SPACING)
        standardise(chain, peak, floats_at(chain.position), offset)
        height = -0.5 * dot(offset, offset, chain.dimension) - peak.log_volume
        if height > highest:
            nearest, highest = number, height
    return nearest
