"""Random-walk Metropolis, with proposals shaped by the metric."""

import math

from engine.mcmc.kernels.chance import fill_normal, uniform
from engine.mcmc.kernels.integrator import CURRENT, MOVE, vector
from engine.mcmc.kernels.interpreter import log_density
from engine.mcmc.kernels.native import Record, floats_at, kernel, normal_at
from engine.mcmc.kernels.normals import displace
from engine.mcmc.kernels.vectors import copy


@kernel
def transition(chain: Record) -> None:
    current, move = vector(chain, CURRENT), vector(chain, MOVE)
    fill_normal(chain, move, chain.dimension)
    displace(chain, normal_at(chain.metric), floats_at(chain.position), current, move, chain.step_size)
    density = log_density(chain, chain.density_tape)
    chain.acceptance = 1.0 if density > chain.log_density else math.exp(density - chain.log_density)
    if uniform(chain) < chain.acceptance:
        copy(current, floats_at(chain.position), chain.dimension)
        chain.log_density = density
